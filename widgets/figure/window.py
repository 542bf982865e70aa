"""The window in which plots are put together into a figure."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QListWidget, QListWidgetItem, QSpinBox, QWidget

from core.project.figure_plan import LONGEST_SIDE, MOST_COLUMNS, MOST_PANELS, SHORTEST_SIDE, FigurePlan, Panel
from core.results.look import LARGEST_FONT, SMALLEST_FONT, STYLES
from widgets.basics import (
    Combo,
    Text,
    column,
    dialog_buttons,
    form,
    framed,
    one_line,
    push_button,
    row,
    search_box,
    tool_button,
    tooltip,
)
from widgets.figure.printing import cells_of
from widgets.plots.export import FORMATS, MM_AN_INCH, Page
from widgets.plots.format_menu import font_choices
from widgets.report.controls import Line, OrderedList
from widgets.theme import colours
from widgets.two_lines import TitledItems

_SIZE, _SIDE, _RIM = QSize(1240, 760), 260, 12
_NUMBERS = {
    "width": ("Width", SHORTEST_SIDE, LONGEST_SIDE, " mm"),
    "height": ("Height", SHORTEST_SIDE, LONGEST_SIDE, " mm"),
}
_NUMBERS |= {
    "columns": ("Columns", 1, MOST_COLUMNS, ""),
    "font_size": ("Font size", SMALLEST_FONT, LARGEST_FONT, " pt"),
}
_LETTERS = {"A": "A, B, C", "a": "a, b, c", "none": "None"}
_FLAGS = {"share_x": "Share the x axis", "share_y": "Share the y axis", "share_legend": "Share the legend"}
_DPIS = (300, 600, 1200)
_EMPTY = "Drag plots here, or double-click them in the list."


class Sheet(QWidget):
    """The figure as it will print."""

    # Carries the place of the panel that something was dropped on.
    dropped = Signal(int)
    resized = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setMinimumSize(280, 240)
        self.setAccessibleName("The figure")
        self.plan, self.image = FigurePlan(), QImage()

    @property
    def paper(self) -> QRectF:
        room = QSizeF(self.size()) - QSizeF(2 * _RIM, 2 * _RIM)
        box = QRectF()
        box.setSize(QSizeF(self.plan.width, self.plan.height).scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(QRectF(self.rect()).center())
        return box

    @property
    def dpi(self) -> int:
        return max(round(self.paper.width() * self.devicePixelRatioF() / self.plan.width * MM_AN_INCH), 10)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), QColor(colours().hover))
            painter.fillRect(self.paper, QColor("white"))
            if self.plan.panels:
                painter.drawImage(self.paper, self.image)
            else:
                painter.setPen(QColor("#5a6474"))
                painter.drawText(self.paper, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, _EMPTY)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat("application/x-qabstractitemmodeldatalist"))

    def dropEvent(self, event: QDropEvent) -> None:
        """Before the panel that it lands on, or after it if it lands on the right half."""
        at = (event.position() - self.paper.topLeft()) * (Page(self.plan.width).size.width() / self.paper.width())
        cells = cells_of(self.plan)
        self.dropped.emit(
            next((i + (at.x() > cell.center().x()) for i, cell in enumerate(cells) if cell.contains(at)), len(cells))
        )


class FigureWindow(QDialog):
    # Carries a label for Undo, and the new plan.
    edited = Signal(str, object)
    # Carries the format's suffix and the resolution.
    export_wanted = Signal(str, int)
    copy_wanted = Signal()
    delete_wanted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Figure")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.plan = FigurePlan()
        # Each plot on offer, with its own title and its analysis's.
        self._offered: list[tuple[Panel, str, str]] = []
        self.sheet, self.status = Sheet(), Text(role="muted")
        self.sheet.dropped.connect(self._add)
        self.format, self.resolution = Combo("Format"), Combo("Resolution")
        self.format.offer(list(FORMATS.values()), list(FORMATS).index(".pdf"))
        self.resolution.offer([f"{dpi} dots an inch" for dpi in _DPIS], 1)
        for combo in (self.format, self.resolution):
            combo.setMinimumContentsLength(14)
        self.export, self.copy = push_button("Export…", self._export), push_button("Copy", self.copy_wanted.emit)
        others = push_button("Close", self.reject), push_button("Delete Figure", self.delete_wanted.emit)
        for button in (self.export, self.copy, *others):
            button.setAutoDefault(False)
        bottom = row(
            others[1], self.status, self.format, self.resolution, self.copy, dialog_buttons(self.export, others[0])
        )
        bottom.setStretch(1, 1)
        middle = row(self._plots(), self.sheet, self._settings(), spacing=12)
        middle.setStretch(1, 1)
        self.setLayout(column(middle, bottom, margins=12, spacing=10))
        self.resize(_SIZE.boundedTo(self.screen().availableSize() - QSize(40, 70)))

    def _plots(self) -> QWidget:
        self.search, self.plots = search_box("Find a plot"), QListWidget()
        self.plots.setAccessibleName("Plots")
        self.plots.setProperty("role", "boxed")
        self.plots.setDragDropMode(QListWidget.DragDropMode.DragOnly)
        self.plots.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.plots.setItemDelegate(TitledItems(self.plots, bold=False))
        self.plots.doubleClicked.connect(lambda _: self._add(MOST_PANELS))
        self.search.textChanged.connect(self._filter)
        add = tool_button("Add to the Figure", "plus", lambda: self._add(MOST_PANELS), role="link")
        side = framed("", column(Text("Plots of the project", bold=True), self.search, self.plots, add))
        side.setFixedWidth(_SIDE)
        return side

    def _settings(self) -> QWidget:
        lines = form()
        self.name = QLineEdit()
        self.name.setAccessibleName("Name")
        self.name.editingFinished.connect(lambda: self._set("name", self.name.text().strip() or self.plan.name))
        lines.addRow("Name", self.name)
        self.numbers, self.combos = dict[str, QSpinBox](), {name: Combo(name) for name in ("Style", "Font", "Letters")}
        for field, (label, low, high, unit) in _NUMBERS.items():
            box = self.numbers[field] = QSpinBox(minimum=low, maximum=high, suffix=unit)
            box.setKeyboardTracking(False)
            box.setAccessibleName(label)
            box.valueChanged.connect(partial(self._set, field))
            lines.addRow(label, box)
        self._fonts = font_choices()
        for label, combo in self.combos.items():
            lines.addRow(label, combo)
        self.combos["Style"].activated.connect(lambda place: self._set("style", list(STYLES.values())[place]))
        self.combos["Font"].activated.connect(lambda place: self._set("font", list(self._fonts)[place]))
        self.combos["Letters"].activated.connect(lambda place: self._set("letters", list(_LETTERS)[place]))
        self.flags = {field: QCheckBox(label) for field, label in _FLAGS.items()}
        for field, flag in self.flags.items():
            flag.clicked.connect(lambda on, field=field: self._set(field, on))
        self.panels = OrderedList("Panels")
        self.panels.moved.connect(self._move)
        remove = tool_button(
            "Remove", "x", lambda: self._move(self.panels.currentRow(), None), "Remove this panel", "link"
        )
        side = framed(
            "",
            column(
                lines,
                *self.flags.values(),
                Text("Panels", bold=True),
                self.panels,
                row(remove, None, self.panels.arrows()),
            ),
        )
        side.setFixedWidth(_SIDE)
        return side

    def _set(self, field: str, value: Any) -> None:
        plan = self.plan
        changes = {"style": plan.style.changed(**{field: value})} if field in ("font", "font_size") else {field: value}
        self.edited.emit("Change the Figure", plan.changed(**changes))

    def _add(self, place: int) -> None:
        panels = self.plan.panels
        if len(panels) == MOST_PANELS:
            self.status.setText(f"A figure holds at most {MOST_PANELS} panels.")
        elif (chosen := self.plots.currentRow()) >= 0:
            self.edited.emit(
                "Add a Panel", self.plan.changed(panels=(*panels[:place], self._offered[chosen][0], *panels[place:]))
            )

    def _move(self, old: int, new: int | None) -> None:
        if 0 <= old < len(panels := list(self.plan.panels)):
            panel = panels.pop(old)
            panels[new or 0 : new or 0] = [panel] * (new is not None)
            self.edited.emit(
                "Remove a Panel" if new is None else "Move a Panel", self.plan.changed(panels=tuple(panels))
            )
            self.panels.setCurrentRow(min(old if new is None else new, len(panels) - 1))

    def _export(self) -> None:
        self.export_wanted.emit(list(FORMATS)[self.format.currentIndex()], _DPIS[self.resolution.currentIndex()])

    def _filter(self) -> None:
        wanted = self.search.text().casefold().split()
        for place, (_, *titles) in enumerate(self._offered):
            self.plots.setRowHidden(place, not all(each in " ".join(titles).casefold() for each in wanted))

    def show_offered(self, offered: Sequence[tuple[Panel, str, str]]) -> None:
        if list(offered) != self._offered:
            self._offered = list(offered)
            self.plots.clear()
            for _, *titles in offered:
                item = QListWidgetItem("\n".join(one_line(each, 120) for each in titles), self.plots)
                item.setToolTip(tooltip("\n".join(titles)))
                item.setSizeHint(QSize(10, 2 * self.fontMetrics().height() + 8))
            self._filter()
        self.show_plan(self.plan)

    def show_plan(self, plan: FigurePlan) -> None:
        self.plan = self.sheet.plan = plan
        self.name.setText(plan.name)
        for field, box in self.numbers.items():
            box.blockSignals(True)
            box.setValue(round(plan.style.font_size or 9 if field == "font_size" else getattr(plan, field)))
            box.blockSignals(False)
        self._fonts.setdefault(plan.style.font, plan.style.font)
        kinds = [each.changed(font=plan.style.font, font_size=plan.style.font_size) for each in STYLES.values()]
        self.combos["Style"].offer(list(STYLES), kinds.index(plan.style) if plan.style in kinds else -1)
        self.combos["Font"].offer(list(self._fonts.values()), list(self._fonts).index(plan.style.font))
        self.combos["Letters"].offer(list(_LETTERS.values()), list(_LETTERS).index(plan.letters))
        for field, flag in self.flags.items():
            flag.setChecked(getattr(plan, field))
        titles = {panel: title for panel, title, _ in self._offered}
        names = (
            f"{plan.letter(i)} {titles.get(each, each.plot or 'The first plot')}".strip()
            for i, each in enumerate(plan.panels)
        )
        self.panels.show_lines([Line(name, "chart-line") for name in names], self.panels.currentRow())
        for button in (self.export, self.copy):
            button.setEnabled(bool(plan.panels))
        self.sheet.update()
