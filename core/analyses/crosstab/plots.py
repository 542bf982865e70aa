"""Plots of a table of counts. Each mark selects the rows behind it."""

from functools import partial

import numpy as np

from core import words
from core.analyses.crosstab.counts import Counts
from core.analyses.crosstab.options import CrosstabOptions
from core.design.groups import with_category
from core.inference.group_tests.share_bars import share_bars
from core.plots.counts import mosaic
from core.plots.shown import Shown, tip
from core.results.findings import PlotOffer
from core.results.plot import Axis, ColourScale, HeatMap, Members, PlotSpec
from core.task import Task


def offers(counts: Counts, options: CrosstabOptions) -> tuple[PlotOffer, ...]:
    tiles = partial(_mosaic, counts, options.count)
    if options.paired:
        shares = PlotOffer("shares", "Shares each time", partial(_each_time, counts, options.confidence))
        return shares, PlotOffer("mosaic", "Mosaic", tiles, 1)
    return (
        PlotOffer("shares", "Shares in each group", partial(_within_rows, counts, options.confidence)),
        PlotOffer("mosaic", "Mosaic", tiles, 1),
        PlotOffer("residuals", "Adjusted residuals", partial(_residuals, counts), 2),
    )[: 2 if counts.survey else 3]


def _within_rows(counts: Counts, confidence: float, task: Task) -> PlotSpec:
    x, y = Axis(counts.down.title, counts.row_names), f"Share of each {counts.down.noun} (%)"
    legend, members = (counts.across.title, counts.column_names), Members(*counts.cells_of_rows())
    ends = counts.survey.share_limits(confidence) if counts.survey else None
    return share_bars(counts.cases.shown.data, counts.observed, members, x, y, legend, confidence, ends)


def _each_time(counts: Counts, confidence: float, task: Task) -> PlotSpec:
    (rows, cells), size = counts.cells_of_rows(), len(counts.row_names)
    members = Members(np.tile(rows, 2), np.concatenate([cells // size, size + cells % size]))
    totals = np.array([counts.observed.sum(axis=1), counts.observed.sum(axis=0)])
    x, legend = Axis("", (counts.down.name, counts.across.name)), ("Answer", counts.column_names)
    return share_bars(counts.cases.shown.data, totals, members, x, "Share of cases (%)", legend, confidence)


def _mosaic(counts: Counts, weights: str | None, task: Task) -> PlotSpec:
    """With the levels in the table's order, so that the colours match the bars'."""
    data, (rows, cells) = counts.cases.shown.data, counts.cells_of_rows()
    sides = (counts.down, counts.row_names), (counts.across, counts.column_names)
    for (column, names), places in zip(sides, np.divmod(cells, len(counts.column_names)), strict=True):
        data = with_category(data, column.name, rows, places, names)
    return mosaic(Shown(data, rows), counts.down.name, counts.across.name, weights)


def _residuals(counts: Counts, task: Task) -> PlotSpec:
    tips = tuple(
        tip(
            f"{row}, {column}",
            f"Count: {words.whole(counts.observed[i, j])}",
            f"Expected: {words.number(counts.expected[i, j])}",
        )
        for i, row in enumerate(counts.row_names)
        for j, column in enumerate(counts.column_names)
    )
    texts = tuple(words.fixed(value, 1) for value in counts.residuals.ravel().tolist())
    reach = max(float(np.abs(counts.residuals).max()), 4)
    return PlotSpec(
        Axis(counts.across.title, counts.column_names),
        Axis(counts.down.title, counts.row_names, inverted=True),
        (HeatMap(counts.residuals, texts, members=Members(*counts.cells_of_rows()), tips=tips),),
        counts.cases.shown.data.row_ids,
        caption="Above zero, more cases than expected if the columns were unrelated. Beyond ±2 stands out.",
        scale=ColourScale("Residual", -reach, reach, diverging=True),
    )
