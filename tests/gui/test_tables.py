"""Several tables in the window."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from core.project import edits
from core.project.recipe import entry_from_recipe
from tests.gui.test_preparing import pick_columns
from tests.gui.test_table import cells, type_fast
from tests.support import BIRTHWEIGHT


@pytest.fixture
def trial(user, tmp_path):
    """Sixteen people, with a cross table and an ANCOVA."""
    rows = [f"p{i},{'ab'[i % 2]},{'ffm'[i % 3]},{20 + i % 5},{21 + i % 4 + i % 2},{22 + i % 7}\n" for i in range(16)]
    (tmp_path / "trial.csv").write_text("person,arm,sex,week 1,week 2,week 3\n" + "".join(rows))
    user.open(tmp_path / "trial.csv")
    user.window.analyses.delete(user.session.entry_id)
    for recipe in (
        {"analysis": "anova", "outcome": "week 3", "terms": ["arm", "week 1"]},
        {"analysis": "crosstab", "rows": "arm", "columns": "sex"},
    ):
        user.session.apply("Add", edits.add_entry(entry_from_recipe(recipe)))
    user.settle()
    return user


def click_tab(user, tabs, place):
    user.click(tabs, tabs.tabRect(place).center() - QPoint(8, 0))


def names(user):
    tabs = user.window.tables.tabs
    return [tabs.tabText(place) for place in range(tabs.count())] if tabs.isVisible() else []


def stack(user):
    user.menu("data", "Wide to Long")
    pick_columns(user, "week 1", "week 2", "week 3")
    user.press("OK", user.dialog)


def test_stacking_for_one_question_leaves_the_other_answers_alone(trial, monkeypatch):
    # As for a study that the repeated-measures ANOVA cannot take.
    monkeypatch.setattr("core.guide.rules.repeated_measures.amended", lambda answers, survey, found: found)
    user, crossed = trial, repr(trial.session.state.findings)
    assert "small_expected_counts" in crossed
    user.window.guide.ask("change")
    user.settle()
    user.press("Compare all 3 times", user.dialog)
    user.press("Show the Answer")
    assert names(user) == ["trial", "trial long"] and len(user.session.data) == 48
    assert "made from “trial”" in user.results_text
    click_tab(user, user.space.results.tabs, 1)
    assert repr(user.session.state.findings) == crossed and len(user.space.table.source.dataset) == 16
    click_tab(user, user.space.results.tabs, 0)
    assert user.session.state.current_result
    user.press("Undo")
    assert not names(user) and len(user.session.project.entries) == 2


def test_a_reshaped_table_follows_its_parent_with_selection_and_exclusion(trial):
    user, tabs = trial, trial.window.tables.tabs
    stack(user)
    assert names(user) == ["trial", "trial long"] and "What do you want to find out?" in user.results_text
    user.click_item(user.space.table, 1, 0)
    click_tab(user, tabs, 0)
    assert user.space.selection.mask.nonzero()[0].tolist() == [0] and user.session.entry.analysis.key == "crosstab"
    click_tab(user, tabs, 1)
    assert user.space.selection.mask.nonzero()[0].tolist() == [1]
    click_tab(user, tabs, 0)
    user.click_item(user.space.table, 1, 3)
    type_fast(user, "99\n")
    user.settle()
    user.press("Exclude")
    user.menu("data", "Next Table")
    assert cells(user, "value")[3] == "99" and user.session.data.excluded.nonzero()[0].tolist() == [6, 7, 8]
    assert user.space.selection.count == 3
    user.press("Restore")
    assert "also restores 1 row of “trial”" in user.window.statusBar().currentMessage()
    assert not len(user.session.project.first.excluded)


def test_another_file_is_opened_renamed_saved_and_deleted(trial, tmp_path):
    user = trial
    user.menu("data", "Open Another File")
    user.choose_file(BIRTHWEIGHT)
    user.menu("analysis", "New Analysis", "Explain", "")
    user.double_click_columns("weight", "age", "sex")
    assert "about 121" in user.results_text
    user.menu("data", "Rename This Table")
    user.type_into(user.dialog.findChild(QLineEdit), "babies <b>")
    user.menu("file", "Save As")
    user.choose_file(tmp_path / "both.plainfit")
    user.menu("file", "Close Project")
    user.open(tmp_path / "both.plainfit")
    assert names(user) == ["trial", "babies <b>"] and "From the table “babies <b>”" in user.results_text
    user.menu("data", "Delete This Table")
    user.press("Delete", user.dialog)
    assert not names(user) and len(user.session.project.entries) == 2 and len(user.session.data) == 16
    user.press("Undo")
    assert "about 121" in user.results_text


def test_one_analysis_reads_a_number_as_categories(modelled):
    user, view = modelled, modelled.space.builder.columns.view
    age = user._listed("age")
    user.click_item(view, age.row())
    user.context_menu(view.viewport(), view.visualRect(age).center(), "Read as Categories")
    assert user.session.data["age"].kind == "number"
    assert "age[36]" in user.session.state.findings.table("coefficients").row_keys
    user.press("Take this step out of the analysis")
    assert "about 121" in user.results_text


def test_several_columns_on_a_slot_for_one_are_asked_about(trial):
    user = trial
    user.menu("analysis", "New Analysis", "Explain", "")
    model = user.space.builder.columns.view.model()
    user.drop(user.editor("outcome").box.viewport(), model.mimeData([model.index(row) for row in (3, 4, 5)]))
    assert user.session.entry.options.outcome is None
    user.choose(QApplication.activePopupWidget(), "week 2")
    assert user.session.entry.options.outcome == "week 2"


def test_enter_in_recode_goes_on_to_the_next_value(trial):
    user = trial
    user.column_menu("sex", "New Column from This", "Recode")
    user.dialog.activateWindow()
    user.click_item(user.dialog.form.editors["values"].grid, 0, 1)
    for key in ("woman", Qt.Key.Key_Return, "man", Qt.Key.Key_Return):
        user.keys(user.dialog.focusWidget(), key)
    assert user.dialog.step.values == {"f": "woman", "m": "man"}
