"""Copying and saving a plot or a figure."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from app.workspace import Workspace
from core import words
from core.files import replacing
from core.task import Task
from widgets.dialogs.files import choose_file_to_write, folder_beside
from widgets.plots.export import FORMATS

T = TypeVar("T")


class PictureOutput:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session = space, space.session
        self._last_folder: Path | None = None

    def copy_forms(self, noun: str, make: Callable[[Task], tuple[QImage, bytes]]) -> None:
        """As an image, and as any SVG drawing for the programs that take one."""

        def copied(forms: tuple[QImage, bytes]) -> None:
            mime = QMimeData()
            mime.setImageData(forms[0])
            if forms[1]:
                mime.setData("image/svg+xml", forms[1])
            QGuiApplication.clipboard().setMimeData(mime)
            self._space.say(f"{noun.title()} copied.")

        self._chore(f"Copying the {noun}…", make, copied, f"The {noun} was not copied.")

    def save_as(self, parent: QWidget, noun: str, name: str, suffix: str, make: Callable[[Task], bytes]) -> None:
        def write(path: Path, task: Task) -> None:
            content = make(task)
            task.check()
            with replacing(path) as draft:
                draft.write_bytes(content)

        def chosen(path: Path) -> None:
            self._last_folder = path.parent
            done = f"{noun.title()} exported to {words.quoted(path.name)}."
            self._chore(
                f"Exporting the {noun}…",
                partial(write, path),
                lambda _: self._space.say(done),
                f"The {noun} was not exported.",
            )

        folder = self._last_folder or folder_beside(self._session.path)
        safe = re.sub(r'[\\/:*?"<>|\x00-\x1f]', " ", name)[:80].strip(" .") or "Plot"
        choose_file_to_write(
            parent, f"Export the {noun.title()}", folder / f"{safe}{suffix}", {suffix: FORMATS[suffix]}, chosen
        )

    def _chore(self, doing: str, work: Callable[[Task], T], done: Callable[[T], object], failure: str) -> None:
        if self._space.is_free_or_tells(failure):
            self._space.run_chore(doing, work, done, failure)
