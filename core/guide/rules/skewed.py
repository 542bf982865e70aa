"""Groups compared by ratios, when the outcome spans orders of magnitude."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.arrays import Floats, Ints
from core.data.keys import groups_of
from core.guide.comparing import CompareAnswers
from core.guide.profiles import Survey, Use
from core.guide.question import Suggestion, codes_among, named

_FEWEST_ROWS, _ROWS_SAMPLED, _WIDE_RATIO = 15, 20_000, 20
# With this many rows in every group, plain averages can be compared whatever the shape.
_PLENTY = 30


def amended(answers: Any, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    if not isinstance(answers, CompareAnswers) or answers.group_columns or not found:
        return found
    usual, outcome, groups = found[0], survey[answers.outcome or ""], [survey[name] for name in answers.groups]
    if usual.analysis not in ("t_test", "one_way", "anova") or outcome.use is not Use.NUMBER or outcome.smallest <= 0:
        return found
    rows = np.flatnonzero(survey.data.in_use & ~np.any([each.column.blank for each in (outcome, *groups)], axis=0))
    rows = rows[:: len(rows) // _ROWS_SAMPLED + 1]
    values = outcome.column.values[rows]
    if len(rows) < _FEWEST_ROWS or values.max() < _WIDE_RATIO * values.min():
        return found
    cells = groups_of([each.column.take(rows) for each in groups], len(rows))[0]
    skew = _skew(values, cells)
    if skew < 1 or abs(_skew(np.log(values), cells)) > min(1, skew / 2):
        return found
    reason = (
        f"{named([outcome])} trails off towards high values, and its logarithm does not. So this says how many times "
        "as high a typical value is in one group as in another."
    )
    options = {"outcome": outcome.name, "terms": answers.groups, "means": answers.groups}
    options = {**(usual.options if usual.analysis == "anova" else options), "log": "take"}
    codes = usual.codes or codes_among([replace(each, use=Use.CATEGORY) for each in groups])
    own = Suggestion("anova", "Compare typical values, as ratios", reason, options, codes)
    return [own, *found] if np.bincount(cells).min() < _PLENTY else [usual, own, *found[1:]]


def _skew(values: Floats, cells: Ints) -> float:
    left = values - (np.bincount(cells, values) / np.bincount(cells))[cells]
    return float(np.mean((left / (left.std() or 1)) ** 3))
