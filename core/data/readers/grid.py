"""Turns a grid of text cells under a header into a table. Text files, pastes and workbooks all end here."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Bools, Ints
from core.data.cells.dates import ORDERS
from core.data.cells.decide import Decision, decided
from core.data.cells.numbers import MARKS
from core.data.cells.rules import Rules, as_cell
from core.data.cells.text import blanked, flags, tidied, trimmed
from core.data.column import Column, Kind
from core.data.kinds import with_blanks_for
from core.data.readers.base import Request, distinct_names
from core.data.readers.footer import without_footer
from core.data.readers.header import Header
from core.data.readers.limits import check_shape
from core.errors import Undecided
from core.parallel import mapped

# Shorter columns are mostly Python's work, which threads cannot share.
_ROWS_WORTH_THREADS = 20_000
_CELLS_AT_ONCE = 100_000
_DITTOS = ('"', "''", "”", "〃", '-"-')


def columns_of(rows: Sequence[Sequence[str]]) -> list[pa.ChunkedArray]:
    """Short rows are filled up with blanks."""
    if not rows:
        return []
    width = max(1, max(map(len, rows)))
    step = max(1, _CELLS_AT_ONCE // width)
    padded = [row if len(row) == width else [*row, *repeat("", width - len(row))] for row in rows]
    parts = [pa.array([*chain.from_iterable(padded[i : i + step])], pa.string()) for i in range(0, len(rows), step)]
    cells = pa.concat_arrays(parts).take(np.arange(len(rows) * width).reshape(-1, width).T.ravel())
    cells = blanked(cells, pc.equal(cells, ""))
    return [pa.chunked_array([cells.slice(i * len(rows), len(rows))]) for i in range(width)]


def stacked(blocks: Sequence[Sequence[pa.ChunkedArray]]) -> list[pa.ChunkedArray]:
    """Blocks of columns one under another. Narrow ones are filled up with blanks."""
    blocks = [block for block in blocks if block]
    if len(blocks) == 1:
        return list(blocks[0])
    width = max(map(len, blocks), default=0)
    check_shape(sum(len(block[0]) for block in blocks), width)
    columns = zip(*(_widened(block, width) for block in blocks), strict=True)
    return [pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type) for parts in columns]


def filled_rows(columns: Sequence[pa.ChunkedArray]) -> Ints:
    """The rows with something in them."""
    if not columns:
        return np.empty(0, np.int64)
    blank = np.flatnonzero(_is_blank(columns[0]))
    for column in columns[1:]:
        if not len(blank):
            break
        blank = blank[_is_blank(column.take(blank))]
    rows = np.arange(len(columns[0]), dtype=np.int32)
    return np.delete(rows, blank) if len(blank) else rows


def _is_blank(cells: pa.ChunkedArray) -> Bools:
    is_text = cells.type == pa.string()
    return flags(pc.or_kleene(cells.is_null(), pc.utf8_is_space(cells)) if is_text else cells.is_null())


def table_from_grid(
    header: Header, cells: Sequence[pa.ChunkedArray], rules: Rules, request: Request, share_marks: bool = True
) -> tuple[list[Column], list[str]]:
    """The columns, and notes on what was left out or assumed."""
    choices, cells = request.choices, _widened(cells, len(header.names))
    check_shape(len(cells[0]) if cells else 0, len(cells))
    rows, notes = filled_rows(cells), list(header.notes)
    if header.again >= header.first_data_row:
        if request.can_ask:
            raise Undecided("holds several blocks of cells. Under “As written”, drag over the one that you want.")
        notes.append(
            f"Row {header.again} repeats the column names. If the file has several blocks, choose one's cells."
        )
    if request.most_rows is not None and len(rows) > request.most_rows:
        rows = rows[: request.most_rows]
    elif not choices.keep_footer:
        rows, footer_notes = without_footer(cells, rows)
        notes += footer_notes
    if cells and len(rows) < len(cells[0]):
        is_top = not len(rows) or rows[-1] == len(rows) - 1
        cells = [column.slice(0, len(rows)) if is_top else column.take(rows) for column in cells]
    written = [" ".join((name or "").split()) for name in tidied(pa.array(header.names, pa.string())).to_pylist()]
    written += [""] * (len(cells) - len(written))
    kept = [i for i, name in enumerate(written) if name or not _is_blank(cells[i]).all()]
    names, name_notes = distinct_names([written[i] for i in kept])
    cells = [cells[i] for i in kept]
    if choices.missing:
        codes = pa.array(list(map(as_cell, choices.missing)))
        cells = [blanked(column, pc.is_in(trimmed(column), codes)) for column in cells]
    rules = replace(
        rules, decimal_mark=choices.decimal_mark, date_order=choices.date_order, time_form=choices.time_form, times=True
    )
    decisions, assumed = _decisions(names, cells, rules, request, share_marks)
    columns = [_described(decision.column, header, i) for decision, i in zip(decisions, kept, strict=True)]
    if choices.missing:
        # Again, since only now does -99 match "-99.0".
        columns = [with_blanks_for(column, choices.missing) for column in columns]
    return columns, notes + name_notes + assumed


def _widened(columns: Sequence[pa.ChunkedArray], width: int) -> list[pa.ChunkedArray]:
    blank = pa.chunked_array([pa.nulls(len(columns[0]) if columns else 0, pa.string())])
    return [*columns, *repeat(blank, width - len(columns))]


def _decisions(
    names: Sequence[str], cells: Sequence[pa.ChunkedArray], rules: Rules, request: Request, share_marks: bool
) -> tuple[list[Decision], list[str]]:
    """Each column by itself; then those that read two ways again, by what the other columns prove."""
    long = bool(cells) and len(cells[0]) >= _ROWS_WORTH_THREADS
    decisions = mapped(lambda i: decided(names[i], cells[i], rules), range(len(names)), request.task.part(0, 0.9), long)
    if dittoed := [i for i, decision in enumerate(decisions) if _has_dittos(decision.column)]:
        cells = [_without_dittos(column) if i in dittoed else column for i, column in enumerate(cells)]
        for i in dittoed:
            decisions[i] = decided(names[i], cells[i], rules)
    proven: set[Any] = {decision.proves for decision in decisions}
    marks, orders = proven.intersection(MARKS if share_marks else ()), proven.intersection(ORDERS)
    informed = replace(
        rules,
        decimal_mark=rules.decimal_mark or (next(iter(marks)) if len(marks) == 1 else None),
        date_order=rules.date_order or (next(iter(orders)) if len(orders) == 1 else None),
        point_is_usual=rules.point_is_usual and "," not in marks,
    )

    def could_change(decision: Decision) -> bool:
        read_as_usual = decision.column.kind is Kind.NUMBER and informed.point_is_usual
        is_ticks = decision.could_be_ticks and informed.decimal_mark == "."
        return is_ticks or (decision.two_ways and informed != rules and not read_as_usual)

    again = [i for i, decision in enumerate(decisions) if could_change(decision)]
    redecided = mapped(lambda i: decided(names[i], cells[i], informed), again, request.task.part(0.9, 1), long)
    for i, decision in zip(again, redecided, strict=True):
        decisions[i] = decision
    assumed = {"a ditto mark stands for the cell above it": [names[i] for i in dittoed]} if dittoed else {}
    for decision in decisions:
        by_custom = decision.two_ways and decision.column.kind is Kind.NUMBER and not informed.decimal_mark
        if assumption := "the point is taken as the decimal mark" if by_custom else decision.assumption:
            assumed.setdefault(assumption, []).append(decision.column.name)
    return decisions, [f"In {words.quoted_listing(where)}, {what}." for what, where in assumed.items()]


def _has_dittos(column: Column) -> bool:
    odd = column.suspicion.misfits if column.suspicion else column.levels
    return any(mark in odd for mark in _DITTOS) and column.cell(0) not in _DITTOS


def _without_dittos(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    is_ditto = flags(pc.is_in(trimmed(cells), pa.array(_DITTOS)))
    return cells.take(np.maximum.accumulate(np.where(is_ditto, 0, np.arange(len(cells)))))


def _described(column: Column, header: Header, position: int) -> Column:
    unit, label = (texts[position] if position < len(texts) else "" for texts in (header.units, header.labels))
    return column.changed(unit=column.unit or unit, label=label) if unit or label else column
