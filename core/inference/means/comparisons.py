"""Differences between groups, with p-values and intervals that allow for there being several."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.inference.means.groups import Groups
from core.inference.regression.tables import DEGREES, STANDARD_ERROR, Columns, interval_columns
from core.results.table import Heading, Table
from core.stats.adjust import ADJUSTMENTS, adjusted
from core.stats.estimates import Estimates
from core.stats.significance.simultaneous import against_control, all_pairs
from core.task import Task

MOST_COMPARED = 100
# "tukey" stands for the exact method, which against a control is Dunnett's.
PAIR_ADJUSTMENTS = {"tukey": "Tukey, or Dunnett for a control"} | ADJUSTMENTS | {"none": "No"}
ADJUSTED_P = Heading("p_adjusted", "p, adjusted", "The p-value, allowing for the number of comparisons.", "p")
_LONE_P = Heading("p_adjusted", "p", "The p-value. A lone comparison leaves nothing to adjust for.", "p")


@dataclass(frozen=True, eq=False)
class Comparisons:
    groups: Groups
    first: Ints
    second: Ints
    # First less second.
    differences: Estimates
    p_adjusted: Floats
    low: Floats
    high: Floats
    note: str
    every_pair: bool

    @property
    def clear(self) -> Bools:
        return self.p_adjusted < 1 - self.groups.confidence

    def spoken(self, i: int) -> list[str]:
        """The two groups of a comparison, for a sentence."""
        return [self.groups.spoken(side[i], len(self.groups.compared)) for side in (self.first, self.second)]

    def rows(self) -> list[tuple[str, str]]:
        groups = self.groups
        return [
            (f"{groups.keys[a]} vs {groups.keys[b]}", f"{groups.label(a)} − {groups.label(b)}{groups.setting(a)}")
            for a, b in zip(self.first, self.second, strict=True)
        ]

    def columns(self, about: str) -> Columns:
        groups, differences = self.groups, self.differences
        letter = "z" if np.all(np.isinf(differences.df)) else "t"
        columns: Columns = [
            (Heading("estimate", "Difference", about, "estimate"), differences.value),
            *interval_columns(self.low, self.high, groups.confidence),
            (_LONE_P if groups.has_lone_pairs else ADJUSTED_P, self.p_adjusted),
            (STANDARD_ERROR, differences.se),
            (
                Heading("statistic", letter, "The difference divided by its standard error.", "statistic"),
                differences.statistic,
            ),
            (DEGREES, differences.known_df),
        ]
        if groups.scale.ratio:
            ratio, low, high = map(groups.scale.ratios, (differences.value, self.low, self.high))
            heading = Heading("ratio", groups.scale.ratio, "The first group's value over the second's.", "ratio")
            columns = [
                (heading, ratio),
                *interval_columns(low, high, groups.confidence, "ratio_ci", style="ratio"),
                *columns,
            ]
        return columns

    def table(self) -> Table:
        columns = self.columns("The first mean less the second.")
        scale = self.groups.scale
        note = self.note + f" Difference and SE are on the {scale.line or 'log'} scale." * bool(scale.ratio)
        return Table.of("comparisons", "Comparisons", "Groups", self.rows(), columns, note=note.strip(), unfolded=True)


def compare(
    groups: Groups,
    difference: Callable[[Ints, Ints], Estimates],
    method: str,
    task: Task,
    control: int | None = None,
    correlations: Callable[[Ints, Ints], Floats] | None = None,
    exact_name: str = "Tukey",
) -> Comparisons:
    """Every pair in each family; or, given `correlations` of differences too, each against the family's `control`."""
    parts = []
    for family in groups.families:
        task.check()
        if control is None:
            first, second = (family[side] for side in np.triu_indices(len(family), 1))
        else:
            first, second = np.delete(family, control), np.full(len(family) - 1, family[control])
        found = difference(first, second)
        known = ~np.isnan(found.statistic)
        if method == "tukey" and known.any():
            if correlations is None or control is None:
                largest = all_pairs(len(np.union1d(first[known], second[known])))
            else:
                largest = against_control(correlations(first[known], second[known]))
            p, critical = largest.p(found.statistic, found.df), largest.critical(groups.confidence, found.df)
        else:
            tests = 1 if method == "none" else max(int(known.sum()), 1)
            p = adjusted(found.p, method) if method in ADJUSTMENTS else found.p
            critical = -special.stdtrit(found.df, (1 - groups.confidence) / (2 * tests))
        parts.append(np.broadcast_arrays(first, second, found.value, found.se, found.df, p, critical * found.se))
    first, second, value, se, df, p, reach = map(np.concatenate, zip(*parts, strict=True))
    note = _note(groups, method, exact_name if control is None else "Dunnett")
    return Comparisons(
        groups, first, second, Estimates(value, se, df), p, value - reach, value + reach, note, control is None
    )


def _note(groups: Groups, method: str, exact_name: str) -> str:
    within = f", within each {groups.factors[-1].noun}" if groups.split else ""
    if groups.split and groups.has_lone_pairs:
        return f"There is one comparison for each {groups.factors[-1].noun}, and nothing is adjusted across them."
    if method == "none":
        return "Nothing is adjusted, so with many comparisons some will look clear by chance."
    if method in ("tukey", "bonferroni"):
        return f"Intervals and p-values are adjusted by the {ADJUSTMENTS.get(method, exact_name)} method{within}."
    return f"p-values are adjusted by the {ADJUSTMENTS[method]} method, and intervals by Bonferroni's{within}."
