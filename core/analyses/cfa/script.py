"""The lines of R that fit the same model with lavaan."""

from core.analyses.cfa.options import ConfirmatoryOptions
from core.analyses.cfa.study import fitted
from core.analysis import Context
from core.scripting.code import comment, listed, string, wrapped
from core.scripting.script import Script


def script(options: ConfirmatoryOptions, context: Context) -> Script:
    study = fitted(options, context)
    pattern, p = study.solution.pattern, len(study.items.r)
    model = [
        f"f{f + 1} =~ " + " + ".join(f"v{i + 1}" for i, own in pattern.loadings if own == f)
        for f in range(len(study.factors))
    ]
    model += [f"v{i + 1} ~~ v{j + 1}" for i, j in pattern.residuals[p:]]
    more = ', estimator = "MLM"' * options.robust + ', bounds = "pos.var"' * study.solution.bounded
    scaled, robust = (".scaled", ".robust") if options.robust else ("", "")
    measures = {"statistic": f"chisq{scaled}", "df": "df", "p": f"pvalue{scaled}", "srmr": "srmr"}
    measures |= {key: key + robust for key in ("cfi", "tli", "rmsea")}
    r = (
        comment("lavaan reads its model as code, so the items and factors get plain names there."),
        f"items <- c({listed(study.items.names)})",
        f"factors <- c({listed(study.factors)})",
        'x <- setNames(na.omit(data[items]), paste0("v", seq_along(items)))',
        'real <- setNames(c(items, factors), c(names(x), paste0("f", seq_along(factors))))',
        "named <- function(table) transform(as.data.frame(table), lhs = real[lhs], rhs = real[rhs])",
        f"model <- lavaan::cfa(c({wrapped(map(string, model))}), x, std.lv = TRUE{more})",
        f"found <- named(lavaan::parameterEstimates(model, standardized = TRUE, level = {options.confidence}))",
        "with(found, data.frame(lhs, op, rhs, estimate = est, se, ci.lower, ci.upper, standardized = std.all))",
        f"setNames(c(lavaan::fitMeasures(model))[c({listed(measures.values())})], c({listed(measures)}))",
        *['head(named(lavaan::modindices(model, sort. = TRUE))[c("lhs", "op", "rhs", "mi")], 15)']
        * bool(study.fit["df"]),
    )
    return Script(r, (comment("statsmodels has no confirmatory factor analysis. Use the R script."),))
