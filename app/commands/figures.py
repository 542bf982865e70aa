"""Figures made of several plots, and the style that every plot has."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtWidgets import QMenu

from app.commands.plots import PlotCommands
from app.plot_view import PlotView
from app.workspace import Workspace
from core.project import edits
from core.project.figure_plan import MOST_PANELS, FigurePlan, Panel
from core.results.look import STYLES, PlotLook
from widgets.basics import add_item, filled_on_show

if TYPE_CHECKING:
    from app.figure_view import FigureView

_KEPT = "plot style"


class FigureCommands:
    def __init__(self, space: Workspace, plots: PlotCommands) -> None:
        self._space, self._session, self._plots, menus = space, space.session, plots, space.menus
        self.view: FigureView | None = None
        plots.menu.addSeparator()
        styles = filled_on_show(plots.menu.addMenu("&Style for Every Plot"), self._fill_styles)
        menus.add(plots.menu, "New F&igure", self.new, "Ctrl+Shift+G", "squares-four", lambda: space.session.is_open)
        figures = filled_on_show(plots.menu.addMenu("&Open a Figure"), self._fill_figures)
        menus.enable(styles.menuAction(), lambda: space.session.is_open)
        menus.enable(figures.menuAction(), lambda: space.session.project.figures)
        plots.more_for_a_plot.append(self._fill_adding)

    def _unused(self) -> FigurePlan:
        taken = {each.name for each in self._session.project.figures}
        return FigurePlan(name=next(name for n in range(1, len(taken) + 2) if (name := f"Figure {n}") not in taken))

    def new(self) -> None:
        self._session.apply("New Figure", edits.put_figure(plan := self._unused()))
        self.open(plan.id)

    def open(self, figure_id: str) -> None:
        from app.figure_view import FigureView  # Here, so that the first window does not wait for pyqtgraph.

        self.view = self.view or FigureView(self._space, self._plots.output)
        self.view.show(figure_id)

    def _fill_figures(self, menu: QMenu) -> None:
        for each in self._session.project.figures:
            add_item(menu, each.name, partial(self.open, each.id))

    def _fill_adding(self, view: PlotView, menu: QMenu) -> None:
        if view.offer is None or view.previewed or (entry := self._session.entry) is None:
            return
        own, panel = menu.addMenu("Add to a Figure"), Panel(entry.id, view.offer.key)

        def add(plan: FigurePlan) -> None:
            self._session.apply("Add a Panel", edits.put_figure(plan.changed(panels=(*plan.panels, panel))))
            self.open(plan.id)

        for each in self._session.project.figures:
            add_item(own, each.name, partial(add, each) if len(each.panels) < MOST_PANELS else None)
        add_item(own, "A New Figure", partial(add, self._unused()))

    def _fill_styles(self, menu: QMenu) -> None:
        styles, showing = dict(STYLES), self._space.plots.showing
        with suppress(msgspec.DecodeError):
            styles["My Own"] = msgspec.json.decode(self._space.settings.text(_KEPT), type=PlotLook)
        for name, style in styles.items():
            add_item(menu, name, partial(self._apply, style), checked=style == self._session.project.style)
        menu.addSeparator()
        add_item(
            menu, "Save This Plot's Style as My Own", partial(self._plots.with_current, self._keep) if showing else None
        )

    def _apply(self, style: PlotLook) -> None:
        self._session.apply("Change the Style", edits.set_style(style))

    def _keep(self, view: PlotView) -> None:
        style = view.panel.canvas.figure.look.style
        self._space.settings.set_text(_KEPT, msgspec.json.encode(style).decode())
        self._apply(style)
        self._space.say("Every plot now has this style. It is offered in your other projects too.")
