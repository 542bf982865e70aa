"""The lines of R and of Python that give the same correlations."""

from core.analyses.correlation.options import CorrelationOptions
from core.analysis import Context
from core.inference.group_tests.outcomes import python_adjusted
from core.inference.means.script import R_ADJUSTMENTS
from core.scripting.code import listed, string
from core.scripting.script import Script
from core.stats.correlation.exact import MOST_UNTIED, MOST_WITH_TIES
from core.stats.correlation.pearson import pairwise_moments

_PYTHON_TESTS = {
    "pearson": "pearsonr(x, y)",
    "spearman": "spearmanr(x, y)",
    "kendall": 'kendalltau(x, y, method="asymptotic")',
}


def script(options: CorrelationOptions, context: Context) -> Script:
    if options.allowing_for:
        return _partial(options)
    columns, method, adjust = listed(options.columns), options.method, options.adjust
    start, by_rank = _changes(options) if options.changes else Script((), ()), method != "pearson"
    few = by_rank and _has_few(options, context)
    r_exact = (
        "  tied <- any(sapply(data[pair], function(x) anyDuplicated(na.omit(x))) > 0)",
        f"  if (nrow(both) <= {MOST_UNTIED.get(method)} && !tied) {{",
        f'    test <- cor.test(both[[1]], both[[2]], method = "{method}", exact = TRUE)',
        f"  }} else if (nrow(both) <= {MOST_WITH_TIES}) {{",
        "    orders <- function(y) if (length(y) < 2) y else",
        "      do.call(cbind, lapply(seq_along(y), function(i) rbind(y[i], orders(y[-i]))))",
        f'    every <- cor(both[[1]], orders(both[[2]]), method = "{method}")',
        "    test$p.value <- mean(abs(every) >= abs(test$estimate) - 1e-9)",
        "  }",
    )
    python_exact = (
        "    untied = all(data[name].dropna().is_unique for name in pair)",
        *["    if untied and len(x) < 50:", '        p = stats.kendalltau(x, y, method="exact").pvalue']
        * (method == "kendall"),
        f"    {'elif' if method == 'kendall' else 'if'} len(x) <= {MOST_WITH_TIES} + untied:",
        "        a, b = stats.rankdata(x), np.array(list(permutations(stats.rankdata(y))))",
        "        scores = b @ (a - a.mean())"
        if method == "spearman"
        else "        scores = (np.sign(b[:, None] - b[..., None]) * np.sign(a - a[:, None])).sum(axis=(1, 2))",
        "        p = np.mean(abs(scores) >= abs(scores[0]) - 1e-9)",
    )
    if options.within:
        return start + _within(options)
    r = (
        f"columns <- c({columns})",
        "pairs <- do.call(rbind, combn(columns, 2, simplify = FALSE, function(pair) {",
        "  both <- na.omit(data[pair])",
        "  if (nrow(both) < 3) return(NULL)",
        f'  test <- cor.test(both[[1]], both[[2]], method = "{method}", exact = FALSE,',
        f"                   conf.level = {options.confidence})",
        *r_exact * few,
        "  data.frame(x = pair[1], y = pair[2], r = unname(test$estimate), n = nrow(both), p = test$p.value"
        + (", ci_low = c(test$conf.int, NA)[1], ci_high = c(test$conf.int, NA)[2])" if method == "pearson" else ")"),
        "}))",
        f'pairs$p_adjusted <- p.adjust(pairs$p, "{R_ADJUSTMENTS.get(adjust, adjust)}")',
        "pairs",
        'list(covariance = cov(data[columns], use = "pairwise.complete.obs"))',
    )
    python = (
        "from itertools import combinations, permutations",
        "from scipy import stats",
        f"columns, lines = [{columns}], []",
        "for pair in combinations(columns, 2):",
        "    x, y = data[list(pair)].dropna().to_numpy(float).T",
        "    if len(x) < 3:",
        "        continue",
        f"    test = stats.{_PYTHON_TESTS[method]}",
        "    p = test.pvalue",
        *python_exact * few,
        "    lines.append((*pair, test.statistic, len(x), p))",
        'pairs = pd.DataFrame(lines, columns=["x", "y", "r", "n", "p"]).dropna()',
        f'pairs["p_adjusted"] = {python_adjusted("pairs.p", adjust)}',
        "print(pairs, 'Covariance:', data[columns].cov(), sep='\\n')",
    )
    return start + Script(r, python)


def _has_few(options: CorrelationOptions, context: Context) -> bool:
    values = [context.data[name].values[context.data.in_use] for name in options.columns]
    return bool(pairwise_moments(values, context.task.part(0, 0)).n.min() <= MOST_UNTIED[options.method] + 1)


def _changes(options: CorrelationOptions) -> Script:
    columns, keys = listed(options.columns), listed(filter(None, [options.within, options.time]))
    unit = options.within and string(options.within)
    order = Script(
        (f"data <- data[do.call(order, c(unname(data[c({keys})]), na.last = NA)), ]",),
        (f"data = data.dropna(subset=[{keys}]).sort_values([{keys}], kind='stable')",),
    )
    change = f"ave(x, {f'data[[{unit}]], ' * bool(unit)}FUN = function(v) c(NA, diff(v))[seq_along(v)])"
    return (order if keys else Script((), ())) + Script(
        (f"data[c({columns})] <- lapply(data[c({columns})], function(x) {change})",),
        (f"data[[{columns}]] = data{f'.groupby({unit}, observed=True)' * bool(unit)}[[{columns}]].diff()",),
    )


def _within(options: CorrelationOptions) -> Script:
    columns, unit, by_rank = listed(options.columns), string(options.within or ""), options.method == "spearman"
    r = (
        f"used <- na.omit(data[c({unit}, {columns})])",
        "unit <- factor(used[[1]])",
        "pairs <- do.call(rbind, combn(names(used)[-1], 2, simplify = FALSE, function(pair) {",
        f"  both <- sapply(used[pair], {'rank' if by_rank else 'as.numeric'})",
        "  fixed <- any(apply(both, 2, function(x) all(x == x[match(unit, unit)])))",
        "  r <- cor(apply(both, 2, function(x) if (fixed) tapply(x, unit, mean) else x - ave(x, unit)))[1, 2]",
        "  df <- if (fixed) nlevels(unit) - 2 else length(unit) - nlevels(unit) - 1",
    )
    python = (
        f"used, lines = data.dropna(subset=[{unit}, {columns}]), []",
        f"for pair in combinations([{columns}], 2):",
        f"    both = used[list(pair)]{'.rank()' * by_rank}",
        f"    units = both.groupby(used[{unit}], observed=True)",
        "    fixed = (units.nunique().max() == 1).any()",
        "    r = (units.mean() if fixed else both - units.transform('mean')).corr().iloc[0, 1]",
        "    df = units.ngroups - 2 if fixed else len(both) - units.ngroups - 1",
    )
    return _tested(r, python, options.adjust, ".dropna()")


def _partial(options: CorrelationOptions) -> Script:
    columns, others, by_rank = listed(options.columns), listed(options.allowing_for), options.method == "spearman"
    r = (
        f"used <- droplevels(na.omit(data[c({columns}, {others})]))",
        *["used[] <- lapply(used, function(x) if (is.factor(x)) x else rank(x))"] * by_rank,
        f"others <- used[c({others})]",
        'others <- qr(model.matrix(~ ., setNames(others, paste0("x", seq_along(others)))))',
        f"left <- qr.resid(others, as.matrix(used[c({columns})]))",
        "df <- nrow(left) - others$rank - 1",
        "pairs <- do.call(rbind, combn(colnames(left), 2, simplify = FALSE, function(pair) {",
        "  r <- cor(left[, pair])[1, 2]",
    )
    python = (
        f"used, lines = data.dropna(subset=[{columns}, {others}]), []",
        f"y, x = used[[{columns}]], pd.get_dummies(used[[{others}]]).apply(pd.to_numeric).astype(float)",
        *["y, x = y.rank(), x.rank()"] * by_rank,
        "y, x = y - y.mean(), ((x - x.mean()) / x.std()).fillna(0).to_numpy()",
        "slopes, _, rank, _ = np.linalg.lstsq(x, y, rcond=1e-9)",
        "partial, df = (y - x @ slopes).corr(), len(y) - rank - 2",
        "for pair in combinations(y, 2):",
        "    r = partial.loc[pair]",
    )
    return _tested(r, python, options.adjust)


def _tested(r: tuple[str, ...], python: tuple[str, ...], adjust: str, kept: str = "") -> Script:
    """Completes lines that stop in a loop over the pairs, having found `r` and `df`."""
    r += (
        "  data.frame(x = pair[1], y = pair[2], r, p = 2 * pt(-abs(r) * sqrt(df / (1 - r^2)), df))",
        "}))",
        f'cbind(pairs, p_adjusted = p.adjust(pairs$p, "{R_ADJUSTMENTS.get(adjust, adjust)}"))',
    )
    python += (
        "    lines.append((*pair, r, 2 * stats.t.sf(abs(r) * (df / (1 - r * r)) ** 0.5, df)))",
        f'pairs = pd.DataFrame(lines, columns=["x", "y", "r", "p"]){kept}',
        f"print(pairs.assign(p_adjusted={python_adjusted('pairs.p', adjust)}))",
    )
    return Script(r, ("from itertools import combinations", "from scipy import stats", *python))
