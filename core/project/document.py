"""The one door for changes. Undo, the dirty mark and recomputation hang off it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Concatenate, ParamSpec

from core.fingerprint import new_id
from core.project.project import Project

Edit = Callable[[Project], Project]
Given = ParamSpec("Given")


def as_edit(change: Callable[Concatenate[Project, Given], Project]) -> Callable[Given, Edit]:
    """The function is then called without its project, and gives the `Edit` that will supply one."""
    return lambda *given, **named: lambda project: change(project, *given, **named)


@dataclass(frozen=True)
class _Change:
    label: str
    before: Project
    after: Project
    id: str = field(default_factory=new_id)


class Document:
    def __init__(self, project: Project, on_change: Callable[[], None] = lambda: None) -> None:
        self.project = self._saved = project
        self._on_change = on_change
        self._done: list[_Change] = []
        self._undone: list[_Change] = []

    def apply(self, label: str, edit: Edit) -> None:
        """An edit that raises, or that returns the project it was given, changes nothing."""
        change = _Change(label, self.project, edit(self.project))
        if change.after is not change.before:
            self._done.append(change)
            self._undone.clear()
            self._show(change.after)

    def amend(self, edit: Edit) -> None:
        """Rewrites the past as well, for a record that Undo must not take back. It counts as no change."""
        if edit(self.project) is self.project:
            return
        changes = (*self._done, *self._undone)
        states = {self.project, self._saved, *(state for each in changes for state in (each.before, each.after))}
        amended = {state: edit(state) for state in states}
        self.project, self._saved = amended[self.project], amended[self._saved]
        for stack in (self._done, self._undone):
            stack[:] = (replace(each, before=amended[each.before], after=amended[each.after]) for each in stack)

    def undo(self) -> None:
        if self._done:
            self._undone.append(self._done.pop())
            self._show(self._undone[-1].before)

    def redo(self) -> None:
        if self._undone:
            self._done.append(self._undone.pop())
            self._show(self._done[-1].after)

    @property
    def last_change(self) -> str | None:
        """A name for what Undo would take back. Unlike the project's identity, it outlasts `amend`."""
        return self._done[-1].id if self._done else None

    @property
    def undo_label(self) -> str | None:
        return self._done[-1].label if self._done else None

    @property
    def redo_label(self) -> str | None:
        return self._undone[-1].label if self._undone else None

    @property
    def dirty(self) -> bool:
        return self.project is not self._saved

    def mark_saved(self, project: Project) -> None:
        """Names the project that was written, since editing can go on during a save."""
        self._saved = project

    def _show(self, project: Project) -> None:
        self.project = project
        self._on_change()
