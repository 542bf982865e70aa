"""Plots that are offered only while a warning points to them."""

from collections.abc import Collection
from functools import partial

import numpy as np

from core import words
from core.data.column import Kind
from core.data.kinds import converted
from core.models.base import Model
from core.models.equation import Equation
from core.results.findings import PlotOffer
from core.results.plot import Axis, ColourScale, HeatMap, Intervals, PlotSpec, Points, Rule
from core.stats.sampling import at_most, jitter, largest
from core.task import Task

GROUPS, OVERLAP, OBSERVED = "groups", "overlap", "observed"
_MOST_GROUPS, _MOST_COLUMNS, _MOST_WRITTEN, _MOST_ROWS = 40, 20, 8, 5000


def groups_plot_key(name: str) -> str:
    return f"{GROUPS}:{name}"


def offer_for(fit: Model, key: str, analysed: Collection[str]) -> PlotOffer | None:
    kind, _, name = key.partition(":")
    if kind == GROUPS:
        build = partial(_groups_plot, fit, name)
        return PlotOffer(key, f"Residuals by {name}", build, panel=1, private=name not in analysed)
    if key == OVERLAP:
        return PlotOffer(key, "Overlap between columns", partial(_overlap_plot, fit.equations[0]), panel=1)
    if key == OBSERVED:
        return PlotOffer(key, "Outcome against fitted", partial(_observed_plot, fit.equations[0]), panel=1)
    return None


def _groups_plot(fit: Model, name: str, task: Task) -> PlotSpec:
    """What the terms alone leave unexplained, group by group."""
    data = fit.design.data
    column = converted(data[name], Kind.CATEGORY) if data[name].kind is Kind.TEXT else data[name]
    rows = fit.design.rows[~column.blank[fit.design.rows]]
    present, first, codes = np.unique(column.values[rows], return_index=True, return_inverse=True)
    chosen = at_most(_MOST_GROUPS, len(present), seed=1)
    names, drawn = [column.cell(rows[first[group]]) for group in chosen], np.isin(codes, chosen)
    rows, codes = rows[drawn], np.searchsorted(chosen, codes[drawn])
    every = fit.residuals(task)
    assert every is not None
    residuals = every[np.searchsorted(fit.design.rows, rows)]
    means = np.bincount(codes, residuals) / np.bincount(codes)
    order = np.argsort(means)
    x = np.argsort(order)[codes] + 0.2 * jitter(data.row_ids[rows])
    squares = Intervals(np.arange(len(order), dtype=float), means[order], *np.full((2, len(order)), np.nan))
    caption = "Squares mark each group's average miss. If groups were alike, all would lie near zero."
    caption += f" {len(chosen)} of {words.whole(len(present))} groups are shown." * (len(chosen) < len(present))
    axes = Axis(column.title, tuple(names[group] for group in order)), Axis("Residual")
    return PlotSpec(*axes, (Rule(0), Points(x, residuals, rows, faint=True), squares), data.row_ids, caption=caption)


def _overlap_plot(fit: Equation, task: Task) -> PlotSpec:
    design, start = fit.design, int(fit.design.intercept)
    rows = design.rows[at_most(_MOST_ROWS, len(design.rows), seed=1)]
    lines = design.model_matrix(design.frame(rows), len(rows))[start:]
    task.check()
    with np.errstate(all="ignore"):
        r = np.atleast_2d(np.corrcoef(lines))
    closest = np.abs(np.nan_to_num(r - np.eye(len(r)))).max(axis=1) + ~fit.coefficients.kept[start:]
    drawn = np.sort(largest(closest, _MOST_COLUMNS))
    r, names = r[np.ix_(drawn, drawn)], tuple(design.names[start + column][1] for column in drawn)
    texts = tuple(words.fixed(cell, 2) if np.isfinite(cell) else "" for cell in r.flat)
    caption = "Near 1 or −1, two columns say the same thing. Several together can also add up to another."
    layers = (HeatMap(r, texts if len(r) <= _MOST_WRITTEN else ()),)
    scale = ColourScale("Correlation", -1, 1, diverging=True)
    return PlotSpec(Axis("", names), Axis("", names, inverted=True), layers, caption=caption, scale=scale)


def _observed_plot(fit: Equation, task: Task) -> PlotSpec:
    fitted, outcome = fit.fitted_rows(fit.design.rows, task), fit.outcome
    layers = (Points(fitted, outcome.values, fit.design.rows),)
    axes = Axis(f"Fitted {outcome.column.title}"), Axis(outcome.column.title)
    return PlotSpec(*axes, layers, fit.design.data.row_ids, caption="A perfect fit puts every row on one line.")
