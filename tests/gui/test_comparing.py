from core.project.opening import EXAMPLES
from tests.gui.driver import plain
from tests.support import BIRTHWEIGHT


def plan(user):
    user.type_into(user.editor("difference").line, "5")
    user.type_into(user.editor("sd").line, "10")


def test_a_study_is_planned_saved_and_reopened_with_no_data(start, tmp_path):
    user = start()
    user.menu("analysis", "New Analysis", "Plan a study")
    assert "Type a number for “Difference” and “SD”" in user.results_text
    plan(user)
    assert "64 in each of 2 groups" in user.results_text
    assert user.canvas().spec.y.label == "Power (%)"
    assert not user.space.table.isVisible()
    user.pick(user.editor("find").combo, "Power")
    user.type_into(user.editor("n").line, "20")
    assert "33.7% power" in user.results_text
    user.press("Plan for 80%")
    user.press("Save")
    user.choose_file(tmp_path / "plan.plainfit")

    later = start()
    later.open(tmp_path / "plan.plainfit")
    assert "64 in each of 2 groups" in later.results_text
    assert not later.space.table.isVisible()
    later.open(BIRTHWEIGHT)
    assert later.space.table.isVisible() and later.space.table.height() > 100


def test_with_nothing_open_the_menu_offers_only_what_needs_no_data(user):
    menu = user.window.analyses.new_menu
    menu.aboutToShow.emit()
    offered = [plain(each.text()) for each in menu.actions() if each.isEnabled() and each.text()]
    assert offered == ["Plan"]
    user.menu("analysis", "New Analysis", "Plan a study")
    user.pick(user.editor("effect_as").combo, "Standardised")
    user.type_into(user.editor("effect").line, "0.5")
    user.pick(user.editor("test").combo, "Correlation")
    assert user.editor("effect").line.accessibleName() == "Correlation r"
    assert "Type a number for “Correlation r”" in user.results_text
    user.press("Undo")
    assert "64 in each" in user.results_text


def test_a_t_test_is_built_by_double_clicks_and_turned_round(user):
    user.open(BIRTHWEIGHT)
    user.menu("analysis", "New Analysis", "Compare one or two averages")
    user.double_click_columns("weight", "sex")
    first, second = user.session.data["sex"].levels
    assert f"where sex is {first} than where it is {second}" in user.results_text
    user.pick(user.editor("first").combo, second)
    assert f"where sex is {second} than where it is {first}" in user.results_text
    user.click_point(4)
    user.press("Exclude")
    assert "You excluded row 4" in user.results_text


def test_a_table_of_counts(user):
    user.open(EXAMPLES / "mtcars.csv")
    user.menu("analysis", "New Analysis", "Compare counts")
    user.double_click_columns("cylinders", "gearbox")
    assert user.table_lines("counts")[2] == ["8", "12", "2", "14"]
    assert "Small expected counts" in user.results_text
    user.pick(user.editor("percentages").combo, "Each column")
    assert user.table_lines("percentages")[2][1] == "63.2%"


def test_expected_shares_are_typed_level_by_level(user):
    user.open(EXAMPLES / "mtcars.csv")
    user.menu("analysis", "New Analysis", "Compare shares")
    user.double_click_columns("cylinders")
    lines = user.editor("expected").inputs
    user.type_into(lines["4"], "11")
    assert "also type a number for “6” and “8”" in user.results_text
    user.type_into(lines["6"], "many")
    assert not lines["6"].text()
    user.type_into(lines["6"], "7")
    user.type_into(lines["8"], "14")
    assert "χ²(2) = 0.00" in user.results_text
    user.pick(user.editor("level").combo, "8")
    assert "14 of 32" in user.results_text
    assert not user.editor("expected").isVisible()
