"""Counting cases by level, from one row for each case or from a column of counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from core import words
from core.analysis.settings import Settings
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.design.rows import complete_rows
from core.design.weights import sample_design
from core.errors import UserError
from core.inference.group_tests.wording import DESIGN_BASED, P
from core.inference.regression.tables import DEGREES
from core.options.fields import NUMBERS, ColumnField
from core.plots.shown import Levels, Shown
from core.results.notice import Notice, Remedy, level_for
from core.results.table import Heading, Table
from core.scripting.code import string
from core.stats.significance.chi_square import ChiSquare, is_sparse
from core.stats.significance.one_way import Test
from core.stats.significance.rao_scott import SurveyTable
from core.stats.significance.t_tests import TTest

MOST_CASES, MOST_LEVELS, MOST_SAMPLED_CELLS = 100_000_000_000, 500, 1000

Count = Annotated[
    str | None,
    ColumnField(
        "Counts (optional)",
        "If each row stands for several cases, the column that says how many. Otherwise leave it empty.",
        NUMBERS,
        fewest=0,
    ),
]


@dataclass(frozen=True, eq=False)
class Cases:
    shown: Shown
    weights: Floats | None
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, data: Dataset, names: Sequence[str], count: str | None) -> "Cases":
        if count and count in names:
            raise UserError(f"{words.quoted(count)} cannot also hold the counts. Take it out of one of its places.")
        rows = complete_rows(data, [*names, count] if count else names)
        shown, weight = Shown(data, rows.used), data.study.weight
        if not count:
            return cls(shown, shown.weights, rows.notices)
        if weight and (weight.column == count or shown.is_sampled):
            raise UserError(f"This table already has {weight.in_words()}. Take {words.quoted(count)} out of Counts.")
        return cls(
            shown, _weights(data, count, rows.used) * (1 if shown.weights is None else shown.weights), rows.notices
        )

    def levels(self, name: str) -> Levels:
        return levels_of(self.shown, name)

    def coded(self, name: str) -> Levels:
        """As `levels`, but quicker, because it may also list levels that no row has."""
        column, rows = self.shown.data[name], self.shown.rows
        if not 0 < len(column.levels) <= MOST_LEVELS:
            return self.levels(name)
        return Levels(column.title, column.levels, column.values if len(rows) == len(column) else column.values[rows])

    def tally(self, codes: Ints, size: int) -> Floats:
        return np.bincount(codes, self.weights, size).astype(float)


def levels_of(shown: Shown, name: str) -> Levels:
    try:
        if len(levels := shown.levels(name)) <= MOST_LEVELS:
            return levels
    except UserError:  # Too many even to list.
        pass
    raise UserError(
        f"{words.quoted(name)} has more than {MOST_LEVELS} different values, which is too many to compare. "
        "Choose another column, or merge its values first."
    )


def _weights(data: Dataset, name: str, rows: Ints) -> Floats:
    given = data[name].values[rows]
    weights = np.rint(given)
    if len(wrong := rows[(weights < 0) | (np.abs(given - weights) > 1e-9)]):
        raise UserError(
            f"{words.quoted(name)} holds {data[name].cell(wrong[0])} in {data.name_rows(wrong[:1])}, but counts are "
            "whole numbers from 0 up. The tests need numbers of cases, not percentages or weights."
        )
    if not 0 < weights.sum() <= MOST_CASES:
        raise UserError(f"The counts in {words.quoted(name)} must add up to between 1 and {words.whole(MOST_CASES)}.")
    return weights


def expected_count_check(
    expected: Floats, way_out: str, plot: str, remedies: tuple[Remedy, ...], exact: bool = False
) -> Notice:
    """If the findings rest on an `exact` test, the fault is already mended."""
    if not is_sparse(expected) and expected.min() < 5:
        text = f"The smallest expected count is {words.number(expected.min())}. So few under 5 usually do no harm."
        return Notice(
            code="small_expected_counts", level="borderline", title="Few cases in places", text=text, plot=plot
        )
    if not is_sparse(expected):
        text = f"The smallest expected count is {words.number(expected.min())}, which is enough for a chi-square test."
        return Notice(code="small_expected_counts", level="passed", title="Enough cases", text=text)
    few = int(np.count_nonzero(expected < 5))
    text = (
        f"{words.whole(few)} of the {words.whole(expected.size)} expected counts {'is' if few == 1 else 'are'} "
        "under 5 (the smallest is "
        f"{words.number(expected.min(), 2)}), so the chi-square p-value is only rough."
    )
    level, title = "note" if exact else level_for(remedies), "Small expected counts"
    return Notice(
        code="small_expected_counts", level=level, title=title, text=text, advice=way_out, plot=plot, remedies=remedies
    )


def tests_table(tests: Sequence[tuple[str, str, ChiSquare | float]], note: str = "") -> Table:
    """Each has a key, a label, and a chi-square or else only a p-value."""
    lines = [(t.statistic, t.df, t.p) if isinstance(t, ChiSquare) else (None, None, t) for *_, t in tests]
    statistic = Heading("statistic", "χ²", "How far the counts are from those expected, in all.", "statistic")
    columns = zip((statistic, DEGREES, P), zip(*lines, strict=True), strict=True)
    return Table.of(
        "tests", "Tests of the counts", "Test", [test[:2] for test in tests], columns, note=note, unfolded=True
    )


def survey_findings(test: Test | TTest, key: str, label: str) -> tuple[Notice, Table]:
    """What stands in for the check of expected counts, and the one test."""
    text = "The design-based test needs a large sample, with several cases in every cell."
    below = test.df_denominator if isinstance(test, Test) else np.nan
    columns = [
        (Heading("statistic", "Statistic", "It allows for the sample's design.", "statistic"), test.statistic),
        (DEGREES, test.df),
        *[(Heading("df_denominator", "df, design", "From the clusters and strata.", "count"), below)] * bool(below > 0),
        (P, test.p),
    ]
    table = Table.of("tests", "Tests of the counts", "Test", [(key, label)], columns, unfolded=True)
    return Notice(code=DESIGN_BASED, level="not_checked", title="Enough cases", text=text), table


def is_design_based(given: Settings) -> bool:
    return any(notice.code == DESIGN_BASED for notice in given.result.findings.notices)


def r_weights(count: str | None) -> str:
    return f"data[[{string(count)}]]" if count else "rep(1, nrow(data))"


def python_cases(names: Sequence[str], count: str | None) -> tuple[str, ...]:
    """Lines that leave the complete rows in `frame`, and the cases that each stands for in `weights`."""
    return (
        "from scipy import stats",
        f"frame = data.dropna(subset=[{', '.join(map(string, [*names, count] if count else names))}])",
        f"weights = frame[{string(count)}].astype(int)" if count else "weights = pd.Series(1, frame.index)",
    )


def refuse_many_sampled(cells: int) -> None:
    if cells > MOST_SAMPLED_CELLS:
        raise UserError(
            f"With sampling weights there can be {words.whole(MOST_SAMPLED_CELLS)} groups or cells, and here there "
            f"are {words.whole(cells)}. Merge some levels first."
        )


def survey_table(data: Dataset, rows: Ints, cells: Ints, lines: int, width: int) -> SurveyTable | None:
    """If the table has sampling weights."""
    if not (design := sample_design(data, rows)):
        return None
    refuse_many_sampled(lines * width)
    return SurveyTable.of(design, cells, lines, width)
