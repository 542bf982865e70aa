"""t tests, tables of counts, proportions and power against R. `make.R` wrote the answers."""

import json
import re
from pathlib import Path

import pytest

from core.task import Task
from tests.support import analyse, table

CASES = json.loads((Path(__file__).parent / "answers.json").read_text())
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["recipe"]["analysis"])


@each_case
def test_numbers(case):
    result = analyse(table(case["data"] or {}), **case["recipe"])
    for key, lines in case["tables"].items():
        ours = result.findings.table(key).as_json()
        for line, cells in lines.items():
            wanted = {name: None if cell is None else pytest.approx(cell, rel=1e-6) for name, cell in cells.items()}
            assert {name: ours[line][name] for name in cells} == wanted, (key, line)
    assert not re.search(r"\b(nan|inf|undefined)\b", result.findings.summary)
    assert all(offer.build(Task()).layers for offer in result.plots)
