"""The Help menu, and F1."""

from functools import partial
from typing import cast

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QCursor, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from app.help_topics import topic_of
from app.workspace import Workspace
from core import VERSION, manual
from core.manual import Topic
from widgets.dialogs.help import HelpWindow
from widgets.dialogs.messages import tell

_ABOUT = (
    "Statistics by pointing and clicking. Free under the MIT licence.\n"
    "It works offline: your data never leaves this computer."
)


class HelpCommands(QObject):
    def __init__(self, space: Workspace) -> None:
        super().__init__(space.window)
        self._space, menus = space, space.menus
        self._pointer_at_focus = QCursor.pos()
        menus.add(menus.help, "&Help on This", self._explain, "F1", "question")
        menus.add(menus.help, "&Getting Started", partial(self.show, manual.FIRST_PAGE))
        menus.add(menus.help, "Statistics in &Plain Words", partial(self.show, manual.GLOSSARY))
        menus.add(menus.help, "&Keyboard Shortcuts", partial(self.show, manual.KEYBOARD))
        menus.help.addSeparator()
        menus.add(menus.help, "&About Plainfit", partial(tell, space.window, f"Plainfit {VERSION}", _ABOUT))
        space.builder.help_wanted.connect(lambda: self.show(self._analysis_page))
        cast(QApplication, QApplication.instance()).focusChanged.connect(self._follow_focus)

    @property
    def window(self) -> HelpWindow | None:
        return self._owner.findChild(HelpWindow, options=Qt.FindChildOption.FindDirectChildrenOnly)

    @property
    def _owner(self) -> QWidget:
        """A modal dialog blocks every window but its own children."""
        return QApplication.activeModalWidget() or self._space.window

    @property
    def _analysis_page(self) -> str:
        entry = self._space.session.entry
        return entry.analysis.key if entry else manual.FIRST_PAGE

    def show(self, topic: Topic | str) -> None:
        window = self.window or HelpWindow(manual.pages(), self._owner)
        window.show_topic(Topic(topic) if isinstance(topic, str) else topic)

    def _explain(self) -> None:
        """What is under the pointer if that has moved since the focus did, or else what has the focus."""
        pointer, page = QCursor.pos(), self._analysis_page
        pointed = QApplication.widgetAt(pointer) if pointer != self._pointer_at_focus else None
        topic = topic_of(pointed, pointer, page) if pointed else topic_of(QApplication.focusWidget(), None, page)
        self.show(topic or page)

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        """The menus' shortcuts do not reach a dialog, so each gets an F1 of its own."""
        self._pointer_at_focus = QCursor.pos()
        dialog = focused.window() if focused else None
        if isinstance(dialog, QDialog) and not isinstance(dialog, HelpWindow) and not dialog.findChild(QShortcut, "F1"):
            QShortcut(QKeySequence("F1"), dialog, self._explain).setObjectName("F1")
