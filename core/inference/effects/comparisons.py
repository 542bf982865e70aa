"""A fit read as comparisons that can be put into words: one more of a number, or one level against another."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, product

import numpy as np

from core.arrays import Floats
from core.design.design import Design
from core.design.variable import Variable
from core.models.equation import Equation
from core.stats.estimates import Estimates
from core.stats.sampling import largest

MOST_WEIGHED = 2000


@dataclass(frozen=True)
class Comparison:
    """The variable going from `start` to `end` (codes, for a category), with the columns it interacts with `at`."""

    start: float
    end: float
    at: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Effect:
    variable: Variable
    comparisons: list[Comparison]
    differences: Estimates
    # How many there would be if all were listed.
    total: int


def natural_step(variable: Variable) -> float:
    """One, unless that is tiny or vast for this column; then a power of ten near its spread."""
    low, high = variable.extent
    if high - low >= 1 and variable.usual_spread < 100:
        return 1
    return 10.0 ** math.floor(math.log10(variable.usual_spread or abs(low) or 1))


def moves_of(design: Design, variable: Variable) -> list[tuple[float, float]]:
    """From the reference to each other level, along each half of a curve, or one step or doubling."""
    if variable.is_category or variable.is_binary:
        reference, *others = variable.span()
        return [(reference, other) for other in others]
    if design.is_curved(variable.name):
        return list(pairwise(variable.span(curved=True)))
    if variable.basis == "log":
        return [(variable.typical, 2 * variable.typical)]
    return [(variable.typical, variable.typical + natural_step(variable))]


def settings_of(design: Design, names: Sequence[str]) -> Iterator[dict[str, float]]:
    return (dict(zip(names, values, strict=True)) for values in product(*map(design.settings, names)))


def contrast_rows(design: Design, variable: Variable, comparisons: Sequence[Comparison]) -> Floats:
    """The weights on the coefficients that give each difference."""
    at = {name: np.array([each.at[name] for each in comparisons]) for name in comparisons[0].at}
    starts, ends = (
        design.model_matrix(design.held_frame(len(values), {**at, variable.name: np.array(values)}), len(values)).T
        for values in ([each.start for each in comparisons], [each.end for each in comparisons])
    )
    return ends - starts


def effect_of(fit: Equation, variable: Variable, most: int, averaged: bool = False) -> Effect:
    """The `most` largest differences, in their own order: at each setting of its partners, unless `averaged`."""
    design, moves = fit.design, moves_of(fit.design, variable)
    active = [other.name for other in fit.predictors if other.name in design.partners(variable.name) and not averaged]
    settings = list(islice(settings_of(design, active), MOST_WEIGHED // len(moves) + 1))
    every = [Comparison(*move, at) for move in moves for at in settings]
    rows = contrast_rows(design, variable, every)
    # Errors are costly, and so are worked out only for the likely ones.
    likely = largest(np.abs(rows @ fit.coefficients.values), 25 * most)
    kept = np.sort(likely[largest(np.abs(fit.estimate(rows[likely]).value), most)])
    total = len(moves) * math.prod(len(design.settings(name)) for name in active)
    return Effect(variable, [every[i] for i in kept], fit.estimate(rows[kept]), total)
