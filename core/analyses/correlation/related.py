"""What is taken out before correlating: the time before, a unit's own level, or other columns."""

import numpy as np

from core import words
from core.analyses.correlation.options import CorrelationOptions
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.design.design import Design
from core.design.rows import complete_rows
from core.errors import UserError
from core.stats.ranks import ranked
from core.task import Task

_MOST_CELLS = 100_000_000


def units_of(data: Dataset, name: str | None, rows: Ints) -> Ints:
    return groups_of([data[name].take(rows)], len(rows))[0] if name else np.zeros(len(rows), np.int64)


def successive(data: Dataset, rows: Ints, time: str | None, unit: str | None) -> tuple[Ints, Ints]:
    """Positions among `rows`, and those that come next after them in the same unit."""
    units = units_of(data, unit, rows)
    order = np.lexsort([data[time].values[rows], units] if time else [units])
    same = np.diff(units[order]) == 0
    return order[:-1][same], order[1:][same]


def as_changes(data: Dataset, options: CorrelationOptions) -> Dataset:
    if data.frequencies is not None:
        raise UserError("Rows with weights have no order in time. Turn off “Use changes over time”, or the weights.")
    rows = complete_rows(data, [name for name in (options.time, options.within) if name]).used
    before, after = (rows[each] for each in successive(data, rows, options.time, options.within))
    for column in [data[name] for name in options.columns]:
        values = np.full(len(data), np.nan)
        values[after] = column.values[after] - column.values[before]
        data = data.with_column(column.changed(values=values, clock=column.clock and "duration", level_codes=()))
    return data.keeping(np.isin(np.arange(len(data)), after))


def split_by_unit(
    values: list[Floats], units: Ints, counts: Floats | None, name: str
) -> tuple[list[Floats], list[Floats]]:
    """Each column less its units' means, and those means. A column that no unit varies in is left exactly zero."""
    sizes, firsts = np.bincount(units, counts), np.unique(units, return_index=True)[1]
    if sizes.max() < 2:
        raise UserError(f"No value of {words.quoted(name)} has more than one row. Empty “Within each”.")
    gaps: list[Floats] = [own - own[firsts][units] for own in values]
    offsets: list[Floats] = [
        np.bincount(units, own if counts is None else own * counts).astype(float) / sizes for own in gaps
    ]
    means: list[Floats] = [own[firsts] + offset for own, offset in zip(values, offsets, strict=True)]
    centred: list[Floats] = [own - offset[units] for own, offset in zip(gaps, offsets, strict=True)]
    return centred, means


def partialled(
    data: Dataset, rows: Ints, values: list[Floats], options: CorrelationOptions, task: Task
) -> tuple[list[Floats], int]:
    """Residuals on the columns allowed for, all as ranks for Spearman's; and the degrees of freedom that those take."""
    design = Design(data, rows, tuple((name,) for name in dict.fromkeys(options.allowing_for)))
    design.check()
    if design.width + 2 > design.cases or design.width * len(rows) > _MOST_CELLS:
        raise UserError(f"There is too much to allow for in {design.size_in_words}. {design.way_to_shrink()}")
    counts, x = design.frequencies, design.model_matrix(design.frame(rows), len(rows))[1:]
    if options.method == "spearman":
        values, ranks = ([ranked(own, counts=counts).values for own in each] for each in (values, x))
        x = np.array(ranks)
    x, y = (each - np.average(each, 1, counts)[:, None] for each in (x, np.array(values)))
    x, root = x / np.abs(x).max(axis=1, keepdims=True), np.ones(len(rows)) if counts is None else np.sqrt(counts)
    task.progress(0.5)
    slopes, _, rank, _ = np.linalg.lstsq((x * root).T, (y * root).T, rcond=1e-9)
    left = y - slopes.T @ x
    if len(gone := np.flatnonzero(left.std(axis=1) < 1e-9 * y.std(axis=1))):
        name = words.quoted([*dict.fromkeys(options.columns)][gone[0]])
        raise UserError(
            f"Nothing is left of {name} once the other columns are allowed for. Remove it, or one of those."
        )
    return list(left), int(rank)
