"""Any model's predictions for made-up rows, in the outcome's own units, with whatever intervals it has."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.glm.multinomial import MultinomialFit
from core.analyses.linear.fit import LinearFit
from core.analyses.mixed.fit import MixedFit
from core.analysis import Model
from core.arrays import Floats
from core.design.design import Design, Frame
from core.design.terms import columns_in
from core.design.variable import Variable
from core.errors import UserError
from core.means.scale import LinkScale, Scale
from core.prediction.model import Equations
from core.probing.model import confidence_of, equations_of, is_at_edge, scale_of
from core.regression.fit import Fit
from core.stats.estimates import Estimates
from core.stats.sampling import at_most
from core.task import Task

_SAMPLED_ROWS = 400


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each array has a line for each of the predictor's `scales`."""

    value: Floats
    # The ends of the interval for the average, and of that for one new row.
    average: tuple[Floats, Floats] | None = None
    one_row: tuple[Floats, Floats] | None = None


@dataclass(frozen=True, eq=False)
class Predictor:
    fit: Fit | Equations
    # One, or one for each level of the outcome.
    scales: list[Scale]
    confidence: float

    @classmethod
    def of(cls, model: Model, fit: Fit | Equations, target: str | None) -> "Predictor":
        if isinstance(fit, MultinomialFit):
            return cls(fit, [fit.scale(level) for level in range(len(fit.levels))], confidence_of(model))
        if isinstance(fit, Fit):
            return cls(fit, [scale_of(fit, model.options)], confidence_of(model))
        names = [outcome.name for outcome in fit.outcomes]
        if len(names) > 1 and target not in (None, *names):
            raise UserError(f"The model does not predict {words.quoted(target or '')}. Choose another under “Predict”.")
        at = names.index(target) if target in names else 0
        column, own = fit.outcomes[at], slice(at, at + 1)
        event = column.name.removeprefix("Chance ") if column.name.startswith("Chance ") else f"of {column.noun}"
        scale = LinkScale(column, event=event) if fit.of_chances else Scale(column)
        return cls(replace(fit, outcomes=(column,), intercepts=fit.intercepts[own], slopes=fit.slopes[own]), [scale], 0)

    @property
    def design(self) -> Design:
        return self.fit.design

    @property
    def of_chances(self) -> bool:
        return self.fit.of_chances or isinstance(self.fit, MultinomialFit)

    @property
    def runs_away(self) -> bool:
        """Whether it tells some rows for certain. Predictions there tend to a limit, but have no interval."""
        return isinstance(self.fit, Fit) and self.fit.coefficients.runaway is not None

    @cached_property
    def variables(self) -> dict[str, Variable]:
        used = self.fit.predictors if isinstance(self.fit, Fit) else self.design.variables.values()
        return {variable.name: variable for variable in used}

    @cached_property
    def _sample(self) -> tuple[Frame, int]:
        rows = self.design.rows[at_most(_SAMPLED_ROWS, len(self.design.rows), seed=1)]
        return self.design.frame(rows), len(rows)

    @cached_property
    def usual_predictions(self) -> Floats:
        return self.predict(*self._sample).value

    @cached_property
    def by_importance(self) -> list[str]:
        """The columns, by how much their terms vary the linear predictor from row to row."""
        fit = self.fit
        if isinstance(fit, Equations):
            slopes = np.pad(fit.slopes, ((0, 0), (1, 0)))
        else:
            slopes = np.array([each.values for each in equations_of(fit)])
        lines, sizes = self.design.lines(*self._sample), dict.fromkeys(self.design.variables, 0.0)
        for term, columns in self.design.term_columns.items():
            size = float((slopes[:, columns] @ lines[columns]).std(axis=1).max())
            for name in set(term):
                sizes[name] += size
        return sorted((name for name in self.variables if sizes[name]), key=lambda name: -sizes[name])

    def varying_only(self, names: set[str]) -> "Predictor":
        """With other plain numbers folded into the intercept, so that thousands of columns do not slow a drag."""
        fit, design = self.fit, self.design
        if not isinstance(fit, Equations):
            return self
        names = names.union(columns_in(tuple(term for term in design.terms if len(term) > 1)))
        held = [term for term in design.terms if term[0] not in names and not design.variables[term[0]].is_category]
        folded, typical = design.columns_of(held) - 1, np.array([design.variables[name].typical for (name,) in held])
        terms = set(design.terms).difference(held)
        smaller = replace(
            fit,
            design=replace(fit.design, terms=tuple(term for term in design.terms if term in terms)),
            intercepts=fit.intercepts + fit.slopes[:, folded] @ typical,
            slopes=np.delete(fit.slopes, folded, axis=1),
        )
        return replace(self, fit=smaller)

    @np.errstate(all="ignore")
    def predict(self, frame: Frame, length: int) -> Predictions:
        fit = self.fit
        if isinstance(fit, Equations) or is_at_edge(fit):
            return Predictions(np.atleast_2d(fit.fitted(frame, length, Task())))
        if isinstance(fit, MultinomialFit):
            unknown = fit.unknown(fit.design.lines(frame, length).T)
            return Predictions(fit.chances(frame, length, Task()) + unknown, self._back(fit.log_odds(frame, length))[1])
        found, scatter = fit.predict(frame, length), self._scatter(frame, length)
        one_row = None if scatter is None else self._back([replace(found, se=np.sqrt(found.se**2 + scatter))])[1]
        value, average = self._back([found])
        if self.runs_away:
            rows = fit.design.lines(frame, length).T
            value = fit.response(
                replace(fit.coefficients, runaway=None).combine(rows, fit.left_out_columns).value[None]
            )
        return Predictions(value, average, one_row)

    def _back(self, found: list[Estimates]) -> tuple[Floats, tuple[Floats, Floats]]:
        each = zip(self.scales, found, strict=True)
        ends = np.array([scale.with_interval(own.value, *own.interval(self.confidence)) for scale, own in each])
        return ends[:, 0], (ends[:, 1], ends[:, 2])

    def _scatter(self, frame: Frame, length: int) -> Floats | float | None:
        """The variance of one new row. Weights and robust errors both mean that rows have no one variance."""
        fit = self.fit
        if isinstance(fit, LinearFit) and not (fit.weights or fit.robust):
            return fit.solution.sigma**2
        if isinstance(fit, MixedFit) and not fit.fixed.weights:
            groups = (fit.added_variance(place, each.lines(frame, length)) for place, each in enumerate(fit.random))
            return fit.sigma**2 + sum(groups, np.zeros(length))
        return None
