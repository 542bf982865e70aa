"""Groups' averages and their differences, in words."""

from collections.abc import Callable
from functools import partial

import numpy as np

from core import words
from core.inference.means.comparisons import Comparisons
from core.inference.means.groups import Groups
from core.stats.sampling import largest

_MOST_DIFFERENCES = 3


def means_sentence(groups: Groups, allowing_for: list[str]) -> str:
    values, (lows, highs) = groups.means.value, groups.means.interval(groups.confidence)
    what = words.listing([factor.noun for factor in groups.factors])
    if np.count_nonzero(~np.isnan(values)) < 2:
        return f"The averages by {what} cannot be told: some combinations have no rows, or no finite estimate."

    def told(group: int) -> str:
        level = groups.scale.level(values[group], lows[group], highs[group], groups.confidence)
        return f"{groups.spoken(group)}, at {level}"

    own = groups.scale.back(values)
    adjusted = f", allowing for {words.listing(allowing_for, most=3)}" if allowing_for else ""
    opening = f"By {what}{adjusted}, the {groups.scale.average} {groups.scale.noun} is"
    highest, lowest = int(np.nanargmax(own)), int(np.nanargmin(own))
    if abs(values[highest] - values[lowest]) <= 1e-9 * groups.means.se[highest]:
        return f"{opening} the same in every group as for {told(highest)}."
    return f"{opening} highest for {told(highest)}, and lowest for {told(lowest)}."


def _difference(comparisons: Comparisons, i: int) -> str:
    groups = comparisons.groups
    scale, ends = groups.scale, (comparisons.differences.value[i], comparisons.low[i], comparisons.high[i])
    (first, second), setting = comparisons.spoken(i), groups.setting(comparisons.first[i])
    if scale.ratio == "Odds ratio":
        size, interval = scale.times(*ends, groups.confidence)
        return f"the odds for {first} are {size} as for {second}{setting} ({interval})"
    size, interval = scale.difference(*ends, groups.confidence)
    return f"{first} is {size} than {second}{setting} ({interval}){scale.turned_round(ends[0])}"


def clearest_difference(comparisons: Comparisons) -> str:
    known = np.count_nonzero(~np.isnan(comparisons.p_adjusted))
    return _difference(comparisons, int(np.nanargmax(np.abs(comparisons.differences.statistic)))) if known > 1 else ""


def differences_sentence(comparisons: Comparisons, told: Callable[[int], str] | None = None) -> str:
    """`told` puts one of the differences into a clause."""
    known, clear = np.count_nonzero(~np.isnan(comparisons.p_adjusted)), int(comparisons.clear.sum())
    if not known:
        return ""
    told = told or partial(_difference, comparisons)
    clearest = "; ".join(map(told, largest(-comparisons.p_adjusted, min(max(clear, 1), _MOST_DIFFERENCES))))
    if known == 1:
        return f"On average, {clearest}." + ("" if clear else " The data leave the direction open.")
    if not clear:
        return (
            f"The data leave the direction of all {words.whole(known)} differences open, which does not show that "
            "the groups are "
            f"alike. The clearest: {clearest}."
        )
    rest = " The data leave the direction of the others open." if clear < known else ""
    verdict = "is clear" if clear == 1 else "are clear" if clear <= _MOST_DIFFERENCES else "are clear, such as"
    return f"Of {words.whole(known)} differences, {words.whole(clear)} {verdict}: {clearest}.{rest}"
