"""Matched sets, survival curves, Table 1, diagnostic tests and agreement."""

from dataclasses import replace

from core.guide.layouts import Repeats
from core.guide.models import Problem
from core.guide.profiles import names
from core.guide.question import Suggestion


def models(problem: Problem, found: list[Suggestion]) -> list[Suggestion]:
    """What the sets were matched on has no odds ratio."""
    if not found or found[0].analysis != "conditional_logistic":
        return found
    (name,) = found[0].options["strata"]
    sets = Repeats.of(problem.survey, name)
    terms = names(each for each in problem.predictors if each.name != name and sets and sets.values_each(each.name) > 1)
    return [replace(found[0], options={**found[0].options, "terms": terms or found[0].options["terms"]}), *found[1:]]
