"""Opening, saving and closing, without ever losing work unasked."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from app.commands.exporting import ExportCommands
from app.commands.importing import ImportCommands
from app.commands.recovery import RecoveryCommands
from app.workspace import Workspace
from core import words
from core.data.readers import SUFFIXES, ChoiceNeeded
from core.files import Stamp, can_write_in
from core.project.file import SUFFIX, SavedProject, is_project
from core.project.opening import EXAMPLES, examples, holds_project, open_project
from core.project.saving import Clash, free_name_beside, save_guarded
from core.task import Task
from widgets.basics import add_item, filled_on_show
from widgets.dialogs.files import choose_file_to_open, choose_file_to_write, documents_folder
from widgets.dialogs.messages import ask_to_save, ask_which

Then = Callable[[], object]
_KEY = QKeySequence.StandardKey


class FileCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session = space, space.session
        menus, menu = space.menus, space.menus.file

        add = partial(menus.add, menu, when=space.is_open_and_free)
        self.open_action = add("&Open…", self.choose_and_open, _KEY.Open, "folder-open", when=lambda: space.is_free)
        self.importing = ImportCommands(space, self)
        filled_on_show(menu.addMenu("Open &Recent"), self._fill_recent)
        filled_on_show(menu.addMenu("Open an &Example"), self._fill_examples)
        self.recovery = RecoveryCommands(space, self)
        menu.addSeparator()
        self.save_action = add("&Save", self.save, _KEY.Save, "floppy-disk")
        add("Save &As…", self.save_as, "Ctrl+Shift+S")
        self.exporting = ExportCommands(space, lambda: self._folder_to_save_in() / self._session.name)
        menu.addAction(menus.after_exports)
        add("&Close Project", self.close_project, "Ctrl+W")
        menus.add(menu, "&Quit", space.window.close, "Ctrl+Q")
        menus.add_to_toolbar(self.open_action, "Open")
        menus.add_to_toolbar(self.save_action, "Save")

        space.welcome.open_wanted.connect(self.open_action.trigger)
        space.welcome.file_chosen.connect(self.open)
        space.welcome.examples.offer([(each.title, each.question, EXAMPLES / each.recipe) for each in examples()])
        space.welcome.show_recent(space.settings.recent_files())
        self._session.changed.connect(self._show_title)
        self._show_title()

    @property
    def last_folder(self) -> Path:
        return next((path.parent for path in self._space.settings.recent_files()), Path.cwd())

    def choose_and_open(self) -> None:
        suffixes = *SUFFIXES, SUFFIX
        choose_file_to_open(self._space.window, "Open", self.last_folder, "Data and projects", suffixes, self.open)

    def open(self, path: Path) -> None:
        if self._space.is_free:
            self.once_safe(partial(self._load, path.resolve()))

    def _load(self, path: Path) -> None:
        if holds_project(path):
            self.load(path, partial(open_project, path))
        else:
            self.importing.open_data(path)

    def load(self, path: Path, work: Callable[[Task], SavedProject | ChoiceNeeded]) -> None:
        before = self._session.project

        def loaded(saved: SavedProject | ChoiceNeeded) -> None:
            if isinstance(saved, ChoiceNeeded):
                self.importing.preview(path, str(saved))
            elif self._session.project is before and not self._space.table.is_behind:
                self._take(path, saved)
            else:  # Edited while the other file was being read.
                self.once_safe(partial(self._take, path, saved))

        self._space.run_chore(f"Opening {path.name}…", work, loaded, "The file was not opened.")

    def _take(self, path: Path, saved: SavedProject) -> None:
        self._session.open(saved, path if is_project(path) else None)
        if path.parent != EXAMPLES.resolve():
            self._remember(path)

    def close_project(self) -> None:
        self.once_safe(partial(self._session.open, None, None))

    def once_safe(self, then: Then) -> None:
        """Goes on when there is no unsaved work, or the user has saved it or given it up."""
        self._space.table.after_typing(partial(self._ask_if_unsaved, then))

    def _ask_if_unsaved(self, then: Then) -> None:
        if self._session.document.dirty:
            ask_to_save(self._space.window, words.quoted(self._session.name), partial(self.save, then), then)
        else:
            then()

    def save(self, then: Then | None = None) -> None:
        if self._session.path:
            self._write(then, self._session.path)
        else:
            self.save_as(then)

    def save_as(self, then: Then | None = None) -> None:
        suggested = self._session.path or self._folder_to_save_in() / f"{self._session.name}{SUFFIX}"
        kinds = {SUFFIX: "Plainfit project"}
        choose_file_to_write(self._space.window, "Save Project", suggested, kinds, partial(self._write, then))

    def _folder_to_save_in(self) -> Path:
        """Beside the data, unless that is an example or a folder not meant to be written to."""
        source = self._session.project.first.source.path
        for folder in ([Path(source).parent] if source else []) + [documents_folder()]:
            if folder != EXAMPLES.resolve() and can_write_in(folder):
                return folder
        return Path.home()

    def snapshot(self) -> SavedProject:
        session = self._session
        return SavedProject(session.project, session.findings_to_save(), self._space.capture_view(), session.stamp)

    def _write(self, then: Then | None, path: Path, may_replace: bool = False) -> None:
        self._space.table.after_typing(partial(self._write_now, then, path, may_replace))

    def _write_now(self, then: Then | None, path: Path, may_replace: bool) -> None:
        session, document, saved = self._session, self._session.document, self.snapshot()

        def written(outcome: Stamp | Clash | None) -> None:
            if isinstance(outcome, Clash):
                self._settle(outcome, then, path)
                return
            document.mark_saved(saved.project)
            session.path, session.stamp = path, outcome
            self.recovery.autosave.catch_up()
            self._remember(path)
            self._show_title()
            self._space.say(f"Saved {path.name}")
            if then:
                self.once_safe(then)

        # The file dialog has asked about replacing any other file.
        work = partial(save_guarded, saved, path, may_replace or path != session.path)
        self._space.run_chore("Saving…", work, written, "The project was not saved.")

    def _settle(self, clash: Clash, then: Then | None, path: Path) -> None:
        other = free_name_beside(path)
        answers: dict[str, Then] = {"&Keep Both": partial(self._write, then, other)}
        if clash.can_replace:
            answers["&Overwrite"] = partial(self._write, then, path, True)
        text = f"{clash.reason}\n\nKeep Both leaves it as it is, and saves your work as {words.quoted(other.name)}."
        ask_which(self._space.window, clash.heading, text, answers)

    def _remember(self, path: Path) -> None:
        self._set_recent([path, *self._space.settings.recent_files()])

    def _set_recent(self, paths: list[Path]) -> None:
        self._space.settings.set_recent_files(paths)
        self._space.welcome.show_recent(self._space.settings.recent_files())

    def _show_title(self) -> None:
        # Qt puts the mark of unsaved work at [*], and takes a doubled one as plain text.
        name = self._session.name.replace("[*]", "[*][*]")
        self._space.window.setWindowTitle(f"{name}[*] – Plainfit" if self._session.is_open else "Plainfit[*]")
        self._space.window.setWindowModified(self._session.document.dirty)

    def _fill_recent(self, menu: QMenu) -> None:
        for path in self._space.settings.recent_files():
            add_item(menu, path.name, partial(self.open, path))
        menu.addSeparator()
        add_item(menu, "Clear This List", None if len(menu.actions()) == 1 else partial(self._set_recent, []))

    def _fill_examples(self, menu: QMenu) -> None:
        for example in examples():
            add_item(menu, example.title, partial(self.open, EXAMPLES / example.recipe))
