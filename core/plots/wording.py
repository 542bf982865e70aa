"""A plot in words, for those who cannot see it."""

from core import words
from core.results import plot
from core.results.branches import Branches
from core.results.profile import Profile

_MARKS: dict[type[plot.Layer], str] = {
    plot.Bars: "bars",
    plot.Boxes: "boxes",
    plot.HeatMap: "coloured cells",
    plot.Area: "shaded outlines",
    plot.Line: "lines",
    plot.Intervals: "estimates with intervals",
    Branches: "a tree",
    Profile: "predictions",
}
_MOST_NAMED = 12


def described(spec: plot.PlotSpec) -> str:
    layers = spec.all_layers
    points = sum(len(layer.x) for layer in layers if isinstance(layer, plot.Points))
    marks = [words.count(points, "point")] * bool(points)
    marks += [name for kind, name in _MARKS.items() if any(isinstance(layer, kind) for layer in layers)]
    sentences = [spec.title, f"A plot of {' and '.join(marks)}" if marks else ""]
    for side, (name, axis) in enumerate((("Across", spec.x), ("Up", spec.y))):
        if axis.label or axis.categories:
            sentences.append(f"{name}: {', '.join(filter(None, [axis.label, _extent(spec, axis, side)]))}")
    for title, names in (
        (spec.legend_title or "Groups", spec.legend),
        ("Panels", tuple(dict.fromkeys(panel.title for panel in spec.panels if panel.title))),
        ("The arrow keys move a line", tuple(each.text for each in layers if isinstance(each, plot.Handle))),
    ):
        if names:
            sentences.append(f"{title}: {words.listing(names, most=_MOST_NAMED)}")
    return " ".join(f"{each.rstrip('.')}." for each in (*sentences, spec.caption) if each)


def _extent(spec: plot.PlotSpec, axis: plot.Axis, side: int) -> str:
    if axis.categories:
        return words.listing(axis.categories, most=_MOST_NAMED)
    if axis.dates or axis.clock or spec.matrix or (spec.own_x and not side):
        return ""
    return "from about {} to {}".format(*map(words.number, spec.ranges[side]))
