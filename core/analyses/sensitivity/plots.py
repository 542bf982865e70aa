"""Every estimate of the effect in one picture, and each row's pull on it."""

import numpy as np

from core import words
from core.analyses.sensitivity.effect import Effect
from core.analyses.sensitivity.report import SAME, verdict
from core.analyses.sensitivity.variants import Variant
from core.arrays import Floats
from core.regression.effect_plots import axis_for, places
from core.results.plot import Axis, Intervals, Labels, Layer, Line, PlotSpec, Points, Rule
from core.stats.sampling import jitter, largest

_MOST_TERMS, _MOST_NAMED = 8, 5
# Positions among the theme's colours: vermilion, and grey.
_CHANGED, _PICKED = 5, -1


def variants_plot(effect: Effect, variants: list[Variant]) -> PlotSpec:
    fitted, scale = effect.fitted, effect.scale
    known = [each for each in variants if each.reading.known]
    terms = [each for each in known if each.kind == "terms"]
    terms.sort(key=lambda each: (verdict(fitted, each.reading) == SAME, -abs(each.reading.value - fitted.value)))
    shown = [each for each in known if each not in terms[_MOST_TERMS:]]
    changed = [each.kind != "picked" and verdict(fitted, each.reading) != SAME for each in shown]
    groups = [
        _PICKED if v.kind == "picked" else _CHANGED if flag else None for v, flag in zip(shown, changed, strict=True)
    ]
    ends = np.array([[each.reading.value, each.reading.low, each.reading.high] for each in shown])
    # A few resamples can run away, and must not squeeze the rest into a corner.
    reach = 6 * (fitted.high - fitted.low)
    ends = ends.clip(min(ends[:, 0].min(), 0) - reach, max(ends[:, 0].max(), 0) + reach)
    ends = scale.ratios(ends.clip(-200, 200) if scale.ratio else ends)
    layers: list[Layer] = [
        Rule(float(bool(scale.ratio)), upright=True),
        Line(np.full(2, ends[0, 0]), np.array([-1.0, len(shown)]), "guide"),
    ]
    for group in dict.fromkeys(groups):
        own = np.flatnonzero([each == group for each in groups])
        layers.append(Intervals(own.astype(float), ends[own, 0], ends[own, 1], ends[own, 2], lying=True, group=group))
    labels = tuple("⚠ " * flag + each.label for each, flag in zip(shown, changed, strict=True))
    caption = f"{words.percent(effect.confidence, 6)} intervals."
    caption += " ⚠ marks a changed conclusion." if any(changed) else " The conclusion is the same in each check."
    caption += f" Of the terms, the {_MOST_TERMS} that matter most are shown." * (len(terms) > _MOST_TERMS)
    what = scale.ratio or ("Effect" if len(effect.contrast.term) > 1 else scale.difference_title)
    x = Axis(f"{what} for {effect.label}", log=bool(scale.ratio))
    return PlotSpec(x, Axis("", labels, inverted=True), tuple(layers), caption=caption)


def pulls_plot(effect: Effect, variants: list[Variant], change: Floats) -> PlotSpec:
    design = effect.fit.design
    variable, ids = design.variables[effect.contrast.term[0]], design.data.row_ids
    x = places(variable, variable.values) + 0.3 * jitter(ids[design.rows]) if variable.is_category else variable.values
    y, groups = -change / effect.fitted.se, np.zeros(len(ids), np.int8)
    picked = next((each for each in variants if each.kind == "picked"), None)
    if picked:
        groups[picked.removed] = 1
    legend = ("Other rows", f"The {words.count(len(picked.removed), 'picked row')}") if picked else ()
    own, named = groups[design.rows] if picked else None, largest(np.abs(y), _MOST_NAMED)
    layers = (
        Rule(0),
        Points(x, y, design.rows, own, shapes=own),
        Labels(x[named], y[named], tuple(design.data.row_name(row) for row in design.rows[named])),
    )
    caption = "About how far the estimate would move without each row, in standard errors."
    return PlotSpec(axis_for(variable), Axis("Move (SE)"), layers, ids, "", legend, caption, shape_legend=legend)
