"""Repeated-measures ANOVA, for subjects who were all measured on the same few occasions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from core import words
from core.data.dataset import Dataset
from core.data.headings import hints_of, words_in
from core.errors import UserError
from core.guide.change import ChangeAnswers, columns_over_time
from core.guide.comparing import CompareAnswers
from core.guide.layouts import Repeats, combinations
from core.guide.profiles import AMOUNTS, GROUPS, Profile, Survey, Use, names
from core.guide.question import Suggestion, codes_among, named
from core.steps.base import StepContext, step_from_recipe
from core.task import Task

_KEY, _FEW_LOST = "repeated_anova", 0.9


def amended(answers: Any, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    if isinstance(answers, CompareAnswers) and found:
        return _of_trial(answers, survey, found)
    if not isinstance(answers, ChangeAnswers) or not found:
        return found
    groups = [answers.group] if answers.group else []
    if answers.layout == "columns":
        measured, count = [survey[name] for name in answers.times], len(answers.times)
        options: dict[str, Any] = {"occasions": answers.times}
        leads, reason = count > 2, f"{named(measured)} are from the same people or things"
        units = survey.with_role("unit")
    else:
        when, repeats = survey[answers.when or ""], Repeats.of(survey, answers.subject)
        if not (repeats and when.could_group) or any(repeats.values_each(name) > 1 for name in groups):
            return found
        measured, count, subject = [survey[answers.outcome or ""]], when.distinct, repeats.subject
        options = {"outcome": answers.outcome, "subject": subject.name, "within": [when.name]}
        once = combinations(survey, subject.name, when.name) == subject.filled
        leads = when.use in GROUPS and count > 2 and once and measured[0].use is Use.NUMBER
        reason = f"Each {named([subject])} was measured at several {named([when])}"
        units = [role for role in survey.with_role("unit") if role.column != subject.name]
    if any(role.column not in groups for role in units):
        return found
    if all(each.use is Use.YES_NO or (each.use is Use.CONSTANT and each.filled) for each in measured):
        if groups or count < 3:
            return found
        title, reason = f"Compare all {count} times", f"{reason}, with two answers, which Cochran's Q test compares."
    elif all(each.use in AMOUNTS and each.is_number for each in measured) and (groups or count > 2):
        title = "Compare the groups' change over time" if groups else f"Compare all {count} times"
        reason += ", so each is compared with itself. Those who miss a time are kept, by a mixed model."
    else:
        return found
    others = answers.allowed_for
    if answers.layout == "rows" and repeats and any(repeats.values_each(name) > 1 for name in others):
        return found
    own = Suggestion(_KEY, title, reason, options | {"between": groups} | ({"covariates": others} if others else {}))
    # It does all that stacking the columns for a mixed model would.
    rest = [each for each in found if not each.reshape]
    if groups and answers.layout == "columns" and count > 2:
        rest.insert(0, _after_baseline(answers.times, groups[0], *others))
    elif groups and answers.layout == "rows":
        rest[:0] = _after_first_visit(survey, measured[0], subject, when, groups[0], *others)
    codes = codes_among([survey[name] for name in others])
    own, *added = (replace(each, codes=codes) for each in (own, *rest) if each not in found)
    rest = [*added, *(each for each in rest if each in found)]
    return [own, *rest] if leads else [*found, own, *added]


def _after_baseline(times: Sequence[str], group: str, *allow_for: str) -> Suggestion:
    reason = f"This compares the groups at the later times, for those who started at the same {words.quoted(times[0])}."
    options = {"occasions": times[1:], "between": [group], "covariates": (times[0], *allow_for)}
    return Suggestion(_KEY, "Compare the groups after baseline, as in a trial", reason, options)


def _after_first_visit(
    survey: Survey, outcome: Profile, subject: Profile, when: Profile, group: str, *allow_for: str
) -> list[Suggestion]:
    """With a row for each visit, the first has to become a column."""
    is_once = combinations(survey, subject.name, when.name) == subject.filled == when.filled
    if not (is_once and when.could_group and when.distinct > 2 and outcome.is_number and outcome.use in AMOUNTS):
        return []
    spread = {"step": "to_wide", "keys": [subject.name], "names_from": when.name, "values_from": [outcome.name]}
    # The step names its columns, given one row of each visit.
    rows = np.flatnonzero(survey.data.in_use & ~when.column.blank)
    rows = rows[np.unique(when.column.values[rows], return_index=True)[1]]
    few = Dataset.of(each.column.take(rows) for each in (subject, when, outcome))
    try:
        times = step_from_recipe(spread).apply(few, StepContext({}, Task())).names[1:]
    except UserError:
        return []
    if any(time in survey.data for time in times):
        return []
    found = _after_baseline(times, group, *allow_for)
    options = {**found.options, "measure": outcome.name, "factors": when.column.noun.replace(",", "")}
    return [replace(found, options=options, reshape=(spread,))]


def _of_one_visit(answers: CompareAnswers, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    """Where the outcome is one of several visits side by side. By itself it would lose those who dropped out."""
    times = columns_over_time(survey)
    later = [each.name for each in times[1:] if each.is_number]
    if answers.outcome not in later or len(later) < max(2, len(times) - 1) or "before" not in times[0].hints:
        return found
    others = [name for name in answers.allow_for if name not in names(times)]
    own = _after_baseline(names(times), answers.groups[0], *others)
    own = replace(
        own,
        reason=f"{own.reason} It keeps those who miss a visit.",
        codes=codes_among([survey[name] for name in others]),
    )
    return [own, *found] if survey[answers.outcome].filled < _FEW_LOST * times[0].filled else [*found, own]


def _of_trial(answers: CompareAnswers, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    """Counted as one more visit, a baseline would water down the effect of a treatment."""
    order, repeats = survey.role_for(answers.subject, "order"), Repeats.of(survey, answers.subject)
    if not repeats and len(answers.groups) == 1:
        return _of_one_visit(answers, survey, found)
    if not (order and order.column and repeats and answers.outcome and len(answers.groups) == 1):
        return found
    (group,), when = answers.groups, survey[order.column]
    if any(repeats.values_each(name) > 1 for name in (group, *answers.allow_for)):
        return found
    own = _after_first_visit(survey, survey[answers.outcome], repeats.subject, when, group, *answers.allow_for)
    if not own:
        return found
    first = own[0].options["covariates"][0]
    is_baseline = "before" in hints_of(when.column.changed(name=first)) or words_in(first)[-1:] == ("0",)
    return own + found if is_baseline and "arm" in survey[group].hints else found + own
