"""The marks that stand for single rows."""

from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from core.arrays import Array, Bools, Floats, Ints
from core.plots.shown import parts
from core.results.plot import MOST_SYMBOLS, PlotSpec, Points
from widgets.plots.density import Binned
from widgets.plots.frame import NO_ROWS, Drawn, Frame, Hit, Picked, Region, RowList, Sheet, Slow
from widgets.plots.labels import write_tag
from widgets.plots.style import Style, draw_strokes, draw_symbols, faded, pen

# Up to the first are painted at once; up to the second, one by one on another thread; more, as a density image.
_MOST_AT_ONCE, _MOST_SINGLY = 1000, 5000
_MOST_RINGED, _MOST_NAMED = 200, 12
_PICK_RADIUS = 9
_UNSELECTED = 0.3
_SIZE_STEPS = 24
_FINEST_RATIO = 4

Picture = tuple[Frame, QImage]


def size_for(share: Floats | float) -> Floats:
    """Area, not width, grows with the value."""
    return np.sqrt(3.5**2 + np.asarray(share) * (15**2 - 3.5**2))


def drawn_singly(spec: PlotSpec) -> bool:
    layers = [layer for layer in spec.all_layers if isinstance(layer, Points)]
    plain = all(points.shapes is None and points.sizes is None for points in layers)
    return sum(len(points.x) for points in layers) <= (_MOST_SINGLY if plain else MOST_SYMBOLS)


class PointsItem(Drawn):
    """Many points are drawn as an image, made on another thread; until it is ready, the last one is stretched."""

    def __init__(self, points: Points, style: Style, crowd: int) -> None:
        """`crowd` is how many points the whole plot has, so that all of its panels draw them alike."""
        super().__init__(style)
        self.points, self._rows, self._crowd = points, RowList(points.rows), crowd
        self._all, self._chosen, self._crossed = self.slow = Slow[Picture](), Slow[Picture](), Slow[Picture]()
        self._binned: Binned | None = None
        self._size = float(np.interp(crowd, [30, 300, 2000], [7.5, 6, 4])) * (0.8 if points.faint else 1)
        self._size *= 0.7 if style.spec.matrix else 1.15 if points.shapes is not None else 1
        self._size *= style.look.point_size
        self._opacity = float(np.interp(crowd, [30, 2000], [0.85, 0.55])) * (0.65 if points.faint else 1)
        self._singly = drawn_singly(style.spec)

    def select(self, frame: Frame, region: Region, mask: Bools) -> None:
        self._rows.add_to(mask, region.holds(frame, self.points.x, self.points.y))

    def hit(self, frame: Frame, at: QPointF) -> Hit | None:
        reach, points = QPointF(_PICK_RADIUS, _PICK_RADIUS), self.points
        near = np.flatnonzero(Region(QRectF(at - reach, at + reach)).holds(frame, points.x, points.y))
        if not len(near):
            return None
        gaps = np.hypot(frame.x.pixels(points.x[near]) - at.x(), frame.y.pixels(points.y[near]) - at.y())
        return Hit(float(gaps.min()), lambda: points.rows[near[[gaps.argmin()]]], single=True)

    def ranks(self) -> Floats:
        return np.where(np.isnan(self.points.x), np.nan, -self.points.y)

    def visit(self, place: int) -> tuple[QPointF, Hit]:
        points = self.points
        return self.frame.point(points.x[place], points.y[place]), Hit(0, lambda: points.rows[[place]], single=True)

    def rows_of(self, group: int, by_shape: bool) -> Ints:
        codes = self.points.shapes if by_shape else self.points.groups
        if codes is not None:
            return self.points.rows[codes == group]
        return self.points.rows if self.points.group == group and not by_shape else NO_ROWS

    def draw(self, sheet: Sheet) -> None:
        painter, frame, crossed, picked = sheet.painter, sheet.frame, self.points.excluded, self.picked
        direct = self._crowd <= _MOST_AT_ONCE or (sheet.for_file and self._singly)
        ratio = min(sheet.ratio, _FINEST_RATIO) if sheet.for_file or self._singly else 1
        painter.setOpacity(_UNSELECTED if picked else 1)
        if direct:
            self._symbols(painter, frame, self._kept(None), self._opacity)
        else:
            painter.setOpacity(painter.opacity() * (0.6 if self.points.faint and not self._singly else 1))
            self._show(sheet, self._all.get((frame, ratio), partial(self._picture, frame, ratio, None), sheet.for_file))
        painter.setOpacity(1)
        few = picked is not None and np.count_nonzero(picked.mask) <= _MOST_RINGED
        if picked is None or few or direct:
            self._chosen.forget()
        if picked and (few or direct):
            selected = self._rows.among(picked.mask)
            for rim, colour in ((5, self.style.theme.text), (2, self.style.theme.base)) if few else ():
                self._symbols(painter, frame, selected, 1, rim, QColor(colour))
            self._symbols(painter, frame, self._kept(selected), 1)
        elif picked:
            work = partial(self._picture, frame, ratio, picked)
            self._show(sheet, self._chosen.get((frame, ratio, picked), work, sheet.for_file))
        named = self.style.patterned and len(self.style.spec.legend) <= _MOST_NAMED and not self.style.spec.matrix
        # A density has no shapes, so each group is named at its middle.
        for group, x, y in self._centres if named and not self._singly and self.points.groups is not None else ():
            write_tag(sheet, self.style, frame.point(x, y), group)
        if crossed is not None and np.count_nonzero(crossed) <= _MOST_AT_ONCE:
            self._crosses(painter, frame, np.flatnonzero(crossed))
        elif crossed is not None:
            self._show(sheet, self._crossed.get(frame, partial(self._grey, frame, ratio, crossed), sheet.for_file))

    @cached_property
    def _centres(self) -> list[tuple[int, float, float]]:
        points = self.points
        assert points.groups is not None
        some = np.arange(0, len(points.x), len(points.x) // _MOST_SINGLY + 1)
        some = some[np.isfinite(points.x[some] + points.y[some]) & (points.groups[some] >= 0)]
        groups = ((group, some[own]) for group, own in parts(points.groups[some]))
        return [(group, float(np.median(points.x[own])), float(np.median(points.y[own]))) for group, own in groups]

    def _kept(self, which: Bools | None) -> Bools | None:
        crossed = self.points.excluded
        return which if crossed is None else ~crossed if which is None else which & ~crossed

    @cached_property
    def _colours(self) -> tuple[list[QColor], Ints | None]:
        """The colours in use, and each point's place among them."""
        points, style = self.points, self.style
        if points.values is not None:
            return style.ramp, style.shades(points.values)
        if points.groups is None:
            return [style.colour(points.group)], None
        return [style.colour(group) for group in range(-1, int(points.groups.max(initial=0)) + 1)], points.groups + 1

    def _symbols(
        self,
        painter: QPainter,
        frame: Frame,
        which: Bools | None,
        opacity: float,
        rim: int = 0,
        ink: QColor | None = None,
    ) -> None:
        points, (palette, colours), area = self.points, self._colours, frame.area.adjusted(-9, -9, 9, 9)
        some = np.arange(len(points.x)) if which is None else np.flatnonzero(which)
        some = some[Region(area).holds(frame, points.x[some], points.y[some])]
        x, y, plain = frame.x.pixels(points.x[some]), frame.y.pixels(points.y[some]), np.zeros(len(some), np.intp)
        colour = plain if colours is None else colours[some].astype(np.intp)
        shape = plain if points.shapes is None else points.shapes[some].clip(0)
        size = plain if points.sizes is None else np.rint(points.sizes[some] * _SIZE_STEPS).astype(np.intp)
        # Large ones come first, so that they hide no small one.
        kinds = np.unique(np.column_stack([-size, colour, shape]), axis=0, return_inverse=True)[1]
        for _, own in parts(kinds.ravel()):
            first = own[0]
            group = points.group if points.groups is None else int(points.groups[some[first]])
            width = self._size if points.sizes is None else float(size_for(size[first] / _SIZE_STEPS))
            symbol = 0 if ink else self.style.shape(group, int(shape[first]))
            draw_symbols(painter, x[own], y[own], symbol, width + rim, ink or faded(palette[colour[first]], opacity))

    def _crosses(self, painter: QPainter, frame: Frame, some: Ints) -> None:
        x, y = frame.x.near(self.points.x[some]), frame.y.near(self.points.y[some])
        painter.setPen(pen(self.style.theme.muted, 1.6))
        for arm in (3.5, -3.5):
            draw_strokes(painter, x - 3.5, y - arm, x + 3.5, y + arm)

    @cached_property
    def _shuffled(self) -> tuple[Ints | slice, Floats, Floats, Array]:
        """An order, and the points' x, y and colour in it. Mixed colours are shuffled so that none is always on top."""
        palette, colours = self._colours
        rgb = np.array([colour.rgb() & 0xFFFFFF for colour in palette], np.uint32)
        if colours is None:
            return slice(None), self.points.x, self.points.y, rgb
        order = np.random.default_rng(1).permutation(len(colours))
        return order, self.points.x[order], self.points.y[order], rgb[colours[order]]

    def _dense(self, frame: Frame, ratio: float, which: Bools | None, rgb: Array | None = None) -> Picture:
        order, x, y, own = self._shuffled
        binned = self._binned
        if binned is None or (binned.frame, binned.ratio) != (frame, ratio):
            weights = self.points.weights
            if weights is not None:  # The lightest counts as one.
                weights = (weights[order] / weights.min(where=weights > 0, initial=np.inf)).clip(1)
            binned = self._binned = Binned(x, y, frame, ratio, weights)
        return frame, binned.image(None if which is None else which[order], own if rgb is None else rgb)

    def _grey(self, frame: Frame, ratio: float, which: Bools) -> Picture:
        grey = QColor(self.style.theme.outline).rgb() & 0xFFFFFF
        return self._dense(frame, ratio, which, np.array([grey], np.uint32))

    def _picture(self, frame: Frame, ratio: float, picked: Picked | None) -> Picture:
        which = self._kept(self._rows.among(picked.mask) if picked else None)
        if not self._singly:
            return self._dense(frame, ratio, which)
        area = frame.area
        image = QImage((area.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(ratio, ratio)
            painter.translate(-area.topLeft())
            self._symbols(painter, frame, which, 1 if picked else self._opacity)
        return frame, image

    @staticmethod
    def _show(sheet: Sheet, picture: Picture | None) -> None:
        if picture:
            then, image = picture
            corners = (sheet.frame.point(x, y) for x, y in zip(then.x.shown, then.y.shown, strict=True))
            sheet.painter.drawImage(then.area if then == sheet.frame else QRectF(*corners).normalized(), image)
