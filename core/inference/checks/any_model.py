"""The checks that ask nothing of a model but what the protocol gives."""

from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from core.arrays import Floats
from core.data.groupings import could_group_rows
from core.inference.checks.added_terms import AddedTerms
from core.inference.checks.cases import F, as_cases
from core.inference.checks.evidence import order_of, residuals_of
from core.inference.checks.grouping import as_term_or_clusters, grouping_check
from core.inference.checks.pulling import pulling_check
from core.inference.checks.serial import serial_check, serial_remedies
from core.inference.checks.verdict import not_checked
from core.models.base import Model
from core.results.notice import Notice
from core.task import Task

_FALSE_GROUPING = 0.005


def on_cases(fit: F, checks: Callable[[F], list[Notice]], task: Task, *also: str) -> list[Notice]:
    """
    Makes the `checks` as if weighted rows were repeated. Under sampling weights only Wald's tests hold, and the others,
    with those whose codes are in `also`, are not checked.
    """
    if fit.design.data.sampling_weights is not None:
        found, why = form_checks(AddedTerms(fit, task), []), "Its test does not hold under sampling weights."
    elif cases := as_cases(fit, task):
        return checks(cases)
    else:
        found, why = [], "The model could not be fitted to single cases."
    return found + [not_checked(code, why) for code in (*also, "influential", "grouped")]


def form_checks(added: AddedTerms, strays: list[Notice]) -> list[Notice]:
    """Those of an exposure, curves and interactions, followed by the checks of rows that were made first."""
    curve = list(filter(None, [added.proportion(), added.curves()]))
    return [*curve, *filter(None, [added.interactions([*curve, *strays])]), *strays]


def model_checks(
    fit: Model, pulls: Floats, plot: str, used: Collection[str], task: Task, informative: float = 1
) -> list[Notice]:
    """For a model that has the option `clusters`. `plot` shows the rows' `pulls`; `used` are the analysis's columns."""
    strays = [pulling_check(fit, pulls, plot, (), task)]
    found = form_checks(AddedTerms(fit, task, informative=informative), strays)
    is_needed = order_of(fit) or any(column.name not in used for column in could_group_rows(fit.design.data))
    residuals = residuals_of(fit, task) if is_needed else np.empty(0)
    return found + independence_checks(fit, residuals, used, _FALSE_GROUPING)


def independence_checks(fit: Model, residuals: Floats, used: Collection[str], false_alarm: float) -> list[Notice]:
    grouping = grouping_check(fit.design, residuals, used, false_alarm, partial(as_term_or_clusters, fit.design))
    return list(
        filter(
            None,
            [
                grouping,
                None if fit.outcome_kind == "time" else serial_check(fit, residuals, partial(serial_remedies, fit)),
            ],
        )
    )


def pulls_from(cooks_distance: Floats, rank: int) -> Floats:
    return np.sqrt(np.nan_to_num(rank * cooks_distance))
