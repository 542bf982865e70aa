"""How rows and groups bear on one fixed effect, with the variances held as fitted."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.stats.glmm.search import Maximum
from core.stats.mixed.criterion import Factored
from core.stats.mixed.dfbeta import GroupInfluence
from core.stats.mixed.products import products_of
from core.stats.mixed.satterthwaite import Satterthwaite
from core.stats.mixed.solution import Solution
from core.stats.resampling import UnitSums
from core.task import Task


@dataclass(frozen=True, eq=False)
class WorkingInfluence(GroupInfluence):
    """That of the working linear model, except that whole groups have their exact scores."""

    row_scores: Floats
    information: Floats

    @classmethod
    def of(cls, maximum: Maximum, order: Ints, contrast: Floats) -> "WorkingInfluence":
        """`order` is where each of the model's sorted rows came from."""
        best, model, back = maximum.best, maximum.best.model, np.argsort(order)
        layout, factor, count = model.layout, model.factor(best.point), len(model.xt)
        weights = np.maximum(best.weights, 1e-10 * best.weights.mean())
        working = (
            best.eta - model.offset + model.rows.derivatives(best.eta, best.alpha)[0] * model.rows.weights / weights
        )
        columns, weights = np.vstack([model.xt, working]).T[back], weights[back]
        groupings = [replace(each, codes=each.codes[back], zt=each.zt[:, back]) for each in layout.groupings]
        groupings[0] = replace(groupings[0], zt=groupings[0].zt / np.sqrt(layout.copies)[groupings[0].codes])
        factors = [factor[lines, lines] for lines in layout.lines]
        factored = Factored.at(products_of(groupings, columns, weights, Task()), factors, False, Task())
        inverse = np.linalg.pinv(maximum.root)[:, :count]
        solution = Solution(factored, Satterthwaite(np.empty(0), 0), True)
        return cls(solution, columns, weights, contrast, best.slopes[1][back], inverse.T @ inverse)

    def sums(self, units: Ints, task: Task) -> UnitSums:
        sizes, axes = np.linalg.eigh(self._root.T @ self.information @ self._root)
        root = self._root @ (axes / np.sqrt(sizes)) @ axes.T
        scores = np.transpose([np.bincount(units, line * self.row_scores) for line in self.columns.T[:-1]])
        return UnitSums(super().sums(units, task).information, scores @ root, self.contrast @ root)
