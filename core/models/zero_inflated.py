"""A count that is zero for some rows whatever happens, and Poisson or negative binomial for the rest."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.design.design import Design, Frame
from core.errors import UserError
from core.models.base import Likelihood, OutcomeKind, Predictions, Regression
from core.models.equation import Equation
from core.models.scale import LinkScale, rate_column
from core.options.terms import Terms
from core.stats.estimates import Coefficients, Estimates
from core.stats.glm.links import LINKS
from core.stats.glm.zero_inflation import derivatives, spread_score
from core.stats.newton_raphson import maximise
from core.task import Task

_MOST_COEFFICIENTS, _MANY_ROWS = 200, 2000


@dataclass(frozen=True, eq=False)
class ZeroInflated(Regression):
    """Its equation is that of the count, and its predictions are the mean of all rows, excess zeros included."""

    zeros: Equation
    # Of the negative binomial. It is infinite for the Poisson, and None if that was asked for.
    shape: float | None
    per: str | None
    log_likelihood: float

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "count"

    @property
    def exposure(self) -> str | None:
        return self.per

    @property
    def likelihood(self) -> Likelihood:
        size = self.design.width + self.zeros.design.width + (self.shape is not None)
        return Likelihood(self.log_likelihood, size, ("zero_inflated", None))

    def response(self, linear: Floats) -> Floats:
        return np.exp(linear)

    def excess(self, frame: Frame, length: int) -> Floats:
        return special.expit(self.zeros.fitted(frame, length, Task()))

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        counts = self.fitted(frame, length, task)[None] * (1 - self.excess(frame, length))
        return counts * (frame[self.per] if self.per else 1)

    def residuals(self, task: Task) -> Floats:
        fitted = self.predict_rows(self.design.rows, task)[0]
        return (self.outcome.values - fitted) / np.sqrt(fitted)

    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        count, zeros, excess = (
            self.design.model_matrix(frame, length),
            self.zeros.design.model_matrix(frame, length),
            self.excess(frame, length),
        )
        root = count.T @ self.coefficients.root - (excess * zeros).T @ self.zeros.coefficients.root
        log = Estimates(self.coefficients.values @ count + np.log1p(-excess), np.linalg.norm(root, axis=1), np.inf)
        return Predictions.of(self.scales, [log], confidence)

    def refit(self, design: Design, task: Task) -> "ZeroInflated":
        terms = tuple(term for term in self.zeros.design.terms if term in design.terms)
        return fit_zero_inflated(design, terms, self.outcome.name, self.per, self.shape is not None, task)


def _orthonormal(design: Design, weights: Floats) -> tuple[Floats, Floats]:
    """Its columns made so, and what takes their coefficients back."""
    design.check()
    if design.width > min(_MOST_COEFFICIENTS, design.cases / 3):
        raise UserError(f"There are too many coefficients for these rows. {design.way_to_shrink()}")
    x = design.model_matrix(design.frame(design.rows), len(design.rows))
    triangle = np.linalg.qr((x * np.sqrt(weights / weights.sum())).T, "r")
    if len(triangle) < len(x) or np.any(np.abs(np.diag(triangle)) < 1e-9 * np.linalg.norm(triangle, axis=0)):
        raise UserError(f"One of {words.quoted_listing(design.variables)} follows from the others. Remove it.")
    back = np.linalg.inv(triangle)
    return back.T @ x, back


def fit_zero_inflated(
    design: Design, zero_terms: Terms, name: str, exposure: str | None, is_spread: bool, task: Task
) -> ZeroInflated:
    outcome, of_zeros = design.variable(design.data[name]), replace(design, terms=zero_terms)
    y, sizes = outcome.values, design.data[exposure].values[design.rows] if exposure else np.ones(len(design.rows))
    if y.min() < 0 or np.any(y % 1) or not y.any():
        raise UserError(
            f"{words.quoted(name)} must be a count: whole numbers from 0 up, not all 0. Choose another outcome."
        )
    if y.min() > 0:
        raise UserError(f"{words.quoted(name)} is never zero. Use “Explain a count” instead.")
    if sizes.min() <= 0:
        raise UserError(f"{words.quoted(exposure or '')} must be above zero. Filter out the rows where it is not.")
    weights = np.ones(len(y)) if design.frequencies is None else design.frequencies
    (x, back), (z, zeros_back) = _orthonormal(design, weights), _orthonormal(of_zeros, weights)
    start = np.zeros(len(x) + len(z))
    start[[0, len(x)]] = np.log(weights @ y / ((weights * sizes) @ (y > 0))) / x[0, 0], -1 / z[0, 0]
    offset = np.log(sizes)
    found = maximise(partial(derivatives, y, weights, offset, [x, z]), start, 1, task.part(0, 0.5))
    shape = np.inf if is_spread else None
    # With no extra spread the search would crawl towards an infinite shape. Few rows may have a second maximum.
    can_skip = found.converged and len(y) >= _MANY_ROWS
    if is_spread and not (can_skip and spread_score(y, weights, offset, [x, z], found.values) <= 0):
        both = partial(derivatives, y, weights, offset, [x, z, np.ones((1, len(y)))])
        wider = maximise(both, np.append(start, 0), 1, task.part(0.5, 1))
        if wider.converged and not wider.log_likelihood < found.log_likelihood + 1e-4:
            found, shape = wider, float(np.exp(wider.values[-1]))
    root, flat = found.root_and_separation
    if not found.converged or np.abs(flat[: len(x)]).max(initial=0) > 1e-3:
        raise UserError(
            f"The data cannot support this model of {words.quoted(name)}. Remove some terms, or use “Explain a count”."
        )

    def coefficients(part: slice, to: Floats) -> Coefficients:
        return Coefficients(
            to @ found.values[part],
            to @ root[part],
            np.zeros(len(to)),
            np.ones(len(to), bool),
            np.zeros((len(to), 0)),
            np.inf,
        )

    odds = LinkScale(outcome.column, 1, LINKS["logit"], "of an excess zero")
    zeros = Equation(of_zeros, outcome, coefficients(slice(len(x), len(x) + len(z)), zeros_back), odds)
    scale = LinkScale(outcome.column, 1, LINKS["log"], ratio_name="Rate ratio")
    if exposure:
        scale = replace(scale, modelled=rate_column(outcome.column, design.data[exposure]), counted=outcome.column.noun)
    return ZeroInflated(
        design, outcome, coefficients(slice(len(x)), back), scale, zeros, shape, exposure, found.log_likelihood
    )
