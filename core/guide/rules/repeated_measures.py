"""Repeated-measures ANOVA, for subjects who were all measured on the same few occasions."""

from typing import Any

from core.guide.change import ChangeAnswers
from core.guide.layouts import Repeats, combinations
from core.guide.profiles import AMOUNTS, GROUPS, Survey, Use
from core.guide.question import Suggestion, named

_KEY = "repeated_anova"


def amended(answers: Any, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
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
    own = Suggestion(_KEY, title, reason, options | {"between": groups})
    # It does all that stacking the columns for a mixed model would.
    rest = [each for each in found if not each.reshape]
    if groups and answers.layout == "columns" and count > 2:
        first = named(measured[:1])
        reason = f"This compares the groups at the later times, for those who started at the same {first}."
        options = {"occasions": answers.times[1:], "between": groups, "covariates": answers.times[:1]}
        rest.insert(0, Suggestion(_KEY, "Compare the groups after baseline, as in a trial", reason, options))
    return [own, *rest] if leads else [*found, own]
