"""Where an axis of numbers or dates has its ticks, and what they say."""

import math
from datetime import datetime, timedelta

import numpy as np

from core import words
from core.data.column import SECONDS_A_DAY

Ticks = list[tuple[float, str]]

_EPOCH = datetime(1970, 1, 1)
_FIRST_DAY, _LAST_DAY = ((day - _EPOCH).days for day in (datetime(1, 2, 1), datetime(9999, 12, 1)))
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200)
_MONTH = 30.44


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20… that is at least this."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step for times in (1, 2, 5, 10) if (step := times * power) >= least * (1 - 1e-9))


def clock_step(least: float) -> float:
    """The first round length of time, in seconds, that is at least this."""
    if least < 1:
        return round_step(least)
    whole_days = SECONDS_A_DAY * round_step(max(least / SECONDS_A_DAY, 1))
    return next((step for step in _CLOCK_STEPS if step >= least), whole_days)


def clock_text(seconds: float, step: float | None = None) -> str:
    """As "1:05:30", and as fine as the step."""
    decimals = 3 if step is None else words.decimals_for(step, 1)
    minutes, rest = divmod(round(abs(seconds), decimals), 60)
    text = f"{words.MINUS * bool(seconds < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}"
    return f"{text}:{'0' * bool(rest < 10)}{words.number(rest, 5) if step is None else words.fixed(rest, decimals)}"


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [i * step for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def number_ticks(low: float, high: float, most: float, whole: bool = False) -> Ticks:
    step = round_step((high - low) / max(most, 1))
    # Two ticks alone are hard to read between, so there are more wherever they have room.
    while len(_multiples(step, low, high)) < (3 if most >= 3 else 2):
        step = round_step(step / 2.6)
    step = max(step, 1) if whole else step
    values, decimals = _multiples(step, low, high), words.decimals_for(step, 1)
    largest = max(abs(low), abs(high))
    if not words.SMALLEST_PLAIN < largest < 1e12:
        digits = max(math.floor(math.log10(largest)) - math.floor(math.log10(step)), 0)
        return [(value, words.punctuated(f"{value:.{digits}e}") if value else "0") for value in values]
    grouping = "," if largest >= 10_000 else ""  # Years read badly as 2,024.
    return [(v, words.punctuated(f"{v:z{grouping}.{decimals}f}") if v else "0") for v in values]


def log_ticks(low: float, high: float, most: float) -> Ticks:
    first, last = math.log10(low), math.log10(high)
    if last - first < 0.9:
        return number_ticks(low, high, most)
    room = most / (last - first)
    times = (1, 2, 5) if room >= 3 else (1, 3) if room >= 2 or last - first < 2 else (1,)
    step = math.ceil(1 / room) if len(times) == 1 else 1
    values = [each * 10.0**power for power in _multiples(step, first - 1, last) for each in times]
    values = [each for each in values if low <= each <= high]
    return list(zip(values, log_names(values), strict=True))


def log_names(values: list[float]) -> list[str]:
    """For values of one digit: all written out, or else all as powers of ten."""
    if all(5e-5 < each < 1e9 for each in values):
        return [words.number(each) for each in values]
    parts = (f"{each:.0e}".split("e") for each in values)
    return [f"{digit}×" * (digit != "1") + words.power_of_ten(int(power)) for digit, power in parts]


def clock_ticks(low: float, high: float, most: float, of_day: bool) -> Ticks:
    """A length of time keeps its seconds, since "1:30" could be hours or minutes."""
    step = clock_step((high - low) / max(most, 2))
    end = -3 if of_day and step >= 60 else None
    return [(value, clock_text(value, step)[:end]) for value in _multiples(step, low, high)]


def date_ticks(low: float, high: float, most: float) -> Ticks:
    """`low` and `high` are days since 1970. The first tick, and any that starts a larger unit, says more."""
    low, high = max(low, _FIRST_DAY), min(high, _LAST_DAY)
    least = (high - low) / max(most, 2)
    if least <= 0:
        return []
    if least > 14:
        months = next((n for n in (1, 2, 3, 6) if n * _MONTH >= least), 0) or 12 * round_step(max(least / 365.25, 1))
        # Counted from the year 0, so that steps of years fall on round years.
        counts = np.array(_multiples(months, low / _MONTH + 1970 * 12 - 3, high / _MONTH + 1970 * 12 + 9), np.int64)
        days = (counts - 1970 * 12).astype("datetime64[M]").astype("datetime64[D]").astype(float).tolist()
        fine, coarse = ("%Y", "") if months >= 12 else ("%b", "%Y")
    elif least > 0.5:
        # Day 4 was a Monday.
        days = [day + 4 for day in _multiples(next(n for n in (1, 2, 7, 14) if n >= least), low - 4, high - 4)]
        fine, coarse = "%d %b", "%Y"
    else:
        seconds = next(n for n in _CLOCK_STEPS if n >= least * SECONDS_A_DAY)
        days = _multiples(seconds / SECONDS_A_DAY, low, high)
        fine, coarse = "%H:%M:%S" if seconds < 60 else "%H:%M", "%d %b %Y"
    ticks, said = [], ""
    for day in (day for day in days if low <= day <= high):
        moment = _EPOCH + timedelta(seconds=round(day * SECONDS_A_DAY))
        text, more = moment.strftime(fine), moment.strftime(coarse)
        ticks.append((day, (text.lstrip("0") if fine == "%d %b" else text) + (f"\n{more}" if more != said else "")))
        said = more
    return ticks
