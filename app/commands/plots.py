"""Restyling, copying and exporting plots, and previewing the columns selected in the table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMenu

from app.picture_output import PictureOutput
from app.plot_view import PlotView
from app.workspace import Workspace
from core.data.column import Kind
from core.errors import message_for
from core.plots.preview import preview_recipe
from core.project import edits
from core.project.project import Entry
from core.project.recipe import entry_from_recipe
from core.results.findings import PlotOffer
from core.results.plot import PlotSpec
from core.task import Task
from widgets.basics import add_item, pop_up
from widgets.icons import icon
from widgets.plots.export import MM_AN_INCH, PIXELS_AN_INCH, Page, Picture, is_light, plot_image, render_plot
from widgets.plots.export_dialog import ExportDialog
from widgets.plots.look_editor import LookEditor
from widgets.plots.stage import Stage
from widgets.theme import LIGHT

_PREVIEW_LANE, _MOST_UNITS = "export preview", 40


class PlotCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, self._plots = space, space.session, space.plots
        self._last_export = ".png", Page()
        self.output = PictureOutput(space)
        # Each adds its items to a plot's own menu.
        self.more_for_a_plot: list[Callable[[PlotView, QMenu], object]] = []
        menus = space.menus
        self.menu = menu = QMenu("&Plot", space.window)
        space.window.menuBar().insertMenu(menus.view.menuAction(), menu)
        for text, do, keys, picture in (
            ("&Edit the Plot…", self.edit, "Ctrl+Shift+L", "paint-brush"),
            ("&Format the Plot…", self._format_by_key, None, ""),
            ("&Copy the Plot", self.copy, None, "copy"),
            ("E&xport the Plot…", self.export, "Ctrl+Shift+X", "export"),
            ("Show the &Whole Plot", lambda view: view.panel.canvas.reset_view(), None, "house"),
            ("Go to the &Next Plot", self._go_on_from, "Ctrl+4", ""),
        ):
            menus.add(menu, text, partial(self.with_current, do), keys, picture, lambda: self._session.is_open)
        self.stage = Stage(space.window, space.results.page, self._plots.large.panel, space.layout.builder)
        for view in self._plots.views:
            self._connect(view)
        self._plots.view_added.connect(self._connect)
        space.table.columns_selected.connect(self._preview)

    def _connect(self, view: PlotView) -> None:
        panel = view.panel
        panel.shown.connect(self._space.menus.refresh)
        panel.edit_wanted.connect(partial(self.edit, view))
        panel.export_wanted.connect(partial(self.export, view))
        panel.keep_wanted.connect(partial(self._keep, view))
        panel.canvas_made.connect(lambda: panel.canvas.copy_wanted.connect(partial(self.copy, view)))
        panel.canvas_made.connect(lambda: panel.canvas.menu_wanted.connect(partial(self._offer, view)))
        panel.canvas_made.connect(lambda: panel.canvas.format_wanted.connect(partial(self._format, view)))

    def with_current(self, do: Callable[[PlotView], object]) -> None:
        """The plot that has the focus, or else the first."""
        if views := self._plots.showing:
            do(max(views, key=lambda view: view.panel.canvas.hasFocus()))
        else:
            self._space.say("No plot is showing. Choose columns for an analysis, or open a plot panel from View.")

    def _go_on_from(self, current: PlotView) -> None:
        views = self._plots.showing
        canvas = views[(views.index(current) + current.panel.canvas.hasFocus()) % len(views)].panel.canvas
        canvas.activateWindow()
        canvas.setFocus()

    def _offer(self, view: PlotView, at: QPoint) -> None:
        def fill(menu: QMenu) -> None:
            menu.addActions([action for action in self._plots.row_actions if action.isEnabled()])
            menu.addSeparator()
            view.panel.fill_tools(menu)
            add_item(menu, "Show the Whole Plot", view.panel.canvas.reset_view, icon("house"))
            menu.addSeparator()
            self._fill_format(view, at, menu)
            add_item(menu, "Edit the Plot…", None if view.previewed else partial(self.edit, view), icon("paint-brush"))
            add_item(menu, "Copy the Plot", partial(self.copy, view), icon("copy"))
            add_item(menu, "Export the Plot…", partial(self.export, view), icon("export"))
            for each in self.more_for_a_plot:
                each(view, menu)

        pop_up(self._space.window, at, fill)

    def _format(self, view: PlotView, at: QPoint) -> None:
        pop_up(self._space.window, at, partial(self._fill_format, view, at))

    def _format_by_key(self, view: PlotView) -> None:
        self._format(view, view.panel.canvas.mapToGlobal(view.panel.canvas.rect().center()))

    def _fill_format(self, view: PlotView, at: QPoint, menu: QMenu) -> None:
        from widgets.plots.format_menu import FormatMenu  # Here, so that the first window does not wait for pyqtgraph.

        if not view.previewed:
            columns, canvas = self._session.analysis_data.columns, view.panel.canvas
            units = [each.name for each in columns[:_MOST_UNITS] if each.kind in (Kind.CATEGORY, Kind.NUMBER)]
            FormatMenu(canvas, QPointF(canvas.mapFromGlobal(at)), units).fill(menu)

    def edit(self, view: PlotView) -> None:
        if view.previewed:
            self._space.say("Keep this plot first, to edit it.")
            return
        for old in self._space.window.findChildren(LookEditor):
            old.close()
        editor, panel = LookEditor(self._space.window, view.panel), view.panel
        editor.adjustSize()
        # Beside the plot, on the side with more room.
        left, screen = panel.mapToGlobal(QPoint()), panel.screen().availableGeometry()
        on_left = left.x() - screen.left() > screen.right() - left.x() - panel.width()
        at_left = max(left.x() - editor.width() - 8, screen.left())
        at_right = min(left.x() + panel.width() + 8, screen.right() - editor.width())
        editor.move(at_left if on_left else at_right, min(left.y(), screen.bottom() - editor.height() - 40))
        editor.show()

    def copy(self, view: PlotView) -> None:
        """At the size that it has on the screen, on white."""
        canvas = view.panel.canvas
        width, height = (side * MM_AN_INCH / PIXELS_AN_INCH for side in (canvas.width(), canvas.height()))
        self._copy(replace(canvas.picture(), theme=LIGHT), Page(width, height))

    def _copy(self, picture: Picture, page: Page) -> None:
        def forms(_: Task) -> tuple[QImage, bytes]:
            return plot_image(picture, page), render_plot(picture, ".svg", page) if is_light(picture.spec) else b""

        self.output.copy_forms("plot", forms)

    def export(self, view: PlotView) -> None:
        runner, entry = self._space.runner, self._session.entry
        name = entry.title if entry and view.panel.chooser.isHidden() else view.panel.chooser.currentText()
        picture = view.panel.canvas.picture()
        dialog = ExportDialog(self._space.window, picture, self._last_export, partial(self._save, name), self._copy)

        def preview(picture: Picture, page: Page) -> None:
            runner.submit(_PREVIEW_LANE, lambda _: plot_image(picture, page), dialog.show_preview, message_for)

        dialog.preview_wanted.connect(preview)
        dialog.finished.connect(lambda _: runner.cancel(_PREVIEW_LANE))
        dialog.refresh()
        dialog.open()

    def _save(self, name: str, picture: Picture, suffix: str, page: Page) -> None:
        self._last_export = suffix, page
        self.output.save_as(self._space.window, "plot", name, suffix, lambda _: render_plot(picture, suffix, page))

    def _preview(self, names: list[str]) -> None:
        data = self._session.data
        if not names or not all(name in data for name in names):
            self._plots.preview(None)
            return
        entry = self._plot_of(names)
        result = self._session.result_of(entry)

        def build(task: Task) -> PlotSpec:
            return result(task).plots[0].build(task).without_handles()

        self._plots.preview(PlotOffer("preview", entry.title, build), tuple(names))

    def _keep(self, view: PlotView) -> None:
        self._session.apply("Add Plot", edits.add_entry(self._plot_of(view.previewed)))

    def _plot_of(self, names: Sequence[str]) -> Entry:
        return replace(entry_from_recipe(preview_recipe(self._session.data, names)), table=self._session.table_id)
