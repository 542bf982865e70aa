"""One proportion against an expected share, and the fit of all levels to expected shares."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace
from scipy import special, stats

from core import words
from core.analyses.proportion.options import ProportionOptions
from core.analyses.proportion.shares import Shares, shares_of
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.errors import UserError
from core.inference.group_tests import code, wording
from core.inference.group_tests.effects import effect_table
from core.inference.group_tests.merging import least_merger
from core.inference.group_tests.tally import (
    expected_count_check,
    is_design_based,
    python_cases,
    r_weights,
    survey_findings,
    tests_table,
)
from core.inference.methods import COUNTED, sides
from core.results.findings import Findings, PlotOffer
from core.results.gap import Gap
from core.results.notice import Notice, Remedy
from core.scripting.code import string
from core.scripting.script import Script
from core.stats.significance import chi_square
from core.stats.significance.power import arcsine
from core.stats.significance.proportions import clopper_pearson
from core.stats.significance.rao_scott import SurveyTable
from core.stats.significance.t_tests import TTest


def run(options: ProportionOptions, context: Context) -> Result:
    shares, confidence = shares_of(options, context.data), options.confidence
    context.task.progress(0.5)
    if shares.survey:
        found = _sampled(shares, shares.survey, _side(options), confidence)
    else:
        found = _one_share(shares, _side(options), confidence) if len(shares.names) == 2 else _fit(shares, confidence)
    found = replace(
        found, notices=found.notices + shares.cases.notices, tables=(shares.table(confidence), *found.tables)
    )
    plots = (
        PlotOffer("shares", "Shares against those expected", lambda _: shares.plot(confidence)),
        PlotOffer("residuals", "Residuals", lambda _: shares.residual_plot(), 1),
    )
    return Result(found, plots[: 1 if shares.survey else 2])


def _side(options: ProportionOptions) -> str:
    return "two_sided" if options.level is None else options.alternative


def _chi_squares(shares: Shares) -> list[tuple[str, str, chi_square.ChiSquare]]:
    arguments = shares.observed, shares.expected * shares.total, len(shares.names) - 1
    return [
        ("pearson", "Pearson's chi-square", chi_square.pearson(*arguments)),
        ("likelihood_ratio", "Likelihood ratio", chi_square.likelihood_ratio(*arguments)),
    ]


def _one_share(shares: Shares, side: str, confidence: float) -> Findings:
    count, null, level = int(shares.observed[0]), float(shares.expected[0]), shares.names[0]
    share, low, high = map(float, clopper_pearson(shares.observed[0], shares.total, confidence, side))
    p = float(stats.binomtest(count, int(shares.total), null, side.replace("_", "-")).pvalue)
    size, interval = wording.share_with_interval(share, low, high, confidence, side)
    gap, expected = Gap.of_shares((share - null, low - null, high - null), confidence, side), words.percent(null, 4)
    sentence = (
        f"In {size} of cases, {shares.column.noun} is {level} ({words.whole(count)} of "
        f"{words.whole(shares.total)}; {interval}). "
        f"That is {gap.size} {gap.than} the expected {expected}."
    )
    h, h_low, h_high = (arcsine(each) - arcsine(null) for each in (share, low, high))
    effects = [
        ("proportion", f"Proportion of {level}", (share, low, high)),
        ("difference", "Difference from that expected", (share - null, low - null, high - null)),
        ("cohens_h", "Cohen's h", (h, h_low, h_high)),
    ]
    note = "Cohen's h is the difference on a scale where a step is equally easy to detect at any proportion."
    text = "The binomial test and its interval hold however few cases there are."
    name = "exact binomial test"
    return Findings(
        sentences=wording.answer(sentence, gap.caution(p)),
        context=(wording.how_surprising(f"the true share were {expected}", p, name, side),),
        notices=(
            Notice(code="small_expected_counts", level="passed", title="Holds for any number of cases", text=text),
        ),
        tables=(
            tests_table(
                [("binomial", words.capitalised(name), p), *_chi_squares(shares)],
                "" if side == "two_sided" else "Only the binomial test is one-sided.",
            ),
            effect_table(effects, confidence, note),
        ),
    )


def _sampled(shares: Shares, survey: SurveyTable, side: str, confidence: float) -> Findings:
    (logit, *_), (se, *_) = (each[0] for each in survey.logits)
    if survey.df < 2 or np.count_nonzero(shares.observed) < 2:
        name = words.quoted(shares.column.name)
        raise UserError(f"{name} varies too little in this sample to give a standard error. Use more of the sample.")
    if len(shares.names) > 2:
        fit = survey.fit(shares.expected)
        notice, table = survey_findings(fit, "rao_scott", "Rao-Scott chi-square")
        sentences, p, name = _misfit(shares, fit.p, confidence), fit.p, f"Rao-Scott {wording.f_statement(fit)}"
    else:
        test = TTest(logit, se, survey.df, float(special.logit(shares.expected[0])), side)
        notice, table = survey_findings(test, "design", "Design-based t, of the log odds")
        share, low, high = special.expit([logit, *test.interval(confidence)]).tolist()
        size, interval = wording.share_with_interval(share, low, high, confidence, side)
        null, p, name = float(shares.expected[0]), test.p, "design-based t test"
        gap = Gap.of_shares((share - null, low - null, high - null), confidence, side)
        sentences = wording.answer(
            f"In an estimated {size} of cases, {shares.column.noun} is {shares.names[0]} ({interval}). That is "
            f"{gap.size} {gap.than} the expected {words.percent(null, 4)}.",
            gap.caution(),
        )
    surprise = wording.how_surprising("the true shares were as expected", p, name, side)
    context = f"Based on {wording.based_on(shares.cases.shown.data, survey.rows)}.", surprise
    return Findings(sentences=sentences, context=context, notices=(notice,), tables=(table,))


def _misfit(shares: Shares, p: float, confidence: float) -> tuple[str, ...]:
    most, noun = int(np.argmax(np.abs(shares.residuals))), shares.column.noun
    if abs(shares.residuals[most]) < 1e-6:
        return ("Every level has just its expected share.",)
    share, low, high = (float(each[most]) for each in shares.with_limits(confidence))
    size, interval = wording.share_with_interval(share, low, high, confidence)
    opening = "The shares" if p < 1 - confidence else "The data leave open whether the true shares"
    return wording.answer(
        f"{opening} of {noun} differ from those expected ({words.p_statement(p)}).",
        f"The furthest is {shares.names[most]}, with {size} of cases{f' ({interval})' * (high > low)} against an "
        f"expected {words.percent(shares.expected[most], 3)}.",
    )


def _fit(shares: Shares, confidence: float) -> Findings:
    tests, counts = _chi_squares(shares), shares.expected * shares.total
    pearson = tests[0][2]
    w = pearson.effect(shares.total, confidence)
    misfit, around = words.estimate_with_interval(*w, confidence)
    overall = (
        f"Over all {words.whole(len(counts))} levels, the misfit is about {misfit}, on a scale where 0 is a "
        f"perfect match (Cohen's w, {around})."
    )
    test = wording.chi_square(pearson.statistic, pearson.df)
    surprise = wording.how_surprising("the true shares were as expected", pearson.p, test)
    note = "w is the typical gap between a share and that expected, relative to that expected."
    return Findings(
        sentences=(*_misfit(shares, pearson.p, confidence), overall),
        context=(f"There are {words.whole(shares.total)} cases.", surprise),
        notices=(
            expected_count_check(
                counts, "Merge rare levels, or test one level under “Share of”.", "shares", _merging(shares)
            ),
        ),
        tables=(tests_table(tests), effect_table([("cohens_w", "Cohen's w", w)], confidence, note)),
    )


def _merging(shares: Shares) -> tuple[Remedy, ...]:
    """Two levels get the exact test."""
    counts = shares.expected * shares.total
    merger = least_merger(shares.names, counts, lambda to: len(to) == 2 or not chi_square.is_sparse(to @ counts))
    if not merger or not {*merger.rare} & {*shares.column.levels}:
        return ()
    expected: dict[str | None, float] = {}
    for name, count in zip(shares.names, counts.tolist(), strict=True):
        expected[merger.level(name)] = expected.get(merger.level(name), 0) + 100 * count / shares.total
    return merger.remedy(shares.cases.shown.data, {"column": shares.column}, expected=expected)


def script(options: ProportionOptions, context: Context) -> Script:
    shares, side = shares_of(options, context.data), _side(options)
    column, expected, two = shares.column, ", ".join(map(str, shares.expected.tolist())), len(shares.names) == 2
    levels = code.level_literals(column, *(shares.names[:1] if two else shares.names))
    if shares.survey:
        values, null = f"design$variables[[{string(column.name)}]]", shares.expected[0]
        one = (
            f"design$variables$.x <- as.numeric({values} == {levels})",
            f"design$variables$.null <- qlogis({null})",
            "summary(svyglm(.x ~ offset(.null), design, family = quasibinomial()))  # This test is two-sided.",
        )
        fit = f"design$variables$.x <- factor({values}, c({levels}))", f"svygofchisq(~.x, c({expected}), design)"
        return code.survey_script(context.data, f"design <- known({string(column.name)})", *(one if two else fit))
    r = [
        f"cases <- xtabs({r_weights(options.count)} ~ data[[{string(column.name)}]])",
        f"counts <- sapply(c({levels}), function(level) sum(cases[names(cases) == level]))",
        "cbind(count = counts)",
    ]
    python = [
        *python_cases([column.name], options.count),
        f"counts = [weights[{code.python_levels(column)} == level].sum() for level in [{levels}]]",
        f'print(pd.DataFrame({{"count": counts}}, [{levels}]))',
    ]
    if two:
        null, confidence = shares.expected[0], options.confidence
        r.append(f"binom.test(counts, sum(cases), {null}, {code.r_alternative(side)}, conf.level = {confidence})")
        python.append(f"test = stats.binomtest(counts[0], weights.sum(), {null}, {code.python_alternative(side)})")
        python.append(f"print(test, test.proportion_ci({confidence}))")
    else:
        r.append(f"chisq.test(counts, p = c({expected}))")
        python.append(f"print(stats.chisquare(counts, [share * sum(counts) for share in [{expected}]]))")
    return Script(tuple(r), tuple(python))


def methods(given: Settings) -> Iterator[str]:
    if is_design_based(given):
        yield f"The shares of {given['column']} were compared with those expected by a design-based test."
    elif given["level"]:
        yield (
            f"The share of “{given['level']}” in {given['column']} was compared with {given.text('null_value')} by a "
            f"{sides(given)} exact binomial test, with a Clopper-Pearson interval."
        )
    else:
        shares = f"those expected ({given.text('expected')})" if given["expected"] else "equal shares"
        yield f"The shares of the levels of {given['column']} were compared with {shares} by a goodness-of-fit test."
    yield from given.said(count=COUNTED)


ANALYSIS = Analysis(
    key="proportion",
    question="Compare shares with a target",
    method="one proportion, goodness of fit",
    other_names="binomial test, percentage, chi square goodness of fit, expected shares",
    family="Compare groups",
    place=70,
    options=ProportionOptions,
    run=run,
    title=lambda options: f"Shares of {options.column}" if options.column else "Shares",
    script=script,
    methods=methods,
    sample={"column": "group", "count": "count"},
    weights=("frequency", "sampling"),
)
