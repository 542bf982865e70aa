"""
A spare copy of unsaved work, in a folder of its own. Each table is a file that is written once. All the rest is one
small zip that names those files, so a change costs the same at any number of rows.
"""

import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from core.data.dataset import Dataset
from core.errors import UserError
from core.files import Stamp, replacing, stamp_of
from core.fingerprint import new_id
from core.project.file import SavedProject, opened_project, read_members, tables_of, write_documents
from core.project.stored_table import write_table
from core.task import Task

_INDEX, _NOTE, _TRIED = "work.zip", "note.json", "tried"
_SUBJECT = "The copy of your work"


class _Note(msgspec.Struct):
    name: str
    # Of the project's own file, if it has one.
    path: str | None
    stamp: Stamp | None
    # The data's file, in full: a way there from this folder would not lead to another drive.
    source: str
    # For each table, the file that holds it.
    files: dict[str, str]
    # As `source`, for each further table.
    sources: list[str] = []


@dataclass(frozen=True)
class About:
    name: str
    path: Path | None
    written: Stamp
    # Whether the project's own file was saved again, and so holds work that this copy lacks.
    overtaken: bool


class Spare:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index = folder / _INDEX
        self._files: dict[Dataset, str] = {}

    def write(self, saved: SavedProject, name: str, path: Path | None, task: Task) -> None:
        """At every moment the folder holds the whole of either the old copy or the new."""
        tables = tables_of(saved.project)
        self._files = {table: self._file_for(table, task) for table in dict.fromkeys(tables.values())}
        files = {member: self._files[table] for member, table in tables.items()}
        source, *others = (table.source.path for table in saved.project.tables)
        note = _Note(name, str(path) if path else None, saved.stamp, source, files, others)
        with replacing(self._index, task.check) as draft, zipfile.ZipFile(draft, "w") as archive:
            write_documents(saved, archive, self.folder)
            archive.writestr(_NOTE, msgspec.json.encode(note))
        with suppress(OSError):
            for unused in {file.name for file in self.folder.iterdir()} - {_INDEX, *files.values()}:
                (self.folder / unused).unlink()

    def _file_for(self, table: Dataset, task: Task) -> str:
        if table not in self._files or not (self.folder / self._files[table]).exists():
            name = f"{new_id()}.parquet"
            with replacing(self.folder / name, task.check) as draft, draft.open("wb") as sink:
                write_table(table, sink, task)
            self._files[table] = name
        return self._files[table]

    def withdraw(self) -> None:
        """There is then nothing to offer. The tables stay, for the next change."""
        with suppress(OSError):
            self._index.unlink()

    def about(self) -> About | None:
        """None if it holds no work."""
        if not (written := stamp_of(self._index)):
            return None
        try:
            with opened_project(self._index, _SUBJECT) as archive:
                note = msgspec.json.decode(archive.read(_NOTE), type=_Note)
        except UserError:  # Recovering it will say why.
            return About("Unreadable work", None, written, False)
        path = Path(note.path) if note.path else None
        return About(note.name, path, written, path is not None and stamp_of(path) not in (None, note.stamp))

    def read(self, task: Task) -> tuple[SavedProject, Path | None]:
        """The work, and where Save should write it."""
        with opened_project(self._index, _SUBJECT) as archive:
            note = msgspec.json.decode(archive.read(_NOTE), type=_Note)
            files = {member: Path(name).name for member, name in note.files.items()}
            saved = read_members(archive, lambda member: (self.folder / files[member]).read_bytes(), self.folder, task)
        project = saved.project
        for table, source in zip(project.tables, [note.source, *note.sources], strict=False):
            project = project.with_table(table.id, source=replace(table.source, path=source))
        self._files = {table: files[member] for member, table in tables_of(project).items()}
        return replace(saved, project=project, stamp=note.stamp), Path(note.path) if note.path else None

    def mark_tried(self) -> bool:
        """True if this very copy was recovered before, so that working out its results may be what crashes."""
        tried = (self.folder / _TRIED).exists()
        with suppress(OSError):
            (self.folder / _TRIED).touch()
        return tried
