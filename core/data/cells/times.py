"""Lengths of time and times of day as people write them."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from core.arrays import Floats
from core.data.cells.shapes import Group, part_in
from core.data.column import SECONDS_A_DAY, Clock

TIME_FORMS = ("h:m", "m:s")
_TIME = re.compile(
    r"(?P<sign>[-−])?(?P<first>9{1,6})(?::(?P<second>99)(?::(?P<third>99))?(?:[.,](?P<fraction>9{1,9}))?)?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?(?(second)|(?(half)|(?!)))"
)
# Times that all lie before this hour are more likely to be lengths.
_DAWN = 5 * 3600


@lru_cache(4096)
def time_in(shape: str) -> re.Match[str] | None:
    return _TIME.fullmatch(shape.lower())


def seconds_in(groups: Sequence[Group], size: int, form: str) -> Floats:
    """For each distinct cell, NaN if it is no time. `form` decides for those with two parts and nothing else."""
    values = np.full(size, np.nan)
    for group in groups:
        if not (found := time_in(group.shape)):
            continue
        digits = group.digits()
        first, second, third, fraction = (
            part_in(found, digits, name) for name in ("first", "second", "third", "fraction")
        )
        real = (second < 60) & (third < 60)
        if found["half"]:
            real, first = real & (first <= 12), first % 12 + 12 * (found["half"] == "p")
        has_hours = found["third"] or found["half"] or (form == "h:m" and not found["fraction"])
        scale = 10 ** len(found["fraction"] or "")
        seconds = (((first * 60 + second) * (60 if has_hours else 1) + third) * float(scale) + fraction) / scale
        values[group.positions] = np.where(real, -seconds if found["sign"] else seconds, np.nan)
    return values


def clock_for(seconds: Floats) -> Clock:
    """Where nothing but their size can tell."""
    known = seconds[np.isfinite(seconds)]
    return "time_of_day" if known.min(initial=0) >= 0 and _DAWN <= known.max(initial=0) < SECONDS_A_DAY else "duration"
