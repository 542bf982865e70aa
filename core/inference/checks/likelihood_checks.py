"""Checks for a model with a likelihood and score residuals, but no least-squares form."""

from collections.abc import Collection

import numpy as np

from core import words
from core.arrays import Bools, Floats
from core.inference.checks import verdict
from core.inference.checks.any_model import model_checks, on_cases
from core.inference.checks.collinearity import redundancy_notices, removal
from core.inference.effects.plots import effect_plot_key
from core.models.single_index import SingleIndexFit
from core.options.terms import term_label
from core.results.notice import Level, Notice, warning
from core.task import Task

_FALSE_ALARM, _EVENTS_A_COEFFICIENT = 0.01, 10
SIMPLIFY, MERGE_OR_REMOVE = "Try fewer terms, or look for extreme values.", "Merge rare levels, or remove the term."


def clear_among(p: Floats) -> Bools:
    """Which would each be a warning."""
    return p < _FALSE_ALARM / len(p)


def worth_naming(p: Floats) -> Bools:
    """Once one is a warning, any that would have been one if tested alone."""
    return (p < _FALSE_ALARM) & clear_among(p).any()


def standing(p: Floats) -> Level:
    """A warning allows for the number of tests, by Bonferroni's bound. A tick needs every one to pass by itself."""
    return verdict.standing(float(np.fmin.reduce(p, initial=1)), _FALSE_ALARM / len(p))


def is_regular(fit: SingleIndexFit) -> bool:
    """Whether it has finite estimates, without which no other check means much."""
    return fit.converged and fit.equations[0].coefficients.separation is None


def likelihood_checks(fit: SingleIndexFit, events: float, noun: str, used: Collection[str], task: Task) -> list[Notice]:
    """`events`, which are called `noun`, measure how much the data can tell. `used` are the analysis's columns."""
    found = [_convergence(fit), *redundancy_notices(fit.equations[0], fit.basis.least_squares)]
    found += enough_events(fit.basis.least_squares.rank - 1, events, noun)
    informative = min(events / fit.design.cases, 1)

    def checks(cases: SingleIndexFit) -> list[Notice]:
        return model_checks(cases, largest_moves(cases), "influence", used, task, informative)

    return found + (on_cases(fit, checks, task) if is_regular(fit) and fit.predictors else [])


def _convergence(fit: SingleIndexFit) -> Notice:
    if is_regular(fit):
        return Notice(code="not_converged", level="passed", title="The fit settled", text="No estimate runs away.")
    own = fit.equations[0].coefficients
    lost = np.isnan(own.each.value) & own.kept
    terms = [term for term, columns in fit.design.term_columns.items() if lost[columns].any()] or list(fit.design.terms)
    remedies, plot = removal(fit, terms[-1]), effect_plot_key(terms[-1][0])
    if not fit.converged:
        text = "The search for the best fit did not end at one."
        return warning("not_converged", "The fit did not settle", text, plot, remedies, SIMPLIFY)
    text = (
        f"The data set no limit to the effect of {words.quoted_listing(map(term_label, terms))}, as when a level has "
        "only the highest outcome, or no events. The estimates concerned are left empty. The tests of terms still hold."
    )
    return warning("separation", "No finite estimate", text, plot, remedies, MERGE_OR_REMOVE)


def enough_events(slopes: int, events: float, noun: str) -> list[Notice]:
    if not slopes:
        return []
    found = f"{words.number(events)} {noun} for {words.count(slopes, 'coefficient')}"
    if events >= _EVENTS_A_COEFFICIENT * slopes:
        return [Notice(code="few_events", level="passed", title=f"Enough {noun}", text=f"There are {found}.")]
    text = (
        f"The data have only {found}, where about {_EVENTS_A_COEFFICIENT} for each are wanted. Effects are then apt "
        "to be overstated, and intervals rough."
    )
    return [Notice(code="few_events", level="note", title=f"Few {noun}", text=text)]


def largest_moves(fit: SingleIndexFit) -> Floats:
    """For each row, or one case of it, the most that it moves any coefficient, in standard errors: DFBETAS."""
    own = fit.equations[0].coefficients
    root = own.root[1:][own.kept[1:]]
    moves = np.abs(fit.moves @ (root.T / np.linalg.norm(root, axis=1))).max(axis=1)
    return moves if fit.case_counts is None else moves / fit.case_counts
