"""Makes each kind of plot from the form."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core import words
from core.analyses.plot.kinds import BY_GROUP, Roles, matrix_columns
from core.analyses.plot.options import PlotOptions
from core.data.column import Kind, with_unit
from core.errors import UserError
from core.plots import counts, groups
from core.plots.distributions import density_plot, qq_plot
from core.plots.heat import heat_map
from core.plots.lines import line_plot
from core.plots.panels import in_panels, scatter_matrix
from core.plots.scatter import has_few_values, jittered, scatter_plot
from core.plots.shown import Shown
from core.plots.ticks import clock_text
from core.results.plot import MOST_SYMBOLS, Bars, Handle, PlotSpec
from core.task import Task

_MOST = {"Colour": 40, "Shape": 12, "Panels": 48}
_MOST_MATRIX_COLUMNS, _MOST_GROUPS, _MOST_CELLS = 12, 3000, 40_000
_MOST_DRAGGED_BINS = 300
_LONG_NAME, _MANY_LEVELS = 14, 12


@dataclass(frozen=True, eq=False)
class Drawing:
    options: PlotOptions
    kind: str
    shown: Shown

    @property
    def roles(self) -> Roles:
        return Roles.of(self.options, self.shown.data)

    @property
    def _counts_only(self) -> bool:
        return self.kind == "bars" and not (self.roles.number and self.roles.by)

    @property
    def colour(self) -> str | None:
        """A second column that has no axis in this kind of plot takes the colours."""
        options, roles = self.options, self.roles
        if self.kind in ("histogram", "density", "qq") and roles.by:
            return roles.by
        is_crossed = self.kind in ("mosaic", "bars") and options.x and options.y and not roles.number
        return options.y if is_crossed else options.colour

    def unused(self) -> list[str]:
        """The labels of filled slots that this plot does not show."""
        options, data, kind = self.options, self.shown.data, self.kind
        symbols = kind == "scatter" and len(self.shown.with_excluded.rows) <= MOST_SYMBOLS
        coloured = self.colour == options.colour and (kind != "heat_map" or self._mean_of is not None)
        slots = {
            "X": options.x and kind == "matrix" and not data[options.x].is_measured,
            "Y": options.y and kind == "matrix" and not data[options.y].is_measured,
            "Colour": options.colour and not coloured,
            "Shape": options.shape and not symbols,
            "Size": options.size and not symbols,
            "Panels": options.panels and kind in ("matrix", "mosaic"),
            "More columns": options.more and kind != "matrix",
        }
        return [label for label, unused in slots.items() if unused]

    @property
    def _mean_of(self) -> str | None:
        colour = self.options.colour
        return colour if colour and self.shown.data[colour].kind is Kind.NUMBER else None

    def check(self) -> None:
        """Refuses what could not be read."""
        options, shown, unused, colour = self.options, self.shown, self.unused(), self.colour
        shaded = self.kind in ("scatter", "matrix") and colour and shown.data[colour].is_measured
        is_scale = self.kind == "heat_map" or (shaded and not has_few_values(shown, colour or ""))
        slots = {
            "Colour": None if is_scale else colour,
            "Shape": None if "Shape" in unused else options.shape,
            "Panels": None if "Panels" in unused else options.panels,
        }
        for label, name in slots.items():
            if name and len(levels := shown.levels(name)) > _MOST[label]:
                raise UserError(
                    f"{words.quoted(name)} has {words.whole(len(levels))} different values, and {label} can tell "
                    "at most "
                    f"{_MOST[label]} apart. Choose another column or kind of plot, or merge its values first."
                )
        along = [name for name in (options.x, options.y) if name and not shown.data[name].is_measured]
        along += [self.roles.by] if self.kind in BY_GROUP and self.roles.by else []
        names = dict.fromkeys(filter(None, (*along, slots["Colour"], slots["Panels"])))
        cells = int(np.prod([len(shown.levels(name)) for name in names]))
        if cells > (most := _MOST_CELLS if self.kind == "heat_map" else _MOST_GROUPS):
            raise UserError(
                f"{words.quoted_listing(names)} make {words.whole(cells)} groups, and this plot can show at most "
                f"{words.whole(most)}. "
                "Remove one of them, or merge its values first."
            )
        if self.kind == "matrix" and len(matrix_columns(options, shown.data)) > _MOST_MATRIX_COLUMNS:
            raise UserError(f"A scatter matrix takes at most {_MOST_MATRIX_COLUMNS} columns. Remove some.")
        if self.kind == "histogram" and options.bin_width and (name := self.roles.number):
            counts.bin_edges(shown.data[name], shown.weighted(name), options.bin_width)

    def build(self, task: Task) -> PlotSpec:
        options, shown = self.options, self.shown
        if self.kind == "matrix":
            return scatter_matrix(shown, matrix_columns(options, shown.data), options.colour, task)
        if options.panels and "Panels" not in self.unused():
            spec = in_panels(shown, options.panels, self._one, task)
            return replace(spec, panels=(self._with_handle(spec.panels[0]), *spec.panels[1:]))
        return self._with_handle(self._one(shown))

    def _one(self, shown: Shown) -> PlotSpec:
        options, kind, colour = self.options, self.kind, self.colour
        x, y, number = options.x or "", options.y or "", self.roles.number or ""
        if kind == "scatter":
            shape, size = (None, None) if {"Shape", "Size"} & {*self.unused()} else (options.shape, options.size)
            return jittered(
                scatter_plot(shown, x, y, colour, shape, size, options.fit, options.confidence), options.jitter
            )
        if self._counts_only:
            names = shown.levels(x or y).names
            crowded = len(names) > _MANY_LEVELS or max(map(len, names)) > _LONG_NAME
            return counts.count_bars(shown, x or y, colour, lying=not x or (crowded and not shown.data[x].is_measured))
        if kind in BY_GROUP:
            return self._by_group(shown)
        return {
            "histogram": lambda: counts.histogram(shown, number, colour, options.bin_width or None),
            "density": lambda: density_plot(
                shown, number, colour, options.kernel, options.bandwidth, options.bumps == "yes"
            ),
            "qq": lambda: qq_plot(shown, number, colour),
            "lines": lambda: line_plot(shown, x, y, colour),
            "mosaic": lambda: counts.mosaic(shown, x, y),
            "heat_map": lambda: heat_map(shown, x, y, self._mean_of),
        }[kind]()

    def _by_group(self, shown: Shown) -> PlotSpec:
        options, roles = self.options, self.roles
        plot: Callable[..., PlotSpec] = groups.box_plot
        if self.kind == "violin":
            plot = partial(groups.violin_plot, kernel=options.kernel, bandwidth=options.bandwidth)
        elif self.kind != "box":
            with_means = groups.dot_plot if self.kind == "dots" else groups.mean_bar_plot
            plot = partial(with_means, bars=options.error_bars, confidence=options.confidence)
        spec = plot(shown, roles.number, roles.by or self.colour, self.colour)
        return groups.lying(spec) if roles.lying else spec

    def _with_handle(self, spec: PlotSpec) -> PlotSpec:
        """On the right edge of a histogram's tallest bar, whose left edge the new width is measured from."""
        bars, name = spec.layers[0], self.roles.number
        if self.kind != "histogram" or not name or not isinstance(bars, Bars):
            return spec
        values, tallest = self.shown.values(name), bars.top.argmax()
        left, right = float(bars.left[tallest]), float(bars.right[tallest])
        least = max(float(np.ptp(values)), right - left) / _MOST_DRAGGED_BINS
        whole = bool(np.all(values == np.rint(values)))

        def width_at(position: float) -> float:
            width = float(f"{max(position - left, least):.2g}")
            return float(max(round(width), 1)) if whole else width

        column, width = self.shown.data[name], right - left
        amount = clock_text(width) if column.clock else with_unit(words.number(width), column.noun_and_unit[1])
        text = f"Bin width {amount}"
        return spec.adding(Handle(right, "bin_width", width_at, text))
