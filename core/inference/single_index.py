"""What is told alike of the ordinal and the Cox model: ratios, likelihood-ratio tests and each row's influence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats, Ints
from core.inference.checks.likelihood_checks import is_regular, largest_moves, standing, worth_naming
from core.inference.checks.residual_plots import named_points
from core.inference.effects.curves import prediction_offers
from core.inference.effects.plots import View
from core.inference.effects.ratios import ratio_table
from core.inference.regression.sampled import WaldTests
from core.inference.regression.tables import (
    AIC,
    DEGREES,
    LOG_LIKELIHOOD,
    P_VALUE,
    Columns,
    against_no_terms,
    fit_measures,
    likelihood_ratio_columns,
    rows_used,
    term_test_table,
)
from core.models.single_index import SingleIndexFit
from core.options.terms import Term, term_rows
from core.results.findings import PlotOffer
from core.results.notice import Level, Notice
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.stats.sampling import largest
from core.task import Task

_MOST_RATIOS_DRAWN = 20


@dataclass(frozen=True, eq=False)
class RatioReport:
    fit: SingleIndexFit
    confidence: float

    def coefficients(self) -> Table:
        return ratio_table(self.fit, self.confidence, first=1)

    def wald_tests(self) -> WaldTests:
        return WaldTests(self.fit, self.fit.basis.least_squares)

    def term_tests(self, task: Task) -> Table:
        design = self.fit.design
        if design.sample:
            return self.wald_tests().of_terms(2, task)
        gains, df = self.fit.likelihood_ratios([([term], design.containing(term)) for term in design.terms], task)
        note = "Likelihood-ratio tests, each term after all that do not contain it."
        return term_test_table(design, likelihood_ratio_columns(gains, df), note)

    def fit_table(self, more: Columns, task: Task) -> Table:
        fit, likelihood = self.fit, self.fit.likelihood
        if fit.design.sample:
            return self.wald_tests().fit_table(more, task)
        assert likelihood is not None
        gain, df = 2 * (likelihood.log - fit.objective.derivatives(fit.null)[0]), fit.slope_count
        (_, statistic), _, (_, p) = likelihood_ratio_columns(np.array([gain]), np.array([df]))
        columns = [rows_used(fit.design), *more, *against_no_terms(statistic, df, p)]
        columns += [(LOG_LIKELIHOOD, likelihood.log), (AIC, likelihood.aic)]
        return fit_measures(columns)

    def plots(self, lead: View | None) -> list[PlotOffer]:
        offers = prediction_offers(self.fit, self.confidence, lead)
        if np.isfinite(self.fit.equations[0].coefficients.each.value[1:]).any():
            offers.append(PlotOffer("coefficients", f"{self.fit.effect_scale.ratio}s", self.ratios_plot, panel=1))
        if is_regular(self.fit) and self.fit.predictors:
            offers.append(PlotOffer("influence", "Each row's influence", self._influence, panel=2))
        return offers

    def lines(self) -> tuple[list[tuple[str, str]], Estimates]:
        """The key and the label of each ratio, and its logarithm."""
        each = self.fit.equations[0].coefficients.each
        return self.fit.design.names[1:], Estimates(each.value[1:], each.se[1:], each.df)

    def ratios_plot(self, task: Task) -> PlotSpec:
        (names, each), scale = self.lines(), self.fit.effect_scale
        known = np.flatnonzero(np.isfinite(each.value))
        shown = np.sort(known[largest(np.abs(each.statistic[known]), _MOST_RATIOS_DRAWN)])
        middle, low, high = (
            np.exp(own[shown].clip(-200, 200)) for own in (each.value, *each.interval(self.confidence))
        )
        layers = (Rule(1, upright=True), Intervals(np.arange(float(len(shown))), middle, low, high, lying=True))
        caption = f"Bars: {words.percent(self.confidence, 6)} confidence intervals. A number's ratio is for one unit."
        caption += f" Only the {len(shown)} clearest are shown." * (len(shown) < len(known))
        terms = Axis("", tuple(names[line][1] for line in shown), inverted=True)
        return PlotSpec(Axis(scale.ratio, log=True), terms, layers, caption=caption)

    def _influence(self, task: Task) -> PlotSpec:
        design, moves = self.fit.design, largest_moves(self.fit)
        layers = tuple(named_points(design, design.rows + 1.0, moves, moves))
        caption = "About the most that any coefficient would move without each row, in standard errors."
        return PlotSpec(Axis("Row"), Axis("Move (SE)"), layers, design.data.row_ids, caption=caption)


def untested(fit: SingleIndexFit, title: str) -> Notice | None:
    """Why the model's assumption of proportionality cannot be tested, if it cannot."""
    if is_regular(fit) and not fit.design.sample:
        return None
    why = (
        "Its test needs rows that are independent and unweighted."
        if is_regular(fit)
        else "Its test needs finite estimates."
    )
    return Notice(code="not_proportional", level="not_checked", title=title, text=why)


@dataclass(frozen=True, eq=False)
class AssumptionTests:
    """Score tests of one assumption for each term, and last for all together."""

    terms: Sequence[Term]
    statistics: Floats
    df: Ints

    @classmethod
    def of(cls, fit: SingleIndexFit, test: Callable[[Sequence[Ints]], list[tuple[float, int]]]) -> "AssumptionTests":
        design = fit.design
        statistics, df = zip(*test([*design.term_columns.values(), design.columns_of(design.terms)]), strict=True)
        return cls(design.terms, np.where(df, statistics, np.nan), np.array(df))

    @property
    def p(self) -> Floats:
        return special.chdtrc(self.df, self.statistics)

    @property
    def standing(self) -> Level:
        return standing(self.p if len(self.terms) > 1 else self.p[:1])

    @property
    def worst(self) -> tuple[Term, float]:
        place = int(np.nanargmin(self.p[:-1]))
        return self.terms[place], float(self.p[place])

    @property
    def at_fault(self) -> list[tuple[Term, float]]:
        """Those that clearly fail, the worst first; or else the worst alone."""
        p = self.p
        clear = worth_naming(p)
        return [(self.terms[i], float(p[i])) for i in np.argsort(p[:-1]) if clear[i]] or [self.worst]

    def table(self, key: str, title: str, about: str, note: str) -> Table:
        columns = [
            (Heading("statistic", "χ²", about, "statistic"), self.statistics),
            (DEGREES, self.df),
            (P_VALUE, self.p),
        ]
        return Table.of(key, title, "Term", [*term_rows(self.terms), ("GLOBAL", "All terms")], columns, note=note)
