"""
Whether a linear model's assumptions hold. A warning needs a fault that is both unlikely by chance and large enough
to matter, so that neither small nor huge samples raise false alarms.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import msgspec
import numpy as np
from scipy import special

from core import words
from core.analyses.linear.equal_slopes import equal_slopes
from core.analyses.linear.grouping import add_the_grouping, handed_on
from core.analyses.linear.options import LinearOptions
from core.analyses.linear.residual_tests import ResidualTests
from core.analysis import Context
from core.arrays import Ints
from core.data.dataset import Dataset
from core.inference.checks.added_terms import AddedTerms
from core.inference.checks.any_model import on_cases, pulls_from
from core.inference.checks.curvature import DOUBTFUL_CURVE, missed_curve
from core.inference.checks.grouping import grouping_check
from core.inference.checks.logarithm import is_lopsided, log_remedies
from core.inference.checks.pulling import pulling_check
from core.inference.checks.residuals import (
    LEAST_SHIFT,
    bell_shape_check,
    influence_check,
    outliers_in,
    outlying,
    perfect_fit,
    surprise_needed,
)
from core.inference.checks.serial import serial_check, serial_remedies
from core.inference.checks.side_effects import LENIENCE, without_side_effects
from core.inference.checks.spread import spread_check
from core.inference.checks.verdict import fault, standing
from core.models.linear import LinearFit
from core.results.notice import ChangeOptions, ExcludeRows, Notice, Remedy, pack_ids, warning
from core.results.planning import plan_for
from core.results.table import Table
from core.task import Task

_FEWEST_DF, _FEW_ROWS, _MANY_DF = 4, 60, 100
# The leverage past which the other rows have next to no say in a coefficient.
_ISOLATED = 0.95
# The chances that a sound model is said to miss a curve, or to miss a grouping.
_FALSE_CURVE, _FALSE_GROUPING_IN_FEW, _FALSE_GROUPING = 0.012, 0.015, 0.01
_LEAST_CURVATURE = 0.02


def linear_checks(
    fit: LinearFit, options: LinearOptions, context: Context, task: Task
) -> tuple[list[Table], list[Notice]]:
    if not fit.solution.rss:
        return [], [perfect_fit(fit)]
    tables: list[Table] = []

    def checks(cases: LinearFit) -> list[Notice]:
        if not cases.solution.rss:
            return []
        own = _Checks(cases, options, context.data, context.seed, task.part(1, 1))
        slope_tables, notices = equal_slopes(fit, options.grouping(fit.design.data), task.part(0, 1))
        tables.extend([*slope_tables, own.tests.table(len(cases.design.rows), fit.design.cases)])
        return [_too_few_rows(fit)] if cases.solution.df < _FEWEST_DF else own.every(notices)

    return tables, on_cases(fit, checks, task, "unequal_variance", "non_normal", "outlier")


def _too_few_rows(fit: LinearFit) -> Notice:
    text = "There are too few rows beyond the coefficients to check the model's assumptions, so it is a first look."
    plan = plan_for("regression", fit.solution.rank - fit.design.intercept)
    return warning("few_rows", "Too few rows to check", text, "residuals", plan)


@dataclass(frozen=True, eq=False)
class _Checks:
    fit: LinearFit
    options: LinearOptions
    # As the analysis was given it.
    data: Dataset
    seed: int
    task: Task
    lenience: float = 1

    @cached_property
    def tests(self) -> ResidualTests:
        return ResidualTests.of(self.fit, self.seed, self.task)

    def every(self, slopes: list[Notice]) -> list[Notice]:
        fit, influence, added = self.fit, self.fit.influence, AddedTerms(self.fit, self.task)
        use_log, resistant = log_remedies(fit), self._resistant("bisquare")
        grouping = grouping_check(
            fit.design,
            influence.weighted,
            self.options.columns_used(),
            _FALSE_GROUPING_IN_FEW if len(fit.design.rows) < _FEW_ROWS else _FALSE_GROUPING,
            partial(add_the_grouping, fit, self.options, self.data),
            influence.basis,
        )
        outliers, spread, serial = self._of_residuals()
        pulls = pulls_from(influence.cooks_distance, fit.solution.rank)
        together = partial(pulling_check, fit, pulls, "leverage", resistant, self.task, influence.leverage)
        residuals, many = influence.weighted[self._ordinary], fit.solution.df >= _MANY_DF
        both = use_log and is_lopsided(added.design.variable(fit.outcome.column))
        found = [
            grouping,
            added.curves(self._curvature_in, use_log[0].changes if both else None),
            spread,
            bell_shape_check(residuals, fit.outcome.name, many, self.seed, "qq", for_skew=use_log),
            # A missed grouping would be reported twice.
            None if grouping and grouping.level == "warning" else serial,
            outliers,
            influence_check(fit, influence, self._swaying(), resistant, together),
        ]
        notices = without_side_effects(fit, [*slopes, *filter(None, found)], self._again, self.task)
        return [*notices, *filter(None, [added.interactions(notices, of_slopes=False)])]

    def _again(self, other: LinearFit) -> list[Notice]:
        if not other.solution.rss or other.solution.df < _FEWEST_DF:
            return []
        again = _Checks(other, self.options, self.data, self.seed, self.task, LENIENCE)
        slopes = equal_slopes(other, self.options.grouping(other.design.data), self.task)[1]
        return [*slopes, *filter(None, [again._curvature(), *again._of_residuals()])]

    def _of_residuals(self) -> tuple[Notice, Notice | None, Notice | None]:
        fit = self.fit
        outliers = outliers_in(fit.design, fit.influence.studentized, fit.solution.df - 1, self._resistant("huber"))
        serial = serial_check(fit, fit.influence.weighted, partial(serial_remedies, fit), True)
        return outliers, self._spread(), serial

    @cached_property
    def _ordinary(self) -> Ints:
        """Outliers have their own warning, and should not set off the others."""
        influence = self.fit.influence
        outliers, kept = outlying(influence.studentized, self.fit.solution.df - 1), ~influence.unit_leverage
        kept[outliers if len(outliers) <= 3 else []] = False
        return np.flatnonzero(kept)

    def _resistant(self, method: str) -> tuple[Remedy, ...]:
        options = self.options
        offer = handed_on("Use a robust fit", "robust_regression", options, self.data, method=method)
        return (offer,) * bool(options.intercept and options.terms and not options.weights)

    def _spread(self) -> Notice | None:
        fit, influence = self.fit, self.fit.influence
        lone = fit.design.rows[influence.unit_leverage]
        robust = (ExcludeRows("Exclude") if len(lone) else ChangeOptions("Use robust errors", {"robust": True}),)
        use_log, residuals = log_remedies(fit), influence.standardized
        found = spread_check(
            fit, residuals, fit.fitted_values, self._ordinary, robust, use_log, self.seed, self.lenience, influence
        )
        statistic, p = self.tests.breusch_pagan
        if found and not found.is_raised and standing(p, 0, statistic / len(residuals) / _LEAST_CURVATURE) != "passed":
            text = f"The spread may change with the columns (Breusch-Pagan test, {words.p_statement(p)})."
            found = fault("borderline", found.code, "Uneven spread", text, "scale_location", robust * (not fit.robust))
        if not (found and found.remedies and len(lone)):
            return found
        advice = f"Robust errors would allow for it, but only without {fit.design.data.name_rows(lone)}."
        return msgspec.structs.replace(found, advice=advice, packed_row_ids=pack_ids(fit.design.data.row_ids[lone]))

    def _swaying(self) -> Ints:
        influence, solution = self.fit.influence, self.fit.solution
        rows = np.flatnonzero(solution.rank * influence.cooks_distance > LEAST_SHIFT**2)
        p = 2 * special.stdtr(solution.df - 1, -np.abs(influence.studentized[rows])) if len(rows) else np.empty(0)
        isolated = influence.leverage > max(_ISOLATED, 3 * solution.rank / len(influence.leverage))
        return np.union1d(rows[p < surprise_needed(influence.leverage, rows)], np.flatnonzero(isolated))

    def _curvature_in(self, other: LinearFit) -> Notice | None:
        if other is self.fit:
            return self._curvature()
        return replace(self, fit=other)._curvature() if other.solution.rss and other.solution.df >= _FEWEST_DF else None

    def _curvature(self) -> Notice | None:
        fit, rss, df = self.fit, self.fit.solution.rss, self.fit.solution.df - 1

        bends = {}
        for bend, own in self.tests.curvature.items():
            p, share = own.p((rss - own.gain) / df, df), own.gain / rss
            bends[bend] = standing(p, self.lenience * _FALSE_CURVE, share / _LEAST_CURVATURE, DOUBTFUL_CURVE), share
        return missed_curve(fit, bends)
