"""Exported scripts, run as they are, print our numbers."""

import importlib
from pathlib import Path

import pandas as pd
import pytest

from core.analysis import catalogue
from core.export.scripts.writing import analysis_script
from core.project.engine import Engine
from core.task import Task
from tests.scripts.awkward import made_awkward
from tests.scripts.case import Case, sample
from tests.scripts.printed import is_in_row, stands_for
from tests.scripts.running import R_PREFIX
from tests.support import project_of, table

CASES = {
    f"{file.stem}-{name}": case
    for file in sorted(Path(__file__).with_name("cases").glob("*.py"))
    for name, case in importlib.import_module(f"tests.scripts.cases.{file.stem}").CASES.items()
}
# Every analysis's first case, and any other whose name asks for it.
AWKWARD = {case.recipe["analysis"]: name for name, case in reversed(CASES.items())}.values()
AWKWARD = sorted({*AWKWARD, *(name for name in CASES if name.endswith("names"))})


def check(case, project, run, language, by_label=True):
    engine, entry = Engine(), project.entries[-1]
    findings = engine.analyse(project, entry, engine.prepare(project, Task()), Task()).findings
    outcome, absent = run(analysis_script(engine, project, entry, Task())), []
    for where, headings in [*case.both.items(), *(case.r_only if language == "r" else case.python_only).items()]:
        key, _, row = where.partition("/")
        table = findings.table(key).as_json()
        lines = {row: table[row]} if row else table
        for heading in [each.key for each in findings.table(key).headings] if headings == "*" else headings.split():
            values = {name: line[heading] for name, line in lines.items() if isinstance(line[heading], int | float)}
            assert values, f"We have no {heading} in {where}"
            is_p = heading in ("p", "p_adjusted") or heading.endswith("_p")
            # Where a difference is taken the other way round, the ends of its interval change places.
            labels = ("ci_low", "ci_high") if heading.startswith("ci_") and not case.signs else (heading,)
            for name, value in values.items():
                found = outcome.shows(value, case.tolerance, case.signs, is_p)
                if by_label:
                    found = [each for each in found if any(stands_for(each, label) for label in labels)]
                    found = [each for each in found if key != "coefficients" or is_in_row(each, name)]
                absent += [(where, name, heading, value)] * (not found)
    assert not absent, f"{absent[:6]} not in:\n{outcome.printed}"
    if language == "python" and case.r_only.keys() - case.both.keys():
        assert "R script" in outcome.text


@pytest.mark.parametrize("name", CASES)
def test_the_script_prints_our_numbers(name, run, language):
    case = CASES[name]
    check(case, project_of(sample(), *case.before, case.recipe, exclude=[4]), run, language)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_names_and_levels_stay_text(name, run, language):
    case = CASES[name]
    check(case, made_awkward(project_of(sample(), *case.before, case.recipe)), run, language, by_label=False)


@pytest.mark.skipif(not R_PREFIX, reason="Part of .ci/scripts")
def test_every_analysis_has_a_case():
    assert {case.recipe["analysis"] for case in CASES.values()} == set(catalogue())


def test_a_group_with_no_spread_gets_the_same_test_in_the_script(run, language):
    data = table({"y": [3, 3, 3, 4, 6, 5.5, 9, 7, 12], "group": [*"aaabbbccc"]})
    recipe = {"analysis": "one_way", "outcome": "y", "group": "group"}
    case = Case(recipe, {"tests/fisher": "statistic p", "comparisons": "p_adjusted"})
    check(case, project_of(data, recipe), run, language)


@pytest.mark.parametrize(
    ("options", "tables"),
    [
        ({}, {"parameters": "estimate se"}),
        ({"weighting": "mean"}, {"parameters": "estimate se"}),
        ({"runs": "run"}, {"parameters": "estimate ci_low ci_high", "differences": "estimate p"}),
    ],
)
def test_curves_share_their_control_in_the_script(options, tables, run, language):
    frame = pd.read_csv(Path(__file__).parents[1] / "reference" / "studies" / "galium.csv")
    data = table(frame.drop(columns=[] if "runs" in options else ["run"]).to_dict("list"))
    recipe = {"analysis": "curve", "outcome": "drymatter", "x": "dose", "group": "treatment", **options}
    check(Case(recipe, tables, tolerance=2e-3), project_of(data, recipe), run, language)
