"""Generalized linear models against R (glm.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.project.opening import EXAMPLES
from core.stats.glm import submodels
from core.stats.linear import blocks
from tests.support import about, analyse, table

CASES = json.loads(Path(__file__).with_name("glm.json").read_text())


def air():
    frame = pd.read_csv(EXAMPLES / "airquality.csv").dropna(subset="Ozone").reset_index(drop=True)
    sky = np.array(list("abc"))[np.digitize(frame.Temp + frame.Day, [88, 100], right=True)]
    return frame.assign(
        Month=frame.Month.astype(str), Smog=1 * (frame.Ozone > 40), Tries=frame.Ozone + frame.Temp, Sky=sky
    ).assign(Odd=(frame.Day % 2).astype(str), Third=(frame.Temp % 3).astype(str))


@pytest.fixture(params=["together", "one by one, in many blocks"])
def route(request, monkeypatch):
    if request.param != "together":
        monkeypatch.setattr(submodels, "_MOST_PASSES", 0)
        monkeypatch.setattr(blocks, "_CELLS_A_BLOCK", 300)


@pytest.mark.parametrize("name", CASES)
def test_against_r(name, route):
    findings = analyse(table(air().to_dict("list")), "glm", **CASES[name]["options"]).findings
    for key, expected in CASES[name]["tables"].items():
        lines = list(findings.table(key).as_json().values())
        for heading, values in expected.items():
            assert [line[heading] for line in lines[: len(values)]] == about(values, 2e-5, 1e-9), (key, heading)
