"""One row for each group."""

from typing import Annotated, Any, ClassVar

import numpy as np

from core import words
from core.arrays import Bools, Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.decimals import added, as_decimals, as_total
from core.data.keys import cell_hashes, groups_of
from core.data.study import Study
from core.errors import UserError
from core.options.fields import NUMBERS, ColumnsField, Renaming
from core.stats.weighted import Weighted
from core.steps.base import StepContext
from core.steps.fields import TicksField
from core.steps.live import case_counts
from core.steps.reshape import Reshape, in_groups_wholly_excluded, in_rows, roles_among

_STATISTICS = {
    "mean": "Mean",
    "sum": "Sum",
    "median": "Median",
    "sd": "SD",
    "min": "Minimum",
    "max": "Maximum",
    "count": "Count of values",
}


class Aggregate(Reshape, frozen=True, kw_only=True):
    key: ClassVar[str] = "aggregate"
    name_ending: ClassVar[str] = "by group"
    dialog_title: ClassVar[str] = "Aggregate by Group"
    dialog_help: ClassVar[str] = "Makes a table with one row for each group. Blanks are left out of each summary."

    by: Annotated[tuple[str, ...], ColumnsField("One row for each", "Each combination of these is a group.")] = ()
    columns: Annotated[
        tuple[str, ...], ColumnsField("Summarise", "Left empty, the rows are only counted.", NUMBERS, fewest=0)
    ] = ()
    statistics: Annotated[
        tuple[str, ...],
        TicksField("With", "Each gives a column.", _STATISTICS, applies=lambda step: bool(step.columns)),
    ] = ("mean",)

    def describe(self) -> str:
        what = f"Summarise {words.quoted_listing(self.columns)}" if self.columns else "Count the rows"
        return f"{what} for each {words.quoted_listing(self.by)}"

    def passing_on(self, renaming: Renaming) -> Renaming:
        summaries = {
            f"{statistic} {name}": f"{statistic} {renaming.column(name)}"
            for name in self.columns
            for statistic in self.statistics
            if name in renaming.columns
        }
        return Renaming({**renaming.columns, **summaries}, renaming.levels)

    def shown_as_excluded(self, data: Dataset) -> Bools:
        return in_groups_wholly_excluded(data, self.by)

    def study_after(self, study: Study) -> Study:
        """The weights have been used up."""
        return Study(tuple(role for role in roles_among(study, self.by) if set(role.columns) <= set(self.by)))

    def _frequencies(self, data: Dataset) -> Floats | None:
        if not (weight := data.study.weight):
            return None
        if (counts := case_counts(data)) is None or not counts[data.in_use].any():
            raise UserError(
                f"The table has {weight.in_words()}, but aggregating needs weights that count whole cases. "
                "Change them or turn them off under Data ▸ Weight the Rows, or use Summaries, split by group."
            )
        if weight.column in self.columns:
            raise UserError(
                f"{words.quoted(weight.column)} holds the weights, which the new table adds up anyway. Leave it out."
            )
        return counts

    def reshaped(self, data: Dataset, rows: Ints, context: StepContext) -> tuple[Dataset, Ints, Ints]:
        if (cases := self._frequencies(data)) is not None:
            cases = cases[rows := rows[cases[rows] > 0]]
        keys = [in_rows(data[name], rows) for name in self.by]
        groups, first = groups_of(keys, len(rows))
        keys, sizes = [key.take(first) for key in keys], np.bincount(groups, cases)
        counted = words.unused_name("rows" if cases is None else "cases", self.by)
        columns = [*keys, Column(counted, Kind.NUMBER, sizes.astype(float))]
        for column in (data[name].scored for name in context.task.each(self.columns)):
            values, members, counts, weights = in_rows(column, rows).values, groups, sizes, cases
            if column.blank_count:
                present = np.isfinite(values)
                values, members, weights = values[present], groups[present], None if cases is None else cases[present]
                counts = np.bincount(members, weights, len(first))
            terms = values if weights is None else values * weights
            sums: Any = np.bincount(members, terms, len(first))
            sizes_added: Any = np.bincount(members, np.abs(terms), len(first)) if values.min(initial=0) < 0 else sums
            sums = np.where(counts > 0, as_total(sums, sizes_added), np.nan)
            for statistic in self.statistics:
                summary = _summary(statistic, Weighted(values, weights), members, counts, sums)
                name, unit = (column.noun, "") if statistic == "count" else (column.name, column.unit)
                columns.append(Column(f"{statistic} {name}", Kind.NUMBER, summary, unit=unit))
        return self.table(columns, self.ids(map(cell_hashes, keys), len(first), self.by)), rows, groups


def _summary(statistic: str, cases: Weighted, groups: Ints, counts: Ints, sums: Floats) -> Floats:
    values, weights = cases.values, cases.weights
    if statistic == "count":
        return counts.astype(float)
    summary = np.full(len(counts), np.nan)
    if statistic in ("min", "max"):
        (np.fmin if statistic == "min" else np.fmax).at(summary, groups, values)
        return summary
    if statistic == "median":
        order = np.argsort(values)
        # Sorting one number for each row's group and rank is several times quicker than a stable sort of the groups.
        keys, bits = groups[order].astype(np.int64), len(order).bit_length()
        ranks = np.sort(keys << bits | np.arange(len(order)))
        starts, sizes = (counts.cumsum() - counts)[counts > 0], counts[counts > 0]
        middles = [starts + middle // 2 for middle in (sizes - 1, sizes)]
        if weights is not None:
            passed = weights[order[ranks % 2**bits]].cumsum()
            middles = [np.searchsorted(passed, middle, "right") for middle in middles]
        low, high = (values[order[ranks[middle] % 2**bits]] for middle in middles)
        summary[counts > 0] = added(low, high) / 2
        return summary
    if statistic != "sd":
        return sums if statistic == "sum" else as_decimals(sums / np.maximum(counts, 1))
    distances = (sums / np.maximum(counts, 1)).take(groups)
    distances -= values
    np.square(distances, out=distances)
    squares = np.bincount(groups, distances if weights is None else distances * weights, len(counts))
    return np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan))
