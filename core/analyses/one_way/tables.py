"""The tables that a one-way ANOVA has besides its means and comparisons."""

from core.analyses.one_way.sample import Sample
from core.inference.means.comparisons import ADJUSTED_P, Comparisons
from core.inference.means.shares import share_columns
from core.inference.regression.tables import DEGREES, P_VALUE, Columns
from core.results.table import Heading, Table
from core.stats.adjust import adjusted


def tests_table(sample: Sample) -> Table:
    rows = [
        ("welch", "Welch (any spread)"),
        ("fisher", "Fisher (equal spread)"),
        ("kruskal_wallis", "Kruskal-Wallis (ranks)"),
        ("levene", "Levene (tests the spread)"),
    ]
    tests = [sample.moments.welch(), sample.moments.fisher(), sample.ranks.kruskal_wallis(), sample.levene]
    columns: Columns = [
        (Heading("statistic", "Statistic", "F, or χ² for Kruskal-Wallis.", "statistic"), [t.statistic for t in tests]),
        (DEGREES, [t.df for t in tests]),
        (
            Heading("df_denominator", "df, residual", "Degrees of freedom of the scatter.", "count"),
            [t.df_denominator for t in tests],
        ),
        (P_VALUE, [t.p for t in tests]),
    ]
    return Table.of(
        "tests", "Tests that the groups are alike", "Test", rows, columns, note="Levene's test is around the medians."
    )


def effect_table(sample: Sample, confidence: float) -> Table:
    test = sample.moments.fisher()
    columns = share_columns([test.statistic], [test.df], test.df_denominator, len(sample.rows), confidence)
    note = "With one factor, partial η² and ω² are plain η² and ω². The interval assumes equal spread."
    return Table.of("effect", "Effect size", "", [(sample.group.name, sample.group.name)], columns, note=note)


def rank_table(sample: Sample, pairs: Comparisons) -> Table:
    found = sample.ranks.dunn(pairs.first, pairs.second)
    columns: Columns = [
        (
            Heading("estimate", "Difference in mean rank", "The first group's average rank less the second's."),
            found.value,
        ),
        (Heading("statistic", "z", "The difference divided by its standard error.", "statistic"), found.statistic),
        (P_VALUE, found.p),
        (ADJUSTED_P, adjusted(found.p, "holm")),
    ]
    return Table.of(
        "dunn", "Comparisons by rank (Dunn)", "Groups", pairs.rows(), columns, note="Adjusted by the Holm method."
    )


def size_columns(sample: Sample) -> Columns:
    return [
        (Heading("n", "Rows", "How many rows the group has.", "count"), sample.moments.counts),
        (
            Heading("sd", "SD", "Standard deviation: how far its rows typically are from its mean."),
            sample.moments.variances**0.5,
        ),
    ]
