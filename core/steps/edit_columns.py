"""Columns inserted, deleted, moved or renamed, their levels renamed, and the one that labels the rows."""

from dataclasses import replace
from typing import Annotated, ClassVar, Self

import msgspec

from core import words
from core.data.cell_edits import blank_column
from core.data.cells.categories import recoded, with_level_order
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.kinds import numbered_levels
from core.errors import UserError
from core.options.fields import CATEGORIES, ColumnField, ColumnsField, Renaming, TextField
from core.steps.base import Step, StepContext
from core.steps.scales import as_scale

_Before = Annotated[str | None, ColumnField("Before", "The column to put them before; with none, the end.", fewest=0)]


def _placed(data: Dataset, others: list[Column], columns: list[Column], before: str | None) -> Dataset:
    at = next((place for place, column in enumerate(others) if column.name == before), len(others))
    return replace(data, columns=(*others[:at], *columns, *others[at:]))


class InsertColumns(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "insert_columns"

    names: tuple[str, ...]
    before: str | None = None

    def describe(self) -> str:
        return f"Insert {words.quoted_listing(self.names)}"

    def renamed(self, renaming: Renaming) -> Self:
        return msgspec.structs.replace(self, before=self.before and renaming.column(self.before))

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        for name in self.names:
            data.check_unused(name)
        columns = [blank_column(name, len(data)).changed(origin=self.id) for name in dict.fromkeys(self.names)]
        return _placed(data, list(data.columns), columns, self.before)


class DeleteColumns(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "delete_columns"
    dialog_title: ClassVar[str] = "Delete Columns"

    columns: Annotated[tuple[str, ...], ColumnsField("Columns", "The columns to take out of the table.")] = ()

    def describe(self) -> str:
        return f"Delete {words.quoted_listing(self.columns)}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        gone = set(self.columns)
        return replace(data.without(gone), label_column=None if data.label_column in gone else data.label_column)


class MoveColumns(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "move_columns"
    dialog_title: ClassVar[str] = "Move Columns"

    columns: Annotated[tuple[str, ...], ColumnsField("Columns", "The columns to move, in their new order.")] = ()
    before: _Before = None

    def describe(self) -> str:
        place = f"before {words.quoted(self.before)}" if self.before else "to the end"
        return f"Move {words.quoted_listing(self.columns)} {place}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        moved = {name: data[name] for name in self.columns}
        return _placed(data, [c for c in data.columns if c.name not in moved], list(moved.values()), self.before)


class RenameColumn(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "rename_column"
    dialog_title: ClassVar[str] = "Rename a Column"

    column: Annotated[str | None, ColumnField("Column", "The column to rename.")] = None
    name: Annotated[str, TextField("New name", "A name that no other column has.")] = ""

    def describe(self) -> str:
        return f"Rename {words.quoted(self.column or '')} to {words.quoted(self.name)}"

    def renaming(self) -> Renaming:
        return Renaming({self.column or "": self.name}, {})

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        if self.name != self.column:
            data.check_unused(self.name)
        columns = tuple(replace(c, name=self.name) if c.name == self.column else c for c in data.columns)
        label = self.name if data.label_column == self.column else data.label_column
        return replace(data, columns=columns, label_column=label)


class EditLevels(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "edit_levels"

    column: str
    # Old to new. Levels given the same name are merged.
    names: dict[str, str] = {}
    # The levels to put first, by their new names.
    order: tuple[str, ...] = ()

    def describe(self) -> str:
        verb = "Merge" if len(set(self.names.values())) < len(self.names) else "Rename" if self.names else "Order the"
        changes = words.listing([f"{old} as {new}" for old, new in self.names.items() if old != new], most=12)
        return f"{verb} levels of {words.quoted(self.column)}{f': {changes}' * bool(changes)}"

    def renaming(self) -> Renaming:
        return Renaming({}, {self.column: self.names})

    def renamed(self, renaming: Renaming) -> Self:
        names = {renaming.level(self.column, old): new for old, new in self.names.items()}
        order = tuple(new if new in names.values() else renaming.level(self.column, new) for new in self.order)
        return msgspec.structs.replace(self, column=renaming.column(self.column), names=names, order=order)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return data.with_column(self.done_to(data[self.column]))

    def done_to(self, column: Column) -> Column:
        if column.kind not in CATEGORIES:
            raise UserError(f"{words.quoted(self.column)} holds {column.kind.noun}. Treat it as categories first.")
        if not all(name.strip() for name in self.names.values()):
            raise UserError("Each level needs a name. Type one.")
        names = [self.names.get(level, level) for level in column.levels]
        levels = {name: code for code, name in enumerate(dict.fromkeys(names))}
        # Merged levels no longer stand for one of the file's numbers.
        codes = (column.level_codes or numbered_levels(column)) if len(levels) == len(names) else ()
        column = column.changed(
            values=recoded(column.values, [levels[name] for name in names]),
            levels=tuple(levels),
            level_codes=tuple((self.names.get(level, level), code) for level, code in codes),
        )
        column = with_level_order(column, [name for name in self.order if name in levels])
        return as_scale(column) if column.ordered else column


class LabelRows(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "label_rows"
    dialog_title: ClassVar[str] = "Label the Rows"

    column: Annotated[str | None, ColumnField("Column", "Its cells name the rows in results.", fewest=0)] = None

    def describe(self) -> str:
        return f"Label the rows by {words.quoted(self.column)}" if self.column else "Stop labelling the rows"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return replace(data, label_column=self.column)
