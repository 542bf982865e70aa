"""Building a scale: how reliable the sum of some items is, and each row's score."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec.structs import replace as with_fields

from core import words
from core.analyses.reliability import checks
from core.analyses.reliability.options import ScaleOptions
from core.analyses.reliability.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.analysis.step_offer import StepOffer
from core.arrays import Floats
from core.errors import UserError
from core.inference.multivariate.items import Items, matrix_plot, residuals_offer
from core.inference.multivariate.matrix import shared_units
from core.inference.multivariate.options import FAMILY
from core.plots.bars import ranking_plot
from core.plots.counts import histogram
from core.plots.shown import Shown
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.factors.extraction import extract
from core.stats.factors.reliability import cronbach_alpha, feldt_interval, mcdonald_omega, without_each
from core.stats.one_thread import one_thread
from core.steps.across import Scale
from core.task import Task

_GRADES = ((0.9, "very high"), (0.8, "good"), (0.7, "acceptable"), (0.6, "doubtful"), (-np.inf, "poor"))
_ACCEPTABLE = 0.7
_UNITS = "Several rows are of one person or thing, and are taken as unrelated, so the intervals may be too narrow."
_Estimate = tuple[float, float, float]


@one_thread()
def run(options: ScaleOptions, context: Context) -> Result:
    data, level = context.data, options.confidence
    items = Items.of(data, options.columns_used(), context.task.part(0, 0.8))
    step, measures, p = options.step(data), items.measures, len(items.r)
    signs = np.array([-1 if name in options.reverse else 1 for name in items.names])
    items = replace(items, r=items.r * np.outer(signs, signs))
    cov = items.r * np.outer(measures.sds, measures.sds)
    if np.isnan(alpha := cronbach_alpha(cov)):
        raise UserError(f"{words.quoted_listing(items.names)} add up to the same in every row. Reverse or remove one.")
    one = extract(items.r, 1, "ml", context.task) if p > 2 and not items.redundant() else None
    found = {"alpha": (alpha, *feldt_interval(alpha, p, items.n, level))}
    if one and one.converged:
        found["omega"] = mcdonald_omega(items.r, measures.sds, one, items.n, level)
    (rest, without), turned = without_each(cov), checks.backwards(items)
    labels = [name + " (reversed)" * (name in options.reverse) for name in items.names]
    means = np.where(signs > 0, measures.means, step.lowest + (step.highest or 0) - measures.means)
    divisor = p if step.statistic == "mean" else 1
    doubt = f"But first, {words.listing(turned, most=3)} may need reversing." * bool(turned)
    heywood = items.named(one.heywood) if one else []
    findings = Findings(
        sentences=headed(_headline(p, found, level, judged=not turned), doubt),
        context=(
            items.based_on(),
            *[f"Reversed: {words.listing(options.reverse)}."] * bool(options.reverse),
            *[f"ω is unsure, as its one factor leaves no error in {words.listing(heywood)}."] * bool(heywood),
            *["ω needs three or more items, none of which follows from the others."] * (one is None),
        ),
        detail=(_rule(step),),
        advice=("Add to table, above, gives each row its score.",),
        notices=(
            *checks.about_items(options, items, turned, rest),
            checks.one_dimension(items, one, context),
            *checks.like_spreads(items),
            *(with_fields(each, text=_UNITS) for each in shared_units(data, measures.rows.used, items.names)),
            *measures.notices,
        ),
        tables=(
            _scale_table(items, found, level, means.sum() / divisor, np.sqrt(cov.sum()) / divisor),
            _item_table(items, labels, means, rest, without),
        ),
    )
    r, name = items.r, words.unused_name(step.name, data.names)

    def scores(task: Task) -> PlotSpec:
        column = replace(step.compute(data)[0], name=name)
        return histogram(Shown(data.with_column(column), np.flatnonzero(data.in_use & ~column.blank)), name, None)

    plots = (
        PlotOffer("reliability", "Reliability", lambda _: _reliability_plot(found, level)),
        PlotOffer("items", "Each item with the rest", lambda _: _item_plot(labels, rest, turned), panel=1),
        PlotOffer("correlations", "Correlations", lambda _: matrix_plot(labels, labels, r, "Correlation")),
        PlotOffer("scores", "Scores", scores),
        *([items.scree(context.seed), residuals_offer(labels, one.residuals(r))] if one else []),
    )
    offer = StepOffer("score", step.name, lambda: replace(step.compute(data)[0], name=step.name), step)
    return Result(findings, plots, (offer,))


def _headline(items: int, found: dict[str, _Estimate], confidence: float, judged: bool) -> str:
    told = []
    for name, (value, low, high) in zip(("Cronbach's α", "McDonald's ω"), found.values(), strict=False):
        ends = f" ({words.percent(confidence, 6)} CI {words.bounded(low, 2)} to {words.bounded(high, 2)})"
        told.append(f"{name} is {words.bounded(value, 2)}{ends * bool(low <= high)}")
    grade = next(word for least, word in _GRADES if round(found["alpha"][0], 2) >= least)
    lead = f"The {items} items form a scale of {grade} reliability:" if judged else f"As the {items} items stand,"
    return f"{lead} {' and '.join(told)}."


def _rule(step: Scale) -> str:
    ends = f"{words.exact(step.lowest)} to {words.exact(step.highest or 0)}"
    turned = f", after reversing {words.long_listing(step.reverse)} on a scale of {ends}" * bool(step.reverse)
    blanks = "A row with any item unanswered has no score."
    if step.fewest and step.fewest < len(step.columns):
        blanks = f"A row with at least {step.fewest} of them answered has the mean of those, and any other no score."
    return f"The score is the {step.statistic} of the {len(step.columns)} items{turned}. {blanks}"


def _scale_table(items: Items, found: dict[str, _Estimate], confidence: float, mean: float, sd: float) -> Table:
    columns: list[tuple[Heading, float]] = [(Heading("n", "Rows", "Those with every item answered.", "count"), items.n)]
    for key, label, about in (
        (
            "alpha",
            "Cronbach's α",
            "The share of the score's variance that is not error, if the items are equally good.",
        ),
        ("omega", "McDonald's ω", "The share of the score's variance that comes from one common factor."),
    ):
        ends = Heading.of_interval(key, f"{label[-1]}, {{}} CI", confidence, "The values that fit the data.", "ratio")
        columns += zip((Heading(key, label, about, "ratio"), *ends), found.get(key, (np.nan,) * 3), strict=True)
    about = "α if every item had the same spread. For two items, it is the Spearman-Brown coefficient."
    p = len(items.r)
    columns += [
        (Heading("standardized_alpha", "Standardised α", about, "ratio"), cronbach_alpha(items.r)),
        (Heading("r", "Mean correlation", "Between two of the items.", "ratio"), (items.r.sum() - p) / (p * p - p)),
        (Heading("mean", "Mean score", "Of the rows with every item answered."), mean),
        (Heading("sd", "SD of the score", "Of the rows with every item answered."), sd),
    ]
    return Table.of("scale", "The scale", "", [("all", "All items")], columns, sideways=True)


def _item_table(items: Items, labels: list[str], means: Floats, rest: Floats, without: Floats) -> Table:
    columns = [
        (Heading("mean", "Mean", "After any reversal."), means),
        (Heading("sd", "SD", "The standard deviation of the answers."), items.measures.sds),
        (Heading("item_rest", "Item-rest r", "Its correlation with the sum of the other items.", "ratio"), rest),
        (Heading("alpha_without", "α without it", "Above the scale's α, the item lowers it.", "ratio"), without),
    ]
    return Table.of("items", "The items", "Item", zip(items.names, labels, strict=True), columns, unfolded=True)


def _reliability_plot(found: dict[str, _Estimate], confidence: float) -> PlotSpec:
    value, low, high = np.array(list(found.values()), float).T
    layers = Intervals(np.arange(float(len(value))), value, low, high, lying=True), Rule(_ACCEPTABLE, upright=True)
    across = Axis("Reliability", limits=(min(np.nanmin([*low, *value]) - 0.05, 0), 1))
    least = words.bounded(_ACCEPTABLE, 2)
    caption = f"With {words.percent(confidence, 6)} intervals. The dashes mark the conventional minimum, {least}."
    return PlotSpec(across, Axis("", ("α", "ω")[: len(value)], inverted=True), layers, caption=caption)


def _item_plot(labels: list[str], rest: Floats, turned: list[str]) -> PlotSpec:
    caption = "Items that stop short of the dashes add little."
    if turned:
        caption = f"Reverse {words.listing(turned, most=3)} first: until then they pull down the other items too."
    spec = ranking_plot(Axis("Correlation with the other items"), labels, np.nan_to_num(rest), caption)
    return replace(spec, layers=(spec.layers[0], Rule(checks.WEAK, upright=True)))


def methods(given: Settings) -> Iterator[str]:
    omega = ", and by McDonald's ω from a one-factor maximum likelihood model, with a delta-method interval"
    items = f"the {len(given['columns'])} items in its table" if given.reports("items") else given.text("columns")
    yield (
        f"The internal consistency of {items} was estimated, on the rows with every item answered, by "
        f"Cronbach's α with Feldt's interval{omega * (len(given['columns']) > 2)}."
    )
    steps = [offer.step for offer in given.result.columns if isinstance(offer, StepOffer)]
    if steps and isinstance(steps[0], Scale):
        given.skip("reverse", "statistic", "fewest", "lowest", "highest")
        yield _rule(steps[0])


ANALYSIS = Analysis(
    key="reliability",
    question="Build a scale from items",
    method="reliability",
    other_names="Cronbach's alpha, McDonald's omega, internal consistency, item analysis, questionnaire score, KR-20",
    family=FAMILY,
    place=12,
    options=ScaleOptions,
    run=run,
    title=lambda options: options.score_name,
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "z"]},
)
