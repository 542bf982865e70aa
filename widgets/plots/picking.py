"""What lies at a point of a figure."""

import numpy as np
from PySide6.QtCore import QPointF

from core.arrays import Ints
from widgets.plots.figure import Figure
from widgets.plots.frame import NO_ROWS, Hit
from widgets.plots.labels import HandleItem
from widgets.plots.legend import Key


def hit_at(figure: Figure, at: QPointF) -> Hit | None:
    panel = figure.panel_near(at)
    marks = panel.marks if panel.frame.area.contains(at) else []
    hits = [hit for mark in reversed(marks) if (hit := mark.hit(panel.frame, at))]
    return min(hits, key=lambda hit: hit.distance, default=None)


def handle_at(figure: Figure, at: QPointF) -> HandleItem | None:
    panel = figure.panel_near(at)
    handles = [mark for mark in panel.marks if isinstance(mark, HandleItem) and panel.frame.area.contains(at)]
    return next((mark for mark in handles if mark.is_at(at)), None)


def key_at(figure: Figure, at: QPointF) -> Key | None:
    keys = (key for key in figure.legend.keys if key.kind in ("colour", "shape"))
    return next((key for key in keys if key.area.contains(at)), None)


def rows_at(figure: Figure, at: QPointF) -> Ints:
    if key := key_at(figure, at):
        return np.concatenate([NO_ROWS, *(mark.rows_of(key.index, key.kind == "shape") for mark in figure.marks)])
    return hit.rows() if (hit := hit_at(figure, at)) else NO_ROWS
