"""Failures that a user is meant to read."""

import logging
from collections.abc import Sequence

from core import words

FAULT = "Plainfit ran into a fault of its own and could not finish this. Your data and project are unchanged."


class UserError(Exception):
    """Its text names the cause and the way out, and is shown as it stands."""

    def __str__(self) -> str:
        return words.settled(super().__str__())


class Incomplete(UserError):
    """Nothing is wrong yet: the text says what to fill in next."""


def message_for(error: BaseException) -> str:
    """What to tell the user about any failure. An unexpected one is logged with its traceback."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Use fewer rows or columns, or close other programs."
    logging.getLogger("plainfit").error("Unexpected failure", exc_info=error)
    return FAULT


class Unreadable(Exception):
    """Its text follows the file's name in a sentence, and gives the cause and the way out."""


class Undecided(Unreadable):
    """Other choices may mend it."""

    # The file's first rows as they are written, if it got that far, to choose among.
    top_rows: Sequence[Sequence[str]] = ()


class Damaged(Exception):
    """The file breaks its own format, as by ending early."""
