"""A small window beside a plot, for its titles, ranges, scales, colours and text. Each change shows at once."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QMenu, QWidget

from core.data.column import date_text
from core.plots.styled import can_be_rescaled
from core.plots.ticks import clock_text
from core.results.look import LARGEST_FONT, SMALLEST_FONT, PlotLook
from core.results.plot import Axis
from widgets.basics import Combo, Dialog, Text, add_item, column, line_edit, menu_button, push_button, row, unwrapped
from widgets.builder.editors.plain import explain_beside, typed_number
from widgets.plots.panel import PlotPanel

_LEGENDS = {"auto": "Where there is room", "top": "Above", "right": "On the right", "none": "None"}
_FONT_SIZES = (None, *range(SMALLEST_FONT, LARGEST_FONT + 1))


def _read(axis: Axis, text: str) -> float | None:
    if axis.clock and ":" in text:
        amounts = [typed_number(part) for part in text.split(":")]
        if None in amounts or len(amounts) > 3:
            return None
        return sum(n * 60 ** (2 - i) for i, n in enumerate(amounts) if n)
    if not axis.dates:
        return typed_number(text)
    try:
        return (datetime.fromisoformat(text.strip()).replace(tzinfo=None) - datetime(1970, 1, 1)) / timedelta(days=1)
    except ValueError:
        return None


def _written(axis: Axis, value: float | None) -> str:
    if value is None:
        return ""
    return date_text(value) if axis.dates else clock_text(value) if axis.clock and value >= 0 else f"{value:.10g}"


def _swatch(colour: QColor) -> QIcon:
    square = QPixmap(14, 14)
    square.fill(colour)
    return QIcon(square)


class LookEditor(Dialog):
    def __init__(self, parent: QWidget, panel: PlotPanel) -> None:
        super().__init__(parent, "Edit the Plot")
        self._panel, self._canvas = panel, panel.canvas
        self.lines: dict[str, QLineEdit] = {}
        self.logs = [QCheckBox("Log scale"), QCheckBox("Log scale")]
        self.legend, self.font_size, self.grid = Combo("Legend"), Combo("Font size"), QCheckBox("Grid lines")
        self.patterns = QCheckBox("Shapes and patterns for groups")
        self.colours = menu_button("Change a colour", "palette", self._fill_colours)
        title = self._line("Title", lambda text: self._look.changed(title=text))
        legend_title = self._line("Legend title", lambda text: self._look.changed(legend_title=text))
        axes = [
            [
                Text(f"{name} axis", bold=True),
                self._line(f"{name} label", partial(self._labelled, side)),
                self._line(f"{name} from", partial(self._limited, side, "low"), "Automatic"),
                self._line(f"{name} to", partial(self._limited, side, "high"), "Automatic"),
                self._line(f"{name} reference lines", partial(self._ruled, side), "Such as 10; 20"),
                self.logs[side],
            ]
            for side, name in enumerate("XY")
        ]
        table = QGridLayout()
        rows: list[tuple[str, tuple[QWidget, ...]]] = [
            ("Title", (title,)),
            *zip(("", "Label", "From", "To", "Reference lines", ""), zip(*axes, strict=True), strict=True),
            ("Legend", (self.legend,)),
            ("Legend title", (legend_title,)),
            ("Font size", (self.font_size,)),
            ("", (self.grid, self.colours)),
            ("", (self.patterns,)),
        ]
        for line, (name, widgets) in enumerate(rows):
            table.addWidget(unwrapped(name), line, 0)
            for place, widget in enumerate(widgets):
                table.addWidget(widget, line, place + 1, 1, 2 // len(widgets))
        reset = partial(self._edit, "Reset the Plot", PlotLook())
        buttons = push_button("Reset", reset), push_button("Close", self.close)
        for button in buttons:
            button.setAutoDefault(False)
        self.setLayout(column(table, row(buttons[0], None, buttons[1]), margins=12, spacing=10))
        for side, box in enumerate(self.logs):
            box.setAccessibleName(f"{'XY'[side]} log scale")
            box.clicked.connect(lambda on, side=side: self._edit("Change a Scale", self._look.with_axis(side, log=on)))
        self.legend.activated.connect(lambda i: self._change("Move the Legend", legend=[*_LEGENDS][i]))
        self.font_size.activated.connect(lambda i: self._change("Change Font Size", font_size=_FONT_SIZES[i]))
        self.grid.clicked.connect(lambda on: self._change("Change Grid Lines", grid=on))
        self.patterns.clicked.connect(lambda on: self._change("Change Patterns", patterns=on))
        panel.shown.connect(self._refresh)
        self._refresh()

    def _line(self, name: str, read: Callable[[str], PlotLook | str], placeholder: str = "") -> QLineEdit:
        """`read` gives the look that the text asks for, or what is wrong with it."""

        def typed(line: QLineEdit) -> None:
            line.setModified(False)
            if isinstance(answer := read(line.text().strip()), str):
                explain_beside(line, answer)
                self._refresh()
            else:
                self._edit("Edit the Plot", answer)

        self.lines[name] = line_edit(name, placeholder, typed)
        return self.lines[name]

    def _axis(self, side: int) -> Axis:
        return self._canvas.spec.y if side else self._canvas.spec.x

    def _example(self, side: int) -> str:
        axis = self._axis(side)
        return "a date such as 2024-03-31" if axis.dates else "a time such as 1:30:00" if axis.clock else "a number"

    def _labelled(self, side: int, text: str) -> PlotLook:
        return self._look.with_axis(side, label=text)

    def _limited(self, side: int, end: str, text: str) -> PlotLook | str:
        value, (low, high) = _read(self._axis(side), text), self._canvas.spec.ranges[side]
        if text and value is None:
            return f"Type {self._example(side)}, or nothing."
        if value is not None and (value >= high if end == "low" else value <= low):
            return "“From” must be less than “To”. Change the other one first."
        if value is not None and value <= 0 and self._axis(side).log:
            return "A log scale takes only numbers above zero."
        return self._look.with_axis(side, **{end: value})

    def _ruled(self, side: int, text: str) -> PlotLook | str:
        values = tuple(_read(self._axis(side), part) for part in text.split(";") if part.strip())
        if None in values:
            return f"Type {self._example(side)} for each line, with semicolons between them."
        return self._look.with_axis(side, lines=values)

    def _change(self, label: str, **changes: object) -> None:
        self._edit(label, self._look.changed(**changes))

    def _edit(self, label: str, look: PlotLook) -> None:
        # Kept here too, since the next edit may come before the plot is redrawn.
        self._look: PlotLook = look
        self._canvas.look_edited.emit(label, look)

    def _fill_colours(self, menu: QMenu) -> None:
        from widgets.plots.in_place import choose_colour  # Here, so that the first window does not wait for pyqtgraph.

        figure = self._canvas.figure
        groups: list[tuple[int | None, str]] = list(enumerate(figure.spec.legend))
        for group, name in groups or [(None, "The marks")]:
            choose = partial(choose_colour, self, figure, group, self._edit)
            add_item(menu, name, choose, _swatch(figure.style.colour(group)))

    def _refresh(self) -> None:
        if not self._panel.has_plot or self._panel.keep.isVisible():
            self.close()
            return
        spec, look = self._canvas.spec, self._canvas.figure.look
        self._look = look
        texts = {"Title": spec.title, "Legend title": spec.legend_title}
        for side, name in enumerate("XY"):
            axis, own, free = self._axis(side), look.axis(side), can_be_rescaled(spec, side)
            numbers = {
                f"{name} from": _written(axis, own.low),
                f"{name} to": _written(axis, own.high),
                f"{name} reference lines": "; ".join(_written(axis, value) for value in own.lines),
            }
            for key in numbers:
                self.lines[key].setEnabled(free)
            texts |= {f"{name} label": axis.label, **numbers}
            self.logs[side].setEnabled(free and not axis.dates and not axis.clock)
            self.logs[side].setChecked(axis.log)
        for key, text in texts.items():
            if not self.lines[key].isModified() and self.lines[key].text() != text:
                self.lines[key].setText(text)
                self.lines[key].setCursorPosition(0)
        self.lines["Legend title"].setEnabled(bool(spec.legend))
        self.colours.setEnabled(spec.scale is None)
        self.legend.offer(list(_LEGENDS.values()), list(_LEGENDS).index(look.legend))
        sizes = [f"{size} pt" if size else "As the window" for size in _FONT_SIZES]
        self.font_size.offer(sizes, _FONT_SIZES.index(look.font_size))
        self.grid.setChecked(look.grid)
        self.patterns.setChecked(look.patterns)
        self.patterns.setEnabled(len(spec.legend) > 1)
