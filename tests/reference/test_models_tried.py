"""Expected values are from tried.R."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.dataset import FIRST_TABLE
from core.data.readers import ReadChoices, read_file
from core.project import edits, tried
from core.project.document import Document
from core.project.exclusion import give_reason
from core.project.file import SavedProject, load_project, save_project
from core.project.opening import EXAMPLES
from core.steps.edit_columns import RenameColumn
from core.task import Task
from tests.support import about, project_of, raised, results_of, table


def example(name):
    return read_file(EXAMPLES / f"{name}.csv", ReadChoices(), Task())


def model(outcome, *terms, analysis="linear", **options):
    return {"analysis": analysis, "outcome": outcome, "terms": list(terms), **options}


def comparison(data, *models):
    return results_of(project_of(data, {"analysis": "models_tried", "outcome": models[0]["outcome"]}, *models))[0]


def aics(result):
    return [line["aic"] for line in result.findings.table("models").as_json().values()]


def test_models_with_different_blanks_and_scales_are_compared_on_the_same_rows():
    result = comparison(
        example("airquality"),
        model("Ozone", "Temp"),
        model("Ozone", "Temp", "Solar.R"),
        model("Ozone", "Temp", "Solar.R", log="take"),
        model("Ozone", "Temp", analysis="glm", family="gamma", link="log"),
        model("Ozone", "Temp", analysis="glm", family="poisson"),
        model("Ozone", "Temp", "Wind", analysis="penalized"),
    )
    assert aics(result) == about([1023.775145028, 1020.819686266, 942.041467350, 954.005510436, None, None], rel=1e-6)
    (pair, test), *others = result.findings.table("nested_tests").as_json().items()
    assert (pair, others) == ("2|1", [])
    assert [test["statistic"], test["df"], test["p"]] == about([4.93077267238, 1, 0.0284706332581])
    slope = result.findings.table("coefficients").as_json()["Temp"]
    assert [slope["estimate_1"], slope["se_1"]] == about([2.43910990553, 0.239319378494])
    assert result.findings.table("models").value("1", "rows_alone") == 116
    assert "the 111 that all of them use" in raised(result)["same_rows"].text
    assert result.findings.sentences[0].startswith("By AIC, model 3 (Temp + Solar.R, log outcome)")
    assert all(offer.build(Task()).layers for offer in result.plots)


def test_a_mixed_model_is_compared_by_maximum_likelihood():
    mixed = model("Reaction", "Days", analysis="mixed", random=[{"group": "Subject"}])
    assert aics(comparison(example("sleepstudy"), model("Reaction", "Days"), mixed)) == about(
        [1906.29305636, 1802.07864301]
    )


def test_logistic_models_are_tested_by_their_likelihood_ratio_under_either_name():
    result = comparison(
        example("mtcars"),
        model("gearbox", "weight (lb)", analysis="glm"),
        model("gearbox", "weight (lb)", "power (hp)", analysis="logistic"),
    )
    assert result.findings.table("nested_tests").value("2|1", "p") == pytest.approx(0.00253248481199)


@pytest.fixture
def history():
    """y by x was tried without row 2, and y by z is in its tab now, with every row."""
    columns = {"y": [1, 9, 2, 5, 4, 7], "x": [1, 2, 3, 4, 5, 6], "z": [2, 1, 4, 3, 3, 8]}
    project = give_reason(table(columns), np.array([2]), "a <b>typing</b> error")(
        project_of(table(columns), model("y", "x"), exclude=[2])
    )
    (entry,) = project.entries
    return edits.together(
        tried.keep(tried.as_tried(project, entry)),
        edits.set_options(entry.id, terms=(("z",),)),
        edits.restore_rows(table(columns), project.first.excluded),
    )(project)


def test_the_history_survives_saving_and_a_renamed_column(history, tmp_path):
    renamed = edits.put_step(RenameColumn(column="x", name="dose"))(history)
    save_project(SavedProject(renamed), tmp_path / "kept.plainfit", Task())
    project = load_project(tmp_path / "kept.plainfit", Task()).project
    assert tried.disclosure(project, project.first.source.data) == {
        "y": ["dose (linear regression; without row 2)", "z (linear regression)"]
    }


def test_returning_brings_back_the_exclusion_and_its_reason_and_keeps_what_it_displaces(history):
    back = tried.return_to(history.tried[0])(history)
    assert [entry.options.terms for entry in back.entries] == [(("x",),)]
    assert "row 2 (a <b>typing</b> error)" in raised(results_of(back)[0])["rows_excluded"].text
    assert [tried.terms_in_words(each) for each in tried.models_tried(back, FIRST_TABLE, "y")] == ["x", "z"]


def test_a_row_that_one_model_excluded_is_left_out_of_all(history):
    entry = project_of(history.first.source.data, {"analysis": "models_tried", "outcome": "y"}).entries[0]
    result = results_of(edits.add_entry(entry)(history))[1]
    assert raised(result)["same_rows"].row_ids.tolist() == [2]


def test_only_a_change_to_the_model_itself_makes_another(history):
    (entry,) = history.entries
    kept = tried.keep(tried.as_tried(history, entry))(history)
    for changes, count in (({"confidence": 0.9}, 2), ({"robust": True}, 3)):
        assert len(tried.models_tried(edits.set_options(entry.id, **changes)(kept), FIRST_TABLE, "y")) == count
    assert len(tried.models_tried(replace(kept, entries=()), FIRST_TABLE, "y")) == 2


def test_undoing_a_rename_leaves_no_model_under_the_new_name(history):
    document = Document(history)
    document.apply("Rename", edits.put_step(RenameColumn(column="z", name="dose")))
    document.amend(tried.record(document.project, document.project.entries[0]))
    assert [tried.terms_in_words(each) for each in document.project.tried] == ["x", "dose"]
    document.undo()
    assert [tried.terms_in_words(each) for each in tried.models_tried(document.project, FIRST_TABLE, "y")] == ["x", "z"]


def test_models_that_differ_are_worded_differently(history):
    groupings = [[{"group": "g", "slopes": "x", "correlated": each}] for each in (True, False)]
    recipes = [{"analysis": "mixed", "outcome": "y", "terms": ["x"], "random": each} for each in groupings]
    assert tried.disclosure(project_of(history.first.source.data, *recipes), history.first.source.data)["y"] == [
        f"x (mixed model; a random intercept and {slope} of x for each g)" for slope in ("slope", "uncorrelated slope")
    ]
