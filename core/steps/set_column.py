"""Says what a column holds. A recipe's `columns` entries become these steps, and so does settling a doubt."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, Self

import msgspec

from core import words
from core.data.cells.answers import is_no_answer
from core.data.cells.rules import DateOrder, DecimalMark, Rules, TimeForm, as_cell
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.kinds import MOST_LEVELS, as_ordered, conversion, reconsidered, with_blanks_for, with_level_order
from core.errors import UserError
from core.options.fields import Renaming, is_scale
from core.steps.base import Step, StepContext
from core.steps.scales import as_scale


class ColumnFacts(Step, frozen=True, kw_only=True):
    # `SetColumn` names it. It is here to keep its place in that step's digest, which saved columns remember.
    column: str = ""
    kind: Kind | None = None
    levels: tuple[str | int | float, ...] = ()
    # That the levels run from the lowest to the highest. A recipe may give "ordered" as the `kind`.
    # Unset, it is no part of the step's digest, which saved columns remember.
    ordered: bool | msgspec.UnsetType = msgspec.UNSET
    unit: str | None = None
    label: str | None = None
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    time_form: TimeForm | msgspec.UnsetType = msgspec.UNSET
    # Codes that stand for a blank, such as -99.
    missing: tuple[str | int | float, ...] = ()
    # What becomes of cells that are not of the column's kind.
    misfits: Literal["refuse", "blank"] = "refuse"

    @classmethod
    def from_recipe(cls, raw: Mapping[str, Any]) -> Self:
        return super().from_recipe({**raw, "kind": None, "ordered": True} if raw.get("kind") == "ordered" else raw)

    @property
    def only_labels(self) -> bool:
        changes_cells = self._kind_asked_for() or self.levels or self.missing or self.misfits == "blank"
        return not changes_cells and self.ordered is msgspec.UNSET

    def said_of(self, subject: str) -> str:
        blanks = f", with {words.quoted_listing(map(as_cell, self.missing))} as blank" if self.missing else ""
        blanks += ", with cells that do not fit as blank" * (self.misfits == "blank")
        if self.ordered:
            levels = f": {words.listing([as_cell(level) for level in self.levels], most=12)}" * bool(self.levels)
            return f"Treat {subject} as ordered{levels}{blanks}"
        if self.levels:
            return f"Order the levels of {subject}{blanks}"
        if kind := self._kind_asked_for():
            return f"Treat {subject} as {kind.noun}{blanks}"
        if self.missing:
            return f"Treat {words.quoted_listing(map(as_cell, self.missing))} in {subject} as blank"
        if self.misfits == "blank":
            return f"Treat cells that do not fit {subject} as blank"
        return f"Set the {'unit' if self.label is None else 'label'} of {subject}"

    def done_to(self, column: Column) -> tuple[Column, str]:
        """With any sentence that the user should read."""
        kind, remark, was_scale, was_measured = self._kind_asked_for(), "", is_scale(column), column.is_measured
        if column.suspicion and self.misfits == "blank":
            kind = kind or Kind(column.suspicion.kind)
        if self.missing:
            column = with_blanks_for(column, self.missing)
            column = column if kind else reconsidered(column)
        if kind:
            rules = Rules(self.decimal_mark, self.date_order, time_form=self.time_form or None)
            column, remark = conversion(column, kind, rules, self.misfits == "blank")
        if self.missing:
            # Again, since only now does -99 match "-99.0".
            column = with_blanks_for(column, self.missing)
        if self.levels and column.kind is Kind.CATEGORY:
            column = self._ordered(column)
        stays = was_scale and self.levels and not self.kind and self.ordered is not False
        if (self.ordered or stays) and column.kind is Kind.CATEGORY:
            has_order = self.levels or (was_measured and not column.level_codes)
            column = as_scale(column) if has_order else _by_meaning(column)
        elif column.ordered and (self.kind or self.ordered is False):
            column = column.changed(ordered=False)
        if self.unit is not None:
            column = column.changed(unit=self.unit)
        return column if self.label is None else column.changed(label=self.label), remark

    def _kind_asked_for(self) -> Kind | None:
        implied = (
            (self.levels or self.ordered, Kind.CATEGORY),
            (self.decimal_mark or self.time_form, Kind.NUMBER),
            (self.date_order, Kind.DATE),
        )
        return self.kind or next((kind for setting, kind in implied if setting), None)

    def _ordered(self, column: Column) -> Column:
        wanted = [as_cell(level) for level in self.levels]
        if column.levels and not set(wanted) & set(column.levels):
            raise UserError(
                f"{words.quoted(column.name)} has none of the levels {words.quoted_listing(wanted)}. "
                f"Its levels are {words.quoted_listing(column.levels)}."
            )
        return with_level_order(column, wanted)


def _by_meaning(column: Column) -> Column:
    if strays := [level for level in column.levels[:MOST_LEVELS] if is_no_answer(level)]:
        raise UserError(
            f"{words.quoted(strays[0])} in {words.quoted(column.name)} has no place on a scale, and would be given a "
            "score. Treat it as blank first, or put the levels in order yourself."
        )
    return as_ordered(column)


class SetColumn(ColumnFacts, frozen=True, kw_only=True):
    key: ClassVar[str] = "set_column"

    column: str

    def describe(self) -> str:
        return self.said_of(words.quoted(self.column))

    def columns_used(self) -> tuple[str, ...]:
        return (self.column,)

    def renamed(self, renaming: Renaming) -> Self:
        levels = tuple(renaming.level(self.column, level) for level in self.levels)
        return msgspec.structs.replace(self, column=renaming.column(self.column), levels=levels)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        column, remark = self.done_to(data[self.column])
        return (data.noting(self.id, remark) if remark else data).with_column(column)
