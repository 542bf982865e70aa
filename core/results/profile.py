"""One panel of a prediction profiler."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.arrays import Bools, Floats
from core.results.plot import Layer, PlotSpec


@dataclass(frozen=True, eq=False)
class Dial:
    """Sets one column's value, by its position along the panel's x axis."""

    position: float
    text: str
    # The positions that a drag can reach are multiples of this.
    step: float
    # The attribute of the options that it sets, and the value of that for a position.
    option: str
    value_at: Callable[[float], Any]
    # The whole plot for a position, with the same panels. It is quick, however many rows there are.
    plot_at: Callable[[float], PlotSpec]
    # The position for a typed value, or a UserError.
    read: Callable[[float | str], float]


@dataclass(frozen=True, eq=False)
class Profile(Layer):
    """Predictions along one column, with a line of values for each entry of the legend. `x` has the dial's position."""

    x: Floats
    estimate: Floats
    # The low and the high ends of each interval, widest first.
    intervals: tuple[tuple[Floats, Floats], ...]
    # Where the combination of values is outside the data.
    outside: Bools
    dial: Dial

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return [self.x], [self.estimate]
