"""External validation: how well a fitted model predicts the rows of another table."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.validation.options import ValidationOptions
from core.analyses.validation.sample import Sample
from core.analyses.validation.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Bools, Floats
from core.data.column import Column, Kind
from core.design.wide import unit_of
from core.inference.regression.classifier_plots import calibration_plot, roc_plot
from core.inference.regression.tables import interval_columns
from core.inference.validation import confusion, report
from core.inference.validation.new_rows import in_any
from core.inference.validation.options import FAMILY
from core.results.brevity import headed
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.notice import ExcludeRows, Notice, level_for, pack_ids
from core.results.plot import Members, PlotSpec
from core.results.table import Heading, Style, Table
from core.stats.glm.classification import RocCurve
from core.stats.performance import NEAREST, linear_calibration, logistic_calibration
from core.task import Task

# Of each outcome, or of rows for a number (Collins, Ogundimu and Altman 2016).
_ENOUGH = 100
_RATES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
# By key: the label, and the estimate with its ends.
_Measures = dict[str, tuple[str, Floats]]


def run(options: ValidationOptions, context: Context) -> Result:
    sample = Sample.of(options, context)
    scores, seen, measures = sample.scores, sample.seen_before(), _measures(sample, context.task.part(0.9, 1))
    model, (first, *rest) = scores.model, scores.in_words()
    unit = "row" if context.data.frequencies is None else "case"
    rows = words.count(scores.counts.sum(), unit if seen.any() else f"new {unit}")
    untrue = (
        f"It was fitted to {'all' if seen.all() else words.whole(scores.counts @ seen)} of them, which flatters it."
    )
    calibration, plots = list(_calibration(sample, measures)), tuple(_plots(sample))
    findings = Findings(
        sentences=headed(f"On {rows}, {words.quoted(model.title)} {first}", untrue * bool(seen.any()), *rest),
        context=(_fitted_to(sample), *model.remarks),
        notices=(_overlap(sample, seen, plots[0].key), *calibration, *_cautions(sample), *sample.notices),
        tables=(_table(sample, measures), *_confusion_tables(sample)),
    )
    offers = (
        ColumnOffer(f"predicted_{place}", name, partial(Column, name, Kind.NUMBER, sample.new.predicted[place]))
        for place, target in enumerate(model.targets)
        for name in [target.name if model.fit.predicts_chances else f"Predicted {target.name}"]
    )
    return Result(findings, plots, tuple(offers))


def _fitted_to(sample: Sample) -> str:
    model, table = sample.scores.model, sample.source.table
    where = words.quoted(table) if table else "this table"
    said = f"{words.quoted(model.title)} was fitted to {model.design.size_in_words} of {where}."
    if sample.prepared:
        said += f" The same steps were used to prepare {words.listing(sample.prepared)}."
    return said + f" Predictions are for an average {words.listing(model.groupings)}." * bool(model.groupings)


def _measures(sample: Sample, task: Task) -> _Measures:
    scores = sample.scores
    given = scores.observed[0], scores.predicted[0], scores.counts, scores.confidence

    def calibration(intercept: Floats, slope: Floats) -> _Measures:
        return {"intercept": ("Calibration intercept", intercept), "slope": ("Calibration slope", slope)}

    if not scores.model.fit.predicts_chances:
        errors = {"rmse": ("RMSE", np.sqrt(scores.squared_error)), "mae": ("MAE", scores.absolute_error)}
        return errors | {"r2": ("R²", scores.explained)} | calibration(*linear_calibration(*given))
    accuracy = {"accuracy": ("Accuracy", scores.accuracy)}
    brier = {"brier": ("Brier score", scores.squared_error), "scaled_brier": ("Scaled Brier score", scores.explained)}
    if not scores.is_yes_no:
        areas = {f"auc|{level}": (f"AUC: {level}", scores.auc(i)) for i, level in enumerate(sample.levels)}
        return accuracy | brier | areas
    rates = dict(zip(_RATES, zip(_RATES.values(), scores.rates, strict=True), strict=True))
    return {"auc": ("AUC", scores.auc())} | brier | calibration(*logistic_calibration(*given, task)) | rates | accuracy


def _table(sample: Sample, measures: _Measures) -> Table:
    scores, (value, low, high) = sample.scores, np.array([each for _, each in measures.values()]).T
    of_chances = scores.model.fit.predicts_chances
    style: Style = "ratio" if of_chances else "loose"
    columns = [
        (Heading("estimate", "Estimate", "On these rows, with the model as it was fitted.", style), value),
        *interval_columns(low, high, scores.confidence, style=style),
    ]
    note = [f"N = {words.whole(scores.counts.sum())}", _fitted_to(sample)]
    note[0] += f", of which {_events(sample)}." if scores.is_yes_no else "."
    if scores.is_yes_no:
        note.append(f"Classification is at a probability threshold of {words.percent(scores.threshold, 6)}.")
        note += [f"For calibration, probabilities of 0 or 1 were moved in by {words.number(NEAREST)}."] * bool(
            np.any(scores.predicted % 1 == 0)
        )
    if "slope" in measures:
        note.append("Perfect calibration has an intercept of 0 and a slope of 1.")
    else:
        note.append("Each AUC is of one category against the rest.")
    rows = [(key, label) for key, (label, _) in measures.items()]
    return Table.of(
        "performance",
        "Predictive performance",
        "Measure",
        rows,
        columns,
        note=" ".join(note),
        unfolded=True,
        decimals=3 if of_chances else None,
    )


def _events(sample: Sample) -> str:
    events, size = sample.scores.confusion[1].sum(), sample.scores.counts.sum()
    return f"{words.whole(events)} ({words.percent(events / size)}) had {sample.outcome.noun} = {sample.levels[1]}"


def _how_classified(sample: Sample) -> str:
    if not sample.scores.is_yes_no:
        return "The predicted category is the most probable one."
    return f"A probability above {words.percent(sample.scores.threshold, 6)} predicts {sample.levels[1]}."


def _confusion_tables(sample: Sample) -> Iterator[Table]:
    if sample.scores.model.fit.predicts_chances:
        yield confusion.confusion_table(sample.scores.confusion.astype(int), sample.levels, _how_classified(sample))


def _plots(sample: Sample) -> Iterator[PlotOffer]:
    scores, data = sample.scores, sample.data

    def ranking(place: int) -> RocCurve:
        chances, y = scores.predicted[place], scores.observed[place]
        return RocCurve.of(chances, chances, scores.counts * y, scores.counts * (1 - y))

    def calibration(place: int, _: Task) -> PlotSpec:
        return calibration_plot(ranking(place), scores.confidence)

    def observed(_: Task) -> PlotSpec:
        values = np.full(len(data), np.nan)
        values[sample.rows] = scores.observed[0]
        caption = "The dashed line marks perfect prediction."
        return report.observed_plot(
            data, sample.rows, sample.outcome.changed(values=values), scores.predicted[0], caption
        )

    def classified(_: Task) -> PlotSpec:
        (truth, calls), levels = scores.classes, sample.levels
        members, counts = Members(sample.rows, truth * len(levels) + calls), scores.confusion.astype(int)
        return confusion.confusion_plot(counts, levels, members, data.row_ids, _how_classified(sample))

    if not scores.model.fit.predicts_chances:
        yield PlotOffer("calibration", "Observed against predicted", observed)
    elif scores.is_yes_no:
        yield PlotOffer("calibration", "Calibration", partial(calibration, 0))
        yield PlotOffer("roc", "ROC curve", lambda _: roc_plot([ranking(0)]), 1)
        yield PlotOffer("confusion", confusion.TITLE, classified, 2)
    else:
        yield PlotOffer("confusion", confusion.TITLE, classified)
        for place, level in enumerate(sample.levels):
            yield PlotOffer(f"calibration_{place}", f"Calibration: {level}", partial(calibration, place), 1)


def _overlap(sample: Sample, seen: Bools, plot: str) -> Notice:
    if not seen.any():
        text = "They do not repeat the rows that the model was fitted to."
        return Notice(code="training_rows", level="passed", title="The rows are new", text=text)
    which = "All the rows" if seen.all() else f"{words.whole(seen.sum())} of the {words.whole(len(seen))} rows"
    how = "are the same in outcome and predictors as rows" if sample.source.table else "are among those"
    # In the model's own table, that would take them from the model too.
    remedies = (ExcludeRows("Exclude them"),) * bool(sample.source.table and not seen.all())
    return Notice(
        code="training_rows",
        level=level_for(remedies),
        title="Not new rows",
        text=f"{which} {how} that the model was fitted to, so its performance is overstated.",
        advice="Test it on rows that had no part in choosing or fitting it.",
        packed_row_ids=pack_ids(sample.data.row_ids[sample.rows[seen]]),
        plot=plot,
        remedies=remedies,
    )


def _calibration(sample: Sample, measures: _Measures) -> Iterator[Notice]:
    if "slope" not in measures:
        return
    notice = partial(Notice, code="calibration", plot="calibration")
    (_, intercept), (_, slope) = measures["intercept"], measures["slope"]
    faults = [
        *["too low on average"] * bool(intercept[1] > 0),
        *["too high on average"] * bool(intercept[2] < 0),
        *["too extreme"] * bool(slope[2] < 1),
        *["not extreme enough"] * bool(slope[1] > 1),
    ]
    if faults:
        yield notice(level="note", title="Miscalibrated", text=f"The predictions are {words.listing(faults)}.")
    elif np.isfinite(intercept + slope).all():
        text = "The intervals of the calibration intercept and slope include 0 and 1."
        yield notice(level="passed", title="No clear miscalibration", text=text)
    else:
        yield notice(level="not_checked", title="Calibration", text="Its slope cannot be estimated from these rows.")


def _cautions(sample: Sample) -> Iterator[Notice]:
    scores, data, note = sample.scores, sample.data, partial(Notice, level="note")
    of_chances = scores.model.fit.predicts_chances
    if (fewest := scores.confusion.sum(axis=1).min() if of_chances else scores.counts.sum()) < _ENOUGH:
        text = f"{'The rarest outcome has' if of_chances else 'There are'} {words.count(fewest, 'case')}"
        text += f". With fewer than {_ENOUGH}, estimates of performance are imprecise."
        yield note(code="few_events", title="A small sample", text=text)
    if beyond := {name: rows[sample.rows] for name, rows in sample.new.beyond.items() if rows[sample.rows].any()}:
        rows = sample.rows[in_any(beyond, len(sample.rows))]
        text = (
            f"In {words.count(len(rows), 'row')}, {words.listing([*beyond], 'or')} lies beyond the values that the "
            "model was fitted to. They are scored with the rest."
        )
        yield note(
            code="extrapolation",
            title="Beyond the fitted range",
            text=text,
            packed_row_ids=pack_ids(data.row_ids[rows]),
        )
    if unit := unit_of(data, sample.rows, ()) or words.listing(
        [each for each in scores.model.groupings if each in data]
    ):
        text = f"The intervals take the rows as independent. If those of one {unit} are alike, they are too narrow."
        yield note(code="groups", title="Rows in groups", text=text)
    if (weights := getattr(sample.source.options, "weights", None)) and data.frequencies is None:
        text = f"The model was weighted by {weights}, but here every row counts once."
        yield note(code="unweighted", title="Scored without weights", text=text)


def methods(given: Settings) -> Iterator[str]:
    yield f"The model {given.text('model')} was applied to these rows without refitting or recalibration."
    # Repeated for groups, each row's key starts with its group.
    keys = {part for key in given.result.findings.table("performance").row_keys for part in key.split("|")}
    threshold, losses = given.text("threshold"), "by the delta method on the log scale"
    if "rmse" in keys:
        yield (
            "Performance was measured by the root mean squared error (RMSE), the mean absolute error (MAE) and R² (one "
            f"minus the ratio of the squared error to the outcome's variance in these rows), with intervals {losses}. "
            "The calibration intercept is the mean of observed minus predicted values, and the calibration slope is "
            "from a linear regression of observed on predicted values."
        )
        return
    yield (
        "Discrimination was measured by the area under the ROC curve (AUC), with DeLong's interval, and overall "
        "performance by the Brier score and the scaled Brier score (one minus its ratio to that of the outcome's "
        f"prevalence in these rows), with intervals {losses}."
    )
    if "slope" in keys:
        yield (
            "The calibration slope, and the intercept with the slope fixed at 1, are from logistic regressions of the "
            "outcome on the logit of the predicted probability, with Wald intervals. Sensitivity, specificity, "
            f"predictive values and accuracy, at a probability threshold of {threshold}, have exact (Clopper-Pearson) "
            "intervals."
        )
    else:
        yield "Accuracy, of the most probable category, has an exact (Clopper-Pearson) interval."


ANALYSIS = Analysis(
    key="validation",
    question="Test a model on new rows",
    method="external validation",
    other_names="test set, holdout, temporal validation, calibration slope, Brier score, TRIPOD",
    family=FAMILY,
    place=45,
    options=ValidationOptions,
    run=run,
    title=lambda options: "Validation",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"model": "model"},
)
