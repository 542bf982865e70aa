"""A fit read as comparisons that can be put into words: one more of a number, or one level against another."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice, pairwise, product

import numpy as np

from core.design.variable import Variable
from core.models.equation import Equation
from core.stats.estimates import Estimates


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

    @property
    def strength(self) -> float:
        return float(np.max(np.nan_to_num(np.abs(self.differences.statistic)), initial=0))


def natural_step(variable: Variable) -> float:
    """One, unless that is tiny or vast for this column; then a power of ten near its spread."""
    low, high = variable.extent
    if high - low >= 1 and variable.usual_spread < 100:
        return 1
    return 10.0 ** math.floor(math.log10(variable.usual_spread or abs(low) or 1))


def effect_of(fit: Equation, variable: Variable, most: int) -> Effect:
    design = fit.design
    partners = [other for other in fit.predictors if other.name in design.partners(variable.name)]
    settings = [
        partner.codes.tolist() if partner.is_category else partner.landmarks(0.25, 0.75) for partner in partners
    ]
    if variable.is_category:
        reference, *others = variable.model_codes.tolist()
        moves = [(reference, code) for code in others]
    elif design.highest_power(variable.name) > 1:
        marks = variable.landmarks(0.1, 0.5, 0.9)
        moves = list(pairwise(marks))
    else:
        moves = [(variable.typical, variable.typical + natural_step(variable))]
    comparisons = [
        Comparison(start, end, {partner.name: value for partner, value in zip(partners, setting, strict=True)})
        for (start, end), *setting in islice(product(moves, *settings), most)
    ]
    at = {partner.name: np.array([each.at[partner.name] for each in comparisons]) for partner in partners}
    starts, ends = (
        design.model_matrix(design.typical_frame(len(values), {**at, variable.name: np.array(values)}), len(values)).T
        for values in ([each.start for each in comparisons], [each.end for each in comparisons])
    )
    return Effect(variable, comparisons, fit.estimate(ends - starts), len(moves) * math.prod(map(len, settings)))
