"""What a look can add to any plot of groups: other error bars, brackets, a swarm, and lines that join pairs."""

from dataclasses import replace

import numpy as np
from scipy import special

from core import words
from core.arrays import Array, Floats
from core.data.column import Kind
from core.data.dataset import Dataset
from core.results.look import PlotLook
from core.results.plot import Axis, Brackets, Differences, Intervals, Layer, Line, PlotSpec, Points, range_of
from core.stats.weighted import Weighted

MOST_SWARMED, MOST_JOINED, MOST_BRACKETS = 2000, 2000, 10
# About how many points fit along each side of a plot.
_ACROSS, _UP = 55, 45
STARS = "* p < {}, ** p < {}, *** p < {}."


def stars(p: float) -> str:
    return "*" * sum(p < level for level in (0.05, 0.01, 0.001))


def about_stars() -> str:
    return STARS.format(*(words.p_value(level).rstrip("0") for level in (0.05, 0.01, 0.001)))


def error_bars(
    at: Floats, means: Floats, sd: Floats, se: Floats, df: Floats, bars: str, confidence: float
) -> tuple[Intervals, str]:
    reach, caption = {
        "ci": (
            se * special.stdtrit(df, (1 + confidence) / 2),
            f"Means with {words.percent(confidence, 6)} confidence intervals.",
        ),
        "se": (se, "Means ± one standard error."),
        "sd": (sd, "Means ± one standard deviation."),
        "none": (np.full(len(sd), np.nan), "Squares mark the means."),
    }[bars]
    return Intervals(at, means, means - reach, means + reach), caption


def grouped_points(spec: PlotSpec) -> Points | None:
    return next((each for each in spec.layers if isinstance(each, Points) and each.centres is not None), None)


def can_join(data: Dataset, name: str | None) -> bool:
    return name in data and data[name or ""].kind is not Kind.TEXT


def with_group_marks(spec: PlotSpec, look: PlotLook, whole: PlotSpec, data: Dataset) -> PlotSpec:
    """`spec` is `whole`, or one of its panels."""
    said, layers, is_lying = list[str](), list(spec.layers), bool(whole.y.inverted and whole.y.categories)
    points = grouped_points(spec)
    if points and whole.row_ids is not None and (look.swarm or look.bars or look.join is not None):
        assert points.centres is not None
        place, rows = layers.index(points), data.rows_of(whole.row_ids[points.rows])
        across, along = (points.y, points.x) if is_lying else (points.x, points.y)
        used = (
            np.isfinite(points.centres + along) & (rows >= 0) & (True if points.excluded is None else ~points.excluded)
        )
        if look.swarm and len(along) <= MOST_SWARMED:
            span = len((whole.y if is_lying else whole.x).categories) or 1
            across = _swarmed(points.centres, along, span / _ACROSS, points.room)
            layers[place] = replace(points, **{"y" if is_lying else "x": across})  # type: ignore[arg-type]
        if look.bars and used.any() and data.sampling_weights is None:
            sample = Weighted(along[used], None if data.frequencies is None else data.frequencies[rows[used]])
            bars, caption = _bars(points.centres[used], sample, look.bars)
            # A model's lines run through its own means, which are no longer drawn.
            kept = (
                each for each in layers if not isinstance(each, Intervals) and getattr(each, "role", "") != "estimate"
            )
            layers, spec = [*kept, replace(bars, lying=is_lying)], replace(spec, caption=caption)
        if (look.join == "" or can_join(data, look.join)) and len(along) <= MOST_JOINED:
            has = used & (~data[look.join].blank[rows] if look.join else True)
            units = data[look.join].values[rows] if look.join else rows
            ends = _joined(units[has], points.centres[has], across[has], along[has])
            layers.insert(0, Line(ends[is_lying], ends[not is_lying], "member", group=-1))
            said.append(f"Lines join the points of one {look.join or 'row'}.")
    if look.brackets and spec.differences and not is_lying:
        layers = [each for each in layers if not isinstance(each, Brackets)]
        if look.brackets != "none":
            marks, about = brackets(spec.differences, *range_of(Axis(""), layers, 1), look.brackets == "stars")
            layers += marks
            said.append(about)
    return replace(spec, layers=tuple(layers), caption=" ".join(filter(None, [spec.caption, *said])))


def _bars(centres: Floats, sample: Weighted, kind: str) -> tuple[Intervals, str]:
    groups = [sample.take(np.flatnonzero(centres == at)) for at in np.unique(centres)]
    n, means, sd = np.array([(each.n, each.mean, each.sd) for each in groups]).T
    return error_bars(np.unique(centres), means, sd, sd / np.sqrt(n), n - 1, kind, 0.95)


def _swarmed(centres: Floats, values: Floats, width: float, room: float) -> Floats:
    """Each point takes the place nearest its group's centre that is free. A group too wide for its room is squeezed."""
    heights, found = values / (np.nanmax(values) - np.nanmin(values) or 1) * _UP, centres.copy()
    for centre in np.unique(centres[np.isfinite(centres)]):
        own = np.flatnonzero((centres == centre) & np.isfinite(values))
        own = own[np.argsort(heights[own], stable=True)]
        y, x = heights[own], np.zeros(len(own))
        for place in range(1, len(own)):
            near = slice(np.searchsorted(y, y[place] - 1, "right"), place)
            reach = np.sqrt((1 - (y[near] - y[place]) ** 2).clip(0))
            beside = x[near][-60:], reach[-60:]
            tried = np.concatenate([[0], beside[0] + beside[1], beside[0] - beside[1]])
            free = tried[(np.abs(tried[:, None] - x[near]) >= reach - 1e-9).all(axis=1)]
            x[place] = free[np.abs(free).argmin()] if len(free) else np.abs(x[near]).max() + 1
        found[own] += x * min(width, room / (np.abs(x).max(initial=0) or 1))
    return found


def _joined(units: Array, centres: Floats, across: Floats, along: Floats) -> tuple[Floats, Floats]:
    order = np.lexsort((centres, units))
    breaks = np.flatnonzero(np.diff(units[order])) + 1
    return np.insert(across[order], breaks, np.nan), np.insert(along[order], breaks, np.nan)


def brackets(
    tested: Differences, bottom: float, top: float, starred: bool, level: float = 0.05
) -> tuple[list[Layer], str]:
    """A lone test gets its bracket whatever it found. Of several, the clearest do."""
    clear = np.flatnonzero((tested.p < level) | ((len(tested.p) == 1) & np.isfinite(tested.p)))
    if not len(clear):
        return [], "No difference is clear, so there are no brackets."
    chosen = clear[np.argsort(tested.p[clear], stable=True)[:MOST_BRACKETS]]
    chosen = chosen[np.argsort(np.abs(tested.start - tested.end)[chosen], stable=True)]
    step = (top - bottom) * 0.12
    heights = top + step * np.arange(len(chosen))
    labels = tuple((stars(p) or "ns") if starred else words.p_statement(p) for p in tested.p[chosen].tolist())
    which = "clear differences" if len(clear) <= MOST_BRACKETS else f"{MOST_BRACKETS} clearest differences"
    said = [f"Brackets mark the {which}."] * (len(tested.p) > 1) + [about_stars()] * starred
    room = Line(tested.start[:1], heights[-1:] + step / 2)
    return [Brackets(tested.start[chosen], tested.end[chosen], heights, labels), room], " ".join(said)
