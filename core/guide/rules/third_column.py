"""A gap between two groups that vanishes or turns round among rows alike in a third column (Simpson's paradox)."""

from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Floats
from core.data.headings import SEXES, words_in
from core.guide.comparing import COMPARE, CompareAnswers
from core.guide.layouts import tally_column
from core.guide.profiles import AMOUNTS, GROUPS, MOST_GROUPS, Profile, Survey
from core.guide.question import Suggestion, named

_MOST_TRIED, _ROWS_SAMPLED = 10, 20_000
# In standard errors: a gap that is clear, and one that is not.
_CLEAR, _OPEN = 2.5, 2
# A column that accounts for more of the groups or of the outcome is another name for them.
_SAME = 0.8
# Being in a group changes none of these. Any other column may be how the group has its effect.
_GIVEN = {"age", *SEXES}


class _Allowed(NamedTuple):
    """By least squares: the gap as a share of the plain one and in standard errors, and the variation left over."""

    share: float
    z: float
    unexplained: float


def amended(answers: Any, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    if not isinstance(answers, CompareAnswers) or answers.group_columns or not found:
        return found
    outcome, group, tally = survey[answers.outcome or ""], survey[answers.groups[0]], tally_column(survey)
    is_plain = found[0].analysis in ("crosstab", "t_test") and group.distinct == 2
    if not is_plain or _is_given(outcome) or (outcome.use in GROUPS and outcome.distinct > 2):
        return found
    is_tallied = bool(tally) or survey.data.frequencies is not None
    taken = [outcome.name, group.name, *survey.design_columns, *survey.tied_to(outcome.name)]
    others = (
        each
        for each in survey.having(*GROUPS, *AMOUNTS, but=taken)
        if (is_tallied or _is_given(each)) and (each.use in AMOUNTS or each.distinct <= MOST_GROUPS)
    )
    gaps = {other: _allowing_for(survey, outcome, group, other) for other in islice(others, _MOST_TRIED)}
    faded = {other: gap.unexplained for other, gap in gaps.items() if gap and gap.share < 0.5 and gap.z < _OPEN}
    if not faded:
        return found
    # The one that best accounts for the outcome, and not the one that moves the gap most.
    other = min(faded, key=lambda each: faded[each])
    name, adjusted = named([other]), COMPARE.rules(answers.changed(allow_for=(other.name,)), survey)[0]
    reason = f"The groups also differ in {name}, and among rows alike in that the gap fades or turns round."
    plain = replace(found[0], reason=f"For the plain gap, or when {name} is itself a result of {named([group])}.")
    adjusted = replace(adjusted, title=f"Compare rows alike in {name}", reason=f"{reason} {adjusted.reason}")
    return [adjusted, plain, *found[1:]]


def _is_given(profile: Profile) -> bool:
    return bool(_GIVEN.intersection(words_in(profile.name)[:1]))


def _allowing_for(survey: Survey, outcome: Profile, group: Profile, other: Profile) -> _Allowed | None:
    """None if there is no clear gap, or the other column can tell nothing about it."""
    data, tally = survey.data, tally_column(survey)
    cases = data[tally].values if tally else data.frequencies
    known = data.in_use & ~outcome.column.blank & ~group.column.blank
    rows = np.flatnonzero(known & ~other.column.blank & (True if cases is None else cases > 0))
    if len(rows) < max(4, 0.8 * np.count_nonzero(known)):
        return None
    rows = rows[:: len(rows) // _ROWS_SAMPLED + 1]
    weights = np.ones(len(rows)) if cases is None else cases[rows]
    y, x, z = (each.column.values[rows].astype(float) for each in (outcome, group, other))
    if not (np.ptp(x) and np.ptp(y) and np.ptp(z)) or _splits(x, z) or _splits(y, z):
        return None
    root = np.sqrt(weights)[:, None]
    pair = root * np.column_stack([each - np.average(each, weights=weights) for each in (x, y)])
    terms = root * (z[:, None] == np.unique(z) if other.use in GROUPS else np.column_stack([z**0, z - z.mean()]))
    rest = pair - terms @ np.linalg.lstsq(terms, pair, rcond=None)[0]
    plain, within = pair.T @ pair, rest.T @ rest
    if np.any(np.diag(within) < (1 - _SAME) * np.diag(plain)):
        return None
    before, after = (each[0, 1] * np.sqrt(weights.sum() / (each[0, 0] * each[1, 1])) for each in (plain, within))
    if abs(before) < _CLEAR:
        return None
    share = within[0, 1] / within[0, 0] / (plain[0, 1] / plain[0, 0])
    return _Allowed(share, after * np.sign(before), within[1, 1] / plain[1, 1])


def _splits(two: Floats, other: Floats) -> bool:
    """Whether the first is the second cut in two, as an age group is."""
    low, high = other[two == two.min()], other[two != two.min()]
    return bool(len(np.unique(other)) > 2 and (low.max() <= high.min() or high.max() <= low.min()))
