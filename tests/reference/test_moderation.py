"""Centred coefficients and the Johnson-Neyman range; and variances with any link."""

import pandas as pd
import pytest

from core.project.opening import EXAMPLES
from tests.support import analyse, table

AIR = table(
    pd.read_csv(EXAMPLES / "airquality.csv")
    .iloc[:, :4]
    .set_axis(["Ozone", "Sun", "Wind", "Temp"], axis=1)
    .to_dict("list")
)


def test_moderation():
    findings = analyse(AIR, "linear", outcome="Ozone", terms=["Wind", "Temp", ["Wind", "Temp"]]).findings
    # lm(Ozone ~ I(Wind - 9.862069) * I(Temp - 77.87069), airquality)
    wind = findings.table("centred").as_json()["Wind"]
    assert (wind["estimate"], wind["se"]) == pytest.approx((-3.1011940, 0.62037218), 1e-5)
    # The root of (b1 + b3 w)² = t² (v11 + 2 w v13 + w² v33), from that model.
    assert findings.table("johnson_neyman").value("Wind|Temp|1", "until") == pytest.approx(70.49176, 1e-6)


@pytest.mark.parametrize(
    ("family", "link", "expected"),
    [
        ("quasi_poisson", "logit", (-0.067815158, 0.010902578)),
        ("gaussian", "logit", (-0.068559326, 0.011091542)),
        ("gamma", "probit", (-0.039465625, 0.0062940996)),
        ("quasi_binomial", "sqrt", (-0.0070681628, 0.0010968604)),
        ("inverse_gaussian", "cloglog", (-0.035715329, 0.0057015108)),
    ],
)
def test_any_link_goes_with_any_variance(family, link, expected):
    """glm(I(Temp / 100) ~ Wind, quasi(link, variance), airquality): the slope and its error."""
    data = table({"y": AIR["Temp"].values / 100, "x": AIR["Wind"].values})
    found = analyse(data, "glm", outcome="y", terms=["x"], family=family, link=link).findings.table("coefficients")
    assert (found.value("x", "estimate"), found.value("x", "se")) == pytest.approx(expected, 1e-5)
