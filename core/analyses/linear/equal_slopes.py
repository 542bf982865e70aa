"""Whether a number's slope is the same in every group, as a model without their interaction assumes."""

import numpy as np

from core import words
from core.analyses.linear.term_tests import test_columns
from core.errors import UserError
from core.inference.checks.verdict import fault, not_checked, passed, standing, worst
from core.inference.effects.plots import effect_plot_key
from core.models.linear import LinearFit
from core.options.terms import term_key, term_label, with_term
from core.results.notice import ChangeOptions, Notice
from core.results.table import Table
from core.task import Task

# In a larger model, only the categories whose means are wanted are tried.
_MOST_EXTRA_COLUMNS = 24
_FALSE_ALARM, _LEAST_SHARE = 0.005, 0.02


def equal_slopes(fit: LinearFit, grouping: tuple[str, ...], task: Task) -> tuple[list[Table], list[Notice]]:
    design = fit.design
    plain = [variable for variable in fit.predictors if (variable.name,) in design.terms]
    pairs = [
        (category.name, number.name)
        for category in plain
        for number in plain
        if category.is_category and not number.is_category and number.name not in design.partners(category.name)
    ]
    if not pairs:
        return [], []
    untested = not_checked("unequal_slopes", "There are too few rows, or too many groups, for a slope in each group.")
    if sum(len(design.variables[category].codes) - 1 for category, _ in pairs) > _MOST_EXTRA_COLUMNS:
        pairs = [pair for pair in pairs if pair[0] in grouping]
    if not pairs:
        return [], [untested]
    try:
        tests = fit.tests_of_adding(pairs, task)
    except UserError:
        return [], [untested]
    rows = [(term_key(pair), term_label(pair)) for pair in pairs]
    note = "Each tests the interaction that would give every group a slope of its own."
    table = Table.of("equal_slopes", "Test of equal slopes", "Term", rows, test_columns(tests), note=note)
    found = []
    for (category, number), test in sorted(zip(pairs, tests, strict=True), key=lambda each: -np.nan_to_num(each[1].ss)):
        if (
            level := standing(test.p, _FALSE_ALARM / len(pairs), test.ss / fit.solution.rss / _LEAST_SHARE)
        ) != "passed":
            text = (
                f"The slope of {words.quoted(number)} seems to differ between the groups of {words.quoted(category)} "
                f"({words.p_statement(test.p)}), so one figure for the gap between them can mislead."
            )
            remedies = (ChangeOptions("Add the interaction", {"terms": with_term(design.terms, (category, number))}),)
            found.append(fault(level, "unequal_slopes", "Unequal slopes", text, effect_plot_key(number), remedies))
    if all(np.isnan(test.p) for test in tests):
        return [table], [untested]
    tick = passed("unequal_slopes", "The data show no clear difference between the groups' slopes.")
    return [table], [worst(*found) or tick]
