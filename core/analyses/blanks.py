"""What is blank together, and how the rows that have blanks differ from those that have none."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from scipy import special

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.rows import complete_rows
from core.options.base import Options
from core.options.fields import PREDICTORS, ColumnsField
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.plot import Axis, Bars, Members, PlotSpec
from core.results.table import Heading, Table
from core.scripting.code import listed
from core.scripting.script import Script
from core.stats.adjust import adjusted
from core.task import Task

_MOST_PATTERNS, _MOST_DRAWN, _MOST_LEVELS = 20, 40, 20


class BlanksOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...], ColumnsField("Columns", "Those that an analysis will need together.", PREDICTORS, fewest=2)
    ] = ()


@dataclass(frozen=True, eq=False)
class _Blanks:
    data: Dataset
    columns: list[Column]
    rows: Ints

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.rows)) if self.data.frequencies is None else self.data.frequencies[self.rows]

    @cached_property
    def blank(self) -> Bools:
        return np.array([column.blank[self.rows] for column in self.columns])

    def plot(self, task: Task) -> PlotSpec:
        shown = np.argsort(-(self.blank @ self.weights), kind="stable")[:_MOST_DRAWN]
        keys = (1 << np.arange(len(shown))) @ self.blank[shown]
        _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
        sizes = np.bincount(pattern, self.weights)
        order = np.argsort(-sizes, kind="stable")[:_MOST_PATTERNS]
        line, across = np.indices((len(order), len(shown))).reshape(2, -1) * 1.0
        place = np.full(len(sizes), -1)
        place[order] = np.arange(len(order))
        kept = place[pattern] >= 0
        marks = (place[pattern[kept], None] * len(shown) + np.arange(len(shown))).ravel()[:20_000_000]
        members = Members(np.repeat(self.rows[kept], len(shown))[: len(marks)], marks)
        groups = self.blank[shown][:, first[order]].T.ravel().astype(int)
        layer = Bars(across - 0.46, across + 0.46, line - 0.44, line + 0.44, members=members, groups=groups)
        x = Axis("", tuple(self.columns[at].noun for at in shown))
        y = Axis("Rows with this pattern", tuple(words.whole(sizes[at]) for at in order), inverted=True)
        caption = (
            f"Each line is a pattern of blanks: the {words.whole(len(order))} commonest of {words.whole(len(sizes))}."
        )
        return PlotSpec(x, y, (layer,), self.data.row_ids, "", ("Filled", "Blank"), caption)

    @np.errstate(all="ignore")
    def comparisons(self) -> Iterator[tuple[tuple[str, str], tuple[float, ...]]]:
        """Welch's test of each number, and of each level's share, among the rows that have it."""
        lacking = self.blank.any(0)
        for column, blank in zip(self.columns, self.blank, strict=True):
            values = column.values[self.rows]
            levels = list(enumerate(column.levels))[len(column.levels) == 2 :][:_MOST_LEVELS]
            lines = {f"{column.name}: {level} (%)": 100.0 * (values == code) for code, level in levels}
            sides = [self.weights * (side & ~blank) for side in (~lacking, lacking)]
            n = np.sum(sides, 1)
            for name, line in (lines or {column.name: np.nan_to_num(values)}).items() if n.min() > 1 else ():
                means = np.dot(sides, line) / n
                variances = np.array([side @ (line - mean) ** 2 for side, mean in zip(sides, means, strict=True)]) / (
                    n - 1
                )
                gap, parts = means[1] - means[0], variances / n
                df = parts.sum() ** 2 / (parts**2 / (n - 1)).sum()
                p = 2 * special.stdtr(df, -abs(gap) / np.sqrt(parts.sum()))
                yield (name, name), (*means, gap / np.sqrt(variances.mean()), p)


def run(options: BlanksOptions, context: Context) -> Result:
    data, used = context.data, complete_rows(context.data, [])
    own = _Blanks(data, [data[name] for name in options.columns], used.used)
    counts, total, lacking = own.blank @ own.weights, own.weights.sum(), own.blank.any(0) @ own.weights
    context.task.progress(0.5)
    columns = [
        (Heading("missing", "Blank", "How many rows have no value.", "count"), counts),
        (Heading("share", "Share", "Of the rows in use.", "percent"), 100 * counts / total),
        (
            Heading("value", "Only here", "The rows that would be complete without this column.", "count"),
            (own.blank & (own.blank.sum(0) == 1)) @ own.weights,
        ),
    ]
    tables = [
        Table.of("blanks", "Blanks", "Column", [(name, name) for name in options.columns], columns, unfolded=True)
    ]
    said = [f"None of the {words.count(total, 'row')} has a blank in these columns."]
    if lacking:
        most = own.columns[int(counts.argmax())].noun
        said = [
            f"{words.whole(lacking)} of {words.count(total, 'row')} ({words.percent(lacking / total)}) would be left "
            f"out for blanks, most often in {most}."
        ]
    if found := list(own.comparisons()):
        names, (kept, left, gaps, p) = [name for name, _ in found], np.array([cells for _, cells in found]).T
        p = adjusted(p, "holm")
        headings = (
            Heading("mean", "Complete rows", "The mean, or the percentage.", "loose"),
            Heading("value", "Rows with blanks", "The same, among those that have this column.", "loose"),
            Heading("d", "Standardised gap", "The difference over the pooled SD.", "statistic"),
            Heading("p_adjusted", "p, adjusted", "Welch's test, with Holm's adjustment.", "p"),
        )
        compared = zip(headings, (kept, left, gaps, p), strict=True)
        tables.append(Table.of("compared", "Do the rows with blanks differ?", "Column", names, compared, unfolded=True))
        clear = [names[at][1] for at in np.argsort(p) if p[at] < 0.05]
        said.append(
            f"They differ from the complete rows in {words.listing(clear, most=3)}."
            if clear
            else "They do not clearly differ from the rest in what is known of them."
        )
    findings = Findings(
        sentences=headed(*said),
        context=("The data cannot show whether a blank depends on the missing value itself.",) * bool(lacking),
        advice=("To keep these rows in a regression, open its “Blanks” section.",) * bool(lacking),
        notices=used.notices,
        tables=tuple(tables),
    )
    return Result(findings, (PlotOffer("patterns", "What is blank together", own.plot),))


def script(options: BlanksOptions, context: Context) -> Script:
    names = listed(options.columns)
    return Script(
        (
            f"some <- data[c({names})]",
            "cbind(missing = colSums(is.na(some)))",
            "lacking <- !complete.cases(some)",
            "lapply(Filter(is.numeric, some), function(x) try(t.test(x[lacking], x[!lacking]), silent = TRUE))",
        ),
        (
            f"some = data[[{names}]]",
            'print(some.isna().sum().to_frame("missing"))',
            "print(some.groupby(some.isna().any(axis=1)).mean(numeric_only=True))",
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    yield (
        f"Missing values in {given.text('columns')} were tabulated, and incomplete rows were compared with complete "
        "ones by Welch's t tests with Holm's adjustment."
    )


ANALYSIS = Analysis(
    key="blanks",
    question="See what is blank",
    method="missing data",
    other_names="missing values, patterns of missingness, multiple imputation, MICE, attrition, nonresponse",
    family="Describe and explore",
    place=70,
    options=BlanksOptions,
    run=run,
    title=lambda options: "Blanks",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "group"]},
)
