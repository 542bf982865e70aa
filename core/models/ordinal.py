"""An outcome of ordered categories: each term moves the odds of a higher one alike at every threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.design.design import Design, Frame
from core.errors import UserError
from core.models.base import Likelihood, OutcomeKind, Predictions
from core.models.multinomial import MOST_CATEGORIES, outcome_levels
from core.models.outcome import counted_cases, indicator, prior_weights
from core.models.scale import LinkScale, RatioScale, chance_scale
from core.models.single_index import Basis, SingleIndexFit
from core.stats.estimates import Coefficients, Estimates
from core.stats.glm.cumulative_logit import CumulativeLogit
from core.stats.linear.blocks import repeated
from core.stats.newton_raphson import maximise, score_statistic
from core.task import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class OrdinalFit(SingleIndexFit):
    objective: CumulativeLogit
    weights: str | None

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "ordered"

    @cached_property
    def levels(self) -> Sequence[str]:
        return [self.outcome.column.levels[code] for code in self.outcome.codes]

    @cached_property
    def targets(self) -> Sequence[Column]:
        return [indicator(self.outcome.column, code) for code in self.outcome.codes]

    @cached_property
    def scales(self) -> Sequence[LinkScale]:
        return [chance_scale(self.outcome.column, level) for level in self.levels]

    @property
    def effect_scale(self) -> RatioScale:
        column = self.outcome.column
        return RatioScale(column, 1, "Odds ratio", "log-odds", f"the odds of a higher {column.noun} are")

    @property
    def weight_columns(self) -> tuple[str, ...]:
        return (self.weights,) if self.weights else ()

    @property
    def case_counts(self) -> Floats | None:
        return counted_cases(self.design.data, self.design.rows, self.weights)

    def unweighted(self) -> "OrdinalFit":
        return replace(self, weights=None)

    @property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.log_likelihood, len(self.null), ("probability", self.weights, None))

    def refit(self, design: Design, task: Task) -> "OrdinalFit":
        return fit_ordinal(design, self.outcome.column, self.weights, task)

    def refit_filled(self, design: Design, task: Task) -> "OrdinalFit":
        return fit_ordinal(design, as_levels(design.data[self.outcome.name], design.rows), self.weights, task)

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        thresholds = np.r_[-np.inf, self.maximum.values[: len(self.levels) - 1], np.inf][:, None]
        logits = thresholds - self.index(frame, length, task)
        return special.expit(logits[1:]) * special.expit(-logits[:-1]) * -np.expm1(-np.diff(thresholds, axis=0))

    @cached_property
    def above_thresholds(self) -> Sequence[Coefficients]:
        """For each threshold, those of the log-odds of a level above it."""
        return [self.with_intercept(-weights) for weights in np.eye(len(self.levels) - 1)]

    @np.errstate(divide="ignore", invalid="ignore")
    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        """Each level's interval is on its own log-odds, by the delta method."""
        rows, each = self.design.model_matrix(frame, length).T, self.above_thresholds
        chances, found = self.predict(frame, length, Task()), []
        # A level's chance is that of being above the threshold below it, less that of being above the next.
        slopes = np.zeros((len(each) + 2, length, each[0].root.shape[1]))
        for threshold, own in enumerate(each):
            logit = own.combine(rows, self.equations[0].left_out_columns).value
            slopes[threshold + 1] = (special.expit(logit) * special.expit(-logit))[:, None] * (
                own.shifted(rows) @ own.root
            )
        for chance, se in zip(chances, np.linalg.norm(np.diff(slopes, axis=0), axis=2), strict=True):
            found.append(Estimates(special.logit(chance), se / chance / (1 - chance), self.df))
        known = replace(each[0], separation=None).combine(rows, self.equations[0].left_out_columns).value
        return replace(Predictions.of(self.scales, found, confidence), value=chances + 0 * known)

    def proportional_odds(self, columns: Sequence[np.ndarray]) -> list[tuple[float, int]]:
        """For each set of the design's columns, the score test that their slopes are the same at every threshold."""
        score = self.objective.free_derivatives(self.maximum.values)[1]
        information = self.objective.free_expected_information(self.maximum.values)
        later = np.eye(len(self.levels) - 1)[:, 1:]
        tested = (np.kron(later, np.pad(self.basis.spanning(own), ((1, 0), (0, 0)))) for own in columns)
        return [score_statistic(score, information, self.objective.parallel, own) for own in tested]


def fit_ordinal(design: Design, column: Column, weights_name: str | None, task: Task) -> OrdinalFit:
    """`column` is a category whose levels run from the lowest to the highest."""
    outcome = outcome_levels(design, column, None)
    weights, basis = prior_weights(design.data, design.rows, weights_name), Basis.of(design, task.part(0, 0.2))
    weights = repeated(weights, design.multiplicities)
    objective = CumulativeLogit.of(basis.rows(), np.searchsorted(outcome.codes, outcome.values), weights)
    unit = float(weights.mean())
    maximum = maximise(objective.derivatives, objective.null, unit, task.part(0.2, 1))
    return OrdinalFit(
        design=design,
        outcome=outcome,
        basis=basis,
        objective=objective,
        null=objective.null,
        maximum=maximum,
        unit=unit,
        weights=weights_name,
    )


def as_levels(column: Column, rows: Ints) -> Column:
    """A number's values in these rows become its levels."""
    if column.kind is Kind.NUMBER:
        scores = np.unique(column.values[rows])
        if len(scores) > MOST_CATEGORIES:
            raise UserError(
                f"{words.quoted(column.name)} has {words.whole(len(scores))} different values, and the limit is "
                f"{MOST_CATEGORIES}. Put them in bins, or use linear regression."
            )
        codes = np.where(np.isin(column.values, scores), np.searchsorted(scores, column.values), -1).astype(np.int32)
        levels = tuple(f"{score:.15g}" for score in scores)
        column = column.changed(kind=Kind.CATEGORY, values=codes, levels=levels, ordered=True)
    return column
