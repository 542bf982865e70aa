"""Questions with no one outcome: what the data looks like, what goes together, what is alike, what comes next."""

from dataclasses import replace
from typing import Annotated

from core import words
from core.data.column import Kind
from core.errors import UserError
from core.guide.comparing import COMPARE, CompareAnswers, cross_table
from core.guide.layouts import Repeats, combinations, likely_subject, tally_column
from core.guide.models import Problem, likely_outcome, models_for
from core.guide.profiles import AMOUNTS, GROUPS, Survey, Use, first_name, hinted, names
from core.guide.question import Question, Suggestion, named, usable
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ColumnField, ColumnsField
from core.options.level_fields import GroupColumnField

_MOST_GUESSED, _MOST_OF_EACH = 30, 3
# A tree of more rows than this cannot be read, and one of many more is slow.
_READABLE_TREE, _LARGEST_TREE = 200, 10_000
# A column of whole numbers with so few values is probably a rating.
_LONGEST_RATING = 7


def _measures(survey: Survey) -> tuple[str, ...]:
    return names(survey.having(*AMOUNTS, but=[tally_column(survey)]))


class DescribeAnswers(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...], ColumnsField("Describe", "The columns to look at.", (*NUMBERS, *CATEGORIES))
    ] = ()
    by: Annotated[
        str | None, GroupColumnField("For each group in (if any)", "To describe each group apart.", fewest=0)
    ] = None


def _guess_describe(survey: Survey) -> DescribeAnswers:
    """A study's first table leaves out what came of it: the follow-up, and the visits after a baseline."""
    later = {name for role in survey.with_role("status") for name in role.columns}
    if hinted(amounts := survey.having(*AMOUNTS), "before"):
        later |= {each.name for each in amounts if each.hints & {"occasion", "after"} and "before" not in each.hints}
    numbers, groups = _measures(survey), names(survey.having(*GROUPS))
    if not later.issuperset([*numbers, *groups]):
        numbers, groups = (tuple(name for name in each if name not in later) for each in (numbers, groups))
    return DescribeAnswers(columns=(*numbers[:_MOST_GUESSED], *groups[:_MOST_OF_EACH]))


def _describe(answers: DescribeAnswers, survey: Survey) -> list[Suggestion]:
    picked, by, found = [survey[name] for name in answers.columns], answers.by, []
    numbers = [each for each in picked if each.is_number and each.use not in GROUPS]
    if numbers:
        reason = f"For numbers such as {named(numbers[:1])}, this gives a typical value, the spread and the extremes."
        split = {"by": [by]} if by else {}
        found.append(Suggestion("describe", "Typical values and spread", reason, {"columns": names(numbers), **split}))
        axes = {"x": by, "y": numbers[0].name} if by else {"x": numbers[0].name}
        reason = "A picture shows the shape, and any odd values, that averages hide."
        found.append(Suggestion("plot", f"Draw {named(numbers[:1])}", reason, axes))
    for each in [each for each in picked if each.use in GROUPS or not each.is_number][:_MOST_OF_EACH]:
        reason = f"{named([each])} holds categories, so this says how common each one is."
        found.append(Suggestion("frequencies", f"Count {named([each])}", reason, {"column": each.name, "by": by}))
    return found


class TogetherAnswers(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...],
        ColumnsField("Among", "Two or more columns that may be related.", (*NUMBERS, *CATEGORIES), fewest=2),
    ] = ()


def _guess_together(survey: Survey) -> TogetherAnswers:
    numbers = _measures(survey)[:_MOST_GUESSED]
    return TogetherAnswers(columns=numbers if len(numbers) > 1 else (*numbers, *names(survey.having(*GROUPS)))[:2])


def _together(answers: TogetherAnswers, survey: Survey) -> list[Suggestion]:
    picked = usable(survey, *answers.columns)
    numbers = [each for each in picked if each.use in AMOUNTS]
    groups = [each for each in picked if each.use not in AMOUNTS]
    if len(picked) > 2 and (apart := [each for each in groups if not (each.is_number and each.distinct == 2)]):
        raise UserError(
            f"Categories, such as {named(apart[:1])}, can be related to only one column at a time. Keep two columns."
        )
    subject = likely_subject(survey)
    subject = None if subject in answers.columns else subject
    if len(picked) == 2 and len(groups) == 2 and not subject:
        return [cross_table(survey, *groups)]
    if len(picked) == 2 and groups:
        group, outcome = names([*groups, *numbers])
        return [*COMPARE.suggest(CompareAnswers(outcome=outcome, groups=(group,), subject=subject), survey)]
    options = {"columns": names(picked), **({"within": subject} if subject else {})}
    reason = f"{named(picked)} are numbers, so this says how closely each pair rises or falls together."
    straight = Suggestion("correlation", "How closely they go together", reason, options)
    reason = "This uses only the order of the values, which suits ratings, lopsided counts, curves and odd values."
    ranked = Suggestion("correlation", "Go by ranks", reason, {**options, "method": "spearman"})
    by_rank = all(each.use is Use.COUNT or (each.countable and each.distinct <= _LONGEST_RATING) for each in picked)
    found = [ranked, straight] if by_rank else [straight, ranked]
    if len(picked) > 2:
        return [*found, _components(names(picked))]
    line = models_for(Problem(survey, picked[1], picked[:1], Repeats.of(survey, subject)))[0]
    return [*found, replace(line, title=f"How much {named(picked[1:])} changes with {named(picked[:1])}")]


def _components(columns: tuple[str, ...]) -> Suggestion:
    reason = (
        f"This boils {words.whole(len(columns))} columns down to two directions, and draws each row as a point on "
        "that map."
    )
    return Suggestion("pca", "Draw a map of the rows", reason, {"columns": columns})


class AlikeAnswers(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...], ColumnsField("Alike in", "The numbers by which rows are judged alike.", NUMBERS, fewest=2)
    ] = ()


def _alike(answers: AlikeAnswers, survey: Survey) -> list[Suggestion]:
    picked, rows = usable(survey, *answers.columns), words.count(survey.rows, "row")
    fair = f"{named(picked)} count equally, whatever their units."
    options = {"columns": names(picked)}
    reason = f"With {rows}, a tree can show which are closest and how they fall into groups. {fair}"
    tree = Suggestion("hierarchical", "Group them in a family tree", reason, options)
    reason = f"This sorts the {rows} into a few groups, and says what sets each apart. {fair}"
    groups = Suggestion("kmeans", "Sort them into groups", reason, options)
    if survey.rows <= _READABLE_TREE:
        return [tree, groups, _components(names(picked))]
    return [groups, _components(names(picked)), *([tree] if survey.rows <= _LARGEST_TREE else [])]


class SeriesAnswers(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Follow", "The number that was recorded time after time.", NUMBERS)] = (
        None
    )
    time: Annotated[
        str | None,
        ColumnField("Over (if not in order)", "The date or time of each row.", (Kind.DATE, Kind.NUMBER), fewest=0),
    ] = None


def _guess_series(survey: Survey) -> SeriesAnswers:
    ordering = [survey[role.column] for role in survey.with_role("order") if role.column]
    times = [each for each in ordering if each.column.is_measured] + survey.having(Use.DATE)
    times += [each for each in hinted(survey.having(*AMOUNTS), "time") if each.repeats or each.countable]
    time = first_name(each for each in times if not each.repeats) or (
        first_name(times) if likely_subject(survey) else None
    )
    outcome = likely_outcome(survey, *AMOUNTS)
    return SeriesAnswers(
        outcome=first_name(survey.having(*AMOUNTS, but=[time])) if outcome == time else outcome, time=time
    )


def _series(answers: SeriesAnswers, survey: Survey) -> list[Suggestion]:
    (outcome,), time = usable(survey, answers.outcome or ""), answers.time
    if time and combinations(survey, time) < survey[time].filled:
        raise UserError(
            f"Several rows have the same {words.quoted(time)}, so this is not one series. If the same people or things "
            "were measured each time, ask “Do the same people or things change?”."
        )
    order = f"in the order of {words.quoted(time)}" if time else "taken in the order of the rows"
    reason = f"{named([outcome])} is one series, {order}, so each value is foreseen from those just before it."
    forecast = Suggestion("autoregression", "Forecast it", reason, {"outcome": outcome.name, "time": time})
    if not time:
        return [forecast]
    reason = "A picture shows any trend, season or sudden break."
    return [forecast, Suggestion("plot", "Draw it over time", reason, {"x": time, "y": outcome.name, "kind": "lines"})]


DESCRIBE = Question(
    key="describe",
    text="What does my data look like?",
    example="Typical values, spread and counts",
    picture="eye",
    keywords="overview, summary, describe, explore",
    answers=DescribeAnswers,
    guess=_guess_describe,
    rules=_describe,
)
TOGETHER = Question(
    key="together",
    text="Which things go together?",
    example="Columns that rise, fall or occur together",
    picture="link",
    keywords="related, relationship, association, linked, connection",
    answers=TogetherAnswers,
    guess=_guess_together,
    rules=_together,
)
ALIKE = Question(
    key="alike",
    text="Which rows are alike?",
    example="Similar places, customers or specimens",
    picture="circles-three",
    keywords="similar, segments, types, clusters",
    answers=AlikeAnswers,
    guess=lambda survey: AlikeAnswers(columns=_measures(survey)),
    rules=_alike,
)
SERIES = Question(
    key="series",
    text="What comes next?",
    example="One series over days, months or years",
    picture="trend-up",
    keywords="forecast, future, trend, time series",
    answers=SeriesAnswers,
    guess=_guess_series,
    rules=_series,
)
