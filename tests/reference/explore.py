"""What the tests of the exploring analyses share."""

import json
from pathlib import Path

import pandas as pd
import pytest

from core.project.opening import EXAMPLES
from tests.support import table

R = json.loads(Path(__file__).with_name("explore.json").read_text())
AIR = pd.read_csv(EXAMPLES / "airquality.csv").astype({"Month": str})


def table_of(frame):
    return table({name: frame[name].tolist() for name in frame})


def assert_matches(shown, expected):
    lines = shown.as_json()
    assert set(lines) == set(expected)
    for key, cells in expected.items():
        assert {name: lines[key][name] for name in cells} == pytest.approx(cells, rel=1e-9, abs=0), key


def column_of(result, table_key, heading):
    return [line[heading] for line in result.findings.table(table_key).as_json().values()]
