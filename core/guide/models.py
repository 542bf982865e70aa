"""Which regression suits an outcome. Several questions end here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core import words
from core.analysis import analysis_named
from core.errors import UserError
from core.guide.layouts import Repeats, likely_subject, never_exceeds, tally_column
from core.guide.profiles import AMOUNTS, GROUPS, MOST_GROUPS, Profile, Survey, Use, first_name, hinted, names
from core.guide.question import Suggestion, codes_among, named
from core.guide.rules import all_named

# An ordinary fit wants this many rows for each coefficient, once there are many of them.
_ROWS_EACH, _MANY = 5, 10
# Whole numbers that never come down to this are as well treated as measurements.
_SMALL_COUNT = 2


@dataclass(frozen=True)
class Problem:
    survey: Survey
    outcome: Profile
    predictors: Sequence[Profile]
    repeats: Repeats | None = None
    out_of: str | None = None
    # The predictor that the question is about, if it is about one.
    of_interest: str | None = None

    @property
    def name(self) -> str:
        return words.quoted(self.outcome.name)

    @property
    def is_crowded(self) -> bool:
        size = sum(1 if each.use in (*AMOUNTS, Use.DATE) else each.distinct - 1 for each in self.predictors)
        return size >= self.outcome.filled - 1 or (size >= _MANY and self.outcome.filled < _ROWS_EACH * size)

    def suggestion(self, analysis: str, title: str, reason: str, **options: Any) -> Suggestion:
        is_coded = analysis == "multinomial" or (self.outcome.use is Use.YES_NO and self.outcome.smallest > 0)
        codes = codes_among([*self.predictors, *[self.outcome] * is_coded])
        filled = {"outcome": self.outcome.name, "terms": names(self.predictors), **options}
        if self.of_interest and len(self.predictors) > 1 and hasattr(analysis_named(analysis).options(), "of_interest"):
            filled["of_interest"] = self.of_interest
        return Suggestion(analysis, title, reason, filled, codes)


def likely_outcome(survey: Survey, *uses: Use) -> str | None:
    """One named as an outcome, or else one at either end of the table, where outcomes are usually put."""
    found = survey.having(*uses, but=survey.design_columns) or survey.having(*uses)
    told = [survey.outcome, *(role.of for role in (*survey.with_role("status"), *survey.roles) if role.role != "order")]
    if known := [name for name in told if name in names(found)]:
        return known[0]
    ordering = [role.column for role in survey.with_role("order")]
    found = [each for each in found if each.name not in ordering] or found
    if repeats := Repeats.of(survey, likely_subject(survey)):
        # What never changes within a subject was more likely known beforehand.
        found = [each for each in found[: 2 * _MANY] if repeats.values_each(each.name) > 1] or found
    found = [each for each in found if not each.hints & {"group", "trials", "exposure"}] or found
    counted = [each for each in found[:_MANY] if "count" in each.hints]
    found = [each for each in found if each.use is not Use.CATEGORY or each.distinct <= MOST_GROUPS] or found
    chosen = hinted(found, "outcome") + hinted(found, "occasion")[::-1] + counted
    if chosen or not found:
        return first_name(chosen)
    amounts = [each for each in found if each.use in AMOUNTS and not (each.could_group and "time" in each.hints)]
    # A number with few values, each repeated, was more likely set than observed.
    observed = [each for each in amounts if not each.could_group] or amounts
    if len(observed) == 1:
        return observed[0].name
    if len(found) - 1 == len(amounts) > _MANY and found[-1].use in GROUPS:
        return found[-1].name
    leads = found[0] is survey.having(*GROUPS, *AMOUNTS)[0] and "time" not in found[0].hints
    return found[0].name if leads else (amounts or found)[-1].name


def likely_total(survey: Survey, outcome: str | None) -> str | None:
    role = survey.role_for(outcome, "trials", "failures", "exposure")
    return role.column if role and outcome else None


def models_for(problem: Problem) -> list[Suggestion]:
    found = _usual_models(problem)
    for amended in all_named("models"):
        found = amended(problem, found)
    return found


def _usual_models(problem: Problem) -> list[Suggestion]:
    outcome = problem.outcome
    if outcome.use in (Use.SUBJECT, Use.DATE) or (outcome.use is Use.CATEGORY and outcome.distinct > MOST_GROUPS):
        raise UserError(f"{problem.name} says who, where or when rather than what happened. Choose another outcome.")
    if timed := _survival(problem):
        found = timed
    elif matched := _matched(problem):
        return matched
    elif problem.out_of:
        found = _out_of(problem, problem.out_of)
    elif outcome.use in GROUPS:
        found = _choices(problem)
    elif problem.repeats and outcome.use is not Use.COUNT and problem.repeats.values_each(outcome.name) > 1:
        found = mixed_models(problem, problem.repeats)
        return [*found, *(_as_count(problem, found[-1]),) * _could_count(outcome)]
    else:
        found = _amount(problem) + _rating(problem)
    if problem.is_crowded and not (problem.out_of or timed) and len(problem.predictors) > 1:
        found = [*shrunk(problem)[:1], *(found if len(problem.predictors) < outcome.filled / 2 else [])]
    return _allowing_for(problem, problem.repeats, found) if problem.repeats else found


def _allowing_for(problem: Problem, repeats: Repeats, found: list[Suggestion]) -> list[Suggestion]:
    """Each with errors that allow for the repeated rows. One that cannot is dropped, unless no other is left."""
    allowed = [
        replace(
            each,
            options={**each.options, "clusters": repeats.subject.name},
            reason=f"{each.reason} {words.capitalised(repeats.told)}, which the intervals allow for.",
        )
        for each in found
        if hasattr(analysis_named(each.analysis).options(), "clusters")
    ]
    if problem.outcome.use is Use.COUNT and not problem.out_of:
        reason = f"For when {problem.name} is not a count, or is far from zero."
        allowed.append(replace(mixed_models(problem, repeats)[0], title="Treat it as a measurement", reason=reason))
    return allowed or found


def _matched(problem: Problem) -> list[Suggestion]:
    if not (role := problem.survey.role_for(problem.outcome.name, "matched_set")):
        return []
    reason = f"Each {words.quoted(role.column)} is a case with its controls, so rows are compared only within it."
    return [problem.suggestion("conditional_logistic", "What sets cases apart", reason, strata=[role.column])]


def _choices(problem: Problem) -> list[Suggestion]:
    tally = tally_column(problem.survey)
    weights = {"weights": tally} if tally and tally not in names(problem.predictors) else {}
    counted = f" Each row stands for as many cases as {words.quoted(tally)} says." if tally and weights else ""
    if problem.outcome.distinct == 2:
        reason = f"{problem.name} has just two values, so what can be explained is the chance of one of them."
        return [problem.suggestion("logistic", "What raises or lowers the chance", reason + counted, **weights)]
    reason = f"{problem.name} is one of {problem.outcome.distinct} categories, so each gets a chance of its own."
    unordered = problem.suggestion("multinomial", "What makes each category likelier", reason + counted, **weights)
    is_ordered = problem.outcome.column.has_given_order and not problem.outcome.is_number
    reason = f"For when the levels of {problem.name} run from low to high: it gives one odds ratio for a higher level."
    ordered = problem.suggestion("ordinal", "What makes a higher level likelier", reason + counted, **weights)
    return [ordered, unordered] if is_ordered else [unordered, ordered]


def _rating(problem: Problem) -> list[Suggestion]:
    """For a number that may be the points of a scale."""
    outcome = problem.outcome
    if outcome.use is Use.COUNT or not (outcome.countable and outcome.could_group):
        return []
    reason = f"For when {problem.name} is a rating or a grade, whose steps need not be equal."
    return [problem.suggestion("ordinal", "Treat it as ordered answers", reason)]


def _survival(problem: Problem) -> list[Suggestion]:
    """For a time and its status, whichever of the two was given as the outcome."""
    role = next((role for role in problem.survey.with_role("status") if problem.outcome.name in role.columns), None)
    if not role or not role.of:
        return []
    terms = [each for each in problem.predictors if each.name not in role.columns]
    reason = (
        f"{words.quoted(role.of)} is a length of follow-up, and {words.quoted(role.column)} says whether it ended in "
        "the event. A row that has not had the event yet tells only that it lasts longer."
    )
    options: dict[str, Any] = {"time": role.of, "status": role.column, "event": role.event, "terms": names(terms)}
    # Several rows of one person are spells of follow-up, if each starts where the last one stopped.
    if problem.repeats and (order := problem.survey.role_for(problem.repeats.subject.name, "order")):
        data = problem.survey.data
        if data[order.column].is_measured and np.all(data[order.column].values < data[role.of].values):
            options |= {"start": order.column, "terms": [name for name in names(terms) if name != order.column]}
    options |= {"of_interest": problem.of_interest} if problem.of_interest and len(terms) > 1 else {}
    found = Suggestion("cox", "What brings the event sooner", reason, options, codes_among(terms))
    if role.event or problem.survey[role.column].distinct <= 2:
        return [found]
    # The cells do not say which is the event. The commonest value, or 0, is most often that of the censored rows.
    status = problem.survey[role.column].column
    values, firsts, sizes = np.unique(status.values[~status.blank], return_index=True, return_counts=True)
    ranked = np.lexsort((-sizes, (values != 0) | (not status.is_measured)))
    events = [status.cell(int(np.flatnonzero(~status.blank)[firsts[place]])) for place in np.roll(ranked, -1)]
    return [
        replace(found, title=f"The event is {role.column} = {event}", options={**options, "event": event})
        for event in events[:MOST_GROUPS]
    ]


def _out_of(problem: Problem, total: str) -> list[Suggestion]:
    if not problem.outcome.countable:
        raise UserError(f"Only a count can be out of something, and {problem.name} is not one. Empty “Out of”.")
    whole = words.quoted(total)
    role = problem.survey.role_for(problem.outcome.name, "trials", "failures", "exposure")
    kind = role.role if role and role.column == total else "trials"
    if kind == "failures":
        reason = f"{problem.name} and {whole} count those with and without the outcome, so each row gives a share."
        return [problem.suggestion("logistic", "What raises or lowers the share", reason, failures=total)]
    reason = f"{problem.name} counts events, and rows with more {whole} have more room for them."
    # A row with no room for events says nothing of their rate.
    has_zeros = np.any(problem.survey.data[total].values == 0)
    room = {"filter": [{"column": total, "test": "above", "values": [0]}]} if has_zeros else {}
    rate = problem.suggestion("count_regression", "What raises or lowers the rate", reason, exposure=total, **room)
    if not never_exceeds(problem.survey, problem.outcome.name, total):
        return [rate]
    reason = f"{problem.name} counts how many out of {whole}, so each row gives a share between 0 and 100%."
    share = problem.suggestion("logistic", "What raises or lowers the share", reason, trials=total)
    return [rate, share] if kind == "exposure" else [share, rate]


def _amount(problem: Problem) -> list[Suggestion]:
    outcome, several = problem.outcome, len(problem.predictors) > 1
    how = "with the others held the same" if several else "on average"
    line = problem.suggestion(
        "linear",
        "How much it changes with each column" if several else "How much it changes",
        f"{problem.name} is a number, so this says how far it moves with {named(problem.predictors)}, {how}.",
    )
    if outcome.use is not Use.COUNT and not _could_count(outcome):
        return [line]
    if outcome.use is Use.COUNT:
        reason = f"{problem.name} looks like a count: whole numbers that cannot go below zero."
        plain = replace(line, title="Treat it as a measurement", reason=f"For when {problem.name} is not a count.")
        return [problem.suggestion("count_regression", "What raises or lowers the count", reason), plain]
    return [line, _as_count(problem, problem.suggestion("count_regression", "", ""))]


def _could_count(outcome: Profile) -> bool:
    return outcome.countable and outcome.smallest <= _SMALL_COUNT


def _as_count(problem: Problem, model: Suggestion) -> Suggestion:
    reason = f"For when {problem.name} counts how many times something happened."
    family = {"family": "negative_binomial"} if model.analysis == "mixed" else {}
    return replace(model, title="Treat it as a count", reason=reason, options={**model.options, **family})


def mixed_models(problem: Problem, repeats: Repeats) -> list[Suggestion]:
    subject = repeats.subject.name
    who = words.quoted(subject)
    reason = f"{words.capitalised(repeats.told)}, and those are more alike than rows picked at random."
    varying = [each for each in problem.predictors[:_MANY] if repeats.values_each(each.name) >= 1.5]
    wider = [
        {"group": role.column}
        for role in problem.survey.with_role("unit")
        if role.column not in (subject, *names(problem.predictors))
    ]
    wider *= subject == likely_subject(problem.survey)
    if outer := repeats.numbered_within:
        reason = f"{who} starts again in each {words.quoted(outer)}, so it takes both to tell whose rows are alike."
        nested = [{"group": [outer, subject]}, *wider]
        return [problem.suggestion("mixed", f"Allow for each {who}", reason, random=nested)]
    level = problem.suggestion(
        "mixed", f"Allow for each {who}", f"{reason} Each gets a level of its own.", random=[{"group": subject}, *wider]
    )
    whole_plots = [each for each in varying if each.use in GROUPS and repeats.comes_in_runs(each.name)]
    order = problem.survey.role_for(subject, "order")
    timed = [each for each in varying if order and each.name == order.column] or hinted(varying, "time")
    # Dates or visits within a whole plot are its subplots, so the plot is what must not be missed.
    if not timed or timed[0].use in GROUPS:
        timed = varying if len(varying) == 1 else whole_plots or timed
    if not (timed and repeats.has_own_slope(timed[0])):
        return [level]
    if timed[0].use in GROUPS:
        what, title = "differences", f"The average differences, which may vary by {who}"
        own = f"Each gets its own level and its own differences by {named(timed[:1])}."
    else:
        what, title = "change", f"The average change, with each {who} on its own line"
        own = f"Each gets its own starting level and its own change with {named(timed[:1])}."
    random: list[dict[str, Any]] = [{"group": subject, "slopes": [timed[0].name]}]
    # Slopes for several levels need a correlation for each pair, which few subjects cannot support. This needs one SD.
    if timed[0].use is Use.CATEGORY:
        random = [{"group": subject}, {"group": [subject, timed[0].name]}]
    slope = problem.suggestion("mixed", title, f"{reason} {own}", random=[*random, *wider])
    simpler = f"Simpler, but it assumes the same {what} for every {who}, and is too sure of itself if that is wrong."
    return [slope, replace(level, title=f"The same {what} for every {who}", reason=simpler)]


def shrunk(problem: Problem) -> list[Suggestion]:
    """Models that can take more columns than rows."""
    outcome, many = problem.outcome, words.count(len(problem.predictors), "column")
    if outcome.use is Use.CATEGORY:
        numbers = names(each for each in problem.predictors if each.use in AMOUNTS)
        if len(numbers) < 2:
            return []
        reason = f"This ranks {many} by how well each tells the categories of {problem.name} apart."
        ranked = {"method": "association", "outcome": outcome.name, "columns": numbers}
        title = "Which columns tell the categories apart"
        return [Suggestion("select_features", title, reason, ranked, codes_among([outcome]))]
    reason = (
        f"With {many} and {words.count(outcome.filled, 'row')}, some will fit by luck. This keeps only those that "
        f"help to predict {problem.name} in rows that were held back."
    )
    options: dict[str, Any] = {"keep_together": problem.repeats.subject.name} if problem.repeats else {}
    options |= {"family": "binomial"} if outcome.use is Use.YES_NO else {}
    blend = "For when many columns each help a little, or overlap: it keeps them all, with their effects shrunk."
    return [
        problem.suggestion("penalized", "Keep the columns that predict", reason, **options),
        problem.suggestion("penalized", "Use a little of every column", blend, method="ridge", **options),
    ]
