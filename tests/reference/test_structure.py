"""Components, clusters and chosen features against R (structure.R), SciPy, and data whose structure was planted."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from scipy.cluster import hierarchy

from core.data.column import Column
from core.data.dataset import Dataset
from core.data.readers import ReadChoices, read_file
from core.data.row_names import names_rows
from core.errors import UserError
from core.project.opening import EXAMPLES
from core.results.plot import HeatMap
from core.task import Task
from tests.support import about, analyse, project_of, raised, remedied, results_of, table

CASES = json.loads(Path(__file__).with_name("structure.json").read_text())


def iris():
    read = read_file(EXAMPLES / "iris.csv", ReadChoices(), Task()).columns
    columns = [replace(column, name=name) for column, name in zip(read, [*"abcd", "species"], strict=True)]
    holed = columns[0].changed(name="holed", values=np.where(np.arange(150) < 20, np.nan, columns[0].values))
    return Dataset.of([*columns, holed])


def on_matrix(x, analysis, extra=None, **options):
    columns = {f"x{i}": column for i, column in enumerate(x.T)}
    return analyse(table(columns | (extra or {})), analysis, columns=list(columns), **options)


def cells(result, key, heading):
    return [line[heading] for line in result.findings.table(key).as_json().values()]


def saved(result):
    return np.array([offer.build().values for offer in result.columns]).T


def plot(result, key):
    return next(offer for offer in result.plots if offer.key == key).build(Task())


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.mark.parametrize("name", CASES)
def test_as_r(name):
    result = analyse(iris(), **CASES[name]["options"])
    for key, columns in CASES[name]["tables"].items():
        for heading, expected in columns.items():
            tiny = 0 if heading == "p_adjusted" else 1e-9
            assert cells(result, key, heading)[: len(expected)] == about(expected, 1e-6, tiny), (key, heading)
    for offer in result.plots:
        assert np.isfinite(offer.build(Task()).ranges).all()


@pytest.mark.parametrize("shape", [(20, 300), (3000, 4)])
def test_pca_keeps_components_that_cross_products_would_lose(random, shape):
    rank = min(shape[0] - 1, shape[1])
    sds, noise = np.geomspace(1, 1e-8, rank), random.normal(size=(shape[0], rank))
    scores = np.linalg.qr(noise - noise.mean(axis=0))[0] * np.sqrt(shape[0] - 1) * sds
    result = on_matrix(scores @ np.linalg.qr(random.normal(size=(shape[1], rank)))[0].T, "pca", scale=False)
    assert cells(result, "variance", "sd") == about(sds.tolist(), 1e-6, 0)
    assert np.abs(saved(result)[:, :2]) == pytest.approx(np.abs(scores[:, :2]))


def test_pca_suggests_the_planted_number_and_names_a_deciding_row(random):
    x = random.normal(size=(200, 3)) @ random.normal(size=(3, 400)) + random.normal(size=(200, 400))
    assert "keep 3 components" in on_matrix(x, "pca").findings.summary
    x[6] += 30 * random.normal(size=400)
    assert raised(on_matrix(x, "pca"))["influential"].row_ids.tolist() == [7]


def test_a_blank_colour_drops_no_row():
    plain, coloured = (analyse(iris(), "pca", columns=["b", "c"], colour=colour) for colour in (None, "holed"))
    assert plain.findings == coloured.findings
    assert sum(len(layer.rows) for layer in plot(coloured, "scores").layers) == 150


@pytest.mark.parametrize("rows", [2000, 60_000])
def test_ica_recovers_planted_sources(random, rows):
    time = np.arange(rows)
    sources = np.array([np.sin(time / 7), np.sign(np.sin(time / 31)), random.laplace(size=rows)]).T
    result = on_matrix(
        sources @ random.normal(size=(3, 5)) + 0.001 * random.normal(size=(rows, 5)), "ica", components=3
    )
    assert np.abs(np.corrcoef(sources.T, saved(result).T)[:3, 3:]).max(axis=1).min() > 0.995
    assert not raised(result)


def test_ica_says_that_normal_sources_cannot_be_told_apart(random):
    assert "not_separable" in raised(on_matrix(random.normal(size=(500, 3)) @ random.normal(size=(3, 3)), "ica"))


def test_cca_of_wide_sets_is_not_perfect_by_construction(random):
    columns = {f"x{i}": random.normal(size=60) for i in range(200)}
    result = analyse(table(columns), "cca", left=list(columns)[:100], right=list(columns)[100:])
    assert "reduced" in raised(result) and cells(result, "correlations", "r")[0] < 0.7
    with pytest.raises(UserError, match="Both sets hold “x1”"):
        analyse(table(columns), "cca", left=["x0", "x1"], right=["x1"])


def test_agreement_with_species_is_the_known_index():
    result = analyse(iris(), "kmeans", columns=[*"abcd"], clusters=3, scale=False, known_groups="species")
    assert [list(line.values()) for line in result.findings.table("agreement").as_json().values()] == [
        [0, 48, 14],
        [50, 0, 0],
        [0, 2, 36],
    ]
    assert "Agreement with species is 0.73" in result.findings.summary


@pytest.mark.parametrize("fuzziness", [None, 1.5])
def test_kmeans_on_many_rows_finds_a_tiny_far_cluster(random, fuzziness):
    planted = np.repeat([0, 1, 2], [20_000, 10_000, 3])
    x = np.array([[0, 0], [14, 0], [900, 900]])[planted] + random.normal(size=(len(planted), 2))
    result = on_matrix(x, "kmeans", clusters=3, scale=False, fuzziness=fuzziness)
    assert saved(result)[:, 0].tolist() == planted.tolist()
    if fuzziness:
        assert saved(result)[:, 1:].sum(axis=1) == pytest.approx(1)


def test_kmeans_on_many_rows_leaves_each_row_with_its_nearest_mean(random):
    result = on_matrix(x := random.normal(size=(12_000, 3)), "kmeans", clusters=5, scale=False, starts=4)
    labels = saved(result)[:, 0]
    squares = np.array([np.sum((x - x[labels == own].mean(axis=0)) ** 2, axis=1) for own in range(5)])
    assert squares.argmin(axis=0).tolist() == labels.tolist()
    assert cells(result, "fit", "within_ss") == about([squares.min(axis=0).sum()])


@pytest.mark.parametrize("analysis", ["kmeans", "hierarchical"])
def test_the_planted_number_is_chosen_on_wide_data(random, analysis):
    planted = np.repeat(range(4), [14, 12, 8, 6])
    result = on_matrix(random.normal(size=(4, 500))[planted] + random.normal(size=(40, 500)), analysis)
    assert saved(result)[:, 0].tolist() == planted.tolist() and not raised(result)


def test_one_cloud_gets_both_warnings(random):
    assert {"weak_clusters", "unstable_clusters"} <= set(
        raised(on_matrix(random.normal(size=(300, 6)), "kmeans", clusters=4))
    )


@pytest.mark.parametrize("analysis", ["kmeans", "hierarchical"])
def test_more_clusters_than_distinct_rows(analysis):
    x = np.tile([[1.0, 5], [2, 7], [4, 1]], (4, 1))
    assert cells(on_matrix(x, analysis, clusters=3), "clusters", "size") == [4, 4, 4]
    with pytest.raises(UserError, match="only 3 distinct rows"):
        on_matrix(x, analysis, clusters=4)


def test_a_constant_column_is_named_and_left_out(random):
    x = random.normal(size=(30, 3))
    result = on_matrix(np.column_stack([x, np.full(30, 0.1)]), "pca")
    assert "“x3”" in raised(result)["constant"].text and result.findings.tables == on_matrix(x, "pca").findings.tables


@pytest.mark.parametrize(("linkage", "width"), [("ward", 3), ("centroid", 3), ("average", 40), ("ward", 40)])
def test_a_large_tree_is_scipys_and_its_plots_hold_every_row(random, linkage, width):
    result = on_matrix(x := random.normal(size=(1600, width)), "hierarchical", linkage=linkage, scale=False, clusters=5)
    assert cells(result, "merges", "height") == about(hierarchy.linkage(x, linkage)[::-1][:20, 2].tolist())
    branches, handle = plot(result, "dendrogram").layers
    assert sorted(branches.rows) == list(range(1600)) and handle.value_at(np.inf) == 1
    heat = next(layer for layer in plot(result, "heat_map").layers if isinstance(layer, HeatMap))
    shown = heat.values.ravel()[heat.members.marks]
    assert shown.sum() == pytest.approx(0, abs=1e-8) and len(shown) == x.size


def test_too_many_distances_are_refused_with_what_would_work(random):
    with pytest.raises(UserError, match=r"3\.6 GB.*Ward's method.*k-means"):
        on_matrix(random.normal(size=(30_000, 2)), "hierarchical", linkage="average")


def test_association_keeps_the_planted_columns_and_no_others(random):
    x, arm = random.normal(size=(60, 1000)), np.arange(60) % 2
    extra = {"arm": [("control", "treated")[code] for code in arm]}
    options = {"method": "association", "outcome": "arm", "false_discovery_rate": 0.001}
    assert "none is clearly associated" in on_matrix(x, "select_features", extra, **options).findings.summary
    assert "false_discoveries" in raised(on_matrix(x, "select_features", extra, keep=5, **options))
    x[:, :4] += 3 * arm[:, None]
    result = on_matrix(x, "select_features", extra, **options)
    assert sorted(result.findings.table("features").row_keys) == ["x0", "x1", "x2", "x3"]
    assert cells(result, "features", "highest") == ["treated"] * 4


def test_the_central_column_stands_for_each_cluster(random):
    one, other = random.normal(size=(2, 300))
    near = [sign * signal + 0.4 * random.normal(size=300) for signal in (one, one, other) for sign in (1, -1)]
    result = on_matrix(np.array([*near, one, other]).T, "select_features", method="cluster", keep=2)
    assert result.findings.table("features").row_keys == ("x6", "x7") and cells(result, "features", "size") == [5, 3]


@pytest.mark.parametrize("outcome", ["d", "species", "long"])
def test_every_next_step_runs_on_the_chosen_columns(outcome):
    data = iris()
    data = Dataset.of([*data.columns, table({"long": ["yes" if d > 1.3 else "no" for d in data["d"].values]})["long"]])
    options = {"columns": ["a", "b"], "method": "association", "outcome": outcome, "keep": 2}
    project = project_of(data, {"analysis": "select_features", **options})
    notice = raised(results_of(project)[0])["chosen"]
    for remedy in notice.remedies:
        project = remedied(project, notice, remedy)
    assert len(results_of(project)) == 5
    assert all({"a", "b"} <= set(entry.options.columns_used()) for entry in project.entries)


def test_pca_shared_among_cores_is_the_svd(random):
    x = random.normal(size=(45_000, 100)) * np.geomspace(1, 30, 100) + 5
    result = on_matrix(x, "pca", scale=False, components=2)
    centred = x - x.mean(axis=0)
    squares, vectors = np.linalg.eigh(np.cov(x.T))
    assert cells(result, "variance", "variance") == about(squares[::-1][:20].tolist())
    assert np.allclose(np.abs(saved(result)), np.abs(centred @ vectors[:, :-3:-1]))


TOWNS = {"town": ["Ayr", "Bath", "Cork", "Derry", "Ely"], "x": [1, 2, 3, 20, 21], "y": [1, 3, 2, 21, 20]}


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("analysis", ["kmeans", "hierarchical"])
def test_a_column_of_names_names_the_rows_unasked(analysis, as_text):
    data = table(TOWNS)
    if as_text:
        data = Dataset.of([Column.of_text("town", pa.array(TOWNS["town"])), *data.columns[1:]])
    result = analyse(data, analysis, columns=["x", "y"], clusters=2)
    assert result.findings.sentences[2].startswith("Cluster 2 (Derry and Ely) has high")
    if analysis == "hierarchical":
        assert set(TOWNS["town"]) <= set(result.plots[0].build(Task()).layers[0].tips)


def test_a_column_that_repeats_names_no_rows():
    assert not names_rows(table({"person": [f"p{row // 2}" for row in range(1200)]})["person"])
    result = analyse(table(TOWNS | {"town": [*"aabbc"]}), "kmeans", columns=["x", "y"], clusters=2)
    assert result.findings.sentences[2].startswith("Cluster 2 has high")


def test_names_are_not_taken_for_groups():
    scores = analyse(table(TOWNS), "pca", columns=["x", "y"], colour="town").plots[1].build(Task())
    assert not scores.legend
    assert sorted(scores.layers[-1].texts) == TOWNS["town"]
    found = analyse(table(TOWNS), "kmeans", columns=["x", "y"], known_groups="town").findings
    assert "differs in every row" in found.summary
    with pytest.raises(UserError, match="“town” differs in every row"):
        analyse(table(TOWNS), "select_features", columns=["x", "y"], method="association", outcome="town")


def test_a_choice_at_the_edge_says_so_and_points_to_the_other_clusters(random):
    found = on_matrix(np.repeat(10 * np.eye(12), 5, axis=0) + random.normal(0, 0.1, (60, 12)), "hierarchical").findings
    assert "more might do better" in found.context[0]
    assert "all 10 clusters" in found.sentences[-1]


@pytest.mark.parametrize("method", ["variance", "association", "cluster"])
def test_values_that_would_overflow_are_refused(random, method):
    with pytest.raises(UserError, match="“x1” has values too large"):
        on_matrix(random.normal(size=(9, 3)) * [1, 1e200, 1], "select_features", method=method, outcome="x0")


def test_choosing_by_variance_leaves_some_out():
    assert "Chosen: c and a." in analyse(iris(), "select_features", columns=[*"abcd"]).findings.sentences


def test_regression_is_offered_on_no_more_columns_than_it_can_fit(random):
    y = random.normal(size=30)
    x = y[:, None] + random.normal(0, 0.3, (30, 50))
    remedy = raised(on_matrix(x, "select_features", {"y": y}, method="association", outcome="y"))["chosen"].remedies[-1]
    assert (remedy.label, len(remedy.options["terms"])) == ("Regression on the top 3", 3)


@pytest.mark.parametrize("analysis", ["kmeans", "hierarchical"])
@pytest.mark.parametrize("shift", [0, 2])
def test_groups_that_differ_in_few_of_many_columns_are_not_called_weak(random, analysis, shift):
    x = random.normal(size=(60, 4000))
    x[:30, :300] += shift
    assert ("weak_clusters" in raised(on_matrix(x, analysis, clusters=2))) == (not shift)
