"""Files as people really keep them, and the answers that they must not get."""

import numpy as np
import pytest

from core.data.blank_codes import blank_code_in
from core.data.cells.answers import in_order_of_meaning
from core.data.design_roles import roles_of
from core.data.readers.capitals import with_capitals_merged
from core.errors import UserError
from core.guide.profiles import Survey
from core.guide.questions import QUESTIONS
from core.steps.base import step_from_recipe
from core.task import Task
from tests.core.data.tables import read
from tests.core.preparation.helpers import data_of, with_steps
from tests.support import analyse, project_of, raised, remedied, results_of, table

RANDOM = np.random.default_rng(3)
RATINGS = [1, 2, 3, 4, 5] * 8


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ([*RATINGS, 99], 99),
        ([*RATINGS, 98, 99], 99),
        ([*RATINGS, 9, 9, 9], 9),
        ([*range(2000), -99], -99),
        ([*range(-20, 20), -999], -999),
        ([*range(20, 100)], None),
        ([*range(-99, 100)], None),
        ([*range(20, 90), 99], None),
        ([*range(30), -9], None),
        ([0, 1, 2, 3] * 9 + [9, 9, 9], None),
        ([92, 95, 99] * 9, None),
        ([np.nan] * 20, None),
    ],
)
def test_a_code_for_a_blank_is_told_from_a_value(values, code):
    assert blank_code_in(np.array(values, float)) == code


def coded():
    columns = {"a": [*RATINGS, 99, 3], "b": [*RATINGS, 3, 99], "age": [*range(58, 100)]}
    return project_of(table(columns), {"analysis": "describe", "columns": ["a", "age"]})


def test_a_code_withholds_the_answer_and_one_click_blanks_it_wherever_it_stands_out():
    result = results_of(project := coded())[0]
    notice = raised(result)["ignores_blank_code"]
    assert result.findings.headline.startswith("No answer yet")
    mended = remedied(project, notice, notice.remedies[0])
    assert mended.first.steps[0].columns == ("a", "b")
    summary = results_of(mended)[0].findings.table("summary")
    assert (summary.value("a", "mean"), summary.value("age", "mean")) == (3, 78.5)


def test_a_code_can_be_a_real_value():
    notice = raised(results_of(project := coded())[0])["ignores_blank_code"]
    result = results_of(remedied(project, notice, notice.remedies[1]))[0]
    assert "ignores_blank_code" not in raised(result)
    assert result.findings.table("summary").value("a", "mean") == pytest.approx(222 / 42)


def trial():
    """After baseline, each score is the baseline plus 2 for the drug, and noise that is the same in both arms."""
    start, noise = np.tile(RANDOM.normal(20, 3, 12), 2), np.tile(RANDOM.normal(size=(12, 3)), (2, 1))
    scores = start[:, None] + np.c_[np.zeros(24), noise + np.repeat([0, 2], 12)[:, None]]
    return table(
        {
            "patient": np.repeat(np.arange(1, 25), 4),
            "arm": np.repeat(["control", "drug"], 48).tolist(),
            "age": np.repeat(RANDOM.integers(30, 70, 24), 4),
            "week": np.tile([0, 4, 8, 12], 24),
            "score": scores.ravel(),
        }
    )


def test_table_one_counts_patients_and_not_visits():
    project = project_of(trial(), {"analysis": "table_one", "columns": ["age"], "group": "arm"})
    notice = raised(results_of(project)[0])["ignores_order"]
    printed = results_of(remedied(project, notice, notice.remedies[0]))[0].findings.table("characteristics")
    assert printed.headings[0].label == "control (n = 12)"


def test_comparing_the_arms_of_a_trial_does_not_count_the_baseline_as_treated():
    data, question = trial(), QUESTIONS["compare"]
    answers = question.answers(outcome="score", groups=("arm",), subject="patient")
    project = project_of(data)
    project = question.suggest(answers, Survey(data, Task()))[0].edit(project.first.id)(project)
    visits = results_of(project)[0].findings.table("visits")
    assert [visits.value(f"week {week}|drug", "estimate") for week in (4, 8, 12)] == pytest.approx([2, 2, 2])


@pytest.mark.parametrize("name", ["Follow-up (months)", "Follow up", "OS (days)"])
def test_a_time_to_death_is_seen_under_its_usual_headings(name):
    columns = {name: RANDOM.uniform(20, 60, 40), "Age (years)": RANDOM.uniform(40, 80, 40)}
    (role,) = roles_of(table(columns | {"Status": RANDOM.choice(["Alive", "Dead"], 40).tolist()}))
    assert (role.role, role.of, role.event) == ("status", name, "Dead")


def test_joined_words_merge_but_genotypes_do_not():
    data = table({"bait": ["HamPickles", "HamPickles", "hampickles", "Jam"], "gene": ["AaBb", "AaBb", "aabb", "x"]})
    (bait, gene), _ = with_capitals_merged(data.columns, data.columns)
    assert (bait.levels, len(gene.levels)) == (("HamPickles", "Jam"), 3)


def test_a_range_or_a_count_in_a_heading_is_no_unit():
    data = table({"Ideology (1-5)": [1, 2], "Ants (no. per plot)": [3, 4], "Dose (mg/kg)": [1, 2]})
    assert [each.noun_and_unit for each in data.columns] == [("Ideology", ""), ("Ants", ""), ("Dose", "mg/kg")]


def test_an_average_says_where_the_other_columns_are_held():
    columns = {"n": [8, 10, 4, 5, 20, 18, 9, 12, 7], "bait": [*"aabbaabba"], "block": [*"xxxxyyyyx"]}
    findings = analyse(table(columns), "count_regression", outcome="n", terms=["bait", "block"]).findings
    assert "ith bait at a, the average n" in " ".join([findings.summary, *findings.detail])


def test_table_one_points_out_a_slip():
    result = analyse(table({"age": [*range(30, 60), 450]}), "table_one", columns=["age"])
    assert raised(result)["outlier"].row_ids.tolist() == [31]


def test_an_outcome_is_carried_only_to_a_question_that_it_suits():
    survey = Survey(table({"y": RANDOM.normal(size=30), "x": RANDOM.normal(size=30), "g": [*"abc"] * 10}), Task())
    assert QUESTIONS["explain"].guess_about("x", survey).outcome == "x"
    assert QUESTIONS["curve"].guess_about("g", survey).outcome != "g"


def test_blanking_a_code_reaches_a_column_computed_earlier():
    steps = [step_from_recipe({"step": "formula", "name": "double", "formula": "2 * a"})]
    both = ({"analysis": "describe", "columns": [name]} for name in ("a", "double"))
    project = project_of(table({"a": [*RATINGS, 99]}), *both, steps=steps)
    notice = raised(results_of(project)[0])["ignores_blank_code"]
    assert (
        results_of(remedied(project, notice, notice.remedies[0]))[1].findings.table("summary").value("double", "mean")
        == 6
    )


def test_curves_of_one_dose_each_cannot_be_fitted():
    data = table({"x": [3] * 4 + [4] * 4, "y": [1, 4, 2, 6, 3, 8, 5, 9], "g": [*"aaaabbbb"]})
    with pytest.raises(UserError, match="too few values of “x”"):
        analyse(data, "curve", outcome="y", x="x", group="g")


def test_a_reference_level_with_no_events_does_not_hide_the_test():
    data = table({"moths": [0] * 6 + [3, 5, 4, 6, 2, 4] + [12, 15, 9, 11, 14, 10], "site": np.repeat([*"abc"], 6)})
    headline = analyse(data, "count_regression", outcome="moths", terms=["site"], means=["site"]).findings.headline
    assert "differs with site (p < 0.001)" in headline


def test_an_interaction_says_whose_yes_it_means():
    drug, diet = np.tile(["No", "Yes"], 8), np.repeat(["No", "Yes"], 8)
    gain = 30.0 * ((drug == "Yes") & (diet == "Yes")) + np.arange(16) % 3
    data = table({"gain": gain, "drug": drug, "diet": diet})
    terms = ["drug", "diet", ["drug", "diet"]]
    headline = analyse(data, "linear", outcome="gain", terms=terms, of_interest="drug").findings.headline
    assert "where diet is Yes" in headline and "where diet is No" in headline


def test_a_scores_own_items_are_neither_its_grouping_nor_its_predictors():
    random = np.random.default_rng(5)
    answers = {name: random.choice([*"pqrstu"], 300) for name in ("one", "two")}
    codes = {level: str(place) for place, level in enumerate("pqrstu")}
    project = with_steps(
        project_of(
            table(answers | {"age": random.normal(size=300)}), {"analysis": "linear", "outcome": "s", "terms": ["age"]}
        ),
        {"step": "recode_columns", "columns": ["one", "two"], "values": codes},
        {"step": "across", "columns": ["one recoded", "two recoded"], "name": "s"},
    )
    assert "grouped" not in raised(results_of(project)[0])
    assert QUESTIONS["explain"].guess(Survey(data_of(project), Task()).about("s")).columns == ("age",)


def test_inaccurate_is_the_other_end_of_accurate():
    points = ["Very inaccurate", "Slightly inaccurate", "Slightly accurate", "Very accurate"]
    assert in_order_of_meaning(sorted(points)) == points
    assert in_order_of_meaning(["Very important", "Unimportant", "Important"])[0] == "Unimportant"


def test_a_first_small_letter_and_a_total_over_lost_plots(tmp_path):
    lines = [f"{plot};{spray};{plot}" for plot, spray in enumerate(["Spray A", "Spray B"] * 9 + ["spray A"], 1)]
    (path := tmp_path / "a.csv").write_text("\n".join(["plot;spray;worms", *lines, "20;Spray B;lost", "Total;;190"]))
    data = read(path)
    assert data["spray"].levels == ("Spray A", "Spray B") and len(data) == 20


def test_counts_in_blocks_are_offered_a_mixed_model():
    random = np.random.default_rng(2)
    block = np.repeat(np.arange(1, 13), 6)
    worms = random.poisson(np.exp(2 + random.normal(0, 0.5, 13)[block]))
    columns = {"block": block, "spray": [*"abcdef"] * 12, "worms": worms}
    counts = {"analysis": "count_regression", "outcome": "worms", "terms": ["spray"], "means": ["spray"]}
    project = project_of(table(columns), counts)
    notice = raised(results_of(project)[0])["ignores_unit"]
    (result,) = results_of(remedied(project, notice, notice.remedies[0]))
    assert result.findings.table("variances").row_labels[0].startswith("block")
