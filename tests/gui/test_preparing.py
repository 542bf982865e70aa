import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from core.project import edits
from core.steps.set_column import SetColumn
from tests.core.preparation.helpers import cells
from tests.support import BIRTHWEIGHT
from widgets.builder.editors.number_list import typed_list


def pick_columns(user, *names):
    for name in names:
        user.dialog.columns.search.setFocus()
        user.type_into(user.dialog.columns.search, name)
    assert user.dialog


def listed(user):
    model = user.space.steps.list.model()
    return [model.index(row).data() for row in range(1, model.rowCount())]


def test_a_filter_is_built_by_clicking_then_edited_removed_and_undone(modelled):
    user = modelled
    user.menu("data", "Filter Rows")
    user.choose(user.dialog.form.editors["conditions"].adder.menu(), "sex")
    user.press("OK", user.dialog)
    assert "Finish the condition" in user.text_in(user.dialog)
    user.choose(user.dialog.form.editors["conditions"].cards[0].levels.menu(), "Male")
    assert "12 of 24 rows" in user.text_in(user.dialog) and not user.session.table.steps
    user.press("OK", user.dialog)
    assert listed(user) == ["Keep rows where “sex” is Male\nIt lets through 12 of 24 rows."]

    user.menu("data", "Show the Steps")
    user.press("Edit", user.space.steps)
    user.choose(user.dialog.form.editors["conditions"].adder.menu(), "age")
    user.type_into(user.dialog.form.editors["conditions"].cards[1].lines[0], "39")
    assert user.dialog is None and user.session.data.in_use.sum() == 5
    user.keys(user.space.steps.list, Qt.Key.Key_Delete)
    assert user.session.data.in_use.all() and not listed(user)
    user.press("Undo")
    assert user.session.data.in_use.sum() == 5


def test_a_formula_is_previewed_and_a_faulty_one_is_not_added(modelled):
    user = modelled
    user.menu("data", "Column from a Formula")
    box = user.dialog.form.editors["formula"].box
    user.keys(box, "Weight / ", Qt.Key.Key_Return)
    assert "stops short" in user.text_in(user.dialog)
    pick_columns(user, "age")
    assert "Did you mean “weight”" in user.text_in(user.dialog)
    user.keys(box, Qt.Key.Key_Home, Qt.Key.Key_Delete, "w")
    assert user.dialog.sample.sample.columns[-1][0] == "74.2"
    name = user.dialog.form.editors["name"].line
    user.type_into(name, "per week")
    assert cells(user.session.data, "per week")[0] == pytest.approx(2968 / 40)


def test_a_column_is_computed_from_its_heading_and_a_step_that_loses_its_column_is_pointed_out(modelled):
    user = modelled
    user.column_menu("age", "New Column", "Square root")
    user.menu("data", "Computed Column", "Bins")
    pick_columns(user, "sqrt age")
    user.press("OK", user.dialog)
    user.menu("data", "Show the Steps")
    user.click_item(user.space.steps.list, 1)
    user.press("Remove", user.space.steps)
    assert "There is no column called “sqrt age”" in listed(user)[0] and "cannot be done" in user.results_text


def test_recoding(modelled):
    user = modelled
    user.column_menu("sex", "New Column", "Recode")
    grid = user.dialog.form.editors["values"].grid
    for row, text in enumerate("10"):
        user.click_item(grid, row, 1)
        user.keys(grid.focusWidget(), text)
    user.press("OK", user.dialog)
    assert cells(user.session.data) == [0] * 12 + [1] * 12


def test_an_analysis_is_repeated_for_each_group_and_filtered_and_that_is_saved(start, tmp_path):
    user = start()
    user.open(BIRTHWEIGHT)
    user.double_click_columns("weight", "age")
    user.menu("data", "Repeat This Analysis")
    editors, columns = user.space.builder.scope_form.editors, user.space.builder.columns.view.model()
    user.drop(editors["for_each"].box.viewport(), columns.mimeData([columns.index(2)]))
    # R: 130.4 and 111.98
    assert "For sex = Female" in user.results_text and "about 130" in user.results_text
    assert "about 112" in user.results_text
    user.choose(editors["filter"].adder.menu(), "age")
    user.type_into(editors["filter"].cards[0].lines[0], "35")
    assert "23 of 24 rows" in user.results_text and user.session.data.in_use.all()
    user.press("Save")
    user.choose_file(tmp_path / "groups.plainfit")
    later = start()
    later.open(tmp_path / "groups.plainfit")
    assert "For sex = Male" in later.results_text and "23 of 24 rows" in later.results_text


def test_aggregating_and_joining(modelled, tmp_path):
    user = modelled
    (tmp_path / "norms.csv").write_text("sex,norm\nMale,3400\nOther,1\n")
    user.menu("data", "Reshape", "Aggregate")
    pick_columns(user, "sex", "weight")
    user.press("Maximum", user.dialog)
    user.press("OK", user.dialog)
    assert cells(user.session.data, "max weight") == [3317, 3473]
    user.menu("data", "Join")
    user.choose_file(tmp_path / "norms.csv")
    assert "No match: row 1, with keys such as “Female”" in user.text_in(user.dialog)
    user.press("OK", user.dialog)
    assert cells(user.session.data, "norm") == [None, 3400]


def test_reloading_keeps_the_steps_and_reports_what_was_not_applied(user, tmp_path):
    path = tmp_path / "babies.csv"
    shutil.copy(BIRTHWEIGHT, path)
    user.open(path)
    user.double_click_columns("weight", "age")
    user.column_menu("age", "New Column", "Rank")
    user.session.apply("Exclude", edits.exclude_rows(user.session.data, user.session.data.row_ids[:2]))
    heading, _, *rows = path.read_text().splitlines()
    path.write_text("\n".join([heading, *reversed(rows)]))
    user.settle()
    user.menu("data", "Reload")
    assert "exclusion of what was row 1." in user.text_in(user.dialog)
    assert user.session.data.excluded.nonzero()[0].tolist() == [22] and "rank age" in user.session.data
    user.press("OK", user.dialog)
    user.press("Undo")
    assert len(user.session.data) == 24


def test_hundreds_of_steps_without_a_form_are_listed(modelled):
    user = modelled
    user.session.apply(
        "Many", edits.together(*(edits.put_step(SetColumn(column="age", unit=f"u{i}")) for i in range(300)))
    )
    user.settle()
    user.menu("data", "Show the Steps")
    assert len(listed(user)) == 300 and not user.button("Edit", user.space.steps).isEnabled()


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [("18; 40; 65", (18, 40, 65)), ("10,90", (10, 90)), ("2.5% 5%,", (2.5, 5)), ("1,000; 2,000", None), ("a", None)],
)
def test_a_list_of_numbers_is_read_without_splitting_thousands(user, typed, numbers):
    assert typed_list(QLineEdit(typed, user.window)) == numbers


def test_the_steps_panel_can_open_its_menu_again_and_again(modelled):
    modelled.menu("data", "Show the Steps")
    menu = modelled.button("Add", modelled.space.steps).menu()
    for _ in range(2):
        menu.popup(modelled.window.pos())
        menu.close()
    modelled.menu("data", "Reshape", "Transpose")
    assert modelled.dialog is not None
