"""The lines of R and of Python that refit the models to the rows that they share, and compare them."""

from dataclasses import replace

import numpy as np

from core.analyses.models_tried.options import TriedOptions
from core.analyses.models_tried.rivals import Rival, Rivalry
from core.analysis import Context, TriedModel
from core.inference.model_scripts import fitting_of, on_rows
from core.models.families import FAMILIES
from core.options.tried_field import numbers_compared
from core.scripting.code import number
from core.scripting.script import Script

# statsmodels estimates their spread in another way for the likelihood.
_OTHER_AIC = ("gamma", "exponential", "inverse_gaussian")


def script(options: TriedOptions, context: Context) -> Script:
    models = [model for model in context.models if isinstance(model, TriedModel)]
    chosen = {number: models[number - 1] for number in numbers_compared(options.models, len(models))}
    rivalry = Rivalry.of(chosen, context.data, context.task)
    names = [name for rival in rivalry.rivals for name in rival.options.columns_used()]
    data, lines = on_rows(
        context.data, np.flatnonzero(rivalry.data.in_use), "The rows that all the models can use", names
    )
    lines += Script(("shared <- data",), ("shared = data",))
    in_python = set()
    for rival in rivalry.rivals:
        lines += Script.saying(f"{rival.name}: {rival.model.title}")
        if not rival.equation:
            lines += Script.saying("It has no AIC and no tests. Its own tab has its code.")
            continue
        own = fitting_of(replace(rival.model, options=rival.options), replace(context, data=data))
        lines += Script(("data <- shared",), ("data = shared",)) + own.lines + own.where_fitted(_kept(rival))
        in_python |= {rival.number} if own.python else set()
    for large, small in rivalry.nested_pairs:
        lines += _test(large, small, {large.number, small.number} <= in_python)
    return lines


def _kept(rival: Rival) -> Script:
    name, stretch = f"model{rival.number}", ""
    if rival.likelihood and (jacobian := rival.likelihood.log_jacobian):
        stretch = f" + {number(-2 * jacobian)}  # Twice the sum of the logs, which puts it on the outcome's own scale."
    r = [f"{name} <- model", "coef(summary(model))", *[f"c(AIC = AIC(model)){stretch}"] * bool(np.isfinite(rival.aic))]
    python = [f"{name} = model", "print(model.params)"]
    if np.isfinite(rival.aic) and rival.settings.get("family", "gaussian") not in _OTHER_AIC:
        spread = " + 2" * (rival.settings.get("family", "gaussian") == "gaussian" and not rival.settings.get("random"))
        python += ["# statsmodels' AIC does not count the spread as a parameter."] * bool(spread)
        aic = "2 * len(model.params) - 2 * model.llf" if "status" in rival.settings else "model.aic"
        python.append(f"print('AIC:', {aic}{spread}{stretch.partition('  #')[0]})")
    return Script(tuple(r), tuple(python))


def _test(large: Rival, small: Rival, in_python: bool) -> Script:
    pair, family = f"model{small.number}, model{large.number}", large.settings.get("family")
    if family is None and not large.settings.get("random"):
        robust = [f"lmtest::waldtest({pair}, vcov = sandwich::vcovHC)"] * bool(large.settings.get("robust"))
        return Script((f"anova({pair})", *robust), (f"print(sm.stats.anova_lm({pair}))",) * in_python)
    free = family in FAMILIES and FAMILIES[family].free_dispersion
    test = ', test = "Chisq"' * (family not in (None, "negative_binomial"))
    test += ", dispersion = 1" * (family == "exponential")
    python = (
        "from scipy import stats",
        f"smaller, larger = {pair}",
        f"gain = {'(smaller.deviance - larger.deviance) / larger.scale' if free else '2 * (larger.llf - smaller.llf)'}",
        'print(f"Chisq = {gain}, p = {stats.chi2.sf(gain, larger.params.size - smaller.params.size)}")',
    )
    return Script((f"anova({pair}{test})",), python * in_python)
