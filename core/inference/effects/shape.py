"""A spline's test against a straight line, and its shape in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import special

from core.arrays import Floats
from core.design.basis import Spline, expanded
from core.design.variable import Variable
from core.inference.regression.tables import DEGREES, F_RATIO, P_VALUE
from core.models.base import Model
from core.results.table import Heading, Table

_POINTS = 200
# Turns are picked from the whole curve, so a swing must be this many standard errors, and this share of the range.
_CLEAR_SWING, _LEAST_SWING = 2.5, 0.05
# A stretch at an end is level if it is this share of the axis, and holds no more than this share of the next swing.
_LONG, _LEVEL = 0.2, 0.08


@dataclass(frozen=True, eq=False)
class Shape:
    """With other numbers at their means, and averaged over the levels of any category that it interacts with."""

    fit: Model
    variable: Variable

    @cached_property
    def _grid(self) -> Floats:
        return np.linspace(*self.variable.extent, _POINTS)

    def _rows(self, values: Floats) -> Floats:
        design = self.fit.design
        return design.model_matrix(design.held_frame(len(values), {self.variable.name: values}), len(values)).T

    @cached_property
    def bend(self) -> tuple[float, int, float, float]:
        return self.against(None)

    def against(self, simpler: Spline | None) -> tuple[float, int, float, float]:
        """Wald's F, its two df and p, in all equations together: against a spline of some of its knots, or a line."""
        spline = self.variable.basis
        assert isinstance(spline, Spline)
        # Repeated knots need points between them.
        values = np.unique([np.linspace(*ends, 4) for ends in pairwise(spline.knots)])
        curves = expanded(values, simpler or Spline((values[0], values[-1])))
        rows, line, extra = self._rows(values), np.vstack([np.ones(len(values)), curves]).T, spline.df - len(curves)
        own = self.fit.design.columns_of(term for term in self.fit.design.terms if self.variable.name in term)
        bent = rows[:, own] - line @ np.linalg.lstsq(line, rows[:, own])[0]
        tested = np.zeros((extra, rows.shape[1]))
        tested[:, own] = np.linalg.svd(bent, full_matrices=False)[2][:extra]
        found = [each.estimate(tested, strict=True) for each in self.fit.equations]
        value, df = np.concatenate([each.value for each in found]), float(np.min(found[0].df))
        if not (np.all(np.concatenate([each.se for each in found]) > 0) and self.fit.has_wald_intervals):
            return np.nan, len(value), df, np.nan
        root = np.vstack([tested @ each.coefficients.root for each in self.fit.equations])
        f = float(np.sum(np.linalg.lstsq(root, value)[0] ** 2)) / len(value)
        return f, len(value), df, float(special.fdtrc(len(value), min(df, 1e12), f))

    @cached_property
    def _turns(self) -> tuple[list[int], Floats]:
        """The places on the grid that its clear swings run between, and the curve, higher where the outcome is."""
        equation, rows = self.fit.equations[0], self._rows(self._grid)
        curve = equation.estimate(rows).value
        turns = [0, *(1 + np.flatnonzero(np.diff(np.sign(np.diff(curve))))).tolist(), _POINTS - 1]
        while len(turns) > 1 and np.isfinite(curve).all():
            swings = equation.estimate(np.diff(rows[turns], axis=0))
            sizes, least = np.abs(swings.value), np.maximum(_CLEAR_SWING * swings.se, _LEAST_SWING * np.ptp(curve))
            if np.all(sizes >= least):
                middle = float(np.median(curve))
                low, high = equation.response(np.array([middle, middle + 1e-3 * np.ptp(curve)]))
                return turns, -curve if high < low else curve
            # The smallest goes first, so that what is left still runs between extremes.
            i = int(np.where(sizes < least, sizes, np.inf).argmin())
            del turns[slice(0, 1) if i == 0 else slice(-1, None) if i == len(turns) - 2 else slice(i, i + 2)]
        return [], curve

    def _at(self, place: int) -> str:
        decimals = 1 - int(np.floor(np.log10(np.ptp(self._grid) / 2)))
        return self.variable.column.spoken(round(float(self._grid[place]), decimals))

    @property
    def course(self) -> str:
        """ "rises to a peak at about 40, then falls". Empty if no rise or fall is clear."""
        turns, curve = self._turns if len(self.fit.equations) == 1 else ([], self._grid)
        if not turns:
            return ""
        told = [
            f"{'rises to a peak' if curve[end] > curve[start] else 'falls to a low'} at about {self._at(end)}"
            for start, end in pairwise(turns[:-1])
        ]
        verb = "rises" if curve[turns[-1]] > curve[turns[-2]] else "falls"
        start, is_flat = _level_until(curve, turns[0], turns[1])
        before = [f"{'is level' if is_flat else 'shows no clear change'} until about {self._at(start)}"]
        from_end, is_flat = _level_until(curve[::-1], _POINTS - 1 - turns[-1], _POINTS - 1 - turns[-2])
        end = self._at(_POINTS - 1 - from_end)
        if from_end >= _LONG * _POINTS:
            told += [f"{verb} until about {end}", "levels off" if is_flat else "shows no clear change"]
        else:
            told.append(verb)
        told = before * (start >= _LONG * _POINTS) + told
        if len(told) > 1:
            return f"{', '.join(told[:-1])}, then {told[-1]}"
        first, middle, last = np.abs(np.diff(curve[np.linspace(0, _POINTS - 1, 4).astype(int)])).tolist()
        manner = ", ever more slowly" if first > middle > last else ", ever more steeply" * (first < middle < last)
        return verb + (manner or f", {'most' if middle > first else 'least'} steeply in the middle")


def _level_until(curve: Floats, start: int, end: int) -> tuple[int, bool]:
    """The place where the swing from `start` to `end` gets under way, and whether the curve is flat before that."""
    done = (curve[: end + 1] - curve[start]) / (curve[end] - curve[start])
    place = start + int(np.argmax(done[start:] > _LEVEL))
    return place, bool(np.ptp(done[: place + 1]) < 3 * _LEVEL)


def shapes_of(fit: Model) -> dict[Variable, Shape]:
    return {each: Shape(fit, each) for each in fit.predictors if isinstance(each.basis, Spline)}


def bend_tables(shapes: Sequence[Shape]) -> list[Table]:
    if not shapes:
        return []
    f, df, against, p = np.array([each.bend for each in shapes]).T
    columns = [(F_RATIO, f), (DEGREES, df), (P_VALUE, p)]
    if np.isinf(against).all():
        columns[0] = (
            Heading("statistic", "χ²", "Wald's test of the curve against a straight line.", "statistic"),
            f * df,
        )
    rows = [(each.variable.name, each.variable.name) for each in shapes]
    note = "Wald tests of each spline against a straight line."
    if any(each.fit.design.partners(each.variable.name) for each in shapes):
        note += " The curve is averaged over the columns that it interacts with."
    return [Table.of("bends", "Tests of the bend", "Spline in", rows, columns, note=note)]
