"""A generalized linear fit, from its start to its residuals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from core.arrays import Bools, Floats
from core.stats.glm.boundary import BoundedProblem, has_boundary
from core.stats.glm.families import Binomial, NegativeBinomial
from core.stats.glm.irls import Optimum, Point, Problem
from core.stats.glm.likelihoods import Generalized
from core.stats.linear.blocks import BlockedMatrix, repeated
from core.stats.linear.influence import Influence
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

_MOST_SHAPES = 50


def starting_values(
    matrix: BlockedMatrix, model: Generalized, task: Task, among: Bools | bool = True
) -> tuple[LeastSquares, Floats]:
    """Least squares on the link's scale. It finds redundant columns, and effects to start from."""
    seen, link = model.seen, model.link
    mean = model.distribution.start(seen)
    linear = link.linear(mean)
    slopes = link.slope(linear, mean)
    working = linear + (seen.y - mean) / slopes - (0 if seen.offset is None else seen.offset)
    weights = among * seen.weights * slopes**2 / model.distribution.variance(mean)
    basis = LeastSquares.solve(matrix, working, weights, task)
    return basis, basis.effects_of(basis.coefficients(np.eye(basis.rank)).values)


def _null_fit(model: Generalized, task: Task) -> tuple[float, float]:
    """The intercept of the model that has nothing else, and its deviance. An offset implies the log link."""
    seen = model.seen
    sizes = np.ones(len(seen.y)) if seen.offset is None else np.exp(seen.offset)
    weights = seen.totals
    for _ in range(_MOST_SHAPES):
        task.check()
        mean = sizes * (rate := weights @ seen.y / (weights @ sizes))
        if seen.offset is None:
            break
        weights, before = seen.totals * mean / model.distribution.variance(mean), weights
        if np.allclose(weights, before, rtol=1e-8, atol=0):
            break
    return float(model.link.linear(np.array(rate))), float(seen.totals @ model.distribution.deviances(seen.y, mean))


def _nearest_to(level: float, basis: LeastSquares, rows: int, task: Task) -> Floats:
    found = LeastSquares.solve(basis.triangle.matrix, np.full(rows, level), None, task)
    return basis.effects_of(found.coefficients(np.eye(found.rank)).values)


def _with_likeliest_shape(problem: Problem, point: Point, task: Task) -> tuple[Problem, Optimum]:
    """A negative binomial's shape and its effects, each fitted in turn until neither moves."""
    model, shape, effects = problem.likelihood, 0.0, point.effects
    assert isinstance(model, Generalized)
    for turn in range(_MOST_SHAPES):
        part = task.part(1 - 0.6**turn, 1 - 0.6 ** (turn + 1))
        distribution = NegativeBinomial.maximum_likelihood(
            model.seen, model.mean(problem.linear(effects, part.part(0, 0.1))[0])
        )
        problem = replace(problem, likelihood=replace(model, distribution=distribution))
        optimum = problem.minimise(problem.at(effects, part.part(0.1, 0.3)), part.part(0.3, 1))
        # The variance depends on its reciprocal, which is what the data can fix.
        if optimum.status == "not_converged" or (
            shape and abs(1 / shape - 1 / distribution.shape) < 1e-7 / shape + 1e-10
        ):
            return problem, optimum
        shape, effects = distribution.shape, optimum.point.effects
    return problem, replace(optimum, status="not_converged")


@dataclass(frozen=True, eq=False)
class RowFit:
    """A fit's values in each row, for one of its cases."""

    model: Generalized
    # With any offset.
    linear: Floats
    mean: Floats
    pearson: Floats
    working_weights: Floats

    @classmethod
    def of(cls, model: Generalized, linear: Floats) -> "RowFit":
        seen, mean = model.seen, model.mean(linear)
        linear = linear if seen.offset is None else linear + seen.offset
        with np.errstate(all="ignore"):
            _, errors, slopes, variances = model.parts(model.held(linear), seen.y)
            precision = np.sqrt(seen.weights / variances)
            return cls(model, linear, mean, errors * precision, (slopes * precision) ** 2)

    @property
    def chi_square(self) -> float:
        return float(self.pearson @ repeated(self.pearson, self.model.seen.frequencies))

    @property
    def certain(self) -> Bools:
        """The rows that the fit has put at the limit of what their outcome can be."""
        y = self.model.seen.y
        return ((y == 0) | (y == 1) & isinstance(self.model.distribution, Binomial)) & (np.abs(y - self.mean) < 1e-6)

    def deviance_residuals(self) -> Floats:
        seen = self.model.seen
        with np.errstate(all="ignore"):
            deviances = seen.weights * self.model.parts(self.linear, seen.y)[0]
            return np.sign(self.pearson) * np.sqrt(np.maximum(deviances, 0))

    def quantile_residuals(self, dispersion: float, seed: int) -> Floats:
        """Dunn and Smyth's: where each value falls in its fitted distribution, at random within a count's step."""
        under, upto = self.model.distribution.cdf(self.model.seen, self.mean, dispersion)
        share = under + (upto - under) * np.random.default_rng(abs(seed)).random(len(under))
        return special.ndtri(np.clip(share, 1e-16, 1 - 1e-16))

    def influence(self, matrix: BlockedMatrix, dispersion: float, task: Task) -> Influence:
        """That of the last least-squares step, whose weighted residuals are Pearson's."""
        weights = np.maximum(self.working_weights, 1e-12 * self.working_weights.mean())
        # A row whose weight is raised keeps its own score.
        working = self.pearson * np.sqrt(self.working_weights) / weights
        solution = LeastSquares.solve(matrix, working, weights, task.part(0, 0.5))
        influence = Influence.of(solution, working, weights, task.part(0.5, 1))
        return replace(influence, residuals=working, sigma=np.sqrt(dispersion))


@dataclass(frozen=True, eq=False)
class GlmSolution:
    problem: Problem
    optimum: Optimum
    rows: RowFit
    # The effects of the model with no terms.
    null: Floats
    # Of the model with an intercept alone.
    null_deviance: float


def solve(
    basis: LeastSquares, start: Floats, model: Generalized, firth: bool, intercept: bool, task: Task
) -> GlmSolution:
    """`basis` and `start` are from `starting_values`."""
    found = _solve(basis, start, model, firth, intercept, task.part(0, 0.9))
    if found.optimum.status == "separated" and np.mean(certain := found.rows.certain) < 0.5:
        # A row very far out along a column also leaves that column with next to no information, on its own scale.
        # But then the other rows still fix every coefficient.
        without, start = starting_values(basis.triangle.matrix, model, task.part(0.9, 0.92), ~certain)
        if without.rank == basis.rank:
            return _solve(without, start, model, firth, intercept, task.part(0.92, 1))
    return found


def _solve(
    basis: LeastSquares, start: Floats, model: Generalized, firth: bool, intercept: bool, task: Task
) -> GlmSolution:
    level, null_deviance = _null_fit(model, task.part(0, 0.02))
    null = basis.effects_of(level * np.eye(basis.triangle.matrix.width)[0]) if intercept else np.zeros(basis.rank)
    kind = BoundedProblem if has_boundary(model) else Problem
    problem = kind(basis, model, model.unit(null_deviance), model.distribution.discrete, firth)
    point = problem.at(start, task.part(0.02, 0.2))
    if not point.deviance < null_deviance:
        # Without an intercept, effects of zero may be impossible. The fit nearest to a constant seldom is.
        starts = [null] if intercept else [null, _nearest_to(level, basis, len(model.seen.y), task.part(0.2, 0.2))]
        others = (problem.at(each, task.part(0.2, 0.25)) for each in starts)
        point = min(*others, point, key=lambda each: each.deviance)
    if not model.distribution.discrete:
        problem = replace(problem, unit=model.unit(point.deviance + 1e-12 * null_deviance))
    if isinstance(model.distribution, NegativeBinomial) and np.isfinite(point.deviance):
        problem, optimum = _with_likeliest_shape(problem, point, task.part(0.25, 0.9))
        assert isinstance(problem.likelihood, Generalized)
        model = problem.likelihood
        null_deviance = _null_fit(model, task.part(0.9, 0.92))[1]
    else:
        optimum = problem.minimise(point, task.part(0.25, 0.92))
    rows = RowFit.of(model, problem.linear(optimum.point.effects, task.part(0.92, 1))[0])
    return GlmSolution(problem, optimum, rows, null, null_deviance)
