"""Brings every unexpected error, from any thread, to one calm dialog."""

import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMainWindow

from app.log import about_this_program, log_path
from core.errors import FAULT, message_for
from widgets.dialogs.fault import FaultDialog
from widgets.dialogs.messages import Message, tell, withdraw

# A fault that comes back this soon after its dialog closed, as one in painting would, must not trap the user.
_QUIET_SECONDS = 10


class _Relay(logging.Handler):
    def __init__(self, relay: Callable[[str], object]) -> None:
        super().__init__(logging.ERROR)
        self._relay = relay

    def emit(self, record: logging.LogRecord) -> None:
        self._relay(self.format(record))


class Faults(QObject):
    """It listens to the log, so it also hears of the faults that `message_for` has put into words elsewhere."""

    _logged = Signal(str)
    _refused = Signal(str)

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._seen_at: dict[str, float] = {}
        self._logged.connect(self._show_fault, Qt.ConnectionType.QueuedConnection)
        self._refused.connect(self._show_refusal, Qt.ConnectionType.QueuedConnection)

    def watch(self) -> None:
        logging.getLogger("plainfit").addHandler(_Relay(self._logged.emit))
        sys.excepthook = lambda _kind, error, _trace: self._uncaught(error)
        threading.excepthook = lambda failure: self._uncaught(failure.exc_value or failure.exc_type())

    def _uncaught(self, error: BaseException) -> None:
        if (message := message_for(error)) != FAULT:
            self._refused.emit(message)
        # Python keeps the last traceback. PySide would take what Qt lent to its frames for whatever next lies there.
        traceback.clear_frames(error.__traceback__)

    def _show_refusal(self, message: str) -> None:
        if not isinstance(modal := QApplication.activeModalWidget(), Message):
            tell(modal or self._window, "That did not work.", message)

    def _show_fault(self, trace: str) -> None:
        if any(dialog.isVisible() for dialog in self._window.findChildren(FaultDialog)):
            withdraw(FAULT)
        elif time.monotonic() - self._seen_at.get(trace, -_QUIET_SECONDS) < _QUIET_SECONDS:
            self._see(trace)
            self._window.statusBar().showMessage("The same fault happened again.", 4000)
        else:
            withdraw(FAULT)
            parent = QApplication.activeModalWidget() or self._window
            dialog = FaultDialog(parent, f"{about_this_program()}\nLog: {log_path()}\n\n{trace}", log_path())
            dialog.finished.connect(lambda _: self._see(trace))
            dialog.open()

    def _see(self, trace: str) -> None:
        self._seen_at[trace] = time.monotonic()
