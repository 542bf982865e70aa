"""Every plot is painted at odd sizes, zooms, selections and looks. PLAINFIT_HANDLINGS makes a longer run."""

import os
import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from app.crash_guard import guarded
from core.analyses.plot.kinds import KINDS
from core.analysis import catalogue
from core.errors import UserError
from core.plots.styled import styled
from core.results.look import AxisLook, PlotLook
from core.task import Task
from tests.contract.test_every_analysis import sample_columns
from tests.support import results_of, sample_project, table
from widgets.plots.canvas import PlotCanvas
from widgets.selection import RowSelection

HANDLINGS = int(os.environ.get("PLAINFIT_HANDLINGS", "4"))
KEYS = (Qt.Key.Key_PageDown, Qt.Key.Key_PageUp, Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Minus, Qt.Key.Key_Home)
COLUMNS = {
    **{kind: {"x": "x", "colour": "group"} for kind in ("histogram", "density", "qq")},
    **{kind: {"x": "group", "y": "y"} for kind in ("box", "violin", "dots")},
    **{kind: {"x": "group", "y": "arm"} for kind in ("mosaic", "bars")},
    **{kind: {"x": "x", "y": "y", "colour": "group"} for kind in ("scatter", "lines")},
    "heat_map": {"x": "x", "y": "y"},
    "matrix": {"more": ["x", "y", "z"]},
}
RECIPES = {key: {"analysis": key, **analysis.sample} for key, analysis in catalogue().items()} | {
    kind: {"analysis": "plot", "kind": kind, **COLUMNS[kind]} for kind in KINDS
}


def any_look(chance, row_ids):
    def axis():
        low, high = (chance.choice([None, None, None, 0, 1, -1, 0.5, 95, 1e9, -1e100]) for _ in "lh")
        lines = chance.choice([(), (0,), (1e9,)])
        return AxisLook(low=low, high=high, log=chance.choice([None, None, True, False]), lines=lines)

    return PlotLook(
        x=axis(),
        y=axis(),
        legend=chance.choice(["auto", "top", "right"]),
        font_size=chance.choice([None, 6, 24]),
        labelled=tuple(row_ids[: chance.choice([0, 9])].tolist()),
    )


def handle(canvas, selection, row_ids, chance):
    canvas.resize(*(chance.choice([1, 12, 40, 110, 240, 600]) for _ in "wh"))
    panel = chance.choice(canvas.figure.panels)
    panel.scaleBy([10.0 ** chance.choice([0, 0, -1, 1, -6, 6, -30, 30]) for _ in "xy"])
    panel.translateBy([side * chance.choice([0, 0, 0.7, -30]) for side in panel.viewRect().size().toTuple()])
    share = chance.choice([0, 0.05, 0.5, 1])
    selection.select(row_ids, np.array([chance.random() < share for _ in row_ids]))
    painted = canvas.grab()
    spots = [QPoint(chance.randrange(canvas.width()), chance.randrange(canvas.height())) for _ in "ab"]
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=spots[0])
    QTest.mouseMove(canvas.viewport(), spots[1])
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=spots[1])
    QTest.keyClick(canvas, chance.choice(KEYS))
    return painted


@pytest.mark.qt_log_ignore("not accepted by receiving widget", extend=True)
@pytest.mark.parametrize("name", RECIPES)
@guarded
def test_every_plot_is_painted_whatever_is_done_to_it(application, qtbot, name):
    data, chance = table(sample_columns()), random.Random(name)
    selection = RowSelection(application)
    selection.follow(data.row_ids)
    qtbot.addWidget(canvas := PlotCanvas(selection))
    canvas.show()
    for offer in results_of(sample_project(data, RECIPES[name]))[0].plots:
        try:
            plain = offer.build(Task())
        except UserError:
            continue
        for turn in range(HANDLINGS):
            if turn % 3 == 0:
                look = any_look(chance, data.row_ids) if turn else PlotLook()
                list(canvas.showing(styled(plain, look, data), look))
            assert not handle(canvas, selection, data.row_ids, chance).isNull()
