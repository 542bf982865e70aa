"""The menus and the toolbar, which each group of commands adds its own to."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolButton, QWidget

from widgets.icons import icon

Keys = str | QKeySequence.StandardKey


class Menus:
    def __init__(self, window: QMainWindow, after_typing: Callable[[Callable[[], object]], object]) -> None:
        self._after_typing = after_typing
        self._window = window
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        bar = window.menuBar()
        self.file, self.edit, self.data = bar.addMenu("&File"), bar.addMenu("&Edit"), bar.addMenu("&Data")
        self.analysis, self.view, self.help = bar.addMenu("&Analysis"), bar.addMenu("&View"), bar.addMenu("&Help")
        # Commands that the “more” button beside the analyses' tabs also lists.
        self.about_result: list[QAction] = []
        self.before_command: list[Callable[[], object]] = []
        # In the File menu, the commands that write work out for others go before this.
        self.after_exports = QAction(window)
        self.after_exports.setSeparator(True)
        self.toolbar = window.addToolBar("Toolbar")
        self.toolbar.setObjectName("toolbar")
        self.toolbar.setMovable(False)
        self.toolbar.setIconSize(QSize(18, 18))
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.toggleViewAction().setVisible(False)

    def add(
        self,
        menu: QMenu,
        text: str,
        do: Callable[[], object],
        keys: Keys | None = None,
        picture: str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        """A command that is enabled only `when` that is true."""
        action = QAction(text, self._window)
        action.triggered.connect(lambda: self._after_typing(partial(self._run, action, do)))
        if isinstance(keys, str):
            action.setShortcut(keys)
        elif keys is not None:
            action.setShortcuts(keys)
        if picture:
            action.setIcon(icon(picture))
        menu.addAction(action)
        if when:
            self.enable(action, when)
        return action

    def _run(self, action: QAction, do: Callable[[], object]) -> None:
        """The typing that it came after may have left it nothing to do."""
        for each in self.before_command:
            each()
        if action.isEnabled():
            do()

    def enable(self, action: QAction, when: Callable[[], object]) -> None:
        self._conditions.append((action, when))

    def add_to_toolbar(self, action: QAction, text: str, before: QAction | None = None) -> QToolButton:
        action.setIconText(text)
        self.toolbar.insertAction(before, action)  # type: ignore[arg-type]
        button = self.toolbar.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        return button

    def add_toolbar_gap(self) -> None:
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.toolbar.addWidget(gap)

    def refresh(self) -> None:
        for action, when in self._conditions:
            action.setEnabled(bool(when()))
