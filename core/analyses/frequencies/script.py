"""The lines of R and of Python that give the same counts."""

from core.analyses.frequencies import glance
from core.analyses.frequencies.options import FrequencyOptions
from core.analyses.frequencies.tally import ticks_in
from core.analysis import Context
from core.inference.group_tests.code import level_literals, survey_script
from core.scripting.code import listed, string
from core.scripting.script import Script
from core.scripting.values import column_of


def script(options: FrequencyOptions, context: Context) -> Script:
    data, columns, level = context.data, listed(options.counted), options.confidence
    by, lines = options.by and string(options.by), Script((), ())
    if ticks := ticks_in([data[name] for name in options.counted]):
        lines = Script(
            (f"answered <- ifelse(rowSums(!is.na(data[c({columns})])) > 0, TRUE, NA)",),
            (f"data = data.dropna(how='all', subset=[{columns}]).copy()",),
        )
        for name, tick in ticks.items():
            (in_r, in_python), value = column_of(name), level_literals(data[name], tick)
            lines += Script(
                (f"{in_r} <- as.logical(answered * ({in_r} %in% {value}))",), (f"{in_python} = {in_python} == {value}",)
            )
    if data.sampling_weights is not None:
        return lines + survey_script(
            data,
            "shares <- function(design, name) t(sapply(levels(factor(design$variables[[name]])), function(value) {",
            "  design$variables$.x <- as.numeric(design$variables[[name]] == value)",
            f'  share <- svyciprop(~.x, design, "xlogit", {level}, df = degf(design))',
            "  c(count = coef(svytotal(~.x, design))[[1]], percent = 100 * share[[1]],",
            "    low = 100 * confint(share)[1], high = 100 * confint(share)[2])",
            "}))",
            f"for (name in c({columns})) {{",
            f"  design <- known(c(name, {by or 'NULL'}))",
            "  print(setNames(list(shares(design, name)), name))",
            *[
                f"  group <- factor(design$variables[[{by}]])",
                "  print(Map(function(each) shares(design[group == each, ], name), levels(group)))",
            ]
            * bool(by),
            "}",
        )
    if not ticks:
        lines += glance.script(data, options.counted, options.by)
    if by:
        r = [
            f"  counts <- table(data[c(name, {by})])",
            "  print(list(count = addmargins(counts, 2), percent = 100 * proportions(counts, 2)))",
        ]
        python = [
            f"    counts = pd.crosstab(data[name], data[{by}])",
            "    print('Count:', counts, 'Percent:', 100 * counts / counts.sum(), sep='\\n')",
        ]
    else:
        r = [
            "  counts <- table(data[[name]])",
            f"  wilson <- function(k) prop.test(k, sum(counts), conf.level = {level}, correct = FALSE)$conf.int",
            "  ends <- 100 * sapply(counts, wilson)",
            "  shares <- cbind(count = counts, percent = 100 * proportions(counts), low = ends[1, ], high = ends[2, ])",
            "  print(setNames(list(shares), name))",
        ]
        python = [
            "    counts = data.groupby(name, observed=False).size()",
            f'    low, high = sm.stats.proportion_confint(counts, counts.sum(), {1 - level:.10g}, "wilson")',
            "    percent = 100 * counts / counts.sum()",
            '    print(pd.DataFrame({"count": counts, "percent": percent, "low": 100 * low, "high": 100 * high}))',
        ]
    return lines + Script((f"for (name in c({columns})) {{", *r, "}"), (f"for name in [{columns}]:", *python))
