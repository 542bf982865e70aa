"""Puts another file, or the same one read anew, under a table's steps and analyses."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from app.workspace import Workspace
from core import words
from core.data.readers import ReadChoices
from core.project.importing import settled
from core.project.opening import open_source
from core.project.other_source import source_like, swapped_source
from core.project.project import Project
from core.steps.set_column import SetColumn
from core.task import Task
from widgets.dialogs.messages import tell

_MOST_REPORTED = 12


def swap(
    space: Workspace,
    table_id: str,
    path: Path,
    choices: ReadChoices | None = None,
    settlements: Sequence[SetColumn] = (),
) -> None:
    before, engine = space.session.project, space.session.engine

    def work(task: Task) -> tuple[Project, list[str]]:
        old, part = before.table(table_id).source, task.part(0, 0.6)
        source = source_like(old, path, part) if choices is None else open_source(path, choices, part)
        first = settled(source.data, settlements, task.part(0.6, 0.6))[1]
        return swapped_source(before, table_id, source, engine, task.part(0.6, 1), first)

    def swapped(project: Project, report: list[str]) -> None:
        if space.session.project is not before:  # Edited while the file was being read.
            if space.session.project.has_table(table_id):
                swap(space, table_id, path, choices, settlements)
            return
        space.session.apply(f"Load {path.name}", lambda _: project)
        if len(report) == 1:
            space.say(report[0])
            return
        more = ["The Steps panel has the rest."] * (len(report) > _MOST_REPORTED)
        text = "\n\n".join(report[:_MOST_REPORTED] + more)
        tell(space.window, f"The project now uses {words.quoted(path.name)}. Undo goes back.", text)

    def done(answer: tuple[Project, list[str]]) -> None:
        space.table.after_typing(partial(swapped, *answer))

    space.run_chore(f"Reading {path.name}…", work, done, "The data was not replaced.")
