"""
A group at dose zero as the common control. The data are `G.aparine` of R's drc, and the numbers are from `nls` with
one upper limit for both curves, `confint`, `anova`, and a paired `t.test` on each run's log IC50s.
"""

from pathlib import Path

import pandas as pd
import pytest

from core.errors import UserError
from core.results.findings import MOST_HEADLINE_WORDS
from core.task import Task
from tests.support import about, analyse, table

IN_RUNS = pd.read_csv(Path(__file__).parent / "studies" / "galium.csv")
GALIUM = IN_RUNS.drop(columns="run")
OPTIONS = {"outcome": "drymatter", "x": "dose", "group": "treatment"}
ONE_DOSE = pd.concat([GALIUM, pd.DataFrame({"treatment": "Standard", "dose": 100, "drymatter": [90, 100, 120]})])


def fitted(frame, **options):
    return analyse(table(frame.to_dict("list")), "curve", **OPTIONS | options)


@pytest.mark.parametrize("options", [{}, {"shape": "dose_response", "shared": ["top"]}])
def test_the_control_anchors_both_curves_and_counts_once(options):
    result = fitted(GALIUM, **options)
    found = result.findings.table("parameters").as_json()
    assert {key.partition("|")[0] for key in found} == {"Alone", "Oleate"}
    assert [found["Oleate|top"][key] for key in ("estimate", "se")] == about([977.431041, 12.3685506], 1e-4)
    assert [found["Alone|ec50"][key] for key in ("estimate", "ci_low", "ci_high")] == about(
        [52.08855, 38.89339, 71.30366], 1e-3
    )
    test = result.findings.table("tests").as_json()["bottom"]
    assert [test["statistic"], test["df_denominator"]] == about([31.39234, 231], 1e-5)
    spec = result.plots[0].build(Task())
    assert spec.legend == ("Alone", "Oleate", "Untreated")
    assert spec.layers[-1].groups.tolist() == [2] * 40


def test_each_run_has_its_own_control():
    findings = fitted(IN_RUNS, runs="run").findings
    ic50s = [row["ec50"] for row in findings.table("curves").as_json().values()]
    assert ic50s == about([43.67770, 46.53001, 74.46058, 93.60448, 89.68527, 101.42352], 1e-4)
    gap = findings.table("differences").as_json()["Oleate|ec50"]
    assert [gap[key] for key in ("estimate", "ci_low", "p")] == about([1.778603, 0.987038, 0.0521153], 1e-3)
    assert "IC50s mark different effects" in findings.headline


@pytest.mark.parametrize("name", ["Oleate", "Phenmedipham + oleate", "Oleate mixed in on the day of spraying"])
def test_the_headline_gives_plateaus_that_differ(name):
    headline = fitted(GALIUM.replace({"Oleate": name})).findings.headline
    assert f"153 for {name} and 510 for Alone" in headline and "IC50s mark different effects" in headline
    assert "94.7" in headline and len(headline.split()) <= MOST_HEADLINE_WORDS


def test_another_group_without_a_curve_is_named_and_spoils_no_other():
    with pytest.raises(UserError, match="“Standard”"):
        fitted(ONE_DOSE)
    findings = fitted(ONE_DOSE, shape="dose_response").findings
    assert findings.table("parameters").value("Oleate|ec50", "estimate") == pytest.approx(94.67891, 1e-4)
    assert "no fit for Standard" in findings.notices[0].text
    assert "Standard" in fitted(ONE_DOSE, shape="dose_response", shared=["top"]).findings.headline


def test_a_control_that_cannot_be_used_is_named():
    findings = fitted(GALIUM, shape="dose_response", fixed={"top": 980}).findings
    assert "40 rows of Untreated" in next(each.text for each in findings.notices if each.code == "control_unused")
