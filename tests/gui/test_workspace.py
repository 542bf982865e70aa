"""The outline, the full-size views, notes, and the look of tables."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QLabel

from core.analysis import catalogue
from core.project.file import load_project
from core.project.opening import EXAMPLES
from core.task import Task
from tests.gui.test_access import show_sample

KEY, HELD = Qt.Key, Qt.KeyboardModifier


def listed(user):
    outline = user.space.outline
    return [line.title for place, line in enumerate(outline.lines) if not outline.list.isRowHidden(place)]


def test_the_outline_tells_searches_groups_and_moves(user):
    user.open(EXAMPLES / "lung.json")
    user.press("Outline of the project (Ctrl+6)")
    outline, titles = user.space.outline, [each.title for each in user.session.project.entries]
    assert listed(user) == ["Tables", "lung", "Analyses", *titles]
    assert "hazard ratio 1.74" in outline.lines[4].about
    user.keys(outline.search, "standardised")
    assert listed(user) == titles[2:]
    user.click_item(outline.list, 5)
    assert user.session.entry.title == titles[2]
    outline.search.clear()
    user.press("Group", outline)
    user.keys(user.dialog.focusWidget(), "Baseline", KEY.Key_Return)
    assert listed(user)[5:] == ["Baseline", titles[2]]
    user.click_item(outline.list, 4)
    user.press("Move down (Alt+Down)", outline)
    assert listed(user)[3:] == [titles[0], "Baseline", *titles[1:]]
    user.press("Undo")
    user.press("Undo")
    assert listed(user)[3:] == titles


def test_data_and_results_each_fill_the_window_and_the_panels_come_back(modelled):
    space, window = modelled.space, modelled.window
    before = [dock.size() for dock in space.layout.docks if dock.isVisible()]
    modelled.menu("view", "Switch Between")
    assert space.table.width() > 0.95 * window.width() and space.table.height() > 0.7 * window.height()
    modelled.menu("view", "Switch Between")
    assert (
        not space.table.isVisible() and space.results.height() > 0.8 * window.height() and modelled.canvas().isVisible()
    )
    modelled.press("Show All Panels")
    assert [dock.size() for dock in space.layout.docks if dock.isVisible()] == before


def test_a_note_typed_just_before_saving_is_kept(modelled, tmp_path):
    modelled.menu("analysis", "Write a Note")
    modelled.keys(modelled.window.writing.notes, "<b>Check</b> the twins")
    modelled.press("Save")
    modelled.choose_file(tmp_path / "noted")
    assert load_project(tmp_path / "noted.plainfit", Task()).project.entries[0].notes == "<b>Check</b> the twins"
    modelled.press("Undo")
    assert modelled.window.writing.notes.toPlainText() == ""


def test_an_analysis_never_filled_in_leaves_no_tab(modelled):
    tabs = modelled.space.results.tabs
    modelled.menu("analysis", "New Analysis", "Summarise numbers")
    modelled.menu("analysis", "New Analysis", "Count each value")
    assert tabs.count() == 2
    modelled.menu("analysis", "Previous Analysis")
    assert [tabs.isTabVisible(place) for place in range(2)] == [True, False]


def test_a_table_is_retitled_rounded_and_trimmed(modelled):
    modelled.press("Format this table", modelled.space.results.sections["coefficients"])
    dialog = modelled.dialog
    modelled.pick(dialog.decimals, "0")
    dialog.columns.item(1).setCheckState(Qt.CheckState.Unchecked)
    dialog.rows.item(1).setText("Each week")
    modelled.press("OK", dialog)
    assert modelled.table_lines("coefficients")[1][:3] == ["Each week", "121", "20"]
    modelled.press("Undo")
    assert modelled.table_lines("coefficients")[1][0] == "age"


def test_the_result_is_copied_as_a_sentence(user):
    user.open(EXAMPLES / "sleeping_drugs.json")
    user.menu("analysis", "Copy the Result as a Sentence")
    # t.test(extra ~ group, sleep, paired = TRUE)
    assert QGuiApplication.clipboard().text().replace("−", "").endswith("Paired t(9) = 4.06, p = .003.")


def test_ctrl_and_an_arrow_go_to_the_edge_of_the_filled_cells(user, tmp_path, qtbot):
    (tmp_path / "gaps.csv").write_text("a,b,c,d\n" + "".join(f"{'' if n in (3, 4) else n},1,,{n}\n" for n in range(8)))
    user.open(tmp_path / "gaps.csv")
    table, stops = user.space.table, []
    table.go_to(0, 0)
    for key in (*[KEY.Key_Down] * 4, KEY.Key_Up, KEY.Key_Right, KEY.Key_Right):
        qtbot.keyClick(table, key, HELD.ControlModifier)
        stops.append((table.currentIndex().row(), table.currentIndex().column()))
    assert stops == [(2, 0), (5, 0), (7, 0), (7, 0), (5, 0), (5, 1), (5, 3)]


@pytest.mark.parametrize("key", catalogue())
def test_no_form_is_clipped(user, tmp_path, key):
    show_sample(user, tmp_path, key)
    for section in user.space.builder.form.sections.values():
        section.heading.setChecked(True)
    user.settle()
    scroller = user.space.builder.scroller
    assert scroller.widget().width() <= scroller.viewport().width()
    for each in (*scroller.findChildren(QAbstractButton), *scroller.findChildren(QLabel)):
        if each.isVisible() and each.text() and not (isinstance(each, QLabel) and each.wordWrap()):
            assert each.width() >= each.minimumSizeHint().width(), each.text()
