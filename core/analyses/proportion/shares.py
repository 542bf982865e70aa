"""How often each level occurs, beside how often it was expected to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.proportion.options import ProportionOptions
from core.arrays import Floats
from core.data.column import Column
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError
from core.inference.group_tests.share_bars import share_bars
from core.inference.group_tests.tally import Cases, survey_table
from core.inference.regression.tables import interval_columns
from core.options.level_fields import levels_offered
from core.plots.shown import LEVEL_WIDTH
from core.results.plot import Axis, Bars, Line, Members, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.significance.chi_square import adjusted_residuals
from core.stats.significance.proportions import clopper_pearson
from core.stats.significance.rao_scott import SurveyTable


@dataclass(frozen=True, eq=False)
class Shares:
    cases: Cases
    column: Column
    names: tuple[str, ...]
    observed: Floats
    # As shares of 1.
    expected: Floats
    # By level of the rows in use, its place in `names`, or -1.
    places: list[int]

    @property
    def total(self) -> float:
        return float(self.observed.sum())

    @cached_property
    def survey(self) -> SurveyTable | None:
        if not self.cases.shown.is_sampled:
            return None
        members = self._members()
        return survey_table(self.cases.shown.data, members.rows, members.marks, 1, len(self.names))

    def with_limits(self, confidence: float) -> tuple[Floats, Floats, Floats]:
        if not self.survey:
            return clopper_pearson(self.observed, self.total, confidence)
        low, high = self.survey.share_limits(confidence)
        return self.observed / self.total, low[0], high[0]

    @property
    def residuals(self) -> Floats:
        return adjusted_residuals(self.observed, self.expected * self.total)

    def table(self, confidence: float) -> Table:
        share, low, high = (100 * each for each in self.with_limits(confidence))
        counts = self.expected * self.total
        residual = "How far the count is from that expected, in standard errors. Beyond about ±2 stands out."
        columns = [
            (Heading("count", "Count", "The number of cases.", "count"), np.rint(self.observed).astype(np.int64)),
            (Heading("percent", "Percent", "The share of all cases.", "estimate"), share),
            *interval_columns(low, high, confidence),
            (Heading("expected_percent", "Expected %", "The share tested.", "estimate"), 100 * self.expected),
            (Heading("expected", "Expected count", "The count at the share tested.", "statistic"), counts),
            (Heading("residual", "Residual", residual, "statistic"), self.residuals),
        ]
        rows, note = [(name, name) for name in self.names], "The intervals are exact and two-sided."
        if self.survey:
            columns, note = columns[:-2], "The counts are weighted. The intervals are design-based and two-sided."
        return Table.of("counts", "Counts", self.column.name, rows, columns, note=note, unfolded=True)

    def _members(self) -> Members:
        marks = np.array(self.places)[self.cases.levels(self.column.name).codes]
        return Members(self.cases.shown.rows[marks >= 0], marks[marks >= 0])

    def residual_plot(self) -> PlotSpec:
        x, y, half = np.arange(len(self.names)), self.residuals, LEVEL_WIDTH / 2
        bars = Bars(x - half, x + half, np.minimum(y, 0), np.maximum(y, 0), members=self._members())
        axes, caption = (Axis(self.column.title, self.names), Axis("Residual")), "Beyond the lines at ±2 stands out."
        return PlotSpec(*axes, (bars, Rule(-2), Rule(2)), self.cases.shown.data.row_ids, caption=caption)

    def plot(self, confidence: float) -> PlotSpec:
        data, x = self.cases.shown.data, Axis(self.column.title, self.names)
        limits = self.with_limits(confidence)[1:] if self.survey else None
        spec = share_bars(data, self.observed[None], self._members(), x, "Share of cases (%)", None, confidence, limits)
        ends = (np.arange(len(self.names))[:, None] + [-0.47, 0.47, np.nan]).ravel()
        expected = Line(ends, np.repeat(100 * self.expected, 3), role="trend")
        return replace(spec.adding(expected), caption=f"Lines mark the expected shares. {spec.caption}")


def shares_of(options: ProportionOptions, data: Dataset) -> Shares:
    assert options.column is not None
    cases, column = Cases.of(data, [options.column], options.count), data[options.column]
    levels = cases.levels(column.name)
    counted = dict(zip(levels.names, cases.tally(levels.codes, len(levels)).tolist(), strict=True))
    names: tuple[str, ...]
    if (level := options.level) is not None:
        others = [name for name in levels.names if name != level]
        names, count = (level, others[0] if len(others) == 1 else f"Not {level}"), counted.get(level, 0)
        observed, expected = [count, sum(counted.values()) - count], [options.null_value, 1 - options.null_value]
        places = [int(name != level) for name in levels.names]
    else:
        wanted = _expected(column, counted, options.expected)
        names, observed, expected = tuple(wanted), [counted.get(name, 0) for name in wanted], list(wanted.values())
        places = [names.index(name) if name in wanted else -1 for name in levels.names]
    return Shares(cases, column, names, np.array(observed, float), np.array(expected) / sum(expected), places)


def _expected(column: Column, counted: dict[str, float], typed: dict[str, float]) -> dict[str, float]:
    """By level, in order. A level that was expected but never occurs counts against the fit."""
    given = typed or dict.fromkeys(counted, 1.0)
    if missing := [name for name, count in counted.items() if count and name not in given]:
        raise Incomplete(f"Under “Expected shares”, also type a number for {words.quoted_listing(missing)}.")
    if impossible := [name for name, count in counted.items() if count and not given[name]]:
        raise UserError(f"{words.quoted(impossible[0])} occurs, so its expected share cannot be 0. Type a larger one.")
    wanted = {name: given[name] for name in [*levels_offered(column), *given] if given.get(name)}
    if len(wanted) < 2:
        raise UserError(
            f"{words.quoted(column.name)} is {words.quoted(next(iter(wanted)))} for every case. To test its share, "
            "choose it under “Share of”."
        )
    return wanted
