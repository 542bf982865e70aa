"""Reports, and copying results."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from app.workspace import Workspace
from core import words
from core.errors import message_for
from core.export.report.compose import Composer
from core.export.report.exhibits import grid_of
from core.export.report.formats import FORMATS, format_of, write_report
from core.export.report.html import findings_html, pasted_html
from core.export.report.style import Style
from core.export.report.text import findings_text, result_sentence, table_cells
from core.files import refuse_original
from core.results.findings import Findings
from core.results.table import Table
from core.task import Task
from widgets.dialogs.files import choose_file_to_write, folder_beside
from widgets.dialogs.messages import tell
from widgets.report.region import system_style

if TYPE_CHECKING:
    from app.report_view import ReportView

_FAILURE = "The report was not exported."
_MOST_TOLD = 5


class ReportCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, menus = space, space.session, space.menus
        self.view: ReportView | None = None
        self._folder: Path | None = None
        session = self._session
        compose = menus.add(menus.file, "Write a Re&port…", self.compose, "Ctrl+R", "file-text")
        menus.enable(compose, lambda: session.is_open)
        exports = QMenu("Expor&t the Report", menus.file)
        for suffix, name in FORMATS.items():
            menus.add(exports, f"&{name}…", partial(self.export, suffix))
        menus.enable(exports.menuAction(), space.is_open_and_free)
        menus.file.insertActions(menus.after_exports, [compose, exports.menuAction()])
        menus.add_to_toolbar(compose, "Report")
        self.toolbar_action = compose
        add = partial(menus.add, menus.analysis, when=lambda: session.state.current_result)
        menus.about_result += [
            add("&Copy the Results", self.copy, "Ctrl+Shift+C", "copy"),
            add("Copy the Result as a &Sentence", self.copy_sentence),
        ]
        space.results.copy_wanted.connect(self._copy_table)

    def compose(self) -> None:
        from app.report_view import ReportView  # Here, so that the first window does not wait for pyqtgraph.

        self.view = self.view or ReportView(self._space, self.export)
        self.view.show()

    def export(self, suffix: str) -> None:
        session, composing = self._session, self.view.window if self.view and self.view.window.isVisible() else None
        if composing:
            composing.finish_typing()
        folder = self._folder or folder_beside(session.path)
        name = f"{session.name} {'tables' if suffix == '.xlsx' else 'report'}{suffix}"
        parent = composing or self._space.window
        choose_file_to_write(parent, "Export the Report", folder / name, {suffix: FORMATS[suffix]}, self.write)

    def write(self, path: Path) -> None:
        if not self._space.is_free_or_tells(_FAILURE):
            return
        if self.view:  # It would hide the progress.
            self.view.window.close()
        self._folder = path.parent
        work = partial(_written, partial(Composer, self._session.engine, self._session.project, system_style()), path)
        self._space.run_chore(f"Exporting {path.name}…", work, partial(self._exported, path), _FAILURE)

    def _exported(self, path: Path, failures: tuple[str, ...]) -> None:
        self._space.say(f"Report exported to {words.quoted(path.name)}.")
        if failures:
            heading = f"{words.quoted(path.name)} was exported, but lacks {words.count(len(failures), 'part')}."
            tell(self._space.window, heading, "\n\n".join(failures[:_MOST_TOLD]))

    def copy(self) -> None:
        self._copy("Results copied.", lambda findings, style: (findings_text(findings), findings_html(findings, style)))

    def copy_sentence(self) -> None:
        self._copy(
            "Sentence copied.", lambda findings, _: (said := result_sentence(findings), f"<p>{escape(said)}</p>")
        )

    def _copy_table(self, shown: Table) -> None:
        entry = self._session.entry

        def written(findings: Findings, style: Style) -> tuple[str, str]:
            table = entry.shown(findings.table(shown.key)) if entry else findings.table(shown.key)
            return table_cells(table), pasted_html([grid_of(table, style, whole=True)], style)

        self._copy("Table copied.", written)

    def _copy(self, said: str, written: Callable[[Findings, Style], tuple[str, str]]) -> None:
        """As text and as HTML, with the system's decimal mark, which is the one that its spreadsheets read."""
        session, shown = self._session, self._session.state.findings
        style = system_style().following(session.project.report.changed(decimal_mark="system"))
        result = session.result_of(session.entry) if session.entry and session.state.current_result else None
        if shown is None:
            return

        def work(task: Task) -> tuple[str, str]:
            with style.writing():
                return written(result(task).findings if result else shown, style)

        def copied(forms: tuple[str, str]) -> None:
            mime = QMimeData()
            mime.setText(forms[0])
            mime.setHtml(forms[1])
            QGuiApplication.clipboard().setMimeData(mime)
            self._space.say(said)

        def failed(error: Exception) -> None:
            tell(self._space.window, "Nothing was copied.", message_for(error))

        self._space.runner.submit("copying", work, copied, failed)


def _written(composer: partial[Composer], path: Path, task: Task) -> tuple[str, ...]:
    from widgets.report.figures import renderer
    from widgets.report.sheets import pdf_of

    suffix = format_of(path)
    making, share = composer(renderer(suffix)), 0.3 if suffix in (".pdf", ".xlsx") else 0.9
    refuse_original(path, *making.project.files)
    composed = making.compose(task.part(0, share))
    write_report(composed.report, path, pdf_of, task.part(share, 1))
    return composed.failures
