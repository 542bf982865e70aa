"""Ridge, lasso and elastic-net coefficients along a falling series of penalties."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.stats.glm.families import Canonical
from core.stats.penalized.active_set import LEAST_RIDGE, Quadratic
from core.stats.penalized.newton import Newton
from core.stats.penalized.products import ExplicitGram, ImplicitGram
from core.stats.penalized.training import GramMoments, Training
from core.task import Task

# Columns are screened once for this many penalties, and kept if their score is this share of the last.
_FOR_SQUARES, _FOR_LIKELIHOODS = (8, 1.0), (6, 0.9)
_ALL_EXPLAINED, _LEAST_GAIN = 0.999, 1e-5


@dataclass(frozen=True, eq=False)
class Path:
    """Slopes are penalties × scaled predictors."""

    intercepts: Floats
    slopes: Floats
    # The mean deviance, which for a number is the mean squared error.
    losses: Floats


# Given the columns to use, which penalties, and the intercept and slopes to start from: the path (of those columns
# alone), and every column's score at each point of it.
_Stretch = Callable[[Ints, slice, float, Floats], tuple[Path, Floats]]


def squares_path(moments: GramMoments, l1: Floats, l2: Floats, task: Task, start: Floats | None = None) -> Path:
    """The least-squares solution at each pair of lasso and ridge penalties."""
    products, xy, mean, variance = moments.products, moments.xy[0], moments.y_mean[0], moments.y_variance[0]
    if not l1.any():
        values, axes = products.axes()
        along, shrunk = axes @ xy, 1 / (values + np.maximum(l2, LEAST_RIDGE)[:, None])
        losses = variance - (shrunk * (2 - shrunk * values)) @ along**2
        return Path(np.full(len(l2), mean), (along * shrunk) @ axes, losses.clip(0))

    def stretch(used: Ints, span: slice, _: float, slopes: Floats) -> tuple[Path, Floats]:
        own, score, found = Quadratic(products.only(used)), xy[used], []
        for one, two in zip(l1[span], l2[span], strict=True):
            found.append(slopes := own.minimum(score, one, two, slopes, task))
        xt = np.array(found)
        active = xt.any(axis=0)
        scores = xy - products.times(used[active], xt[:, active])
        losses = variance - np.einsum("ij,ij->i", xt, score + scores[:, used])
        return Path(np.full(len(xt), mean), xt, losses.clip(0)), scores

    return _screened(stretch, _FOR_SQUARES, l1, xy, mean, start, task)


def uneven_ridge_path(moments: GramMoments, l2: Floats, factors: Floats) -> Path:
    """A predictor with a multiple of the penalty is one that has been shrunk by the root of that."""
    (values, axes), roots = moments.products.axes(), np.sqrt(factors)
    gram = ExplicitGram((axes.T * values) @ axes / np.outer(roots, roots))
    path = squares_path(replace(moments, xy=moments.xy / roots, products=gram), 0 * l2, l2, Task())
    return replace(path, slopes=path.slopes / roots)


def likelihood_path(
    training: Training,
    family: Canonical,
    l1: Floats,
    l2: Floats,
    tolerance: float,
    task: Task,
    start: Floats | None = None,
) -> Path:
    """The penalised maximum likelihood at each pair of lasso and ridge penalties."""
    xt, y = training.xt, training.y[0]
    intercept, axes = family.link(training.y_mean[0]), None
    prior = 1 if training.counts is None else training.counts / training.counts.mean()
    if not l1.any() and len(xt) > len(y):
        # Ridge is the same on any axes, and there are no more of these than rows.
        axes = ImplicitGram(xt, len(y)).axes()[1]
        xt, start = axes @ xt, None

    def stretch(used: Ints, span: slice, intercept: float, slopes: Floats) -> tuple[Path, Floats]:
        newton, found = Newton(family, xt if len(used) == len(xt) else xt[used], y, prior, intercept, slopes), []
        for one, two in zip(l1[span], l2[span], strict=True):
            newton.settle(one, two, tolerance, task)
            found.append((newton.intercept, newton.slopes, newton.deviance, newton.residuals))
        intercepts, all_slopes, losses, residuals = map(np.array, zip(*found, strict=True))
        return Path(intercepts, all_slopes, losses), np.dot(residuals, xt.T) / len(y)

    score = training.xy[0] if axes is None else axes @ training.xy[0]
    path = _screened(stretch, _FOR_LIKELIHOODS, l1, score, intercept, start, task)
    return path if axes is None else Path(path.intercepts, path.slopes @ axes, path.losses)


def _screened(
    stretch: _Stretch,
    screen: tuple[int, float],
    l1: Floats,
    score: Floats,
    intercept: float,
    start: Floats | None,
    task: Task,
) -> Path:
    """Solves on the columns likely to matter, and goes back for any other that turns out to."""
    path = Path(np.empty(len(l1)), np.zeros((len(l1), len(score))), np.empty(len(l1)))
    slopes, done, slack = np.zeros(len(score)) if start is None else start, 0, 1e-9 * np.abs(score).max(initial=0)
    (length, share), wanted = screen, np.zeros(len(score), bool)
    while done < len(l1):
        task.progress(done / len(l1))
        span = slice(done, done + length)
        wanted |= (slopes != 0) | (np.abs(score) >= share * l1[span][-1])
        used = wanted.nonzero()[0]
        found, scores = stretch(used, span, intercept, slopes[used])
        missed = (np.abs(scores) > l1[span, None] + slack) & ~wanted
        faulty = missed.any(axis=1)
        right = int(faulty.argmax()) if faulty.any() else len(faulty)
        kept = slice(done, done + right)
        path.intercepts[kept], path.losses[kept] = found.intercepts[:right], found.losses[:right]
        path.slopes[kept, used] = found.slopes[:right]
        last = min(right, len(faulty) - 1)
        slopes = np.zeros(len(score))
        intercept, slopes[used], score = found.intercepts[last], found.slopes[last], scores[last]
        wanted = missed.any(axis=0) | (wanted & faulty.any())
        done += right
    return path


def worthwhile(path: Path) -> int:
    """How much of a path that starts with no predictor comes before it stops gaining, by glmnet's rule."""
    explained = 1 - path.losses / path.losses[0]
    spent = (explained[1:] > _ALL_EXPLAINED) | (np.diff(explained) < _LEAST_GAIN * explained[1:])
    spent[:4] = False
    return int(spent.argmax()) + 2 if spent.any() else len(explained)
