"""Models of one outcome side by side, on the same held-out rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from core import words
from core.analyses.compare_prediction.contest import LEARNERS, USUAL, Contest, entrants_of
from core.analyses.compare_prediction.options import CompareOptions
from core.analyses.compare_prediction.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.inference.methods import cross_validation
from core.inference.regression.classifier_plots import calibration_plot, roc_plot
from core.inference.regression.tables import AUC, ROWS_USED, fit_measures
from core.inference.validation import report
from core.inference.validation.confusion import BRIER
from core.inference.validation.learners import most_rows, settings_in_words
from core.inference.validation.options import FAMILY
from core.options.base import as_saved
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import AddAnalysis, ChangeOptions, Notice, warning
from core.results.planning import plan_for
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.one_thread import one_thread
from core.task import Task

_HOW = (
    "All scaling, tuning and fitting were repeated within each training fold. The baseline model predicts the training "
    "folds' mean outcome, and skill is the proportion of its squared error that a model removes."
)


@one_thread()
def run(options: CompareOptions, context: Context) -> Result:
    contest = Contest.of(options, context)
    folds, (skill, se) = contest.totals.shape[1], contest.gain_over(0)
    order = np.argsort(-skill.round(12), kind="stable").tolist()
    best, reach = next(place for place in order if place), float(special.stdtrit(folds - 1, 0.975))
    together = f", keeping each {contest.together} together" if contest.together else ""
    gone = len(set(options.models)) - len(context.models)
    findings = Findings(
        sentences=headed(_winner(contest, best, skill[best], reach * se[best]), *_rivals(contest, best, reach)),
        context=(
            f"The {words.whole(contest.cases)} {contest.units} were dealt into {folds} folds{together}.",
            *filter(None, [_own_figures(contest)]),
            *contest.remarks[:2],
            *[f"Left out, being no longer in the project: {words.count(gone, 'model')}."] * bool(gone),
        ),
        detail=(*contest.remarks[2:], _HOW),
        notices=(
            _skill_check(skill[best], reach * se[best], contest.models[best - 1].design.width - 1),
            *_groups(contest),
            *_by_hand(contest),
            *contest.notices,
            *_to_use(options, context, contest, order),
        ),
        tables=(_table(contest, order, skill, se), fit_measures([(ROWS_USED, contest.cases)], contest.how)),
    )

    def observed(place: int, _: Task) -> PlotSpec:
        predicted = contest.predicted[place, 0]
        return report.observed_plot(context.data, contest.rows, contest.targets[0], predicted, contest.how)

    plots = [PlotOffer("skill", "Skill of each model", lambda _: _skill_plot(contest, order, skill, reach * se))]
    if contest.is_yes_no:
        plots += _classifier_offers(contest, [place for place in order if place])
    else:
        plots += [
            PlotOffer(
                f"observed_{place}", f"Observed against predicted: {contest.titles[place]}", partial(observed, place), 1
            )
            for place in order
            if place
        ]
    return Result(findings, tuple(plots), in_force=options.changed(keep_together=contest.together))


def _classifier_offers(contest: Contest, places: list[int]) -> Iterator[PlotOffer]:
    def roc(_: Task) -> PlotSpec:
        legend = tuple(contest.titles[place] for place in places) * (len(places) > 1)
        return replace(roc_plot([*map(contest.ranking, places)]), legend=legend, caption=contest.how)

    def calibration(place: int, _: Task) -> PlotSpec:
        return calibration_plot(contest.ranking(place), None if contest.together else 0.95)

    yield PlotOffer("roc", "Cross-validated ROC curves", roc, 1)
    for place in places:
        title = f"Cross-validated calibration: {contest.titles[place]}"
        yield PlotOffer(f"observed_{place}", title, partial(calibration, place), 2)


def _winner(contest: Contest, best: int, skill: float, margin: float) -> str:
    title, target = words.quoted(contest.titles[best]), contest.targets[0]
    low, high = (f"{words.fixed(100 * min(end, 1), 0)}%" for end in (skill - margin, skill + margin))
    guess = "the overall chance" if contest.of_chances else "the average"
    if skill < 0.005:
        return (
            f"No model predicts held-out rows better than always guessing {guess}. The nearest is {title}, with a "
            f"skill of {words.fixed(100 * skill, 0)}% (roughly {low} to {high})."
        )
    verdict = f"{report.against_baseline(skill, 'squared error', guess)} (roughly {low} to {high})"
    lead = (
        f"{title} predicts best in cross-validation. It" if len(contest.models) > 1 else f"In cross-validation, {title}"
    )
    if contest.of_chances:
        return f"{lead} has {verdict}."
    miss = report.amount(np.sqrt(contest.totals[best].sum() / len(contest.rows)), target)
    return f"{lead} typically misses {target.noun} by {miss} (RMSE), which is {verdict}."


def _rivals(contest: Contest, best: int, reach: float) -> list[str]:
    gains, se = contest.gain_over(best)
    others = [place for place in range(1, len(gains)) if place != best]
    close = [contest.titles[place] for place in others if gains[place] + reach * se[place] >= -1e-9]
    behind = [contest.titles[place] for place in others if contest.titles[place] not in close]
    return [
        *[f"These rows cannot tell it apart from {words.quoted_listing(close, 'or')}."] * bool(close),
        *[f"It is ahead of {words.quoted_listing(behind)} by more than the folds vary."] * bool(behind),
    ]


def _own_figures(contest: Contest) -> str:
    """Why a model's own result differs from its line here, if that is for its rows."""
    wider = [each for each in contest.models if len(each.design.rows) > len(np.unique(contest.rows))]
    if not wider:
        return ""
    titles, one = words.listing([each.title for each in wider]), len(wider) == 1
    sizes = {each.design.size_in_words for each in wider}
    return (
        f"Only rows that every model can use are scored. Analysed alone, {titles} use{'s' * one} "
        f"{sizes.pop() if len(sizes) == 1 else 'more'}, and so give{'s' * one} somewhat different figures."
    )


def _skill_check(skill: float, margin: float, predictors: int) -> Notice:
    if skill > max(margin, report.LEAST_SKILL):
        text = "The best model's lead over the baseline is more than the folds vary."
        return Notice(code="no_skill", level="passed", title="Beats the baseline", text=text, plot="skill")
    if skill > max(margin / 2, report.LEAST_SKILL):
        text = "The best model is ahead of the baseline, but its interval reaches below zero."
        return Notice(code="no_skill", level="borderline", title="Uncertain skill", text=text, plot="skill")
    text = "No model clearly beats the baseline. More rows, or other columns, may help."
    return warning("no_skill", "No clear skill", text, "skill", plan_for("regression", predictors))


def _groups(contest: Contest) -> list[Notice]:
    """Which of two questions the scores of mixed models answer."""
    if not (names := list(dict.fromkeys(name for model in contest.models for name in model.groupings))):
        return []
    notice = partial(Notice, code="groups", level="note")
    if contest.together in names:
        text = (
            f"Each {contest.together} is held out whole, so the scores are for a new one, which a mixed model "
            "takes to be average."
        )
        remedy = ChangeOptions("Score for known groups", {"keep_together": None, "by_unit": False})
        return [notice(title="Scored for new groups", text=text, remedies=(remedy,))]
    text = (
        f"A mixed model predicts each row from the other rows of its {words.listing(names)} too, so the scores are "
        "for further rows of groups already seen. Expect less skill for new groups."
    )
    remedies = tuple(ChangeOptions(f"Score for a new {name}", {"keep_together": name}) for name in names[:2])
    return [notice(title="Scored for known groups", text=text, remedies=remedies)]


def _to_use(options: CompareOptions, context: Context, contest: Contest, order: list[int]) -> list[Notice]:
    """The usual models are not in the project, so nothing else could be asked of them."""
    if options.models:
        return []
    entrants = {each.title: each for each in entrants_of(options, context)}
    best = [contest.titles[place] for place in order if place]
    # With lists in place of tuples, as a saved project gives them back.
    recipes = {title: as_saved(entrants[title].options.to_recipe()) for title in best[:3]}
    for title in (title for title in recipes if entrants[title].analysis.key == "learner"):
        # Its folds only score it, so with these and the same rows it gives the same figures.
        recipes[title]["folds"] = options.folds
    remedies = tuple(AddAnalysis(title, entrants[title].analysis.key, recipe) for title, recipe in recipes.items())
    advice = "Each button opens that model, to read it, or to apply it to or validate it on a new file."
    return [Notice(code="chosen", level="note", title="Use a model", text="", advice=advice, remedies=remedies)]


def _by_hand(contest: Contest) -> list[Notice]:
    if not (titles := [each.title for each in contest.models if each.fit.tuned_by_hand]):
        return []
    text = (
        f"You set the penalty, step or components of {words.quoted_listing(titles)}, so every fold uses that setting. "
        "If you chose it by looking at these rows, the skill is flattered."
    )
    return [Notice(code="set_by_hand", level="note", title="Tuned by hand", text=text)]


def _table(contest: Contest, order: list[int], skill: Floats, se: Floats) -> Table:
    errors, y, predicted = contest.totals.sum(axis=1) / len(contest.rows), contest.observed, contest.predicted
    columns = [
        (
            Heading(
                "skill",
                "Skill",
                "The share of the baseline's squared error that it saves: R² on held-out rows.",
                "ratio",
            ),
            skill,
        ),
        (Heading("se", "SE", "How uncertain the skill is, judged from how it varies between folds.", "ratio"), se),
    ]
    if not contest.of_chances:
        columns += [
            (
                Heading("rmse", "RMSE", "The root of the mean squared miss: the typical size of one.", "estimate"),
                np.sqrt(errors),
            ),
            (
                Heading("mae", "MAE", "The mean size of a miss.", "estimate"),
                np.average(np.abs(predicted - y)[:, 0], 1, contest.weights),
            ),
        ]
    else:
        columns.append((BRIER, errors))
    if contest.of_chances and not np.any(y % 1):
        called = predicted[:, 0] > 0.5
        right = called == y[0] if len(y) == 1 else predicted.argmax(axis=1) == y.argmax(axis=0)
        about = "The share of rows whose likeliest outcome was the real one."
        columns.append((Heading("right", "Accuracy", about, "percent"), 100 * np.average(right, 1, contest.weights)))
    if contest.is_yes_no:
        events, others = contest.weights * y[0], contest.weights * (1 - y[0])
        for key, about, found, weights in (
            ("sensitivity", "events that were given a chance over a half", called, events),
            ("specificity", "other rows that were not", ~called, others),
        ):
            heading = Heading(key, key.title(), f"The share of the {about}.", "percent")
            columns.append((heading, 100 * found @ weights / weights.sum()))
        # The baseline ranks no row above another, but for the accident of the folds.
        columns.append((AUC, np.array([0.5, *(contest.ranking(place).auc for place in range(1, len(predicted)))])))
    rows = [(contest.titles[place],) * 2 for place in order]
    ordered = [(heading, values[order]) for heading, values in columns]
    event = next(filter(None, (each.fit.event_name for each in contest.models)), "") * contest.is_yes_no
    predicted_in_words = (
        f"The event is {event}." if event else f"Predictions are of {words.quoted(contest.targets[0].name)}."
    )
    note = [
        contest.how,
        predicted_in_words * (contest.of_chances and len(y) == 1),
        "Accuracy, sensitivity and specificity are at a probability threshold of 50%." * contest.is_yes_no,
        "Skill is the proportional reduction in squared error from the baseline, which predicts the mean outcome.",
        _own_figures(contest),
    ]
    title, said = "Cross-validated performance", " ".join(filter(None, note))
    return Table.of("comparison", title, "Model", rows, ordered, note=said, unfolded=True)


def _skill_plot(contest: Contest, order: list[int], skill: Floats, margin: Floats) -> PlotSpec:
    shown = [place for place in order if place]
    low, middle, high = (100 * np.minimum(skill + side * margin, 1)[shown] for side in (-1, 0, 1))
    return PlotSpec(
        Axis("Skill: reduction in squared error from the baseline (%)"),
        Axis("", categories=tuple(contest.titles[place] for place in shown), inverted=True),
        (Rule(0, upright=True), Intervals(np.arange(float(len(shown))), middle, low, high, lying=True)),
        caption=f"{contest.how} Lines are approximate 95% intervals, from the variation between folds.",
    )


def methods(given: Settings) -> Iterator[str]:
    if given["models"]:
        yield f"{given.text('models')} were compared by {cross_validation(given)}. {_HOW}"
        return
    given.skip("learners")
    # Repeated for groups, each row's key starts with its group.
    findings = given.result.findings
    entered = {key.rpartition("|")[2] for key in findings.table("comparison").row_keys}
    usual = {title: method for title, method in USUAL.items() if title in entered}
    named = words.capitalised(words.long_listing(usual.values()))
    yield (
        f"{named} {'were compared' if len(usual) > 1 else 'was assessed'} "
        f"for predicting {given['outcome']} from {given.text('terms')}, by {cross_validation(given)}. {_HOW}"
    )
    if shrunk := [title.lower() for title in usual if title in ("Lasso", "Ridge")]:
        yield (
            f"For {words.listing(shrunk)} regression the predictors were standardised, and the penalty was the best of "
            "up to 100 in an inner 10-fold cross-validation."
        )
    if "PLS" in usual:
        yield "The number of PLS components, up to 20, was the best in an inner 10-fold cross-validation."
    if trees := [kind for title, kind in LEARNERS.items() if title in usual]:
        yield from (settings_in_words(kind, None, most_rows(findings)) for kind in trees)
        yield "The tree models were fitted with scikit-learn."


ANALYSIS = Analysis(
    key="compare_prediction",
    question="Compare for prediction",
    method="cross-validation",
    other_names="model comparison, accuracy, holdout, RMSE",
    family=FAMILY,
    place=40,
    options=CompareOptions,
    run=run,
    title=lambda options: (
        f"Predicting {options.outcome}" if options.outcome and not options.models else "Compare for prediction"
    ),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "terms": ["x", "group"], "folds": 3},
)
