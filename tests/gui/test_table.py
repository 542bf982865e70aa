import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from core.project.engine import Engine
from core.steps.base import step_from_recipe
from tests.gui.driver import LEFT, NO_KEY

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
KEYS = {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return, "\b": Qt.Key.Key_Delete, "\x1b": Qt.Key.Key_Escape}


def type_fast(user, text):
    """With no turn of the event loop between keys."""
    table = user.space.table
    for letter in text:
        QTest.keyClick(table.editor if table.editor.is_open else table, KEYS.get(letter, letter))


def control(user, key):
    user.space.table.setFocus()
    QTest.keyClick(user.space.table, key, CONTROL)
    user.settle()


def cells(user, name):
    column = user.session.data[name]
    return [column.cell(row) for row in range(len(column))]


def answer(user, text):
    user.type_into(user.dialog.findChild(QLineEdit), text)


def click_heading(user, place):
    headings = user.space.table.headings
    user.click(headings.viewport(), QPoint(headings.sectionViewportPosition(place) + 20, 8))


@pytest.fixture
def small(user, tmp_path):
    (tmp_path / "small.csv").write_text("x,g\n3,b\n1,a\n4,b\n2,c\n")
    user.open(tmp_path / "small.csv")
    return user


@pytest.fixture
def gate(monkeypatch):
    """While it is cleared, the data is never ready."""
    gate, prepare = threading.Event(), Engine.prepare
    gate.set()
    monkeypatch.setattr(Engine, "prepare", lambda *given: gate.wait(20) and prepare(*given))
    return gate


def test_typing_a_sheet_faster_than_it_is_worked_out_loses_nothing(user, gate, tmp_path):
    user.press("Type in data")
    gate.clear()
    type_fast(user, "1.5\tb\t2024-01-31\n2\ta\t\n3\tb\t2024-03-01\n")
    assert user.space.table.model().index(2, 1).data() == "b"
    gate.set()
    user.settle()
    assert [column.kind for column in user.session.data.columns] == ["number", "category", "date"]
    assert cells(user, "Column 1") == ["1.5", "2", "3"] and cells(user, "Column 3") == ["2024-01-31", "", "2024-03-01"]
    assert [step.key for step in user.session.table.steps] == ["insert_columns", "insert_rows", "edit_cells"]
    user.menu("edit", "Undo")
    assert cells(user, "Column 3") == ["2024-01-31", "", ""]
    user.menu("file", "Save")
    user.choose_file(tmp_path / "typed")
    user.open(tmp_path / "typed.plainfit")
    assert cells(user, "Column 2") == ["b", "a", "b"]


def test_keys_typed_while_a_row_is_being_inserted_land_in_it(small, gate):
    small.click_item(small.space.table, 1)
    gate.clear()
    small.window.table.editing.insert_rows(below=False)
    type_fast(small, "9\tz\n")
    gate.set()
    small.qtbot.waitUntil(lambda: cells(small, "g") == ["b", "z", "a", "b", "c"])
    assert cells(small, "x") == ["3", "9", "1", "4", "2"]


def test_closing_in_the_middle_of_a_cell_asks_to_save_it(small):
    small.click_item(small.space.table, 0)
    type_fast(small, "8")
    assert not small.window.close()
    small.press("Cancel", within=small.dialog)
    assert cells(small, "x")[0] == "8"


def test_a_slip_is_kept_and_pointed_out_until_it_is_corrected(small):
    small.click_item(small.space.table, 0)
    type_fast(small, "3o\n77\x1b")
    small.settle()
    assert cells(small, "x") == ["3o", "1", "4", "2"]
    assert "“3o” in row 1" in small.text_in(small.space.layout.table)
    small.press("Show", within=small.space.layout.table)
    type_fast(small, "30\n")
    small.settle()
    assert small.session.data["x"].values.tolist() == [30, 1, 4, 2] and small.window.table.notices.banner.isHidden()


def test_blocks_are_copied_pasted_past_the_end_and_cleared(small):
    table = small.space.table
    small.click_item(table, 0)
    small.click_item(table, 1, 1, SHIFT)
    control(small, Qt.Key.Key_C)
    assert QApplication.clipboard().text() == "3\tb\n1\ta\n"
    table.go_to(3, 0)
    control(small, Qt.Key.Key_V)
    assert cells(small, "x") == ["3", "1", "4", "3", "1"] and cells(small, "g")[3:] == ["b", "a"]
    control(small, Qt.Key.Key_X)
    assert cells(small, "x")[3] == "" and cells(small, "g")[3] == "b" and QApplication.clipboard().text() == "3\n"
    click_heading(small, 1)
    small.keys(table, Qt.Key.Key_Delete)
    assert cells(small, "g") == [""] * 5


def test_a_long_paste_lands_at_the_cursor_as_one_undo(small):
    table, before = small.space.table, cells(small, "x")
    QApplication.clipboard().setText("".join(f"{i}\ta\n" for i in range(20_000)))
    table.go_to(1, 0)
    control(small, Qt.Key.Key_V)
    assert small.session.data["x"].values.tolist() == [3, *range(20_000)]
    small.menu("edit", "Undo")
    assert cells(small, "x") == before


def test_a_sorted_view_keeps_row_numbers_and_edits_the_row_that_is_seen(small):
    table = small.space.table
    small.column_menu("x", "Sort Descending")
    assert [table.model().headerData(line, Qt.Orientation.Vertical) for line in range(4)] == [3, 1, 4, 2]
    assert not small.session.table.steps
    small.click_item(table, 0)
    assert small.space.selection.ids.tolist() == [3]
    type_fast(small, "0\n")
    small.settle()
    assert cells(small, "x") == ["3", "1", "0", "2"]
    small.context_menu(table.viewport(), table.visualRect(table.model().index(1, 0)).center(), "Delete Rows")
    assert [table.model().index(line, 0).data() for line in range(3)] == ["2", "1", "0"]
    assert cells(small, "x") == ["1", "0", "2"]
    small.press("Keep This Order")
    assert cells(small, "x") == ["2", "1", "0"] and table.source.order is None


def test_sorting_and_hiding_are_saved_with_the_project(small, tmp_path):
    small.column_menu("x", "Sort Ascending")
    small.column_menu("g", "Hide")
    small.menu("file", "Save")
    small.choose_file(tmp_path / "viewed")
    small.open(tmp_path / "viewed.plainfit")
    assert small.space.table.isColumnHidden(1) and small.space.table.model().index(0, 0).data() == "1"
    small.press("Unhide")
    assert not small.space.table.isColumnHidden(1)


def test_a_heading_selects_its_column_and_no_rows(small):
    with small.qtbot.waitSignal(small.space.table.columns_selected) as selected:
        click_heading(small, 1)
    assert selected.args == [["g"]] and not small.space.selection.count


def test_columns_are_moved_inserted_and_deleted(small):
    small.column_menu("x", "Move", "Right")
    small.column_menu("x", "Insert a Column", "To the Left")
    answer(small, "note")
    assert small.session.data.names == ("g", "note", "x")
    small.column_menu("g", "Use as Row Labels")
    assert small.session.data.row_name(0) == "1 (b)"
    small.column_menu("g", "Delete")
    assert small.session.data.names == ("note", "x")


def test_the_analysis_follows_a_renaming_and_a_name_in_use_is_refused(modelled):
    headings = modelled.space.table.headings
    at = QPoint(headings.sectionViewportPosition(modelled.session.data.names.index("age")) + 20, 8)
    QTest.mouseDClick(headings.viewport(), LEFT, NO_KEY, at)
    answer(modelled, "weeks")
    assert "weeks" in modelled.session.entry.options.columns_used() and "about 121" in modelled.results_text
    modelled.column_menu("weeks", "Rename…")
    answer(modelled, "sex")
    assert "already a column called “sex”" in modelled.dialog.text()


def test_levels_are_merged_renamed_and_ordered(small):
    small.column_menu("g", "Rename, Order")
    dialog = small.dialog
    small.click_item(dialog.list, 2, keys=CONTROL)
    small.press("Merge", within=dialog)
    small.type_into(dialog.list.findChild(QLineEdit), "b")
    assert "already a level called “b”" in small.text_in(dialog)
    small.press("Rename", within=dialog)
    small.type_into(dialog.list.findChild(QLineEdit), "other")
    small.press("Move Down", within=dialog)
    small.press("OK", within=dialog)
    assert small.session.data["g"].levels == ("b", "other") and cells(small, "g") == ["b", "other", "b", "other"]


def test_find_goes_from_match_to_match(small):
    small.menu("edit", "Find")
    bar = small.window.table.looking.find_bar
    small.keys(bar.line, "B")
    small.keys(bar.line, Qt.Key.Key_Return)
    current = small.space.table.currentIndex()
    assert (current.row(), current.column(), bar.outcome.text()) == (2, 1, "2 of 2")


@pytest.mark.parametrize(("mending", "doubled"), [("30\n", "60"), (None, "")])
def test_a_computed_column_follows_a_slip_that_is_mended_later(small, mending, doubled):
    small.space.add_step(step_from_recipe({"step": "formula", "formula": "2 * x", "name": "twice"}))
    small.settle()
    small.click_item(small.space.table, 0)
    type_fast(small, "3o\n")
    small.settle()
    control(small, Qt.Key.Key_Delete)
    if mending:
        small.click_item(small.space.table, 0)
        type_fast(small, mending)
    else:
        small.press("Read as numbers, leaving 1 cell blank")
    small.space.table.go_to(3, 0)
    small.settle()
    type_fast(small, "5\n")
    small.settle()
    assert cells(small, "twice") == [doubled, "8", "4", "10"]


def test_edits_follow_their_rows_into_a_reloaded_file_or_are_reported(small, tmp_path):
    small.click_item(small.space.table, 0)
    type_fast(small, "30\n10\n")
    small.settle()
    (tmp_path / "small.csv").write_text("x,g\n2,c\n7,z\n3,b\n")
    small.menu("data", "Reload")
    small.press("OK", within=small.dialog)
    assert cells(small, "x") == ["2", "7", "30"]
    assert "Not applied: 1 edit" in small.text_in(small.space.layout.table)
