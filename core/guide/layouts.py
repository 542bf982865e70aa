"""How the rows of a table relate: several to a subject, or each a tally of many."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import words
from core.arrays import Ints
from core.data.keys import groups_of
from core.guide.roles import AMOUNTS, FEWEST_SUBJECTS, GROUPS, Profile, Role, Survey, first_name, hinted

_MOST_TALLIED = 10


def _grouped(survey: Survey, names: Sequence[str]) -> tuple[Ints, Ints]:
    """Each row's group, and each group's first row, among the rows in use."""
    rows = np.flatnonzero(survey.data.in_use)
    return groups_of([survey.data[name].take(rows) for name in names], len(rows))


def combinations(survey: Survey, *names: str) -> int:
    return len(_grouped(survey, names)[1])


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

    def values_each(self, name: str) -> float:
        """How many different values of the column a subject has, on average."""
        return combinations(self.survey, self.subject.name, name) / self.subject.distinct

    def has_own_slope(self, term: Profile) -> bool:
        """Whether there is enough within each subject to tell its own effect of `term` from noise."""
        each = self.values_each(term.name)
        enough = self.subject.distinct >= FEWEST_SUBJECTS and each >= 1.5
        return enough and (
            self.subject.filled / self.subject.distinct >= 2 * each or (term.role not in GROUPS and each >= 3)
        )


def likely_subject(survey: Survey) -> str | None:
    found = survey.having(Role.SUBJECT)
    return first_name(hinted(found, "identifier") + found)


def tally_column(survey: Survey) -> str | None:
    """The column of counts, in a table that has one row for each combination of its categories."""
    amounts, groups = survey.having(*AMOUNTS), survey.having(*GROUPS)
    counts = [each for each in hinted(amounts, "tally") if each.countable]
    if len(counts) == len(amounts) == 1 and 0 < len(groups) <= _MOST_TALLIED:
        return counts[0].name if combinations(survey, *(each.name for each in groups)) == survey.rows else None
    return None


def never_exceeds(survey: Survey, part: str, whole: str) -> bool:
    data = survey.data
    return survey[whole].countable and not np.any((data[part].values > data[whole].values) & data.in_use)
