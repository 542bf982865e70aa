"""A model's predictions for the rows of another table, and their outcomes as it codes them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Array, Bools, Floats
from core.data.cells.categories import recoded
from core.data.column import Column, Kind
from core.data.kinds import converted
from core.data.readers.capitals import as_spelt_in
from core.design.variable import Variable
from core.errors import UserError
from core.inference.validation.named_model import NamedModel
from core.task import Task


@dataclass(frozen=True, eq=False)
class NewRows:
    frame: dict[str, Array]
    # Targets × rows, with NaN where there is no prediction.
    predicted: Floats
    # By column: the rows with a blank that the model cannot take, with a level that it has not seen, and with a number
    # beyond those that it was fitted to.
    blank: dict[str, Bools]
    unseen: dict[str, Bools]
    beyond: dict[str, Bools]

    @classmethod
    def of(cls, model: NamedModel, columns: Mapping[str, Column], length: int, task: Task) -> "NewRows":
        design, frame = model.design, dict[str, Array]()
        blank, unseen, beyond = dict[str, Bools](), dict[str, Bools](), dict[str, Bools]()
        for name in model.needs:
            task.check()
            known = design.variable(design.data[name])
            column = of_its_kind(columns[name], known.column)
            frame[name], unseen[name] = _as_known(column, known, design.takes_blanks)
            blank[name] = column.blank & (not design.takes_blanks)
            if not known.is_category and len(known.values):
                beyond[name] = (frame[name] < known.extent[0]) | (frame[name] > known.extent[1])
        # Any value will do for a column that the model has dropped.
        predicted = model.predict(design.typical_frame(length, {}) | frame, length, task)
        predicted = np.where(in_any(blank, length) | in_any(unseen, length), np.nan, predicted)
        found = ({name: rows for name, rows in each.items() if rows.any()} for each in (blank, unseen, beyond))
        return cls(frame, predicted, *found)


def in_any(marks: Mapping[str, Bools], length: int) -> Bools:
    return np.any([np.zeros(length, bool), *marks.values()], axis=0)


def values_in(column: Column, rows: Bools) -> str:
    firsts = np.flatnonzero(rows)[np.unique(column.values[rows], return_index=True)[1]]
    return words.listing([words.quoted(column.cell(row)) for row in firsts[:6]], total=len(firsts))


def of_its_kind(column: Column, known: Column) -> Column:
    if column.kind is known.kind:
        return column
    scores = dict(known.level_codes)
    if (
        known.kind is Kind.NUMBER
        and column.levels
        and scores.keys() >= set(own := as_spelt_in([*scores], column.levels))
    ):
        return Column(column.name, Kind.NUMBER, np.array([*map(scores.get, own), np.nan])[column.values])
    try:
        return converted(column, known.kind)
    except UserError as error:
        raise UserError(f"The model needs {known.kind.noun} in {words.quoted(column.name)}. {error}") from None


def _as_known(column: Column, known: Variable, takes_blanks: bool = False) -> tuple[Array, Bools]:
    """The values as the model codes them, and where there is a level that it has not seen."""
    if not known.is_category:
        return column.values, np.zeros(len(column), bool)
    seen = [known.column.levels[code] for code in known.codes]
    own = pa.array(as_spelt_in(seen, column.levels), pa.string())
    places = pc.index_in(own, pa.array(seen, pa.string())).fill_null(-1).to_numpy()
    places = recoded(column.values, places)
    return np.where(column.blank & takes_blanks, -1, known.codes[places]), (places < 0) & ~column.blank


def refuse_unscorable(model: NamedModel) -> None:
    fit, title = model.fit, words.quoted(model.title)
    if fit.outcome_kind == "time":
        raise UserError(f"{title} predicts times to an event, which cannot be scored here. Choose another model.")
    is_share = fit.predicts_chances and (fit.trials or any(np.any(y.values[fit.design.rows] % 1) for y in fit.targets))
    is_relative = fit.outcome_kind == "yes_no" and not fit.predicts_chances
    if is_share or is_relative or (len(fit.targets) > 1 and not fit.levels):
        raise UserError(f"{title} does not predict one number or one category for each row. Choose a model that does.")


def observed_in(model: NamedModel, outcome: Column) -> Floats:
    """Targets × rows. NaN marks a blank, or a category that the model has not seen."""
    known, rows = Variable.of(model.design.data[outcome.name], model.design.rows), model.design.rows
    outcome = of_its_kind(outcome, known.column)
    values, unseen = _as_known(outcome, known)
    if not model.fit.predicts_chances:
        return values[None]
    seen, firsts = np.unique(known.values, return_index=True)
    places = np.searchsorted(seen, values).clip(max=len(seen) - 1)
    lines = np.array([target.values[rows[firsts]] for target in model.targets], float)
    return np.where(unseen | outcome.blank | (seen[places] != values), np.nan, lines[:, places])
