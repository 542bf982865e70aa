"""The plot builder's form."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from core.analyses.plot.kinds import KINDS, Roles, chosen_kind, suited
from core.data.column import Kind
from core.data.dataset import Dataset
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnField, ColumnsField, NumberField, SuitedField
from core.plots.groups import ERROR_BARS
from core.plots.scatter import FITS
from core.stats.smooth import KERNELS


def _in(*kinds: str) -> Callable[[Any, Dataset], bool]:
    return lambda options, data: chosen_kind(options, data) in kinds


def _has_means(options: Any, data: Dataset) -> bool:
    kind, both = chosen_kind(options, data), all(name in data for name in (options.x, options.y))
    return kind == "dots" or (kind == "bars" and both and Roles.of(options, data).number is not None)


def _has_intervals(options: Any, data: Dataset) -> bool:
    fitted = options.fit != "none" and chosen_kind(options, data) == "scatter"
    return fitted or (options.error_bars == "ci" and _has_means(options, data))


class PlotOptions(Options, frozen=True, kw_only=True):
    x: Annotated[str | None, ColumnField("X", "The column along the bottom.", fewest=0)] = None
    y: Annotated[str | None, ColumnField("Y", "The column up the side.", fewest=0)] = None
    kind: Annotated[
        str | None,
        SuitedField("Kind of plot", "The kinds that suit these columns.", {None: "Automatic", **KINDS}, suited),
    ] = None
    bin_width: Annotated[
        float | None,
        NumberField(
            "Bin width",
            "How much of the axis each bar covers, in days for dates and seconds for times. You can also drag it "
            "on the plot.",
            0,
            placeholder="Automatic",
            matters=_in("histogram"),
        ),
    ] = None
    kernel: Annotated[
        str,
        ChoiceField(
            "Kernel",
            "The shape of the bump that each value adds to the curve.",
            {name: name.capitalize() for name in KERNELS},
            matters=_in("density", "violin"),
        ),
    ] = "gaussian"
    bandwidth: Annotated[
        float | None,
        NumberField(
            "Bandwidth",
            "The standard deviation of each bump: a larger one gives a smoother curve.",
            0,
            1e100,
            placeholder="Automatic",
            matters=_in("density", "violin"),
        ),
    ] = None
    bumps: Annotated[
        str,
        ChoiceField(
            "Single bumps",
            "Draws the bumps that add up to the curve, for up to 200 rows.",
            {"no": "Hidden", "yes": "Shown"},
            matters=_in("density"),
        ),
    ] = "no"
    jitter: Annotated[
        str,
        ChoiceField(
            "Jitter",
            "Moves points a little, so that those with the same values can all be seen.",
            {"none": "None", "x": "Across", "y": "Up", "both": "Both ways"},
            matters=_in("scatter"),
        ),
    ] = "none"
    fit: Annotated[
        str,
        ChoiceField("Line", "A line through the points, with its confidence band.", FITS, matters=_in("scatter")),
    ] = "none"
    error_bars: Annotated[
        str, ChoiceField("Error bars", "What the bars about each mean show.", ERROR_BARS, matters=_has_means)
    ] = "ci"
    confidence: Annotated[
        float,
        NumberField("Confidence", "How sure the intervals are.", 0.5, 0.9999, percentage=True, matters=_has_intervals),
    ] = 0.95
    colour: Annotated[
        str | None, ColumnField("Colour", "Gives each group a colour, or shades by a number.", fewest=0)
    ] = None
    shape: Annotated[str | None, ColumnField("Shape", "Gives each group's points a shape.", fewest=0)] = None
    size: Annotated[str | None, ColumnField("Size", "Makes points larger for larger values.", NUMBERS, fewest=0)] = None
    panels: Annotated[str | None, ColumnField("Panels", "Repeats the plot for each group.", fewest=0)] = None
    more: Annotated[
        tuple[str, ...],
        ColumnsField(
            "More columns",
            "Plotted against X, Y and each other in a scatter matrix.",
            (Kind.NUMBER, Kind.DATE),
            fewest=0,
        ),
    ] = ()

    def changed(self, **changes: Any) -> Self:
        """Widths are in a column's units, so they do not carry over to another."""
        moved = any(changes.get(side, old) != old and old for side, old in (("x", self.x), ("y", self.y)))
        return super().changed(**({"bin_width": None, "bandwidth": None} if moved else {}) | changes)
