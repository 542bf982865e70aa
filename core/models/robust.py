"""A regression that a few stray rows cannot sway, or one of a quantile."""

from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.arrays import Floats
from core.design.design import Design, usable_outcome
from core.errors import UserError
from core.models.base import Regression
from core.models.scale import Scale
from core.models.single_index import Basis, ScoreInfluence
from core.stats.linear.robust import RobustSolution, m_estimate, quantile_fit
from core.stats.linear.sandwich import root_of
from core.task import Task


@dataclass(frozen=True, eq=False)
class QuantileScale(Scale):
    share: float = 0.5

    @property
    def subject(self) -> str:
        return f"the {self.average} {self.noun}"

    @property
    def average(self) -> str:
        return "median" if self.share == 0.5 else f"{words.percent(self.share, 6)} quantile of"


@dataclass(frozen=True, eq=False)
class RobustFit(Regression):
    method: str
    share: float
    basis: Basis
    solution: RobustSolution
    # Takes the solution's slopes to the coefficients.
    to_coefficients: Floats

    @property
    def converged(self) -> bool:
        return self.solution.converged

    @property
    def refit_cost(self) -> float:
        return 4 * super().refit_cost

    def refit(self, design: Design, task: Task) -> "RobustFit":
        return fit_robust(design, self.outcome.name, self.method, self.share, task)

    def moves(self, slopes: Floats) -> Floats:
        """Rows × these combinations of the solution's slopes: how far one case of each row moves them."""
        return _columns(self.basis) @ (self.solution.bread @ slopes) * self.solution.scores[:, None]

    def effect_influence(self, equation: int, contrast: Floats) -> ScoreInfluence:
        return ScoreInfluence(self.moves((contrast @ self.to_coefficients)[:, None])[:, 0])


def _columns(basis: Basis) -> Floats:
    return np.column_stack([np.ones(len(basis.design.rows)), basis.rows()])


def fit_robust(design: Design, outcome_name: str, method: str, share: float, task: Task) -> RobustFit:
    """`method` is "huber", "bisquare", or "quantile" for the quantile at `share`."""
    outcome, _ = usable_outcome(design, design.data[outcome_name])
    basis = Basis.of(design, task.part(0, 0.1))
    ordinary, unit, centre = basis.least_squares, outcome.usual_spread, float(np.median(outcome.values))
    if ordinary.df < 2:
        raise UserError(
            f"There are too few rows for {words.count(design.width, 'coefficient')}. {design.way_to_shrink()}"
        )
    given, task = (_columns(basis), (outcome.values - centre) / unit, design.frequencies), task.part(0.1, 1)
    found = (
        quantile_fit(*given, share, task) if method == "quantile" else m_estimate(*given, method == "bisquare", task)
    )
    if found is None:
        raise UserError(
            f"About half of the rows or more have exactly the fitted {words.quoted(outcome_name)}, which leaves no "
            "spread to go by. Use linear regression, or an ordinal model if the outcome has few values."
        )
    back = unit * np.column_stack([np.eye(design.width, 1), basis.to_coefficients])
    coefficients = replace(
        ordinary.coefficients(np.eye(ordinary.rank)),
        values=back @ found.slopes + centre * np.eye(design.width)[0],
        root=back @ root_of(found.covariance),
    )
    scale = QuantileScale(outcome.column, share=share) if method == "quantile" else Scale(outcome.column)
    return RobustFit(
        design, outcome, coefficients, scale, method, share, basis, replace(found, scale=unit * found.scale), back
    )
