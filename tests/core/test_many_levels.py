"""With many rows and many levels, the design's blocks are compact. Its numbers must be those of the whole matrix."""

import numpy as np
import pytest
from scipy import special

from core.design.design import Design
from core.design.variable import Variable
from core.task import Task
from tests.support import analyse, raised, table

COUNT = 24_000
RANDOM = np.random.default_rng(11)
TOWN, KIND = (40 * RANDOM.random(COUNT) ** 2).astype(int), RANDOM.integers(3, size=COUNT)
X, WEIGHTS = RANDOM.normal(size=COUNT), RANDOM.lognormal(size=COUNT)
LINEAR = X / 2 + RANDOM.normal(0, 0.5, 40)[TOWN] + KIND / 4
DATA = table(
    {
        "y": LINEAR + RANDOM.normal(size=COUNT),
        "yes": 1.0 * (RANDOM.random(COUNT) < special.expit(LINEAR)),
        "x": X,
        "day": 1e6 + RANDOM.normal(size=COUNT),
        "w": WEIGHTS,
        "town": [f"t{each:02}" for each in TOWN],
        "kind": [f"k{each}" for each in KIND],
    }
)
EVERY = np.arange(COUNT)


def whole(design):
    assert design.matrix.compact
    return design.model_matrix(design.frame(EVERY), COUNT)


@pytest.mark.parametrize("coding", ["treatment", "sum"])
@pytest.mark.parametrize("intercept", [True, False])
def test_compact_blocks_and_looking_up_give_the_whole_matrix(coding, intercept):
    terms = (("day",), ("town",), ("kind",), ("x", "town"), ("kind", "town"), ("x", "x"))
    design = Design(DATA, EVERY, terms, intercept, coding)
    lines, rebuilt = whole(design), np.full((design.width, COUNT), np.nan)
    for span in design.matrix.spans(Task(), design.matrix.compact):
        rows, few, spread = design.matrix.compact.block(span)
        rebuilt[:, rows] = spread @ few
    assert np.allclose(rebuilt, lines, rtol=1e-14, atol=1e-12)
    slopes, shift = RANDOM.normal(size=(2, design.width)), lines.mean(axis=1)
    found = design.combined(slopes, shift, design.frame(EVERY), COUNT, Task())
    assert np.allclose(found, slopes @ (lines - shift[:, None]), rtol=0, atol=1e-11)


def test_least_squares_with_weights_and_robust_errors():
    fit = analyse(DATA, "linear", outcome="y", terms=["x", "town", "kind"], weights="w", robust=True).fit
    x, y = (each * np.sqrt(WEIGHTS) for each in (whole(fit.design), DATA["y"].values))
    solving = np.linalg.pinv(x.T)
    leverage, misses = np.einsum("ij,ij->j", solving, x), y - (solving @ y) @ x
    assert fit.coefficients.each.value == pytest.approx(solving @ y)
    assert fit.coefficients.each.se == pytest.approx(np.linalg.norm(solving * misses / (1 - leverage), axis=1))
    assert np.allclose(fit.influence.leverage, leverage, rtol=1e-9, atol=0)


@pytest.mark.parametrize("firth", [False, True])
def test_a_logistic_fit_and_its_refit_solve_their_equations(firth):
    first = analyse(DATA, "logistic", outcome="yes", terms=["x", "town", "kind"], firth=firth).fit
    for fit in (first, first.refit(first.design.on_rows(EVERY[2000:]), Task())):
        x, y = whole(first.design)[:, fit.design.rows], DATA["yes"].values[fit.design.rows]
        chance = special.expit(fit.coefficients.each.value @ x)
        weighted = x * chance * (1 - chance)
        covariance = np.linalg.inv(weighted @ x.T)
        leverage = np.einsum("ij,ij->j", covariance @ x, weighted)
        assert np.abs(x @ (y - chance + firth * leverage * (0.5 - chance))).max() < 1e-5


def test_a_level_without_events_is_found_to_be_separated():
    data = table({"yes": DATA["yes"].values * (TOWN != 30), "x": X, "town": [f"t{each:02}" for each in TOWN]})
    result = analyse(data, "glm", outcome="yes", terms=["x", "town"], family="binomial", link="cloglog")
    assert result.fit.design.matrix.compact
    assert "“t30”, the event never happens" in raised(result)["separation"].text


def test_repeated_rows_are_not_taken_for_every_row():
    assert Variable.of(table({"x": [1.0, 2, 3]})["x"], np.array([0, 0, 2])).values.tolist() == [1, 1, 3]


FIRM = np.append(np.arange(400), (400 * RANDOM.random(2600) ** 2).astype(int))
FEW = slice(len(FIRM))
FIRMS = table(
    {
        "y": DATA["y"].values[FEW] + np.sin(FIRM),
        "x": X[FEW] + FIRM / 400,
        "w": WEIGHTS[FEW],
        "size": np.sqrt(FIRM),
        "firm": [f"f{each:03}" for each in FIRM],
        "kind": [f"k{each}" for each in KIND[FEW]],
    }
)


def left_within_firms(names):
    """The weighted sum of squares that these columns leave, with the firm taken out by subtracting its means."""
    groups, weights = FIRM * ("firm" in names), WEIGHTS[FEW]
    columns = {"x": [FIRMS["x"].values], "size": [FIRMS["size"].values], "kind": np.eye(3)[1:, KIND[FEW]], "firm": []}
    lines = [FIRMS["y"].values, *(line for name in names for line in columns[name])]
    means = (np.bincount(groups, weights * line) / np.bincount(groups, weights) for line in lines)
    centred = np.array([line - mean[groups] for line, mean in zip(lines, means, strict=True)]) * np.sqrt(weights)
    y, x = centred[0], centred[1:].T
    return np.sum((y - x @ np.linalg.lstsq(x, y, rcond=1e-9)[0]) ** 2)


@pytest.mark.parametrize("terms", [["firm", "x", "kind"], ["x", "firm", "kind"], ["x", "size", "kind", "firm"]])
def test_terms_are_tested_wherever_the_large_category_stands(terms):
    fit = analyse(FIRMS, "linear", outcome="y", terms=terms, weights="w").fit
    for place, name in enumerate(terms):
        for beyond in ([], terms[place + 1 :]):
            larger = [each for each in terms if each not in beyond]
            columns = (fit.design.columns_of((each,) for each in names) for names in ([name], beyond))
            gain = left_within_firms([each for each in larger if each != name]) - left_within_firms(larger)
            assert np.nan_to_num(fit.test(*columns, Task(), False).ss) == pytest.approx(gain, abs=1e-8)


def test_hundreds_of_comparisons_together_give_the_f_ratio():
    terms = ["x", "firm"]
    fit, left = analyse(FIRMS, "linear", outcome="y", terms=terms, weights="w").fit, left_within_firms(terms)
    ratio = (left_within_firms(["x"]) - left) / 399 / (left / (len(FIRM) - 401))
    assert fit.joint_test(np.eye(401)[2:])[0] == pytest.approx(ratio)
