"""Keeps one plot panel showing what it should: builds the plot on a worker, restyles it, and applies its edits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QToolTip

from app.session import Session
from core.analysis.result import Result
from core.data.dataset import Dataset
from core.errors import UserError, message_for
from core.plots.styled import styled
from core.project import edits
from core.project.document import Edit
from core.results.findings import PlotOffer
from core.results.look import PlotLook
from core.results.plot import Handle, PlotSpec
from core.task import Task
from widgets.basics import tooltip
from widgets.plots.panel import PlotPanel

_MOST_HOVER_VALUES = 8


class PlotView:
    def __init__(self, session: Session, panel: PlotPanel, lane: str) -> None:
        self._session, self.panel, self._lane = session, panel, lane
        # What it shows, or is about to.
        self.offer: PlotOffer | None = None
        # Set while that is no part of the analysis in view, but a preview of these columns.
        self.previewed: tuple[str, ...] = ()
        self._look = PlotLook()
        self._plain: PlotSpec | None = None
        self._dragged: dict[str, Any] | None = None
        panel.canvas_made.connect(self._connect_canvas)

    def _connect_canvas(self) -> None:
        canvas = self.panel.canvas
        canvas.row_hovered.connect(self._describe_row)
        canvas.look_edited.connect(self.restyle)
        canvas.handle_dragged.connect(self._drag)
        canvas.dial_turned.connect(self._set)
        canvas.plot_wanted.connect(self.panel.plot_wanted)
        canvas.theme_changed.connect(self._recolour)

    def _recolour(self) -> None:
        if (plain := self._plain) and not self._session.runner.is_busy(self._lane):
            self._build(lambda _: plain, True)

    def show(self, offer: PlotOffer, previewed: tuple[str, ...] = ()) -> None:
        entry, project = self._session.entry, self._session.project
        look = project.look_of(entry, offer.key) if entry and not previewed else project.style
        if offer is self.offer and look == self._look:
            return
        plain = self._plain if offer is self.offer else None
        same_axes = all(_scaling(look, side) == _scaling(self._look, side) for side in (0, 1))
        self.offer, self.previewed, self._look, self._plain = offer, previewed, look, plain
        self.panel.veil.set_drawn(True)
        self._build((lambda _: plain) if plain else offer.build, plain is not None and same_axes)

    def wait(self) -> None:
        """What it shows is out of date."""
        self._stop()
        self.panel.veil.set_drawn(True)

    def say(self, message: str) -> None:
        self._stop()
        self.panel.show_message(message)

    def _stop(self) -> None:
        self._session.runner.cancel(self._lane)
        self.offer, self._plain, self.previewed = None, None, ()

    def _build(self, build: Callable[[Task], PlotSpec], keep_zoom: bool) -> None:
        look = self._look

        def built(specs: tuple[PlotSpec, PlotSpec]) -> Iterator[None]:
            self._plain = specs[0]
            yield from self.panel.showing(specs[1], look.on(specs[0]), keep_zoom)

        work = partial(_built, build, look, self._session.analysis_data)
        self._session.runner.submit(self._lane, work, built, lambda error: self.panel.show_message(message_for(error)))

    def restyling(self, look: PlotLook) -> Edit:
        if self.offer is None or self.previewed:
            return edits.together()
        key, look = self.offer.key, self._session.project.style if look == PlotLook() else look
        return edits.change_entry(
            self._session.entry_id or "", lambda entry: replace(entry, looks={**entry.looks, key: look})
        )

    def restyle(self, label: str, look: PlotLook) -> None:
        if look != self.panel.canvas.figure.look:
            self._session.apply(label, self.restyling(look))

    def _drag(self, handle: Handle, value: Any, done: bool) -> None:
        """The plot follows the handle, but the project changes only once, when it is let go."""
        entry, offer, changes = self._session.entry, self.offer, {handle.option: value}
        if entry is None or offer is None or self.previewed:
            return
        if done:
            self._dragged = None
            self._build(offer.build, False)  # In case the edit changes nothing.
            self._set(handle.option, value)
        elif changes != self._dragged:
            self._dragged = changes
            result = self._session.result_of(replace(entry, options=entry.options.changed(**changes)))
            self._build(partial(_plot_in, result, offer), True)

    def _set(self, option: str, value: Any) -> None:
        entry = self._session.entry
        field = next((each.field for each in entry.options.form() if each.attribute == option), None) if entry else None
        if entry and field:
            self._session.apply(f"Change {field.label}", edits.set_options(entry.id, **{option: value}))

    def _describe_row(self, at: QPoint, row_id: int) -> None:
        data, entry = self._session.analysis_data, self._session.entry
        if (row := int(data.rows_of([row_id])[0])) >= 0:
            used = self.previewed or (entry.options.columns_used() if entry else ())
            names = [name for name in used[:_MOST_HOVER_VALUES] if name in data]
            heading = f"Row {data.row_name(row)}{', excluded' if data.excluded[row] else ''}"
            QToolTip.showText(at, tooltip("\n".join([heading, *(f"{n}: {data[n].cell(row)}" for n in names)])))


def _scaling(look: PlotLook, side: int) -> tuple[object, ...]:
    return look.axis(side).low, look.axis(side).high, look.axis(side).log


def _plot_in(result: Callable[[Task], Result], like: PlotOffer, task: Task) -> PlotSpec:
    try:
        return next((offer for offer in result(task).plots if offer.key == like.key), like).build(task)
    except UserError:  # The handle must stay in sight, to be dragged back.
        return like.build(task)


def _built(build: Callable[[Task], PlotSpec], look: PlotLook, data: Dataset, task: Task) -> tuple[PlotSpec, PlotSpec]:
    plain = build(task)
    spec = styled(plain, look, data)
    _ = spec.ranges  # A pass over every point, which the window's thread should be spared.
    return plain, spec
