"""Whether a t test can be trusted. As for regression, a fault must be both unlikely by chance and large."""

import numpy as np

from core import words
from core.analyses.t_test.report import Report
from core.analyses.t_test.samples import Sample, Samples
from core.arrays import Ints
from core.inference.checks.residuals import MOST_FOR_SHAPIRO, outlier_check, outlying, shapiro_wilk
from core.inference.group_tests.ranks import USE_RANKS
from core.inference.group_tests.wording import P
from core.results.notice import Notice, level_for, warning
from core.results.planning import plan_for
from core.results.table import Heading, Table
from core.stats.sampling import at_most
from core.stats.significance import t_tests
from core.stats.significance.one_way import studentized

_FEWEST_ROWS, _MANY_ROWS = 5, 50
_FALSE_ALARM, _LEAST_BELL_SHAPE, _UNEVEN = 0.01, 0.96, 1.5


def checks(report: Report, seed: int) -> tuple[list[Notice], Table]:
    samples = report.samples
    shapes = [shapiro_wilk(each.values, seed) for each in samples.tested]
    rows = [(f"shapiro_wilk|{each.name}", f"Bell shape of {each.name} (Shapiro-Wilk)") for each in samples.tested]
    lines = list(shapes)
    if samples.group:
        rows.append(("levene", "Equal spread (Levene)"))
        lines.append(_levene(samples))
    if min(each.moments.n for each in samples.tested) < _FEWEST_ROWS:
        text = "With so few rows there is no telling whether the values are bell-shaped, as the test assumes."
        test = "two_sample" if samples.group else "paired" if samples.paired_with else "one_sample"
        notices = [warning("few_rows", "Too few rows to check", text, "data", plan_for(test))]
    else:
        outliers = [_outlying(each) for each in samples.tested]
        # A few outliers have their own warning, and should not set off this one.
        shapes = [
            shapiro_wilk(np.delete(each.values, found), seed) if 0 < len(found) <= 3 else shape
            for each, found, shape in zip(samples.tested, outliers, shapes, strict=True)
        ]
        far = np.concatenate([each.rows[found] for each, found in zip(samples.tested, outliers, strict=True)])
        notices = [_bell_shape(report, shapes), outlier_check(samples.data, far, "data")]
        notices += [_spread(samples, lines[-1][1])] if samples.group else []
    notices += _disagreement(report)
    about = "Shapiro-Wilk's W is 1 for a perfect bell. Levene's F is large when the spreads differ."
    columns = zip((Heading("statistic", "Statistic", about, "ratio"), P), zip(*lines, strict=True), strict=True)
    sampled = max(each.moments.n for each in samples.tested) > MOST_FOR_SHAPIRO
    note = f"Shapiro-Wilk uses a sample of {words.whole(MOST_FOR_SHAPIRO)} rows." if sampled else ""
    return notices, Table.of("checks", "Tests of assumptions", "Test", rows, columns, note=note)


def _levene(samples: Samples) -> tuple[float, float]:
    """Around the medians. For two groups it is Student's t test, squared."""
    a, b = (t_tests.SampleMoments.of(np.abs(each.values - each.median)) for each in samples.tested)
    test = t_tests.student(a, b, 0, "two_sided")
    return (test.statistic**2, test.p) if test.se > 1e-12 * (a.mean + b.mean) else (np.nan, np.nan)


def _outlying(sample: Sample) -> Ints:
    """Positions that fail Grubbs's test, worst first."""
    n, sd = sample.moments.n, sample.moments.sd
    if not sd:
        return np.empty(0, int)
    return outlying(studentized(sample.values - sample.moments.mean, n, (n - 1) * sd * sd), n - 2)


def _bell_shape(report: Report, shapes: list[tuple[float, float]]) -> Notice:
    samples = report.samples
    odd = [
        each
        for each, (statistic, p) in zip(samples.tested, shapes, strict=True)
        if (p < _FALSE_ALARM / len(shapes) and statistic < _LEAST_BELL_SHAPE) or not each.moments.sd
    ]
    if not odd:
        text = f"The values of {samples.noun} show no clear departure from a bell shape."
        return Notice(code="non_normal", level="passed", title="Bell-shaped", text=text, plot="qq")
    many = min(each.moments.n for each in odd) >= _MANY_ROWS
    harm = (
        "With this many rows the t test usually holds up, though the mean may not be a typical value."
        if many
        else f"With this few rows the interval and p may be off; the {report.rank_name} test needs no bell shape."
    )
    some = np.concatenate([each.values[at_most(1000, each.moments.n, 1)] for each in samples.tested])
    if len(np.unique(some)) <= 2:
        harm = "There seem to be only two different values, which a table of counts or a proportion suits better."
    where = f" where {samples.group.noun} is {words.listing([e.name for e in odd], 'or')}" if samples.group else ""
    text = f"The values of {samples.noun} are not bell-shaped{where}. {harm}"
    remedies = (USE_RANKS,) * (not report.options.by_rank and not np.isnan(report.rank.p))
    level = "note" if many else level_for(remedies)
    return Notice(code="non_normal", level=level, title="Not bell-shaped", text=text, plot="qq", remedies=remedies)


def _spread(samples: Samples, p: float) -> Notice:
    narrow, wide = sorted(samples.tested, key=lambda each: each.moments.sd)
    sds = words.listing([f"{words.number(each.moments.sd)} for {each.name}" for each in (wide, narrow)])
    if not (p < 0.05 and wide.moments.sd > _UNEVEN * narrow.moments.sd):
        text = f"The standard deviations ({sds}) are not clearly far apart. Welch's test holds either way."
        return Notice(code="unequal_variance", level="passed", title="Similar spread", text=text, plot="data")
    text = (
        f"The standard deviation is {sds}. Welch's test, reported here, allows for that. Student's test and "
        "Cohen's d do not."
    )
    return Notice(code="unequal_variance", level="note", title="Uneven spread", text=text, plot="data")


def _disagreement(report: Report) -> list[Notice]:
    small, large = sorted([report.leading.p, report.rank.p])
    if not (small < 0.02 and large > 0.1):
        return []
    text = (
        f"The t test ({words.p_statement(report.leading.p)}) and the {report.rank_name} test "
        f"({words.p_statement(report.rank.p)}) point different ways, usually because of skew or a few extreme "
        f"values."
    )
    return [
        Notice(
            code="tests_disagree",
            level="note",
            title="The tests disagree",
            text=text,
            plot="data",
            advice="Look at the plot, and report the test that you planned rather than the one that you prefer.",
        )
    ]
