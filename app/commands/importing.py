"""Starting from a data file, from the clipboard or from nothing, and choosing how a file is read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QKeySequence

from app.commands.blanking import Codes, ask_where_blank
from app.commands.opener import Opener
from app.commands.swapping import swap
from app.workspace import Workspace
from core.data.dataset import FIRST_TABLE, Dataset
from core.data.readers import SUFFIXES, ChoiceNeeded, ReadChoices, Reading, preview_file, read_file, read_pasted
from core.project.file import SavedProject
from core.project.importing import settled
from core.project.opening import new_project, open_source
from core.project.project import Project
from core.project.table import Source
from core.steps.set_column import SetColumn
from core.task import Task
from widgets.dialogs.files import choose_file_to_open
from widgets.dialogs.import_preview import ImportPreview

Chosen = Callable[[ReadChoices, Sequence[SetColumn]], object]
_LANE = "import preview"


class ImportCommands:
    def __init__(self, space: Workspace, files: Opener) -> None:
        self._space, self._session, self._files = space, space.session, files
        add = partial(space.menus.add, space.menus.file, when=lambda: space.is_free)
        add("Open with a Pre&view…", self._choose_and_preview, "Ctrl+Shift+O")
        self.reread_action = add("Change &How the File Is Read…", self.reread, when=self._can_reread)
        new = QKeySequence.StandardKey.New
        sheet = add("&New Empty Sheet", partial(files.once_safe, self._new_sheet), new, "table")
        paste = add("New from the Clip&board", partial(files.once_safe, self.paste), "Ctrl+Shift+V", "clipboard-text")
        space.welcome.sheet_wanted.connect(sheet.trigger)
        space.welcome.paste_wanted.connect(paste.trigger)

    def _can_reread(self) -> bool:
        return self._space.is_free and bool(self._session.table.source.path)

    def open_data(self, path: Path) -> None:
        """An ordinary file opens with no questions."""

        def opened(task: Task) -> SavedProject | ChoiceNeeded:
            try:
                return SavedProject(new_project(Source(read_file(path, ReadChoices(), task, can_ask=True), str(path))))
            except ChoiceNeeded as question:
                return question

        self._files.load(path, opened)

    def _choose_and_preview(self) -> None:
        def chosen(path: Path) -> None:
            self._files.once_safe(partial(self.preview, path.resolve()))

        folder = self._files.last_folder
        choose_file_to_open(self._space.window, "Open with a Preview", folder, "Data", SUFFIXES, chosen)

    def preview(self, path: Path, reason: str = "") -> None:
        def opened(choices: ReadChoices, settlements: Sequence[SetColumn], task: Task) -> SavedProject:
            source = open_source(path, choices, task)
            steps = settled(source.data, settlements, task)[1]
            return SavedProject(new_project(source).with_table(FIRST_TABLE, steps=steps))

        self.ask(path, ReadChoices(), reason, "Open", lambda *chosen: self._files.load(path, partial(opened, *chosen)))

    def reread(self) -> None:
        """The steps and analyses stay, as when another file is swapped in."""
        path = Path(self._session.table.source.path)
        again = partial(swap, self._space, self._session.table_id, path)
        self.ask(path, self._session.table.source.choices, "", "Read Again", again)

    def ask(self, path: Path, choices: ReadChoices, reason: str, verb: str, chosen: Chosen) -> None:
        dialog, runner = ImportPreview(self._space.window, path, choices, reason, verb), self._space.runner

        def look() -> None:
            work = partial(_previewed, path, dialog.choices, tuple(dialog.settlements))
            runner.submit(_LANE, work, dialog.show_reading, dialog.show_failure)

        dialog.changed.connect(look)
        dialog.finished.connect(lambda _: runner.cancel(_LANE))
        dialog.accepted.connect(
            lambda: self._place_codes(path, dialog.choices_to_keep, dialog.settlements, dialog.number_codes, chosen)
        )
        dialog.open()
        look()

    def _place_codes(
        self, path: Path, choices: ReadChoices, steps: Sequence[SetColumn], codes: Sequence[str], chosen: Chosen
    ) -> None:
        """From the whole file, since the preview has only its first rows."""

        def read(task: Task) -> Dataset:
            return settled(read_file(path, choices, task), steps, task)[0]

        def placed(found: Codes) -> None:
            chosen(choices, (*steps, *(SetColumn(column=name, missing=own) for name, own in found.items())))

        def ask(data: Dataset) -> None:
            ask_where_blank(self._space, data.columns, codes, placed)

        if codes:
            self._space.run_chore(f"Reading {path.name}…", read, ask, "The file could not be read.")
        else:
            placed({})

    def _new_sheet(self) -> None:
        self._start(Dataset.of([]))
        self._space.layout.table.show()
        self._space.table.setFocus()
        self._space.table.go_to(0, 0)

    def paste(self) -> None:
        def pasted(data: Dataset) -> None:
            self._start(data)
            # No file holds it, so closing has to ask.
            self._session.document.mark_saved(Project())
            self._session.update()

        work = partial(read_pasted, QGuiApplication.clipboard().text(), None)
        self._space.run_chore("Pasting…", work, pasted, "Nothing was pasted.")

    def _start(self, data: Dataset) -> None:
        self._session.open(SavedProject(new_project(Source(data))), None)


def _previewed(path: Path, choices: ReadChoices, settlements: Sequence[SetColumn], task: Task) -> Reading:
    reading = preview_file(path, choices, task)
    return replace(reading, data=settled(reading.data, settlements, task)[0].stamped(reading.data.version))
