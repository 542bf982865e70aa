"""Shows a plot, and turns the mouse and the keys into selections, zooms and edits."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPolygonF,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip

from core.arrays import Bools, Ints
from core.plots.wording import described
from core.results.look import PlotLook
from core.results.plot import PlotSpec
from widgets.basics import tooltip
from widgets.plots.box import Panel
from widgets.plots.dials import Dials
from widgets.plots.export import Picture
from widgets.plots.figure import Figure, FigureView
from widgets.plots.frame import Hit, Mark, Region
from widgets.plots.in_place import edit_at
from widgets.plots.keys import ARROWS, Keys
from widgets.plots.labels import HandleItem
from widgets.plots.picking import handle_at, hit_at, key_at, rows_at
from widgets.plots.style import SCREEN, Style, faded, pen
from widgets.selection import RowSelection
from widgets.theme import colours

_ADDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
_ZOOM_KEYS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}
_CURSOR = Qt.CursorShape

# Given where the pointer is, and whether it has been let go.
Drag = Callable[[QPointF, bool], object]


class PlotCanvas(FigureView):
    # Each carries a point on the screen; the second also the id of the row under it.
    menu_wanted = Signal(QPoint)
    format_wanted = Signal(QPoint)
    row_hovered = Signal(QPoint, object)
    # Carries the key of another plot.
    plot_wanted = Signal(str)
    # Carries the handle, its option's value there, and whether it has been let go.
    handle_dragged = Signal(object, object, bool)
    # Carries an attribute of the options and its new value.
    dial_turned = Signal(str, object)
    # A profiler shows values that are not yet the project's.
    dial_held = Signal()
    # Carries the label for Undo and the new look.
    look_edited = Signal(str, object)
    copy_wanted = Signal()
    # The plot is still in the colours of the theme before.
    theme_changed = Signal()

    def __init__(self, selection: RowSelection) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAcceptDrops(False)  # A file dropped here is for the window.
        # What a drag does: "box", "lasso" or "pan".
        self.tool = "box"
        self._figure: Figure | None = None
        self._panning = False
        self._selection = selection
        self._selected: Bools | None = None
        self._before_brush: Bools | None = None
        self._pressed: QPointF | None = None
        self._drag: Drag | None = None
        self._outline: QPolygonF | None = None
        self._held: float | None = None
        self.dials, self._keys = Dials(self), Keys(self)
        self._poll = QTimer(self, interval=3)
        self._poll.timeout.connect(self._collect)
        selection.changed.connect(self._show_selection)

    @property
    def figure(self) -> Figure:
        assert self._figure is not None
        self._figure.lay_out(QSizeF(self.size()))
        return self._figure

    @property
    def view(self) -> Panel:
        """The first panel."""
        return self.figure.panels[0]

    @property
    def spec(self) -> PlotSpec:
        assert self._figure is not None
        return self._figure.spec

    @property
    def marks(self) -> list[Mark]:
        return self._figure.marks if self._figure else []

    @property
    def rendering(self) -> bool:
        return self._poll.isActive()

    def picture(self) -> Picture:
        return Picture(self.spec, self.figure.look, colours(), dict(self.figure.zoom), self._selected)

    def showing(self, spec: PlotSpec, look: PlotLook, keep_zoom: bool = False) -> Iterator[None]:
        """Steps, the last of which puts the plot up."""
        zoom = self._figure.zoom if self._figure and keep_zoom else {}
        figure = yield from Figure.in_steps(Style(spec, look, colours(), SCREEN), zoom, QSizeF(self.size()))
        yield
        figure.moved.connect(self._repaint)
        self._figure = figure
        self.show_figure(figure)
        self._show_selection()
        self.setAccessibleDescription(described(spec))
        self._keys.start_afresh()
        self.dials.carry_over()

    def follow(self, spec: PlotSpec) -> None:
        assert self._figure is not None
        self._figure.follow(spec)
        self.setAccessibleDescription(spec.title)
        self.dial_held.emit()
        self._repaint()

    def reset_view(self) -> None:
        if self._figure:
            self._figure.zoom = {}
            self._figure.lay_out(QSizeF(self.size()))
            self._repaint()

    def _repaint(self) -> None:
        self.viewport().update()

    def _show_selection(self) -> None:
        if self._figure:
            row_ids, selection = self.spec.row_ids, self._selection
            self._selected = selection.mask_over(row_ids) if selection.count and row_ids is not None else None
            self._figure.show_selection(self._selected)
            self._repaint()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._figure is None:
            return
        if self._figure.look.inks == "usual" and self._figure.style.theme is not colours():
            self.theme_changed.emit()
        figure = self.figure
        figure.style.medium = replace(figure.style.medium, ratio=self.devicePixelRatioF())
        for mark in figure.marks:
            if isinstance(mark, HandleItem):
                mark.hold(self._held)
        self.dials.show_focus()
        super().paintEvent(event)
        if any(slow.pending for mark in figure.marks for slow in mark.slow) and not self._poll.isActive():
            self._poll.start()

    def drawForeground(self, painter: QPainter, area: QRectF) -> None:
        if self._outline is not None:
            painter.setPen(pen(colours().accent))
            painter.setBrush(faded(colours().accent, 0.1))
            painter.drawPolygon(self._outline, Qt.FillRule.WindingFill)

    def _collect(self) -> None:
        every = [slow for mark in self.figure.marks for slow in mark.slow]
        if sum(slow.collect() for slow in every):
            self._repaint()
        elif not any(slow.pending for slow in every):
            self._poll.stop()

    def start_brush(self, adding: bool) -> None:
        row_ids = self.spec.row_ids
        self._before_brush = None if row_ids is None else self._selection.mask_over(row_ids) & adding

    def brush(self, panel: Panel, region: Region) -> None:
        if self._before_brush is not None and self.spec.row_ids is not None:
            mask = self._before_brush.copy()
            for mark in panel.marks:
                mark.select(panel.frame, region, mask)
            self._selection.select(self.spec.row_ids, mask, self)

    def _click(self, at: QPointF, adding: bool) -> None:
        if (hit := hit_at(self.figure, at)) and hit.opens:
            self.plot_wanted.emit(hit.opens)
        elif key_at(self.figure, at) or self.figure.panel_near(at).frame.area.contains(at):
            self.choose(rows_at(self.figure, at), adding)

    def choose(self, rows: Ints, adding: bool) -> None:
        if self.spec.row_ids is not None:
            mask = self._selection.mask_over(self.spec.row_ids) & adding
            mask[rows] = not mask[rows].all()
            self._selection.select(self.spec.row_ids, mask, self)

    def _begin_drag(self, start: QPointF, event: QMouseEvent) -> Drag:
        panel, keys = self.figure.panel_near(start), event.modifiers()
        area = panel.frame.area
        if handle := handle_at(self.figure, start):
            return self._handle_drag(panel, handle, start)
        self.start_brush(bool(keys & _ADDING))
        path = [start]

        def brush(at: QPointF, done: bool) -> None:
            path.append(QPointF(np.clip(at.x(), area.left(), area.right()), np.clip(at.y(), area.top(), area.bottom())))
            lasso = QPolygonF(path) if self.tool == "lasso" else None
            box = QRectF(start, path[-1]).normalized() if lasso is None else lasso.boundingRect()
            self._outline = None if done else QPolygonF(box) if lasso is None else lasso
            self.brush(self.figure.panel_near(start), Region(box, lasso))
            self._repaint()

        return brush

    def _handle_drag(self, panel: Panel, item: HandleItem, start: QPointF) -> Drag:
        handle = item.handle
        scale, along = (panel.frame.x, QPointF.x) if handle.upright else (panel.frame.y, QPointF.y)
        offset = float(scale.near(handle.position)) - along(start)
        # The plot is remade as the handle moves, and must not slide under the pointer.
        self.figure.zoom[self.figure.axis_key(panel, int(not handle.upright))] = scale.low, scale.high

        def move(at: QPointF, done: bool) -> None:
            position = scale.value_at(sorted((scale.start, along(at) + offset, scale.end))[1])
            self._held = None if done else position
            self._repaint()
            self.handle_dragged.emit(handle, handle.value_at(position), done)

        return move

    def _pans(self, event: QMouseEvent) -> bool:
        at, area = event.position(), self.figure.panel_near(event.position()).frame.area
        by_hand = self.tool == "pan" or event.modifiers() & Qt.KeyboardModifier.AltModifier
        on_axis = at.x() < area.left() or at.y() > area.bottom()
        by_middle = event.button() == Qt.MouseButton.MiddleButton
        return bool(by_hand or on_axis or by_middle) and not handle_at(self.figure, at)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Panning, like the wheel, is left to the ViewBoxes and their axes."""
        if event.button() == Qt.MouseButton.LeftButton and (drag := self.dials.press(event.position())):
            self._pressed, self._drag, self._panning = event.position(), drag, False
        elif event.button() != Qt.MouseButton.RightButton:
            self._pressed, self._drag, self._panning = event.position(), None, self._pans(event)
            if self._panning:
                super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at, least = event.position(), QApplication.startDragDistance() / 2
        far = self._pressed is not None and (at - self._pressed).manhattanLength() >= least
        if self._panning:
            self._pressed = None if far else self._pressed
            super().mouseMoveEvent(event)
        elif self._pressed is None:
            self.viewport().setCursor(self.dials.cursor_at(at) or self._cursor_at(at))
        elif self._drag or far:
            self._drag = self._drag or self._begin_drag(self._pressed, event)
            self._drag(at, False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._panning:
            super().mouseReleaseEvent(event)
        pressed, drag, self._pressed, self._drag, self._panning = self._pressed, self._drag, None, None, False
        if drag:
            drag(event.position(), True)
        elif pressed is not None and event.button() == Qt.MouseButton.LeftButton:
            self._click(event.position(), bool(event.modifiers() & _ADDING))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.dials.cursor_at(event.position()):
            self.mousePressEvent(event)
        elif not edit_at(self, self.figure, at := event.position(), self.look_edited.emit):
            is_on_axis = not self.figure.panel_near(at).frame.area.contains(at)
            if is_on_axis or (hit_at(self.figure, at) and not self.figure.zoom):
                self.format_wanted.emit(self.mapToGlobal(at.toPoint()))
            else:
                self.reset_view()

    def _cursor_at(self, at: QPointF) -> Qt.CursorShape:
        if item := handle_at(self.figure, at):
            return _CURSOR.SplitHCursor if item.handle.upright else _CURSOR.SplitVCursor
        if key_at(self.figure, at):
            return _CURSOR.PointingHandCursor
        return _CURSOR.OpenHandCursor if self.tool == "pan" else _CURSOR.ArrowCursor

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if by_mouse and self.spec.row_ids is not None:
            rows = rows_at(self.figure, QPointF(event.pos()))
            if len(rows) and (self._selected is None or not self._selected[rows].any()):
                self._selection.select_ids(self.spec.row_ids[rows])
        self.menu_wanted.emit(event.globalPos() if by_mouse else self.mapToGlobal(self.rect().center()))

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy)):
            return super().event(event)
        if event.type() == QEvent.Type.KeyPress:
            self.copy_wanted.emit()
        event.accept()  # Which also keeps the menu's Copy from taking it.
        return True

    def viewportEvent(self, event: QEvent) -> bool:
        if not (isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip):
            return super().viewportEvent(event)
        if key := key_at(self.figure, QPointF(event.pos())):
            name = (self.spec.shape_legend if key.kind == "shape" else self.spec.legend)[key.index]
            QToolTip.showText(event.globalPos(), tooltip(name), self)
        else:
            self.describe(hit_at(self.figure, QPointF(event.pos())), event.globalPos())
        return True

    def describe(self, hit: Hit | None, on_screen: QPoint) -> None:
        if hit and hit.single and self.spec.row_ids is not None:
            self.row_hovered.emit(on_screen, int(self.spec.row_ids[hit.rows()[0]]))
        else:
            QToolTip.showText(on_screen, tooltip(hit.tip if hit else ""), self)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and self._drag is None:
            self.dials.let_go()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._repaint()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.dials.let_go()
        self._repaint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.dials.key_press(event) or self._keys.key_press(event):
            return
        key, shown = Qt.Key(event.key()), self.view.viewRect()
        if key in ARROWS:
            across, up = ARROWS[key][0], ARROWS[key][1] * (-1 if self.view.yInverted() else 1)
            self.view.translateBy((across * shown.width() / 10, up * shown.height() / 10))
        elif key in _ZOOM_KEYS:
            self.view.scaleBy((_ZOOM_KEYS[key], _ZOOM_KEYS[key]))
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_0):
            self.reset_view()
        else:
            event.ignore()
