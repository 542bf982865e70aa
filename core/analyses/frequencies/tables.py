"""The counts as a table."""

from collections.abc import Sequence

import numpy as np

from core.analyses.frequencies.tally import Tally
from core.inference.regression.tables import interval_columns
from core.results.table import Heading, Table

MOST_UNFOLDED = 1000
_COUNT = Heading("count", "Count", "How many have this value.", "count")
WEIGHTED = Heading("count", "Weighted count", "The estimate of how many in the population have this value.", "count")
_PERCENT = Heading("percent", "Percent", "The count as a share of those that have a value.", "percent")
_RESPONDENTS = Heading(
    "percent", "Percent of respondents", "The share of those who answered that ticked it.", "percent"
)
_CUMULATIVE = Heading("cumulative_percent", "Cumulative", "This value's share and those above it, added.", "percent")


def table(
    key: str, title: str, tallies: Sequence[Tally], by: str, confidence: float, sampled: bool, of_options: bool
) -> Table:
    several = len(tallies) > 1
    lines = [
        ("|".join([*name, value, *group]), ": ".join([*name, *group, value]))
        for each in tallies
        for name in [[each.name] * several]
        for group in each.groups.levels
        for value in each.labels
    ]
    counts, shares, low, high, cumulative = np.hstack(
        [[own.T.ravel() for own in (t.counts, t.shares, t.low, t.high, t.shares.cumsum(axis=0))] for t in tallies]
    )
    columns = [
        (WEIGHTED, counts) if sampled else (_COUNT, counts.astype(np.int64)),
        (_RESPONDENTS if of_options else _PERCENT, 100 * shares),
        *interval_columns(100 * low, 100 * high, confidence, style="percent"),
        *[(_CUMULATIVE, 100 * cumulative)] * (not of_options and key != "commonest"),
    ]
    note = "Percentages add up to 100 within each group." * bool(by)
    if of_options:
        note = "A respondent may tick several options, so the percentages need not add up to 100."
    corner = ": ".join(filter(None, ["Column" * several, by, "value" if several else tallies[0].name]))
    return Table.of(key, title, corner, lines, columns, note=note, unfolded=len(lines) <= MOST_UNFOLDED)
