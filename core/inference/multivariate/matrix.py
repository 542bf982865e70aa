"""The one place where chosen columns become a centred, and perhaps scaled, matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.row_names import with_row_names
from core.design.rows import Rows, complete_rows
from core.design.wide import unit_of
from core.errors import UserError
from core.parallel import mapped
from core.results.findings import ColumnOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.stats.cluster.partitions import spans
from core.stats.exact_sums import exact_means, exact_sums
from core.task import Task

T = TypeVar("T")

_ROWS_WORTH_THREADS = 50_000
# Components take a square matrix of the shorter side.
MOST_ON_SHORTER_SIDE = 10_000
_DOMINANT_SHARE = 0.8
# The key of the plot of the columns' sizes.
SPREADS = "spreads"
# The last digit decides between tied distances, and so shapes a tree. Up to this many cells, sums are as fine as R's.
_MOST_ROUNDED_AS_R = 100_000


@dataclass(frozen=True, eq=False)
class Measures:
    """How the matrix was made. A result keeps this and not the matrix, which is as large as the data."""

    data: Dataset
    rows: Rows
    names: tuple[str, ...]
    means: Floats
    sds: Floats
    scaled: bool
    notices: tuple[Notice, ...] = ()

    @property
    def count(self) -> int:
        return len(self.rows.used)

    @cached_property
    def frequencies(self) -> Floats | None:
        return None if self.data.frequencies is None else self.data.frequencies[self.rows.used]

    @property
    def cases(self) -> int:
        return self.data.cases_in(self.rows.used)

    @property
    def noun(self) -> str:
        return "row" if self.frequencies is None else "case"

    def mean(self, values: Floats) -> Floats:
        """Over the cases, of what has a line for each row used."""
        return np.average(values, 0, self.frequencies)

    @property
    def units(self) -> Floats:
        """What 1 in the matrix is, in each column's own units."""
        return self.sds if self.scaled else np.ones(len(self.sds))

    @property
    def rows_with_excluded(self) -> Ints:
        return np.concatenate([self.rows.used, self.rows.excluded])

    def matrix(self, task: Task, rows: Ints | None = None) -> Floats:
        """Makes it again, or for other rows."""
        rows, units = self.rows.used if rows is None else rows, self.units
        lines = np.empty((len(self.names), len(rows)))

        def standardise(span: slice, some: Floats) -> None:
            some -= self.means[span, None]
            some /= units[span, None]

        gathered(self.data, self.names, rows, standardise, task, lines)
        return lines.T

    def without_excluded(self) -> "Measures":
        """For a method that has no place for rows that it was not fitted to."""
        return replace(self, rows=replace(self.rows, excluded=self.rows.excluded[:0]))

    def each_case(self, x: Floats, most: int, method: str) -> tuple[Ints, Ints]:
        """
        For a library that takes no weights: a line of `x` for each case, in an order that the table's does not change;
        and where each line first comes among those.
        """
        if self.cases > most:
            raise UserError(
                f"{words.capitalised(method)} takes at most {words.whole(most)} rows, and here there are "
                f"{words.whole(self.cases)}. Filter to a sample, or choose another method."
            )
        order = np.lexsort(x[:, :20].T.round(9))
        times = np.ones(len(x), int) if self.frequencies is None else self.frequencies[order].astype(int)
        return np.repeat(order, times), (np.cumsum(times) - times)[np.argsort(order)]

    def only(self, places: Ints) -> "Measures":
        names = tuple(self.names[place] for place in places)
        return replace(self, names=names, means=self.means[places], sds=self.sds[places])

    def row_label(self, item: int) -> str:
        """The name, or else the number, of one of the rows used."""
        name, row = self.data.label_column, int(self.rows.used[item])
        return (self.data[name].cell(row) if name and name in self.data else "") or str(row + 1)

    def small_print(self) -> str:
        how = "each scaled to the same spread" if self.scaled else "in their own units"
        return f"Based on {words.count(self.cases, self.noun)} and {words.count(len(self.names), 'column')}, {how}."

    def column(self, name: str, values: Floats) -> Column:
        """As long as the table, from values for the rows used, which those for the excluded rows may follow."""
        cells = np.full(len(self.data), np.nan)
        cells[self.rows_with_excluded[: len(values)]] = values
        return Column(name, Kind.NUMBER, cells)

    def offer(self, name: str, title: str, values: Floats) -> ColumnOffer:
        return ColumnOffer(name, title, lambda: self.column(name, values))


def gathered(
    data: Dataset,
    names: Sequence[str],
    rows: Ints,
    work: Callable[[slice, Floats], T],
    task: Task,
    into: Floats | None = None,
) -> list[T]:
    """Gives `work` a few columns at a time, a line for each, within `into` if that is given. `rows` are in order."""

    def gather(span: slice) -> T:
        columns = [data[name].values for name in names[span]]
        lines = np.empty((len(columns), len(rows))) if into is None else into[span]
        np.concatenate(columns if len(rows) == len(data) else [each[rows] for each in columns], out=lines.reshape(-1))
        return work(span, lines)

    return mapped(gather, spans(len(names), len(rows)), task, in_parallel=len(rows) >= _ROWS_WORTH_THREADS)


def measure(
    data: Dataset, chosen: Sequence[str], scale: bool, task: Task, rows: Rows | None = None, option: str = "columns"
) -> tuple[Measures, Floats]:
    """Constant columns cannot be scaled, and are then left out. `option` is the one that holds the columns."""
    data, names = with_row_names(data), tuple(dict.fromkeys(chosen))
    rows = rows or complete_rows(data, names)
    count, cases = len(rows.used), data.cases_in(rows.used)
    counts = None if data.frequencies is None else data.frequencies[rows.used]
    if cases < 3:
        raise UserError(
            f"This needs at least 3 rows with a value in every chosen column, and there {'are' if cases > 1 else 'is'} "
            f"{cases}. Restore rows, or remove the columns that have blanks."
        )
    if min(count, len(names)) > MOST_ON_SHORTER_SIDE:
        raise UserError(
            f"There are {words.whole(count)} rows and {words.whole(len(names))} columns, and one of the two must "
            "be at most "
            f"{words.whole(MOST_ON_SHORTER_SIDE)}. Narrow the columns down first with “Choose the most useful columns”."
        )
    lines, means, sds = np.empty((len(names), count)), np.empty(len(names)), np.empty(len(names))
    as_r = counts is None and lines.size <= _MOST_ROUNDED_AS_R

    def standardise(span: slice, some: Floats) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            means[span] = exact_means(some) if as_r else np.average(some, 1, counts)
            some -= means[span, None]
            weighted = some if counts is None else some * counts
            squares = exact_sums(some * some) if as_r else np.einsum("ij,ij->i", weighted, some)
            spread = np.sqrt(squares / (cases - 1))
        check_sizes(names[span], spread)
        sds[span] = spread = np.where(spread > 1e-14 * np.abs(means[span]), spread, 0)
        units = np.where(spread > 0, spread if scale else 1, np.inf)[:, None]
        if as_r:
            some /= units
        else:
            some *= 1 / units

    gathered(data, names, rows.used, standardise, task, lines)
    measures, constant = Measures(data, rows, names, means, sds, scale), [names[i] for i in np.flatnonzero(sds == 0)]
    if len(constant) == len(names):
        raise UserError(f"{_same_throughout(constant)}. Choose columns that vary.")
    notices = [*_dominance(measures), *rows.notices]
    if constant:
        varying = measures.only(np.flatnonzero(sds))
        fate = "Such a column cannot be scaled, and is left out." if scale else "Such a column adds nothing."
        remedy = ChangeOptions("Remove", {option: list(varying.names)})
        text = f"{_same_throughout(constant)}. {fate}"
        notices.append(Notice(code="constant", level="note", title="Constant columns", text=text, remedies=(remedy,)))
        if scale:
            measures, lines = varying, lines[sds > 0]
    return replace(measures, notices=tuple(notices)), lines.T


def check_sizes(names: Sequence[str], sizes: Floats) -> None:
    """Refuses a column whose squares could overflow."""
    if not (fits := sizes < 1e100).all():
        raise UserError(f"{words.quoted(names[int(fits.argmin())])} has values too large to use. Rescale it.")


def shared_units(data: Dataset, rows: Ints, but_not: Sequence[str] = ()) -> list[Notice]:
    """For tests that take the rows to be unrelated."""
    if not (unit := unit_of(data, rows, but_not)):
        return []
    text = f"The tests take rows with the same {words.quoted(unit)} as unrelated, so their p-values may be too small."
    advice = "Aggregate to one row for each first."
    return [Notice(code="shared_units", level="borderline", title="Rows belong together", text=text, advice=advice)]


def _same_throughout(names: list[str]) -> str:
    return f"{words.quoted_listing(names)} {'has' if len(names) == 1 else 'each have'} the same value in every row used"


def _dominance(measures: Measures) -> list[Notice]:
    shares = measures.sds**2 / np.sum(measures.sds**2)
    if measures.scaled or np.count_nonzero(shares) < 2 or shares.max() < _DOMINANT_SHARE:
        return []
    text = (
        f"{words.quoted(measures.names[shares.argmax()])} holds {words.percent(shares.max())} of the variation, so the "
        "result mostly reflects it."
    )
    remedy = ChangeOptions("Scale", {"scale": True})
    advice = "Unless the columns are in the same units, scale them."
    return [warning("dominant_column", "One column dominates", text, SPREADS, (remedy,), advice)]
