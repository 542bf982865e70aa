"""Getting from panel to panel by keyboard, and hearing of a new result without going to it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from app.workspace import Workspace
from widgets.keyboard import go_to, outwards
from widgets.results.state import ResultState, Status
from widgets.spoken import announce
from widgets.tab_order import is_stop, stops_in


class MovingCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._said, menus = space, "", space.menus
        menus.view.addSeparator()
        add = partial(menus.add, menus.view, when=lambda: space.session.is_open)
        add("Go to the &Next Panel", partial(self._turn, 1), "F6")
        add("Go to the Pre&vious Panel", partial(self._turn, -1), "Shift+F6")
        for text, keys, widget, holder in (
            ("Go to the &Columns", "Ctrl+1", space.builder.columns.search, space.layout.builder),
            ("Go to the R&esults", "Ctrl+2", space.results.page, space.results),
            ("Go to the &Data", "Ctrl+3", space.table, space.layout.table),
            ("Go to the &Steps", "Ctrl+5", space.steps.list, space.layout.steps),
        ):
            add(text, partial(self._go_to, widget, holder), keys)
        # So that the findings can be scrolled by keys, and read out.
        space.results.page.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        space.results.page.setAccessibleName("Findings")
        space.session.result_changed.connect(self._speak)
        space.window.statusBar().messageChanged.connect(partial(announce, space.window.statusBar()))

    def _go_to(self, widget: QWidget, holder: QWidget) -> None:
        if not holder.isVisible():
            self._space.layout.fill_with("")
        _bring_up(widget, holder)

    def _panels(self) -> list[tuple[QWidget, QWidget]]:
        """Each that is open, with what to go to in it."""
        space, plots = self._space, self._space.plots.views
        mains: list[tuple[QWidget, QWidget | None]] = [
            (space.builder.columns, space.builder.columns.view),
            (space.builder.scroller, None),
            (space.outline, space.outline.list),
            (plots[0].panel, plots[0].panel.canvas if plots[0].panel.has_plot else None),
            (space.results, space.results.page),
            (space.layout.table, space.table),
            (space.layout.steps, space.steps.list),
            *((each.panel, each.panel.canvas) for each in plots[1:] if each.panel.has_plot),
        ]
        firsts = ((panel, main or next(iter(stops_in(panel)), None)) for panel, main in mains)
        return [(panel, main) for panel, main in firsts if main and is_stop(main)]

    def _turn(self, way: int) -> None:
        if panels := self._panels():
            places = {panel: place for place, (panel, _) in enumerate(panels)}
            now = next((places[each] for each in outwards(QApplication.focusWidget()) if each in places), None)
            panel, main = panels[min(way, 0) if now is None else (now + way) % len(panels)]
            _bring_up(main, next((dock for dock in self._space.layout.docks if dock.isAncestorOf(main)), panel))

    def _speak(self) -> None:
        state, page = self._space.session.state, self._space.results.page
        if state.status is not Status.WORKING and (text := _spoken(state)) != self._said:
            self._said = text
            page.setAccessibleDescription(text)
            announce(page, text)


def _spoken(state: ResultState) -> str:
    if state.status is Status.STOPPED:
        return "Stopped. What is shown is out of date."
    if state.findings is None:
        return state.message
    warnings = (f"Warning: {notice.title}." for notice in state.findings.notices if notice.level == "warning")
    return " ".join([*state.findings.sentences, *warnings])


def _bring_up(widget: QWidget, holder: QWidget) -> None:
    holder.show()
    holder.raise_()
    widget.activateWindow()
    go_to(widget)
