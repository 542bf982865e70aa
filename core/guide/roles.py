"""What each column is for, judged from its name and its cells."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.headings import FEWEST_GROUPS, says_id, says_subject, words_in
from core.guide.numbers import Numbers, numbers_in
from core.task import Task

# More values than this are not groups to compare.
MOST_GROUPS = 12
# With more levels than this, a category in a model is more likely a mistake than a wish.
MOST_LEVELS = 50
_SHORTEST_NUMBERING = 12

_HINTS = {
    "group": "group grp treatment trt arm condition sex gender type class category code district region variety "
    "method race ethnicity species brand diet status",
    "time": "time date year yr month week wk day weekday visit session wave period occasion quarter phase timepoint",
    "count": "count freq frequency n number num claim event case death accident visit admission",
    "tally": "count freq frequency n",
    "trials": "total trial exposed tested prepared treated people n size attempt sown",
    "exposure": "exposure holder population pop personyear risk",
    "outcome": "y t outcome response target result score yield sale price salary survived passed died dead killed",
    "duration": "time day week month year survival duration followup futime stime",
    "ending": "status event dead death died censored censor relapse failed fustat",
    "censoring": "censored censor",
    "before": "before pre pretest baseline start initial",
    "after": "after post posttest followup follow end final",
}


class Role(Enum):
    # Blank, or the same in every row.
    CONSTANT = auto()
    # Names or numbers the rows, is free text, or is the day of the month.
    LABEL = auto()
    # Says which person or thing a row is about, and each has several rows.
    SUBJECT = auto()
    YES_NO = auto()
    CATEGORY = auto()
    COUNT = auto()
    NUMBER = auto()
    DATE = auto()


GROUPS, AMOUNTS = (Role.YES_NO, Role.CATEGORY), (Role.NUMBER, Role.COUNT)


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    role: Role
    # What its name suggests: "identifier", "subject", "occasion", or keys of `_HINTS`.
    hints: frozenset[str]
    filled: int
    # For numbers with fractions, at least this many.
    distinct: int
    # Whole numbers, none negative.
    countable: bool = False
    # Its variance over its mean, if countable.
    dispersion: float = 0
    smallest: float = 0

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_number(self) -> bool:
        return self.column.kind is Kind.NUMBER

    @property
    def repeats(self) -> bool:
        return self.distinct < self.filled

    @property
    def could_group(self) -> bool:
        return self.role in GROUPS or (self.role in AMOUNTS and self.distinct <= min(MOST_GROUPS, self.filled / 2))


class Survey:
    """Every column's profile, over the rows in use."""

    def __init__(self, data: Dataset, task: Task) -> None:
        rows, measured = np.flatnonzero(data.in_use), [column for column in data.columns if column.is_measured]
        self.data, self.rows = data, len(rows)
        numbers = dict(zip(measured, numbers_in(measured, rows, MOST_GROUPS, task.part(0, 0.5)), strict=True))
        self._profiles: dict[str, Profile] = {}
        for place, column in enumerate(data.columns):
            task.progress((1 + place / len(data.columns)) / 2)
            self._profiles[column.name] = (
                _measured(column, numbers[column]) if column in numbers else _worded(column, data)
            )
        self._profiles |= {each.name: each for each in _calendar_parts(list(self._profiles.values()))}
        self._offered = list(self._profiles.values())

    def __getitem__(self, name: str) -> Profile:
        return self._profiles[name]

    def among(self, picked: Iterable[str]) -> "Survey":
        """For guessing from these columns alone. Subjects stay, since repeated rows matter whatever is picked."""
        narrowed, wanted = copy(self), set(picked)
        narrowed._offered = [each for each in self._offered if each.name in wanted or each.role is Role.SUBJECT]
        return narrowed

    def having(self, *roles: Role, but: Iterable[str | None] = ()) -> list[Profile]:
        unwanted = set(but)
        return [each for each in self._offered if each.role in roles and each.name not in unwanted]


def hinted(profiles: Iterable[Profile], hint: str) -> list[Profile]:
    return [each for each in profiles if hint in each.hints]


def names(profiles: Iterable[Profile]) -> tuple[str, ...]:
    return tuple(each.name for each in profiles)


def first_name(profiles: Iterable[Profile]) -> str | None:
    return next((each.name for each in profiles), None)


_HINT_WORDS = {hint: frozenset(listed.split()) for hint, listed in _HINTS.items()}


def _hints(column: Column) -> frozenset[str]:
    said = words_in(column.noun)
    # One letter means something only as the whole name.
    known = {form for word in said if len(word) > 1 or len(said) == 1 for form in (word, word.removesuffix("s"))}
    found = {hint: bool(known & listed) for hint, listed in _HINT_WORDS.items()}
    found |= {"identifier": says_id(column), "subject": says_subject(column)}
    # "BP week 4" is measured at a time, and is not one.
    if any(word in _HINT_WORDS["time"] and following.isdigit() for word, following in pairwise(said)):
        found |= {"time": False, "count": False, "occasion": True}
    return frozenset(hint for hint, suggested in found.items() if suggested)


def _worded(column: Column, data: Dataset) -> Profile:
    used, hints = data.in_use & ~column.blank, _hints(column)
    values = column.values[used]
    if column.text is not None and column.kind is Kind.TEXT:
        distinct = pc.count_distinct(column.text.filter(used)).as_py()
    else:
        distinct = int(np.count_nonzero(np.bincount(values)))
    return Profile(column, _worded_role(column, hints, len(values), distinct), hints, len(values), distinct)


def _calendar_parts(profiles: list[Profile]) -> list[Profile]:
    """Months and weekdays go round, so they are groups and not amounts. The day of the month only places a row."""
    timed = {" ".join(words_in(each.name)): each for each in hinted(profiles, "time") if each.role in AMOUNTS}

    def cycling(name: str, first: int, last: int) -> Profile | None:
        if (each := timed.get(name)) and each.countable and each.repeats and each.smallest >= first:
            return each if np.nanmax(each.column.values) <= last else None
        return None

    month, day = cycling("month", 1, 12), cycling("day", 1, 31)
    # With people followed up and no other part of a date, it counts the months since they began.
    if not (day or "year" in timed) and any(each.role is Role.SUBJECT for each in profiles):
        month = None
    cycles = filter(None, [month, cycling("weekday", 0, 7), cycling("day of week", 0, 7)])
    parts = [replace(each, role=Role.YES_NO if each.distinct == 2 else Role.CATEGORY) for each in cycles]
    return [*parts, replace(day, role=Role.LABEL)] if month and day else parts


def _worded_role(column: Column, hints: frozenset[str], filled: int, distinct: int) -> Role:
    named = bool(hints & {"identifier", "subject"}) and "group" not in hints
    if distinct < 2:
        return Role.CONSTANT
    if column.suspicion or distinct > filled * (0.9 if named else 0.6) > 3:
        return Role.LABEL
    if named and distinct >= FEWEST_GROUPS:
        return Role.SUBJECT
    if column.kind is Kind.TEXT:
        return Role.LABEL
    if distinct > MOST_LEVELS:
        return Role.SUBJECT
    return Role.YES_NO if distinct == 2 else Role.CATEGORY


def _measured(column: Column, seen: Numbers) -> Profile:
    hints, filled, distinct = _hints(column), seen.filled, seen.distinct
    if distinct < 2 or column.kind is Kind.DATE:
        return Profile(column, Role.CONSTANT if distinct < 2 else Role.DATE, hints | {"time"}, filled, distinct)
    countable = seen.whole and seen.smallest >= 0 and seen.largest < 1e15
    dispersion = seen.variance / seen.mean if countable else 0
    role = _whole_number_role(column, seen, hints) if countable else Role.NUMBER
    return Profile(column, role, hints, filled, distinct, countable, dispersion, seen.smallest)


def _whole_number_role(column: Column, seen: Numbers, hints: frozenset[str]) -> Role:
    filled, distinct = seen.filled, seen.distinct
    if hints & {"identifier", "subject"}:
        if distinct > 0.9 * filled:
            return Role.LABEL
        return Role.SUBJECT if distinct >= FEWEST_GROUPS else Role.YES_NO if distinct == 2 else Role.CATEGORY
    if "time" not in hints and filled >= _SHORTEST_NUMBERING and seen.smallest <= 1 and seen.counts_up:
        return Role.LABEL
    if distinct == 2 and (seen.largest <= 2 or "group" in hints):
        return Role.YES_NO
    if column.level_codes or ("group" in hints and distinct <= min(MOST_GROUPS, filled / 2)):
        return Role.CATEGORY
    piled_at_zero = seen.smallest == 0 and seen.median < min(seen.mean, seen.largest / 3)
    has_unit = bool(column.noun_and_unit[1])
    return Role.COUNT if "count" in hints or (piled_at_zero and not has_unit) else Role.NUMBER
