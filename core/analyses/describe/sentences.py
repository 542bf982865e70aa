"""What a summary says, and whether its means can be taken at face value."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.analyses.describe.summary import Summary
from core.arrays import Ints
from core.data.dataset import Dataset
from core.inference.group_tests.amounts import Amounts, digits_for
from core.results.notice import Notice, pack_ids

_LOPSIDED = 1


def sentence(summary: Summary, by: Sequence[str], confidence: float) -> str:
    name, amounts, filled = summary.column.noun, Amounts(summary.column), np.flatnonzero(summary["n"])
    if not len(filled):
        return f"{name} is blank in every row in use."
    if np.nanmin(summary["min"]) == np.nanmax(summary["max"]):
        value, rows = amounts.value(summary["min"][filled[0]], 6), int(summary["n"].sum())
        return f"{name} is {value} in {'its one row' if rows == 1 else f'all {words.whole(rows)} rows'} with a value."
    if len(filled) > 1:
        return _across_groups(summary, filled, words.listing(by, most=2))
    one = {key: float(values[filled[0]]) for key, values in summary.statistics.items()}
    mean = amounts.estimate(one["mean"], one["ci_low"], one["ci_high"], confidence)
    digits = digits_for(one["mean"], one["iqr"] or one["sd"])
    q1, q3 = (amounts.bare(one[key], digits) for key in ("q1", "q3"))
    middle = f"half the values lie between {q1} and {q3}" if one["iqr"] else "at least half the values equal it"
    return (
        f"{name} averages {mean}, with an SD of {amounts.spread(one['sd'])}. "
        f"The median is {amounts.value(one['median'], digits)}, and {middle}."
    )


def _across_groups(summary: Summary, filled: Ints, by: str) -> str:
    name, amounts, means = summary.column.noun, Amounts(summary.column), summary["mean"]
    ends = filled[np.argsort(means[filled], kind="stable")[[0, -1]]]
    digits = digits_for(means[ends[1]], float(np.ptp(means[ends])))

    def one(group: int) -> str:
        sd = f"SD {amounts.spread(summary['sd'][group])}, " if summary["n"][group] > 1 else ""
        mean = amounts.value(means[group], digits)
        return f"{mean} where {by} is {summary.groups.labels[group]} ({sd}n = {words.whole(summary['n'][group])})"

    if len(filled) == 2 or not np.ptp(means[ends]):
        rest = "" if len(filled) == 2 else ", and the same in the other groups"
        return f"{name} averages {one(ends[0])} and {one(ends[1])}{rest}."
    return f"Average {name} runs from {one(ends[0])} to {one(ends[1])}."


def shape_check(summaries: Sequence[Summary]) -> list[Notice]:
    """Skewness is pooled over the groups, and must be both large and beyond chance."""
    skews, slanted = {}, []
    for each in (each for each in summaries if "skewness" in each.statistics):
        if (known := np.isfinite(each["skewness"])).any():
            skew, n = np.average(each["skewness"][known], weights=each["n"][known]), each["n"][known].sum()
            skews[each.column.name] = skew if abs(skew) > max(_LOPSIDED, 2.6 * np.sqrt(6 / n)) else 0
            slanted += [each.column.name] * bool(abs(skew) > min(_LOPSIDED, max(_LOPSIDED / 2, 2.6 * np.sqrt(6 / n))))
    lopsided = [name for name, skew in skews.items() if skew]
    if slanted and not lopsided:
        text = f"There is some sign that values trail off to one side in {words.quoted_listing(slanted)}."
        plot = f"histogram:{slanted[0]}"
        return [Notice(code="skewed", level="borderline", title="Perhaps lopsided", text=text, plot=plot)]
    if not lopsided:
        text = "No column clearly trails off to one side."
        return [Notice(code="skewed", level="passed", title="Not lopsided", text=text)] if skews else []
    sides = words.listing(sorted({"high" if skews[name] > 0 else "low" for name in lopsided}), "or")
    text = (
        f"{words.quoted_listing(lopsided)} {'trails' if len(lopsided) == 1 else 'trail'} off towards {sides} values, "
        "which pull the mean. The median and quartiles describe a typical row better."
    )
    return [Notice(code="skewed", level="note", title="Lopsided", text=text, plot=f"histogram:{lopsided[0]}")]


def extremes_check(data: Dataset, summaries: Sequence[Summary]) -> Notice:
    found = {each.column.name: rows for each in summaries if len(rows := each.far_rows())}
    if not found and not any(each.has_fences.any() for each in summaries):
        text = "There are too few different values to tell what is extreme."
        return Notice(code="outlier", level="not_checked", title="Extreme values", text=text)
    if not found:
        text = "No value is more than three interquartile ranges beyond the quartiles."
        return Notice(code="outlier", level="passed", title="No extreme values", text=text)
    parts = [
        f"{data[name].noun} is {Amounts(data[name]).value(data[name].values[rows[0]], 4)} in {data.name_rows(rows[:1])}"
        + (f" (and far out in {words.count(len(rows) - 1, 'more row')})" if len(rows) > 1 else "")
        for name, rows in list(found.items())[:3]
    ]
    rest = f", as are values in {words.count(len(found) - 3, 'more column')}" if len(found) > 3 else ""
    among = " of its group" if len(summaries[0].groups.levels) > 1 else ""
    far = np.zeros(len(data), bool)
    far[np.concatenate(list(found.values()))] = True
    return Notice(
        code="outlier",
        level="note",
        title="Extreme values",
        text=f"{words.listing(parts)}. That is far from the rest{among}{rest}.",
        advice="Check for a typing or measuring error.",
        packed_row_ids=pack_ids(data.row_ids[far]),
        plot=f"box:{next(iter(found))}",
    )
