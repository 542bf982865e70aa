"""Makes Python and Qt safe beside workers, and keeps those from holding up the window."""

import gc
import sys

from PySide6 import QtCore, QtGui, QtSvg, QtWidgets

from app.runner import CHORES, workers

_COLLECT_MS = 500
# Windows waits in whole milliseconds, rounding down, so that with less a thread that wants the GIL would spin.
_SWITCH_SECONDS = 0.0011 if sys.platform == "win32" else 0.00005
_MOST_WALKED, _OLDEST = 20_000, 2


def ready_qt_for_threads() -> None:
    """PySide sets these up on first use. Two threads that get there together corrupt memory, or hang."""
    for module in (QtCore, QtGui, QtSvg, QtWidgets):
        for name in dir(module):
            getattr(module, name)
    # Its first check for a file's path imports a module, under a lock that others wait for without yielding the GIL.
    QtGui.QImage(QtCore.QSize(), QtGui.QImage.Format.Format_ARGB32)


def favour_the_window(app: QtWidgets.QApplication) -> None:
    # A repaint needs the GIL hundreds of times, and beside a worker that is running Python it waits this long for each.
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Left to itself, the cycle collector could run on a worker and destroy Qt objects there.
    gc.disable()
    collector = QtCore.QTimer(app, interval=_COLLECT_MS)
    collector.timeout.connect(_collect_cycles)
    collector.start()


def _collect_cycles() -> None:
    counts, limits = gc.get_count(), gc.get_threshold()
    # A reader's objects, one for each cell, go when it ends. Walking them meanwhile would hold up the window.
    if counts[0] > _MOST_WALKED and workers(CHORES):
        return
    # The oldest generation takes longest, and so waits until nothing is running.
    generations = range(_OLDEST if workers() else _OLDEST + 1)
    if due := [each for each in generations if counts[each] > limits[each]]:
        gc.collect(due[-1])
