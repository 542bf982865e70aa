"""Asks for an exported plot's format, size and resolution, and shows how it will look."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLabel, QWidget

from widgets.basics import Combo, Dialog, Text, column, dialog_buttons, form, named, push_button, row
from widgets.plots.export import FORMATS, MM_AN_INCH, Page, Picture
from widgets.theme import LIGHT

_RESOLUTIONS = (96, 150, 300, 600, 1200)
_UNITS = {"mm": 1, "cm": 10, "inches": MM_AN_INCH}
_SMALLEST, _LARGEST = 30, 1200
_PREVIEW = QSize(460, 330)


class ExportDialog(Dialog):
    # Carries the picture and the page that the preview should show.
    preview_wanted = Signal(object, object)

    def __init__(
        self,
        parent: QWidget,
        picture: Picture,
        last: tuple[str, Page],
        save: Callable[[Picture, str, Page], object],
        copy: Callable[[Picture, Page], object],
    ) -> None:
        super().__init__(parent, "Export the Plot")
        self._picture, self._unit = picture, 1.0
        self.format, self.units, self.resolution = Combo("Format"), Combo("Units"), Combo("Resolution")
        self.format.offer(list(FORMATS.values()), list(FORMATS).index(last[0]))
        self.units.offer(list(_UNITS), 0)
        self.resolution.offer([f"{dpi} dots an inch" for dpi in _RESOLUTIONS], _RESOLUTIONS.index(last[1].dpi))
        self.resolution.setMinimumContentsLength(15)
        self.sides = QDoubleSpinBox(), QDoubleSpinBox()
        self._show_size(last[1])
        self.white = QCheckBox("On white, for paper", checked=True)  # type: ignore[call-overload]
        self._size, self._preview = Text(role="muted"), QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self._preview.setFixedSize(_PREVIEW)
        self._save = push_button("Save…", lambda: self._finish(lambda: save(self.picture, self.suffix, self.page)))
        self._copy = push_button("Copy", lambda: self._finish(lambda: copy(self.picture, self.page)))
        lines = form()
        names = ("Format", "Width", "Height", "Units", "Resolution")
        for name, widget in zip(names, (self.format, *self.sides, self.units, self.resolution), strict=True):
            lines.addRow(name, named(widget, name))
        buttons = dialog_buttons(self._save, push_button("Cancel", self.reject), self._copy)
        choices = column(lines, self.white, self._size, None)
        self.setLayout(column(row(choices, self._preview, spacing=16), buttons, margins=14, spacing=12))
        self._save.setDefault(True)
        self.white.setVisible(picture.theme is not LIGHT)
        self.units.activated.connect(lambda _: self._show_size(self.page))
        for changed in (*(side.valueChanged for side in self.sides), self.white.toggled):
            changed.connect(self.refresh)
        for combo in (self.format, self.resolution):
            combo.activated.connect(self.refresh)

    @property
    def picture(self) -> Picture:
        return replace(self._picture, theme=LIGHT) if self.white.isChecked() else self._picture

    @property
    def suffix(self) -> str:
        return list(FORMATS)[self.format.currentIndex()]

    @property
    def page(self) -> Page:
        width, height = (side.value() * self._unit for side in self.sides)
        return Page(width, height, _RESOLUTIONS[self.resolution.currentIndex()])

    def _show_size(self, page: Page) -> None:
        self._unit = _UNITS[self.units.currentText()]
        for side, length in zip(self.sides, (page.width, page.height), strict=True):
            side.setKeyboardTracking(False)
            side.setDecimals(0 if self._unit == 1 else 2)
            side.setRange(_SMALLEST / self._unit, _LARGEST / self._unit)
            side.setValue(length / self._unit)

    def refresh(self) -> None:
        page = self.page
        size = "{:,} × {:,} pixels.".format(*page.pixels) if self.suffix in (".png", ".tif") else "Sharp at any size."
        self._size.setText("That is too many pixels. Choose a smaller size or resolution." if page.too_large else size)
        for button in (self._save, self._copy):
            button.setEnabled(not page.too_large)
        fitting = min(_PREVIEW.width() / page.width, _PREVIEW.height() / page.height) * MM_AN_INCH
        self.preview_wanted.emit(self.picture, replace(page, dpi=int(fitting * self.devicePixelRatioF())))

    def show_preview(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self._preview.setPixmap(QPixmap.fromImage(image))

    def _finish(self, then: Callable[[], object]) -> None:
        for side in self.sides:
            side.interpretText()
        self.accept()
        then()
