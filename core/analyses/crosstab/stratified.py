"""Two groups and two outcomes within strata, by Mantel and Haenszel (1959); and their shares against a margin."""

import msgspec
import numpy as np
from scipy import optimize, special

from core import words
from core.analyses.crosstab.counts import Counts
from core.analyses.crosstab.options import CrosstabOptions
from core.analysis.result import Result
from core.arrays import Floats
from core.design.groups import Groups
from core.errors import UserError
from core.inference.group_tests.effects import effect_table
from core.inference.group_tests.margin import Judged
from core.inference.regression.tables import DEGREES, P_VALUE
from core.late import late
from core.results.brevity import headed
from core.results.findings import PlotOffer
from core.results.notice import AddAnalysis, Notice
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.results.table import Heading, Table
from core.stats.significance import proportions

_MOST_STRATA, _MOST_DRAWN, _SPARSE = 100_000, 30, 3


def _two_by_two(counts: Counts, what: str) -> None:
    if counts.observed.shape != (2, 2) or counts.survey:
        raise UserError(
            f"{what} needs two rows and two columns, without sampling weights. Merge or filter out levels, or use "
            "logistic regression."
        )


def against_margin(counts: Counts, options: CrosstabOptions) -> Judged:
    _two_by_two(counts, "A margin")
    if options.strata and not options.paired:
        raise UserError("A margin cannot be combined with strata. Remove them, or use a table of ratios.")
    difference = proportions.paired_difference if options.paired else proportions.risk_difference

    def p(bound: float, side: str) -> float:
        """From the level at which Newcombe's interval just reaches the bound."""
        is_below = bound < difference(counts.observed, 0.5)[0]

        def beyond(z: float) -> float:
            return difference(counts.observed, float(special.erf(z / 2**0.5)))[1 if is_below else 2] - bound

        z = optimize.brentq(beyond, 1e-9, 7) if beyond(1e-9) * beyond(7) < 0 else 7 * (abs(beyond(1e-9)) > 1e-6)
        return float(special.ndtr(-z if is_below == (side == "greater") else z))

    pair = (counts.across.noun, counts.down.noun) if options.paired else counts.row_names[::-1]
    what = f"the share that is {counts.column_names[1]} ({' − '.join(pair)})"
    return Judged.of(options, lambda level: difference(counts.observed, level), p, what, "points", 100)


def _risk_ratio(tables: Floats, confidence: float) -> proportions.Estimate:
    """With Greenland and Robins's (1985) variance."""
    (_, b), (_, d) = tables
    (first, second), n = tables.sum(1), tables.sum((0, 1))
    above, below = d @ (first / n), b @ (second / n)
    variance = ((first * second * (b + d) - b * d * n) / n**2).sum() / (above * below)
    return proportions.log_interval(above, below, variance, confidence)


@np.errstate(all="ignore")
def pooled(counts: Counts, options: CrosstabOptions, crude: Result) -> Result:
    _two_by_two(counts, "The Mantel-Haenszel method")
    data, confidence, (rows, cells) = counts.cases.shown.data, options.confidence, counts.cells_of_rows()
    strata = Groups.of([data[name] for name in options.strata], rows, _MOST_STRATA, "Use fewer strata.")
    every = counts.cases.tally(strata.codes * 4 + cells, 4 * len(strata.levels)).reshape(-1, 2, 2).transpose(1, 2, 0)
    tables, named = every[..., every.sum((0, 1)) > 1] * 1.0, words.listing(options.strata)
    telling = tables[..., (tables.sum(0) > 0).all(0) & (tables.sum(1) > 0).all(0)]
    if not (telling[0, 0] @ telling[1, 1] and telling[0, 1] @ telling[1, 0]):
        raise UserError(
            f"Within {words.quoted(named)} the odds ratio is zero, infinite or undefined. Merge some strata."
        )
    found = late("statsmodels.stats.contingency_tables").StratifiedTable(telling)
    odds: proportions.Estimate = (found.oddsratio_pooled, *found.oddsratio_pooled_confint(1 - confidence))
    test, alike, df = found.test_null_odds(), found.test_equal_odds(adjust=True), telling.shape[2] - 1
    first, second = counts.row_names
    ratio, interval = words.ratio_with_interval(*odds, confidence)
    sentences = headed(
        f"Allowing for {named}, the odds that {counts.across.noun} is {counts.column_names[1]} are {ratio} times "
        f"as high for {second} as for {first} (Mantel-Haenszel odds ratio, {interval}; "
        f"{words.p_statement(test.pvalue)})."
    )
    check = Notice(
        code="unequal_ratios", level="passed", title="Alike in all strata", text="By Breslow and Day's test."
    )
    if not df or telling.mean() < _SPARSE:
        check = msgspec.structs.replace(check, level="not_checked", text="The strata are too few or too small.")
    elif alike.pvalue < 0.05:
        text = f"Odds ratios differ by stratum ({words.p_statement(alike.pvalue)}). The pooled one is an average."
        apart = options.to_recipe() | {"strata": [], "for_each": list(options.strata)}
        remedies = (AddAnalysis("Analyse each stratum", "crosstab", apart),)
        level = "warning" if alike.pvalue < 0.01 else "borderline"
        check = msgspec.structs.replace(
            check, level=level, title="Strata differ", text=text, plot="strata", remedies=remedies
        )
    effects = [("odds_ratio", "Odds ratio", odds), ("relative_risk", "Relative risk", _risk_ratio(tables, confidence))]
    sizes = effect_table(effects, confidence, f"For {second} against {first}, pooled over {named}.")
    tests = Table.of(
        "stratified_tests",
        "Tests across strata",
        "Test",
        [("mantel_haenszel", "Cochran-Mantel-Haenszel"), ("breslow_day", "Breslow-Day, with Tarone's correction")],
        [
            (
                Heading("statistic", "χ²", "Without continuity correction.", "statistic"),
                [test.statistic, alike.statistic],
            ),
            (DEGREES, [1, df]),
            (P_VALUE, [test.pvalue, alike.pvalue if df else None]),
        ],
    )

    def plot(_: object) -> PlotSpec:
        drawn = range(every.shape[2] * (every.shape[2] <= _MOST_DRAWN))
        each = np.array([*(proportions.odds_ratio(every[..., at], confidence) for at in drawn), odds])
        each[np.isnan(each).any(1)] = np.nan
        layers = (
            Rule(1, upright=True),
            Intervals(np.arange(len(each)) * 1.0, each[:, 0], each[:, 1], each[:, 2], True),
        )
        y = Axis(named, (*strata.labels[: len(drawn)], "Pooled"), inverted=True)
        return PlotSpec(
            Axis("Odds ratio", log=True), y, layers, caption="A stratum with an empty cell has no interval."
        )

    whole = words.number(proportions.odds_ratio(counts.observed, confidence)[0])
    findings = msgspec.structs.replace(
        crude.findings,
        sentences=sentences,
        context=(f"Ignoring the {words.whole(every.shape[2])} strata, the odds ratio is {whole}.",),
        notices=(check, *counts.cases.notices),
        tables=(
            msgspec.structs.replace(sizes, key="pooled", title="Pooled over strata", unfolded=True),
            tests,
            *counts.count_tables(options.percentages),
        ),
    )
    return Result(findings, (PlotOffer("strata", "Odds ratio in each stratum", plot), *crude.plots))
