"""How the user has restyled a plot."""

import re
from typing import Annotated, Literal, Self

import msgspec

from core.options.base import Options
from core.options.fields import Renaming
from core.results.plot import PlotSpec

SMALLEST_FONT, LARGEST_FONT = 6, 24
MOST_LABELLED = 200


class AxisLook(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """None leaves a thing as the analysis has it. Dates are days since 1970."""

    label: str | None = None
    low: float | None = None
    high: float | None = None
    log: bool | None = None
    # Reference lines.
    lines: tuple[float, ...] = ()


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
    # What the analysis called the axes when this was made.
    made_for: tuple[str, str] | None = None

    def on(self, spec: PlotSpec) -> Self:
        """Without the words and ranges that were meant for an axis that now shows something else."""
        labels = spec.x.label, spec.y.label
        look = self.changed(made_for=labels)
        for side in (0, 1):
            if self.made_for and self.made_for[side] != labels[side]:
                look = look.changed(title=None, **{"xy"[side]: AxisLook()})
        return look

    def renamed(self, renaming: Renaming) -> Self:
        def follow(label: str) -> str:
            for old, new in renaming.columns.items():
                label = new.join(re.split(rf"(?<!\w){re.escape(old)}(?!\w)", label))
            return label

        levels = {old: new for names in renaming.levels.values() for old, new in names.items()}
        colours = self.colours | {levels[name]: colour for name, colour in self.colours.items() if name in levels}
        return self.changed(colours=colours, made_for=self.made_for and tuple(map(follow, self.made_for)))

    def axis(self, side: int) -> AxisLook:
        return self.y if side else self.x

    def with_axis(self, side: int, **changes: object) -> Self:
        return self.changed(**{"xy"[side]: msgspec.structs.replace(self.axis(side), **changes)})
