"""Each group over the occasions, each subject, and the residuals."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from core import words
from core.analyses.repeated_anova.checks import Checks
from core.analyses.repeated_anova.headings import told_apart
from core.analyses.repeated_anova.model import Tested
from core.analyses.repeated_anova.ranks import Ranked
from core.analyses.repeated_anova.sample import Sample
from core.design.groups import Groups
from core.inference.checks.residual_plots import normal_guide, normal_scores
from core.plots.shown import axis_of, dodge
from core.results.plot import Axis, Intervals, Layer, Line, PlotSpec, Points
from core.stats.sampling import at_most
from core.task import Task

_MOST_LINES = 150


def means_plot(model: Tested, along: str, by: Sequence[str], confidence: float, task: Task) -> PlotSpec:
    fit, design = model.fit, model.fit.design
    x, others = design.variables[along], [design.variables[name] for name in by]
    lines, count = list(product(*(design.settings(name) for name in by))), len(x.codes)
    layers: list[Layer] = []
    # With covariates the answer compares the groups, for which within-subject intervals are too narrow.
    is_within = along in model.sample.within and not (model.sample.covariates and model.sample.between)
    means_are = "Adjusted means" if model.sample.covariates else "Means"
    means_are += " estimated by the mixed model" * model.is_mixed
    for group, setting in enumerate(lines):
        given = {name: np.full(count, value) for name, value in zip(by, setting, strict=True)}
        rows = design.averaged_rows({along: x.codes} | given, count)
        means = fit.estimate(rows, strict=True)
        own = fit.estimate((rows - rows.mean(axis=0)) * np.sqrt(count / (count - 1))) if is_within else means
        reach, at = own.value - own.interval(confidence)[0], np.arange(count) + dodge(group, len(lines)) / 4
        colour = group if by else None
        layers.append(Line(at, means.value, group=colour))
        layers.append(Intervals(at, means.value, means.value - reach, means.value + reach, group=colour))
    caption = f"{means_are}, with {words.percent(confidence, 6)} confidence intervals."
    if is_within:
        caption = (
            f"{means_are}, with {words.percent(confidence, 6)} within-subject intervals (Cousineau-Morey). "
            "They show how sure the changes along a line are, not its height."
        )
    legend = (", ".join(each.column.spoken(value) for each, value in zip(others, own, strict=True)) for own in lines)
    return PlotSpec(
        Axis(x.column.noun, tuple(told_apart([x.column.levels[code] for code in x.codes], model.sample.outcome))),
        axis_of(fit.outcome.column),
        tuple(layers),
        legend_title=", ".join(each.column.noun for each in others),
        legend=tuple(legend) if by else (),
        caption=caption,
    )


def centres_plot(ranked: Ranked, task: Task) -> PlotSpec:
    at, shares = np.arange(len(ranked.levels), dtype=float), bool(ranked.sample.answers)
    middle, low, high = ranked.centres * (100 if shares else 1)
    caption = f"Shares, with {words.percent(ranked.confidence, 6)} confidence intervals."
    return PlotSpec(
        Axis(ranked.sample.within[0], ranked.levels),
        Axis(words.capitalised(ranked.centre) + " (%)" * shares),
        (Line(at, middle), Intervals(at, middle, low, high)),
        caption=caption if shares else "Medians, with bars that span the middle half of the subjects.",
    )


def subjects_plot(sample: Sample, task: Task) -> PlotSpec:
    data, values, count = sample.data, sample.values, sample.values.shape[1]
    groups = Groups.of([data[name] for name in sample.between], np.arange(0, values.size, count), len(values), "")
    x = np.arange(count) + dodge(groups.codes, len(groups.levels))[:, None] / 4
    seen, colours = ~np.isnan(values), groups.codes if sample.between else None
    layers: list[Layer] = [
        Line(x[own, seen[own]], values[own, seen[own]], "member", group=None if colours is None else int(colours[own]))
        for own in at_most(_MOST_LINES, len(values), 1)
    ]
    each = None if colours is None else colours.repeat(count)[seen.ravel()]
    layers.append(Points(x[seen], values[seen], data.source_rows[seen.ravel()], each))
    cells = tuple(", ".join(cell) for cell in product(*(data[name].levels for name in sample.within)))
    caption = "Each line is one subject." + f" Only {_MOST_LINES} are joined up." * (len(values) > _MOST_LINES)
    legend = ", ".join(sample.between), groups.labels if sample.between else ()
    axes = Axis(", ".join(sample.within), cells), axis_of(data[sample.outcome])
    return PlotSpec(*axes, tuple(layers), data.source.row_ids, *legend, caption)


def residual_plot(checks: Checks, task: Task) -> PlotSpec:
    data, y = checks.model.sample.data, checks.scaled
    layers = (normal_guide(), Points(normal_scores(y), y, data.source_rows[checks.model.fit.design.rows]))
    caption = "Bell-shaped residuals follow the line. Each is a measurement against its subject's others."
    return PlotSpec(
        Axis("Expected if normal"), Axis("Standardised residual"), layers, data.source.row_ids, caption=caption
    )
