"""Results' tables and plots as a report shows them."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from core import words
from core.data.dataset import Dataset
from core.export.report.document import MARGIN, Drawing, Figure, Grid, Images, Montage, Span, Spans
from core.export.report.paper_numbers import PaperTable
from core.export.report.style import Style
from core.plots.styled import styled
from core.project.settling import settled
from core.results.findings import PlotOffer
from core.results.look import PlotLook
from core.results.margins import AtRisk
from core.results.plot import PlotSpec, Points
from core.results.table import ShownTable, Table
from core.results.table_look import TableLook
from core.task import Task

# Gives a plot's files at a width and a height, or else the drawing itself, to be painted later.
Render = Callable[[Drawing | Montage, float, float], Images | Drawing]

MOST_LINES, MOST_COLUMNS = 500, 50
_SYMBOL = re.compile(r"(?<![^ ])(p|t|z|F|n|N|r|d|g|M|SD|SE|df|R(?=²))(?![^ ,²-])")
# Beside one of these intervals, a paper has no need of the same on the scale of the link.
_IN_OWN_UNITS = ("ratio_ci_low", "original_ci_low")
_PLOT_FONT, _PLOT_HEIGHT, _TALLEST_PLOT, _CATEGORY_HEIGHT = 9, 215, 560, 14


class _Column(NamedTuple):
    # Its heading comes first.
    cells: list[str]
    worded: bool


def grid_of(table: Table, style: Style, whole: bool = False) -> Grid:
    """A `whole` one has each of the table's cells in its place, for a spreadsheet."""
    if not whole and (hidden := tuple(each.key for each in table.headings if each.only_on_screen)):
        table = TableLook(decimals=table.decimals, hidden=hidden).on(table)
    shown = PaperTable(table, style) if style.apa and not whole else ShownTable(table)
    height = shown.height if whole else min(shown.height, MOST_LINES + 1)
    width = shown.width if whole else min(shown.width, MOST_COLUMNS + 1)
    columns = [
        _Column([shown.text(line, place) for line in range(height)], shown.is_worded(place)) for place in range(width)
    ]
    if table.sideways and len(table.row_keys) == 1:
        columns[0].cells[0], columns[1].cells[0] = "Measure", "Value"
    if not whole:
        columns = _with_intervals_joined(columns, table, style) if style.apa and not table.sideways else columns
        columns = [column for place, column in enumerate(columns) if not place or any(column.cells[1:])]
    headings, *lines = zip(*(column.cells for column in columns), strict=True)
    sizes = (height, shown.height, "line"), (width, shown.width, "column")
    cut = [f"{some - 1} of {words.count(every - 1, noun)}" for some, every, noun in sizes if some < every]
    rest = f" The first {words.listing(cut)} are shown. The workbook of tables has them all." if cut else ""
    return Grid(
        title=table.title,
        note=(table.note + rest).strip(),
        headings=tuple(_heading(text, style, not place or table.sideways) for place, text in enumerate(headings)),
        lines=tuple(lines),
        worded=tuple(column.worded for column in columns),
        table=table,
    )


def _with_intervals_joined(columns: list[_Column], table: Table, style: Style) -> list[_Column]:
    """
    An interval's two ends become one column, such as [1.34, 2.34], or in medical style join their estimate. A group's
    SD joins its mean.
    """
    joined, comma = columns[:2], ";" if style.comma else ","
    for before, column in zip(table.headings, columns[2:], strict=False):
        if before.key == "ci_low" and any(each.key in _IN_OWN_UNITS for each in table.headings):
            joined.pop()
        elif before.interval and style.medical and len(joined) > 2 and not joined[-2].worded:
            estimates, lows = joined[-2].cells, joined.pop().cells
            each = zip(estimates[1:], lows[1:], column.cells[1:], strict=True)
            cells = (f"{at} ({a or '—'} to {b or '—'})".strip() if a or b else at for at, a, b in each)
            joined[-1] = _Column([f"{estimates[0]} ({before.interval.name})", *cells], False)
        elif table.for_paper and before.key.startswith("mean|"):
            both = zip(joined[-1].cells[1:], column.cells[1:], strict=True)
            cells = (f"{mean} ({sd or '—'})" for mean, sd in both)
            joined[-1] = _Column([f"{before.key.removeprefix('mean|')}, mean (SD)", *cells], False)
        elif before.interval:
            ends = zip(joined[-1].cells[1:], column.cells[1:], strict=True)
            cells = (f"[{a or '—'}{comma} {b or '—'}]" if a or b else "" for a, b in ends)
            joined[-1] = _Column([before.interval.name, *cells], False)
        else:
            joined.append(column)
    return joined


def _heading(text: str, style: Style, is_name: bool) -> Spans:
    """APA style puts symbols in italics."""
    if style.medical:
        return (Span("P value" if text == "p" else text, True),)
    text = re.sub(r"^Mean(?=$| \()", "M", text) if style.apa and not is_name else text
    pieces = _SYMBOL.split(text) if style.apa and not is_name else [text]
    return tuple(Span(piece, not style.apa, bool(i % 2)) for i, piece in enumerate(pieces) if piece)


def drawing_of(offer: PlotOffer, look: PlotLook, data: Dataset, style: Style, task: Task) -> Drawing:
    with words.writing(words.UNSETTLED):
        unsettled = offer.build(task)
    with words.writing(words.PLAIN):
        on_screen = settled(unsettled)
    look = look.on(on_screen).changed(font_size=look.font_size or _PLOT_FONT)
    spec = styled(settled(unsettled), look, data)
    respelt = dict(zip(on_screen.legend, settled(unsettled.legend), strict=True))
    colours = {respelt.get(name, name): colour for name, colour in look.colours.items()}
    caption = (spec.caption + " × marks an excluded row." * _has_crosses(spec)).strip()
    return Drawing(replace(spec, caption=caption), look.changed(colours=colours), style)


def figure_of(offer: PlotOffer, look: PlotLook, data: Dataset, style: Style, render: Render, task: Task) -> Figure:
    drawing, width = drawing_of(offer, look, data, style, task), style.paper[0] - 2 * MARGIN
    spec, height = drawing.spec, min(_height(drawing.spec, width), _TALLEST_PLOT)
    # The title goes above the figure, as text.
    drawing = replace(drawing, spec=replace(spec, title=""))
    _ = drawing.spec.ranges  # A pass over every point, which the window's thread should be spared.
    title = spec.title if drawing.look.title else offer.title
    return Figure(title=title, note=spec.caption, width=width, height=height, picture=render(drawing, width, height))


def _has_crosses(spec: PlotSpec) -> bool:
    crossed = (layer.excluded for layer in spec.layers if isinstance(layer, Points))
    return any(rows is not None and rows.any() for rows in crossed) or any(map(_has_crosses, spec.panels))


def _height(spec: PlotSpec, width: float) -> float:
    if spec.matrix:
        return width * 0.9
    lines = len(spec.y.categories)
    one = max(70 + _CATEGORY_HEIGHT * lines, 150) if lines else _PLOT_HEIGHT
    one += sum(_CATEGORY_HEIGHT * (len(layer.names) + 1) for layer in spec.layers if isinstance(layer, AtRisk))
    return one * max(1, math.sqrt(len(spec.panels) / 2))
