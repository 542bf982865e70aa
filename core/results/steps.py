"""A curve over time that moves in steps."""

from dataclasses import dataclass

from core.arrays import Floats, Ints
from core.results.plot import Line


@dataclass(frozen=True, eq=False, kw_only=True)
class Steps(Line):
    """`x` and `y` are its two ends. From each of the rising `times` it is at that time's height."""

    times: Floats
    heights: Floats
    # The low and the high edge of a band.
    band: Floats | None = None
    # The times that get a small upright stroke.
    marked: Floats | None = None
    # Each row lies on the curve, at its own time.
    rows: Ints
    row_times: Floats
