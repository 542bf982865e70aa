"""Whole jobs with no mouse: each key goes to whatever has the focus."""

import numpy as np
import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

import resources
from core.project import edits
from core.project.recipe import entry_from_recipe
from tests.gui.driver import plain, point_items
from tests.support import BIRTHWEIGHT
from widgets.keyboard import has_ring

EXAMPLES = resources.FOLDER / "examples"


def press(user, *keys):
    for key in keys:
        combination = QKeySequence(key)[0]
        target = QApplication.activePopupWidget() or QApplication.focusWidget() or user.window
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
        user.settle()
    return QApplication.focusWidget()


def name_of(widget):
    return widget.accessibleName() or (plain(widget.text()) if isinstance(widget, QAbstractButton) else "")


def tab_to(user, name):
    assert any(name_of(press(user, "Tab")).startswith(name) for _ in range(80))


def analyse(user, file, recipe):
    user.open(EXAMPLES / file)
    entry = entry_from_recipe(recipe)
    user.session.apply("Add", edits.add_entry(entry))
    user.session.show_entry(entry.id)
    user.settle()


def test_a_model_with_an_interaction_is_built(user):
    user.open(BIRTHWEIGHT)
    for name in ("weight", "age", "sex"):
        press(user, "Ctrl+1", "Ctrl+A", *name, "Return")
    tab_to(user, "Explain with")
    press(user, "Shift+F10", "Down", "Right", "Return")
    assert user.session.entry.options.terms == (("age",), ("sex",), ("age", "sex"))
    press(user, "End", "Del")
    assert user.session.entry.options.terms == (("age",), ("sex",))


def test_tab_goes_down_the_form_and_shift_tab_comes_back(modelled):
    press(modelled, "Ctrl+1")
    names = [name_of(press(modelled, "Tab")) for _ in range(5)]
    assert names == ["Columns", "Outcome", "Explain with", "Interaction", "Curve"]
    assert name_of(press(modelled, "Shift+Tab", "Shift+Tab")) == "Explain with"


def test_f6_goes_round_the_panels(modelled):
    press(modelled, "Ctrl+1")
    space = modelled.space
    wanted = [modelled.editor("outcome").box, space.results.page, space.table, modelled.canvas(0), modelled.canvas(1)]
    assert [press(modelled, "F6") for _ in wanted] == wanted
    assert press(modelled, "F6") is space.builder.columns.view
    assert press(modelled, "Shift+F6") is wanted[-1]


def test_the_ring_follows_the_keyboard_and_not_the_mouse(modelled):
    first = press(modelled, "Ctrl+1", "Tab")
    assert has_ring(first)
    assert has_ring(press(modelled, "Tab")) and not has_ring(first)
    modelled.click_item(modelled.space.table, 0)
    assert modelled.space.table.hasFocus() and not has_ring(modelled.space.table)


def test_the_focus_stays_in_the_results_when_a_remedy_takes_its_own_button_away(user):
    analyse(user, "mtcars.csv", {"analysis": "linear", "outcome": "mileage (mpg)", "terms": [["power (hp)"]]})
    remedy = next(notice for notice in user.session.state.findings.notices if notice.remedies).remedies[0]
    before = user.session.project
    press(user, "Ctrl+2")
    tab_to(user, remedy.label[:20])
    focused = press(user, "Return")
    assert user.session.project is not before and user.space.results.isAncestorOf(focused)


def test_the_page_scrolls_to_the_current_cell_of_a_table(modelled):
    press(modelled, "Ctrl+2")
    grid, page = modelled.space.results.sections["coefficients"].grid, modelled.space.results.page
    grid.setFocus()
    press(modelled, "Down", "Down", "Down")
    cell = grid.visualRect(grid.currentIndex()).center()
    assert page.verticalScrollBar().value() and page.rect().contains(grid.viewport().mapTo(page, cell))


def test_an_empty_search_box_leaves_undo_to_the_project(modelled):
    press(modelled, "Ctrl+K", "Ctrl+Z")
    assert modelled.session.entry.options.terms == (("age",),)


def test_leaving_the_search_box_goes_back(modelled):
    assert press(modelled, "Ctrl+3", "Ctrl+K", "Esc") is modelled.space.table


def test_points_are_selected_from_the_top_and_excluded(modelled):
    press(modelled, "Ctrl+4", "PgDown", "Shift+PgDown")
    points = point_items(modelled.canvas())[0].points
    highest = points.rows[np.argsort(-points.y)[:2]]
    assert set(np.flatnonzero(modelled.space.selection.mask)) == set(highest)
    press(modelled, "Ctrl+E")
    assert set(np.flatnonzero(modelled.session.data.excluded)) == set(highest)


def test_every_point_is_visited_once_though_many_are_tied(user):
    analyse(user, "mtcars.csv", {"analysis": "plot", "kind": "scatter", "x": "power (hp)", "y": "cylinders"})
    press(user, "Ctrl+4")
    for key in ("PgDown", "PgUp"):
        rows = [press(user, key) and int(user.space.selection.mask.argmax()) for _ in range(32)]
        assert sorted(rows) == list(range(32))


@pytest.mark.parametrize(
    ("recipe", "option", "key"),
    [
        ({"analysis": "hierarchical", "columns": ["Murder", "Assault"], "clusters": 3}, "clusters", "Left"),
        ({"analysis": "plot", "x": "Assault", "bin_width": 50}, "bin_width", "Right"),
        ({"analysis": "lars", "outcome": "Murder", "terms": [["Assault"], ["Rape"]], "step": 1}, "step", "Right"),
    ],
)
def test_an_arrow_moves_the_draggable_line(user, recipe, option, key):
    analyse(user, "usarrests.csv", recipe)
    press(user, "Ctrl+4", key)
    assert getattr(user.session.entry.options, option) > recipe[option]
    press(user, "Ctrl+Z")
    assert getattr(user.session.entry.options, option) == recipe[option]


def test_enter_on_a_cell_of_the_correlation_map_opens_its_plot(user):
    analyse(user, "usarrests.csv", {"analysis": "correlation", "columns": ["Murder", "Assault", "Rape"]})
    before = [view.offer.key for view in user.space.plots.showing]
    press(user, "Ctrl+4", "PgUp", "PgUp", "Return")
    assert [view.offer.key for view in user.space.plots.showing] != before


def test_the_data_s_menu_opens_at_the_current_cell(modelled):
    press(modelled, "Ctrl+3", "Down", "Down")
    row = modelled.space.table.currentIndex().row()
    press(modelled, "Shift+F10", "Down", "Return")
    assert np.flatnonzero(modelled.session.data.excluded).tolist() == [row]
