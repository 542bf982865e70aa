"""The `.plainfit` file: a zip of JSON and Parquet, described in docs/developing/project-file.md."""

import logging
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from core import VERSION, words
from core.data.dataset import Dataset
from core.errors import UserError
from core.files import Stamp, replacing, stamp_of
from core.project.project import Project
from core.project.recipe import Recipe, TableRecipe, entry_from_recipe, project_from_recipe, recipe_of
from core.project.stored_table import TooLarge, read_table, size_of, write_table
from core.project.table import Source
from core.results.findings import Findings
from core.task import Cancelled, Task

SUFFIX = ".plainfit"
FORMAT = 4
MOST_UNPACKED_BYTES = 8 * 2**30
# Of the recipe, the results or the view. As Python objects they take ten times as much.
MOST_DOCUMENT_BYTES = 2**29


@dataclass(frozen=True)
class SavedProject:
    project: Project
    # By entry id: the results as last seen, shown while they are worked out again.
    findings: Mapping[str, Findings] = field(default_factory=dict)
    # The window's layout and the like. Core does not look inside.
    view: Mapping[str, Any] = field(default_factory=dict)
    # Of the file that the project came from, when it was last read or written.
    stamp: Stamp | None = None


class Unopenable(UserError):
    """The file is there, but is damaged or beyond this version. It may be someone's only copy."""


class _Manifest(msgspec.Struct):
    format: int
    program: str


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(saved: SavedProject, path: Path, task: Task, last_check: Callable[[], object] | None = None) -> None:
    tables = tables_of(saved.project)
    if sum(map(size_of, tables.values())) > MOST_UNPACKED_BYTES:
        raise UserError(
            f"The project holds more than {MOST_UNPACKED_BYTES >> 30} GB of data, and could not be opened again. "
            "Remove some saved columns or joined files, or export the data."
        )
    with replacing(path, last_check or task.check) as draft, zipfile.ZipFile(draft, "w") as archive:
        write_documents(saved, archive, path.resolve().parent)
        for i, (name, table) in enumerate(tables.items()):
            with archive.open(name, "w", force_zip64=True) as member:
                write_table(table, member, task.share(i, len(tables)))


def tables_of(project: Project) -> dict[str, Dataset]:
    """By their names in the file."""
    sources = {_source_name(place): t.source.data for place, t in enumerate(project.tables) if t.parent is None}
    return sources | {_table_name(version): table for version, table in project.snapshots.items()}


def write_documents(saved: SavedProject, archive: zipfile.ZipFile, folder: Path) -> None:
    """Everything but the tables."""
    # A project is passed on to others, who have no business with the folders of this machine.
    recipe = recipe_of(saved.project, lambda path: relative_path(Path(path), folder))
    documents = {
        "manifest.json": _Manifest(FORMAT, VERSION),
        "recipe.json": recipe,
        "results.json": dict(saved.findings),
        "view.json": dict(saved.view),
    }
    for name, document in documents.items():
        archive.writestr(name, msgspec.json.encode(document), zipfile.ZIP_DEFLATED, compresslevel=1)


def relative_path(file: Path, folder: Path) -> str:
    """The way from the folder to the file, or just its name if it is on another drive."""
    return Path(os.path.relpath(file, folder)).as_posix() if file.anchor == folder.anchor else file.name


def load_project(path: Path, task: Task) -> SavedProject:
    # First, so that a change made during the reading counts as one made after it.
    stamp = stamp_of(path)
    with opened_project(path, words.quoted(path.name)) as archive:
        return replace(read_members(archive, archive.read, path.resolve().parent, task), stamp=stamp)


@contextmanager
def opened_project(path: Path, subject: str) -> Iterator[zipfile.ZipFile]:
    """Whatever goes wrong while it is open becomes a sentence that starts with `subject`."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise UserError(
            f"{subject} could not be opened: {error.strerror}. Check that it is still there, and that you may read it."
        ) from None
    manifest = _Manifest(FORMAT, VERSION)
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise TooLarge
            manifest = _document(archive, "manifest.json", _Manifest)
            if manifest.format > FORMAT:
                raise ValueError(f"Format {manifest.format}")
            yield archive
    except Cancelled:
        raise
    except MemoryError:
        raise UserError(f"{subject} does not fit in memory. Close other programs, and try again.") from None
    except TooLarge:
        raise Unopenable(
            f"{subject} unpacks to more than Plainfit can open ({MOST_UNPACKED_BYTES >> 30} GB of data). "
            "Plainfit saves nothing so large, so it may be damaged. Try an earlier copy of it."
        ) from None
    except Exception as error:  # Zip, Parquet and JSON libraries fail in every way there is on a damaged file.
        logging.getLogger("plainfit").info("Could not read %s", path.name, exc_info=error)
        if manifest.format > FORMAT or _release(manifest.program) > _release(VERSION):
            program = manifest.program[:20]
            raise Unopenable(f"{subject} was saved by a newer Plainfit ({program}). Update to open it.") from None
        raise Unopenable(f"{subject} is damaged, or is not a Plainfit project. Try an earlier copy of it.") from None


def _release(version: str) -> list[int]:
    return [int(part) for part in version[:20].split(".") if part.isdecimal()]


def _document(archive: zipfile.ZipFile, name: str, kind: Any) -> Any:
    if archive.getinfo(name).file_size > MOST_DOCUMENT_BYTES:
        raise TooLarge
    return msgspec.json.decode(archive.read(name), type=kind)


def read_members(archive: zipfile.ZipFile, content: Callable[[str], bytes], folder: Path, task: Task) -> SavedProject:
    """`content` gives the bytes of a table, by its name."""
    recipe, room = _document(archive, "recipe.json", Recipe), MOST_UNPACKED_BYTES
    task.progress(0.05)

    def stored(name: str, part: Task) -> Dataset:
        nonlocal room
        data = read_table(content(name), room, part)
        room -= size_of(data)
        return data

    def source_of(table: TableRecipe, place: int) -> Source:
        data = stored(_source_name(place), task.part(0.8 if place else 0.1, 0.8))
        return Source(data, os.path.normpath(folder / table.data) if table.data else "", table.read)

    project = project_from_recipe(recipe, source_of)
    used = dict.fromkeys(version for table in project.tables for step in table.steps for version in step.tables_used())
    snapshots = {version: stored(_table_name(version), task.part(0.8, 0.8)) for version in used}
    entries = tuple(entry_from_recipe(raw, project.tables) for raw in recipe.analyses)
    project = replace(project, entries=entries, snapshots=snapshots)
    findings = _document(archive, "results.json", dict[str, Findings])
    for table in (table for each in findings.values() for table in each.tables):
        lengths = {len(cells) for cells in (table.row_keys, table.row_labels, *table.columns)}
        if len(lengths) > 1 or len(table.columns) != len(table.headings):
            raise ValueError("A table of results is ragged")
    return SavedProject(project, findings, _document(archive, "view.json", dict[str, Any]))


def _source_name(place: int) -> str:
    return f"data{place or ''}.parquet"


def _table_name(version: str) -> str:
    return f"tables/{version}.parquet"
