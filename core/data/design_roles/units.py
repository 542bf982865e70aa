"""Columns that say which patient, plant or school each row is from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Ints
from core.data.column import Kind
from core.data.design_roles.sample import ROWS_SAMPLED, Cells, combinations_of
from core.data.headings import FEWEST_GROUPS, SEXES, words_in
from core.data.keys import unordered_groups
from core.data.study import Role

_MOST_TRIED, _MOST_PROPOSED = 12, 3
# Fewer groups than the first are as likely to be treatments. More than the second are hardly ever.
_SEVERAL, _MANY = 8, 15
_FEWEST_ROWS_EACH = 1.3
_YES_OR_CASE = {"yes", "true", "case"}


@dataclass(frozen=True, eq=False)
class Unit:
    """A column that may be one, and the rest of the table in the same rows."""

    cells: Cells
    others: list[Cells]

    @property
    def name(self) -> str:
        return self.cells.name

    @cached_property
    def _neighbours(self) -> tuple[Ints, Ints]:
        """Each row with the next of its group."""
        values = self.cells.values
        order = np.arange(len(values)) if self.cells.comes_in_rounds else np.argsort(values, kind="stable")
        same = np.diff(values[order]) == 0
        return order[:-1][same], order[1:][same]

    def steps_within(self, other: Cells) -> np.ndarray:
        steps = other.values[self._neighbours[1]] - other.values[self._neighbours[0]]
        return steps[np.isfinite(steps)]

    def holds_constant(self, other: Cells) -> bool:
        """Beyond what chance would do."""
        steps = self.steps_within(other)
        by_chance = 1 - float(np.sum((other.sizes / other.filled) ** 2))
        return len(steps) * by_chance >= 6 and int(np.count_nonzero(steps)) <= 0.01 * len(steps) * by_chance

    @cached_property
    def traits(self) -> list[Cells]:
        """What never changes within it, and is not merely another name for it."""
        constant = [other for other in self.others if self.holds_constant(other)]
        return [each for each in constant if each.count < self.cells.count or not (each.is_worded or each.is_numbering)]

    @cached_property
    def occasions(self) -> list[Cells]:
        """Columns with a few values, of which each group has each at most once."""
        rows, largest = len(self.cells.rows), self.cells.sizes.max()
        few = (other for other in self.others if 1 < other.count <= min(1.5 * largest, rows / 3))
        return [other for other in few if combinations_of(self.cells, other) >= 0.99 * rows]

    @cached_property
    def rising(self) -> list[Cells]:
        """Columns that go up from each row of a group to the next, and start again in another group."""
        measured = [other for other in self.others if not other.is_worded and not other.is_sorted]
        found = list(filter(self._rises, measured))
        # A file that is sorted by group and then by its one measurement has nothing left to be timed.
        return found if len(measured) > 1 else []

    def _rises(self, other: Cells) -> bool:
        steps, is_shared = self.steps_within(other), 3 < other.count <= 1.5 * self.cells.sizes.max()
        if len(steps) < 10 or (other.is_numbering and other.count > 3 * self.cells.sizes.max()):
            return False
        # In a crossover the same few times come round again for each treatment.
        again = steps == -np.ptp(other.distinct)
        if is_shared and np.mean(again) < 0.15:
            steps = steps[~again]
        return bool(np.mean(steps >= 0) >= 0.97 and np.mean(steps > 0) >= (0.4 if is_shared else 0.97))

    @property
    def is_named(self) -> bool:
        hints = self.cells.hints
        return "identifier" in hints or ("subject" in hints and "group" not in hints)

    @property
    def could_be_labels(self) -> bool:
        """As against a measurement, whose values are scattered through the table and commonest in the middle."""
        cells = self.cells
        if cells.is_number and cells.distinct[0] <= 0 and not cells.is_numbering:
            return False
        if cells.is_worded or cells.comes_in_rounds or cells.sizes.min() == cells.sizes.max():
            return True
        in_runs = cells.comes_in_runs and (cells.is_numbering or float(np.median(cells.sizes)) >= 2)
        return in_runs or (cells.is_numbering and cells.count >= _MANY and cells.sizes.std() < 0.4 * cells.sizes.mean())

    def _is_an_occasion(self, of: Cells) -> bool:
        """When two columns cross, which is the unit and which the time?"""
        cells = self.cells
        if of.count < FEWEST_GROUPS or not (of.is_worded or of.is_whole) or "time" in of.hints:
            return False
        if cells.is_worded != of.is_worded:
            return of.is_worded and (of.count >= cells.count or (of.comes_in_runs and 10 * of.count > cells.count))
        own_traits, their_traits = bool(self.traits), bool(Unit(of, [e for e in self.others if e is not of]).traits)
        if own_traits != their_traits and (of if their_traits else cells).comes_in_runs:
            return their_traits
        own, theirs = _trend(cells, self.others, of), _trend(of, self.others, cells)
        alike_in_number = max(cells.count, of.count) < 3 * min(cells.count, of.count)
        if not cells.is_worded and alike_in_number and max(own, theirs) > max(2 * min(own, theirs), 0.3):
            return own > theirs
        return (cells.count, cells.comes_in_runs) < (of.count, of.comes_in_runs)

    @property
    def _is_a_rank(self) -> bool:
        """Each group's rows were sorted by a measurement and then numbered, so equal numbers mean nothing."""
        counts_on = np.diff(self.cells.values) == 1
        if np.mean(counts_on) < 0.85:
            return False
        measured = (
            each for each in self.others if each.is_number and not (each.is_sorted or self.holds_constant(each))
        )
        steps = (np.diff(each.values)[counts_on] for each in measured if each.count > self.cells.count)
        return any(np.mean(each >= 0) > 0.95 and np.mean(each > 0) > 0.5 for each in steps)

    @property
    def _starts_again(self) -> bool:
        """People were numbered from 1 in each arm: those who share a number differ in sex about as strangers do."""
        sexes = (each for each in self.others if each.count == 2 and SEXES.issuperset(words_in(each.name) or [""]))
        is_short = self.cells.is_numbering and self.cells.sizes.max() <= 4 and not self.cells.comes_in_runs
        return is_short and any(0.2 < np.mean(self.steps_within(each) != 0) < 0.8 for each in sexes)

    @property
    def is_likely(self) -> bool:
        cells, count = self.cells, self.cells.count
        if self._is_a_rank or self._starts_again:
            return False
        if self.is_named:
            return True
        against = {"time", "amount", "count", *["group"] * (count < _MANY)}
        if cells.hints & against or cells.column.origin or not self.could_be_labels:
            return False
        if any(map(self._is_an_occasion, self.occasions)) or _are_years(cells):
            return False
        timed = any(each.is_number and each.count > 3 for each in (*self.occasions, *self.rising))
        if timed and (cells.is_worded or cells.comes_in_runs or cells.comes_in_rounds or count >= _SEVERAL):
            return True
        # Years of schooling from 0 cross with sex just as people do with before and after.
        if count >= _SEVERAL and self.occasions and not (cells.is_number and cells.distinct[0] == 0):
            return True
        # A file that is sorted by a measurement has that in runs too, and anything worked out from it as a trait.
        is_label = cells.is_worded or (cells.is_numbering and _are_even(cells)) or not cells.is_sorted
        if count >= _SEVERAL and self.traits and (is_label or not all(each.is_sorted for each in self.traits)):
            return cells.comes_in_runs or count >= _MANY or len(self.traits) > 1
        return count >= _MANY and is_label and cells.comes_in_runs and cells.filled >= 2 * count

    @cached_property
    def role(self) -> Role:
        case = next(filter(self._marks_the_case, self.others), None)
        return Role("matched_set", self.name, case.name) if case else Role("unit", self.name)

    def _marks_the_case(self, other: Cells) -> bool:
        if other.count != 2 or self.rising:
            return False
        if other.is_worded:
            marks = [
                code
                for code in other.distinct
                if other.column.cell(other.rows[other.values == code][0]).casefold() in _YES_OR_CASE
            ]
        else:
            marks = [1] * (other.distinct.tolist() == [0, 1])
        cases = np.bincount(self.cells.codes, np.isin(other.values, marks))[: self.cells.count]
        # In sets of two, one of each is as likely before and after.
        is_told = (
            "set" in self.cells.hints or "successes" in other.hints or (self.cells.sizes.mean() > 2.5 and self.traits)
        )
        return bool(np.mean(cases == 1) >= 0.98 and is_told)


def _are_even(cells: Cells) -> bool:
    """Counts and scores thin out towards one end or both. The numbers given to units do not."""
    thirds = [part.mean() for part in np.array_split(cells.sizes, 3)]
    return bool(max(thirds) < 2.5 * min(thirds))


def _are_years(cells: Cells) -> bool:
    return cells.is_whole and 1800 <= cells.distinct[0] <= cells.distinct[-1] <= 2100


def _trend(cells: Cells, table: list[Cells], but: Cells) -> float:
    """How closely any measurement follows it."""
    measured = (
        each
        for each in table
        if each.is_number and each not in (cells, but) and each.count > max(cells.count, but.count)
    )
    return max((abs(float(each.ranks @ cells.ranks)) / len(cells.rows) for each in measured), default=0)


def _candidate(cells: Cells, table: list[Cells]) -> Unit | None:
    column = cells.column
    if column.kind is Kind.DATE or column.ordered or column.clock or not (cells.is_worded or cells.is_whole):
        return None
    if cells.filled < _FEWEST_ROWS_EACH * cells.count and len(column) > len(cells.rows):
        # The first rows may all be first visits, so this takes every row of some groups.
        groups, count = unordered_groups([column], len(column))
        if len(column) < _FEWEST_ROWS_EACH * count:
            return None
        rows = np.flatnonzero(groups < count * ROWS_SAMPLED / len(column))[:ROWS_SAMPLED]
        cells, table = Cells(column, rows), [Cells(each.column, rows) for each in table]
    if cells.count < FEWEST_GROUPS or cells.filled < max(_FEWEST_ROWS_EACH * cells.count, 0.8 * len(cells.rows)):
        return None
    return Unit(cells, [each for each in table if each.column is not column and each.count > 1])


def units(table: list[Cells]) -> list[Unit]:
    """The finest first. One may lie within another, or cross it."""
    plausible = (
        unit for cells in table if (unit := _candidate(cells, table)) and (unit.is_named or unit.could_be_labels)
    )
    tried = sorted(plausible, key=lambda unit: (not unit.is_named, -unit.cells.count))[:_MOST_TRIED]
    found: list[Unit] = []
    for unit in sorted(tried, key=lambda unit: -unit.cells.count):
        if all(_stands_beside(unit, finer) for finer in found) if found else unit.is_likely:
            found.append(unit)
    return found[:1] if found and found[0].role.role == "matched_set" else found[:_MOST_PROPOSED]


def _stands_beside(unit: Unit, finer: Unit) -> bool:
    """Whether it is more than another name for the finer one, something measured of it, or its time."""
    there = next((each for each in finer.others if each.name == unit.name), None)
    if there is None or (finer.holds_constant(there) and there.count == finer.cells.count):
        return False
    if unit.is_named:
        return True
    cells = unit.cells
    if cells.hints or cells.column.origin:
        return False
    return (
        finer.holds_constant(there)
        and cells.count >= _SEVERAL
        and cells.comes_in_runs
        and (cells.is_worded or cells.is_numbering)
    )
