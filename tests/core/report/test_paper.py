"""Tables and methods as a journal wants them. The numbers are R's."""

import numpy as np
import pytest

from core.data.readers import ReadChoices, read_file
from core.export.report.document import Grid, plain
from core.export.report.exhibits import grid_of
from core.export.report.methods import about_analysis
from core.export.report.style import Style
from core.export.report.text import result_sentence
from core.project import tried
from core.project.opening import EXAMPLES, open_project
from core.project.report_plan import AnalysisItem
from core.steps.base import step_from_recipe
from core.task import Task
from tests.core.report.test_composing import MODEL, all_text, births, composed
from tests.support import project_of, results_of, table


def first_table(project, **plan):
    grid = next(block for block in composed(project, **plan).report.blocks if isinstance(block, Grid))
    return grid, [dict(zip(map(plain, grid.headings), line, strict=True)) for line in grid.lines]


def example(name):
    return open_project(EXAMPLES / f"{name}.json", Task()).project


def test_a_t_test_has_its_means_and_sds():
    # t.test(extra ~ group, sleep, paired = TRUE)
    _, (line,) = first_table(example("sleeping_drugs"))
    assert [line[key] for key in ("drug 2, mean (SD)", "95% CI", "t", "df", "p")] == [
        *("2.33 (2.00)", "[0.70, 2.46]", "4.06", "9", ".003")
    ]


def test_correlations_are_a_triangle_without_first_zeros():
    # cor(LifeCycleSavings)
    _, lines = first_table(example("savings"))
    assert [lines[2][key] for key in ("M", "SD", "2", "3", "4")] == ["2.29", "1.29", "−.91***", "—", ""]


def test_medical_style_joins_an_estimate_to_its_interval():
    _, lines = first_table(births(), table_style="medical")
    assert (lines[2]["Estimate (95% CI)"], lines[2]["P value"]) == ("163.0 (11.6 to 314.5)", "0.04")


def test_a_table_is_reworded_without_changing_its_numbers():
    look = {"title": "Effects", "decimals": 0, "hidden": ["se", "ci_low"], "labels": {"age": "Age, weeks"}}
    grid, lines = first_table(births({**MODEL, "table_looks": {"coefficients": look}}))
    assert grid.title == "Effects" and not {"SE", "95% CI"} & set(lines[1])
    assert (lines[1]["Term"], lines[1]["Estimate"], lines[1]["p"]) == ("Age, weeks", "121", "< .001")


def test_a_vast_ratio_and_a_tiny_intercept_stay_readable():
    # exp(coef(glm(cbind(killed, beetles - killed) ~ log_dose, binomial)))
    assert first_table(example("beetles"))[1][1]["Odds ratio"] == "7.65e+14"
    lines = first_table(example("default"))[1]
    assert lines[2]["Odds ratio"] == "0.49"


def test_like_steps_are_told_in_one_clause():
    names = [f"q{n}" for n in range(25)]
    steps = [step_from_recipe({"step": "set_column", "column": name, "kind": "category"}) for name in names]
    project = project_of(table(dict.fromkeys(names, (1, 2, 3))), steps=steps)
    text = all_text(composed(project).report)
    assert "For each of 25 columns (q0, q1, " in text and text.count("as categories") == 1


def test_notes_go_in_and_an_analysis_never_filled_in_does_not():
    project = births({**MODEL, "notes": "As Dobson found."}, {"analysis": "t_test", "id": "blank"})
    made = composed(project, contents=(AnalysisItem(id="m"), AnalysisItem(id="blank")))
    assert "As Dobson found." in all_text(made.report) and not made.failures and list(made.parts) == ["m"]


def test_the_methods_tell_a_code_for_blank_and_pass_over_a_unit():
    steps = [{"column": "age", "unit": "weeks"}, {"column": "weight", "kind": "number", "missing": [2968]}]
    text = all_text(composed(births(steps=[step_from_recipe({"step": "set_column", **each}) for each in steps])).report)
    assert "“2968” as blank" in text and "Set the unit" not in text


def test_returning_to_an_earlier_model_keeps_the_notes():
    earlier = births({**MODEL, "terms": ["age"]})
    now = births({**MODEL, "notes": "Mine.", "section": "Main"})
    (entry,) = tried.return_to(tried.as_tried(earlier, earlier.entries[0]))(now).entries
    assert (entry.options.terms, entry.notes, entry.section) == ((("age",),), "Mine.", "Main")


LUNG_COX = {"analysis": "cox", "time": "time (days)", "status": "status", "terms": ["age", "weight loss (lb)"]}


def methods_on_lung(analysis):
    project = project_of(read_file(EXAMPLES / "lung.csv", ReadChoices(), Task()), analysis)
    return about_analysis(project, project.entries[0], results_of(project)[0]).spans[1].text


@pytest.mark.parametrize("scope", [{}, {"for_each": ["sex"]}, {"impute": True}])
def test_a_cox_model_has_methods_in_any_scope(scope):
    text = methods_on_lung(LUNG_COX | scope)
    # R's coxph has 152 events among the complete rows.
    assert "Efron's method" in text and ("152 events" in text) == (not scope)


def test_a_paper_s_medians_have_no_expected_events():
    lung = read_file(EXAMPLES / "lung.csv", ReadChoices(), Task())
    curves = {"analysis": "kaplan_meier", "time": "time (days)", "status": "status", "group": "sex"}
    medians = results_of(project_of(lung, curves))[0].findings.table("medians")
    # R's survfit.
    assert ("male", "138", "112", "270", "[212, 310]") in grid_of(medians, Style()).lines


def test_models_compared_in_each_group_are_named_once():
    compare = {"analysis": "compare_prediction", "outcome": "age", "terms": ["ECOG score"], "for_each": ["sex"]}
    text = methods_on_lung(compare)
    assert text.count("Linear regression") == 1 and "|" not in text


def test_an_imputed_logistic_model_names_its_event():
    logistic = {"analysis": "logistic", "outcome": "status", "terms": LUNG_COX["terms"], "impute": True}
    assert "The event modelled was “died”." in methods_on_lung(logistic)


@pytest.mark.parametrize("analysis", ["cox", "logistic", "linear", "ordinal"])
def test_imputed_methods_name_only_what_was_pooled(analysis):
    own = {
        "cox": LUNG_COX,
        "logistic": {"outcome": "status", "terms": ["sex", "weight loss (lb)"], "means": ["sex"]},
        "linear": {"outcome": "age", "terms": ["sex", "weight loss (lb)"], "means": ["sex"], "ss": 3},
        "ordinal": {"outcome": "ECOG score", "terms": LUNG_COX["terms"]},
    }[analysis]
    text = methods_on_lung(own | {"analysis": analysis, "impute": True})
    assert "pooled Wald F" in text
    assert not any(each in text for each in ("likelihood-ratio", "Type I", "in pairs", "was set to"))


def test_methods_tell_of_no_imputation_where_nothing_was_blank():
    text = methods_on_lung(LUNG_COX | {"terms": ["age"], "impute": True})
    assert "imputed" not in text and "likelihood-ratio" in text


def test_a_regression_has_its_fit_under_its_table():
    # summary(lm(weight ~ age + sex)) on Dobson's birth weights.
    grid, _ = first_table(births())
    assert "N = 24; R² = .64; Adjusted R² = .61" in grid.note and "F(2, 21) = 18.67, p < .001" in grid.note


def test_a_trial_has_each_arm_at_each_visit():
    # Arm b is 1, 2, 6 and then 5, 9, 10; arm a is 0, 1, 2 and then 1, 4, 4.
    data = table({"arm": [*"aaabbb"], "pain 1": [0, 1, 2, 1, 2, 6], "pain 2": [1, 4, 4, 5, 9, 10]})
    trial = {"analysis": "repeated_anova", "occasions": ["pain 1", "pain 2"], "between": ["arm"]}
    _, lines = first_table(project_of(data, trial))
    assert [[line[key] for key in ("n", "M", "SD", "Difference")] for line in lines] == [
        ["3", "1.00", "1.00", ""],
        ["3", "3.00", "2.65", "2.00"],
        ["3", "3.00", "1.73", ""],
        ["3", "8.00", "2.65", "5.00"],
    ]


def test_a_trial_with_dropouts_cites_the_test_that_keeps_them():
    random = np.random.default_rng(1)
    visits = {f"v{n}": np.where(np.arange(30) < 4 * n, np.nan, random.normal(size=30)) for n in range(3)}
    trial = {"analysis": "repeated_anova", "occasions": [*visits], "between": ["arm"]}
    findings = results_of(project_of(table({"arm": ["a", "b"] * 15, **visits}), trial))[0].findings
    kept, lost = (
        f"= {findings.table(key).value('arm:occasion', 'statistic'):.2f}," for key in ("mixed_tests", "anova")
    )
    assert kept in result_sentence(findings) and kept != lost


def test_a_sparse_table_cites_fishers_test_and_has_its_percentages():
    # fisher.test(matrix(c(3, 1, 1, 3), 2)): the lady tasting tea.
    data = table({"poured": [*"mmmmtttt"], "said": [*"mmmtmttt"]})
    project = project_of(data, {"analysis": "crosstab", "rows": "poured", "columns": "said"})
    grid, lines = first_table(project)
    assert lines[0]["m"] == "3 (75.0%)" and "Fisher's exact test: p = .486" in grid.note
    assert "Pearson" not in all_text(composed(project).report)


def test_a_withheld_answer_has_no_table():
    project = project_of(table({"y": [1, 2, 3, 4] * 5 + [999]}), {"analysis": "describe", "columns": ["y"]})
    assert not any(isinstance(block, Grid) for block in composed(project).report.blocks)
