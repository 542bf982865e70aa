"""
Levenberg-Marquardt with Moré's (1978) scaling and with bounds. SciPy's takes one problem a call; this steps hundreds
together, which is what makes many starts, profiles and whole screens of curves cheap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.arrays import Bools, Floats
from core.stats.nonlinear.expression import Tree, evaluated
from core.task import Task

# The name of the one variable. No parameter can have it.
X = ""
_LEAST_DAMPING, _LONGEST_LOG_STEP = 1e-15, 2


@dataclass(frozen=True, eq=False)
class Problems:
    """`theta` is parameters × curves × problems, and holds the log of those in `logs`, as the bounds do."""

    tree: Tree
    names: tuple[str, ...]
    logs: Bools
    # Equal bounds fix a parameter.
    low: Floats
    high: Floats
    # These take the same step in every curve of a problem.
    shared: Bools
    # Points × curves × problems. Padding has no weight.
    x: Floats
    y: Floats
    weights: Floats

    def take(self, which: Any) -> "Problems":
        x, y, weights = (np.take(each, which, -1) for each in (self.x, self.y, self.weights))
        return replace(self, x=x, y=y, weights=weights)

    @property
    def free(self) -> Bools:
        return (self.low < self.high)[:, None, None]

    def clipped(self, theta: Floats) -> Floats:
        return np.minimum(np.maximum(theta, self.low[:, None, None]), self.high[:, None, None])

    @np.errstate(all="ignore")
    def at(self, theta: Floats, x: Floats, by: Any = None, tree: Tree | None = None) -> tuple[Floats, Floats]:
        """The curve, and its gradient by the parameters at the places `by`, or by all."""
        values = {name: np.exp(t) if log else t for name, t, log in zip(self.names, theta, self.logs, strict=True)}
        seeds = {
            self.names[j]: values[self.names[j]] if self.logs[j] else 1.0
            for j in (range(len(theta)) if by is None else by)
        }
        value, slopes = evaluated(self.tree if tree is None else tree, values | {X: x}, seeds)
        shape = np.broadcast_shapes(x.shape, theta.shape[1:])
        gradient = np.empty((len(seeds), *shape))
        for line, name in zip(gradient, seeds, strict=True):
            line[...] = slopes.get(name, 0)
        # At a dose of zero the curve is flat in EC50 and slope, which the chain rule gives as 0 × ∞.
        np.copyto(gradient, 0, where=~np.isfinite(gradient))
        return value if np.shape(value) == shape else np.broadcast_to(value, shape), gradient

    def normal_equations(self, theta: Floats, by: Any = None) -> tuple[Floats, Floats, Floats]:
        """The sum of squares, J′Wr and J′WJ."""
        fitted, jacobian = self.at(theta, self.x, by)
        residuals, weighted = self.y - fitted, jacobian * self.weights
        squares = np.einsum("ngb,ngb->b", residuals * self.weights, residuals)
        return (
            np.where(np.isfinite(squares), squares, np.inf),
            np.einsum("ingb,ngb->igb", weighted, residuals),
            np.einsum("ingb,jngb->ijgb", weighted, jacobian),
        )

    def pooled(self, each: Floats) -> Floats:
        """With a shared parameter's entries summed over the curves."""
        return np.where(self.shared[:, None, None], each.sum(1, keepdims=True), each) if self.shared.any() else each


def diagonal(matrices: Floats) -> Floats:
    return np.einsum("ii...->i...", matrices)


def _sweep(matrices: Floats, places: Any) -> None:
    """Goodnight's (1979) operator, in place."""
    for k in places:
        pivot = 1 / np.maximum(matrices[k, k], 1e-16)
        line, column = matrices[k] * pivot, matrices[:, k].copy()
        matrices -= column[:, None] * line
        matrices[k], matrices[:, k] = line, -column * pivot
        matrices[k, k] = pivot


class Inverse:
    """Of J′WJ. Between curves g and h it is own[g]·[g = h] + loadings[g] · common · loadings[h]′."""

    def __init__(self, products: Floats, sizes: Floats, free: Bools, shared: Bools, damping: Any = 1e-15) -> None:
        """`sizes` are what each parameter's diagonal entry is scaled by."""
        live = free & (sizes > 0)
        scale = np.where(live, 1 / np.sqrt(sizes), 0)
        both = scale[:, None] * scale
        swept = products * both
        diagonal(swept)[...] += damping + ~live
        _sweep(swept, np.flatnonzero(~shared))
        self.loadings: Floats | None = None
        if shared.any():
            self.common = swept[shared][:, shared].sum(2)
            _sweep(self.common, range(len(self.common)))
            loadings = -swept[:, shared]
            loadings[shared] = np.eye(len(self.common))[:, :, None, None]
            self.loadings = loadings * scale[:, None]
            swept[shared], swept[:, shared] = 0, 0
        self.own = swept * both

    def times(self, vectors: Floats) -> Floats:
        product = np.einsum("ijgb,jgb->igb", self.own, vectors)
        if self.loadings is not None:
            common = np.einsum("stb,tb->sb", self.common, np.einsum("isgb,igb->sb", self.loadings, vectors))
            product += np.einsum("isgb,sb->igb", self.loadings, common)
        return product

    def blocks(self) -> Floats:
        """Each curve's own."""
        if self.loadings is None:
            return self.own
        return self.own + np.einsum("isgb,stb,jtgb->ijgb", self.loadings, self.common, self.loadings)


def inverse_of(problems: Problems, products: Floats, free: Bools) -> Inverse:
    return Inverse(products, problems.pooled(diagonal(products)), free, problems.shared)


def movable(problems: Problems, theta: Floats, gradient: Floats) -> Bools:
    """Not pressed against a bound."""
    low, high, pull = problems.low[:, None, None], problems.high[:, None, None], problems.pooled(gradient)
    return ~((theta <= low) & (pull <= 0) | (theta >= high) & (pull >= 0))


def projected(problems: Problems, theta: Floats, linear: Sequence[int]) -> tuple[Floats, Floats]:
    """With the parameters at these places, which no curves share, solved for; and the sums of squares."""
    places, theta = [j for j in linear if problems.low[j] < problems.high[j]], problems.clipped(theta)
    theta[places] = 0
    squares, gradient, products = problems.normal_equations(theta, places)
    theta[places] = step = Inverse(products, diagonal(products), np.array(True), problems.shared[places]).times(
        gradient
    )
    squares = squares - (step * gradient).sum((0, 1))
    if (outside := (problems.clipped(theta) != theta).any((0, 1))).any():
        theta = problems.clipped(theta)
        squares = np.where(outside, problems.normal_equations(theta, [])[0], squares)
    return theta, np.where(np.isfinite(squares), squares, np.inf)


def minimised(
    problems: Problems,
    start: Floats,
    task: Task,
    steps: int,
    held: Bools | None = None,
    tolerance: float = 1e-13,
    linear: Sequence[int] = (),
) -> tuple[Floats, Floats]:
    """
    Where each search ended, which need not be a minimum, and its sum of squares. The `linear` parameters are solved for
    at each step (Kaufman's 1975 variable projection), which straightens long curved valleys.
    """
    theta = projected(problems, start, linear)[0] if linear else problems.clipped(start)
    damped = ~np.isin(np.arange(len(theta)), linear)[:, None, None]
    loose = np.ones(theta.shape, bool) if held is None else ~held
    squares, gradient, products = problems.normal_equations(theta)
    found, least, active = theta.copy(), squares.copy(), np.arange(len(squares))
    damping, sizes = np.full(len(squares), 1e-3), np.zeros_like(theta)
    going = np.isfinite(squares)
    for _ in range(steps):
        task.check()
        if not going.any():
            break
        if going.mean() < 0.7:
            found[..., active], least[active], kept = theta, squares, np.flatnonzero(going)
            state: tuple[Any, ...] = (theta, squares, gradient, products, damping, sizes, loose, active, going)
            theta, squares, gradient, products, damping, sizes, loose, active, going = (
                np.take(each, kept, -1) for each in state
            )
            problems = problems.take(kept)
        sizes = np.maximum(0.5 * sizes * damped, problems.pooled(diagonal(products)))
        free = loose & movable(problems, theta, gradient)
        step = Inverse(products, sizes, free, problems.shared, damping * damped + _LEAST_DAMPING).times(gradient)
        step /= np.abs(step[problems.logs] / _LONGEST_LOG_STEP).max((0, 1), initial=1)
        promised = np.einsum("igb,igb->b", step, gradient)
        trial = projected(problems, theta + step, linear)[0] if linear else problems.clipped(theta + step)
        tried = problems.normal_equations(trial)
        gain, better = (squares - tried[0]) / promised, going & (tried[0] < squares)
        going = going & ((promised > tolerance * squares) | better & (damping > 1e-7))
        theta, squares, gradient, products = (
            np.where(better, new, old)
            for new, old in zip((trial, *tried), (theta, squares, gradient, products), strict=True)
        )
        change = np.where(better, np.where(gain > 0.7, 0.15, np.where(gain > 0.25, 0.7, 2)), 5)
        damping = np.maximum(damping * change, _LEAST_DAMPING)
    found[..., active], least[active] = theta, squares
    return found, least
