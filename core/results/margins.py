"""Tables in a plot's margins, which stay in line with its axes."""

from dataclasses import dataclass

from core.arrays import Floats
from core.results.plot import Layer


@dataclass(frozen=True, eq=False)
class AtRisk(Layer):
    """Under each tick of x, a line for each group: its count at the first of its `times` that is not earlier."""

    title: str
    names: tuple[str, ...]
    times: tuple[Floats, ...]
    counts: tuple[Floats, ...]


@dataclass(frozen=True, eq=False)
class SideColumns(Layer):
    """To the right of the plot, each with a cell at y = 0, 1, 2…"""

    columns: tuple[tuple[str, ...], ...]
