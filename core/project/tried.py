"""The models that a user has settled on, for each outcome."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core import words
from core.analysis import Model
from core.data.conditions import in_words
from core.data.dataset import Dataset
from core.design.terms import term_label
from core.fingerprint import fingerprint, new_id
from core.options.analyses_field import outcomes_of
from core.options.base import Options
from core.options.fields import ChoiceField
from core.project.document import Edit
from core.project.project import Entry, Project, Tried
from core.results.result import Result
from core.task import Task

# Beside the terms, the options that make it another model. The rest only change what is told of one.
_DEFINING = (
    *("outcome", "outcomes", "log", "family", "link", "event", "trials", "exposure", "random", "weights"),
    *("intercept", "robust", "firth", "method", "mix", "penalty", "step", "components", "choose"),
)
_MOST_TERMS_NAMED = 8


@dataclass(frozen=True)
class TriedModel(Model):
    """What the engine hands to an analysis of the models tried."""

    tried: Tried
    # The same kind of analysis, with other options or on other rows.
    run: Callable[[Options, Dataset, Task], Result]


def settings_of(options: Options) -> dict[str, Any]:
    """The defining options that apply."""
    applying = (o.attribute for o in options.form() if o.attribute in _DEFINING and o.field.applies(options))
    return {name: getattr(options, name) for name in applying}


def term_set(options: Any) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(sorted(term)) for term in options.terms)


def identity(tried: Tried) -> str:
    entry = tried.entry
    model = entry.analysis.key, settings_of(entry.options), sorted(term_set(entry.options))
    return fingerprint(model, entry.scope, tried.exclusions_digest)


def as_tried(project: Project, entry: Entry) -> Tried:
    return Tried(replace(entry, name="", looks={}, reason=""), project.excluded)


def models_tried(project: Project, outcome: str) -> list[Tried]:
    """Those kept, oldest first, and then any others that an analysis of the project holds now."""
    found: dict[str, Tried] = {}
    for tried in (*project.tried, *(as_tried(project, entry) for entry in project.entries)):
        if outcome in outcomes_of(tried.entry.options) and term_set(tried.entry.options):
            found.setdefault(identity(tried), tried)
    return list(found.values())


def outcomes_tried(project: Project) -> list[str]:
    every = (entry.options for entry in (*(tried.entry for tried in project.tried), *project.entries))
    return list(dict.fromkeys(name for options in every for name in outcomes_of(options) if term_set(options)))


def holder_of(project: Project, tried: Tried) -> Entry | None:
    """The analysis that holds this very model now."""
    models = (entry for entry in project.entries if outcomes_of(entry.options))
    return next((entry for entry in models if identity(as_tried(project, entry)) == identity(tried)), None)


def keep(tried: Tried) -> Edit:
    def edit(project: Project) -> Project:
        if not outcomes_of(tried.entry.options) or not term_set(tried.entry.options):
            return project
        known = identity(tried) in map(identity, project.tried)
        return project if known else replace(project, tried=(*project.tried, tried))

    return edit


def record(now: Project, entry: Entry) -> Edit:
    """For `Document.amend`. It passes over states in which the model's columns may have other names."""
    kept, names = keep(as_tried(now, entry)), _renamings(now)
    return lambda project: kept(project) if _renamings(project) == names else project


def _renamings(project: Project) -> list[object]:
    return [
        renaming for step in project.steps if (renaming := step.renaming()) and (renaming.columns or renaming.levels)
    ]


def forget(tried: Tried) -> Edit:
    def edit(project: Project) -> Project:
        kept = tuple(each for each in project.tried if identity(each) != identity(tried))
        return project if len(kept) == len(project.tried) else replace(project, tried=kept)

    return edit


def return_to(tried: Tried) -> Edit:
    """Puts it back in its tab, or in a new one, with the rows excluded as they were. What it displaces is kept."""

    def edit(project: Project) -> Project:
        tab = holder_of(replace(project, excluded=tried.excluded), tried) or project.entry(tried.entry.id)
        if tab and set(outcomes_of(tab.options)) & set(outcomes_of(tried.entry.options)):
            project = keep(as_tried(project, tab))(project)
            back = replace(tried.entry, id=tab.id, name=tab.name, looks=tab.looks)
            entries = tuple(back if entry is tab else entry for entry in project.entries)
        else:
            entries = (*project.entries, replace(tried.entry, id=new_id()))
        same_rows = np.array_equal(project.excluded, tried.excluded)
        return replace(project, entries=entries, excluded=project.excluded if same_rows else tried.excluded)

    return edit


def terms_in_words(tried: Tried) -> str:
    options: Any = tried.entry.options
    labels = [term_label(term) for term in options.terms[:_MOST_TERMS_NAMED]]
    rest = len(options.terms) - len(labels)
    return " + ".join(labels + [f"{rest:,} more"] * bool(rest))


def settings_in_words(tried: Tried, data: Dataset) -> list[str]:
    """The method, and whatever else sets it apart from the usual model of that method on every row."""
    options, scope, said = tried.entry.options, tried.entry.scope, [tried.entry.analysis.method]
    settings = settings_of(options)
    for option in options.form():
        value, label = settings.get(option.attribute, option.default), option.field.label
        if value == option.default or option.attribute == "outcome":
            continue
        label = label if label.startswith("Firth") else label[0].lower() + label[1:]
        if isinstance(value, bool):
            said.append(label if value else f"no {label}")
        elif option.attribute == "log":
            said.append("log outcome")
        elif isinstance(option.field, ChoiceField):
            said.append(f"{label} {option.field.choices.get(value, str(value)).partition(':')[0]}")
        elif option.attribute == "random":
            slopes = (f" with slopes of {words.listing(term.slopes)}" * bool(term.slopes) for term in value)
            said += [f"groups {term.label}{own}" for term, own in zip(value, slopes, strict=True)]
        else:
            shown = words.listing(value) if isinstance(value, tuple) else value
            said.append(f"{label} {words.number(shown) if isinstance(shown, float) else shown}")
    if scope.filter:
        said.append(f"only where {in_words(scope.filter, scope.filter_match)}")
    if scope.for_each:
        said.append(f"for each {words.listing(scope.for_each)}")
    if excluded := len(tried.excluded):
        few = excluded <= 3 and (rows := data.rows_of(tried.excluded)).min() >= 0
        said.append(f"without {data.name_rows(rows) if few else words.count(excluded, 'excluded row')}")
    return said


def disclosure(project: Project, data: Dataset) -> dict[str, list[str]]:
    """By outcome, each model tried, in words. Outcomes with only one model are left out."""
    return {
        outcome: [f"{terms_in_words(tried)} ({'; '.join(settings_in_words(tried, data))})" for tried in models]
        for outcome in outcomes_tried(project)
        if len(models := models_tried(project, outcome)) > 1
    }
