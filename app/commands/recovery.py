"""Offering back the work that a crash left behind."""

from functools import partial
from pathlib import Path

from app.autosave import Autosave
from app.commands.opener import Opener
from app.spares import HeldSpare, left_behind
from app.workspace import Workspace
from core import words
from core.errors import UserError, message_for
from core.project.file import SavedProject
from core.project.project import Project
from core.project.saving import moment_in_words
from core.project.spare import About
from core.task import Task
from widgets.dialogs.messages import tell
from widgets.dialogs.recovery import RecoveryDialog

_LANE = "recovery"
_TAKEN = "Another Plainfit window has already recovered or deleted it."


class RecoveryCommands:
    def __init__(self, space: Workspace, files: Opener) -> None:
        self._space, self._session, self._files = space, space.session, files
        self.autosave = Autosave(space, files.snapshot)
        offer = partial(self.offer_any, asked=True)
        space.menus.add(space.menus.file, "Recover &Unsaved Work…", offer, when=lambda: space.is_free)

    def offer_any(self, asked: bool = False) -> None:
        root = self._space.settings.recovery_folder
        self._space.runner.submit(_LANE, lambda _: left_behind(root), partial(self._offer, asked), message_for)

    def _offer(self, asked: bool, found: dict[Path, About]) -> None:
        if found:
            choices = [(about.name, _described(about), folder) for folder, about in found.items()]
            dialog = RecoveryDialog(self._space.window, choices)
            dialog.recover_wanted.connect(lambda folder: self._files.once_safe(partial(self._recover, folder)))
            dialog.delete_wanted.connect(self._delete)
            dialog.open()
        elif asked:
            tell(self._space.window, "There is nothing to recover.", "No crash has left any unsaved work behind.")

    def _recover(self, folder: Path) -> None:
        spare, before = HeldSpare(folder), self._session.project

        def read(task: Task) -> tuple[SavedProject, Path | None]:
            if not spare.take():
                raise UserError(_TAKEN)
            try:
                if not spare.about():
                    raise UserError(_TAKEN)
                return spare.read(task)
            finally:
                spare.release()  # The answer may be cancelled or declined.

        def loaded(work: tuple[SavedProject, Path | None]) -> None:
            if self._session.project is before and not self._space.table.is_behind:
                self._take(spare, *work)
            else:  # Edited while the copy was being read.
                self._files.once_safe(partial(self._take, spare, *work))

        self._space.run_chore("Recovering…", read, loaded, "The work was not recovered.")

    def _take(self, spare: HeldSpare, saved: SavedProject, path: Path | None) -> None:
        is_ours = spare.take() and spare.about() is not None
        crashed_before = is_ours and spare.mark_tried()
        self._session.open(saved, path)
        if is_ours:
            self.autosave.adopt(spare)
        # No file holds it, so closing has to ask.
        self._session.document.mark_saved(Project())
        self._session.changed.emit()
        if crashed_before:
            self._session.stop()
        self._space.say(f"Recovered {words.quoted(self._space.session.name)}. Save it to keep it.")

    def _delete(self, folder: Path) -> None:
        if (spare := HeldSpare(folder)).take():
            spare.delete()


def _described(about: About) -> str:
    where = f"Changes to {about.path}" if about.path else "Never saved"
    overtaken = "\nThat file has been saved since. Saving this will ask which to keep." if about.overtaken else ""
    return f"As it was {moment_in_words(about.written)}\n{where}{overtaken}"
