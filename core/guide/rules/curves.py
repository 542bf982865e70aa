"""Nonlinear curves, for a number that depends on one dose or time."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from core import words
from core.data.headings import says_run, words_in
from core.guide.models import Problem, likely_outcome
from core.guide.profiles import AMOUNTS, GROUPS, Profile, Survey, Use, first_name
from core.guide.question import Question, Suggestion, named, usable
from core.inference.curves.runs import likely_runs
from core.inference.curves.usual_x import usual_x
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnField

_TITLE = "Fit a curve"


def _kind(each: Profile) -> str:
    values = each.column.values[:5000]
    return usual_x(each.column, values[np.isfinite(values)]) if each.distinct > 3 else ""


def _numbers_repeats(each: Profile) -> bool:
    """“Assay” may as well head what was measured, and “Trial” the X of a learning curve."""
    is_label = each.repeats and (each.countable or not each.is_number)
    return is_label and says_run(each.column) not in ("", "day") and "trial" not in words_in(each.name)


def _counted(runs: str) -> str:
    return f" It was repeated in each {words.quoted(runs)}, so those are the sample."


def models(problem: Problem, found: list[Suggestion]) -> list[Suggestion]:
    predictors = [each for each in problem.predictors if not _numbers_repeats(each)]
    numbers = [each for each in predictors if each.use in AMOUNTS]
    groups = [each for each in predictors if each.use in GROUPS]
    is_plain = bool(found) and found[0].analysis == "linear" and problem.outcome.use is Use.NUMBER
    if not is_plain or len(numbers) != 1 or len(predictors) > 1 + len(groups[:1]) or numbers[0].distinct < 4:
        return found
    is_dose = _kind(numbers[0]) == "dose"
    reason = f"{named(numbers)} looks like a dose, and a response to a dose levels off."
    reason = reason if is_dose else f"For when {problem.name} levels off, peaks or decays along {named(numbers)}."
    options = {"outcome": problem.outcome.name, "x": numbers[0].name, "group": first_name(groups)}
    if runs := likely_runs(problem.survey.data, problem.outcome.name, numbers[0].name, first_name(groups)):
        options, reason = options | {"runs": runs}, reason + _counted(runs)
    own = Suggestion("curve", _TITLE, reason, options)
    return [own, *found] if is_dose else [*found, own]


class CurveAnswers(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Response", "What was measured.", NUMBERS)] = None
    x: Annotated[str | None, ColumnField("Dose or time", "What it was measured at.", NUMBERS)] = None
    group: Annotated[
        str | None, ColumnField("A curve for each (optional)", "The compound, treatment or sample.", fewest=0)
    ] = None
    runs: Annotated[
        str | None, ColumnField("Repeated in (optional)", "The independent run, plate or animal.", fewest=0)
    ] = None


def _guess(survey: Survey) -> CurveAnswers:
    repeats = [each.name for each in survey.having(*Use) if _numbers_repeats(each) and each.name != survey.outcome]
    numbers = survey.having(*AMOUNTS, but=[survey.outcome, *repeats])
    x = first_name(sorted(numbers, key=lambda each: (["dose", "time", ""].index(_kind(each)), each.distinct)))
    rest = survey.among(each.name for each in survey.having(*Use) if each.name not in (x, *repeats))
    outcome = likely_outcome(rest, *AMOUNTS)
    units = [role.column for role in survey.with_role("unit") if role.column not in (x, *repeats)]
    group = units[0] if units else first_name(survey.having(*GROUPS, but=[x, *repeats]))
    return CurveAnswers(outcome=outcome, x=x, group=group, runs=likely_runs(survey.data, outcome, x, group))


def _rules(answers: CurveAnswers, survey: Survey) -> Sequence[Suggestion]:
    outcome, x = usable(survey, answers.outcome or "", answers.x or "")
    reason = f"Every usual shape is tried for {named([outcome])} against {named([x])}."
    reason += f" Each {words.quoted(answers.group or '')} gets its own." * bool(answers.group)
    reason += _counted(answers.runs) if answers.runs else ""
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
