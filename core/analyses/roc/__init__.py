"""Diagnostic tests: how well a column or a model tells who has a condition."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from core import words
from core.analyses.roc import plots
from core.analyses.roc.markers import FOLDS, Marker, markers_of
from core.analyses.roc.options import RocOptions
from core.analyses.roc.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.design.events import Events
from core.inference.group_tests.wording import answer, based_on
from core.inference.means.comparisons import ADJUSTED_P
from core.inference.regression.tables import AUC, STANDARD_ERROR, Columns, estimate_columns, interval_columns
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.table import Heading, Table
from core.stats.adjust import adjusted
from core.stats.estimates import Estimates

_MEASURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "lr_positive": "Likelihood ratio of a positive",
    "lr_negative": "Likelihood ratio of a negative",
}
_FEWEST, _FLATTERY = 20, 0.02


def run(options: RocOptions, context: Context) -> Result:
    markers, events, rows = markers_of(options, context)
    data, task, first = context.data, context.task, markers[0]
    task.progress(0.3)
    areas = Estimates(
        np.array([each.roc.auc for each in markers]), np.array([each.roc.se() or np.nan for each in markers]), np.inf
    )
    ends = np.clip(areas.interval(options.confidence), 0, 1)
    # A row of a tally would take all its cases out of the fit at once.
    refitted = [each for each in markers if each.model and data.frequencies is None]
    held_out = {
        each: each.held_out_auc(rows.used, context.seed, task.part(0.3, 0.9).share(done, len(refitted)))
        for done, each in enumerate(refitted)
    }
    pairs = list(combinations(markers, 2))
    gaps = Estimates(
        np.array([a.roc.auc - b.roc.auc for a, b in pairs]), np.array([a.roc.se(b.roc) for a, b in pairs]), np.inf
    )
    others, cases = first.roc.positives[:, 0]
    tables = [_areas(markers, areas, ends, held_out), *[_tests(pairs, gaps, options)] * bool(pairs)]
    sentences = _of_areas(markers, events, ends, gaps, options.confidence)
    unseen = tuple(
        f"On rows that it has not seen, the AUC of {each.name} is {words.fixed(area, 2)}."
        for each, area in held_out.items()
        if np.isfinite(area)
    )
    sentences = (
        (*answer(sentences[0], unseen[0]), *sentences[1:]) if len(markers) == len(unseen) == 1 else sentences + unseen
    )
    findings = Findings(
        sentences=(_at_cutoff(first), *sentences)
        if len(markers) == 1 and first.is_yes_no
        else (*sentences, _at_cutoff(first)),
        detail=(
            "The AUC is how often a row with the condition scores as more suspect than one without: a coin gets half.",
            *map(_at_cutoff, markers[1:]),
        ),
        notices=(*_checks(markers, held_out, options), *rows.notices),
        tables=(*tables, _accuracy(markers, cases / (cases + others), options), _confusion(markers)),
    )
    counted = f"Of {based_on(data, cases + others)}, {words.whole(cases)} have the condition ({events.told})."
    tuned = "A cut-off that was picked on these rows will do somewhat worse on others."
    offers = (
        PlotOffer("roc", "ROC curve" + "s" * bool(pairs), partial(plots.curves_plot, markers)),
        PlotOffer("rows", f"{first.name} in each row", partial(plots.rows_plot, first, events, data), 1),
        PlotOffer("cutoffs", "Each cut-off", partial(plots.trade_off_plot, first), 2),
    )
    return Result(
        findings.ending_with(counted, *[tuned] * first.is_tuned), offers, in_force=options.changed(event=events.level)
    )


def _of_areas(
    markers: Sequence[Marker], events: Events, ends: Floats, gaps: Estimates, confidence: float
) -> tuple[str, ...]:
    def area(place: int, level: str = "") -> str:
        low, high = (words.fixed(each, 2) for each in ends[:, place])
        return words.fixed(markers[place].roc.auc, 2) + f" ({level}{low} to {high})" * bool(np.isfinite(ends[0, place]))

    order, level = np.argsort([-each.roc.auc for each in markers], kind="stable"), f"{words.percent(confidence, 6)} CI "
    best, opening = markers[order[0]], f"For telling {events.told}, the area under the ROC curve (AUC)"
    if len(markers) == 1:
        is_open = ends[0, 0] <= 0.5 <= ends[1, 0]
        return answer(
            f"{opening} of {best.name} is {area(0, level)}.", "That may be no better than chance." * bool(is_open)
        )
    best_area, worst = f"{area(order[0], level)} for {best.name}", f"{area(order[-1])} for {markers[order[-1]].name}"
    if len(markers) > 2:
        clear = int(np.sum(adjusted(gaps.p, "holm") < 1 - confidence))
        differ = f"Of the {len(gaps.p)} pairs, {clear or 'none'} clearly differ{'s' * (clear < 2)}."
        return answer(f"{opening} runs from {best_area} to {worst}.", differ)
    claim = "They differ" if gaps.p[0] < 1 - confidence else "The data leave open which is better"
    tested = f"{claim} (DeLong's {words.p_statement(gaps.p[0])})." if np.isfinite(gaps.p[0]) else ""
    return answer(f"{opening} is {best_area} and {worst}.", tested)


def _at_cutoff(marker: Marker) -> str:
    (a, b, c), (d, e, f) = ([words.percent(share) for share in line] for line in marker.accuracy[:2])
    level, how = words.percent(marker.options.confidence, 6), " (by Youden's index)" * marker.is_tuned
    what = f"the chance by {marker.name}" if marker.model else marker.name
    return (
        f"Taken as positive where {what} is {marker.rule}{how}, the test has a sensitivity of {a} ({level} CI {b} to "
        f"{c}) and a specificity of {d} ({e} to {f})."
    )


def _areas(markers: Sequence[Marker], areas: Estimates, ends: Floats, held_out: dict[Marker, float]) -> Table:
    best = Heading("youden", "Youden's index", "The greatest sensitivity + specificity − 1 of any cut-off.", "ratio")
    columns: Columns = [
        (
            Heading("estimate", AUC.label, "How often a case scores as more suspect than a non-case.", "ratio"),
            areas.value,
        ),
        *interval_columns(ends[0], ends[1], markers[0].options.confidence, style="ratio"),
        (Heading("se", "SE", STANDARD_ERROR.help, "ratio"), areas.se),
        (best, [each.roc.youden[0] for each in markers]),
    ]
    unseen = Heading(
        "held_out_auc", "Cross-validated", f"The AUC of a model's refits without each of {FOLDS} folds.", "ratio"
    )
    columns += [(unseen, [held_out.get(each) for each in markers])] * bool(held_out)
    lines, note = [(each.name, each.name) for each in markers], "Intervals are DeLong's."
    return Table.of("auc", "Area under the ROC curve", "Test", lines, columns, note=note, unfolded=True)


def _tests(pairs: Sequence[tuple[Marker, Marker]], gaps: Estimates, options: RocOptions) -> Table:
    columns = estimate_columns(gaps, options.confidence, "The first test's AUC less the second's.")
    columns += [(ADJUSTED_P, adjusted(gaps.p, "holm"))] * (len(pairs) > 1)
    note = "DeLong's tests for the same rows." + " The adjustment is Holm's." * (len(pairs) > 1)
    if any(a.model or b.model for a, b in pairs):
        note += " To ask whether a column adds to a model, use that model's test of the term: this one misses much."
    lines = [(f"{a.name} vs {b.name}", f"{a.name} − {b.name}") for a, b in pairs]
    return Table.of("tests", "Do the areas differ?", "Tests", lines, columns, note=note)


def _accuracy(markers: Sequence[Marker], share: float, options: RocOptions) -> Table:
    lines = [
        (f"{each.name}|{key}", f"{each.name}: " * (len(markers) > 1) + label)
        for each in markers
        for key, label in _MEASURES.items()
    ]
    value, low, high = np.vstack([each.accuracy for each in markers]).T
    columns = [
        (Heading("estimate", "Estimate", "A share from 0 to 1, or a ratio of two.", "ratio"), value),
        *interval_columns(low, high, options.confidence, style="ratio"),
    ]
    rules = words.listing([f"{each.name} is {each.rule}" for each in markers], most=20)
    prevalence = f"{words.percent(options.prevalence or share, 3)}{', as in these rows' * (not options.prevalence)}"
    note = f"Positive means that {rules}. Predictive values are for a prevalence of {prevalence}."
    return Table.of("accuracy", "Accuracy at the cut-off", "Measure", lines, columns, note=note, unfolded=True)


def _confusion(markers: Sequence[Marker]) -> Table:
    headings = (
        Heading("true_positives", "True positives", "Have the condition, and test positive.", "count"),
        Heading("false_negatives", "False negatives", "Have the condition, but test negative.", "count"),
        Heading("false_positives", "False positives", "Lack the condition, but test positive.", "count"),
        Heading("true_negatives", "True negatives", "Lack the condition, and test negative.", "count"),
    )
    counts = np.array([each.roc.confusion(each.cutoff).ravel()[::-1] for each in markers]).T
    lines = [(each.name, f"{each.name}: {each.rule}") for each in markers]
    return Table.of("confusion", "Classification", "Test", lines, zip(headings, counts, strict=True))


def _checks(markers: Sequence[Marker], held_out: dict[Marker, float], options: RocOptions) -> Iterator[Notice]:
    if turned := [each.name for each in markers if not each.model and each.roc.auc < 0.5 - 1e-12]:
        text = f"The AUC of {words.quoted_listing(turned)} is under a half, so the other end points to the condition."
        lower = [name for name in options.tested if (name in options.lower) != (name in turned)]
        remedy = ChangeOptions("Turn it round", {"columns": list(options.tested), "lower": lower})
        yield warning("direction", "The wrong way round", text, "roc", (remedy,))
    fewest = markers[0].roc.positives[:, 0].min()
    if fewest < _FEWEST or any(each.roc.auc in (0, 1) for each in markers):
        cause = (
            f"The smaller group has only {words.whole(fewest)}" if fewest < _FEWEST else "A test parts the rows wholly"
        )
        text = f"{cause}, so the interval of an AUC is rough, or cannot be given. Those of the shares are exact."
        yield Notice(code="few_events", level="note", title="Rough intervals", text=text)
    else:
        text = f"The smaller group has {words.whole(fewest)}."
        yield Notice(code="few_events", level="passed", title="Enough of both kinds", text=text)
    losses = {each.name: each.roc.auc - held_out.get(each, np.nan) for each in markers if each.model}
    if flattered := [name for name, loss in losses.items() if loss > _FLATTERY]:
        text = f"The AUC of {words.listing(flattered)} falls on rows that it was not fitted to. Report the lower one."
        yield Notice(code="optimistic", level="note", title="The model flatters itself", text=text)
    elif np.isnan([*losses.values()]).any():
        text = "A model is scored on the rows that it was fitted to, and could not be cross-validated."
        yield Notice(code="optimistic", level="not_checked", title="Holds on unseen rows", text=text)
    elif losses:
        text = "Cross-validation gives nearly the same AUC."
        yield Notice(code="optimistic", level="passed", title="Holds on unseen rows", text=text)


def methods(given: Settings) -> Iterator[str]:
    event = getattr(given.result.in_force, "event", given["event"])
    tests = words.long_listing([given.text("columns"), *given.said(models="the chances from {}")])
    given.skip("event")
    yield (
        f"The accuracy of {tests} for {given['outcome'] or 'the outcome'}{f' = {event}' * bool(event)} was assessed by "
        "ROC curves, with DeLong's intervals and tests for the areas under them."
    )
    yield from given.said(lower="Lower values were taken as positive in {}.")
    if given["cutoff"] is not None:
        yield f"The first test's cut-off was set to {given.text('cutoff')}, and any other's maximised Youden's index."
    else:
        yield "Cut-offs maximised Youden's index."
    yield "Shares have exact (Clopper-Pearson) intervals, and likelihood ratios have intervals on the log scale."
    yield from given.said(prevalence="Predictive values were derived from the likelihood ratios at a prevalence of {}.")
    if given["models"]:
        yield f"Models were scored on their own rows and, where they could be, by {FOLDS}-fold cross-validation."


ANALYSIS = Analysis(
    key="roc",
    question="Judge a diagnostic test",
    method="ROC curve, sensitivity and specificity",
    other_names="AUC, AUROC, DeLong test, Youden index, cut-off, predictive values, PPV, NPV, screening, biomarker",
    family="Compare groups",
    place=80,
    options=RocOptions,
    run=run,
    title=lambda options: f"Tests for {options.outcome}" if options.outcome else "ROC curve",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "arm", "columns": ["y", "x"]},
)
