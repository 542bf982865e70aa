"""The lines of R and of Python that pool the same studies."""

from core.analyses.meta_analysis.options import MetaOptions
from core.analysis import Context
from core.scripting.code import listed
from core.scripting.script import Script
from core.scripting.values import r_column

_R_MEASURES = {"risk_ratio": "RR", "odds_ratio": "OR", "risk_difference": "RD"}
_ARGUMENTS = {"counts": ("ai", "n1i", "ci", "n2i"), "means": ("m1i", "sd1i", "n1i", "m2i", "sd2i", "n2i")}


def script(options: MetaOptions, context: Context) -> Script:
    given = [r_column(name) for name in options.inputs]
    if options.source == "estimates":
        studies = f"data.frame(yi = {given[0]}, vi = {given[1]}^2)"
    elif options.source == "intervals":
        y, low, high = (f"log({each})" if options.ratios else each for each in given)
        studies = f"data.frame(yi = {y}, vi = (({high} - {low}) / 2 / qnorm(0.975))^2)"
    else:
        measure = _R_MEASURES[options.measure] if options.source == "counts" else "S" * options.standardised + "MD"
        arguments = ",\n  ".join(
            f"{name} = {each}" for name, each in zip(_ARGUMENTS[options.source], given, strict=True)
        )
        studies = f'escalc("{measure}", {arguments}{", drop00 = TRUE" * options.is_ratio})'
    level = f"level = {100 * options.confidence:.10g}"
    r = (
        "library(metafor)",
        f"data <- data[complete.cases(data[c({listed(options.inputs)})]), , drop = FALSE]",
        f"studies <- na.omit({studies})",
        f'model <- rma(yi, vi, data = studies, test = "knha", {level}, digits = 6, control = list(threshold = 1e-10))',
        "coef(summary(model))",
        "model",
        f"predict(model{', transf = exp' * options.is_ratio})",
        "confint(model)",
        f'coef(summary(rma(yi, vi, data = studies, method = "EE", {level})))',
        'if (model$k > 2) c(egger_p = regtest(model, model = "lm")$pval)',
    )
    return Script(r, ("# statsmodels has no REML for a meta-analysis: the R script gives this.",))
