"""Least-angle regression, and the lasso, forward-stagewise and stepwise paths that it leads to."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Annotated

import numpy as np

from core import words
from core.analysis import Analysis, Context, study_key
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.design.wide import WideDesign, design_for
from core.inference.methods import kept_together
from core.inference.validation import report
from core.inference.validation.options import FAMILY, ByUnit, ManyTerms, Together
from core.inference.validation.script import predictors, python_fit
from core.models.regularized import RegularizedFit
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnField, NumberField
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, Handle, Line, PlotSpec
from core.results.table import Heading, Table
from core.scripting.script import Script, Tuned
from core.stats.one_thread import one_thread
from core.stats.penalized.folds import ValidationCurve
from core.stats.penalized.least_angle import MOST_STEPS, LarsPath, least_angle
from core.stats.penalized.training import GramMoments, Scorer
from core.task import Task

_METHODS = {"lasso": "Lasso", "lar": "Least angle", "stagewise": "Forward stagewise", "stepwise": "Forward stepwise"}
_FOLDS, _MOST_PATH_CELLS = 10, 200_000
_AXIS = Axis("Step", whole=True)


class LarsOptions(Options, frozen=True, kw_only=True):
    method: Annotated[
        str, ChoiceField("Method", "How far a column's coefficient moves before the next column joins.", _METHODS)
    ] = "lasso"
    outcome: Annotated[str | None, ColumnField("Outcome", "The number to predict.", NUMBERS)] = None
    terms: ManyTerms = ()
    step: Annotated[
        int | None,
        NumberField(
            "Stop at step",
            "Left empty, it is the step with the lowest Cp or, where Cp does not hold, the best in cross-validation.",
            0,
            MOST_STEPS,
            whole=True,
            placeholder="Automatic",
        ),
    ] = None
    keep_together: Together = None
    by_unit: ByUnit = True


@dataclass(frozen=True, eq=False)
class _Study:
    design: WideDesign
    seed: int
    spread: Floats
    steps: LarsPath
    # In the columns' own units, a line for each step.
    intercepts: Floats
    slopes: Floats
    cp: Floats
    # Only where there is no Cp, or rows belong together, which it does not allow for.
    curve: ValidationCurve | None

    @classmethod
    def of(cls, options: LarsOptions, design: WideDesign, seed: int, task: Task) -> "_Study":
        split, each = design.dealt(_FOLDS, seed)
        folds = split.squares(split.training([design.data[options.outcome or ""]], task), each, task.part(0, 0.2))
        whole, curve = folds.whole, None
        steps = least_angle(whole, options.method, task.part(0.2, 0.4))
        cp = steps.cp(whole.count)
        if np.isnan(cp[0]) or design.together:
            totals, at = [], np.arange(len(cp))
            for fold, (rest, score) in enumerate(folds.splits(task)):
                part = task.part(0.4, 1).share(fold, _FOLDS)
                totals.append(_losses(rest, score, int(folds.sizes[fold]), options.method, part).take(at, mode="clip"))
            curve = ValidationCurve.of(np.array(totals), folds.sizes)
        return cls(design, seed, whole.spread, steps, *whole.unscaled(whole.y_mean[0], steps.slopes), cp, curve)

    def step(self, options: LarsOptions) -> int:
        if options.step is not None:
            return min(options.step, len(self.cp) - 1)
        return self.curve.choice(False) if self.curve else int(self.cp.argmin())

    def fit(self, options: LarsOptions) -> RegularizedFit:
        at, outcome = [self.step(options)], self.design.data[options.outcome or ""]
        refit = partial(_refit, options, self.seed)
        return RegularizedFit(
            self.design, (outcome,), self.intercepts[at], self.slopes[at], refit, options.step is not None
        )


def _losses(rest: GramMoments, score: Scorer, held: int, method: str, task: Task) -> Floats:
    """On a fold, at each step of the other rows' path."""

    def losses(slopes: Floats) -> Floats:
        return score(*rest.unscaled(rest.y_mean[0], slopes), 0)

    return losses(least_angle(rest, method, task, lambda slopes: losses(slopes[None])[0] / held).slopes)


def _refit(options: LarsOptions, seed: int, design: WideDesign, task: Task) -> RegularizedFit:
    return _Study.of(options, design, seed, task).fit(options)


@one_thread()
def run(options: LarsOptions, context: Context) -> Result:
    design, rows = design_for(context.data, [options.outcome or ""], options)
    key = study_key(options.changed(step=None), context)
    study = report.kept_study(key, design, lambda: _Study.of(options, design, context.seed, context.task))
    step, fit, steps, curve = study.step(options), study.fit(options), study.steps, study.curve
    last, at = len(study.cp) - 1, np.arange(float(len(study.cp)))
    handle = Handle(step, "step", lambda x: int(np.clip(round(x), 0, last)), f"Step {step}", lasting=True)
    entered = [design.predictor_names[place][1] for place in dict.fromkeys(np.concatenate(steps.moving).tolist())]
    lead = [f"For {fit.outcomes[0].noun}, the order of entry is {words.listing(entered, most=4)}."] * (len(entered) > 1)
    lead.append(report.kept_sentence(f"Step {step} of {last}", fit))
    sentences = list(filter(None, [report.strongest(fit, study.spread)]))
    notices = [*design.constant_notices(study.spread), *rows.notices]
    if curve:
        sentences.append(report.miss_sentence(fit.outcomes[0], curve.mean[step], curve.mean[0]))
        notices.insert(0, report.skill_check(curve, curve.mean[step], "choice", len(study.spread)))
        how = f"predicted best in {report.validation_in_words(curve, design)}"
        choice = report.curve_plot(_AXIS, at, curve, "Mean squared error", handle)
    else:
        notices.insert(0, report.skill_unchecked("No rows were held out. “Compare for prediction” does that."))
        how, caption = "has the lowest Cp", "Cp estimates the error on new rows. Lower is better."
        choice = PlotSpec(_AXIS, Axis("Cp"), (Line(at, study.cp), handle), caption=caption)
    if not steps.complete:
        text = f"The path was stopped after {words.count(last, 'step')}, short of least squares."
        notices.append(Notice(code="path_cut_short", level="note", title="Path cut short", text=text))
    explained = words.percent(round(1 - steps.rss[step] / steps.rss[0], 9))
    small_print = (
        f"This step {how if options.step is None else 'was set by hand'}. It accounts for {explained} of the "
        f"variation in the {design.size_in_words} that it was fitted to; expect less in new rows."
    )
    tables = report.coefficient_table(fit, study.spread), _steps_table(study), _path_table(study)
    findings = Findings(
        sentences=(*headed(*lead), *sentences),
        context=(small_print,),
        notices=tuple(notices),
        tables=tables,
    )
    paths = partial(report.path_plot, design, _AXIS, at, steps.slopes, steps.slopes[step], handle)
    plots = (
        PlotOffer("path", "Coefficient paths", paths),
        PlotOffer("choice", "Cross-validation" if curve else "Cp", lambda _: choice, 1),
        *report.observed_offers(fit),
    )
    return Result(
        findings,
        plots,
        report.fitted_columns(fit),
        fit,
        options.changed(keep_together=design.together),
        keeps_alive=study,
    )


def _steps_table(study: _Study) -> Table:
    steps, names, changes = study.steps, study.design.predictor_names, [""]
    for before, after in pairwise(steps.moving):
        joined = [f"+ {names[place][1]}" for place in np.setdiff1d(after, before)]
        changes.append(
            ", ".join(joined + [f"{words.MINUS} {names[place][1]}" for place in np.setdiff1d(before, after)])
        )
    columns = [
        (
            Heading("change", "Change", "The predictor that joins (+), or that leaves or stops moving (−).", "text"),
            changes,
        ),
        (Heading("kept", "Kept", "How many predictors are not zero.", "count"), np.count_nonzero(steps.slopes, axis=1)),
        (Heading("rss", "RSS", "The sum of the squared misses in the rows fitted."), steps.rss),
        (Heading("cp", "Cp", "Mallows's estimate of the error on new rows. Lower is better.", "statistic"), study.cp),
    ]
    return Table.of("steps", "Order of entry", "Step", [(str(step),) * 2 for step in range(len(changes))], columns)


def _path_table(study: _Study) -> Table:
    slopes, names = study.slopes, study.design.predictor_names
    whole = slopes.size <= _MOST_PATH_CELLS
    places = np.arange(len(names)) if whole else np.flatnonzero(slopes.any(axis=0))
    columns = [
        (Heading(*names[place], "Its coefficient at the end of each step.", "loose"), slopes[:, place])
        for place in places
    ]
    rows = [(str(step),) * 2 for step in range(len(slopes))]
    note = "" if whole else "Predictors that never enter are left out."
    return Table.of("path", "Coefficients at each step", "Step", rows, columns, note=note)


def tuned(options: LarsOptions, context: Context) -> Tuned:
    design = design_for(context.data, [options.outcome or ""], options)[0]
    kind = "forward.stagewise" if options.method == "stagewise" else options.method
    r = (
        f'path <- function(x, y) lars::lars(x, y, type = "{kind}", use.Gram = ncol(x) < 500)',
        "fit <- function(x, y, step) {",
        "  slopes <- rbind(coef(path(x, y)))",
        "  slopes <- slopes[min(step + 1, nrow(slopes)), ]",
        "  c(intercept = mean(y) - sum(colMeans(x) * slopes), slopes)",
        "}",
    )
    python: tuple[str, ...] = (
        f"# scikit-learn has no {_METHODS[options.method].lower()} path: the R script gives it.",
    )
    if in_python := options.method in ("lasso", "lar"):
        path = f'path = lars_path(z, y - y.mean(), method="{options.method}")[2]'
        found = "level, slopes = y.mean(), path[:, min(step, path.shape[1] - 1)]"
        python = ("from sklearn.linear_model import lars_path", python_fit("step", path, found))
    return Tuned(
        predictors(design, [options.outcome or ""], options.keep_together) + Script(r, python),
        lambda rows, task: _Study.of(options, replace(design, rows=rows), context.seed, task).step(options),
        in_python=in_python,
    )


def script(options: LarsOptions, context: Context) -> Script:
    model, design = tuned(options, context), design_for(context.data, [options.outcome or ""], options)[0]
    step = int(model.setting(design.rows, context.task))
    r = "summary(path(x, y))", "coef(path(x, y))", f"cbind(estimate = fit(x, y, step = {step}))"
    cp = ["# Plainfit's Cp counts the coefficients that are not zero, so it may differ."]
    python = (f'print(pd.DataFrame({{"estimate": fit(x, y, step={step})}}, names))',)
    return model.lines + Script((*cp * (options.method == "stagewise"), *r), python * model.in_python)


def methods(given: Settings) -> Iterator[str]:
    path = given.text("method").lower()
    yield f"The {path} path was traced for predicting {given['outcome']} from {given.text('terms')}."
    if together := kept_together(given):
        yield f"Steps were assessed by cross-validation{together}."


ANALYSIS = Analysis(
    key="lars",
    question="See which columns enter first",
    method="least-angle regression",
    other_names="LARS, stepwise, forward selection",
    family=FAMILY,
    place=20,
    options=LarsOptions,
    run=run,
    title=lambda options: report.title_of("LARS", [options.outcome]),
    script=script,
    tuned=tuned,
    weights=("frequency",),
    methods=methods,
    sample={"outcome": "y", "terms": ["x", "z", "group"]},
)
