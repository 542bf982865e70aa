"""Every estimate of the effect in one picture, and each row's pull on it."""

import numpy as np

from core import words
from core.analyses.sensitivity.effect import Effect
from core.analyses.sensitivity.report import SAME, verdict
from core.analyses.sensitivity.variants import Variant
from core.arrays import Floats
from core.inference.effects.axes import axis_for, scattered
from core.results.findings import PlotOffer
from core.results.plot import Axis, Band, Intervals, Labels, Layer, PlotSpec, Points, Rule
from core.stats.sampling import largest

# More lines would lose their labels in a plot panel of the usual size.
_MOST_LINES, _MOST_NAMED = 11, 5
# Positions among the theme's colours: vermilion, and grey.
_CHANGED, _PICKED = 5, -1


def offers(effect: Effect, variants: list[Variant], change: Floats) -> tuple[PlotOffer, ...]:
    known = [each for each in variants if each.reading.known]

    def interest(each: Variant) -> tuple[bool, bool, float]:
        changed = each.kind == "terms" and verdict(effect.fitted, each.reading) != SAME
        shift = abs(each.reading.value - effect.fitted.value)
        return each.kind in ("terms", "picked"), not changed, -shift * (each.kind == "terms")

    shown = sorted(sorted(known, key=interest)[:_MOST_LINES], key=known.index)
    more = f" The table has {len(known) - len(shown)} more." * (shown != known)
    return (
        PlotOffer("variants", "The effect, every way", lambda _: _variants_plot(effect, shown, more)),
        PlotOffer("pulls", "Each row's pull", lambda _: _dfbeta_plot(effect, variants, change), 1),
        *[PlotOffer("all", "The effect, every way: all lines", lambda _: _variants_plot(effect, known, ""))]
        * bool(more),
    )


def _variants_plot(effect: Effect, shown: list[Variant], more: str) -> PlotSpec:
    fitted, scale = effect.fitted, effect.scale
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
        Band(ends[0, 1:], np.full(2, -1.0), np.full(2, len(shown))),
    ]
    for group in dict.fromkeys(groups):
        own = np.flatnonzero([each == group for each in groups])
        layers.append(Intervals(own.astype(float), ends[own, 0], ends[own, 1], ends[own, 2], lying=True, group=group))
    labels = tuple("⚠ " * flag + each.label for each, flag in zip(shown, changed, strict=True))
    caption = f"{words.percent(effect.confidence, 6)} CIs. Dashes: no effect."
    caption += " ⚠: another conclusion." * any(changed) + more
    what = scale.ratio or ("Effect" if len(effect.contrast.term) > 1 else scale.difference_title)
    x = Axis(f"{what} for {effect.label}", log=bool(scale.ratio))
    return PlotSpec(x, Axis("", labels, inverted=True), tuple(layers), caption=caption)


def _dfbeta_plot(effect: Effect, variants: list[Variant], change: Floats) -> PlotSpec:
    design = effect.fit.design
    variable, ids = design.variables[effect.contrast.term[0]], design.data.row_ids
    x = scattered(variable, variable.values, ids[design.rows], 0.3)
    y, picked = -change / effect.fitted.se, next((each for each in variants if each.kind == "picked"), None)
    own = np.isin(design.rows, picked.removed if picked else design.rows[:0], kind="table")
    legend = ("Other rows", "Picked rows") if picked else ()
    named, kinds = largest(np.abs(y), _MOST_NAMED), own.astype(np.int8) if picked else None
    layers = (
        Rule(0),
        Points(x, y, design.rows, kinds, shapes=kinds, sizes=0.12 + 0.3 * own if picked else None),
        Labels(x[named], y[named], tuple(design.data.row_name(row) for row in design.rows[named])),
    )
    caption = "About how far the estimate would move without each row, in standard errors."
    return PlotSpec(axis_for(variable), Axis("Move (SE)"), layers, ids, "", legend, caption, shape_legend=legend)
