"""A plot as plain values. Widgets draw it; marks that stand for rows say which, so that every plot is linked."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.data.column import Clock

Range = tuple[float, float]
# The range in view of each zoomed axis, keyed by its side and, in a matrix, its column or line.
Zoom = dict[tuple[int, int], Range]
# More points than this are drawn as a density, which has no shapes or sizes.
MOST_SYMBOLS = 20_000


@dataclass(frozen=True)
class Axis:
    label: str
    # Names for the positions 0, 1, 2…
    categories: tuple[str, ...] = ()
    # Positions are days since 1970.
    dates: bool = False
    # Runs from the top down.
    inverted: bool = False
    log: bool = False
    # Only whole numbers get a tick.
    whole: bool = False
    # Where the categories are, if not at 0, 1, 2…
    places: tuple[float, ...] = ()
    # The range to show, if not the one that takes in every mark.
    limits: Range | None = None
    # Positions are seconds, shown as times.
    clock: Clock | None = None


@dataclass(frozen=True)
class ColourScale:
    """Colours for numbers. A diverging one is palest half way."""

    title: str
    low: float
    high: float
    diverging: bool = False
    dates: bool = False
    clock: Clock | None = None


@dataclass(frozen=True, eq=False)
class Members:
    """The rows behind a layer's marks: row `rows[i]` belongs to mark `marks[i]`."""

    rows: Ints
    marks: Ints
    weights: Floats | None = None


@dataclass(frozen=True, eq=False)
class Layer:
    _: KW_ONLY
    # A position in the plot's legend, which decides the colour. Without one, the accent colour is used.
    group: int | None = None

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        """The x values and the y values that the view should take in."""
        return [], []


@dataclass(frozen=True, eq=False)
class Points(Layer):
    x: Floats
    y: Floats
    # For each point, its row: a position in the plot's `row_ids`.
    rows: Ints
    groups: Ints | None = None
    # Excluded rows stay in sight, drawn as crosses.
    excluded: Bools | None = None
    # Positions in the plot's `shape_legend`.
    shapes: Ints | None = None
    # From 0 to 1.
    sizes: Floats | None = None
    # Coloured by the plot's `scale`, in place of `groups`.
    values: Floats | None = None
    # In the background, so that the marks drawn over them stand out.
    faint: bool = False
    # What each counts for where they are drawn as a density. `core.plots.weighing` fills this in.
    weights: Floats | None = None
    # Where points are scattered about their group's position: that position, and the room on either side of it.
    centres: Floats | None = None
    room: float = 0

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return [self.x], [self.y]


@dataclass(frozen=True, eq=False)
class Line(Layer):
    x: Floats
    y: Floats
    # A "guide" is thin, dashed and grey, and does not widen the view. A "trend" is a smoother laid over the points.
    # A "member" is one of many thin, pale lines, and the "overall" line is the bold one that they vary about.
    role: Literal["estimate", "guide", "trend", "member", "overall"] = "estimate"

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return ([], []) if self.role == "guide" else ([self.x], [self.y])


@dataclass(frozen=True, eq=False)
class Band(Layer):
    x: Floats
    low: Floats
    high: Floats

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return [self.x], [self.low, self.high]


@dataclass(frozen=True, eq=False)
class Stems(Layer):
    """Thin vertical strokes."""

    x: Floats
    start: Floats
    end: Floats


@dataclass(frozen=True, eq=False)
class Intervals(Layer):
    """Estimates with their intervals, upright at x = `position`, or lying at y = `position`."""

    position: Floats
    estimate: Floats
    low: Floats
    high: Floats
    lying: bool = False

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        across, along = [self.position], [self.low, self.estimate, self.high]
        return (along, across) if self.lying else (across, along)


@dataclass(frozen=True, eq=False)
class Rule(Layer):
    """A guide right across the plot."""

    position: float
    upright: bool = False

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return ([np.array([self.position])], []) if self.upright else ([], [np.array([self.position])])


@dataclass(frozen=True, eq=False)
class Handle(Layer):
    """A line that is dragged to set an option of the analysis. It is left out of exported plots unless `lasting`."""

    position: float
    # The attribute of the options that it sets, and the value for each position that it can be dragged to.
    option: str
    value_at: Callable[[float], Any]
    # What it says beside its grip, such as "Bin width 5".
    text: str
    upright: bool = True
    lasting: bool = False


@dataclass(frozen=True, eq=False)
class Labels(Layer):
    x: Floats
    y: Floats
    texts: tuple[str, ...]
    # "beside" names a point, and gives way to earlier labels; "outward" does so on the side away from the origin.
    # The others are centred over or on the position.
    place: Literal["beside", "outward", "above", "centre"] = "beside"

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return ([self.x], [self.y]) if self.place == "above" else ([], [])


@dataclass(frozen=True, eq=False)
class Brackets(Layer):
    """Each joins two x positions at the height `y`, with its text above."""

    start: Floats
    end: Floats
    y: Floats
    texts: tuple[str, ...]

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return [self.start, self.end], [self.y]


@dataclass(frozen=True, eq=False)
class Callout(Layer):
    """The user's own text, with an arrow if it points to anything."""

    text: str
    at: tuple[float, float]
    points_to: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Differences:
    """The tests between groups that a plot can mark with brackets: the groups' x positions, and p."""

    start: Floats
    end: Floats
    p: Floats


@dataclass(frozen=True, eq=False)
class Blocks(Layer):
    """Marks that each stand for many rows, which a click on one selects."""

    _: KW_ONLY
    members: Members | None = None
    groups: Ints | None = None
    # What hovering over each says.
    tips: tuple[str, ...] = ()

    def edges(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The left, right, bottom and top of each mark."""
        raise NotImplementedError

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        left, right, bottom, top = self.edges()
        return [left, right], [bottom, top]


@dataclass(frozen=True, eq=False)
class Bars(Blocks):
    """Rectangles. The share of each that is selected fills it from the bottom, or from the left if `lying`."""

    left: Floats
    right: Floats
    bottom: Floats
    top: Floats
    lying: bool = False
    # Written inside each, where there is room.
    texts: tuple[str, ...] = ()

    def edges(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.left, self.right, self.bottom, self.top


@dataclass(frozen=True, eq=False)
class Boxes(Blocks):
    """Upright at x = `position`, or lying at y = `position`. The whiskers end at `low` and `high`."""

    position: Floats
    low: Floats
    lower_quartile: Floats
    median: Floats
    upper_quartile: Floats
    high: Floats
    width: float = 0.6
    lying: bool = False

    def edges(self) -> tuple[Floats, Floats, Floats, Floats]:
        across = self.position - self.width / 2, self.position + self.width / 2
        along = self.lower_quartile, self.upper_quartile
        return (*along, *across) if self.lying else (*across, *along)

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        across, along = [self.position], [self.low, self.high]
        return (along, across) if self.lying else (across, along)


@dataclass(frozen=True, eq=False)
class HeatMap(Blocks):
    """
    `values[i, j]` colours the cell at x = j, y = i by the plot's `scale`; NaN leaves it empty. Cells are counted line
    by line in `texts`, `opens`, `tips` and `members`.
    """

    values: Floats
    texts: tuple[str, ...] = ()
    # The key of the plot that a click on each cell brings up, or "".
    opens: tuple[str, ...] = ()
    # What the cells cover together, if they are not at whole positions.
    extent: tuple[Range, Range] | None = None

    def edges(self) -> tuple[Floats, Floats, Floats, Floats]:
        lines, across = self.values.shape
        (left, right), (bottom, top) = self.extent or ((-0.5, across - 0.5), (-0.5, lines - 0.5))
        x, y = np.linspace(left, right, across + 1), np.linspace(bottom, top, lines + 1)
        return np.tile(x[:-1], lines), np.tile(x[1:], lines), np.repeat(y[:-1], across), np.repeat(y[1:], across)


@dataclass(frozen=True, eq=False)
class Area(Layer):
    """A filled outline, such as a density or a violin. A click on it selects its `rows`."""

    x: Floats
    y: Floats
    rows: Ints | None = None
    # Each row's x, which is marked along the bottom while the row is selected.
    rug: Floats | None = None

    def reach(self) -> tuple[list[Floats], list[Floats]]:
        return [self.x], [self.y]


@dataclass(frozen=True, eq=False)
class PlotSpec:
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    # The ids of all rows of the table that the plot was made from.
    row_ids: Ints | None = None
    legend_title: str = ""
    legend: tuple[str, ...] = ()
    # How to read it.
    caption: str = ""
    _: KW_ONLY
    # What to do with the mouse. A report leaves this out.
    advice: str = ""
    title: str = ""
    scale: ColourScale | None = None
    shape_title: str = ""
    shape_legend: tuple[str, ...] = ()
    size_title: str = ""
    # Names for sizes: those of `named_sizes`, or else spread evenly from 0 to 1.
    size_legend: tuple[str, ...] = ()
    named_sizes: tuple[float, ...] = ()
    # Drawn in place of `layers`, each under its title, on this plot's axes and with its legend.
    panels: tuple["PlotSpec", ...] = ()
    # Makes the panels a square of this many lines: each column and line then has the axis of its own panels.
    matrix: int = 0
    # Gives each panel its own x axis, and a profiler's strip.
    own_x: bool = False
    differences: Differences | None = None

    def adding(self, *layers: Layer) -> "PlotSpec":
        return replace(self, layers=(*self.layers, *layers))

    def without_handles(self) -> "PlotSpec":
        layers = tuple(layer for layer in self.layers if not isinstance(layer, Handle))
        return replace(self, layers=layers, panels=tuple(panel.without_handles() for panel in self.panels))

    @property
    def all_layers(self) -> list[Layer]:
        return [layer for part in self.panels or (self,) for layer in part.layers]

    @cached_property
    def ranges(self) -> tuple[Range, Range]:
        """The x range and the y range that show everything, with a margin."""
        return range_of(self.x, self.all_layers, 0), range_of(self.y, self.all_layers, 1)


def range_of(axis: Axis, layers: Iterable[Layer], side: int) -> Range:
    """What takes in the layers along x (side 0) or y (side 1). On a log axis, that is only what is above zero."""
    layers = list(layers)
    if axis.limits and (axis.limits[0] > 0 or not axis.log):
        return axis.limits
    tiled = any(isinstance(layer, HeatMap) for layer in layers)
    if axis.categories:
        rim = 0.5 if tiled else 0.6
        return -rim, len(axis.categories) - 1 + rim
    ends = [end for layer in layers for values in layer.reach()[side] for end in _ends(values, axis.log)]
    low, high = min(ends, default=0), max(ends, default=1)
    margin = (0 if tiled else 0.05) * (high - low) if high - low > 1e-13 * abs(high) else 0.1 * abs(high) or 1
    high += margin
    if axis.log:
        return float(10 ** max(low - margin, -307)), float(10 ** min(high, 307))
    # Bars and densities stand on the axis.
    standing = low == 0 and any(isinstance(layer, Bars) and layer.lying != bool(side) for layer in layers)
    standing |= low == 0 and bool(side) and all(isinstance(layer, Area | Rule | Labels) for layer in layers)
    return float(0 if standing else low - margin), float(high)


def _ends(values: Floats, log: bool) -> list[float]:
    known = np.isfinite(values) & (values > 0) if log else np.isfinite(values)
    if not known.any():
        return []
    values = values if known.all() else values[known]
    ends = np.array([values.min(), values.max()], float)
    return (np.log10(ends) if log else ends).tolist()
