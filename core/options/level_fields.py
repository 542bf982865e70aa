"""Fields about the levels of the column that another field holds."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.base import Options
from core.options.fields import CATEGORIES, ColumnField, ColumnsField, Field, Renaming, Slot

_ROWS_GLANCED_AT, _MOST_CODES = 5000, 30


def levels_offered(column: Column) -> tuple[str, ...]:
    """A category's levels, or the codes seen at a glance in a column of numbers that has only a few."""
    if column.kind is not Kind.NUMBER:
        return column.levels
    spread_out = column.values[:: len(column) // _ROWS_GLANCED_AT + 1]
    seen = np.concatenate([column.values[:_ROWS_GLANCED_AT], spread_out])
    codes = np.unique(seen[np.isfinite(seen)])
    return tuple(dict.fromkeys(f"{code:.15g}" for code in codes)) if len(codes) <= _MOST_CODES else ()


@dataclass(frozen=True, eq=False)
class _ForGroups(Slot):
    """Also accepts numbers that are only a few codes, such as 0 and 1."""

    kinds: tuple[Kind, ...] = CATEGORIES
    _: KW_ONLY
    # A column with more codes than this must be dragged here, since a double-click more likely means another slot.
    most_codes: int = _MOST_CODES

    def takes(self, column: Column) -> bool:
        return super().takes(column) or 0 < len(levels_offered(column)) <= self.most_codes

    def check(self, value: Any, options: Any, data: Dataset) -> None:
        Slot.check(replace(self, most_codes=_MOST_CODES), value, options, data)


class GroupColumnField(_ForGroups, ColumnField):
    """`str | None`: the column that says which group each row is in."""


class GroupColumnsField(_ForGroups, ColumnsField):
    """`tuple[str, ...]`: columns whose combinations make the groups."""


@dataclass(frozen=True, eq=False)
class OfLevels(Field):
    # The attribute that names the column.
    of: str

    def column(self, options: Any, data: Dataset) -> Column | None:
        name = getattr(options, self.of)
        return next((column for column in data.columns if column.name == name), None)

    def offered(self, options: Any, data: Dataset) -> tuple[str, ...]:
        column = self.column(options, data)
        return () if column is None else levels_offered(column)

    def check_level(self, level: str, options: Any, data: Dataset) -> None:
        column = self.column(options, data)
        if column is not None and level not in (known := levels_offered(column)) and not _holds(column, level):
            raise UserError(
                f"{words.quoted(column.name)} has no level {words.quoted(level)}. "
                f"Under {words.quoted(self.label)}, use {words.quoted_listing(known, 'or')}."
            )


def _holds(column: Column, code: str) -> bool:
    return column.kind is Kind.NUMBER and any(f"{value:.15g}" == code for value in np.unique(column.values))


@dataclass(frozen=True, eq=False)
class LevelField(OfLevels):
    """`str | None`. `unset` says what None stands for."""

    unset: str

    def wanted(self, options: Any, levels: tuple[str, ...]) -> bool:
        return bool(levels)

    def unset_text(self, levels: tuple[str, ...]) -> str:
        return self.unset

    def normalised(self, raw: Any) -> Any:
        return f"{raw:.15g}" if type(raw) in (int, float) else raw

    def renamed(self, value: str | None, options: Any, renaming: Renaming) -> str | None:
        return renaming.level(getattr(options, self.of), value)

    def check(self, value: str | None, options: Any, data: Dataset) -> None:
        if value is not None:
            self.check_level(value, options, data)


class SharesField(OfLevels):
    """`dict[str, float]`: by level, numbers in proportion to the shares. Empty means equal shares."""

    def renamed(self, value: dict[str, float], options: Any, renaming: Renaming) -> dict[str, float]:
        merged: dict[str, float] = {}
        for old, share in value.items():
            level = renaming.level(getattr(options, self.of), old)
            merged[level] = merged.get(level, 0) + share
        return merged

    def check(self, value: dict[str, float], options: Any, data: Dataset) -> None:
        for level, share in value.items():
            if not 0 <= share < math.inf:
                raise UserError(f"The share of {words.quoted(level)} must be a number from 0 up.")
            self.check_level(level, options, data)


class LevelOptions(Options, frozen=True, kw_only=True):
    """Forgets what was said about a column's levels when another column takes its place."""

    def changed(self, **changes: Any) -> Self:
        swapped = {name for name, value in changes.items() if value != getattr(self, name)}
        stale = {o.attribute: o.default for o in self.form() if isinstance(o.field, OfLevels) and o.field.of in swapped}
        return super().changed(**stale | changes)
