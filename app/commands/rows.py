"""What can be done with the selected rows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from app.plot_view import PlotView
from app.workspace import Workspace
from core import words
from core.arrays import among
from core.project import edits
from core.project.document import Edit
from core.project.exclusion import exclude_rows, give_reason, restore_rows, rows_by_reason
from core.results.look import MOST_LABELLED
from core.results.plot import Points
from core.steps.saved_column import selection_step
from widgets.basics import framed, menu_button, one_line, row, tool_button, unwrapped
from widgets.dialogs.messages import ask_for_text


class RowCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, self._selection, self._window = space, space.session, space.selection, space.window
        session, menus, selection = space.session, space.menus, space.selection
        first = len(menus.data.actions())
        add = partial(menus.add, menus.data)
        in_use, excluded = partial(self._selected, False), partial(self._selected, True)

        def has_exclusions() -> bool:
            return bool(len(self._session.table.excluded) or self._session.data.excluded.any())

        def can_label() -> bool:
            return bool(selection.count and self._with_points())

        def has_labels() -> bool:
            return any(view.panel.canvas.figure.look.labelled for view in self._with_points())

        self.exclude = add("&Exclude Selected Rows", self._exclude, "Ctrl+E", "prohibit", in_use)
        add("&Keep Only Selected Rows", self._keep, when=in_use)
        add("&Restore Selected Rows", self._restore, "Ctrl+Shift+E", "arrow-counter-clockwise", excluded)
        add("Restore &All Rows", self._restore_all, when=has_exclusions)
        add("Say &Why Rows Are Excluded…", self._explain, None, "note-pencil", lambda: session.data.excluded.any())
        add("&Label Selected Rows in Plots", self._label_rows, "Ctrl+L", "tag", can_label)
        add("Remove Labels from Plots", partial(self._relabel, "Remove Labels", lambda _: ()), when=has_labels)
        add("Save the Selection as a Column…", self._save, when=lambda: selection.count and space.is_free)
        menus.data.addSeparator()
        deselect = menus.add(menus.edit, "Clear the &Selection", selection.clear, "Esc", when=lambda: selection.count)
        # The table's and the plots' own menus list these.
        self.actions = [*menus.data.actions()[first:-1], deselect]
        self._label = unwrapped()
        tip = "Leave these rows out of every analysis"
        self.exclude_button = tool_button("Exclude", "prohibit", self._exclude, tip)
        self.restore_button = tool_button("Restore", "arrow-counter-clockwise", self._restore, "Use these rows again")
        self.reason_button = tool_button("Reason…", "note-pencil", self._explain, "Say why these rows are excluded")
        clear = tool_button("", "x", selection.clear, "Clear the selection")
        tip = "More to do with these rows"
        more = menu_button("", "dots-three-bold", lambda menu: menu.addActions(self.actions), tip)
        buttons = self.exclude_button, self.restore_button, self.reason_button, more, clear
        strip = row(self._label, *buttons, margins=(10, 0, 0, 0))
        menus.add_toolbar_gap()
        self._strip = menus.toolbar.addWidget(framed("selection", strip))

        selection.changed.connect(lambda _: self._show_strip())
        self._session.changed.connect(self._show_strip)
        space.results.notices.reason_wanted.connect(self._explain)
        space.plots.row_actions = self.actions
        self._show_strip()

    def _selected(self, excluded: bool) -> bool:
        """Whether any selected row is excluded, or any is not."""
        data, mask = self._session.data, self._selection.mask
        if not self._selection.count or len(mask) != len(data):
            return False
        return bool(np.any(mask & data.excluded if excluded else mask & ~data.excluded))

    def _name(self) -> str:
        if self._selection.count == 1:
            return one_line(f"Row {self._session.data.row_name(int(self._selection.mask.argmax()))}", 40)
        return words.count(self._selection.count, "row")

    def _apply(self, label: str, edit: Edit) -> None:
        """It says so if another table's exclusions change too."""
        session, before, table_id = self._session, self._session.project, self._session.table_id

        def told() -> None:
            for table in before.ancestry(table_id)[1:]:
                if more := len(session.project.table(table.id).excluded) - len(table.excluded):
                    rows, title = words.count(abs(more), "row"), words.quoted(table.title)
                    self._space.say(f"This also {'excludes' if more > 0 else 'restores'} {rows} of {title}.")

        self._space.apply_across_tables(label, edit, told)

    def _exclude(self) -> None:
        self._apply(f"Exclude {self._name()}", exclude_rows(self._session.data, self._selection.ids))

    def _restore(self) -> None:
        self._apply(f"Restore {self._name()}", restore_rows(self._session.data, self._selection.ids))

    def _restore_all(self) -> None:
        data, own = self._session.data, self._session.table.excluded
        self._apply("Restore All Rows", restore_rows(data, np.concatenate([own, data.row_ids[data.excluded]])))

    def _explain(self) -> None:
        """For the excluded rows among those selected, or else for those that have no reason yet, or else for all."""
        data, by_reason = self._session.data, rows_by_reason(self._session.project, self._session.data)
        rows = by_reason.get("", np.flatnonzero(data.excluded))
        if self._selected(True):
            rows = np.flatnonzero(self._selection.mask & data.excluded)
        old = next((text for text, own in by_reason.items() if among(rows, own).all()), "")

        def answered(text: str) -> None:
            self._apply("Give a Reason", give_reason(data, data.row_ids[rows], text))

        question = f"Why did you exclude {data.name_rows(rows)}? Results and reports will give the reason."
        ask_for_text(self._window, "Say Why Rows Are Excluded", question, old, answered)

    def _keep(self) -> None:
        others = self._session.data.row_ids[~self._selection.mask]
        self._apply(f"Keep Only {self._name()}", exclude_rows(self._session.data, others))
        self._selection.clear()

    def _with_points(self) -> list[PlotView]:
        views = (view for view in self._space.plots.showing if not view.previewed)
        return [view for view in views if any(isinstance(layer, Points) for layer in view.panel.canvas.spec.all_layers)]

    def _label_rows(self) -> None:
        ids = self._selection.ids[:MOST_LABELLED].tolist()
        if self._selection.count > MOST_LABELLED:
            self._space.say(f"Only the first {MOST_LABELLED} rows are labelled.")
        self._relabel(f"Label {self._name()}", lambda old: tuple(dict.fromkeys([*ids, *old]))[:MOST_LABELLED])

    def _relabel(self, name: str, change: Callable[[tuple[int, ...]], tuple[int, ...]]) -> None:
        looks = ((view, view.panel.canvas.figure.look) for view in self._with_points())
        changes = (view.restyling(look.changed(labelled=change(look.labelled))) for view, look in looks)
        self._session.apply(name, edits.together(*changes))

    def _save(self) -> None:
        data, mask = self._session.data, self._selection.mask

        def answered(name: str) -> None:
            self._space.add_step(*selection_step(name.strip() or suggested, data.row_ids, mask))

        suggested = words.unused_name("selected", data.names)
        question = "Name the column. It will say “yes” or “no” in each row."
        ask_for_text(self._window, "Save the Selection", question, suggested, answered)

    def _show_strip(self) -> None:
        self._strip.setVisible(self._selection.count > 0)
        if self._selection.count:
            self._label.setText(f"{self._name()} selected")
            self.exclude_button.setVisible(self._selected(False))
            for button in (self.restore_button, self.reason_button):
                button.setVisible(self._selected(True))
