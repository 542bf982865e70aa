"""Hazard ratios in each of several periods, for effects that are not proportional."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from core import words
from core.analyses.cox.options import CoxOptions, split_terms
from core.arrays import Floats
from core.design.variable import Variable
from core.errors import UserError
from core.inference.effects.comparisons import contrast_rows, effect_of
from core.inference.effects.ratios import with_ratios
from core.inference.effects.sentences import circumstance
from core.inference.regression.sampled import WaldTests
from core.inference.regression.tables import coding_note
from core.inference.single_index import RatioReport
from core.models.cox import CoxFit
from core.models.split_cox import SplitFit
from core.options.terms import Term, columns_in
from core.results.findings import MOST_HEADLINE_WORDS, PlotOffer
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.task import Task

_MOST_PERIODS, _MOST_TOLD = 10, 4
_EVENTS = Heading("events", "Events in all rows", "In the period, among all rows.", "count")
_DIFFERENCE = Heading("p_difference", "p for difference", "Wald's test that the ratio is the same in each period.", "p")


@dataclass(frozen=True, eq=False)
class _SplitWaldTests(WaldTests):
    fit: SplitFit

    def _test(self, tested: Sequence[Term], beyond: Sequence[Term], task: Task) -> tuple[float, int]:
        gain, df = np.subtract(self.fit.wald([*tested, *beyond]), self.fit.wald(beyond))
        return gain / df if df else np.nan, int(df)


@dataclass(frozen=True, eq=False)
class _Course:
    """One comparison over the periods."""

    variable: Variable
    where: str
    # The ratio and its interval in each period.
    ends: Floats
    # Of the difference between periods. None if they share one ratio.
    p: float | None


@dataclass(frozen=True, eq=False)
class Periods(RatioReport):
    fit: SplitFit
    whole: CoxFit
    names: list[str]

    @classmethod
    def of(cls, fit: CoxFit, options: CoxOptions, task: Task) -> "Periods":
        cuts, names = sorted(set(options.split_at)), []
        if len(cuts) >= _MOST_PERIODS:
            raise UserError(f"Follow-up can be split into up to {_MOST_PERIODS} periods. Remove some of the times.")
        spoken, ended = fit.outcome.column.spoken, fit.times.stop[fit.times.events]
        for done, (after, until) in enumerate(pairwise([-np.inf, *cuts, np.inf])):
            name = f"from {spoken(after)} to {spoken(until)}" if done else f"up to {spoken(until)}"
            names.append(name if done < len(cuts) else f"after {spoken(after)}")
            if not np.any((after < ended) & (ended <= until)):
                raise UserError(f"There are no events {names[-1]}. Change “Split follow-up at”, or empty it.")
        return cls(SplitFit.of(fit, cuts, split_terms(options, fit.design), task), options.confidence, fit, names)

    def wald_tests(self) -> WaldTests:
        return _SplitWaldTests(self.fit, self.fit.basis.least_squares)

    @cached_property
    def _places(self) -> list[tuple[int, int | None]]:
        """Of each line: its column of the design, and its period if that is split."""
        design = self.fit.design
        split = design.columns_of(self.fit.split)
        return [(i, k) for i in range(1, design.width) for k in (range(len(self.names)) if i in split else [None])]

    def lines(self) -> tuple[list[tuple[str, str]], Estimates]:
        names, each = self.fit.design.names, [equation.coefficients.each for equation in self.fit.equations]
        value, se = np.array([(each[k or 0].value[i], each[k or 0].se[i]) for i, k in self._places]).T
        return [
            names[i] if k is None else (f"{names[i][0]}|{k + 1}", f"{names[i][1]}, {self.names[k]}")
            for i, k in self._places
        ], Estimates(value, se, each[0].df)

    def coefficients(self) -> Table:
        design, (rows, found) = self.fit.design, self.lines()
        events, ones = [design.data.cases_in(design.rows[s.events]) for s in self.fit.period_sets], np.eye(design.width)
        columns = [
            (_EVENTS, [sum(events) if k is None else events[k] for _, k in self._places]),
            *with_ratios(found, "Hazard ratio", self.confidence, "Its logarithm."),
        ]
        columns.insert(
            5, (_DIFFERENCE, [self.fit.p_of_difference(ones[i]) if k == 0 else None for i, k in self._places])
        )
        note = (
            "Each period is among those still at risk then. "
            + "A line with no period is for the whole follow-up. " * (self.fit.split != design.terms)
            + f"A number's ratio is for one unit. {coding_note(self.whole)}"
        )
        return Table.of("periods", "Hazard ratios by period", "Term", rows, columns, note=note.strip(), unfolded=True)

    def _course(self, variable: Variable) -> _Course:
        """Of the comparison that changes most, or else of the largest."""
        equation, is_split = self.whole.equations[0], variable.name in columns_in(self.fit.split)
        comparisons = effect_of(equation, variable, 10).comparisons
        rows = contrast_rows(self.fit.design, variable, comparisons)
        found = (each.estimate(rows) for each in self.fit.equations)
        ends = np.array([[own.value, *own.interval(self.confidence)] for own in found]).clip(-200, 200)
        i = int(np.nan_to_num(np.ptp(ends[:, 0], axis=0) if is_split else np.abs(ends[0, 0])).argmax())
        where = circumstance(equation, variable, comparisons[i], "against")
        return _Course(variable, where, np.exp(ends[:, :, i]), self.fit.p_of_difference(rows[i]) if is_split else None)

    def _sentence(self, course: _Course, opening: str) -> str:
        names = ["over the whole follow-up"] if course.p is None else self.names
        told = [
            f"unknown {name}"
            if np.isnan(low)
            else "{1} {0} ({2})".format(name, *words.ratio_with_interval(ratio, low, high, self.confidence))
            for name, (ratio, low, high) in zip(names, course.ends.tolist(), strict=False)
        ]
        test = "" if course.p is None or np.isnan(course.p) else f"; for the difference, {words.p_statement(course.p)}"
        ends = [*dict.fromkeys([told[0], told[-1]])]
        wordings = [
            f"{start}the hazard ratio {course.where} is {words.listing(own)}{test}."
            for start, own in ((opening, told), (opening, ends), ("", ends))
        ]
        noun, count = course.variable.column.noun, len(self.names)
        brief = f"the hazard ratio of {noun} is given for each of {count} periods{test}."
        brief = f"the hazard ratio of {noun} is {told[0]}." if course.p is None else brief
        return words.capitalised(next((each for each in wordings if len(each.split()) <= MOST_HEADLINE_WORDS), brief))

    def answer(self, of_interest: str | None) -> tuple[list[str], list[PlotOffer]]:
        """The column of interest leads, and then those that differ most clearly between the periods."""
        wanted = {of_interest, *columns_in(self.fit.split)}
        courses = sorted(
            (self._course(each) for each in self.whole.predictors if each.name in wanted),
            key=lambda each: (each.variable.name != of_interest, np.nan_to_num(each.p or 0, nan=1)),
        ) or [self._course(self.whole.predictors[0])]
        opening = "allowing for the rest, " * (len(self.whole.predictors) > 1)
        said = [self._sentence(each, opening * (not i)) for i, each in enumerate(courses[:_MOST_TOLD])]
        offers = [PlotOffer("coefficients", "Hazard ratios", self.ratios_plot, panel=int(courses[0].p is not None))]
        for first in [each for each in courses if each.p is not None][:1]:
            plot = partial(self._plot, first.ends, first.where)
            offers.append(PlotOffer("periods", "Hazard ratio by period", plot, panel=1 - offers[0].panel))
        return said, sorted(offers, key=lambda offer: offer.panel)

    def _plot(self, ends: Floats, where: str, task: Task) -> PlotSpec:
        layers = (Rule(1), Intervals(np.arange(float(len(ends))), ends[:, 0], ends[:, 1], ends[:, 2]))
        caption = f"The hazard ratio {where}, with {words.percent(self.confidence, 6)} confidence intervals."
        x = Axis(self.whole.outcome.column.noun, tuple(map(words.capitalised, self.names)))
        return PlotSpec(x, Axis("Hazard ratio", log=True), layers, caption=caption)
