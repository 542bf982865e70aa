"""Which rows had an event, by the value of a column."""

from dataclasses import dataclass

import numpy as np

from core import words
from core.arrays import Bools, Ints
from core.data.column import Column
from core.design.groups import Groups
from core.errors import UserError

_MOST_VALUES = 30


@dataclass(frozen=True, eq=False)
class Events:
    column: Column
    values: Groups
    level: str

    @classmethod
    def of(cls, column: Column, rows: Ints, level: str | None) -> "Events":
        """With no `level`, it is the second of two, or a 1 that every row has. The rows may lack one that is given."""
        values = Groups.of([column], rows, _MOST_VALUES, "Choose the column that says whether the event happened.")
        labels, name = values.labels, words.quoted(column.name)
        if level is None and len(labels) != 2 and labels != ("1",):
            has = f"has {len(labels)} values, {words.quoted_listing(labels)}"
            raise UserError(
                f"{name} {has if len(labels) > 1 else f'is {words.quoted(labels[0])} in every row used'}. Under "
                "“Event”, choose the value that means that the event happened."
            )
        return cls(column, values, labels[-1] if level is None else level)

    def having(self, level: str) -> Bools:
        return np.array([label == level for label in self.values.labels])[self.values.codes]

    @property
    def happened(self) -> Bools:
        return self.having(self.level)

    @property
    def others(self) -> list[str]:
        return [label for label in self.values.labels if label != self.level]

    @property
    def told(self) -> str:
        return f"{self.column.noun} = {self.level}"

    def of_both_kinds(self) -> "Events":
        if self.happened.all() or not self.happened.any():
            how = "never" if self.others else "always"
            raise UserError(
                f"{words.quoted(self.column.name)} is {how} {words.quoted(self.level)} in the rows used, so there is "
                "nothing to tell apart. Choose another outcome, or another value under “Event”."
            )
        return self
