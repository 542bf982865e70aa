"""The parts of dates."""

import numpy as np
import pyarrow.compute as pc

from core.arrays import Array, Floats
from core.data.column import Column, Kind

MONTHS = "January February March April May June July August September October November December"
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def date_part(days: Floats, part: str) -> Floats:
    """`part` is the name of one of Arrow's temporal functions. Monday is weekday 1."""
    moments = Column("", Kind.DATE, np.atleast_1d(days)).to_arrow()
    numbers = getattr(pc, part)(moments).to_numpy(zero_copy_only=False).astype(float)
    return (numbers + (part == "day_of_week")).reshape(np.shape(days))


def date_of(year: Array, month: Array, day: Array) -> Floats:
    """Blank where there is no such date."""
    possible = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (year % 1 + month % 1 + day % 1 == 0)
    months = np.where(possible, (year - 1970) * 12 + month - 1, 0).astype(np.int64)
    first, after = (np.asarray(months + i).astype("M8[M]").astype("M8[D]").astype(np.int64) for i in (0, 1))
    return np.where(possible & (day >= 1) & (day <= after - first), first + day - 1, np.nan)
