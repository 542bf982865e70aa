"""One target's predictions for made-up rows, or those of every level of an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Floats
from core.design.design import Design, Frame
from core.design.variable import Variable
from core.errors import UserError
from core.models.base import Model, Predictions
from core.models.scale import Scale
from core.stats.sampling import at_most

_SAMPLED_ROWS = 400


def targets_offered(fit: Model) -> tuple[str, ...]:
    return () if fit.levels else tuple(each.name for each in fit.targets)


@dataclass(frozen=True, eq=False)
class Predictor:
    fit: Model
    confidence: float
    # Which of the fit's predictions are wanted.
    lines: slice

    @classmethod
    def of(cls, fit: Model, target: str | None, confidence: float) -> "Predictor":
        names = targets_offered(fit)
        if len(names) > 1 and target not in (None, *names):
            raise UserError(f"The model does not predict {words.quoted(target or '')}. Choose another under “Predict”.")
        at = names.index(target) if target in names else 0
        return cls(fit, confidence, slice(at, at + 1) if names else slice(None))

    @property
    def design(self) -> Design:
        return self.fit.design

    @property
    def scales(self) -> Sequence[Scale]:
        return self.fit.scales[self.lines]

    @property
    def of_chances(self) -> bool:
        return self.fit.predicts_chances

    @property
    def is_separated(self) -> bool:
        return any(each.coefficients.separation is not None for each in self.fit.equations)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.fit.predictors}

    @cached_property
    def _sample(self) -> tuple[Frame, int]:
        design = self.design
        some = at_most(_SAMPLED_ROWS, design.cases, seed=1)
        if design.frequencies is not None:
            some = np.searchsorted(np.cumsum(design.frequencies), some, "right")
        return design.frame(design.rows[some]), len(some)

    @cached_property
    def usual_predictions(self) -> Floats:
        return self.predict(*self._sample).value

    @cached_property
    def by_importance(self) -> list[str]:
        """The columns, by how much their terms vary the linear predictor from row to row, if there is one."""
        if (slopes := self.fit.slopes) is None:
            return list(self.variables)
        matrix, sizes = self.design.model_matrix(*self._sample), dict.fromkeys(self.design.variables, 0.0)
        for term, columns in self.design.term_columns.items():
            size = float((slopes[self.lines][:, columns] @ matrix[columns]).std(axis=1).max())
            for name in set(term):
                sizes[name] += size
        return sorted((name for name in self.variables if sizes[name]), key=lambda name: -sizes[name])

    def varying_only(self, names: set[str]) -> "Predictor":
        fit = self.fit.narrowed(names)
        return self if fit is self.fit else replace(self, fit=fit)

    @np.errstate(all="ignore")
    def predict(self, frame: Frame, length: int) -> Predictions:
        return self.fit.predictions(frame, length, self.confidence).of_lines(self.lines)
