"""Plots that are offered only while a warning points to them."""

from collections.abc import Collection
from functools import partial

import numpy as np

from core import words
from core.arrays import Array, Bools, Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.data.kinds import converted
from core.data.study import Role
from core.design.design import Design
from core.design.variable import Variable
from core.models.base import Model
from core.models.equation import Equation
from core.results.findings import PlotOffer
from core.results.plot import Axis, ColourScale, HeatMap, Intervals, Layer, Line, PlotSpec, Points, Rule
from core.stats.sampling import at_most, jitter, largest
from core.stats.smooth import trend
from core.task import Task

GROUPS, OVERLAP, OBSERVED, IN_TIME, _LOG, _INTERACTION = (
    "groups",
    "overlap",
    "observed",
    "in_time",
    "log",
    "interaction",
)
EXPOSURE = "exposure"
_MOST_GROUPS, _MOST_COLUMNS, _MOST_WRITTEN, _MOST_ROWS = 40, 20, 8, 5000


def groups_plot_key(name: str) -> str:
    return f"{GROUPS}:{name}"


def log_plot_key(name: str) -> str:
    return f"{_LOG}:{name}"


def interaction_plot_key(one: int, other: int) -> str:
    """From their places among the design's variables."""
    return f"{_INTERACTION}:{one}:{other}"


def order_of(fit: Model) -> Role | None:
    """The study's order in time, or else that of a date in the model. Sorting by the outcome is no order."""
    design, outcome = fit.design, fit.equations[0].outcome.name
    refused = {role.column for role in design.data.study.roles if role.role == "order" and not role.applies}
    dates = (name for name, each in design.variables.items() if each.column.kind is Kind.DATE and name not in refused)
    known = [role for role in roles_of(design.data) if role.role == "order" and outcome not in role.columns]
    return next(iter([*known, *(Role("order", name) for name in dates)]), None)


def in_time_order(design: Design, role: Role) -> tuple[Ints, Bools]:
    """Positions among the rows, unit by unit; and whether each after the first follows on from the one before."""
    columns = [design.data[name] for name in role.columns]
    order = np.flatnonzero(
        ~np.any([column.blank[design.rows] for column in columns], axis=0) | np.zeros(len(design.rows), bool)
    )
    keys = [group_codes(column, design.rows[order]) for column in columns]
    sorting = np.lexsort(keys) if keys else order
    follows = np.diff(keys[-1][sorting]) == 0 if role.of else np.ones(max(len(order) - 1, 0), bool)
    return order[sorting], follows


def group_codes(column: Column, rows: Ints) -> Array:
    if column.kind is Kind.TEXT:
        return np.asarray(column.as_text().take(rows).dictionary_encode().indices)
    return column.values[rows]


def residuals_of(fit: Model, task: Task) -> Floats:
    """With several equations, those of the level that is hardest to predict."""
    if (own := fit.residuals(task)) is not None:
        return own
    rows = fit.design.rows
    every = np.array([target.values[rows] for target in fit.targets]) - fit.predict_rows(rows, task)
    return every[every.var(axis=1).argmax()]


def offer_for(fit: Model, key: str, analysed: Collection[str]) -> PlotOffer | None:
    kind, _, name = key.partition(":")
    if kind == GROUPS:
        build = partial(_groups_plot, fit, name)
        return PlotOffer(key, f"Residuals by {name}", build, panel=1, private=name not in analysed)
    if kind == _LOG:
        return PlotOffer(key, f"Residuals against log {name}", partial(_log_plot, fit, name), panel=1)
    if kind == _INTERACTION:
        one, other = ([*fit.design.variables.values()][int(place)] for place in name.split(":"))
        title = f"Residuals by {one.name} and {other.name}"
        return PlotOffer(key, title, partial(_interaction_plot, fit, one, other), panel=1)
    if key == EXPOSURE:
        return PlotOffer(key, f"Residuals against {fit.exposure}", partial(_exposure_plot, fit), panel=1)
    if key == IN_TIME:
        return PlotOffer(key, "Each residual against the one before", partial(_lag_plot, fit), panel=1)
    if key == OVERLAP:
        return PlotOffer(key, "Overlap between columns", partial(_overlap_plot, fit.equations[0]), panel=1)
    if key == OBSERVED:
        return PlotOffer(key, "Outcome against fitted", partial(_observed_plot, fit.equations[0]), panel=1)
    return None


def _groups_plot(fit: Model, name: str, task: Task) -> PlotSpec:
    return groups_plot(fit.design.data, name, fit.design.rows, residuals_of(fit, task))


def groups_plot(data: Dataset, name: str, rows: Ints, residuals: Floats) -> PlotSpec:
    """What the terms alone leave unexplained, group by group."""
    column = converted(data[name], Kind.CATEGORY) if data[name].kind is Kind.TEXT else data[name]
    rows, residuals = rows[~column.blank[rows]], residuals[~column.blank[rows]]
    present, first, codes = np.unique(column.values[rows], return_index=True, return_inverse=True)
    chosen = at_most(_MOST_GROUPS, len(present), seed=1)
    names, drawn = [column.cell(rows[first[group]]) for group in chosen], np.isin(codes, chosen)
    rows, residuals, codes = rows[drawn], residuals[drawn], np.searchsorted(chosen, codes[drawn])
    means = np.bincount(codes, residuals) / np.bincount(codes)
    order = np.argsort(means)
    x = np.argsort(order)[codes] + 0.2 * jitter(data.row_ids[rows])
    squares = Intervals(np.arange(len(order), dtype=float), means[order], *np.full((2, len(order)), np.nan))
    caption = "Squares mark each group's average miss. If groups were alike, all would lie near zero."
    caption += f" {len(chosen)} of {words.whole(len(present))} groups are shown." * (len(chosen) < len(present))
    axes = Axis(column.title, tuple(names[group] for group in order)), Axis("Residual")
    return PlotSpec(*axes, (Rule(0), Points(x, residuals, rows, faint=True), squares), data.row_ids, caption=caption)


def _trend_plot(fit: Model, x: Floats, y: Floats, rows: Ints, title: str, caption: str) -> PlotSpec:
    layers = (Rule(0), Points(x, y, rows), Line(*trend(x, y), role="trend"))
    return PlotSpec(Axis(title), Axis("Residual"), layers, fit.design.data.row_ids, caption=caption)


def _log_plot(fit: Model, name: str, task: Task) -> PlotSpec:
    values = fit.design.variables[name].values
    x = np.log10(values + (0 if values.all() else min(1, values[values > 0].min())))
    caption = "A trend here is what the logarithm would explain."
    return _trend_plot(fit, x, residuals_of(fit, task), fit.design.rows, f"{name} (log to base 10)", caption)


def _exposure_plot(fit: Model, task: Task) -> PlotSpec:
    rows, sizes = fit.design.rows, fit.design.data[fit.exposure or ""]
    expected = np.maximum(fit.predict_rows(rows, task)[0], 1e-9)
    residuals = (fit.targets[0].values[rows] - expected) / np.sqrt(expected)
    caption = "If counts grew in proportion to the exposure, the points would show no trend."
    return _trend_plot(fit, np.log10(sizes.values[rows]), residuals, rows, f"{sizes.title}, log to base 10", caption)


def _lag_plot(fit: Model, task: Task) -> PlotSpec:
    order, follows = in_time_order(fit.design, order_of(fit) or Role("order"))
    before, after = order[:-1][follows], order[1:][follows]
    residuals = residuals_of(fit, task)
    if fit.random_effects:
        residuals = fit.equations[0].outcome.values - fit.predict_rows(fit.design.rows, task)[0]
    caption = "If neighbours in time were unrelated, the points would show no trend."
    return _trend_plot(fit, residuals[before], residuals[after], fit.design.rows[after], "Residual before", caption)


def _interaction_plot(fit: Model, one: Variable, other: Variable, task: Task) -> PlotSpec:
    def bands(variable: Variable) -> tuple[Ints, tuple[str, ...]]:
        if variable.is_category:
            return np.searchsorted(variable.codes, variable.values), tuple(map(variable.column.spoken, variable.codes))
        cuts = [cut for cut in variable.landmarks(1 / 3, 2 / 3) if cut < variable.extent[1]] or [variable.typical]
        ends = [variable.column.spoken(cut) for cut in cuts]
        return np.searchsorted(cuts, variable.values), (*(f"up to {end}" for end in ends), f"over {ends[-1]}")

    one, other = sorted((one, other), key=lambda each: -len(bands(each)[1]))
    (places, names), (lines, legend), residuals = bands(one), bands(other), residuals_of(fit, task)
    counts = [each for each in (np.ones(len(places)), fit.design.multiplicities, fit.case_counts) if each is not None]
    cases, layers = np.prod(counts, axis=0), list[Layer]([Rule(0)])
    for line in range(len(legend)):
        sizes, sums = (np.bincount(places, (lines == line) * cases * each, len(names)) for each in (1, residuals))
        x = np.flatnonzero(sizes)
        y = sums[x] / sizes[x]
        layers += [Line(1.0 * x, y, group=line), Intervals(1.0 * x, y, *np.full((2, len(x)), np.nan), group=line)]
    caption = "With no interaction, every line would stay near zero."
    axes, legend = (
        (Axis(one.column.title, names), Axis("Average residual")),
        tuple(f"{other.name} {each}" for each in legend),
    )
    return PlotSpec(*axes, tuple(layers), legend=legend, caption=caption)


def _overlap_plot(fit: Equation, task: Task) -> PlotSpec:
    design, start = fit.design, int(fit.design.intercept)
    rows = design.rows[at_most(_MOST_ROWS, len(design.rows), seed=1)]
    lines = design.model_matrix(design.frame(rows), len(rows))[start:]
    task.check()
    with np.errstate(all="ignore"):
        r = np.atleast_2d(np.corrcoef(lines))
    closest = np.abs(np.nan_to_num(r - np.eye(len(r)))).max(axis=1) + ~fit.coefficients.kept[start:]
    drawn = np.sort(largest(closest, _MOST_COLUMNS))
    r, names = r[np.ix_(drawn, drawn)], tuple(design.names[start + column][1] for column in drawn)
    texts = tuple(words.fixed(cell, 2) if np.isfinite(cell) else "" for cell in r.flat)
    caption = "Near 1 or −1, two columns say the same thing. Several together can also add up to another."
    layers = (HeatMap(r, texts if len(r) <= _MOST_WRITTEN else ()),)
    scale = ColourScale("Correlation", -1, 1, diverging=True)
    return PlotSpec(Axis("", names), Axis("", names, inverted=True), layers, caption=caption, scale=scale)


def _observed_plot(fit: Equation, task: Task) -> PlotSpec:
    fitted, outcome = fit.fitted_rows(fit.design.rows, task), fit.outcome
    layers = (Points(fitted, outcome.values, fit.design.rows),)
    axes = Axis(f"Fitted {outcome.column.title}"), Axis(outcome.column.title)
    return PlotSpec(*axes, layers, fit.design.data.row_ids, caption="A perfect fit puts every row on one line.")
