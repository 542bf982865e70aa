"""
The paths of few predictors, for every fold and penalty in one stack of small problems. Taken one by one, nearly all
their time would be overhead. A few penalties are solved first, and the others start from between them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.stats.glm.families import LEAST_MEAN, Canonical
from core.stats.penalized.active_set import LEAST_RIDGE, minima
from core.stats.penalized.newton import MOST_STEPS
from core.stats.penalized.paths import Path
from core.stats.penalized.training import GramMoments, Training
from core.task import Task

_MOST_PREDICTORS, _MOST_CELLS, _CELLS_A_BLOCK = 32, 2**22, 2**15
_STRIDES, _SETTLED = (9, 3, 1), 2e-3
# A tenth of the rows give the others their start, if that is this many rows, with this many events for each predictor.
_ROWS_TO_START, _EVENTS_TO_START = 2000, 20
NEAR, _ROWS_FOR_BEND = 0.05, 5000


def is_stackable(width: int, paths: int, penalties: int) -> bool:
    """Whether the problems are small enough to gain by being solved together."""
    return width <= _MOST_PREDICTORS and paths * penalties * (width + 1) ** 2 <= _MOST_CELLS


def squares_paths(each: Sequence[GramMoments], l1: Floats, l2: Floats, task: Task) -> list[Path]:
    """`l2` is the moments × penalties."""
    xy = np.array([moments.xy[0] for moments in each])
    every = np.arange(xy.shape[1])
    products = np.array([moments.products.times(every, np.eye(len(every))) for moments in each])
    slopes = np.zeros((len(each), len(l1), len(every)))
    for paths, at in _coarse_to_fine(len(each), len(l1), slopes):
        curvatures = products[paths]
        curvatures[:, every, every] += np.maximum(l2[paths, at, None], LEAST_RIDGE)
        slopes[paths, at] = minima(curvatures, xy[paths], np.outer(l1[at], every >= 0), slopes[paths, at], task)
    explained = np.einsum("kij,kij->ki", slopes, 2 * xy[:, None] - slopes @ products)
    return [
        Path(np.full(len(l1), moments.y_mean[0]), own, (moments.y_variance[0] - gone).clip(0))
        for moments, own, gone in zip(each, slopes, explained, strict=True)
    ]


def likelihood_paths(
    training: Training, family: Canonical, folds: Ints, l1: Floats, l2: Floats, task: Task
) -> list[Path]:
    """
    Of all the rows, and then without each fold; `l2` has a line for each. A penalty is on the predictors as scaled
    by the path's own rows, but the slopes are for the scaling of all.
    """
    return _Stack.solved(_Sets(family, training.xt, training.y[0], folds, training.counts), l1, l2, task).paths


def linearised_path(
    training: Training, family: Canonical, folds: Ints, l1: Floats, l2: Floats, fold_l2: Floats, task: Task
) -> tuple[Path, Floats]:
    """The path of very many rows, and its `linearised_losses`."""
    xt, y, sizes = training.xt, training.y[0], np.bincount(folds)
    stack = _Stack.solved(_Sets(family, xt, y, None), l1, l2[None], task.part(0, 0.7))
    found, curvatures, paths = stack.found[0], stack.curvatures[0], np.zeros(len(l1), int)
    losses, scores = np.empty((len(sizes), len(l1))), np.empty((len(sizes), *found.shape))
    for fold, size in enumerate(sizes):
        held = np.flatnonzero(folds == fold)
        own = _Sets(family, xt.take(held, 1), y[held], None)
        loss, score, _ = own.fitted(paths, found, False, task.part(0.7, 1).share(fold, len(sizes)))
        losses[fold], scores[fold] = size * loss, size * score
    return stack.paths[0], losses + _optimism(found, curvatures, scores, sizes, l1, fold_l2, task)


def expanded_path(
    training: Training, family: Canonical, folds: Ints, l1: Floats, l2: Floats, fold_l2: Floats, at: Floats, task: Task
) -> tuple[Floats, Floats, Floats, Floats]:
    """
    As `linearised_path`, from one pass over the rows: each fold's deviance is taken to be the quadratic that it is
    near the coefficients `at`. For each penalty: the coefficients; the mean deviance; each fold's held-out one; and
    about how far the outermost rows' linear predictors have moved, which must be `NEAR` for the rest to be trusted.
    """
    y, linear, sizes = training.y[0], at[0] + at[1:] @ training.xt, np.bincount(folds)
    weights = np.maximum(family.variance(mean := family.mean(linear)), LEAST_MEAN)
    working = replace(training, y=((y - mean) / weights)[None], counts=weights)
    sums = working.fold_products(folds, range(len(sizes)), task.part(0, 0.9))
    own, pulls, starts = sums[:, :-1, :-1], sums[:, -1, :-1], np.tile(at, (len(l1), 1))
    curvatures = np.tile(own.sum(axis=0) / len(y), (len(l1), 1, 1))
    steps = _step(curvatures, pulls.sum(axis=0) / len(y), *_of_slopes(len(at), l1, l2), starts, task)
    scores = pulls[:, None] - steps @ own
    losses = np.bincount(folds, family.deviance(y, linear))[:, None] - np.sum(steps * (scores + pulls[:, None]), 2)
    # The curvature changes little along the path, but enough to tilt a flat curve. Some of the rows show by how much.
    moves = np.linalg.norm(steps * np.append(1, training.reach), axis=1)
    points = np.vstack([at, at + steps / np.maximum(moves / (2 * NEAR), 1)[:, None]])
    some = np.random.default_rng(0).integers(len(y), size=_ROWS_FOR_BEND)
    bent = _Sets(family, training.xt[:, some], y[some], None).fitted(
        np.zeros(len(points), int), points, True, task.part(0.9, 1)
    )[2]
    assert bent is not None
    held_out = losses + _optimism(at + steps, curvatures + bent[1:] - bent[0], scores, sizes, l1, fold_l2, task)
    return at + steps, losses.sum(axis=0) / len(y), held_out.T, moves


def _optimism(
    found: Floats, curvatures: Floats, scores: Floats, sizes: Ints, l1: Floats, l2: Floats, task: Task
) -> Floats:
    """Folds × penalties: how a fold's deviance rises with a Newton step to the fit of the other rows."""
    penalties, total, rises = _of_slopes(found.shape[1], l1, l2), scores.sum(axis=0), []
    for own, size in zip(scores, sizes, strict=True):
        step = _step(curvatures, (total - own) / (sizes.sum() - size), *penalties, found, task)
        rises.append(_dots(step, size * _times(curvatures, step) - 2 * own))
    return np.array(rises)


def _of_slopes(width: int, l1: Floats, l2: Floats) -> tuple[Floats, Floats]:
    penalised = np.arange(width) > 0
    return np.outer(l1, penalised), np.outer(l2, penalised)


def _coarse_to_fine(paths: int, count: int, *filled: Floats) -> Iterator[tuple[Ints, Ints]]:
    """The path and the penalty of each problem to solve next. `filled` get values for them from their neighbours."""
    every, known = np.arange(count), np.zeros(count, bool)
    for stride in _STRIDES:
        places, knots = np.flatnonzero(((every % stride == 0) | (every == count - 1)) & ~known), np.flatnonzero(known)
        if len(knots):
            after = np.searchsorted(knots, places)
            low, high = knots[after - 1], knots[after]
            for values in filled:
                share = np.expand_dims((places - low) / (high - low), tuple(range(1, values.ndim - 1)))
                values[:, places] = values[:, low] * (1 - share) + values[:, high] * share
        known[places] = True
        yield np.repeat(np.arange(paths), len(places)), np.tile(places, paths)


@dataclass(frozen=True, eq=False)
class _Sets:
    """All the rows, and then those outside each fold. The intercept is the first coefficient."""

    family: Canonical
    xt: Floats
    y: Floats
    folds: Ints | None
    # How many cases each row stands for. Only with folds.
    counts: Floats | None = None

    @cached_property
    def sizes(self) -> Floats:
        if self.folds is None:
            return np.array([float(len(self.y))])
        held = np.bincount(self.folds, self.counts)
        return held.sum() - np.append(0.0, held)

    def blocks(self, problems: int, task: Task) -> Iterator[tuple[Floats, Floats, Floats]]:
        """The predictors after a constant, the outcome, and each set's weights: 0 for a row that it lacks."""
        size, without = max(_CELLS_A_BLOCK // max(problems, 16), 128), np.arange(-1, len(self.sizes) - 1)[:, None]
        for start in task.each(range(0, len(self.y), size)):
            y = self.y[span := slice(start, start + size)]
            xt = np.ones((1 + len(self.xt), len(y)))
            xt[1:] = self.xt[:, span]
            counts = xt[:1] if self.counts is None else self.counts[span]
            yield xt, y, counts if self.folds is None else (self.folds[span] != without) * counts

    @cached_property
    def _with_y(self) -> tuple[Floats, Floats]:
        """For each set, the means of y times each predictor, and of the deviance that depends on y alone."""
        xy, alone = np.zeros((len(self.sizes), 1 + len(self.xt))), np.zeros(len(self.sizes))
        for xt, y, weights in self.blocks(len(self.sizes), Task()):
            xy += (weights * y) @ xt.T
            alone += weights @ self.family.deviance(y, 0 * y)
        return xy / self.sizes[:, None], alone / self.sizes - 2 * self.family.cumulant(np.zeros(1))[0]

    @property
    def averages(self) -> Floats:
        return self._with_y[0][:, 0]

    def products(self, task: Task) -> Floats:
        """The mean cross-products of each set."""
        sums = sum((weights[:, None] * xt) @ xt.T for xt, _, weights in self.blocks(len(self.sizes), task))
        return sums / self.sizes[:, None, None]

    def fitted(self, paths: Ints, found: Floats, curved: bool, task: Task) -> tuple[Floats, Floats, Floats | None]:
        """For each problem: the mean deviance, how hard each coefficient is pulled, and if `curved` the curvature."""
        unpacked = _triangle(found.shape[1])
        cumulants, slopes = np.zeros(len(found)), np.zeros(found.shape)
        packed = np.zeros((len(found), unpacked[-1, -1] + 1))
        for xt, _, weights in self.blocks(len(found), task):
            cumulant, mean = self.family.cumulant(found @ xt)
            variance = np.maximum(self.family.variance(mean), LEAST_MEAN) if curved else np.empty((len(mean), 0))
            if self.folds is not None:
                weights = weights[paths]
                for each in (cumulant, mean, variance)[: 2 + curved]:
                    each *= weights
            cumulants += cumulant @ xt[0]
            slopes += mean @ xt.T
            if curved:
                pairs = np.empty((packed.shape[1], xt.shape[1]))
                for last, start in enumerate(unpacked[0]):
                    np.multiply(xt[: last + 1], xt[last], out=pairs[start : start + last + 1])
                packed += variance @ pairs.T
        sizes, (xy, alone) = self.sizes[paths], (each[paths] for each in self._with_y)
        losses = alone + 2 * (cumulants / sizes - _dots(found, xy))
        return losses, xy - slopes / sizes[:, None], (packed / sizes[:, None])[:, unpacked] if curved else None


def _triangle(width: int) -> Ints:
    """For each cell of a symmetric square, its place among the distinct ones."""
    every = np.arange(width)
    later, earlier = np.maximum.outer(every, every), np.minimum.outer(every, every)
    return later * (later + 1) // 2 + earlier


class _Stack:
    """Newton's method. Everything is by path and then by penalty."""

    def __init__(self, sets: _Sets, l1: Floats, l2: Floats, task: Task) -> None:
        self._sets, self._penalties = sets, (l1, l2)
        self._products = sets.products(task)
        variances = np.einsum("kii->ki", self._products) - self._products[:, 0] ** 2
        # Any penalty keeps a constant column out, as the intercept does its work for nothing.
        variances = np.where(variances > 1e-11, variances, 1)[:, None]
        variances[..., 0] = 0
        self._l1, self._l2 = l1[:, None] * np.sqrt(variances), l2[..., None] * variances
        self.found, self.losses = np.zeros(self._l1.shape), np.zeros(l2.shape)
        self.curvatures = np.zeros(self._l1.shape + self._l1.shape[-1:])

    @classmethod
    def solved(cls, sets: _Sets, l1: Floats, l2: Floats, task: Task) -> "_Stack":
        stack = cls(sets, l1, l2, task.part(0, 0))
        for level, (paths, at) in enumerate(_coarse_to_fine(len(l2), len(l1), stack.found, stack.curvatures)):
            part = task.share(level, len(_STRIDES))
            if not level:
                stack._start(paths, at, part.part(0, 0.2))
            stack._settle(paths, at, bool(level), part.part(0.2, 1))
        return stack

    @property
    def paths(self) -> list[Path]:
        return [Path(own[:, 0], own[:, 1:], losses) for own, losses in zip(self.found, self.losses, strict=True)]

    def _start(self, paths: Ints, at: Ints, task: Task) -> None:
        sets = self._sets
        if len(sets.y) >= 10 * _ROWS_TO_START and sets.counts is None:
            rows = np.flatnonzero(np.random.default_rng(0).random(len(sets.y)) < 0.1)
            y = sets.y[rows]
            if min(np.count_nonzero(y), np.count_nonzero(y != 1)) >= _EVENTS_TO_START * len(sets.xt):
                l1, l2 = self._penalties
                tenth = _Stack(replace(sets, xt=sets.xt[:, rows], y=y, folds=None), l1, l2[:1], task.part(0, 0))
                first = paths == 0
                tenth._start(paths[first], at[first], task.part(0, 0.2))
                tenth._settle(paths[first], at[first], False, task.part(0.2, 1))
                self.found[paths, at] = tenth.found[0, at]
                return
        self.found[paths, at, 0] = np.array([*map(sets.family.link, sets.averages)])[paths]

    def _settle(self, paths: Ints, at: Ints, near: bool, task: Task) -> None:
        """A start that is `near` comes with a curvature that will do for a step, or for two if they are dear."""
        borrowed = near * (1 + (len(self._sets.y) >= 10 * _ROWS_TO_START))
        tried, best = self.found[paths, at], np.full(len(paths), np.inf)
        # The size of the sums that a loss is the difference of.
        rounding = 1e-11 * (1 + self._sets.averages[0])
        for done in range(2 * MOST_STEPS):
            if not len(tried):
                return
            part = task.part(1 - 0.6**done, 1 - 0.6 ** (done + 1))
            losses, scores, curvatures = self._sets.fitted(paths, tried, done >= borrowed, part)
            l1, l2 = self._l1[paths, at], self._l2[paths, at]
            objective = losses + _dots(tried, 2 * l1 * np.sign(tried) + l2 * tried)
            going = ~(better := objective <= best + rounding)
            own, scores, here = (paths[better], at[better]), scores[better], tried[better]
            self.found[own], best[better] = here, objective[better]
            if curvatures is None:
                curvatures = self.curvatures[own]
            else:
                self.curvatures[own] = curvatures = curvatures[better]
            step = _step(curvatures, scores, l1[better], l2[better], here, part)
            self.losses[own] = losses[better] + _dots(step, _times(curvatures, step) - 2 * scores)
            tried[going] = (tried[going] + self.found[paths[going], at[going]]) / 2
            tried[better] = here + step
            going[better] = _dots(step, step @ self._products[0]) >= _SETTLED**2
            self.found[paths[~going], at[~going]] = tried[~going]
            paths, at, tried, best = paths[going], at[going], tried[going], best[going]


def _step(curvatures: Floats, scores: Floats, l1: Floats, l2: Floats, here: Floats, task: Task) -> Floats:
    ridged, every = curvatures.copy(), np.arange(here.shape[1])
    # Beside the curvature of large counts, the least ridge would be lost in rounding.
    ridged[:, every, every] += l2 + LEAST_RIDGE * (every > 0) * curvatures[:, every, every]
    return minima(ridged, scores + _times(ridged, here) - l2 * here, l1, here, task) - here


def _dots(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.einsum("kij,kj->ki", matrices, vectors)
