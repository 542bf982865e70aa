"""Columns and their cells as expressions in both languages."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.data.column import Column, Kind, date_text
from core.data.decimals import places_of
from core.scripting.code import listed, number, r_name, string, wrapped
from core.steps.conditions import compared

_BLANKS = {
    Kind.NUMBER: ("NA_real_", "np.nan"),
    Kind.DATE: ("as.Date(NA)", "pd.NaT"),
    Kind.CATEGORY: ("NA_character_", "None"),
    Kind.TEXT: ("NA_character_", "None"),
}


class Code(NamedTuple):
    r: str
    python: str

    def within(self, r: str, python: str) -> "Code":
        """Put at the {} of each, which must hold no text of the user's."""
        return Code(r.replace("{}", self.r), python.replace("{}", self.python))


def r_column(name: str, frame: str = "data") -> str:
    return f"{frame}${name}" if r_name(name) == name else f"{frame}[[{string(name)}]]"


def column_of(name: str, frame: str = "data") -> Code:
    return Code(r_column(name, frame), f"{frame}[{string(name)}]")


def blank(kind: Kind) -> Code:
    return Code(*_BLANKS[kind])


def measure(value: float, kind: Kind) -> Code:
    """In R, a date with a time is a Date with a fraction, so that it counts in days as Plainfit's do."""
    if not np.isfinite(value):
        return blank(kind)
    if kind is Kind.NUMBER:
        return Code(number(value), number(value))
    text = string(date_text(value))
    return Code(f".Date({number(value)})" if value % 1 else f"as.Date({text})", f"pd.Timestamp({text})")


def cell(column: Column, row: int) -> Code:
    if column.is_measured:
        return measure(column.values[row], column.kind)
    return blank(column.kind) if column.blank[row] else Code(string(column.cell(row)), string(column.cell(row)))


def vector(cells: list[Code]) -> Code:
    r = cells[0].r if len(cells) == 1 else f"c({wrapped(each.r for each in cells)})"
    return Code(r, f"[{wrapped(each.python for each in cells)}]")


def has_times(column: Column) -> bool:
    return column.kind is Kind.DATE and bool(np.any(column.values[~column.blank] % 1))


def decimals_for_ties(values: Floats, others: Floats | float, worked_out: bool) -> int | None:
    """
    Plainfit takes numbers that differ only by rounding error to be equal. Where that settles a comparison, or might in
    a program that works them out in another way, this is how many decimals to round them to first.
    """
    values, others = np.broadcast_arrays(values, others)
    tied = compared(np.equal, values, others)
    if not (np.any(values[tied] != others[tied]) or (worked_out and np.any(values[tied] % 0.5))):
        return None
    return 11 - int(np.log10(np.abs(values[tied]).max()))


def as_short_as(code: Code, values: Floats, made_from: Sequence[Floats]) -> Code:
    """Rounded, if arithmetic on fractions gives these short decimals, which other programs would leave a hair out."""
    has_fractions = any(np.any(each[np.isfinite(each)] % 0.25) for each in (values, *made_from))
    return rounded(code, places_of(values) if has_fractions else None)


def rounded(code: Code, decimals: int | None) -> Code:
    return code if decimals is None else code.within(f"round({{}}, {decimals})", f"np.round({{}}, {decimals})")


def frame_of(names: Iterable[str]) -> Code:
    return Code(f"data[c({(listing := listed(names))})]", f"data[[{listing}]]")
