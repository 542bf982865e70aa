"""What the names of a column for each occasion say: what was measured, and which factors the occasions cross."""

import math
import re
from collections.abc import Sequence

import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.headings import hints_of

_PARTS = re.compile(r"[^\W_]+"), re.compile(r"[^\W\d_]+|\d+")


def factors_in(names: Sequence[str]) -> list[Sequence[str]]:
    """For each factor, each column's level. There are several only if the names hold every combination once."""
    for pattern in _PARTS:
        parts = [pattern.findall(name) for name in names]
        if len({len(each) for each in parts}) == 1:
            varying = [levels for levels in zip(*parts, strict=True) if len(set(levels)) > 1]
            count = math.prod(len(set(levels)) for levels in varying)
            if len(varying) > 1 and count == len(set(zip(*varying, strict=True))) == len(names):
                return [*varying]
    return [names]


def measure_in(names: Sequence[str]) -> str:
    """The words that all the names share, but for those of time and units."""
    columns = [Column(name, Kind.NUMBER, np.empty(0)) for name in names]
    first, *rest = (_PARTS[1].findall(each.noun) for each in columns)
    shared = (word for word in first if len(word) > 1 and word.isalpha() and all(word in each for each in rest))
    return " ".join(word for word in shared if "time" not in hints_of(columns[0].changed(name=word)))


def places_of(levels: Sequence[str]) -> list[float] | None:
    """The numbers in levels such as Week 0, Week 4 and Week 12, if they rise."""
    found = [re.findall(r"(?:^[-−])?\d+(?:\.\d+)?", level) for level in levels]
    places = [float(each[-1].replace("−", "-")) for each in found if each]
    return places if len(places) == len(levels) and places == sorted(set(places)) else None


def told_apart(names: Sequence[str], measure: str) -> list[str]:
    """“Visit 3” for “Depth visit 3 (mm)”, where the measure and its unit are given elsewhere."""
    nouns = [Column(name, Kind.NUMBER, np.empty(0)).noun for name in names]
    rest = [each.removeprefix(f"{measure} ") for each in nouns]
    is_told = len(set(rest)) == len(names) and all(
        own != noun and any(map(str.isalpha, own)) for own, noun in zip(rest, nouns, strict=True)
    )
    return [*map(words.capitalised, rest)] if is_told else [*names]
