"""Measures and paints the words and rules of a report's pages. Fonts are used on the window's thread alone."""

import time
from collections.abc import Iterator
from functools import cache, lru_cache

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter, QPen, QTextCharFormat, QTextLayout, QTextOption

from core.export.report.document import Report, Spans, plain, printable
from core.export.report.pages import Stroke, Typesetter, Words
from core.task import Task

_FAMILIES = ["Times New Roman", "Liberation Serif", "Times", "Nimbus Roman"]
# Fonts come in whole pixels, so they are made this much larger and painted smaller.
_FINE, _BASELINE, _RULE = 4, 0.95, 0.6
_SLICE_SECONDS = 0.008
_SHARES = {"left": 0, "centre": 0.5, "right": 1}


@cache
def _font(size: float) -> QFont:
    font = QFont(_FAMILIES)
    font.setStyleHint(QFont.StyleHint.Serif)
    font.setPixelSize(round(size * _FINE))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # Joined letters would be lost to searching and copying.
    font.setFeature(QFont.Tag("liga"), 0)
    return font


def _measure(text: str) -> float:
    return QFontMetricsF(_font(10)).horizontalAdvance(printable(text)) / (10 * _FINE)


@lru_cache(64)
def _laid_out(spans: Spans, size: float, width: float) -> QTextLayout:
    texts, formats, start = [printable(span.text).replace("\n", "\u2028") for span in spans], [], 0
    for span, text in zip(spans, texts, strict=True):
        length = len(text.encode("utf-16-le")) // 2
        if span.bold or span.italic:
            look, stretch = QTextCharFormat(), QTextLayout.FormatRange()
            look.setFontItalic(span.italic)
            look.setFontWeight(QFont.Weight.Bold if span.bold else QFont.Weight.Normal)
            stretch.start, stretch.length, stretch.format = start, length, look  # type: ignore[attr-defined]
            formats.append(stretch)
        start += length
    layout, option = QTextLayout("".join(texts), _font(size)), QTextOption(Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTextDirection(Qt.LayoutDirection.LeftToRight)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    layout.setFormats(formats)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width * _FINE)
    layout.endLayout()
    return layout


def _count_lines(words: Words) -> int:
    text = plain(words.spans)
    if text.isprintable() and 1.1 * _measure(text) * words.size < words.width:
        return 1
    return _laid_out(words.spans, words.size, words.width).lineCount()


def paint_mark(painter: QPainter, mark: Words | Stroke) -> None:
    """The painter's unit is the point."""
    painter.setPen(QPen(Qt.GlobalColor.black, _RULE))
    if isinstance(mark, Stroke):
        painter.drawLine(QLineF(mark.x, mark.y, mark.x + mark.across, mark.y + mark.down))
        return
    layout = _laid_out(mark.spans, mark.size, mark.width)
    line = layout.lineAt(mark.line)
    x = mark.x * _FINE + (mark.width * _FINE - line.naturalTextWidth()) * _SHARES[mark.align]
    painter.save()
    painter.scale(1 / _FINE, 1 / _FINE)
    line.draw(painter, QPointF(x, (mark.y + _BASELINE * mark.size) * _FINE - line.ascent()))
    painter.restore()


def in_slices(steps: Iterator[float], task: Task) -> None:
    """Takes the steps on the window's thread, a few milliseconds' worth at a time. Each gives the share done."""
    from widgets.plots.printing import on_window_thread  # Here, so that the first window does not wait for pyqtgraph.

    def some() -> float | None:
        until = time.perf_counter() + _SLICE_SECONDS
        return next((share for share in steps if time.perf_counter() > until), None)

    while (share := on_window_thread(some)) is not None:
        task.progress(share)


def typeset(report: Report, task: Task) -> Typesetter:
    setter = Typesetter(report, _count_lines, _measure)
    in_slices(setter.steps(), task)
    return setter
