"""Expected numbers are lmerTest's, and the paired t test's."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint

from core.project.opening import EXAMPLES

START = ("analysis", "New Analysis", "Explain repeated")


def tick(user, name):
    user.click(user.editor("random").controls[name], QPoint(8, 8))


def test_slopes_by_answering_a_question_and_a_prediction_for_one_person(user):
    user.open(EXAMPLES / "sleepstudy.csv")
    user.menu(*START)
    user.double_click_columns("Reaction", "Days")
    assert "same person, plot or batch" in user.results_text
    user.double_click_columns("Subject")
    assert "95% CI 8.9 to 12.1" in user.results_text
    tick(user, "Slopes of Days by Subject")
    assert "95% CI 7.2 to 13.7" in user.results_text
    tick(user, "Correlation by Subject")
    assert [line[1] for line in user.table_lines("variances")] == ["25.05", "5.99", "25.57"]
    user.menu("edit", "Undo")
    assert user.editor("random").controls["Correlation by Subject"].isChecked()
    cases = user.editor("predict")
    user.click(cases.add_button)
    user.type_into(cases.inputs[0, "Days"], "0")
    assert user.table_lines("predictions")[0][:2] == ["Days 0, a new Subject", "251"]
    user.type_into(cases.inputs[0, "Subject"], "308")
    assert user.table_lines("predictions")[0][:2] == ["Days 0, Subject 308", "254"]


def test_a_split_plot_and_the_question_of_nesting(user, tmp_path):
    rows, random = np.arange(72), np.random.default_rng(1)
    y = random.normal(size=6)[rows // 12] * 4 + random.normal(size=18)[rows // 4] * 2 + random.normal(size=72)
    labels = {"block": rows // 12, "variety": rows // 4 % 3, "dose": rows % 4}
    frame = pd.DataFrame({"y": y} | {name: [f"{name}{code}" for code in codes] for name, codes in labels.items()})
    frame.to_csv(tmp_path / "plots.csv", index=False)
    user.open(tmp_path / "plots.csv")
    user.menu(*START)
    user.double_click_columns("y", "dose", "block")
    user.drag_column("variety", "random")
    user.press("Each has its own")
    assert "18 by variety within block" in user.results_text
    user.pick(user.editor("random").controls["Nesting of variety within block"], "Yes, everywhere")
    assert "(crossed)" in user.results_text
    user.press("Make it a term")
    tick(user, "Whole plots of variety in block")
    # Six blocks of three plots leave (6 − 1) × (3 − 1) df for comparing varieties.
    assert [line[3] for line in user.table_lines("anova")] == ["51.00", "10.00"]


def test_one_column_for_each_occasion_is_stacked_on_the_spot(user, tmp_path):
    (tmp_path / "wide.csv").write_text("before,later\n3,4\n5,8\n9,9\n4,6\n12,15\n7,8\n")
    user.open(tmp_path / "wide.csv")
    user.menu(*START)
    user.drag_column("before", "occasions")
    user.drag_column("later", "occasions")
    user.press("Stack them")
    assert "1.67 higher where occasion is later than where it is before (95% CI 0.40 to 2.94)" in user.results_text
    user.menu("edit", "Undo")
    assert user.session.data.names == ("before", "later")
