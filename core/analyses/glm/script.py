"""The lines of R and of Python that fit the same model."""

from dataclasses import replace
from functools import partial

from core.analyses.glm.options import GlmOptions
from core.analyses.glm.setup import GlmSetup
from core.analysis import Context, analysis_named
from core.design.variable import Variable
from core.inference.means.script import NO_MEANS, means_script
from core.inference.model_scripts import svyglm_script
from core.inference.regression.formula import SHARED_COEFFICIENTS, ModelCode, python_summary, r_stand_in, r_variable
from core.models.families import FAMILIES, MULTINOMIAL
from core.options.terms import Terms, term_label
from core.scripting.code import number, string
from core.scripting.script import HC3, HELD_LEVEL_CHANCES, LEVEL_CHANCES, Fitting, Script
from core.scripting.values import Code, r_column
from core.task import Task

# The family in R, and in statsmodels.
_FAMILIES = {
    "binomial": ("binomial", "Binomial"),
    "quasi_binomial": ("quasibinomial", "Binomial"),
    "poisson": ("poisson", "Poisson"),
    "quasi_poisson": ("quasipoisson", "Poisson"),
    "gamma": ("Gamma", "Gamma"),
    "exponential": ("Gamma", "Gamma"),
    "inverse_gaussian": ("inverse.gaussian", "InverseGaussian"),
    "gaussian": ("gaussian", "Gaussian"),
}
_PYTHON_LINKS = {
    "cauchit": "Cauchy",
    "cloglog": "CLogLog",
    "inverse": "InversePower",
    "inverse_square": "InverseSquared",
}
# With these links R needs to be given a start that is within bounds.
_BOUNDED = {"binomial": ("log", "identity"), "poisson": ("identity", "sqrt")}
_NEGATIVE_BINOMIAL = "negative_binomial"
_EXACT_MULTINOM = "Hess = TRUE, reltol = 1e-16, maxit = 5000, trace = FALSE"


def script(options: GlmOptions, context: Context) -> Script:
    model = GlmSetup.of(options, context.data)
    lines = _Lines(replace(model, options=model.fit(context.task).options) if model.may_widen else model, context.task)
    if model.design.sample:
        return lines.of_sample()
    fitting = _with_cautions(lines.fitting(), options, context) if lines.bounded else lines.fitting()
    return fitting.reported(Script(lines.r(), lines.python() if fitting.python else ()))


def _with_cautions(fitting: Fitting, options: GlmOptions, context: Context) -> Fitting:
    """For a link that lets the mean leave its bounds."""
    result = analysis_named("glm").run(options, context)
    deviance = result.findings.table("fit").value("model", "deviance")
    if result.fit and not result.fit.has_wald_intervals:
        rough = "# The fit is at the edge of what this link allows, where R agrees to about three digits."
        lacking = "# statsmodels cannot fit at the edge of this link: the R script does."
        return replace(fitting, setup=Script((rough, *fitting.setup.r), (lacking,)), python="")
    caution = (
        "# With this link statsmodels can stop short of the best fit, which the R script finds.",
        f"# Trust these numbers only if the deviance is {deviance:.6g}.",
    )
    return replace(fitting, setup=Script((), caution) + fitting.setup)


def _weighing(equations: int, place: int) -> Script:
    return Script(
        (f"w <- c(diag({equations})[{place + 1}, ] %x% w)", "b <- c(t(coef(model)))"),
        (f"w, b = np.kron(np.eye({equations})[{place}], w), np.ravel(model.params.T)",),
    )


def _sampled_multinomial(times_weights: str) -> tuple[str, ...]:
    return (
        "# The survey package has no such model, so its errors come from each row's influence.",
        "misses <- residuals(model)[, -1, drop = FALSE]" + times_weights,
        "scores <- do.call(cbind, lapply(seq_len(ncol(misses)), function(level) model.matrix(model) * misses[, "
        "level]))",
        "se <- survey::SE(survey::svytotal(scores %*% vcov(model) / mean(weights(design)), design))",
        "cbind(estimate = setNames(c(t(coef(model))), colnames(vcov(model))), se = c(se))",
    )


class _Lines:
    def __init__(self, model: GlmSetup, task: Task) -> None:
        self.options, self.design = options, design = model.options, model.design
        outcome, levels = Variable.of(design.data[options.outcome or ""], model.rows.used, options.baseline), {}
        self.outcome, self.several = outcome.name, options.family == MULTINOMIAL
        # As a literal, where the outcome is whether a row has this value.
        self.event = number(float(options.event)) if options.event and not outcome.is_category else ""
        if outcome.is_category:
            levels = {outcome.name: [outcome.column.levels[code] for code in outcome.model_codes]}
            self.event = "" if self.several else string(options.event or levels[outcome.name][-1])
        others = [outcome.name, *filter(None, [options.out_of, options.exposure])]
        self.code = ModelCode(design, others, levels, options.weights)
        self.redundant = self.code.is_redundant(task)
        self.link = "" if self.several else FAMILIES[options.family or ""].link(options.link).key
        self.bounded = self.link in _BOUNDED.get((options.family or "").removeprefix("quasi_"), ())
        self.free = not self.several and FAMILIES[options.family or ""].free_dispersion

    def _r_outcome(self) -> list[str]:
        y = r_column(r_stand_in(self.outcome))
        if self.options.failures:
            return [f"data <- data[{y} + {r_column(r_stand_in(self.options.failures))} > 0, , drop = FALSE]"]
        # Not within the formula, which emmeans takes apart as text.
        return [f"{y} <- as.numeric({y} == {self.event})"] * bool(self.event and not self.options.trials)

    def of_sample(self) -> Script:
        options, code, family = self.options, self.code, self.options.family or ""
        own = f" * {r_column(r_stand_in(options.weights))}" if options.weights else ""
        weighted = (
            f"{self._r_formula()}, data = cbind(data, .w = weights(design) / mean(weights(design)){own}), weights = .w"
        )
        if self.several:
            fitting = code.survey(f"nnet::multinom({weighted}, {_EXACT_MULTINOM})")
            return replace(fitting, predictions=LEVEL_CHANCES).reported(Script(_sampled_multinomial(own), ()))
        link = string(self.link.replace("inverse_square", "1/mu^2"))
        if family == _NEGATIVE_BINOMIAL:
            family = f"MASS::negative.binomial(MASS::glm.nb({weighted}, link = {self.link})$theta, {link})"
        else:
            family = f"{_FAMILIES.get(f'quasi_{family}', _FAMILIES[family])[0]}({link})"
        weights = f", weights = {r_variable(options.weights)}" if options.weights else ""
        call = (
            f"survey::svyglm({self._r_formula()}, design{weights},\n  family = "
            f"{family}{', epsilon = 1e-12' * (not self.redundant)})"
        )
        new = self._cases() if options.predict else Script((), ())
        return svyglm_script(
            code.survey(call, *self._r_outcome()), code, options, new, of_means=", offset = 0" * bool(options.exposure)
        )

    def fitting(self) -> Fitting:
        r = (*self.code.frame().r, *self._r_outcome(), *self.code.in_time())
        lacks = self._python_lacks()
        setup = Script(r, (f"# statsmodels {lacks}: the R script gives it.",) if lacks else self._python_setup())
        fitting = partial(Fitting, setup, self._r_fit(), "" if lacks else f"fit({self._formula()})")
        if self.several:
            return fitting(
                predictions=LEVEL_CHANCES,
                held_out=HELD_LEVEL_CHANCES,
                weighing=partial(_weighing, len(self.code.levels[self.outcome]) - 1),
            )
        df, level = "df.residual(model)" if self.free else "Inf", (1 + self.options.confidence) / 2
        predictions = Script(
            (
                "link <- predict(model, new, se.fit = TRUE)",
                f"reach <- qt({level:.10g}, {df}) * link$se.fit",
                "ends <- sort(family(model)$linkinv(link$fit + c(-1, 1) * reach), na.last = TRUE)",
                "cbind(fit = family(model)$linkinv(link$fit), lwr = ends[1], upr = ends[2])",
            ),
            (f'print(model.predict(new{self._exposure("new")}).to_frame("fit"))',),
        )
        return fitting(
            predictions=predictions,
            held_out=Code(
                'predict(model, every[held, ], type = "response")',
                f"model.predict(every[held]{self._exposure('every[held]')})",
            ),
            sandwich=Script(
                (HC3,), ("# statsmodels has HC3 errors only for linear models: the R script gives these.",)
            ),
        )

    def _r_in_time(self) -> tuple[str, ...]:
        options = self.options
        lines = ["errors <- sandwich::NeweyWest(model)", "lmtest::coeftest(model, errors)"]
        lines.append(f"lmtest::coefci(model, level = {options.confidence}, vcov. = errors)")
        if self.design.terms:
            lines.append('car::Anova(model, vcov. = errors, test.statistic = "Wald")  # Type II. F is χ² over its df.')
        if options.compare_with is not None:
            lines.append(f'lmtest::waldtest({self._r_fit(options.compare_with)}, model, vcov = errors, test = "Chisq")')
        if options.predict:
            lines += [*self._cases().r, 'cbind(fit = predict(model, new, type = "response"))']
        return (*lines, *self._r_means(", vcov. = errors, df = Inf"))

    def r(self) -> tuple[str, ...]:
        if self.options.serial:
            return self._r_in_time()
        options, fixed = self.options, ", dispersion = 1" * (self.options.family == "exponential")
        lines = [f"summary(model{fixed})"]
        if self.several:
            lines.append(f"confint(model, level = {options.confidence})")
        elif not fixed:
            df = "df.residual(model)" if self.free else "Inf"
            lines += [f"ends <- lmtest::coefci(model, level = {options.confidence}, df = {df})  # Wald's", "ends"]
            lines += ["exp(cbind(ratio = coef(model), ends))"] * (self.link in ("log", "logit"))
        if options.firth:
            lines.append("# Plainfit's tests of terms use the penalised likelihood, and its errors are as in logistf.")
        elif self.design.terms:
            lines += self._r_term_tests(fixed)
        if options.compare_with is not None and not options.firth:
            test = "" if options.family == _NEGATIVE_BINOMIAL else f', test = "Chisq"{fixed}'
            lines += [f"smaller <- {self._r_fit(options.compare_with)}", f"anova(smaller, model{test})"]
        if options.predict:
            chances, fit = 'predict(model, new, type = "probs")', 'cbind(fit = predict(model, new, type = "response"))'
            lines += [*self._cases().r, chances if self.several else fit]
        return (*lines, *self._r_means())

    def _r_formula(self, terms: Terms | None = None) -> str:
        options, left = self.options, r_variable(self.outcome)
        if options.out_of:
            left = f"cbind({left}, {r_variable(options.out_of)}{f' - {left}' * bool(options.trials)})"
        offset = f" + offset(log({r_variable(options.exposure)}))" if options.exposure else ""
        return self.code.r_formula(left, terms, offset)

    def _r_fit(self, terms: Terms | None = None) -> str:
        options, given = self.options, f"{self._r_formula(terms)}, data = data"
        given += f", weights = {r_variable(options.weights)}" if options.weights else ""
        if self.several and options.firth:
            return f'brglm2::brmultinom({given}, type = "AS_mean", epsilon = 1e-10, maxit = 1000)'
        if self.several:
            return f"nnet::multinom({given}, {_EXACT_MULTINOM})"
        link = self.link.replace("inverse_square", "1/mu^2")
        if options.family == _NEGATIVE_BINOMIAL:
            return f"MASS::glm.nb({given}, link = {link})"
        method = ',\n  method = brglm2::brglmFit, type = "MPL_Jeffreys", maxit = 1000' * options.firth
        if self.bounded and self.design.intercept:
            width = replace(self.design, terms=self.design.terms if terms is None else terms).width
            middle = (
                0.5
                if "binomial" in (options.family or "")
                else self.design.data[self.outcome].values[self.design.rows].mean()
            )
            method += (
                f",\n  start = c(make.link({string(link)})$linkfun({middle:.3g}), rep(0, {width - 1})), maxit = 1000"
            )
        # R's test for redundant columns tightens with this, until it misses them.
        tolerance = ", epsilon = 1e-12" * (not self.redundant)
        family = f"{_FAMILIES[options.family or ''][0]}(link = {string(link)})"
        return f"glm({given},\n  family = {family}{tolerance}{method})"

    def _r_term_tests(self, fixed: str) -> list[str]:
        if fixed or self.bounded or (self.several and self.options.ss == 1):
            test = f', test = "Chisq"{fixed}'
            chisq = "\nc(Chisq = tested$Deviance[2] / summary(model)$dispersion)" * self.free
            pairs = (f"{self._r_fit(small)},\n  {self._r_fit(large)}" for _, small, large in self._nested())
            return [f"(tested <- anova({pair}{test})){chisq}" for pair in pairs]
        if self.options.ss == 1:
            scaled = ["cbind(Chisq = anova(model)$Deviance / summary(model)$dispersion)"] * self.free
            return ['anova(model, test = "Chisq")', *scaled]
        return ["car::Anova(model, type = 2)"]

    def _nested(self) -> list[tuple[str, Terms, Terms]]:
        """For each term's test, the model without it and the model with it."""
        pairs = self.design.nested_pairs(1 if self.options.ss == 1 else 2)
        return [
            (term_label(term), smaller, larger) for term, smaller, larger in pairs if smaller or self.design.intercept
        ]

    def _r_means(self, more: str = "") -> tuple[str, ...]:
        options = self.options
        if self.several and options.means:
            if options.firth:
                return ("# emmeans has no adjusted chances for Firth's multinomial fit.",)
            by = f', by = {string(r_stand_in(self.outcome))}, mode = "prob", df = Inf'
            return means_script(options, self.design, options.confidence, by).r
        more += ", offset = 0" * bool(options.exposure) + ", df = df.residual(model)" * (self.free and not more)
        return means_script(options, self.design, options.confidence, more).r

    def _cases(self) -> Script:
        exposure, typed = self.options.exposure, self.options.predict
        more = {exposure: [number(float(case.get(exposure, 1))) for case in typed]} if exposure else {}
        return self.code.cases(typed, more)

    @property
    def _repeats_rows(self) -> bool:
        return bool(self.options.weights) and (self.several or self.options.family == _NEGATIVE_BINOMIAL)

    def _python_lacks(self) -> str:
        options = self.options
        if options.firth:
            return "has no Firth's fit"
        if options.serial:
            return "has no prewhitened Newey-West errors"
        if options.family == _NEGATIVE_BINOMIAL and self.link != "log":
            return "has no negative binomial model with this link"
        fractions = self._repeats_rows and (self.code.data[options.weights or ""].values[self.design.rows] % 1).any()
        return "takes no weights for this model" if fractions else ""

    def _python_setup(self) -> tuple[str, ...]:
        options, code = self.options, self.code
        lines, y = [*code.frame().python], code.column(self.outcome)
        if options.failures:
            trials = code.column(options.failures)
            lines += [f"{trials} += {y}  # Now the trials.", f"frame = frame[{trials} > 0].copy()"]
        if options.out_of:
            lines.append(f"{y} = {y} / {code.column(options.out_of)}")
        elif self.event or self.several:
            lines.append(f"{y} = {y}.cat.codes" if self.several else f"{y} = ({y} == {self.event}).astype(float)")
        if options.weights and self._repeats_rows:
            repeated = (
                f"frame.loc[frame.index.repeat({code.column(options.weights)}.astype(int))].reset_index(drop=True)"
            )
            lines.append(f"frame = {repeated}  # statsmodels takes no weights here.")
        return (*lines, "def fit(formula):", f"    return {self._python_fit()}")

    def python(self) -> tuple[str, ...]:
        options, lines = self.options, list[str]()
        if self.several:
            lines.append(
                f"print(*model.summary2(alpha={1 - options.confidence:.10g}).tables[1:], model.llf, sep='\\n')"
            )
        else:
            measure = "llf" if options.family == _NEGATIVE_BINOMIAL else "deviance"
            lines += python_summary(options.confidence, "nobs", measure)
        smaller = [] if options.compare_with is None else [("Smaller model", options.compare_with, self.design.terms)]
        if self.redundant:
            lines += SHARED_COEFFICIENTS
        elif options.family == _NEGATIVE_BINOMIAL:
            lines += [
                "# These errors allow for the shape being estimated. Plainfit's, which the R script gives, do not.",
                *self._python_tests(smaller, by_likelihood=True),
                "def fit(formula):  # Terms are tested with the shape held, as in R.",
                '    family = sm.families.NegativeBinomial(alpha=model.params["alpha"])',
                f"    return smf.glm(formula, frame, family=family{self._exposure()}).fit()",
                *self._python_tests(self._nested(), by_likelihood=False),
            ]
        else:
            lines += self._python_tests(self._nested() + smaller, by_likelihood=self.several)
        if options.predict:
            named = '.to_frame("fit")' * (not self.several)
            lines += [*self._cases().python, f"print(model.predict(new{self._exposure('new')}){named})"]
        return (*lines, *[NO_MEANS] * bool(options.means))

    def _exposure(self, frame: str = "frame") -> str:
        name = self.options.exposure
        return f", exposure={frame}[{string(self.code.names[name])}]" if name else ""

    def _formula(self, terms: Terms | None = None) -> str:
        return self.code.python_formula(self.code.names[self.outcome], terms)

    def _python_fit(self) -> str:
        options, column, exposure = self.options, self.code.column, self._exposure()
        if self.several:
            return "smf.mnlogit(formula, frame).fit(maxiter=500, disp=False)"
        if options.family == _NEGATIVE_BINOMIAL:
            return f"smf.negativebinomial(formula, frame{exposure}).fit(maxiter=1000, gtol=1e-7, disp=False)"
        link = f"sm.families.links.{_PYTHON_LINKS.get(self.link, self.link.capitalize())}()"
        precision = " * ".join(column(name) for name in (options.weights, options.out_of) if name)
        given = (
            f"sm.families.{_FAMILIES[options.family or ''][1]}({link}){f', var_weights={precision}' * bool(precision)}"
        )
        return f"smf.glm(formula, frame, family={given}{exposure}).fit(tol=1e-12, " + (
            'scale="X2", use_t=True)' if self.free else "scale=1.0)"
        )

    def _python_tests(self, tests: list[tuple[str, Terms, Terms]], by_likelihood: bool) -> list[str]:
        if not tests:
            return []
        gain = "2 * (larger.llf - smaller.llf)" if by_likelihood else "smaller.deviance - larger.deviance"
        gain = f"({gain}) / model.scale" if self.free else gain
        return [
            "from scipy import stats",
            "for term, *formulas in [",
            *(f"    ({string(name)}, {self._formula(small)}, {self._formula(large)})," for name, small, large in tests),
            "]:",
            "    smaller, larger = map(fit, formulas)",
            f"    gain, df = {gain}, smaller.df_resid - larger.df_resid",
            '    print(f"{term}: Chisq = {gain}, df = {df}, p = {stats.chi2.sf(gain, df)}")',
        ]
