"""Paints a report's plots. These may be called on any thread."""

import numpy as np

from core.export.report.document import Drawing
from core.export.report.exhibits import Render
from core.results.plot import PlotSpec
from widgets.plots.export import MM_AN_INCH, Page, Picture, render_plot

POINTS_AN_INCH, PRINT_DPI = 72, 300
# A plot with more marks would make a PDF large and slow to open, so it goes in as an image.
_MOST_MARKS = 3000


def page_of(width: float, height: float, dpi: int = PRINT_DPI) -> Page:
    return Page(width * MM_AN_INCH / POINTS_AN_INCH, height * MM_AN_INCH / POINTS_AN_INCH, dpi)


def picture_of(drawing: Drawing) -> Picture:
    return Picture(drawing.spec, drawing.look, numbers=drawing.style.number)


def as_png(drawing: Drawing, width: float, height: float) -> bytes:
    return render_plot(picture_of(drawing), ".png", page_of(width, height))


def for_pages(drawing: Drawing, width: float, height: float) -> bytes | Drawing:
    return drawing if _marks(drawing.spec) <= _MOST_MARKS else as_png(drawing, width, height)


def renderer(suffix: str) -> Render | None:
    return {".pdf": for_pages, ".xlsx": None}.get(suffix, as_png)


def _marks(spec: PlotSpec) -> int:
    arrays = ([each.size for each in vars(layer).values() if isinstance(each, np.ndarray)] for layer in spec.all_layers)
    return sum(max(sizes, default=1) for sizes in arrays)
