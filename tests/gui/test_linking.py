import threading

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QToolButton

from app import plot_view
from core.project import edits
from core.project.file import SavedProject
from core.project.recipe import entry_from_recipe
from tests.gui.driver import point_items
from tests.support import BIRTHWEIGHT, project_of, table


def selected_in(canvas):
    return sorted(row + 1 for item in point_items(canvas) for row in item.points.rows if item.picked.mask[row])


def test_a_drag_in_one_plot_selects_in_the_other_and_in_the_table(modelled):
    canvas = modelled.canvas()
    corners = [canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(*at))) for at in ((34.8, 3100), (36.5, 2500))]
    modelled.drag(canvas.viewport(), *corners)
    assert selected_in(modelled.canvas(1)) == [4, 5, 14]
    assert modelled.space.table.selection.has(13)
    modelled.click_point(4, keys=Qt.KeyboardModifier.ControlModifier)
    assert modelled.space.selection.ids.tolist() == [5, 14]


def test_rows_selected_in_a_table_are_marked_in_the_plots(modelled):
    modelled.click_item(modelled.space.table, 1)
    assert selected_in(modelled.canvas()) == [2]
    modelled.table_lines("influence")
    modelled.click_item(modelled.space.results.sections["influence"].grid, 0)
    assert selected_in(modelled.canvas()) == [4]


def test_an_excluded_row_stays_in_sight_and_can_be_restored_from_the_plot(modelled):
    modelled.context_menu(modelled.canvas().viewport(), modelled.point_of(4), "Exclude")
    assert modelled.session.data.excluded[3]
    modelled.menu("edit", "Clear the Selection")
    modelled.click_point(4, panel=1)
    modelled.press("Restore", within=modelled.space.menus.toolbar)
    assert "about 121" in modelled.results_text


def test_a_click_on_nothing_clears_the_selection(modelled):
    modelled.click_point(4)
    modelled.click(modelled.canvas().viewport(), modelled.point_of(4) - QPoint(0, 45))
    assert not modelled.space.selection.count


def test_among_many_points_a_lone_one_is_drawn_and_can_be_clicked(user):
    x, y = np.random.default_rng(1).normal(size=(2, 50_000))
    x[9], y[9] = 3, 30
    user.session.open(
        SavedProject(project_of(table({"x": x, "y": y}), {"analysis": "linear", "outcome": "y", "terms": ["x"]})), None
    )
    user.settle()
    canvas = user.canvas()
    user.qtbot.waitUntil(lambda: canvas.grab().toImage().pixelColor(user.point_of(10)).red() < 220)
    user.click_point(10)
    assert user.space.selection.ids.tolist() == [10]


def test_a_plot_that_is_still_being_made_cannot_be_exported(user, monkeypatch):
    user.open(BIRTHWEIGHT)
    gate, built, panel = threading.Event(), plot_view._built, user.space.plots.docks[0].panel
    monkeypatch.setattr(plot_view, "_built", lambda *arguments: gate.wait() and built(*arguments))
    user.session.apply("Add", edits.add_entry(entry_from_recipe({"analysis": "linear", "outcome": "weight"})))
    (export,) = (each for each in panel.findChildren(QToolButton) if each.accessibleName().startswith("Export"))
    user.qtbot.waitUntil(export.isVisible)
    was_enabled = export.isEnabled()
    gate.set()
    user.settle()
    assert not was_enabled and export.isEnabled()
