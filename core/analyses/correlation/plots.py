"""The heat map, and the scatter plots that its cells open."""

from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.analyses.correlation.options import SYMBOLS
from core.analyses.correlation.pairs import Pairs
from core.analyses.correlation.sentences import coefficient
from core.arrays import Ints
from core.data.dataset import Dataset
from core.design.rows import complete_rows
from core.plots.scatter import scatter_plot
from core.plots.shown import Shown
from core.results.findings import PlotOffer
from core.results.plot import Axis, ColourScale, HeatMap, Line, PlotSpec
from core.stats.smooth import trend
from core.task import Task

# Every pair of 50 columns has a tip. Beyond that the cells are too small to point at, and only the strongest do.
_MOST_SCATTERS, _MOST_TIPS, _MOST_COLUMNS_WRITTEN = 500, 1225, 30


def offers(data: Dataset, pairs: Pairs, curved: list[int], named: list[int], rows: Ints) -> tuple[PlotOffer, ...]:
    # The pairs that the warnings name must be among them.
    chosen = dict.fromkeys([*pairs.strongest[:_MOST_SCATTERS].tolist(), *curved[:1], *named])
    several, bent = len(pairs.columns) > 2, set(curved)
    heat_map = PlotOffer(
        "heat_map", "Heat map of correlations", partial(_heat_map, pairs, list(chosen)), int(not several)
    )
    scatters = (
        PlotOffer(
            pairs.plot_key(pair),
            "{1} against {0}".format(*pairs.names(pair)),
            partial(_scatter, data, pairs, pair, pair in bent, rows),
            int(several),
        )
        for pair in chosen
    )
    return (heat_map, *scatters)


def _scatter(data: Dataset, pairs: Pairs, pair: int, curved: bool, used: Ints, task: Task) -> PlotSpec:
    (x, y), options = pairs.names(pair), pairs.options
    rows = complete_rows(data, [x, y])
    shown, straight = Shown(data, rows.used, rows.excluded), options.method == "pearson"
    if options.within or options.allowing_for:
        for column, own in ((pairs.columns[i], i) for i in (pairs.first[pair], pairs.second[pair])):
            values = np.full(len(data), np.nan)
            values[used] = (pairs.means if pairs.between[pair] else pairs.values)[own]
            data = data.with_column(column.changed(values=values, clock=None))
        shown, straight = Shown(data, used), False
    spec = scatter_plot(shown, x, y, fit="line" if straight else "none", confidence=options.confidence)
    what = "Values" if options.method == "pearson" else "Ranks"
    if options.within:
        how = "averaged over" if pairs.between[pair] else "less their average in"
        spec = replace(spec, caption=f"{what} {how} each {options.within}.")
    if options.allowing_for:
        spec = replace(spec, caption=f"{what} less what is predicted from {words.listing(options.allowing_for)}.")
        spec = replace(spec, x=replace(spec.x, label=f"Residual {x}"), y=replace(spec.y, label=f"Residual {y}"))
    if options.changes:
        spec = replace(spec, x=replace(spec.x, label=f"Change in {x}"), y=replace(spec.y, label=f"Change in {y}"))
    facts = f"{SYMBOLS[options.method]} = {coefficient(pairs.r[pair])}, n = {words.whole(pairs.n[pair])}."
    if curved or not straight:
        spec = spec.adding(Line(*trend(shown.values(x), shown.values(y), shown.weights), role="trend"))
    return replace(spec, caption=f"{facts} {spec.caption}".strip())


def _heat_map(pairs: Pairs, opened: list[int], task: Task) -> PlotSpec:
    names, symbol = tuple(column.name for column in pairs.columns), SYMBOLS[pairs.options.method]
    width, matrix = len(names), pairs.matrix.copy()
    np.fill_diagonal(matrix, np.nan)
    opens, tips = [""] * width**2, [""] * width**2
    for pair in dict.fromkeys([*opened, *pairs.strongest[:_MOST_TIPS].tolist()]):
        i, j = int(pairs.first[pair]), int(pairs.second[pair])
        tip = f"{names[i]} and {names[j]}\n{symbol} = {words.fixed(pairs.r[pair], 3)}, n = {words.whole(pairs.n[pair])}"
        tips[i * width + j] = tips[j * width + i] = tip
    task.progress(0.5)
    for pair in opened:
        i, j = pairs.first[pair], pairs.second[pair]
        opens[i * width + j] = opens[j * width + i] = pairs.plot_key(pair)
    written = matrix.ravel().tolist() if width <= _MOST_COLUMNS_WRITTEN else ()
    texts = tuple("" if np.isnan(r) else words.fixed(r, 2) for r in written)
    which = "a cell" if len(opened) == len(pairs.strongest) else "one of the strongest cells"
    return PlotSpec(
        Axis("", names),
        Axis("", names, inverted=True),
        (HeatMap(matrix, texts, tuple(opens), tips=tuple(tips)),),
        advice=f"Click {which} to see its scatter plot.",
        scale=ColourScale(symbol, -1, 1, diverging=True),
    )
