import json

import numpy as np
import pytest

from core.analysis import catalogue
from core.errors import UserError
from core.export.report.json_line import json_line
from core.project.headless import run_file
from core.project.recipe import entry_from_recipe, entry_to_recipe
from core.task import Task
from tests.support import BIRTHWEIGHT, analyse, raised, results_of, sample_project, table

LINES = {"g": [*"aaaabbbbc", None], "x": [1, 2, 3, 4] * 2 + [1, 1], "y": [2, 4, 5, 9, 9, 6, 4, 1, 0, 0]}
MODEL = {"outcome": "y", "terms": ["x"]}


def test_each_group_gets_its_own_numbers_plots_and_saved_values():
    result = analyse(table(LINES), "linear", for_each=["g"], **MODEL)
    coefficients = result.findings.table("coefficients")
    assert [coefficients.value(f"{group}|x", "estimate") for group in "ab"] == pytest.approx([2.2, -2.6])
    assert [sentence[:10] for sentence in result.findings.sentences] == ["For g = a:", "For g = b:"]
    assert "For g = c" in raised(result)["group_failed"].text and raised(result)["rows_dropped"].row_ids == [10]
    fitted = result.columns[0].build().values
    assert fitted[:8] == pytest.approx([1.7, 3.9, 6.1, 8.3, 8.9, 6.3, 3.7, 1.1]) and np.isnan(fitted[8:]).all()
    assert [offer.key[:2] for offer in result.plots[:2]] == ["a|", "b|"]


def test_a_filter_for_one_analysis_is_applied_and_disclosed():
    result = analyse(table(LINES), "linear", filter=[{"column": "g", "values": ["b"]}], **MODEL)
    assert result.findings.table("coefficients").value("x", "estimate") == pytest.approx(-2.6)
    assert "4 of 10 rows" in result.findings.summary and "“g” is b" in result.findings.summary


def test_too_many_groups_are_refused():
    with pytest.raises(UserError, match=r"101 groups.*at most 100"):
        analyse(table({"g": range(101), "x": range(101), "y": range(101)}), "linear", for_each="g", **MODEL)


@pytest.mark.parametrize("analysis", [a for a in catalogue().values() if a.needs_data], ids=lambda a: a.key)
def test_every_analysis_gives_a_group_what_it_gives_those_rows_alone(analysis):
    random, rows = np.random.default_rng(3), 120
    columns = {name: random.uniform(1, 9, rows).tolist() for name in "xyz"}
    columns |= {"count": random.poisson(4, rows).tolist(), "site": ["near"] * 60 + ["far"] * 60}
    columns["visits"] = [each * (row % 5 > 1) for row, each in enumerate(columns["count"])]
    columns |= {"group": ["a", "b", "c"] * 40, "arm": ["p", "q"] * 60}
    recipe = {"analysis": analysis.key, **analysis.sample}
    grouped = results_of(sample_project(table(columns), recipe | {"for_each": ["site"]}))[0]
    alone = results_of(sample_project(table({name: cells[:60] for name, cells in columns.items()}), recipe))[0]
    if analysis.key == "validation":  # It scores one model in each group, and refits none.
        near = {"filter": [{"column": "site", "values": ["near"]}]}
        alone = results_of(sample_project(table(columns), recipe | near))[0]
    for each in alone.findings.tables:
        for row, cells in each.as_json().items():
            assert grouped.groups["near"].table(each.key).as_json()[row] == pytest.approx(cells)
        assert grouped.findings.table(each.key).as_text()
    plots = {offer.key: offer for offer in grouped.plots}
    for offer in alone.plots:
        assert len(plots[f"near|{offer.key}"].build(Task()).all_layers) == len(offer.build(Task()).all_layers)
    assert all(len(offer.build()) == rows for offer in grouped.columns)


def test_json_has_the_groups_together_and_apart(tmp_path):
    analysis = {"analysis": "linear", "outcome": "weight", "terms": ["age"], "for_each": "sex"}
    (tmp_path / "r.json").write_text(json.dumps({"data": str(BIRTHWEIGHT), "analyses": [analysis]}))
    result = json.loads(json_line(run_file(tmp_path / "r.json")))["results"][0]
    # R: lm(weight ~ age, subset = sex == "Female")
    assert result["tables"]["coefficients"]["Female|age"]["estimate"] == pytest.approx(130.4)
    assert result["groups"]["Female"]["tables"]["coefficients"]["age"]["estimate"] == pytest.approx(130.4)
    entry = entry_from_recipe(analysis)
    assert entry_from_recipe(json.loads(json.dumps(entry_to_recipe(entry)))) == entry


def test_many_groups_are_all_in_the_tables_but_not_all_in_words():
    columns = {"g": [g for g in range(15) for _ in range(4)], "x": [1, 2, 3, 4] * 15, "y": [2, 4, 5, 9] * 15}
    findings = analyse(table(columns), "linear", for_each="g", **MODEL).findings
    assert len(findings.summary.split()) < 160 and "under More detail" in findings.sentences[-1]
    told = " ".join((*findings.sentences, *findings.detail))
    assert "For g = 11:" in told and "For g = 12:" not in told and "3 more groups" in told
    assert findings.table("coefficients").value("14|x", "estimate") == pytest.approx(2.2)
