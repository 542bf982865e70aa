"""Questions about the model in view: what if, would the conclusion change, and its table for a paper."""

from dataclasses import replace
from functools import partial

from app.workspace import Workspace
from core import words
from core.analysis import analysis_named
from core.inference.probing.fields import Choices, ProbedResult
from core.options.analyses_field import model_asked_about
from core.options.models import fits_a_model
from core.project import edits
from core.project.project import Entry
from widgets.basics import tool_button
from widgets.builder.editors.probing import ChoicesEditor, SettingsEditor
from widgets.icons import ACCENT, icon

_QUESTIONS = {
    "what_if": ("What &If…", "sliders-horizontal", "Drag each column's value, and see the prediction follow."),
    "sensitivity": (
        "&Would My Conclusion Change?",
        "scales",
        "See whether a finding survives other errors, and leaving out rows or columns.",
    ),
    "ratios": ("Table &for a Paper", "table", "Crude and adjusted effects side by side, a forest plot, and subgroups."),
}


class ProbingCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, menus = space, space.session, space.menus
        menus.analysis.addSeparator()
        self.buttons = {}
        for key, (item, picture, tip) in _QUESTIONS.items():
            ask = partial(self.ask, key)
            menus.add(menus.analysis, item, ask, None, picture, partial(self._can_ask, key))
            self.buttons[key] = tool_button(item.replace("&", "").capitalize(), icon(picture, ACCENT), ask, tip, "link")
            self.buttons[key].hide()
            space.results.questions.insertWidget(len(self.buttons) - 1, self.buttons[key])
        self._session.changed.connect(self._offer_row)
        space.selection.changed.connect(lambda _: self._offer_row())
        space.plots.large.panel.canvas_made.connect(self._veil_while_dragging)
        self._session.result_changed.connect(self._follow_result)

    def _veil_while_dragging(self) -> None:
        """The sentences are of the values before the drag, and would contradict the plot."""
        canvas, veil = self._space.plots.large.panel.canvas, self._space.results.veil
        canvas.dial_held.connect(lambda: veil.set_drawn(True))
        canvas.dial_turned.connect(lambda *_: veil.set_drawn(self._session.state.stale))

    def _can_ask(self, key: str) -> bool:
        entry, result = self._session.entry, self._session.state.result
        if entry is None or result is None or not fits_a_model(entry.options):
            return False
        if not (result.fit and result.fit.design.terms):
            return False
        equations = len(result.fit.equations)
        return {"what_if": True, "sensitivity": equations > 0, "ratios": equations == 1}[key]

    def ask(self, key: str) -> None:
        """Goes back to the answer for the model in view, if the project has one already."""
        session, analysis = self._session, analysis_named(key)
        asked = (each for each in session.project.entries if each.analysis is analysis)
        if old := next((each for each in asked if model_asked_about(each.options) == session.entry_id), None):
            session.show_entry(old.id)
        else:
            entry = Entry(analysis, analysis.options().changed(model=session.entry_id), table=session.table_id)
            if entry.title in (titles := {each.title for each in session.project.entries}):
                entry = replace(entry, name=words.unused_name(entry.title, titles))
            session.apply("Add Analysis", edits.add_entry(entry))

    def _offer_row(self) -> None:
        selection = self._space.selection
        for editor in self._space.builder.editors(SettingsEditor).values():
            one = selection.mask_over(self._session.data.row_ids) if selection.count == 1 else None
            editor.offer_row(None if one is None else int(one.argmax()))

    def _follow_result(self) -> None:
        for key, button in self.buttons.items():
            button.setVisible(self._can_ask(key))
        result = self._session.state.result
        choices = result.choices if isinstance(result, ProbedResult) else {}
        for attribute, editor in self._space.builder.editors(ChoicesEditor).items():
            editor.offer(choices.get(attribute, Choices((), ())))
