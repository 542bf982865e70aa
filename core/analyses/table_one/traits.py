"""One column summed up in each group, with how far apart the groups are."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from core import words
from core.analyses.table_one.options import TableOneOptions
from core.arrays import Floats, Ints, compacted
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.groups import Groups
from core.design.rows import Rows, complete_rows
from core.errors import UserError
from core.stats.significance import chi_square, fisher
from core.stats.significance.one_way import GroupMoments, GroupRanks
from core.stats.significance.rank_tests import rank_sum
from core.stats.weighted import Weighted
from core.task import Task

Form = Literal["mean", "median", "count"]
MOST_GROUPS, MOST_LEVELS, MOST_COLUMNS = 20, 100, 1000
_MOST_CODES, _MOST_SKEW, _FEWEST_EXPECTED, _GLANCE = 5, 1, 5, 1000
_FEWEST_FOR_STRAYS, _STRAY_SPANS = 20, 1.5


@dataclass(frozen=True, eq=False)
class Trait:
    column: Column
    # Where it is not blank: the rows, their groups, and how many times each counts.
    rows: Ints
    groups: Ints
    counts: Floats | None
    width: int
    asked: Form | None

    @cached_property
    def all(self) -> Weighted:
        return Weighted(self.column.values[self.rows], self.counts)

    @cached_property
    def sizes(self) -> Floats:
        return np.bincount(self.groups, self.counts, self.width).astype(float)

    @cached_property
    def form(self) -> Form:
        """A few values that repeat are counted, and a skewed number gets its median."""
        values = self.all.values
        if self.column.kind is Kind.CATEGORY or not len(values):
            return "count"
        if self.asked:
            return self.asked
        if all(len(np.unique(some)) <= min(_MOST_CODES, self.all.n / 2) for some in (values[:_GLANCE], values)):
            return "count"
        centred = (values - self.all.mean) / (np.ptp(values) or 1)
        second, third = (np.average(each, weights=self.counts) for each in (centred**2, centred**2 * centred))
        return "median" if abs(third) > _MOST_SKEW * second**1.5 else "mean"

    @cached_property
    def stray_rows(self) -> Ints:
        """Those with an extreme value that lies further from the rest than these span, as a typing slip or 999 does."""
        values, found = self.all.values, np.zeros(len(self.rows), bool)
        if self.form != "count" and len(values) >= _FEWEST_FOR_STRAYS:
            for end in (values.min(), values.max()):
                rest = values[values != end]
                if len(rest) > 0.9 * len(values) and np.abs(rest - end).min() > _STRAY_SPANS * np.ptp(rest) > 0:
                    found |= values == end
        return self.rows[found]

    @cached_property
    def levels(self) -> Groups:
        return Groups.of([self.column], self.rows, MOST_LEVELS, "Merge some, or leave the column out.")

    @cached_property
    def tally(self) -> Floats:
        """Levels × groups."""
        size = len(self.levels.levels) * self.width
        return (
            np.bincount(self.levels.codes * self.width + self.groups, self.counts, size).reshape(-1, self.width) * 1.0
        )

    @cached_property
    def parts(self) -> list[Weighted]:
        return [self.all.take(np.flatnonzero(self.groups == group)) for group in range(self.width)]

    @cached_property
    def summaries(self) -> Floats:
        """For each group and then all: the mean, the SD, and the three quartiles where those are shown."""

        def summary(own: Weighted) -> list[float]:
            if not len(own.values):
                return [np.nan] * 5
            return [own.mean, own.sd, *(own.quantiles([0.25, 0.5, 0.75]) if self.form == "median" else [np.nan] * 3)]

        found = [summary(own) for own in self.parts]
        return np.array([*found, summary(self.all) if self.width > 1 else found[0]])

    @cached_property
    def difference(self) -> float:
        """The largest of any two groups' (Yang and Dalton, 2012). For categories it is Mahalanobis's distance."""
        present = np.flatnonzero(self.sizes)
        if self.form == "count":
            centres = (self.tally[:, present] / self.sizes[present]).T
            spreads = np.array([np.diag(own) - np.outer(own, own) for own in centres])
        else:
            centres, spreads = (
                self.summaries[present, :1].astype(float),
                np.array(self.summaries[present, 1, None, None] ** 2, float),
            )
        gaps = [np.nan]
        for i, j in combinations(range(len(present)), 2):
            gap, spread = centres[i] - centres[j], (spreads[i] + spreads[j]) / 2
            if np.isfinite(spread).all():
                solved = np.linalg.pinv(spread, 1e-13, hermitian=True) @ gap
                # Groups that share no value are infinitely far apart.
                is_finite = np.linalg.norm(spread @ solved - gap) <= 1e-6 * np.linalg.norm(gap)
                gaps.append(np.sqrt(max(gap @ solved, 0)) if is_finite else np.inf)
        return float(np.fmax.reduce(gaps))

    def test(self, seed: int, task: Task) -> tuple[str, float]:
        """Its key, and p."""
        present, groups = compacted(self.groups, self.width)
        if len(present) < 2 or not np.ptp(self.all.values):
            return "", np.nan
        if self.form == "mean":
            name = "welch" if len(present) == 2 else "welch_anova"
            return name, GroupMoments.of(self.all.values, groups, self.counts).welch().p
        if self.form == "median" and len(present) > 2:
            return "kruskal", GroupRanks.of(self.all.values, groups, self.counts).kruskal_wallis().p
        if self.form == "median":
            a, b = (self.parts[each] for each in present)
            counts = None if a.weights is None or b.weights is None else np.append(a.weights, b.weights)
            return "mann_whitney", rank_sum(a.values, b.values, 0, "two_sided", counts).p
        table = self.tally[:, present]
        if (expected := chi_square.expected_counts(table)).min() < _FEWEST_EXPECTED:
            if (p := fisher.exact_p(table, task)) is not None:
                return "fisher", p
            if (p := fisher.simulated_p(table, seed, task)) is not None:
                return "simulated", p
        return "pearson", chi_square.pearson(table, expected, (len(table) - 1) * (len(present) - 1)).p


def traits_of(options: TableOneOptions, data: Dataset) -> tuple[list[Trait], Groups, Rows]:
    if not 0 < len(options.described) <= MOST_COLUMNS:
        raise UserError(
            f"Put from 1 to {words.whole(MOST_COLUMNS)} columns in “Describe”, apart from that of the groups."
        )
    forms: dict[Form, tuple[str, ...]] = {"mean": options.means, "median": options.medians, "count": options.counts}
    asked = {name: form for form, names in forms.items() for name in names}
    if twice := [name for form, names in forms.items() for name in names if asked[name] != form]:
        raise UserError(f"{words.quoted(twice[0])} is to be shown in two ways. Remove it from one of them.")
    by = [data[options.group]] if options.group else []
    rows = complete_rows(data, [each.name for each in by])
    groups = Groups.of(by, rows.used, MOST_GROUPS, "Merge some, or choose another column for “Groups”.")

    def trait(column: Column) -> Trait:
        known = ~column.blank[rows.used] if column.blank_count else slice(None)
        own = rows.used[known]
        counts = None if data.frequencies is None else data.frequencies[own]
        return Trait(column, own, groups.codes[known], counts, len(groups.levels), asked.get(column.name))

    return [trait(data[name]) for name in options.described], groups, rows
