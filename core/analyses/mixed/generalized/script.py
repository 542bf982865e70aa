"""The lines of R that fit the same model. statsmodels has only the GEE."""

from dataclasses import replace

import numpy as np

from core.analyses.mixed.generalized.gee import gee_df, outermost
from core.analyses.mixed.generalized.setup import Setup
from core.analyses.mixed.lme4 import r_cases, r_random, r_setup
from core.analyses.mixed.options import MixedOptions
from core.analysis import Context
from core.inference.means.script import means_script
from core.inference.regression.formula import ModelCode, r_stand_in, r_variable
from core.models.generalized_mixed import GlmmFit
from core.options.terms import Terms
from core.scripting.code import listed, number, string, wrapped
from core.scripting.script import Fitting, Script
from core.scripting.values import Code, r_column

_TIGHT = 'lme4::glmerControl("bobyqa", optCtrl = list(rhoend = 1e-8, maxfun = 1e5), tolPwrss = 1e-12)'


def generalized_script(setup: Setup, context: Context) -> Script:
    fit, options = setup.fit(context.task), setup.options.changed(random=tuple(each.term for each in setup.random))
    slopes = tuple((name,) for term in options.random for name in term.slopes)
    groups = [name for term in options.random for name in term.group]
    sizes, outcome = [*filter(None, [options.out_of, options.exposure])], options.outcome or ""
    design = replace(fit.design, terms=tuple(dict.fromkeys(fit.design.terms + slopes)))
    code, y = ModelCode(design, [outcome, *groups, *sizes], weights=options.weights), r_column(r_stand_in(outcome))
    lines = [*r_setup(options, code)]
    if options.out_of:
        lines.append(f"data <- data[{y} + {r_column(r_stand_in(options.out_of))} > 0, , drop = FALSE]")
    elif fit.of_chances:
        lines.append(f"{y} <- as.numeric({y} == {_event(fit)})")
    lines += ["data$.row <- factor(seq_len(nrow(data)))"] * fit.options.row_effects
    if fit.shape:
        lines.append("# glmer holds the shape at Plainfit's estimate, so its errors and tests differ a little.")
    ones = {name: ["1"] * max(len(options.predict), 1) for name in filter(None, [options.exposure])}
    fitting = Fitting(
        Script(tuple(lines), ("# statsmodels has no such mixed model by maximum likelihood: the R script gives it.",)),
        _call(fit, options, code, fit.design.terms),
        predictions=Script(('cbind(fit = predict(model, new, re.form = NA, type = "response"))',), ()),
        held_out=Code('predict(model, every[held, ], allow.new.levels = TRUE, type = "response")', ""),
        model_matrix="model.matrix(lme4::nobars(formula(model))[-2], new)",
    )
    df = wrapped(
        "Inf" if np.isinf(each) else number(each) for each in fit.coefficients.column_df[fit.coefficients.kept]
    )
    lines = [
        "summary(model)",
        "found <- coef(summary(model))",
        *["# Between-within degrees of freedom, where glmer has z."] * options.small_sample,
        f"df <- c({df})",
        f"reach <- qt({(1 + options.confidence) / 2:.10g}, df) * found[, 2]",
        "cbind(ratio = exp(found[, 1]), low = exp(found[, 1] - reach), high = exp(found[, 1] + reach),",
        "  p = 2 * pt(-abs(found[, 3]), df))",
    ]
    if fit.design.terms and fit.design.intercept:
        lines += [
            "# Plainfit's p allows for any error df: the ratio is n log(1 + F df / error df) for n units."
        ] * options.small_sample
        lines.append('drop1(model, test = "Chisq")')
    if options.compare_with is not None:
        lines += [f"smaller <- {_call(fit, options, code, options.compare_with)}", "anova(smaller, model)"]
    if options.predict:
        lines += [*r_cases(options, code, ones), *fitting.predictions.r]
    means = means_script(options, fit.design, options.confidence, ", offset = 0" * bool(options.exposure)).r
    lines += [*means, 'summary(means, type = "response")'] if means else []
    lines += ["# emmeans has z here, where Plainfit has t."] * bool(means and options.small_sample)
    whole = fitting.reported(Script(tuple(lines), ()))
    return replace(whole + _gee(fit, options, code), fitting=fitting) if options.population_average else whole


def _event(fit: GlmmFit) -> str:
    label = fit.plain.observed.labels[0]
    return string(label) if fit.design.data[fit.options.outcome or ""].levels else label


def _call(fit: GlmmFit, options: MixedOptions, code: ModelCode, terms: Terms) -> str:
    y = r_variable(options.outcome or "")
    if options.out_of:
        y = f"cbind({y}, {r_variable(options.out_of)}{f' - {y}' * bool(options.trials)})"
    more = f" + offset(log({r_variable(options.exposure)}))" if options.exposure else ""
    more += "".join(r_random(term, code) for term in options.random) + " + (1 | .row)" * fit.options.row_effects
    family = f"MASS::negative.binomial({fit.shape:.8g})" if fit.shape else fit.options.family
    weights = f", weights = {r_variable(options.weights)}" if options.weights else ""
    return (
        f"lme4::glmer({code.r_formula(y, terms, more)}, data = data{weights},\n  family = {family}, "
        f"nAGQ = {fit.options.quadrature},\n  control = {_TIGHT})"
    )


def _gee(fit: GlmmFit, options: MixedOptions, code: ModelCode) -> Script:
    y, name = code.column(options.outcome or ""), code.names[options.outcome or ""]
    lines = [*code.frame().python]
    if options.weights:
        lines.append(f"frame = frame.loc[frame.index.repeat({code.column(options.weights)})].reset_index(drop=True)")
    if options.out_of:
        trials = code.column(options.out_of) + f" + {y}" * bool(options.failures)
        lines.append(f"frame = frame.loc[frame.index.repeat({trials})]  # A row for each trial.")
        lines.append(f"frame = frame.assign({name}=frame.groupby(level=0).cumcount() < {y}).reset_index(drop=True)")
        lines.append(f"{y} = {y}.astype(float)")
    elif fit.of_chances:
        lines.append(f"{y} = ({y} == {_event(fit)}).astype(float)")
    keys = listed(code.names[each] for each in outermost(fit).term.group)
    offset = f", offset=np.log({code.column(options.exposure)})" if options.exposure else ""
    lines += [
        f'frame["groups"] = frame.groupby([{keys}], observed=True).ngroup()',
        f'gee = smf.gee({code.python_formula(name, fit.design.terms)}, "groups", frame{offset},',
        f"    family=sm.families.{'Binomial' if fit.of_chances else 'Poisson'}(),",
        "    cov_struct=sm.cov_struct.Exchangeable(),",
        ').fit(cov_type="bias_reduced", ctol=1e-7)',
        *[f"# Plainfit's intervals use t on {gee_df(fit):.0f} degrees of freedom."] * options.small_sample,
        'print(pd.DataFrame({"estimate": gee.params, "se": gee.bse}))',
    ]
    return Script(("# The Python script gives the GEE, with the same bias-reduced errors.",), tuple(lines))
