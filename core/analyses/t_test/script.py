"""The lines of R and of Python that make the same tests."""

from core.analyses.t_test.options import TTestOptions
from core.analyses.t_test.report import Report
from core.analyses.t_test.samples import samples_of
from core.analysis import Context, Script
from core.comparing.code import level_literals, python_alternative, python_levels, r_alternative
from core.scripts.code import string


def script(options: TTestOptions, context: Context) -> Script:
    data = context.data
    samples = samples_of(options, data)
    outcome, null, confidence = string(samples.outcome.name), options.null_value, options.confidence
    r_test, side = f"mu = {null}, {r_alternative(options.alternative)}", python_alternative(options.alternative)
    # SciPy chooses between the exact and the approximate rank test by another rule than R.
    method = f'method="{"exact" if Report.of(samples, options).rank.exact else "asymptotic"}"'
    python = [
        "from scipy import stats",
        'def rounded(values): return [float(f"{value:.12g}") for value in values]',
        f"frame = data.dropna(subset=[{', '.join(map(string, options.columns_used()))}])",
    ]
    if group := samples.group:
        levels = [(name, level_literals(group, each.name)) for name, each in zip("xy", samples.tested, strict=True)]
        r = [f"{name} <- data[[{outcome}]][data[[{string(group.name)}]] %in% {level}]" for name, level in levels]
        r += [
            f"t.test(x, y, {r_test}, conf.level = {confidence})",
            f"t.test(x, y, {r_test}, conf.level = {confidence}, var.equal = TRUE)",
            f"wilcox.test(x, y, {r_test}, digits.rank = 12)",
        ]
        python += [f"{name} = frame[{outcome}][{python_levels(group)} == {level}]" for name, level in levels]
        x = f"x - {null}" if null else "x"
        python += [
            f"test = stats.ttest_ind({x}, y, equal_var=False, {side})",
            f"print(test, [end + {null} for end in test.confidence_interval({confidence})])",
            f"print(stats.ttest_ind({x}, y, {side}))",
            f"print(stats.mannwhitneyu(rounded({x}), rounded(y), {side}, {method}))",
        ]
        return Script(tuple(r), tuple(python))
    columns = [string(column.name) for column in (samples.outcome, samples.paired_with) if column]
    r = [
        "x <- " + " - ".join(f"data[[{name}]]" for name in columns),
        f"t.test(x, {r_test}, conf.level = {confidence})",
        f"wilcox.test(x, {r_test}, digits.rank = 12)",
    ]
    python += [
        "x = " + " - ".join(f"frame[{name}]" for name in columns),
        f"test = stats.ttest_1samp(x, {null}, {side})",
        f"print(test, test.confidence_interval({confidence}))",
        f"print(stats.wilcoxon(rounded(x - {null}), correction=True, {side}, {method}))",
    ]
    return Script(tuple(r), tuple(python))
