"""The lines of R and of Python that fit the model and predict for the chosen values."""

from dataclasses import replace

from core.analyses.glm.multinomial import MultinomialFit
from core.analyses.linear.fit import LinearFit
from core.analyses.mixed.fit import MixedFit
from core.analyses.what_if.options import WhatIfOptions
from core.analysis import Context, Model, Script
from core.options.models import outcomes_of
from core.prediction.forecaster import Forecaster
from core.prediction.model import Equations
from core.prediction.script import new_predictors
from core.probing.model import confidence_of, probed
from core.regression.formula import ModelCode
from core.scripts.code import number
from core.scripts.models import fitting_of, on_own_rows, tuned_of

_BACK = {"take": "exp({})", "is_ln": "exp({})", "is_log10": "10 ** ({})", "is_log2": "2 ** ({})"}


def script(options: WhatIfOptions, context: Context) -> Script:
    model, forecaster = probed(options, context, context.task)
    data, lines = on_own_rows(forecaster, context.data)
    outcomes = outcomes_of(model.options)
    exposure = forecaster.exposure
    code = ModelCode(forecaster.design, [*outcomes, *filter(None, [exposure])])
    new = Script.saying("The values to predict for") + code.cases(
        (options.values,), {exposure: ["1"]} if exposure else {}
    )
    if isinstance(fit := forecaster.fit, Equations):
        tuned = tuned_of(model, replace(context, data=data))
        place = outcomes.index(options.target) if options.target in outcomes else 0
        found = f"fit(x, y, {number(tuned.setting(fit.design, context.task))})"
        r = tuned.response[0].format(f"sum(row * cbind({found})[seq_along(row), {place + 1}])")
        python = tuned.response[1].format(f"row @ {found}.reshape(len(row), -1)[:, {place}]")
        return (
            lines
            + tuned.lines
            + new
            + new_predictors(code)
            + Script((f"c(fit = {r})",), (f'print("fit:", {python})',) * tuned.in_python)
        )
    fitting = fitting_of(model, replace(context, data=data))
    return lines + fitting.lines + fitting.where_fitted(new + _prediction(model, forecaster, code))


def _prediction(model: Model, forecaster: Forecaster, code: ModelCode) -> Script:
    fit, level = forecaster.fit, confidence_of(model)
    if isinstance(fit, MultinomialFit):
        return Script(
            ('cbind(prob = predict(model, new, type = "probs"))',),
            ('print(model.predict(new).iloc[0].to_frame("prob"))',),
        )
    if isinstance(fit, MixedFit):
        return Script(
            (f"cbind(fit = predict(model, new{', re.form = NA' * bool(fit.random)}))",),
            ('print(model.predict(new).to_frame("fit"))',),
        )
    if isinstance(fit, LinearFit):
        back = _BACK.get(getattr(model.options, "log", ""), "{}")
        r = [f'predict(model, new, interval = "{kind}", level = {level})' for kind in ("confidence", "prediction")]
        weights = ", weights=1" * bool(fit.weights)
        python = f'model.get_prediction(new{weights}).summary_frame({1 - level:.10g}).drop(columns="mean_se")'
        return Script(
            (*["# R's intervals are not the robust ones."] * fit.robust, *map(back.replace("**", "^").format, r)),
            (f"print({back.replace('exp', 'np.exp').format(python)})",),
        )
    assert not isinstance(fit, Equations)
    exposure = f", exposure=new[{code.names[forecaster.exposure]!r}]" if forecaster.exposure else ""
    return Script(
        (
            "link <- predict(model, new, se.fit = TRUE)",
            f"reach <- qt({(1 + level) / 2:.10g}, {number(fit.coefficients.df).replace('inf', 'Inf')}) * link$se.fit",
            "ends <- sort(family(model)$linkinv(link$fit + c(-1, 1) * reach), na.last = TRUE)",
            "cbind(fit = family(model)$linkinv(link$fit), lwr = ends[1], upr = ends[2])",
        ),
        (f'print(model.predict(new{exposure}).to_frame("fit"))',),
    )
