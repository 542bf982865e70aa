"""Each fit along a path must meet the conditions that define it, on its own rows as scaled by themselves."""

from itertools import pairwise

import numpy as np
import pytest

from core.stats.glm.families import BINOMIAL, POISSON
from core.stats.penalized import stacked
from core.stats.penalized.folds import dealt
from core.stats.penalized.least_angle import least_angle
from core.stats.penalized.paths import likelihood_path
from core.stats.penalized.training import SquaresFolds, Training
from core.task import Task

FOLDS = 4


def awkward(count, seed):
    """Alike columns, a copy, one that a single row holds, and a skewed one; and a linear predictor."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(8, count)) + 2 * random.normal(size=count)
    x[1], x[2], x[3], x[4:6] = x[0], np.arange(count) == 0, np.exp(x[3] / 2), x[4:6] > 0
    return random, x, 0.5 * x[0] - x[4] - 0.3 * x[7]


def worst_breach(lines, residuals, slopes, l1, l2):
    """Of the conditions for a minimum, in units of a predictor's spread."""
    spread = lines.std(axis=1)
    varies = spread > 1e-9
    assert np.abs(slopes[:, ~varies]).max(initial=0) < 1e-6
    scaled = (slopes * spread)[:, varies]
    pulls = residuals @ (lines[varies].T / spread[varies]) / lines.shape[1] - l2[:, None] * scaled
    breaches = np.where(scaled, np.abs(pulls - l1[:, None] * np.sign(scaled)), np.abs(pulls) - l1[:, None])
    return max(breaches.max(), np.abs(residuals.mean(axis=1)).max())


@pytest.mark.parametrize("share", [1, 0.5, 0])
@pytest.mark.parametrize("count", [14, 90, 30_000])
@pytest.mark.parametrize("likelihood", [BINOMIAL, POISSON], ids=["binomial", "poisson"])
def test_stacked_likelihoods_are_at_their_minimum(likelihood, count, share):
    random, x, linear = awkward(count, 1)
    y = 1.0 * (linear > random.logistic(size=count) if likelihood is BINOMIAL else random.poisson(np.exp(linear / 2)))
    training, folds = Training.of(x, y[None], Task()), dealt(count, FOLDS, 1, strata=y)
    penalties = np.geomspace(1, 1e-3, 41)
    l1, l2 = share * penalties, np.outer(np.linspace(1, 2, FOLDS + 1), (1 - share) * penalties)
    for fold, path in enumerate(stacked.likelihood_paths(training, likelihood, folds, l1, l2, Task()), -1):
        lines, own = training.xt[:, folds != fold], y[folds != fold]
        linear = path.intercepts[:, None] + path.slopes @ lines
        assert worst_breach(lines, own - likelihood.mean(linear), path.slopes, l1, l2[fold + 1]) < 1e-4
        assert path.losses == pytest.approx(likelihood.deviance(own, linear).mean(axis=1), abs=1e-6)


@pytest.mark.parametrize("share", [1, 0.3])
@pytest.mark.parametrize("count", [7, 11, 90])
def test_stacked_squares_are_at_their_minimum(count, share):
    random, x, linear = awkward(count, 2)
    y = linear + random.normal(size=count)
    training, folds = Training.of(x, y[None], Task()), dealt(count, FOLDS, 1)
    rests, penalties = [rest for rest, _ in SquaresFolds(training, folds, Task()).splits(Task())], np.geomspace(2, 1e-3)
    l1, l2 = share * penalties, (1 - share) * penalties
    for fold, path in enumerate(stacked.squares_paths(rests, l1, np.tile(l2, (FOLDS, 1)), Task())):
        (intercepts, slopes), lines = rests[fold].unscaled(path.intercepts, path.slopes), x[:, folds != fold]
        residuals = y[folds != fold] - intercepts[:, None] - slopes @ lines
        assert worst_breach(lines, residuals, slopes, l1, l2) < 1e-8
        assert path.losses == pytest.approx(np.mean(residuals**2, axis=1), abs=1e-9)


def test_a_copied_column_does_not_stop_a_path_of_large_counts():
    random, x, linear = awkward(40, 3)
    y = 1.0 * random.poisson(np.exp(linear / 2 + 14))
    training, l1 = Training.of(x, y[None], Task()), y.mean() * np.geomspace(1, 1e-3, 20)
    path = likelihood_path(training, POISSON, l1, 0 * l1, 1e-9, Task())
    residuals = y - np.exp(path.intercepts[:, None] + path.slopes @ x)
    assert worst_breach(x, residuals, path.slopes, l1, 0 * l1) < 1e-7 * y.mean()


@pytest.mark.parametrize("method", ["lasso", "stagewise"])
@pytest.mark.parametrize("count", [30, 60])
def test_only_the_hardest_pulled_predictors_move_along_a_least_angle_path(method, count):
    random = np.random.default_rng(4)
    x = random.normal(size=(50, count)) + 5 * random.normal(size=count)
    y = x[0] - x[1] + x[2] + random.normal(size=count)
    training = Training.of(x, y[None], Task())
    steps = least_angle(training.moments(), method, Task())
    pulls = (y - y.mean() - steps.slopes[:-1] @ x) @ x.T / count
    moves, hardest = np.diff(steps.slopes, axis=0), np.abs(pulls).max(axis=1, keepdims=True)
    assert np.all((hardest - np.abs(pulls))[moves != 0] < 1e-9)
    assert np.all((moves if method == "stagewise" else steps.slopes[1:]) * pulls > -1e-9)
    assert any(len(later) <= len(earlier) for earlier, later in pairwise(steps.moving))
    assert steps.rss[-1] == pytest.approx(
        np.sum((y - y.mean() - np.linalg.lstsq(x.T, y - y.mean())[0] @ x) ** 2), abs=1e-6
    )
