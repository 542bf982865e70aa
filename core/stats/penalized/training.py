"""Rows to learn from, centred and scaled by themselves, and the rows held out from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from core.arrays import Floats, Ints
from core.stats.penalized.products import ExplicitGram, Products, products_of
from core.task import Task

# The loss of each prediction, given the outcomes and the linear predictors.
Loss = Callable[[Floats, Floats], Floats]
# Given intercepts, slopes (models × predictors) and which outcome they are for: each model's total loss.
Scorer = Callable[[Floats, Floats, int], Floats]
_CELLS_A_BLOCK, _MOST_CELLS_KEPT = 2**17, 2**25


@dataclass(frozen=True, eq=False)
class Scaling:
    """Scaled predictors have mean 0 and mean square 1, or are all 0 if they were constant."""

    centre: Floats
    # Infinite for a constant.
    spread: Floats

    def unscaled(self, intercepts: Floats | float, slopes: Floats) -> tuple[Floats, Floats]:
        slopes = slopes / self.spread
        return intercepts - slopes @ self.centre, slopes

    def scaled(self, intercept: float, slopes: Floats) -> Floats:
        """From the columns' own units. The intercept comes first."""
        return np.append(intercept + slopes @ self.centre, slopes * np.nan_to_num(self.spread, posinf=0))


@dataclass(frozen=True, eq=False)
class GramMoments(Scaling):
    """All that least squares needs."""

    count: int
    y_mean: Floats
    y_variance: Floats
    # Outcomes × predictors.
    xy: Floats
    products: Products


@dataclass(frozen=True, eq=False)
class Training(Scaling):
    xt: Floats
    # Outcomes × rows, as measured.
    y: Floats
    # How many cases each row stands for.
    counts: Floats | None = None

    @classmethod
    def of(cls, fresh: Floats, y: Floats, task: Task, counts: Floats | None = None) -> "Training":
        """Scales `fresh` in place."""
        width, count = fresh.shape
        centre, spread, size = np.empty(width), np.empty(width), max(_CELLS_A_BLOCK // count, 1)
        for start in range(0, width, size):
            task.check()
            span = slice(start, start + size)
            some = fresh[span]
            centre[span] = np.average(some, 1, counts)
            some -= centre[span, None]
            weighted = some if counts is None else some * (counts / counts.mean())
            sds = np.sqrt(np.einsum("ij,ij->i", weighted, some) / count)
            spread[span] = np.where(sds > 1e-13 * np.abs(centre[span]), sds, np.inf)
            some *= 1 / spread[span, None]
        return cls(centre, spread, fresh, y, counts)

    def on_rows(self, rows: Ints, task: Task) -> "Training":
        counts = None if self.counts is None else self.counts[rows]
        return Training.of(self.xt.take(rows, 1), self.y.take(rows, 1), task, counts)

    @cached_property
    def count(self) -> int:
        return self.y.shape[1] if self.counts is None else round(self.counts.sum())

    def weighted(self, values: Floats, rows: Ints | slice = slice(None)) -> Floats:
        return values if self.counts is None else values * self.counts[rows]

    @cached_property
    def y_mean(self) -> Floats:
        return np.average(self.y, 1, self.counts)

    @cached_property
    def y_variance(self) -> Floats:
        return np.average(self.centred_y**2, 1, self.counts)

    @cached_property
    def xy(self) -> Floats:
        return np.dot(self.weighted(self.centred_y), self.xt.T) / self.count

    @cached_property
    def reach(self) -> Floats:
        """How far each predictor's outermost row is from its mean."""
        return np.maximum(self.xt.max(axis=1), -self.xt.min(axis=1))

    @cached_property
    def centred_y(self) -> Floats:
        return self.y - self.y_mean[:, None]

    def moments(self, products: Products | None = None) -> GramMoments:
        products = products or products_of(self.xt, self.counts)
        return GramMoments(self.centre, self.spread, self.count, self.y_mean, self.y_variance, self.xy, products)

    def fold_products(self, folds: Ints, wanted: Sequence[int], task: Task) -> Floats:
        """For each wanted fold, the cross-products of a constant, the predictors and the outcomes."""
        xt, side = self.xt, 1 + len(self.xt) + len(self.y)
        # Each fold takes its rows from a stretch of the table while that is in the cache.
        sums, size = np.zeros((len(wanted), side, side)), max(4 * _CELLS_A_BLOCK // side, 2 * side * (folds.max() + 1))
        for start in range(0, len(folds), size):
            for own, fold in zip(sums, wanted, strict=True):
                task.progress(start / len(folds))
                rows = start + np.flatnonzero(folds[start : start + size] == fold)
                block = np.empty((side, len(rows)))
                xt.take(rows, 1, out=block[1 : 1 + len(xt)], mode="clip")
                block[0], block[1 + len(xt) :] = 1, self.y.take(rows, 1)
                own += np.dot(self.weighted(block, rows), block.T)
        return sums

    def scorer(self, held: Ints, loss: Loss) -> Scorer:
        def score(intercepts: Floats, slopes: Floats, outcome: int) -> Floats:
            size, totals = max(_CELLS_A_BLOCK // len(slopes), 1), np.zeros(len(slopes))
            for start in range(0, len(held), size):
                rows = held[start : start + size]
                linear = intercepts[:, None] + slopes @ self.xt.take(rows, 1)
                totals += self.weighted(loss(self.y[outcome, rows], linear), rows).sum(axis=1)
            return totals

        return score

    def splits(self, folds: Ints, loss: Loss, task: Task) -> Iterator[tuple["Training", Scorer]]:
        """For each fold, the other rows, and what scores their models (once `unscaled`) on the fold."""
        for fold in range(folds.max() + 1):
            yield self.on_rows(np.flatnonzero(folds != fold), task), self.scorer(np.flatnonzero(folds == fold), loss)


def squared_error(y: Floats, predicted: Floats) -> Floats:
    return (y - predicted) ** 2


class SquaresFolds:
    """Folds for least squares. With more rows than predictors, the other rows' sums are the total less the fold's."""

    def __init__(self, training: Training, folds: Ints, task: Task) -> None:
        self._training, self._folds = training, folds
        self.sizes = np.bincount(folds, training.counts)
        width, count = training.xt.shape
        self._kept: Floats | None = None
        self._total: Floats | None = None
        if width >= count:
            self.whole = training.moments()
            return
        side, every = 1 + width + len(training.y), range(len(self.sizes))
        if len(every) * side**2 <= _MOST_CELLS_KEPT:
            self._kept = self._sums(every, task)
            self._total = self._kept.sum(axis=0)
        else:
            self._total = reduce(np.add, (self._sums([fold], task.share(fold, len(every)))[0] for fold in every))
        self.whole = training.moments(ExplicitGram(self._total[1 : 1 + width, 1 : 1 + width] / training.count))

    def _sums(self, folds: Sequence[int], task: Task) -> Floats:
        return replace(self._training, y=self._training.centred_y).fold_products(self._folds, folds, task)

    def splits(self, task: Task) -> Iterator[tuple[GramMoments, Scorer]]:
        if self._total is None:
            yield from (
                (rest.moments(), score) for rest, score in self._training.splits(self._folds, squared_error, task)
            )
            return
        width, offsets = len(self._training.xt), self.whole.y_mean
        for fold in range(len(self.sizes)):
            held = self._sums([fold], Task())[0] if self._kept is None else self._kept[fold]

            def score(intercepts: Floats, slopes: Floats, outcome: int, held: Floats = held) -> Floats:
                weights = np.zeros((len(slopes), len(held)))
                weights[:, 0], weights[:, 1 : 1 + width] = intercepts - offsets[outcome], slopes
                weights[:, 1 + width + outcome] = -1
                return np.einsum("ij,ij->i", weights @ held, weights).clip(0)

            yield _moments_from(self._total - held, width, offsets), score


def _moments_from(sums: Floats, width: int, offsets: Floats) -> GramMoments:
    count = round(sums[0, 0])
    means = sums[0, 1:] / count
    covariances = sums[1:, 1:] / count - np.outer(means, means)
    variances = covariances.diagonal().clip(0)
    spread = np.where(variances[:width] > 1e-11, np.sqrt(variances[:width]), np.inf)
    products = ExplicitGram(covariances[:width, :width] / spread / spread[:, None])
    xy = covariances[width:, :width] / spread
    return GramMoments(means[:width], spread, count, offsets + means[width:], variances[width:], xy, products)
