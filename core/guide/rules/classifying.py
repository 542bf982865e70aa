"""Trees, discriminants, maps and forecasts, among the answers to the usual questions."""

from typing import Any

from core.errors import UserError
from core.guide.comparing import CompareAnswers
from core.guide.explaining import ExplainAnswers, PredictAnswers
from core.guide.exploring import AlikeAnswers, SeriesAnswers, TogetherAnswers
from core.guide.profiles import AMOUNTS, GROUPS, Survey, Use
from core.guide.question import Suggestion, named
from core.late import late

_FEWEST_TO_LEARN, _MOST_MAPPED, _FEWEST_STEPS, _MOST_STEPS, _PLAIN_SEASON = 50, 5000, 10, 50_000, 0.5


def amended(answers: Any, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    if not found:
        return found
    if isinstance(answers, SeriesAnswers):
        return _forecasts(answers, survey, found)
    if isinstance(answers, PredictAnswers) and not isinstance(answers, ExplainAnswers):
        return [*found, *_learners(answers, survey, found[0])]
    if (
        isinstance(answers, AlikeAnswers)
        and _FEWEST_TO_LEARN <= survey.rows <= _MOST_MAPPED
        and len(answers.columns) <= 30
    ):
        options = {"columns": answers.columns}
        reason = "For groups that are long, or unlike in size. It can also find that there are none."
        shapes = Suggestion("shaped_clusters", "Look for groups of any shape", reason, options)
        reason = "This keeps each row beside its nearest neighbours, which can show clumps that a flat map hides."
        return [
            *found,
            shapes,
            *[Suggestion("row_map", "Map the neighbours", reason, options | {"method": "tsne"})]
            * (len(answers.columns) > 3),
        ]
    if isinstance(answers, CompareAnswers):
        return [*found, *_all_outcomes(answers, survey, found[0])]
    if isinstance(answers, TogetherAnswers):
        return [*found, *_level_map(answers, survey, found[0])]
    return found


def _forecasts(answers: SeriesAnswers, survey: Survey, found: list[Suggestion]) -> list[Suggestion]:
    reading, stats = late("core.inference.series"), late("core.stats.forecasting")
    try:
        series = reading.Series.of(survey.data, reading.SeriesOptions(outcome=answers.outcome, time=answers.time))
    except UserError:
        return found
    if not _FEWEST_STEPS <= series.count <= len(series.values) <= min(_MOST_STEPS, 2 * series.count):
        return found
    season, latest = series.season, series.values[-2000:]
    is_seasonal = 1 < season < len(latest) // 3 and stats.seasonal_strength(latest, season) > _PLAIN_SEASON
    shape = f"repeats every {season} steps" if is_seasonal else "drifts" if stats.has_trend(latest) else ""
    reason = f"{named([survey[series.column.name]])} {shape}, which this carries forward."
    reason = reason if shape else "For a series that drifts, or repeats with the seasons."
    own = Suggestion("forecast", "Forecast with trend and season", reason, found[0].options)
    return [own, *found] if shape else [*found, own]


def _learners(answers: PredictAnswers, survey: Survey, first: Suggestion) -> list[Suggestion]:
    outcome, columns = survey[answers.outcome or ""], [survey[name] for name in answers.columns]
    is_special = first.analysis in ("cox", "conditional_logistic") or {"trials", "exposure"} & set(first.options)
    if is_special or outcome.filled < _FEWEST_TO_LEARN or not 1 < len(columns) <= 200:
        return []
    options = {"outcome": outcome.name, "terms": answers.columns, "keep_together": answers.subject}
    codes = (outcome.name,) * (outcome.is_number and outcome.use in GROUPS)
    reason = "This finds curves and interactions for itself, and takes blanks. It says which columns matter, not how."
    found = [Suggestion("learner", "Grow a random forest", reason, options | {"method": "forest"}, codes)]
    if (
        outcome.use is Use.CATEGORY
        and all(each.use in AMOUNTS for each in columns)
        and 5 * len(columns) < outcome.filled
    ):
        reason = f"This draws a map on which the groups of {named([outcome])} are as far apart as they can be."
        given = {"outcome": outcome.name, "columns": answers.columns}
        found.append(Suggestion("discriminant", "Tell the groups apart", reason, given, codes))
    return found


def _level_map(answers: TogetherAnswers, survey: Survey, first: Suggestion) -> list[Suggestion]:
    picked = [survey[name] for name in answers.columns]
    if first.analysis != "crosstab" or min(each.distinct for each in picked) < 3:
        return []
    reason = "With several levels on each side, a map shows which go with which."
    return [Suggestion("correspondence", "Map the levels", reason, {"first": picked[0].name, "second": picked[1].name})]


def _all_outcomes(answers: CompareAnswers, survey: Survey, first: Suggestion) -> list[Suggestion]:
    measured = survey.having(Use.NUMBER, but=[*answers.groups, *answers.allow_for, *survey.design_columns])
    outcomes = [each.name for each in measured]
    is_plain = first.analysis in ("t_test", "one_way", "anova") and not answers.subject and not answers.group_columns
    if not is_plain or answers.outcome not in outcomes or not 3 <= len(outcomes) <= min(10, survey.rows / 10):
        return []
    reason = f"If {named(measured)} are all outcomes, one test of them together guards against a chance finding."
    options = {"outcomes": outcomes, "terms": [*answers.groups, *answers.allow_for]}
    codes = tuple(name for name in answers.groups if survey[name].is_number)
    return [Suggestion("manova", "Compare them on every measure at once", reason, options, codes)]
