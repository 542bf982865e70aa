"""Where a code that the user calls a blank occurs, and where it is more likely a value."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from core.data.column import Column, Kind
from core.data.headings import hints_of
from core.data.kinds import with_blanks_for
from core.data.row_names import is_identifier
from core.task import Task


class Hit(NamedTuple):
    column: str
    code: str
    rows: int
    # Why it may be a real value there. Empty if nothing says so.
    doubt: str


def codes_in(typed: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, typed.split(";")))))


def code_number(code: str) -> float | None:
    with suppress(ValueError):
        if np.isfinite(number := float(code.replace(",", ".").replace("−", "-"))):
            return number
    return None


def hits_of(columns: Sequence[Column], codes: Sequence[str], task: Task) -> list[Hit]:
    found = []
    for column in task.each(columns) if codes else ():
        if (rest := with_blanks_for(column, codes)).blank_count > column.blank_count:
            counts = {code: with_blanks_for(column, [code]).blank_count - column.blank_count for code in codes}
            found += [Hit(column.name, code, n, _doubt(column, rest, code)) for code, n in counts.items() if n]
    return found


def _doubt(column: Column, rest: Column, code: str) -> str:
    if (number := code_number(code)) is None:
        return ""
    if hints_of(column) & {"identifier", "subject"} or (column.is_measured and is_identifier(column)):
        return "it seems to be an identifier"
    others = rest.values if rest.is_measured else np.array([code_number(each) for each in rest.levels], float)
    others = others[np.isfinite(others)]
    if column.kind is Kind.TEXT and not column.suspicion:
        return "it may be a name"
    if not len(others) or number == column.likely_blank_code or number < 0 <= others.min():
        return ""
    gap = max(number - others.max(), others.min() - number)
    return "" if gap > max(np.ptp(others) / 4, 1) else "it is like the other values"
