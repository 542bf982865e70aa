"""The lines of a model that another analysis builds on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core import words
from core.analysis import Context, ModelSource
from core.arrays import Ints
from core.data.dataset import Dataset
from core.errors import UserError
from core.models.base import Model
from core.scripting.cells import change
from core.scripting.page import Page
from core.scripting.script import Fitting, Script, Tuned


def tuned_of(model: ModelSource, context: Context) -> Tuned | None:
    tuned = model.analysis.tuned
    return tuned(model.options, replace(context, data=model.reading(context.data))) if tuned else None


def own_reading(model: ModelSource, data: Dataset) -> Script:
    """The lines that read the script's columns as this model does."""
    page = Page()
    for column in model.own_columns():
        if column.version != data[column.name].version:
            rows = np.flatnonzero(data.in_use)
            change(page, data[column.name].take(rows), column.take(rows))
    if page.files:
        raise UserError(f"{words.quoted(model.title)} prepares a column in its own way. Its own tab has its code.")
    return Script(tuple(page.r), tuple(page.python))


def on_own_rows(model: Model, data: Dataset) -> tuple[Dataset, Script]:
    rows = np.flatnonzero(model.design.data.in_use & data.in_use)
    return on_rows(data, rows, "The rows that the model's own filter keeps")


def on_rows(data: Dataset, rows: Ints, which: str, names: Sequence[str] = ()) -> tuple[Dataset, Script]:
    """The table with just these rows in use, and the lines to match. If any is not in use, `names` are read anew."""
    wanted = np.zeros(len(data), bool)
    wanted[rows] = True
    narrowed, lines = data.using_only(wanted), Script.saying(which)
    if not data.in_use[rows].all():
        return narrowed, replace(lines, table=tuple(data[name].take(rows) for name in dict.fromkeys(names)))
    if not len(dropped := np.flatnonzero(~wanted[data.in_use])):
        return narrowed, Script((), ())
    r, python = "data <- data[-left_out, , drop = FALSE]", "data = data.drop(index=left_out - 1).reset_index(drop=True)"
    return narrowed, lines + Script((r,), (python,), {"left_out": dropped + 1})


def fitting_of(model: ModelSource, context: Context) -> Fitting:
    fitting = model.analysis.script(
        model.options, replace(context, data=model.reading(context.data), models=())
    ).fitting
    assert fitting is not None
    return replace(fitting, setup=own_reading(model, context.data) + fitting.setup)
