"""Applies what a look says about a plot's words, ranges and added marks. Colours and fonts are the painter's."""

from dataclasses import replace

import numpy as np

from core import words
from core.arrays import among
from core.data.dataset import Dataset
from core.late import late
from core.results.look import AxisLook, PlotLook
from core.results.plot import Axis, Callout, Labels, Layer, PlotSpec, Points, Rule, range_of


def can_be_rescaled(spec: PlotSpec, side: int) -> bool:
    return not (spec.y if side else spec.x).categories and not spec.matrix and (bool(side) or not spec.own_x)


def styled(spec: PlotSpec, look: PlotLook, data: Dataset) -> PlotSpec:
    """`data` names the labelled rows."""
    look = look.on(spec)
    rules = [
        Rule(position, upright=not side)
        for side in (0, 1)
        for position in (look.axis(side).lines if can_be_rescaled(spec, side) else ())
    ]

    def marked(part: PlotSpec) -> PlotSpec:
        if look.swarm or look.bars or look.brackets or look.join is not None:
            part = late("core.plots.group_marks").with_group_marks(part, look, spec, data)
        remarks = [Callout(each.text, each.at, each.points_to) for each in look.remarks] * (not spec.panels)
        return replace(part, layers=(*rules, *_labels(part, spec, look, data), *part.layers, *remarks))

    whole = replace(spec, panels=tuple(map(marked, spec.panels))) if spec.panels else marked(spec)
    x, y = _axis(whole, 0, look.x), _axis(whole, 1, look.y)
    caption = whole.panels[0].caption or spec.caption if whole.panels and look.bars else whole.caption
    return replace(
        whole,
        x=x,
        y=y,
        title=spec.title if look.title is None else look.title,
        legend_title=spec.legend_title if look.legend_title is None else look.legend_title,
        caption=" ".join(filter(None, (caption, _lost_to_logs(spec, x, y)))),
    )


def _axis(spec: PlotSpec, side: int, look: AxisLook) -> Axis:
    axis = spec.y if side else spec.x
    axis = axis if look.label is None else replace(axis, label=look.label)
    if not can_be_rescaled(spec, side):
        return axis
    axis = axis if look.log is None or axis.dates or axis.clock else replace(axis, log=look.log)
    wanted = [None if end is None or (axis.log and end <= 0) else end for end in (look.low, look.high)]
    if wanted == [None, None]:
        return axis
    usual = range_of(axis, spec.all_layers, side)
    low, high = (own if end is None else end for own, end in zip(usual, wanted, strict=True))
    return replace(axis, limits=(low, high)) if 0 < high - low < np.inf else axis


def _labels(part: PlotSpec, whole: PlotSpec, look: PlotLook, data: Dataset) -> list[Layer]:
    if not look.labelled or whole.row_ids is None:
        return []
    wanted, labels = among(whole.row_ids, look.labelled), list[Layer]()
    for points in (layer for layer in part.layers if isinstance(layer, Points)):
        chosen = np.flatnonzero(wanted[points.rows])
        rows = data.rows_of(whole.row_ids[points.rows[chosen]])
        chosen = chosen[rows >= 0]
        labels.append(Labels(points.x[chosen], points.y[chosen], tuple(label_of(data, row) for row in rows[rows >= 0])))
    return labels


def label_of(data: Dataset, row: int) -> str:
    """The row's label, or else its number."""
    name = data.label_column
    return (data[name].cell(row) if name and name in data else "") or f"row {row + 1}"


def _lost_to_logs(spec: PlotSpec, x: Axis, y: Axis) -> str:
    clouds = [layer for layer in spec.all_layers if isinstance(layer, Points) and (x.log or y.log)]
    lost = sum(int(np.count_nonzero(((each.x <= 0) & x.log) | ((each.y <= 0) & y.log))) for each in clouds)
    return f"A log scale cannot show {words.count(lost, 'point')} at or below zero." if lost else ""
