"""The path diagram, and the effects side by side."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.analyses.mediation.model import Effect, Mediation
from core.analyses.mediation.sentences import step
from core.plots.paths import path_diagram
from core.results.paths import Arrow, Node
from core.results.plot import Axis, Intervals, PlotSpec, Rule
from core.task import Task


def diagram(model: Mediation, task: Task) -> PlotSpec:
    options, cause, outcome = model.options, model.cause.name, model.options.outcome or ""
    count, at = len(options.mediators), float(np.mean(model.settings))
    # Side by side, the mediators lie above and below the direct path by turns.
    heights = np.linspace(0, 1, count + 1).tolist()
    middle = heights.pop((count + 1) // 2)
    places = [(0.3, 0.0), (0.7, 0.0)] if options.is_chain else [(0.5, y) for y in heights]
    middle = 1 if options.is_chain else middle
    nodes = {cause: Node(model.noun(cause), 0, middle), outcome: Node(model.noun(outcome), 1, middle)}
    for name, (x, y) in zip(options.mediators, places, strict=True):
        through = words.estimate_with_interval(*model.indirect[name,][0][2:5], options.confidence)[0]
        nodes[name] = Node(model.noun(name) + f"\nindirect {through}" * (not options.moderator), x, y)
    arrows = {}
    for end, terms in options.regressions.items():
        for start in (term[0] for term in terms if len(term) == 1 and term[0] in nodes):
            path = model.path(start, end, at)
            label = words.estimate_with_interval(*path[2:5], options.confidence)[0]
            along = 0.7 if options.is_moderated(start, end) else 0.5
            arrows[start, end] = Arrow(nodes[start], nodes[end], label, dashed=not path.is_clear, label_at=along)
    level = words.percent(options.confidence, 6)
    caption = f"Coefficients in the columns' own units. A dashed path's {level} interval includes zero."
    drawn = list(arrows.values())
    if moderator := model.moderator:
        nodes[moderator.name] = box = Node(moderator.column.noun, float("second" in options.moderates), 0)
        for (start, end), arrow in arrows.items():
            if options.is_moderated(start, end):
                fit = model.parts[end].fit
                p = fit.coefficients.each.p[fit.design.term_columns[start, moderator.name][0]]
                drawn.append(Arrow(box, arrow, dashed=not p < 1 - options.confidence))
        where = "averaged over its two groups" if len(model.settings) == 2 else f"at {model.spoken(at)}"
        caption += f" Paths that depend on {moderator.column.noun} are {where}."
    return path_diagram(list(nodes.values()), drawn, caption + " Covariates are not drawn." * bool(options.covariates))


def effects_plot(model: Mediation, effects: Sequence[Effect], task: Task) -> PlotSpec:
    estimate, low, high = np.array([each[2:5] for each in effects]).T
    layers = Rule(0, upright=True), Intervals(np.arange(float(len(effects))), estimate, low, high, lying=True)
    caption = (
        f"{words.capitalised(step(model))}. Bars: {words.percent(model.options.confidence, 6)} confidence intervals."
    )
    names = Axis("", tuple(each.label for each in effects), inverted=True)
    return PlotSpec(Axis(f"Difference in {model.noun(model.options.outcome)}"), names, layers, caption=caption)
