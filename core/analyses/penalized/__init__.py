"""Ridge, the lasso and the elastic net."""

from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import numpy as np

from core import words
from core.analyses.penalized.options import METHODS, RESAMPLES, PenalizedOptions
from core.analyses.penalized.script import script, tuned
from core.analyses.penalized.study import Learner, Study
from core.analysis import Analysis, Context, study_key
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Bools, Floats
from core.design.wide import design_for
from core.inference.methods import ONE_SE, cross_validation
from core.inference.validation import report
from core.inference.validation.options import FAMILY
from core.models.regularized import RegularizedFit
from core.plots.bars import ranking_plot
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice
from core.results.plot import Axis, Handle, Line, PlotSpec
from core.results.table import Heading, Table
from core.stats.one_thread import one_thread
from core.task import Task

# Resampling is part of the first answer only for least squares, up to this many cells, and this many predictors kept.
_QUICK_CELLS, _QUICK_KEPT, _MOST_BARS = 20_000, 30, 12
_AXIS = Axis("Penalty", log=True)
_CHOSEN = {
    "best": "predicted best in {}",
    "one_se": "is the largest within one standard error of the best in {}",
    "gcv": "is the best by generalized cross-validation",
}
_STAYS = Heading(
    "stays", "Stays", "The share of resamples of the rows in which it is kept, at this penalty.", "percent"
)


@one_thread()
def run(options: PenalizedOptions, context: Context) -> Result:
    design, rows = design_for(context.data, [options.outcome or ""], options)
    learner, task = Learner.of(options, design, context.seed), context.task
    key = study_key(options.changed(penalty=None, choose="best", resamples=None), context)
    study = report.kept_study(key, design, lambda: Study.of(learner, design, task.part(0, 0.9)))
    penalty, (fit, scaled) = study.penalty(options), study.fit(options, task.part(0.9, 0.9))
    error = float(np.interp(-np.log(max(penalty, 1e-300)), -np.log(study.penalties), study.curve.mean))
    handle = Handle(
        float(np.clip(penalty, study.penalties[-1], study.penalties[0])),
        "penalty",
        lambda at: float(f"{np.clip(at, study.penalties[-1], study.penalties[0]):.3g}"),
        f"Penalty {words.number(penalty)}",
        lasting=True,
    )
    loss = "Deviance" if learner.family else "Mean squared error"
    paths = partial(report.path_plot, design, _AXIS, study.penalties, study.path.slopes, scaled, handle)
    curve = report.curve_plot(_AXIS, study.penalties, study.curve, loss, handle)
    plots = [
        PlotOffer("path", "Coefficient paths", paths),
        PlotOffer("validation", "Cross-validation", lambda _: curve, 1),
    ]
    if study.gcv is not None:
        gcv = PlotSpec(_AXIS, Axis("GCV"), (Line(study.penalties, study.gcv), handle), caption="Lower is better.")
        plots.append(PlotOffer("gcv", "Generalized cross-validation", lambda _: gcv, 1))
    if penalty < 0.99 * study.penalties[-1]:
        accuracy = "This penalty is below those that were cross-validated, so its error on new rows is not known."
        skill = report.skill_unchecked(accuracy)
    else:
        accuracy, skill = (
            _accuracy(study, fit, error),
            report.skill_check(study.curve, error, "validation", len(scaled)),
        )
    stays, notices = None, [skill, *_by_hand(options, study)]
    if options.lasso_share:
        staying = partial(study.staying, penalty, scaled, options.resamples or RESAMPLES)
        small = design.cases * len(scaled) <= _QUICK_CELLS and np.count_nonzero(scaled) <= _QUICK_KEPT
        if options.resamples or (small and learner.family is None):
            stays = staying(task.part(0.9, 1))
        plots.append(
            PlotOffer("staying", "How often each stays", partial(_staying_plot, study, scaled != 0, stays, staying), 1)
        )
        notices += [*_simpler(options, study, scaled), *_steadiness(study, scaled, stays)]
    scale = "" if learner.family is None else "'s log odds" if fit.predicts_chances else "'s logarithm"
    more = [] if stays is None else [(_STAYS, 100 * stays)]
    name = "Ridge" if options.method == "ridge" else f"The {METHODS[options.method].lower()}"
    chosen = _CHOSEN[options.choose].format(report.validation_in_words(study.curve, design))
    how = chosen if options.penalty is None else "was set by you"
    coefficients = report.coefficient_table(fit, study.spread, *more, scale=scale)
    coefficients = msgspec.structs.replace(
        coefficients, note=f"Penalty λ = {words.number(penalty)}. {coefficients.note}"
    )
    findings = Findings(
        sentences=headed(report.kept_sentence(name, fit), accuracy, report.strongest(fit, study.spread)),
        context=(f"Fitted to {design.size_in_words}. The penalty (lambda), {words.number(penalty)}, {how}.",),
        detail=(report.flattery("the penalty"),) * (options.penalty is None),
        notices=(*notices, *design.constant_notices(study.spread), *rows.notices),
        tables=(coefficients, _curve_table(study, loss)),
    )
    offers, in_force = (*plots, *report.observed_offers(fit)), options.changed(keep_together=design.together)
    return Result(findings, offers, report.fitted_columns(fit), fit, in_force, keeps_alive=study)


def _accuracy(study: Study, fit: RegularizedFit, error: float) -> str:
    outcome, skill = study.learner.outcome, 1 - error / (study.baseline or 1)
    if study.learner.family is None:
        return report.miss_sentence(outcome, error, study.baseline)
    predicted, guess = outcome.noun, "the average"
    if fit.predicts_chances:
        predicted, guess = f"the {words.uncapitalised(predicted)}", "the overall chance"
    verdict = report.against_baseline(skill, "error (deviance)", guess)
    return f"In cross-validation, it predicts {predicted} {'with ' * (skill >= report.LEAST_SKILL)}{verdict}."


def _by_hand(options: PenalizedOptions, study: Study) -> list[Notice]:
    if options.penalty is None:
        return []
    text = f"Cross-validation favours {words.number(study.penalties[study.curve.choice(False)])}."
    remedy = ChangeOptions("Choose automatically", {"lambda": None})
    return [Notice(code="set_by_hand", level="note", title="Penalty set by hand", text=text, remedies=(remedy,))]


def _simpler(options: PenalizedOptions, study: Study, scaled: Floats) -> list[Notice]:
    """The penalty that predicts best lets in many columns that do not matter."""
    if options.penalty is not None or options.choose != "best":
        return []
    fewer = np.count_nonzero(study.path.slopes[study.curve.choice(True)])
    return report.simpler(int(fewer), int(np.count_nonzero(scaled)), "predictor")


def _steadiness(study: Study, scaled: Floats, stays: Floats | None) -> list[Notice]:
    # With every column kept, there was no choice to be steady.
    if not scaled.any() or (stays is not None and stays.min() >= 0.75):
        return []
    notice = partial(Notice, code="unsteady_selection", plot="staying")
    if stays is None:
        text = "Other rows might keep other columns. Refitting to resamples shows how often each stays."
        remedy = ChangeOptions("Count how often each stays", {"resamples": RESAMPLES})
        return [notice(level="note", title="The choice may vary", text=text, remedies=(remedy,))]
    order = np.argsort(stays, kind="stable")
    if shaky := [study.design.predictor_names[place][1] for place in order if scaled[place] and stays[place] < 0.75]:
        text = f"Kept here, but dropped in over a quarter of resamples of the rows: {words.listing(shaky)}."
        return [notice(level="borderline", title="Some columns come and go", text=text)]
    return [
        notice(
            level="passed", title="Steady choice", text="Each column kept stays in three resamples of four, or more."
        )
    ]


def _staying_plot(
    study: Study, kept: Bools, known: Floats | None, staying: Callable[[Task], Floats], task: Task
) -> PlotSpec:
    stays = 100 * (staying(task) if known is None else known)
    # The least steady of those kept come first, since a note may name them; then the steadiest of the rest.
    shown = np.argsort(np.where(kept, stays, 200 - stays), kind="stable")[:_MOST_BARS]
    names = [study.design.predictor_names[place][1] for place in shown]
    some = f" {_MOST_BARS} of {words.whole(len(stays))} are shown." if len(stays) > _MOST_BARS else ""
    axis = Axis("Resamples in which it stays (%)", limits=(0, 100))
    return ranking_plot(axis, names, stays[shown], f"From refits at this penalty.{some}")


def _curve_table(study: Study, loss: str) -> Table:
    columns = [
        (Heading("lambda", "Penalty", "A larger one gives a simpler model.", "loose"), study.penalties),
        (
            Heading("kept", "Kept", "How many predictors are not zero.", "count"),
            np.count_nonzero(study.path.slopes, axis=1),
        ),
        (Heading("error", loss, "The average on rows held out from the fit.", "estimate"), study.curve.mean),
        (
            Heading("se", "SE", "How uncertain that is, judged from how it varies between folds.", "estimate"),
            study.curve.se,
        ),
    ]
    if study.gcv is not None:
        columns.append(
            (Heading("gcv", "GCV", "A shortcut to leaving out each row in turn. Lower is better."), study.gcv)
        )
    rows = [(str(place + 1),) * 2 for place in range(len(study.penalties))]
    return Table.of("validation", "Cross-validation", "", rows, columns)


def methods(given: Settings) -> Iterator[str]:
    method = given.text("method") + " regression" + "".join(given.said(mix=" (mix {})"))
    yield f"{method} was used to predict {given['outcome']} from {given.text('terms')}, standardised for the fit."
    if (fit := given.result.fit) and fit.outcome_kind != "number":
        given.skip("family")
        yield f"The model was {'logistic' if fit.predicts_chances else 'Poisson'}."
    if given["penalty"] is not None:
        yield f"The penalty was set to {given.text('penalty')}, and assessed by {cross_validation(given)}."
    elif given["choose"] == "gcv":
        yield "The penalty was chosen by generalized cross-validation."
    else:
        yield f"The penalty was chosen {ONE_SE if given['choose'] == 'one_se' else 'by'} {cross_validation(given)}."


ANALYSIS = Analysis(
    key="penalized",
    question="Predict from many columns",
    method="lasso, ridge, elastic net",
    other_names="regularisation, penalised regression, shrinkage, glmnet",
    family=FAMILY,
    place=10,
    options=PenalizedOptions,
    run=run,
    title=lambda options: report.title_of(METHODS.get(options.method, "Lasso"), [options.outcome]),
    script=script,
    tuned=tuned,
    weights=("frequency",),
    methods=methods,
    sample={"outcome": "y", "terms": ["x", "z", "group"]},
)
