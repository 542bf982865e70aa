"""The effect in question, as it is estimated by the model and by any refit of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from core import words
from core.analyses.glm.fit import GlmFit
from core.analyses.glm.multinomial import MultinomialFit
from core.analyses.linear.fit import LinearFit
from core.analyses.mixed.fit import MixedFit
from core.analysis import Model
from core.arrays import Floats, Ints
from core.design.design import Design
from core.design.terms import same_term, term_label
from core.errors import UserError
from core.means.scale import Scale
from core.probing.fields import EffectName
from core.probing.model import confidence_of, equations_of, is_at_edge, scale_of
from core.regression.contrasts import Contrast
from core.regression.fit import Fit
from core.stats.estimates import Estimates
from core.stats.families import Gaussian, Observed
from core.stats.likelihoods import Generalized, Likelihood
from core.stats.links import LINKS
from core.stats.mixed.pulls import GroupedModel
from core.stats.resampling import Pulls
from core.stats.row_pulls import RowModel
from core.task import Task

_MOST_TRIED = 50
# Rows times coefficients, for a linear model. Past this a refit takes long enough to be rationed.
_QUICK_WORK = 3e6


@dataclass(frozen=True)
class Reading:
    """An estimate on the scale of the linear predictor."""

    value: float
    se: float
    low: float
    high: float
    p: float

    @classmethod
    def of(cls, found: Estimates, confidence: float) -> "Reading":
        return cls(*(float(each[0]) for each in (found.value, found.se, *found.interval(confidence), found.p)))

    @property
    def known(self) -> bool:
        return bool(np.isfinite([self.value, self.low, self.high]).all() and self.low < self.high)

    @property
    def direction(self) -> int:
        """Zero if the interval leaves it open."""
        return (self.low > 0) - (self.high < 0)


UNKNOWN = Reading(*[np.nan] * 5)


@dataclass(frozen=True, eq=False)
class Effect:
    model: Model
    contrast: Contrast
    # For an outcome of several categories, the code of the one that is compared with the baseline.
    level: int | None

    @classmethod
    def each(cls, model: Model, fit: Fit) -> Iterator["Effect"]:
        levels = fit.outcome.model_codes[1:].tolist() if isinstance(fit, MultinomialFit) else [None]
        for term in (term for term in fit.design.terms if term not in fit.left_out_terms):
            yield from (cls(model, contrast, level) for contrast in Contrast.each(fit, term) for level in levels)

    @property
    def fit(self) -> Fit:
        return self.contrast.fit

    @property
    def confidence(self) -> float:
        return confidence_of(self.model)

    @property
    def name(self) -> EffectName:
        codes = {**self.contrast.codes, **({} if self.level is None else {self.fit.outcome.name: self.level})}
        return EffectName(self.contrast.term, {n: self.fit.design.data[n].levels[code] for n, code in codes.items()})

    @property
    def _outcome_levels(self) -> str:
        outcome = self.fit.outcome
        return f"{outcome.column.spoken(self.level or 0)} rather than {outcome.column.spoken(outcome.model_codes[0])}"

    @property
    def label(self) -> str:
        return self.contrast.label + ("" if self.level is None else f", on {self._outcome_levels}")

    @cached_property
    def scale(self) -> Scale:
        if isinstance(self.fit, MultinomialFit):
            return replace(self.fit.scale(0), event=f"that {self.fit.outcome.name} is {self._outcome_levels}")
        return scale_of(self.fit, self.model.options)

    def statement(self, reading: Reading) -> str:
        return self.contrast.statement(self.scale, reading.value, reading.low, reading.high, self.confidence)

    def equation_in(self, fit: Fit) -> int | None:
        """None if the fit has lost the outcome's level, or its baseline."""
        if not isinstance(fit, MultinomialFit):
            return 0
        baseline, *others = fit.outcome.model_codes.tolist()
        return (
            others.index(self.level) if baseline == self.fit.outcome.model_codes[0] and self.level in others else None
        )

    def estimates_in(self, fit: Fit) -> Estimates:
        if (equation := self.equation_in(fit)) is None:
            return Estimates(np.array([np.nan]), np.array([np.nan]), np.inf)
        return equations_of(fit)[equation].combine(self.contrast.weights(fit.design)[None], fit.left_out_columns)

    def reading_in(self, fit: Fit | None) -> Reading:
        return UNKNOWN if fit is None or is_at_edge(fit) else Reading.of(self.estimates_in(fit), self.confidence)

    @cached_property
    def fitted(self) -> Reading:
        return self.reading_in(self.fit)

    @property
    def refits_quickly(self) -> bool:
        fit = self.fit
        size = sum(len(each.values) for each in equations_of(fit))
        crossed = len(fit.solution.best.products.tail) ** 3 / 50 if isinstance(fit, MixedFit) else 0
        work = len(fit.design.rows) * (size + size**2 / 100) * (1 if isinstance(fit, LinearFit) else 5)
        return work + crossed < _QUICK_WORK

    @cached_property
    def cases(self) -> Floats | None:
        """The weights of a table of counts: each row is one outcome, and says how many cases had it."""
        fit = self.fit
        if not (isinstance(fit, MultinomialFit) or (isinstance(fit, GlmFit) and fit.single_trials)):
            return None
        weights = fit.design.data[fit.options.weights].values[fit.design.rows] if fit.options.weights else np.ones(1)
        return weights if 1 < weights.max() < 1e12 and not np.any(weights % 1) else None

    def refit(self, design: Design, task: Task) -> Fit | None:
        try:
            return self.fit.refit(design, task)
        except UserError:
            return None

    def without_rows(self, rows: Ints, task: Task) -> Fit | None:
        """`rows` are the table's."""
        kept = np.ones(len(self.fit.design.data), bool)
        kept[rows] = False
        return self.refit(self.fit.design.on_rows(self.fit.design.rows[kept[self.fit.design.rows]]), task)

    def pulls(self, fit: Fit, task: Task) -> Pulls:
        if isinstance(fit, MixedFit):
            return self.grouped_model(fit).pulls(task)
        pulls = self.row_model(fit).pulls(task)
        if fit.robust:
            return replace(pulls, widening=2 / len(pulls.change) - pulls.change**2 / np.nansum(pulls.change**2))
        return pulls

    def grouped_model(self, fit: MixedFit) -> GroupedModel:
        weights = fit.fixed.relative_weights
        contrast = fit.unit * self.contrast.weights(fit.design) @ fit.fixed.ordinary.inverse
        return GroupedModel(
            fit.solution, fit.fixed.columns, np.ones(len(fit.design.rows)) if weights is None else weights, contrast
        )

    def row_model(self, fit: Fit) -> RowModel:
        design, slopes = fit.design, np.array([each.values for each in equations_of(fit)])
        likelihood: Likelihood
        root: Floats
        if isinstance(fit, LinearFit):
            seen = Observed(fit.outcome.values, fit.weights.values if fit.weights else np.ones(len(design.rows)))
            likelihood, basis = Generalized(Gaussian(), LINKS["identity"], seen), fit.solution
            root, dispersion = np.eye(basis.rank), basis.sigma**2
        else:
            assert isinstance(fit, GlmFit | MultinomialFit)
            likelihood, basis = fit.problem.likelihood, fit.problem.basis
            root, dispersion = fit.optimum.root_and_runaway[0], fit.dispersion
        contrast = np.zeros(slopes.shape)
        contrast[self.equation_in(fit)] = self.contrast.weights(design)
        return RowModel(basis, likelihood, slopes, root, contrast, dispersion, fit.coefficients.df)


def chosen(effects: list[Effect], wanted: EffectName | None, title: str) -> Effect:
    """The first that fits the name and can be estimated."""
    if wanted is not None:
        effects = [each for each in effects if same_term(each.contrast.term, wanted.term)]
        effects = [each for each in effects if wanted.levels.items() <= each.name.levels.items()]
        if not effects:
            name = ": ".join([term_label(wanted.term), *wanted.levels.values()])
            raise UserError(f"{title} has no effect {words.quoted(name)}. Choose another under “Effect”.")
    if found := next((each for each in islice(effects, _MOST_TRIED) if each.fitted.known), None):
        return found
    what = words.quoted(effects[0].label) if wanted else "any effect"
    raise UserError(
        f"{title} gives no estimate with an interval for {what}, so there is no conclusion to check. See its warnings."
    )
