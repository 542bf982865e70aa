"""What each column can be used as, given its cells and its role in the study."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import pyarrow.compute as pc

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.data.headings import hints_of, says_numbering, words_in
from core.data.study import Role, RoleKind
from core.guide.numbers import Numbers, numbers_in
from core.task import Task

# More values than this are not groups to compare.
MOST_GROUPS = 12
# With more levels than this, a category in a model is more likely a mistake than a wish.
MOST_LEVELS = 50
_SHORTEST_NUMBERING = 12


class Use(Enum):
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


GROUPS, AMOUNTS = (Use.YES_NO, Use.CATEGORY), (Use.NUMBER, Use.COUNT)


@dataclass(frozen=True, eq=False)
class Profile:
    column: Column
    use: Use
    # What its name suggests: "identifier", "subject", "occasion", or keys of `_HINTS`.
    hints: frozenset[str]
    filled: int
    # For numbers with fractions, at least this many.
    distinct: int
    # Whole numbers, none negative.
    countable: bool = False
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
        return self.use in GROUPS or (self.use in AMOUNTS and self.distinct <= min(MOST_GROUPS, self.filled / 2))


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
        self.roles = roles_of(data)
        for role in self.with_role("unit", "matched_set"):
            self._profiles[role.column] = replace(self[role.column], use=Use.SUBJECT)
        self._profiles |= {each.name: each for each in _calendar_parts(list(self._profiles.values()))}
        weighing = data.study.weight.columns if data.study.weight else ()
        self._offered = [each for each in self._profiles.values() if each.name not in weighing]
        # Set once the user has chosen one, so that the other guesses suit it.
        self.outcome: str | None = None

    def __getitem__(self, name: str) -> Profile:
        return self._profiles[name]

    def tied_to(self, name: str | None) -> list[str]:
        """The columns that it is computed from, and those computed from it. They explain it by arithmetic alone."""
        if not name or name not in self.data:
            return []
        own = self.data[name]
        return [each.name for each in self.data.columns if own.is_made_from(each) or each.is_made_from(own)]

    def with_role(self, *kinds: RoleKind) -> list[Role]:
        return [role for role in self.roles if role.role in kinds]

    def role_for(self, name: str | None, *kinds: RoleKind) -> Role | None:
        """The one that goes with that column, as a status does with its time."""
        return next((role for role in self.with_role(*kinds) if role.of == name), None)

    @property
    def design_columns(self) -> list[str]:
        """Those that say how the outcome was counted or cut short, and so neither explain nor are explained."""
        return [role.column for role in self.with_role("status", "trials", "failures", "exposure", "weight")]

    def about(self, outcome: str | None) -> "Survey":
        told = copy(self)
        told.outcome = outcome if outcome in self._profiles else None
        return told

    def among(self, picked: Iterable[str]) -> "Survey":
        """For guessing from these columns alone. Subjects stay, since repeated rows matter whatever is picked."""
        narrowed, wanted = copy(self), set(picked)
        narrowed._offered = [each for each in self._offered if each.name in wanted or each.use is Use.SUBJECT]
        return narrowed

    def having(self, *uses: Use, but: Iterable[str | None] = ()) -> list[Profile]:
        unwanted = set(but)
        return [each for each in self._offered if each.use in uses and each.name not in unwanted]


def hinted(profiles: Iterable[Profile], hint: str) -> list[Profile]:
    return [each for each in profiles if hint in each.hints]


def names(profiles: Iterable[Profile]) -> tuple[str, ...]:
    return tuple(each.name for each in profiles)


def first_name(profiles: Iterable[Profile]) -> str | None:
    return next((each.name for each in profiles), None)


def _worded(column: Column, data: Dataset) -> Profile:
    used, hints = data.in_use & ~column.blank, hints_of(column)
    values = column.values[used]
    if column.text is not None and column.kind is Kind.TEXT:
        distinct = pc.count_distinct(column.text.filter(used)).as_py()
    else:
        distinct = int(np.count_nonzero(np.bincount(values)))
    return Profile(column, _worded_use(column, hints, len(values), distinct), hints, len(values), distinct)


def _calendar_parts(profiles: list[Profile]) -> list[Profile]:
    """Months and weekdays go round, so they are groups and not amounts. The day of the month only places a row."""
    timed = {" ".join(words_in(each.name)): each for each in hinted(profiles, "time") if each.use in AMOUNTS}

    def cycling(name: str, first: int, last: int) -> Profile | None:
        if (each := timed.get(name)) and each.countable and each.repeats and each.smallest >= first:
            return each if np.nanmax(each.column.values) <= last else None
        return None

    month, day = cycling("month", 1, 12), cycling("day", 1, 31)
    # With people followed up and no other part of a date, it counts the months since they began.
    if not (day or "year" in timed) and any(each.use is Use.SUBJECT for each in profiles):
        month = None
    cycles = filter(None, [month, cycling("weekday", 0, 7), cycling("day of week", 0, 7)])
    parts = [replace(each, use=Use.YES_NO if each.distinct == 2 else Use.CATEGORY) for each in cycles]
    return [*parts, replace(day, use=Use.LABEL)] if month and day else parts


def _worded_use(column: Column, hints: frozenset[str], filled: int, distinct: int) -> Use:
    named = bool(hints & {"identifier", "subject"}) and "group" not in hints
    if distinct < 2:
        return Use.CONSTANT
    if column.suspicion or distinct > filled * (0.9 if named else 0.6) > 3:
        return Use.LABEL
    if column.kind is Kind.TEXT or distinct > MOST_LEVELS:
        return Use.LABEL
    return Use.YES_NO if distinct == 2 else Use.CATEGORY


def _measured(column: Column, seen: Numbers) -> Profile:
    hints, filled, distinct = hints_of(column), seen.filled, seen.distinct
    if distinct < 2 or column.kind is Kind.DATE:
        return Profile(column, Use.CONSTANT if distinct < 2 else Use.DATE, hints | {"time"}, filled, distinct)
    countable = seen.whole and seen.smallest >= 0 and seen.largest < 1e15
    use = _whole_number_use(column, seen, hints) if countable else Use.NUMBER
    return Profile(column, use, hints, filled, distinct, countable, seen.smallest)


def _whole_number_use(column: Column, seen: Numbers, hints: frozenset[str]) -> Use:
    filled, distinct = seen.filled, seen.distinct
    if hints & {"identifier", "subject"}:
        if distinct > min(0.9 * filled, MOST_LEVELS):
            return Use.LABEL
        return Use.YES_NO if distinct == 2 else Use.CATEGORY
    if distinct == filled > MOST_LEVELS and says_numbering(column):
        return Use.LABEL
    if "time" not in hints and filled >= _SHORTEST_NUMBERING and seen.smallest <= 1 and seen.counts_up:
        return Use.LABEL
    if distinct == 2 and (seen.largest <= 2 or "group" in hints):
        return Use.YES_NO
    if column.level_codes or ("group" in hints and distinct <= min(MOST_GROUPS, filled / 2)):
        return Use.CATEGORY
    piled_at_zero = seen.smallest == 0 and seen.median < min(seen.mean, seen.largest / 3)
    has_unit = bool(column.noun_and_unit[1])
    return Use.COUNT if "count" in hints or (piled_at_zero and not has_unit) else Use.NUMBER
