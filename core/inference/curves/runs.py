"""Whether a curve was measured several times over: in runs, on plates, or in animals."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.groupings import could_be_runs
from core.data.headings import says_run
from core.data.keys import unordered_groups
from core.late import late

FALSE_ALARM = 0.01
_FEWEST_X, _FEWEST_DF = 3, 4


def _codes(columns: Sequence[Column], rows: Ints) -> Ints:
    if not columns:
        return np.zeros(len(rows), np.intp)
    return np.unique(unordered_groups(columns, len(columns[0]))[0][rows], return_inverse=True)[1]


def holds_curves(run: Column, x: Column, by: Sequence[Column], rows: Ints) -> bool:
    """Whether some group has several runs, and most runs have several values of X."""
    if not len(rows := rows[~run.blank[rows]]):
        return False
    curves, first = _codes([*by, run], rows), np.unique(_codes([*by, run, x], rows), return_index=True)[1]
    return bool(curves.max() > _codes(by, rows).max() and np.median(np.bincount(curves[first])) >= _FEWEST_X)


def differing(
    residuals: Floats, counts: Floats, basis: Floats, curve: Ints, run: Ints, size: int
) -> tuple[float, float] | None:
    """
    The p-value of letting each run move its curve along the lines of `basis`, and the share of the residual variance
    that this accounts for. The residuals are those of a fit of `size` values.
    """
    basis = basis / np.abs(basis).max(1, keepdims=True).clip(1e-300)

    def explained(codes: Ints) -> tuple[float, int]:
        codes = np.unique(codes, return_inverse=True)[1]
        products = np.array([[np.bincount(codes, counts * one * other) for one in basis] for other in basis])
        sums = np.array([np.bincount(codes, counts * one * residuals) for one in basis])
        sizes, ways = np.linalg.eigh(products.T)
        real = sizes > 1e-10 * sizes[:, -1:]
        return float((np.einsum("gij,ig->gj", ways, sums)[real] ** 2 / sizes[real]).sum()), int(real.sum())

    (before, rank_before), (after, rank) = explained(curve), explained(curve * (run.max() + 1) + run)
    total, df, n = counts @ residuals**2 - before, rank - rank_before, counts.sum() - size
    if df < 1 or n - df < _FEWEST_DF or not total > 0:
        return None
    left = max(total - (after - before), 1e-12 * total) / (n - df)
    return late("scipy.special").fdtrc(df, n - df, max(after - before, 0) / df / left), 1 - left / (total / n)


def likely_runs(data: Dataset, outcome: str | None, x: str | None, group: str | None) -> str | None:
    """
    The column of independent runs, the coarsest if there are several. “Replicate” may as well number the wells of one
    run, so it counts only if each has replicates of its own, or lies clearly above or below the others.
    """
    named = [each for each in could_be_runs(data) if each.name not in (outcome, x)]
    is_sure = any(says_run(each) == "run" for each in named)
    if not (outcome and x and named) or (group and says_run(data[group]) == "run"):
        return None
    y, by = data[outcome].scored, [data[group]] if group else []
    rows = np.flatnonzero(data.in_use & ~np.any([each.blank for each in (y, data[x], *by)], axis=0))
    found = [
        each
        for each in named
        if each.name != group and holds_curves(each, data[x], by, rows)
        if says_run(each) == "run"
        or (says_run(each) == "replicate" and not is_sure and _is_more_than_a_well(each, y, data[x], by, rows))
    ]
    return min(found, key=lambda each: _codes([each], rows).max()).name if found else None


def _is_more_than_a_well(run: Column, y: Column, x: Column, by: list[Column], rows: Ints) -> bool:
    rows = rows[~run.blank[rows]]
    if np.median(np.bincount(_codes([*by, run, x], rows))) > 1:
        return True
    cells, ones = _codes([*by, x], rows), np.ones(len(rows))
    residuals = y.values[rows] - (np.bincount(cells, y.values[rows]) / np.bincount(cells))[cells]
    found = differing(residuals, ones, ones[None], _codes(by, rows), _codes([run], rows), cells.max() + 1)
    return bool(found and found[0] < FALSE_ALARM)
