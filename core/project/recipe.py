"""A project as JSON: what `plainfit run` takes, and what a project file stores."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from core import words
from core.analysis import analysis_named
from core.arrays import Ints
from core.data.readers import ReadChoices
from core.data.step import Step, step_from_recipe
from core.data.steps.set_column import SetColumn
from core.errors import UserError
from core.fingerprint import new_id
from core.options.base import decoded
from core.project.project import Entry, Project, Reason, Source, Tried
from core.project.report_plan import ReportPlan
from core.project.scope import Scope
from core.results.look import PlotLook


class Recipe(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    data: str | None = None
    read: ReadChoices = msgspec.field(default_factory=ReadChoices)
    columns: dict[str, dict[str, Any]] = {}
    steps: list[dict[str, Any]] = []
    exclude: list[int] = []
    reasons: dict[str, list[int]] = {}
    analyses: list[dict[str, Any]] = []
    tried: list[dict[str, Any]] = []
    seed: int = 1
    report: ReportPlan = msgspec.field(default_factory=ReportPlan)


def load_recipe(path: Path) -> Recipe:
    try:
        raw = msgspec.json.decode(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UserError(f"{words.quoted(path.name)} could not be opened: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UserError(f"{words.quoted(path.name)} is not a recipe, since it is not valid JSON ({error}).") from None
    return decoded(raw, Recipe)


def entry_from_recipe(raw: Mapping[str, Any]) -> Entry:
    analysis = analysis_named(raw.get("analysis"))
    options = {name: value for name, value in raw.items() if name not in ("analysis", "id", "name", "looks", "reason")}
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
    )


def entry_to_recipe(entry: Entry) -> dict[str, Any]:
    looks = {key: look.to_recipe() for key, look in entry.looks.items()}
    return {
        "analysis": entry.analysis.key,
        "id": entry.id,
        "name": entry.name,
        "looks": looks,
        "reason": entry.reason,
        **entry.options.to_recipe(),
        **entry.scope.to_recipe(),
    }


def steps_from_recipe(recipe: Recipe) -> tuple[Step, ...]:
    described = [{"step": SetColumn.key, "column": name, **facts} for name, facts in recipe.columns.items()]
    steps = tuple(step_from_recipe({"id": f"step{i}", **raw}) for i, raw in enumerate(described + recipe.steps, 1))
    if len({step.id for step in steps} - {""}) < len(steps):
        raise UserError("Each step of a recipe needs an id of its own. Leave the ids out, and they are made for you.")
    return steps


def project_from_recipe(recipe: Recipe, source: Source) -> Project:
    """Without the analyses, which `entry_from_recipe` reads one by one so that a bad one need not stop the rest."""
    return Project(
        source,
        steps_from_recipe(recipe),
        _ids(recipe.exclude),
        reasons=tuple(Reason(text, _ids(rows)) for text, rows in recipe.reasons.items() if text),
        tried=tuple(_tried_from_recipe(recipe.tried)),
        seed=recipe.seed,
        report=recipe.report,
    )


def _ids(rows: list[int]) -> Ints:
    try:
        return np.unique(np.array(rows, np.int64))
    except OverflowError:
        raise UserError("The recipe names a row with too large a number. Rows are counted from 1.") from None


def _tried_from_recipe(models: list[dict[str, Any]]) -> Iterator[Tried]:
    """One without `exclude` has the exclusions of the one before, so that a long list is written once."""
    excluded = _ids([])
    for raw in models:
        excluded = _ids(decoded(raw["exclude"], list[int])) if "exclude" in raw else excluded
        yield Tried(entry_from_recipe({name: value for name, value in raw.items() if name != "exclude"}), excluded)


def _tried_to_recipe(models: tuple[Tried, ...]) -> Iterator[dict[str, Any]]:
    before = _ids([])
    for tried in models:
        changed, before = not np.array_equal(tried.excluded, before), tried.excluded
        yield entry_to_recipe(tried.entry) | ({"exclude": before.tolist()} if changed else {})


def recipe_of(project: Project) -> Recipe:
    return Recipe(
        data=project.source.path or None,
        read=project.source.choices,
        steps=[step.to_recipe() for step in project.steps],
        exclude=project.excluded.tolist(),
        reasons={reason.text: reason.ids.tolist() for reason in project.reasons},
        analyses=[entry_to_recipe(entry) for entry in project.entries],
        tried=list(_tried_to_recipe(project.tried)),
        seed=project.seed,
        report=project.report,
    )
