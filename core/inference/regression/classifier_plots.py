"""ROC curves, and the calibration of predicted chances."""

import numpy as np
from scipy import special

from core import words
from core.results.plot import Axis, Intervals, Line, PlotSpec
from core.stats.glm.classification import RocCurve

CURVE_POINTS, _CALIBRATION_GROUPS = 600, 10
WHOLE = (-0.03, 1.03)
_DIAGONAL = Line(np.array([0.0, 1.0]), np.array([0.0, 1.0]), role="guide")


def roc_plot(rankings: list[RocCurve]) -> PlotSpec:
    several = len(rankings) > 1
    curves = [Line(*each.rates(CURVE_POINTS)[1:], group=i if several else None) for i, each in enumerate(rankings)]
    axes = Axis("1 − specificity", limits=WHOLE), Axis("Sensitivity", limits=WHOLE)
    return PlotSpec(*axes, (_DIAGONAL, *curves))


def calibration_plot(ranking: RocCurve, confidence: float | None) -> PlotSpec:
    predicted, events, sizes = ranking.calibration(_CALIBRATION_GROUPS)
    low = high = shares = events / sizes
    if confidence:  # Jeffreys' interval.
        ends = (1 + np.array([[-1], [1]]) * confidence) / 2
        low, high = special.betaincinv(events + 0.5, sizes - events + 0.5, ends)
    layers = (_DIAGONAL, Intervals(predicted, shares, np.minimum(low, shares), np.maximum(high, shares)))
    bars = f", with {words.percent(confidence, 6)} Jeffreys intervals" if confidence else ""
    caption = (
        f"Cases are in {words.count(len(sizes), 'group')} by predicted probability{bars}. The dashed line marks "
        "perfect calibration."
    )
    return PlotSpec(Axis("Predicted probability"), Axis("Observed proportion"), layers, caption=caption)
