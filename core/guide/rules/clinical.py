"""Matched sets, survival curves, Table 1, diagnostic tests and agreement."""

from dataclasses import replace

from core import words
from core.guide.comparing import CompareAnswers
from core.guide.layouts import Repeats
from core.guide.models import Problem
from core.guide.profiles import Survey, names
from core.guide.question import Suggestion
from core.options.base import Options

_MOST_CURVES = 20


def models(problem: Problem, found: list[Suggestion]) -> list[Suggestion]:
    """What the sets were matched on has no odds ratio."""
    if not found or found[0].analysis != "conditional_logistic":
        return found
    (name,) = found[0].options["strata"]
    sets = Repeats.of(problem.survey, name)
    terms = names(each for each in problem.predictors if each.name != name and sets and sets.values_each(each.name) > 1)
    return [replace(found[0], options={**found[0].options, "terms": terms or found[0].options["terms"]}), *found[1:]]


def amended(answers: Options, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    return _with_curves(answers, survey, found) if isinstance(answers, CompareAnswers) else found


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
