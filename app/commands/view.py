"""The panels and the theme: what changes the view and not the project."""

from contextlib import suppress
from functools import partial

import msgspec
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QToolButton

from app.plot_docks import MOST_PANELS
from app.workspace import Workspace
from widgets.basics import add_item, filled_on_show, named, tool_button
from widgets.icons import icon
from widgets.laying_out import PaintLater
from widgets.theme import THEMES, apply_theme


class ViewCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._had_columns = space, False
        self._size_buttons: dict[str, QToolButton] = {}
        self._entries, self._entry = 0, space.session.entry_id
        menus, session = space.menus, space.session
        panels = filled_on_show(menus.view.addMenu("&Panels"), self._fill_panels)
        menus.enable(panels.menuAction(), lambda: session.is_open)
        add = partial(menus.add, menus.view, when=lambda: session.is_open)
        add("&Another Plot Panel", self._add_panel, "Ctrl+Shift+P", "chart-line")
        add("&Reset the Layout", space.layout.reset, picture="layout")
        self.sizes = {
            "": add("S&how All Panels", partial(self.fill_with, ""), "Shift+F7"),
            "data": add("&Full-Size Data", partial(self.fill_with, "data")),
            "results": add("Full-Si&ze Results", partial(self.fill_with, "results")),
        }
        add("S&witch Between Data and Results", self._switch, "F7")
        for (part, action), text in zip(self.sizes.items(), ("All", "Data", "Results"), strict=True):
            name = action.text().replace("&", "")
            button = tool_button(text, None, action.trigger, f"{name} ({'F7' if part else 'Shift+F7'})")
            button.setAccessibleName(name)
            button.setCheckable(True)
            self._size_buttons[part] = button
            space.window.statusBar().addPermanentWidget(button)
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

    def fill_with(self, part: str) -> None:
        space = self._space
        space.layout.fill_with(part)
        self._follow_room()
        if part:
            (space.table if part == "data" else space.results.page).setFocus()

    def _switch(self) -> None:
        self.fill_with("results" if self._space.layout.filled_by == "data" else "data")

    def _toggle_room(self) -> None:
        layout = self._space.layout
        if layout.filled_by:
            layout.fill_with("")
        elif below := layout.under_results:
            for dock in below:
                dock.hide()
        else:
            layout.table.show()
            layout.offer_steps(bool(self._space.session.table.steps))
        self._follow_room()

    def _follow_room(self) -> None:
        layout = self._space.layout
        for part, button in self._size_buttons.items():
            button.setChecked(part == layout.filled_by)
            button.setVisible(self._space.session.is_open)
        shared = bool(layout.under_results)
        name = "Give the results the full height" if shared else "Show the data"
        self._room.setIcon(icon("arrows-out-line-vertical" if shared else "arrows-in-line-vertical"))
        named(self._room, name, tip=name)
        self._room.setVisible(shared or layout.table.isHidden())

    def _follow_data(self) -> None:
        session = self._space.session
        self._had_columns = bool(session.data.columns)
        # A new analysis needs its form, and its result must be seen.
        turned_to_blank = session.entry and session.entry.is_blank and session.entry_id != self._entry
        if len(session.project.entries) > self._entries or turned_to_blank:
            self.fill_with("")
        self._entries, self._entry = len(session.project.entries), session.entry_id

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
        self._follow_room()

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
