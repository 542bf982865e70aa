import subprocess
import sys
from collections import Counter

import pytest
from PySide6.QtGui import QAction

import resources
from app.commands import desktop
from tests.gui.driver import plain
from tests.support import BIRTHWEIGHT

# In a process of its own, since there can be only one application.
FROM_FINDER = """
import os, sys
from PySide6.QtCore import QSettings
from PySide6.QtGui import QFileOpenEvent
from app.commands.desktop import Application
from app.settings import Settings
from app.window import MainWindow

application = Application([])
window = MainWindow(Settings(QSettings(sys.argv[2], QSettings.Format.IniFormat)))
application.sendEvent(application, QFileOpenEvent(sys.argv[1]))
while not window.space.at_rest:
    application.processEvents()
print(*window.space.session.data.names, flush=True)
os._exit(0)
"""


@pytest.fixture
def on_a_mac(monkeypatch, start):
    monkeypatch.setattr(desktop, "IS_MAC", True)
    return start()


def test_a_file_sent_by_finder_opens(tmp_path):
    data = tmp_path / "données d'été.csv"
    data.write_text("height,mass\n1,2\n3,4\n")
    command = [sys.executable, "-c", FROM_FINDER, data, tmp_path / "settings.ini"]
    assert subprocess.run(command, capture_output=True, text=True, timeout=120).stdout.strip() == "height mass"


def test_only_quit_and_about_move_to_the_macs_own_menu(on_a_mac):
    actions = [action for menu in on_a_mac.window.menuBar().actions() for action in menu.menu().actions()]
    moved = {plain(each.text()): each.menuRole().name for each in actions if each.menuRole().name != "NoRole"}
    assert {"Quit": "QuitRole", "About Plainfit": "AboutRole"}.items() <= moved.items()
    assert set(moved) <= {"Quit", "About Plainfit", "Minimize", "Zoom"}
    assert [plain(menu.text()) for menu in on_a_mac.window.menuBar().actions()][-2:] == ["Window", "Help"]


def test_the_macs_keys_are_left_to_it_and_none_is_used_twice(on_a_mac):
    on_a_mac.open(BIRTHWEIGHT)
    uses = [(keys.toString(), each) for each in on_a_mac.window.findChildren(QAction) for keys in each.shortcuts()]
    assert [keys for keys, count in Counter(keys for keys, _ in uses).items() if count > 1] == []
    named = {keys: plain(action.text()) for keys, action in uses}
    assert (named["Ctrl+M"], named["Ctrl+Alt+M"]) == ("Minimize", "Column from a Formula…")
    the_systems = {"Ctrl+H", "Ctrl+Alt+H", "Ctrl+Space", "Ctrl+Tab", "Ctrl+`", "Ctrl+Shift+Q", "Ctrl+Alt+D"}
    assert not named.keys() & (the_systems | {f"Ctrl+Shift+{digit}" for digit in "345"})


def test_licences_are_shown_as_typed(monkeypatch, tmp_path, start):
    folder = tmp_path / "licences"
    folder.mkdir()
    (folder / "Plainfit.txt").write_text("Ours")
    (folder / "arrow 1.2.txt").write_text("© <b>Someone</b>", "utf-8")
    monkeypatch.setattr(resources, "LICENCES", folder)
    user = start()
    user.menu("help", "Licences")
    shown = user.dialog
    assert shown.text.toPlainText() == "Ours"
    user.click_item(shown.names, 1)
    assert shown.text.toPlainText() == "© <b>Someone</b>"
    shown.close()
