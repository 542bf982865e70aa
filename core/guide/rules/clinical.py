"""Matched sets, survival curves, Table 1, diagnostic tests and agreement."""

from dataclasses import replace
from typing import Annotated

from core import words
from core.data.headings import words_in
from core.errors import Incomplete, UserError
from core.guide.comparing import CompareAnswers, TargetAnswers
from core.guide.exploring import DescribeAnswers
from core.guide.layouts import Repeats
from core.guide.models import Problem, likely_outcome
from core.guide.profiles import AMOUNTS, GROUPS, Survey, Use, names
from core.guide.question import Question, Suggestion, named, usable
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ColumnsField
from core.options.level_fields import GroupColumnField

_MOST_CURVES, _MOST_GUESSED, _MOST_CODES = 20, 10, 10


def models(problem: Problem, found: list[Suggestion]) -> list[Suggestion]:
    """What the sets were matched on has no odds ratio."""
    if not found or found[0].analysis != "conditional_logistic":
        return found
    (name,) = found[0].options["strata"]
    sets = Repeats.of(problem.survey, name)
    terms = names(each for each in problem.predictors if each.name != name and sets and sets.values_each(each.name) > 1)
    return [replace(found[0], options={**found[0].options, "terms": terms or found[0].options["terms"]}), *found[1:]]


def amended(answers: Options, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    if isinstance(answers, CompareAnswers):
        return _with_curves(answers, survey, found)
    if isinstance(answers, TargetAnswers):
        return _pooling(answers.column, survey) + found
    if not isinstance(answers, DescribeAnswers):
        return found
    reason = "One table of all these columns, each summed up as suits it, as the first table of a paper has them."
    table = Suggestion("table_one", "Table 1", reason, {"columns": answers.columns, "group": answers.by})
    is_plain = all(survey[name].use in (*AMOUNTS, *GROUPS) for name in answers.columns) and len(answers.columns) > 1
    is_mixed = len({survey[name].use in GROUPS for name in answers.columns}) > 1
    if is_plain:
        found.insert(0 if answers.by and is_mixed else 1, table)
    return found + _pooling(answers.columns[0], survey)


def _pooling(name: str | None, survey: Survey) -> list[Suggestion]:
    """For estimates that have their standard errors beside them."""
    errors = [each for each in survey.having(*AMOUNTS) if each.smallest > 0 and _names_an_error(each.name)]
    if not (name and errors) or name in names(errors) or survey[name].use not in AMOUNTS:
        return []
    reason = f"{named(errors[:1])} seems to give each row's standard error, so precise rows should count for more."
    return [Suggestion("meta_analysis", "Pool the studies", reason, {"estimate": name, "se": errors[0].name})]


def _names_an_error(name: str) -> bool:
    said = set(words_in(name))
    return bool(said & {"se", "sei", "stderr"}) or ("error" in said and bool(said & {"standard", "std"}))


def _with_curves(answers: CompareAnswers, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    """Curves come before a Cox model of one grouping, and after one that allows for more."""
    groups = answers.groups
    timed = [each for each in found if each.analysis == "cox" and not each.options.keys() & {"start", "clusters"}]
    if not timed or survey[groups[0]].distinct > _MOST_CURVES:
        return found
    curves = [
        Suggestion(
            "kaplan_meier",
            each.title if len(timed) > 1 else "Compare the survival curves",
            f"{each.reason} Each group of {words.quoted(groups[0])} gets a curve.",
            {name: each.options[name] for name in ("time", "status", "event")} | {"group": groups[0]},
        )
        for each in timed
    ]
    return curves + found[:1] if len(groups) == 1 and not answers.allow_for else found + curves[:1]


class AgreeAnswers(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...],
        ColumnsField("Tests or raters", "A column for each test, method or rater.", NUMBERS + CATEGORIES),
    ] = ()
    truth: Annotated[
        str | None,
        GroupColumnField("True state (if known)", "Who truly has the condition, and who does not.", fewest=0),
    ] = None


def _guess_agree(survey: Survey) -> AgreeAnswers:
    """Columns that are named alike, or that have the same categories; or else measurements and a yes or no."""
    alike: dict[tuple[object, ...], list[str]] = {}
    for each in survey.having(*AMOUNTS, *GROUPS, but=survey.design_columns):
        stem = [word.strip("0123456789") for word in words_in(each.name)][:1]
        alike.setdefault((each.is_number, *stem), []).append(each.name)
        if each.distinct > 2 and each.column.levels:
            alike.setdefault(each.column.levels, []).append(each.name)
    if len(largest := max(alike.values(), key=len, default=[])) > 1:
        return AgreeAnswers(columns=tuple(largest[:_MOST_GUESSED]))
    truth = likely_outcome(survey, Use.YES_NO)
    return AgreeAnswers(columns=names(survey.having(*AMOUNTS))[: _MOST_GUESSED if truth else 2], truth=truth)


def _agree(answers: AgreeAnswers, survey: Survey) -> list[Suggestion]:
    picked, options = usable(survey, *answers.columns), {"columns": answers.columns}
    if answers.truth:
        if (truth := usable(survey, answers.truth)[0]).distinct > 2:
            raise UserError(
                f"{named([truth])} has over two values. If it is one more rating, move it to “Tests or raters”."
            )
        reason = f"{named([truth])} says who has the condition, so each test's hits and false alarms can be counted."
        return [Suggestion("roc", "Judge the tests against the truth", reason, {**options, "outcome": truth.name})]
    if len(picked) < 2:
        raise Incomplete("Put a second column in “Tests or raters”, or one in “True state”.")
    if len({each.is_number for each in picked}) > 1:
        raise UserError("Numbers and categories cannot agree. Keep one kind, or move the truth to “True state”.")
    reason = "The ratings are categories, so this counts how often they match, beyond what chance would give."
    by_kappa = Suggestion(
        "agreement", "How often they match (kappa)", reason, {**options, "codes": picked[0].is_number}
    )
    if not picked[0].is_number:
        return [by_kappa]
    reason = "The ratings are numbers, so this sets the gaps between them against the differences between rows."
    by_size = Suggestion("agreement", "How far apart they are", reason, options)
    if not all(each.countable and each.distinct <= _MOST_CODES for each in picked):
        return [by_size]
    return [by_kappa, by_size] if all(each.use in GROUPS for each in picked) else [by_size, by_kappa]


QUESTIONS = (
    Question(
        key="agree",
        text="How well do tests or raters agree?",
        example="With each other, or with the true state",
        picture="checks",
        keywords="diagnostic accuracy, gold standard, two methods, observers, judges, repeatability",
        answers=AgreeAnswers,
        guess=_guess_agree,
        rules=_agree,
    ),
)
