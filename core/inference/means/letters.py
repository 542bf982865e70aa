"""Letters for groups, such that two share a letter unless they clearly differ (Piepho's insert and absorb)."""

from string import ascii_letters

import numpy as np

from core.inference.means.comparisons import Comparisons


def letters(comparisons: Comparisons) -> list[str] | None:
    """One string for each group, "a" going to the highest. None unless all pairs were compared, or if too many."""
    groups = comparisons.groups
    if not comparisons.every_pair:
        return None
    marked, means = [""] * len(groups.cells), groups.means.value
    apart = list(zip(comparisons.first[comparisons.clear], comparisons.second[comparisons.clear], strict=True))
    for family in groups.families:
        sets = [frozenset(family[~np.isnan(means[family])].tolist())]
        for pair in apart:
            split = {members - {one} for members in sets if members.issuperset(pair) for one in pair}
            sets = [members for members in sets if not members.issuperset(pair)]
            sets += [new for new in split if not any(new < other for other in (*sets, *split))]
            if len(sets) > len(ascii_letters):
                return None
        for letter, members in zip(
            ascii_letters, sorted(sets, key=lambda s: sorted(-means[g] for g in s)), strict=False
        ):
            for group in members:
                marked[group] += letter
    return marked
