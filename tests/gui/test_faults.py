import logging
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar

from app.faults import Faults
from app.runner import MOST_AT_ONCE
from core.project import edits
from widgets.dialogs.fault import FaultDialog


@pytest.fixture
def watched(modelled, monkeypatch, caplog):
    monkeypatch.setattr(logging.getLogger("plainfit"), "handlers", [])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    Faults(modelled.window).watch()
    yield modelled
    caplog.get_records("call").clear()


def fail(*_):
    raise ZeroDivisionError("<b>unforeseen</b>")


def in_a_command(user):
    user.space.menus.add(user.space.menus.help, "Fail", fail)
    user.menu("help", "Fail")


def in_a_chore(user):
    user.space.run_chore("Failing…", fail, print, "It failed.")


def in_a_rust_library(user):
    def panic(_):
        raise BaseException("<b>unforeseen</b>")

    user.space.run_chore("Failing…", panic, print, "It failed.")


def on_a_bare_thread(user):
    thread = threading.Thread(target=fail)
    thread.start()
    thread.join()


def in_an_analysis(user):
    entry = user.session.entry
    broken = replace(entry.analysis, key="broken", run=fail)
    user.session.apply("Break", edits.change_entry(entry.id, lambda old: replace(old, analysis=broken)))
    user.settle()
    user.session.document.undo()


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("happen", [in_a_command, in_a_chore, in_a_rust_library, on_a_bare_thread, in_an_analysis])
def test_a_fault_gets_one_dialog_with_details_and_the_work_goes_on(watched, happen):
    happen(watched)
    watched.settle()
    (dialog,) = [each for each in watched.window.findChildren(QDialog) if each.isVisible()]
    assert isinstance(dialog, FaultDialog) and not dialog.details.isVisible()
    watched.press("Show Details", within=dialog)
    assert dialog.details.isVisible()
    watched.press("Copy Details", within=dialog)
    copied = QApplication.clipboard().text()
    assert "Traceback" in copied and "<b>unforeseen</b>" in copied and "plainfit.log" in copied
    watched.press("Carry On", within=dialog)
    assert watched.dialog is None and watched.space.is_free and "about 121" in watched.results_text


@pytest.mark.qt_no_exception_capture
def test_a_fault_that_keeps_coming_does_not_trap_the_user(watched):
    in_a_command(watched)
    watched.press("Carry On", within=watched.dialog)
    watched.menu("help", "Fail")
    assert watched.dialog is None and "same fault" in watched.window.statusBar().currentMessage()


def test_running_out_of_memory_is_a_plain_message(watched):
    watched.space.run_chore("Growing…", lambda _: bytearray(2**60), print, "It failed.")
    watched.settle()
    assert "not enough memory" in watched.dialog.text()


def test_abandoned_work_does_not_pile_up(user):
    gate, started, answers = threading.Event(), [], []

    def deaf(number):
        started.append(number)
        gate.wait(20)
        return number

    for number in range(12):
        user.space.runner.submit("deaf", lambda _, n=number: deaf(n), answers.append, print)
        user.qtbot.waitUntil(lambda n=number: len(started) > min(n, MOST_AT_ONCE - 1))
    user.qtbot.waitUntil(lambda: sum(t.name == "plainfit-deaf" for t in threading.enumerate()) == MOST_AT_ONCE + 1)
    gate.set()
    user.settle()
    assert started == [*range(MOST_AT_ONCE), 11] and answers == [11]


def started_apart(code, folder):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)


_CRASH = """
import os
from PySide6.QtCore import QSettings
from app import start
from app.log import log_path

def doomed(window):
    print(log_path(), flush=True)
    os.abort()

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.getcwd())
start.warm_up = doomed
start.start_window(None)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems would report the crash, or log in the user's folder")
def test_a_hard_crash_leaves_a_trace_in_the_log(tmp_path):
    log = Path(started_apart(_CRASH, tmp_path).stdout.strip())
    assert log.is_relative_to(tmp_path.parent)
    assert all(part in log.read_text() for part in ("Started Plainfit", "Fatal Python error", "in doomed"))


def test_work_that_reports_nothing_gets_a_moving_bar_and_cancel_frees_the_user(user):
    gate = threading.Event()
    user.space.run_chore("Reading…", lambda _: gate.wait(20), print, "It failed.")
    bar = user.window.statusBar().findChild(QProgressBar)
    user.qtbot.waitUntil(lambda: bar.isVisible() and bar.maximum() == 0)
    user.press("Cancel", within=user.window.statusBar())
    assert user.window.files.open_action.isEnabled() and not bar.isVisible()
    gate.set()


_FAULT_IN_PAINTING = """
import os
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QWidget
from app import start
from app.log import log_path
from widgets.dialogs.fault import FaultDialog

class Faulty(QWidget):
    def paintEvent(self, event):
        [][0]

def leave_once_told(window):
    if window.findChild(FaultDialog):
        print(log_path().read_text(), flush=True)
        os._exit(0)

def spoil(window):
    QTimer.singleShot(0, lambda: Faulty(window).grab())
    QTimer(window, interval=10, timeout=lambda: leave_once_told(window)).start()

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.getcwd())
start.warm_up = spoil
start.start_window(None)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="other systems would log in the user's folder")
def test_a_fault_in_painting_is_told_and_does_not_crash(tmp_path):
    ended = started_apart(_FAULT_IN_PAINTING, tmp_path)
    assert ended.returncode == 0 and "IndexError" in ended.stdout and "Guard" not in ended.stdout
