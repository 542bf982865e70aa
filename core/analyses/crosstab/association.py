"""Whether two categories go together."""

import math

import numpy as np

from core import words
from core.analyses.crosstab.counts import Counts
from core.analyses.crosstab.options import CrosstabOptions
from core.analysis import Context
from core.inference.group_tests import wording
from core.inference.group_tests.effects import effect_table
from core.inference.group_tests.merging import least_merger
from core.inference.group_tests.tally import expected_count_check, tests_table
from core.results.findings import Findings
from core.results.gap import Gap
from core.results.notice import Remedy
from core.stats.significance import chi_square, fisher
from core.stats.significance import proportions as shares
from core.stats.significance.chi_square import ChiSquare
from core.stats.significance.proportions import Estimate


def association(counts: Counts, options: CrosstabOptions, context: Context) -> Findings:
    observed, expected, confidence = counts.observed, counts.expected, options.confidence
    df, two_by_two = (len(observed) - 1) * (observed.shape[1] - 1), observed.shape == (2, 2)
    pearson, sparse = chi_square.pearson(observed, expected, df), chi_square.is_sparse(expected)
    tests: list[tuple[str, str, ChiSquare | float]] = [
        ("pearson", "Pearson's chi-square", pearson),
        ("likelihood_ratio", "Likelihood ratio", chi_square.likelihood_ratio(observed, expected, df)),
    ]
    if two_by_two:
        tests.append(("yates", "With Yates's correction", chi_square.pearson(observed, expected, df, yates=True)))
    name, note = "Fisher's exact test", ""
    if (p := fisher.exact_p(observed, context.task.part(0.2, 0.6))) is not None:
        tests.append(("fisher", name, p))
    elif sparse and (p := fisher.simulated_p(observed, context.seed, context.task.part(0.6, 1))) is not None:
        tests.append(("fisher_simulated", name := "Fisher's test, simulated", p))
        margin = words.number(2 * math.sqrt(p * (1 - p) / fisher.DRAWS), 1)
        note = (
            f"Too many tables have these totals to list, so Fisher's p is from {words.whole(fisher.DRAWS)} of them "
            f"(±{margin})."
        )
    else:
        note = "There are too many cases for Fisher's exact test to be worked out."
    way_out = "Merge rare levels, if that makes sense." if p is None else "Fisher's test is given instead."
    check = expected_count_check(
        expected, way_out, "mosaic", _merging(counts, options) if sparse else (), p is not None
    )
    if p is None or not sparse:
        name, p = wording.chi_square(pearson.statistic, df), pearson.p

    v, low, high = pearson.effect(counts.total * (min(observed.shape) - 1), confidence)
    effects: list[tuple[str, str, Estimate]] = [("cramers_v", "Cramér's V", (v, min(low, 1), min(high, 1)))]
    about = "Cramér's V runs from 0 (unrelated) to 1 (one column tells the other)."
    if two_by_two:
        sentences, effects = _two_shares(counts, confidence, p), [*_ratios(counts, confidence), *effects]
        first, second = counts.row_names
        about = f"The chance of {counts.column_names[1]}, for {second} against {first}. {about}"
    else:
        sentences = _pattern(counts, effects[0][2], confidence, p)
    supposing = f"{counts.down.noun} and {counts.across.noun} were unrelated"
    return Findings(
        sentences=sentences,
        context=(
            f"The table holds {words.whole(counts.total)} cases.",
            wording.how_surprising(supposing, p, name),
            wording.NO_CAUSE,
        ),
        notices=(check,),
        tables=(tests_table(tests, note), effect_table(effects, confidence, about), *counts.expected_tables()),
    )


def _merging(counts: Counts, options: CrosstabOptions) -> tuple[Remedy, ...]:
    """On whichever side takes fewer levels."""
    data, expected = counts.cases.shown.data, counts.expected
    down = least_merger(counts.row_names, expected.sum(axis=1), lambda to: not chi_square.is_sparse(to @ expected))
    across = least_merger(
        counts.column_names, expected.sum(axis=0), lambda to: not chi_square.is_sparse(to @ expected.T)
    )
    if down and not (across and len(across.rare) < len(down.rare)):
        return down.remedy(data, {"rows": counts.down}, reference=down.level(options.reference))
    return across.remedy(data, {"columns": counts.across}, event=across.level(options.event)) if across else ()


def _ratios(counts: Counts, confidence: float) -> list[tuple[str, str, Estimate]]:
    return [
        (key, label, measure(counts.observed, confidence))
        for key, label, measure in (
            ("risk_difference", "Difference in proportions", shares.risk_difference),
            ("relative_risk", "Relative risk", shares.relative_risk),
            ("odds_ratio", "Odds ratio", shares.odds_ratio),
            ("conditional_odds_ratio", "Odds ratio (exact)", fisher.conditional_odds_ratio),
        )
    ]


def _two_shares(counts: Counts, confidence: float, p: float) -> tuple[str, ...]:
    observed, (first, second) = counts.observed, counts.row_names
    before, after = (words.percent(share, 3) for share in observed[:, 1] / observed.sum(axis=1))
    gap = Gap.of_shares(shares.risk_difference(observed, confidence), confidence)
    sentence = (
        f"Where {counts.down.noun} is {second}, {counts.across.noun} is {counts.column_names[1]} in {after} of cases, "
        f"against {before} where {counts.down.noun} is {first}: {gap.size} ({gap.interval}).{gap.caution(p)}"
    )
    if not observed.all():
        return (sentence,)
    risk, around = words.estimate_with_interval(*shares.relative_risk(observed, confidence), confidence)
    odds = wording.with_interval("odds ratio", shares.odds_ratio(observed, confidence), confidence)
    return sentence, f"Put another way, it is {risk} times as common (relative risk, {around}; {odds})."


def _pattern(counts: Counts, v: Estimate, confidence: float, p: float) -> tuple[str, ...]:
    observed, down, across = counts.observed, counts.down.noun, counts.across.noun
    size, interval = words.estimate_with_interval(*v, confidence)
    sentence = (
        f"On a scale from 0 (unrelated) to 1, {down} and {across} go together with a strength of about {size} "
        f"(Cramér's V, {interval})."
    )
    if not v[1] or p > 1 - confidence:
        return (f"{sentence} The data leave open whether they are related at all.",)
    row, column = np.unravel_index(np.argmax(counts.residuals), observed.shape)
    within = words.percent(observed[row, column] / observed[row].sum())
    elsewhere = words.percent(
        (observed[:, column].sum() - observed[row, column]) / (counts.total - observed[row].sum())
    )
    return sentence, (
        f"What stands out most: where {down} is {counts.row_names[row]}, {across} is {counts.column_names[column]} in "
        f"{within} of cases, against {elsewhere} elsewhere."
    )
