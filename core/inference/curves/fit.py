"""One shape fitted to each of some curves."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from core.arrays import Bools, Floats
from core.inference.curves.cells import Cells
from core.inference.curves.shapes import Shape
from core.inference.curves.starts import best_starts, in_disorder
from core.stats.nonlinear.marquardt import Inverse, Problems, diagonal, inverse_of, minimised, movable, projected
from core.task import Task

# More curves than this are a screen: each gets a line in one table, and they are not compared.
FEW_CURVES = 8
_THIN, _STEPS, _TYPED_STEPS, _TRIES, _MOST_TURNED = 120, 150, 1500, 6, 12
# The variance inflation past which the data cannot tell parameters apart at all.
_CONFOUNDED = 1e11
quietly = np.errstate(all="ignore")


@dataclass(frozen=True)
class Constraints:
    """By parameter. A parameter is fixed by two equal bounds."""

    start: Mapping[str, float] = field(default_factory=dict)
    low: Mapping[str, float] = field(default_factory=dict)
    high: Mapping[str, float] = field(default_factory=dict)
    shared: Collection[str] = ()


@dataclass(frozen=True, eq=False)
class Fit:
    """The last axis of each array counts curves. Curves that share nothing each have their own residual variance."""

    shape: Shape
    cells: Cells
    problems: Problems
    theta: Floats
    # The curves whose weights, which follow the curve, did not settle.
    unweighable: Bools | bool = False

    @property
    def curves(self) -> int:
        return self.theta.shape[1]

    @property
    def is_joint(self) -> bool:
        return bool(self.problems.shared.any())

    @property
    def free(self) -> Bools:
        return self.problems.free[:, 0, 0]

    def laid_out(self, each: Any) -> Any:
        """With the solver's two last axes."""
        return each[..., None] if self.is_joint else each[..., None, :]

    def at(self, x: Floats, curves: Any = slice(None), by: Any = None) -> tuple[Floats, Floats]:
        return self.problems.at(self.theta[:, curves], x, by)

    def variance_of(self, gradient: Floats, curves: Any = slice(None)) -> Floats:
        return np.einsum("i...g,ijg,j...g->...g", gradient, self.covariance[..., curves], gradient).clip(0)

    @cached_property
    def fitted(self) -> Floats:
        return self.at(self.cells.x, by=[])[0]

    @cached_property
    def rss(self) -> Floats:
        return (self.cells.weights * (self.cells.mean - self.fitted) ** 2).sum(0) + self.cells.pure_error

    @property
    def size(self) -> int:
        """The number of values fitted."""
        return int(np.where(self.problems.shared, 1, self.curves)[self.free].sum())

    @cached_property
    def df(self) -> Floats:
        n = self.cells.counts.sum(0)
        return np.full(self.curves, n.sum() - self.size) if self.is_joint else n - self.free.sum()

    @cached_property
    def variance(self) -> Floats:
        return (self.rss.sum() if self.is_joint else self.rss) / self.df

    @cached_property
    def is_exact(self) -> Bools:
        return self.variance <= 1e-22 * (self.cells.weights * self.cells.mean**2).sum(0)

    @cached_property
    def _equations(self) -> tuple[Floats, Floats, Floats]:
        return self.problems.normal_equations(self.laid_out(self.theta))

    @cached_property
    def inverse(self) -> Inverse:
        return inverse_of(self.problems, self._equations[2], self.problems.free)

    @cached_property
    def covariance(self) -> Floats:
        return self.inverse.blocks().reshape(len(self.theta), len(self.theta), -1) * self.variance

    @cached_property
    def adrift(self) -> Bools:
        """For each parameter and curve: it was still on its way, moves nothing, or is confounded with others."""
        problems, theta, (_, gradient, products) = self.problems, self.laid_out(self.theta), self._equations
        free, sizes = movable(problems, theta, gradient), problems.pooled(diagonal(products))
        inverse, scale = inverse_of(problems, products, free), np.where(problems.logs[:, None, None], 1, np.abs(theta))
        step, spread = np.abs(inverse.times(gradient)), self.laid_out(np.sqrt(self.cells.total))
        is_linear = np.isin(np.arange(len(theta)), self.shape.linear)[:, None, None]
        is_small = is_linear | (np.abs(theta) < 1e-3) & ~problems.logs[:, None, None]
        still = (step <= 1e-3 * scale) | is_small & (step * np.sqrt(sizes) <= 1e-6 * spread) | self.shape.is_kinked
        felt = (sizes > 0) & (is_small | (scale * np.sqrt(sizes) > 1e-5 * spread))
        sound = still & felt & (diagonal(inverse.blocks()) * sizes < _CONFOUNDED)
        return (free & problems.free & ~sound).reshape(self.theta.shape)

    @cached_property
    def too_few(self) -> Bools:
        return (self.df < 1) | (self.cells.distinct < (self.free & ~self.problems.shared).sum())

    @cached_property
    def settled(self) -> Bools:
        """The curves that have an answer."""
        each = ~(self.adrift.any(0) | self.too_few | self.unweighable) & np.isfinite(self.rss)
        return each & each.all() if self.is_joint else each

    def of_curves(self, curves: Any) -> "Fit":
        cells = self.cells.take(curves)
        return Fit(self.shape, cells, _posed(self.problems, cells, self.problems.shared), self.theta[:, curves])


def _posed(problems: Problems, cells: Cells, shared: Bools) -> Problems:
    x, y, weights = (
        each[..., None] if shared.any() else each[:, None] for each in (cells.x, cells.mean, cells.weights)
    )
    return replace(problems, shared=shared, x=x, y=y, weights=weights)


@quietly
def fit_curves(shape: Shape, cells: Cells, task: Task, constraints: Constraints | None = None, power: int = 0) -> Fit:
    """The variance is taken to grow as this power of the curve's height."""
    asked, logs = constraints or Constraints(), np.array([each.positive for each in shape.parameters])

    def inner(given: Mapping[str, float], otherwise: float) -> Floats:
        values = np.array([given.get(name, otherwise) for name in shape.names])
        return np.where(logs, np.log(values.clip(0)), values)

    low, high, alone = inner(asked.low, -np.inf), inner(asked.high, np.inf), np.zeros(len(logs), bool)
    if power:
        cells = replace(cells, precision=np.maximum(cells.mean, np.abs(cells.mean).max(0) / 100) ** -power)
    problems = _posed(Problems(shape.tree, shape.names, logs, low, high, alone, *[cells.x] * 3), cells, alone)
    given = {name: at for name, at in zip(shape.names, inner(asked.start, np.nan), strict=True) if np.isfinite(at)}
    quick = cells.x.shape[1] > FEW_CURVES and shape.over == "dose"
    # Solving for the linear parameters at once would forget which of two like terms the starts put first.
    fit = _searched(shape, problems, cells, given, 1 if quick else _TRIES, task.part(0, 0.5), project=not given)
    for starts in [given, {}] if given else [given] * quick:
        if not len(again := np.flatnonzero(~fit.settled & ~fit.too_few)):
            break
        second = _searched(shape, problems, cells.take(again), starts, _TRIES, task.part(0.5, 0.7))
        theta = fit.theta.copy()
        theta[:, again] = np.where(
            second.rss <= np.nan_to_num(fit.rss[again], nan=np.inf), second.theta, theta[:, again]
        )
        fit = replace(fit, theta=theta)
    if len(given) == len(logs) and fit.curves == 1 and not (asked.low or asked.high):
        fit = _as_started(fit, inner(asked.start, 0))
    if fit.curves > 1 and (shared := np.isin(shape.names, list(asked.shared)) & (low < high)).any():
        fit = sharing(fit, shared, task)
    return reweighted(fit, power, task) if power else fit


def _as_started(fit: Fit, start: Floats) -> Fit:
    """Two like terms can trade places without changing the curve. They are put in the order of their starts."""
    theta = fit.theta[:, 0]
    turned = [
        [i, j] for i, j in combinations(range(len(start)), 2) if (theta[i] - theta[j]) * (start[i] - start[j]) < 0
    ]
    for one, other in combinations(turned[:_MOST_TURNED], 2):
        swapped = fit.theta.copy()
        swapped[one + other] = fit.theta[one[::-1] + other[::-1]]
        if np.allclose((twin := replace(fit, theta=swapped)).fitted, fit.fitted, rtol=1e-10, atol=0):
            return twin
    return fit


def _searched(
    shape: Shape,
    problems: Problems,
    cells: Cells,
    given: Mapping[str, float],
    tries: int,
    task: Task,
    project: bool = True,
) -> Fit:
    """Each curve alone. Of equally good ends, that of the earliest start is kept."""
    task.progress(0)
    is_whole = len(given) == len(shape.names)
    thin, curves = cells.thinned(50 * _THIN if is_whole else _THIN), cells.x.shape[1]
    rough, steps = _posed(problems, thin, problems.shared), _STEPS if shape.typical else _TYPED_STEPS
    if is_whole:
        starts = np.array([given[name] for name in shape.names])[:, None, None] + np.zeros(curves)
    else:
        starts = best_starts(shape, rough, thin, given, tries if shape.typical else 4 * tries, task)
        steps = min(steps, 2 * _STEPS)
    task.progress(0.3)
    every = rough.take(np.tile(np.arange(curves), starts.shape[1]))
    linear = [
        j for j in shape.linear if project and not shape.typical and np.isinf([problems.low[j], problems.high[j]]).all()
    ]
    ends, squares = minimised(every, starts.reshape(len(starts), 1, -1), task, steps, linear=linear)
    if shape.order and len(swapped := np.flatnonzero(in_disorder(shape, ends))):
        pair, some, turned = [shape.names.index(name) for name in shape.order], every.take(swapped), ends[..., swapped]
        turned[pair] = turned[pair[::-1]]
        if "hill" in shape.names:
            turned[shape.names.index("hill")] *= -1
        ends[..., swapped], squares[swapped] = minimised(some, projected(some, turned, shape.linear)[0], task, steps)
    squares = squares.reshape(-1, curves)
    best = (squares <= squares.min(0) * (1 + 1e-8) + 1e-20 * cells.total).argmax(0)
    theta, whole = ends.reshape(starts.shape)[:, best, np.arange(curves)], _posed(problems, cells, problems.shared)
    if thin is not cells:
        theta = minimised(whole, theta[:, None], task, steps)[0][:, 0]
    return Fit(shape, cells, whole, theta)


def sharing(fit: Fit, shared: Bools, task: Task) -> Fit:
    """Refitted with these parameters the same in every curve, starting from their median and from each curve's."""
    sound = fit.theta[:, fit.settled] if fit.settled.any() else fit.theta
    common = np.column_stack([np.median(sound, 1), sound[:, :FEW_CURVES]])
    starts = np.where(shared[:, None, None], common[:, None], fit.theta[..., None])
    # A curve that has no fit alone may have one near its neighbours'.
    starts = np.concatenate([starts, np.broadcast_to(common[:, None, :1], (*fit.theta.shape, 1))], 2)
    problems = _posed(fit.problems, fit.cells, shared)
    ends, squares = minimised(problems.take(np.zeros(starts.shape[2], int)), starts, task, _STEPS)
    return Fit(fit.shape, fit.cells, problems, ends[..., squares.argmin()])


def reweighted(fit: Fit, power: int, task: Task) -> Fit:
    """Weights come from the curve and not the points, whose own errors would bias it (Carroll and Ruppert 1988)."""
    for _ in range(50):
        usable = (fit.fitted > 0).all(0)
        cells = replace(fit.cells, precision=np.where(usable, fit.fitted**-power, fit.cells.precision))
        moving = (np.abs(cells.precision / fit.cells.precision - 1) > 1e-6).any(0)
        if not (moving & fit.settled).any():
            break
        problems = _posed(fit.problems, cells, fit.problems.shared)
        theta = minimised(problems, fit.laid_out(fit.theta), task, _STEPS)[0]
        fit = Fit(fit.shape, cells, problems, theta.reshape(fit.theta.shape))
    return replace(fit, unweighable=(moving | ~usable) & fit.settled)
