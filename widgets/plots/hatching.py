"""Fine lines across rectangles. Qt's patterned brushes are in pixels, and would not scale in an exported file."""

import numpy as np
from PySide6.QtCore import QLineF
from PySide6.QtGui import QPainter

from core.arrays import Floats

# Each pattern is some sets of lines: their slope on the page (None is upright), and the pixels between them.
Pattern = tuple[tuple[int | None, float], ...]
PATTERNS: tuple[Pattern, ...] = (
    (),
    ((-1, 8),),
    ((-1, 12), (1, 12)),
    ((1, 8),),
    ((None, 5),),
    ((0, 8), (None, 8)),
    ((0, 5),),
    ((-1, 4),),
)


def hatch(painter: QPainter, edges: Floats, pattern: Pattern) -> None:
    """`edges` are the rectangles' lefts, rights, tops and bottoms, in pixels and within the page."""
    for slope, gap in pattern:
        left, right, top, bottom = edges[[2, 3, 0, 1]] if slope is None else edges
        rise = slope or 0
        # Each line is y = start + rise × x, with starts on one grid so that neighbours line up.
        first = np.ceil((top - np.maximum(rise * left, rise * right)) / gap)
        counts = (np.ceil((bottom - np.minimum(rise * left, rise * right)) / gap) - first).astype(np.intp)
        own = np.repeat(np.arange(len(counts)), counts)
        start = (np.arange(len(own)) + (first + counts - counts.cumsum())[own]) * gap + 0.5 * (not rise)
        x = np.array([left[own], right[own]])
        if rise:
            x = (rise * (np.array([top[own], bottom[own]]) - start)).clip(*x)
        y = start + rise * x
        ends = (y[0], x[0], y[1], x[1]) if slope is None else (x[0], y[0], x[1], y[1])
        painter.drawLines(list(map(QLineF, *np.array(ends).tolist())))
