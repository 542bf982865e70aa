"""The marks that each stand for many rows: bars, boxes, the cells of a heat map, and filled outlines."""

from functools import cached_property, partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from core.arrays import Bools, Floats, Ints
from core.plots.shown import parts
from core.results.plot import Area, Bars, Blocks, Boxes, HeatMap, Members
from widgets.plots.frame import NO_ROWS, Drawn, Frame, Hit, Region, RowList, Sheet, Slow
from widgets.plots.hatching import hatch
from widgets.plots.style import SHADES, Style, faded, ink_on, pen, polygon

_MOST_COUNTED_AT_ONCE = 50_000
_MOST_CELLS_SINGLY = 1600
# A point within this many pixels wins over the block that it lies on.
_BLOCK_DISTANCE = 6
_LEAST_HATCHED = 3
_CLEARLY_BELOW, _THINNEST_SIGNED = 0.45 * SHADES, 6
_CENTRE = Qt.AlignmentFlag.AlignCenter


def _rectangles(edges: Floats) -> list[QRectF]:
    left, right, top, bottom = edges
    return list(map(QRectF, left.tolist(), top.tolist(), (right - left).tolist(), (bottom - top).tolist()))


def _fill(painter: QPainter, areas: list[QRectF], colour: QColor, outline: QPen | None = None) -> None:
    painter.setPen(outline or Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRects(areas)


class BlocksItem(Drawn):
    depth = 1

    def __init__(self, blocks: Blocks, style: Style) -> None:
        super().__init__(style)
        self._blocks, self._edges = blocks, blocks.edges()
        self._rows = RowList(blocks.members.rows if blocks.members else NO_ROWS)
        self.slow = (Slow[Floats](),)

    def _placed(self, frame: Frame) -> Floats:
        """Each mark's left, right, top and bottom in pixels."""
        across, down = frame.x.near(np.array(self._edges[:2])), frame.y.near(np.array(self._edges[2:]))
        return np.array([across.min(axis=0), across.max(axis=0), down.min(axis=0), down.max(axis=0)])

    @staticmethod
    def _touching(placed: Floats, box: QRectF) -> Bools:
        left, right, top, bottom = placed
        return (right >= box.left()) & (left <= box.right()) & (bottom >= box.top()) & (top <= box.bottom())

    @cached_property
    def _sizes(self) -> Floats:
        assert self._blocks.members is not None
        sizes = np.bincount(self._blocks.members.marks, self._blocks.members.weights, len(self._edges[0]))
        return np.where(sizes > 0, sizes, 1.0)

    def _shares(self, members: Members, mask: Bools) -> Floats:
        chosen = np.flatnonzero(self._rows.among(mask))
        weights = None if members.weights is None else members.weights.take(chosen)
        return np.bincount(members.marks.take(chosen), weights, len(self._sizes)) / self._sizes

    def _selected_shares(self, sheet: Sheet) -> Floats | None:
        members, slow = self._blocks.members, self.slow[0]
        if self.picked is None or members is None:
            slow.forget()
            return None
        work = partial(self._shares, members, self.picked.mask)
        return slow.get(self.picked, work, sheet.for_file or len(members.rows) <= _MOST_COUNTED_AT_ONCE)

    def _by_group(self, which: Bools) -> list[tuple[int | None, Ints]]:
        some, groups = np.flatnonzero(which), self._blocks.groups
        if groups is None:
            return [(self._blocks.group, some)]
        return [(code - 1, some[own]) for code, own in parts(groups[some] + 1)]

    def _rows_in(self, chosen: Bools) -> Ints:
        members = self._blocks.members
        return NO_ROWS if members is None else members.rows.take(np.flatnonzero(chosen.take(members.marks)))

    def hit(self, frame: Frame, at: QPointF) -> Hit | None:
        placed = self._placed(frame)
        # A bar too low to point at is caught from a little way off.
        for reach in (QPointF(), QPointF(2, 4)):
            if (under := self._touching(placed, QRectF(at - reach, at + reach))).any():
                return self._hit_on(int(under.argmax()))
        return None

    def _hit_on(self, mark: int) -> Hit:
        blocks = self._blocks
        opens = blocks.opens[mark] if isinstance(blocks, HeatMap) and blocks.opens else ""
        rows = partial(self._rows_in, np.arange(len(self._edges[0])) == mark)
        return Hit(_BLOCK_DISTANCE, rows, tip=blocks.tips[mark] if blocks.tips else "", opens=opens)

    def ranks(self) -> Floats:
        return 0 * self._placed(self.frame).sum(axis=0)

    def visit(self, place: int) -> tuple[QPointF, Hit]:
        return _rectangles(self._placed(self.frame)[:, [place]])[0].center(), self._hit_on(place)

    def _hatch(self, sheet: Sheet, group: int | None, placed: Floats, ink: QColor) -> None:
        if pattern := self.style.hatching(group):
            area = sheet.frame.area
            placed = np.vstack([placed[:2].clip(area.left(), area.right()), placed[2:].clip(area.top(), area.bottom())])
            sheet.painter.setPen(pen(ink, 0.9))
            hatch(sheet.painter, placed[:, (placed[1::2] - placed[::2]).min(axis=0) >= _LEAST_HATCHED], pattern)

    def select(self, frame: Frame, region: Region, mask: Bools) -> None:
        placed = self._placed(frame)
        chosen = self._touching(placed, region.box)
        if region.lasso is not None:
            chosen[chosen] = [region.lasso.intersects(QPolygonF(each)) for each in _rectangles(placed[:, chosen])]
        if self._blocks.members:
            self._rows.add_to(mask, chosen.take(self._blocks.members.marks))

    def rows_of(self, group: int, by_shape: bool) -> Ints:
        groups = self._blocks.groups
        own = np.full(len(self._edges[0]), self._blocks.group == group) if groups is None else groups == group
        return NO_ROWS if by_shape else self._rows_in(own)

    def _write(self, sheet: Sheet, texts: tuple[str, ...], placed: Floats, some: Ints, fill: QColor) -> list[int]:
        """Returns the marks that had room for their text."""
        written = []
        some = some[placed[3, some] - placed[2, some] >= self.style.line * 0.9] if texts else some[:0]
        sheet.painter.setPen(ink_on(fill))
        for mark, area in zip(some, _rectangles(placed[:, some]), strict=True):
            lines = texts[mark].count("\n") + 1
            if self.style.width(texts[mark]) < area.width() and self.style.line * (lines - 0.1) <= area.height():
                if self.style.patterned and self.picked is None:
                    box = sheet.painter.boundingRect(area, _CENTRE, texts[mark])
                    sheet.painter.fillRect(box.adjusted(-3, 0, 3, 0) & area, fill)
                sheet.painter.drawText(area, _CENTRE, texts[mark])
                written.append(mark)
        return written


def _filled(placed: Floats, shares: Floats, lying: bool) -> list[QRectF]:
    """The selected part of each: never so thin that one row of many goes unseen."""
    left, right, top, bottom = placed[:, shares > 0]
    whole = right - left if lying else bottom - top
    part = np.maximum(whole * shares[shares > 0], np.minimum(whole, 2))
    return _rectangles(np.array([left, left + part, top, bottom] if lying else [left, right, bottom - part, bottom]))


class BarsItem(BlocksItem):
    _blocks: Bars

    def draw(self, sheet: Sheet) -> None:
        painter, placed, shares = sheet.painter, self._placed(sheet.frame), self._selected_shares(sheet)
        visible, area = self._touching(placed, sheet.frame.area), sheet.frame.area
        placed[:2], placed[2:] = placed[:2].clip(area.left(), area.right()), placed[2:].clip(area.top(), area.bottom())
        # A line between bars must not swallow a thin one.
        sizes = placed[1::2] - placed[::2]
        roomy = (sizes.min(axis=0) > 3) & (sizes[int(self._blocks.lying)] > 6)
        low = (sizes[1] < 1) & (self._edges[2] != self._edges[3])
        placed[2, low] = placed[3, low] - 1.5
        for group, some in self._by_group(visible):
            colour = self.style.colour(group)
            fill = self.style.tint(colour, 0.8 if shares is None else 0.28)
            for outline, own in ((pen(self.style.theme.base, 0.8), roomy[some]), (pen(fill, 0.3), ~roomy[some])):
                _fill(painter, _rectangles(placed[:, some[own]]), fill, outline)
            if shares is not None:
                _fill(painter, _filled(placed[:, some], shares[some], self._blocks.lying), colour)
            self._hatch(sheet, group, placed[:, some], faded(self.style.theme.base, 0.65))
            self._write(sheet, self._blocks.texts, placed, some, fill)


class BoxesItem(BlocksItem):
    _blocks: Boxes

    def draw(self, sheet: Sheet) -> None:
        painter, frame, boxes = sheet.painter, sheet.frame, self._blocks
        placed, shares = self._placed(frame), self._selected_shares(sheet)
        across, along = (frame.y, frame.x) if boxes.lying else (frame.x, frame.y)
        middle, (one, other) = across.near(boxes.position), placed[2:] if boxes.lying else placed[:2]
        low, median, high = along.near(np.array([boxes.low, boxes.median, boxes.high]))

        def strokes(*ends: Floats) -> None:
            ordered = np.array(ends)[[1, 0, 3, 2] if boxes.lying else slice(None)]
            painter.drawLines(list(map(QLineF, *ordered.tolist())))

        reach = np.minimum(low, high), np.maximum(low, high)
        whiskers = [*reach, middle - 1, middle + 1] if boxes.lying else [middle - 1, middle + 1, *reach]
        sheet.taken.extend(_rectangles(np.hstack([placed, whiskers])))
        for group, some in self._by_group(np.isfinite(placed.sum(axis=0))):
            colour = self.style.colour(group)
            painter.setPen(self.style.pen(colour, 1.3))
            strokes(middle[some], low[some], middle[some], high[some])
            painter.setBrush(self.style.tint(colour, 0.22 if shares is None else 0.08))
            painter.drawRects(_rectangles(placed[:, some]))
            if shares is not None:
                # Across the box, since along it would read as a range of values.
                _fill(painter, _filled(placed[:, some], shares[some], not boxes.lying), faded(colour, 0.55))
            self._hatch(sheet, group, placed[:, some], faded(colour, 0.5))
            painter.setPen(self.style.pen(colour, 2.6))
            strokes(one[some], median[some], other[some], median[some])


class HeatMapItem(BlocksItem):
    _blocks: HeatMap

    def __init__(self, cells: HeatMap, style: Style) -> None:
        super().__init__(cells, style)
        self._shades = style.shades(cells.values).ravel()
        self._is_signed = style.look.patterns and style.spec.scale is not None and style.spec.scale.diverging

    @staticmethod
    def _write_minus(sheet: Sheet, placed: Floats) -> None:
        """Without colour, the two ends of a diverging scale look alike."""
        # In thin rows the signs would run together, and hide the colours.
        left, right, top, bottom = placed[:, np.abs(placed[3] - placed[2]) >= _THINNEST_SIGNED]
        x, y, arm = (left + right) / 2, (top + bottom) / 2, np.minimum((right - left) / 4, 4)
        sheet.painter.drawLines(list(map(QLineF, *np.array([x - arm, y, x + arm, y]).tolist())))

    def follow(self, frame: Frame) -> None:
        values, (left, right, bottom, top) = self._blocks.values, self._edges
        if values.size > _MOST_CELLS_SINGLY and not (self.parts or frame.x.axis.log or frame.y.axis.log):
            pixels = self.style.rgba[self._shades].reshape(*values.shape, 4)
            pixels[np.isnan(values)] = 0
            # Enlarged for a file, since viewers of PDF and SVG blur a small image.
            times = 1200 // max(values.shape) + 1 if self.style.medium.for_file else 1
            image = pg.ImageItem(pixels.repeat(times, 0).repeat(times, 1), axisOrder="row-major", levels=(0, 255))
            image.setRect(left[0], bottom[0], right[-1] - left[0], top[-1] - bottom[0])
            image.setFlag(image.GraphicsItemFlag.ItemStacksBehindParent)
            image.setParentItem(self)
            self.parts = (image,)

    def _placed(self, frame: Frame) -> Floats:
        placed = super()._placed(frame)
        placed[:, np.isnan(self._blocks.values.ravel())] = np.nan
        return placed

    def draw(self, sheet: Sheet) -> None:
        painter, frame, shares = sheet.painter, sheet.frame, self._selected_shares(sheet)
        placed = self._placed(frame)
        some = np.flatnonzero(self._touching(placed, frame.area))
        if len(some) <= _MOST_CELLS_SINGLY or not self.parts:
            for shade, own in parts(self._shades[some]):
                fill = self.style.ramp[shade]
                outline = pen(self.style.theme.base if len(some) < 400 else fill, 0.8)
                _fill(painter, _rectangles(placed[:, some[own]]), fill, outline)
                written = self._write(sheet, self._blocks.texts, placed, some[own], fill)
                if self._is_signed and shade < _CLEARLY_BELOW:
                    self._write_minus(sheet, placed[:, np.setdiff1d(some[own], written)])
        if shares is not None:
            _fill(painter, _rectangles(placed[:, some[shares[some] == 0]]), faded(self.style.theme.base, 0.72))


class AreaItem(Drawn):
    depth = 1

    def __init__(self, area: Area, style: Style) -> None:
        super().__init__(style)
        self._area = area
        self.slow = (Slow[Floats | None](),)

    def _rug(self, frame: Frame, rows: Ints, mask: Bools) -> Floats | None:
        """The pixels that selected rows are at, or None if there are no such rows."""
        chosen, rug = np.flatnonzero(mask.take(rows)), self._area.rug
        if not len(chosen):
            return None
        pixels = np.empty(0) if rug is None else frame.x.pixels(rug.take(chosen)).clip(0, frame.x.end + 1)
        return np.flatnonzero(np.bincount(pixels.astype(np.intp))) + 0.5

    def _outline(self, frame: Frame) -> QPolygonF:
        x, y = frame.x.near(self._area.x), frame.y.near(self._area.y)
        moved = np.append(True, (np.diff(np.rint(x)) != 0) | (np.diff(np.rint(y)) != 0))
        return polygon(x[moved], y[moved])

    def draw(self, sheet: Sheet) -> None:
        rows, colour = self._area.rows, self.style.colour(self._area.group)
        aside, rug = False, None
        if self.picked and rows is not None:
            work, now = partial(self._rug, sheet.frame, rows, self.picked.mask), len(rows) <= _MOST_COUNTED_AT_ONCE
            rug = self.slow[0].get((sheet.frame, self.picked), work, now or sheet.for_file)
            aside = rug is None
        ink, width = faded(colour, 0.35 if aside else 1), 1 + 0.6 * self.style.patterned
        sheet.painter.setPen(self.style.stroke(self._area.group, ink, width))
        sheet.painter.setBrush(faded(colour, 0.08 if aside else 0.28))
        sheet.painter.drawPolygon(self._outline(sheet.frame))
        if rug is not None:
            bottom = sheet.frame.area.bottom()
            sheet.painter.setPen(pen(colour, 1.5))
            sheet.painter.drawLines([QLineF(x, bottom, x, bottom - 9) for x in rug.tolist()])

    def hit(self, frame: Frame, at: QPointF) -> Hit | None:
        rows = self._area.rows
        inside = rows is not None and self._outline(frame).containsPoint(at, Qt.FillRule.OddEvenFill)
        return Hit(_BLOCK_DISTANCE + 1, lambda: rows) if inside and rows is not None else None

    def rows_of(self, group: int, by_shape: bool) -> Ints:
        return self._area.rows if self._area.rows is not None and self._area.group == group else NO_ROWS
