"""What a column's heading shows of its contents. A long column is judged on a sample, so this is always quick."""

from dataclasses import dataclass

import numpy as np

from core import words
from core.data.column import Column, Kind

_MOST_ROWS, _SAMPLE, _BINS = 20_000, 5000, 14


@dataclass(frozen=True)
class Glance:
    # From 0 to 1: a histogram, or the counts of the first levels.
    bars: tuple[float, ...]
    blanks: str


def glance_at(column: Column) -> Glance:
    values = column.values
    if sampled := len(values) > _MOST_ROWS:
        # At random, since every nth row of a regular design could be of one level.
        values = values[np.random.default_rng(0).integers(len(values), size=_SAMPLE)]
    filled = values[np.isfinite(values) if column.is_measured else values >= 0]
    blank = len(values) - len(filled)
    blanks = f"~{words.percent(blank / len(values), 1)}" if sampled else f"{words.whole(blank)}"
    return Glance(_bars(column, filled), f"{blanks} blank" if blank else "")


def _bars(column: Column, filled: np.ndarray) -> tuple[float, ...]:
    if column.kind is Kind.TEXT or not len(filled):
        return ()
    if column.is_measured:
        halves = filled / 2  # So that the range cannot overflow.
        low, width = halves.min(), np.ptp(halves)
        few_wholes = width < _BINS / 2 and not (filled % 1).any()
        places = 2 * (halves - low) if few_wholes else (halves - low) / (width or 1) * _BINS
        filled = places.astype(int).clip(max=_BINS - 1)
    counts = np.bincount(filled)[:_BINS]
    return tuple((counts / max(counts.max(), 1)).tolist())
