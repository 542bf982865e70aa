"""Errors for samples, clusters and order in time, against R's survey and sandwich (sandwich.R)."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from core.data.study import Study, Weight
from core.errors import UserError
from tests.support import about, analyse, table

R = json.loads(Path(__file__).with_name("sandwich.json").read_text("utf-8"))
DATA = table(R["data"])
SAMPLE = replace(DATA, study=Study(weight=Weight("pw", "sampling", "region", "site")))
WHOLE, GAPPY = {"terms": ["x", "group"]}, {"terms": ["gappy", "group"]}
MODELS = {
    "linear": ("linear", GAPPY | {"outcome": "y"}),
    "logistic": ("logistic", GAPPY | {"outcome": "status"}),
    "shares": ("logistic", WHOLE | {"outcome": "hits", "trials": "size", "link": "probit"}),
    "rates": ("count_regression", WHOLE | {"outcome": "hits", "exposure": "size"}),
    "gamma": ("glm", WHOLE | {"outcome": "time", "family": "gamma", "link": "log"}),
    "ordinal": ("ordinal", WHOLE | {"outcome": "rating"}),
    "cox": ("cox", GAPPY | {"time": "time", "status": "status"}),
}


def cells(findings, key, heading):
    return [line[heading] for row, line in findings.table(key).as_json().items() if row != "(Intercept)"]


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in ("sampled", "clustered") for name in R[kind]])
def test_estimates_errors_and_tests_are_those_of_survey(kind, name):
    (key, options), expected = MODELS[name], R[kind][name]
    result = analyse(SAMPLE, key, **options) if kind == "sampled" else analyse(DATA, key, **options, clusters="place")
    findings = result.findings
    for heading in ("estimate", "se"):
        assert cells(findings, "coefficients", heading) == about(expected[heading], 1e-4)
    assert [cells(findings, "anova", key)[1] for key in ("statistic", "df_denominator", "p")] == about(
        expected["group"], 1e-3
    )
    headings = {heading.key for each in findings.tables for heading in each.headings}
    assert not headings & {"aic", "bic", "aic_without", "log_likelihood", "deviance", "partial_eta2", "cooks_d"}


def test_terms_within_an_interaction_are_tested_as_car_does():
    findings = analyse(SAMPLE, "linear", outcome="y", terms=["x", "group", ["x", "group"]]).findings
    assert cells(findings, "anova", "statistic") == about(R["crossed"])


@pytest.mark.parametrize(
    ("key", "options", "said"),
    [
        ("mixed", {"outcome": "y", "random": [{"group": "place"}]}, "cannot honour"),
        ("linear", {"outcome": "y", "terms": ["place"]}, "too few for 30 coefficients"),
        ("linear", {"outcome": "y", "serial": True}, "do not follow each other"),
        ("logistic", {"outcome": "status", "firth": True}, "Turn it off"),
        ("logistic", {"outcome": "status", "clusters": "place"}, "the clusters are set under"),
    ],
)
def test_what_cannot_honour_a_sample_is_refused(key, options, said):
    with pytest.raises(UserError, match=said):
        analyse(SAMPLE, key, **options)


@pytest.mark.parametrize(
    ("place", "options"),
    [
        (0, WHOLE | {"outcome": "drifting", "order_by": "day"}),
        (1, {"outcome": "y", "terms": ["x"]}),
        (2, {"outcome": "drifting", "order_by": "day"}),
    ],
)
def test_errors_for_order_in_time_are_newey_and_wests(place, options):
    fit, expected = analyse(DATA, "linear", serial=True, **options).fit, R["serial"][place]
    assert fit.serial.lag == expected["lag"]
    assert fit.coefficients.each.se == pytest.approx(expected["se"], rel=1e-8)


@pytest.mark.parametrize("name", R["serial_glm"])
def test_counts_and_chances_in_time_have_those_errors_too(name):
    (key, options), expected = MODELS[name], R["serial_glm"][name]
    findings = analyse(DATA, key, **options, serial=True, order_by="day").findings
    assert cells(findings, "coefficients", "se") == about(expected["se"], 1e-5)
    assert cells(findings, "anova", "p") == about(expected["p"], 1e-3)


def test_standardised_coefficients_are_those_of_standardised_columns():
    findings = analyse(DATA, "linear", outcome="y", terms=["x", "group", ["x", "group"], ["x", "x"]]).findings
    assert cells(findings, "coefficients", "standardized") == about(R["standardised"])
