"""The effect in question, as it is estimated by the model and by any refit of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from core import words
from core.analysis import ModelSource
from core.arrays import Ints
from core.errors import UserError
from core.inference.checks.cases import refitted
from core.inference.effects.contrasts import Contrast
from core.inference.probing.fields import EffectName
from core.inference.probing.model import confidence_of
from core.models.base import Model
from core.models.equation import Equation
from core.models.scale import Scale
from core.options.terms import same_term, term_label
from core.stats.estimates import Estimates
from core.stats.resampling import Dfbeta, EffectInfluence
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
    model: ModelSource
    fit: Model
    # On one of the fit's equations.
    contrast: Contrast

    @classmethod
    def each(cls, model: ModelSource, fit: Model) -> Iterator["Effect"]:
        first = fit.equations[0]
        for term in (term for term in fit.design.terms if term not in first.left_out_terms):
            for contrast in Contrast.each(first, term):
                yield from (cls(model, fit, replace(contrast, fit=equation)) for equation in fit.equations)

    @property
    def equation(self) -> Equation:
        return self.contrast.fit

    @property
    def confidence(self) -> float:
        return confidence_of(self.model)

    @property
    def name(self) -> EffectName:
        own = self.equation
        codes = {**self.contrast.codes, **({own.outcome.name: own.versus[0]} if own.versus else {})}
        return EffectName(self.contrast.term, {n: self.fit.design.data[n].levels[code] for n, code in codes.items()})

    @property
    def label(self) -> str:
        levels = map(self.equation.outcome.column.spoken, self.equation.versus or ())
        return self.contrast.label + f", on {' rather than '.join(levels)}" * bool(self.equation.versus)

    @property
    def scale(self) -> Scale:
        return self.equation.scale

    def statement(self, reading: Reading) -> str:
        return self.contrast.statement(self.scale, reading.value, reading.low, reading.high, self.confidence)

    def equation_in(self, fit: Model) -> int | None:
        """None if the fit has lost the outcome's level, or its baseline."""
        return next((place for place, own in enumerate(fit.equations) if own.versus == self.equation.versus), None)

    def reading_in(self, fit: Model | None) -> Reading:
        if fit is None or not fit.has_wald_intervals or (place := self.equation_in(fit)) is None:
            return UNKNOWN
        return Reading.of(self.contrast.estimate(fit.equations[place]), self.confidence)

    @cached_property
    def fitted(self) -> Reading:
        return self.reading_in(self.fit)

    @property
    def refits_quickly(self) -> bool:
        return self.fit.refit_cost < _QUICK_WORK

    @property
    def unit(self) -> str:
        """What is left out. Under frequency weights, the fit has a row of the table once for each of its cases."""
        return "row" if np.all(np.diff(self.fit.design.rows)) else "case"

    def places_of(self, rows: Ints) -> Ints:
        """Among the fit's rows, of the table's. One that is given again stands for another of its cases."""
        rows = np.sort(rows)
        return np.searchsorted(self.fit.design.rows, rows) + np.arange(len(rows)) - np.searchsorted(rows, rows)

    def without_rows(self, rows: Ints, task: Task) -> Model | None:
        return refitted(self.fit, self.fit.design.on_rows(np.delete(self.fit.design.rows, self.places_of(rows))), task)

    def influence_in(self, fit: Model) -> EffectInfluence:
        return fit.effect_influence(self.equation_in(fit) or 0, self.contrast.weights(fit.design))

    def dfbeta(self, fit: Model, task: Task) -> Dfbeta:
        found = self.influence_in(fit).dfbeta(task)
        if self.equation.robust:
            return replace(found, variance_change=2 / len(found.change) - found.change**2 / np.nansum(found.change**2))
        return found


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
