"""Scales, factors, and many ratings at a glance."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from core import words
from core.guide.profiles import AMOUNTS, Profile, Survey, Use, names
from core.guide.question import Question, Suggestion, named, usable
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnsField

_MOST_POINTS, _COARSE, _SHORT_SCALE, _MOST_SCALES, _MOST_GUESSED = 11, 4, 8, 3, 150
_NUMBERED = re.compile(r"(.*?)[\W_]*\d+[a-z]?", re.IGNORECASE)
_NUMBERED_FIRST = re.compile(r"([a-z]{1,4})[_ ]?\d+[a-z]?[.:)]? .+", re.IGNORECASE)


class ItemAnswers(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...],
        ColumnsField("Items", "The questions, ratings or tests, one in each column.", NUMBERS, fewest=2),
    ] = ()


def _is_rating(each: Profile) -> bool:
    # The words of a question say nothing of its column's use.
    is_other = each.hints & {"group", "time", "identifier"} and not _NUMBERED_FIRST.fullmatch(each.name)
    numbered = each.countable and each.distinct <= _MOST_POINTS and not is_other
    return each.use is not Use.CONSTANT and (each.column.ordered or numbered)


def _families(items: Sequence[Profile]) -> dict[str, list[Profile]]:
    """Three or more whose names differ only by a number at the end, or start alike, as “Q1 …” and “Q2 …” do."""
    found = defaultdict(list)
    for each in items:
        if match := _NUMBERED_FIRST.fullmatch(each.name) or _NUMBERED.fullmatch(each.name):
            found[match[1]].append(each)
    return {stem: own for stem, own in found.items() if len(own) > 2}


def _on_one_scale(profiles: Sequence[Profile]) -> list[Profile]:
    """The largest set of ratings that have the same highest point."""
    tops = {
        each: each.column.levels[-1] if each.column.levels else np.nanmax(each.column.values)
        for each in filter(_is_rating, profiles)
    }
    usual = [top for top, _ in Counter(tops.values()).most_common(1)]
    return [each for each, top in tops.items() if top in usual]


def _guess(survey: Survey) -> ItemAnswers:
    offered = survey.having(*AMOUNTS, Use.YES_NO, Use.CATEGORY, but=survey.design_columns)
    offered = [each for each in offered if each.is_number or each.column.ordered]
    families = _families(list(filter(_is_rating, offered))) or _families(offered)
    items = [each for own in families.values() for each in own]
    if len(ratings := _on_one_scale(offered)) > max(1.5 * len(items), 2):
        items = ratings
    return ItemAnswers(columns=names(items or survey.having(*AMOUNTS))[:_MOST_GUESSED])


def _scale(items: Sequence[Profile], title: str) -> Suggestion:
    reason = f"This says how reliably {named(items)} measure one thing, and finds any that run the other way."
    return Suggestion("reliability", title, reason, {"columns": names(items)})


def _glance(items: Sequence[Profile], by: str | None = None) -> list[Suggestion]:
    reason = f"{named(items)} are ratings on one scale, so one chart can show all their answers."
    options = {"column": items[0].name, "more_columns": names(items[1:]), "by": by}
    return [Suggestion("frequencies", "See the answers at a glance", reason, options)]


def _factors(items: Sequence[Profile]) -> Suggestion:
    coarse = all(each.distinct <= _COARSE for each in items)
    reason = f"The {words.whole(len(items))} items may measure several things, so this finds which go together."
    options = {"columns": names(items), **({"correlation": "polychoric"} if coarse else {})}
    return Suggestion("factor_analysis", "Find the scales among them", reason, options)


def _rules(answers: ItemAnswers, survey: Survey) -> list[Suggestion]:
    items = usable(survey, *answers.columns)
    families, one = _families(items), _scale(items, "Check them as one scale")
    explore = [_factors(items)] * (2 < len(items) < survey.rows)
    found = [one, *explore] if len(items) <= _SHORT_SCALE and len(families) < 2 else [*explore, one]
    if len(families) > 1:
        planned = {stem or "Factor": names(own) for stem, own in families.items()}
        reason = (
            f"The names suggest {len(families)} scales. If that was the plan, this tests whether the answers agree."
        )
        found[-1:] = [Suggestion("cfa", "Test the planned scales", reason, {"factors": planned})] * bool(explore)
        found += [_scale(own, f"Check {named(own[:1])} and its like") for own in families.values()][:_MOST_SCALES]
    return found + (_glance(items) if len(_on_one_scale(items)) == len(items) and items[0].distinct > 2 else [])


def amended(answers: Options, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    """Many ratings are best described in one chart, and what goes together among them may be scales."""
    kinds = {each.analysis for each in found}
    if isinstance(answers, ItemAnswers) or not kinds & {"describe", "frequencies", "correlation"}:
        return found
    picked = [survey[name] for name in getattr(answers, "columns", ())]
    ratings = [each for each in _on_one_scale(picked) if each.distinct > 2]
    if len(ratings) < 4 or 2 * len(ratings) < len(picked):
        return found
    if "correlation" in kinds:
        return found + [_factors(ratings)] * (len(ratings) < survey.rows)
    return _glance(ratings, getattr(answers, "by", None)) + found


QUESTIONS = (
    Question(
        key="scale",
        text="Do these items form a scale?",
        example="Questionnaires: reliability, factors and scores",
        picture="clipboard-text",
        keywords="questionnaire, survey items, Likert, psychometrics, validate",
        answers=ItemAnswers,
        guess=_guess,
        rules=_rules,
    ),
)
