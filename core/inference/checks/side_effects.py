"""Leaves out a warning that would go with the remedy for another: for a stray row, or else for a missed curve."""

from collections.abc import Callable, Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.design.design import Design
from core.inference.checks.added_terms import stray_ids, with_the_curve
from core.inference.checks.cases import F, refitted
from core.inference.checks.evidence import order_of
from core.results.notice import Notice
from core.task import Task

# After the remedy, a fault needs only this many times its usual allowance of false alarms to keep its warning.
LENIENCE = 2
# What can be set off by any outlier, by a stray row that is far out along a number, and by a curve.
_OF_OUTLIERS = {"overdispersed"}
_OF_FAR_STRAYS = {*_OF_OUTLIERS, "nonlinear", "unequal_variance", "unequal_slopes"}
_OF_CURVES = {"overdispersed", "unequal_variance", "unequal_slopes", "outlier", "autocorrelated"}
# Each remedy that is tried costs a fit.
_MOST_ROWS_FOR_CURVES = 200_000
# How many times as far out as any other row. In few rows, a skewed column often has one well out by chance.
_FEW_ROWS, _GAP_IN_FEW, _GAP = 200, 2.2, 1.4


def without_side_effects(
    fit: F, notices: Sequence[Notice], recheck: Callable[[F], Sequence[Notice]], task: Task
) -> list[Notice]:
    """`recheck` makes the checks again, leniently, on a remedied fit."""
    design, warned = fit.design, {notice.code: notice for notice in notices if notice.level == "warning"}

    def mended_by(remedied: Design, codes: set[str]) -> set[str]:
        other = refitted(fit, remedied, task) if codes & warned.keys() else None
        again = recheck(other) if other else ()
        return codes & warned.keys() & {notice.code for notice in again if notice.level not in ("warning", "note")}

    gone: set[str] = set()
    if warned.keys() & _OF_FAR_STRAYS and len(ids := stray_ids(notices)):
        strays = np.flatnonzero(np.isin(design.data.row_ids[design.rows], ids))
        far = any(_far_out(variable.values, strays) for variable in fit.predictors if not variable.is_category)
        # One that is both an outlier and influential is far out in effect.
        far |= {"outlier", "influential"} <= warned.keys() and len(ids) == 1
        codes = _OF_FAR_STRAYS if far else _OF_OUTLIERS if "outlier" in warned else set()
        gone = mended_by(design.on_rows(np.delete(design.rows, strays)), codes)
    if (
        "nonlinear" not in gone
        and len(design.rows) <= _MOST_ROWS_FOR_CURVES
        and (curved := with_the_curve(design, notices))
    ):
        # A curve in anything that trends can soak up a series' memory, without making its rows unrelated.
        is_series = bool((order := order_of(fit)) and order.column and order.column not in design.variables)
        gone |= mended_by(curved, _OF_CURVES - gone - ({"autocorrelated"} if is_series else set()))
    return [notice for notice in notices if notice.code not in gone]


def _far_out(values: Floats, strays: Ints) -> bool:
    others = np.delete(values, strays)
    middle, gap = others.mean(), _GAP_IN_FEW if len(values) < _FEW_ROWS else _GAP
    return bool(np.abs(values[strays] - middle).max() > gap * np.abs(others - middle).max())
