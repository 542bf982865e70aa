"""What a mixed model says about its groups, and the remedies that it offers."""

import numpy as np
import pytest

from core.errors import UserError
from core.results.plot import Points
from core.task import Task
from tests.support import analyse, project_of, raised, remedied, results_of, table

ROWS = np.arange(72)


def casks(**changes):
    """Six batches, each with casks a to c, each measured four times."""
    random = np.random.default_rng(3)
    y = 3 * random.normal(size=6)[ROWS // 12] + 2 * random.normal(size=18)[ROWS // 4] + random.normal(size=72)
    batches, labels = [f"B{i}" for i in ROWS // 12], ["abc"[i % 3] for i in ROWS // 4]
    return table({"y": y, "x": ROWS % 4, "batch": batches, "cask": labels, "sample": ROWS // 4, "id": ROWS} | changes)


def after_remedy(data, code, label, **options):
    project = project_of(data, {"analysis": "mixed", **options})
    notice = raised(results_of(project)[0])[code]
    remedy = next(remedy for remedy in notice.remedies if remedy.label == label)
    return results_of(remedied(project, notice, remedy))[0]


def test_repeated_labels_are_asked_about_and_either_answer_settles_it():
    options = {"outcome": "y", "random": ["batch", "cask"]}
    nested = after_remedy(casks(), "nested_or_crossed", "Each has its own", **options)
    crossed = after_remedy(casks(), "nested_or_crossed", "The same one", **options)
    assert "18 by cask within batch: each batch has its own groups by cask (nested)" in nested.findings.summary
    assert "batch and cask cut across each other (crossed)" in crossed.findings.summary
    assert "nested_or_crossed" not in raised(nested) | raised(crossed)
    by_unique_labels = analyse(casks(), "mixed", outcome="y", random=["batch", "sample"])
    assert "each sample lies within one batch (nested)" in by_unique_labels.findings.summary
    assert by_unique_labels.fit.criterion == pytest.approx(nested.fit.criterion)


@pytest.mark.parametrize(
    ("faulty", "code", "label"),
    [
        ("id", "one_row_per_group", "Remove id"),
        ("lab", "few_groups", "Remove lab"),
        ("lot", "same_groups", "Remove lot"),
        ("flat", "singular_fit", "Remove flat"),
    ],
)
def test_a_grouping_that_tells_nothing_changes_nothing_and_goes_in_one_click(faulty, code, label):
    y = casks()["y"].values
    y = y - y.reshape(6, 12).mean(axis=0)[ROWS % 12]
    data = casks(y=y, lab=["one"] * 72, lot=ROWS // 12, flat=ROWS % 12)
    options = {"outcome": "y", "random": ["batch", faulty]}
    simpler = after_remedy(data, code, label, **options)
    assert not raised(simpler).keys() & {code}
    assert simpler.fit.criterion == pytest.approx(analyse(data, "mixed", **options).fit.criterion)


def test_with_its_only_grouping_left_out_it_is_linear_regression():
    mixed = analyse(casks(), "mixed", outcome="y", terms=["x"], random=["id"]).fit.coefficients.each
    linear = analyse(casks(), "linear", outcome="y", terms=["x"]).fit.coefficients.each
    assert [*mixed.value, *mixed.p] == pytest.approx([*linear.value, *linear.p])


def test_few_groups_can_become_a_term():
    result = after_remedy(casks(), "few_groups", "Make it a term", outcome="y", random=["batch", "cask"])
    assert "cask[b]" in result.findings.table("coefficients").row_keys


def test_slopes_that_the_data_cannot_show_are_named():
    two_rows_each = analyse(casks(pair=ROWS // 2), "mixed", outcome="y", random=[{"group": "pair", "slopes": "x"}])
    assert "too_many_slopes" in raised(two_rows_each)
    between = analyse(casks(age=ROWS // 4 % 7), "mixed", outcome="y", random=[{"group": "sample", "slopes": "age"}])
    assert "constant_slope" in raised(between)


def test_a_search_cut_short_says_so(monkeypatch):
    monkeypatch.setattr("core.stats.mixed.search._MOST_NEWTON_STEPS", 0)
    monkeypatch.setattr("core.stats.mixed.search.Search._descended", lambda self, start: self._visit(start))
    result = analyse(casks(), "mixed", outcome="y", terms=["x"], random=[{"group": "sample", "slopes": "x"}])
    assert raised(result)["not_converged"].remedies[0].label == "One slope for x"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": ["batch"]}, "“batch” is in both"),
        ({"random": ["y"]}, "“y” is the outcome"),
        ({"outcome": "level"}, "give “level” exactly"),
        ({"random": [{"group": "batch", "slopes": "batch"}]}, "cannot have a slope"),
        ({"predict": [{"batch": "B9"}]}, "batch B9, which is not in the rows"),
        ({"random": ["batch", "sample"], "predict": [{"batch": "B1", "sample": 0}]}, "in another batch"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(UserError, match=message):
        analyse(casks(level=(ROWS // 12) ** 2), "mixed", **{"outcome": "y", "random": ["batch"]} | options)


@pytest.mark.parametrize("groups", [[], ["name"]])
def test_columns_of_occasions_are_stacked_and_give_the_paired_t_test(groups):
    before, after = np.array([3.0, 5, 9, 4, 12, 7]), np.array([4.0, 8, 9, 6, 15, 8])
    data = table({"name": list("uvwxyz"), "before": before, "after": after})
    result = after_remedy(data, "wide", "Stack them", occasions=["before", "after"], random=groups)
    line, changes = result.findings.table("coefficients").as_json()["occasion[after]"], after - before
    assert [line["estimate"], line["se"], line["df"]] == pytest.approx(
        [changes.mean(), changes.std(ddof=1) / 6**0.5, 5], rel=1e-4
    )
    assert [each.term.label for each in result.fit.random] == (groups or ["subject"])


def test_a_groups_panel_shows_its_own_rows_as_they_are():
    data = casks()
    result = analyse(data, "mixed", outcome="y", terms=["x"], random=["batch", {"group": "sample", "slopes": "x"}])
    panel = next(offer for offer in result.plots if offer.key == "panels:sample|x").build(Task()).panels[5]
    _, points, line = panel.layers
    assert points.rows.tolist() == [20, 21, 22, 23]
    assert points.y == pytest.approx(data["y"].values[20:24])
    assert line.y[[0, -1]] == pytest.approx(result.fit.fitted_values[[20, 23]])


def test_excluded_rows_stay_in_sight_and_the_caterpillar_stands_for_rows():
    data = casks()
    result = analyse(data, "mixed", exclude=[2, *range(61, 73)], outcome="y", terms=["x"], random=["batch"])
    plots = {offer.key: offer.build(Task()) for offer in result.plots}

    def crosses(key):
        marks = [each for each in plots[key].all_layers if isinstance(each, Points) and each.excluded is not None]
        return {m.rows[i]: (m.x[i], m.y[i]) for m in marks for i in np.flatnonzero(m.excluded)}

    for key in ("lines:batch|x", "panels:batch|x"):
        assert crosses(key) == {1: pytest.approx((1, data["y"].values[1]))}
    # Row 6 has the same batch and the same x as row 2. The last batch is unknown to the fit.
    assert crosses("residuals")[1][0] == pytest.approx(result.fit.fitted_values[4])
    assert crosses("residuals")[60][0] == pytest.approx(result.fit.overall_linear[0])
    caterpillar = next(plot for key, plot in plots.items() if key.startswith("caterpillar"))
    points = caterpillar.layers[-1]
    assert [caterpillar.y.categories[int(y)] for y in points.y] == [f"B{row // 12}" for row in points.rows]
    assert len(points.rows) == 59 and caterpillar.row_ids is not None


def test_removing_the_last_grouping_gives_the_simpler_model():
    data = table({"y": [1, 2, 6] * 6, "g": [f"g{i // 3}" for i in range(18)]})
    result = after_remedy(data, "singular_fit", "Remove g", outcome="y", random=["g"])
    assert result.findings.table("coefficients").value(result.fit.design.names[0][0], "estimate") == pytest.approx(3)
    assert "every row counts as independent" in result.findings.summary


def test_a_remedy_finds_a_grouping_whose_slopes_were_left_out():
    data = table({"y": [1, 2, 6, 5, 9, 12], "x": [1, 2] * 3, "g": list("aabbcc")})
    result = after_remedy(data, "few_groups", "Make it a term", outcome="y", random=[{"group": "g", "slopes": "x"}])
    assert result.fit.design.terms == (("g",),) and not result.fit.random
