"""Starts the window, and looks after the process while it is open."""

import gc
import importlib
import logging
import os
import sys
import threading
import time
from pathlib import Path

import threadpoolctl
from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from app.commands.desktop import Application
from app.crash_guard import guarded
from app.faults import Faults
from app.log import log_crashes, log_to_file
from app.runner import CHORES, workers
from app.settings import Settings
from app.threads import favour_the_window, ready_qt_for_threads
from app.window import MainWindow
from core.analysis import catalogue
from core.errors import message_for
from core.files import abandon_drafts
from core.late import late
from widgets.keyboard import Keyboard
from widgets.theme import apply_theme
from widgets.welcome import program_icon

_WARM_UP_MS = 20
_SAVE_CLEAN_UP_SECONDS = 0.5


def prepare_application(app: QApplication, settings: Settings) -> None:
    ready_qt_for_threads()
    app.setApplicationName("Plainfit")
    app.setWindowIcon(program_icon())
    app.setStyle("Fusion")
    # Qt's own file dialog would stop to search the desktop's icon theme on disk, and has icons that serve.
    QIcon.setThemeSearchPaths([":/icons"])
    Keyboard(app)
    apply_theme(app, settings.text("theme", "system"))
    app.styleHints().colorSchemeChanged.connect(lambda: apply_theme(app, settings.text("theme", "system")))
    favour_the_window(app)


def import_the_rest() -> None:
    """What the first window does without. Safe on another thread."""
    catalogue()
    importlib.import_module("pandas")  # Arrow imports it at its first conversion, on whichever thread that is.
    importlib.import_module("widgets.plots.canvas")
    # Matrix routines spin while they wait, which on every core would starve the window.
    threadpoolctl.threadpool_limits(max(1, (os.cpu_count() or 1) - 1), "blas")
    # Modules live for good, so the collector need never walk them again.
    gc.freeze()


def import_libraries() -> None:
    """Those that analyses ask for only as they run, so that the first to do so need not wait."""
    for name in ("scipy.stats", "statsmodels.stats.multitest", "sklearn.decomposition"):
        late(name)
    gc.freeze()


def warm_up(window: MainWindow) -> None:
    """While the welcome screen waits for a click, does what would make the first file's opening stutter."""

    def build_hidden_parts(_: None) -> None:
        for delay, build in enumerate(window.space.advance_work()):
            QTimer.singleShot(delay * _WARM_UP_MS, window, build)
        threading.Thread(target=import_libraries, name="libraries", daemon=True).start()

    window.space.runner.submit("imports", lambda _: import_the_rest(), build_hidden_parts, message_for)


@guarded
def start_window(file: Path | None) -> int:
    log_to_file()
    log_crashes()
    app, settings = Application(sys.argv[:1]), Settings()
    prepare_application(app, settings)
    window = MainWindow(settings)
    Faults(window).watch()
    window.show()
    app.processEvents()
    warm_up(window)
    if file:
        window.files.open(file)
    window.files.recovery.offer_any()
    status = app.exec()
    deadline = time.monotonic() + _SAVE_CLEAN_UP_SECONDS
    for thread in workers(CHORES):  # Windows cannot remove a draft until its writer has stopped.
        thread.join(deadline - time.monotonic())
    abandon_drafts()
    logging.shutdown()
    # An ordinary exit would unload libraries under abandoned work that is still running in them.
    os._exit(status)
