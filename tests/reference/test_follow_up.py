"""Median follow-up against R's `survfit(Surv(time, censored) ~ 1)`, and what the curves are called."""

import pytest

from core.data.readers import ReadChoices, read_file
from core.export.report.methods import about_analysis
from core.project.opening import EXAMPLES
from core.task import Task
from tests.support import analyse, project_of, results_of, table

BOTH = pytest.mark.parametrize("recipe", [{"analysis": "kaplan_meier"}, {"analysis": "cox", "terms": ["age"]}])


def followed(status, name="status"):
    return table({"time": range(1, 11), name: status, "age": [3, 1, 4, 1, 5, 9, 2, 6, 5, 3]})


@BOTH
def test_median_follow_up_is_under_the_table_and_in_the_methods(recipe):
    lung = read_file(EXAMPLES / "lung.csv", ReadChoices(), Task())
    project = project_of(lung, recipe | {"time": "time (days)", "status": "status", "event": "died"})
    (result,), told = results_of(project), "Median follow-up was 588 days"
    assert told in result.findings.tables[0].note
    assert told in about_analysis(project, project.entries[0], result).spans[1].text


@BOTH
def test_a_competing_event_is_not_the_end_of_planned_follow_up(recipe):
    data = followed(["other"] * 3 + ["relapse", "alive", "relapse", "alive", "relapse", "alive", "alive"])
    note = analyse(data, **recipe, time="time", status="status", event="relapse").findings.tables[0].note
    # 5/6 at 5, 5/8 at 7 and 5/16 at 9. With the others as censored too, it would be 7.
    assert "Median follow-up was 9 " in note


@BOTH
@pytest.mark.parametrize(("name", "noun"), [("Died", "survival"), ("Relapse or death", "event-free")])
def test_only_a_curve_of_deaths_is_of_survival(recipe, name, noun):
    result = analyse(followed([1, 0, 1, 1, 0, 1, 1, 1, 1, 1], name), **recipe, time="time", status=name)
    assert f"{noun} probability" in result.plots[0].build(Task()).y.label.lower()
    assert "follow-up was" not in result.findings.tables[0].note


def test_a_median_that_is_not_reached_says_so_and_is_still_no_number():
    medians = analyse(followed([1] + [0] * 9), "kaplan_meier", time="time", status="status").findings.table("medians")
    assert medians.as_text()[1][-3:] == ["NR"] * 3 and medians.value("all", "median") is None
