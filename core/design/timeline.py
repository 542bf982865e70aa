"""Places rows on evenly spaced times, so that a missing time is a gap and is never closed up."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.data.column import SECONDS_A_DAY, Column, Kind, date_text, with_unit
from core.data.dataset import Dataset
from core.errors import UserError

MOST_STEPS = 20_000_000
# In steps. It lets through times that were rounded, such as months written as 1990.08.
_SLACK = 0.15
_SHORTEST_MONTH, _FEWEST_WORKING_DAYS = 28, 10
_DURATIONS = (("week", 7 * SECONDS_A_DAY), ("day", SECONDS_A_DAY), ("hour", 3600), ("minute", 60), ("second", 1))


@dataclass(frozen=True, eq=False)
class Timeline:
    # In time order, with each one's step counted from the first.
    rows: Ints
    places: Ints
    # None when time is the order of the rows.
    column: Column | None
    # "1 month", or "3 days".
    step: str
    # The time at any places, in the column's values or as row numbers.
    times: Callable[[Ints], Floats]

    def name(self, place: int) -> str:
        time = float(self.times(np.array([place]))[0])
        if self.column is None:
            return f"row {time:.0f}"
        return date_text(time) if self.column.kind is Kind.DATE else f"{time:.12g}"


def timeline(data: Dataset, rows: Ints, time: str | None) -> Timeline:
    """`rows` have no blank time."""
    if time is None:
        return Timeline(rows, rows - rows[0], None, "1 row", lambda places: places + rows[0] + 1.0)
    column = data[time]
    rows = rows[np.argsort(column.values[rows], kind="stable")]
    values = column.values[rows]
    if len(same := np.flatnonzero(values[1:] == values[:-1])):
        raise UserError(
            f"{words.quoted(time)} is {column.cell(rows[same[0]])} in both {data.name_rows(rows[same[0] :][:2])}, "
            "but a series has one value at each time. Filter to one series, or aggregate the rows by time first."
        )
    ticks, unit, time_at = _calendar(values) if column.kind is Kind.DATE else (values, "", lambda ticks: ticks)
    gaps = np.diff(ticks)
    step = float(np.mean(gaps[gaps < gaps.min() * (1 + 2 * _SLACK)])) if len(gaps) else 1
    steps = gaps / step
    if np.any(off := np.abs(steps - np.rint(steps)) > _SLACK) or steps.sum() > MOST_STEPS:
        shortest, odd = (
            " to ".join(column.cell(row) for row in rows[at : at + 2])
            for at in (gaps.argmin(), off.argmax() if off.any() else gaps.argmax())
        )
        raise UserError(
            f"The times in {words.quoted(time)} are not evenly spaced: compare {shortest} with {odd}. "
            "Correct them, aggregate to regular times, or remove the time column to take each row as one step."
        )
    places = np.append(0, np.cumsum(np.rint(steps))).astype(np.int64)
    step = float(ticks[-1] - ticks[0]) / places[-1] if len(gaps) else 1
    # Measured from the last time, where the forecasts begin.
    return Timeline(
        rows,
        places,
        column,
        _step_in_words(step, unit, column),
        lambda at: time_at(ticks[-1] + (at - places[-1]) * step),
    )


def _calendar(days: Floats) -> tuple[Array, str, Callable[[Floats], Floats]]:
    """Dates as counts of months, of working days or of days; that unit; and the way back."""
    dates = np.floor(days).astype("datetime64[D]")
    if len(days) > 1 and np.diff(days).min() >= _SHORTEST_MONTH - 4:
        months = dates.astype("datetime64[M]")
        into, short_of = (dates - months).astype(int), (months + np.timedelta64(1, "M") - dates).astype(int)
        # Four-weekly dates drift through the month, where monthly ones stay within a weekend of one day.
        regular = np.ptp(np.diff(days)) == 0 and np.ptp(into) > 0 and np.ptp(short_of) > 0
        if min(np.ptp(into), np.ptp(short_of)) <= 4 and not regular:
            from_end = np.ptp(short_of) < np.ptp(into)

            def day_of(ticks: Floats) -> Floats:
                first, following = (
                    (np.rint(ticks) + later).astype("datetime64[M]").astype("datetime64[D]").astype(float)
                    for later in (0, 1)
                )
                return following - short_of.min() if from_end else np.minimum(first + into.min(), following - 1)

            return months.astype(float), "month", day_of
    daily = len(days) >= _FEWEST_WORKING_DAYS and np.all(days % 1 == 0) and np.diff(days).min() == 1
    if daily and np.is_busday(dates).all():
        return (
            np.busday_count(dates[0], dates).astype(float),
            "working day",
            lambda ticks: np.busday_offset(dates[0], np.rint(ticks).astype(int)).astype(float),
        )
    return days, "day", lambda ticks: ticks


def _step_in_words(step: float, unit: str, column: Column) -> str:
    if not unit:
        return with_unit(words.number(step, 4), column.noun_and_unit[1])
    if unit == "day":
        seconds = round(step * SECONDS_A_DAY, 3)
        unit, size = next((each for each in _DURATIONS if seconds % each[1] == 0), _DURATIONS[-1])
        step = seconds / size
    elif unit == "month" and step % 12 == 0:
        unit, step = "year", step / 12
    return f"1 {unit}" if step == 1 else f"{words.number(step, 6)} {unit}s"
