"""The lines of R and of Python that fit the same model."""

from core.analyses.linear.options import LinearOptions
from core.analysis import Context
from core.inference.means.script import R_ADJUSTMENTS, means_script
from core.inference.model_scripts import svyglm_script
from core.inference.regression.formula import (
    LEAST_SQUARES,
    SHARED_COEFFICIENTS,
    ModelCode,
    level_orders,
    python_summary,
    r_variable,
)
from core.options.terms import Terms, factors_of
from core.scripting.script import HC3, Fitting, Script
from core.scripting.values import Code

_LEAST_FOR_CAR = 1.5e-8
_BACK = {"take": "exp({})", "is_ln": "exp({})", "is_log10": "10 ** ({})", "is_log2": "2 ** ({})"}


def script(options: LinearOptions, context: Context) -> Script:
    (fit, _), outcome = options.fitted(context.data, context.task), options.outcome or ""
    design = fit.design
    code = ModelCode(design, [outcome], weights=options.weights)
    lines = _Lines(options.changed(robust=fit.robust), code, not fit.coefficients.kept.all())
    if design.sample:
        back = _BACK.get(options.log, "{}").replace("**", "^")
        new = code.cases(options.predict) if options.predict else Script((), ())
        return svyglm_script(code.survey(lines.r_fit()), code, options, new, back)
    errors, setup = ", vcov. = errors" * fit.robust, code.frame()
    if fit.serial:
        setup = Script(
            (*setup.r, *code.in_time()), ("# statsmodels has no prewhitened Newey-West errors: the R script does.",)
        )
    r, python = "predict(model, every[held, ])", "model.predict(every[held])"
    fitting = Fitting(
        setup,
        lines.r_fit(),
        "" if fit.serial else lines.python_fit(),
        predictions=_predictions(options),
        held_out=Code(f"exp({r})", f"np.exp({python})") if options.log == "take" else Code(r, python),
        sandwich=Script((HC3,), ('print(effect(model.model.fit(cov_type="HC3")))',)),
    )
    return fitting.reported(
        lines.coefficients()
        + lines.term_tests(errors, fit.solution.rss)
        + means_script(options, design, options.confidence, errors)
        + lines.extras()
    )


def _predictions(options: LinearOptions) -> Script:
    back, level = _BACK.get(options.log, "{}"), options.confidence
    r = [f'predict(model, new, interval = "{kind}", level = {level})' for kind in ("confidence", "prediction")]
    weights = ", weights=1" * bool(options.weights)
    python = f'model.get_prediction(new{weights}).summary_frame({1 - level:.10g}).drop(columns="mean_se")'
    return Script(
        (
            *["# R's intervals are not the robust ones."] * (options.robust or options.serial),
            *map(back.replace("**", "^").format, r),
        ),
        (f"print({back.replace('exp', 'np.exp').format(python)})",),
    )


class _Lines:
    def __init__(self, options: LinearOptions, code: ModelCode, redundant: bool) -> None:
        self.options, self.code, self.redundant = options, code, redundant
        # Unasked, R drops a high power that it can barely tell from the others, and statsmodels blurs any.
        self.degree = (
            0 if redundant else max((power for term in options.terms for _, power in factors_of(term)), default=0)
        )

    def r_fit(self, terms: Terms | None = None) -> str:
        options, outcome = self.options, r_variable(self.options.outcome or "")
        formula = self.code.r_formula(f"log({outcome})" if options.log == "take" else outcome, terms)
        weights = f", weights = {r_variable(options.weights)}" if options.weights else ""
        if self.code.design.sample:
            return f"survey::svyglm({formula}, design{weights})"
        return f"lm({formula}, data = data{weights}{', tol = 1e-13' * (self.degree > 3)})"

    def python_fit(self, terms: Terms | None = None, summed: bool = False) -> str:
        options, outcome = self.options, self.code.names[self.options.outcome or ""]
        formula = self.code.python_formula(f"np.log({outcome})" if options.log == "take" else outcome, terms, summed)
        weights = f", weights={self.code.column(options.weights)}" if options.weights else ""
        level = "" if options.intercept else ", hasconst=False"
        errors = ", ".join(['method="qr"'] * (self.degree > 1) + ['cov_type="HC3", use_t=True'] * options.robust)
        return f"smf.{'wls' if weights else 'ols'}({formula}, frame{weights}{level}).fit({errors})"

    def coefficients(self) -> Script:
        options, r = self.options, ["summary(model)"]
        if options.robust:
            errors = "NeweyWest(model)" if options.serial else 'vcovHC(model, "HC3")'
            r += [f"errors <- function(model, ...) sandwich::{errors}"]
            r += ["robust <- lmtest::coeftest(model, vcov. = errors)", "robust"]
            r += ["lmtest::waldtest(model, vcov = errors(model))"] * bool(
                options.terms and options.intercept and not self.redundant
            )
        r.append(f"confint({'robust' if options.robust else 'model'}, level = {options.confidence})")
        if (adjust := options.adjust_coefficients) != "none":
            p = f"{'robust' if options.robust else 'coef(summary(model))'}[{'-1' * options.intercept}, 4]"
            r.append(f'cbind(p_adjusted = p.adjust({p}, "{R_ADJUSTMENTS.get(adjust, adjust)}"))')
        return Script((*r, "c(AIC = AIC(model), BIC = BIC(model))"), python_summary(options.confidence, *LEAST_SQUARES))

    def term_tests(self, errors: str, unexplained: float) -> Script:
        options, terms = self.options, self.code.design.terms
        if not terms:
            return Script((), ())
        errors += ", singular.ok = TRUE" * self.redundant
        robust = ', robust="hc3"' * options.robust
        if options.ss == 1:
            r = "anova(model)"
            fits = [f"    {self.python_fit(terms[:count])}," for count in range(not options.intercept, len(terms))]
            python = ["tests = sm.stats.anova_lm(  # Each model has one more term.", *fits, "    model,", ")"]
            python += [
                "from scipy import stats",
                'tests["Pr(>F)"] = stats.f.sf(tests.F, tests.df_diff, model.df_resid)',
            ]
            python = [*python, "print(tests)"] if fits else [f"print(sm.stats.anova_lm(model{robust}))"]
        elif options.ss == 3 and (levels := level_orders(self.code.design)):
            summed = ", ".join(f'{r_variable(name)} = "contr.sum"' for name in levels)
            r = f"car::Anova(update(model, contrasts = list({summed})), type = 3{errors})"
            python = [f"summed = {self.python_fit(summed=True)}", f"print(sm.stats.anova_lm(summed, typ=3{robust}))"]
        else:
            r = f"car::Anova(model, type = {options.ss}{errors})"
            python = [f"print(sm.stats.anova_lm(model, typ={options.ss}{robust}))"]
        if options.ss != 1 and unexplained < _LEAST_FOR_CAR:
            r = 'drop1(model, test = "F")  # car::Anova refuses so small a residual.'
        if self.redundant:
            python = list(SHARED_COEFFICIENTS)
        return Script((r,), tuple(python))

    def extras(self) -> Script:
        options, script = self.options, Script((), ())
        if options.compare_with is not None:
            r = [f"smaller <- {self.r_fit(options.compare_with)}", "anova(smaller, model)"]
            python = [f"smaller = {self.python_fit(options.compare_with)}", "print(sm.stats.anova_lm(smaller, model))"]
            if options.robust:
                r.append("lmtest::waldtest(smaller, model, vcov = errors)")
                python.append("dropped = ~model.params.index.isin(smaller.params.index)")
                python.append("print(model.f_test(np.eye(len(dropped))[dropped]))")
            script += Script(tuple(r), tuple(python))
        if options.predict:
            script += self.code.cases(options.predict) + _predictions(options)
        return script
