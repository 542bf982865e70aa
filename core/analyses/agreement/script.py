"""The lines of R and of Python that measure the same agreement."""

from core.analyses.agreement.options import AgreementOptions
from core.analyses.agreement.ratings import Ratings
from core.analysis import Context
from core.scripting.code import listed, number, wrapped
from core.scripting.script import Script

_ICC = """found <- psych::ICC(ratings, alpha = 1 - level, lmer = FALSE)$results
data.frame(found["type"], estimate = found$ICC, low = found$`lower bound`, high = found$`upper bound`)"""
_LIMITS = """n <- nrow(ratings)
reach <- c(bias = 0, lower = -1.96, upper = 1.96)
ends <- c(estimate = 0, low = -1, high = 1)
se <- sd(gap) * sqrt(1 / n + reach^2 / 2 / (n - 1))
limits <- mean(gap) + reach * sd(gap) + outer(se, ends) * qt((1 + level) / 2, n - 1)"""
_DEMING = """deming <- function(both) {
  s <- cov(both)
  excess <- s[1, 1] - error_ratio * s[2, 2]
  slope <- (excess + sqrt(excess^2 + 4 * error_ratio * s[1, 2]^2)) / (2 * s[1, 2])
  c(intercept = mean(both[[1]]) - slope * mean(both[[2]]), slope = slope)
}
se <- apply(sapply(1:n, function(i) deming(ratings[-i, ])), 1, sd) * (n - 1) / sqrt(n)
deming(ratings) + outer(se, ends) * qt((1 + level) / 2, n - 2)"""
_COHEN = """found <- psych::cohen.kappa(table(ratings), w = credit, alpha = 1 - level)$confid
found["weighted kappa", ]"""
_FLEISS = """tally <- t(apply(ratings, 1, function(row) table(factor(row, labels)))) / ncol(ratings)
agreed <- (rowSums(tally %*% credit * tally) * ncol(ratings) - 1) / (ncol(ratings) - 1)
expected <- c(tally %*% credit %*% colMeans(tally))
kappa <- 1 - (1 - mean(agreed)) / (1 - mean(expected))
se <- sd(agreed - 2 * (1 - kappa) * expected) / (1 - mean(expected)) * sqrt(nrow(tally) - 1) / nrow(tally)
pmin(kappa + c(estimate = 0, low = -1, high = 1) * qnorm((1 + level) / 2) * se, 1)"""


def script(options: AgreementOptions, context: Context) -> Script:
    ratings, names = Ratings.of(options, context.data), listed(options.columns)
    r = [f"ratings <- na.omit(data[c({names})])", f"level <- {options.confidence}"]
    python, are_two = [f"ratings = data[[{names}]].dropna()"], len(ratings.columns) == 2
    if ratings.are_numbers:
        r.append(_ICC)
        if are_two:
            r += [
                f"gap <- {'log(ratings[[1]] / ratings[[2]])' if options.ratios else 'ratings[[1]] - ratings[[2]]'}",
                _LIMITS,
            ]
            r += [
                "exp(limits)" if options.ratios else "limits",
                f"error_ratio <- {number(options.error_ratio)}",
                _DEMING,
            ]
            scale, back = ("np.log", "np.exp") if options.ratios else ("", "")
            python += [
                f"gap = {scale}(ratings.iloc[:, 0]) - {scale}(ratings.iloc[:, 1])",
                f"limits = {back}(gap.mean() + np.array([0, -1.96, 1.96]) * gap.std())",
                'print(pd.DataFrame({"estimate": limits}, ["bias", "lower", "upper"]))',
            ]
        return Script(tuple(r), (*python, "# statsmodels has no ICC or Deming regression: the R script gives those."))
    labels, credit = listed(ratings.labels), ratings.credits[ratings.weighting]
    cells = wrapped(map(number, credit.ravel().tolist()))
    r += [
        f"labels <- c({labels})",
        'ratings[] <- lapply(ratings, function(x) factor(if (is.numeric(x)) sprintf("%.15g", x) else x, labels))',
        f"credit <- {'diag(length(labels))' if ratings.weighting == 'none' else f'matrix(c({cells}), length(labels))'}",
        _COHEN if are_two else _FLEISS,
    ]
    python += [
        "from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa, to_table",
        f"labels = [{labels}]",
        'written = ratings.astype(object).map(lambda x: x if isinstance(x, str) else f"{x:.15g}")',
        "codes = written.map(labels.index).to_numpy(int)",
    ]
    if are_two:
        weights = "None" if ratings.weighting == "none" else f"1 - np.reshape([{cells}], (len(labels), -1))"
        python.append(f"found = cohens_kappa(to_table(codes, len(labels))[0], {weights})")
        python.append('print("estimate:", found.kappa, "se:", found.std_kappa)')
    else:
        python.append('print("unweighted estimate:", fleiss_kappa(aggregate_raters(codes, len(labels))[0]))')
    return Script(tuple(r), (*python, "# The R script also gives the interval."))
