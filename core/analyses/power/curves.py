"""Power curves."""

from functools import partial

import numpy as np

from core import words
from core.analyses.power.options import OF_MEANS
from core.analyses.power.plan import Plan
from core.arrays import Floats
from core.results.findings import PlotOffer
from core.results.plot import Axis, Intervals, Line, PlotSpec
from core.stats.significance.power import LARGEST_N
from core.task import Task

_POINTS = 80


def offers(plan: Plan) -> tuple[PlotOffer, ...]:
    return (
        PlotOffer("by_n", "Power by sample size", partial(_by_n, plan)),
        PlotOffer("by_effect", "Power by effect", partial(_by_effect, plan), 1),
    )


def _curve(plan: Plan, axis: Axis, x: Floats, powers: list[float], planned: float, caption: str) -> PlotSpec:
    at, power = np.array([planned]), np.array([100 * plan.power])
    guide = Line(np.array([np.nanmin(x), planned, planned]), np.array([power[0], power[0], 0]), role="guide")
    layers = (guide, Line(x, 100 * np.array(powers)), Intervals(at, power, power, power))
    return PlotSpec(axis, Axis("Power (%)", limits=(0, 103)), layers, caption=f"{caption} The square is the plan.")


def _by_n(plan: Plan, task: Task) -> PlotSpec:
    study = plan.study
    most = max(min(study.n_for(plan.effect, 0.98) or LARGEST_N, 20 * plan.n), 1.25 * plan.n, study.least_n + 8)
    sizes = np.unique(np.rint([*np.linspace(study.least_n, most, _POINTS), plan.n]))
    powers = [study.power(n, plan.effect) for n in sizes]
    return _curve(plan, Axis(plan.options.size_name, whole=True), sizes, powers, plan.n, "For the planned effect.")


def _by_effect(plan: Plan, task: Task) -> PlotSpec:
    options, study = plan.options, plan.study
    reach = study.effect_for(plan.n, 0.99) or plan.effect
    effects = np.unique([*np.linspace(0, max(reach, plan.effect), _POINTS), plan.effect])
    powers, caption = [study.power(plan.n, effect) for effect in effects], f"With a sample of {words.whole(plan.n)}."
    if study.groups > 1:
        caption = f"With {words.whole(plan.n)} in each group."
    if not options.in_real_units:
        return _curve(plan, Axis(options.measure), effects, powers, plan.effect, caption)
    label, scale = {"regression": "R² (%)"}.get(options.test, "Share in the other group (%)"), 100
    if options.test in OF_MEANS:
        label, scale = f"Difference ({options.unit})" if options.unit else "Difference", 1
    real = scale * np.array([plan.real(effect) for effect in effects])
    return _curve(plan, Axis(label), real, powers, scale * plan.real(plan.effect), caption)
