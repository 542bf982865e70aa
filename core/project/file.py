"""The `.plainfit` file: a zip of JSON and Parquet, described in docs/project-file.md."""

import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from core import VERSION, words
from core.errors import UserError
from core.files import replacing
from core.project.project import Project, Source
from core.project.recipe import Recipe, entry_from_recipe, project_from_recipe, recipe_of
from core.project.stored_table import read_table, write_table
from core.results.result import Findings
from core.task import Task

SUFFIX = ".plainfit"
FORMAT = 2
MOST_UNPACKED_BYTES = 8 * 2**30


@dataclass(frozen=True)
class SavedProject:
    project: Project
    # By entry id: the results as last seen, shown while they are worked out again.
    findings: Mapping[str, Findings] = field(default_factory=dict)
    # The window's layout and the like. Core does not look inside.
    view: Mapping[str, Any] = field(default_factory=dict)


class _Manifest(msgspec.Struct):
    format: int
    program: str


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(saved: SavedProject, path: Path, task: Task) -> None:
    project = saved.project
    recipe = recipe_of(project)
    # A project is passed on to others, who have no business with the folders of this machine.
    recipe.data = recipe.data and relative_path(Path(recipe.data), path.resolve().parent)
    documents = {
        "manifest.json": _Manifest(FORMAT, VERSION),
        "recipe.json": recipe,
        "results.json": dict(saved.findings),
        "view.json": dict(saved.view),
    }
    tables = {"data.parquet": project.source.data} | {_table_name(v): table for v, table in project.tables.items()}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, document in documents.items():
            archive.writestr(name, msgspec.json.encode(document), zipfile.ZIP_DEFLATED, compresslevel=1)
        for i, (name, table) in enumerate(tables.items()):
            with archive.open(name, "w", force_zip64=True) as member:
                write_table(table, member, task.part(i / len(tables), (i + 1) / len(tables)))


def relative_path(file: Path, folder: Path) -> str:
    """The way from the folder to the file, or just its name if it is on another drive."""
    return Path(os.path.relpath(file, folder)).as_posix() if file.anchor == folder.anchor else file.name


def load_project(path: Path, task: Task) -> SavedProject:
    name = words.quoted(path.name)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise UserError(f"{name} unpacks to more than {MOST_UNPACKED_BYTES >> 30} GB, which is the limit.")
            manifest = msgspec.json.decode(archive.read("manifest.json"), type=_Manifest)
            if manifest.format > FORMAT:
                raise UserError(f"{name} was saved by a newer Plainfit ({manifest.program}). Update to open it.")
            return _read_members(archive, path.resolve().parent, task)
    except (zipfile.BadZipFile, zlib.error, pa.ArrowException, EOFError, KeyError, ValueError, NotImplementedError):
        raise UserError(f"{name} is damaged, or is not a Plainfit project. Try an earlier copy of it.") from None
    except OSError as error:
        raise UserError(f"{name} could not be opened: {error.strerror or error}.") from None


def _read_members(archive: zipfile.ZipFile, folder: Path, task: Task) -> SavedProject:
    recipe = msgspec.json.decode(archive.read("recipe.json"), type=Recipe)
    task.progress(0.1)
    origin = os.path.normpath(folder / recipe.data) if recipe.data else ""
    project = project_from_recipe(recipe, Source(read_table(archive.read("data.parquet")), origin, recipe.read))
    task.progress(0.8)
    used = [version for step in project.steps for version in step.tables_used()]
    project = replace(
        project,
        entries=tuple(map(entry_from_recipe, recipe.analyses)),
        tables={version: read_table(archive.read(_table_name(version))) for version in used},
    )
    findings = msgspec.json.decode(archive.read("results.json"), type=dict[str, Findings])
    return SavedProject(project, findings, msgspec.json.decode(archive.read("view.json"), type=dict[str, Any]))


def _table_name(version: str) -> str:
    return f"tables/{version}.parquet"
