"""Counts, and what they are out of; and tables whose rows are tallies."""

import math

import numpy as np

from core.data.design_roles.sample import Cells, combinations_of
from core.data.headings import FEWEST_GROUPS, NEGATIONS, words_in
from core.data.study import Role, RoleKind

_MOST_TALLIED, _MOST_LEVELS = 10, 12
# With more amounts than this, some pair will look related by chance.
_FEW_AMOUNTS = 5


def tally(table: list[Cells]) -> Role | None:
    """One count, and a row for each combination of the other columns."""
    counts = [each for each in table if each.is_count and "tally" in each.hints] or [
        each for each in table if not each.is_worded
    ]
    if len(counts) != 1 or not (count := counts[0]).is_count or count.count < 2:
        return None
    groups, rows = [each for each in table if each is not count], len(count.rows)
    if not 0 < len(groups) <= _MOST_TALLIED or combinations_of(*groups) < rows:
        return None
    is_complete = len(groups) > 1 and math.prod(each.count for each in groups) == rows
    # The midpoints of bands need not be whole.
    are_bands = is_complete and "tally" in count.hints
    numbers = [each for each in groups if not each.is_worded]
    if any(each.count > min(_MOST_LEVELS, rows / 2) or not (each.is_whole or are_bands) for each in numbers):
        return None
    if "tally" in count.hints:
        return (
            Role("weight", count.name)
            if not any(each.hints & {"identifier", "subject"} and each.count >= FEWEST_GROUPS for each in groups)
            else None
        )
    # Measurements in a designed experiment lie so too, but do not vary so wildly.
    is_wild = count.present.std() > 0.7 * count.present.mean() and max(each.count for each in groups) < 8
    return Role("weight", count.name) if is_complete and is_wild and (not count.hints or len(count.name) == 1) else None


def totals(table: list[Cells]) -> list[Role]:
    amounts = [
        each
        for each in table
        if each.is_number and (each.count > 2 or "trials" in each.hints) and each.distinct[0] >= 0
    ]
    found: list[Role] = []
    for count in (
        each
        for each in amounts
        if each.is_count and each.count > 3 and not each.hints & {"time", "group", "amount", "identifier"}
    ):
        others = sorted(
            (each for each in amounts if each is not count),
            key=lambda each: abs(table.index(each) - table.index(count)),
        )
        for other in others:
            is_beside = abs(table.index(other) - table.index(count)) == 1 and len(amounts) <= _FEW_AMOUNTS
            if not any(count.name == role.column for role in found) and (kind := _relation(count, other, is_beside)):
                found.append(Role(kind, other.name, count.name))
                break
    # A total that many columns stay under, such as a year's days, is what none of them is out of.
    return [role for role in found if sum(role.column == other.column for other in found) <= 2][:3]


def _is_opposite(count: Cells, other: Cells) -> bool:
    """As "agree" and "disagree" are. Measurements, such as "heated" and "unheated", stay well above nothing."""
    own, theirs = ("".join(words_in(each.name)) for each in (count, other))
    are_counts = any(each.distinct[0] <= max(1, each.distinct[-1] / 4) for each in (count, other))
    is_share = own.endswith(("pct", "percent")) or count.column.noun_and_unit[1] == "%"
    return are_counts and not is_share and any(theirs == start + own for start in NEGATIONS)


def _relation(count: Cells, other: Cells, is_beside: bool) -> RoleKind | None:
    both = np.isfinite(count.values + other.values)
    part, whole = count.values[both], other.values[both]
    if len(part) < 4 or count.hints & {"trials", "exposure", "failures"}:
        return None
    are_named = "successes" in count.hints and "failures" in other.hints
    if other.is_whole and (are_named or (is_beside and _is_opposite(count, other))):
        return "failures"
    together = float(count.ranks @ other.ranks) / len(count.rows)
    if "exposure" in other.hints and ("count" in count.hints or (is_beside and together > 0.5)):
        return "exposure"
    # Where one row starts as the last stopped, they are times.
    if np.any(part > whole) or not whole.any() or np.mean(part[1:] == whole[:-1]) > 0.3 > np.mean(part == whole):
        return None
    shares = part[whole > 0] / whole[whole > 0]
    if other.is_whole and "trials" in other.hints and (shares.max() > 0.2 or count.hints & {"count", "successes"}):
        return "trials"
    # A mean beside its n is no count of events, and does not vary so wildly.
    if "trials" in other.hints and is_beside and part.std() > 0.7 * part.mean() and shares.max() < 0.1:
        return "exposure"
    if not is_beside or other.hints & {"time", "identifier", "amount"}:
        return None
    if (
        part.min() <= 1
        and whole.max() > 30 * whole[whole > 0].min()
        and together > 0.75
        and part.sum() < 0.25 * whole.sum()
    ):
        return "exposure"
    # How many rows would exceed their total if the two had nothing to do with each other.
    by_chance = np.searchsorted(np.sort(whole), part).sum() / len(part)
    spans = shares.std() > 0.12 and (shares.max() == 1 or shares.min() == 0) and shares.max() > 0.5
    return (
        "trials"
        if other.is_whole and spans and (by_chance >= 3 or (shares.max() == 1 and whole.std() < 0.2 * whole.mean()))
        else None
    )
