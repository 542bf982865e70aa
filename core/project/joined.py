"""Keeps a join up with later steps, so that correcting a key that had no match brings in its row."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from core.arrays import Bools, among
from core.data.dataset import Dataset
from core.data.stacking import picked, stacked
from core.errors import UserError
from core.steps.base import Step, StepContext
from core.steps.combine import Join
from core.steps.edit_cells import EditCells, row_ids


@dataclass(frozen=True)
class Joined:
    # Under the names that its keys have now.
    step: Join
    # From the name that each joined column has now to its name in the file.
    columns: dict[str, str]

    @classmethod
    def of(cls, step: Join, before: Dataset, after: Dataset, context: StepContext) -> "Joined":
        theirs = [column.name for column in step.brought(step.other(context))]
        return cls(step, dict(zip(after.names[len(before.names) :], theirs, strict=True)))

    def following(
        self, step: Step, before: Dataset, data: Dataset, context: StepContext
    ) -> tuple["Joined | None", Dataset]:
        """`data` is what the later `step` made of `before`. Once a key is deleted, there is nothing to follow."""
        join, columns = self.step, self.columns
        if renaming := step.renaming():
            join, columns = join.renamed(renaming), {renaming.column(name): to for name, to in columns.items()}
        if any(name not in data for name in join.columns_used()):
            return None, data
        joined = Joined(join, {name: to for name, to in columns.items() if name in data})
        keys = [name for name in join.columns_used() if name in before and data[name].version != before[name].version]
        if keys and (changed := _changed(keys, before, data)).any():
            with suppress(UserError):
                data = joined._looked_up(changed, step, data, context)
        return joined, data

    def _looked_up(self, changed: Bools, step: Step, data: Dataset, context: StepContext) -> Dataset:
        """A key that was typed gets its own values. Any other change only fills blanks."""
        other = self.step.other(context)
        matches = self.step.matches(data, other)
        is_typed = isinstance(step, EditCells)
        if not is_typed and (matches[changed] < 0).all():
            return data
        found = np.where(matches < 0, -1, len(data) + matches)
        for name, theirs in self.columns.items():
            wanted = changed if is_typed else changed & data[name].blank
            if isinstance(step, EditCells) and name in step.columns:
                wanted = wanted & ~among(data.row_ids, row_ids(step.columns[name].rows))
            rows = np.where(wanted, found, np.arange(len(data)))
            data = data.with_column(picked(stacked([data[name], other[theirs]]), rows).changed(name=name))
        return data.noting(self.step.id, *self.step.report(data, other, matches)).stamped(data.version)


def _changed(keys: list[str], before: Dataset, data: Dataset) -> Bools:
    rows, changed = before.rows_of(data.row_ids), np.zeros(len(data), bool)
    for name in keys:
        was, now = (column.as_text().fill_null("") for column in (picked(before[name], rows), data[name]))
        changed |= pc.not_equal(was, now).to_numpy(zero_copy_only=False)
    return changed
