"""A fit's parameters with their intervals, and how they differ between curves."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.inference.curves.anchoring import Parted, gathered
from core.inference.curves.fit import FEW_CURVES, Fit, quietly, sharing
from core.inference.curves.formula import tree_of
from core.inference.curves.shapes import Parameter
from core.stats.nonlinear.expression import substituted
from core.stats.nonlinear.marquardt import Problems
from core.stats.nonlinear.profile import ends, walked
from core.task import Task

MOST_PROFILED = 20_000
_AT_ONCE = 50_000
# An interval whose ends are this many times apart says little.
_VAGUE = 30


@dataclass(frozen=True, eq=False)
class Estimate:
    """For each curve. Blank where its fit failed, and infinite at an end that the data do not set."""

    parameter: Parameter
    value: Floats
    se: Floats
    low: Floats
    high: Floats
    is_profiled: bool = False

    @property
    def is_vague(self) -> Bools:
        return np.isinf(self.low) | np.isinf(self.high) | (self.parameter.positive & (self.high / _VAGUE > self.low))


def t_value(df: Floats | float, confidence: float) -> Floats:
    return special.stdtrit(df, (1 + confidence) / 2)


def can_profile(fit: Fit) -> bool:
    return len(fit.cells.x) <= MOST_PROFILED and not (fit.is_joint and fit.curves > 3 * FEW_CURVES)


def _on_search_scale(fit: Fit, parameter: Parameter) -> tuple[Floats, Floats]:
    """Its value, as a log if it is positive, and its gradient."""
    tree = tree_of(parameter.formula, ()) if parameter.formula else parameter.key
    value, gradient = fit.problems.at(fit.theta, np.zeros(1), tree=tree)
    return (np.log(value), gradient / value) if parameter.positive else (value, gradient)


@quietly
def estimates(
    fit: Fit, wanted: Sequence[Parameter], confidence: float, profiled: Collection[str], task: Task
) -> list[Estimate]:
    """Intervals that are not profiled are symmetric, in the log for a parameter that is positive."""
    if isinstance(fit, Parted):
        apart = zip(*(estimates(part, wanted, confidence, profiled, task) for _, part in fit.parts), strict=True)
        joined = (
            (one, gathered(fit, [np.array([e.value, e.se, e.low, e.high]) for e in (one, *rest)]))
            for one, *rest in apart
        )
        return [replace(one, value=value, se=se, low=low, high=high) for one, (value, se, low, high) in joined]
    t, problems, blank = t_value(fit.df, confidence), fit.problems, np.where(fit.settled, 0, np.nan)
    rise, keys = t**2 * fit.variance, [(each.replaces or [each.key])[0] for each in wanted if each.key in profiled]
    places = np.flatnonzero(fit.free & np.isin(fit.shape.names, keys))
    own = _profiled(fit, problems, fit.theta, places, rise, task) if can_profile(fit) else {}
    found = []
    for parameter in task.each(wanted):
        value, gradient = _on_search_scale(fit, parameter)
        se, reach = np.sqrt(fit.variance_of(gradient)), None
        used = (gradient != 0)[:, fit.settled].any(1) & fit.free
        if not parameter.formula:
            reach = own.get(fit.shape.names.index(parameter.key))
        elif parameter.replaces and (j := fit.shape.names.index(parameter.replaces[0])) in own:
            unbounded = np.isinf([problems.low[j], problems.high[j]]).all()
            if used.sum() == 1:
                reach = np.where(gradient[j] > 0, own[j], own[j][::-1])
            elif unbounded and not (problems.shared[j] and (used & ~problems.shared).any()):
                tree = substituted(problems.tree, parameter.replaces[0], tree_of(parameter.replaces[1], ()))
                theta = np.where(np.arange(len(used))[:, None] == j, value, fit.theta)
                reach = _profiled(fit, replace(problems, tree=tree), theta, np.array([j]), rise, task)[j]
        below, above = (t * se,) * 2 if reach is None else reach
        spread = blank if used.any() else np.nan
        value, low, high = value + blank, value - below + spread, value + above + spread
        if parameter.positive:
            value, low, high, se = np.exp(value), np.exp(low), np.exp(high), se * np.exp(value)
        found.append(Estimate(parameter, value, se + spread, low, high, reach is not None))
    return found


def _profiled(fit: Fit, problems: Problems, theta: Floats, places: Ints, rise: Floats, task: Task) -> dict[int, Floats]:
    """By parameter, how far each curve's interval reaches below and above."""
    reach = np.zeros((len(theta), 2, fit.curves))
    place, side, curve = (
        each.ravel() for each in np.meshgrid(places, [0, 1], np.flatnonzero(fit.settled & ~fit.is_exact))
    )
    points = problems.x[..., 0].size
    for some in np.array_split(np.arange(len(place)), len(place) * points // _AT_ONCE + 1):
        if not len(some):
            continue
        j, g, each = place[some], curve[some], np.arange(len(some))
        which = 0 * g if fit.is_joint else g
        start = np.take(fit.laid_out(theta), which, -1)
        way = np.zeros(start.shape)
        way[j, g - which, each] = 2 * side[some] - 1
        reach[j, side[some], g] = ends(problems.take(which), start, problems.pooled(way), rise[g], task)
    return {int(j): reach[j] for j in places}


@dataclass(frozen=True)
class FTest:
    """Extra sum of squares."""

    statistic: float
    df: float
    df_denominator: float

    @classmethod
    def of(cls, simpler: Fit, fuller: Fit) -> "FTest":
        df, left = fuller.size - simpler.size, fuller.cells.counts.sum() - fuller.size
        return cls(max(simpler.rss.sum() - fuller.rss.sum(), 0) / df / (fuller.rss.sum() / left), df, left)

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.df, self.df_denominator, self.statistic))


def aicc(fit: Fit) -> float:
    """With one residual variance, which counts as a parameter (Hurvich and Tsai 1989)."""
    n, k = fit.cells.counts.sum(), fit.size + 1
    rss = max(fit.rss.sum(), 1e-20 * fit.cells.total.sum())
    jacobian = (fit.cells.counts * np.log(fit.cells.precision)).sum()
    return float(n * np.log(rss / n) - jacobian + 2 * k * n / (n - k - 1)) if n > k + 1 else np.inf


@quietly
def same_in_all(fit: Fit, names: Sequence[str], task: Task) -> Fit:
    return sharing(fit, fit.problems.shared | np.isin(fit.shape.names, names) & fit.free, task)


@quietly
def against_first(fit: Fit, parameter: Parameter, confidence: float, task: Task) -> Estimate:
    """
    Each later curve's difference from the first, or its ratio if the parameter is positive, with the pooled variance.
    For two curves the interval is profiled, and so agrees with the F test.
    """
    df = fit.cells.counts.sum() - fit.size
    variance, t = fit.rss.sum() / df, t_value(df, confidence)
    value, gradient = _on_search_scale(fit, parameter)
    gap, se = value[1:] - value[0], np.empty(fit.curves - 1)
    for g in range(1, fit.curves):
        contrast = fit.laid_out(gradient * ((np.arange(fit.curves) == g) - 1.0 * (np.arange(fit.curves) == 0)))
        se[g - 1] = np.sqrt(variance * (contrast * fit.inverse.times(contrast)).sum())
    below, above, used = t * se, t * se, (gradient != 0).any(1) & fit.free & ~fit.problems.shared
    if is_profiled := bool(fit.curves == 2 and used.sum() == 1 and can_profile(fit) and not fit.is_exact.all()):
        # A shared parameter takes equal steps in both curves, and so keeps whatever gap it starts with.
        pair = sharing(fit, fit.problems.shared | used, task).problems.take([0, 0])
        way, theta = np.zeros((len(used), 2, 2)), np.stack([fit.theta] * 2, -1)
        way[used, 1] = np.array([-1, 1]) * np.sign(gradient[used, 1])
        below, above = walked(pair, theta, way, way > 1, np.full(2, t**2 * variance), np.repeat(t * se, 2), task)[
            :, None
        ]
    scale = np.exp if parameter.positive else np.asarray
    return Estimate(parameter, scale(gap), se, scale(gap - below), scale(gap + above), is_profiled)
