"""The lines of R and of Python that fit the model and predict for the chosen values."""

from dataclasses import replace

from core.analyses.what_if.options import WhatIfOptions
from core.analysis import Context
from core.inference.model_scripts import fitting_of, on_own_rows, tuned_of
from core.inference.probing.model import probed
from core.inference.regression.formula import ModelCode
from core.inference.validation.script import new_predictors
from core.options.models import outcomes_of
from core.scripting.code import number
from core.scripting.script import Script


def script(options: WhatIfOptions, context: Context) -> Script:
    model, named = probed(options, context, context.task)
    data, lines = on_own_rows(named.fit, context.data)
    outcomes = outcomes_of(model.options)
    exposure = named.fit.exposure
    code = ModelCode(named.design, [*outcomes, *filter(None, [exposure])])
    cases = code.cases((options.values,), {exposure: ["1"]} if exposure else {})
    new = Script.saying("The values to predict for") + cases
    if tuned := tuned_of(model, replace(context, data=data)):
        place = outcomes.index(options.target) if options.target in outcomes else 0
        found = f"fit(x, y, {number(tuned.setting(named.design.rows, context.task))})"
        r = tuned.response[0].format(f"sum(row * cbind({found})[seq_along(row), {place + 1}])")
        python = tuned.response[1].format(f"row @ {found}.reshape(len(row), -1)[:, {place}]")
        printed = Script((f"c(fit = {r})",), (f'print("fit:", {python})',) * tuned.in_python)
        return lines + tuned.lines + new + new_predictors(code) + printed
    fitting = fitting_of(model, replace(context, data=data))
    return lines + fitting.lines + fitting.where_fitted(new + fitting.predictions)
