"""The editor for a share: a slider beside the typed number."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QBoxLayout, QSlider

from core.options.glm_fields import ShareField
from widgets.basics import named, row
from widgets.builder.editors.plain import NumberEditor


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the form must not change a setting."""
        event.ignore()


class ShareEditor(NumberEditor):
    field_type = ShareField

    def build(self) -> None:
        super().build()
        self.slider = named(_Slider(Qt.Orientation.Horizontal), self.field.label)
        self.slider.setRange(1, 99)
        self.slider.setTracking(False)  # So that one drag is one step of Undo.
        self.slider.sliderMoved.connect(lambda percent: self.line.setText(f"{percent}%"))
        self.slider.valueChanged.connect(lambda percent: self.propose(percent / 100))
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.removeWidget(self.line)
        layout.setDirection(QBoxLayout.Direction.TopToBottom)
        layout.addLayout(row(self.slider, self.line))

    def refresh(self) -> None:
        super().refresh()
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(100 * self.value))
