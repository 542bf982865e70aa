"""The rows that a plot shows, and their columns as positions and groups."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from core import words
from core.arrays import Array, Bools, Floats, Ints
from core.data.column import Column, Kind, date_text
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.errors import UserError
from core.plots.ticks import clock_text
from core.plots.weighing import weighed, weights_of
from core.results.plot import Axis, Layer, PlotSpec
from core.stats.survey import SampleDesign
from core.stats.weighted import Weighted

MOST_LEVELS = 1000
# The share of the gap between two levels that one level's marks take up.
LEVEL_WIDTH = 0.8


@dataclass(frozen=True, eq=False)
class Levels:
    """The values that a column takes in a plot, and each row's position among them, or -1."""

    title: str
    names: tuple[str, ...]
    codes: Ints

    def __len__(self) -> int:
        return len(self.names)

    def axis(self, inverted: bool = False) -> Axis:
        return Axis(self.title, self.names, inverted=inverted)


@dataclass(frozen=True, eq=False)
class Shown:
    """`rows` have a value in every column to be plotted, as `complete_rows` gives them."""

    data: Dataset
    rows: Ints
    # Drawn as crosses where rows are drawn singly, and counted in nothing.
    excluded: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    # For one panel of several, the whole plot, so that all have the same levels and bins.
    parent: "Shown | None" = None
    # Of the whole plot's rows. Under sampling weights, means get intervals only if this is given.
    design: SampleDesign | None = None
    _levels: dict[str, Levels] = field(default_factory=dict)

    @property
    def whole(self) -> "Shown":
        return self.parent or self

    @property
    def with_excluded(self) -> "Shown":
        return replace(self, rows=np.concatenate([self.rows, self.excluded]), parent=self.whole)

    @property
    def crossed(self) -> Bools | None:
        """Which of the rows of `with_excluded` are the excluded ones."""
        return np.arange(len(self.rows) + len(self.excluded)) >= len(self.rows) if len(self.excluded) else None

    def values(self, name: str) -> Floats:
        return self.data[name].values[self.rows]

    @property
    def weights(self) -> Floats | None:
        return None if (every := weights_of(self.data)) is None else every[self.rows]

    @property
    def is_sampled(self) -> bool:
        return self.data.sampling_weights is not None

    def weighted(self, name: str) -> Weighted:
        return Weighted(self.values(name), self.weights, self.is_sampled)

    def counted(self, n: float) -> str:
        """ "12 rows", or under frequency weights "12 cases"."""
        return words.count(n, "row" if self.data.frequencies is None else "case")

    def axis(self, name: str) -> Axis:
        return axis_of(self.data[name])

    def levels(self, name: str | None) -> Levels:
        """Any column serves. With none, all rows share one nameless level."""
        if name is None:
            return Levels("", ("",), np.zeros(len(self.rows), np.intp))
        if name not in self._levels:
            self._levels[name] = _levels_of(self.data[name], self.whole.rows)
        return replace(self._levels[name], codes=self._levels[name].codes[self.rows])

    def split(self, name: str) -> Iterator[tuple[str, "Shown"]]:
        levels, left_out = self.levels(name), replace(self, rows=self.excluded, parent=self.whole).levels(name)
        for code, own in parts(levels.codes):
            excluded = self.excluded[left_out.codes == code]
            yield levels.names[code], replace(self, rows=self.rows[own], excluded=excluded, parent=self.whole)

    def spec(self, x: Axis, y: Axis, layers: list[Layer], colour: str | None = None, caption: str = "") -> PlotSpec:
        legend = self.levels(colour) if colour else Levels("", (), self.rows[:0])
        return weighed(PlotSpec(x, y, tuple(layers), self.data.row_ids, legend.title, legend.names, caption), self.data)


def axis_of(column: Column) -> Axis:
    return Axis(column.title, dates=column.kind is Kind.DATE, clock=column.clock)


def _levels_of(column: Column, rows: Ints) -> Levels:
    column = converted(column, Kind.CATEGORY) if column.kind is Kind.TEXT else column
    measured = column.is_measured
    present: Array = np.unique(column.values[rows]) if measured else np.flatnonzero(np.bincount(column.values[rows]))
    if len(present) > MOST_LEVELS:
        raise UserError(
            f"{words.quoted(column.name)} has {words.whole(len(present))} different values, and a plot can tell at "
            f"most {words.whole(MOST_LEVELS)} groups apart. Choose another column, or merge its values first."
        )
    if measured:
        written = date_text if column.kind is Kind.DATE else clock_text if column.clock else "{:.15g}".format
        names = [written(value) for value in present]
        # Numbers that differ only by rounding error, such as 0.3 and 0.1 + 0.2, have one name and are one level.
        merged = {name: place for place, name in enumerate(dict.fromkeys(names))}
        nearest = np.searchsorted(present, column.values).clip(max=len(present) - 1)
        codes = nearest if len(merged) == len(names) else np.array([merged[name] for name in names])[nearest]
        return Levels(column.title, tuple(merged), np.where(present[nearest] == column.values, codes, -1))
    places = np.full(len(column.levels) + 1, -1)
    places[present] = np.arange(len(present))
    return Levels(column.title, tuple(column.levels[code] for code in present), places[column.values])


def parts(codes: Ints) -> Iterator[tuple[int, Ints]]:
    """Each code that occurs, with its positions."""
    counts = np.bincount(codes)
    order = np.argsort(codes.astype(np.min_scalar_type(len(counts))), kind="stable")
    ends = np.cumsum(counts)
    for code in np.flatnonzero(counts).tolist():
        yield code, order[ends[code] - counts[code] : ends[code]]


def dodge(group: Ints | int, count: int) -> Floats:
    """How far from its level each group goes, so that they stand side by side."""
    return (np.asarray(group) - (count - 1) / 2) * LEVEL_WIDTH / count


@dataclass(frozen=True, eq=False)
class Cells:
    """Levels along an axis, each split side by side among the colours."""

    along: Levels
    colours: Levels
    side_by_side: int

    @classmethod
    def of(cls, shown: Shown, by: str | None, colour: str | None) -> "Cells":
        colours = shown.levels(colour)
        return cls(shown.levels(by), colours, 1 if colour == by else len(colours))

    @property
    def codes(self) -> Ints:
        return self.along.codes * len(self.colours) + self.colours.codes

    @property
    def width(self) -> float:
        return LEVEL_WIDTH / self.side_by_side

    def group(self, codes: Ints) -> Ints | None:
        return codes % len(self.colours) if self.colours.title else None

    def position(self, codes: Ints) -> Floats:
        level, group = np.divmod(codes, len(self.colours))
        return level + dodge(group, self.side_by_side) * (self.side_by_side > 1)

    def name(self, code: int) -> str:
        level, group = divmod(code, len(self.colours))
        return ", ".join(dict.fromkeys(filter(None, (self.along.names[level], self.colours.names[group]))))


def tip(*lines: str) -> str:
    return "\n".join(filter(None, lines))
