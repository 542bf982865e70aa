"""The lines of R and of Python that give the same correlations."""

from core.analyses.correlation.options import CorrelationOptions
from core.analysis import Context
from core.inference.means.script import R_ADJUSTMENTS
from core.scripting.code import listed
from core.scripting.script import Script

_PYTHON_ADJUSTMENTS = {"bh": "fdr_bh", "by": "fdr_by"}
_PYTHON_TESTS = {
    "pearson": "pearsonr(x, y)",
    "spearman": "spearmanr(x, y)",
    "kendall": 'kendalltau(x, y, method="asymptotic")',
}


def script(options: CorrelationOptions, context: Context) -> Script:
    columns, method, adjust = listed(options.columns), options.method, options.adjust
    r = (
        f"columns <- c({columns})",
        "pairs <- do.call(rbind, combn(columns, 2, simplify = FALSE, function(pair) {",
        "  both <- na.omit(data[pair])",
        "  if (nrow(both) < 3) return(NULL)",
        f'  test <- cor.test(both[[1]], both[[2]], method = "{method}", exact = FALSE,',
        f"                   conf.level = {options.confidence})",
        "  data.frame(x = pair[1], y = pair[2], r = unname(test$estimate), n = nrow(both), p = test$p.value"
        + (", ci_low = c(test$conf.int, NA)[1], ci_high = c(test$conf.int, NA)[2])" if method == "pearson" else ")"),
        "}))",
        f'pairs$p_adjusted <- p.adjust(pairs$p, "{R_ADJUSTMENTS.get(adjust, adjust)}")',
        "pairs",
        'list(covariance = cov(data[columns], use = "pairwise.complete.obs"))',
    )
    adjusting = (
        "from statsmodels.stats.multitest import multipletests",
        f'pairs["p_adjusted"] = multipletests(pairs.p, method="{_PYTHON_ADJUSTMENTS.get(adjust, adjust)}")[1]',
    )
    python = (
        "from itertools import combinations",
        "from scipy import stats",
        f"columns, lines = [{columns}], []",
        "for pair in combinations(columns, 2):",
        "    x, y = data[list(pair)].dropna().to_numpy(float).T",
        "    if len(x) < 3:",
        "        continue",
        f"    test = stats.{_PYTHON_TESTS[method]}",
        "    lines.append((*pair, test.statistic, len(x), test.pvalue))",
        'pairs = pd.DataFrame(lines, columns=["x", "y", "r", "n", "p"]).dropna()',
        *(adjusting if adjust != "none" else ()),
        "print(pairs, 'Covariance:', data[columns].cov(), sep='\\n')",
    )
    return Script(r, python)
