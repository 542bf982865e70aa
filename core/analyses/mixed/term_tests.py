"""F tests of a mixed model's terms, with lmerTest's contrasts and Satterthwaite's degrees of freedom."""

from dataclasses import replace

import numpy as np
from scipy import special

from core.arrays import Floats
from core.inference.regression.tables import DEGREES, F_RATIO, P_VALUE, term_test_table
from core.models.mixed import MixedFit
from core.results.table import Heading, Table
from core.stats.linear.triangle import Triangle
from core.stats.mixed.columns import hypothesis
from core.task import Task

_DENOMINATOR = Heading(
    "df_denominator", "Error df", "Satterthwaite's measure of how much independent data the test rests on.", "statistic"
)


def anova_table(fit: MixedFit, kind: int, task: Task) -> Table:
    design, ordinary, tests = fit.design, fit.fixed.ordinary, []
    # Each column of the design, along the directions of the orthonormal basis.
    own = ordinary.basis.T @ ordinary.triangle.r
    triangle = _summed_to_zero(fit, task) if kind == 3 else replace(ordinary.triangle, r=own)
    for term in design.terms:
        beyond = design.tested_without(term, kind)
        directions, columns = hypothesis(triangle, design.term_columns[term], design.columns_of(beyond), task)
        # The error df depends on how the hypothesis is written: these are lmerTest's ways.
        block = directions.T @ own[:, columns]
        if kind == 1 or beyond:
            directions = directions / np.diag(block)
        elif len(block) and np.linalg.cond(block) < 1e10:
            directions = np.linalg.solve(block, directions.T).T
        tests.append(_f_test(fit, directions.T))
    headings = (F_RATIO, DEGREES, _DENOMINATOR, P_VALUE)
    note = f"Type {'I' * kind} tests, with Satterthwaite's degrees of freedom."
    return term_test_table(design, list(zip(headings, zip(*tests, strict=True), strict=True)), note)


def _summed_to_zero(fit: MixedFit, task: Task) -> Triangle:
    """The design with levels coded to sum to zero, as Type III needs, along the same directions."""
    matrix = replace(fit.design, coding="sum").matrix
    shift = np.append(matrix.block(slice(0, 1))[:, 0] * matrix.intercept, 0)
    shift[0] = 0
    along = np.zeros((fit.fixed.ordinary.rank, matrix.width + 1))
    for span in matrix.spans(task):
        xt = (matrix.block(span) - shift[:-1, None]) * (1 if matrix.frequencies is None else matrix.frequencies[span])
        along[:, :-1] += (xt @ fit.fixed.columns[span, :-1]).T
    return Triangle(along, shift, matrix)


def _f_test(fit: MixedFit, directions: Floats) -> tuple[float, int, float, float]:
    if not (df := len(directions)):
        return np.nan, 0, np.nan, np.nan
    root = fit.solution.best.fixed_root
    whitened = np.linalg.solve(root, fit.fixed.ordinary.effects / fit.unit + fit.solution.fixed)
    combinations = directions @ root
    f = float(np.sum((np.linalg.svd(combinations, full_matrices=False)[2] @ whitened) ** 2)) / df
    denominator = fit.solution.satterthwaite.denominator_df(combinations)
    return f, df, denominator, float(special.fdtrc(df, denominator, f))
