"""The questions, in the order in which they are offered."""

from typing import Any

from core.guide import change, comparing, explaining, exploring, planning
from core.guide.question import Question
from core.guide.rules import all_named

_ALL: tuple[Question[Any], ...] = (
    comparing.COMPARE,
    explaining.EXPLAIN,
    change.CHANGE,
    exploring.TOGETHER,
    exploring.DESCRIBE,
    exploring.ALIKE,
    explaining.PREDICT,
    exploring.SERIES,
    comparing.TARGET,
    *(question for own in all_named("QUESTIONS") for question in own),
    planning.SIZE,
)
QUESTIONS = {question.key: question for question in _ALL}
