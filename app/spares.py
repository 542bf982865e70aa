"""Whose spare copy is whose. A window locks its own for as long as it runs; one that can be locked was left behind."""

import shutil
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from core.fingerprint import new_id
from core.project.spare import About, Spare

_PRIVATE = 0o700


class HeldSpare(Spare):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._lock = QLockFile(f"{folder}.lock")
        # Never by age, since a window may stay open for weeks: only when its process is gone.
        self._lock.setStaleLockTime(0)

    @classmethod
    def new_in(cls, root: Path) -> "HeldSpare":
        root.mkdir(_PRIVATE, parents=True, exist_ok=True)
        root.chmod(_PRIVATE)
        spare = cls(root / new_id())
        if not spare.take():
            raise OSError("The folder cannot be written to")
        spare.folder.mkdir(_PRIVATE)
        return spare

    def take(self) -> bool:
        """False if a running window has it."""
        # Qt judges by the process named in the file, which a power cut can leave empty, and which means nothing on
        # another machine. But it removes no file that a running program has locked.
        return self._lock.tryLock(0) or (
            not self._lock.isLocked() and self._lock.removeStaleLockFile() and self._lock.tryLock(0)
        )

    def release(self) -> None:
        self._lock.unlock()

    def delete(self) -> None:
        self.withdraw()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.release()


def left_behind(root: Path) -> dict[Path, About]:
    """The work of windows that are gone, newest first. Folders that hold none are cleared away."""
    found, folders = {}, set()
    with suppress(OSError):
        folders = {path.with_suffix("") for path in root.iterdir() if path.is_dir() or path.suffix == ".lock"}
    for spare in filter(HeldSpare.take, map(HeldSpare, folders)):
        if about := spare.about():
            found[spare.folder] = about
            spare.release()
        else:
            spare.delete()
    return dict(sorted(found.items(), key=lambda pair: pair[1].written, reverse=True))
