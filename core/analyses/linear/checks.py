"""
Whether a linear model's assumptions hold. A warning needs a fault that is both unlikely by chance and large enough
to matter, so that neither small nor huge samples raise false alarms.
"""

from itertools import islice

import numpy as np
from scipy import special

from core import words
from core.analyses.linear.equal_slopes import equal_slopes
from core.analyses.linear.grouping import grouping_check
from core.analyses.linear.options import LinearOptions
from core.analyses.linear.residual_tests import ResidualTests
from core.analyses.linear.spread import spread_check
from core.analysis import Context
from core.arrays import Ints
from core.data.column import Kind
from core.inference.checks.curvature import Evidence, missed_curve
from core.inference.checks.logarithm import log_remedies, log_step
from core.inference.checks.residuals import (
    LEAST_SHIFT,
    bell_shape_check,
    influence_check,
    outlier_check,
    outlying,
    perfect_fit,
    surprise_needed,
)
from core.inference.checks.side_effects import LENIENCE, without_side_effects
from core.models.linear import LinearFit
from core.options.terms import term_label, with_term
from core.results.notice import ChangeOptions, Notice, Remedy, warning
from core.results.planning import plan_for
from core.results.table import Table
from core.task import Task

_FEWEST_DF = 4
# The leverage past which the other rows have next to no say in a coefficient.
_ISOLATED = 0.95
# The chances that a sound model is said to miss a curve, to bend as a whole, or to have correlated errors.
_FALSE_CURVE, _FALSE_OVERALL_CURVE, _FALSE_ALARM = 0.012, 0.002, 0.003
_LEAST_CURVATURE, _LEAST_SERIAL_CORRELATION = 0.02, 0.2


def linear_checks(
    fit: LinearFit, options: LinearOptions, context: Context, task: Task
) -> tuple[list[Table], list[Notice]]:
    if not fit.solution.rss:
        return [], [perfect_fit(fit)]
    tests = ResidualTests.of(fit, context.seed, task.part(0, 0.55))
    slope_tables, notices = equal_slopes(fit, options.grouping(fit.design.data), task.part(0.55, 1))
    grouping = grouping_check(fit, options, context.data)
    notices += assumption_checks(fit, options, tests, log_remedies(fit, fit.scale), grouping, context.seed)
    notices = first_causes(fit, notices, options, context.seed, task.part(1, 1))
    return [*slope_tables, tests.table(len(fit.design.rows))], notices


def assumption_checks(
    fit: LinearFit,
    options: LinearOptions,
    tests: ResidualTests,
    use_log: tuple[Remedy, ...],
    grouping: Notice | None,
    seed: int,
    lenience: float = 1,
) -> list[Notice]:
    if fit.solution.df < _FEWEST_DF:
        text = (
            "There are too few rows beyond the coefficients to check the model's assumptions. Treat it as a first look."
        )
        return [
            warning(
                "few_rows",
                "Too few rows to check",
                text,
                "residuals",
                plan_for("regression", fit.solution.rank - fit.design.intercept),
            )
        ]
    outliers = outlying(fit.influence.studentized, fit.solution.df - 1)
    # Outliers have their own warning, and should not set off the others.
    ordinary = np.delete(np.arange(len(fit.design.rows)), outliers if len(outliers) <= 3 else [])
    ordinary = ordinary[~fit.influence.unit_leverage[ordinary]]
    curve, many = _curvature(fit, tests, use_log, lenience), fit.solution.df >= 100
    # In sorted data, a missed curve or grouping would be reported twice.
    told = any(check and check.level == "warning" for check in (curve, grouping))
    checks = [
        grouping,
        curve,
        spread_check(fit, ordinary, use_log, seed, lenience),
        bell_shape_check(fit.influence.weighted[ordinary], fit.outcome.name, many, seed, "qq", for_skew=use_log),
        None if told else _independence(fit, options),
        outlier_check(fit.design.data, fit.design.rows[outliers], "residuals"),
        influence_check(fit.design, fit.influence, _swaying(fit)),
    ]
    return [check for check in checks if check]


def first_causes(fit: LinearFit, notices: list[Notice], options: LinearOptions, seed: int, task: Task) -> list[Notice]:
    def recheck(other: LinearFit) -> list[Notice]:
        if not other.solution.rss:
            return []
        slopes = equal_slopes(other, options.grouping(other.design.data), task)[1]
        return slopes + assumption_checks(other, options, ResidualTests.of(other, seed, task), (), None, seed, LENIENCE)

    return without_side_effects(fit, notices, recheck, task)


def _swaying(fit: LinearFit) -> Ints:
    influence, solution = fit.influence, fit.solution
    rows = np.flatnonzero(solution.rank * influence.cooks_distance > LEAST_SHIFT**2)
    p = 2 * special.stdtr(solution.df - 1, -np.abs(influence.studentized[rows])) if len(rows) else np.empty(0)
    isolated = influence.leverage > max(_ISOLATED, 3 * solution.rank / len(fit.design.rows))
    return np.union1d(rows[p < surprise_needed(influence.leverage, rows)], np.flatnonzero(isolated))


def _curvature(fit: LinearFit, tests: ResidualTests, use_log: tuple[Remedy, ...], lenience: float) -> Notice | None:
    rss, df = fit.solution.rss, fit.solution.df - 1

    def matters(found: Evidence, false_alarm: float) -> bool:
        clear = found.is_clear((rss - found.gain) / df, df, lenience * false_alarm)
        return clear and found.gain > _LEAST_CURVATURE * rss

    if not tests.curvature:
        return None
    curved = {bend: found.gain / rss for bend, found in tests.curvature.items() if matters(found, _FALSE_CURVE)}
    if curved or not matters(tests.overall_curvature, _FALSE_OVERALL_CURVE):
        return missed_curve(fit, curved)
    text = (
        f"The residuals bend across the fitted values, though not along any one of "
        f"{words.quoted_listing(variable.name for variable in fit.predictors)}. "
        "The effect of one may depend on another."
    )
    remedies = (*_interaction(fit), *use_log)
    return warning("nonlinear", "Missed curve", text, "residuals", remedies)


def _interaction(fit: LinearFit) -> list[Remedy]:
    """That of the two strongest terms that lack one."""
    design, clearness = fit.design, np.nan_to_num(np.abs(fit.coefficients.each.statistic))
    plain = sorted((t for t in design.terms if len(t) == 1), key=lambda t: -clearness[design.term_columns[t]].max())
    pairs = ((a, b) for i, (b,) in enumerate(plain) for (a,) in plain[:i] if a not in design.partners(b))
    return [ChangeOptions(f"Add {term_label(t)}", {"terms": with_term(design.terms, t)}) for t in islice(pairs, 1)]


def _independence(fit: LinearFit, options: LinearOptions) -> Notice | None:
    """Along a date in the model if there is one, or else down the rows."""
    residuals, order = fit.influence.weighted, "the table"
    steps = np.diff(fit.outcome.values)
    if date := next((variable for variable in fit.predictors if variable.column.kind is Kind.DATE), None):
        residuals, order = residuals[np.argsort(date.values, kind="stable")], words.quoted(date.name)
    elif fit.r2 < 0.9 and (np.all(steps >= 0) or np.all(steps <= 0)):
        # Sorting by the outcome makes residuals look correlated, unless the model itself accounts for the order.
        return None
    correlation = float(residuals[1:] @ residuals[:-1]) / fit.solution.rss
    if correlation < max(_LEAST_SERIAL_CORRELATION, special.ndtri(1 - _FALSE_ALARM) / np.sqrt(len(residuals))):
        text = f"Rows that are neighbours in {order} are no more alike than others."
        return Notice(code="autocorrelated", level="passed", title="Independent rows", text=text, plot="order")
    text = (
        f"Rows that are neighbours in {order} miss the fit in the same direction (correlation {correlation:.2f}). If "
        "they are in time order, or come in groups that the model leaves out, the intervals are too narrow."
    )
    outcome, data = options.outcome or "", fit.design.data
    name = words.unused_name(f"previous {outcome}", data.names)
    logged, first = log_step(data, outcome) if options.log == "take" else (outcome, ())
    lag = {"step": "lag", "column": logged, "name": name} | ({"order_by": date.name} if date else {})
    remedies = (ChangeOptions("Allow for the row before", {"terms": (*fit.design.terms, (name,))}, (*first, lag)),)
    return warning("autocorrelated", "Correlated errors", text, "order", remedies)
