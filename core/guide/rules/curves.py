"""Nonlinear curves, for a number that depends on one dose or time."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from core import words
from core.guide.models import Problem, likely_outcome
from core.guide.profiles import AMOUNTS, GROUPS, Profile, Survey, Use, first_name
from core.guide.question import Question, Suggestion, named, usable
from core.inference.curves.usual_x import usual_x
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnField

_TITLE = "Fit a curve"


def _kind(each: Profile) -> str:
    values = each.column.values[:5000]
    return usual_x(each.column, values[np.isfinite(values)]) if each.distinct > 3 else ""


def models(problem: Problem, found: list[Suggestion]) -> list[Suggestion]:
    numbers = [each for each in problem.predictors if each.use in AMOUNTS]
    groups = [each for each in problem.predictors if each.use in GROUPS]
    is_plain = bool(found) and found[0].analysis == "linear" and problem.outcome.use is Use.NUMBER
    if not is_plain or len(numbers) != 1 or len(problem.predictors) > 1 + len(groups[:1]) or numbers[0].distinct < 4:
        return found
    is_dose = _kind(numbers[0]) == "dose"
    reason = f"{named(numbers)} looks like a dose, and a response to a dose levels off."
    reason = reason if is_dose else f"For when {problem.name} levels off, peaks or decays along {named(numbers)}."
    options = {"outcome": problem.outcome.name, "x": numbers[0].name, "group": first_name(groups)}
    own = Suggestion("curve", _TITLE, reason, options)
    return [own, *found] if is_dose else [*found, own]


class CurveAnswers(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Response", "What was measured.", NUMBERS)] = None
    x: Annotated[str | None, ColumnField("Dose or time", "What it was measured at.", NUMBERS)] = None
    group: Annotated[
        str | None, ColumnField("A curve for each (optional)", "The compound, treatment or sample.", fewest=0)
    ] = None


def _guess(survey: Survey) -> CurveAnswers:
    numbers = survey.having(*AMOUNTS, but=[survey.outcome])
    x = first_name(sorted(numbers, key=lambda each: (["dose", "time", ""].index(_kind(each)), each.distinct)))
    rest = survey.among(each.name for each in survey.having(*Use) if each.name != x)
    units = [role.column for role in survey.with_role("unit") if role.column != x]
    group = units[0] if units else first_name(survey.having(*GROUPS, but=[x]))
    return CurveAnswers(outcome=likely_outcome(rest, *AMOUNTS), x=x, group=group)


def _rules(answers: CurveAnswers, survey: Survey) -> Sequence[Suggestion]:
    outcome, x = usable(survey, answers.outcome or "", answers.x or "")
    reason = f"Every usual shape is tried for {named([outcome])} against {named([x])}."
    reason += f" Each {words.quoted(answers.group or '')} gets its own." * bool(answers.group)
    return [Suggestion("curve", _TITLE, reason, answers.to_recipe())]


QUESTIONS = (
    Question(
        key="curve",
        text="What curve does it follow?",
        example="Dose-response, kinetics, decay or growth",
        picture="flask",
        keywords="potency, half-maximal, inhibition, saturation, assay",
        answers=CurveAnswers,
        guess=_guess,
        rules=_rules,
    ),
)
