"""Saving over a file without destroying anything that the user has not seen."""

from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from core import words
from core.files import Stamp, stamp_of
from core.project.file import SavedProject, Unopenable, load_project, save_project
from core.task import Task


@dataclass
class Clash(Exception):
    """Why the file that is there was left alone."""

    heading: str
    reason: str
    can_replace: bool


def save_guarded(saved: SavedProject, path: Path, may_replace: bool, task: Task) -> Stamp | Clash | None:
    """
    Gives the new file's stamp. A file other than the one that the project came from is replaced only if
    `may_replace`, and never if it cannot be opened.
    """
    found = stamp_of(path)

    def last_check() -> None:
        task.check()
        if (now := stamp_of(path)) and now != found:
            raise _changed(path, now)

    try:
        # An empty file holds nothing to lose, and some systems' dialogs make one.
        if found and found != saved.stamp and found[1]:
            load_project(path, task.part(0, 0.3))
            if not may_replace:
                return _changed(path, found)
            task = task.part(0.3, 1)
        save_project(saved, path, task, last_check)
    except Unopenable as fault:
        reason = f"{str(fault).rpartition('. ')[0]}. It may hold work that can still be rescued."
        return Clash(f"{words.quoted(path.name)} will not be overwritten.", reason, can_replace=False)
    except Clash as clash:
        return clash
    return stamp_of(path)


def _changed(path: Path, stamp: Stamp) -> Clash:
    return Clash(
        f"{words.quoted(path.name)} has changed since you opened it.",
        f"Another window, program or person saved it {moment_in_words(stamp)}. Overwrite would lose those changes.",
        can_replace=True,
    )


def moment_in_words(stamp: Stamp) -> str:
    moment = datetime.fromtimestamp(max(stamp[0], 0) / 1e9)
    day = "today" if moment.date() == datetime.now().date() else f"on {moment.day} {moment:%B %Y}"
    return f"{day} at {moment:%H:%M}"


def free_name_beside(path: Path) -> Path:
    return next(other for copy in count(2) if not (other := path.with_stem(f"{path.stem} ({copy})")).exists())
