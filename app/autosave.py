"""Keeps a spare copy of the open project for as long as it has unsaved changes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer

from app.spares import HeldSpare
from app.workspace import Workspace
from core.errors import UserError, message_for
from core.project.file import SavedProject
from core.project.project import Project
from widgets.dialogs.messages import tell

SECONDS_BETWEEN = 1.5
_LANE = "autosave"


class Autosave:
    def __init__(self, space: Workspace, snapshot: Callable[[], SavedProject]) -> None:
        self._space, self._session, self._snapshot = space, space.session, snapshot
        self._spare: HeldSpare | None = None
        self._kept: tuple[Project, object] | None = None
        self._failures = 0
        self.timer = QTimer(space.window, interval=round(1000 * SECONDS_BETWEEN))
        self.timer.timeout.connect(self.catch_up)
        # A project is replaced only once the user has saved its changes or given them up.
        self._session.replaced.connect(self.forget)
        self._session.changed.connect(self._start_timer)

    def _start_timer(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def catch_up(self) -> None:
        session = self._session
        # Keys that are waiting change the project soon, and the next tick copies it with them.
        if self._space.runner.is_busy(_LANE) or (self._space.table.is_behind and not session.document.dirty):
            return
        if not session.document.dirty:
            self.timer.stop()
            self._kept = None
            if self._spare:
                self._spare.withdraw()
        elif self._kept != (now := (session.project, session.stamp)):
            try:
                if not (self._spare and self._spare.folder.is_dir()):
                    self._spare = HeldSpare.new_in(self._space.settings.recovery_folder)
            except OSError as error:
                self._fail(error)
                return
            work = partial(self._spare.write, self._snapshot(), session.name, session.path)
            self._space.runner.submit(_LANE, work, partial(self._written, now), self._fail)

    def _written(self, kept: tuple[Project, object], _: None) -> None:
        self._kept, self._failures = kept, 0
        if not self._session.document.dirty:  # Saved meanwhile.
            self.catch_up()

    def _fail(self, error: Exception) -> None:
        """It goes on trying. Said once, and not the first time, since a virus scanner may hold a file for a moment."""
        self._failures += 1
        if self._failures != 2:
            return
        folder = self._space.settings.recovery_folder
        cause = f"The drive may be full, or this folder read-only: {folder}"
        tell(
            self._space.window,
            "Autosave is not working.",
            "Your work is still here, but a crash would lose the latest changes, so save it yourself for now. "
            + (cause if isinstance(error, OSError | UserError) else message_for(error)),
        )

    def adopt(self, spare: HeldSpare) -> None:
        """The open project has just been read from it, so it stays on disk through any further crash."""
        self._spare, self._kept = spare, (self._session.project, self._session.stamp)

    def forget(self, quitting: bool = False) -> None:
        self.timer.stop()
        self._space.runner.cancel(_LANE)
        if (spare := self._spare) and quitting:
            spare.delete()
        elif spare:
            spare.withdraw()
            # Removing a large file takes a while.
            self._space.runner.submit(f"deleting {spare.folder.name}", lambda _: spare.delete(), bool, message_for)
        self._spare = self._kept = None
