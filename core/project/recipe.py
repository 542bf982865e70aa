"""A project as JSON: what `plainfit run` takes, and what a project file stores."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from core import words
from core.analysis import analysis_named
from core.arrays import Ints
from core.data.dataset import FIRST_TABLE
from core.data.readers import ReadChoices
from core.errors import UserError
from core.fingerprint import new_id
from core.options.base import decoded
from core.project.edits import MOST_TABLES
from core.project.figure_plan import FigurePlan
from core.project.project import Entry, Project, Tried
from core.project.report_plan import ReportPlan
from core.project.table import NO_SOURCE, Reason, Source, Table
from core.results.look import PlotLook
from core.results.table_look import TableLook
from core.steps.base import Step, step_from_recipe
from core.steps.live import Computed
from core.steps.scope import Scope
from core.steps.set_column import SetColumn
from core.steps.study import SetRole, SetWeight

_NOT_OPTIONS = ("analysis", "id", "name", "looks", "reason", "table", "steps", "notes", "section", "table_looks")


class TableRecipe(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    name: str = ""
    data: str | None = None
    read: ReadChoices = msgspec.field(default_factory=ReadChoices)
    columns: dict[str, dict[str, Any]] = {}
    steps: list[dict[str, Any]] = []
    roles: list[dict[str, Any]] = []
    weight: dict[str, Any] | None = None
    exclude: list[int] = []
    reasons: dict[str, list[int]] = {}


class FurtherTable(TableRecipe, kw_only=True):
    id: str = ""
    # The name or id of the table that it is made from, unless it has `data`.
    parent: str = msgspec.field(default=FIRST_TABLE, name="from")


class Recipe(TableRecipe, kw_only=True):
    """It is its own first table."""

    tables: list[FurtherTable] = []
    analyses: list[dict[str, Any]] = []
    tried: list[dict[str, Any]] = []
    seed: int = 1
    report: ReportPlan = msgspec.field(default_factory=ReportPlan)
    figures: tuple[FigurePlan, ...] = ()
    style: PlotLook = msgspec.field(default_factory=PlotLook)


def load_recipe(path: Path) -> Recipe:
    try:
        raw = msgspec.json.decode(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UserError(f"{words.quoted(path.name)} could not be opened: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{words.quoted(path.name)} is not a recipe, since it is not valid JSON ({error}).") from None
    return decoded(raw, Recipe)


def _table_called(wanted: object, tables: Sequence[Table]) -> str:
    """The id of the table with that id, or else of that name."""
    found = [table.id for table in tables if table.id == wanted] + [t.id for t in tables if t.title == wanted]
    if not found and wanted != FIRST_TABLE:
        known = words.quoted_listing([table.title for table in tables], "or")
        raise UserError(f"There is no table called {words.quoted(str(wanted))}. Choose {known}.")
    return next(iter(found), FIRST_TABLE)


def _own_step(raw: Mapping[str, Any]) -> Step:
    if not isinstance(step := step_from_recipe(raw), Computed | SetColumn):
        raise UserError(
            f"An analysis's own steps can only add a column or say what one holds, which {words.quoted(step.key)} does "
            "not. Put it among the steps of a table."
        )
    return step


def entry_from_recipe(raw: Mapping[str, Any], tables: Sequence[Table] = ()) -> Entry:
    """`tables` are those that it may name."""
    analysis = analysis_named(raw.get("analysis"))
    options = {name: value for name, value in raw.items() if name not in _NOT_OPTIONS}
    scope = {name: options.pop(name) for name in Scope.__struct_fields__ if name in options}
    looks = decoded(raw.get("looks", {}), dict[str, dict[str, Any]])
    return Entry(
        analysis,
        analysis.options.from_recipe(options),
        str(raw.get("id") or new_id()),
        str(raw.get("name", "")),
        {key: PlotLook.from_recipe(look) for key, look in looks.items()},
        Scope.from_recipe(scope),
        str(raw.get("reason", "")),
        _table_called(raw.get("table", FIRST_TABLE), tables),
        tuple(map(_own_step, decoded(raw.get("steps", []), list[dict[str, Any]]))),
        decoded(raw.get("notes", ""), str),
        decoded(raw.get("section", ""), str),
        decoded(raw.get("table_looks", {}), dict[str, TableLook]),
    )


def entry_to_recipe(entry: Entry) -> dict[str, Any]:
    looks = {key: look.to_recipe() for key, look in entry.looks.items()}
    return {
        "analysis": entry.analysis.key,
        "id": entry.id,
        "name": entry.name,
        "looks": looks,
        "reason": entry.reason,
        "table": entry.table,
        "steps": [step.to_recipe() for step in entry.steps],
        "notes": entry.notes,
        "section": entry.section,
        "table_looks": msgspec.to_builtins(dict(entry.table_looks)),
        **entry.options.to_recipe(),
        **entry.scope.to_recipe(),
    }


def _steps_of(recipe: TableRecipe, prefix: str) -> tuple[Step, ...]:
    described = [{"step": SetColumn.key, "column": name, **facts} for name, facts in recipe.columns.items()]
    weighted = [{**recipe.weight, "step": SetWeight.key}] if recipe.weight else []
    every = *described, *recipe.steps, *({**raw, "step": SetRole.key} for raw in recipe.roles), *weighted
    steps = tuple(step_from_recipe({"id": f"{prefix}step{i}", **raw}) for i, raw in enumerate(every, 1))
    if len({step.id for step in steps} - {""}) < len(steps):
        raise UserError("Each step of a recipe needs an id of its own. Leave the ids out, and they are made for you.")
    return steps


def project_from_recipe(recipe: Recipe, source_of: Callable[[TableRecipe, int], Source]) -> Project:
    """
    Without the analyses, which `entry_from_recipe` reads one by one so that a bad one need not stop the rest.
    `source_of` is given each table that is not made from another, and its place.
    """
    if len(recipe.tables) >= MOST_TABLES:
        raise UserError(f"A recipe can have at most {MOST_TABLES} tables. Split it into several.")
    tables = [_table(recipe, source_of(recipe, 0))]
    for place, each in enumerate(recipe.tables, 1):
        if each.data is not None and each.parent:
            raise UserError(f"The table {words.quoted(each.name)} has both “data” and “from”. Keep one of them.")
        parent = _table_called(each.parent, tables) if each.data is None else None
        source = source_of(each, place) if parent is None else NO_SOURCE
        table = _table(each, source, each.id or f"table{place}", parent)
        if not table.name or any(table.id == other.id or table.name == other.name for other in tables):
            raise UserError("Each of a recipe's further tables needs a “name” that no other has.")
        tables.append(table)
    tried = tuple(_tried_from_recipe(recipe.tried, tables))
    return Project(
        tuple(tables), tried=tried, seed=recipe.seed, report=recipe.report, figures=recipe.figures, style=recipe.style
    )


def _table(recipe: TableRecipe, source: Source, table_id: str = FIRST_TABLE, parent: str | None = None) -> Table:
    reasons = tuple(Reason(text, _ids(rows)) for text, rows in recipe.reasons.items() if text)
    return Table(source, _steps_of(recipe, table_id), _ids(recipe.exclude), reasons, table_id, recipe.name, parent)


def _ids(rows: list[int]) -> Ints:
    try:
        return np.unique(np.array(rows, np.int64))
    except OverflowError:
        raise UserError("The recipe names a row with too large a number. Rows are counted from 1.") from None


def _tried_from_recipe(models: list[dict[str, Any]], tables: Sequence[Table]) -> Iterator[Tried]:
    """One without `exclude` has the exclusions of the one before, so that a long list is written once."""
    excluded = _ids([])
    for raw in models:
        excluded = _ids(decoded(raw["exclude"], list[int])) if "exclude" in raw else excluded
        entry = entry_from_recipe({name: value for name, value in raw.items() if name != "exclude"}, tables)
        yield Tried(entry, excluded)


def _tried_to_recipe(models: tuple[Tried, ...]) -> Iterator[dict[str, Any]]:
    before = _ids([])
    for tried in models:
        changed, before = not np.array_equal(tried.excluded, before), tried.excluded
        yield entry_to_recipe(tried.entry) | ({"exclude": before.tolist()} if changed else {})


def _parts_of(table: Table, written: Callable[[str], str]) -> dict[str, Any]:
    return {
        "name": table.name,
        "data": None if table.parent is not None else table.source.path and written(table.source.path),
        "read": table.source.choices,
        "steps": [step.to_recipe() for step in table.steps],
        "exclude": table.excluded.tolist(),
        "reasons": {reason.text: reason.ids.tolist() for reason in table.reasons},
    }


def recipe_of(project: Project, written: Callable[[str], str] = str) -> Recipe:
    """`written` says how to write a data file's path."""
    return Recipe(
        **_parts_of(project.first, written),
        tables=[FurtherTable(**_parts_of(t, written), id=t.id, parent=t.parent or "") for t in project.tables[1:]],
        analyses=[entry_to_recipe(entry) for entry in project.entries],
        tried=list(_tried_to_recipe(project.tried)),
        seed=project.seed,
        report=project.report,
        figures=project.figures,
        style=project.style,
    )
