"""The values behind a t test, with the estimates over them."""

from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.analyses.t_test.report import Report
from core.analyses.t_test.samples import Samples
from core.plots.distributions import qq_plot
from core.plots.group_marks import MOST_JOINED
from core.plots.groups import box_plot, dot_plot
from core.plots.scatter import scatter_plot
from core.plots.shown import Shown
from core.results.findings import PlotOffer
from core.results.plot import Axis, Differences, Intervals, Layer, Line, PlotSpec, Points, Rule
from core.task import Task


def offers(report: Report) -> tuple[PlotOffer, ...]:
    samples = report.samples
    what = "Differences" if samples.paired_with else "Values"
    second = [PlotOffer("pairs", "One against the other", partial(_pairs, samples), 1)] if samples.paired_with else []
    dots, box = (2, 0) if report.by_rank else (0, 2)
    offered = (
        PlotOffer("data", f"{what} and {'means' if samples.group else 'their mean'}", partial(_dots, report), dots),
        *second,
        *(
            [PlotOffer("joined", "Both columns, with pairs joined", partial(_both_columns, report), 2)]
            if second
            else []
        ),
        PlotOffer("qq", "Normal Q-Q", lambda task: qq_plot(*_tested(samples)), 1),
        PlotOffer("box", "Box plot", lambda task: _with_test(box_plot(*_tested(samples)), report), box),
        PlotOffer("estimate", "The estimate and its interval", partial(_estimate, report), 3),
    )
    return tuple(sorted(offered, key=lambda offer: offer.panel))


def _tested(samples: Samples) -> tuple[Shown, str, str | None]:
    """The rows compared, and the names of the column of values and of any groups."""
    used, design = np.sort(np.concatenate([each.rows for each in samples.tested]), kind="stable"), samples.design
    design = design and design.take(np.searchsorted(samples.rows.used, used))
    shown = Shown(samples.data.with_column(samples.column), used, samples.rows.excluded, design=design)
    return shown, samples.column.name, samples.group.name if samples.group else None


def _with_test(spec: PlotSpec, report: Report) -> PlotSpec:
    if len(spec.x.categories) != 2 or report.options.claim != "difference":
        return spec
    p = report.rank.p if report.by_rank else report.leading.p
    return replace(spec, differences=Differences(np.zeros(1), np.ones(1), np.array([p])))


def _both_columns(report: Report, task: Task) -> PlotSpec:
    samples = report.samples
    assert samples.paired_with is not None
    rows, columns = samples.rows.used, (samples.paired_with, samples.outcome)
    centres, values = np.repeat([0.0, 1.0], len(rows)), np.array([each.values[rows] for each in columns])
    points = Points(centres, values.ravel(), np.tile(rows, 2), centres=centres, room=0.3)
    some = values[:, :MOST_JOINED]
    lines = Line(
        np.tile([0, 1, np.nan], some.shape[1]), np.vstack([some, some[:1] * np.nan]).T.ravel(), "member", group=-1
    )
    axes = Axis("", tuple(each.title for each in columns)), Axis("Value", clock=samples.outcome.clock)
    caption = (
        "Each line is one pair."
        if len(rows) <= MOST_JOINED
        else f"Only the first {words.whole(MOST_JOINED)} pairs are joined."
    )
    return _with_test(PlotSpec(*axes, (lines, points), samples.data.row_ids, caption=caption), report)


def _dots(report: Report, task: Task) -> PlotSpec:
    spec = dot_plot(*_tested(report.samples), confidence=report.options.confidence)
    if report.samples.group:
        return _with_test(spec, report)
    caption = f"The mean with its {words.percent(report.options.confidence, 6)} confidence interval."
    return replace(spec.adding(Rule(report.options.null_value)), caption=f"{caption} The line is the test value.")


def _pairs(samples: Samples, task: Task) -> PlotSpec:
    assert samples.paired_with is not None
    shown = Shown(samples.data, samples.rows.used, samples.rows.excluded)
    spec = scatter_plot(shown, samples.paired_with.name, samples.outcome.name)
    ends = np.array([np.min(spec.ranges), np.max(spec.ranges)])
    caption = f"Above the line, {samples.outcome.noun} is higher than {samples.paired_with.noun}."
    return replace(spec.adding(Line(ends, ends, role="guide")), caption=caption)


def _estimate(report: Report, task: Task) -> PlotSpec:
    samples, confidence = report.samples, report.options.confidence
    low, high = replace(report.leading, alternative="two_sided").interval(confidence)
    at, mean, lows, highs = np.array([[0], [report.leading.estimate], [low], [high]])
    layers: tuple[Layer, ...] = (
        Rule(report.options.null_value, upright=True),
        Intervals(at, mean, lows, highs, lying=True),
    )
    name = " − ".join(each.name for each in samples.tested) if samples.group else "Mean"
    caption = f"With its two-sided {words.percent(confidence, 6)} confidence interval. The line is the test value."
    x = f"Difference in {samples.outcome.title}" if samples.group else samples.noun
    return PlotSpec(Axis(x), Axis("", (name,)), layers, caption=caption)
