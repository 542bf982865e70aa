"""The models that a user has settled on, for each outcome."""

from dataclasses import replace
from typing import Any

import numpy as np

from core import words
from core.data.dataset import Dataset
from core.fingerprint import new_id
from core.options.fields import ChoiceField
from core.options.models import outcomes_explained, outcomes_of, settings_of
from core.options.terms import term_label
from core.project.document import Edit, as_edit
from core.project.project import Entry, Project, Tried
from core.steps.conditions import in_words

_MOST_TERMS_NAMED = 12


def as_tried(project: Project, entry: Entry) -> Tried:
    return Tried(entry.bare, project.table(entry.table).excluded)


def models_tried(project: Project, table_id: str, outcome: str) -> list[Tried]:
    """Those kept, oldest first, and then any others that an analysis of the project holds now."""
    found: dict[tuple[str, str], Tried] = {}
    for tried in project.tried:
        if tried.entry.table == table_id and outcome in outcomes_explained(tried.entry.options):
            found.setdefault(tried.identity, tried)
    for entry in project.entries_of(table_id):
        if outcome in outcomes_explained(entry.options):
            found.setdefault(_identity(project, entry), as_tried(project, entry))
    return list(found.values())


def _identity(project: Project, entry: Entry) -> tuple[str, str]:
    """That of `as_tried`, from digests that outlast the call."""
    return entry.bare.model_digest, project.table(entry.table).exclusions_digest


def outcomes_tried(project: Project) -> list[str]:
    every = (*(tried.entry for tried in project.tried), *project.entries)
    return list(dict.fromkeys(name for entry in every for name in outcomes_explained(entry.options)))


def holder_of(project: Project, tried: Tried) -> Entry | None:
    """The analysis that holds this very model now."""
    models = (entry for entry in project.entries if outcomes_of(entry.options))
    return next((entry for entry in models if _identity(project, entry) == tried.identity), None)


@as_edit
def keep(project: Project, tried: Tried) -> Project:
    if not outcomes_explained(tried.entry.options) or any(each.identity == tried.identity for each in project.tried):
        return project
    return replace(project, tried=(*project.tried, tried))


def record(now: Project, entry: Entry) -> Edit:
    """For `Document.amend`. It passes over states in which the model's columns may have other names."""
    kept, names = keep(as_tried(now, entry)), _renamings(now, entry.table)
    return lambda project: kept(project) if _renamings(project, entry.table) == names else project


def _renamings(project: Project, table_id: str) -> list[object] | None:
    if not project.has_table(table_id):
        return None
    renamings = (step.renaming() for table in project.ancestry(table_id) for step in table.steps)
    return [renaming for renaming in renamings if renaming and (renaming.columns or renaming.levels)]


@as_edit
def forget(project: Project, tried: Tried) -> Project:
    kept = tuple(each for each in project.tried if each.identity != tried.identity)
    return project if len(kept) == len(project.tried) else replace(project, tried=kept)


@as_edit
def return_to(project: Project, tried: Tried) -> Project:
    """Puts it back in its tab, or in a new one, with the rows excluded as they were. What it displaces is kept."""
    table = project.table(tried.entry.table)
    excluded = table.excluded if np.array_equal(table.excluded, tried.excluded) else tried.excluded
    tab = holder_of(project.with_table(table.id, excluded=excluded), tried) or project.entry(tried.entry.id)
    if tab and tab.table == table.id and set(outcomes_of(tab.options)) & set(outcomes_of(tried.entry.options)):
        project = keep(as_tried(project, tab))(project)
        own = tried.entry
        back = replace(
            tab, analysis=own.analysis, options=own.options, scope=own.scope, reason=own.reason, steps=own.steps
        )
        entries = tuple(back if entry is tab else entry for entry in project.entries)
    else:
        entries = (*project.entries, replace(tried.entry, id=new_id()))
    return replace(project, entries=entries).with_table(table.id, excluded=excluded)


def terms_in_words(tried: Tried) -> str:
    options: Any = tried.entry.options
    labels = [term_label(term) for term in options.terms[:_MOST_TERMS_NAMED]]
    rest = len(options.terms) - len(labels)
    return " + ".join(labels + [f"{words.whole(rest)} more"] * bool(rest))


def settings_in_words(tried: Tried, data: Dataset) -> str:
    """The method, and whatever else sets it apart from the usual model of that method on every row."""
    options, scope, said = tried.entry.options, tried.entry.scope, [tried.entry.analysis.method]
    settings = settings_of(options)
    for option in options.form():
        value, label = settings.get(option.attribute, option.default), option.field.label
        if value == option.default or option.attribute == "outcome":
            continue
        label = label if option.attribute == "firth" else words.uncapitalised(label)
        if isinstance(value, bool):
            said.append(label if value else f"no {label}")
        elif option.attribute == "log":
            said.append("log outcome")
        else:
            # After a colon, a choice explains itself.
            text = option.field.in_words(value)
            text = text.partition(":")[0] if isinstance(option.field, ChoiceField) else text
            said.append(text if option.attribute == "random" else f"{label} {text}")
    said += [words.uncapitalised(step.describe()) for step in tried.entry.steps if not step.column_made()]
    if scope.filter:
        said.append(f"only where {in_words(scope.filter, scope.filter_match)}")
    if scope.for_each:
        said.append(f"for each {words.listing(scope.for_each)}")
    if excluded := len(tried.excluded):
        few = excluded <= 3 and (rows := data.rows_of(tried.excluded)).min() >= 0
        said.append(f"without {data.name_rows(rows) if few else words.count(excluded, 'excluded row')}")
    return "; ".join(said)


def in_full(tried: Tried, data: Dataset) -> str:
    return f"{terms_in_words(tried)} ({settings_in_words(tried, data)})"


def disclosure(project: Project, data: Dataset) -> dict[str, list[str]]:
    """By outcome, each model tried on this table, in words. Outcomes with only one model are left out."""
    return {
        outcome: [in_full(tried, data) for tried in models]
        for outcome in outcomes_tried(project)
        if len(models := models_tried(project, data.table, outcome)) > 1
    }
