"""A line saying what is being worked on, with its progress and a way to stop it."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from widgets.basics import push_button, row, unwrapped

_STEPS = 1000
# Work that ends sooner than this is not worth announcing.
_PATIENCE_MS = 150
# Work that reports nothing for this long gets a bar that moves by itself, lest it look stuck.
_SILENCE_MS = 1000


class ProgressStrip(QWidget):
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._label = unwrapped(role="muted")
        self._bar = QProgressBar(textVisible=False, maximum=_STEPS)
        self._bar.setMinimumWidth(120)
        self.cancel_button = push_button("Cancel", self.cancelled.emit)
        self.setLayout(row(self._label, self._bar, self.cancel_button, margins=(12, 4, 12, 4), spacing=10))
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self.show)
        self._silence = QTimer(self, singleShot=True, interval=_SILENCE_MS)
        self._silence.timeout.connect(lambda: self._bar.setMaximum(0))
        self.hide()

    def start(self, doing: str) -> None:
        self._label.setText(doing)
        self._bar.setAccessibleName(doing)
        self.advance(0)
        if self.isHidden() and not self._patience.isActive():
            self._patience.start()

    def advance(self, fraction: float) -> None:
        self._bar.setMaximum(_STEPS)
        self._bar.setValue(round(fraction * _STEPS))
        self._silence.start()

    def stop(self) -> None:
        self._patience.stop()
        self._silence.stop()
        self.hide()
