"""A box that finds commands as you type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QIcon, QKeyEvent, QKeySequence, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView, QSizePolicy

from core.guide.search import Findable, search
from widgets.basics import one_line, tooltip
from widgets.icons import icon
from widgets.two_lines import TitledItems

_MOST_SHOWN, _LIST_LETTERS_WIDE = 9, 72


@dataclass(frozen=True, eq=False, kw_only=True)
class Command(Findable):
    picture: QIcon
    # None for one that cannot be used just now.
    do: Callable[[], object] | None


class SearchBox(QLineEdit):
    # A search has begun, and `offer` should be called.
    commands_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(placeholderText="Search methods, commands, help", maxLength=200)
        self.setAccessibleName("Search")
        self.setToolTip(tooltip("Type a method, a command or what you want to do (Ctrl+K)"))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self._commands: Sequence[Command] | None = None
        self._found: Sequence[Command] = ()
        self._model = QStandardItemModel(self)
        self._completer = QCompleter(self._model, self)
        self._completer.setWidget(self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(_MOST_SHOWN)
        self.list = QListView()
        self._completer.setPopup(self.list)
        self.list.setItemDelegate(TitledItems(self.list, bold=False))
        self.list.setAccessibleName("Found")
        self.list.setProperty("role", "found")
        self._completer.activated[QModelIndex].connect(self._choose)  # type: ignore[index]
        self.textEdited.connect(self._follow_typing)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.placeholderText()) + 56, super().sizeHint().height())

    def offer(self, commands: Sequence[Command]) -> None:
        self._commands = commands
        self._show_found()

    def _follow_typing(self) -> None:
        if self._commands is None:
            self.commands_wanted.emit()
        else:
            self._show_found()

    def _show_found(self) -> None:
        if not self.text().strip() or not self.hasFocus():
            self.list.hide()
            return
        self._found = search(self.text(), self._commands or (), _MOST_SHOWN)
        self._model.clear()
        for each in self._found:
            place = each.place if each.do else f"{each.place} · not available just now"
            self._add_line(each.picture, f"{one_line(each.title, 90)}\n{place}", each.do is not None)
        if not self._found:
            self._add_line(QIcon(), "Nothing was found.\nTry a word for what you want to do, such as compare.", False)
        width = self.fontMetrics().averageCharWidth() * _LIST_LETTERS_WIDE
        self._completer.complete(QRect(self.width() - width, 0, width, self.height() + 2))
        if (first := next((place for place, each in enumerate(self._found) if each.do), None)) is not None:
            self.list.setCurrentIndex(self.list.model().index(first, 0))

    def _add_line(self, picture: QIcon, text: str, enabled: bool) -> None:
        line = QStandardItem(picture, text)
        line.setEnabled(enabled)
        self._model.appendRow(line)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid() and self._found and (do := self._found[index.row()].do):
            self._finish()
            do()

    def _finish(self) -> None:
        self.clear()
        self.list.hide()
        self._commands = None
        self.clearFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if not self.list.isVisible():
            # What can be used may have changed by the next search.
            self._commands = None

    def event(self, event: QEvent) -> bool:
        # The focus can fall here when another widget goes. Undo is then still meant for the project.
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and not self.text():
            keys = QKeySequence.StandardKey
            if event.matches(keys.Undo) or event.matches(keys.Redo):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._finish()
        elif event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.list.isVisible():
            self._follow_typing()
        else:
            super().keyPressEvent(event)
