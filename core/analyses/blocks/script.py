"""The lines of R and of Python that fit the same blocks."""

from core.analyses.blocks.options import BlocksOptions
from core.analysis import Context
from core.design.design import Design
from core.design.rows import complete_rows
from core.inference.regression.formula import ModelCode, r_variable
from core.scripting.script import Script


def script(options: BlocksOptions, context: Context) -> Script:
    outcome, models = options.outcome or "", [(), *options.models.values()]
    code = ModelCode(
        Design(context.data, complete_rows(context.data, options.columns_used()).used, models[-1]), [outcome]
    )
    errors = f"sandwich::vcovHC(fit, {'HC3' if options.robust else 'const'!r})"
    r = (
        "fits <- list(",
        ",\n".join(f"  lm({code.r_formula(r_variable(outcome), terms)}, data)" for terms in models),
        ")",
        "for (i in seq_along(fits)[-1]) {",
        "  fit <- fits[[i]]",
        "  r2 <- summary(fit)$r.squared",
        "  print(c(r2 = r2, r2_change = r2 - summary(fits[[i - 1]])$r.squared))",
        f"  print(lmtest::waldtest(fits[[i - 1]], fit, vcov = {errors}))",
        f"  print(lmtest::coeftest(fit, {errors}))",
        "  scaled <- data",
        "  scaled[] <- lapply(data, function(x) if (is.numeric(x)) c(scale(x)) else x)",
        "  scaled <- lm(formula(fit), scaled)",
        "  print(cbind(standardized = coef(scaled) * apply(model.matrix(scaled), 2, sd)))"
        if all(len(term) == 1 for term in models[-1])
        else "  print(cbind(on_standardised_numbers = coef(scaled)))",
        "}",
    )
    robust = 'cov_type="HC3", use_t=True' * options.robust
    python = (
        "import statsmodels.formula.api as smf",
        "fits = [",
        *(f"    smf.ols({code.python_formula(code.names[outcome], terms)}, frame).fit({robust})," for terms in models),
        "]",
        "for before, fit in zip(fits, fits[1:]):",
        "    test = fit.f_test(np.eye(len(fit.params))[~fit.params.index.isin(before.params.index)])",
        '    change = {"r2": fit.rsquared, "r2_change": fit.rsquared - before.rsquared}',
        '    change |= {"F": test.fvalue, "p": test.pvalue}',
        "    print(pd.DataFrame([change]), fit.summary2().tables[1], sep='\\n\\n', end='\\n\\n')",
    )
    return code.frame() + Script(r, python)
