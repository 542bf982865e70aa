import pytest
import xlsxwriter
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QTabWidget

from core.data.readers import ReadChoices, read_file
from core.task import Task
from tests.support import BIRTHWEIGHT

DOUBTFUL = "Lead survey\n\nsite,lead\nA,7.5\nB,<5\nC,8\nD,9\n"


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, cells in enumerate(rows):
                sheet.write_row(line, 0, cells)
    return path


def test_doubts_and_notes_are_shown_over_the_table_and_settled_there(user, tmp_path):
    (tmp_path / "lead.csv").write_text(DOUBTFUL)
    user.open(tmp_path / "lead.csv")
    assert user.dialog is None and "“<5” in row 2" in user.text_in(user.space.layout.table)
    user.press("Read as numbers, leaving 1 cell blank")
    assert user.session.data["lead"].kind == "number" and user.session.data["lead"].blank_count == 1
    assert "Lead survey" in user.text_in(user.space.layout.table)
    user.press("Dismiss this message")
    assert user.window.table.notices.banner.isHidden()


def test_a_doubt_is_settled_in_the_preview(user, tmp_path):
    (tmp_path / "lead.csv").write_text(DOUBTFUL)
    user.menu("file", "Open with a Preview")
    user.choose_file(tmp_path / "lead.csv")
    user.press("Keep as categories", within=user.dialog)
    user.press("Open", within=user.dialog)
    assert user.session.data["lead"].kind == "category"


def test_several_sheets_with_data_ask_which_but_empty_ones_do_not(user, tmp_path):
    user.open(workbook(tmp_path / "one.xlsx", first=[["a", "b"], [1, 2], [3, 4]], spare=[]))
    assert user.dialog is None and user.session.data.names == ("a", "b")
    user.open(workbook(tmp_path / "two.xlsx", first=[["a", "b"], [1, 2], [3, 4]], second=[["c", "d"], [5, 6], [7, 8]]))
    user.pick(user.dialog.lists["sheet"], "second")
    assert user.dialog.table.model().index(0, 1).data() == "6"
    user.press("Open", within=user.dialog)
    assert user.session.data.names == ("c", "d") and user.session.table.source.choices.sheet == "second"


def test_a_failure_that_a_choice_can_mend_opens_the_preview(user, tmp_path):
    (tmp_path / "ragged.csv").write_text("a,b\n" + "1,2\n" * 100 + "1,2,3,4\n")
    user.open(tmp_path / "ragged.csv")
    assert "4 cells in row 102" in user.text_in(user.dialog) and not user.dialog.open_button.isEnabled()
    user.pick(user.dialog.lists["separator"], "None")
    user.press("Open", within=user.dialog)
    assert len(user.session.data.columns) == 1


def test_the_open_file_is_read_again_under_other_choices_and_that_is_undone(modelled):
    modelled.menu("file", "Change How")
    modelled.pick(modelled.dialog.lists["first_data_row"], "Row 4")
    modelled.press("Read Again", within=modelled.dialog)
    assert len(modelled.session.data) == 22 and modelled.session.entry.options.outcome == "weight"
    modelled.menu("edit", "Undo")
    assert "about 121" in modelled.results_text


def test_reading_again_reports_an_exclusion_whose_row_is_gone(modelled):
    modelled.click_item(modelled.space.table, 0)
    modelled.menu("data", "Exclude")
    modelled.menu("file", "Change How")
    modelled.pick(modelled.dialog.lists["first_data_row"], "Row 4")
    modelled.press("Read Again", within=modelled.dialog)
    assert "the exclusion of what was row 1" in modelled.text_in(modelled.dialog)
    assert not modelled.session.data.excluded.any()


def test_a_project_with_no_data_has_no_size_and_leaves_the_usual_layout_alone(user):
    user.press("Plan a study…")
    user.press("Show the Answer")
    assert "0 rows" not in user.text_in(user.window.statusBar())
    user.menu("file", "Close Project")
    assert not user.space.settings.text("layout")


def test_a_pasted_table_counts_as_unsaved_work(user):
    QApplication.clipboard().setText("a\tb\n1\tx\n2\ty\n")
    user.press("Paste a table")
    assert user.session.data["a"].values.tolist() == [1, 2] and user.window.isWindowModified()


@pytest.mark.parametrize(
    ("kind", "suffix"), [("CSV", "csv"), ("Excel", "xlsx"), ("SPSS", "sav"), ("Parquet", "parquet")]
)
def test_the_rows_in_use_are_exported(user, tmp_path, kind, suffix):
    user.open(BIRTHWEIGHT)
    user.click_item(user.space.table, 0)
    user.menu("data", "Exclude")
    user.menu("file", "Export the Data", kind)
    user.press("The 23 in Use", within=user.dialog)
    user.choose_file(tmp_path / "out")
    exported = read_file(tmp_path / f"out.{suffix}", ReadChoices(), Task())
    assert exported["weight"].values.tolist() == user.session.data["weight"].values[1:].tolist()


def test_an_export_never_replaces_the_original_under_another_name(user, tmp_path):
    original, other = tmp_path / "births.csv", tmp_path / "alias.csv"
    original.write_bytes(BIRTHWEIGHT.read_bytes())
    other.hardlink_to(original)
    user.open(original)
    user.menu("file", "Export the Data", "CSV")
    user.dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.choose_file(other)
    assert "never changed" in user.dialog.text() and other.samefile(original)


def test_names_typed_in_the_first_row_of_a_new_sheet_become_the_names(user):
    user.press("Type in data")
    for line, cells in enumerate([("who", "weight"), ("a", "1.5"), ("b", "2"), ("a", "4"), ("b", "5")]):
        for place, text in enumerate(cells):
            user.space.table.typed.emit(line, place, text)
            user.settle()
    user.press("Use row 1 as the names")
    data = user.session.data
    assert data["who"].levels == ("a", "b") and data["weight"].values.tolist() == [1.5, 2, 4, 5]
    user.press("Undo")
    assert user.session.data["Column 1"].cell(0) == "who"


def test_a_block_is_dragged_over_or_chosen_by_keyboard(user, tmp_path):
    plate = ",1,2,3,4,5\nA,{0}.1,{0}.2,{0}.3,{0}.4,{0}.5\nB,{0}.6,{0}.7,{0}.8,{0}.9,{0}.0\n\n"
    (tmp_path / "plates.csv").write_text("Reader,3\n\n" + plate.format(1) + plate.format(2) + "a,b,c,d,e,f,g,h\n")
    user.open(tmp_path / "plates.csv")
    cells = user.dialog.written
    user.dialog.findChild(QTabWidget).setCurrentIndex(1)
    start, end = (cells.visualRect(cells.model().index(*place)).center() for place in ((6, 0), (8, 4)))
    QTest.mousePress(cells.viewport(), Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(cells.viewport(), end)
    QTest.mouseRelease(cells.viewport(), Qt.MouseButton.LeftButton, pos=end)
    assert user.dialog.range.text() == "A7:E9"
    QTest.keyClick(cells, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    user.settle()
    user.press("Open", within=user.dialog)
    assert user.session.table.source.choices.range == "A7:F9" and list(user.session.data["5"].values) == [2.5, 2.0]


@pytest.mark.parametrize("on_reading", [True, False])
def test_a_number_is_blanked_only_in_the_columns_that_are_ticked(user, tmp_path, on_reading):
    # Past the rows of the preview, and the last id.
    lines = (f"{i},{999 if i == 700 else i % 9},{i + 500},{i + 100}" for i in range(1, 1000))
    (path := tmp_path / "cohort.csv").write_text("\n".join(["id,score,days,cost", *lines]))
    user.open(path)
    user.menu(*("file", "Change How") if on_reading else ("data", "Treat a Code as Blank"))
    user.keys(user.dialog.missing if on_reading else user.dialog.codes, "999")
    if on_reading:
        user.press("Read Again", user.dialog)
    places = user.dialog.places
    assert [places.item(i).checkState() is Qt.CheckState.Checked for i in range(4)] == [False, True, False, False]
    places.setCurrentRow(3)
    user.keys(places, Qt.Key.Key_Space)
    user.press("OK", user.dialog)
    assert [column.blank_count for column in user.session.data.columns] == [0, 1, 0, 1]
    user.menu("edit", "Undo")
    assert not any(column.blank_count for column in user.session.data.columns)


def test_a_code_for_several_columns_asks_before_it_blanks_an_id(user, tmp_path):
    (path := tmp_path / "cohort.csv").write_text("id,score\n97,1\n98,99\n99,2\n")
    user.open(path)
    user.window.columns.ask_for_code(("id", "score"))
    user.type_into(user.dialog.focusWidget(), "99")
    user.press("OK", user.dialog)
    assert [column.blank_count for column in user.session.data.columns] == [0, 1]
