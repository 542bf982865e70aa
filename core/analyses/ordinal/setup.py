"""From options to the rows, the design and the levels of an ordinal model."""

import numpy as np

from core import words
from core.analyses.ordinal.options import OrdinalOptions
from core.data.cells.categories import in_natural_order
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.design import Design
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.errors import UserError
from core.models.multinomial import MOST_CATEGORIES
from core.options.terms import distinct


def design_of(options: OrdinalOptions, data: Dataset) -> tuple[Design, Rows, Column]:
    """With the outcome as a category."""
    column, terms = data[options.outcome or ""], distinct(options.terms)
    rows = model_rows(data, column.name, terms, options.weights, [*filter(None, [options.clusters])])
    if column.kind is Kind.NUMBER:
        scores = np.unique(column.values[rows.used])
        if len(scores) > MOST_CATEGORIES:
            raise UserError(
                f"{words.quoted(column.name)} has {words.whole(len(scores))} different values, and the limit is "
                f"{MOST_CATEGORIES}. Put them in bins, or use linear regression."
            )
        codes = np.where(np.isin(column.values, scores), np.searchsorted(scores, column.values), -1).astype(np.int32)
        levels = tuple(f"{score:.15g}" for score in scores)
        column = column.changed(kind=Kind.CATEGORY, values=codes, levels=levels, ordered=True)
    design = Design(
        data, rows.used, terms, references=options.references, clusters=options.clusters, bases=options.bases
    )
    return design, rows, column


def lacks_order(column: Column) -> bool:
    """Words that are merely in the order of the alphabet, as "High", "Low" and "Medium" are on being read."""
    numbered = all(level[:1].isdigit() for level in column.levels)
    is_known = column.ordered or column.level_codes or numbered or len(column.levels) < 3
    return not is_known and tuple(in_natural_order(column.levels)) == column.levels
