"""How the user has restyled a plot."""

import re
from typing import Annotated, Literal, Self

import msgspec

from core.options.base import Options
from core.options.fields import Renaming
from core.results.plot import PlotSpec

SMALLEST_FONT, LARGEST_FONT = 6, 24
MOST_LABELLED, MOST_REMARKS = 200, 50
_SOLID = ("Circle", "Triangle", "Square", "Diamond", "Triangle, Down", "Cross")
SYMBOLS = (*_SOLID, *(f"Hollow {name}" for name in _SOLID))
Multiple = Annotated[float, msgspec.Meta(ge=0.2, le=5)]
# What a style holds: all that is not about one plot's own words and data.
_OF_STYLE = ("font", "font_size", "inks", "line_width", "point_size", "ticks", "grid", "patterns")


class AxisLook(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """None leaves a thing as the analysis has it. Dates are days since 1970."""

    label: str | None = None
    low: float | None = None
    high: float | None = None
    log: bool | None = None
    # Reference lines.
    lines: tuple[float, ...] = ()
    # The distance between ticks.
    step: Annotated[float, msgspec.Meta(gt=0)] | None = None


class Remark(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Text at a place in the data, and perhaps an arrow from there to another."""

    text: str = ""
    at: tuple[float, float]
    points_to: tuple[float, float] | None = None


class PlotLook(Options, frozen=True, kw_only=True):
    """Saved with the analysis, by the plot's key. It changes no number, so it is no part of a result's inputs."""

    title: str | None = None
    x: AxisLook = AxisLook()
    y: AxisLook = AxisLook()
    # By the group's name in the legend, and under "" for marks in no group.
    colours: dict[str, Annotated[str, msgspec.Meta(pattern="^#[0-9a-fA-F]{6}$")]] = {}
    legend: Literal["auto", "top", "right", "none"] = "auto"
    legend_title: str | None = None
    # In points.
    font_size: Annotated[int, msgspec.Meta(ge=SMALLEST_FONT, le=LARGEST_FONT)] | None = None
    grid: bool = True
    # Groups differ by shape, dashes or hatching as well as by colour.
    patterns: bool = True
    # The ids of the rows whose points carry their names.
    labelled: Annotated[tuple[int, ...], msgspec.Meta(max_length=MOST_LABELLED)] = ()
    # The font's family. Empty is the window's own.
    font: str = ""
    # "black" has black text and axes, and "grey" has no colour at all.
    inks: Literal["usual", "black", "grey"] = "usual"
    # Multiples of the usual.
    line_width: Multiple = 1
    point_size: Multiple = 1
    ticks: Literal["outside", "inside", "none"] = "outside"
    # Places in `SYMBOLS`, by group as for `colours`.
    symbols: dict[str, Annotated[int, msgspec.Meta(ge=0, lt=len(SYMBOLS))]] = {}
    remarks: Annotated[tuple[Remark, ...], msgspec.Meta(max_length=MOST_REMARKS)] = ()
    # For a plot of groups. None leaves the bars and the brackets as the analysis has them.
    bars: Literal["sd", "se", "ci", "none"] | None = None
    brackets: Literal["p", "stars", "none"] | None = None
    swarm: bool = False
    # The column whose value two points share if they are joined. Empty joins the points of one row.
    join: str | None = None
    # What the analysis called the axes when this was made.
    made_for: tuple[str, str] | None = None

    def on(self, spec: PlotSpec) -> Self:
        """Without the words and ranges that were meant for an axis that now shows something else."""
        labels = spec.x.label, spec.y.label
        look = self.changed(made_for=labels)
        for side in (0, 1):
            if self.made_for and self.made_for[side] != labels[side]:
                look = look.changed(title=None, remarks=(), **{"xy"[side]: AxisLook()})
        return look

    def renamed(self, renaming: Renaming) -> Self:
        def follow(label: str) -> str:
            for old, new in renaming.columns.items():
                label = new.join(re.split(rf"(?<!\w){re.escape(old)}(?!\w)", label))
            return label

        levels = {old: new for names in renaming.levels.values() for old, new in names.items()}
        colours = self.colours | {levels[name]: colour for name, colour in self.colours.items() if name in levels}
        symbols = self.symbols | {levels[name]: symbol for name, symbol in self.symbols.items() if name in levels}
        join, made_for = self.join and renaming.column(self.join), self.made_for and tuple(map(follow, self.made_for))
        return self.changed(colours=colours, symbols=symbols, join=join, made_for=made_for)

    def in_style_of(self, other: "PlotLook") -> Self:
        return self.changed(**{name: getattr(other, name) for name in _OF_STYLE})

    @property
    def style(self) -> "PlotLook":
        return PlotLook().in_style_of(self)

    def axis(self, side: int) -> AxisLook:
        return self.y if side else self.x

    def with_axis(self, side: int, **changes: object) -> Self:
        return self.changed(**{"xy"[side]: msgspec.structs.replace(self.axis(side), **changes)})


STYLES = {
    "Usual": PlotLook(),
    "Journal": PlotLook(font="Arial", font_size=8, inks="black", grid=False, line_width=0.75, point_size=0.75),
    "Greyscale": PlotLook(font="Arial", font_size=8, inks="grey", grid=False, line_width=0.75, point_size=0.75),
    "Slide": PlotLook(font_size=16, inks="black", grid=False, line_width=1.5, point_size=1.5),
}
