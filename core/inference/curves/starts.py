"""Starting values: a grid over the nonlinear parameters, with the linear ones solved at each of its points."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from core.arrays import Floats
from core.inference.curves.cells import Cells
from core.inference.curves.shapes import Parameter, Shape
from core.stats.nonlinear.marquardt import Problems, projected
from core.task import Task

_DRAWS, _AT_ONCE = 1500, 60_000


def in_disorder(shape: Shape, theta: Floats) -> Floats:
    """1 where two parameters have traded places."""
    if not shape.order:
        return np.zeros(theta.shape[-1])
    greater, lesser = (theta[shape.names.index(name), 0] for name in shape.order)
    return 1.0 * (greater <= lesser)


def best_starts(
    shape: Shape, problems: Problems, cells: Cells, given: Mapping[str, float], most: int, task: Task
) -> Floats:
    """Parameters × starts × curves, the best first. `given` are on the scale of the search."""
    grid = _grid(shape, problems, cells, given) if shape.typical else _drawn(shape, cells, given)
    count, tries, curves = grid.shape
    flat, scores = grid.reshape(count, 1, -1), np.empty(tries * curves)
    for some in np.array_split(np.arange(len(scores)), len(scores) * len(cells.x) // _AT_ONCE + 1):
        task.check()
        flat[..., some], scores[some] = projected(problems.take(some % curves), flat[..., some], shape.linear)
    scores = scores.reshape(tries, curves) + in_disorder(shape, flat).reshape(tries, curves) * cells.total
    return np.take_along_axis(flat.reshape(grid.shape), np.argsort(scores, 0, kind="stable")[None, :most], 1)


def _grid(shape: Shape, problems: Problems, cells: Cells, given: Mapping[str, float]) -> Floats:
    axes = [
        np.full((1, cells.x.shape[1]), given.get(each.key, 0.0))
        if each.key in given or not each.starts or problems.low[j] == problems.high[j]
        else _range(each, cells, shape.is_kinked)
        for j, each in enumerate(shape.parameters)
    ]
    picks = np.array(list(product(*(range(len(axis)) for axis in axes)))).T
    return np.array([axis[pick] for axis, pick in zip(axes, picks, strict=True)])


def _range(parameter: Parameter, cells: Cells, between: bool) -> Floats:
    x, starts = cells.x, parameter.starts
    span = np.maximum(x[-1] - x[0], 1e-300)
    gap = np.where(np.diff(x, axis=0) > 0, np.diff(x, axis=0), span).min(0, initial=np.inf).clip(span / 1000, span)
    if starts == "dose":
        return np.linspace(np.log(cells.least_positive), np.log(np.maximum(x[-1], cells.least_positive)), 7)
    if starts == "rate":
        return np.linspace(np.log(0.3 / span), np.log(np.maximum(2 / gap, 20 / span)), 10)
    if starts == "width":
        return np.log(span * np.array([0.02, 0.05, 0.12, 0.3, 0.7])[:, None])
    if starts == "place":
        return np.linspace(x[0] - span / 10, x[-1] + span / 10, 11)
    if starts == "each":
        return np.concatenate([x[1:-1], (x[1:] + x[:-1]) / 2]) if between and len(x) > 1 else x
    values = np.array(starts, float)[:, None] + 0 * span
    return np.log(values) if parameter.positive else values


def _drawn(shape: Shape, cells: Cells, given: Mapping[str, float]) -> Floats:
    """Nothing is known of a typed parameter, so it is tried at about the sizes of 1, X, 1/X and the outcome."""
    random, size = np.random.default_rng(0), (len(shape.names), _DRAWS)
    x = np.quantile(cells.x, np.linspace(0.05, 1, 20), axis=0)[random.integers(20, size=size)]
    one, y = np.ones(x.shape), np.abs(cells.mean).max(0) + 0 * x
    sizes = np.choose(random.integers(7, size=size)[..., None], [one, one, x, x, 1 / x, 1 / x, y])
    factors = np.exp(random.normal(size=size) * random.choice([0.05, 1, 2], size)) * random.choice([1, 1, 1, -1], size)
    drawn = np.nan_to_num(sizes, posinf=1) * factors[..., None]
    for name, value in given.items():
        drawn[shape.names.index(name)] = value
    return drawn
