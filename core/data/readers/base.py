"""What every reader is given and gives back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

import msgspec
import pyarrow as pa

from core import words
from core.data.cells.rules import DateOrder, DecimalMark, TimeForm
from core.data.column import Column, Kind
from core.data.dataset import Dataset, StepNote
from core.data.decimals import without_noise
from core.data.readers.scales import with_meaning
from core.data.readers.suspects import with_suspects
from core.errors import Undecided, Unreadable
from core.task import Task

_BYTES_AT_ONCE = 2**22


class ReadChoices(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What the user has settled about reading a file. Whatever is left out is worked out from the file."""

    encoding: str | None = None
    # A space stands for any run of spaces; empty means that each line is one cell.
    separator: Annotated[str, msgspec.Meta(pattern=r"^[\t -!#-~]?$")] | None = None
    # A workbook's sheet, or an R file's object.
    sheet: str | None = None
    # The block of cells that holds the table, such as B12:M20, or B12:M to go on to the last row.
    range: str | None = None
    # Both counted from 1, blank rows included. A header row of 0 means that there is none.
    header_row: Annotated[int, msgspec.Meta(ge=0)] | None = None
    first_data_row: Annotated[int, msgspec.Meta(ge=1)] | None = None
    # Keeps a last row of totals, and notes under the table, as data.
    keep_footer: bool = False
    # For columns that could be read either way.
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    time_form: TimeForm | None = None
    # Cells that are blank in every column.
    missing: tuple[str | int | float, ...] = ()


@dataclass(frozen=True)
class Request:
    choices: ReadChoices
    task: Task
    # Set for a preview.
    most_rows: int | None = None
    # Whether there is someone to ask which of several tables is wanted.
    can_ask: bool = False

    def part(self, start: float, end: float) -> "Request":
        return replace(self, task=self.task.part(start, end))


@dataclass(frozen=True)
class Reading:
    data: Dataset
    # The choices given, with those that were worked out filled in. One that the format has no use for stays None.
    choices: ReadChoices
    sheets: tuple[str, ...] = ()
    # The first rows of a text file or a sheet as they stand, for pointing at the header or at a block.
    top_rows: Sequence[Sequence[str]] = ()

    def assuming(self, encoding: str) -> "Reading":
        note = f"The text was read as {encoding}. If letters look wrong, change the encoding."
        return replace(self, data=replace(self.data, notes=(StepNote("", note), *self.data.notes)))


def loaded(file: Any, size: int, task: Task) -> memoryview:
    """Up to `size` bytes, in Arrow's memory, which is several times quicker to fill than a new `bytes`."""
    content, filled = memoryview(pa.allocate_buffer(size)).cast("B"), 0
    while filled < size and (arrived := file.readinto(content[filled : filled + _BYTES_AT_ONCE])):
        filled += arrived
        task.progress(filled / size)
    return content[:filled]


def table_of(columns: Sequence[Column], notes: Iterable[str], is_ours: bool = False) -> Dataset:
    """Its notes are kept with those of the steps, under no step. Our own files keep their levels."""
    columns, said = (columns, []) if is_ours else with_meaning(columns)
    data = Dataset.of(replace(c, values=without_noise(c.values)) if c.kind is Kind.NUMBER else c for c in columns)
    return with_suspects(replace(data, notes=(*(StepNote("", note) for note in notes), *said)))


def chosen_sheet(wanted: str, sheets: Sequence[str], noun: str) -> str:
    if wanted not in sheets:
        raise Unreadable(f"has no {noun} called {words.quoted(wanted)}. Choose {words.quoted_listing(sheets, 'or')}.")
    return wanted


def chosen_table(tables: Sequence[str], request: Request) -> tuple[str, list[str]]:
    """The one that was asked for or else the first, with a note if there are others."""
    if request.can_ask and len(tables) > 1:
        raise Undecided("holds several tables. Choose one.")
    name = tables[0] if request.choices.sheet is None else chosen_sheet(request.choices.sheet, tables, "table")
    return name, sheet_notes(name, tables, "table", request.choices)


def sheet_notes(read: str, sheets: Sequence[str], noun: str, choices: ReadChoices) -> list[str]:
    others = [sheet for sheet in sheets if sheet != read]
    if choices.sheet is not None or not others:
        return []
    return [f"The {noun} {words.quoted(read)} was read. The file also has {words.quoted_listing(others)}."]


def distinct_names(written: Sequence[str]) -> tuple[list[str], list[str]]:
    """A different name for each column, and notes on those that had to change."""
    taken, seen, names, repeated = set(written), set(), [], []
    copies: dict[str, int] = {}
    for position, name in enumerate(written, 1):
        if not name:
            name = words.unused_name(f"Column {position}", taken)
        elif name in seen:
            copies[name] = copies.get(name, 1) + 1
            repeated.append(name := words.unused_name(f"{name} {copies[name]}", taken))
        taken.add(name)
        seen.add(name)
        names.append(name)
    note = f"Columns that repeat an earlier name were renamed {words.quoted_listing(repeated)}."
    return names, [note] if repeated else []
