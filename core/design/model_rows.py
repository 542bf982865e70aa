"""The rows that a regression is fitted to, and its design on them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core import words
from core.arrays import Ints
from core.data.dataset import Dataset
from core.design.design import Design, Serial
from core.design.rows import Rows, complete_rows, with_contrast
from core.errors import UserError
from core.options.terms import Terms, columns_in, distinct


def model_rows(data: Dataset, outcome: str, terms: Terms, weights: str | None, others: Sequence[str] = ()) -> Rows:
    if outcome in columns_in(terms):
        raise UserError(
            f"{words.quoted(outcome)} is the outcome, so it cannot also explain it. Remove it from one place."
        )
    rows = complete_rows(data, [outcome, *columns_in(terms), *([weights] if weights else []), *others])
    if weights is None:
        told = (with_contrast(each, data, data[outcome], rows.used) for each in rows.notices)
        return replace(rows, notices=tuple(told))
    values = data[weights].values[rows.used]
    if np.any(values < 0):
        raise UserError(
            f"Weights cannot be negative, but {words.quoted(weights)} is in {data.name_rows(rows.used[values < 0])}. "
            "Correct the data, or choose another column."
        )
    if not values.any():
        raise UserError(f"Every weight in {words.quoted(weights)} is zero. Choose another column.")
    return rows.without(data, values == 0, f"for a zero weight in {weights}")


def design_of(data: Dataset, rows: Ints, options: Any) -> Design:
    """For a regression that offers codings, bases, clusters and order in time."""
    layout = distinct(options.terms), options.intercept, options.coding, options.references
    serial = Serial(options.order_by) if options.serial else None
    return Design(data, rows, *layout, clusters=options.clusters, serial=serial, at=options.at, bases=options.bases)
