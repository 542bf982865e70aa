"""Whether a t test can be trusted. As for regression, a fault must be both unlikely by chance and large."""

import numpy as np

from core import words
from core.analyses.t_test.report import Report
from core.analyses.t_test.samples import Samples
from core.arrays import Floats, Ints
from core.inference.checks.residuals import MOST_FOR_SHAPIRO, outlying, shapiro_wilk
from core.inference.group_tests.amounts import Amounts
from core.inference.group_tests.checks import cases_checked, spread_check, stray_check
from core.inference.group_tests.ranks import USE_RANKS
from core.inference.group_tests.wording import DESIGN_BASED, P
from core.results.notice import Notice, level_for, warning
from core.results.planning import plan_for
from core.results.table import Heading, Table
from core.stats.sampling import at_most
from core.stats.significance.one_way import studentized
from core.stats.significance.t_tests import SampleMoments, student

_FEWEST_ROWS, _MANY_ROWS = 5, 50
_FALSE_ALARM, _DOUBT, _LEAST_BELL_SHAPE, _GOOD_BELL_SHAPE = 0.01, 0.05, 0.96, 0.985


def checks(report: Report, seed: int) -> tuple[list[Notice], list[Table]]:
    samples = report.samples
    if samples.design:
        text = "The design-based test needs neither a bell shape nor even spreads, if the sample is large."
        return [Notice(code=DESIGN_BASED, level="not_checked", title="Bell-shaped", text=text, plot="qq")], []
    cases = [cases_checked(len(each.rows), each.weighted.weights, seed) for each in samples.tested]
    values = [each.values[own] for each, own in zip(samples.tested, cases, strict=True)]
    shapes = [shapiro_wilk(each, seed) for each in values]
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
        outliers = [_outlying(own, each.moments) for own, each in zip(values, samples.tested, strict=True)]
        # A few outliers have their own warning, and should not set off this one.
        shapes = [
            shapiro_wilk(np.delete(own, found), seed) if 0 < len(found) <= 3 else shape
            for own, found, shape in zip(values, outliers, shapes, strict=True)
        ]
        far = [each.rows[own[found]] for each, own, found in zip(samples.tested, cases, outliers, strict=True)]
        notices = [_bell_shape(report, shapes), stray_check(samples.data, np.concatenate(far), "data", report.by_rank)]
        if samples.group:
            names, sds = [each.name for each in samples.tested], np.array([each.moments.sd for each in samples.tested])
            notices.append(spread_check(Amounts(samples.outcome), names, sds, lines[-1][1], False, "data"))
    notices += _disagreement(report)
    about = "Shapiro-Wilk's W is 1 for a perfect bell. Levene's F is large when the spreads differ."
    columns = zip((Heading("statistic", "Statistic", about, "ratio"), P), zip(*lines, strict=True), strict=True)
    sampled = max(each.moments.n for each in samples.tested) > MOST_FOR_SHAPIRO
    note = f"Shapiro-Wilk uses a sample of {words.whole(MOST_FOR_SHAPIRO)} rows." if sampled else ""
    return notices, [Table.of("checks", "Tests of assumptions", "Test", rows, columns, note=note)]


def _levene(samples: Samples) -> tuple[float, float]:
    """Around the medians. For two groups it is Student's t test, squared."""
    a, b = (SampleMoments.of(np.abs(each.values - each.median), each.weighted.weights) for each in samples.tested)
    test = student(a, b, 0, "two_sided")
    return (test.statistic**2, test.p) if test.se > 1e-12 * (a.mean + b.mean) else (np.nan, np.nan)


def _outlying(values: Floats, moments: SampleMoments) -> Ints:
    """Positions that fail Grubbs's test, worst first."""
    if not moments.sd:
        return np.empty(0, int)
    return outlying(studentized(values - moments.mean, moments.n, (moments.n - 1) * moments.variance), moments.n - 2)


def _bell_shape(report: Report, shapes: list[tuple[float, float]]) -> Notice:
    samples = report.samples
    odd = [
        each
        for each, (statistic, p) in zip(samples.tested, shapes, strict=True)
        if (p < _FALSE_ALARM / len(shapes) and statistic < _LEAST_BELL_SHAPE) or not each.moments.sd
    ]
    remedies = (USE_RANKS,) * (not report.options.by_rank and not np.isnan(report.rank.p))
    if not odd and any(p < _DOUBT / len(shapes) and statistic < _GOOD_BELL_SHAPE for statistic, p in shapes):
        text = f"The values of {samples.noun} depart a little from a bell shape, which a t test usually tolerates."
        return Notice(
            code="non_normal",
            level="borderline",
            title="Not quite bell-shaped",
            text=text,
            plot="qq",
            remedies=remedies,
        )
    if not odd:
        text = f"The values of {samples.noun} show no clear departure from a bell shape."
        return Notice(code="non_normal", level="passed", title="Bell-shaped", text=text, plot="qq")
    many = min(each.moments.n for each in odd) >= _MANY_ROWS
    harm = (
        "With this many rows the t test usually holds up, though the mean may not be a typical value."
        if many
        else f"With this few rows the interval and p may be off; the {report.rank_name} test needs no bell shape."
    )
    some = np.concatenate([each.values[at_most(1000, len(each.rows), 1)] for each in samples.tested])
    if len(np.unique(some)) <= 2:
        harm = "There seem to be only two different values, which a table of counts or a proportion suits better."
    where = f" where {samples.group.noun} is {words.listing([e.name for e in odd], 'or')}" if samples.group else ""
    text = f"The values of {samples.noun} are not bell-shaped{where}. {harm}"
    level = "note" if many else level_for(remedies)
    return Notice(code="non_normal", level=level, title="Not bell-shaped", text=text, plot="qq", remedies=remedies)


def _disagreement(report: Report) -> list[Notice]:
    small, large = sorted([report.leading.p, report.rank.p])
    if not (small < 0.02 and large > 0.1):
        return []
    text = (
        f"The t test ({words.p_statement(report.leading.p)}) and the {report.rank_name} test "
        f"({words.p_statement(report.rank.p)}) point different ways, usually because of skew or a few extreme "
        f"values."
    )
    advice = "Look at the plot, and report the test that you planned rather than the one that you prefer."
    return [warning("tests_disagree", "The tests disagree", text, "data", (), advice)]
