"""Checks for a model with a likelihood and score residuals, but no least-squares form."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.errors import UserError
from core.inference.checks.collinearity import redundancy_notices, removal
from core.inference.checks.grouping import Clusters, clusters_in
from core.inference.effects.plots import effect_plot_key
from core.models.single_index import SingleIndexFit
from core.options.terms import term_label, with_term
from core.results.notice import ChangeOptions, ExcludeRows, Level, Notice, pack_ids, warning
from core.stats.sampling import at_most
from core.task import Task

FALSE_ALARM = 0.01
_DOUBTFUL = 0.05
_MOST_ROWS_REFITTED, _MOST_NUMBERS = 20_000, 12
_EVENTS_A_COEFFICIENT = 10


def standing(p: Floats) -> Level:
    """A warning allows for the number of tests, by Bonferroni's bound. A tick needs every one to pass by itself."""
    least = float(np.fmin.reduce(p, initial=1))
    return "warning" if least < FALSE_ALARM / len(p) else "note" if least < _DOUBTFUL else "passed"


def is_regular(fit: SingleIndexFit) -> bool:
    """Whether it has finite estimates, without which no other check means much."""
    return fit.converged and fit.equations[0].coefficients.separation is None


def likelihood_checks(fit: SingleIndexFit, events: float, noun: str, used: Collection[str], task: Task) -> list[Notice]:
    """`events`, which are called `noun`, measure how much the data can tell. `used` are the analysis's columns."""
    found = [_convergence(fit), *redundancy_notices(fit.equations[0], fit.basis.least_squares)]
    found += _enough(fit, events, noun)
    if is_regular(fit) and fit.predictors:
        found += [*_curves(fit, task.part(0, 0.8)), *_influence(fit), *_grouping(fit, used, task)]
    return found


def _convergence(fit: SingleIndexFit) -> Notice:
    if is_regular(fit):
        return Notice(code="not_converged", level="passed", title="The fit settled", text="No estimate runs away.")
    own = fit.equations[0].coefficients
    lost = np.isnan(own.each.value) & own.kept
    terms = [term for term, columns in fit.design.term_columns.items() if lost[columns].any()] or list(fit.design.terms)
    remedies, plot = removal(fit, terms[-1]), effect_plot_key(terms[-1][0])
    if not fit.converged:
        text = "The search for the best fit did not end at one. Try fewer terms, or look for extreme values."
        return warning("not_converged", "The fit did not settle", text, plot, remedies)
    text = (
        f"The data set no limit to the effect of {words.quoted_listing(map(term_label, terms))}, as when a level has "
        "only the highest outcome, or no events. The estimates concerned are left empty. Merge rare levels, or remove "
        "the term. The tests of terms still hold."
    )
    return warning("separation", "No finite estimate", text, plot, remedies)


def _enough(fit: SingleIndexFit, events: float, noun: str) -> list[Notice]:
    if not (slopes := fit.basis.least_squares.rank - 1):
        return []
    found = f"{words.number(events)} {noun} for {words.count(slopes, 'coefficient')}"
    if events >= _EVENTS_A_COEFFICIENT * slopes:
        return [Notice(code="few_events", level="passed", title=f"Enough {noun}", text=f"There are {found}.")]
    text = (
        f"There are only {found}, where about {_EVENTS_A_COEFFICIENT} for each are wanted. Effects are then apt to be "
        "overstated, and intervals rough."
    )
    return [Notice(code="few_events", level="note", title=f"Few {noun}", text=text)]


def _curves(fit: SingleIndexFit, task: Task) -> list[Notice]:
    """Wald's tests of each number's next power, in the model that has them all."""
    numbers = [v.name for v in fit.predictors if not v.is_category and len(np.unique(v.values[:5000])) > 2]
    if not 0 < len(numbers) <= _MOST_NUMBERS:
        return []
    design = fit.design.on_rows(fit.design.rows[at_most(_MOST_ROWS_REFITTED, len(fit.design.rows), seed=1)])
    powers = [(name,) * (design.highest_power(name) + 1) for name in numbers]
    try:
        larger = fit.refit(replace(design, terms=reduce(with_term, powers, design.terms)), task)
    except UserError:
        return []
    p = larger.equations[0].coefficients.each.p[larger.design.columns_of(powers)]
    if np.isnan(p).all():
        return []
    if (level := standing(p)) == "passed":
        text = "No number in the model fits clearly better as a curve."
        return [Notice(code="nonlinear", level="passed", title="No missed curve", text=text)]
    worst = int(np.nanargmin(p))
    notice = Notice(
        code="nonlinear",
        level=level,
        title="Missed curve" if level == "warning" else "Perhaps a missed curve",
        text=f"The model fits better with a curve in {words.quoted(numbers[worst])} ({words.p_statement(p[worst])}).",
        plot=effect_plot_key(numbers[worst]),
        remedies=(ChangeOptions("Add the curve", {"terms": with_term(design.terms, powers[worst])}),),
    )
    return [notice]


def largest_moves(fit: SingleIndexFit) -> Floats:
    """For each row, or one case of it, the most that it moves any coefficient, in standard errors: DFBETAS."""
    own = fit.equations[0].coefficients
    root = own.root[1:][own.kept[1:]]
    moves = np.abs(fit.moves @ (root.T / np.linalg.norm(root, axis=1))).max(axis=1)
    return moves if fit.case_counts is None else moves / fit.case_counts


def _influence(fit: SingleIndexFit) -> list[Notice]:
    moves, data = largest_moves(fit), fit.design.data
    if not len(rows := fit.design.rows[moves > 1]):
        text = f"No row moves a coefficient by more than {words.number(moves.max(), 2)} standard errors."
        return [Notice(code="influential", level="passed", title="No row dominates", text=text, plot="influence")]
    text = (
        f"Leaving out {data.name_rows(rows)} would move a coefficient by up to about {words.number(moves.max(), 2)} "
        "standard errors. Check the data, and see whether the conclusion holds either way."
    )
    notice = Notice(
        code="influential",
        level="warning",
        title="Influential rows",
        text=text,
        packed_row_ids=pack_ids(data.row_ids[rows]),
        plot="influence",
        remedies=(ExcludeRows(f"Exclude {words.count(len(rows), 'row')}"),),
    )
    return [notice]


@dataclass(frozen=True, eq=False)
class _Residuals:
    fit: SingleIndexFit
    weighted: Floats

    def basis(self, rows: Ints) -> Floats:
        return self.fit.basis.rows()[rows]


def _grouping(fit: SingleIndexFit, used: Collection[str], task: Task) -> list[Notice]:
    found = clusters_in(fit.design, _Residuals(fit, fit.residuals(task)), used, FALSE_ALARM)
    if not isinstance(found, Clusters):
        return [found] if found else []
    name = found.column.name
    steps = ({"step": "set_column", "column": name, "kind": "category"},) * (not found.column.levels)
    remedy = ChangeOptions(f"Allow for {name}", {"terms": with_term(fit.design.terms, (name,))}, steps)
    way_out = "If the other columns vary within its groups, it can be added to the model."
    # With few rows in each group, a coefficient for every group biases all the others.
    return [
        found.notice(way_out, (remedy,)) if len(found.some) >= 5 * (found.codes.max() + 1) else found.notice("", ())
    ]
