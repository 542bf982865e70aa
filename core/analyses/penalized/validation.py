"""The path of all the rows and every fold's held-out loss along it, by whichever way is quickest."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats, Ints
from core.design.wide import WideDesign
from core.models.regularized import RegularizedFit
from core.stats.penalized.folds import ValidationCurve
from core.stats.penalized.paths import Path, worthwhile
from core.stats.penalized.resampling import linearised_losses
from core.stats.penalized.stacked import (
    NEAR,
    expanded_path,
    is_stackable,
    likelihood_paths,
    linearised_path,
    squares_paths,
)
from core.stats.penalized.training import GramMoments, Scorer, Training
from core.task import Task

if TYPE_CHECKING:
    from core.analyses.penalized.study import Learner

Splits = Iterator[tuple[Training | GramMoments, Scorer]]
# The share of a predictor's variance that one row may hold.
_MOST_OF_A_SPREAD = 0.05
# Expanding pays with this many rows, and this many for each product of two columns.
_LEAST_ROWS, _ROWS_A_PRODUCT, _MOST_EXPANSIONS = 100_000, 80, 8


def validated(
    learner: "Learner", design: WideDesign, training: Training, folds: Ints, task: Task
) -> tuple[Training | GramMoments, Floats, Path, Floats]:
    """All the rows, in the form that is quickest to learn from; the penalties; their path; and each fold's losses."""
    family = learner.family
    whole, splits = learner.splits(design, training, folds, task.part(0, 0.1))
    penalties, rest = learner.penalties(whole, training), task.part(0.1, 1)
    stackable = is_stackable(len(training.xt), folds.max() + 2, len(penalties))
    if _is_linearised(learner, design, training):
        path, totals = _linearised(learner, training, folds, penalties, rest)
    elif stackable and family and _varies_without_each(training.y[0], folds):
        path, totals = _stacked_likelihoods(learner, training, folds, penalties, rest)
    elif stackable and not family and learner.options.lasso_share:
        path, totals = _stacked_squares(learner, whole, splits, penalties, rest)
    else:
        path, totals = _fold_by_fold(learner, whole, splits, folds.max() + 1, penalties, rest)
    return whole, penalties[: len(path.losses)], path, totals


def chosen_near(
    learner: "Learner", design: WideDesign, near: RegularizedFit, task: Task
) -> tuple[Training, Floats, Floats] | None:
    """
    For very many rows, whose fit will be `near` another: the rows, the penalty that cross-validation chooses, and a
    close start for the fit there. The deviance is expanded only about the points of the path that decide the choice,
    until they stay put. None if that does not serve.
    """
    family, is_like = learner.family, near.design.predictor_names == design.predictor_names
    if not (family and is_like and len(design.rows) >= max(_LEAST_ROWS, _ROWS_A_PRODUCT * design.width**2)):
        return None
    if not _is_linearised(learner, design, training := design.training([learner.outcome], task)):
        return None
    folds, penalties = learner.dealt(design)[1], learner.penalties(training, training)
    (l1, l2), at = learner.split(training, penalties), training.scaled(near.intercepts[0], near.betas[0])
    fold_l2, sizes = learner.without(1 / learner.options.folds, l2), np.bincount(folds)
    found, losses, totals = np.zeros((len(l1), len(at))), np.zeros(len(l1)), np.zeros((len(l1), len(sizes)))
    null, gaps = family.deviance(training.y[0], family.link(training.y_mean[0]) + np.zeros(1)).mean(), losses + np.inf
    for done in range(_MOST_EXPANSIONS):
        new = expanded_path(training, family, folds, l1, l2, fold_l2, at, task.share(done, _MOST_EXPANSIONS))
        nearer = new[-1] < gaps
        for kept, fresh in zip((found, losses, totals, gaps), new, strict=True):
            kept[nearer] = fresh[nearer]
        # From afar the path may seem to start late, which must not be taken for its having stopped gaining.
        late = int(found[1:, 1:].any(axis=1).argmax())
        path = Path(found[late:, 0], found[late:, 1:], np.append(null, losses[late + 1 :]))
        count = late + len(_useful(learner, path).losses)
        curve = ValidationCurve.of(totals[:count].T, sizes)
        best, chosen = curve.choice(False), curve.choice(learner.options.choose == "one_se")
        worst = max(best, count - 1, chosen, max(chosen - (chosen < best), 0), key=gaps.__getitem__)
        if gaps[worst] <= NEAR:
            return training, penalties[[chosen]], found[chosen]
        if gaps[worst] > 100 * NEAR:
            break
        at = found[worst].copy()
    return None


def _is_linearised(learner: "Learner", design: WideDesign, training: Training) -> bool:
    """If a row stands out, the fit without it is too far from the whole's to be reached in a step."""
    if not (learner.family and learner.is_tall(design)) or design.together:
        return False
    return bool(training.reach.max() ** 2 <= _MOST_OF_A_SPREAD * training.xt.shape[1])


def _varies_without_each(y: Floats, folds: Ints) -> bool:
    """If it does not, a likelihood has no maximum there."""
    return all(np.count_nonzero(np.bincount(folds, y != limit)) > 1 for limit in (0, 1))


def _useful(learner: "Learner", path: Path) -> Path:
    kept = slice(worthwhile(path) if learner.options.lasso_share else None)
    return Path(path.intercepts[kept], path.slopes[kept], path.losses[kept])


def _fold_by_fold(
    learner: "Learner", whole: Training | GramMoments, splits: Splits, folds: int, penalties: Floats, task: Task
) -> tuple[Path, Floats]:
    path, totals = _useful(learner, learner.path(whole, penalties, task.share(0, folds + 1))), []
    for fold, (rest, score) in enumerate(splits):
        own = learner.path(rest, penalties[: len(path.losses)], task.share(fold + 1, folds + 1))
        totals.append(score(*rest.unscaled(own.intercepts, own.slopes), 0))
    return path, np.array(totals)


def _stacked_squares(
    learner: "Learner", whole: Training | GramMoments, splits: Splits, penalties: Floats, task: Task
) -> tuple[Path, Floats]:
    rests, scores = zip(*splits, strict=True)
    l1, l2 = zip(*(learner.split(rows, penalties) for rows in (whole, *rests)), strict=True)
    assert isinstance(whole, GramMoments)
    path, *others = squares_paths([whole, *rests], l1[0], np.array(l2), task)
    totals = [
        score(*rest.unscaled(own.intercepts, own.slopes), 0)
        for rest, score, own in zip(rests, scores, others, strict=True)
    ]
    return (path := _useful(learner, path)), np.array(totals)[:, : len(path.losses)]


def _stacked_likelihoods(
    learner: "Learner", training: Training, folds: Ints, penalties: Floats, task: Task
) -> tuple[Path, Floats]:
    assert learner.family
    (l1, l2), held = (
        learner.split(training, penalties),
        np.append(0, np.bincount(folds, training.counts)) / training.count,
    )
    l2 = learner.without(held[:, None], l2)
    path, *others = likelihood_paths(training, learner.family, folds, l1, l2, task.part(0, 0.9))
    path, totals = _useful(learner, path), []
    for fold, own in enumerate(task.part(0.9, 1).each(others)):
        score = training.scorer(np.flatnonzero(folds == fold), learner.family.deviance)
        totals.append(score(own.intercepts[: len(path.losses)], own.slopes[: len(path.losses)], 0))
    return path, np.array(totals)


def _linearised(
    learner: "Learner", training: Training, folds: Ints, penalties: Floats, task: Task
) -> tuple[Path, Floats]:
    assert learner.family
    l1, l2 = learner.split(training, penalties)
    fold_l2 = learner.without(1 / learner.options.folds, l2)
    if is_stackable(len(training.xt), 1, len(penalties)):
        path, totals = linearised_path(training, learner.family, folds, l1, l2, fold_l2, task)
        return (path := _useful(learner, path)), totals[:, : len(path.losses)]
    path = _useful(learner, learner.path(training, penalties, task.part(0, 0.7)))
    return path, linearised_losses(training, learner.family, path, l1, fold_l2, folds, task.part(0.7, 1))
