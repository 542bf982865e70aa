"""The forest plot and the funnel plot."""

import numpy as np

from core import words
from core.analyses.meta_analysis.studies import Studies
from core.arrays import Floats
from core.results.margins import SideColumns
from core.results.plot import Area, Axis, Intervals, Layer, Line, PlotSpec, Points, Rule
from core.stats.agreement import LIMIT
from core.stats.estimates import Estimates
from core.task import Task


def _axis(studies: Studies) -> Axis:
    return Axis(words.capitalised(studies.measure), log=studies.options.is_ratio)


def _written(studies: Studies, found: Floats) -> list[str]:
    """Each of the estimates, with its ends. All are rounded alike."""
    decimals = 2 if studies.options.is_ratio else words.decimals_for(float(np.median(found[2] - found[1])), 2)
    return ["{} [{} to {}]".format(*(words.fixed(each, decimals) for each in own)) for own in found.T]


def forest_plot(studies: Studies, task: Task) -> PlotSpec:
    pool, count, level = studies.pool, len(studies.rows), words.percent(studies.options.confidence, 6)
    each, pooled, new = (studies.shown(own) for own in (studies.each, pool.random, pool.prediction))
    at, blank = np.arange(1.0, count + 1), np.full(count, np.nan)
    texts = _written(studies, np.column_stack([each, pooled, new]))
    texts[-1] = texts[-1][texts[-1].index("[") :]
    weights = (f"{words.fixed(100 * share, 1)}%" for share in pool.weights)
    layers: tuple[Layer, ...] = (
        Rule(float(studies.options.is_ratio), upright=True),
        Intervals(at, blank, each[1], each[2], lying=True),
        Points(each[0], at, studies.rows, sizes=0.6 * pool.weights / pool.weights.max()),
        Area(pooled[[1, 0, 2, 0]], count + 1 + np.array([0, 0.38, 0, -0.38])),
        Intervals(np.array([count + 2.0]), blank[:1], new[1:2], new[2:], lying=True),
        SideColumns(((f"Estimate [{level} CI]", *texts), ("Weight", *weights, "", ""))),
    )
    caption = (
        f"A point's size shows the study's weight. The diamond spans the pooled estimate's {level} confidence "
        f"interval. I² = {words.whole(pool.i2(np.array(pool.tau2)))}%."
    )
    y = Axis("", ("Study", *studies.names, "Pooled", "Prediction interval"), inverted=True)
    return PlotSpec(_axis(studies), y, layers, studies.data.row_ids, caption=caption)


def funnel_plot(studies: Studies, task: Task) -> PlotSpec:
    se, centre = studies.each.se, float(studies.pool.common.value)
    sides = np.array([-1.05, 0, 1.05]) * se.max()
    layers = (
        Line(studies.back(centre + LIMIT * sides), np.abs(sides), role="member"),
        Rule(float(studies.back(np.array(centre))), upright=True),
        Points(studies.back(studies.pool.y), se, studies.rows),
    )
    caption = (
        "With one common effect, 95% of studies would lie in the funnel. A gap low on one side may be unpublished ones."
    )
    return PlotSpec(
        _axis(studies), Axis("Standard error", inverted=True), layers, studies.data.row_ids, caption=caption
    )


def omission_plot(studies: Studies, without: Estimates, task: Task) -> PlotSpec:
    (value, low, high), whole = studies.shown(without), float(studies.shown(studies.pool.random)[0])
    layers = Rule(whole, upright=True), Intervals(np.arange(len(value)) * 1.0, value, low, high, lying=True)
    y, caption = Axis("Without", tuple(studies.names), inverted=True), "The dashes mark the estimate from all studies."
    return PlotSpec(_axis(studies), y, layers, caption=caption)
