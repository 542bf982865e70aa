"""The lines of R and of Python that score the same predictions."""

import numpy as np

from core import words
from core.analyses.validation.options import ValidationOptions
from core.analyses.validation.sample import Sample
from core.analysis import Context
from core.scripting.code import number
from core.scripting.script import Script
from core.stats.performance import NEAREST

_SHARED = Script(
    (
        "mean_loss <- function(loss, over = 1) {",
        "  mean(loss) / mean(over) * exp(c(0, -1, 1) * qt((1 + level) / 2, length(loss) - 1) *",
        "    sd(loss / mean(loss) - over / mean(over)) / sqrt(length(loss)))",
        "}",
        "squares <- rowSums((y - p)^2)",
        "explained <- 1 - mean_loss(squares, rowSums(scale(y, scale = FALSE)^2))[c(1, 3, 2)]",
    ),
    (
        "from scipy import stats",
        "def mean_loss(loss, over=np.ones(1)):",
        "    reach = stats.t.ppf((1 + level) / 2, len(loss) - 1) * stats.sem(loss / loss.mean() - over / over.mean())",
        "    return loss.mean() / over.mean() * np.exp([0, -reach, reach])",
        "def last(fit):",
        "    return [fit.params[-1], *fit.conf_int(1 - level)[-1]]",
        "squares, ones = ((y - p) ** 2).sum(axis=1), np.ones(len(y))",
        "explained = 1 - mean_loss(squares, ((y - y.mean(axis=0)) ** 2).sum(axis=1))[[0, 2, 1]]",
    ),
)
_OF_NUMBERS = Script(
    (
        "last <- function(fit) c(tail(coef(fit), 1), tail(confint(fit, level = level), 1))",
        "found <- rbind(rmse = sqrt(mean_loss(squares)), mae = mean_loss(abs(y - p)[, 1]), r2 = explained,",
        "  intercept = last(lm(y - p ~ 1)), slope = last(lm(y ~ p)))",
    ),
    (
        'found = {"rmse": np.sqrt(mean_loss(squares)), "mae": mean_loss(np.abs(y - p)[:, 0]), "r2": explained,',
        '    "intercept": last(sm.OLS(y - p, ones).fit()), "slope": last(sm.OLS(y, np.c_[ones, p]).fit())}',
    ),
)
_OF_CHANCES = Script(
    (
        "exact <- function(x) {",
        "  if (length(x)) c(mean(x), binom.test(sum(x), length(x), conf.level = level)$conf.int) else rep(NA, 3)",
        "}",
        "auc <- function(i) {",
        "  if (!var(y[, i])) return(rep(NA, 3))",
        '  pROC::ci.auc(pROC::roc(y[, i], round(p[, i], 14), levels = 0:1, direction = "<"), level)[c(2, 1, 3)]',
        "}",
    ),
    (
        "def exact(x):",
        "    return [x.mean(), *stats.binomtest(x.sum(), len(x)).proportion_ci(level)] if len(x) else [np.nan] * 3",
        "def auc(i):",
        '    """With DeLong\'s interval."""',
        "    ranks, event = stats.rankdata(score := p[:, i].round(14)), y[:, i] == 1",
        "    a, b = ((ranks[own] - stats.rankdata(score[own])) / (~own).sum() for own in (event, ~event))",
        "    reach = stats.norm.ppf((1 + level) / 2) * np.hypot(stats.sem(a), stats.sem(b))",
        "    return [a.mean(), *np.clip(a.mean() + np.array([-reach, reach]), 0, 1)]",
    ),
)
_OF_CATEGORIES = Script(
    (
        'found <- rbind(accuracy = exact(max.col(y, "first") == max.col(p, "first")), brier = mean_loss(squares),',
        '  scaled_brier = explained, t(sapply(setNames(1:ncol(y), paste0("auc_", 1:ncol(y))), auc)))',
    ),
    (
        'found = {"accuracy": exact(y.argmax(axis=1) == p.argmax(axis=1)), "brier": mean_loss(squares),',
        '    "scaled_brier": explained, **{f"auc_{i + 1}": auc(i) for i in range(y.shape[1])}}',
    ),
)
_OF_EVENTS = Script(
    (
        "last <- function(fit) c(tail(coef(fit), 1), tail(confint.default(fit, level = level), 1))",
        f"logit <- qlogis(ifelse(p <= 0, {NEAREST}, ifelse(p >= 1, {1 - NEAREST}, p)))[, 1]",
        "event <- y[, 1] == 1",
        "positive <- p[, 1] > threshold",
        "found <- rbind(auc = auc(1), brier = mean_loss(squares), scaled_brier = explained,",
        "  intercept = last(glm(event ~ offset(logit), binomial, epsilon = 1e-12)),",
        "  slope = last(glm(event ~ logit, binomial, epsilon = 1e-12)),",
        "  sensitivity = exact(positive[event]), specificity = exact(!positive[!event]),",
        "  ppv = exact(event[positive]), npv = exact(!event[!positive]), accuracy = exact(event == positive))",
    ),
    (
        "from scipy import special",
        f"logit = special.logit(np.select([p <= 0, p >= 1], [{NEAREST}, {1 - NEAREST}], p))[:, 0]",
        "event, positive = y[:, 0] == 1, p[:, 0] > threshold",
        'found = {"auc": auc(0), "brier": mean_loss(squares), "scaled_brier": explained,',
        '    "intercept": last(sm.GLM(y, ones, sm.families.Binomial(), offset=logit).fit()),',
        '    "slope": last(sm.GLM(y, np.c_[ones, logit], sm.families.Binomial()).fit()),',
        '    "sensitivity": exact(positive[event]), "specificity": exact(~positive[~event]),',
        '    "ppv": exact(event[positive]), "npv": exact(~event[~positive]), "accuracy": exact(event == positive)}',
    ),
)
_PRINTED = Script(
    ('colnames(found) <- c("estimate", "low", "high")', "found"),
    ('print(pd.DataFrame(found, ["estimate", "low", "high"]).T)',),
)


def script(options: ValidationOptions, context: Context) -> Script:
    sample = Sample.of(options, context)
    scores, level, threshold = sample.scores, number(options.confidence), number(options.threshold)
    lines = Script.saying(
        f"The outcomes `y`, and the predictions `p` by {words.quoted(sample.source.title)}, whose own tab has the "
        "lines that fit it"
    )
    for short, name, values in (("y", "observed", scores.observed), ("p", "predicted", scores.predicted)):
        lines += Script(
            (f"{short} <- matrix({name}, ncol = {len(values)})",),
            (f"{short} = {name}.reshape({len(values)}, -1).T",),
            {name: np.repeat(values, scores.counts.astype(int), axis=1).ravel()},
        )
    lines += Script((f"level <- {level}",), (f"level = {level}",)) + _SHARED
    if scores.is_yes_no:
        lines += _OF_CHANCES + Script((f"threshold <- {threshold}",), (f"threshold = {threshold}",)) + _OF_EVENTS
    else:
        lines += _OF_CHANCES + _OF_CATEGORIES if scores.model.fit.predicts_chances else _OF_NUMBERS
    return lines + _PRINTED
