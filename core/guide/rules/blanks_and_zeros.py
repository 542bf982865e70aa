"""Further suggestions: a look at the blanks, and a model for excess zeros."""

from dataclasses import replace
from typing import Any

import numpy as np

from core import words
from core.guide.exploring import DescribeAnswers
from core.guide.models import Problem
from core.guide.profiles import Survey
from core.guide.question import Suggestion

_MANY_ZEROS = 0.3


def models(problem: Problem, found: list[Suggestion]) -> list[Suggestion]:
    plain = next((each for each in found[:1] if each.analysis == "count_regression"), None)
    if not plain or problem.repeats or (zeros := np.mean(problem.outcome.column.values == 0)) < _MANY_ZEROS:
        return found
    reason = (
        f"{problem.name} is zero in {words.percent(zeros)} of the rows. For when some could never be anything else."
    )
    return [*found, replace(plain, analysis="zero_inflated", title="With excess zeros", reason=reason)]


def amended(answers: Any, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    if not isinstance(answers, DescribeAnswers) or len(answers.columns) < 2:
        return found
    columns = [survey[name].column for name in answers.columns]
    if not any(each.blank_count for each in columns) or not all(each.is_measured or each.levels for each in columns):
        return found
    reason = "Some of these columns have blanks. This shows which go together, and whether those rows differ."
    return [*found, Suggestion("blanks", "See what is blank", reason, {"columns": answers.columns})]
