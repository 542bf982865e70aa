"""The lines of R and of Python that give a scale's reliability."""

from core.analyses.reliability.options import ScaleOptions
from core.analysis import Context
from core.inference.multivariate.script import on_matrix
from core.scripting.code import listed
from core.scripting.script import Script


def script(options: ScaleOptions, context: Context) -> Script:
    turned, tail = listed(options.reverse), f"{(1 - options.confidence) / 2:.10g}"
    lines = on_matrix(
        options.columns,
        False,
        r=(
            *[f"x[, c({turned})] <- -x[, c({turned})]"] * bool(turned),
            "k <- ncol(x)",
            "alpha <- function(v) ncol(v) / (ncol(v) - 1) * (1 - sum(diag(v)) / sum(v))",
            f"feldt <- 1 - (1 - alpha(cov(x))) * qf(c(1 - {tail}, {tail}), nrow(x) - 1, (nrow(x) - 1) * (k - 1))",
            "c(alpha = alpha(cov(x)), alpha_low = feldt[1], alpha_high = feldt[2], standardized_alpha = alpha(cor(x)))",
            "t(sapply(setNames(1:k, colnames(x)), function(i) c(",
            "  item_rest = cor(x[, i], rowSums(x) - x[, i]), alpha_without = alpha(cov(x)[-i, -i, drop = FALSE])",
            ")))",
        ),
        python=(
            *[f"x[[{turned}]] *= -1"] * bool(turned),
            "from scipy.stats import f",
            "n, k = x.shape",
            "def alpha(v):",
            "    return len(v) / (len(v) - 1) * (1 - np.trace(v) / v.values.sum()) if len(v) > 1 else np.nan",
            f"low, high = 1 - (1 - alpha(x.cov())) * f.ppf([1 - {tail}, {tail}], n - 1, (n - 1) * (k - 1))",
            'print(pd.Series({"alpha": alpha(x.cov()), "alpha_low": low, "alpha_high": high}))',
            'print("standardized_alpha:", alpha(x.corr()))',
            "rests = {name: x.drop(columns=name) for name in x}",
            "print(pd.DataFrame({",
            '    "item_rest": {name: x[name].corr(rest.sum(axis=1)) for name, rest in rests.items()},',
            '    "alpha_without": {name: alpha(rest.cov()) for name, rest in rests.items()},',
            "}))",
        ),
    )
    if len(options.columns_used()) < 3:
        return lines
    return lines + Script(
        (
            "one <- factanal(x, 1, control = list(opt = list(factr = 1000)))",
            "common <- sum(one$loadings * apply(x, 2, sd))^2",
            "c(omega = common / (common + sum(one$uniquenesses * diag(cov(x)))))",
        ),
        (
            'one = sm.multivariate.Factor(x.values, 1, method="ml").fit(em_iter=2000, rng=1)',
            "common = (one.loadings[:, 0].real @ x.std()) ** 2",
            'print("omega:", common / (common + one.uniqueness @ x.var()))',
        ),
    )
