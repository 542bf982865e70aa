"""Whether a one-way ANOVA can be trusted."""

import numpy as np

from core import words
from core.analyses.one_way.sample import Sample
from core.inference.checks.residuals import bell_shape_check, outlier_check, outlying
from core.inference.group_tests.ranks import USE_RANKS
from core.results.notice import ChangeOptions, Notice, Remedy, warning
from core.stats.significance.one_way import studentized

_FALSE_ALARM, _LEAST_RATIO = 0.02, 1.5
_FEWEST_IN_GROUP = 3


def checks(sample: Sample, pooled: bool, by_rank: bool, seed: int) -> list[Notice]:
    use_ranks = () if by_rank else (USE_RANKS,)
    moments, codes = sample.moments, sample.codes
    counts, residuals = moments.counts[codes], sample.outcome.values - moments.origin - moments.means[codes]
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = residuals / np.sqrt(moments.variances[codes])
    # Each row against the rest of its own group, so that a wide group's rows are not outliers for a narrow one.
    apart = studentized(residuals, counts, moments.squares[codes])
    outliers = outlying(np.where(counts > _FEWEST_IN_GROUP, apart, 0), moments.counts - 2, codes)
    ordinary = np.delete(scaled, outliers if len(outliers) <= 3 else [])
    remedy = " The Kruskal-Wallis test and the comparisons by rank do not need a bell shape."
    return [
        _spread(sample, pooled, use_ranks),
        bell_shape_check(
            ordinary[np.isfinite(ordinary)],
            sample.outcome.name,
            moments.counts.min() >= 30,
            seed,
            "box",
            remedy,
            for_any=use_ranks,
        ),
        outlier_check(sample.data, sample.rows[outliers], "means"),
    ]


def _spread(sample: Sample, pooled: bool, use_ranks: tuple[Remedy, ...]) -> Notice:
    if lacking := sample.without_spread:
        text = (
            f"The values do not vary within {words.quoted_listing(lacking, 'or')}, so Welch's test cannot be worked "
            "out. The results assume that all groups are equally spread."
        )
        return warning("no_spread", "A group with no spread", text, "box", use_ranks)
    sd = np.sqrt(sample.moments.variances)
    if not (sample.levene.p < _FALSE_ALARM and sd.max() > _LEAST_RATIO * sd.min()):
        text = "The groups show no clear difference in spread."
        return Notice(code="unequal_variance", level="passed", title="Even spread", text=text, plot="box")
    times = words.number(sd.max() / sd.min(), 2)
    wide, narrow = sample.levels[sd.argmax()], sample.levels[sd.argmin()]
    text = f"The group {words.quoted(wide)} is about {times} times as spread out as {words.quoted(narrow)}. "
    if not pooled:
        text += "Welch's test and the comparisons allow for this."
        return Notice(code="unequal_variance", level="note", title="Uneven spread", text=text, plot="box")
    text += "Fisher's and Tukey's tests assume otherwise, and may be off."
    remedies = (ChangeOptions("Use Welch's test", {"equal_spread": False}),)
    return warning("unequal_variance", "Uneven spread", text, "box", remedies)
