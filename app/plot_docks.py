"""The plot panels. They belong to the window, not to an analysis, so they do not pile up."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow

from app.plot_view import PlotView
from app.session import Session
from core.results.findings import PlotOffer
from widgets.dock import Dock
from widgets.plots.panel import PlotPanel
from widgets.results.state import Status
from widgets.selection import RowSelection

MOST_PANELS = 6
_PREVIEW_HINT = "\nTo see a column now, click its heading in the data."


class PlotDock(PlotView):
    def __init__(self, session: Session, panel: PlotPanel, place: int, window: QMainWindow) -> None:
        super().__init__(session, panel, f"plot{place}")
        self.place = place
        self.dock = Dock(f"Plot {place + 1}", f"plot{place}", panel, window, Qt.DockWidgetArea.RightDockWidgetArea)


class PlotDocks(QObject):
    # Carries a new PlotView.
    view_added = Signal(object)

    def __init__(self, window: QMainWindow, session: Session, selection: RowSelection) -> None:
        super().__init__(window)
        self._window, self._session, self._selection = window, session, selection
        self.docks: list[PlotDock] = []
        # What a plot's menu offers for the selected rows.
        self.row_actions: list[QAction] = []
        # Sits above the results.
        self.large = PlotView(session, PlotPanel(selection, large=True), "large plot")
        self.large.panel.hide()
        self.large.panel.put_back.clicked.connect(lambda: self._enlarge(None))
        self.large.panel.chosen.connect(self._enlarge)
        self.large.panel.plot_wanted.connect(partial(self._open_from, self.large))
        # By analysis id, the key of the plot chosen for each panel, or "".
        self.choices: dict[str, list[str]] = {}
        # By analysis id, the key of the plot that the user has enlarged.
        self._enlarged: dict[str | None, str | None] = {}
        self._preview: tuple[PlotOffer, tuple[str, ...]] | None = None
        # Plots wait until the results are painted, so that their threads do not slow that down.
        self._soon = QTimer(self, singleShot=True, interval=1)
        self._soon.timeout.connect(self.refresh)
        session.result_changed.connect(self._soon.start)
        session.changed.connect(self._follow_change)

    def _follow_change(self) -> None:
        self.preview(None)
        # At once, or a plot that is about to go would first be laid out again for its new neighbours.
        if self._session.entry_id != self._session.state.entry_id:
            self._refresh_large(())

    @property
    def views(self) -> list[PlotView]:
        return [self.large, *self.docks]

    @property
    def showing(self) -> list[PlotView]:
        """Those with a plot in sight."""
        return [each for each in self.views if each.offer and each.panel.has_plot and each.panel.isVisible()]

    @property
    def busy(self) -> bool:
        return self._soon.isActive() or any(each.panel.has_plot and each.panel.canvas.rendering for each in self.views)

    def ensure(self, count: int) -> None:
        """Makes panels, closed, until there are this many."""
        for place in range(len(self.docks), min(count, MOST_PANELS)):
            each = PlotDock(self._session, PlotPanel(self._selection), place, self._window)
            each.dock.visibilityChanged.connect(self.refresh)
            each.panel.chosen.connect(partial(self._choose, place))
            each.panel.resize_wanted.connect(lambda each=each: self._enlarge(each.offer.key if each.offer else None))
            each.panel.plot_wanted.connect(partial(self._open_from, each))
            self.docks.append(each)
            self.view_added.emit(each)

    def open_another(self) -> None:
        if all(not each.dock.isHidden() for each in self.docks):
            self.ensure(len(self.docks) + 1)
        beside = [each.dock for each in self.docks if each.dock.isVisible() and not each.dock.isFloating()]
        if closed := next((each.dock for each in self.docks if each.dock.isHidden()), None):
            closed.show()
            if len(beside) > 1:
                self._window.tabifyDockWidget(beside[-1], closed)
            closed.raise_()

    def bring_up(self, key: str, sparing: PlotView | None = None) -> None:
        """Shows the plot with this key, in the panel that already has it or else the one that suits it."""
        result = self._session.state.result
        offer = next((offer for offer in (result.plots if result else ()) if offer.key == key), None)
        if offer is None or offer is self.large.offer:
            return
        if all(each.dock.isHidden() or each is sparing for each in self.docks):
            self.open_another()
        shown = [each for each in self.docks if not each.dock.isHidden() and each is not sparing]
        suits = min(shown, key=lambda each: (each.offer is not offer, abs(each.place - offer.panel)))
        suits.dock.raise_()
        self._choose(suits.place, key)

    def _open_from(self, view: PlotView, key: str) -> None:
        """In an analysis run for each group, a plot's key starts with its group's."""
        result, own = self._session.state.result, view.offer.key if view.offer else ""
        keys = [each.key for each in result.plots] if result else []
        if wanted := [each for each in keys if each.endswith(key) and own.startswith(each.removesuffix(key))]:
            self.bring_up(wanted[0], view)

    def preview(self, offer: PlotOffer | None, columns: tuple[str, ...] = ()) -> None:
        """Shows a plot of some columns in the first open panel, until the project changes or None is given."""
        self._preview = (offer, columns) if offer else None
        self._soon.start()

    def restore_choices(self, saved: Any) -> None:
        lists = saved.items() if isinstance(saved, Mapping) else ()
        self.choices = {entry: keys for entry, keys in lists if isinstance(keys, list) and len(keys) == MOST_PANELS}

    def refresh(self) -> None:
        state = self._session.state
        offers = state.result.plots if state.result else ()
        large = self._refresh_large(offers)
        offers = tuple(offer for offer in offers if offer is not large or not offer.large)
        chosen = self.choices.get(state.entry_id or "", [""] * MOST_PANELS)
        first = next((each for each in self.docks if not each.dock.isHidden()), None)
        taken = [large] if large else []
        for each in self.docks:
            offer = _pick(offers, chosen[each.place], each.place, taken)
            taken += [offer] if offer and not each.dock.isHidden() else []
            if self._preview and each is first:
                each.panel.show_offers((self._preview[0], *offers), self._preview[0], preview=True)
                each.show(*self._preview)
            elif state.stale:
                each.wait()
            else:
                each.panel.show_offers(offers, offer)
                if offer is None:
                    done = f"This analysis has no {'other ' if large or offers else ''}plot."
                    hint = _PREVIEW_HINT * (each is first and len(self._session.data) > 0)
                    each.say(done if state.status is Status.CURRENT else f"Plots appear here with the results.{hint}")
                elif not each.dock.isHidden():
                    each.show(offer)

    def _refresh_large(self, offers: tuple[PlotOffer, ...]) -> PlotOffer | None:
        state, panel = self._session.state, self.large.panel
        key = self._enlarged.get(state.entry_id)
        listed = [each for each in offers if each.large or each.key == key]
        offer = min(listed, key=lambda each: each.key != key, default=None)
        panel.setVisible(offer is not None)
        panel.show_offers(listed, offer)
        panel.put_back.setVisible(offer is not None and not offer.large)
        if offer is None:
            self.large.say("")
        elif state.stale:
            self.large.wait()
        else:
            self.large.show(offer)
        return offer

    def _enlarge(self, key: str | None) -> None:
        self._enlarged[self._session.entry_id] = key
        self.refresh()

    def _choose(self, place: int, key: str) -> None:
        if self._preview is None or key != self._preview[0].key:
            self._preview = None
            self.choices.setdefault(self._session.entry_id or "", [""] * MOST_PANELS)[place] = key
            self.refresh()


def _pick(offers: tuple[PlotOffer, ...], key: str, place: int, taken: list[PlotOffer]) -> PlotOffer | None:
    """The user's choice if it is still on offer, else the analysis's own for this panel, else any not yet shown."""
    free = (offer for offer in offers if offer.key == key or offer not in taken)
    return min(free, key=lambda offer: (offer.key != key, offer.panel != place), default=None)
