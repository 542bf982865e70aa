"""From options to the rows, the design and the levels of an ordinal model."""

from core.analyses.ordinal.options import OrdinalOptions
from core.data.cells.categories import in_natural_order
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.design import Design
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.models.ordinal import as_levels
from core.options.terms import distinct


def design_of(options: OrdinalOptions, data: Dataset) -> tuple[Design, Rows, Column]:
    """With the outcome as a category."""
    column, terms = data[options.outcome or ""], distinct(options.terms)
    rows = model_rows(data, column.name, terms, options.weights, [*filter(None, [options.clusters])])
    column = as_levels(column, rows.used)
    design = Design(
        data, rows.used, terms, references=options.references, clusters=options.clusters, bases=options.bases
    )
    return design, rows, column


def lacks_order(column: Column) -> bool:
    """Words that are merely in the order of the alphabet, as "High", "Low" and "Medium" are on being read."""
    numbered = all(level[:1].isdigit() for level in column.levels)
    is_known = column.ordered or column.level_codes or numbered or len(column.levels) < 3
    return not is_known and tuple(in_natural_order(column.levels)) == column.levels
