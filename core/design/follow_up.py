"""How long each row was followed, and whether that ended in the event."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Bools, Floats, Ints
from core.data.column import Column, Kind, to_the_millisecond
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.design.design import Design
from core.design.variable import Variable
from core.errors import Incomplete, UserError
from core.options.elapsed import DAYS_IN
from core.stats.linear.blocks import repeated

_DEATHS = ("dead", "died", "death", "deceased")


def elapsed(data: Dataset, time: str, since: str | None, unit: str, rows: Ints) -> Column:
    """A length of time as it is, or the time from one date to another, which in these rows must be no earlier."""
    column, name = data[time], words.quoted(time)
    if not since:
        if column.kind is Kind.DATE:
            raise Incomplete(f"{name} holds dates. Put the date when follow-up began in “From the date”.")
        return column
    if column.kind is not Kind.DATE:
        raise UserError(f"{name} is already a length of time. Empty “From the date”, or put a date in “Time”.")
    days = to_the_millisecond(column.values - data[since].values)
    if len(wrong := rows[days[rows] < 0]):
        raise UserError(
            f"{name} is before {words.quoted(since)} in {data.name_rows(wrong)}. Correct the data, or exclude such "
            "rows."
        )
    return Column(words.unused_name("Time", data.names), Kind.NUMBER, days / DAYS_IN[unit], unit=unit)


@dataclass(frozen=True)
class FollowUp:
    """The columns that say so. With no `status`, every row had the event."""

    time: str
    status: str | None = None
    # The value of `status` that is the event. Left out, it is the second level or the larger number.
    event: str | None = None
    start: str | None = None
    strata: tuple[str, ...] = ()

    @property
    def other_columns(self) -> list[str]:
        return [*filter(None, [self.status, self.start]), *self.strata]


@dataclass(frozen=True, eq=False)
class Times:
    """In the rows used."""

    # With its event decided, so that other rows are read alike.
    follow_up: FollowUp
    time: Variable
    start: Floats | None
    stop: Floats
    events: Bools
    strata: Ints
    # To follow "the hazard of".
    event_words: str
    # The stratum with most events, and a clause that names it.
    main_stratum: int
    main_stratum_words: str

    @classmethod
    def of(cls, design: Design, follow_up: FollowUp) -> "Times":
        data, rows = design.data, design.rows
        time, start = design.variable(data[follow_up.time]), None
        name, stop = words.quoted(time.name), time.values
        if follow_up.start:
            start = data[follow_up.start].values[rows]
            if len(wrong := rows[start >= stop]):
                raise UserError(
                    f"{name} is not after {words.quoted(follow_up.start)} in {data.name_rows(wrong)}. Correct the "
                    "data, or exclude such rows."
                )
        elif len(wrong := rows[stop < 0]):
            raise UserError(f"{name} is negative in {data.name_rows(wrong)}. Correct the data, or exclude such rows.")
        events, said = np.ones(len(rows), bool), "the event"
        if follow_up.status:
            status = Variable.of(data[follow_up.status], rows)
            events, event = _events(status, follow_up.event)
            follow_up = replace(follow_up, event=event)
            if any(map(str.isalpha, event)):
                said = "death" if event.casefold() in _DEATHS else f"“{status.column.noun} = {event}”"
        keys = [data[each].take(rows) for each in follow_up.strata]
        strata, first = groups_of(keys, len(rows)) if keys else (np.zeros(len(rows), np.intp), np.zeros(1, np.intp))
        main = int(np.bincount(strata, repeated(events.astype(float), time.frequencies)).argmax())
        where = words.listing([f"{key.noun} {key.cell(first[main])}" for key in keys])
        return cls(follow_up, time, start, stop, events, strata, said, main, f"within {where}" * bool(keys))

    @property
    def is_coded(self) -> bool:
        """Whether a bare number marks the event, so that `event_words` leave it out."""
        return bool(self.follow_up.status) and not any(map(str.isalpha, self.follow_up.event or ""))

    @cached_property
    def typical(self) -> float:
        """The median time of the main stratum's events, rounded up to two digits."""
        counted = repeated(1.0 * (self.events & (self.strata == self.main_stratum)), self.time.frequencies)
        weights = None if self.time.frequencies is None else counted[counted > 0]
        median = np.quantile(self.stop[counted > 0], 0.5, method="inverted_cdf", weights=weights)
        decimals = 1 - int(np.floor(np.log10(abs(median) or 1)))
        return float(np.round(np.ceil(np.round(median * 10.0**decimals, 9)) / 10.0**decimals, decimals))


def _events(status: Variable, event: str | None) -> tuple[Bools, str]:
    column, name = status.column, words.quoted(status.name)
    present = status.codes if status.is_category else np.unique(status.values)
    codes = {column.levels[code] if status.is_category else f"{code:.15g}": code for code in present[:50].tolist()}
    if event is None and len(codes) != 2 and [*codes] != ["1"]:
        how = f"is {words.quoted_listing(codes)} in every row used, so there may be no events"
        how = how if len(codes) == 1 else f"has over two values: {words.quoted_listing(codes)}"
        raise UserError(f"{name} {how}. Under “Event”, choose the value that means that the event happened.")
    event = list(codes)[-1] if event is None else event
    if event not in codes:
        raise UserError(
            f"{name} is never {words.quoted(event)} in the rows used, so there are no events. Under “Event”, choose "
            f"{words.quoted_listing(codes, 'or')}."
        )
    return status.values == codes[event], event
