"""Typed-in values to predict for."""

from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.arrays import Array, Floats
from core.data.cells.rules import as_cell
from core.data.column import MILLISECONDS_A_DAY, Kind
from core.design.design import Design
from core.design.variable import Variable
from core.errors import UserError
from core.inference.regression.tables import Columns, interval_columns
from core.options.model_fields import Case
from core.results.table import Heading, Table
from core.stats.estimates import Estimates


@dataclass(frozen=True, eq=False)
class Cases:
    frame: dict[str, Array]
    # Each as "age 40, sex Male".
    labels: list[str]
    # Columns given a value outside those that the model was fitted to.
    outside: list[str]

    @classmethod
    def of(cls, design: Design, typed: tuple[Case, ...]) -> "Cases":
        variables = design.variables.values()
        given = {v.name: np.array([typed_value(v, case.get(v.name)) for case in typed]) for v in variables}
        labels = [
            ", ".join(f"{v.column.noun} {_written(v, given[v.name][i], v.name in case)}" for v in variables)
            for i, case in enumerate(typed)
        ]
        outside = [v.name for v in variables if not _within(v, given[v.name])]
        return cls(design.typical_frame(len(typed), given), labels, outside)

    def table(self, columns: Columns, note: str, rows: list[tuple[str, str]] | None = None) -> Table:
        if self.outside:
            note += f" Take care: {words.quoted_listing(self.outside)} is set outside what the model has seen."
        rows = rows or [(str(i), label or "Any row") for i, label in enumerate(self.labels, 1)]
        return Table.of("predictions", "Predictions", "For", rows, columns, note=note, unfolded=True)


def predicted_columns(mean: Estimates, one_row_se: Floats, confidence: float) -> Columns:
    one_row = replace(mean, se=one_row_se)
    return [
        (Heading("estimate", "Predicted", "The model's best guess of the outcome.", "estimate"), mean.value),
        *interval_columns(*mean.interval(confidence), confidence, "ci", "Where the average of many such rows lies."),
        *interval_columns(*one_row.interval(confidence), confidence, "pi", "Where one new such row is likely to fall."),
    ]


def _within(variable: Variable, values: Array) -> bool:
    if variable.is_category:
        return bool(np.isin(values, variable.codes).all())
    return bool(variable.extent[0] <= values.min() and values.max() <= variable.extent[1])


def _written(variable: Variable, value: float, typed: bool) -> str:
    return variable.column.spoken(value) if not typed or variable.column.kind is not Kind.NUMBER else f"{value:.10g}"


def typed_value(variable: Variable, typed: float | str | None) -> float:
    column = variable.column
    if typed is None:
        return variable.typical
    try:
        if variable.is_category:
            return column.levels.index(as_cell(typed))
        if column.kind is Kind.DATE:
            value = float(np.datetime64(str(typed), "ms").astype(np.int64)) / MILLISECONDS_A_DAY
        else:
            value = float(typed)
        if abs(value) < 1e100:
            return value
    except ValueError:
        pass
    wanted = {Kind.NUMBER: "a number", Kind.DATE: "a date such as 2024-03-28"}.get(column.kind)
    raise UserError(
        f"A prediction gives {words.quoted(column.name)} the value {words.quoted(str(typed))}. "
        f"Change it to {wanted or words.quoted_listing(column.levels, 'or')}."
    )
