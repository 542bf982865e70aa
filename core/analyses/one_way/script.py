"""The lines of R and of Python that make the same tests."""

from core.analyses.one_way.options import OneWayOptions
from core.analyses.one_way.sample import sample_of
from core.analysis import Context
from core.inference.group_tests.layout import laid_out
from core.scripting.code import string
from core.scripting.script import Script


def script(options: OneWayOptions, context: Context) -> Script:
    long, data, start = laid_out(options, context.data, options.is_repeated)
    outcome, group = string(long.outcome or ""), string(long.group or "")
    start += Script(
        (
            f"used <- na.omit(data[c({outcome}, {group})])",
            "y <- used[[1]]",
            "group <- factor(used[[2]])",
            "n <- c(table(group))",
            "means <- tapply(y, group, mean)",
            "variances <- tapply(y, group, var)",
            "cbind(n, mean = means, sd = sqrt(variances))",
        ),
        (
            "from scipy import stats",
            f"grouped = data.dropna(subset=[{outcome}]).groupby({group}, observed=True)[{outcome}]",
            'print(grouped.agg(["count", "mean", "std"]))',
            "groups, names = [values.to_numpy() for _, values in grouped], pd.Index(grouped.size().index.tolist())",
            "first, second = np.triu_indices(len(groups), 1)",
        ),
    )
    if options.is_repeated:
        return start + _REPEATED
    lines = _separate(options.equal_spread or bool(sample_of(long, data)[0].without_spread), options.confidence)
    if options.control and not options.group_columns:
        lines += _dunnett(options.control, options.equal_spread)
    return start + lines + (Script(("test <- by_rank",), ("test = by_rank",)) if options.by_rank else Script((), ()))


def _dunnett(control: str, equal: bool) -> Script:
    spread = "sum((n - 1) * variances) / sum(n - 1)" if equal else "variances"
    df = "rep(sum(n - 1), length(se))" if equal else "se^4 / (v[-own]^2 / (n[-own] - 1) + v[own]^2 / (n[own] - 1))"
    r = (
        "# Dunnett's comparisons. mvtnorm takes only whole degrees of freedom, and simulates, so the last digits vary.",
        f"own <- match({string(control)}, levels(group))",
        f"v <- c(({spread}) / n)",
        "se <- sqrt(v[-own] + v[own])",
        "t <- c(means[-own] - means[own]) / se",
        "r <- v[own] / outer(se, se) + diag(v[-own] / se^2, length(se))",
        "inside <- function(t, df)",
        "  mvtnorm::pmvt(rep(-t, nrow(r)), rep(t, nrow(r)), df = round(df), sigma = r, abseps = 1e-6)",
        f"cbind(diff = t * se, se, p_adj = 1 - mapply(inside, abs(t), {df}))",
    )
    return Script(r, ("# The R script gives Dunnett's comparisons.",))


_REPEATED = Script(
    (
        "visits <- do.call(cbind, split(y, group))",
        '(test <- anova(lm(visits ~ 1), X = ~1, test = "Spherical"))',
        'c(p = test[1, "G-G Pr"])',
        'pairs <- pairwise.t.test(y, group, "holm", paired = TRUE)$p.value',
        'na.omit(as.data.frame.table(pairs, responseName = "p_adj"))',
        "friedman.test(visits)",
    ),
    (
        "visits, n, k = np.array(groups), len(groups[0]), len(groups)",
        "within = np.cov(visits - visits.mean(axis=0))",
        "f, df = n * visits.mean(axis=1).var() * k / within.trace(), within.trace() ** 2 / np.sum(within**2)",
        'print(f"Greenhouse-Geisser: F = {f}, df = {df}, p = {stats.f.sf(f, df, df * (n - 1))}")',
        "p = stats.ttest_rel(visits[first], visits[second], axis=1).pvalue",
        'print(pd.DataFrame({"p_adj": sm.stats.multipletests(p, method="holm")[1]}, [names[first], names[second]]))',
        "if k > 2:",
        "    print(stats.friedmanchisquare(*groups))",
    ),
)


def _separate(equal: bool, level: float) -> Script:
    games_howell = (
        "# Games and Howell's comparisons, which base R lacks",
        "squared_se <- variances / n",
        "do.call(rbind, combn(levels(group), 2, simplify = FALSE, function(pair) {",
        "  gap <- means[[pair[1]]] - means[[pair[2]]]",
        "  se <- sqrt(sum(squared_se[pair]))",
        "  df <- se^4 / sum(squared_se[pair]^2 / (n[pair] - 1))",
        "  p <- ptukey(sqrt(2) * abs(gap) / se, nlevels(group), df, lower.tail = FALSE)",
        f"  reach <- qtukey({level}, nlevels(group), df) * se / sqrt(2)",
        "  data.frame(first = pair[1], second = pair[2], diff = gap, lwr = gap - reach, upr = gap + reach, p_adj = p)",
        "}))",
    )
    tukey = ("# R takes the earlier level from the later.", f"TukeyHSD(aov(y ~ group), conf.level = {level})")
    return Script(
        r=(
            f"(test <- oneway.test(y ~ group, var.equal = {str(equal).upper()}))",
            *(tukey if equal else games_howell),
            "(by_rank <- kruskal.test(y ~ group))",
            "car::leveneTest(y ~ group)",
        ),
        python=(
            f"print(test := stats.f_oneway(*groups, equal_var={equal}))",
            f"pairs = stats.tukey_hsd(*groups, equal_var={equal})",
            f"ends = pairs.confidence_interval({level})",
            'found = {"diff": pairs.statistic, "low": ends.low, "high": ends.high, "p_adj": pairs.pvalue}',
            "found = {name: each[first, second] for name, each in found.items()}",
            "print(pd.DataFrame(found, [names[first], names[second]]))",
            "print(by_rank := stats.kruskal(*groups))",
            "print(stats.levene(*groups))",
        ),
    )
