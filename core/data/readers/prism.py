"""Reads one data table of a GraphPad Prism file, with a row for each case where Prism has a grid of replicates."""

from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.data.cells.categories import encoded
from core.data.cells.plain import finite_values
from core.data.cells.rules import Rules
from core.data.column import Column, Kind
from core.data.kinds import column_from_text
from core.data.readers.base import Reading, Request, chosen_table, distinct_names
from core.data.readers.limits import check_shape
from core.data.readers.prism_formats import Cells, DataSet, Table, tables_in
from core.data.readers.stored import table_from_stored, with_levels
from core.errors import Unreadable

# What the cells of a grid are called once they are in one column.
_VALUES = {"survival": "Event", "contingency": "Count"}


def read(path: Path, request: Request) -> Reading:
    found = [table for table in tables_in(path, request.task.part(0, 0.7)) if _filled([*table.keys, *table.groups])]
    if not found:
        raise Unreadable("has no data table with anything in it. Enter the data in Prism, and save it again.")
    tables = dict(zip(distinct_names([table.title or "Data" for table in found])[0], found, strict=True))
    name, notes = chosen_table(tuple(tables), request)
    table = tables[name]
    subcolumns = [cells for each in (*table.keys, *table.groups) for cells in each.subcolumns]
    check_shape(rows := max(map(len, subcolumns)), len(subcolumns))
    if excluded := sum(cells.count(None) for cells in subcolumns):
        notes.append(f"{words.count(excluded, 'value is', 'values are')} excluded in Prism, and so blank here.")
    for cells in subcolumns:
        cells += [""] * (rows - len(cells))
    columns = _side_by_side(table.keys)
    if _filled(table.groups) and (
        table.kind in _VALUES or any(len(g.subcolumns) > 1 and not g.parts for g in table.groups)
    ):
        columns = _stacked(table, columns, rows)
        notes.append(f"Each cell of Prism's table has a row of its own, under {words.quoted(columns[-1].name)}.")
    else:
        columns += _side_by_side(table.groups)
        used = np.flatnonzero(~np.all([column.blank for column in columns], axis=0))
        columns = [
            column.take(np.arange(used.max(initial=-1) + 1)) if len(used) < rows else column for column in columns
        ]
    data = table_from_stored(columns, request.choices, notes, "Count" * (table.kind == "contingency"))
    return Reading(data, msgspec.structs.replace(request.choices, sheet=name), tuple(tables))


def _filled(sets: list[DataSet]) -> list[DataSet]:
    return [each for each in sets if any(map(any, each.subcolumns))]


def _side_by_side(sets: list[DataSet]) -> list[Column]:
    return [
        _column(f"{each.title} {each.parts[i] if i < len(each.parts) else ''}".strip(), cells)
        for each in _filled(sets)
        for i, cells in enumerate(each.subcolumns)
        if any(cells)
    ]


def _stacked(table: Table, keys: list[Column], rows: int) -> list[Column]:
    groups = _filled(table.groups)
    places = np.array([(g, i) for g, group in enumerate(groups) for i in range(len(group.subcolumns))])
    cells = [cell for group in groups for each in group.subcolumns for cell in each]
    used = np.flatnonzero([cell != "" for cell in cells])
    group, replicate = places[used // rows].T
    titles = distinct_names([each.title or f"Group {i}" for i, each in enumerate(groups, 1)])[0]
    keys = keys or [Column("Row", Kind.NUMBER, np.arange(1.0, rows + 1))]
    return [
        *(key.take(used % rows).changed(suspicion=key.suspicion) for key in keys),
        with_levels("Group", group, pa.array(titles)),
        *[Column("Replicate", Kind.NUMBER, replicate + 1.0)] * bool(replicate.any()),
        _column(_VALUES.get(table.kind, "Value"), [cells[i] for i in used]),
    ]


def _column(name: str, cells: Cells) -> Column:
    """Prism writes numbers with the computer's decimal mark, and never separates thousands."""
    text = pa.array([cell or None for cell in cells], pa.string())
    if name == "Row":
        distinct, codes = encoded(text)
        return with_levels(name, codes, distinct)
    try:
        return Column(name, Kind.NUMBER, finite_values(pc.replace_substring(text, ",", ".").cast(pa.float64())))
    except pa.ArrowInvalid:
        return column_from_text(name, text, Rules(times=True))
