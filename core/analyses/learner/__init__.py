"""Decision trees, random forests, boosting and nearest neighbours."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.learner.options import METHODS, LearnerOptions
from core.analyses.learner.script import script
from core.analyses.learner.tree import Reading
from core.analyses.learner.trial import Trial, lesson_of
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.inference.effects.curves import prediction_offers
from core.inference.effects.surface import surface_offers
from core.inference.methods import cross_validation
from core.inference.regression.saved import column_offers
from core.inference.regression.tables import AUC, fit_measures, rows_used
from core.inference.validation import confusion, report
from core.inference.validation.learners import COUNTED, most_rows, settings_in_words
from core.inference.validation.options import FAMILY
from core.models.learned import Learned
from core.plots.bars import ranking_plot
from core.results.brevity import headed
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.notice import Notice, warning
from core.results.planning import plan_for
from core.results.plot import Axis, Members
from core.results.table import Heading, Table
from core.stats.cluster.partitions import crossed
from core.stats.glm.classification import RocCurve
from core.stats.one_thread import one_thread

_SKILL = Heading(
    "skill", "Skill", "The share of a plain guess's squared error that it saves on held-out rows.", "ratio"
)
_RISE = Heading(
    "importance", "Importance", "The skill that is lost on held-out rows when the column is shuffled.", "ratio"
)
_MOST_BARS = 12
_SUBJECTS = {"tree": "The tree", "forest": "The forest", "boosting": "Boosting", "neighbours": "The neighbours' vote"}


@one_thread()
def run(options: LearnerOptions, context: Context) -> Result:
    (lesson, rows), task = lesson_of(options, context.data), context.task
    trial = Trial.of(lesson, options, context.seed, task.part(0, 0.8))
    fit = Learned.of(lesson, options.method, options.size, context.seed, task.part(0.8, 1))
    design, examples, se = lesson.design, lesson.examples, trial.skill_se(lesson.examples.groups)
    how = report.cross_validated(len(trial.settings), design.size_in_words)
    said, measures, tables, scored = (_of_categories if lesson.outcome.is_category else _of_numbers)(fit, trial, how)
    names, rises = [each.column.noun for each in fit.predictors], trial.importances.mean(axis=0)
    errors, order = (
        trial.importances.std(axis=0, ddof=1) / np.sqrt(len(trial.settings)),
        np.argsort(-rises, stable=True),
    )
    check = _skill_check(trial.skill, se, len(names))
    clear = [names[place] for place in order if rises[place] > max(2 * errors[place], 0.01)]
    leaning = f"It leans on {words.listing(clear, most=4)}{', most first' * (len(clear) > 1)}."
    leaning = (leaning * bool(clear)) if check.level == "passed" else "It may be no better than guessing."
    spread = Heading("se", "SE", "How uncertain that is.", "ratio")
    ranked = [(fit.predictors[place].name, names[place]) for place in order]
    note = f"The loss of skill when a predictor is permuted. Correlated predictors share it. It shows no cause. {how}"
    tables += [
        Table.of(
            "importance",
            "Permutation importance",
            "Predictor",
            ranked,
            [(_RISE, rises[order]), (spread, errors[order])],
            note=note,
        ),
        *(Reading(fit).tables() if fit.method == "tree" else []),
        fit_measures([rows_used(design), (_SKILL, trial.skill), (spread, se), *measures], how),
    ]
    together = f", holding out each {design.together} whole" if design.together else ", holding out copies together"
    gappy = [each.name for each in fit.predictors if len(each.values) < len(design.rows)]
    blanks = "are filled with the average" if fit.method == "neighbours" else "go down whichever branch suits them"
    findings = Findings(
        sentences=headed(said[0], leaning, *said[1:]),
        context=(
            f"Learnt from {design.size_in_words}, with {_size_of(fit)}, and scored by "
            f"{len(trial.settings)}-fold cross-validation{together * (examples.groups is not None)}.",
            *[f"Blanks in {words.listing(gappy, most=3)} {blanks}."] * bool(gappy),
        ),
        notices=(check, *rows.notices),
        tables=tuple(tables),
    )
    top = order[:_MOST_BARS]
    bars = ranking_plot(Axis("Permutation importance (loss of skill)"), [names[i] for i in top], rises[top], how)
    plots = (
        *[PlotOffer("tree", "The tree", lambda _: Reading(fit).plot(), large=True)] * (fit.method == "tree"),
        scored,
        PlotOffer("importance", "Permutation importance", lambda _: bars, 1 - scored.panel),
        *prediction_offers(fit, 0.95),
        *surface_offers(fit),
    )
    return Result(findings, plots, _columns(fit, trial), fit, options.changed(keep_together=design.together))


def _size_of(fit: Learned) -> str:
    size = fit.model.estimator.get_n_leaves() if fit.method == "tree" else fit.model.setting
    return words.count(size, *COUNTED[fit.method])


_Scored = tuple[list[str], list[tuple[Heading, float]], list[Table], PlotOffer]


def _of_numbers(fit: Learned, trial: Trial, how: str) -> _Scored:
    outcome, design = fit.lesson.outcome, fit.design
    error, baseline = (outcome.spread**2 * float(each.mean()) for each in (trial.missed, trial.baseline))
    rmse = Heading("rmse", "RMSE", "The typical size of a miss, in the outcome's units.", "loose")
    plot = partial(report.observed_plot, design.data, design.rows, outcome.column, _by_row(fit, trial)[0], how)
    offer = PlotOffer("held_out", "Observed against predicted", lambda _: plot())
    return [report.miss_sentence(outcome.column, error, baseline)], [(rmse, np.sqrt(error))], [], offer


def _of_categories(fit: Learned, trial: Trial, how: str) -> _Scored:
    outcome, design, y = fit.lesson.outcome, fit.design, fit.lesson.examples.y
    levels, truth, calls = (
        [outcome.column.spoken(each) for each in outcome.codes],
        y.argmax(1),
        trial.predicted.argmax(1),
    )
    counts = crossed(truth, calls, len(levels), len(levels))
    measures = [(confusion.ACCURACY, np.trace(counts) / len(y))]
    said = [f"{_SUBJECTS[fit.method]} {confusion.calls_in_words(counts, outcome.column.noun)}."]
    if len(levels) == 2:
        chances = trial.predicted[:, 1]
        measures.append((confusion.BRIER, trial.missed.mean() / 2))
        measures.append((AUC, auc := RocCurve.of(chances, chances, y[:, 1], y[:, 0]).auc))
        said[0] += f" Its AUC is {words.fixed(auc, 2)} (0.5 is chance)."
    members = Members(design.repeated, truth * len(levels) + calls)
    plot = confusion.confusion_plot(counts, levels, members, design.data.row_ids, how)
    said.append(confusion.worst_confusion(counts, levels))
    # Second, or a report would show the same counts as a table and as a figure.
    offer = PlotOffer("held_out", confusion.TITLE, lambda _: plot, 1)
    return said, measures, [confusion.confusion_table(counts, levels, how)], offer


def _by_row(fit: Learned, trial: Trial) -> Floats:
    return fit.lesson.in_units(trial.predicted[np.searchsorted(fit.design.repeated, fit.design.rows)])


def _skill_check(skill: float, se: float, predictors: int) -> Notice:
    # Folds share rows to learn from, so the error is understated (Bengio and Grandvalet 2004): hence three.
    if skill > max(3 * se, report.LEAST_SKILL):
        text = "On held-out rows it does better than guessing, by more than three standard errors."
        return Notice(code="no_skill", level="passed", title="Predicts held-out rows", text=text, plot="held_out")
    if skill > se:
        text = "On held-out rows it does better than guessing, but by less than three standard errors."
        return Notice(code="no_skill", level="borderline", title="Uncertain skill", text=text, plot="held_out")
    text = "On held-out rows it does not clearly beat guessing, so do not read much into which columns it favours."
    return warning("no_skill", "No clear skill", text, "held_out", plan_for("regression", predictors))


def _columns(fit: Learned, trial: Trial) -> tuple[ColumnOffer, ...]:
    def held_out(place: int) -> Floats:
        return _by_row(fit, trial)[place]

    names = [f"Held-out {words.uncapitalised(each.name)}" for each in fit.targets]
    return column_offers(fit.design, [(f"held_out_{i}", n, n, partial(held_out, i)) for i, n in enumerate(names)])


def methods(given: Settings) -> Iterator[str]:
    method, size, fit = given["method"], given["size"], given.result.fit
    what = {"boosting": "Gradient boosting", "neighbours": "The method of nearest neighbours"}
    used = what.get(method) or f"A {METHODS[method].lower()}"
    yield f"{used} was used to predict {given['outcome']} from {given.text('terms')} (scikit-learn)."
    yield settings_in_words(method, size, most_rows(given.result.findings))
    if isinstance(fit, Learned):
        if not size and method != "forest":
            yield f"The final model had {_size_of(fit)}."
        if method != "neighbours" and any(len(each.values) < len(fit.design.rows) for each in fit.predictors):
            yield "Rows with missing predictors were kept, each split learning which branch to send them down."
    yield f"Performance and permutation importance were estimated by {cross_validation(given)}."


ANALYSIS = Analysis(
    key="learner",
    question="Predict with trees or neighbours",
    method="decision tree, random forest, boosting",
    other_names="CART, classification tree, regression tree, gradient boosting, nearest neighbours, kNN, classifier",
    family=FAMILY,
    place=15,
    options=LearnerOptions,
    run=run,
    title=lambda options: report.title_of(METHODS.get(options.method, "Tree"), [options.outcome]),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "terms": ["x", "z", "group"]},
)
