"""Mantel-Haenszel, margins and Dunnett's test, against R and published values."""

import pandas as pd
import pytest

from tests.support import analyse, raised, table

# R's UCBAdmissions, by department: men admitted and rejected, then women.
ADMISSIONS = [
    (512, 313, 89, 19),
    (353, 207, 17, 8),
    (120, 205, 202, 391),
    (138, 279, 131, 244),
    (53, 138, 94, 299),
    (22, 351, 24, 317),
]


def tallies(*strata):
    cells = [
        (str(at), "mmww"[place], "ynyn"[place], n) for at, each in enumerate(strata) for place, n in enumerate(each)
    ]
    return table(pd.DataFrame(cells, columns=["stratum", "sex", "admitted", "n"]).to_dict("list"))


def test_mantel_haenszel():
    options = {"rows": "sex", "columns": "admitted", "count": "n", "strata": ["stratum"], "reference": "w"}
    result = analyse(tallies(*ADMISSIONS), "crosstab", **options)
    pooled, tests = (result.findings.table(key).as_json() for key in ("pooled", "stratified_tests"))
    # mantelhaen.test(correct = FALSE), and metafor::rma.mh for the rest.
    assert list(pooled["odds_ratio"].values()) == pytest.approx([0.9046968, 0.7719074, 1.0603298], 1e-6)
    assert list(pooled["relative_risk"].values()) == pytest.approx([0.944905, 0.8664522, 1.030461], 1e-5)
    assert [row["statistic"] for row in tests.values()] == pytest.approx([1.5246, 18.8255], 1e-4)
    assert raised(result)["unequal_ratios"].level == "warning"


@pytest.mark.parametrize(("margin", "verdict"), [(0.34, "is shown"), (0.33, "is not shown"), (0.05, "is ruled out")])
def test_two_shares_against_a_margin(margin, verdict):
    # Newcombe (1998), example (a): 56/70 − 48/80 has the interval 0.0524 to 0.3339.
    options = {"rows": "sex", "columns": "admitted", "count": "n", "claim": "not_higher", "margin": margin}
    findings = analyse(tallies((48, 32, 56, 14)), "crosstab", **options).findings
    found = findings.table("margin").as_json()["not_higher"]
    assert (found["ci_low"], found["ci_high"]) == pytest.approx((5.24, 33.39), abs=0.005)
    assert findings.headline.startswith(f"Non-inferiority {verdict}") and (found["p"] < 0.025) == (margin > 0.3339)
