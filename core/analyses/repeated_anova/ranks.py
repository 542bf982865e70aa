"""One factor by rank: Friedman's test, or for two answers Cochran's Q, with their pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.analyses.repeated_anova.sample import Sample
from core.arrays import Floats
from core.inference.group_tests import wording
from core.inference.group_tests.amounts import Amounts
from core.inference.means.comparisons import ADJUSTED_P, MOST_COMPARED
from core.inference.regression.tables import DEGREES, P_VALUE, Columns, interval_columns
from core.results.table import Heading, Table
from core.stats.adjust import ADJUSTMENTS, adjusted
from core.stats.significance.one_way import Test
from core.stats.significance.proportions import wilson
from core.stats.significance.repeated import conover, friedman
from core.stats.weighted import Weighted


@dataclass(frozen=True, eq=False)
class Ranked:
    sample: Sample
    adjust: str
    confidence: float

    @cached_property
    def _values(self) -> Floats:
        return self.sample.values[self.sample.complete].T

    @cached_property
    def _counts(self) -> Floats:
        return self.sample.counts[self.sample.complete]

    @cached_property
    def test(self) -> Test:
        return friedman(self._values, self._counts)

    @property
    def name(self) -> str:
        return "Cochran's Q test" if self.sample.answers else "Friedman's test"

    @property
    def levels(self) -> tuple[str, ...]:
        return self.sample.data[self.sample.within[0]].levels

    @cached_property
    def centres(self) -> Floats:
        """Lines for the shares and their intervals, or for the medians and their quartiles."""
        if not self.sample.answers:
            return np.array([Weighted(each, self._counts).quantiles([0.5, 0.25, 0.75]) for each in self._values]).T
        n = int(self._counts.sum())
        return np.array([(k / n, *wilson(k, n, self.confidence)) for k in self._values @ self._counts]).T

    @property
    def centre(self) -> str:
        noun, answers = self.sample.data[self.sample.outcome].noun, self.sample.answers
        return f"share where {noun} is {answers[1]}" if answers else f"median {noun}"

    def sentences(self) -> tuple[str, ...]:
        data, centres = self.sample.data, self.centres[0]
        outcome, factor = data[self.sample.outcome], data[self.sample.within[0]].noun
        finding = f"the {self.centre if self.sample.answers else f'typical {outcome.noun}'} differs by {factor}"
        finding = "the data leave open whether " * (not self.test.p < 1 - self.confidence) + finding
        evidence = f"{self.name}, {wording.f_statement(self.test)}, {words.p_statement(self.test.p)}"
        written = words.percent if self.sample.answers else Amounts(outcome).value
        least, most = (
            f"{written(centres[i])} for {self.levels[i]}" for i in np.argsort(centres, kind="stable")[[0, -1]]
        )
        span = f"{'It runs' if self.sample.answers else 'The medians run'} from {least} to {most}."
        return wording.answer(f"{words.capitalised(finding)} ({evidence}).", span * bool(np.ptp(centres)))

    def tables(self, leads: bool) -> list[Table]:
        test, answers, n = self.test, self.sample.answers, self._counts.sum()
        about = "How far the subjects agree on the order of the occasions, from 0 to 1."
        columns: Columns = [
            (Heading("statistic", "χ²", "How far apart the occasions' ranks are.", "statistic"), test.statistic),
            (DEGREES, test.df),
            (P_VALUE, test.p),
            (Heading("kendall_w", "Kendall's W", about, "ratio"), test.statistic / n / test.df),
        ]
        row, note = ("cochran" if answers else "friedman", self.name), f"Of {words.count(n, 'subject')} with no gaps."
        tables = [Table.of("tests", self.name, "Test", [row], columns, note=note, unfolded=leads)]
        if answers:
            share = Heading("estimate", "Share", "The share of subjects with this answer.", "percent")
            columns = [(share, 100 * self.centres[0])]
            columns += interval_columns(100 * self.centres[1], 100 * self.centres[2], self.confidence, style="percent")
        else:
            names = {"median": "Median", "q1": "Lower quartile", "q3": "Upper quartile"}
            columns = [*zip((Heading(*each) for each in names.items()), self.centres, strict=True)]
        rows, title = zip(self.levels, self.levels, strict=True), words.capitalised(self.centre)
        tables += [Table.of("centres", title, self.sample.within[0], rows, columns, unfolded=True)] * leads
        return tables + ([self._pairs(leads)] if len(self.levels) <= MOST_COMPARED else [])

    def _pairs(self, leads: bool) -> Table:
        first, second = np.triu_indices(len(self.levels), 1)
        if self.sample.answers:
            only = (self._values * self._counts) @ (1 - self._values).T
            down, up = only[first, second], only[second, first]
            p = np.minimum(2 * special.bdtr(np.minimum(down, up), (down + up).astype(int), 0.5), 1)
            heading = Heading("estimate", "Difference in share", "The first share less the second.", "percent")
            columns: Columns = [(heading, 100 * (down - up) / self._counts.sum())]
            title = "Pairs (exact McNemar)"
        else:
            found = conover(self._values, self._counts, first, second)
            heading = Heading("estimate", "Difference in mean rank", "The first average rank less the second.")
            t = Heading("statistic", "t", "The difference divided by its standard error.", "statistic")
            columns, p, title = [(heading, found.value), (t, found.statistic)], found.p, "Pairs by rank (Conover)"
        method = self.adjust if self.adjust in ADJUSTMENTS else "holm"
        columns += [(P_VALUE, p), *[(ADJUSTED_P, adjusted(p, method))] * (self.adjust != "none")]
        pairs = ((self.levels[a], self.levels[b]) for a, b in zip(first, second, strict=True))
        rows = ((f"{a} vs {b}", f"{a} − {b}") for a, b in pairs)
        note = f"Adjusted by the {ADJUSTMENTS[method]} method." * (self.adjust != "none")
        return Table.of("rank_pairs", title, "Occasions", rows, columns, note=note, unfolded=leads)
