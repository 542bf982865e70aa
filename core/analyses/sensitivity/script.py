"""The lines of R and of Python that estimate the effect again in each of the same ways."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from core import words
from core.analyses.sensitivity.effect import Effect
from core.analyses.sensitivity.variants import Variant
from core.analysis import Context
from core.inference.model_scripts import fitting_of, on_own_rows
from core.inference.regression.formula import ModelCode
from core.options.models import outcomes_of
from core.scripting.code import indented, number, wrapped
from core.scripting.script import Fitting, Script
from core.stats.resampling import RESAMPLES, resampled

_MOST_DRAWS = 2_000_000


def variants_script(effect: Effect, variants: Sequence[Variant], context: Context) -> Script:
    model = effect.model
    data, lines = on_own_rows(effect.fit, context.data)
    if hasattr(model.options, "coding"):  # The effect is the same whatever the coding.
        model = replace(model, options=model.options.changed(coding="treatment"))
    context = replace(context, data=data)
    fitting = fitting_of(model, context)
    later = _effect(effect, fitting) + Script((), ("every = frame",))
    if effect.fit.random_effects:
        later += Script((), ("# statsmodels' standard errors differ a little. The R script gives Plainfit's.",))
    for variant in variants:
        later += Script.saying(variant.label)
        if variant.kind == "fitted":
            later += Script(("effect(model)",), ("print(effect(model))",))
        elif variant.kind == "errors":
            later += _errors(effect, variant, fitting, context.seed)
        elif variant.kind == "terms":
            own = fitting_of(replace(model, options=model.options.changed(terms=variant.terms)), context)
            later += own.where_fitted(Script((f"effect({own.r})",), ("frame = every", f"print(effect({own.python}))")))
        else:
            name, rows = f"without_{variant.key}", effect.places_of(variant.removed) + 1
            later += Script(
                (f"effect(update(model, data = data[-{name}, ]))",),
                (f"frame = every.drop(index=every.index[{name} - 1])", f"print(effect({fitting.python}))"),
                {name: rows},
            )
    return lines + fitting.lines + fitting.where_fitted(later)


def _effect(effect: Effect, fitting: Fitting) -> Script:
    """Defines `effect(model)`, as a weighted sum of the linear predictor over some made-up rows."""
    fit, term, (own, weights) = effect.fit, effect.contrast.term, effect.contrast.made_up
    variables, exposure = fit.design.variables, fit.exposure
    partners = {name for other in fit.design.terms if set(term) < set(other) for name in other} - set(term)
    averaged = [each for name, each in variables.items() if name in partners and each.is_category]
    cells = list(product(*(each.model_codes.tolist() for each in averaged)))
    given = {name: np.tile(values, len(cells)) for name, values in own.items()}
    given |= {each.name: np.repeat([cell[i] for cell in cells], len(weights)) for i, each in enumerate(averaged)}
    count, contrast = len(cells) * len(weights), wrapped(map(number, np.tile(weights, len(cells)) / len(cells)))
    code = ModelCode(fit.design, [*outcomes_of(effect.model.options), *filter(None, [exposure])])
    new = code.new_rows(fit.design.typical_frame(count, given), count, {exposure: ["1"] * count} if exposure else {})
    weighing = fitting.weighing(effect.equation_in(fit) or 0)
    said = Script.saying(
        f"The effect, {effect.label}, is a weighted sum of the linear predictor for the rows of `new`."
    )
    return (
        said
        + new
        + Script(
            (
                "new <- rbind(data[1, names(new), drop = FALSE], new)[-1, , drop = FALSE]  # Takes on the levels.",
                f"contrast <- c({contrast})",
                "effect <- function(model, covariance = vcov(model)) {",
                f"  w <- colSums(contrast * {fitting.model_matrix})",
                *indented(weighing.r, 2),
                "  c(estimate = sum(w * b), se = sqrt(sum(w * as.matrix(covariance) %*% w)))",
                "}",
            ),
            (
                "import patsy",
                "new = new.astype(frame.dtypes[new.columns])",
                f"contrast = np.array([{contrast}])",
                "def effect(model):",
                '    rows = np.asarray(patsy.dmatrix(model.model.formula.split("~")[1], new))',
                f"    w = contrast @ rows{fitting.python_columns}",
                *indented(weighing.python, 4),
                "    covariance = np.asarray(model.cov_params())[: len(w), : len(w)]",
                '    return {"estimate": w @ b, "se": np.sqrt(w @ covariance @ w)}',
            ),
        )
    )


def _errors(effect: Effect, variant: Variant, fitting: Fitting, seed: int) -> Script:
    fit, rows = effect.fit, len(effect.fit.design.rows)
    if fitting.sandwich is None or fit.case_counts is not None:
        return Script.saying("Not repeated here: the usual packages do not do this for such a model.")
    if variant.key == "robust":
        return fitting.sandwich
    if not effect.influence_in(fit).refits_resamples or rows * RESAMPLES > _MOST_DRAWS:
        return Script.saying("Not repeated here, as Plainfit takes only one step towards each resample's fit.")
    tail = (1 - effect.confidence) / 2
    return Script(
        (
            "# `draws` has how often each of Plainfit's resamples drew each row.",
            "estimates <- apply(matrix(draws, nrow(data)), 2, function(times) {",
            "  drawn <- data[rep(seq_len(nrow(data)), times), ]",
            "  tryCatch(effect(update(model, data = drawn))[[1]], error = function(error) NA)",
            "})",
            f"c(se = sd(estimates, na.rm = TRUE), quantile(estimates, c({tail:.10g}, {1 - tail:.10g}), na.rm = TRUE))",
        ),
        (f"# The R script repeats these {words.whole(RESAMPLES)} refits.",),
        {"draws": resampled(np.random.default_rng(abs(seed)), RESAMPLES, rows).ravel().astype(int)},
    )
