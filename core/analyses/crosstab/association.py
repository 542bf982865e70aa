"""Whether two categories go together."""

import math

import numpy as np

from core import words
from core.analyses.crosstab.counts import Counts
from core.analyses.crosstab.options import CrosstabOptions
from core.analysis import Context
from core.errors import UserError
from core.inference.group_tests import wording
from core.inference.group_tests.effects import effect_table
from core.inference.group_tests.merging import least_merger
from core.inference.group_tests.tally import expected_count_check, survey_findings, tests_table
from core.results.findings import Findings
from core.results.gap import Gap
from core.results.notice import Remedy
from core.stats.significance import chi_square, fisher
from core.stats.significance import proportions as shares
from core.stats.significance.chi_square import ChiSquare
from core.stats.significance.proportions import Estimate
from core.stats.significance.rao_scott import SurveyTable

_RATIOS = (
    ("risk_difference", "Difference in proportions"),
    ("relative_risk", "Relative risk"),
    ("odds_ratio", "Odds ratio"),
    ("conditional_odds_ratio", "Odds ratio (exact)"),
)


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
    remedies = _merging(counts, options) if sparse else ()
    check = expected_count_check(expected, way_out, "mosaic", remedies, p is not None)
    used = tests[-1][0]
    if p is None or not sparse:
        used, name, p = "pearson", wording.chi_square(pearson.statistic, df), pearson.p

    v, low, high = pearson.effect(counts.total * (min(observed.shape) - 1), confidence)
    effects: list[tuple[str, str, Estimate]] = [("cramers_v", "Cramér's V", (v, min(low, 1), min(high, 1)))]
    about = "Cramér's V runs from 0 (unrelated) to 1 (one column tells the other)."
    if two_by_two:
        effects = [*_ratios(counts, confidence), *effects]
        sentences = _two_shares(counts, effects, confidence, p)
        first, second = counts.row_names
        about = f"The chance of {counts.column_names[1]}, for {second} against {first}. {about}"
    else:
        sentences = (*_pattern(counts, confidence, name, p), _strength(effects[0][2], confidence))
    supposing = f"{counts.down.noun} and {counts.across.noun} were unrelated"
    return Findings(
        sentences=sentences,
        context=(f"The table holds {words.whole(counts.total)} cases.", wording.how_surprising(supposing, p, name)),
        detail=(wording.NO_CAUSE,),
        notices=(check,),
        tables=(tests_table(tests, note), effect_table(effects, confidence, about), *counts.expected_tables()),
        cited=("tests", used),
    )


def sampled_association(counts: Counts, survey: SurveyTable, confidence: float) -> Findings:
    if survey.df < 2 or np.isnan(survey.line_df).any():
        raise UserError("These groups come from too few clusters to give a standard error. Merge some levels.")
    test, observed = survey.independence(), counts.observed
    notice, tests = survey_findings(test, "rao_scott", "Rao-Scott F")
    name, tables = f"Rao-Scott {wording.f_statement(test)}", [tests]
    if observed.shape == (2, 2):
        effects = [(*named, each) for named, each in zip(_RATIOS, survey.comparisons(confidence), strict=False)]
        about = f"The chance of {counts.column_names[1]}, for {counts.row_names[1]} against {counts.row_names[0]}."
        sentences = _two_shares(counts, effects, confidence, test.p)
        tables.append(effect_table(effects, confidence, about))
    else:
        sentences = _pattern(counts, confidence, name, test.p)
    surprise = wording.how_surprising(f"{counts.down.noun} and {counts.across.noun} were unrelated", test.p, name)
    context = f"Based on {wording.based_on(counts.cases.shown.data, survey.rows)}.", surprise
    return Findings(
        sentences=sentences, context=context, detail=(wording.NO_CAUSE,), notices=(notice,), tables=tuple(tables)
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
    measures = shares.risk_difference, shares.relative_risk, shares.odds_ratio, fisher.conditional_odds_ratio
    return [(*named, measure(counts.observed, confidence)) for named, measure in zip(_RATIOS, measures, strict=True)]


def _two_shares(
    counts: Counts, effects: list[tuple[str, str, Estimate]], confidence: float, p: float
) -> tuple[str, ...]:
    observed, (first, second) = counts.observed, counts.row_names
    before, after = (words.percent(share, 3) for share in observed[:, 1] / observed.sum(axis=1))
    gap = Gap.of_shares(effects[0][2], confidence)
    sentence = (
        f"Where {counts.down.noun} is {second}, {counts.across.noun} is {counts.column_names[1]} in {after} of cases, "
        f"against {before} where {counts.down.noun} is {first}: {gap.size} ({gap.interval})."
    )
    if not observed.all():
        return wording.answer(sentence, gap.caution(p))
    risk, around = words.estimate_with_interval(*effects[1][2], confidence)
    odds = wording.with_interval("odds ratio", effects[2][2], confidence)
    ratios = f"Put another way, it is {risk} times as common (relative risk, {around}; {odds})."
    return *wording.answer(sentence, gap.caution(p)), ratios


def _strength(v: Estimate, confidence: float) -> str:
    size, interval = words.estimate_with_interval(*v, confidence)
    return f"On a scale from 0 (unrelated) to 1, their link has a strength of about {size} (Cramér's V, {interval})."


def _pattern(counts: Counts, confidence: float, test: str, p: float) -> tuple[str, ...]:
    observed, down, across = counts.observed, counts.down.noun, counts.across.noun
    if not p < 1 - confidence:
        return (
            f"The data leave open whether {down} and {across} are related at all ({test}, {words.p_statement(p)}).",
        )
    row, column = np.unravel_index(np.argmax(counts.residuals), observed.shape)
    others = np.delete(observed, row, axis=0).sum(axis=0)
    within, elsewhere = (words.percent(line[column] / line.sum()) for line in (observed[row], others))
    return wording.answer(
        f"The shares of {across} differ by {down} ({words.p_statement(p)}).",
        f"What stands out most: where {down} is {counts.row_names[row]}, {across} is {counts.column_names[column]} in "
        f"{within} of cases, against {elsewhere} elsewhere.",
    )
