"""Lines that several models' scripts share, and those of a model that another analysis builds on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core import words
from core.analysis import Context, ModelSource
from core.arrays import Ints
from core.data.dataset import Dataset
from core.errors import UserError
from core.inference.means.script import means_script
from core.inference.regression.formula import ModelCode, level_orders, r_variable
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


def svyglm_script(
    fitting: Fitting, code: ModelCode, options: Any, new: Script, back: str = "{}", of_means: str = ""
) -> Script:
    """`new` makes the rows to predict for. `back` undoes any logarithm that the outcome was given."""
    level, design = options.confidence, code.design
    ends = "family(model)$linkinv(c(link) + outer(c(survey::SE(link)), c(fit = 0, lwr = -1, upr = 1)) * reach)"
    predictions = (
        "link <- predict(model, new)",
        f"reach <- qt({(1 + level) / 2:.10g}, df.residual(model))",
        back.format(ends),
    )
    lines = ["summary(model)", f"confint(model, level = {level})", *code.wald_tests(options.compare_with)]
    if options.ss == 1:
        lines.append("# R's survey package has no Wald tests in order: the tests above are each after all the others.")
    elif any(map(design.containing, design.terms)):
        summed = ", ".join(f'{r_variable(name)} = "contr.sum"' for name in level_orders(design))
        model = f"update(model, contrasts = list({summed}))" if summed and options.ss == 3 else "model"
        lines.append(f'car::Anova({model}, type = {options.ss}, test.statistic = "F", singular.ok = TRUE)')
    lines += [*new.r, *predictions] if options.predict else []
    lines += means_script(options, design, level, f"{of_means}, df = df.residual(model)").r
    return replace(fitting, predictions=Script(predictions, ())).reported(Script(tuple(lines), ()))
