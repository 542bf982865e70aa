"""The mark that draws a dendrogram. A branch stands for the rows under it."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF

from core.arrays import Bools, Floats, Ints
from core.plots.shown import parts
from core.results.branches import Branches
from widgets.plots.frame import NO_ROWS, Drawn, Frame, Hit, Region, Sheet
from widgets.plots.labels import write_tag
from widgets.plots.style import Style, pen

_REACH, _MOST_BOLD = 5, 300


class BranchesItem(Drawn):
    def __init__(self, branches: Branches, style: Style) -> None:
        super().__init__(style)
        self._branches = branches

    def _strokes(self, frame: Frame) -> Floats:
        """In pixels: x and y of one end and of the other × the crossbar and the stem × the branches."""
        branches = self._branches
        across, along = (frame.y, frame.x) if branches.lying else (frame.x, frame.y)
        low, high = across.near(branches.low), across.near(branches.high)
        height, top, middle = along.near(branches.height), along.near(branches.top), (low + high) / 2
        ends = np.array([[low, middle], [height, height], [high, middle], [height, top]])
        return ends[[1, 0, 3, 2]] if branches.lying else ends

    def _boxes(self, frame: Frame) -> tuple[Floats, Floats, Floats, Floats]:
        x, y, other_x, other_y = self._strokes(frame)
        return np.minimum(x, other_x), np.maximum(x, other_x), np.minimum(y, other_y), np.maximum(y, other_y)

    def _rows_under(self, chosen: Bools) -> Ints:
        branches = self._branches
        if branches.rows is None:
            return NO_ROWS
        first, length = branches.first[chosen], len(branches.rows) + 1
        steps = np.bincount(first, minlength=length) - np.bincount(first + branches.sizes[chosen], minlength=length)
        return branches.rows[np.cumsum(steps)[:-1] > 0]

    def _lit(self) -> Bools | None:
        """The branches whose rows are all selected, and the tips that hold any selected row."""
        branches = self._branches
        if self.picked is None or branches.rows is None:
            return None
        running = np.append(0, np.cumsum(self.picked.mask[branches.rows]))
        selected = running[branches.first + branches.sizes] - running[branches.first]
        return selected >= np.where(branches.low == branches.high, 1, branches.sizes)

    def draw(self, sheet: Sheet) -> None:
        strokes, lit = self._strokes(sheet.frame), self._lit()
        width = 1.5 if strokes.shape[2] <= _MOST_BOLD else 1
        for code, own in parts(self._branches.groups + 1):
            colour = self.style.colour(code - 1)
            looks = [(own, pen(colour, width))]
            if lit is not None:
                looks = [(own[~lit[own]], pen(self.style.tint(colour, 0.35))), (own[lit[own]], pen(colour, width + 1))]
            for some, stroke in looks:
                sheet.painter.setPen(stroke)
                sheet.painter.drawLines(list(map(QLineF, *strokes[:, :, some].reshape(4, -1).tolist())))
        for code, own in parts(self._branches.groups + 1) if self.style.patterned else ():
            if code:  # At the foot of the stem that the cut goes through.
                x, y = strokes[:2, 1, own[self._branches.top[own].argmax()]].tolist()
                write_tag(sheet, self.style, QPointF(x, y), code - 1)

    def hit(self, frame: Frame, at: QPointF) -> Hit | None:
        left, right, top, bottom = self._boxes(frame)
        away = np.hypot(np.clip(at.x(), left, right) - at.x(), np.clip(at.y(), top, bottom) - at.y()).min(axis=0)
        if away.min() > _REACH:
            return None
        branch = int(away.argmin())
        chosen = np.arange(len(away)) == branch
        return Hit(float(away[branch]), lambda: self._rows_under(chosen), tip=self._branches.tips[branch])

    def select(self, frame: Frame, region: Region, mask: Bools) -> None:
        branches = self._branches
        middle = (branches.low + branches.high) / 2
        x, y = (branches.height, middle) if branches.lying else (middle, branches.height)
        mask[self._rows_under(region.holds(frame, x, y))] = True

    def rows_of(self, group: int, by_shape: bool) -> Ints:
        return NO_ROWS if by_shape else self._rows_under(self._branches.groups == group)
