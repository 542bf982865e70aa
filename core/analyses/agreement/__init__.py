"""Agreement: whether raters, methods or occasions give a subject the same value."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.agreement.categories import coefficient, of_categories
from core.analyses.agreement.options import AgreementOptions
from core.analyses.agreement.ratings import Ratings
from core.analyses.agreement.script import script
from core.analyses.agreement.two_methods import TwoMethods
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.errors import UserError
from core.inference.group_tests.wording import answer, based_on
from core.inference.regression.tables import interval_columns
from core.results.findings import Findings, PlotOffer
from core.results.plot import Axis, Line, PlotSpec, Points
from core.results.table import Heading, Table
from core.stats.agreement import icc
from core.task import Task

_KINDS = {"1": "raters differ by row", "2": "absolute agreement", "3": "consistency"}
_ICCS = {
    f"ICC{kind}{mean}": f"ICC({kind},{mean or 1}): {said}, {'mean rating' if mean else 'single rating'}"
    for mean in ("", "k")
    for kind, said in _KINDS.items()
}
# Koo and Li (2016).
_GRADES, _BOUNDS = ("poor", "moderate", "good", "excellent"), (0.5, 0.75, 0.9)


def run(options: AgreementOptions, context: Context) -> Result:
    ratings = Ratings.of(options, context.data)
    context.task.progress(0.1)
    if not ratings.are_numbers:
        return of_categories(ratings, context.task.part(0.1, 1))
    if not np.ptp(ratings.values, axis=0).any():
        raise UserError(f"Every row has the same {words.quoted_listing(options.columns)}. Choose columns that vary.")
    found = icc(ratings.values, ratings.counts, options.confidence)
    own, two = found[[*_ICCS].index(options.icc)], TwoMethods(ratings) if len(ratings.columns) == 2 else None
    columns = [
        (Heading("estimate", "ICC", "The share of the variation that is between subjects.", "ratio"), found[:, 0]),
        *interval_columns(found[:, 1], found[:, 2], options.confidence, style="ratio"),
    ]
    note = f"The answers under “For measurements” lead to {_ICCS[options.icc]}."
    table = Table.of("icc", "Intraclass correlations", "Form", _ICCS.items(), columns, note=note, unfolded=not two)
    said = f"For {ratings.who}, the intraclass correlation is {coefficient(own, options.confidence)}."
    said = (
        said if np.isfinite(own[0]) else "The rows differ too little for that intraclass correlation to have a value."
    )
    grades = dict.fromkeys(_GRADES[np.searchsorted(_BOUNDS, end, "right")] for end in own[1:])
    sentences = answer(said, f"By Koo and Li's scale, that is {' to '.join(grades)}." * bool(np.isfinite(own).all()))
    findings = Findings(
        sentences=(two.sentence(), *sentences) if two else sentences,
        notices=(*(two.checks() if two else ()), *ratings.rows.notices),
        tables=(*(two.tables() if two else ()), table),
        advice=("If the numbers stand for categories, tick “The numbers are codes” for kappa.",)
        * _look_like_codes(ratings),
    )
    plots = [*(two.plots() if two else ()), PlotOffer("ratings", "Each rating", partial(_plot, ratings), 2 * bool(two))]
    form = f"That is {_ICCS[options.icc]}, from {based_on(context.data, ratings.counts.sum())}."
    return Result(findings.ending_with(form), tuple(plots))


def _look_like_codes(ratings: Ratings) -> bool:
    return bool(np.ptp(ratings.values) < 7 and not np.any(ratings.values[:1000] % 1))


def _plot(ratings: Ratings, task: Task) -> PlotSpec:
    means, raters = ratings.values.mean(axis=1), len(ratings.columns)
    groups, ends = np.tile(np.arange(raters), len(means)), np.array([ratings.values.min(), ratings.values.max()])
    points = Points(means.repeat(raters), ratings.values.ravel(), ratings.rows.used.repeat(raters), groups)
    caption, legend = (
        "With full agreement, every rating would lie on the dashes.",
        tuple(c.name for c in ratings.columns),
    )
    layers = Line(ends, ends, role="guide"), points
    return PlotSpec(Axis("The row's mean rating"), Axis("Rating"), layers, ratings.data.row_ids, "", legend, caption)


def methods(given: Settings) -> Iterator[str]:
    found, subject = {table.key for table in given.result.findings.tables}, f"Agreement of {given.text('columns')}"
    given.skip("codes", "weighting", "same_raters", "absolute", "averaged", "ratios", "error_ratio")
    if "kappa" in found:
        how = getattr(given.result.in_force, "weighting", "none")
        name = "Cohen's" if len(given["columns"]) == 2 else "Fleiss's"
        yield f"{subject} was measured by {name} kappa{f' with {how} weights' * (how != 'none')}, with a Wald interval."
        return
    form = AgreementOptions(
        same_raters=given["same_raters"], absolute=bool(given["absolute"]), averaged=given["averaged"]
    )
    yield f"{subject} was measured by Shrout and Fleiss's intraclass correlation, {_ICCS[form.icc]}."
    if "limits" in found:
        yield (
            f"Bland and Altman's 95% limits of agreement were computed{' on the log scale' * given['ratios']}, and "
            f"Deming regression with a ratio of error variances of {words.exact(given['error_ratio'])} and jackknife "
            "intervals."
        )


ANALYSIS = Analysis(
    key="agreement",
    question="See how well raters or methods agree",
    method="Bland-Altman, ICC, kappa",
    other_names=(
        "inter-rater reliability, test-retest, intraclass correlation, limits of agreement, method comparison, "
        "Cohen's kappa, weighted kappa, Fleiss's kappa, Deming regression"
    ),
    family="Compare groups",
    place=82,
    options=AgreementOptions,
    run=run,
    title=lambda options: f"Agreement of {words.named_or_counted(options.columns)}" if options.columns else "Agreement",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x"]},
)
