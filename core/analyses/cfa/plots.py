"""The path diagram of a factor model, and the plots of its fit."""

import numpy as np
from scipy import special

from core import words
from core.analyses.cfa.checks import LIMITS, squared_distances
from core.analyses.cfa.study import Study
from core.plots.paths import path_diagram
from core.results.paths import Arrow, Node
from core.results.plot import Axis, Bars, Line, PlotSpec, Points, Rule

_MOST_JOINED = 6


def diagram(study: Study) -> PlotSpec:
    pattern, names, p = study.solution.pattern, study.items.names, len(study.items.r)
    (item, factor), clear = pattern.loadings.T, np.abs(study.standardized.statistic) > 1.96
    # Each item stands by the factor that it loads on most, with a gap between factors.
    home = np.abs(study.solution.matrices[0]).argmax(axis=1)
    heights = np.argsort(np.argsort(home, kind="stable")) + 0.4 * home
    heights = (heights - heights.min()) / np.ptp(heights)
    items = [Node(name, 1, y) for name, y in zip(names, heights.tolist(), strict=True)]
    middles = [heights[home == f if f in home else item[factor == f]].mean() for f in range(len(study.factors))]
    factors = [Node(name, 0, y, latent=True) for name, y in zip(study.factors, middles, strict=True)]
    labels = [words.fixed(value, 2) * bool(np.isfinite(value)) for value in study.standardized.value]
    arrows = [
        Arrow(factors[f], items[i], labels[at], dashed=not clear[at], label_at=0.72)
        for at, (i, f) in enumerate(pattern.loadings)
    ]
    joined, paired = 1 < len(factors) <= _MOST_JOINED, len(pattern.residuals) > p
    for nodes, pairs, first, side in (
        (factors, pattern.correlations[: joined * len(pattern.correlations)], len(item), -1),
        (items, pattern.residuals[p:], len(item) + len(pattern.correlations) + p, 1),
    ):
        spans = [nodes[b].y - nodes[a].y for a, b in pairs]
        for at, ((a, b), span) in enumerate(zip(pairs, spans, strict=True), first):
            bend = side * span / (max(map(abs, spans)) or 1)
            bend = float(np.copysign(max(abs(bend), 0.3), bend))
            arrows.append(Arrow(nodes[a], nodes[b], labels[at], both_ways=True, dashed=not clear[at], bend=bend))
    caption = "Standardised loadings" + ", and on the curves correlations" * (joined or paired)
    caption += "." + " Dashed ones may be zero." * any(a.dashed for a in arrows)
    margins = 0.2 if joined else 0.1, 0.14 if paired else 0.05
    return path_diagram([*factors, *items], arrows, caption, margins, sideways=True)


def fit_plot(study: Study) -> PlotSpec:
    """Each index on a scale of its own, on which the limits of a good and of a fair fit line up."""
    keys = [key for key in LIMITS if np.isfinite(study.fit[key])]
    good, fair = np.array([LIMITS[key] for key in keys]).T
    values, at = np.array([study.fit[key] for key in keys]), np.arange(len(keys))
    best = (good > fair).astype(float)
    beyond = (values - good) / (fair - good)
    reach = np.where(beyond > 0, 1 + beyond, (values - best) / (good - best)).clip(0.02, 3)
    labels = tuple(f"{key.upper()} {words.fixed(study.fit[key], 3)}" for key in keys)
    across = Axis("Misfit", ("good", "fair", "poor"), places=(0.5, 1.5, 2.5), limits=(0, 3))
    layers = (
        Bars(0 * reach, reach, at - 0.3, at + 0.3, lying=True, tips=labels),
        *(Rule(x, upright=True) for x in (1, 2)),
    )
    return PlotSpec(across, Axis("", labels, inverted=True), layers, caption="The shorter the bar, the better the fit.")


def tails_plot(study: Study) -> PlotSpec:
    measures, distances = study.items.measures, squared_distances(study)
    order = np.argsort(distances)
    counts = np.ones(len(order)) if measures.frequencies is None else measures.frequencies[order]
    beyond = 1 - (np.cumsum(counts) - counts / 2) / counts.sum()
    expected = special.chdtri(len(study.items.r), beyond)
    layers = (
        Line(expected[[0, -1]], expected[[0, -1]], "guide"),
        Points(expected, distances[order], measures.rows.used[order]),
    )
    return PlotSpec(
        Axis("Expected of bell-shaped items"),
        Axis("Squared distance from the centre"),
        layers,
        measures.data.row_ids,
        caption="Rows above the dashes have more unusual answers than bell-shaped items would give.",
    )
