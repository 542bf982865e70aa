"""Figures of several plots, and formatting a plot."""

import io
import math
import re

import numpy as np
import pypdf
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from core.export.report.montage import montage_of
from core.export.report.style import PLAIN
from core.project.opening import EXAMPLES
from core.results.plot import Brackets, Callout, Intervals, Points
from core.task import Task
from tests.gui.driver import LEFT, NO_KEY
from tests.gui.test_guide import clicks as clicks
from widgets.figure import printing
from widgets.plots.export import Page, plot_image, print_plot


def drag_in(user, composer, title):
    (item, *_) = composer.plots.findItems(title, Qt.MatchFlag.MatchStartsWith)
    composer.plots.scrollToItem(item)
    user.click_item(composer.plots, composer.plots.row(item))
    mime, corner = composer.plots.mimeData([item]), composer.sheet.paper.bottomRight() - QPointF(5, 5)
    action = Qt.DropAction.CopyAction
    QApplication.sendEvent(composer.sheet, QDragEnterEvent(corner.toPoint(), action, mime, LEFT, NO_KEY))
    QApplication.sendEvent(composer.sheet, QDropEvent(corner, action, mime, LEFT, NO_KEY))
    user.settle()


def montage(user):
    project = user.session.project
    return montage_of(user.session.engine, project, project.figures[0], PLAIN, Task())


def exported(user, path):
    user.press("Export…", user.window.figures.view.window)
    user.choose_file(path)
    return pypdf.PdfReader(io.BytesIO(path.read_bytes())).pages[0]


def test_four_panels_by_mouse_are_in_line_and_outlast_reopening_and_new_data(start, clicks, tmp_path):
    user = start()
    user.open(EXAMPLES / "oats.json")
    user.choose(user.window.plots.menu, "New Figure")
    composer = user.window.figures.view.window
    for place in range(4):
        drag_in(user, composer, composer.plots.item(place).text())
    page, sizes = exported(user, tmp_path / "one.pdf"), set()
    text = page.extract_text(
        visitor_text=lambda said, ctm, _, __, size: said.strip() and sizes.add(round(size * math.hypot(*ctm[:2]), 1))
    )
    assert len(clicks) <= 10 and float(page.mediabox.width) == pytest.approx(174 / 25.4 * 72, abs=0.5)
    assert min(sizes) == 8 and {*"ABCD"} <= {*re.findall(r"[A-D]", text)} and not page.images
    assert all(
        "/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"]
        for font in (each.get_object() for each in page["/Resources"]["/Font"].values())
    )

    made, areas = montage(user), []
    for drawing, box in zip(made.drawings, printing.aligned(made), strict=True):
        print_plot(
            printing.picture_of(drawing),
            printing._page(box, 96),
            [],
            measured=lambda area, box=box: areas.append(area.translated(box.topLeft())),
        )
    for one, other, edge in ((0, 2, "left"), (1, 3, "right"), (0, 1, "bottom"), (2, 3, "top")):
        assert getattr(areas[one], edge)() == pytest.approx(getattr(areas[other], edge)(), abs=1)

    composer.close()
    user.press("Save")
    user.choose_file(tmp_path / "study")
    later = start()
    later.open(tmp_path / "study.plainfit")
    later.choose(later.window.plots.menu, "Open a Figure", "Figure 1")
    sheet = later.window.figures.view.window.sheet
    before = sheet.image.copy()
    assert later.session.project.figures == user.session.project.figures
    later.space.selection.select_ids(np.arange(1, 13))
    later.window.rows.exclude.trigger()
    later.settle()
    assert sheet.image != before and not montage(later).failures


def test_a_panel_whose_analysis_is_gone_says_so_and_is_not_exported(modelled, tmp_path):
    user = modelled
    user.context_menu(user.canvas(), user.canvas().rect().center(), "Add to a Figure", "A New Figure")
    composer = user.window.figures.view.window
    user.window.analyses.delete(user.session.entry_id)
    user.settle()
    assert "no longer in the project" in composer.status.text()
    user.press("Export…", composer)
    user.choose_file(tmp_path / "gone.pdf")
    assert "was not exported" in user.text_in(user.dialog) and not (tmp_path / "gone.pdf").exists()


def layer(user, kind):
    return next(each for each in user.canvas().spec.layers if isinstance(each, kind))


def test_bars_brackets_a_swarm_and_an_arrow_from_the_plots_own_menu(user):
    user.open(EXAMPLES / "plants_three.json")
    for path in (("Error Bars", "SD"), ("Brackets", "With Stars"), ("Points Side by Side",)):
        user.context_menu(user.canvas(), user.canvas().rect().center(), "Groups", *path)
    # tapply(PlantGrowth$weight, PlantGrowth$group, sd)
    assert sorted(layer(user, Intervals).high - layer(user, Intervals).estimate) == pytest.approx(
        [0.4425733, 0.5830914, 0.7936757]
    )
    assert layer(user, Brackets).texts == ("*",)
    points = layer(user, Points)
    x, y = points.x * 55 / 3, points.y / np.ptp(points.y) * 45
    assert (np.hypot(x[:, None] - x, y[:, None] - y) + np.eye(30)).min() > 0.999
    user.context_menu(user.canvas(), user.canvas().rect().center(), "Add an Arrow")
    user.context_menu(user.canvas(), user.canvas().rect().center(), "The Nearest Arrow", "Change Its Text")
    user.keys(user.canvas().focusWidget(), "<i>here</i>", Qt.Key.Key_Return)
    assert layer(user, Callout).text == "<i>here</i>" and layer(user, Callout).points_to


def test_a_style_reaches_every_plot_and_a_mark_can_differ(modelled):
    user = modelled
    user.context_menu(user.canvas(), user.point_of(1), "Marks", "Symbol of", "Hollow Square")
    user.choose(user.window.plots.menu, "Style for Every Plot", "Greyscale")
    for panel in (0, 1):
        assert plot_image(user.canvas(panel).picture(), Page(80, 60, 96)).allGray()
    assert list(user.canvas().figure.look.symbols.values()) == [8]
    user.press("Undo")
    assert user.canvas(1).figure.look.inks == "usual"
