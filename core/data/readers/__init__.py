"""Reads a data file, or pasted text, into a table."""

import gzip
import importlib
import logging
import lzma
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from core import words
from core.data.dataset import Dataset
from core.data.readers.base import ReadChoices, Reading, Request
from core.data.readers.formats import FILE_TYPES, SUFFIXES, choices_for, reader_for
from core.data.readers.limits import check_bytes
from core.errors import Damaged, Undecided, Unreadable, UserError
from core.task import Cancelled, Task

__all__ = [
    "FILE_TYPES",
    "SUFFIXES",
    "ChoiceNeeded",
    "ReadChoices",
    "Reading",
    "choices_for",
    "preview_file",
    "read_file",
    "read_pasted",
]

PREVIEW_ROWS = 200
_DAMAGED = (
    "is damaged, cut short, or not the kind of file that its name says. "
    "Get another copy, or save it again from the program that made it."
)
_UNKNOWN = (
    "could not be read. If it opens in the program that made it, it holds something that Plainfit does not know: "
    "save just the table from there, as CSV. If not, get another copy."
)


class ChoiceNeeded(UserError):
    """The file may well be readable under other choices."""

    def __init__(self, message: str, top_rows: Sequence[Sequence[str]] = ()) -> None:
        super().__init__(message)
        self.top_rows = top_rows


def read_file(path: Path, choices: ReadChoices, task: Task, can_ask: bool = False) -> Dataset:
    """Whatever was left out or assumed is said in the table's `notes`, and whatever was not in its columns' doubts."""
    return _read(path, Request(choices, task, can_ask=can_ask)).data


def preview_file(path: Path, choices: ReadChoices, task: Task, rows: int = PREVIEW_ROWS) -> Reading:
    """The first rows under these choices, and the choices that were worked out. Kinds are judged on those rows."""
    return _read(path, Request(choices, task, rows))


def read_pasted(text: str, choices: ReadChoices | None = None, task: Task | None = None) -> Dataset:
    from core.data.readers import delimited

    with _explained("The pasted text"):
        if not text.strip():
            raise UserError("There is nothing to paste. Copy some cells first.")
        return delimited.read_pasted(text, Request(choices or ReadChoices(), task or Task())).data


def _read(path: Path, request: Request) -> Reading:
    with _explained(words.quoted(path.name)):
        if path.is_dir():
            raise Unreadable("is a folder. Choose a file inside it.")
        if not (size := path.stat().st_size):
            raise Unreadable("is empty. Check that it was saved or exported completely.")
        check_bytes(size)
        name = reader_for(path)
        # Only now, since some formats' libraries take a second to import.
        reader = importlib.import_module(f"{__name__}.{name}")
        try:
            return reader.read(path, request)
        except (Unreadable, UserError, Cancelled, MemoryError):
            raise
        except Exception as error:
            # The binary formats' libraries fail in every way there is on a damaged file. Text cannot be damaged.
            if name == "delimited" or isinstance(error, PermissionError):
                raise
            logging.getLogger("plainfit").info("Could not read %s", path.name, exc_info=error)
            raise Unreadable(_DAMAGED if _shows_damage(error) else _UNKNOWN) from None


def _shows_damage(error: Exception) -> bool:
    """Other failures may be ours, on a sound file."""
    return isinstance(error, EOFError | zipfile.BadZipFile | zlib.error | gzip.BadGzipFile | lzma.LZMAError | Damaged)


@contextmanager
def _explained(subject: str) -> Iterator[None]:
    try:
        yield
    except Undecided as fault:
        raise ChoiceNeeded(f"{subject} {fault}", fault.top_rows) from None
    except Unreadable as fault:
        raise UserError(f"{subject} {fault}") from None
    except FileNotFoundError:
        raise UserError(f"{subject} was not found. Check that it has not been moved or renamed.") from None
    except PermissionError:
        raise UserError(f"{subject} could not be opened. Close it in other programs, or ask for access.") from None
    except MemoryError:
        raise UserError(f"{subject} does not fit in memory. Close other programs, or open a part of it.") from None
    except OSError as error:
        raise UserError(f"{subject} could not be read: {error.strerror}. Copy it to this computer first.") from None
