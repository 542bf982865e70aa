"""Runs a recipe or a project without the window."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from core.analysis.result import Result
from core.data.dataset import FIRST_TABLE, Dataset
from core.errors import UserError, message_for
from core.fingerprint import new_id
from core.late import working_time
from core.project.engine import Engine
from core.project.file import is_project, load_project
from core.project.opening import open_source, prepared_by
from core.project.other_source import source_like, swapped_source
from core.project.project import Project
from core.project.recipe import entry_from_recipe, load_recipe, recipe_of
from core.project.table import Source
from core.task import Task

_NOT_EXCLUDED = "The excluded rows belong to the other file, so no row of this one is excluded."


@dataclass(frozen=True)
class Outcome:
    """One analysis's result, or else why there is none."""

    title: str
    result: Result | None = None
    error: str = ""
    seconds: float = 0
    # False if the recipe's account of it could not be read, so that it is not in the project.
    understood: bool = True


@dataclass(frozen=True)
class Run:
    name: str
    data: Dataset | None = None
    outcomes: tuple[Outcome, ...] = ()
    error: str = ""
    project: Project | None = None
    # The further tables, by name.
    tables: Mapping[str, Dataset] = field(default_factory=dict)

    @property
    def succeeded(self) -> bool:
        failed = self.error or any(data.failure for data in self.tables.values())
        return not failed and all(outcome.result for outcome in self.outcomes)


def run_file(path: Path, other_data: Path | None = None, engine: Engine | None = None) -> Run:
    engine = engine or Engine()
    try:
        project, analyses = _open(path, other_data)
        data = engine.prepare_whole(project, Task())
        prepared = {FIRST_TABLE: data} | {t.id: engine.prepare(project, Task(), t.id) for t in project.tables[1:]}
    except Exception as error:
        return Run(path.name, error=message_for(error))
    # Some analyses build on the others. One that cannot be read is reported in its own turn.
    project = replace(project, entries=())
    for place, raw in enumerate(analyses):
        if not raw.get("id") or project.entry(str(raw["id"])):
            analyses[place] = {**raw, "id": new_id()}
        with suppress(UserError):
            project = replace(project, entries=(*project.entries, entry_from_recipe(analyses[place], project.tables)))
    outcomes = tuple(_run_analysis(engine, project, prepared, raw) for raw in analyses)
    return Run(path.name, data, outcomes, project=project, tables={t.name: prepared[t.id] for t in project.tables[1:]})


def _open(path: Path, other_data: Path | None) -> tuple[Project, list[dict[str, Any]]]:
    if is_project(path):
        project = load_project(path, Task()).project
        analyses = recipe_of(project).analyses
    else:
        recipe = load_recipe(path)
        first = Source(Dataset.of([]), choices=recipe.read) if other_data else None
        project, analyses = prepared_by(recipe, path.parent, Task(), first), recipe.analyses
    if other_data:
        if is_project(path):
            source = source_like(project.first.source, other_data, Task())
        else:
            source = open_source(other_data, project.first.source.choices, Task())
        for table in project.family(FIRST_TABLE):
            if len(table.excluded):
                source = replace(source, data=source.data.noting("exclude", _NOT_EXCLUDED))
                project = project.with_table(table.id, excluded=table.excluded[:0])
        project = swapped_source(project, FIRST_TABLE, source, Engine(), Task())[0]
    return project, analyses


def _run_analysis(engine: Engine, project: Project, prepared: Mapping[str, Dataset], raw: Mapping[str, Any]) -> Outcome:
    title, started, entry = str(raw.get("name") or raw.get("analysis")), working_time(), None
    try:
        entry = entry_from_recipe(raw, project.tables)
        title = entry.title
        result = engine.analyse(project, entry, prepared[entry.table], Task())
        return Outcome(title, result, seconds=working_time() - started)
    except Exception as error:
        return Outcome(title, error=message_for(error), understood=entry is not None)
