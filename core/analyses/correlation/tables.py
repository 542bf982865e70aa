"""The pairs as a list, and as square matrices."""

import numpy as np

from core import words
from core.analyses.correlation.options import SYMBOLS
from core.analyses.correlation.pairs import Pairs
from core.arrays import Floats, Ints
from core.inference.regression.tables import interval_columns
from core.plots.group_marks import about_stars, stars
from core.results.table import Heading, Style, Table
from core.stats.weighted import Weighted

_MOST_UNFOLDED, _STRONGEST = 45, 20
# Past this, a matrix is unreadable, and says nothing that the list of pairs does not.
_MOST_IN_MATRIX, _MOST_IN_TRIANGLE = 100, 20


def tables(pairs: Pairs, cautions: list[str], rows: Ints) -> tuple[Table, ...]:
    few = len(pairs.r) <= _MOST_UNFOLDED
    made = [_listed(pairs, cautions, "pairs", "All pairs", np.arange(len(pairs.r)), few)]
    if not few:
        made.insert(0, _listed(pairs, cautions, "strongest", "Strongest pairs", pairs.strongest[:_STRONGEST], True))
    if len(pairs.columns) <= _MOST_IN_MATRIX:
        made += [
            _square(pairs, "correlation_matrix", "Correlation", pairs.matrix, "ratio"),
            _square(pairs, "covariance_matrix", "Covariance", pairs.moments.covariance, "loose"),
        ]
    if 2 < len(pairs.columns) <= _MOST_IN_TRIANGLE and not (pairs.options.within or pairs.options.changes):
        made.append(_triangle(pairs, slice(None) if len(rows) == len(pairs.columns[0]) else rows))
    return tuple(made)


def _triangle(pairs: Pairs, used: Ints | slice) -> Table:
    """As the APA manual sets it out."""
    count = len(pairs.columns)
    cells = [["—" * (line == place) for line in range(count)] for place in range(count)]
    for first, second, r, p in zip(pairs.first, pairs.second, pairs.r, pairs.p_adjusted.tolist(), strict=True):
        cells[first][second] = words.bounded(r, 2) + stars(p) if np.isfinite(r) else ""
    samples = (Weighted(each.values[used], pairs.counts) for each in pairs.columns)
    known = (
        each if np.isfinite(each.values).all() else each.take(np.flatnonzero(np.isfinite(each.values)))
        for each in samples
    )
    own = np.array([(each.n, each.mean if each.n else np.nan, each.sd) for each in known]).T
    columns: list[tuple[Heading, object]] = [
        (Heading("n", "n", "How many rows have a value.", "count"), own[0].astype(int)),
        (Heading("mean", "M", "The mean.", "loose"), own[1]),
        (Heading("sd", "SD", "The standard deviation.", "loose"), own[2]),
        *(
            (Heading(f"r_{i + 1}", str(i + 1), "The correlation with that line.", "ratio"), cells[i])
            for i in range(count)
        ),
    ]
    rows = [(each.name, f"{place}. {each.title}") for place, each in enumerate(pairs.columns, 1)]
    are_same = np.array_equal(pairs.p, pairs.p_adjusted, equal_nan=True)
    adjusted = "" if are_same else " The p-values are adjusted for the number of pairs."
    note = f"{pairs.options.method.title()} correlations. {_note(pairs)} {about_stars()}{adjusted}".replace("  ", " ")
    return Table.of(
        "triangle", "Means, standard deviations and correlations", "Variable", rows, columns, note=note, for_paper=True
    )


def _listed(pairs: Pairs, cautions: list[str], key: str, title: str, which: Ints, unfolded: bool) -> Table:
    names = [column.name for column in pairs.columns]
    sides = zip(pairs.first[which].tolist(), pairs.second[which].tolist(), strict=True)
    symbol, covariances = SYMBOLS[pairs.options.method], pairs.moments.covariance[pairs.first, pairs.second]
    columns = [
        (
            Heading(
                "r", symbol, "The correlation: 1 or −1 is a perfect relation, and 0 is none of this kind.", "ratio"
            ),
            pairs.r,
        ),
        *interval_columns(pairs.low, pairs.high, pairs.options.confidence, style="ratio"),
        (Heading("p", "p", "How often unrelated columns would give a correlation this far from zero.", "p"), pairs.p),
        (
            Heading("p_adjusted", "Adjusted p", "The p-value after allowing for the number of pairs.", "p"),
            pairs.p_adjusted,
        ),
        (Heading("n", "n", "How many rows have a value in both columns.", "count"), pairs.n.astype(int)),
        (Heading("covariance", "Covariance", "Pearson's r times both standard deviations.", "loose"), covariances),
    ]
    filled: list[tuple[Heading, object]] = [(heading, values[which]) for heading, values in columns]
    if unit := pairs.options.within:
        level = Heading("level", "Of", "Rows within each unit, or the units' averages.", "text")
        filled.insert(1, (level, [f"{unit} averages" if each else f"within {unit}" for each in pairs.between[which]]))
    if any(cautions):
        about = "Marks a coefficient that misses a curve, rests on one row or drifts over time."
        caution = Heading("caution", "Caution", about, "text")
        filled.insert(1, (caution, [cautions[pair] for pair in which.tolist()]))
    lines = [(f"{names[i]}|{names[j]}", f"{names[i]} and {names[j]}") for i, j in sides]
    return Table.of(key, title, "Pair", lines, filled, unfolded=unfolded, note=_note(pairs))


def _note(pairs: Pairs) -> str:
    others = words.long_listing(pairs.options.allowing_for)
    return f"Partial, allowing for {others}." * bool(others)


def _square(pairs: Pairs, key: str, noun: str, matrix: Floats, style: Style) -> Table:
    names = [column.name for column in pairs.columns]
    headings = (
        Heading(name, name, f"The {noun.lower()} with {name}, on the rows that have both.", style) for name in names
    )
    lines, columns = zip(names, names, strict=True), zip(headings, matrix, strict=True)
    return Table.of(key, f"{noun} matrix", "", lines, columns, note=_note(pairs))
