"""Times that may be censored, the columns that say whether they are, and what a paper calls them."""

import numpy as np

from core.data.column import Column
from core.data.design_roles.sample import Cells
from core.data.headings import DELTA, words_in
from core.data.study import Role

_FEWEST_TIMES, _FIRST_YEAR = 8, 1800
_DEATHS = {"dead", "died", "death", "deceased"}
_EVENTS = {*_DEATHS, "event", "failed", "failure", "relapse", "relapsed", "d"}
_TIME_UNITS = {"day", "d", "week", "wk", "month", "mo", "year", "yr"}
_YES = {"yes", "y", "true"}
_CENSORED = {"alive", "censored", "living", "survived", "a"}
# Among three or more values of a status, those that surely mean that follow-up just stopped.
NO_EVENT = {"0", "alive", "censor", "censored", "living", "none", "no event"}


def is_death(status: Column, event: str) -> bool:
    """By the value, or by a heading such as “Died” over yes or 1. “Relapse or death” is more than death."""
    said, event = set(words_in(status.noun)) - {"status", "event"}, event.casefold()
    return event in _DEATHS or (event in (*_YES, "1") and bool(said) and said <= _DEATHS)


def chance_noun(status: Column, event: str) -> str:
    return "survival probability" if is_death(status, event) else "event-free probability"


def follow_up_told(time: Column, median: float) -> str:
    """Empty if too few were censored for it to be reached."""
    return "" if np.isnan(median) else f"Median follow-up was {time.spoken(median)} (reverse Kaplan-Meier method)."


def statuses(table: list[Cells]) -> list[Role]:
    times = [
        each for each in table if each.is_number and each.count >= _FEWEST_TIMES and 0 <= each.distinct[0] < _FIRST_YEAR
    ]
    found: dict[str, Role] = {}
    for status in (each for each in table if 2 <= each.count <= 2 + ("ending" in each.hints)):
        # One that it visibly cuts off goes first, then one that is called a time. Of two as near, the one before it.
        nearest = sorted(times, key=lambda time: abs(table.index(time) + 0.1 - table.index(status)))
        beside = [time for time in nearest[:2] if abs(table.index(time) - table.index(status)) == 1]
        nearest.sort(key=lambda time: (not (time in beside and _cuts_off(status, time)), "duration" not in time.hints))
        for time in (each for each in nearest if each.name not in found):
            if _ends(status, time, time in beside):
                found[time.name] = Role("status", status.name, time.name, _event(status))
                break
    return list(found.values())


def _labels(status: Cells) -> list[str]:
    return [status.column.cell(int(status.rows[np.argmax(status.values == value)])) for value in status.distinct]


def _ends(status: Cells, time: Cells, is_beside: bool) -> bool:
    labels = {label.casefold() for label in _labels(status)}
    if status.is_number and not (status.is_count and status.distinct[-1] <= 3):
        return False
    says_ending = "ending" in status.hints or bool(labels & _EVENTS and labels & _CENSORED)
    is_spread = time.present.std() > 0.5 * time.present.mean()
    if says_ending:
        # A status such as good or bad is more often an outcome by itself.
        could_end = status.is_number or bool(labels & (_EVENTS | _CENSORED | _YES))
        is_in_time = (
            time.column.noun_and_unit[1].lower().removesuffix("s") in _TIME_UNITS and "amount" not in time.hints
        )
        if is_in_time and labels & _EVENTS:
            return True
        return ("duration" in time.hints and (could_end or status.count == 2)) or (
            could_end and is_beside and is_spread and not time.hints
        )
    # With more than two values, a delta is a difference.
    if status.name.casefold() in DELTA and status.distinct.tolist() == [0, 1] and "duration" in time.hints:
        return True
    return is_beside and _cuts_off(status, time)


def _cuts_off(status: Cells, time: Cells) -> bool:
    """A study's end cuts off many rows at one time, and none of those has had the event."""
    last = status.values[time.values == time.distinct[-1]]
    cut_off = (
        len(last) >= max(5, time.filled / 10)
        and np.all(last == last[0])
        and np.mean(status.values == last[0]) ** len(last) < 1e-3
    )
    return bool(cut_off and time.count > 2 * _FEWEST_TIMES)


def _event(status: Cells) -> str | None:
    labels = _labels(status)
    if worded := [label for label in labels if label.casefold() in _EVENTS]:
        return worded[0]
    if status.count > 2:
        return None
    others = [label for label in labels if label.casefold() not in _CENSORED]
    return others[0 if "censoring" in status.hints else -1] if others else None
