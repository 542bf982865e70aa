"""Whether groups differ from each other, or a column from a target."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from core import words
from core.data.cells.level_order import CONTROL
from core.data.design_roles.asking import group_sizes
from core.errors import Incomplete, UserError
from core.guide.explaining import Subject
from core.guide.layouts import Repeats, balanced_with, combinations, go_together, is_block, likely_subject, tally_column
from core.guide.models import Problem, likely_outcome, likely_total, models_for
from core.guide.profiles import (
    AMOUNTS,
    GROUPS,
    MOST_GROUPS,
    MOST_LEVELS,
    Profile,
    Survey,
    Use,
    first_name,
    hinted,
    names,
)
from core.guide.question import Question, Suggestion, named, usable
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, PREDICTORS, ColumnField, ColumnsField, NumberField
from core.options.level_fields import GroupColumnsField, levels_offered

# A column of numbers with no more values than this may be offered as the groups.
_FEW = 4
_CROSSABLE = ("mixed", "logistic", "count_regression")


def _stacked(answers: Any) -> bool:
    return not answers.group_columns


class CompareAnswers(Options, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None, ColumnField("Compare", "What was measured or recorded.", (*NUMBERS, *CATEGORIES), applies=_stacked)
    ] = None
    groups: Annotated[
        tuple[str, ...],
        GroupColumnsField(
            "Between the groups in", "The column that says which group each row is in.", applies=_stacked
        ),
    ] = ()
    allow_for: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Allowing for (if any)",
            "Other columns in which the groups may differ, such as age.",
            PREDICTORS,
            fewest=0,
            applies=_stacked,
        ),
    ] = ()
    subject: Subject = None
    group_columns: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Or a column for each group",
            "For groups that lie side by side, such as Control and Drug.",
            NUMBERS,
            fewest=0,
        ),
    ] = ()


def as_groups(profile: Profile) -> Profile:
    """The user has said that its values are groups, whatever they look like."""
    if profile.distinct > MOST_LEVELS or not profile.repeats:
        raise UserError(
            f"{words.quoted(profile.name)} has {words.whole(profile.distinct)} different values, too many to be "
            "groups. "
            "Choose another column, or ask “What explains an outcome?”."
        )
    return replace(profile, use=Use.YES_NO if profile.distinct == 2 else Use.CATEGORY)


def _side_by_side(survey: Survey) -> tuple[str, ...]:
    """Nothing but columns of numbers, of which one is a control, or some stop short, or two are on one scale."""
    found = survey.having(*AMOUNTS)
    if survey.outcome or survey.having(*GROUPS, Use.SUBJECT, Use.DATE) or not 2 <= len(found) <= MOST_GROUPS:
        return ()
    from_the_top = not any(each.column.blank[: len(each.column) - each.column.blank_count].any() for each in found)
    is_ragged = from_the_top and len({each.filled for each in found}) > 1
    has_control = any(CONTROL.fullmatch(each.column.noun) for each in found)
    return names(found) if is_ragged or has_control or _on_one_scale(found) else ()


def _on_one_scale(found: Sequence[Profile]) -> bool:
    """Two columns with much the same middle and spread."""
    if len(found) != 2 or any(each.could_group or each.hints & {"time", "outcome"} for each in found):
        return False
    low, middle, high = np.transpose([np.nanquantile(each.column.values, [0.1, 0.5, 0.9]) for each in found])
    spread = high - low
    return bool(spread.max() < 1.5 * spread.min() and np.ptp(middle) < min(spread.min(), np.abs(middle).min()) / 3)


def _guess_compare(survey: Survey) -> CompareAnswers:
    if columns := _side_by_side(survey):
        return CompareAnswers(group_columns=columns)
    subject, design = likely_subject(survey), survey.design_columns
    outcome = survey.outcome or likely_outcome(survey, *(AMOUNTS if survey.having(*AMOUNTS, but=design) else GROUPS))
    coded = [each for each in survey.having(*AMOUNTS, but=[outcome, *design]) if each.could_group]
    groups = survey.having(*GROUPS, but=[outcome, *design]) or hinted(coded, "time") + [
        c for c in coded if c.distinct <= _FEW
    ]
    # One with a group of a single row cannot be tested.
    groups.sort(
        key=lambda each: (
            np.any(group_sizes(survey.data, each.name) < 2) if len(groups) < MOST_LEVELS else 0,
            "group" not in each.hints,
            "subject" in each.hints,
        )
    )
    group = first_name(groups)
    if not group and subject and survey[subject].distinct <= MOST_LEVELS and levels_offered(survey[subject].column):
        group, subject = subject, None
    return CompareAnswers(outcome=outcome, groups=(group,) if group else (), subject=subject)


def _compare(answers: CompareAnswers, survey: Survey) -> list[Suggestion]:
    if columns := answers.group_columns:
        if len(columns) < 2:
            raise Incomplete("Choose a column for each of two or more groups.")
        return _of_columns(survey, columns)
    (outcome,), others = usable(survey, answers.outcome or ""), usable(survey, *answers.allow_for)
    groups = [as_groups(each) for each in usable(survey, *answers.groups)]
    repeats, total = Repeats.of(survey, answers.subject), likely_total(survey, outcome.name)
    total = None if total in answers.columns_used() else total
    problem = Problem(survey, outcome, [*groups, *others], repeats, total, groups[0].name)
    simple = _compared(problem, groups, groups)
    if outcome.use not in AMOUNTS or survey.role_for(outcome.name, "status"):
        return simple
    # Other factors join only a plain comparison. Blocks belong in any model.
    is_plain = len(problem.predictors) == 1 and not (repeats or total)
    planned = balanced_with(survey, groups, [*answers.columns_used(), *survey.design_columns])
    blocks = [as_groups(each) for each in planned if is_plain or (is_block(each) and _varies_between(each, repeats))]
    if not blocks:
        return simple
    problem = replace(problem, predictors=[*problem.predictors, *blocks])
    first, *rest = _compared(problem, groups, problem.predictors if is_plain else groups)
    why = f" Each value of {named(blocks)} occurs equally often in every group, so it was part of the plan."
    first = replace(first, reason=first.reason + why)
    rest += [_one_grouping(outcome, groups[0])] if is_plain else []
    return [
        *_split_plot(problem, groups, blocks[0], first),
        *_subsampled(problem, groups, blocks[0], first),
        first,
        *rest,
    ]


def _subsampled(problem: Problem, groups: Sequence[Profile], block: Profile, usual: Suggestion) -> list[Suggestion]:
    """
    Technician 1 of one lab need not be technician 1 of the next. Whether nested or crossed, a random cell makes the
    several rows of each count as one.
    """
    (group, *more), cells = groups, groups[0].distinct * block.distinct
    if more or problem.repeats or usual.analysis != "anova" or not is_block(block) or block.filled < 2 * cells:
        return []
    reason = f"Each {named([block])} has several rows within each {named([group])}, and those may be alike."
    options = {"outcome": problem.outcome.name, "terms": [group.name], "means": [group.name]}
    random = [{"group": block.name}] * (block.distinct > 2) + [{"group": [group.name, block.name]}]
    title = f"Allow for each {named([block])}"
    return [replace(usual, analysis="mixed", title=title, reason=reason, options=options | {"random": random})]


def _varies_between(block: Profile, repeats: Repeats | None) -> bool:
    """Plots lie within a block. What lies within a plot and has such a name is only a numbering."""
    return not repeats or repeats.values_each(block.name) == 1


def _split_plot(problem: Problem, groups: Sequence[Profile], block: Profile, usual: Suggestion) -> list[Suggestion]:
    """In too few blocks for them to be units, one of two factors may still have been given to whole plots."""
    if problem.repeats or usual.analysis != "anova" or not _is_factorial(problem, groups):
        return []
    whole = [each for each in groups if Repeats(problem.survey, block).comes_in_runs(each.name)]
    reason = f"{usual.reason} Rows with the same {named([block, *whole])} lie together, as those of one plot do."
    options = {"outcome": problem.outcome.name, "terms": usual.options["terms"], "means": names(groups)}
    return [
        replace(usual, analysis="mixed", title="Compare them as a split plot", reason=reason, options=options | plots)
        for plots in ({"random": [{"group": [block.name, each.name]}]} for each in whole)
    ]


def _compared(problem: Problem, groups: Sequence[Profile], factors: Sequence[Profile]) -> list[Suggestion]:
    """Averages are compared for every combination of `factors`, which start with the groups."""
    survey, outcome = problem.survey, problem.outcome
    models = [with_means(each, groups) for each in models_for(problem)]
    if _is_factorial(problem, groups):
        crossed = [_crossed(each, groups) for each in models if each.analysis in _CROSSABLE]
        models = [*crossed, models[0]] if crossed and models[0].analysis in _CROSSABLE else [*models, *crossed]
    alone = len(problem.predictors) == 1
    if problem.repeats or problem.out_of or survey.role_for(outcome.name, "status"):
        return [_allowing_for_time(each, problem) for each in models]
    if outcome.use in GROUPS:
        return [cross_table(survey, groups[0], outcome), *models] if alone else models
    averages = [_one_grouping(outcome, groups[0])] if alone else _several_groupings(problem, factors)
    counts = [each for each in models if each.analysis == "count_regression"]
    ratings = [each for each in models if each.analysis == "ordinal"]
    return counts + averages if outcome.use is Use.COUNT else averages + counts + ratings


def _is_factorial(problem: Problem, groups: Sequence[Profile]) -> bool:
    """Two groupings of which every combination occurs, with rows to spare."""
    if len(groups) != 2:
        return False
    cells, spare = groups[0].distinct * groups[1].distinct, problem.outcome.filled - len(problem.predictors) + 1
    return combinations(problem.survey, *names(groups)) == cells < spare


def _crossed(suggestion: Suggestion, groups: Sequence[Profile]) -> Suggestion:
    options = {name: value for name, value in suggestion.options.items() if name != "of_interest"}
    options |= {"terms": [*options["terms"], names(groups)], "means": names(groups)}
    reason = f"{suggestion.reason} It also tells whether the difference made by one grouping depends on the other."
    return replace(suggestion, title=f"{suggestion.title}, for every combination", options=options, reason=reason)


def _allowing_for_time(suggestion: Suggestion, problem: Problem) -> Suggestion:
    """A change over the visits would be taken for noise, or with dropouts for a difference between the groups."""
    survey, terms = problem.survey, names(problem.predictors)
    order = survey.role_for(problem.repeats.subject.name, "order") if problem.repeats else None
    if suggestion.analysis != "mixed" or not order or order.column in ("", problem.outcome.name, *terms):
        return suggestion
    if survey[order.column].use not in (*GROUPS, *AMOUNTS) or (survey[order.column].filled < problem.outcome.filled):
        return suggestion
    # In a fixed order of treatments, the visit says nothing that the treatment does not.
    if combinations(survey, order.column, terms[0]) == survey[order.column].distinct:
        return suggestion
    options = {**suggestion.options, "terms": (*suggestion.options["terms"], order.column), "of_interest": terms[0]}
    return replace(
        suggestion, options=options, reason=f"{suggestion.reason} It allows for {words.quoted(order.column)}."
    )


def _of_columns(survey: Survey, columns: tuple[str, ...]) -> list[Suggestion]:
    key, listed = "t_test" if len(columns) == 2 else "one_way", words.quoted_listing(columns)
    reason = f"{listed} each hold the values of a separate group."
    apart = Suggestion(key, f"Compare the {len(columns)} averages", reason, {"group_columns": columns})
    pairs = {"outcome": columns[0], "paired_with": columns[1]}
    options = pairs if key == "t_test" else {"group_columns": columns, "repeated": True}
    paired = Suggestion(key, "Compare within each row", "For when each row is one person or thing.", options)
    if not go_together(survey, columns):
        return [apart, *[paired] * (len({survey[name].filled for name in columns}) == 1)]
    reason = f"{listed} rise and fall together, so each row seems to be one person or thing, measured in each."
    return [replace(paired, reason=reason), replace(apart, reason="For when the rows have nothing in common.")]


def with_means(suggestion: Suggestion, groups: Sequence[Profile]) -> Suggestion:
    """Two groups are compared by the model's own sentence."""
    if suggestion.analysis not in _CROSSABLE or groups[0].distinct == 2:
        return suggestion
    return replace(suggestion, options={**suggestion.options, "means": names(groups[:1])})


def cross_table(survey: Survey, rows: Profile, columns: Profile) -> Suggestion:
    tally = tally_column(survey)
    reason = f"{named([rows, columns])} are both categories, so this compares the shares of one across the other."
    reason += f" Each row stands for as many cases as {words.quoted(tally)} says." if tally else ""
    options = {"rows": rows.name, "columns": columns.name, "count": tally}
    return Suggestion("crosstab", "Compare the shares", reason, options)


def _one_grouping(outcome: Profile, group: Profile) -> Suggestion:
    facts = (
        f"{named([outcome])} is a number, and {named([group])} splits the rows into {group.distinct} separate groups."
    )
    options = {"outcome": outcome.name, "group": group.name}
    if group.distinct == 2:
        return Suggestion("t_test", "Compare the two averages", facts, options)
    reason = f"{facts} Every pair is compared, allowing for the luck that comes with many comparisons."
    return Suggestion("one_way", f"Compare the {group.distinct} averages", reason, options)


def _several_groupings(problem: Problem, groups: Sequence[Profile]) -> list[Suggestion]:
    rest = named(problem.predictors[1:])
    reason = f"{problem.name} is a number. The groups of {named(groups[:1])} are compared as if alike in {rest}."
    apart = problem.suggestion("anova", "Compare the averages, like for like", reason, means=names(groups[:1]))
    if not _is_factorial(problem, groups):
        return [apart]
    reason = (
        f"{problem.name} is a number, and every combination of {named(groups)} occurs, so this can also tell whether "
        "the difference made by one depends on the other."
    )
    terms = [*names(problem.predictors), names(groups)]
    return [problem.suggestion("anova", "Compare the averages of every combination", reason, terms=terms), apart]


class TargetAnswers(Options, frozen=True, kw_only=True):
    column: Annotated[str | None, ColumnField("Compare", "What was measured or recorded.", (*NUMBERS, *CATEGORIES))] = (
        None
    )
    target: Annotated[
        float | None,
        NumberField(
            "With the target",
            "The average that is claimed or expected; or for a yes/no column, the percentage.",
            -1e100,
            1e100,
            placeholder="None",
        ),
    ] = None


def _target(answers: TargetAnswers, survey: Survey) -> list[Suggestion]:
    (column,), target = usable(survey, answers.column or ""), answers.target
    name = named([column])
    if column.use in AMOUNTS:
        if target is None:
            raise Incomplete(f"Type the target: the average of {name} that is claimed or expected.")
        reason = f"{name} is a number, and there is one group, whose average is set against {words.exact(target)}."
        options = {"outcome": column.name, "null_value": target}
        return [Suggestion("t_test", "Compare the average with the target", reason, options)]
    counted = {"column": as_groups(column).name, "count": tally_column(survey)}
    if column.distinct > 2 or target is None:
        reason = f"{name} holds categories, which are set against equal shares. Type others under “Expected shares”."
        return [Suggestion("proportion", "Compare the shares with equal ones", reason, counted)]
    if not 0 < target < 100:
        raise UserError(f"{name} has two values, so the target is a percentage. Type one between 0 and 100.")
    return [
        Suggestion(
            "proportion",
            f"Compare the share of {words.quoted(level)} with {words.exact(target)}%",
            f"{name} has just two values, so the share of one of them is set against the target.",
            {**counted, "level": level, "null_value": target / 100},
        )
        for level in reversed(levels_offered(column.column))
    ]


COMPARE = Question(
    key="compare",
    text="Do groups differ?",
    example="Treatments, places or kinds of people",
    picture="chart-bar",
    keywords="compare groups, difference, treatment and control, A/B test, better, which test",
    answers=CompareAnswers,
    guess=_guess_compare,
    rules=_compare,
)
TARGET = Question(
    key="target",
    text="Does it meet a target?",
    example="An average or a share, against a claim",
    picture="flag",
    keywords="standard, benchmark, expected, norm, claim",
    answers=TargetAnswers,
    guess=lambda survey: TargetAnswers(column=likely_outcome(survey, *AMOUNTS, *GROUPS)),
    rules=_target,
)
