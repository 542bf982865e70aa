"""Expected numbers are R's."""

import json

import pytest
from PySide6.QtCore import Qt

from core.project.opening import EXAMPLES


def test_a_yes_no_outcome_with_its_event_and_threshold(user):
    user.open(EXAMPLES / "mtcars.json")
    user.menu("analysis", "New Analysis", "Explain a yes/no outcome")
    user.double_click_columns("gearbox", "weight (lb)")
    assert "The chance that gearbox is manual is" in user.results_text
    assert [line[:3] for line in user.table_lines("confusion")] == [
        ["manual (sensitivity)", "11", "2"],
        ["automatic (specificity)", "1", "18"],
    ]
    user.keys(user.editor("threshold").slider, Qt.Key.Key_Home)
    assert user.table_lines("confusion")[0][1:3] == ["13", "0"]
    user.menu("edit", "Undo")
    assert user.editor("threshold").slider.value() == 50
    assert user.editor("event").combo.currentText() == "manual (the second level)"
    user.pick(user.editor("event").combo, "automatic")
    assert "The chance that gearbox is automatic is" in user.results_text


def test_overdispersion_is_mended_by_one_click(user):
    user.open(EXAMPLES / "airquality.json")
    user.menu("analysis", "New Analysis", "Explain a count")
    user.double_click_columns("Ozone", "Temp")
    user.press("Use negative binomial")
    assert "This is a negative binomial model" in user.results_text
    assert "Overdispersion" not in user.text_in(user.space.results.notices)


def test_successes_out_of_trials_give_the_dose(user):
    user.open(EXAMPLES / "beetles.json")
    assert user.table_lines("doses")[0][:2] == ["log dose", "1.772"]


def test_a_prediction_takes_an_exposure(user, tmp_path):
    (tmp_path / "claims.csv").write_text("claims,years\n2,10\n7,30\n3,20\n")
    recipe = {"analysis": "count_regression", "outcome": "claims", "exposure": "years", "predict": [{}]}
    (tmp_path / "claims.json").write_text(json.dumps({"data": "claims.csv", "analyses": [recipe]}))
    user.open(tmp_path / "claims.json")
    user.type_into(user.editor("predict").inputs[0, "years"], "50")
    label, predicted, *_ = user.table_lines("predictions")[0]
    assert (label, float(predicted)) == ("years 50", 50 * 12 / 60)


def test_a_separated_multinomial_is_offered_firth_s_fit(user, tmp_path):
    (tmp_path / "modes.csv").write_text("mode,town\n" + "bus,a\ncar,a\ncycle,a\nbus,b\ncar,b\n" * 4)
    user.open(tmp_path / "modes.csv")
    user.menu("analysis", "New Analysis", "Explain a choice among categories")
    user.double_click_columns("mode", "town")
    user.press("Use Firth's fit")
    # With one category, it adds half a case to every cell.
    found = user.session.state.current_result.findings.table("coefficients")
    assert found.value("cycle|town[b]", "ratio") == pytest.approx(0.5 / 4.5, rel=1e-5)
