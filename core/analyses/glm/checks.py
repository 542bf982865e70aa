"""Whether a generalized linear model has the right spread and shape, and the remedy where it has not."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np
from scipy import special

from core import words
from core.analyses.glm.options import Glm
from core.analyses.glm.row_checks import deviance_outliers, row_checks, spread_of
from core.analyses.glm.sentences import is_table_of_counts
from core.analyses.glm.settling import EVENTS_A_COEFFICIENT
from core.inference.checks.added_terms import AddedTerms
from core.inference.checks.any_model import on_cases
from core.inference.checks.curvature import DOUBTFUL_CURVE, bends_to_try, evidence_for, missed_curve
from core.inference.checks.side_effects import LENIENCE, without_side_effects
from core.inference.checks.verdict import fault, not_checked, passed, standing
from core.results.notice import ChangeOptions, Notice
from core.stats.glm.families import LARGEST_SHAPE
from core.stats.linear.influence import Influence
from core.task import Task

# The chances that a sound model is called overdispersed, or is said to miss a curve.
_FALSE_SPREAD, _FALSE_CURVE = 0.02, 0.04
# In few rows, overdispersion needs more of the allowance.
_FEW_DF, _FALSE_CURVE_IN_FEW = 60, 0.015
# Single yes/no outcomes have few other checks. But in few rows, and above all with few events, sound ones separate.
_FALSE_YES_NO_CURVE, _FALSE_YES_NO_CURVE_IN_FEW, _FALSE_CURVE_IN_FEW_EVENTS = 0.05, 0.025, 0.005
_FEW_YES_NO_ROWS = 300
# A curve is judged against the rows' own spread if that is this unlikely under the family.
_DOUBTFUL_SPREAD = 0.05
_LEAST_OVERDISPERSION = 1.25
# In few rows, real overdispersion often shows in one row alone. So it is a side effect only if next to none is left.
_SPREAD_LENIENCE = 8
# As shares of the deviance, most of which no model of single yes/no outcomes can explain.
_LEAST_CURVATURE, _LEAST_YES_NO_CURVATURE = 0.02, 0.01


def _chance_of_spread(fit: Glm, chi_square: float, df: float) -> float:
    """With small counts, Pearson's statistic varies more than a chi-square, and counts as one with fewer df."""
    widening = 1.0
    if fit.family.key == "poisson":
        # Each row adds 1 / mean to its variance, of which the intercept takes up the part common to all.
        mean = np.maximum(fit.rows.mean, 1e-9)
        average = partial(np.average, weights=fit.design.frequencies)
        widening += max(average(1 / np.maximum(mean, 0.1)) - fit.design.intercept / max(average(mean), 0.1), 0) / 2
    return float(special.chdtrc(df / widening, chi_square / widening))


def spread_checks(fit: Glm, lenience: float = 1) -> list[Notice]:
    if fit.shape == LARGEST_SHAPE:
        text = "The counts spread no more than a Poisson's, so the negative binomial adds nothing."
        remedy = ChangeOptions("Use Poisson", {"family": "poisson", "firth": False})
        return [Notice(code="not_overdispersed", level="note", title="No extra spread", text=text, remedies=(remedy,))]
    if fit.family.key not in ("binomial", "poisson", "exponential") or not fit.df:
        return []
    seen = fit.model.seen
    if fit.of_chances and (seen.trials is None or seen.trials.max() <= 1):
        return []
    if fit.robust:
        return [not_checked("overdispersed", "The errors do not rest on the family's spread, so it need not hold.")]
    # Weights are numbers of cases here, and each case has its own degree of freedom.
    df = np.sum(seen.totals if seen.trials is None else seen.totals / seen.trials) - len(fit.null)
    if df < 1:
        return []
    ratio = fit.rows.chi_square / df
    false_alarm = lenience * _FALSE_SPREAD * (2 if df < _FEW_DF else 1)
    size = (max(ratio - 1, 0) / (_LEAST_OVERDISPERSION - 1)) ** 2
    if (level := standing(_chance_of_spread(fit, fit.rows.chi_square, df), false_alarm, size, 0.1)) == "passed":
        text = (
            f"The rows' variance is {words.number(ratio, 2)} times what the family expects, which is no clear excess."
        )
        return [passed("overdispersed", text, "residuals")]
    text = (
        f"The variance of {words.quoted(fit.options.outcome or '')} around the fit is "
        f"{words.number(ratio, 2)} times what the "
        f"{fit.family.name} family allows, so intervals should be about {words.number(np.sqrt(ratio), 2)} "
        "times wider, and p-values are too small."
    )
    text += " In a table of counts, this usually means that an interaction is missing." * is_table_of_counts(fit)
    wider = {
        "binomial": {"quasi_binomial": "quasi-binomial"},
        "poisson": {"negative_binomial": "negative binomial", "quasi_poisson": "quasi-Poisson"},
        "exponential": {"gamma": "gamma"},
    }[fit.family.key]
    remedies = tuple(ChangeOptions(f"Use {name}", {"family": key}) for key, name in wider.items())
    return [fault(level, "overdispersed", "Overdispersion", text, "residuals", remedies)]


def _curve_check(fit: Glm, influence: Influence, task: Task, lenience: float = 1) -> Notice | None:
    """A score test of each bend, allowing for any excess spread."""
    bends, shapes = bends_to_try(fit)
    if not bends:
        return None
    if fit.df < 4:
        return not_checked("nonlinear", "There are too few rows beyond the coefficients.", "residuals")
    least = fit.deviance * (_LEAST_YES_NO_CURVATURE if fit.single_trials else _LEAST_CURVATURE)
    false_alarm, doubtful = lenience * _false_curve(fit), DOUBTFUL_CURVE * (1 + fit.single_trials)
    # The gain is a part of Pearson's χ², which a few far rows can make much larger than the deviance.
    total = max(fit.deviance, 0 if fit.single_trials else fit.rows.chi_square)
    found = evidence_for(bends, influence.candidates(lambda span: np.array(shapes(span)), task))
    return missed_curve(
        fit,
        {
            bend: (standing(own.p(*_left_by(fit, own.gain)), false_alarm, own.gain / least, doubtful), own.gain / total)
            for bend, own in found.items()
        },
    )


def _false_curve(fit: Glm) -> float:
    if not fit.single_trials:
        return _FALSE_CURVE_IN_FEW if fit.df < _FEW_DF else _FALSE_CURVE
    if fit.df >= _FEW_YES_NO_ROWS:
        return _FALSE_YES_NO_CURVE
    seen, slopes = fit.model.seen, fit.problem.basis.rank - fit.design.intercept
    few = min(seen.weights @ seen.y, seen.weights @ (1 - seen.y)) < EVENTS_A_COEFFICIENT / 2 * slopes
    return _FALSE_CURVE_IN_FEW_EVENTS if few else _FALSE_YES_NO_CURVE_IN_FEW


def _left_by(fit: Glm, gain: float) -> tuple[float, float]:
    """The variance of a Pearson residual once a bend has taken its part, and the df that it is known to."""
    left, df = max(fit.rows.chi_square - gain, 0), fit.df - 1
    if fit.family.free_dispersion or (not fit.single_trials and _chance_of_spread(fit, left, df) < _DOUBTFUL_SPREAD):
        return left / df, df
    return 1, np.inf


def glm_checks(fit: Glm, influence: Influence, notices: Sequence[Notice], task: Task) -> list[Notice]:
    """The `notices` so far and those on the residuals, less any that are only a side effect of another."""

    def influence_in(other: Glm) -> Influence | None:
        if other.optimum.status != "converged" or other.optimum.at_boundary or not other.deviance or not other.df:
            return None
        return influence if other is fit else other.rows.influence(other.design.matrix, other.dispersion, task)

    def recheck(other: Glm) -> list[Notice]:
        if not (own := influence_in(other)) or other.df < 4:
            return []
        found = [_curve_check(other, own, task, LENIENCE), *spread_checks(other, _SPREAD_LENIENCE)]
        return [*filter(None, found), deviance_outliers(other, own)]

    def checks(cases: Glm) -> list[Notice]:
        if not (own := influence_in(cases)):
            return list(notices)
        added = AddedTerms(
            cases,
            task,
            lambda other: (
                1 if other.equations[0].robust else spread_of(cast(Glm, other)) / (cast(Glm, other).dispersion or 1)
            ),
        )

        def curve_check(other: Glm) -> Notice | None:
            its = own if other is cases else influence_in(other)
            return _curve_check(other, its, task) if its else None

        curve = added.curves(None if fit.robust else curve_check)
        found = [*notices, *filter(None, [curve])]
        # In a table of counts every cell has a large pull, and none could be left out.
        if not is_table_of_counts(cases):
            found = without_side_effects(cases, [*found, *row_checks(cases, own, task)], recheck, task)
        return [*found, *filter(None, [added.proportion(), added.interactions(found)])]

    found = on_cases(fit, checks, task := task.part(1, 1), "outlier")
    return found if found[:1] == list(notices[:1]) else [*notices, *found]
