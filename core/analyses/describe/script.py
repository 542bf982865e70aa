"""The lines of R and of Python that give the same summary."""

from core.analyses.describe.options import DescribeOptions
from core.analysis import Context
from core.inference.group_tests.amounts import past_midnight
from core.inference.group_tests.code import survey_script
from core.scripting.code import listed
from core.scripting.script import Script


def script(options: DescribeOptions, context: Context) -> Script:
    columns, by = listed(options.columns), listed(options.by)
    shares = ", ".join(f"{p / 100:.12g}" for p in sorted({0, 25, 50, 75, 100, *options.percentiles}))
    upper = f"{(1 + options.confidence) / 2:.10g}"
    start = past_midnight(context.data, options.columns)[1]
    if context.data.sampling_weights is not None:
        return start + survey_script(
            context.data,
            "describe <- function(design) {",
            "  mean <- svymean(~.x, design)",
            f"  ends <- confint(mean, level = {options.confidence}, df = degf(design))",
            "  c(mean = coef(mean)[[1]], se = SE(mean)[[1]], ci_low = ends[1], ci_high = ends[2],",
            "    sd = sqrt(coef(svyvar(~.x, design))[[1]]), sum = coef(svytotal(~.x, design))[[1]],",
            f"    setNames(coef(svyquantile(~.x, design, c({shares}), ci = FALSE)),",
            f"      sub('^0.5$', 'median', c({shares}))))",
            "}",
            f"sapply(c({columns}), simplify = FALSE, function(name) {{",
            f"  design <- known(c(name, {by or 'NULL'}))",
            "  design$variables$.x <- design$variables[[name]]",
            *[f"  group <- interaction(design$variables[c({by})], drop = TRUE)"] * bool(by),
            "  cbind(all = describe(design)"
            + ", sapply(levels(group), function(each) describe(design[group == each, ]))" * bool(by)
            + ")",
            "})",
        )
    r = [
        "describe <- function(all) {",
        "  x <- all[!is.na(all)]",
        "  n <- length(x)",
        "  se <- sd(x) / sqrt(n)",
        f"  reach <- if (n > 1) qt({upper}, n - 1) * se else NA",
        "  values <- sort(unique(x))",
        "  c(n = n, missing = sum(is.na(all)), mean = mean(x), se = se,",
        "    ci_low = mean(x) - reach, ci_high = mean(x) + reach, sd = sd(x), variance = var(x),",
        f"    quantile(x, c({shares})), iqr = IQR(x), mode = values[which.max(tabulate(match(x, values)))],",
        *[
            "    variance_n = mean((x - mean(x))^2), mean_deviation = mean(abs(x - mean(x))),",
            "    median_deviation = mad(x, constant = 1),",
        ]
        * options.deviations,
        "    geometric_mean = if (all(x > 0)) exp(mean(log(x))) else NA,",
        "    harmonic_mean = if (all(x > 0)) 1 / mean(1 / x) else NA,",
        "    skewness = if (n > 2) e1071::skewness(x, type = 2) else NA,",
        "    kurtosis = if (n > 3) e1071::kurtosis(x, type = 2) else NA)",
        "}",
    ]
    python = [
        "from scipy import stats",
        "def describe(column):",
        "    x = column.dropna()",
        f"    reach = stats.t.ppf({upper}, len(x) - 1) * x.sem()",
        "    positive = len(x) and x.min() > 0",
        "    return pd.Series({",
        f'        **x.describe([{shares}]), "missing": column.isna().sum(), "se": x.sem(),',
        '        "ci_low": x.mean() - reach, "ci_high": x.mean() + reach, "variance": x.var(),',
        '        "iqr": x.quantile(0.75) - x.quantile(0.25), "mode": x.mode().min(),',
        '        "geometric_mean": stats.gmean(x) if positive else None,',
        '        "harmonic_mean": stats.hmean(x) if positive else None,',
        *[
            '        "variance_n": x.var(ddof=0), "mean_deviation": (x - x.mean()).abs().mean(),',
            '        "median_deviation": (x - x.median()).abs().median(),',
        ]
        * options.deviations,
        '        "skewness": x.skew(), "kurtosis": x.kurt(),',
        "    })",
    ]
    if options.overall or not by:
        r.append(f"sapply(data[c({columns})], describe)")
        python.append(f"print(data[[{columns}]].apply(describe))")
    if by:
        r.append(f"lapply(data[c({columns})], function(x) sapply(split(x, data[c({by})], drop = TRUE), describe))")
        python += [
            f"for name in [{columns}]:",
            f"    print(data.groupby([{by}], observed=True)[name].apply(describe).unstack().T)",
        ]
    return start + Script(tuple(r), tuple(python))
