"""What explains an outcome, and what predicts it."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from core.errors import UserError
from core.guide.layouts import Repeats, likely_subject
from core.guide.models import Problem, likely_outcome, likely_total, models_for, shrunk
from core.guide.profiles import AMOUNTS, GROUPS, Profile, Survey, Use, names
from core.guide.question import Question, Suggestion, usable
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, PREDICTORS, ColumnField, ColumnsField

_FEWEST_FOR_TREES, _MOST_FOR_TREES = 100, 20_000
_MOST_COMPARED, _ROWS_SAMPLED = 50, 20_000

Outcome = Annotated[str | None, ColumnField("The outcome", "The result that you care about.", (*NUMBERS, *CATEGORIES))]
Subject = Annotated[
    str | None,
    ColumnField(
        "Who was measured (if repeatedly)",
        "If a person, animal or place has several rows, the column that says which one each row is about.",
        fewest=0,
    ),
]


class PredictAnswers(Options, frozen=True, kw_only=True):
    outcome: Outcome = None
    columns: Annotated[
        tuple[str, ...], ColumnsField("May depend on", "The columns that may bear on the outcome.", PREDICTORS)
    ] = ()
    subject: Subject = None


class ExplainAnswers(PredictAnswers, frozen=True, kw_only=True):
    out_of: Annotated[
        str | None,
        ColumnField(
            "Out of (if it is a count)",
            "For a count such as deaths or claims, the column that says out of how many, or over how long.",
            NUMBERS,
            fewest=0,
        ),
    ] = None


def _explanations(survey: Survey, outcome: str | None) -> list[Profile]:
    timed = [name for role in survey.with_role("status") if outcome in role.columns for name in role.columns]
    own = [
        role.column for role in survey.roles if role.role == "weight" or (role.of == outcome and role.role != "order")
    ]
    found = survey.having(*AMOUNTS, *GROUPS, but=[outcome, *own, *timed, *survey.tied_to(outcome)])
    if not outcome or len(found) > _MOST_COMPARED:
        return found
    if repeats := Repeats.of(survey, likely_subject(survey)):
        found = [each for each in found if not repeats.is_named_by(each)]
    # A column that is mostly blank would take most of the rows with it, and could leave another with one value.
    rows = least = survey.data.in_use & ~survey[outcome].column.blank
    for each in sorted(found, key=lambda each: -each.filled):
        if np.count_nonzero(rows & ~each.column.blank) < np.count_nonzero(least) / 2:
            found.remove(each)
        else:
            rows = rows & ~each.column.blank
    return [each for each in found if not rows.any() or np.ptp(each.column.values[rows])]


def _guess_explain(survey: Survey) -> ExplainAnswers:
    outcome = likely_outcome(survey, *AMOUNTS, *GROUPS)
    total, found = likely_total(survey, outcome), _explanations(survey, outcome)
    if outcome and survey[outcome].use is not Use.CATEGORY and len(found) <= _MOST_COMPARED:
        # The sentences follow this order, and should lead with what matters most.
        found.sort(key=lambda each: -_closeness(survey, survey[outcome], each))
    columns = names(found)
    subject = likely_subject(survey)
    if subject and not columns:
        columns, subject = (subject,), None
    return ExplainAnswers(outcome=outcome, columns=columns, subject=subject, out_of=total)


def _closeness(survey: Survey, outcome: Profile, other: Profile) -> float:
    """The share of the outcome's variation that goes with the other column alone, judged on a sample."""
    sample = slice(None, None, len(survey.data) // _ROWS_SAMPLED + 1)
    used = survey.data.in_use[sample] & ~outcome.column.blank[sample] & ~other.column.blank[sample]
    y, x = (each.column.values[sample][used] for each in (outcome, other))
    if len(y) < 2:
        return 0
    with np.errstate(all="ignore"):
        y = (y - y.mean()) / y.std()
        if other.use in AMOUNTS:
            return float(np.nan_to_num(np.mean(y * (x - x.mean()) / x.std()) ** 2))
        groups = np.unique(x, return_inverse=True)[1]
        return float(np.nan_to_num(np.sum(np.bincount(groups, y) ** 2 / np.bincount(groups)) / len(y)))


def _guess_predict(survey: Survey) -> PredictAnswers:
    outcome = likely_outcome(survey, *AMOUNTS, *GROUPS)
    columns = names(_explanations(survey, outcome))
    return PredictAnswers(outcome=outcome, columns=columns, subject=likely_subject(survey))


def _problem(answers: PredictAnswers, survey: Survey) -> Problem:
    outcome, *predictors = usable(survey, answers.outcome or "", *answers.columns)
    return Problem(survey, outcome, predictors, Repeats.of(survey, answers.subject))


def _explain(answers: ExplainAnswers, survey: Survey) -> list[Suggestion]:
    if found := models_for(replace(_problem(answers, survey), out_of=answers.out_of)):
        return found
    raise UserError("There are too many columns for so few rows. Remove some from “May depend on”.")


def _predict(answers: PredictAnswers, survey: Survey) -> list[Suggestion]:
    problem = _problem(answers, survey)
    total = likely_total(survey, answers.outcome)
    total = None if total in answers.columns else total
    ordinary = _explain(ExplainAnswers.from_recipe(answers.to_recipe() | {"out_of": total}), survey)[:1]
    if (
        total
        or len(problem.predictors) < 2
        or ordinary[0].analysis in ("cox", "conditional_logistic")
        or (problem.outcome.use is Use.CATEGORY and problem.is_crowded)
    ):
        return ordinary
    if problem.outcome.use is Use.CATEGORY:
        return ordinary + shrunk(problem)
    found = shrunk(problem)
    if len(problem.predictors) <= _MOST_COMPARED:
        reason = f"This tries several methods, and scores each on values of {problem.name} that it has not seen."
        together = {"keep_together": answers.subject} if problem.repeats else {}
        # Trees need some rows to learn from, and on very many take minutes.
        trees = _FEWEST_FOR_TREES <= problem.outcome.filled <= _MOST_FOR_TREES
        reason += " They include a forest and boosting." if trees else " A forest and boosting can be added."
        compete = "Let several methods compete"
        found.append(problem.suggestion("compare_prediction", compete, reason, learners=trees, **together))
    return found


EXPLAIN = Question(
    key="explain",
    text="What explains an outcome?",
    example="Who, how much or how often, and with what",
    picture="chart-line-up",
    keywords="affects, influences, depends, cause, effect, risk factors, drivers, why, who",
    answers=ExplainAnswers,
    guess=_guess_explain,
    rules=_explain,
)
PREDICT = Question(
    key="predict",
    text="What predicts best?",
    example="Many columns, only some useful",
    picture="target",
    keywords="prediction, machine learning, many predictors, important variables",
    answers=PredictAnswers,
    guess=_guess_predict,
    rules=_predict,
)
