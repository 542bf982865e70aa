"""Whether the same people or things change: before and after, or over repeated measurements."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from core import words
from core.data.headings import words_in
from core.errors import UserError
from core.guide.comparing import as_groups, with_means
from core.guide.layouts import Repeats, likely_subject
from core.guide.models import Problem, likely_outcome, likely_total, models_for
from core.guide.profiles import (
    AMOUNTS,
    GROUPS,
    Profile,
    Survey,
    Use,
    first_name,
    hinted,
    names,
)
from core.guide.question import Question, Suggestion, codes_among, named, usable
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, PREDICTORS, ChoiceField, ColumnField, ColumnsField
from core.options.level_fields import GroupColumnField

_LAYOUTS = {"rows": "Each time has its own row", "columns": "Each time has its own column"}
_MEASURED = (*NUMBERS, *CATEGORIES)
_MOST_TRIED = 20
_ALGEBRA = frozenset({"x", "y", "v", "q", "var", "item", "column"})


def _long(answers: Any) -> bool:
    return answers.layout == "rows"


class ChangeAnswers(Options, frozen=True, kw_only=True):
    layout: Annotated[str, ChoiceField("In your table", "How the measurements are laid out.", _LAYOUTS)] = "rows"
    times: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Measurements, earliest first",
            "The columns that hold the same measurement at different times, such as before and after.",
            _MEASURED,
            fewest=2,
            applies=lambda answers: not _long(answers),
        ),
    ] = ()
    outcome: Annotated[
        str | None, ColumnField("What was measured", "The result that may change.", _MEASURED, applies=_long)
    ] = None
    when: Annotated[
        str | None,
        ColumnField("When", "The day, visit or condition of each measurement.", PREDICTORS, applies=_long),
    ] = None
    subject: Annotated[
        str | None,
        ColumnField("On whom", "The column that says which person, animal or thing was measured.", applies=_long),
    ] = None
    group: Annotated[
        str | None,
        GroupColumnField("In groups (if any)", "To see whether the change differs between groups.", fewest=0),
    ] = None
    allow_for: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Allowing for (if any)",
            "Other columns in which the groups may differ, such as the clinic.",
            _MEASURED,
            fewest=0,
            applies=lambda answers: bool(answers.group),
        ),
    ] = ()

    @property
    def allowed_for(self) -> tuple[str, ...]:
        return self.allow_for if self.group else ()


def columns_over_time(survey: Survey) -> list[Profile]:
    """Such as before and after, or week 1, week 2 and week 3."""
    found = survey.having(*AMOUNTS, *GROUPS)
    for before in hinted(found, "before"):
        later = [each for each in hinted(found, "after") if each is not before]
        own = set(words_in(before.name))
        if later:
            return [before, max(later, key=lambda each: len(own & set(words_in(each.name))))]
    numbered = defaultdict(list)
    for each in found:
        said = words_in(each.name)
        if any(word.isdigit() for word in said):
            numbered[tuple(word for word in said if not word.isdigit())].append(each)
    # x1 and x2 are different things, but score1 and score2 are probably one.
    runs = [run for stem, run in numbered.items() if 1 < len(run) <= _MOST_TRIED and not _ALGEBRA.issuperset(stem)]
    runs = [run for run in runs if not run[0].column.levels or set(run[0].column.levels) & set(run[-1].column.levels)]
    if timed := next((run for run in runs if run[0].hints & {"time", "occasion"}), None):
        return [each for each in hinted(found, "before") if each.use in AMOUNTS and each not in timed][:1] + timed
    return next(filter(_counts_from_one, runs), [])


def _counts_from_one(run: Sequence[Profile]) -> bool:
    return any(word.lstrip("0") in ("", "1") for word in words_in(run[0].name))


def _guess(survey: Survey) -> ChangeAnswers:
    times = columns_over_time(survey)
    subject = likely_subject(survey)
    repeats = Repeats.of(survey, subject)
    # With before and after side by side, rows that share a school or a clinic are still different people.
    one_row_each = any(not each.repeats for each in hinted(survey.having(Use.LABEL), "subject"))
    order = survey.role_for(subject, "order")
    timed = order or hinted(survey.having(*AMOUNTS, *GROUPS, Use.DATE, but=names(times)), "time")
    if not repeats or (times and (one_row_each or not timed)):
        group = first_name(hinted(survey.having(*GROUPS, but=names(times)), "group")) if times else None
        return ChangeAnswers(layout="columns", times=names(times), group=group)
    taken = [name for role in (*survey.with_role("status"), order) if role for name in role.columns]
    found = survey.having(*AMOUNTS, *GROUPS, but=taken)[:_MOST_TRIED]
    # What never changes within a subject cannot be what changed.
    rest = survey.among(each.name for each in found if repeats.values_each(each.name) > 1)
    outcome = survey.outcome or likely_outcome(rest, *AMOUNTS) or likely_outcome(rest, *GROUPS)
    others = survey.having(*AMOUNTS, *GROUPS, Use.DATE, but=[outcome, subject])[:_MOST_TRIED]
    varying = [each for each in others if repeats.values_each(each.name) > 1]
    ordering = [each for each in varying if order and each.name == order.column]
    when = first_name(ordering + hinted(varying, "time") + [each for each in varying if each.could_group] + varying)
    group = first_name(each for each in hinted(others, "group") if each.use in GROUPS and each not in varying)
    return ChangeAnswers(outcome=outcome, when=when, subject=subject, group=group)


def _change(answers: ChangeAnswers, survey: Survey) -> list[Suggestion]:
    groups = [as_groups(each) for each in usable(survey, *filter(None, [answers.group]))]
    found = _in_rows(answers, survey, groups) if _long(answers) else _in_columns(answers, survey, groups)
    if not (others := usable(survey, *answers.allowed_for)):
        return found
    if not (models := [each for each in found if "terms" in each.options]):
        raise UserError("A switch between categories cannot allow for other columns. Empty “Allowing for”.")
    return [
        replace(
            each,
            options={**each.options, "terms": [*each.options["terms"], *names(others)]},
            reason=f"{each.reason} It allows for {named(others)}.",
            codes=(*each.codes, *codes_among(others)),
        )
        for each in models
    ]


def _in_rows(answers: ChangeAnswers, survey: Survey, groups: Sequence[Profile]) -> list[Suggestion]:
    outcome, when = usable(survey, answers.outcome or "", answers.when or "")
    if any(outcome.name in role.columns for role in survey.with_role("status")):
        raise UserError(f"{named([outcome])} is part of a time until an event. Ask “What explains an outcome?”.")
    repeats = Repeats.of(survey, answers.subject)
    if not repeats or repeats.values_each(when.name) == 1:
        raise UserError(
            f"No {words.quoted(answers.subject or '')} was measured at more than one {named([when])}. "
            "If the rows are of different people, ask “Do groups differ?”."
        )

    def models(time: Profile) -> list[Suggestion]:
        found = models_for(Problem(survey, outcome, [time, *groups], repeats, likely_total(survey, outcome.name)))
        if groups:
            terms = [time.name, groups[0].name, [time.name, groups[0].name]]
            also = f" It also tells whether the change differs by {named(groups)}."
            return [
                replace(each, options={**each.options, "terms": terms}, reason=each.reason + also) for each in found
            ]
        return [with_means(each, [time]) for each in found] if time.use in GROUPS else found

    if when.use is Use.DATE or not when.could_group:
        return models(when)
    apart = models(as_groups(when))
    if when.use in GROUPS or when.distinct == 2:
        return [replace(apart[0], title=f"Compare each {named([repeats.subject])} with itself"), *apart[1:]]
    reason = f"For a change that is not steady: it gives an average for each {named([when])}, and compares them."
    return [*models(when), replace(apart[-1], title="Compare the times one by one", reason=reason)]


def _in_columns(answers: ChangeAnswers, survey: Survey, groups: Sequence[Profile]) -> list[Suggestion]:
    times = usable(survey, *answers.times)
    first, last = times[0], times[-1]
    pair = f"{named([first, last])} are from the same people or things"
    if all(each.use in GROUPS for each in times):
        reason = f"{pair}, and hold categories, so what counts is how many switched each way."
        options = {"rows": first.name, "columns": last.name, "paired": True}
        return [_for_each(Suggestion("crosstab", "See who switched", reason, options), groups)]
    if not all(each.is_number for each in times):
        raise UserError(f"{named(times)} mix numbers and categories. Choose columns that measure the same thing.")
    title = "The average change" + (" from first to last" if len(times) > 2 else "")
    reason = f"{pair}, so each row is compared with itself."
    paired = Suggestion("t_test", title, reason, {"outcome": last.name, "paired_with": first.name})
    every = _stacked(survey, times, groups) if len(times) > 2 else []
    if not groups:
        return [*every, paired]
    reason = f"{pair}. This compares {named([last])} between the groups, for rows that started at the same level."
    adjusted = {"outcome": last.name, "terms": [groups[0].name, first.name]}
    title = "Which group changed more" + " from first to last" * bool(every)
    return [*every, Suggestion("anova", title, reason, adjusted, codes_among(groups)), _for_each(paired, groups)]


def _for_each(suggestion: Suggestion, groups: Sequence[Profile]) -> Suggestion:
    if not groups:
        return suggestion
    options = {**suggestion.options, "for_each": names(groups)}
    return replace(suggestion, title=f"{suggestion.title}, in each group", options=options, codes=codes_among(groups))


def _stacked(survey: Survey, times: Sequence[Profile], groups: Sequence[Profile]) -> list[Suggestion]:
    subject = first_name(each for each in survey.having(Use.LABEL, but=names(times)) if not each.repeats)
    when, value, number = (words.unused_name(name, survey.data.names) for name in ("time", "value", "subject"))
    numbering = [] if subject else [{"step": "row_number", "name": number}]
    subject = subject or number
    terms = [when, groups[0].name, [when, groups[0].name]] if groups else [when]
    return [
        Suggestion(
            "mixed",
            f"Compare all {len(times)} times",
            f"{named(times)} are stacked, and each {words.quoted(subject)} gets a level of its own.",
            {"outcome": value, "terms": terms, "random": [{"group": subject}], "means": [when, *names(groups)]},
            codes_among(groups),
            (*numbering, {"step": "to_long", "columns": names(times), "names_to": when, "values_to": value}),
        )
    ]


CHANGE = Question(
    key="change",
    text="Do the same people or things change?",
    example="Before and after, or measured repeatedly",
    picture="arrows-clockwise",
    keywords="before and after, pre post, paired, repeated measures, longitudinal, follow up, over time, improve",
    answers=ChangeAnswers,
    guess=_guess,
    rules=_change,
)
