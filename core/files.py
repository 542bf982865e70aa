"""Writing a file so that a failure cannot damage the one it replaces."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core import words
from core.errors import UserError
from core.file_attributes import copy_access, copy_flags
from core.fingerprint import fingerprint, new_id

# When a file was last written, and its size.
Stamp = tuple[int, int]

_DRAFTS = ".plainfit-*.tmp"
_FORSAKEN_SECONDS = 24 * 3600
_FULL = "the drive is full", "Free some space, or choose another drive"
_READ_ONLY = "it or its folder is read-only, or another program has it open", "Choose another name or folder"
_FAULTS = {errno.ENOSPC: _FULL, errno.EDQUOT: _FULL} | dict.fromkeys(
    [errno.EACCES, errno.EPERM, errno.EROFS], _READ_ONLY
)
# In seconds, between tries.
PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5) if sys.platform == "win32" else ()
_under_way: set[Path] = set()


def stamp_of(path: Path) -> Stamp | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size


def can_write_in(folder: Path) -> bool:
    """Windows marks Documents and the like read-only, which there only means that they have a look of their own."""
    return os.access(folder, os.W_OK) and (sys.platform == "win32" or bool(folder.stat().st_mode & stat.S_IWUSR))


def refuse_original(target: Path, *originals: Path) -> None:
    """By the file and not its name, since a link or another case of the letters leads to it too."""
    if target.is_file() and any(each.is_file() and target.samefile(each) for each in originals):
        raise UserError(
            f"{words.quoted(target.name)} is an original file, which is never changed. Choose another name."
        )


@contextmanager
def replacing(target: Path, last_check: Callable[[], object] = lambda: None) -> Iterator[Path]:
    """
    Yields a path beside the target to write to. When that is done it is synced and, unless `last_check` raises,
    renamed over the target.
    """
    target = target.resolve()
    prefix = f".plainfit-{fingerprint(os.fsencode(target.name))[:8]}-"
    draft = target.with_name(f"{prefix}{new_id()}.tmp")
    _under_way.add(draft)
    try:
        _remove_drafts(target.parent, prefix)
        draft.touch()
        if target.exists():
            # Renaming would succeed over a file that was made read-only to protect it.
            _patiently(lambda: target.open("ab").close())
            # Before anything is written, so that a private file's contents are never open to others.
            copy_access(target, draft)
        yield draft
        _patiently(lambda: _sync(draft))
        if target.exists():
            copy_flags(target, draft)
        _patiently(lambda: (last_check(), draft.replace(target)))
        _sync_folder(target.parent)
    except OSError as error:
        cause, way_out = _FAULTS.get(error.errno or 0, (error.strerror or str(error), "Try another folder or drive"))
        raise UserError(
            f"{words.quoted(target.name)} could not be saved: {cause}. "
            f"Any earlier file of that name is unchanged. {way_out}."
        ) from None
    finally:
        _under_way.discard(draft)
        with suppress(OSError):
            draft.unlink()


def _patiently(do: Callable[[], object]) -> None:
    """On Windows, a virus scanner or an indexer holds a file for a moment after each write."""
    for pause in PAUSES:
        with suppress(PermissionError):
            do()
            return
        time.sleep(pause)
    do()


def _sync(draft: Path) -> None:
    with draft.open("rb+") as written:
        os.fsync(written.fileno())


def abandon_drafts() -> None:
    """For a program that is ending without waiting for its writers."""
    for draft in list(_under_way):
        with suppress(OSError):
            draft.unlink()


def _remove_drafts(folder: Path, prefix: str) -> None:
    """What crashes left: drafts of this file, which the new one supersedes, and any that nobody is still writing."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if draft.name.startswith(prefix) or time.time() - draft.stat().st_mtime > _FORSAKEN_SECONDS:
                draft.unlink()


def _sync_folder(folder: Path) -> None:
    """So that the new name outlasts a power cut. Windows and some network drives do not allow it."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
