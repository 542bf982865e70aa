"""The tables that a one-way ANOVA has besides its means and comparisons."""

from core.analyses.one_way.sample import Sample
from core.inference.means.comparisons import ADJUSTED_P, Comparisons
from core.inference.means.shares import share_columns
from core.inference.regression.tables import DEGREES, P_VALUE, Columns
from core.results.table import Heading, Table
from core.stats.adjust import adjusted
from core.stats.significance.one_way import Test

_NAMES = {
    "welch": "Welch's F (any spread)",
    "fisher": "Classical F (equal spread)",
    "kruskal_wallis": "Kruskal-Wallis (ranks)",
    "levene": "Levene (tests the spread, around the medians)",
    "greenhouse_geisser": "Repeated-measures F (Greenhouse-Geisser)",
    "sphericity": "Repeated-measures F (sphericity assumed)",
    "friedman": "Friedman (ranks)",
}


def tests_table(tests: dict[str, Test]) -> Table:
    rows = [(key, _NAMES[key]) for key in tests]
    return Table.of("tests", "Tests that the groups are alike", "Test", rows, test_columns([*tests.values()]))


def test_columns(tests: list[Test]) -> Columns:
    return [
        (Heading("statistic", "Statistic", "F, or χ² for a test of ranks.", "statistic"), [t.statistic for t in tests]),
        (DEGREES, [t.df for t in tests]),
        (
            Heading("df_denominator", "df, residual", "Degrees of freedom of the scatter.", "count"),
            [t.df_denominator for t in tests],
        ),
        (P_VALUE, [t.p for t in tests]),
    ]


def effect_table(sample: Sample, test: Test, repeated: bool, confidence: float) -> Table:
    """`test` is the classical one."""
    columns = share_columns([test.statistic], [test.df], test.df_denominator, sample.moments.counts.sum(), confidence)
    note = "With one factor, partial η² and ω² are plain η² and ω². The interval assumes equal spread."
    if repeated:
        columns, note = columns[:3], "It is a share of the variation within cases. The interval assumes sphericity."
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
    sd = Heading("sd", "SD", "Standard deviation: how far its rows typically are from its mean.")
    n = Heading("n", "n", "How many the group has.", "count")
    return [(n, sample.moments.counts), (sd, sample.moments.variances**0.5)]
