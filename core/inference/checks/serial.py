"""Whether rows that follow each other in time miss the fit alike."""

from collections.abc import Callable

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.data.column import Kind
from core.data.study import Role
from core.design.design import Design
from core.inference.checks.evidence import IN_TIME, in_time_order, order_of
from core.inference.checks.verdict import fault, not_checked, passed, standing
from core.models.base import Model
from core.results.notice import ChangeOptions, Notice, Remedy

_FALSE_ALARM, _LEAST_CORRELATION, _FEWEST_PAIRS = 0.003, 0.2, 7
_COLUMNS_TRIED, _ROWS_TRIED = 60, 2000


def serial_check(
    fit: Model, residuals: Floats, remedies: Callable[[Role], tuple[Remedy, ...]], or_table: bool = False
) -> Notice | None:
    """Along the study's order. With none, and `or_table`, a likeness down the table raises a question."""
    design = fit.design
    if design.serial:
        return not_checked("autocorrelated", "The Newey-West errors allow for order in time, so this need not hold.")
    if design.clusters:
        return None
    role = order_of(fit)
    refused = any(each.role == "order" and not each.applies for each in design.data.study.roles)
    if role is None and (refused or not or_table):
        return None
    order, follows = in_time_order(design, role or Role("order"))
    ordered = residuals[order] - residuals.mean()
    # A row that only repeats the one before, as the cases of a tally do, is no later measurement.
    follows &= (ordered[1:] != ordered[:-1]) | (role is not None)
    if follows.sum() < _FEWEST_PAIRS or not ordered.any() or (role and np.any(design.rows[1:] == design.rows[:-1])):
        return not_checked("autocorrelated", "Too few single rows follow each other in time.") if role else None
    correlation = float((ordered[1:] * follows) @ ordered[:-1] / follows.sum() / ordered.var())
    level = standing(
        special.ndtr(-correlation * follows.sum() ** 0.5), _FALSE_ALARM, (correlation / _LEAST_CORRELATION) ** 2
    )
    where = words.quoted(role.column) if role and role.column else "the table"
    if role is None and (level != "warning" or _is_sorted(design)):
        return None
    if level == "passed":
        return passed("autocorrelated", f"Rows that are neighbours in {where} are no more alike than others.", IN_TIME)
    text = (
        f"Rows that are neighbours in {where} miss the fit in the same direction (correlation "
        f"{words.fixed(min(correlation, 0.99), 2)}). {'So' if role else 'If they are in time order,'} errors that take "
        "them to be unrelated give intervals that are too narrow."
    )
    if role is None:
        mending = remedies(Role("order"))
        return Notice(
            code="autocorrelated", level="borderline", title="In time order?", text=text, plot=IN_TIME, remedies=mending
        )
    return fault(level, "autocorrelated", "Correlated errors", text, IN_TIME, remedies(role))


def _is_sorted(design: Design) -> bool:
    """By any column but one that counts the rows. Neighbours are then alike in all that goes with it."""
    rows = design.rows[:_ROWS_TRIED]
    for column in (each for each in design.data.columns[:_COLUMNS_TRIED] if each.kind in (Kind.NUMBER, Kind.CATEGORY)):
        steps = np.diff(column.values[rows[~column.blank[rows]]])
        if not steps.any() or (steps.all() and np.ptp(steps) < 1e-9 * abs(steps[0])):
            continue
        if steps.min() >= 0 or steps.max() <= 0 or np.count_nonzero(steps) < len(column.levels):
            return True
    return False


def serial_remedies(fit: Model, role: Role) -> tuple[Remedy, ...]:
    """For an analysis that has the option `clusters`, and `serial` too if it models a mean."""
    if role.of:
        return (ChangeOptions(f"Allow for {role.of}", {"clusters": role.of}),)
    errors = ChangeOptions("Allow for order in time", {"serial": True, "order_by": role.column or None})
    lagged = () if fit.predicts_median or fit.trials else row_before(fit, role)
    return () if fit.levels else (errors, *lagged)


def row_before(fit: Model, role: Role) -> tuple[Remedy, ...]:
    """The remedy of explaining each row of one series by the one before it too."""
    design, outcome = fit.design, fit.targets[0].name
    name = words.unused_name(f"previous {outcome}", design.data.names)
    lag = {"step": "lag", "column": outcome, "name": name} | ({"order_by": role.column} if role.column else {})
    return (ChangeOptions("Allow for the row before", {"terms": (*design.terms, (name,))}, (lag,)),) * (
        not role.of and outcome in design.data
    )
