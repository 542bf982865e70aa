"""The user's own hand in a result: notes beside it, and the look of its tables."""

from dataclasses import replace
from functools import partial

from app.workspace import Workspace
from core.project import edits
from core.project.project import Entry
from core.results.table import Table
from core.results.table_look import TableLook
from widgets.report.controls import TextBox
from widgets.results.table_format import TableFormatDialog


class WritingCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, menus = space, space.session, space.menus
        self._about: str | None = None
        self.notes = TextBox("Your notes", "Your notes on this result. They go into the report.", 3, self._keep)
        self.notes.hide()
        space.results.notes.addWidget(self.notes)
        write = menus.add(
            menus.analysis, "Writ&e a Note", self.write, "Ctrl+Shift+N", "note-pencil", lambda: self._session.entry
        )
        menus.about_result.append(write)
        # A command, such as Save, comes after whatever was typed.
        menus.before_command.append(self.notes.finish)
        space.results.format_wanted.connect(self.format)
        self._session.changed.connect(self._follow)

    def write(self) -> None:
        self.notes.show()
        self._space.results.page.ensureWidgetVisible(self.notes)
        self.notes.setFocus()

    def _keep(self, text: str) -> None:
        self._session.apply("Write a Note", edits.change_entry(self._about or "", partial(replace, notes=text)))

    def _follow(self) -> None:
        entry = self._session.entry
        if self._about != self._session.entry_id:
            self.notes.finish()
            self.notes.clearFocus()
        self._about = self._session.entry_id
        self.notes.show_text(entry.notes if entry else "")
        self.notes.setVisible(bool(entry and (entry.notes or self.notes.hasFocus())))

    def format(self, shown: Table) -> None:
        entry, findings, key = self._session.entry, self._session.state.findings, shown.key
        if not (entry and findings):
            return

        def done(look: TableLook) -> None:
            def change(old: Entry) -> Entry:
                looks = {**old.table_looks, key: look}
                return replace(old, table_looks={key: each for key, each in looks.items() if each != TableLook()})

            self._session.apply("Format the Table", edits.change_entry(entry.id, change))

        TableFormatDialog(self._space.window, findings.table(key), entry.table_looks.get(key, TableLook()), done).open()
