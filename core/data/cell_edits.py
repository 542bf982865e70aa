"""A column with some of its cells typed over. Nothing typed is refused: what does not fit raises a doubt."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints
from core.data.cells.answers import MOST_POINTS, scale_of
from core.data.cells.categories import in_natural_order, recoded, with_level_order
from core.data.cells.measures import Cells
from core.data.cells.rules import Rules
from core.data.cells.typed import typed_values
from core.data.column import Column, Kind
from core.data.kinds import column_from_text, converted, reconsidered, with_contents

# Keeping more levels than this in natural order would take longer than it is worth.
_MOST_SORTED_LEVELS = 5000


def blank_column(name: str, rows: int) -> Column:
    """It takes the kind of what is first typed in it."""
    return Column(name, Kind.NUMBER, np.full(rows, np.nan))


def with_cells(column: Column, rows: Ints, typed: pa.Array, rules: Rules) -> Column:
    """`rows` are distinct."""
    order = np.argsort(rows)
    rows, cells = rows[order], Cells.of(typed.take(order))
    if column.kind is Kind.NUMBER and column.blank_count == len(column):
        like = column_from_text(column.name, cells.text(), rules)
        kind = Kind(like.suspicion.kind) if like.suspicion else like.kind
        column = column.changed(text=None, unit=column.unit or like.unit, clock=column.clock or like.clock)
        column = converted(column, kind)
    if column.kind is Kind.CATEGORY:
        return _with_levels(column, rows, cells)
    if column.kind is Kind.TEXT:
        made = Column.of_text(column.name, _replaced(column.text, rows, cells.text()))
        return reconsidered(column.changed(values=made.values, text=made.text))
    read, values = typed_values(column, cells, rules), column.values.copy()
    values[rows] = np.append(read, np.nan)[cells.codes]
    text = None if column.text is None else _replaced(column.text, rows, cells.text())
    column = column.changed(values=values, text=text)
    misfit = np.append(np.isnan(read) & ~cells.missing, False)[cells.codes]
    if not misfit.any():
        return column
    written = _replaced(column.as_text(), rows[misfit], cells.text().filter(misfit))
    return with_contents(column, column_from_text(column.name, written, Rules(times=bool(column.clock))))


def _replaced(text: pa.Array, rows: Ints, cells: pa.Array) -> pa.Array:
    mask = np.zeros(len(text), bool)
    mask[rows] = True
    return pc.replace_with_mask(text, pa.array(mask), cells)


def _with_levels(column: Column, rows: Ints, cells: Cells) -> Column:
    """A level that loses its last cell goes, so that a corrected slip leaves no trace. A scale keeps its points."""
    labels = cells.distinct.to_pylist()
    points = _points_of(column)
    levels = {level: code for code, level in enumerate(dict.fromkeys([*column.levels, *labels]))}
    values = column.values.copy()
    values[rows] = recoded(cells.codes, [levels[label] for label in labels])
    kept, overwritten = np.ones(len(levels), bool), np.unique(column.values[rows])
    overwritten = overwritten[overwritten >= 0]
    kept[overwritten] = np.bincount(values + 1, minlength=len(levels) + 1)[overwritten + 1] > 0
    kept |= np.array([level in points for level in levels], bool)
    left = tuple(level for level, keep in zip(levels, kept, strict=True) if keep)
    edited = column.changed(values=values if kept.all() else recoded(values, kept.cumsum() - 1), levels=left)
    may_sort = not points and len(column.levels) < len(levels) <= _MOST_SORTED_LEVELS
    if may_sort and list(column.levels) == in_natural_order(column.levels):
        return with_level_order(edited, in_natural_order(left))
    return edited


def _points_of(column: Column) -> set[str]:
    """Without the slips, which were added at the end."""
    if not column.ordered:
        return set()
    known = (column.levels[:end] for end in range(min(len(column.levels), MOST_POINTS), 2, -1))
    return {*dict(column.level_codes), *next(filter(scale_of, known), ())}
