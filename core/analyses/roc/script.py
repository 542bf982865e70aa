"""The lines of R and of Python that judge the same tests."""

from core.analyses.roc.markers import markers_of
from core.analyses.roc.options import RocOptions
from core.analysis import Context
from core.inference.group_tests.code import level_literals, python_levels
from core.inference.model_scripts import on_rows
from core.scripting.code import listed, number, string, wrapped
from core.scripting.script import Script
from core.scripting.values import Code, column_of

_R = """judge <- function(score, cutoff) {
  curve <- pROC::roc(truth, score, levels = c(FALSE, TRUE), direction = "<")
  print(setNames(c(pROC::ci.auc(curve, level)), c("low", "estimate", "high")))
  positive <- score >= cutoff
  right <- list(sensitivity = positive[truth], specificity = !positive[!truth],
    ppv = truth[positive], npv = !truth[!positive])
  exact <- function(x) c(mean(x), binom.test(sum(x), length(x), conf.level = level)$conf.int)
  ratio <- function(a, b) {
    se <- sqrt(1 / sum(a) - 1 / length(a) + 1 / sum(b) - 1 / length(b))
    mean(a) / mean(b) * exp(c(0, -1, 1) * qnorm((1 + level) / 2) * se)
  }
  found <- rbind(t(sapply(Filter(length, right), exact)), lr_positive = ratio(positive[truth], positive[!truth]),
    lr_negative = ratio(!positive[truth], !positive[!truth]))
  if (!is.na(prevalence)) {
    after <- plogis(qlogis(prevalence) + log(tail(found, 2)))
    found <- rbind(found[1:2, ], ppv = after[1, ], npv = 1 - after[2, c(1, 3, 2)], tail(found, 2))
  }
  colnames(found) <- c("estimate", "low", "high")
  print(found)
  curve
}"""


def script(options: RocOptions, context: Context) -> Script:
    markers, events, rows = markers_of(options, context)
    outcome, level = events.column, level_literals(events.column, events.level)
    prevalence = "NA" if options.prevalence is None else number(options.prevalence)
    lines = Script(
        (
            "frame <- data",
            f"truth <- {column_of(outcome.name, 'frame').r} == {level}",
            f"level <- {options.confidence}",
            f"prevalence <- {prevalence}",
            _R,
            "curves <- list()",
        ),
        (
            "from sklearn.metrics import classification_report, roc_auc_score",
            "frame = data",
            f"truth = ({python_levels(outcome)} == {level}).to_numpy()",
            "# The R script also gives the intervals, the likelihood ratios and DeLong's tests.",
        ),
    )
    for place, marker in enumerate(markers, 1):
        score, column, cutoff = column_of(marker.name, "frame"), marker.column, number(marker.cutoff)
        if marker.model:
            score = Code(f"chances_{place}", f"chances_{place}")
            lines += Script.saying(f"The chances by {marker.name}, whose own tab has the lines that fit it")
            lines += Script((), (), {score.r: column.values[rows.used]})
        elif column.levels:
            scores, levels = wrapped(map(number, column.scores)), listed(column.levels)
            score = Code(
                f"c({scores})[match({score.r}, c({levels}))]",
                f"{score.python}.astype(str).map(dict(zip([{levels}], [{scores}])))",
            )
        score = score.within("-{}", "-{}") if marker.sign < 0 else score
        lines += Script(
            (string(marker.name), f"curves[[{place}]] <- judge({score.r}, {cutoff})"),
            (
                f'print({string(marker.name)}, "\\nestimate:", roc_auc_score(truth, {score.python}))',
                f"print(classification_report(truth, {score.python} >= {cutoff}, digits=5, zero_division=0))",
            ),
        )
    tests = "combn(curves, 2, function(two) pROC::roc.test(two[[1]], two[[2]], conf.level = level), FALSE)"
    lines += Script((tests,) * (len(markers) > 1), ())
    return on_rows(context.data, rows.used, "The rows that have every test")[1] + lines
