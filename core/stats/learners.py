"""scikit-learn's trees, forests, boosting and nearest neighbours, each tuned on the rows that it learns from alone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats, Ints
from core.late import late
from core.parallel import unstoppable
from core.stats.one_thread import openmp_threads
from core.stats.penalized.folds import dealt
from core.task import Task

TREES, MOST_DRAWN, RATE, LEAVES = 300, 20_000, 0.1, 8
SETTINGS = {
    "tree": np.arange(2, 33),
    "boosting": np.arange(1, 401),
    "neighbours": np.array([1, 3, 5, 7, 11, 15, 21, 31, 51]),
}
INNER_FOLDS, ONE_FOLD_WILL_DO, FEW_ROUNDS, LEAF_ALLOWANCE = 5, 2000, 100, 0.02
_WORTH_THREADS, _BATCH, _CHUNK = 2000, 30, 20_000


@dataclass(frozen=True, eq=False)
class Examples:
    """`x` may have NaN. `y` has one column for a number, and else a 0 or 1 column for each level."""

    x: Floats
    y: Floats
    # Rows that share a value are held out together.
    groups: Ints | None

    @property
    def classes(self) -> Ints | None:
        return self.y.argmax(axis=1) if self.y.shape[1] > 1 else None

    def take(self, some: Any) -> "Examples":
        return Examples(self.x[some], self.y[some], None if self.groups is None else self.groups[some])

    def folds(self, count: int, seed: int) -> Ints:
        return dealt(len(self.x), count, seed, self.groups, self.classes)


def least_leaf(method: str, rows: int) -> int:
    return int(np.clip(rows // 20, 1, 20 if method == "boosting" else 5))


@dataclass(frozen=True, eq=False)
class Trained:
    estimator: Any
    setting: int
    outputs: int

    def predict(self, x: Floats, task: Task) -> Floats:
        found = np.empty((len(x), self.outputs))
        for start in range(0, len(x), _CHUNK):
            task.check()
            with openmp_threads(len(some := x[start : start + _CHUNK]) >= _WORTH_THREADS):
                found[start : start + _CHUNK] = self.widened(getattr(self.estimator, self.verb)(some))
        return found

    @property
    def verb(self) -> str:
        return "predict_proba" if hasattr(self.estimator, "classes_") else "predict"

    def widened(self, found: Floats) -> Floats:
        """A level that it never saw has no chance."""
        if self.verb == "predict":
            return found.reshape(len(found), -1)
        return found[:, : len(self.estimator.classes_)] @ np.eye(self.outputs)[self.estimator.classes_]


def trained(method: str, examples: Examples, setting: int | None, seed: int, task: Task) -> Trained:
    """Without a `setting`, it takes the one that predicts best in a cross-validation of its own."""
    if setting is None and method in SETTINGS:
        setting, task = _tuned(method, examples, seed, task.part(0, 0.6)), task.part(0.6, 1)
    x, y, rows, classes = examples.x, examples.y, len(examples.x), examples.classes
    setting, is_large = setting or TREES, rows >= _WORTH_THREADS
    shared = {"min_samples_leaf": least_leaf(method, rows), "random_state": seed % 2**32}
    # Squared error in each level's 0 or 1 is Gini's impurity, and a leaf's means are then chances.
    target: Any = y if classes is not None else y[:, 0]
    if method == "forest":
        model = late("sklearn.ensemble").RandomForestRegressor(
            max_features=1 / 3 if classes is None else "sqrt",
            max_samples=min(rows, MOST_DRAWN),
            n_jobs=-1 if is_large else None,
            warm_start=True,
            **shared,
        )
        x = x.astype(np.float32)
        for grown in task.each(range(0, setting, _BATCH)):
            model.set_params(n_estimators=min(grown + _BATCH, setting)).fit(x, target)
        return Trained(model, setting, y.shape[1])
    if method == "tree":
        model = late("sklearn.tree").DecisionTreeRegressor(max_leaf_nodes=max(setting, 2), **shared)
    elif method == "boosting":
        kind = f"HistGradientBoosting{'Regressor' if classes is None else 'Classifier'}"
        model = getattr(late("sklearn.ensemble"), kind)(
            learning_rate=RATE, max_iter=setting, max_leaf_nodes=LEAVES, early_stopping=False, **shared
        )
        # A column with no values at all cannot be binned.
        x, target = np.where(np.isnan(x).all(axis=0), 0, x), target if classes is None else classes
    else:
        model = late("sklearn.pipeline").make_pipeline(
            late("sklearn.impute").SimpleImputer(keep_empty_features=True),
            late("sklearn.preprocessing").StandardScaler(),
            late("sklearn.neighbors").KNeighborsRegressor(min(setting, rows)),
        )
    with unstoppable(task, is_large), openmp_threads(is_large):
        return Trained(model.fit(x, target), setting, y.shape[1])


def _tuned(method: str, examples: Examples, seed: int, task: Task) -> int:
    folds, settings = examples.folds(INNER_FOLDS, seed), SETTINGS[method]
    if not folds.any():
        return int(settings[0])
    tried = range(1 if len(folds) >= ONE_FOLD_WILL_DO else folds.max() + 1)
    if method == "boosting" and len(tried) > 1:  # Few rows need few rounds, and each costs as much as for many.
        settings, tried = settings[:FEW_ROUNDS], tried[:2]
    losses = np.zeros(len(settings))
    for fold in tried:
        held, part = examples.take(folds == fold), task.share(fold, len(tried))
        largest = trained(method, examples.take(folds != fold), int(settings[-1]), seed, part)
        with openmp_threads(len(folds) >= _WORTH_THREADS):
            losses += [np.sum((each - held.y) ** 2) for each in _STAGES[method](largest, held.x)]
    # A tree is for reading, so further leaves must earn their place.
    return int(settings[np.argmax(losses <= losses.min() * (1 + LEAF_ALLOWANCE * (method == "tree")) + 1e-9)])


def _smaller_trees(largest: Trained, x: Floats) -> Iterator[Floats]:
    """A tree is grown best split first, so one with fewer leaves is its first nodes."""
    tree, at = largest.estimator.tree_, largest.estimator.apply(x)
    parents = np.zeros(tree.node_count, int)
    for children in (tree.children_left, tree.children_right):
        parents[children[children > 0]] = np.flatnonzero(children > 0)
    for leaves in SETTINGS["tree"]:
        stand_ins = np.arange(tree.node_count)
        for node in range(2 * leaves - 1, tree.node_count):
            stand_ins[node] = stand_ins[parents[node]]
        yield tree.value[stand_ins[at], :, 0]


def _fewer_rounds(largest: Trained, x: Floats) -> Iterator[Floats]:
    return map(largest.widened, getattr(largest.estimator, f"staged_{largest.verb}")(x))


def _fewer_neighbours(largest: Trained, x: Floats) -> Iterator[Floats]:
    finder = largest.estimator[-1]
    near = finder.kneighbors(largest.estimator[:-1].transform(x), return_distance=False)
    outcomes = finder._y.reshape(-1, largest.outputs)
    return (outcomes[near[:, :count]].mean(axis=1) for count in SETTINGS["neighbours"])


_STAGES: dict[str, Callable[[Trained, Floats], Iterator[Floats]]] = {
    "tree": _smaller_trees,
    "boosting": _fewer_rounds,
    "neighbours": _fewer_neighbours,
}


def shuffled_losses(model: Trained, held: Examples, sources: Ints, seed: int, task: Task) -> Floats:
    """For each source of columns, the mean squared error that shuffling its columns adds (Breiman 2001)."""
    random, count = np.random.default_rng(seed), sources.max() + 1
    # A few rows are shuffled several times over, and many only in part.
    size = int(np.clip(4e7 / (count * len(sources)), 50, min(1000, 50_000 // count + 50)))
    rows, others = np.resize(random.permutation(len(held.x)), size), random.integers(len(held.x), size=size)
    x, y, losses = held.x[rows], held.y[rows], list[float]()
    for some in np.array_split(np.arange(-1, count), -(-count * x.size // 4_000_000)):
        mixed = np.concatenate([np.where(sources == each, held.x[others], x) for each in some])
        losses += np.sum((model.predict(mixed, task).reshape(-1, *y.shape) - y) ** 2, axis=(1, 2)).tolist()
    return (np.array(losses[1:]) - losses[0]) / size
