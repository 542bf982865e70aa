"""The checks on real studies whose faults are known, and robust fits against R."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data.study import Study, Weight
from core.errors import UserError
from core.task import Task
from tests.contract.test_frequency_weights import weighted_and_repeated
from tests.support import analyse, project_of, remedied, results_of, table


def frame(name):
    return pd.read_csv(Path(__file__).with_name("studies") / f"{name}.csv")


def study(name):
    return table(frame(name).to_dict("list"))


def notices(data, analysis, outcome, terms, **options):
    return {n.code: n for n in analyse(data, analysis, outcome=outcome, terms=terms, **options).findings.notices}


def after_first_remedy(data, code, **recipe):
    project = project_of(data, recipe)
    result = results_of(project)[0]
    notice = next(each for each in result.findings.notices if each.code == code)
    assert notice.level == "warning"
    assert next(offer for offer in result.plots if offer.key == notice.plot).build(Task()).all_layers
    return notice, results_of(remedied(project, notice, notice.remedies[0]))[-1].findings


def test_slopes_that_differ_at_p_007_get_no_tick():
    assert notices(study("anorexia"), "linear", "Postwt", ["Prewt", "Treat"])["unequal_slopes"].level == "borderline"


def test_two_rows_that_pull_together_lead_to_a_robust_fit():
    recipe = {"analysis": "linear", "outcome": "prestige", "terms": ["income", "education"]}
    notice, after = after_first_remedy(study("occupations"), "influential", **recipe)
    # lm gives 0.599 with them, and 0.867 without.
    assert notice.row_ids.tolist() == [6, 16] and "from 0.599 to 0.867" in notice.text
    assert 0.75 < after.table("coefficients").value("income", "estimate") < 0.87


def test_orders_of_magnitude_lead_to_logs():
    _, after = after_first_remedy(study("animals"), "nonlinear", analysis="linear", outcome="brain", terms=["body"])
    assert after.table("coefficients").value("log(body)", "estimate") == pytest.approx(0.49599, abs=1e-5)


def test_order_in_time_leads_to_wider_errors():
    _, after = after_first_remedy(
        study("lake_huron"), "autocorrelated", analysis="linear", outcome="level", terms=["year"]
    )
    # lm gives 0.0040.
    assert after.table("coefficients").value("year", "se") > 0.008


@pytest.mark.parametrize("by", ["y", "z"])
def test_a_merely_sorted_file_has_no_order_in_time(by):
    x, z, noise = np.random.default_rng(1).normal(size=(3, 200))
    columns = pd.DataFrame({"x": x, "z": z, "y": x + 2 * z + noise}).sort_values(by)
    assert "autocorrelated" not in notices(table(columns.to_dict("list")), "linear", "y", ["x"])


@pytest.mark.parametrize("as_option", [False, True])
def test_tallies_have_no_outliers_but_can_miss_an_interaction(as_option):
    data, options = study("admissions"), {"weights": "Freq"} if as_option else {}
    data = data if as_option else replace(data, study=Study(weight=Weight("Freq")))
    recipe = {"analysis": "logistic", "outcome": "Admit", "terms": ["Gender", "Dept"], **options}
    _, after = after_first_remedy(data, "interaction", **recipe)
    assert any("Gender" in key and ":" in key for key in after.table("coefficients").row_keys)
    assert not any(
        n.is_raised for n in analyse(data, **recipe).findings.notices if n.code in ("outlier", "influential")
    )


@pytest.mark.parametrize(
    ("name", "outcome", "time", "unit"),
    [("theophylline", "conc", "Time", "Subject"), ("coma_recovery", "piq", "days", "id")],
)
def test_a_mixed_model_finds_a_missed_curve(name, outcome, time, unit):
    found = notices(study(name), "mixed", outcome, [time], random=[{"group": unit}])
    assert found["nonlinear"].level == "warning" and "grouped" not in found


def test_under_sampling_weights_only_walds_tests_are_made():
    x, weight, noise = np.random.default_rng(1).random((3, 300))
    data = table({"x": x, "w": weight + 1, "y": 9 * x * x + noise})
    found = notices(replace(data, study=Study(weight=Weight("w", "sampling"))), "linear", "y", ["x"])
    assert found["nonlinear"].level == "warning"
    assert {found[code].level for code in ("outlier", "influential", "unequal_variance", "non_normal")} == {
        "not_checked"
    }


ENGEL = [
    # From quantreg::rq with se = "ker", and MASS::rlm.
    ({"method": "quantile"}, 0.5601805512, 0.03731703545),
    ({"method": "quantile", "quantile": 0.9}, 0.6862994804, 0.02796023283),
    ({"method": "huber"}, 0.5368379495, 0.01091603595),
    ({"method": "bisquare"}, 0.5529334647, 0.01084812027),
]


@pytest.mark.parametrize(("options", "estimate", "se"), ENGEL)
def test_robust_fits_match_r(options, estimate, se):
    found = analyse(study("engel"), "robust_regression", outcome="foodexp", terms=["income"], **options).findings
    line = found.table("coefficients").as_json()["income"]
    assert (line["estimate"], line["se"]) == pytest.approx((estimate, se), rel=1e-6)


@pytest.mark.parametrize("method", ["huber", "bisquare", "quantile"])
def test_robust_fits_take_frequency_weights_as_repeated_rows(method):
    columns = frame("anorexia").to_dict("list")
    ours, theirs = (
        analyse(
            data, "robust_regression", outcome="Postwt", terms=["Prewt", "Treat"], method=method
        ).fit.coefficients.each
        for data in weighted_and_repeated(columns, np.arange(72) % 4)
    )
    assert [*ours.value, *ours.se] == pytest.approx([*theirs.value, *theirs.se], rel=1e-5)


@pytest.mark.parametrize("method", ["bisquare", "quantile"])
def test_an_outcome_that_is_nearly_all_one_value_is_refused(method):
    with pytest.raises(UserError, match="exactly the fitted"):
        analyse(
            table({"y": [0] * 28 + [5, 9], "x": [*range(15)] * 2}),
            "robust_regression",
            outcome="y",
            terms=["x"],
            method=method,
        )
