"""Works the real window with the mouse and the keyboard."""

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QMenu,
)

from widgets.plots.points import PointsItem

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def plain(text):
    return text.replace("&&", "\0").replace("&", "").replace("\0", "&")


def point_items(canvas):
    return [mark for mark in canvas.figure.marks if isinstance(mark, PointsItem)]


def _surface(widget):
    """What the pointer is really over."""
    return widget.viewport() if isinstance(widget, QGraphicsView) else widget


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.space, self.session = window.space, window.space.session

    def settle(self):
        for _ in range(2):
            QTest.qWait(1)
            self.qtbot.waitUntil(lambda: self.space.at_rest, timeout=30_000)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, path):
        """By dropping the file on the window."""
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path))])
        self.drop(self.window, mime)

    def drop(self, target, mime):
        at, action = QPoint(8, 8), Qt.DropAction.CopyAction
        QApplication.sendEvent(target, QDragEnterEvent(at, action, mime, LEFT, NO_KEY))
        QApplication.sendEvent(target, QDropEvent(QPointF(at), action, mime, LEFT, NO_KEY))
        self.settle()

    def click(self, widget, at=None, keys=NO_KEY):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(_surface(widget), LEFT, keys, widget.rect().center() if at is None else at)
        self.settle()

    def click_item(self, view, row, column=0, keys=NO_KEY):
        self.click(view.viewport(), view.visualRect(view.model().index(row, column)).center(), keys)

    def button(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        return next(b for b in buttons if b.isVisible() and text in (plain(b.text()), b.accessibleName()))

    def press(self, text, within=None):
        self.click(self.button(text, within))

    def keys(self, widget, *keys):
        for key in keys:
            (QTest.keyClicks if isinstance(key, str) else QTest.keyClick)(widget, key)
        self.settle()

    def type_into(self, line, text):
        line.setFocus()
        line.selectAll()
        self.keys(line, Qt.Key.Key_Delete, text, Qt.Key.Key_Return)

    def pick(self, combo, text):
        combo.showPopup()
        combo.view().setCurrentIndex(
            combo.model().index([combo.itemText(i) for i in range(combo.count())].index(text), 0)
        )
        self.keys(combo.view(), Qt.Key.Key_Return)

    def choose(self, menu, *path):
        """Clicks down through a menu, by the starts of its items' texts. A submenu on the way need not be named."""

        def starting(text, menu):
            return next((each for each in menu.actions() if plain(each.text()).startswith(text)), None)

        path = list(path)
        while path:
            if not menu.isVisible():
                menu.popup(self.window.pos())
            text = path[0]
            if action := starting(text, menu):
                path.pop(0)
            else:
                action = next(
                    a for a in menu.actions() if QMenu.menuInAction(a) and starting(text, QMenu.menuInAction(a))
                )
            assert action.isEnabled(), text
            QTest.mouseClick(menu, LEFT, NO_KEY, menu.actionGeometry(action).center())
            menu = QMenu.menuInAction(action)
        self.settle()

    def menu(self, title, *path):
        self.choose(getattr(self.space.menus, title), *path)

    def context_menu(self, widget, at, *path):
        widget = _surface(widget)
        QApplication.sendEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at)))
        self.choose(QApplication.activePopupWidget(), *path)

    def column_menu(self, name, *path):
        header = self.space.table.horizontalHeader()
        left = header.sectionViewportPosition(self.session.data.names.index(name))
        self.context_menu(header.viewport(), QPoint(left + 20, 8), *path)

    @property
    def dialog(self):
        return next((each for each in self.window.findChildren(QDialog) if each.isVisible() and each.isModal()), None)

    def choose_file(self, path):
        assert isinstance(self.dialog, QFileDialog)
        self.type_into(self.dialog.findChild(QLineEdit, "fileNameEdit"), str(path))

    def _listed(self, name):
        model = self.space.builder.columns.view.model()
        return next(index for row in range(model.rowCount()) if (index := model.index(row)).data() == name)

    def double_click_columns(self, *names):
        view = self.space.builder.columns.view
        for name in names:
            view.scrollTo(self._listed(name))
            at = view.visualRect(self._listed(name)).center()
            QTest.mouseClick(view.viewport(), LEFT, NO_KEY, at)
            QTest.mouseDClick(view.viewport(), LEFT, NO_KEY, at)
            self.settle()

    def drag_column(self, name, option):
        mime = self.space.builder.columns.view.model().mimeData([self._listed(name)])
        self.drop(self.editor(option).box.viewport(), mime)

    def editor(self, option):
        form = self.space.builder.form
        section = form.sections.get(form.editors[option].field.section)
        if section and not section.unfolded:
            self.click(section.heading)
        return form.editors[option]

    def canvas(self, panel=0):
        return self.space.plots.docks[panel].panel.canvas

    def point_of(self, row_number, panel=0):
        """Where a row, counted from 1, is drawn."""
        canvas = self.canvas(panel)
        for points in (item.points for item in point_items(canvas)):
            for i in np.flatnonzero(points.rows == row_number - 1):
                return canvas.view.frame.point(points.x[i], points.y[i]).toPoint()
        raise LookupError(row_number)

    def click_point(self, row_number, panel=0, keys=NO_KEY):
        self.click(self.canvas(panel).viewport(), self.point_of(row_number, panel), keys)

    def drag(self, widget, start, end):
        widget = _surface(widget)
        QTest.mousePress(widget, LEFT, NO_KEY, start)
        for step in range(1, 5):
            QTest.qWait(12)  # pyqtgraph drops moves that come faster than 100 a second.
            QTest.mouseMove(widget, start + (end - start) * step / 4)
        QTest.mouseRelease(widget, LEFT, NO_KEY, end)
        self.settle()

    def text_in(self, widget):
        return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())

    @property
    def results_text(self):
        """With what is under More detail."""
        results = self.space.results
        folded = results.detail.isVisible() and not results.detail.unfolded
        return "\n".join([self.text_in(results), *(results.state.findings.further if folded else ())])

    def table_lines(self, key):
        section = self.space.results.sections[key]
        if not section.unfolded:
            self.click(section.heading)
        model = section.grid.model()
        return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]
