"""From survival curves to a Cox model, without saying anything twice."""

from PySide6.QtWidgets import QComboBox

from core.project.opening import EXAMPLES


def test_curves_can_be_shown_in_years(user):
    user.open(EXAMPLES / "lung.csv")
    user.menu("analysis", "New Analysis", "Compare the time until")
    user.press("Plot")
    user.pick(user.editor("axis_unit").findChild(QComboBox), "Years")
    spec = user.canvas().figure.spec
    # R: max(lung$time) is 1022.
    assert spec.x.label == "time (years)" and spec.layers[0].times[-1] == spec.layers[-1].times[0][-1] == 1022 / 365.25


def test_a_forest_plot_keeps_its_room_on_a_small_screen(user):
    user.window.resize(1366, 768)
    user.open(EXAMPLES / "lung.csv")
    user.menu("analysis", "New Analysis", "Explain the time until")
    user.double_click_columns("ECOG score", "sex")
    user.press("Table for a paper")
    figure = user.canvas().figure
    assert figure.panels[0].width() > 0.27 * figure.width()


def test_curves_start_from_the_study_and_lead_to_a_model_of_the_same_groups(user):
    user.open(EXAMPLES / "lung.csv")
    user.menu("analysis", "New Analysis", "Compare the time until")
    options = user.session.entry.options
    assert (options.outcome, options.status, options.event) == ("time (days)", "status", "died")
    user.double_click_columns("ECOG score")
    for add in (
        lambda: user.press("Allow for other columns"),
        lambda: user.menu("analysis", "New Analysis", "Explain the time until"),
    ):
        add()
        # R: coxph(Surv(time, status) ~ factor(ph.ecog), lung).
        ratios = user.session.state.findings.table("coefficients").as_json().values()
        assert [round(each["ratio"], 2) for each in ratios] == [1.45, 2.5, 9.1]
        user.menu("edit", "Undo")
        assert [entry.analysis.key for entry in user.session.project.entries] == ["kaplan_meier"]
