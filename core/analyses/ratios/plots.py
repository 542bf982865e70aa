"""Forest plots of the tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from core import words
from core.analyses.ratios.blocks import Found
from core.analyses.ratios.study import Study
from core.analyses.ratios.tables import effect_label
from core.arrays import Floats
from core.results.findings import PlotOffer
from core.results.margins import SideColumns
from core.results.plot import Axis, Intervals, Layer, PlotSpec, Rule

_MOST_LINES = 35


def offers(study: Study) -> tuple[PlotOffer, ...]:
    title = f"Forest plot of {study.measure.lower()}s"
    plots = [PlotOffer("forest", title, lambda _: _of_ratios(study))]
    if study.subgroups:
        plots.insert(0, PlotOffer("subgroups", f"{title} by subgroup", lambda _: _of_subgroups(study)))
    if study.risks:
        risks = PlotOffer("risks", "Forest plot of risk differences", lambda _: _of_risks(study))
        plots.insert(len(plots) - 1, risks)
    return tuple(plots)


def _beside(is_ratio: bool, value: float, low: float, high: float) -> str:
    if np.isnan(value + low):
        return "No estimate"
    decimals = next((n for n in range(2, 7) if min(low * 10, high - low) >= 2 * 10.0**-n), 7) if is_ratio else None
    ends = [words.fixed(each, decimals) for each in (value, low, high)] if decimals else None
    return "{} ({} to {})".format(*ends or words.rounded_alike(value, low, high))


def _forest(x: Axis, labels: Sequence[str], series: Mapping[str, Floats], confidence: float, more: str) -> PlotSpec:
    layers: list[Layer] = [Rule(float(x.log), upright=True)]
    places = np.arange(float(min(len(labels), _MOST_LINES)))
    for place, ends in enumerate(series.values()):
        value, low, high = ends[:_MOST_LINES].clip(-1e100, 1e100).T
        apart, group = 0.3 * (place - (len(series) - 1) / 2), place if len(series) > 1 else None
        layers.append(Intervals(places + apart, value, low, high, lying=True, group=group))
    layers.append(SideColumns((tuple(_beside(x.log, *line) for line in ends[:_MOST_LINES].tolist()),)))
    caption = f"Bars are {words.percent(confidence, 6)} confidence intervals{', on a log scale' * x.log}. "
    caption += f"The dashed line marks no effect.{' The numbers are the adjusted ones.' * (len(series) > 1)}{more}"
    caption += f" The table has {len(labels) - len(places)} more lines." * (len(labels) > len(places))
    y = Axis("", tuple(labels[:_MOST_LINES]), inverted=True)
    return PlotSpec(x, y, tuple(layers), legend=tuple(series) * (len(series) > 1), caption=caption)


def _of_ratios(study: Study) -> PlotSpec:
    labels = [block.label(line) for block in study.blocks for line in range(len(block.comparisons))]
    series = {
        name: study.scale.ratios(np.vstack([each.ends(study.confidence) for each in found]))
        for name, found in (("Crude", study.crude), ("Adjusted", study.adjusted))
        if found
    }
    x = Axis(study.scale.ratio or study.scale.difference_title, log=bool(study.scale.ratio))
    return _forest(x, labels, series, study.confidence, "")


def _of_subgroups(study: Study) -> PlotSpec:
    place, line = study.lead
    labels = ["Overall", *(f"{each.column.noun}: {level}" for each in study.subgroups for level in each.levels)]
    overall = study.adjusted[place].ends(study.confidence)[line]
    ends = study.scale.ratios(np.vstack([overall, *(each.found.ends(study.confidence) for each in study.subgroups)]))
    tests = [f"{e.column.noun}, {words.p_statement(e.found.p)}" for e in study.subgroups if not np.isnan(e.found.p)]
    more = f" Tests of interaction: {'; '.join(tests)}." * bool(tests)
    x, first = (
        Axis(f"{study.measure} ({effect_label(study)})", log=bool(study.scale.ratio)),
        bool(study.blocks[place].at),
    )
    return _forest(x, labels[first:], {"": ends[first:]}, study.confidence, more)


def _of_risks(study: Study) -> PlotSpec:
    labels = [each.block.label(line) for each in study.risks for line in range(len(each.block.comparisons))]
    ends = 100 * np.vstack([Found(each.differences).ends(study.confidence) for each in study.risks])
    return _forest(Axis("Risk difference (percentage points)"), labels, {"": ends}, study.confidence, "")
