"""From options to the family, the rows and the groupings; and the fit, widened if the data call for it."""

from dataclasses import dataclass, fields

import numpy as np

from core import words
from core.analyses.mixed.likelihood_tests import RatioTest
from core.analyses.mixed.options import GAUSSIAN, MixedOptions
from core.analyses.mixed.structure import usable
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.design import Design
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.errors import UserError
from core.models.generalized_mixed import NEGATIVE_BINOMIAL, GlmmFit, GlmmSpec, fit_glmm
from core.models.groupings import RandomFactor
from core.options.terms import distinct
from core.results.notice import Notice
from core.task import Task

# Leaving out real extra spread costs more than allowing for a little that is chance.
_WIDEN = 0.1


def family_of(options: MixedOptions, outcome: Column, data: Dataset) -> tuple[str, str]:
    """And the reason, to follow the outcome's name, unless the user chose it."""
    if options.family:
        return options.family, ""
    if options.out_of:
        return "binomial", "counts successes out of a number of trials"
    if options.exposure:
        return "poisson", "is counted over an exposure"
    if outcome.kind is Kind.CATEGORY:
        return "binomial", "has two values" if options.event is None else "has one value chosen as the event"
    values = outcome.values[data.in_use & ~outcome.blank]
    is_binary = values.any() and np.all((values == 0) | (values == 1))
    return ("binomial", "is always 0 or 1") if is_binary and options.random else (GAUSSIAN, "")


@dataclass(frozen=True, eq=False)
class Setup:
    # As in force, with the family decided.
    options: MixedOptions
    reason: str
    rows: Rows
    design: Design
    random: list[RandomFactor]
    left_out: list[Notice]

    @classmethod
    def of(cls, options: MixedOptions, data: Dataset) -> "Setup | None":
        """None for a linear model."""
        outcome = data[options.outcome or ""]
        family, reason = family_of(options, outcome, data)
        if family == GAUSSIAN and outcome.kind is not Kind.CATEGORY:
            return None
        if not options.family and options.out_of and options.exposure:
            raise UserError("Trials are for successes and an exposure is for counts. Empty one of them.")
        options, terms = options.changed(family=family).in_force(), distinct(options.terms)
        if options.trials and options.failures:
            raise UserError("Trials are successes and failures together, so only one is needed. Empty the other.")
        if outcome.name in (sizes := [*filter(None, [options.out_of, options.exposure])]):
            raise UserError(f"{words.quoted(outcome.name)} cannot be out of itself. Choose another column.")
        if options.ss == 3 and any(len(set(term)) > 1 for term in terms):
            raise UserError("This family has no Type III tests. Under “Tests of terms”, choose Type II.")
        others = [name for term in options.random for name in (*term.group, *term.slopes)]
        rows = model_rows(data, outcome.name, terms, options.weights, [*others, *sizes])
        _refuse_unsuited(options, data, rows)
        if options.out_of and not outcome.levels:
            empty = (outcome.values[rows.used] == 0) & (data[options.out_of].values[rows.used] == 0)
            rows = rows.without(data, empty, "for having no trials")
        design = Design(
            data, rows.used, terms, options.intercept, references=options.references, at=options.at, bases=options.bases
        )
        is_single = family == "binomial" and not (options.out_of and data[options.out_of].values[rows.used].max() > 1)
        options = options.changed(row_effects=options.row_effects and not is_single)
        random, notices = usable(
            options.random, design, is_single or options.row_effects or family == NEGATIVE_BINOMIAL
        )
        if not random:
            why = " ".join(notice.text for notice in notices[:1]) or "No column is in “Groups”."
            other = "logistic regression" if family == "binomial" else "Poisson or negative binomial regression"
            raise UserError(f"{why} With no groups, use {other}, under Explain.")
        for each in random if is_single else ():
            values = outcome.values[rows.used]
            if np.ptp(values) and not each.varies(values):
                raise UserError(
                    f"{words.quoted(outcome.name)} never changes within one {each.term.label}, so the data cannot "
                    f"support a mixed model. Keep one row for each {each.term.label}, and use logistic regression."
                )
        return cls(options, reason, rows, design, random, notices)

    def fit(self, task: Task) -> GlmmFit:
        """Unless the user chose the family, counts and shares that spread too much get a model that allows for it."""
        given = {each.name: getattr(self.options, each.name, each.default) for each in fields(GlmmSpec)}
        fit = fit_glmm(self.design, GlmmSpec(**given), self.random, task.part(0, 0.6))  # type: ignore[arg-type]
        if not (self.reason and fit.converged and (changes := wider(fit))):
            return fit
        if spread_test(fit, task.part(0.6, 0.8)).p_at_boundary >= _WIDEN:
            return fit
        options = fit.options.changed(**changes, quadrature=self.options.quadrature)
        return fit_glmm(self.design, options, self.random, task.part(0.8, 1), fit)


def wider(fit: GlmmFit) -> dict[str, str | bool]:
    """The options that would allow for extra spread. Empty if it is allowed for, or cannot be told."""
    trials = fit.plain.model.seen.trials
    if fit.shape or fit.options.row_effects or any(each.count == fit.design.cases for each in fit.random):
        return {}
    if not fit.of_chances:
        return {"family": NEGATIVE_BINOMIAL}
    return {"row_effects": True} if trials is not None and trials.max() > 1 else {}


def spread_test(fit: GlmmFit, task: Task) -> RatioTest:
    """Both by Laplace's approximation, if the wider model has to be."""
    is_alike = fit.options.quadrature == 1 or not fit.of_chances
    own = fit.likelihood if is_alike else fit.lesser(fit.design, fit.random, task.part(0, 0.3), quadrature=1)
    return RatioTest.of(own, fit.lesser(fit.design, fit.random, task.part(0.3, 1), **wider(fit)))


def _refuse_unsuited(options: MixedOptions, data: Dataset, rows: Rows) -> None:
    outcome = data[options.outcome or ""]
    name, values = words.quoted(outcome.name), outcome.values[rows.used]
    if outcome.kind is Kind.CATEGORY:
        levels = np.count_nonzero(np.bincount(values))
        if outcome.doubt and levels > 2:
            raise UserError(outcome.doubt.text)
        if options.family != "binomial":
            raise UserError(f"{name} holds categories. Choose the binomial family, or a column of numbers.")
        if levels > 2 and options.event is None:
            raise UserError(
                f"{name} holds {words.whole(levels)} categories, not two. Choose one under “Event” to compare it with "
                "all the rest, or choose a column of numbers."
            )
        return
    for column in (outcome, *(data[own] for own in filter(None, [options.out_of]))):
        values = column.values[rows.used]
        if (faulty := (values < 0) | (np.abs(values - np.rint(values)) > 1e-3)).any():
            raise UserError(
                f"{words.quoted(column.name)} is negative or not a whole number in "
                f"{data.name_rows(rows.used[faulty])}, so it is not a count. Correct the data, or choose the Gaussian "
                "family. For a share, give the number of successes and put the tries in “Trials”."
            )
