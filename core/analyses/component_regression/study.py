"""The components, and how well each number of them predicts rows that are held out."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core import words
from core.analyses.component_regression.options import ComponentOptions
from core.arrays import Floats, Ints
from core.data.column import Column
from core.design.wide import WideDesign
from core.errors import UserError
from core.models.regularized import RegularizedFit
from core.stats.penalized import latent
from core.stats.penalized.folds import ValidationCurve
from core.task import Task

_MOST_LEFT_OUT = 10_000


def dealt(options: ComponentOptions, design: WideDesign, seed: int) -> tuple[WideDesign, Ints]:
    one_by_one, count = options.validation == "leave_one_out", design.cases
    if one_by_one and count > _MOST_LEFT_OUT:
        raise UserError(
            f"Leaving out one row at a time is for up to {words.whole(_MOST_LEFT_OUT)} rows. Cross-validate in folds."
        )
    return design.dealt(count if one_by_one else options.folds, seed)


@dataclass(frozen=True, eq=False)
class Study:
    design: WideDesign
    seed: int
    outcomes: tuple[Column, ...]
    centre: Floats
    spread: Floats
    y_mean: Floats
    y_variance: Floats
    found: latent.LatentComponents
    # Mean squared errors on held-out rows: a line for each outcome, from no components up.
    errors: Floats
    # Of all outcomes together, each as a share of its variance.
    curve: ValidationCurve

    @classmethod
    def of(cls, options: ComponentOptions, design: WideDesign, seed: int, task: Task) -> "Study":
        outcomes, count = tuple(design.data[name] for name in dict.fromkeys(options.outcomes)), design.cases
        split, each = dealt(options, design, seed)
        folds = split.squares(split.training(outcomes, task), each, task.part(0, 0.5))
        whole, extract = folds.whole, latent.pls_components if options.method == "pls" else latent.pcr_components
        found = extract(whole, min(options.most_tried, len(whole.spread), count - 1), task)
        if not (most := len(found.variances)):
            names = words.quoted_listing(options.outcomes)
            raise UserError(f"No column has any straight-line relation with {names}. Choose other columns.")
        totals = np.empty((len(folds.sizes), len(outcomes), most + 1))
        for fold, (rest, score) in enumerate(folds.splits(task)):
            task.progress(0.5 + 0.5 * fold / len(totals))
            own = extract(rest, min(most, rest.count - 1), task)
            for place, mean in enumerate(rest.y_mean):
                totals[fold, place] = score(*rest.unscaled(mean, own.slopes(place, most)), place)
        units = np.where(whole.y_variance > 0, whole.y_variance, 1)[:, None]
        curve, errors = ValidationCurve.of((totals / units).mean(axis=1), folds.sizes), totals.sum(axis=0) / count
        return cls(
            design, seed, outcomes, whole.centre, whole.spread, whole.y_mean, whole.y_variance, found, errors, curve
        )

    def count(self, options: ComponentOptions) -> int:
        return min(options.components or self.curve.choice(options.choose == "one_se", 1), len(self.found.variances))

    def fit(self, options: ComponentOptions) -> RegularizedFit:
        count, refit = self.count(options), partial(_refit, options, self.seed)
        slopes = self.found.y_loadings[:count].T @ self.found.weights[:count] / self.spread
        intercepts = self.y_mean - slopes @ self.centre
        return RegularizedFit(self.design, self.outcomes, intercepts, slopes, refit, options.components is not None)

    def scores(self, component: int, task: Task) -> Floats:
        design, weights = self.design, self.found.weights[component] / self.spread
        blocks = design.blocks(design.frame(design.rows), len(design.rows), task)
        scores = np.concatenate([weights @ lines for _, lines in blocks]) - weights @ self.centre
        # As in R, whose standard deviations divide by one less than the rows.
        return scores * np.sqrt(1 - 1 / design.cases)

    @property
    def shares(self) -> Floats:
        """Of the predictors' variation, for each component."""
        return np.sum(self.found.loadings**2, axis=1) * self.found.variances / np.isfinite(self.spread).sum()


def _refit(options: ComponentOptions, seed: int, design: WideDesign, task: Task) -> RegularizedFit:
    return Study.of(options, design, seed, task).fit(options)
