"""The lines of a model that another analysis builds on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core import words
from core.analyses import lars
from core.analyses.component_regression.options import ComponentOptions
from core.analyses.component_regression.script import tuned as tuned_components
from core.analyses.penalized.options import PenalizedOptions
from core.analyses.penalized.script import tuned as tuned_penalty
from core.analysis import Context, Fitting, Model, Script, catalogue
from core.arrays import Ints
from core.data.dataset import Dataset
from core.errors import UserError
from core.prediction.forecaster import Forecaster
from core.prediction.script import Tuned
from core.scripts.cells import change
from core.scripts.page import Page

_TUNED: dict[type, Callable[[Any, Context], Tuned]] = {
    PenalizedOptions: tuned_penalty,
    lars.LarsOptions: lars.tuned,
    ComponentOptions: tuned_components,
}


def tuned_of(model: Model, context: Context) -> Tuned:
    return _TUNED[type(model.options)](model.options, replace(context, data=model.reading(context.data)))


def own_reading(model: Model, data: Dataset) -> Script:
    """The lines that read the script's columns as this model does."""
    page = Page()
    for column in model.own_columns():
        if column.version != data[column.name].version:
            rows = np.flatnonzero(data.in_use)
            change(page, data[column.name].take(rows), column.take(rows))
    if page.files:
        raise UserError(f"{words.quoted(model.title)} prepares a column in its own way. Its own tab has its code.")
    return Script(tuple(page.r), tuple(page.python))


def on_own_rows(model: Forecaster, data: Dataset) -> tuple[Dataset, Script]:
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


def fitting_of(model: Model, context: Context) -> Fitting:
    analysis = next(each for each in catalogue().values() if each.options is type(model.options))
    fitting = analysis.script(model.options, replace(context, data=model.reading(context.data), models=())).fitting
    assert fitting is not None
    return replace(fitting, setup=own_reading(model, context.data) + fitting.setup)
