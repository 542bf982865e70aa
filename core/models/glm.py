"""Fitting a generalized linear model."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Floats
from core.data.column import Column
from core.design.design import Design
from core.errors import UserError
from core.models.base import DENSITY, Likelihood, OutcomeKind, Regression
from core.models.families import BOUNDED_LINKS, FAMILIES, Family
from core.models.likelihood import LikelihoodFit, equations_of, refuse_empty
from core.models.outcome import Outcome, SpecT, counted_cases, outcome_of
from core.models.scale import LinkScale, event_name
from core.stats.estimates import Coefficients
from core.stats.glm.families import NegativeBinomial
from core.stats.glm.irls import MANY_ROWS
from core.stats.glm.likelihoods import Generalized
from core.stats.glm.solve import RowFit, solve, starting_values
from core.task import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class GlmFit(LikelihoodFit[SpecT], Regression):
    """It predicts `outcome`: a chance, an average, or with an exposure the rate for one unit of it."""

    scale: LinkScale
    family: Family
    observed: Outcome
    rows: RowFit

    @property
    def model(self) -> Generalized:
        return self.rows.model

    @property
    def df(self) -> int:
        return self.problem.basis.df

    @property
    def shape(self) -> float | None:
        distribution = self.model.distribution
        return distribution.shape if isinstance(distribution, NegativeBinomial) else None

    @property
    def parameters(self) -> int:
        return len(self.null) + (self.family.free_dispersion or self.shape is not None)

    @cached_property
    def log_likelihood(self) -> float:
        if self.family.quasi or self.design.sample or not self.converged or not self.dispersion:
            return np.nan
        return self.model.distribution.log_likelihood(self.model.seen, self.rows.mean, self.deviance)

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "yes_no" if self.of_chances else "count" if self.family.of_counts else "number"

    @property
    def scales(self) -> Sequence[LinkScale]:
        return (self.scale,)

    @property
    def exposure(self) -> str | None:
        return self.options.exposure

    @property
    def targets(self) -> Sequence[Column]:
        return (self.design.data[self.options.outcome or ""] if self.exposure else self.outcome.column,)

    @property
    def case_counts(self) -> Floats | None:
        return counted_cases(self.design.data, self.design.rows, self.options.weights) if self.single_trials else None

    @property
    def event_name(self) -> str:
        column = self.design.data[self.options.outcome or ""]
        return event_name(column, self.observed.labels[0]) if self.single_trials else column.noun

    @property
    def has_wald_intervals(self) -> bool:
        return not self.optimum.at_boundary

    @property
    def likelihood(self) -> Likelihood:
        of: Hashable = DENSITY if self.family.key == "gaussian" else ("density", self.options.weights)
        if self.family.distribution.discrete:
            # One level against all the rest is another outcome for each level.
            several = len(self.design.data[self.options.outcome or ""].levels) > 2
            of = "probability", self.options.weights, self.options.event if several else None
        return Likelihood(self.log_likelihood, self.parameters, of)

    @property
    def of_chances(self) -> bool:
        return self.family.of_chances

    @cached_property
    def single_trials(self) -> bool:
        """Whether each row is one yes or no."""
        return self.of_chances and not self.options.out_of and np.array_equal(y := self.model.seen.y, np.rint(y))

    def response(self, linear: Floats) -> Floats:
        return self.model.link.back(linear)

    def moved(self, observed: Floats, fitted: Floats, elsewhere: Floats) -> Floats:
        if self.family.key == "gaussian":
            return super().moved(observed, fitted, elsewhere)
        with np.errstate(all="ignore"):
            return observed / fitted * elsewhere

    def as_quasi(self, task: Task) -> "GlmFit[SpecT]":
        """A binomial or Poisson fit, with its dispersion taken from Pearson's χ² (Wedderburn, 1974)."""
        family, dispersion = FAMILIES[f"quasi_{self.family.key}"], self.rows.chi_square / self.df
        (coefficients,) = equations_of(self.design, self.problem, self.optimum, dispersion, self.df, task)
        options = self.options.changed(family=family.key)
        return replace(self, coefficients=coefficients, options=options, family=family, dispersion=dispersion)

    def refit(self, design: Design, task: Task) -> "GlmFit[SpecT]":
        # With few rows there is little to save, and other rows' fit may be far from this one.
        is_near = len(design.rows) >= MANY_ROWS and self.optimum.status == "converged" and not self.optimum.at_boundary
        near = self.coefficients if is_near and design.names == self.design.names else None
        return fit_glm(design, self.options, task, near)


def fit_glm(design: Design, options: SpecT, task: Task, near: Coefficients | None = None) -> GlmFit[SpecT]:
    """By IRLS (Nelder and Wedderburn, 1972), starting from any coefficients that are `near`."""
    family = FAMILIES[options.family or ""]
    link = family.link(options.link)
    if options.exposure and link.key != "log":
        raise UserError("An exposure multiplies the count, which needs the log link. Choose it, or empty “Exposure”.")
    if options.firth and link.key != family.links[0]:
        raise UserError(f"Firth's fit needs the {family.links[0]} link. Choose that, or turn Firth's fit off.")
    observed = outcome_of(design.data, design.rows, options, family)
    observed = replace(observed, seen=replace(observed.seen, frequencies=design.multiplicities))
    if (
        link.key in BOUNDED_LINKS
        and not family.of_chances
        and not 0 <= observed.seen.y.min() <= observed.seen.y.max() <= 1
    ):
        raise UserError(f"The {link.name} link needs an outcome from 0 to 1. Choose another link.")
    if link.key != "identity" and not observed.seen.totals @ observed.seen.y > 0:
        raise UserError(
            f"The {link.name} link needs {words.quoted(observed.column.name)} to be above zero on "
            "average. Choose the identity link."
        )
    design.check()
    model = Generalized(family.distribution, link, observed.seen)
    basis, start = starting_values(design.matrix, model, task.part(0, 0.1))
    refuse_empty(basis)
    if basis.df < family.free_dispersion:
        raise UserError(
            f"There are too few rows for this model: it has {words.count(design.width, 'coefficient')} and "
            f"{design.size_in_words}, and the {family.name} family needs more rows than "
            f"that. {design.way_to_shrink()}"
        )
    if near:
        slopes = near.values.copy()
        slopes[0] += near.values @ (basis.triangle.shift[:-1] - near.shift)
        start = basis.effects_of(slopes)
    found = solve(basis, start, model, options.firth, design.intercept, task.part(0.1, 1))
    problem, optimum, rows, null_deviance = found.problem, found.optimum, found.rows, found.null_deviance
    dispersion, df = 1.0, np.inf
    if family.free_dispersion:
        exact = not rows.chi_square > 1e-18 * null_deviance or null_deviance < 1e-9 * problem.unit
        dispersion, df = 0 if exact else rows.chi_square / basis.df, basis.df
    (coefficients,) = equations_of(design, problem, optimum, dispersion, df, task.part(1, 1))
    if not design.intercept:
        null_deviance = problem.at(found.null, task.part(1, 1)).deviance
        null_deviance = null_deviance if np.isfinite(null_deviance) else np.nan
    outcome = design.variable(observed.column)
    ratio = "Risk ratio" if family.of_chances else "Rate ratio" if family.of_counts else ""
    return GlmFit(
        design=design,
        outcome=outcome,
        coefficients=coefficients,
        scale=LinkScale(
            outcome.column,
            link.key == "log" or (link.key == "logit" and family.of_chances),
            link,
            observed.chance_of,
            ratio,
            design.data[options.outcome or ""].noun if options.exposure else "",
        ),
        options=options,
        problem=problem,
        optimum=optimum,
        null=found.null,
        null_deviance=null_deviance,
        dispersion=dispersion,
        family=family,
        observed=observed,
        rows=rows,
    )
