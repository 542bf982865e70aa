"""What the counts say."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.analyses.frequencies.tally import Tally
from core.inference.group_tests.amounts import limits


def _percent(share: float) -> str:
    """To one decimal, as in the table, unless that would read as none or all."""
    return f"{words.fixed(100 * share, 1)}%" if 0.001 <= share <= 0.999 else words.percent(share)


def _share(tally: Tally, line: int, cases: str, confidence: float) -> str:
    """Weighted counts of a sample have no `cases`."""
    share, low, high = (each[line, 0] for each in (tally.shares, tally.low, tally.high))
    interval = "no interval" if np.isnan(low) else limits(_percent(low), _percent(high), confidence)
    if not cases:
        return f"an estimated {_percent(share)} ({interval})"
    counted = f"{words.whole(tally.counts[line, 0])} of {words.whole(tally.totals[line, 0])} {cases}"
    return f"{counted} ({_percent(share)}, {interval})"


def overall(tally: Tally, cases: str, confidence: float, of_options: bool) -> str:
    counts, labels, name, order = tally.counts[:, 0], tally.labels, tally.name, tally.commonest
    top, tied = order[0], int(np.count_nonzero(counts == counts.max()))
    if counts[top] == tally.totals[top, 0] and not of_options:
        return f"{name} is {labels[top]} in every row that has a value."
    share = _share(tally, top, cases, confidence)
    one, many = ("option", "options") if of_options else (f"value of {name}", f"values of {name}")
    if tied == len(counts):
        return f"The {words.whole(tied)} {many} are equally common, each with {share}."
    if tied > 1:
        leaders = words.listing([labels[i] for i in order[: min(tied, 3)]], most=2, total=tied)
        return f"The commonest {many} are {leaders}, each with {share}."
    following = words.listing([f"{labels[i]} ({_percent(tally.shares[i, 0])})" for i in order[1:3] if counts[i]])
    return f"The commonest {one} is {labels[top]}, with {share}{', followed by ' * bool(following)}{following}."


def of_several(tallies: Sequence[Tally]) -> str:
    tops = [(each.shares.max(), each.labels[each.commonest[0]], each.name) for each in tallies]
    tops.sort(key=lambda top: -top[0])
    told = [f"{label} for {name} ({_percent(share)})" for share, label, name in tops[:3]]
    if len(tops) <= 3:
        return f"The commonest values are {words.listing(told)}."
    return f"Of {words.whole(len(tops))} columns, the largest shares for one value are {words.listing(told)}."


def between_groups(tally: Tally, by: str, cases: str) -> str:
    spreads = np.ptp(tally.shares, axis=1).round(12)
    if not spreads.any():
        return f"The shares are the same for every value of {by}."
    value = int(np.argmax(spreads))
    shares = tally.shares[value]
    low, high = (
        f"{_percent(shares[g])} where {by} is {tally.groups.labels[g]}"
        + f" ({words.whole(tally.counts[value, g])} of {words.whole(tally.totals[value, g])})" * bool(cases)
        for g in (shares.argmin(), shares.argmax())
    )
    return f"For {tally.name}, the share of {tally.labels[value]} differs most between groups: from {low} to {high}."
