"""Starts a project, from its file, a recipe or data."""

from dataclasses import replace
from pathlib import Path

import msgspec

import resources
from core import words
from core.analysis import catalogue
from core.data.readers import ReadChoices, read_file
from core.errors import UserError
from core.project.edits import put_step
from core.project.file import SavedProject, is_project, load_project
from core.project.project import Entry, Project
from core.project.recipe import Recipe, TableRecipe, entry_from_recipe, load_recipe, project_from_recipe
from core.project.table import NO_SOURCE, Source, Table
from core.steps.combine import FileStep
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
    return Project((Table(source),), entries=(Entry(first, first.options()),))


def is_unstarted(project: Project) -> bool:
    """Whether it has no analysis, or only the empty one that it began with."""
    if len(project.entries) != 1:
        return not project.entries
    (entry,) = project.entries
    # The window asks this, and must not wait for every analysis to be imported if it can already tell.
    is_empty = entry.options == entry.analysis.options()
    return is_empty and entry == replace(new_project(NO_SOURCE).entries[0], id=entry.id, table=entry.table)


def starting_on_the_last_table(project: Project) -> Project:
    """The empty analysis of a new project goes along to a table that has just been added."""
    if not project.entries or not is_unstarted(project):
        return project
    return replace(project, entries=(replace(project.entries[0], table=project.tables[-1].id),))


def holds_project(path: Path) -> bool:
    """As a project's file or a recipe does, and a data file does not."""
    return is_project(path) or path.suffix.lower() == ".json"


def open_project(path: Path, task: Task) -> SavedProject:
    """From a project's file, or else from a recipe."""
    if is_project(path):
        return load_project(path, task)
    recipe = load_recipe(path)
    project = prepared_by(recipe, path.parent, task)
    return SavedProject(replace(project, entries=tuple(entry_from_recipe(a, project.tables) for a in recipe.analyses)))


def open_source(path: Path, choices: ReadChoices, task: Task) -> Source:
    return Source(read_file(path, choices, task), str(path.resolve()), choices)


def _source_of(recipe: TableRecipe, folder: Path, task: Task) -> Source:
    source = open_source(folder / recipe.data, recipe.read, task) if recipe.data else NO_SOURCE
    # Steps can make rows of their own, with other ids.
    if absent := [row for row in recipe.exclude if not recipe.steps and not 1 <= row <= len(source.data)]:
        rows = words.count(len(source.data), "row")
        raise UserError(f"The recipe excludes row {absent[0]}, but the data has {rows}, counted from 1.")
    return source


def prepared_by(recipe: Recipe, folder: Path, task: Task, first: Source | None = None) -> Project:
    """
    Without its analyses, and with `first` in place of its own data. It reads the files that the steps name, of which a
    project's file has its own copies.
    """
    project = project_from_recipe(recipe, lambda each, place: (not place and first) or _source_of(each, folder, task))
    for table in project.tables:
        for step in table.steps:
            if isinstance(step, FileStep) and step.file:
                other = read_file(folder / step.file, step.read, task)
                held = step.changed(file=Path(step.file).name, table=other.version)
                project = put_step(held, other, table=table.id)(project)
    return project
