"""A table of results, and how its cells are written."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any, Literal

import msgspec
import numpy as np

from core import words

Cell = float | int | str | None
# "number": one count of decimals for the whole column. "loose": the same, unless its cells differ vastly.
# "estimate": like "number", but alike in all such columns of the table. "statistic": two decimals. "ratio": three.
Style = Literal["number", "estimate", "loose", "statistic", "ratio", "p", "count", "percent", "text"]
# Starts the label of a line that belongs under the one before, as a level does under its column.
INDENT = "\N{EM SPACE}"
_LARGEST_ALONE, _WIDEST_RANGE = 1e9, 1e4


class Interval(msgspec.Struct, frozen=True):
    name: str
    confidence: float


class Heading(msgspec.Struct, frozen=True):
    """`key` is the name in `--json`; `help` is the one plain sentence shown on hover."""

    key: str
    label: str
    help: str = ""
    style: Style = "number"
    # Set on the low end of an interval, whose high end is the next column.
    interval: Interval | None = None
    # Shown in a cell that has no value.
    blank: str = ""
    # A report leaves it out, though the workbook has it.
    only_on_screen: bool = False

    @classmethod
    def of_interval(
        cls, key: str, name: str, confidence: float, about: str, style: Style = "number"
    ) -> tuple["Heading", "Heading"]:
        """For both ends. `name`, such as "{} CI", has a place for the level."""
        name = name.format(words.percent(confidence, 6))
        low = cls(f"{key}_low", f"{name} from", about, style, Interval(name, confidence))
        return low, cls(f"{key}_high", "to", about, style)


class Table(msgspec.Struct, frozen=True, kw_only=True):
    key: str
    title: str
    row_heading: str
    row_keys: tuple[str, ...]
    row_labels: tuple[str, ...]
    headings: tuple[Heading, ...]
    columns: tuple[tuple[Cell, ...], ...]
    note: str = ""
    # What to do with the mouse. A report leaves this out.
    advice: str = ""
    # Set when each line stands for a row of the data, which a click then selects.
    row_ids: tuple[int, ...] = ()
    # Shown unfolded until the user folds it.
    unfolded: bool = False
    # Shown with the headings down the side, which suits one long line.
    sideways: bool = False
    # The one that a report shows, if that is not the first unfolded one.
    for_paper: bool = False
    # The user's own, for every number but counts and p-values.
    decimals: int | None = None

    @classmethod
    def of(
        cls,
        key: str,
        title: str,
        row_heading: str,
        rows: Iterable[tuple[str, str]],
        columns: Iterable[tuple[Heading, Any]],
        **extras: Any,
    ) -> "Table":
        """From (key, label) for each row and (heading, values) for each column. One value stands for a list of it."""
        named, filled = list(rows), list(columns)
        if len(keys := dict(named)) < len(named):
            keys = {}
            for row_key, label in named:
                keys[words.unused_name(row_key, keys)] = label
        return cls(
            key=key,
            title=title,
            row_heading=row_heading,
            row_keys=tuple(keys),
            row_labels=tuple(keys.values()),
            headings=tuple(heading for heading, _ in filled),
            columns=tuple(_cells(values, len(named)) for _, values in filled),
            **extras,
        )

    def value(self, row_key: str, heading_key: str) -> Cell:
        return self.as_json()[row_key][heading_key]

    def as_json(self) -> dict[str, dict[str, Cell]]:
        keys = [heading.key for heading in self.headings]
        return {
            row: dict(zip(keys, cells, strict=True)) for row, *cells in zip(self.row_keys, *self.columns, strict=True)
        }

    def as_text(self) -> list[list[str]]:
        """The lines as shown, headings first, each starting with its label."""
        shown = ShownTable(self)
        return [[shown.text(line, place) for place in range(shown.width)] for line in range(shown.height)]


class ShownTable:
    """A table as the grid of text that is shown, headings included. A cell is written only when asked for."""

    def __init__(self, table: Table) -> None:
        self.table = table
        size = len(table.row_keys) + 1, len(table.headings) + 1
        self.height, self.width = size[::-1] if table.sideways else size
        self._decimals: dict[int | None, int] = {}
        self._loose: dict[int, int | None] = {}

    def source(self, line: int, place: int) -> tuple[int, int]:
        """The table's row and column, −1 standing for the headings and the labels."""
        return (place - 1, line - 1) if self.table.sideways else (line - 1, place - 1)

    def is_worded(self, place: int) -> bool:
        return not place or (not self.table.sideways and self.table.headings[place - 1].style == "text")

    def number(self, line: int, place: int) -> float | None:
        row, column = self.source(line, place)
        cell = None if row < 0 or column < 0 else self.table.columns[column][row]
        return None if isinstance(cell, str) else cell

    def text(self, line: int, place: int) -> str:
        table, (row, column) = self.table, self.source(line, place)
        if column < 0:
            return table.row_heading if row < 0 else table.row_labels[row]
        if row < 0:
            return table.headings[column].label
        cell, style = table.columns[column][row], table.headings[column].style
        if cell is None or isinstance(cell, str):
            return cell or table.headings[column].blank
        if table.decimals is not None and style not in ("p", "count"):
            return words.fixed(cell, table.decimals) + "%" * (style == "percent")
        if style in ("number", "estimate"):
            decimals = self._shared_decimals(column if style == "number" else None)
            return words.fixed(cell, words.decimals_for(cell, 2) if 0 < abs(cell) < 10 ** (1 - decimals) else decimals)
        alike = self._loose_decimals(column) if style == "loose" and not table.sideways else None
        text = _written_alone(cell, style) if alike is None else words.fixed(cell, alike)
        return self.unparted(text, column)

    def unparted(self, text: str, column: int) -> str:
        """A comma in degrees of freedom would be read as parting two of them."""
        is_df = "df" in self.table.headings[column].key.split("_")
        return text.replace(words.notation().thousands, "") if is_df else text

    def _together(self, column: int) -> range:
        """An estimate and the ends of the interval that follows it. Its standard error goes by them."""
        headings = self.table.headings
        if headings[column].key == "se" and "estimate" in (keys := [each.key for each in headings]):
            column = (
                keys.index("estimate") if headings[column].style == headings[keys.index("estimate")].style else column
            )
        for first in range(max(column - 2, 0), column + 1):
            if (
                first + 2 < len(headings)
                and headings[first + 1].interval
                and headings[first].style not in ("count", "p", "text")
            ):
                return range(first, first + 3)
        return range(column, column + 1)

    def _loose_decimals(self, column: int) -> int | None:
        if column not in self._loose:
            cells = chain.from_iterable(self.table.columns[i] for i in self._together(column))
            sizes = [abs(cell) for cell in cells if cell and not isinstance(cell, str)] or [1]
            least, most = min(sizes), max(sizes)
            # A ratio for one dollar of income is all in the digits after 1.000.
            beyond_one = min((gap for size in sizes if 1e-9 < (gap := abs(size - 1)) < 0.005), default=0)
            needed = words.decimals_for(least, 2), words.decimals_for(most, 4), words.decimals_for(beyond_one, 2)
            is_alike = most <= min(_WIDEST_RANGE * least, _LARGEST_ALONE) and max(needed) <= 8
            self._loose[column] = max(needed) if is_alike else None
        return self._loose[column]

    def _shared_decimals(self, column: int | None) -> int:
        """Three digits of the smallest value, unless that would make the largest unreadably long."""
        if column not in self._decimals:
            estimates = [i for i, heading in enumerate(self.table.headings) if heading.style == "estimate"]
            cells = chain.from_iterable(self.table.columns[i] for i in (estimates if column is None else [column]))
            sizes = [abs(cell) for cell in cells if cell and not isinstance(cell, str)] or [1]
            self._decimals[column] = min(words.decimals_for(min(sizes)), max(words.decimals_for(max(sizes), 5), 2))
        return self._decimals[column]


def _cells(values: Any, length: int) -> tuple[Cell, ...]:
    if not isinstance(values, list | tuple):
        values = np.broadcast_to(values, length)
        if values.dtype.kind in "fiu":
            cells = values.astype(object)
            cells[~np.isfinite(values)] = None
            return tuple(cells.tolist())
    elif set(map(type, values)) == {str}:
        return tuple(values)
    plain = (cell.item() if isinstance(cell, np.generic) else cell for cell in values)
    return tuple(None if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in plain)


def _written_alone(cell: float, style: Style) -> str:
    if style == "p":
        return words.p_value(cell)
    if style == "percent":
        return f"{words.fixed(cell, 1)}%"
    if style != "count" and abs(cell) >= _LARGEST_ALONE:
        return words.scientific(cell)
    if style == "count" and cell == round(cell):
        return words.fixed(cell, 0)
    # A ratio for one dollar of income is all in the digits after 1.000.
    if style == "loose" and 1e-9 < abs(cell - 1) < 0.01:
        return words.fixed(cell, words.decimals_for(cell - 1, 2))
    return words.fixed(cell, {"statistic": 2, "ratio": 3}.get(style) or words.decimals_for(cell, 4))
