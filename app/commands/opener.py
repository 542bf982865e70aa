"""What importing and recovery need of the File menu's commands, which own them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from core.project.file import SavedProject
from core.task import Task


class Opener(Protocol):
    @property
    def last_folder(self) -> Path: ...

    def once_safe(self, then: Callable[[], None]) -> None:
        """After offering to save any changes."""

    def load(self, path: Path, work: Callable[[Task], Any]) -> None: ...

    def snapshot(self) -> SavedProject: ...
