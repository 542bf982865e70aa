"""Ordered scales as the steps need them."""

from collections.abc import Sequence

import numpy as np

from core.data.cells.categories import with_level_order
from core.data.column import Column
from core.data.kinds import numbered_levels
from core.options.fields import is_scale


def as_scale(column: Column) -> Column:
    """With its levels as they stand. Its codes are the scores only if they rise with the levels."""
    own = dict(numbered_levels(column)) | dict(column.level_codes)
    codes = [own.get(level, np.nan) for level in column.levels]
    rising = np.all(np.diff(codes, prepend=-np.inf) > 0)
    return column.changed(ordered=True, level_codes=tuple(zip(column.levels, codes, strict=True)) if rising else ())


def on_shared_scales(columns: Sequence[Column]) -> list[Column]:
    """An item that lacks a point, since nobody chose it, takes the scale of one that has them all."""
    scales = {column.levels: column for column in columns if is_scale(column)}
    longest_first = sorted(scales.values(), key=lambda scale: -len(scale.levels))

    def shared(column: Column) -> Column:
        for scale in longest_first if is_scale(column) else ():
            if len(scale.levels) > len(column.levels) and _fits(column, scale):
                return with_level_order(column, scale.levels).changed(level_codes=scale.level_codes)
        return column

    return [shared(column) for column in columns]


def _fits(item: Column, scale: Column) -> bool:
    in_order = tuple(level for level in scale.levels if level in item.levels) == item.levels
    return in_order and set(item.level_codes) <= set(scale.level_codes)


def shared_levels(columns: Sequence[Column]) -> tuple[str, ...]:
    """All their levels: by size if they are numbers, and otherwise keeping each column's order as far as may be."""
    levels: list[str] = []
    for own in sorted(dict.fromkeys(column.levels for column in columns), key=len, reverse=True):
        known = set(levels)
        for place, level in enumerate(own):
            if level not in known:
                levels.insert(levels.index(own[place - 1]) + 1 if place and known else place, level)
    numbers = numbered_levels(columns[0].changed(levels=tuple(levels)))
    in_order = all(np.all(np.diff([float(level) for level in each.levels]) > 0) for each in columns if numbers)
    return tuple(sorted(levels, key=float) if numbers and in_order else levels)
