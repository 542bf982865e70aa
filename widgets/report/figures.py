"""Paints a report's plots. These may be called on any thread."""

from collections.abc import Callable
from functools import partial

from core.export.report.document import Drawing, Images, Montage
from core.export.report.exhibits import Render
from widgets.figure.printing import picture_of, render_montage
from widgets.plots.export import MM_AN_INCH, Page, is_light, render_plot

POINTS_AN_INCH, PRINT_DPI = 72, 300


def page_of(width: float, height: float, dpi: int = PRINT_DPI) -> Page:
    return Page(width * MM_AN_INCH / POINTS_AN_INCH, height * MM_AN_INCH / POINTS_AN_INCH, dpi)


def as_images(drawing: Drawing | Montage, width: float, height: float, with_svg: bool = False) -> Images:
    render: Callable[[str], bytes]
    if isinstance(drawing, Montage):
        render, parts = partial(render_montage, drawing, dpi=PRINT_DPI), filter(None, drawing.drawings)
    else:
        render, parts = partial(render_plot, picture_of(drawing), page=page_of(width, height)), filter(None, [drawing])
    return Images(render(".png"), render(".svg") if with_svg and all(is_light(each.spec) for each in parts) else b"")


def for_pages(drawing: Drawing | Montage, width: float, height: float) -> Images | Drawing:
    return drawing if isinstance(drawing, Drawing) and is_light(drawing.spec) else as_images(drawing, width, height)


def renderer(suffix: str) -> Render | None:
    special: dict[str, Render | None] = {".pdf": for_pages, ".docx": partial(as_images, with_svg=True), ".xlsx": None}
    return special.get(suffix, as_images)
