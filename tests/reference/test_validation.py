"""A model of one table scored on another. The expected values are from validation.R."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.errors import UserError
from core.export.report.methods import about_analysis
from core.export.scripts.writing import project_script
from core.project import edits
from core.project.engine import Engine, inputs_of
from core.project.file import SavedProject, load_project, save_project
from core.project.recipe import entry_from_recipe
from core.project.table import Source, Table
from core.steps.base import step_from_recipe
from core.task import Task
from tests.support import project_of, raised, remedied, results_of, table

EXPECTED = json.loads(Path(__file__).with_suffix(".json").with_stem("validation").read_text())


def rows(first, last):
    i = np.arange(first, last + 1)
    x, g = i * 37 % 101 / 20, np.array([*"abc"])[i % 3]
    y = x + (g == "b") + i * 53 % 97 / 16 + i / 400
    size = np.array(["low", "mid", "top"])[np.digitize(y, [5, 7], right=True)]
    columns = {"x": x, "g": g, "y": y, "big": np.where(y > 6, "yes", "no"), "size": size}
    return {name: cells.tolist() for name, cells in columns.items()}


OLD, NEW = rows(1, 150), rows(151, 270)


def study(new=NEW, old=OLD, steps=(), threshold=0.5, **model):
    model = {"analysis": "linear", "id": "model", "outcome": "y", "terms": ["x", "g"], **model}
    project = project_of(table(old), model, steps=[step_from_recipe({"id": each["step"], **each}) for each in steps])
    tables = (*project.tables, Table(Source(table(new)), id="new", name="later"))
    test = entry_from_recipe(
        {"analysis": "validation", "model": "model", "table": "new", "threshold": threshold}, tables
    )
    return replace(project, tables=tables, entries=(*project.entries, test))


def assert_as_in_r(project, outcome):
    found = results_of(project)[1].findings.table("performance").as_json()
    for key, expected in EXPECTED[outcome].items():
        assert [*found[key].values()] == pytest.approx(expected, rel=1e-5), key


@pytest.mark.parametrize(("analysis", "outcome"), [("linear", "y"), ("glm", "big"), ("glm", "size")])
def test_the_measures_are_those_of_r(analysis, outcome):
    assert_as_in_r(study(analysis=analysis, outcome=outcome, threshold=0.3), outcome)


def test_the_steps_of_the_models_table_prepare_the_new_rows_with_its_own_mean():
    steps = [{"step": "formula", "name": "centred", "formula": "x - mean(x)"}]
    assert_as_in_r(study(steps=steps, terms=["centred", "g"]), "y")


def test_a_step_that_drops_duplicates_does_not_keep_the_new_rows_from_the_others():
    steps = [{"step": "drop_duplicates"}, {"step": "formula", "name": "centred", "formula": "x - mean(x)"}]
    old, new = ({name: cells + cells[:9] for name, cells in each.items()} for each in (OLD, NEW))
    project = study(new, old, steps, terms=["centred", "g"]).with_table("new", excluded=np.arange(121, 130))
    assert_as_in_r(project, "y")


def test_an_outcome_that_a_step_makes_is_made_for_the_new_rows():
    steps = [{"step": "formula", "name": "over", "formula": "y > 6"}]
    assert_as_in_r(study(steps=steps, analysis="logistic", outcome="over", threshold=0.3), "big")


def test_rows_that_cannot_be_scored_are_counted_and_change_nothing():
    more = {"x": [None, 1, 1, 1, 1], "g": [*"adeaa"], "big": ["no", "no", "no", None, "maybe"]}
    new = {name: NEW[name] + cells for name, cells in more.items()}
    new["big"] = [cell and cell.upper() for cell in new["big"]]
    assert_as_in_r(project := study(new, analysis="glm", outcome="big", threshold=0.3), "big")
    text = about_analysis(project, project.entries[1], results_of(project)[1]).spans[1].text
    for said in ("5 of 125 rows", "blank in x (1)", "blank in big (1)", "“d” and “e” in g (2)", "“MAYBE” in big (1)"):
        assert said in text


def test_a_code_for_a_blank_is_a_blank_to_a_learner_in_the_new_rows_too():
    def scored(blank, *steps):
        old, new = ({**each, "x": [blank] * 5 + each["x"][5:]} for each in (OLD, NEW))
        return results_of(study(new, old, steps, analysis="learner"))[1].findings.table("performance").columns

    assert scored(-999, {"step": "set_column", "column": "x", "missing": [-999]}) == scored(None)
    with pytest.raises(UserError, match="no answer yet"):
        scored(-999)


def test_a_model_whose_blanks_were_imputed_can_be_validated():
    project = study(old=OLD | {"x": [None] * 9 + OLD["x"][9:]}, impute=True)
    assert results_of(project)[1].findings.headline.startswith("On 120 new rows")


def test_the_training_rows_are_recognised():
    again = results_of(study({name: cells[::-1] for name, cells in OLD.items()}))[1]
    assert "fitted to all of them" in again.findings.headline and "training_rows" in raised(again)
    mixed = study({name: OLD[name][:30] + NEW[name] for name in NEW})
    notice = raised(results_of(mixed)[1])["training_rows"]
    assert notice.text.startswith("30 of the 150 rows")
    assert_as_in_r(remedied(mixed, notice, notice.remedies[0], 1), "y")


def test_new_rows_of_few_kinds_are_not_taken_for_the_training_rows():
    coarse = {"analysis": "glm", "outcome": "big", "terms": ["g"]}
    assert "training_rows" not in raised(results_of(study(**coarse))[1])
    assert "training_rows" in raised(results_of(study(OLD, **coarse))[1])


def test_part_of_one_table_can_be_held_out():
    data = table({name: OLD[name] + NEW[name] for name in NEW} | {"place": list(range(270))})
    early, late = ({"filter": [{"column": "place", "test": test, "values": [149.5]}]} for test in ("below", "above"))
    model = {"analysis": "linear", "id": "model", "outcome": "y", "terms": ["x", "g"], **early}
    project = project_of(data, model, {"analysis": "validation", "model": "model", **late})
    assert_as_in_r(project, "y")
    assert "training_rows" not in raised(results_of(project)[1])


def test_it_follows_the_model_and_both_tables():
    project, step = study(), step_from_recipe({"step": "set_column", "column": "x", "missing": [1]})
    changed = [
        project,
        edits.set_options("model", terms=(("x",),))(project),
        *(edits.put_step(step, table=each.id)(project) for each in project.tables),
        *(project.with_table(each.id, excluded=np.array([1])) for each in project.tables),
    ]
    assert len({inputs_of(each, each.entries[1], Engine().prepare(each, Task(), "new")) for each in changed}) == 6


def test_it_is_saved_and_scripted(tmp_path):
    save_project(SavedProject(study()), tmp_path / "saved.plainfit", Task())
    assert_as_in_r(project := load_project(tmp_path / "saved.plainfit", Task()).project, "y")
    assert not project_script(Engine(), project, Task()).remarks


@pytest.mark.parametrize(
    ("project", "said"),
    [
        (study({"x": NEW["x"], "g": NEW["g"]}), "needs “y”"),
        (study(NEW | {"y": [1] * 120}), "the same in every row"),
        (study(NEW | {"g": ["z"] * 120}), "new level “z” in g"),
        (study(terms=["nothing"]), "has no result"),
        (edits.remove_entry("model")(study()), "no longer in the project"),
    ],
)
def test_what_cannot_be_scored_is_refused(project, said):
    with pytest.raises(UserError, match=said):
        Engine().analyse(project, project.entries[-1], Engine().prepare(project, Task(), "new"), Task())


@pytest.mark.parametrize("blanks", [0, 4])
def test_a_contests_learner_gives_the_same_figures_alone_or_the_table_says_why_not(blanks):
    contest = {"analysis": "compare_prediction", "outcome": "big", "terms": ["x", "g"], "learners": True, "folds": 3}
    # Without copies among the rows, which a learner would hold out together.
    x = [None] * blanks + [each + place / 1e4 for place, each in enumerate(OLD["x"])][blanks:]
    project = project_of(table(OLD | {"x": x, "big": ["yes" if 1 < each < 4 else "no" for each in OLD["x"]]}), contest)
    notice = raised(result := results_of(project)[0])["chosen"]
    button = next(each for each in notice.remedies if each.label == "Boosting")
    alone, compared = results_of(remedied(project, notice, button))[1].findings, result.findings.table("comparison")
    assert "3-fold cross-validation on 150 rows" in alone.table("confusion").note
    if blanks:
        assert "on 146 rows" in compared.note and "Boosting use 150 rows" in compared.note
    else:
        for key in ("skill", "brier", "auc"):
            assert alone.table("fit").value("model", key) == pytest.approx(compared.value("Boosting", key))
