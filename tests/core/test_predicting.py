"""Comparing models on held-out rows, and applying one to a new file."""

import json

import numpy as np
import pandas as pd
import pytest

from app.cli import main
from core.analyses.penalized import study
from core.data.row_names import is_identifier
from core.errors import UserError
from core.inference.validation import report
from core.inference.validation.named_model import NamedModel
from core.project import edits
from core.project.applying import apply_to_file
from core.project.engine import inputs_of
from core.project.headless import run_file
from core.stats.penalized.folds import dealt
from core.task import Task
from tests.support import analyse, project_of, raised, remedied, results_of, table

RANDOM = np.random.default_rng(5)
X, Z = RANDOM.normal(size=(2, 60))
Y = np.exp(1 + X / 2 + RANDOM.normal(0, 0.2, 60))
COLUMNS = {
    "y": Y,
    "x": X,
    "z": Z,
    "hours": np.exp(Z / 4),
    "count": RANDOM.poisson(Y),
    "site": list("abcdef") * 10,
    "big": ["yes" if each > 0 else "no" for each in X + Z],
    "size": [["low", "mid", "top"][int(each)] for each in np.digitize(X + Z, [-0.6, 0.6])],
}


def compared(*models, **options):
    named = [{"id": name, "name": name, "terms": ["x"], **model} for name, model in zip("ABC", models, strict=False)]
    comparison = {
        "analysis": "compare_prediction",
        "models": [model["id"] for model in named],
        "by_unit": False,
    } | options
    return project_of(table(COLUMNS), comparison, *named)


def test_errors_are_those_of_refitting_by_hand_and_a_log_is_undone():
    project = compared({"analysis": "linear", "outcome": "y"}, {"analysis": "linear", "outcome": "y", "log": "take"})
    found, folds, guesses = results_of(project)[0].findings.table("comparison"), dealt(60, 10, 1), np.empty((3, 60))
    for held in (folds == fold for fold in range(10)):
        lines = (np.polyval(np.polyfit(X[~held], y[~held], 1), X[held]) for y in (Y, np.log(Y)))
        guesses[:, held] = np.full(6, Y[~held].mean()), next(lines), np.exp(next(lines))
    errors = np.mean((guesses - Y) ** 2, axis=1)
    assert [found.value(name, "rmse") for name in ("Baseline", "A", "B")] == pytest.approx(np.sqrt(errors))
    assert found.value("B", "skill") == pytest.approx(1 - errors[2] / errors[0])


@pytest.mark.parametrize(
    "models",
    [
        [{"analysis": "glm", "outcome": "big"}, {"analysis": "penalized", "outcome": "big"}],
        [{"analysis": "glm", "outcome": "size"}],
        [{"analysis": "glm", "outcome": "count", "exposure": "hours"}, {"analysis": "lars", "outcome": "count"}],
        [{"analysis": "mixed", "outcome": "y", "random": [{"group": "site"}]}],
    ],
)
def test_every_kind_of_model_can_be_compared(models):
    found = results_of(compared(*models, folds=3))[0].findings.table("comparison")
    assert all(found.value(name, "skill") > 0.03 for name in "AB"[: len(models)])


def test_pure_noise_has_no_skill():
    random, skills = np.random.default_rng(2), []
    names = [f"x{i}" for i in range(150)]
    for _ in range(4):
        data = table({name: random.normal(size=50) for name in ["y", *names]})
        result = analyse(data, "compare_prediction", outcome="y", terms=names, folds=3)
        skills += [result.findings.table("comparison").value(name, "skill") for name in ("Lasso", "Ridge")]
        assert {"no_skill", "model_failed"} <= set(raised(result))
    assert -0.2 < np.mean(skills) < 0.03


def test_keeping_groups_together_exposes_mere_recognition():
    random = np.random.default_rng(4)
    names = [f"x{i}" for i in range(50)]
    data = table({name: np.repeat(random.normal(size=40), 4) for name in ["y", "patient", *names]})
    ridge = {"analysis": "penalized", "method": "ridge", "id": "A", "name": "A", "outcome": "y", "terms": names}
    comparisons = ({"analysis": "compare_prediction", "models": ["A"], "keep_together": by} for by in (None, "patient"))
    mixed, apart = (r.findings.table("comparison") for r in results_of(project_of(data, *comparisons, ridge))[:2])
    assert mixed.value("A", "skill") > 0.9 > 0.3 > apart.value("A", "skill")


def test_other_outcomes_are_refused_and_a_changed_model_outdates_the_comparison():
    project = compared({"analysis": "linear", "outcome": "y"}, {"analysis": "linear", "outcome": "z"})
    with pytest.raises(UserError, match="one outcome"):
        results_of(project)
    changed = edits.set_options("B", outcome="y")(project)
    assert len({inputs_of(each, each.entries[0], each.first.source.data) for each in (project, changed)}) == 2


@pytest.fixture
def predict(tmp_path, capfd):
    """For a model of y = 1 + 2x, and 10 more at site b."""
    (tmp_path / "old.csv").write_text(
        "y,x,site\n" + "".join(f"{1 + 2 * x + 10 * (x % 2)},{x},{'ab'[x % 2]}\n" for x in range(12))
    )

    def predict(new, steps=(), output="out.csv", **model):
        analysis = {"analysis": "linear", "outcome": "y", "terms": ["x", "site"], **model}
        (tmp_path / "recipe.json").write_text(json.dumps({"data": "old.csv", "steps": steps, "analyses": [analysis]}))
        (tmp_path / "new.csv").write_text(new)
        failed = main(["predict", *(str(tmp_path / name) for name in ("recipe.json", "new.csv", output))])
        assert (tmp_path / "new.csv").read_text() == new
        return None if failed else pd.read_csv(tmp_path / output)["Predicted y"].tolist(), "".join(capfd.readouterr())

    return predict


@pytest.mark.parametrize("model", [{}, {"analysis": "penalized", "lambda": 0}, {"analysis": "lars", "step": 9}])
def test_levels_are_matched_by_name_and_unseen_ones_named(predict, model):
    predicted, said = predict("site,x\nb,1\nc,2\nb,\nb,100\n", **model)
    assert predicted == pytest.approx([13, np.nan, np.nan, 211], nan_ok=True)
    assert all(part in said for part in ("2 of 4 rows", "“c” in “site”", "blank in “x”", "beyond"))


def test_missing_columns_are_named_and_originals_are_safe(predict):
    assert "needs “site”" in predict("x,w\n1,2\n")[1]
    assert "numbers in “x”" in predict("x,site\nlots,a\n")[1]
    assert "never changed" in predict("x,site\n1,a\n", output="new.csv")[1]


def test_a_dropped_column_is_not_needed(predict):
    assert predict("w\n1\n", analysis="penalized", **{"lambda": 1000})[0] == pytest.approx([17])


def test_steps_prepare_new_rows_on_the_old_rows_footing(predict):
    steps = [{"step": "formula", "name": "centred", "formula": "x - mean(x)"}]
    assert predict("x,site\n50,a\n60,b\n", steps, terms=["centred", "site"])[0] == pytest.approx([101, 131])


def test_a_recipe_names_the_models_to_compare(tmp_path):
    pd.DataFrame(COLUMNS).to_csv(tmp_path / "data.csv", index=False)
    model = {"analysis": "linear", "id": "A", "name": "A", "outcome": "y", "terms": ["x"]}
    analyses = [{"analysis": "compare_prediction", "models": ["A"]}, model]
    (tmp_path / "recipe.json").write_text(json.dumps({"data": "data.csv", "analyses": analyses}))
    assert run_file(tmp_path / "recipe.json").outcomes[0].result.findings.table("comparison").value("A", "skill") > 0.5


def test_weights_count_in_the_scores_and_the_baseline():
    project = compared({"analysis": "linear", "outcome": "y", "weights": "hours"})
    found, folds, guesses = results_of(project)[0].findings.table("comparison"), dealt(60, 10, 1), np.empty((2, 60))
    weights = COLUMNS["hours"]
    for held in (folds == fold for fold in range(10)):
        fits = (np.polyfit(X[~held], Y[~held], degree, w=np.sqrt(weights[~held])) for degree in (0, 1))
        guesses[:, held] = [np.polyval(fit, X[held]) for fit in fits]
    errors = np.average((guesses - Y) ** 2, 1, weights)
    assert [found.value(name, "rmse") for name in ("Baseline", "A")] == pytest.approx(np.sqrt(errors))


def test_a_table_of_counts_is_scored_as_its_cases_would_be():
    cells, counts = {"g": list("aabb"), "y": list("pqpq")}, [30, 10, 12, 28]
    model = {"analysis": "glm", "id": "A", "name": "A", "outcome": "y", "terms": ["g"]}
    comparison = {"analysis": "compare_prediction", "models": ["A"]}
    counted = project_of(table(cells | {"n": counts}), comparison, model | {"weights": "n"})
    listed = project_of(
        table({name: np.repeat(each, counts).tolist() for name, each in cells.items()}), comparison, model
    )
    first, second = (results_of(each)[0].findings.table("comparison").value("A", "skill") for each in (counted, listed))
    assert first == pytest.approx(second)


def test_a_mixed_model_knows_a_group_unless_it_is_held_out_whole():
    random = np.random.default_rng(3)
    data = table(
        {"g": np.repeat(np.arange(20), 6), "y": np.repeat(random.normal(0, 5, 20), 6) + random.normal(size=120)}
    )
    model = {"analysis": "mixed", "id": "A", "name": "A", "outcome": "y", "random": [{"group": "g"}]}
    comparison = {"analysis": "compare_prediction", "models": ["A"]}
    new = results_of(project_of(data, comparison, model))[0]
    known = results_of(project_of(data, comparison | raised(new)["groups"].remedies[0].changes, model))[0]
    assert known.findings.table("comparison").value("A", "skill") > 0.9
    assert new.findings.table("comparison").value("A", "skill") == pytest.approx(0, abs=1e-6)


def test_a_mixed_model_also_predicts_for_a_new_row_s_own_group(tmp_path):
    random = np.random.default_rng(3)
    y = random.normal(size=(8, 5)) + random.normal(0, 3, (8, 1))
    pd.DataFrame({"g": np.repeat(np.arange(8), 5), "y": y.ravel()}).to_csv(tmp_path / "old.csv", index=False)
    model = {"analysis": "mixed", "outcome": "y", "random": [{"group": "g"}]}
    (tmp_path / "recipe.json").write_text(json.dumps({"data": "old.csv", "analyses": [model]}))
    (tmp_path / "new.csv").write_text("g,w\n6,1\n99,1\n,1\n")
    assert not main(["predict", *(str(tmp_path / name) for name in ("recipe.json", "new.csv", "out.csv"))])
    # In a balanced design, a group keeps the share 1 − 1/F of its gap from the mean.
    kept = 1 - y.var(axis=1, ddof=1).mean() / (5 * y.mean(axis=1).var(ddof=1))
    found = pd.read_csv(tmp_path / "out.csv")
    assert found["Predicted y"].tolist() == pytest.approx([y.mean()] * 3)
    own = y.mean() + kept * (y[6].mean() - y.mean())
    assert found["Predicted y for its g"].tolist() == pytest.approx([own, y.mean(), y.mean()], rel=1e-5)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
def test_resampling_blocks_of_many_rows_agrees_with_refitting(family, monkeypatch):
    random = np.random.default_rng(6)
    x = random.normal(size=(4, 10_000))
    data = table({"y": random.poisson(np.exp([0.05, 0.02, 0.01, 0] @ x)), **dict(zip("abcd", x, strict=True))})

    def stays():
        options = {"outcome": "y", "terms": list("abcd"), "family": family, "resamples": 300, "lambda": 0.015}
        found = analyse(data, "penalized", **options).findings.table("coefficients")
        return [found.value(name, "stays") for name in "abcd"]

    quick = stays()
    monkeypatch.setattr(study, "_TALL", 10**9)
    monkeypatch.setattr(report, "_studies", {})
    assert quick == pytest.approx(stays(), abs=10)
    assert max(quick) > 90 > 40 > min(quick)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("id", range(60), True),
        ("PatientID", np.repeat(np.arange(20), 3), True),
        ("Case no.", range(100, 160), True),
        ("name", [f"p{i}" for i in range(60)], True),
        ("year", range(1960, 2020), False),
        ("acid", range(60), False),
        ("index", X, False),
        ("has_id", [0, 1] * 30, False),
    ],
)
def test_identifiers_are_told_from_measurements(name, values, expected):
    assert is_identifier(table({name: values})[name]) is expected


@pytest.mark.parametrize(
    ("family", "method"), [("binomial", "lasso"), ("binomial", "ridge"), ("poisson", "elastic_net")]
)
def test_folds_of_many_rows_agree_with_refitting(family, method, monkeypatch):
    random = np.random.default_rng(7)
    x = random.normal(size=(4, 2000))
    y = random.poisson(np.exp([0.6, 0.2, 0.02, 0] @ x - 1))
    data = table({"y": y > 0 if family == "binomial" else y, **dict(zip("abcd", x, strict=True))})

    def curve():
        options = {"outcome": "y", "terms": list("abcd"), "family": family, "method": method}
        found = analyse(data, "penalized", **options).findings.table("validation").as_json()
        return [line["error"] for line in found.values()]

    quick = curve()
    monkeypatch.setattr(study, "_TALL", 10**9)
    monkeypatch.setattr(report, "_studies", {})
    assert quick != (exact := curve())
    assert quick == pytest.approx(exact, rel=5e-4)


def test_with_a_far_row_every_fold_of_many_rows_is_refitted(monkeypatch):
    chance = np.random.default_rng(5)
    x, far = chance.normal(size=3000), np.exp(2 * chance.normal(size=3000))
    data = table({"y": chance.poisson(np.exp(0.6 * x + 0.15 * far.clip(max=8))), "x": x, "far": far})

    def curve():
        result = analyse(data, "penalized", outcome="y", terms=["x", "far"], family="poisson")
        return repr(result.findings.table("validation"))

    usual = curve()
    monkeypatch.setattr(study, "_TALL", 10**9)
    monkeypatch.setattr(report, "_studies", {})
    assert usual == curve()


def test_the_auc_is_that_of_the_held_out_chances():
    result = results_of(compared({"analysis": "glm", "outcome": "big"}))[0]
    curve = next(offer for offer in result.plots if offer.key == "roc").build(Task()).layers[-1]
    expected = abs(np.trapezoid(curve.y, curve.x))
    assert result.findings.table("comparison").value("A", "auc") == pytest.approx(expected)


def test_the_best_of_the_usual_models_can_be_opened():
    project = project_of(table(COLUMNS), {"analysis": "compare_prediction", "outcome": "big", "terms": ["x", "hours"]})
    findings = results_of(project)[0].findings
    notice = next(each for each in findings.notices if each.code == "chosen")
    assert findings.headline.startswith(f"“{notice.remedies[0].label}”")
    assert all(results_of(remedied(project, notice, remedy))[1].fit.predicts_chances for remedy in notice.remedies)
    scores, events = findings.table("comparison"), COLUMNS["big"].count("yes")
    right = events * scores.value("Logistic", "sensitivity") + (60 - events) * scores.value("Logistic", "specificity")
    assert right / 60 == pytest.approx(scores.value("Logistic", "right"))


@pytest.mark.parametrize(
    ("analysis", "outcomes", "cells", "said"),
    [
        # The line is 2x, and misses by 3 and 4.
        ("linear", [-1, 1, 1, 3, 3, 5], "0,3\n2,0\n1,", "2 rows that also have “y”, it typically misses y by 3.5"),
        (
            "logistic",
            ["No", "No", "No", "Yes", "Yes", "No"],
            "0,NO\n9,YES\n8,NO\n1,NO",
            "an AUC of 1.00, where 0.5 is chance",
        ),
    ],
)
def test_a_new_file_with_the_outcome_is_scored(tmp_path, analysis, outcomes, cells, said):
    project = project_of(
        table({"x": [0, 0, 1, 1, 2, 2], "y": outcomes}), {"analysis": analysis, "outcome": "y", "terms": ["x"]}
    )
    (path := tmp_path / "new.csv").write_text(f"x,y\n{cells}\n")
    model = NamedModel("Model", results_of(project)[0].fit)
    assert said in apply_to_file(project, project.entries[0], model, path, Task()).remarks[1]


def test_rows_left_out_are_said_to_differ_only_if_they_do():
    x = [None if row < 30 else row % 7 for row in range(200)]
    for lost, differs in ((["yes"] * 27 + ["no"] * 3, True), (["yes", "no"] * 15, False)):
        found = analyse(table({"y": lost + ["yes", "no"] * 85, "x": x}), "logistic", outcome="y", terms=["x"]).findings
        text = next(each.text for each in found.notices if each.code == "rows_dropped")
        assert text.endswith("y is yes in 90% of them, against 50%." if differs else "for blanks in x.")
