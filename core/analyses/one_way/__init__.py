"""One-way ANOVA: Welch's leads, with the classical F and Kruskal-Wallis beside it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.analyses.one_way import sentences
from core.analyses.one_way.checks import checks, repeated_checks
from core.analyses.one_way.options import OneWayOptions
from core.analyses.one_way.sample import Sample, sample_of
from core.analyses.one_way.script import script
from core.analyses.one_way.tables import effect_table, rank_table, size_columns, test_columns, tests_table
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats, Ints
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.group_tests.layout import laid_out
from core.inference.group_tests.outcomes import (
    Outcome,
    for_outcomes,
    group_cells,
    of_adjustment,
    outcomes_in_words,
    outcomes_of,
    script_for_outcomes,
)
from core.inference.group_tests.wording import based_on
from core.inference.means.adjusted import MOST_MEANS
from core.inference.means.comparisons import compare
from core.inference.means.groups import Factor, Groups
from core.inference.means.plots import differences_at
from core.inference.means.report import can_compare, means_report
from core.inference.means.shares import told_share
from core.models.scale import Scale
from core.plots.groups import box_plot
from core.plots.shown import Shown
from core.results.findings import IN_HEADLINE, Findings, PlotOffer
from core.results.table import Heading
from core.stats.estimates import Estimates
from core.stats.significance.one_way import Test
from core.stats.significance.repeated import friedman, repeated_f

_TEST_NAMES = {
    "welch": "Welch's ANOVA",
    "fisher": "one-way ANOVA",
    "kruskal_wallis": "Kruskal-Wallis test",
    "greenhouse_geisser": "repeated-measures ANOVA",
    "friedman": "Friedman's test",
}
_MOST_GROUPS_LISTED = 6
Differences = Callable[[Ints, Ints], Estimates]


def _of_visits(sample: Sample, values: Floats) -> tuple[dict[str, Test], Differences]:
    """`values` has a line for each visit."""
    n, means = int(sample.moments.counts[0]), sample.moments.means
    counts = None if sample.weights is None else sample.weights[: values.shape[1]]
    within = np.cov(values - values.mean(axis=0), aweights=counts, ddof=0) * n / (n - 1)
    if np.trace(within) <= 1e-24 * np.mean(values**2):
        raise UserError("The columns differ by the same amounts in every row, so there is no scatter to judge that by.")

    def differences(a: Ints, b: Ints) -> Estimates:
        variances = (within[a, a] + within[b, b] - 2 * within[a, b]).clip(0)
        return Estimates(means[a] - means[b], np.sqrt(variances / n), n - 1)

    corrected, classical = repeated_f(means, within, n)
    return {"greenhouse_geisser": corrected, "sphericity": classical, "friedman": friedman(values, counts)}, differences


def _one(options: OneWayOptions, context: Context) -> Outcome:
    repeated, confidence, task = options.is_repeated, options.confidence, context.task
    control = None if options.group_columns else options.control
    lost = complete_rows(context.data, options.group_columns).notices if repeated else None
    sample, rows = sample_of(*laid_out(options, context.data, repeated)[:2])
    outcome, group, data, moments = sample.outcome.name, sample.group.name, sample.data, sample.moments
    if len(sample.levels) > MOST_MEANS:
        raise UserError(
            f"{words.quoted(group)} has {words.whole(len(sample.levels))} levels, and the limit is "
            f"{words.whole(MOST_MEANS)}. Merge some."
        )
    task.progress(0.2)
    pooled = not repeated and (options.equal_spread or bool(sample.without_spread))
    if repeated:
        values = sample.outcome.values.reshape(len(sample.levels), -1)
        tests, difference = _of_visits(sample, values)
        notices = repeated_checks(sample, values, options.by_rank, context.seed)
    else:
        tests = {"welch": moments.welch(), "fisher": moments.fisher()}
        tests |= {"kruskal_wallis": sample.ranks.kruskal_wallis(), "levene": sample.levene}
        difference = partial(moments.differences, pooled=pooled)
        notices = checks(sample, pooled, options.by_rank, context.seed)
    robust, classical, by_rank = list(tests)[:3]
    leading = by_rank if options.by_rank else classical if pooled else robust
    factor = Factor(group, data[group].noun, sample.levels)
    groups, pairs = Groups((factor,), moments.mean_errors(pooled), Scale(data[outcome]), confidence), None
    if can_compare(groups):
        method = "Tukey" if pooled else "Games-Howell"
        if control and control not in sample.levels:
            raise UserError(f"No row in use is {words.quoted(control)}. Choose another control.")
        place, variances = sample.levels.index(control) if control else None, groups.means.se**2

        def correlations(others: Ints, own: Ints) -> Floats:
            shared = np.sqrt(variances[own] / (variances[own] + variances[others]))
            return np.outer(shared, shared) + np.diag(1 - shared**2)

        pairs = compare(groups, difference, "holm" if repeated else "tukey", task, place, correlations, method)
    shown = Shown(data, rows.used, rows.excluded)
    report = means_report(groups, pairs, shown, options.marks, [], counts=size_columns(sample))
    effect = effect_table(sample, tests[classical], repeated, confidence)
    task.progress(0.8)
    n = int(moments.counts[0] if repeated else moments.counts.sum())
    share = told_share(effect, group, confidence, "partial " * repeated + "η²")
    between = (sentences.differences(sample, pairs),) if pairs else ()
    findings = Findings(
        sentences=(
            *sentences.verdict(sample, _TEST_NAMES[leading], tests[leading], options.by_rank, confidence),
            *filter(None, between * (not options.by_rank)),
        ),
        context=(
            f"Of the variation{' within rows' * repeated}, the differences between the averages make up {share}.",
            f"Based on {words.count(n, 'value') if options.group_columns and not repeated else based_on(data, n)}.",
        ),
        detail=tuple(filter(None, between * options.by_rank)),
        notices=(*notices, *(rows.notices if lost is None else lost)),
        tables=(
            *report.tables,
            tests_table(tests),
            effect,
            *([rank_table(sample, pairs)] if pairs and not repeated else []),
        ),
    )
    tested = differences_at(pairs, np.arange(len(sample.levels)) * 1.0) if pairs and not options.by_rank else None
    box = PlotOffer(
        "box",
        "Box plot",
        lambda _: replace(box_plot(shown, outcome, group), differences=tested),
        panel=int(not options.by_rank),
    )
    cells: dict[Heading, float] = {}
    for line in zip(sample.levels, moments.counts, groups.means.value, moments.variances**0.5, strict=True):
        cells |= group_cells(*line) if len(sample.levels) <= _MOST_GROUPS_LISTED else {}
    cells |= {heading: own[0] for heading, own in test_columns([tests[leading]])[:-1]}
    eta, low, high = (float(own[0] or 0) for own in effect.columns[:3])
    findings = findings.citing(*IN_HEADLINE)
    result = Result(findings, (box, *report.plots) if options.by_rank else (*report.plots, box))
    return Outcome(result, _TEST_NAMES[leading], tests[leading].p, cells, "η²", (eta, low, high))


def title(options: OneWayOptions) -> str:
    if options.outcome and options.group:
        return f"{words.named_or_counted(outcomes_of(options), 'outcomes')} by {options.group}"
    return words.named_or_counted(options.group_columns, "groups") or "One-way ANOVA"


def methods(given: Settings) -> Iterator[str]:
    ranks = "The Kruskal-Wallis test, with Dunn's comparisons,"
    if given["repeated"]:
        test = "a repeated-measures analysis of variance, with the Greenhouse-Geisser correction"
        pairs, ranks = "paired t tests, adjusted by Holm's method", "Friedman's test"
    # A group with no spread forces the classical test.
    elif given["equal_spread"] or any(notice.code == "no_spread" for notice in given.result.findings.notices):
        test, pairs = "a one-way analysis of variance, assuming equal variances", "Tukey's method"
    else:
        test, pairs = "Welch's analysis of variance, which does not assume equal variances", "the Games-Howell method"
    compared = f"Pairs of groups were compared by {pairs}."
    if given["control"]:
        compared = f"Each group was compared with {words.quoted(given['control'])} by Dunnett's method."
    if given["group_columns"]:
        yield f"The means of {given.text('group_columns')} were compared by {test}."
    else:
        yield f"Mean {outcomes_in_words(given)} was compared across the levels of {given['group']} by {test}."
    yield from of_adjustment(given) or [compared]
    yield from given.said(by_rank=f"{ranks} was used as the main test.")


ANALYSIS = Analysis(
    key="one_way",
    question="Compare the averages of several groups",
    method="one-way ANOVA",
    other_names=(
        "ANOVA, analysis of variance, Kruskal-Wallis, Tukey, Dunnett, post hoc, Games-Howell,"
        " Levene, nonparametric, Friedman"
    ),
    family="Compare groups",
    place=20,
    options=OneWayOptions,
    run=partial(for_outcomes, _one),
    title=title,
    script=partial(script_for_outcomes, script),
    methods=methods,
    sample={"outcome": "y", "group": "group", "marks": "brackets"},
    weights=("frequency",),
)
