"""How the rows of a table relate: several to a subject, or each a tally of many."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Ints
from core.data.headings import FEWEST_GROUPS
from core.data.keys import groups_of
from core.guide.profiles import AMOUNTS, GROUPS, Profile, Survey, names

_ROWS_SAMPLED, _FEWEST_SAMPLED = 20_000, 20
_MOST_TRIED, _MOST_PLANNED, _FEWEST_PAIRS = 20, 12, 5


def _grouped(survey: Survey, names: Sequence[str], rows: Ints) -> tuple[Ints, Ints]:
    return groups_of([survey.data[name].take(rows) for name in names], len(rows))


def combinations(survey: Survey, *names: str) -> int:
    return len(_grouped(survey, names, np.flatnonzero(survey.data.in_use))[1])


@dataclass(frozen=True)
class Repeats:
    """Rows that are about the same subject."""

    survey: Survey
    subject: Profile

    @classmethod
    def of(cls, survey: Survey, name: str | None) -> "Repeats | None":
        return cls(survey, survey[name]) if name and survey[name].repeats and survey[name].distinct > 1 else None

    @property
    def told(self) -> str:
        each = words.number(self.subject.filled / self.subject.distinct, 2)
        about = "about " if self.subject.filled % self.subject.distinct else ""
        return f"each {words.quoted(self.subject.name)} has {about}{each} rows"

    @cached_property
    def _sample(self) -> tuple[Ints, int]:
        """The rows of some of the subjects, and how many subjects that is."""
        rows = np.flatnonzero(self.survey.data.in_use & ~self.subject.column.blank)
        subjects = _grouped(self.survey, [self.subject.name], rows)[0]
        step = max(1, min(len(rows) // _ROWS_SAMPLED, self.subject.distinct // _FEWEST_SAMPLED))
        # Odd, since subjects often take turns between two groups.
        kept = np.flatnonzero(subjects % (step | 1) == 0)[: _ROWS_SAMPLED * 5]
        return rows[kept], int(np.count_nonzero(np.bincount(subjects[kept])))

    def values_each(self, name: str) -> float:
        """How many different values of the column a subject has, on average."""
        rows, subjects = self._sample
        return len(_grouped(self.survey, [self.subject.name, name], rows)[1]) / subjects

    @cached_property
    def numbered_within(self) -> str | None:
        """The column, such as a centre, in each of whose groups the subjects' numbers start again."""
        survey, name, (rows, subjects) = self.survey, self.subject.name, self._sample
        others = [each.name for each in survey.having(*GROUPS, *AMOUNTS, but=[name])[:_MOST_TRIED]]
        varying = [other for other in others if self.values_each(other) > 1]

        def cells(*names: str) -> int:
            return len(_grouped(survey, names, rows)[1])

        for outer in (each for each in varying if survey[each].could_group):
            units = cells(name, outer)
            if not subjects < units <= len(rows) / 2:
                continue
            # A person's age and sex would not change with a treatment, as they do when the number is another's.
            traits = (
                each for each in varying if cells(name, outer, each) == units and cells(outer, each) > cells(outer)
            )
            if sum(cells(name, each) < units or not survey[each].could_group for each in traits) > 1:
                return outer
        return None

    def is_named_by(self, other: Profile) -> bool:
        """Whether the other column is only another name for the subject."""
        return other.use in GROUPS and other.distinct == self.subject.distinct and self.values_each(other.name) == 1

    def comes_in_runs(self, name: str) -> bool:
        """Whether a subject's rows with the same value lie together in the table, as those of one plot do."""
        cells, firsts = _grouped(self.survey, [self.subject.name, name], self._sample[0])
        return np.count_nonzero(np.diff(cells)) + 1 == len(firsts) <= len(cells) / 2

    def has_own_slope(self, term: Profile) -> bool:
        """Whether there is enough within each subject to tell its own effect of `term` from noise."""
        values, (rows, subjects) = self.values_each(term.name), self._sample
        replicated, a_line = len(rows) / subjects >= 2 * values, term.use not in GROUPS and values >= 3
        return self.subject.distinct >= FEWEST_GROUPS and values >= 1.5 and (replicated or a_line)


def likely_subject(survey: Survey) -> str | None:
    return next((role.column for role in survey.with_role("unit", "matched_set")), None)


def tally_column(survey: Survey) -> str | None:
    """The column of counts, in a table of tallies whose weights are not on."""
    return next((role.column for role in survey.with_role("weight")), None)


def never_exceeds(survey: Survey, part: str, whole: str) -> bool:
    parts, wholes = (survey.data[name].values[survey.data.in_use] for name in (part, whole))
    return not np.any((parts > wholes) | (wholes % 1 > 0))


def balanced_with(survey: Survey, groups: Sequence[Profile], but: Sequence[str]) -> list[Profile]:
    """Other factors of an experiment, or its blocks: each level occurs equally often in every group."""
    rows, found = np.flatnonzero(survey.data.in_use), list[Profile]()
    for other in survey.having(*GROUPS, *AMOUNTS, but=[*names(groups), *but])[:_MOST_TRIED]:
        is_factor = other.could_group and other.distinct <= _MOST_PLANNED
        is_factor = is_factor and (is_block(other) or "identifier" not in other.hints)
        if is_factor and all(each.filled == len(rows) for each in (other, *groups)):
            pairs = (np.bincount(_grouped(survey, [each.name, other.name], rows)[0]) for each in (*groups, *found))
            cells = (each.distinct * other.distinct for each in (*groups, *found))
            if all(len(sizes) == count and np.ptp(sizes) == 0 for sizes, count in zip(pairs, cells, strict=True)):
                found.append(other)
    # One row of each in every group may be only a numbering, unless a second factor makes it a Latin square.
    if len(found) == 1 and found[0].distinct * groups[0].distinct == len(rows):
        return found if is_block(found[0]) or not found[0].is_number else []
    # A Latin square of three leaves two degrees of freedom.
    spent = sum(each.distinct - 1 for each in (*groups, *found))
    return found if spent <= min(len(rows) - 3, len(rows) * 2 / 3) else []


def is_block(profile: Profile) -> bool:
    """By its name. Under five blocks or subjects are not proposed as units."""
    return bool(profile.hints & {"subject", "set"})


def go_together(survey: Survey, names: Sequence[str]) -> bool:
    """Whether columns side by side are too alike, row by row, to be separate groups."""
    cells = np.array([survey.data[name].values[survey.data.in_use][:_ROWS_SAMPLED] for name in names])
    cells = cells[:, np.isfinite(cells).all(axis=0)]
    steps, count = np.diff(cells), cells.shape[1]
    is_sorted = np.all(np.all(steps >= 0, axis=1) | np.all(steps <= 0, axis=1))
    if count < _FEWEST_PAIRS or is_sorted or not np.ptp(cells, axis=1).all():
        return False
    typical = np.corrcoef(cells)[np.triu_indices(len(names), 1)].mean()
    # Fisher's z, at a one-sided 1%.
    return bool(np.arctanh(min(typical, 0.9999)) * np.sqrt((count - 3) * (len(names) - 1)) > 2.33)
