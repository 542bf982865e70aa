"""Which mark draws each kind of layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from core.results import plot
from core.results.branches import Branches
from core.results.diverging import DivergingBars
from core.results.margins import AtRisk, SideColumns
from core.results.paths import Paths
from core.results.profile import Profile
from core.results.steps import Steps
from widgets.plots import blocks, labels, lines
from widgets.plots.branches import BranchesItem
from widgets.plots.callout import CalloutItem
from widgets.plots.frame import Mark
from widgets.plots.paths import PathsItem
from widgets.plots.points import PointsItem
from widgets.plots.profile import ProfileItem
from widgets.plots.steps import StepsItem
from widgets.plots.style import Style


def marks_for(layers: tuple[plot.Layer, ...], style: Style) -> list[Mark]:
    """In the order of painting."""
    crowd = sum(len(layer.x) for layer in style.spec.all_layers if isinstance(layer, plot.Points))
    over_marks = any(isinstance(layer, plot.Points | plot.Blocks) for layer in layers)
    makers: dict[type[plot.Layer], Callable[[Any, Style], Mark]] = {
        plot.Points: partial(PointsItem, crowd=crowd),
        plot.Line: partial(lines.LineItem, crowd=crowd),
        plot.Band: lines.BandItem,
        plot.Stems: lines.StemsItem,
        plot.Intervals: partial(lines.IntervalsItem, over_marks=over_marks),
        plot.Rule: lines.RuleItem,
        plot.Bars: blocks.BarsItem,
        plot.Boxes: blocks.BoxesItem,
        plot.HeatMap: blocks.HeatMapItem,
        plot.Area: blocks.AreaItem,
        plot.Labels: labels.LabelsItem,
        plot.Brackets: labels.BracketsItem,
        plot.Callout: CalloutItem,
        plot.Handle: labels.HandleItem,
        Branches: BranchesItem,
        DivergingBars: blocks.BarsItem,
        Paths: PathsItem,
        Profile: ProfileItem,
        Steps: StepsItem,
    }
    inside = (layer for layer in layers if not isinstance(layer, AtRisk | SideColumns))
    return sorted((makers[type(layer)](layer, style) for layer in inside), key=lambda mark: mark.depth)
