"""The lines of R and of Python that make the same tests."""

from core.analyses.t_test.options import TTestOptions
from core.analyses.t_test.report import Report
from core.analyses.t_test.samples import Samples, samples_of
from core.analysis import Context
from core.inference.group_tests.code import (
    level_literals,
    python_alternative,
    python_levels,
    r_alternative,
    survey_script,
)
from core.inference.group_tests.layout import laid_out
from core.inference.group_tests.margin import level_of
from core.scripting.code import listed, string
from core.scripting.script import Script


def script(options: TTestOptions, context: Context) -> Script:
    options, data, start = laid_out(options, context.data)
    samples = samples_of(options, data)
    return start + _lines(samples, options) + _margin(samples, options)


def _margin(samples: Samples, options: TTestOptions) -> Script:
    if options.claim == "difference":
        return Script((), ())
    level = f"{level_of(options.claim, options.confidence):.10g}"
    if samples.design:
        return Script((f"confint(test, level = {level})",), ())
    sides = [(-1, "greater")] * (options.claim != "not_higher") + [(1, "less")] * (options.claim != "not_lower")
    bounds = [(options.null_value + sign * (options.margin or 0), side) for sign, side in sides]
    given = "x, y" if samples.group else "x"
    call = "stats.ttest_ind(x - {}, y, equal_var=False" if samples.group else "stats.ttest_1samp(x, {}"
    return Script.saying("Against the margin") + Script(
        (
            f"t.test({given}, conf.level = {level})",
            *(f't.test({given}, mu = {bound}, alternative = "{side}")' for bound, side in bounds),
        ),
        tuple(f'print({call.format(bound)}, alternative="{side}"))' for bound, side in bounds),
    )


def _survey_lines(samples: Samples, options: TTestOptions) -> Script:
    """`svyttest` takes the first group from the second, and is two-sided."""
    values = " - ".join(f"design$variables[[{string(c.name)}]]" for c in (samples.outcome, samples.paired_with) if c)
    r = [f"design <- known(c({listed(options.columns_used())}))", f"design$variables$.x <- {values}"]
    shifted = f"I(.x - {options.null_value}) ~ 0"
    if group := samples.group:
        levels = level_literals(group, *(each.name for each in samples.tested[::-1]))
        r.append(f"design$variables$.first <- match(design$variables[[{string(group.name)}]], c({levels})) - 1")
        r.append("design <- design[!is.na(design$variables$.first), ]")
        shifted = f"I(.x - {options.null_value} * .first) ~ .first"
    r.append(f"test <- svyttest({shifted}, design)")
    if options.alternative != "two_sided":
        r.append(f"test$p.value <- pt({'-' * (options.alternative == 'greater')}test$statistic, test$parameter)")
    return survey_script(samples.data, *r, "test")


def _lines(samples: Samples, options: TTestOptions) -> Script:
    if samples.design:
        return _survey_lines(samples, options)
    leading = Script(("test <- by_rank",), ("test = by_rank",)) if options.by_rank else Script((), ())
    outcome, null, confidence = string(samples.outcome.name), options.null_value, options.confidence
    r_test, side = f"mu = {null}, {r_alternative(options.alternative)}", python_alternative(options.alternative)
    # SciPy, R 4.5 and R 4.6 each choose between the exact and the approximate rank test by a rule of their own.
    exact = Report.of(samples, options).rank.exact
    method = f'method="{"exact" if exact else "asymptotic"}"'
    r_ranks = f"exact = {str(exact).upper()}, correct = TRUE, digits.rank = 12"
    python = [
        "from scipy import stats",
        'def rounded(values): return [float(f"{value:.12g}") for value in values]',
        f"frame = data.dropna(subset=[{', '.join(map(string, options.columns_used()))}])",
    ]
    if group := samples.group:
        levels = [(name, level_literals(group, each.name)) for name, each in zip("xy", samples.tested, strict=True)]
        r = [f"{name} <- data[[{outcome}]][data[[{string(group.name)}]] %in% {level}]" for name, level in levels]
        r += [
            f"(test <- t.test(x, y, {r_test}, conf.level = {confidence}))",
            f"t.test(x, y, {r_test}, conf.level = {confidence}, var.equal = TRUE)",
            f"(by_rank <- wilcox.test(x, y, {r_test}, {r_ranks}))",
        ]
        python += [f"{name} = frame[{outcome}][{python_levels(group)} == {level}]" for name, level in levels]
        x = f"x - {null}" if null else "x"
        python += [
            f"test = stats.ttest_ind({x}, y, equal_var=False, {side})",
            f"low, high = np.add(test.confidence_interval({confidence}), {null})",
            'print(test, f"low = {low}, high = {high}")',
            f"print(stats.ttest_ind({x}, y, {side}))",
            f"print(by_rank := stats.mannwhitneyu(rounded({x}), rounded(y), {side}, {method}))",
        ]
        return Script(tuple(r), tuple(python)) + leading
    columns = [string(column.name) for column in (samples.outcome, samples.paired_with) if column]
    r = [
        "x <- " + " - ".join(f"data[[{name}]]" for name in columns),
        f"(test <- t.test(x, {r_test}, conf.level = {confidence}))",
        f"(by_rank <- wilcox.test(x, {r_test}, {r_ranks}))",
    ]
    python += [
        "x = " + " - ".join(f"frame[{name}]" for name in columns),
        f"test = stats.ttest_1samp(x, {null}, {side})",
        f"print(test, test.confidence_interval({confidence}))",
        f"print(by_rank := stats.wilcoxon(rounded(x - {null}), correction=True, {side}, {method}))",
    ]
    return Script(tuple(r), tuple(python)) + leading
