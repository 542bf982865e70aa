"""What must be done on the window's thread, before any other starts, for Qt to be safe beside workers."""

from PySide6 import QtCore, QtGui, QtSvg, QtWidgets


def ready_qt_for_threads() -> None:
    """PySide sets these up on first use. Two threads that get there together corrupt memory, or hang."""
    for module in (QtCore, QtGui, QtSvg, QtWidgets):
        for name in dir(module):
            getattr(module, name)
    # Its first check for a file's path imports a module, under a lock that others wait for without yielding the GIL.
    QtGui.QImage(QtCore.QSize(), QtGui.QImage.Format.Format_ARGB32)
