"""What each system's desktop expects of a program."""

import os
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QAction, QFileOpenEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

import resources
from app.commands.files import FileCommands
from app.workspace import Workspace
from widgets.dialogs.licences import LicencesWindow

IS_MAC = sys.platform == "darwin"

_ROLE = QAction.MenuRole
_MAC_ROLES = {"&Quit": _ROLE.QuitRole, "&About Plainfit": _ROLE.AboutRole}
# On a Mac, Qt's Ctrl is the Command key. These are the system's own there, or missing from its small keyboards.
_MAC_KEYS = {
    "Ctrl+M": "Ctrl+Alt+M",
    "Ctrl+Del": "Ctrl+Alt+Backspace",
    "Ctrl+PgUp": "Ctrl+Alt+Left",
    "Ctrl+PgDown": "Ctrl+Alt+Right",
    "Ctrl+Shift+PgUp": "Ctrl+Alt+Shift+Left",
    "Ctrl+Shift+PgDown": "Ctrl+Alt+Shift+Right",
    "F1": "Ctrl+/",
}


class Application(QApplication):
    """Finder does not pass a double-clicked file as an argument. It sends the running program an event."""

    file_given = Signal(Path)

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        # How a Linux desktop tells which menu entry a window belongs to.
        self.setDesktopFileName("plainfit")
        if IS_MAC and Path.cwd() == Path("/"):  # Where Finder starts a program, and no place for Open to look.
            os.chdir(Path.home())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_given.emit(Path(event.file()))
            return True
        return super().event(event)


class DesktopCommands:
    """Comes after all other commands, since it adapts them."""

    def __init__(self, space: Workspace, files: FileCommands) -> None:
        self._space = space
        if resources.LICENCES.is_dir():
            licences = partial(LicencesWindow, resources.LICENCES, space.window)
            space.menus.add(space.menus.help, "&Licences", lambda: licences().open())
        if isinstance(application := QApplication.instance(), Application):
            application.file_given.connect(files.open)
        if IS_MAC:
            self._suit_the_mac()

    def _suit_the_mac(self) -> None:
        window, menus = self._space.window, self._space.menus
        for action in window.findChildren(QAction):
            # Left to itself, Qt would move any item that begins with “Options” or the like to the program's own menu.
            action.setMenuRole(_MAC_ROLES.get(action.text(), _ROLE.NoRole))
            if keys := _MAC_KEYS.get(action.shortcut().toString()):
                action.setShortcut(QKeySequence(keys))
        menu = QMenu("&Window", window)
        window.menuBar().insertMenu(menus.help.menuAction(), menu)
        menus.add(menu, "Minimize", window.showMinimized, "Ctrl+M")
        menus.add(menu, "Zoom", lambda: window.showNormal() if window.isMaximized() else window.showMaximized())
