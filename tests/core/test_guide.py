"""The guide's rules. Each expected method is the one that a textbook gives for that kind of table."""

import json

import numpy as np
import pytest

from app.cli import main
from core.analysis import FAMILIES, catalogue
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.readers import ReadChoices, read_file
from core.errors import Incomplete, UserError
from core.guide import lacking
from core.guide.profiles import Survey, Use
from core.guide.questions import QUESTIONS
from core.guide.search import Findable, search
from core.project.opening import EXAMPLES, examples, open_project
from core.task import Task
from tests.core.preparation.helpers import data_of, with_steps
from tests.support import project_of, results_of, table

N = 60


def noise(seed, size=N):
    return np.random.default_rng(seed).normal(10, 2, size)


def cycled(*values):
    return [values[i % len(values)] for i in range(N)]


def example(name):
    return read_file(EXAMPLES / f"{name}.csv", ReadChoices(), Task())


def ask(data, key, **given):
    question, survey = QUESTIONS[key], Survey(data, Task())
    return question.suggest(question.revised(question.guess(survey), given, survey), survey)


def findings(data, suggestion):
    return results_of(suggestion.edit("")(project_of(data)))[0].findings


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("PatientID", range(101, 101 + N), Use.LABEL),
        ("X", range(1, N + 1), Use.LABEL),
        ("town", [f"town {i}" for i in range(N)], Use.LABEL),
        ("year", range(1, N + 1), Use.NUMBER),
        ("Subject", np.repeat(np.arange(300, 320), 3), Use.SUBJECT),
        ("patient no", np.repeat(np.arange(20), 3), Use.SUBJECT),
        ("name", cycled(*"abcdefghij"), Use.SUBJECT),
        ("patient age", cycled(31, 45, 52, 60, 38, 71), Use.NUMBER),
        ("body mass index", cycled(21, 25, 22, 30, 28, 27), Use.NUMBER),
        ("smoker", cycled(0, 1), Use.YES_NO),
        ("treatment", cycled(1, 2, 3), Use.CATEGORY),
        ("Month", cycled(5, 6, 7, 8), Use.CATEGORY),
        ("month", cycled(0, 3, 6, 12), Use.NUMBER),
        ("day_of_week", cycled(*range(7)), Use.CATEGORY),
        ("Day", cycled(*range(1, 16)), Use.NUMBER),
        ("dose", cycled(10, 20, 40), Use.NUMBER),
        ("absences", cycled(0, 0, 1, 0, 2, 7), Use.COUNT),
        ("rain (mm)", cycled(0, 0, 1, 0, 2, 7), Use.NUMBER),
        ("same", cycled(4), Use.CONSTANT),
        ("empty", cycled(None), Use.CONSTANT),
    ],
)
def test_what_a_column_is_for(name, cells, role):
    assert Survey(table({name: list(cells)}), Task())[name].use is role


def test_a_date_in_parts_is_not_taken_for_measurements():
    best = ask(example("airquality"), "explain")[0]
    assert set(best.options["terms"]) == {"Temp", "Wind", "Solar.R", "Month"} and best.codes == ("Month",)
    assert ask(example("airquality"), "together")[0].options["columns"] == ("Ozone", "Solar.R", "Wind", "Temp")


def test_a_trial_with_a_column_for_each_week_is_read_as_one_row_a_patient():
    people = {"Patient ID": [f"P{i}" for i in range(N)], "Clinic": cycled(*"abcde"), "Visits": cycled(0, 1, 1, 4)}
    survey = Survey(table({**people, "BP at baseline": noise(1), "BP week 4": noise(2), "BP week 8": noise(3)}), Task())
    assert QUESTIONS["change"].guess(survey).times == ("BP at baseline", "BP week 4", "BP week 8")
    assert QUESTIONS["explain"].guess(survey).outcome == "BP week 8"
    assert QUESTIONS["series"].guess(survey).time != "BP week 4"


def test_months_of_follow_up_stay_a_number():
    data = table({"id": np.repeat(np.arange(15), 4), "month": cycled(1, 2, 3, 4), "y": noise(1)})
    assert ask(data, "change")[0].options["random"] == [{"group": "id", "slopes": ["month"]}]


@pytest.mark.parametrize("key", ["compare", "explain", "change"])
def test_split_plots_get_yates_s_model_and_a_fit_that_is_not_singular(key):
    best = ask(example("oats"), key)[0]
    assert best.options["random"] == [{"group": "block"}, {"group": ["block", "variety"]}]
    assert "warning" not in {notice.level for notice in findings(example("oats"), best).notices}


Y, X, IDS = noise(1), noise(2), list(range(1001, 1001 + N))
VISITS = {"id": np.repeat(np.arange(15), 4), "week": cycled(0, 1, 2, 3), "y": Y + np.repeat(noise(3, 15), 4)}
TWICE = {"id": np.repeat(np.arange(30), 2), "phase": cycled("pre", "post"), "y": Y + np.repeat(noise(3, 30), 2)}
YES = (noise(4) > 10).astype(float)
FALLS = np.random.default_rng(5).poisson(1.2, N)
THREE, TWO = cycled("a", "b", "c"), cycled("p", "q")
WIDE = {"y": Y, **{f"gene{i}": noise(10 + i) for i in range(80)}}


@pytest.mark.parametrize(
    ("columns", "key", "given", "analysis", "options"),
    [
        ({"id": IDS, "y": Y, "arm": TWO}, "compare", {}, "t_test", {"outcome": "y", "group": "arm"}),
        ({"treatment": cycled(1, 2, 3), "mass": Y}, "compare", {}, "one_way", {"group": "treatment"}),
        ({"y": Y, "x": X, "g": THREE}, "compare", {"allow_for": ("x",)}, "anova", {"terms": ["g", "x"]}),
        ({"y": Y, "g": THREE, "h": TWO}, "compare", {"groups": ("g", "h")}, "anova", {"terms": ["g", "h", ["g", "h"]]}),
        ({"cured": YES, "arm": TWO}, "compare", {}, "crosstab", {"rows": "arm", "columns": "cured"}),
        ({"falls": FALLS, "arm": THREE}, "compare", {}, "count_regression", {"means": ["arm"]}),
        (TWICE, "compare", {}, "mixed", {"random": [{"group": "id"}]}),
        ({"id": IDS, "y": Y, "x": X}, "explain", {}, "linear", {"outcome": "y", "terms": ["x"]}),
        ({"y": Y, "weak": X, "strong": Y + X / 9}, "explain", {}, "linear", {"terms": ["strong", "weak"]}),
        ({"x": X, "died": YES}, "explain", {}, "logistic", {"outcome": "died"}),
        ({"x": X, "outcome": cycled(1, 2, 3)}, "compare", {"outcome": "x", "groups": ("outcome",)}, "one_way", {}),
        ({"x": X, "result": THREE}, "explain", {}, "multinomial", {"outcome": "result"}),
        ({"x": X, "rotten": FALLS, "total": cycled(9, 12)}, "explain", {}, "logistic", {"trials": "total"}),
        ({"x": X, "cases": FALLS, "population": Y}, "explain", {}, "count_regression", {"exposure": "population"}),
        ({"visits": FALLS**4, "x": X}, "explain", {}, "count_regression", {"outcome": "visits"}),
        (VISITS, "explain", {}, "mixed", {"terms": ["week"], "random": [{"group": "id", "slopes": ["week"]}]}),
        (WIDE, "explain", {}, "penalized", {"outcome": "y"}),
        ({"y": Y, "x": X, "z": noise(6)}, "predict", {}, "penalized", {"terms": ["x", "z"]}),
        (VISITS, "change", {}, "mixed", {"random": [{"group": "id", "slopes": ["week"]}]}),
        (
            {**VISITS, "arm": np.repeat(["a", "b", "c"], 20).tolist()},
            "change",
            {},
            "mixed",
            {"terms": ["week", "arm", ["week", "arm"]]},
        ),
        (
            dict(zip(("Nr", "Woche", "Gewicht"), VISITS.values(), strict=True)),
            "change",
            {},
            "mixed",
            {"outcome": "Gewicht", "random": [{"group": "Nr", "slopes": ["Woche"]}]},
        ),
        (TWICE, "change", {}, "mixed", {"terms": ["phase"], "random": [{"group": "id"}]}),
        ({"bp_after": X, "bp_before": Y}, "change", {}, "t_test", {"outcome": "bp_after", "paired_with": "bp_before"}),
        ({"pre": Y, "post": X, "arm": TWO}, "change", {}, "anova", {"outcome": "post", "terms": ["arm", "pre"]}),
        ({"school": cycled(*"abcdef"), "pre": Y, "post": X}, "change", {}, "t_test", {"paired_with": "pre"}),
        ({"before": cycled(0, 1), "after": YES}, "change", {}, "crosstab", {"paired": True}),
        ({"id": IDS, "week 1": Y, "week 2": X, "week 3": noise(7)}, "change", {}, "repeated_anova", {}),
        ({"id": IDS, "y": Y, "x": X}, "together", {}, "correlation", {"columns": ["y", "x"]}),
        ({"q1": cycled(1, 3, 5, 4), "q2": cycled(2, 3, 5)}, "together", {}, "correlation", {"method": "spearman"}),
        ({"g": THREE, "h": TWO}, "together", {}, "crosstab", {}),
        ({"y": Y, "g": THREE}, "together", {}, "one_way", {}),
        ({"id": IDS, "y": Y, "g": THREE}, "describe", {"by": "g"}, "describe", {"columns": ["y"], "by": ["g"]}),
        ({"smoker": YES}, "describe", {}, "frequencies", {}),
        ({"id": IDS, "y": Y, "x": X}, "alike", {}, "hierarchical", {"columns": ["y", "x"]}),
        ({"y": noise(1, 300), "x": noise(2, 300)}, "alike", {}, "kmeans", {}),
        ({"year": range(1950, 1950 + N), "rain": Y}, "series", {}, "autoregression", {"time": "year"}),
        ({"y": Y}, "target", {"target": 9.5}, "t_test", {"null_value": 9.5}),
        ({"cured": YES}, "target", {"target": 40}, "proportion", {"level": "1", "null_value": 0.4}),
        ({"g": THREE}, "target", {}, "proportion", {}),
    ],
)
def test_the_best_suits_the_table_and_every_suggestion_runs(columns, key, given, analysis, options):
    data = table({name: list(cells) for name, cells in columns.items()})
    found = ask(data, key, **given)
    recipe = found[0].to_recipe()["analyses"][0]
    assert {name: recipe[name] for name in ("analysis", *options)} == {"analysis": analysis, **options}
    for suggestion in found:
        assert suggestion.reason in findings(data, suggestion).why


def test_a_tally_is_weighed_by_its_counts():
    assert "400 cases" in findings(example("melanoma"), ask(example("melanoma"), "together")[0]).summary
    assert ask(example("housing"), "explain")[0].options["weights"] == "count"


def test_two_times_in_rows_give_the_paired_t_interval():
    wide = example("sleeping_drugs")
    hours = [*wide["drug 1 (hours)"].values, *wide["drug 2 (hours)"].values]
    data = table({"extra": hours, "group": [1] * 10 + [2] * 10, "ID": [*range(10)] * 2})
    best = ask(data, "change")[0]
    # R: t.test(extra ~ group, paired = TRUE) gives 0.7001 to 2.4599.
    assert "(95% CI 0.70 to 2.46)" in findings(data, best).sentences[0]
    assert "Treat “group” as categories" in best.preparation


@pytest.mark.parametrize(("outcome", "analysis"), [({"falls": FALLS}, "count_regression"), ({"died": YES}, "logistic")])
def test_repeated_counts_and_chances_get_errors_that_allow_for_the_unit(outcome, analysis):
    best, averaged, *_ = ask(table({"id": VISITS["id"], "x": X, **outcome}), "explain", outcome=next(iter(outcome)))
    assert (best.analysis, best.options["random"]) == ("mixed", [{"group": "id"}]) and "“id” has 4 rows" in best.reason
    assert (averaged.analysis, averaged.options["clusters"]) == (analysis, "id")


def test_the_guessed_outcome_explains_another_that_is_chosen():
    assert set(ask(example("trees"), "explain", outcome="Volume")[0].options["terms"]) == {"Girth", "Height"}
    assert ask(example("trees"), "explain", outcome="Volume", columns=("Height",))[0].options["terms"] == ("Height",)


def test_no_method_is_both_offered_and_said_to_be_lacking():
    offered = {
        name.strip().casefold() for each in catalogue().values() for name in (each.method, *each.other_names.split(","))
    }
    lacked = {
        name.strip().casefold() for title, others in lacking.METHODS.items() for name in (title, *others.split(","))
    }
    assert not offered & lacked


@pytest.mark.parametrize(
    ("name", "key", "given", "message"),
    [
        ("usarrests", "compare", {"groups": ("State",)}, "State"),
        ("sleepstudy", "series", {"time": "Days"}, "not one series"),
        ("sleepstudy", "explain", {"outcome": "Subject"}, "Choose another outcome"),
        ("sleepstudy", "explain", {"out_of": "Subject"}, "Only a count"),
        ("iris", "together", {"columns": ("species", "sepal width (cm)", "petal width (cm)")}, "Keep two"),
        ("trees", "explain", {"outcome": "girth"}, "Did you mean “Girth”"),
        ("birthweight", "change", {"layout": "rows", "outcome": "weight", "when": "age"}, "On whom"),
    ],
)
def test_what_cannot_be_answered_is_refused_with_a_way_out(name, key, given, message):
    with pytest.raises(UserError, match=message):
        ask(example(name), key, **given)


@pytest.mark.parametrize("cells", [[], [None, None], [1], [1, 1e300, -1e300, 0], ["a", "b", None]])
@pytest.mark.parametrize("key", QUESTIONS)
def test_odd_tables_give_a_suggestion_or_a_sentence(key, cells):
    try:
        assert ask(table({"a": cells, "b": cells[::-1]}), key)
    except UserError as refusal:
        assert str(refusal).endswith(".")


def test_guesses_come_from_the_columns_picked():
    survey = Survey(example("iris"), Task()).among(["petal width (cm)", "species"])
    assert QUESTIONS["compare"].guess(survey).columns_used() == ("petal width (cm)", "species")


# Cohen (1992), table 2, and R's pwr for the rest.
@pytest.mark.parametrize(
    ("given", "n"),
    [
        ({}, 64),
        ({"size": "large"}, 26),
        ({"study": "correlation"}, 85),
        ({"study": "anova", "groups": 4}, 45),
        ({"study": "paired", "size": "known", "difference": 5, "spread": 10}, 34),
        ({"study": "proportions", "size": "known", "share": 0.5, "other_share": 0.75}, 58),
    ],
)
def test_sample_sizes(given, n):
    data = table({})
    assert f" {n} " in findings(data, ask(data, "size", **given)[0]).sentences[0]


def test_numbers_that_were_promised_are_asked_for():
    with pytest.raises(Incomplete, match="Difference that matters"):
        ask(table({}), "size", size="known")


def test_the_command_writes_a_recipe_that_runs(tmp_path, capfd):
    assert main(["ask", "explain", str(EXAMPLES / "birthweight.csv"), "--columns", "age", "sex", "--recipe"]) == 0
    (tmp_path / "asked.json").write_text(capfd.readouterr().out, "utf-8")
    assert main(["run", str(tmp_path / "asked.json"), "--json"]) == 0
    assert "about 121 higher" in json.loads(capfd.readouterr().out)["results"][0]["summary"]
    assert main(["ask", "size", "--study", "paired"]) == 0
    assert "9 times in 10" in capfd.readouterr().out
    assert main(["ask", "alike", str(EXAMPLES / "plants_three.csv")]) == 1
    assert "at least 2 columns" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("anova", "one_way"),
        ("ANVOA", "one_way"),
        ("odds", "logistic"),
        ("logisitc regresion", "logistic"),
        ("before and after", "t_test"),
        ("ttest", "t_test"),
        ("mann whitney", "t_test"),
        ("chi square", "crosstab"),
        ("chisquare", "crosstab"),
        ("corr", "correlation"),
        ("how do I draw a histogram", "plot"),
        ("sample size", "power"),
        ("zzzz", None),
        ("?!", None),
    ],
)
def test_search(typed, key):
    things = [Findable(title=a.menu_text, place=k, keywords=a.other_names) for k, a in catalogue().items()]
    assert [each.place for each in search(typed, things, 1)] == ([key] if key else [])


def test_the_examples_are_finished_and_cover_every_family():
    families = set()
    for each in examples():
        project = open_project(EXAMPLES / each.recipe, Task()).project
        assert project.report.title == each.question and project.report.notes and project.report.source
        assert all(result.findings.sentences for result in results_of(project))
        families |= {entry.analysis.family for entry in project.entries}
    assert len(examples()) >= 12 and families == set(FAMILIES)


@pytest.mark.parametrize("rows", [0, 1, 40, 12_000])
def test_the_survey_counts_what_is_in_use(rows):
    random = np.random.default_rng(rows)
    drawn = {"a": random.poisson(3, rows), "b": random.normal(size=rows), "c": np.arange(rows), "d": np.zeros(rows)}
    columns = [
        Column(name, Kind.NUMBER, np.where(random.random(rows) < 0.2, np.nan, each)) for name, each in drawn.items()
    ]
    data = Dataset.of([*columns, Column("e", Kind.NUMBER, np.arange(rows) - 1.0)]).excluding(np.array([1]))
    survey = Survey(data, Task())
    for column in data.columns:
        values, profile = column.values[data.in_use & ~column.blank], survey[column.name]
        assert profile.filled == len(values)
        assert (profile.use is Use.CONSTANT) == (len(set(values)) < 2)
        if profile.use is not Use.CONSTANT:
            assert (profile.smallest, profile.countable) == (values.min(), column.name != "b")
            assert (profile.use is Use.LABEL) == (column.name == "e")
        if profile.countable:
            assert profile.distinct == len(set(values))


@pytest.mark.parametrize(("ending", "event"), [("died", "yes"), ("censored", "no")])
def test_a_length_of_time_beside_its_ending_gets_a_cox_model(ending, event):
    data = table({"age": noise(1), "days": np.exp(noise(2)).round(2), ending: cycled("no", "yes", "yes")})
    best = ask(data, "explain")[0]
    assert (best.analysis, best.options["time"], best.options["status"]) == ("cox", "days", ending)
    assert best.options.get("event") == event and list(best.options["terms"]) == ["age"]
    assert findings(data, best).table("fit").value("model", "events") == (2 if event == "yes" else 1) * N // 3


def test_a_year_of_the_calendar_is_no_length_of_follow_up():
    data = table({"year": 1950 + np.random.default_rng(1).integers(70, size=N), "status": cycled("open", "shut")})
    assert "cox" not in [each.analysis for each in ask(data, "explain", outcome="status", columns=["year"])]


def test_groups_that_lie_side_by_side_are_compared_as_they_are():
    data = table({"A": Y[:9], "B": [*X[:7], np.nan, np.nan], "C": [*noise(8)[:8], np.nan]})
    best = ask(data, "compare")[0]
    assert (best.analysis, best.options) == ("one_way", {"group_columns": ("A", "B", "C")})
    assert ask(table({"Control": Y, "Drug": X}), "compare")[0].analysis == "t_test"


def test_the_groups_asked_about_lead_a_model_s_answer():
    data = table({"y": Y + 3 * X, "x": X, "arm": TWO})
    assert findings(data, ask(data, "compare", outcome="y", allow_for=("x",))[0]).headline.count("arm") == 1


def test_columns_that_rise_and_fall_together_are_compared_in_pairs():
    # Box, Hunter and Hunter's shoes: t.test(A, B, paired = TRUE)
    worn = {
        "A": [13.2, 8.2, 10.9, 14.3, 10.7, 6.6, 9.5, 10.8, 8.8, 13.3],
        "B": [14.0, 8.8, 11.2, 14.2, 11.8, 6.4, 9.8, 11.3, 9.3, 13.6],
    }
    data = table(worn)
    assert "0.133 to 0.687" in findings(data, ask(data, "compare", group_columns=("A", "B"))[0]).headline
    for apart in ({"A": noise(1), "B": noise(2)}, {"A": np.sort(noise(1)), "B": np.sort(noise(2))}):
        assert "paired_with" not in ask(table(apart), "compare", group_columns=("A", "B"))[0].options


def test_a_balanced_second_factor_is_allowed_for_and_the_headline_answers_the_question():
    arm, feed = np.repeat(["a", "b"], 20), np.tile(["low", "high"], 20)
    data = table({"y": noise(3, 40) + 3 * (arm == "b") + 20 * (feed == "high"), "arm": [*arm], "feed": [*feed]})
    headline = findings(data, ask(data, "compare", outcome="y", groups=("arm",))[0]).headline
    assert "interaction p" in headline and "higher where arm is b" in headline


def test_numbers_that_start_again_in_each_centre_are_not_one_person():
    person = np.repeat(np.arange(40), 3)
    traits = {"age": np.round(4 * noise(4, 40))[person], "arm": [*np.where(noise(5, 40) > 10, "a", "b")[person]]}
    data = table(
        {"centre": [*np.where(person < 20, "north", "south")], "id": person % 20 + 1, **traits, "y": noise(6, 120)}
    )
    assert ask(data, "compare", outcome="y", groups=("arm",))[0].options["random"] == [{"group": ["centre", "id"]}]


def test_a_rank_within_each_group_is_no_unit():
    sizes = np.sort(noise(7, (4, 30)), axis=1).ravel()
    data = table({"kind": [*np.repeat(["a", "b"], 60)], "index": np.tile(np.arange(1, 31), 4), "size": sizes})
    assert ask(data, "compare", outcome="size", groups=("kind",))[0].analysis == "t_test"


def test_a_status_goes_with_the_time_and_not_with_its_neighbour():
    random = np.random.default_rng(8)
    cells = {"nodes": random.geometric(0.2, 80), "status": random.integers(0, 2, 80), "arm": ["a", "b"] * 40}
    data = table({**cells, "time": random.exponential(500, 80)})
    assert ask(data, "compare", outcome="time", groups=("arm",))[0].analysis == "kaplan_meier"


def test_deaths_out_of_the_same_number_in_every_row_are_shares():
    data = table({"dose": np.arange(24.0) / 7, "deaths": np.arange(24) * 3 // 4, "N": [20] * 24})
    assert ask(data, "explain", outcome="deaths", columns=("dose",))[0].options["trials"] == "N"


def test_columns_that_matter_only_together_are_not_called_idle():
    x = noise(9)
    data = table({"a": x + noise(10) / 100, "b": x + noise(11) / 100, "y": x + noise(12) / 2})
    found = findings(data, ask(data, "explain", outcome="y", columns=("a", "b"))[0])
    assert found.headline.startswith("The 2 columns matter together (p < 0.001)")


def field_trial():
    random, rows = np.random.default_rng(5), np.arange(240)
    fruits = random.poisson(np.exp(1 + rows % 2 + random.normal(0, 0.5, 20)[rows // 12]))
    feed, cut = (np.array(levels)[rows // step % 2].tolist() for levels, step in ((["a", "b"], 1), (["no", "yes"], 2)))
    return {"plot": [f"p{row // 12}" for row in rows], "feed": feed, "cut": cut, "Total fruits (n)": fruits}


def test_a_factorial_with_counts_in_plots_keeps_its_family_and_its_interaction():
    data = table(field_trial())
    best = ask(data, "compare", groups=("feed", "cut"), subject="plot")[0]
    assert (best.analysis, best.options["family"]) == ("mixed", "negative_binomial")
    assert best.options["outcome"] == "Total fruits (n)" and ("feed", "cut") in best.options["terms"]
    assert " n " not in findings(data, best).summary


def test_small_whole_numbers_in_groups_can_be_treated_as_counts():
    columns = field_trial()
    columns["height (cm)"] = columns.pop("Total fruits (n)")
    found = ask(table(columns), "compare", outcome="height (cm)", groups=("feed",), subject="plot")
    assert [each.options.get("family") for each in (found[0], found[-1])] == [None, "negative_binomial"]


def test_a_computed_outcome_is_not_explained_by_its_own_parts():
    project = project_of(table({"a": noise(1), "b": noise(2), "age": noise(3)}))
    project = with_steps(project, {"step": "formula", "name": "score", "formula": "a + b"})
    survey = Survey(data_of(project), Task())
    assert QUESTIONS["explain"].guess(survey.about("score")).columns == ("age",)
    assert "score" not in QUESTIONS["explain"].guess(survey.about("a")).columns


def test_a_good_or_bad_status_is_no_censoring_and_a_numbering_is_no_predictor():
    random = np.random.default_rng(6)
    columns = {"Applicant no": random.permutation(900)[:N] + 1000, "Status": cycled("good", "bad", "good")}
    data = table(columns | {"Seniority": random.exponential(8, N).round(), "income": noise(1)})
    best = ask(data, "predict", outcome="Status")[0]
    assert (best.analysis, best.options["terms"]) == ("penalized", ("Seniority", "income"))


def test_a_trial_can_be_compared_after_baseline_and_the_arms_then_lead():
    level, arm = noise(0), cycled("Drug", "Placebo")
    visits = {f"week {week}": level + noise(week + 1) - 3 * (week > 0) * (np.array(arm) == "Drug") for week in range(4)}
    data = table({"arm": arm, **visits})
    trial = ask(data, "change")[1]
    assert trial.options["covariates"] == ("week 0",) and len(trial.options["occasions"]) == 3
    found = findings(data, trial)
    assert "higher where arm is Placebo" in found.headline
    pairs = next(each for each in found.tables if each.key == "comparisons")
    assert "adjusted" not in " ".join(heading.label for heading in pairs.headings)
