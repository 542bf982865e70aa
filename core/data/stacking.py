"""Columns put end to end, or picked from with gaps."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from core import words
from core.arrays import Ints
from core.data.cells.categories import recoded
from core.data.column import Column, Kind
from core.data.kinds import converted
from core.data.readers.limits import check_shape
from core.errors import Unreadable, UserError


def picked(column: Column, rows: Ints) -> Column:
    """The cells in these rows, with a blank for row −1."""
    gaps = rows < 0
    values = column.values[rows] if len(column) else np.empty(len(rows), column.values.dtype)
    values[gaps] = column.blank_value
    text = None if column.text is None else column.text.take(pa.array(rows, mask=gaps))
    return column.changed(values=values, text=text, suspicion=column.suspicion)


def blanks_like(column: Column, length: int) -> Column:
    return picked(column, np.full(length, -1))


def made_alike(column: Column, model: Column) -> Column:
    """The column in the model's kind, or as text if the model has categories and so can take any cell."""
    if column.kind is model.kind or not (column.is_measured or model.is_measured):
        return column
    if column.blank_count == len(column):
        return blanks_like(model, len(column)).changed(name=column.name)
    if column.is_measured and model.is_measured:
        raise UserError(
            f"{words.quoted(column.name)} holds {column.kind.noun}, and cannot go with {model.kind.noun}. "
            "Give them the same kind."
        )
    return converted(column, model.kind)


def stacked(parts: Sequence[Column]) -> Column:
    """Under the name, and as far as may be in the kind, of the first part that is not all blank."""
    model = next((part for part in parts if part.blank_count < len(part)), parts[0])
    parts = [made_alike(part, model) for part in parts]
    if model.is_measured or all(part.kind is Kind.CATEGORY and part.levels == model.levels for part in parts):
        return model.changed(values=np.concatenate([part.values for part in parts]))
    if any(part.kind is Kind.TEXT for part in parts):
        text = Column.of_text("", pa.concat_arrays([part.as_text().cast(pa.string()) for part in parts]))
        return model.changed(kind=Kind.TEXT, values=text.values, text=text.text, levels=())
    every = [model, *parts] if model.ordered else parts
    place = {level: i for i, level in enumerate(dict.fromkeys(level for part in every for level in part.levels))}
    codes = [recoded(part.values, [place[level] for level in part.levels]) for part in parts]
    # A level from elsewhere has no known place on a scale.
    in_order = model.ordered and len(place) == len(model.levels)
    return model.changed(values=np.concatenate(codes), levels=tuple(place), ordered=in_order)


def check_size(rows: int, columns: int) -> None:
    try:
        check_shape(rows, columns)
    except Unreadable as fault:
        size = str(fault).partition(". ")[0]
        raise UserError(f"The table that this makes {size}. Use fewer rows or columns.") from None
