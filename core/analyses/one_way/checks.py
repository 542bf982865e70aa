"""Whether a one-way ANOVA can be trusted."""

import numpy as np
from msgspec.structs import replace

from core import words
from core.analyses.one_way.sample import Sample
from core.arrays import Floats, Ints
from core.inference.checks.residuals import bell_shape_check, outlying
from core.inference.group_tests.amounts import Amounts
from core.inference.group_tests.checks import cases_checked, spread_check, stray_check
from core.inference.group_tests.ranks import USE_RANKS
from core.results.notice import Notice, warning
from core.stats.significance.one_way import GroupMoments, studentized

_FEWEST_IN_GROUP, _MANY = 3, 30


def checks(sample: Sample, pooled: bool, by_rank: bool, seed: int) -> list[Notice]:
    moments, cases = sample.moments, cases_checked(len(sample.rows), sample.weights, seed)
    codes = sample.codes[cases]
    counts, residuals = moments.counts[codes], sample.outcome.values[cases] - moments.origin - moments.means[codes]
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = residuals / np.sqrt(moments.variances[codes])
    # Each row against the rest of its own group, so that a wide group's rows are not outliers for a narrow one.
    apart = studentized(residuals, counts, moments.squares[codes])
    outliers = outlying(np.where(counts > _FEWEST_IN_GROUP, apart, 0), moments.counts - 2, codes)
    if lacking := sample.without_spread:
        text = (
            f"The values do not vary within {words.quoted_listing(lacking, 'or')}, so Welch's test cannot be worked "
            "out. The results assume that all groups are equally spread."
        )
        spread = warning("no_spread", "A group with no spread", text, "box", (USE_RANKS,) * (not by_rank))
    else:
        sds = np.sqrt(moments.variances)
        spread = spread_check(Amounts(sample.outcome.column), sample.levels, sds, sample.levene.p, pooled, "box")
    return [spread, *_of_residuals(sample, scaled, cases, outliers, by_rank, seed)]


def repeated_checks(sample: Sample, values: Floats, by_rank: bool, seed: int) -> list[Notice]:
    """`values` has a line for each visit. What is checked is left after the cases' and the visits' averages."""
    left = values - values.mean(axis=0)
    cases = cases_checked(left.size, sample.weights, seed)
    left = (
        left.ravel() - GroupMoments.of(left.ravel(), sample.codes, sample.weights).mean_errors(True).value[sample.codes]
    )
    scaled = left[cases] / np.sqrt(np.mean(left[cases] ** 2))
    df = (len(values) - 1) * (sample.moments.counts[0] - 1)
    apart = np.sqrt(scaled**2 * (df - 1) / np.maximum(df - scaled**2, 1e-9))
    return _of_residuals(sample, scaled, cases, outlying(apart, df - 1), by_rank, seed)


def _of_residuals(
    sample: Sample, scaled: Floats, cases: Ints, outliers: Ints, by_rank: bool, seed: int
) -> list[Notice]:
    counts, ordinary = sample.moments.counts, np.delete(scaled, outliers if len(outliers) <= 3 else [])
    advice, ranks = " The test by rank does not need a bell shape.", (USE_RANKS,) * (not by_rank)
    ordinary, many = ordinary[np.isfinite(ordinary)], counts.min() >= _MANY
    notices = [
        bell_shape_check(ordinary, sample.outcome.name, many, seed, "box", advice, for_any=ranks),
        stray_check(sample.data, sample.rows[cases[outliers]], "means", by_rank),
    ]
    if counts.max() > _FEWEST_IN_GROUP:
        return notices
    text = "The groups are too small to check this."
    return [each if each.is_raised else replace(each, level="not_checked", text=text) for each in notices]
