"""Fits a table to the page: first with smaller type, and then in pieces that each repeat the labels."""

import math
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from heapq import nlargest

from core.export.report.document import Grid, plain

# The width of one line of text in type of size 1.
Measure = Callable[[str], float]

# On each side of a cell's text.
PADDING = 4
_SIZES, _SIZE_OF_PIECES = (10, 9, 8), 9
# In type of size 1: longer words are broken, and longer labels wrapped.
_LONGEST_WORD, _LONGEST_LABEL = 11, 13
_LEAST_SHARE, _MEASURED = 0.6, 6


@dataclass(frozen=True)
class Piece:
    places: tuple[int, ...]
    widths: tuple[float, ...]
    size: float


def estimated_width(text: str) -> float:
    """In Times, and a little generous."""

    def width(letter: str) -> float:
        if letter in " \u00a0.,:;'iljtfr()":
            return 0.3
        if letter in "%MWm—" or unicodedata.east_asian_width(letter) in "WF":
            return 1
        return 0.52 if letter.isdigit() or "a" <= letter <= "v" else 0.72

    return sum(map(width, text))


def pieces(grid: Grid, room: float, measure: Measure = estimated_width) -> list[Piece]:
    least, most = zip(*(_needs(grid, place, measure) for place in range(len(grid.headings))), strict=True)

    def span(places: tuple[int, ...], size: float) -> float:
        return sum(least[place] * size + 2 * PADDING for place in places)

    def piece(places: tuple[int, ...], size: float) -> Piece:
        spare, wants = room - span(places, size), [(most[place] - least[place]) * size for place in places]
        share = min(1, spare / sum(wants)) if any(wants) else 0
        widths = [span((place,), size) + want * share for place, want in zip(places, wants, strict=True)]
        whole = room if sum(widths) > _LEAST_SHARE * room else _LEAST_SHARE * room
        return Piece(places, tuple(width + (whole - sum(widths)) / len(places) for width in widths), size)

    every = tuple(range(len(least)))
    if size := next((size for size in _SIZES if span(every, size) <= room), None):
        return [piece(every, size)]
    for count in range(2, len(every)):
        step = math.ceil((len(every) - 1) / count)
        groups = [(0, *every[start : start + step]) for start in range(1, len(every), step)]
        if all(span(group, _SIZE_OF_PIECES) <= room for group in groups):
            break
    return [piece(group, _SIZE_OF_PIECES) for group in groups]


def _needs(grid: Grid, place: int, measure: Measure) -> tuple[float, float]:
    """The least width that reads well, and the width at which nothing wraps."""
    heading = plain(grid.headings[place])
    cell = max(map(measure, nlargest(_MEASURED, {line[place] for line in grid.lines}, key=len)), default=0)
    # With room for bold type.
    whole, word = (1.08 * max(map(measure, texts), default=0) for texts in ([heading], heading.split()))
    least = max(min(cell, _LONGEST_LABEL), min(max(word, whole / 2.5), _LONGEST_WORD), 1)
    return least + 0.1, max(cell, whole, least) + 0.1
