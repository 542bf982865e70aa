"""Expected numbers are R's, for birthweight.csv."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from core.analysis import catalogue
from tests.support import BIRTHWEIGHT


def terms(user):
    return user.session.entry.options.terms


def test_interactions_and_curves_come_from_menus_and_go_with_their_column(modelled):
    editor = modelled.editor("terms")
    modelled.choose(editor.interaction_button.menu(), "Add age × sex")
    modelled.choose(editor.curve_button.menu(), "Add age²")
    assert terms(modelled) == (("age",), ("sex",), ("age", "sex"), ("age", "age"))
    assert [line[0] for line in modelled.table_lines("coefficients")][3:] == ["age × sex: Male", "age²"]
    modelled.click(editor.box.viewport(), QPoint(editor.box.viewport().width() - 10, 12))
    assert terms(modelled) == (("sex",),)


def test_a_spline_or_a_log_takes_the_place_of_powers_in_one_step(modelled):
    editor = modelled.editor("terms")
    modelled.choose(editor.curve_button.menu(), "Add age²")
    modelled.choose(editor.curve_button.menu(), "Spline in age", "2 Degrees of Freedom (One Bend)")
    assert [line[0] for line in modelled.table_lines("coefficients")][1:] == [
        "spline(age): 1",
        "spline(age): 2",
        "sex: Male",
    ]
    modelled.choose(editor.curve_button.menu(), "Log of age")
    assert [editor.label_of(term) for term in terms(modelled)] == ["log(age)", "sex"]
    modelled.choose(editor.curve_button.menu(), "Straight Line in age")
    assert modelled.session.entry.options.bases == {}


def test_terms_can_be_reordered_and_removed_from_the_keyboard(modelled):
    box = modelled.editor("terms").box
    modelled.click_item(box, 1)
    modelled.context_menu(box.viewport(), QPoint(40, 40), "Move Up")
    assert terms(modelled) == (("sex",), ("age",))
    modelled.click_item(box, 0)
    modelled.keys(box, Qt.Key.Key_Delete)
    assert terms(modelled) == (("age",),)


def test_an_empty_slot_offers_the_columns_that_suit_it(user):
    user.open(BIRTHWEIGHT)
    user.click(user.editor("outcome").box.viewport())
    assert [action.text() for action in QApplication.activePopupWidget().actions()] == ["weight", "age"]
    user.choose(QApplication.activePopupWidget(), "weight")
    assert "the average weight is 2,968" in user.results_text


def test_the_reference_level_can_be_chosen(modelled):
    assert modelled.table_lines("coefficients")[2][:2] == ["sex: Male", "163.0"]
    modelled.pick(modelled.editor("references").inputs["sex"], "Male")
    assert modelled.table_lines("coefficients")[2][:2] == ["sex: Female", "−163.0"]


def test_more_options(modelled):
    modelled.type_into(modelled.editor("confidence").line, "90")
    assert "(90% CI 86 to 156)" in modelled.results_text
    modelled.type_into(modelled.editor("confidence").line, "150")
    assert modelled.editor("confidence").line.text() == "90%"
    modelled.click(modelled.editor("intercept").box, QPoint(8, 8))
    assert modelled.table_lines("coefficients")[0][0] == "age"
    assert modelled.space.builder.form.sections["More options"].heading.text() == "More options (2 set)"
    modelled.press("Undo")
    assert modelled.editor("intercept").box.isChecked()


def test_predictions_for_typed_values(modelled):
    editor = modelled.editor("predict")
    modelled.click(editor.add_button)
    modelled.type_into(editor.inputs[0, "age"], "40")
    modelled.pick(editor.inputs[0, "sex"], "Male")
    assert modelled.table_lines("predictions") == [["age 40, sex Male", "3,225", "3,098", "3,353", "2,836", "3,615"]]
    modelled.type_into(editor.inputs[0, "age"], "forty")
    assert "“forty”. Change it to a number." in modelled.results_text


def test_against_a_smaller_model(modelled):
    modelled.click(modelled.editor("compare_with").boxes[1], QPoint(8, 8))
    assert modelled.table_lines("model_comparison")[0][3:5] == ["5.01", "0.036"]


def test_a_category_as_the_outcome_is_named_and_can_be_undone(modelled):
    modelled.drag_column("sex", "outcome")
    assert "“sex” holds categories, but Outcome takes numbers" in modelled.results_text
    assert not modelled.canvas().isVisible()
    modelled.press("Undo")
    assert "about 121" in modelled.results_text


def test_every_analysis_gets_a_form_with_an_editor_for_each_option(modelled):
    for analysis in catalogue().values():
        modelled.menu("analysis", "New Analysis", analysis.menu_text)
        for option in analysis.options.form():
            if (
                option.field.applies(modelled.session.entry.options)
                and not modelled.space.builder.form.editors[option.attribute].is_empty()
            ):
                assert modelled.editor(option.attribute).isVisible()


def test_a_new_condition_of_an_analysis_is_scrolled_into_view(modelled):
    modelled.space.builder.reveal_scope("filter")
    modelled.qtbot.wait(100)
    editor = modelled.space.builder.scope_form.editors["filter"]
    for name in ("age", "weight", "age"):
        modelled.choose(editor.adder.menu(), name)
        line = editor.cards[-1].lines[0]
        modelled.qtbot.waitUntil(lambda line=line: line.visibleRegion().boundingRect() == line.rect())
