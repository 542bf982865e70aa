"""Puts another file, or the same one read anew, under a table's steps and analyses."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from app.workspace import Workspace
from core import words
from core.data.readers import ReadChoices
from core.project.project import Project
from core.steps.set_column import SetColumn
from widgets.dialogs.messages import tell

_MOST_REPORTED = 12


def swap(
    space: Workspace,
    table_id: str,
    path: Path,
    choices: ReadChoices | None = None,
    settlements: Sequence[SetColumn] = (),
) -> None:
    before = space.session.project

    def swapped(answer: tuple[Project, list[str]]) -> None:
        project, report = answer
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

    work = space.session.swap_for(before.table(table_id), path, choices, settlements)
    space.run_chore(
        f"Reading {path.name}…",
        work,
        lambda answer: space.table.after_typing(partial(swapped, answer)),
        "The data was not replaced.",
    )
