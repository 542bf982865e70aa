"""Adjusted survival curves, by direct standardisation (Makuch, 1982)."""

from functools import partial

import numpy as np

from core import words
from core.data.design_roles.follow_up import chance_noun
from core.design.variable import Variable
from core.inference.effects.plots import MOST_LINES
from core.models.cox import CoxFit
from core.results.findings import PlotOffer
from core.results.plot import Axis, Line, PlotSpec
from core.stats.sampling import at_most
from core.task import Task

_MOST_TIMES, _MOST_ROWS = 400, 20_000


def curve_offers(fit: CoxFit, lead: Variable | None) -> list[PlotOffer]:
    return [
        PlotOffer(f"survival:{each.name}", f"{_name(fit)} by {each.name}", partial(_plot, fit, each))
        for each in sorted(fit.predictors, key=lambda each: each is not lead)
    ]


def _name(fit: CoxFit) -> str:
    ending = fit.times.follow_up
    noun = chance_noun(fit.design.data[ending.status or ""], ending.event or "")
    return f"{'Adjusted' if len(fit.predictors) > 1 else 'Fitted'} {noun}"


def _plot(fit: CoxFit, variable: Variable, task: Task) -> PlotSpec:
    times = np.unique(fit.objective.sets.times)
    times = times[np.unique(np.linspace(0, len(times) - 1, _MOST_TIMES).round().astype(int))]
    every = variable.codes.tolist() if variable.is_category else variable.span(curved=True)
    values, places, lines = every[:MOST_LINES], at_most(_MOST_ROWS, len(fit.design.rows), seed=1), []
    x = np.r_[min(0, times[0]), times.repeat(2), fit.times.stop.max()]
    for group, value in enumerate(task.each(values)):
        curve = fit.standardised_survival({variable.name: np.array([value])}, places, times)
        lines.append(Line(x, 100 * np.append(1, curve).repeat(2), group=group))
    rows = "the rows used" if len(places) == len(fit.design.rows) else f"{words.whole(len(places))} of the rows"
    caption = (
        f"The model's chance of being free of {fit.times.event_words}, averaged over {rows} as if all had each value "
        f"of {variable.column.noun}. The curves assume proportional hazards."
    )
    caption += f" Only the first {len(values)} levels are shown." * (len(values) < len(every))
    legend = tuple(map(variable.column.spoken, values))
    y = Axis(f"{_name(fit)} (%)", limits=(0, 102))
    return PlotSpec(Axis(fit.outcome.column.title), y, tuple(lines), None, variable.column.title, legend, caption)
