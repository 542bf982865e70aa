"""
Curves repeated in runs. The data are `spinach` of R's drc (Streibig 1998), and the numbers are from `nls` on each
run and `t.test` on the log IC50s.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.guide.profiles import Survey
from core.guide.rules.curves import QUESTIONS
from core.steps.formula_column import Formula
from core.task import Task
from tests.support import about, analyse, project_of, raised, remedied, results_of, table

SPINACH = pd.read_csv(Path(__file__).parent / "studies" / "spinach.csv")
POOLED = {"outcome": "rate", "x": "dose", "group": "herbicide"}
IC50S = [1.79499545, 0.94555373, 1.37307911, 0.19732642, 0.21079568]


def fitted(frame, **options):
    return analyse(table(frame.to_dict("list")), "curve", **POOLED | options)


def cells(result, key, row, *names):
    return [result.findings.table(key).value(row, name) for name in ("estimate", "ci_low", "ci_high", *names)]


def test_each_run_counts_once():
    result = fitted(SPINACH, runs="run")
    assert [row["ec50"] for row in result.findings.table("curves").as_json().values()] == about(IC50S, 1e-4)
    assert cells(result, "parameters", "bentazon|ec50", "runs") == about([1.32581128, 0.59589876, 2.94978887, 3], 1e-4)
    assert "diuron is 6.5 times as potent as bentazon (95% CI 3.0 to 14.0; p = 0.004)" in result.findings.headline


@pytest.mark.parametrize(
    ("renumbered", "test", "expected", "said"),
    [
        ({}, "paired", [0.153830253, 0.071394278, 0.331451587, 0.004450673], "pooled variance"),
        ({}, "welch", [0.153830253, 0.0713361674, 0.3317215877, 0.0081763051], "Welch"),
        ({4: 1, 5: 2}, "paired", [0.1565484167, 0.0017534996, 13.9762831296, 0.1199220651], "paired t test on the 2"),
        ({4: 1, 5: 2}, "pooled", [0.153830253, 0.071394278, 0.331451587, 0.004450673], "pooled variance"),
    ],
)
def test_groups_are_compared_on_their_runs(renumbered, test, expected, said):
    result = fitted(SPINACH.replace({"run": renumbered}), runs="run", run_test=test)
    assert cells(result, "differences", "diuron|ec50", "p") == about(expected, 5e-4)
    assert said in result.findings.summary


def test_a_run_without_a_fit_is_named_and_does_not_change_the_shape():
    result = fitted(SPINACH[(SPINACH.run != 3) | (SPINACH.dose < 0.5)], runs="run")
    assert cells(result, "differences", "diuron|ec50", "p") == about([0.1565484, 0.0391381, 0.6261782, 0.0288855], 5e-4)
    assert "Left out for want of a fit: bentazon in run 3." in result.findings.headline


def test_a_run_that_is_not_pinned_down_is_named():
    result = fitted(SPINACH[(SPINACH.run != 1) | (SPINACH.dose < 20)], runs="run", shape="dose_response")
    assert "not pinned down: bentazon in run 1" in result.findings.headline
    assert result.findings.table("parameters").value("bentazon|ec50", "runs") == 3


def test_one_run_gives_no_interval_and_no_comparison():
    result = fitted(SPINACH[SPINACH.run < 5], runs="run")
    assert cells(result, "parameters", "diuron|ec50") == about([IC50S[3], None, None], 1e-4)
    assert "A comparison needs two fitted runs of each group." in result.findings.context


@pytest.mark.parametrize(("name", "code"), [("run", "ignores_unit"), ("Replicate", "ignores_unit"), ("day", "grouped")])
def test_runs_are_not_pooled_in_silence(name, code):
    project = project_of(table(SPINACH.rename(columns={"run": name}).to_dict("list")), {"analysis": "curve", **POOLED})
    (result,) = results_of(project)
    notice = raised(result)[code]
    assert result.findings.headline.startswith("No answer yet") == (code == "ignores_unit")
    assert {offer.key: offer for offer in result.plots}[notice.plot].build(Task()).layers
    assert "6.5 times as potent" in results_of(remedied(project, notice, notice.remedies[0]))[0].findings.headline


@pytest.mark.parametrize("name", ["Replicate", "Technical replicate", "Well"])
def test_technical_replicates_are_not_runs(name):
    one = SPINACH[SPINACH.run.isin([2, 5])].drop(columns="run").assign(**{name: np.tile([1, 2, 3], 14)})
    assert not {"ignores_unit", "grouped"} & raised(fitted(one)).keys()
    assert QUESTIONS[0].guess(Survey(table(one.to_dict("list")), Task())).runs is None


def test_the_guide_fills_in_the_runs():
    guess = QUESTIONS[0].guess(Survey(table(SPINACH.to_dict("list")), Task()))
    assert guess.to_recipe() == POOLED | {"runs": "run"}


def test_only_a_plateau_that_the_data_allow_is_offered_for_sharing():
    """By `anova`, a shared top has F = 61."""
    notice = raised(fitted(SPINACH.drop(columns="run")))["undetermined"]
    assert [each.changes["shared"] for each in notice.remedies if "shared" in each.changes] == [["bottom"]]


def test_the_residual_sds_of_the_curves_and_of_the_whole_fit_are_told_apart():
    note = fitted(SPINACH.drop(index=[10, 70], columns="run")).findings.table("parameters").note
    assert "0.224 for bentazon and 0.161 for diuron" in note and "pools them: 0.202" in note


def test_the_manuals_percent_of_control():
    of_run = "AVERAGE(IF(AND(run = {}, dose = 0), rate, BLANK()))".format
    step = Formula(name="percent", formula=f"100 * rate / IF(run = 1, {of_run(1)}, {of_run(2)})")
    percent = step.compute(table({"run": [1, 1, 2, 2], "dose": [0, 1, 0, 1], "rate": [2, 1, 8, 2]}))[0]
    assert percent.values.tolist() == [100, 50, 100, 25]
