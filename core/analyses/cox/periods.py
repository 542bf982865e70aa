"""Hazard ratios in each of several periods, for effects that are not proportional."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from core import words
from core.design.variable import Variable
from core.errors import UserError
from core.inference.effects.comparisons import Comparison, contrast_rows, effect_of
from core.inference.effects.ratios import with_ratios
from core.inference.effects.sentences import circumstance
from core.inference.single_index import AssumptionTests
from core.models.cox import CoxFit
from core.results.findings import MOST_HEADLINE_WORDS, PlotOffer
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.estimates import Estimates
from core.task import Task

_MOST_PERIODS = 10


@dataclass(frozen=True, eq=False)
class Periods:
    whole: CoxFit
    names: list[str]
    fits: list[CoxFit]
    confidence: float

    @classmethod
    def of(cls, fit: CoxFit, split_at: tuple[float, ...], confidence: float, task: Task) -> "Periods":
        cuts, names, fits = sorted(set(split_at)), [], []
        if len(cuts) >= _MOST_PERIODS:
            raise UserError(f"Follow-up can be split into up to {_MOST_PERIODS} periods. Remove some of the times.")
        spoken, ended = fit.outcome.column.spoken, fit.times.stop[fit.times.events]
        for done, (after, until) in enumerate(pairwise([-np.inf, *cuts, np.inf])):
            name = f"from {spoken(after)} to {spoken(until)}" if done else f"up to {spoken(until)}"
            names.append(name if done < len(cuts) else f"after {spoken(after)}")
            if not np.any((after < ended) & (ended <= until)):
                raise UserError(f"There are no events {names[-1]}. Change “Split follow-up at”, or empty it.")
            fits.append(fit.during(after, until, task.share(done, len(cuts) + 1)))
        return cls(fit, names, fits, confidence)

    def table(self) -> Table:
        design, each = self.whole.design, [fit.equations[0].coefficients.each for fit in self.fits]
        value, se = (np.array([getattr(own, part)[1:] for own in each]).T.ravel() for part in ("value", "se"))
        rows = [
            (f"{key}|{place}", f"{label}, {name}")
            for key, label in design.names[1:]
            for place, name in enumerate(self.names, 1)
        ]
        events = [design.data.cases_in(design.rows[fit.times.events]) for fit in self.fits] * (design.width - 1)
        columns = [
            (Heading("events", "Events", "In the period, among all rows.", "count"), events),
            *with_ratios(Estimates(value, se, each[0].df), "Hazard ratio", self.confidence, "Its logarithm."),
        ]
        note = "Each period is among those still at risk then. A number's ratio is for one unit."
        return Table.of("periods", "Hazard ratios by period", "Term", rows, columns, note=note, unfolded=True)

    def tests(self) -> AssumptionTests:
        """The periods are independent, so their χ² add up."""
        each = [AssumptionTests.of(fit, fit.proportional_hazards) for fit in self.fits]
        df = np.sum([own.df for own in each], axis=0)
        return AssumptionTests(each[0].terms, np.where(df, np.nansum([own.statistics for own in each], 0), np.nan), df)

    def _ends(self, variable: Variable, comparison: Comparison) -> np.ndarray:
        rows = contrast_rows(self.whole.design, variable, [comparison])
        found = (fit.equations[0].estimate(rows) for fit in self.fits)
        return np.exp(
            np.array([np.ravel([own.value, *own.interval(self.confidence)]) for own in found]).clip(-200, 200)
        )

    def answer(self, variable: Variable) -> tuple[str, PlotOffer]:
        """Of the comparison that changes most."""
        equation = self.whole.equations[0]
        comparison = max(
            effect_of(equation, variable, 10).comparisons,
            key=lambda each: np.nan_to_num(np.ptp(np.log(self._ends(variable, each)[:, 0]))),
        )
        ends, where = self._ends(variable, comparison), circumstance(equation, variable, comparison, "against")
        told = [
            f"unknown {name}"
            if np.isnan(low)
            else "{1} {0} ({2})".format(name, *words.ratio_with_interval(ratio, low, high, self.confidence))
            for name, (ratio, low, high) in zip(self.names, ends.tolist(), strict=True)
        ]
        opening = words.capitalised("allowing for the rest, " * (len(self.whole.predictors) > 1) + "the hazard ratio")
        wordings = [f"{opening} {where} is {words.listing(own)}." for own in (told, [told[0], told[-1]])]
        headline = next((each for each in wordings if len(each.split()) <= MOST_HEADLINE_WORDS), None)
        offer = PlotOffer("periods", "Hazard ratio by period", partial(self._plot, ends, where))
        return headline or f"{opening} of {variable.column.noun} is given for each of {len(told)} periods.", offer

    def _plot(self, ends: np.ndarray, where: str, task: Task) -> PlotSpec:
        layers = (Rule(1), Intervals(np.arange(float(len(ends))), ends[:, 0], ends[:, 1], ends[:, 2]))
        caption = f"The hazard ratio {where}, with {words.percent(self.confidence, 6)} confidence intervals."
        x = Axis(self.whole.outcome.column.noun, tuple(map(words.capitalised, self.names)))
        return PlotSpec(x, Axis("Hazard ratio", log=True), layers, caption=caption)
