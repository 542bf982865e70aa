"""Writing the prepared table for other programs."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from app.workspace import Workspace
from core import words
from core.data.dataset import Dataset
from core.data.export import EXPORT_TYPES, export_table
from core.files import refuse_original
from core.task import Task
from widgets.dialogs.files import choose_file_to_write
from widgets.dialogs.messages import ask_which, tell

_FAILURE = "The data was not exported."


class ExportCommands:
    def __init__(self, space: Workspace, stem: Callable[[], Path]) -> None:
        self._space, self._session, self._stem = space, space.session, stem
        menu = space.menus.file.addMenu("Export the &Data")
        for name, suffix in EXPORT_TYPES.items():
            space.menus.add(menu, f"&{name}…", partial(self._once_current, partial(self._ask_for_rows, name, suffix)))
        space.menus.enable(menu.menuAction(), lambda: space.is_free and space.session.data.columns)

    def _once_current(self, then: Callable[[Dataset], object]) -> None:
        session = self._session
        if session.data_is_current:
            then(session.data)
        else:
            work = partial(session.engine.prepare, session.project, table_id=session.table_id)
            self._space.run_chore("Working out the table…", work, then, _FAILURE)

    def _ask_for_rows(self, name: str, suffix: str, data: Dataset) -> None:
        choose = partial(self._choose_file, name, suffix)
        used = int(np.count_nonzero(data.in_use))
        if data.failure:
            tell(self._space.window, _FAILURE, data.failure.text)
        elif used == len(data):
            choose(False)
        else:
            left_out = f"Exclusions and filters leave {words.count(len(data) - used, 'row')} out of the analyses."
            answers = {f"The {used:,} in Use": partial(choose, True), f"All {len(data):,}": partial(choose, False)}
            ask_which(self._space.window, "Export which rows?", left_out, dict(answers))

    def _choose_file(self, name: str, suffix: str, only_in_use: bool) -> None:
        ending = re.sub(r"[^\w -]", "", self._session.table.name) or "prepared"
        suggested, write = Path(f"{self._stem()} {ending}{suffix}"), partial(self._write, only_in_use)
        choose_file_to_write(self._space.window, "Export the Data", suggested, {suffix: name}, write)

    def _write(self, only_in_use: bool, path: Path) -> None:
        def written(remarks: list[str]) -> None:
            self._space.say(f"Exported {path.name}")
            if remarks:
                tell(self._space.window, f"{words.quoted(path.name)} was exported.", "\n".join(remarks))

        def work(task: Task) -> list[str]:
            refuse_original(path, *project.files)
            return export_table(engine.prepare_whole(project, task.part(0, 0), table_id), path, task, only_in_use)

        engine, project, table_id = self._session.engine, self._session.project, self._session.table_id
        self._space.run_chore(f"Exporting {path.name}…", work, written, _FAILURE)
