"""A linear predictor with standard errors. Effects, means and their plots are written once, against this."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.design.design import Design, Frame
from core.design.variable import Variable
from core.models.scale import Scale
from core.options.terms import Term
from core.stats.estimates import Coefficients, Estimates
from core.stats.linear.triangle import inverse_form
from core.task import Task


@dataclass(frozen=True, eq=False)
class Equation:
    """Estimates are on the scale of the linear predictor; `response` takes them to the outcome's own."""

    design: Design
    outcome: Variable
    coefficients: Coefficients
    scale: Scale
    # Where each level of the outcome has an equation: the codes of this one's level, and of the baseline.
    versus: tuple[int, int] | None = field(default=None, kw_only=True)

    @property
    def robust(self) -> bool:
        return bool(self.errors)

    @property
    def errors(self) -> str:
        """What sort the coefficients' errors are, unless they are the model's own."""
        if self.design.serial:
            return "Newey-West, for order in time"
        if self.design.clusters:
            return f"cluster-robust, by {self.design.data[self.design.clusters].noun}"
        return "design-based" if self.design.sample else ""

    @property
    def errors_note(self) -> str:
        return f" Errors are {self.errors}." * self.robust

    def response(self, linear: Floats) -> Floats:
        return linear

    def on_own_scale(self, estimates: Estimates, confidence: float) -> tuple[Floats, Floats, Floats]:
        """The estimates, and the low and high ends of their intervals, on the outcome's scale."""
        middle, one, other = map(self.response, (estimates.value, *estimates.interval(confidence)))
        return middle, np.minimum(one, other), np.maximum(one, other)

    @property
    def of_chances(self) -> bool:
        """Whether the outcome is a yes or a no, or a share of them, which no adjustment can move."""
        return False

    def moved(self, observed: Floats, fitted: Floats, elsewhere: Floats) -> Floats:
        """What rows would have shown had their fitted values been those `elsewhere`."""
        return observed - fitted + elsewhere

    def estimate(self, design_rows: Floats, strict: bool = False) -> Estimates:
        """If `strict`, wholly redundant terms count too, so that a combination with no rows has no estimate."""
        return self.coefficients.combine(design_rows, None if strict else self.left_out_columns)

    def joint_test(self, design_rows: Floats, residual_df: float | None = None) -> tuple[float, int, float]:
        """Wald's F, its df and its p for these combinations all being zero."""
        z, df = self.estimate(design_rows, strict=True).statistic, len(design_rows)
        if np.isnan(z).any():
            return np.nan, df, np.nan
        f = inverse_form(self.coefficients.correlations(design_rows), z) / df
        return f, df, float(special.fdtrc(df, min(residual_df or self.coefficients.df, 1e12), f))

    def linear_predictor(self, frame: Frame, length: int) -> Estimates:
        return self.estimate(self.design.model_matrix(frame, length).T)

    def fitted(self, frame: Frame, length: int, task: Task) -> Floats:
        """Predictions without their errors, on the outcome's scale, for any number of rows."""
        own = self.coefficients
        return self.response(self.design.combined(own.values[None], own.shift, frame, length, task)[0])

    def fitted_rows(self, rows: Ints, task: Task) -> Floats:
        return self.fitted(self.design.frame(rows), len(rows), task)

    @cached_property
    def left_out_terms(self) -> list[Term]:
        """Those that are wholly redundant. The model is read as if they had not been asked for."""
        return [term for term, columns in self.design.term_columns.items() if not self.coefficients.kept[columns].any()]

    @cached_property
    def left_out_columns(self) -> Bools:
        left_out = np.zeros(self.design.width, bool)
        for term in self.left_out_terms:
            left_out[self.design.term_columns[term]] = True
        return left_out

    @cached_property
    def predictors(self) -> list[Variable]:
        """The columns that have a part in the fit."""
        active = {name for term in self.design.terms if term not in self.left_out_terms for name in term}
        return [variable for name, variable in self.design.variables.items() if name in active]
