"""One plot, with its tools and a list for choosing which of the analysis's plots it is."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QMenu

from core.results.findings import PlotOffer
from core.results.look import PlotLook
from core.results.plot import PlotSpec
from widgets.basics import Combo, Text, add_item, column, framed, menu_button, one_line, push_button, row, tool_button
from widgets.icons import icon
from widgets.selection import RowSelection
from widgets.veil import Veil

if TYPE_CHECKING:
    from widgets.plots.canvas import PlotCanvas

_TOOLS = {
    "box": ("Select with a Box", "selection"),
    "lasso": ("Select with a Lasso", "scribble-loop"),
    "pan": ("Move the Plot", "hand"),
}
_HOW_TO = "Show the whole plot again. Scroll to zoom, drag with Alt to pan; click or drag to select rows."


class PlotPanel(QFrame):
    # Each carries a plot's key.
    chosen = Signal(str)
    plot_wanted = Signal(str)
    # A plot or a message has been put up.
    shown = Signal()
    edit_wanted = Signal()
    export_wanted = Signal()
    resize_wanted = Signal()
    keep_wanted = Signal()
    canvas_made = Signal()

    def __init__(self, selection: RowSelection, large: bool = False) -> None:
        """A `large` one has its caption beside the tools, and a list only when there is something to choose."""
        super().__init__()
        self.setProperty("role", "" if large else "card")
        self.setMinimumSize(240, 190)
        self._selection, self.has_plot = selection, False
        self._large, self._keys = large, list[str]()
        self.chooser = Combo("Plot to show")
        self.chooser.activated.connect(lambda place: self.chosen.emit(self._keys[place]))
        self.keep = push_button("Keep This Plot", self.keep_wanted.emit)
        self.keep.setToolTip("This previews the columns selected in the table. Keep it as an analysis.")
        self._tool = menu_button("", _TOOLS["box"][1], self.fill_tools, "What a drag does")
        self.resizer = tool_button("", "arrows-out-simple", self.resize_wanted.emit, "Enlarge")
        self.put_back = tool_button("", "x", None, "Put the plot back in its panel")
        self.put_back.hide()
        self._for_a_plot = (
            self._tool,
            tool_button("", "house", lambda: self.canvas.reset_view(), _HOW_TO),
            tool_button("", "paint-brush", self.edit_wanted.emit, "Edit the plot"),
            tool_button("", "export", self.export_wanted.emit, "Export or copy the plot"),
        )
        self._tools = framed("", row(*self._for_a_plot, self.resizer, self.put_back, spacing=0))
        self._message = Text(role="muted")
        self._message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._message.setMargin(16)
        self._caption = Text(role="muted", scale=0.85)
        self._caption.setContentsMargins(8, 0, 8, 0 if large else 4)
        self.bar = row(self.chooser, self.keep, self._tools, margins=(6, 2 if large else 6, 4, 0), spacing=2)
        self.bar.setStretch(0, 1)
        self._lines = lines = column(self._message, spacing=0, grows=self._message)
        if large:
            self.bar.insertWidget(1, self._caption, 1)
        else:
            lines.addWidget(self._caption)
        body = framed("page", lines)
        self.veil = Veil(body)
        self.setLayout(column(self.bar, body, margins=2, spacing=2))
        self.show_offers((), None)
        self.show_message("")

    @cached_property
    def canvas(self) -> "PlotCanvas":
        from widgets.plots.canvas import PlotCanvas  # Here, so that the first window does not wait for pyqtgraph.

        self.canvas = canvas = PlotCanvas(self._selection)
        canvas.hide()
        self._lines.insertWidget(0, canvas, 1)
        self.canvas_made.emit()
        return canvas

    def make_canvas(self) -> None:
        """Does ahead of time what would slow the first plot's showing."""
        self.canvas.ensurePolished()

    def fill_tools(self, menu: QMenu) -> None:
        for tool, (text, _) in _TOOLS.items():
            add_item(menu, text, partial(self._use, tool), checked=tool == self.canvas.tool)

    def _use(self, tool: str) -> None:
        self.canvas.tool = tool
        self._tool.setIcon(icon(_TOOLS[tool][1]))

    def show_offers(self, offers: Sequence[PlotOffer], current: PlotOffer | None, preview: bool = False) -> None:
        self._keys = [offer.key for offer in offers]
        self.chooser.offer([one_line(offer.title) for offer in offers], offers.index(current) if current else -1)
        self.chooser.setVisible(bool(offers) and not (self._large and len(offers) == 1 and offers[0].large))
        self.keep.setVisible(preview)
        self._tools.setVisible(current is not None and not preview)

    def show_message(self, text: str) -> None:
        self._message.setText(text)
        self._caption.setText("")
        self._show_plot(False)

    def showing(self, spec: PlotSpec, look: PlotLook, keep_zoom: bool = False) -> Iterator[None]:
        yield from self.canvas.showing(spec, look, keep_zoom)
        self.canvas.setAccessibleName(self.chooser.currentText())
        self._caption.setText(f"{spec.caption} {spec.advice}".strip())
        self._show_plot(True)

    def _show_plot(self, shown: bool) -> None:
        self.veil.set_drawn(False)
        self._message.setVisible(not shown)
        self._caption.setVisible(self._large or bool(self._caption.text()))
        for button in self._for_a_plot:
            button.setEnabled(shown)
        if shown != self.has_plot:
            self.has_plot = shown
            self.canvas.setVisible(shown)
        self.shown.emit()
