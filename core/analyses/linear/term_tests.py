"""The F tests of a linear model's terms, one by one and against a smaller model."""

from dataclasses import replace

import numpy as np
from scipy import special

from core import words
from core.design.design import Design
from core.inference.means.shares import share_columns
from core.inference.regression.sampled import WaldTests
from core.inference.regression.tables import (
    AIC_WITHOUT,
    DEGREES,
    F_RATIO,
    P_VALUE,
    Columns,
    smaller_model_table,
    term_test_table,
)
from core.models.linear import FTest, LinearFit
from core.options.terms import Terms, distinct, factors_of
from core.results.table import Heading, Table
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

_SS = Heading(
    "ss", "Sum of squares", "The variation in the outcome that goes with this and with nothing else allowed for."
)


def term_tests(fit: LinearFit, kind: int, task: Task) -> list[FTest]:
    design, tests = fit.design, []
    for term in task.each(design.terms):
        beyond = design.tested_without(term, kind)
        tests.append(fit.test(design.term_columns[term], design.columns_of(beyond), task, fit.robust))
    return tests


def _depends_on_coding(design: Design, kind: int) -> bool:
    """Whether tests of this type mean what they should only when levels are coded to sum to zero."""
    with_category = [term for term in design.terms if any(design.variables[name].is_category for name in term)]
    interactions = [set(factors_of(term)) for term in with_category if len(set(term)) > 1]
    present = [set(factors_of(term)) for term in design.terms]
    lacks_part = any(factors - {factor} not in present for factors in interactions for factor in factors)
    if kind == 1 or design.coding == "sum" or not with_category:
        return False
    return not design.intercept or lacks_part or (kind == 3 and bool(interactions))


def test_columns(tests: list[FTest]) -> Columns:
    return [
        (_SS, [test.ss for test in tests]),
        (DEGREES, [test.df for test in tests]),
        (F_RATIO, [test.statistic for test in tests]),
        (P_VALUE, [test.p for test in tests]),
    ]


def anova_table(fit: LinearFit, kind: int, confidence: float, task: Task) -> Table:
    design, solution = fit.design, fit.solution
    if design.sample:
        fit = fit.refit(replace(design, coding="sum"), task) if _depends_on_coding(design, kind) else fit
        return WaldTests(fit, fit.solution).of_terms(kind, task)
    tests = drops = term_tests(fit, 2, task.part(0, 0.2))
    if _depends_on_coding(design, kind):
        tests = term_tests(fit.refit(replace(design, coding="sum"), task.part(0.2, 0.8)), kind, task.part(0.8, 1))
    elif kind != 2:
        tests = term_tests(fit, kind, task.part(0.2, 1))
    aics = [
        np.nan if design.containing(term) else aic(fit, solution.rss + np.nan_to_num(drop.ss), solution.rank - drop.df)
        for term, drop in zip(design.terms, drops, strict=True)
    ]
    columns = test_columns([*tests, FTest(solution.rss, solution.df, np.nan, np.nan)])
    ratios = [test.ss / (test.df or np.nan) / (solution.sigma**2 or np.nan) for test in tests]
    columns += share_columns(
        [*ratios, np.nan], [*(test.df for test in tests), 0], solution.df, design.cases, confidence
    )
    columns.append((AIC_WITHOUT, [*aics, np.nan]))
    note = f"Type {'I' * kind} sums of squares{f'; the errors for F are {fit.errors}' * fit.robust}."
    if solution.rss:
        note += f" The model's own AIC is {words.fixed(aic(fit, solution.rss, solution.rank), 2)}."
    return term_test_table(design, columns, note, [("Residuals", "Residuals")])


def aic(fit: LinearFit, rss: float, rank: int, penalty: float = 2) -> float:
    """As R counts parameters: σ is one."""
    return -2 * fit.log_likelihood(rss) + penalty * (rank + 1)


def comparison_table(fit: LinearFit, smaller: Terms, task: Task) -> Table:
    design, solution = fit.design, fit.solution
    if design.sample:
        return WaldTests(fit, solution).against(smaller, task)
    dropped = design.lacking(smaller)
    # Fitted afresh, since a category's coding, and so what the smaller model spans, depends on the terms beside it.
    small_design = replace(design, terms=distinct(smaller))
    rss, rank = float(solution.triangle.norms[-1] ** 2), 0
    if small_design.width:
        weights = fit.weights.values if fit.weights else None
        small = LeastSquares.solve(small_design.matrix, fit.outcome.values, weights, task)
        rss, rank = small.rss, small.rank
    df, gain = solution.rank - rank, max(rss - solution.rss, 0)
    statistic = gain / df / solution.sigma**2 if df > 0 and solution.rss else np.nan
    tests = [FTest(gain, df, statistic, float(special.fdtrc(df, solution.df, statistic)))]
    rows = [("test", "F test")]
    if fit.robust and dropped:
        robust = fit.test(design.columns_of(dropped), np.empty(0, int), task, robust=True)
        if robust.df == df:
            tests.append(robust)
            rows.append(("robust", "With robust errors"))
    change = aic(fit, rss, rank) - aic(fit, solution.rss, solution.rank) if solution.rss else np.nan
    return smaller_model_table(design, dropped, rows, test_columns(tests), change)
