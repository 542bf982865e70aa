"""The lines of R and of Python that give the same factors."""

from core.analyses.factor_analysis.options import FactorOptions
from core.analyses.factor_analysis.study import fitted
from core.analysis import Context
from core.inference.multivariate.items import rotation_script
from core.inference.multivariate.script import on_matrix
from core.scripting.code import comment
from core.scripting.script import Script


def script(options: FactorOptions, context: Context) -> Script:
    k, polychoric = len(fitted(options, context).keys), options.correlation == "polychoric"
    r = ["r <- cor(x)"]
    if polychoric:
        r = [
            "r <- psych::cor.smooth(unclass(lavaan::lavCor(data.frame(unname(x)), ordered = TRUE)))",
            "dimnames(r) <- dimnames(cor(x))",
        ]
    r += ["c(kmo = psych::KMO(r)$MSA, sphericity = psych::cortest.bartlett(cor(x), nrow(x))$chisq)"]
    if options.method == "ml":
        control = "control = list(opt = list(factr = 1))"
        r += [f'model <- factanal(covmat = r, factors = {k}, n.obs = nrow(x), rotation = "none", {control})']
        r += ["c(statistic = unname(model$STATISTIC), df = model$dof, p = unname(model$PVAL))"] * (not polychoric)
        fit = f'sm.multivariate.Factor(x.values, {k}, method="ml").fit()'
    else:
        r += [f'model <- psych::fa(r, {k}, rotate = "none", fm = "{options.method}", min.err = 1e-9, max.iter = 2000)']
        fit = f'sm.multivariate.Factor(x.values, {k}, method="pa").fit(maxiter=2000)'
    r += ["cbind(uniqueness = model$uniquenesses)", "loadings <- unclass(model$loadings)"]
    python = [
        *[comment("Iterated principal axes end at the minimum residual solution.")] * (options.method == "minres"),
        *[comment("statsmodels lets a uniqueness fall below R's floor of 0.005, and may stop elsewhere.")]
        * (options.method == "ml"),
        f"model = {fit}",
        'print(pd.DataFrame({"uniqueness": model.uniqueness}, x.columns))',
        f"loadings = model.loadings.real[:, :{k}]",
        comment("The R script also gives KMO and the tests."),
    ]
    lines = on_matrix(options.columns, True, r, python) + rotation_script(options.rotation if k > 1 else "none", "F")
    only_r = (comment("No common Python library has polychoric correlations. Use the R script."),)
    return Script(lines.r, only_r) if polychoric else lines
