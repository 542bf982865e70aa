"""Starts a project, from its file, a recipe or data."""

from dataclasses import replace
from pathlib import Path

import msgspec

import resources
from core import words
from core.analysis import catalogue
from core.data.readers import ReadChoices, read_file
from core.data.steps.combine import FileStep
from core.errors import UserError
from core.project.edits import put_step
from core.project.file import SavedProject, is_project, load_project
from core.project.project import Entry, Project, Source
from core.project.recipe import Recipe, entry_from_recipe, load_recipe, project_from_recipe
from core.task import Task

EXAMPLES = resources.FOLDER / "examples"


class Example(msgspec.Struct, frozen=True):
    recipe: str
    title: str
    question: str


def examples() -> list[Example]:
    return msgspec.json.decode((EXAMPLES / "index.json").read_bytes(), type=list[Example])


def new_project(source: Source) -> Project:
    """With the first analysis of the menu ready to be filled in."""
    first = next(iter(catalogue().values()))
    return Project(source, entries=(Entry(first, first.options()),))


def is_unstarted(project: Project) -> bool:
    """Whether it has no analysis, or only the empty one that it began with."""
    if len(project.entries) != 1:
        return not project.entries
    (entry,) = project.entries
    # The window asks this, and must not wait for every analysis to be imported if it can already tell.
    is_empty = entry.options == entry.analysis.options()
    return is_empty and entry == replace(new_project(project.source).entries[0], id=entry.id)


def holds_project(path: Path) -> bool:
    """As a project's file or a recipe does, and a data file does not."""
    return is_project(path) or path.suffix.lower() == ".json"


def open_project(path: Path, task: Task) -> SavedProject:
    """From a project's file, or else from a recipe."""
    if is_project(path):
        return load_project(path, task)
    recipe = load_recipe(path)
    project = prepared_by(recipe, source_of(recipe, path.parent, task), path.parent, task)
    return SavedProject(replace(project, entries=tuple(map(entry_from_recipe, recipe.analyses))))


def open_source(path: Path, choices: ReadChoices, task: Task) -> Source:
    return Source(read_file(path, choices, task), str(path.resolve()), choices)


def source_of(recipe: Recipe, folder: Path, task: Task) -> Source:
    source = open_source(folder / recipe.data, recipe.read, task) if recipe.data else Project().source
    # Steps can make rows of their own, with other ids.
    if absent := [row for row in recipe.exclude if not recipe.steps and not 1 <= row <= len(source.data)]:
        rows = words.count(len(source.data), "row")
        raise UserError(f"The recipe excludes row {absent[0]}, but the data has {rows}, counted from 1.")
    return source


def prepared_by(recipe: Recipe, source: Source, folder: Path, task: Task) -> Project:
    """Without its analyses. It reads the files that the steps name, of which a project's file has its own copies."""
    project = project_from_recipe(recipe, source)
    for step in project.steps:
        if isinstance(step, FileStep) and step.file:
            table = read_file(folder / step.file, step.read, task)
            project = put_step(step.changed(file=Path(step.file).name, table=table.version), table)(project)
    return project
