"""An exploratory factor analysis, fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import words
from core.analyses.factor_analysis.options import FactorOptions
from core.analysis import Context
from core.arrays import Floats, Ints
from core.errors import UserError
from core.inference.multivariate.items import MOST_ROTATED, Items
from core.stats.factors.extraction import Extraction, degrees_of_freedom, extract, parallel_analysis
from core.stats.factors.polychoric import polychoric, smoothed
from core.stats.factors.rotation import Rotated, rotate

MOST_POINTS = 12


@dataclass(frozen=True, eq=False)
class Study:
    items: Items
    # The correlations that were factored.
    r: Floats
    was_smoothed: bool
    suggested: int
    extraction: Extraction
    rotated: Rotated

    @cached_property
    def keys(self) -> list[str]:
        return [f"F{i + 1}" for i in range(self.rotated.pattern.shape[1])]

    @cached_property
    def members(self) -> list[Ints]:
        """Each factor's items, the strongest first."""
        order = self.rotated.order
        home = self.rotated.homes[order]
        return [order[home == factor] for factor in range(len(self.keys))]

    @property
    def score_weights(self) -> Floats:
        """Thurstone's, by regression."""
        return np.linalg.solve(self.r, self.rotated.pattern @ self.rotated.correlations)


def most_factors(items: int) -> int:
    return max(k for k in range(min(items, MOST_ROTATED + 1)) if degrees_of_freedom(items, k) >= 0)


def fitted(options: FactorOptions, context: Context) -> Study:
    task = context.task
    items = Items.of(context.data, options.columns_used(), task.part(0, 0.3))
    items.check_full_rank()
    most, r = most_factors(len(items.r)), items.r
    if options.factors and options.factors > most:
        raise UserError(f"{len(r)} items can show at most {words.count(most, 'factor')}. Ask for fewer, or add items.")
    if options.correlation == "polychoric":
        few = items.having_at_most(MOST_POINTS)
        if fine := [name for name in items.names if name not in few]:
            raise UserError(
                f"Polychoric correlations are for ratings of up to {MOST_POINTS} points, unlike "
                f"{words.quoted_listing(fine)}. Choose Pearson correlations, or remove such items."
            )
        codes = np.array([np.searchsorted(np.unique(item), item) for item in items.z.T])
        r = polychoric(codes, items.measures.frequencies, task.part(0.3, 0.9))
    usable = smoothed(r) if options.correlation == "polychoric" else r
    suggested = parallel_analysis(items.r, items.n, context.seed, task)
    extraction = extract(usable, options.factors or min(max(suggested, 1), most), options.method, task)
    return Study(items, usable, usable is not r, suggested, extraction, rotate(extraction.loadings, options.rotation))
