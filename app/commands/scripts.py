"""Showing the code."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from app.workspace import Workspace
from core import words
from core.errors import message_for
from core.export.scripts.export import export_script
from core.export.scripts.writing import SUFFIXES, Language, Written, analysis_script, project_script
from widgets.dialogs.code import CodeDialog
from widgets.dialogs.files import choose_file_to_write, folder_beside
from widgets.dialogs.messages import tell

_LANE = "code"
_HOLDS = {
    True: "Its data is the file as you opened it, including rows that are excluded, filtered out or deleted.",
    False: "Its data is only the rows and columns that this analysis uses, as prepared.",
}


class ScriptCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, menus = space, space.session, space.menus
        self.dialog: CodeDialog | None = None
        self._written: Written | None = None
        self._is_whole = False

        add = partial(menus.add, when=space.is_open_and_free)
        show = add(menus.analysis, "Show the C&ode…", partial(self.show, False), "Ctrl+Shift+K", "code")
        menus.about_result.append(show)
        export = add(menus.file, "Export as R or P&ython…", partial(self.show, True))
        menus.file.insertAction(menus.after_exports, export)

    def show(self, whole: bool) -> None:
        if self.dialog is None:
            self.dialog = CodeDialog(self._space.window)
            self.dialog.chosen.connect(self._refresh)
            self.dialog.copy_wanted.connect(self._copy)
            self.dialog.export_wanted.connect(self._choose_file)
            self.dialog.finished.connect(self._forget)
        dialog, has_entry = self.dialog, self._session.entry is not None
        dialog.extent.setEnabled(has_entry)
        dialog.extent.setCurrentIndex(int(has_entry and not whole))
        dialog.open()
        self._refresh()

    @property
    def _language(self) -> Language:
        return "python" if self.dialog and self.dialog.in_python else "r"

    @property
    def _suggested(self) -> Path:
        return folder_beside(self._session.path) / f"{self._session.name}{SUFFIXES[self._language]}"

    def _refresh(self) -> None:
        if not (dialog := self.dialog) or not dialog.isVisible():
            return
        whole, session = dialog.whole, self._session
        if self._written and self._is_whole == whole:
            self._take(self._written)
            return
        self._written, self._is_whole = None, whole
        dialog.show_nothing("Writing the code…")
        dialog.progress.start("")
        work = partial(project_script, session.engine, session.project)
        if session.entry and not whole:
            work = partial(analysis_script, session.engine, session.project, session.entry)
        self._space.runner.submit(
            _LANE, work, self._take, lambda error: dialog.show_nothing(message_for(error)), dialog.progress.advance
        )

    def _take(self, written: Written) -> None:
        assert self.dialog
        self._written = written
        said = [_HOLDS[self._is_whole]] * bool(written.files)
        if left_out := len(written.remarks):
            said.append(f"{words.count(left_out, 'analysis is', 'analyses are')} left out; the comments say why.")
        self.dialog.show_code(written.text(self._language, self._suggested.stem), " ".join(said))

    def _forget(self) -> None:
        self._space.runner.cancel(_LANE)
        self._written = None

    def _copy(self) -> None:
        assert self.dialog and self._written
        QGuiApplication.clipboard().setText(self._written.text(self._language, self._suggested.stem))
        needs = " To run, it needs its data, which Export writes." * bool(self._written.files)
        self.dialog.remark.setText(f"Copied.{needs}")

    def _choose_file(self) -> None:
        assert self.dialog
        suggested, name = self._suggested, "R script" if self._language == "r" else "Python script"
        choose_file_to_write(self.dialog, "Export the Code", suggested, {suggested.suffix.lower(): name}, self.export)

    def export(self, path: Path) -> None:
        def exported(files: list[str]) -> None:
            if files:
                beside = f"Keep it with its data: {words.quoted_listing(files)}."
                tell(self._space.window, f"{words.quoted(path.name)} was exported.", beside)
            self._space.say(f"Exported {path.name}")

        assert self.dialog and self._written
        work = partial(export_script, self._written, path)
        self.dialog.accept()
        self._space.run_chore(f"Exporting {path.name}…", work, exported, "The code was not exported.")
