"""Likelihood-ratio tests: the model refitted without a term, a slope or a grouping."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from core.inference.regression.tables import DEGREES, P_VALUE, Columns, smaller_model_table
from core.models.base import Likelihood
from core.models.grouped import GroupedFit
from core.models.groupings import RandomFactor
from core.models.mixed import MixedFit, fit_mixed
from core.options.terms import Terms, distinct, term_rows
from core.results.table import Heading, Table
from core.task import Task

_CHI_SQUARE = Heading("statistic", "χ²", "Twice the log likelihood that the smaller model loses.", "statistic")
_AIC = Heading(
    "aic_change", "AIC change", "The smaller model's AIC less this one's. Above zero favours this.", "statistic"
)
_BIC = Heading("bic_change", "BIC change", "The same for BIC, which charges more for each parameter.", "statistic")


@dataclass(frozen=True)
class RatioTest:
    statistic: float
    df: int

    @classmethod
    def of(cls, smaller: Likelihood, larger: Likelihood) -> "RatioTest":
        return cls(2 * max(larger.log - smaller.log, 0), larger.parameters - smaller.parameters)

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.statistic)) if self.df > 0 else np.nan

    @property
    def p_at_boundary(self) -> float:
        """A variance cannot fall below zero, so the statistic is an even mix of χ² on df and on one fewer."""
        return 1.0 if self.statistic < 1e-6 else (self.p + np.nan_to_num(replace(self, df=self.df - 1).p)) / 2


def ratio_columns(fit: GroupedFit, tests: list[RatioTest], p: list[float]) -> Columns:
    statistics, df = np.array([test.statistic for test in tests]), np.array([test.df for test in tests])
    changes = [(_AIC, statistics - 2 * df), (_BIC, statistics - np.log(fit.design.cases) * df)]
    return [(_CHI_SQUARE, statistics), (DEGREES, df), (P_VALUE, p), *changes]


def random_tests_table(fit: GroupedFit, lesser: Callable[[list[RandomFactor], Task], Likelihood], task: Task) -> Table:
    """Tests each slope, or the grouping itself if it has none."""
    smaller: list[tuple[str, str, list[RandomFactor]]] = []
    for each in fit.random:
        term, others = each.term, [other for other in fit.random if other is not each]
        for name in term.slopes:
            fewer = each.with_slopes(tuple(slope for slope in term.slopes if slope != name))
            left = (
                [fewer if own is each else own for own in fit.random] if term.intercept or fewer.term.slopes else others
            )
            smaller.append((f"{term.key}|{name}", f"Slopes of {name} by {term.label}", left))
        if not term.slopes:
            smaller.append((term.key, f"Levels by {term.label}", others))
    tests = [RatioTest.of(lesser(random, part), fit.likelihood) for part, (_, _, random) in task.shares(smaller)]
    note = "Likelihood-ratio tests. The p-values allow for a variance being unable to fall below zero."
    columns = ratio_columns(fit, tests, [test.p_at_boundary for test in tests])
    return Table.of("random_tests", "Tests of random effects", "Without", [s[:2] for s in smaller], columns, note=note)


def fixed_test_tables(fit: MixedFit, compare_with: Terms | None, each_term: bool, task: Task) -> list[Table]:
    design, tables = fit.design, []
    droppable = [term for term in design.terms if each_term and not design.containing(term)]
    if not design.intercept and len(design.terms) == 1:
        droppable = []
    if compare_with is None and not droppable:
        return []
    # REML's likelihoods are of different residuals when the terms differ, and cannot be compared.
    whole = fit_mixed(fit.fixed, fit.random, False, task.part(0, 0.3)) if fit.reml else fit

    def against(terms: Terms, part: Task) -> RatioTest:
        fixed = fit.fixed.with_design(replace(design, terms=terms), part.part(0, 0.3))
        return RatioTest.of(fit_mixed(fixed, fit.random, False, part.part(0.3, 1)).likelihood, whole.likelihood)

    if compare_with is not None:
        test = against(distinct(compare_with), task.part(0.3, 0.5))
        dropped = design.lacking(compare_with)
        *columns, (_, aic_change), _ = ratio_columns(fit, [test], [test.p])
        tables.append(smaller_model_table(design, dropped, [("test", "Both refitted by ML")], columns, aic_change))
    if droppable:
        note = f"Both models are fitted by maximum likelihood, to the same {design.size_in_words}."
        tests = [
            against(tuple(other for other in design.terms if other != term), part)
            for part, term in task.part(0.5, 1).shares(droppable)
        ]
        rows = term_rows(droppable)
        columns = ratio_columns(fit, tests, [test.p for test in tests])
        tables.append(
            Table.of("likelihood_tests", "Likelihood-ratio tests", "Without", rows, columns, note=note, unfolded=True)
        )
    return tables
