"""Every kind of edit to the data, with random arguments."""

import random

import numpy as np
from PySide6.QtWidgets import QApplication

from app.commands.swapping import swap
from core.project import edits
from core.steps.base import step_from_recipe
from core.steps.combine import Join
from tests.support import table

ROWS = 24


def write(path, numbers):
    lines = [f"r{n},{n * 7 % 11 + n / 4},{n % 9 + 1},{'abc'[n % 3]}\n" for n in numbers]
    path.write_text("key,y,x,g\n" + "".join(lines))
    return path


def cells(data):
    return {each.name: (each.kind, each.levels, each.as_text().to_pylist()) for each in data.columns}


class Meddler:
    """Each public method is one thing that a user might do next."""

    def __init__(self, user, folder, seed):
        self._user, self._session, self._folder, self._random = user, user.session, folder, random.Random(seed)

    def _column(self, *kinds):
        """Never the key, by which the test knows the rows."""
        names = [c.name for c in self._session.data.columns if c.name != "key" and (not kinds or c.kind in kinds)]
        return self._random.choice(names or ["absent"])

    def _go_to_a_cell(self):
        data, name = self._session.data, self._column()
        if name in data:
            self._user.space.table.go_to(self._random.randrange(len(data)), data.names.index(name))
        return name in data

    def _add(self, *choices):
        self._user.space.add_step(step_from_recipe(self._random.choice(choices)))

    def _name(self):
        return self._random.choice(["x", "y", "g", "p", "q", "s", "t"])

    def type(self):
        if self._go_to_a_cell():
            at = self._user.space.table.currentIndex()
            text = self._random.choice(["3", "4.5", "7", "12", "", "a", "1o"])
            self._user.space.table.typed.emit(at.row(), at.column(), text)

    def paste(self):
        if self._go_to_a_cell():
            QApplication.clipboard().setText("5\n6\n8\n")
            self._user.window.table.editing.paste()

    def insert_row(self):
        if self._go_to_a_cell():
            self._user.window.table.editing.insert_rows(below=True)

    def delete_row(self):
        if len(self._session.data) > 8 and self._go_to_a_cell():
            self._user.window.table.editing.delete_rows()

    def exclude(self):
        ids = np.array([self._random.choice(self._session.data.row_ids)])
        self._session.apply("Exclude", edits.exclude_rows(self._session.data, ids))

    def compute(self):
        number, name = self._column("number"), self._name()
        self._add(
            {"step": "transform", "column": number, "function": "z_score", "name": name},
            {"step": "formula", "formula": f"[{number}] * 2", "name": name},
            {"step": "lag", "column": number, "name": name},
            {"step": "bins", "column": number, "bins": 2, "name": name},
        )

    def filter(self):
        self._add(
            {"step": "filter", "conditions": [{"column": self._column("number"), "test": "below", "values": [12]}]},
            {"step": "filter", "conditions": [{"column": self._column("category"), "test": "is_not", "values": ["a"]}]},
        )

    def rename(self):
        self._add(
            {"step": "rename_column", "column": self._column(), "name": self._name()},
            {"step": "edit_levels", "column": self._column("category"), "names": {"a": "b", "b": "b"}},
            {"step": "edit_levels", "column": self._column("category"), "names": {"a": "c", "c": "a"}},
        )

    def rearrange(self):
        self._add(
            {"step": "set_column", "column": self._column(), "kind": "number", "misfits": "blank"},
            {"step": "set_column", "column": self._column(), "kind": "category"},
            {"step": "sort_rows", "by": [self._column()]},
            {"step": "label_rows", "column": "key"},
            {"step": "delete_columns", "columns": [self._column()]},
            {"step": "to_long", "columns": [self._column("number"), self._column("number")]},
            {"step": "aggregate", "by": ["key"], "columns": [self._column("number")]},
        )

    def derive(self):
        step = self._random.choice(
            [
                {"step": "to_long", "columns": [self._column("number"), self._column("number")]},
                {"step": "aggregate", "by": [self._column("category")], "columns": [self._column("number")]},
            ]
        )
        if len(self._session.project.tables) < 4:
            self._session.apply("Reshape", edits.derive_table(self._session.table_id, step_from_recipe(step)))

    def turn(self):
        self._session.show_table(self._random.choice(self._session.project.tables).id)

    def join(self):
        other = table({"g": ["a", "b", "7"], "q": [1, 2, 3]})
        self._user.space.add_step(Join(file="other", table=other.version, on=((self._column("category"), "g"),)), other)

    def model(self):
        terms = ((self._column("number", "category"),),)
        change = edits.set_options(self._session.entry_id, outcome=self._column("number"), terms=terms)
        self._session.apply("Change the Model", change)

    def remove_step(self):
        if steps := self._session.table.steps:
            self._user.window.preparation.remove(self._random.choice(steps))

    def swap(self):
        numbers = self._random.sample(range(ROWS + 3), ROWS)
        swap(self._user.space, "", write(self._folder / "other.csv", numbers))

    def undo(self):
        self._session.document.undo()

    def undo_and_redo(self):
        self._session.document.undo()
        self._session.document.redo()

    def reopen(self):
        self._session.path = path = self._folder / "saved.plainfit"
        self._user.window.files.save()
        self._user.settle()
        self._user.open(path)
