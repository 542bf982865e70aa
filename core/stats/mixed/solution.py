"""A fitted mixed model: its coefficients, each group's BLUPs, and the error of a prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.stats.mixed.criterion import Factored, scaled
from core.stats.mixed.products import Grouping, products_of
from core.stats.mixed.satterthwaite import Satterthwaite
from core.stats.mixed.search import Search
from core.task import Task


@dataclass(frozen=True, eq=False)
class Solution:
    best: Factored
    satterthwaite: Satterthwaite
    converged: bool

    @classmethod
    def fit(
        cls,
        groupings: Sequence[Grouping],
        columns: Floats,
        weights: Floats | None,
        reml: bool,
        task: Task,
        frequencies: Floats | None = None,
    ) -> "Solution":
        """
        `columns` is [X y], best with X orthonormal and y its least-squares residual, since that loses no digits.
        `weights` include any `frequencies`.
        """
        shares = np.clip([each.share_of(columns[:, -1], frequencies) for each in groupings], 0.01, 1)
        guesses = np.sqrt(shares / max(1 - shares.sum(), 0.1))
        products = products_of(groupings, columns, weights, task)
        if frequencies is not None:
            products = replace(products, rows=round(frequencies.sum()))
        search = Search(products, reml, guesses, task)
        best, curvature, converged = search.minimum()
        return cls(best, Satterthwaite.of(best, curvature), converged)

    @cached_property
    def _residual_weights(self) -> Floats:
        """What the tail's columns are multiplied by to give the residuals: −b, −β and 1."""
        best = self.best
        return scaled(best.products, best.factors, best.inverse[-1] / best.inverse[-1, -1])

    @property
    def fixed(self) -> Floats:
        return -self._residual_weights[self.best.products.fixed]

    @cached_property
    def blups(self) -> list[Floats]:
        """For each grouping, the predicted [effect, group], by back-substitution."""
        products, tail = self.best.products, self._residual_weights
        found = {p: -tail[span].reshape(products.groupings[p].width, -1) for p, span in products.spans.items()}
        for depth, step in reversed(list(enumerate(self.best.steps))):
            if step.tier.crossing:
                left = np.array([line @ tail for line in step.tier.crossing.zt])
            else:
                left, start = tail @ step.b[:, -len(tail) :], 0
                for outer, parents in zip(products.tiers[depth + 1 :], step.tier.parents, strict=True):
                    theirs = found[outer.place][:, parents]
                    left -= np.einsum("iag,ag->ig", step.b[:, start : start + len(theirs)], theirs)
                    start += len(theirs)
            found[step.tier.place] = np.einsum("ijg,jg->ig", step.k, left)
        return [found[place] for place in range(len(found))]

    def error_variance(self, fixed: Floats, known: Mapping[int, tuple[int, Floats]]) -> float:
        """
        Of one combination of β and of the effects of known groups. `known` gives a group and the weights on its
        effects, by the grouping's position. A grouping nested in another is not given without it.
        """
        best, products = self.best, self.best.products
        widths = {tier.place: len(tier.products) for tier in products.tiers}
        tail = np.zeros(len(products.tail))
        tail[products.fixed] = fixed
        for place in known.keys() & products.spans.keys():
            group, weights = known[place]
            tail[products.spans[place]].reshape(len(weights), -1)[:, group] = weights
        rest = np.concatenate([*(known[p][1] if p in known else np.zeros(w) for p, w in widths.items()), tail])
        total = 0.0
        for step in best.steps:
            own, rest = np.split(rest, [len(step.k)])
            if step.tier.place in known:
                group, crossing = known[step.tier.place][0], step.tier.crossing
                b = np.vstack([line[[group]].toarray() for line in crossing.zt]) if crossing else step.b[:, :, group]
                total += own @ step.k[:, :, group] @ own
                rest = rest - own @ step.k[:, :, group] @ b
        whitened = best.inverse[:-1] @ scaled(products, [factor.T for factor in best.factors], rest)
        return best.variance * float(total + whitened @ whitened)
