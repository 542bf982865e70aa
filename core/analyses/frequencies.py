"""How often each value of a column occurs, overall or by group."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.groups import Groups
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.group_tests.share_bars import share_bars
from core.inference.methods import separately_by
from core.inference.regression.options import Confidence
from core.inference.regression.tables import interval_columns
from core.options.base import Options
from core.options.fields import ColumnField, FlagField
from core.plots.counts import count_bars, mosaic
from core.plots.shown import Shown
from core.results.findings import Findings, PlotOffer
from core.results.plot import Axis, Members, PlotSpec
from core.results.table import Heading, Table
from core.scripting.code import string
from core.scripting.script import Script
from core.stats.significance.proportions import wilson
from core.task import Task

MOST_LINES = 100_000
_MOST_UNFOLDED, _COMMONEST = 1000, 20
_MOST_BARS, _MOST_LETTERS_ACROSS = 30, 45


class FrequencyOptions(Options, frozen=True, kw_only=True):
    column: Annotated[str | None, ColumnField("Count", "The column whose values are counted.")] = None
    by: Annotated[str | None, ColumnField("By group", "Counts within each value of this column.", fewest=0)] = None
    commonest_first: Annotated[
        bool, FlagField("Commonest first", "Orders the values by their counts, and not in their own order.")
    ] = False
    confidence: Confidence = 0.95


@dataclass(frozen=True, eq=False)
class Tally:
    values: Groups
    groups: Groups
    # A line for each value, and a column for each group.
    counts: Ints
    confidence: float

    @property
    def shares(self) -> Floats:
        return self.counts / self.groups.sizes

    def interval(self) -> tuple[Floats, Floats]:
        return wilson(self.counts, self.groups.sizes, self.confidence)


def run(options: FrequencyOptions, context: Context) -> Result:
    assert options.column is not None
    data, by = context.data, [options.by] if options.by else []
    if options.by == options.column:
        raise UserError(f"{words.quoted(options.column)} cannot be counted by itself. Remove it from one place.")
    rows = complete_rows(data, [options.column, *by])
    way_out = "Cut it into bins first, or choose a column with fewer values."
    groups = Groups.of([data[name] for name in by], rows.used, MOST_LINES, way_out)
    values = Groups.of([data[options.column]], rows.used, MOST_LINES // len(groups.levels), way_out)
    context.task.progress(0.5)
    if options.commonest_first:
        order = np.argsort(-values.sizes, kind="stable")
        values = Groups(values.rows, np.argsort(order)[values.codes], tuple(values.levels[i] for i in order))
    shape = len(values.levels), len(groups.levels)
    counts = np.bincount(values.codes * shape[1] + groups.codes, minlength=shape[0] * shape[1]).reshape(shape)
    overall = Tally(values, Groups.of([], rows.used, 1, ""), values.sizes[:, None], options.confidence)
    sentences, tables = [_overall_sentence(overall, options.column)], [_table(overall, options.column)]
    if shape[0] > _MOST_UNFOLDED:
        tables.insert(0, _commonest_table(overall, options.column))
    tally = Tally(values, groups, counts, options.confidence)
    if options.by:
        tables.append(_table(tally, options.column, options.by))
        if min(shape) > 1:
            sentences.append(_group_sentence(tally, options.by))
    small_print = f"Based on {words.count(len(rows.used), 'row')}, with {words.count(shape[0], 'different value')}."
    findings = Findings(sentences=tuple(sentences), context=(small_print,), notices=rows.notices, tables=tuple(tables))
    return Result(findings, _plots(data, overall, options.column, options.by))


def _plots(data: Dataset, overall: Tally, name: str, by: str | None) -> tuple[PlotOffer, ...]:
    values = overall.values

    def shown() -> Shown:
        """In the table's order, with the rarest values as one when there are too many to read."""
        kept = np.sort(np.argsort(-values.sizes, kind="stable")[:_MOST_BARS])
        places = np.full(len(values.levels), len(kept), np.int32)
        places[kept] = np.arange(len(kept))
        labels = (*(values.labels[i] for i in kept), words.count(len(places) - len(kept), "other value"))
        codes = np.full(len(data), -1, np.int32)
        codes[values.rows] = places[values.codes]
        return Shown(data.with_column(Column(name, Kind.CATEGORY, codes, labels)), values.rows)

    def shares(task: Task) -> PlotSpec:
        levels = shown().levels(name)
        counts, x = np.bincount(levels.codes)[None].astype(float), Axis(levels.title, levels.names)
        members = Members(values.rows, levels.codes)
        return share_bars(data, counts, members, x, "Share of rows (%)", None, overall.confidence, exact=False)

    lying = sum(map(len, values.labels[:_MOST_BARS])) > _MOST_LETTERS_ACROSS
    bars = PlotOffer("bars", f"Counts of {name}", lambda task: count_bars(shown(), name, by, lying=lying))
    if by is None:
        return bars, PlotOffer("shares", f"Shares of {name}", shares, panel=1)
    return bars, PlotOffer("mosaic", f"Shares within each {by}", lambda task: mosaic(shown(), by, name), panel=1)


def _percent(share: float) -> str:
    """To one decimal, as in the table, unless that would read as none or all."""
    return f"{100 * share:.1f}%" if 0.001 <= share <= 0.999 else words.percent(share)


def _overall_sentence(tally: Tally, name: str) -> str:
    counts, labels, total = tally.values.sizes, tally.values.labels, len(tally.values.rows)
    if len(counts) == 1:
        return f"{name} is {labels[0]} in every row that has a value."
    order = np.argsort(-counts, kind="stable")
    top, tied = order[0], int(np.count_nonzero(counts == counts.max()))
    low, high = (_percent(end[top, 0]) for end in tally.interval())
    share = (
        f"{words.whole(counts[top])} of {words.whole(total)} rows ({_percent(counts[top] / total)}, "
        f"{words.percent(tally.confidence, 6)} CI {low} to {high})"
    )
    if tied == len(counts):
        return f"The {words.whole(tied)} values of {name} are equally common, each with {share}."
    if tied > 1:
        leaders = words.listing([labels[i] for i in order[: min(tied, 4)]], most=4, total=tied)
        return f"The commonest values of {name} are {leaders}, each with {share}."
    following = words.listing([f"{labels[i]} ({_percent(counts[i] / total)})" for i in order[1:3]])
    return f"The commonest value of {name} is {labels[top]}, with {share}, followed by {following}."


def _group_sentence(tally: Tally, by: str) -> str:
    spreads = np.ptp(tally.shares, axis=1).round(12)
    if not spreads.any():
        return f"The shares are the same for every value of {by}."
    value = int(np.argmax(spreads))
    shares = tally.shares[value]
    low, high = (
        f"{_percent(shares[g])} where {by} is {tally.groups.labels[g]} "
        f"({words.whole(tally.counts[value, g])} of {words.whole(tally.groups.sizes[g])})"
        for g in (shares.argmin(), shares.argmax())
    )
    return f"The share of {tally.values.labels[value]} differs most between groups: from {low} to {high}."


_COUNT = Heading("count", "Count", "How many rows have this value.", "count")
_PERCENT = Heading("percent", "Percent", "The count as a share of the rows that have a value.", "percent")


def _table(tally: Tally, name: str, by: str = "") -> Table:
    low, high = tally.interval()
    lines = [
        (f"{value}|{group}", f"{group}: {value}") if by else (value, value)
        for group in tally.groups.labels
        for value in tally.values.labels
    ]
    shares = [
        (_PERCENT, tally.shares),
        *interval_columns(low, high, tally.confidence, style="percent"),
        (
            Heading("cumulative_percent", "Cumulative", "This value's share and those above it, added.", "percent"),
            tally.counts.cumsum(axis=0) / tally.groups.sizes,
        ),
    ]
    return Table.of(
        "group_counts" if by else "counts",
        f"Counts by {by}" if by else "Counts",
        f"{by}: {name}" if by else name,
        lines,
        [(_COUNT, tally.counts.T.ravel()), *((heading, 100 * values.T.ravel()) for heading, values in shares)],
        note="Percentages add up to 100 within each group." if by else "",
        unfolded=len(lines) <= _MOST_UNFOLDED,
    )


def _commonest_table(tally: Tally, name: str) -> Table:
    top = np.argsort(-tally.values.sizes, kind="stable")[:_COMMONEST]
    lines = [(tally.values.labels[i],) * 2 for i in top]
    columns = [(_COUNT, tally.counts[top, 0]), (_PERCENT, 100 * tally.shares[top, 0])]
    return Table.of("commonest", "Commonest values", name, lines, columns, unfolded=True)


def script(options: FrequencyOptions, context: Context) -> Script:
    name, level = string(options.column or ""), options.confidence
    if options.by is None:
        return Script(
            (
                f"counts <- table(data[[{name}]])",
                "counts <- counts[counts > 0]",
                f"wilson <- function(k) prop.test(k, sum(counts), conf.level = {level}, correct = FALSE)$conf.int",
                "ends <- 100 * sapply(counts, wilson)",
                "cbind(count = counts, percent = 100 * proportions(counts), low = ends[1, ], high = ends[2, ])",
            ),
            (
                f"counts = data.groupby({name}, observed=True).size()",
                f'low, high = sm.stats.proportion_confint(counts, counts.sum(), {1 - level:.10g}, "wilson")',
                "percent = 100 * counts / counts.sum()",
                'print(pd.DataFrame({"count": counts, "percent": percent, "low": 100 * low, "high": 100 * high}))',
            ),
        )
    by = string(options.by)
    return Script(
        (
            f"counts <- table(data[c({name}, {by})])",
            "list(count = addmargins(counts, 2), percent = 100 * proportions(counts, 2))",
        ),
        (
            f"counts = pd.crosstab(data[{name}], data[{by}])",
            "print('Count:', counts, 'Percent:', 100 * counts / counts.sum(), sep='\\n')",
        ),
    )


def title(options: FrequencyOptions) -> str:
    return "Counts" + (f" of {options.column}" if options.column else "") + (f" by {options.by}" if options.by else "")


def methods(given: Settings) -> Iterator[str]:
    yield f"The values of {given['column']} were counted{separately_by(given)}, with Wilson's intervals for the shares."


ANALYSIS = Analysis(
    key="frequencies",
    question="Count each value",
    method="frequencies",
    other_names="frequency table, tally, percentages, mode",
    family="Describe and explore",
    place=20,
    options=FrequencyOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    sample={"column": "group", "by": "arm"},
)
