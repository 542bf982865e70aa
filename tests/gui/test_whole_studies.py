"""From an open file to the answer, counting the clicks."""

import docx
import numpy as np
import pandas as pd
from PySide6.QtCore import Qt

from core.project.opening import EXAMPLES
from tests.gui.test_guide import clicks as clicks


def test_a_trial_with_dropouts_in_five_clicks(user, clicks, tmp_path):
    random, arm = np.random.default_rng(1), np.arange(60) % 2
    scores = 50 + random.normal(0, 5, (60, 1)) + random.normal(0, 2, (60, 4)) - 2 * np.outer(arm, range(4))
    scores[np.arange(4) > random.choice([1, 2, 3, 3, 3], (60, 1))] = np.nan
    frame = pd.DataFrame(scores.round(1), columns=[f"week {week}" for week in (0, 4, 8, 12)])
    frame.insert(0, "arm", np.array(["placebo", "drug"])[arm])
    frame.rename_axis("patient").to_csv(tmp_path / "trial.csv")
    user.open(tmp_path / "trial.csv")
    user.press("Do the same people or things change?")
    user.press("Show the Answer")
    findings = user.session.state.findings
    assert "differs by arm (interaction p < 0.001)" in findings.headline and "mixed model" in findings.summary
    assert set(user.canvas(0).spec.legend) == {"placebo", "drug"} and len(user.canvas(0).spec.x.categories) == 4
    assert len(clicks) <= 5


def test_two_compounds_ic50s_and_their_test_in_eight_clicks(user, clicks, tmp_path):
    dose, is_second = np.tile(np.repeat([0, 1, 3, 10, 30, 100, 300, 1000], 3), 2), np.arange(48) // 24
    alive = 100 / (1 + dose / np.array([10, 60])[is_second]) + np.random.default_rng(2).normal(0, 3, 48)
    columns = {"compound": np.array(["A", "B"])[is_second], "dose (nM)": dose, "viability (%)": alive.round(1)}
    pd.DataFrame(columns).to_csv(tmp_path / "assay.csv", index=False)
    user.open(tmp_path / "assay.csv")
    user.press("What curve does it follow?")
    user.press("Show the Answer")
    headline = user.session.state.findings.headline
    assert "IC50" in headline and "p < 0.001" in headline
    assert user.canvas(0).spec.legend == ("A", "B") and len(clicks) <= 8


def test_a_survival_paper_reaches_word_in_twenty_five_clicks(user, clicks, tmp_path):
    user.open(EXAMPLES / "lung.csv")
    user.press("Do groups differ?")
    user.press("Show the Answer")
    assert "426 days" in user.results_text
    user.menu("analysis", "New Analysis", "Describe who was studied")
    user.drag_column("sex", "group")
    user.double_click_columns("age", "ECOG score")
    user.press("Ask a Question")
    questions = user.dialog.questions
    user.click_item(questions, questions.row(questions.findItems("What explains", Qt.MatchFlag.MatchStartsWith)[0]))
    user.press("Show the Answer")
    user.press("Table for a paper")
    user.press("Report")
    user.press("Export…", user.window.reports.view.window)
    user.choose_file(tmp_path / "paper")
    paper = docx.Document(tmp_path / "paper.docx")
    cells = {cell.text for table in paper.tables for row in table.rows for cell in row.cells}
    assert (
        any("rude" in cell for cell in cells)
        and any("n = 90" in cell for cell in cells)
        and len(paper.inline_shapes) >= 2
    )
    # The drag, a menu's title, and the file's name and button.
    assert len(clicks) + 5 <= 25
