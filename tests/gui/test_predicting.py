import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from core.project import edits
from core.results.plot import Handle
from core.steps.base import step_from_recipe
from tests.gui.test_plots import at


@pytest.fixture
def with_lasso(modelled):
    modelled.menu("analysis", "New Analysis", "Predict from many columns")
    modelled.double_click_columns("weight", "age", "sex")
    return modelled


def test_dragging_the_penalty_changes_the_tables_and_is_undone(with_lasso):
    user, canvas = with_lasso, with_lasso.canvas()
    assert "The lasso keeps both predictors" in user.results_text
    now = next(layer.position for layer in canvas.spec.layers if isinstance(layer, Handle))
    user.drag(canvas, at(canvas, now, 50), at(canvas, 150, 50))
    assert user.session.entry.options.penalty == pytest.approx(150, rel=0.1)
    assert "keeps 1 of the 2 predictors" in user.results_text
    user.menu("edit", "Undo")
    assert user.session.entry.options.penalty is None


def test_ticking_models_compares_them(with_lasso):
    user = with_lasso
    user.menu("analysis", "New Analysis", "Compare for prediction")
    for box in user.editor("models").boxes.values():
        user.click(box)
    titles = [entry.title for entry in user.session.project.entries[:2]]
    assert {line[0] for line in user.table_lines("comparison")} >= {"Baseline", *titles}
    user.menu("edit", "Undo")
    assert [box.isChecked() for box in user.editor("models").boxes.values()] == [True, False]


def test_applying_a_model_to_a_new_file(modelled, tmp_path):
    user, sex = modelled, modelled.session.data["sex"].cell(0)
    (tmp_path / "new.csv").write_text(f"age,sex\n38,{sex}\n39,{sex}\n39,other\n")
    user.menu("analysis", "Apply the Model")
    user.choose_file(tmp_path / "new.csv")
    user.choose_file(tmp_path / "out.csv")
    assert "“other”" in user.text_in(user.dialog)
    user.press("OK", user.dialog)
    # Dobson's slope.
    assert pd.read_csv(tmp_path / "out.csv")["Predicted weight"].diff()[1] == pytest.approx(120.894, abs=0.001)


def test_validating_a_model_on_a_new_file_is_kept_follows_the_model_and_is_undone(modelled, tmp_path):
    user, sex, model = modelled, modelled.session.data["sex"].cell(0), modelled.session.entry
    (tmp_path / "later.csv").write_text(f"AGE,sex,weight\n38,{sex},3000\n39,{sex},2900\n40,{sex},3300\n39,other,1\n")
    user.press("Validate on a new file…", user.space.results)
    user.choose_file(tmp_path / "later.csv")
    assert user.session.table.title == "later" and "On 3 new rows" in user.results_text
    assert "for the new level “other” in sex (1)" in user.results_text
    assert user.editor("model").combo.currentText().startswith(model.title)
    user.session.apply("Drop a Term", edits.set_options(model.id, terms=(("age",),)))
    user.session.show_entry(user.session.project.entries[-1].id)
    user.settle()
    assert "On 4 new rows" in user.results_text
    user.menu("edit", "Undo")
    user.menu("edit", "Undo")
    assert len(user.session.project.tables) == len(user.session.project.entries) == 1


def add_every_column(user):
    view = user.space.builder.columns.view
    QTest.keyClick(view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    user.keys(view, Qt.Key.Key_Return)


def test_adding_every_column_leaves_out_identifiers(user, tmp_path):
    lines = (f"{i},n{i},{i * i % 7},{i % 5},{i % 3}\n" for i in range(30))
    (tmp_path / "ids.csv").write_text("id,name,y,a,b\n" + "".join(lines))
    user.open(tmp_path / "ids.csv")
    user.menu("analysis", "New Analysis", "Predict from many columns")
    add_every_column(user)
    assert user.session.entry.options.columns_used() == ("y", "a", "b")
    user.double_click_columns("id")
    user.drag_column("b", "outcome")
    assert user.session.entry.options.columns_used() == ("b", "a", "id")


def test_many_columns_wait_for_the_user_to_pick_the_outcome(user, tmp_path):
    pd.DataFrame(np.random.default_rng(1).normal(size=(30, 12))).add_prefix("x").to_csv(
        tmp_path / "many.csv", index_label="id"
    )
    user.open(tmp_path / "many.csv")
    add_every_column(user)
    assert user.session.entry.options.outcome is None
    assert "only naming the rows: id" in user.text_in(user.editor("terms"))
    user.double_click_columns("x7")
    assert (user.session.entry.options.outcome, len(user.session.entry.options.terms)) == ("x7", 11)


def test_a_step_for_a_table_that_is_undone_while_it_is_tried_is_dropped(modelled, tmp_path):
    user, sex = modelled, modelled.session.data["sex"].cell(0)
    (tmp_path / "later.csv").write_text(f"age,sex,weight\n38,{sex},3000\n39,{sex},2900\n40,{sex},3300\n")
    user.press("Validate on a new file…", user.space.results)
    user.choose_file(tmp_path / "later.csv")
    user.space.add_step(step_from_recipe({"step": "formula", "name": "twice", "formula": "2 * age"}))
    user.session.document.undo()
    user.settle()
    assert [table.steps for table in user.session.project.tables] == [()]
