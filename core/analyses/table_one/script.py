"""The lines of R and of Python that give the table's numbers."""

from core.analyses.table_one.options import TableOneOptions
from core.analyses.table_one.traits import traits_of
from core.analysis import Context
from core.scripting.code import string
from core.scripting.script import Script
from core.scripting.values import column_of

_R_NUMBER = """describe_number <- function(x) {
  each <- function(x) c(n = length(x), mean = mean(x), sd = sd(x), quantile(x, 1:3 / 4))
  found <- t(sapply(split(x[!is.na(x)], group[!is.na(x)], drop = TRUE), each))
  print(found)
  gaps <- outer(found[, "mean"], found[, "mean"], "-") / sqrt(outer(found[, "sd"]^2, found[, "sd"]^2, "+") / 2)
  if (nrow(found) > 1) c(smd = max(gaps, na.rm = TRUE))
}"""
_R_CATEGORY = """describe_category <- function(x) {
  counts <- table(factor(x[!is.na(x)]), factor(group[!is.na(x)]))
  p <- prop.table(counts, 2)
  print(data.frame(as.data.frame(counts, responseName = "n"), percent = 100 * c(p)))
  spread <- function(i) diag(p[, i], nrow(p)) - tcrossprod(p[, i])
  gap <- function(ij) mahalanobis(p[, ij[1]], p[, ij[2]], MASS::ginv((spread(ij[1]) + spread(ij[2])) / 2), TRUE)
  if (ncol(p) > 1) c(smd = sqrt(max(combn(ncol(p), 2, gap))))
}"""
_PYTHON_COUNTS = """counts = pd.crosstab(x, group)
print(pd.DataFrame({"n": counts.stack(), "percent": (100 * counts / counts.sum()).stack()}))"""
_PARTS = "*[own.dropna() for _, own in x.groupby(group, observed=True) if own.count()]"
_COUNTS = "table(factor(x[!is.na(x)]), factor(group[!is.na(x)]))"
_TESTS = {
    "welch": ("t.test(x ~ group)", f"stats.ttest_ind({_PARTS}, equal_var=False)"),
    "welch_anova": ("oneway.test(x ~ group)", f"stats.f_oneway({_PARTS}, equal_var=False)"),
    "mann_whitney": ("wilcox.test(x ~ group)", f"stats.mannwhitneyu({_PARTS})"),
    "kruskal": ("kruskal.test(x ~ group)", f"stats.kruskal({_PARTS})"),
    "pearson": (
        f"chisq.test({_COUNTS}, correct = FALSE)",
        "stats.chi2_contingency(pd.crosstab(x, group), correction=False)",
    ),
    "fisher": (f"fisher.test({_COUNTS}, workspace = 2e7)", "stats.fisher_exact(pd.crosstab(x, group))"),
    "simulated": (
        f"fisher.test({_COUNTS}, simulate.p.value = TRUE, B = 10000)",
        "stats.fisher_exact(pd.crosstab(x, group))",
    ),
}


def script(options: TableOneOptions, context: Context) -> Script:
    traits = traits_of(options, context.data)[0]
    r, python = [_R_NUMBER, _R_CATEGORY], ["# The R script also gives the standardised differences."]
    python += ["from scipy import stats"] * options.tests
    if options.group:
        group = column_of(options.group)
        r += [f"data <- data[!is.na({group.r}), , drop = FALSE]", f"group <- factor({group.r})"]
        python += [f"data = data[{group.python}.notna()]", f"group = {group.python}"]
    else:
        r.append('group <- factor(rep("all", nrow(data)))')
        python.append('group = pd.Series("all", data.index)')
    for trait in (each for each in traits if len(each.rows)):
        x, is_counted = column_of(trait.column.name), trait.form == "count"
        r += [string(trait.column.name), f"x <- {x.r}", f"describe_{'category' if is_counted else 'number'}(x)"]
        python += [
            f"x = {x.python}",
            _PYTHON_COUNTS if is_counted else "print(x.groupby(group, observed=True).describe())",
        ]
        if options.group and options.tests and (test := _TESTS.get(trait.test(context.seed, context.task)[0])):
            r.append(f"c(p = {test[0]}$p.value)")
            python.append(f'print("p:", {test[1]}.pvalue)')
    return Script(tuple(r), tuple(python))
