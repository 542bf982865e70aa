"""A column's values and differences in words: numbers with their unit, times as times, and scores with their labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core import words
from core.data.column import SECONDS_A_DAY, Column, with_unit
from core.data.dataset import Dataset
from core.plots.ticks import clock_text
from core.results.gap import Gap
from core.scripting.script import Script
from core.scripting.values import column_of

_HOUR = 3600


def _time(seconds: float, size: float) -> str:
    """Fractions of a second show only beside a small `size`."""
    return clock_text(seconds, 1 if abs(size) >= 60 else 0.01) if np.isfinite(seconds) else words.fixed(seconds, 0)


class _TimeGap(Gap):
    def _written(self, value: float) -> str:
        return _time(abs(value), self.value)


@dataclass(frozen=True)
class Amounts:
    column: Column

    @property
    def unit(self) -> str:
        return "" if self.column.clock else self.column.noun_and_unit[1]

    def bare(self, value: float, digits: int = 3) -> str:
        if self.column.clock == "time_of_day" and np.isfinite(value):
            return _time(round(value) % SECONDS_A_DAY, _HOUR)
        return self.spread(value, digits)

    def spread(self, value: float, digits: int = 3) -> str:
        """A distance between values."""
        return _time(value, value) if self.column.clock else words.number(value, digits)

    def value(self, value: float, digits: int = 3) -> str:
        """ "52 kg", "1:05:30" or "4 (Agree)"."""
        labels = [f" ({label})" for label, code in self.column.level_codes if code == value and label != f"{code:g}"]
        return with_unit(self.bare(value, digits), self.unit) + "".join(labels[:1])

    def estimate(self, value: float, low: float, high: float, confidence: float, side: str = "two_sided") -> str:
        """ "52 kg (95% CI 50 to 54)". A one-sided interval gives only the end that it has."""
        size, least, most = (
            map(self.bare, (value, low, high)) if self.column.clock else words.rounded_alike(value, low, high)
        )
        if np.isnan(low):
            return with_unit(size, self.unit)
        return f"{with_unit(size, self.unit)} ({limits(least, most, confidence, side)})"

    def gap(self, value: float, low: float, high: float, confidence: float, side: str = "two_sided") -> Gap:
        return (_TimeGap if self.column.clock else Gap)(value, low, high, confidence, self.unit, side)


def limits(least: str, most: str, confidence: float, side: str = "two_sided") -> str:
    bound, level = {"greater": f"at least {least}", "less": f"at most {most}"}.get(side), words.percent(confidence, 6)
    return f"one-sided {level} CI: {bound}" if bound else f"{level} CI {least} to {most}"


def past_midnight(data: Dataset, names: Sequence[str]) -> tuple[Dataset, Script]:
    """Times of day that gather round midnight run on past 24:00, so that 23:00 and 01:00 do not average noon."""
    columns, lines = [data[name] for name in names if data[name].clock == "time_of_day"], Script((), ())
    times = np.unique(np.concatenate([[], *(each.values[data.in_use & ~each.blank] for each in columns)]))
    if len(times) < 2:
        return data, lines
    gaps, overnight = np.diff(times), times[0] + SECONDS_A_DAY - times[-1]
    if overnight > 4 * _HOUR or gaps.max() < 8 * _HOUR:
        return data, lines
    cut = round(times[gaps.argmax()] + gaps.max() / 2)
    for each in columns:
        data = data.with_column(each.changed(values=each.values + SECONDS_A_DAY * (each.values < cut)))
        r, python = column_of(each.name)
        lines += Script((f"{r} <- {r} + 86400 * ({r} < {cut})",), (f"{python} += 86400 * ({python} < {cut})",))
    return data, Script.saying("Times after midnight follow those before it.") + lines


def digits_for(size: float, difference: float) -> int:
    """Enough to show the difference between numbers of this size."""
    return int(np.clip(2 + np.ceil(np.log10(max(abs(size) / difference, 1))), 3, 15)) if difference else 3
