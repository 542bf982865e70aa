from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QSizeF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog, QLineEdit, QToolTip

from core.project.file import SavedProject
from core.results.look import PlotLook
from core.results.plot import Axis, Bars, Labels, Line, PlotSpec, Rule
from core.task import Task
from tests.gui.driver import LEFT, NO_KEY, point_items
from tests.support import analyse, project_of, table
from widgets.plots.axis import PlotAxis
from widgets.plots.box import Panel
from widgets.plots.export import Page, Picture, plot_image
from widgets.plots.figure import Figure
from widgets.plots.look_editor import LookEditor
from widgets.plots.style import SCREEN, Medium, Style
from widgets.theme import DARK, LIGHT

COLUMNS = {"x": [1.5, 2, 3, 4, 5, 6, 7, 8.5], "y": [1, 9, 2, 8, 3, 7, 4, 6], "g": ["a", "b"] * 4}


def plotting(user, **options):
    user.session.open(SavedProject(project_of(table(COLUMNS), {"analysis": "plot", **options})), None)
    user.settle()
    return user.space.plots.large.panel.canvas


def at(canvas, x, y):
    return canvas.view.frame.point(x, y).toPoint()


def selected(user):
    return user.space.selection.ids.tolist()


def double_click(user, canvas, area):
    QTest.mouseDClick(canvas.viewport(), LEFT, NO_KEY, area.center().toPoint())
    user.settle()


def test_columns_give_the_plot_that_suits_and_another_is_one_click_away(user):
    user.session.open(SavedProject(project_of(table(COLUMNS))), None)
    user.settle()
    user.menu("analysis", "New Analysis", "Draw a plot")
    user.double_click_columns("g", "y")
    large = user.space.plots.large
    assert large.offer.key == "box" and large.panel.canvas.isVisible()
    user.press("Violin")
    assert large.offer.key == "violin" and user.editor("bandwidth").isVisible()
    assert not user.editor("bin_width").isVisible()
    user.menu("edit", "Undo")
    assert large.offer.key == "box"


def test_dragging_the_bin_width_is_one_edit(user):
    canvas = plotting(user, x="x", bin_width=2)
    user.drag(canvas, at(canvas, 4, 1), at(canvas, 6, 1))
    bars = next(layer for layer in canvas.spec.layers if isinstance(layer, Bars))
    assert user.session.entry.options.bin_width == 4 and bars.top.tolist() == [3, 4, 1]
    user.menu("edit", "Undo")
    assert user.session.entry.options.bin_width == 2 and user.session.document.undo_label is None


def test_a_bar_and_a_legend_entry_select_their_rows(user):
    canvas = plotting(user, x="x", y="y", colour="g")
    user.click(canvas, canvas.figure.legend.keys[2].area.center().toPoint())
    assert selected(user) == [2, 4, 6, 8]
    user.click(user.canvas(), at(user.canvas(), 3, 0.5))
    assert selected(user) == [2, 3]
    item = point_items(canvas)[0]
    assert np.flatnonzero(item.picked.mask[item.points.rows]).tolist() == [1, 2]


def test_a_lasso_takes_only_what_it_encloses(user):
    canvas = plotting(user, x="x", y="y")
    user.context_menu(canvas, at(canvas, 8, 2), "Select with a Lasso")
    corners = [at(canvas, *corner) for corner in ((1.3, 9.3), (8.7, 9.3), (8.7, 5), (1.3, 8.5))]
    QTest.mousePress(canvas.viewport(), LEFT, NO_KEY, corners[0])
    for corner in corners[1:]:
        QTest.mouseMove(canvas.viewport(), corner)
    QTest.mouseRelease(canvas.viewport(), LEFT, NO_KEY, corners[-1])
    assert selected(user) == [2, 4, 6, 8]


def test_a_selection_is_labelled_saved_and_kept_alone(user):
    canvas = plotting(user, x="x", y="y")
    assert not any(action.isEnabled() for action in user.window.rows.actions)
    user.drag(canvas, at(canvas, 1.3, 9.3), at(canvas, 4.5, 7.5))
    user.menu("data", "Label Selected")
    assert [layer.texts for layer in canvas.spec.layers if isinstance(layer, Labels)] == [("row 2", "row 4")]
    user.menu("data", "Save the Selection")
    user.type_into(user.dialog.findChild(QLineEdit), "high")
    assert [user.session.data["high"].cell(row) for row in range(4)] == ["no", "yes", "no", "yes"]
    user.menu("data", "Keep Only")
    assert np.flatnonzero(user.session.data.in_use).tolist() == [1, 3]


def test_hover_zoom_and_reset(user):
    canvas = plotting(user, x="x", y="y")
    spot, whole, whole_y = at(canvas, 4, 8), canvas.view.frame.x.shown, canvas.view.frame.y.shown
    QApplication.sendEvent(canvas.viewport(), QHelpEvent(QEvent.Type.ToolTip, spot, canvas.mapToGlobal(spot)))
    assert "Row 4" in QToolTip.text() and "y: 8" in QToolTip.text()
    none, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        canvas.viewport(),
        QWheelEvent(spot, canvas.mapToGlobal(spot), QPoint(), QPoint(0, 360), none, NO_KEY, phase, False),
    )
    assert np.ptp(canvas.view.frame.x.shown) < 0.6 * np.ptp(whole)
    # By its place in the panel, since the panel itself moves a little when the ticks' text gets longer.
    for value, before, axis in ((4, whole, canvas.view.frame.x), (8, whole_y, canvas.view.frame.y)):
        assert np.interp(value, axis.shown, (0, 1)) == pytest.approx(np.interp(value, before, (0, 1)), abs=0.006)
    user.keys(canvas, Qt.Key.Key_Home)
    assert canvas.view.frame.x.shown == whole


def test_panels_pan_together_and_an_axis_moves_only_itself(user):
    canvas = plotting(user, x="x", y="y", panels="g")
    first, second = canvas.figure.panels
    before, start = first.viewRange(), second.frame.area.center().toPoint()
    under = QPoint(start.x(), int(second.frame.area.bottom()) + 10)
    user.drag(canvas, under, under + QPoint(40, -20))
    assert first.viewRange() == second.viewRange()
    assert first.viewRange()[0][0] < before[0][0] and first.viewRange()[1] == before[1]
    user.context_menu(canvas, start, "Move the Plot")
    user.drag(canvas, start, start + QPoint(0, 40))
    assert first.viewRange() == second.viewRange() and first.viewRange()[1][0] > before[1][0]
    assert canvas.picture().zoom[1, 0] == tuple(first.viewRange()[1]) and not selected(user)
    user.keys(canvas, Qt.Key.Key_Home)
    assert second.viewRange() == before


def test_lines_thicken_with_the_resolution(application):
    picture = Picture(PlotSpec(Axis(""), Axis(""), (Line(np.arange(3.0), np.ones(3)),)), PlotLook(grid=False))
    image = plot_image(picture, Page(50, 50, 384))
    assert sum(image.pixelColor(400, y).red() < 100 for y in range(600)) == pytest.approx(2 * 4, abs=1)


def test_edits_in_place_are_undone_saved_and_reopened(user, tmp_path):
    canvas = plotting(user, x="x", y="y", colour="g")
    double_click(user, canvas, canvas.figure.axes["bottom"].area)
    user.type_into(canvas.findChild(QLineEdit), "<b>Dose</b>")
    double_click(user, canvas, canvas.figure.legend.keys[1].area)
    dialog = canvas.findChild(QColorDialog)
    dialog.setCurrentColor(QColor("#ff0000"))
    dialog.accept()
    user.settle()
    user.press("Edit the plot", within=user.space.plots.large.panel)
    editor = user.window.findChild(LookEditor)
    user.type_into(editor.lines["Y to"], "nonsense")
    user.type_into(editor.lines["Y to"], "100")
    user.type_into(editor.lines["Y reference lines"], "5; 50")
    user.click(editor.logs[1], QPoint(8, 10))
    user.pick(editor.font_size, "14 pt")
    user.menu("edit", "Undo")
    user.session.path = tmp_path / "kept.plainfit"
    user.menu("file", "Save")
    user.open(user.session.path)
    spec = canvas.spec
    assert canvas.figure.axes["bottom"].label.toPlainText() == "<b>Dose</b>"
    assert spec.y.log and spec.ranges[1][1] == 100 and canvas.figure.look.font_size is None
    assert [layer.position for layer in spec.layers if isinstance(layer, Rule)] == [5, 50]
    shade = canvas.grab().toImage().pixelColor(at(canvas, 3, 2))
    assert shade.red() > 240 and shade.green() < 80


def exported(user, path, kind):
    user.choose(user.window.plots.menu, "Export")
    dialog = user.dialog
    user.pick(dialog.format, kind)
    user.pick(dialog.units, "inches")
    for side, inches in zip(dialog.sides, "43", strict=True):
        side.selectAll()
        user.keys(side, inches, Qt.Key.Key_Tab)
    user.press("Save…", within=dialog)
    user.choose_file(path)
    return path


@pytest.mark.parametrize(("kind", "suffix"), [("PNG image", ".png"), ("TIFF image", ".tif")])
def test_an_image_has_the_size_and_resolution_asked_for(user, tmp_path, kind, suffix):
    plotting(user, x="x")
    image = QImage(str(exported(user, tmp_path / f"plot{suffix}", kind)))
    assert (image.width(), image.height(), round(image.dotsPerMeterX() * 0.0254)) == (1200, 900, 300)
    assert image.pixelColor(2, 2) == QColor("white") and image.pixelColor(650, 600).red() < 120


def test_drawings_keep_their_text_and_leave_out_the_handle(user, tmp_path):
    plotting(user, x="x")
    texts = [each.text for each in ElementTree.parse(exported(user, tmp_path / "plot.svg", "SVG drawing")).iter()]
    assert "Count" in texts and not any("Bin width" in text for text in texts if text)
    content = exported(user, tmp_path / "plot.pdf", "PDF document").read_bytes()
    assert b"/MediaBox [0 0 288" in content and b"/Font" in content


def test_copy(user):
    canvas = plotting(user, x="x")
    QTest.keyClick(canvas, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert QApplication.clipboard().image().width() == pytest.approx(canvas.width() * 300 / 96, abs=1)


def test_selected_columns_are_previewed_and_can_be_kept(modelled):
    header, before = modelled.space.table.horizontalHeader(), modelled.session.project
    for place, keys in ((0, NO_KEY), (2, Qt.KeyboardModifier.ControlModifier)):
        modelled.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 25, 8), keys)
    assert modelled.canvas().spec.x.categories == ("Female", "Male") and modelled.session.project is before
    modelled.press("Keep This Plot")
    assert (modelled.session.entry.options.x, modelled.session.entry.options.y) == ("sex", "weight")


def test_any_plot_can_be_enlarged_and_spread_over_the_window(modelled):
    plots, layout = modelled.space.plots, modelled.space.layout.capture()
    modelled.press("Enlarge", within=plots.docks[1].panel)
    assert plots.large.offer.key == "residuals"
    width = plots.large.panel.width()
    modelled.press("Enlarge", within=plots.large.panel)
    assert plots.large.panel.width() > width + 300 and modelled.space.layout.capture() == layout
    modelled.press("Put the plot back in its panel")
    assert not plots.large.panel.isVisible() and not modelled.window.plots.stage.cover.isVisible()


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_many_long_names_stay_apart_and_inside_the_plot(application, theme):
    names = [f"A treatment with a long descriptive name, number {i}" for i in range(30)]
    data = table({"x": range(30), "y": range(30), "g": names})
    figure = figure_of(analyse(data, "plot", x="x", y="y", colour="g").plots[0].build(Task()), PlotLook(), theme)
    figure.lay_out(QSizeF(400, 260))
    areas = [
        figure.panels[0].frame.area,
        *(key.area for key in figure.legend.keys),
        *(t.area for t in figure.axes.values()),
    ]
    assert all(0 <= a.left() < a.right() <= 400 and 0 <= a.top() < a.bottom() <= 260 for a in areas)
    assert not any(one.intersects(other) for i, one in enumerate(areas) for other in areas[:i])
    assert figure.legend.keys[-1].text.endswith("more")
    assert len({figure.style.colour(group).name() for group in range(30)}) == 30


def test_axes_keep_to_their_panels_at_any_size(application):
    data = table({"x": range(10), "y": range(10), "g": list("abcde") * 2})
    figure = figure_of(analyse(data, "plot", x="x", y="y", panels="g").plots[0].build(Task()), PlotLook(), LIGHT)
    for size in (QSizeF(700, 420), QSizeF(333, 601)):
        figure.lay_out(size)
        axes = [item for item in figure.childItems() if isinstance(item, PlotAxis) and item.isVisible()]
        assert len(axes) == 5
        for axis in axes:
            own, panel = axis.geometry(), axis.panel.frame.area
            assert (own.bottomRight() if axis.side else own.topLeft()) == panel.bottomLeft()
            assert own.height() == panel.height() if axis.side else own.width() == panel.width()


def test_a_gap_in_a_long_series_is_left_open(application):
    steps = np.delete(np.arange(20_000.0), slice(8000, 12_000))
    spec = analyse(table({"t": steps, "v": np.zeros(len(steps))}), "plot", x="t", y="v", kind="lines").plots[0]
    picture = Picture(spec.build(Task()), PlotLook(grid=False))
    figure, page = figure_of(picture.spec, picture.look, LIGHT), Page(158.75, 79.375, 96)
    figure.lay_out(page.size)
    image = plot_image(picture, page)
    drawn, gap = (image.pixelColor(figure.panels[0].frame.point(t, 0).toPoint()) for t in (4000, 10_000))
    assert drawn != QColor("white") and gap == QColor("white")


def test_a_cell_of_a_heat_map_opens_its_plot_beside_it(user):
    data = table({"a": [1, 2, 3, 5], "b": [2, 1, 4, 4], "c": [7, 3, 2, 9]})
    user.session.open(SavedProject(project_of(data, {"analysis": "correlation", "columns": ["a", "b", "c"]})), None)
    user.settle()
    user.click(user.canvas(), at(user.canvas(), 1, 2))
    assert user.canvas().spec.x.categories == ("a", "b", "c")
    assert {user.canvas(1).spec.x.label, user.canvas(1).spec.y.label} == {"b", "c"}


def test_a_plot_made_for_each_group_says_which_it_shows(user):
    plotting(user, x="x", for_each=["g"])
    panel = user.space.plots.large.panel
    assert panel.chooser.isVisible() and panel.chooser.currentText().endswith("a: Histogram")
    user.pick(panel.chooser, panel.chooser.itemText(1))
    bars = next(layer for layer in panel.canvas.spec.layers if isinstance(layer, Bars))
    assert panel.canvas.spec.row_ids[bars.members.rows].tolist() == [2, 4, 6, 8]


def figure_of(spec, look, theme, medium=SCREEN):
    style = Style(spec, look, theme, medium)
    return Figure(style, [Panel(each, style) for each in spec.panels or (spec,)], {})


@pytest.mark.parametrize("size", [(320, 240), (600, 400)])
def test_a_legend_on_paper_has_every_name_whole(application, size):
    names = ["Phenmedipham", "Phenmedipham + methyl oleate", "Business travel: Travel_Frequently"]
    data = table({"x": range(3), "y": range(3), "g": names})
    spec = analyse(data, "plot", x="x", y="y", colour="g").plots[0].build(Task())
    figure = figure_of(spec, PlotLook(), LIGHT, Medium(True))
    figure.lay_out(QSizeF(*size))
    assert {" ".join(key.text.split()) for key in figure.legend.keys} == {"g", *names}
    assert all(key.area.right() <= size[0] for key in figure.legend.keys)
