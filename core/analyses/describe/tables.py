"""The few statistics that most people want, and then all of them."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from core.analyses.describe.options import DescribeOptions
from core.analyses.describe.summary import Summary
from core.inference.group_tests.amounts import Amounts
from core.results.table import Heading, Table
from core.stats.summary import percentile_key

_LEADING = ("n", "mean", "sd", "median", "min", "max")
_MOST_SIDEWAYS, _MOST_SCALE_RATIO = 6, 100
_MOST_UNFOLDED = 1000


def _headings(confidence: float) -> list[Heading]:
    return [
        Heading("n", "n", "How many rows have a value.", "count"),
        Heading("missing", "Blank", "How many rows have no value.", "count"),
        Heading("mean", "Mean", "The ordinary average: the sum over the count."),
        Heading("se", "SE of mean", "The standard error: how much the mean would vary from sample to sample."),
        *Heading.of_interval("ci", "{} CI", confidence, "The range of true means that fit the data."),
        Heading("sd", "SD", "The standard deviation: the typical distance of a value from the mean."),
        Heading("variance", "Variance", "The square of the standard deviation."),
        Heading("variance_n", "Variance over n", "The mean squared distance from the mean: a whole population's."),
        Heading("mean_deviation", "Mean absolute deviation", "The average distance from the mean."),
        Heading("median_deviation", "Median absolute deviation", "The median distance from the median, not rescaled."),
        Heading("min", "Lowest", "The smallest value."),
        Heading("q1", "Lower quartile", "A quarter of the values are below this."),
        Heading("median", "Median", "The middle value: half are below it and half above."),
        Heading("q3", "Upper quartile", "A quarter of the values are above this."),
        Heading("max", "Highest", "The largest value."),
        Heading("iqr", "IQR", "The interquartile range: the width of the middle half of the values."),
        Heading("range", "Range", "The highest value less the lowest."),
        Heading("midrange", "Mid-range", "Halfway between the lowest value and the highest."),
        Heading("mode", "Mode", "The commonest value, or the smallest of them if several tie."),
        Heading("mode_count", "Rows at mode", "How often the mode occurs; if only once, it says nothing.", "count"),
        Heading("geometric_mean", "Geometric mean", "The average for ratios and growth; needs values above zero."),
        Heading("harmonic_mean", "Harmonic mean", "The average for rates such as speeds; needs values above zero."),
        Heading("sum", "Sum", "All the values added up."),
        Heading("skewness", "Skewness", "Above 0 if values trail off upwards, below 0 if downwards.", "statistic"),
        Heading("kurtosis", "Kurtosis", "Above 0 if extremes are commoner than in a bell curve.", "statistic"),
    ]


def tables(summaries: Sequence[Summary], options: DescribeOptions) -> tuple[Table, Table]:
    several = len(set(options.columns)) > 1
    lines = [
        ("|".join([each.column.name, *levels]), _label(each, label, several, bool(options.by)))
        for each in summaries
        for levels, label in zip(each.groups.levels, each.groups.labels, strict=True)
    ]
    percentiles = [
        Heading(percentile_key(p), f"Percentile {p:.10g}", f"{p:.10g}% of the values are below this.")
        for p in dict.fromkeys(options.percentiles)
    ]
    sizes = [size for each in summaries if (size := np.fmax.reduce(np.abs(each["max"]), initial=0))]
    mixed_scales = max(sizes, default=1) > _MOST_SCALE_RATIO * min(sizes, default=1)
    filled: dict[str, tuple[Heading, object]] = {}
    for heading in (*_headings(options.confidence), *percentiles):
        if heading.key not in summaries[0].statistics:
            continue
        values = np.concatenate([each[heading.key] for each in summaries])
        if heading.style == "count":
            values = np.nan_to_num(values).astype(int)
        elif heading.style == "number" and mixed_scales:
            # Columns of very different sizes cannot share one count of decimals.
            heading = Heading(heading.key, heading.label, heading.help, "loose")
        filled[heading.key] = (heading, values)
    corner = ", ".join(options.by) if options.by and not several else "Column"
    leading = [filled[key] for key in (*_LEADING, *(heading.key for heading in percentiles))]
    # Rounded alike, so that a mean shows as many decimals as the SD that it is read with.
    leading = [(replace(each, style="estimate") if each.style == "number" else each, own) for each, own in leading]
    if any(each.column.clock for each in summaries):
        leading[1:] = [(each, _with_times(summaries, each.key)) for each, _ in leading[1:]]
    note = "Times are in seconds." * any(bool(each.column.clock) for each in summaries)
    sideways = len(lines) <= _MOST_SIDEWAYS
    return (
        Table.of("overview", "Summary", corner, lines, leading, unfolded=len(lines) <= _MOST_UNFOLDED),
        Table.of("summary", "All statistics", corner, lines, filled.values(), sideways=sideways, note=note),
    )


def _with_times(summaries: Sequence[Summary], key: str) -> list[float | str]:
    return [
        (amounts.spread if key == "sd" else amounts.bare)(value) if each.column.clock and np.isfinite(value) else value
        for each in summaries
        for amounts in [Amounts(each.column)]
        for value in each[key]
    ]


def _label(summary: Summary, group: str, several: bool, grouped: bool) -> str:
    if not grouped:
        return summary.column.title
    return f"{summary.column.title}: {group or 'all groups'}" if several else group or "All groups"
