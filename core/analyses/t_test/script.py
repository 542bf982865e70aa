"""The lines of R and of Python that make the same tests."""

from core.analyses.t_test.options import TTestOptions
from core.analyses.t_test.report import Report
from core.analyses.t_test.samples import samples_of
from core.analysis import Context
from core.inference.group_tests.code import level_literals, python_alternative, python_levels, r_alternative
from core.scripting.code import string
from core.scripting.script import Script


def script(options: TTestOptions, context: Context) -> Script:
    data = context.data
    samples = samples_of(options, data)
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
            f"t.test(x, y, {r_test}, conf.level = {confidence})",
            f"t.test(x, y, {r_test}, conf.level = {confidence}, var.equal = TRUE)",
            f"wilcox.test(x, y, {r_test}, {r_ranks})",
        ]
        python += [f"{name} = frame[{outcome}][{python_levels(group)} == {level}]" for name, level in levels]
        x = f"x - {null}" if null else "x"
        python += [
            f"test = stats.ttest_ind({x}, y, equal_var=False, {side})",
            f"low, high = np.add(test.confidence_interval({confidence}), {null})",
            'print(test, f"low = {low}, high = {high}")',
            f"print(stats.ttest_ind({x}, y, {side}))",
            f"print(stats.mannwhitneyu(rounded({x}), rounded(y), {side}, {method}))",
        ]
        return Script(tuple(r), tuple(python))
    columns = [string(column.name) for column in (samples.outcome, samples.paired_with) if column]
    r = [
        "x <- " + " - ".join(f"data[[{name}]]" for name in columns),
        f"t.test(x, {r_test}, conf.level = {confidence})",
        f"wilcox.test(x, {r_test}, {r_ranks})",
    ]
    python += [
        "x = " + " - ".join(f"frame[{name}]" for name in columns),
        f"test = stats.ttest_1samp(x, {null}, {side})",
        f"print(test, test.confidence_interval({confidence}))",
        f"print(stats.wilcoxon(rounded(x - {null}), correction=True, {side}, {method}))",
    ]
    return Script(tuple(r), tuple(python))
