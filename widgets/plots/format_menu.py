"""The menu that restyles whatever lies at a point of a plot."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QMenu

from core.plots.group_marks import MOST_JOINED, MOST_SWARMED, grouped_points
from core.results.look import MOST_REMARKS, SYMBOLS, PlotLook, Remark
from core.results.plot import Points
from widgets.basics import add_item, button_text
from widgets.builder.editors.plain import typed_number
from widgets.plots.canvas import PlotCanvas
from widgets.plots.in_place import LineInPlace, choose_colour
from widgets.plots.picking import key_at, rows_at

_MULTIPLES = {0.5: "Half", 0.75: "Smaller", 1: "Usual", 1.5: "Larger", 2: "Double"}
_SIZES = (6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 24)
_USUAL_FONTS = ("Arial", "Helvetica", "Times New Roman")
_BARS = {None: "As the Analysis Has Them", "sd": "SD", "se": "SE", "ci": "95% CI", "none": "None"}
_BRACKETS = {None: "As the Analysis Has Them", "p": "With p", "stars": "With Stars", "none": "None"}
_ASIDE = 45


def font_choices() -> dict[str, str]:
    others = (each for each in QFontDatabase.families() if not QFontDatabase.isPrivateFamily(each))
    return {"": "As the Window"} | {each: each for each in (*_USUAL_FONTS, *others)}


class FormatMenu:
    def __init__(self, canvas: PlotCanvas, at: QPointF, units: Sequence[str]) -> None:
        """`units` are the columns by which points could be joined."""
        self._canvas, self._at, self._units = canvas, at, units
        self._figure, self._look, self._spec = canvas.figure, canvas.figure.look, canvas.spec
        self._frame = self._figure.panel_near(at).frame

    def fill(self, menu: QMenu) -> None:
        self._marks(menu.addMenu("Marks"))
        self._axes(menu.addMenu("Axes"))
        text = menu.addMenu("Text")
        self._choice(text, "Font", "font", font_choices())
        self._choice(text, "Size", "font_size", {None: "As the Window"} | {size: f"{size} pt" for size in _SIZES})
        self._choice(
            text, "Colour", "inks", {"usual": "As the Window", "black": "Black on White", "grey": "All in Grey"}
        )
        self._groups(menu)
        self._remarks(menu)

    def _edit(self, label: str, look: PlotLook) -> None:
        self._canvas.look_edited.emit(label, look)

    def _offer(
        self, menu: QMenu, title: str, choices: Mapping[Any, str], now: Any, made: Callable[[Any], PlotLook]
    ) -> None:
        own = QMenu(title, menu)
        menu.addMenu(own)
        for value, text in choices.items():
            add_item(own, text, partial(self._edit, f"Change the Plot's {title}", made(value)), checked=value == now)

    def _choice(self, menu: QMenu, title: str, field: str, choices: Mapping[Any, str]) -> None:
        self._offer(
            menu, title, choices, getattr(self._look, field), lambda value: self._look.changed(**{field: value})
        )

    def _group_here(self) -> int | None:
        if (key := key_at(self._figure, self._at)) and key.kind == "colour":
            return key.index
        rows = rows_at(self._figure, self._at)[:1]
        owners = (
            g
            for g in range(len(self._spec.legend))
            for mark in self._figure.marks
            if np.isin(rows, mark.rows_of(g, False)).any()
        )
        return next(owners, None)

    def _marks(self, menu: QMenu) -> None:
        look, legend, here = self._look, self._spec.legend, self._group_here()
        has_points = any(isinstance(each, Points) for each in self._spec.all_layers) and not self._spec.shape_legend
        for group in [here] if here is not None or not legend else range(len(legend)):
            name = "" if group is None else legend[group]
            of = f" of {name}" * bool(name)
            if self._spec.scale is None:
                add_item(menu, f"Colour{of}…", partial(choose_colour, self._canvas, self._figure, group, self._edit))
            if has_points:
                now = self._figure.style.shape(group)
                made = partial(lambda name, symbol: look.changed(symbols={**look.symbols, name: symbol}), name)
                self._offer(menu, button_text(f"Symbol{of}"), dict(enumerate(SYMBOLS)), now, made)
        self._choice(menu, "Point Size", "point_size", _MULTIPLES)
        self._choice(menu, "Line Width", "line_width", _MULTIPLES)

    def _axes(self, menu: QMenu) -> None:
        self._choice(menu, "Ticks", "ticks", {"outside": "Outside", "inside": "Inside", "none": "None"})
        for side, axis in enumerate((self._spec.x, self._spec.y)):
            if not (axis.categories or axis.dates or axis.clock or axis.log or self._spec.matrix):
                step = self._look.axis(side).step
                ask = partial(self._ask, f"{step:g}" if step else "", "Such as 10", partial(self._set_step, side))
                add_item(menu, f"Distance Between {'XY'[side]} Ticks…", ask)
        add_item(
            menu,
            "Grid Lines",
            partial(self._edit, "Change Grid Lines", self._look.changed(grid=not self._look.grid)),
            checked=self._look.grid,
        )

    def _ask(self, text: str, hint: str, typed: Callable[[str], object]) -> None:
        LineInPlace(self._canvas, QRectF(self._at, self._at), text, typed, 200).setPlaceholderText(hint)

    def _set_step(self, side: int, text: str) -> None:
        step = typed_number(text)
        self._edit("Change the Ticks", self._look.with_axis(side, step=step if step and 0 < step < np.inf else None))

    def _groups(self, menu: QMenu) -> None:
        first = (self._spec.panels or (self._spec,))[0]
        if not ((points := grouped_points(first)) or first.differences):
            return
        own, look = menu.addMenu("Groups"), self._look
        if first.differences:
            self._choice(own, "Brackets", "brackets", _BRACKETS)
        if points:
            self._choice(own, "Error Bars", "bars", _BARS)
            swarm = partial(self._edit, "Spread the Points", look.changed(swarm=not look.swarm))
            add_item(own, "Points Side by Side", swarm if len(points.x) <= MOST_SWARMED else None, checked=look.swarm)
        if points and len(points.x) <= MOST_JOINED:
            same_row = {"": "The Same Row"} if len(np.unique(points.rows)) < len(points.rows) else {}
            self._choice(
                own, "Join Points Of", "join", {None: "None", **same_row, **{name: name for name in self._units}}
            )

    def _place(self, at: QPointF) -> tuple[float, float]:
        return self._frame.x.value_at(at.x()), self._frame.y.value_at(at.y())

    def _remarks(self, menu: QMenu) -> None:
        area, remarks, at = self._frame.area, self._look.remarks, self._at
        if self._spec.panels or not area.contains(at):
            return

        def put(label: str, *new: Remark, but: Remark | None = None) -> None:
            self._edit(label, self._look.changed(remarks=(*(each for each in remarks if each is not but), *new)))

        inwards = at + QPointF(
            _ASIDE if at.x() < area.center().x() else -_ASIDE, _ASIDE if at.y() < area.top() + 2 * _ASIDE else -_ASIDE
        )
        if len(remarks) < MOST_REMARKS:
            here, arrow = self._place(at), Remark(at=self._place(inwards), points_to=self._place(at))
            add_item(
                menu,
                "Add Text Here…",
                partial(self._ask, "", "Text", lambda text: put("Add Text", Remark(text=text, at=here))),
            )
            add_item(menu, "Add an Arrow to Here", partial(put, "Add an Arrow", arrow))
        if remarks:
            near = min(remarks, key=lambda each: (self._frame.point(*each.at) - at).manhattanLength())
            own = menu.addMenu(button_text(f"“{near.text}”" if near.text else "The Nearest Arrow", 30))
            add_item(
                own,
                "Change Its Text…",
                partial(
                    self._ask, near.text, "Text", lambda text: put("Change Text", replace(near, text=text), but=near)
                ),
            )
            add_item(own, "Move It Here", partial(put, "Move Text", replace(near, at=self._place(at)), but=near))
            add_item(
                own, "Point It Here", partial(put, "Move an Arrow", replace(near, points_to=self._place(at)), but=near)
            )
            add_item(own, "Remove It", partial(put, "Remove Text", but=near))
