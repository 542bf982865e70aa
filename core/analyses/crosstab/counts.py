"""The table of counts itself, and the tables that have its shape."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from core import words
from core.analyses.crosstab.options import PERCENTAGES, CrosstabOptions
from core.arrays import Array, Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.errors import UserError
from core.inference.group_tests.tally import Cases, survey_table
from core.results.table import Heading, Style, Table
from core.stats.significance.chi_square import adjusted_residuals, expected_counts
from core.stats.significance.rao_scott import SurveyTable

MOST_CELLS = 10_000

_MOST_FOR_PAPER = 400


def _with_percent(count: float, percent: float) -> str:
    return f"{words.whole(count)} ({words.fixed(percent, 1)}%)" if count else "0"


@dataclass(frozen=True, eq=False)
class Counts:
    cases: Cases
    down: Column
    across: Column
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]
    observed: Floats

    @cached_property
    def expected(self) -> Floats:
        return expected_counts(self.observed)

    @cached_property
    def residuals(self) -> Floats:
        return adjusted_residuals(self.observed, self.expected)

    @cached_property
    def survey(self) -> SurveyTable | None:
        shown = self.cases.shown
        return survey_table(shown.data, *self.cells_of_rows(), *self.observed.shape) if shown.is_sampled else None

    @property
    def total(self) -> int:
        return int(self.observed.sum())

    def cells_of_rows(self) -> tuple[Ints, Ints]:
        """The rows of the data that are in the table, and each one's cell, counted line by line."""
        down, across = (
            np.array([names.index(name) if name in names else -1 for name in levels.names])[levels.codes]
            for column, names in ((self.down, self.row_names), (self.across, self.column_names))
            for levels in [self.cases.coded(column.name)]
        )
        inside = (down >= 0) & (across >= 0)
        return self.cases.shown.rows[inside], (down * len(self.column_names) + across)[inside]

    def _table(self, key: str, title: str, values: Floats, about: str, style: Style, unfolded: bool = False) -> Table:
        """`values` may end with a line and a column of totals."""
        rows, columns = (
            [*((name, name) for name in names), (words.unused_name("total", names), "Total")][:length]
            for names, length in zip((self.row_names, self.column_names), values.shape, strict=True)
        )
        headings = [Heading(name, label, f"{self.across.name}: {label}. {about}", style) for name, label in columns]
        corner = f"{self.down.name} \\ {self.across.name}"
        filled = zip(headings, values.T, strict=True)
        return Table.of(key, title, corner, rows, filled, note="" if unfolded else about, unfolded=unfolded)

    def count_tables(self, percentages: str) -> list[Table]:
        whole = np.vstack([self.observed, self.observed.sum(axis=0)])
        whole = np.column_stack([whole, whole.sum(axis=1)])
        base = {"row": whole[:, -1:], "column": whole[-1:], "total": whole[-1:, -1:]}[percentages]
        of = PERCENTAGES[percentages].lower()
        about = "The estimated number in the population." if self.survey else "The number of cases."
        shares = 100 * whole / np.where(base > 0, base, np.nan)
        title = "Weighted counts" if self.survey else "Counts"
        cells: Array = whole if self.survey else whole.astype(np.int64)
        percent = self._table("percentages", f"Percentages of {of}", shares, f"As a share of {of}.", "percent", True)
        tables = [self._table("counts", title, cells, about, "count", True), percent]
        if whole.size <= _MOST_FOR_PAPER:
            both = tuple(tuple(map(_with_percent, *each)) for each in zip(whole.T, shares.T, strict=True))
            worded = replace(percent, title=f"{title} and percentages", note=f"Percentages are of {of}.", columns=both)
            tables.append(replace(worded, key="counts_with_percentages", unfolded=False, for_paper=True))
        return tables

    def expected_tables(self) -> list[Table]:
        expected = "The count to expect if the two columns were unrelated."
        residuals = "How far each count is from that expected, in standard errors. Beyond about ±2 stands out."
        return [
            self._table("expected", "Expected counts", self.expected, expected, "statistic"),
            self._table("residuals", "Adjusted residuals", self.residuals, residuals, "statistic"),
        ]


def counts_of(options: CrosstabOptions, data: Dataset) -> Counts:
    assert options.rows is not None and options.columns is not None
    if options.rows == options.columns:
        raise UserError(f"{words.quoted(options.rows)} is in both Rows and Columns. Put another column in one.")
    cases = Cases.of(data, [options.rows, options.columns, *options.strata * (not options.paired)], options.count)
    down, across = cases.coded(options.rows), cases.coded(options.columns)
    both = words.quoted_listing([options.rows, options.columns])
    cells = len(down) * len(across)
    observed = cases.tally(down.codes * len(across) + across.codes, cells).reshape(len(down), len(across))
    rows = [name for name, total in zip(down.names, observed.sum(axis=1), strict=True) if total]
    columns = [name for name, total in zip(across.names, observed.sum(axis=0), strict=True) if total]
    if options.paired and cases.shown.is_sampled:
        raise UserError("McNemar's test cannot honour sampling weights. Turn off “Asked twice”, or the weights.")
    if options.paired:
        if not set(rows) & set(columns):
            raise UserError(
                f"{both} have no level in common, so they cannot be one question asked twice. Give their levels the "
                "same names, or turn off “Asked twice”."
            )
        rows = columns = list(dict.fromkeys(rows + columns if len(rows) >= len(columns) else columns + rows))
    for name, levels in ((options.rows, rows), (options.columns, columns)):
        if len(levels) < 2:
            raise UserError(
                f"{words.quoted(name)} is {words.quoted(levels[0])} for every case, so there is nothing to compare. "
                "Choose a column with at least two levels."
            )
    if (size := len(rows) * len(columns)) > MOST_CELLS:
        raise UserError(
            f"{both} make {words.whole(size)} cells, and a table can have {words.whole(MOST_CELLS)}. Merge some "
            "levels first."
        )
    columns = sorted(columns, key=lambda level: level == options.event)
    rows = columns if options.paired else sorted(rows, key=lambda level: level != options.reference)
    # A level that one side lacks takes its counts from the padding.
    places = [
        [levels.names.index(name) if name in levels.names else -1 for name in names]
        for levels, names in ((down, rows), (across, columns))
    ]
    observed = np.pad(observed, (0, 1))[np.ix_(*places)]
    return Counts(cases, data[options.rows], data[options.columns], tuple(rows), tuple(columns), observed)
