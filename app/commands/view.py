"""The panels and the theme: what changes the view and not the project."""

from contextlib import suppress
from functools import partial

import msgspec
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy

from app.plot_docks import MOST_PANELS
from app.workspace import Workspace
from widgets.basics import add_item, filled_on_show, tool_button, tooltip
from widgets.icons import icon
from widgets.laying_out import PaintLater
from widgets.theme import THEMES, apply_theme


class ViewCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._had_columns = space, False
        menus, session = space.menus, space.session
        panels = filled_on_show(menus.view.addMenu("&Panels"), self._fill_panels)
        menus.enable(panels.menuAction(), lambda: session.is_open)
        menus.add(
            menus.view, "&Another Plot Panel", self._add_panel, "Ctrl+Shift+P", "chart-line", lambda: session.is_open
        )
        menus.add(menus.view, "&Reset the Layout", space.layout.reset, None, "layout", lambda: session.is_open)
        filled_on_show(menus.view.addMenu("&Theme"), self._fill_themes)
        self._room = tool_button("", None, self._toggle_room)
        space.results.bar.insertWidget(space.results.bar.count() - 1, self._room)
        for dock in (space.layout.table, space.layout.steps):
            dock.visibilityChanged.connect(self._follow_room)
        self._follow_room()
        session.replaced.connect(self._arrange)
        session.changed.connect(self._follow_data)
        self._arrange()

    def remember_layout(self) -> None:
        """Not that of a study plan, say, whose closed Data panel would not suit the next file."""
        self._space.layout.take_back_from_table()
        if self._had_columns:
            self._space.settings.set_text("layout", msgspec.json.encode(self._space.layout.capture()).decode())

    def _toggle_room(self) -> None:
        layout = self._space.layout
        if below := layout.under_results:
            for dock in below:
                dock.hide()
        else:
            layout.table.show()
            layout.offer_steps(bool(self._space.session.table.steps))
        self._follow_room()

    def _follow_room(self) -> None:
        layout = self._space.layout
        shared = bool(layout.under_results)
        name = "Give the results the full height" if shared else "Show the data"
        self._room.setIcon(icon("arrows-out-line-vertical" if shared else "arrows-in-line-vertical"))
        self._room.setAccessibleName(name)
        self._room.setToolTip(tooltip(name))
        self._room.setVisible(shared or layout.table.isHidden())

    def _follow_data(self) -> None:
        self._had_columns = bool(self._space.session.data.columns)

    def _arrange(self) -> None:
        """A project brings its own layout; new data gets the one last used."""
        space, view = self._space, self._space.session.view
        self.remember_layout()
        is_open = space.session.is_open
        space.pages.setCurrentWidget(space.results if is_open else space.welcome)
        # Even hidden, the welcome page would keep the panels from growing into the room that it needs.
        policy = QSizePolicy.Policy.Ignored if is_open else QSizePolicy.Policy.Preferred
        space.welcome.setSizePolicy(policy, policy)
        if is_open:
            layout = view.get("layout")
            with suppress(msgspec.DecodeError):
                layout = layout or msgspec.json.decode(space.settings.text("layout"))
            space.layout.restore(layout)
            if not view.get("layout"):  # New data is there to be looked at.
                space.layout.table.show()
            space.layout.offer_steps(bool(space.session.table.steps))
            space.plots.restore_choices(view.get("plots"))
            unfolded = view.get("unfolded")
            space.results.unfolded = {k: bool(v) for k, v in unfolded.items()} if isinstance(unfolded, dict) else {}
            space.builder.columns.search.clear()
            space.builder.columns.view.setFocus()
            # Filling every panel takes about as long as painting them all.
            PaintLater(space.window)
        else:
            space.layout.hide()
        space.menus.toolbar.setVisible(is_open)

    def _add_panel(self) -> None:
        if sum(not each.dock.isHidden() for each in self._space.plots.docks) == MOST_PANELS:
            self._space.say(f"All {MOST_PANELS} plot panels are open.")
        self._space.plots.open_another()

    def _fill_panels(self, menu: QMenu) -> None:
        menu.addActions([dock.toggleViewAction() for dock in self._space.layout.docks])

    def _fill_themes(self, menu: QMenu) -> None:
        current = self._space.settings.text("theme", "system")
        for name, text in THEMES.items():
            add_item(menu, text, partial(self._set_theme, name), checked=name == current)

    def _set_theme(self, name: str) -> None:
        self._space.settings.set_text("theme", name)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        apply_theme(app, name)
