"""A model's column along the axis of a plot."""

import numpy as np

from core.arrays import Array, Floats, Ints
from core.data.column import Kind
from core.design.variable import Variable
from core.results.plot import Axis
from core.stats.sampling import jitter

_CURVE_POINTS = 100


def axis_for(variable: Variable) -> Axis:
    column = variable.column
    levels = tuple(column.levels[code] for code in variable.codes) if variable.is_category else ()
    return Axis(column.title, levels, dates=column.kind is Kind.DATE)


def places(variable: Variable, codes: Array) -> Floats:
    """Each level's place among those present, NaN for the others."""
    found = np.full(len(variable.column.levels), np.nan)
    found[variable.codes] = np.arange(len(variable.codes))
    return found[codes]


def scattered(variable: Variable, values: Array, ids: Ints, reach: float) -> Floats:
    """Where rows go. Those of a level are spread up to `reach` to each side, by their ids."""
    return places(variable, values) + reach * jitter(ids) if variable.is_category else values


def grid_of(variable: Variable) -> Array:
    """The values to draw predictions for."""
    spaced = np.geomspace if variable.basis == "log" else np.linspace
    return variable.codes if variable.is_category else spaced(*variable.extent, _CURVE_POINTS)
