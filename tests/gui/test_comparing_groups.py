"""Expected numbers are R's, from emmeans."""

from PySide6.QtCore import QPoint

from core.project.opening import EXAMPLES


def test_ancova_with_letters_a_control_and_a_contrast(user):
    user.open(EXAMPLES / "mtcars.json")
    user.menu("analysis", "New Analysis", "Compare groups, allowing")
    user.double_click_columns("mileage (mpg)", "cylinders", "weight (lb)")
    assert "highest for cylinders 4, at 23.7 mpg" in user.results_text
    user.pick(user.editor("marks").combo, "Letters")
    assert [line[-1] for line in user.table_lines("means")] == ["a", "b", "b"]
    user.pick(user.editor("comparisons").combo, "Each with the reference level")
    assert [line[0] for line in user.table_lines("comparisons")] == ["6 − 4", "8 − 4"]
    contrasts = user.editor("contrasts")
    user.click(contrasts.add_button)
    for group, weight in (("4", "1"), ("6", "-1/2"), ("8", "-0.5")):
        user.type_into(contrasts.inputs[0, group], weight)
    assert user.table_lines("contrasts")[0][1] == "5.16"


def test_a_regression_compares_its_groups_at_typed_values(user):
    user.open(EXAMPLES / "mtcars.json")
    user.click(user.editor("means").boxes["gearbox"], QPoint(8, 8))
    user.pick(user.editor("within").combo, "weight (lb)")
    user.type_into(user.editor("at").inputs["weight (lb)"], "2000; 3000")
    assert [line[:2] for line in user.table_lines("comparisons")] == [
        ["automatic − manual when weight is 2,000 lb", "−4.282"],
        ["automatic − manual when weight is 3,000 lb", "1.017"],
    ]
