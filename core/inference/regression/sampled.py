"""
What is told of a model whose errors come from a sample's design, clusters or order in time. It has no likelihood,
so its tests are Wald's, as in R's `survey::regTermTest`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.analysis.settings import Settings
from core.design.design import Design
from core.inference.regression.tables import (
    DEGREES,
    P_VALUE,
    Columns,
    fit_measures,
    rows_used,
    smaller_model_table,
    term_test_table,
)
from core.models.base import Model
from core.options.terms import Term, Terms
from core.results.table import Heading, Table
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

_WALD = Heading(
    "statistic", "F", "Wald's test: how far its coefficients are from zero, against their errors.", "statistic"
)
_DF = Heading(
    "df_denominator", "Design df", "The sample's clusters, less its strata and the slopes estimated.", "count"
)


@dataclass(frozen=True, eq=False)
class WaldTests:
    fit: Model
    # Any that spans the design.
    basis: LeastSquares

    def _test(self, tested: Sequence[Term], beyond: Sequence[Term], task: Task) -> tuple[float, int]:
        """F and its df, for what `tested` adds to a model without `beyond`, as in R's `car::Anova`."""
        design, each = self.fit.design, [equation.coefficients for equation in self.fit.equations]
        directions, df = self.basis.directions(design.columns_of(tested), design.columns_of(beyond), task)
        rows, df = directions.T @ self.basis.effects_of(np.eye(design.width)), df * len(each)
        along = np.stack([rows @ own.values for own in each], axis=1).ravel()
        root = np.stack([rows @ own.root for own in each], axis=1).reshape(len(along), each[0].root.shape[1])
        runaway = any(
            own.separation is not None and np.abs(rows @ own.separation).max(initial=0) > 1e-4 for own in each
        )
        if not df or runaway or np.linalg.matrix_rank(root, rtol=1e-7) < len(root):
            return np.nan, df
        return float(np.sum(np.linalg.solve(np.linalg.cholesky(root @ root.T), along)[-df:] ** 2)) / df, df

    def _columns(self, tests: list[tuple[float, int]]) -> Columns:
        (f, df), error_df = np.array(tests).T, self.fit.equations[0].coefficients.df
        p = special.fdtrc(df, error_df, f) if (is_finite := error_df < np.inf) else special.chdtrc(df, df * f)
        return [(_WALD, f), (DEGREES, df), *[(_DF, error_df)] * bool(is_finite), (P_VALUE, p)]

    def of_terms(self, kind: int, task: Task) -> Table:
        design = self.fit.design
        tests = [self._test([term], design.tested_without(term, kind), task) for term in design.terms]
        return term_test_table(
            design, self._columns(tests), f"Type {'I' * kind} Wald tests.{self.fit.equations[0].errors_note}"
        )

    def against(self, smaller: Terms, task: Task) -> Table:
        dropped = self.fit.design.lacking(smaller)
        test = self._test(dropped, [], task) if dropped else (np.nan, 0)
        return smaller_model_table(self.fit.design, dropped, [("test", "Wald test")], self._columns([test]), None)

    def fit_table(self, more: Columns, task: Task) -> Table:
        design = self.fit.design
        columns: Columns = [rows_used(design)]
        if design.sample and not design.clusters:
            about = "The sum of the weights: how many the rows stand for."
            columns.append((Heading("population", "Population", about, "count"), round(design.sample.weights.sum())))
        if design.sample and (design.clusters or (design.data.study.weight and design.data.study.weight.clusters)):
            count = np.count_nonzero(np.bincount(design.sample.cluster))
            columns.append((Heading("clusters", "Clusters", "How many the rows come from.", "count"), count))
        tests = self._columns([self._test(design.terms, [], task)]) if design.terms else []
        note = "The test is of all the terms together. Such a fit has no likelihood, and so no AIC."
        return fit_measures([*columns, *more, *tests], note)


def sample_methods(given: Settings, design: Design | None) -> Iterator[str]:
    yield from given.said(clusters="Standard errors were cluster-robust (sandwich), for the clusters in {}.")
    if given["serial"]:
        serial = getattr(given.result.fit, "serial", None)
        yield (
            f"Standard errors and tests allowed for autocorrelation in the order of {given['order_by'] or 'the table'} "
            f"(Newey-West, prewhitened, with an automatic lag{f' of {words.whole(serial.lag)}' if serial else ''})."
        )
    if design and design.sample and not design.clusters:
        yield "Rows had their sampling weights, and standard errors were design-based, by Taylor linearisation."
    if design and design.sample:
        yield (
            f"Terms were assessed by Wald F tests, from the design's {words.count(design.sample.df, 'degree')} of "
            "freedom."
        )
