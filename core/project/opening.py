"""Opens any file that the window can: a project, a recipe or data."""

from dataclasses import replace
from pathlib import Path

import msgspec

import resources
from core.analysis import catalogue
from core.data.readers import ReadChoices
from core.project.file import SavedProject, is_project, load_project
from core.project.project import Entry, Project, Source
from core.project.recipe import (
    entry_from_recipe,
    load_recipe,
    open_source,
    project_from_recipe,
    source_of,
    with_named_files,
)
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


def open_any(path: Path, task: Task) -> SavedProject:
    if is_project(path) or path.suffix.lower() == ".json":
        return open_project(path, task)
    return SavedProject(new_project(open_source(path, ReadChoices(), task)))


def open_project(path: Path, task: Task) -> SavedProject:
    """From a project's file, or else from a recipe."""
    if is_project(path):
        return load_project(path, task)
    recipe = load_recipe(path)
    project = project_from_recipe(recipe, source_of(recipe, path.parent, task))
    project = with_named_files(project, path.parent, task)
    return SavedProject(replace(project, entries=tuple(map(entry_from_recipe, recipe.analyses))))
