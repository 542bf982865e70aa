"""Says one thing of many columns at once."""

from dataclasses import replace
from typing import ClassVar, Self

import msgspec

from core import words
from core.data.dataset import Dataset
from core.data.kinds import numbered_levels
from core.errors import UserError
from core.options.fields import Renaming
from core.steps.base import Step, StepContext
from core.steps.edit_columns import EditLevels
from core.steps.scales import on_shared_scales
from core.steps.set_column import ColumnFacts

_MOST_REMARKS = 5


class SetColumns(ColumnFacts, frozen=True, kw_only=True):
    key: ClassVar[str] = "set_columns"

    columns: tuple[str, ...]
    # Old levels to new, before they are put in order. Levels given the same name are merged.
    names: dict[str, str] = {}
    # A label for each of some of the columns.
    labels: dict[str, str] = {}

    def describe(self) -> str:
        subject = words.quoted_listing(self.columns)
        if self.names:
            changes = words.listing([f"{old} as {new}" for old, new in self.names.items() if old != new], most=4)
            return f"Rename levels of {subject}: {changes}"
        return f"Set the label of {subject}" if self.labels else self.said_of(subject)

    def columns_used(self) -> tuple[str, ...]:
        return self.columns

    def mentions(self, name: str) -> bool:
        return name in self.columns

    def for_column(self, name: str) -> Step:
        return msgspec.structs.replace(self, columns=(name,))

    def renaming(self) -> Renaming | None:
        return Renaming({}, dict.fromkeys(self.columns, self.names)) if self.names else None

    def renamed(self, renaming: Renaming) -> Self:
        def spellings(level: object) -> list[str]:
            return [*dict.fromkeys(renaming.level(name, level) for name in self.columns)]

        changes = {
            "columns": tuple(map(renaming.column, self.columns)),
            "labels": {renaming.column(name): label for name, label in self.labels.items()},
        }
        if not renaming.levels.keys().isdisjoint(self.columns):
            kept = set(self.names.values())
            changes["names"] = {each: new for old, new in self.names.items() for each in spellings(old)}
            changes["levels"] = tuple(e for old in self.levels for e in ([old] if old in kept else spellings(old)))
        return msgspec.structs.replace(self, **changes)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        if not self.columns:
            raise UserError("Name the columns to change.")
        made, remarks = {}, []
        for name in context.task.each(self.columns):
            column = EditLevels(column=name, names=self.names).done_to(data[name]) if self.names else data[name]
            column, remark = self.done_to(column)
            made[name] = column.changed(label=self.labels[name]) if name in self.labels else column
            remarks += [remark] * bool(remark)
        if self.ordered and not self.levels:
            worded = [column for column in made.values() if not numbered_levels(column)]
            made |= {column.name: column for column in on_shared_scales(worded)}
        data = replace(data, columns=tuple(made.get(column.name, column) for column in data.columns))
        more = [f"The like goes for {words.count(len(remarks) - _MOST_REMARKS, 'more column')}."]
        return data.noting(self.id, *remarks[:_MOST_REMARKS], *more * (len(remarks) > _MOST_REMARKS))
