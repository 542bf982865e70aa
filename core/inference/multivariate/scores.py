"""Components as users meet them: what each stands for, its loadings, and the rows' scores."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.data.row_names import names_rows
from core.errors import UserError
from core.inference.multivariate.matrix import Measures
from core.inference.multivariate.options import ScoreOptions
from core.plots.bars import ranking_plot
from core.plots.scatter import scatter_plot
from core.plots.shown import Shown
from core.results.findings import ColumnOffer, PlotOffer
from core.results.notice import ExcludeRows, Notice, pack_ids
from core.results.plot import Axis, Labels, Line, PlotSpec, Points
from core.results.table import Heading, Table
from core.stats.multivariate.pca import scores_of
from core.stats.sampling import largest
from core.task import Task

_MOST_NAMED, _MOST_ARROWS, _MOST_BARS, _MOST_OFFERED = 4, 10, 10, 20
_ROWS_TO_JUDGE, _NOTABLE_SHARE, _DECIDING_SHARE, _MOST_LABELLED = 20, 0.1, 0.4, 6


@dataclass(frozen=True, eq=False)
class Scores:
    measures: Measures
    # One for each component, such as "PC1".
    keys: tuple[str, ...]
    # A line for each column: how it goes with each component.
    loadings: Floats
    # A line for each row used, and then for each excluded row.
    values: Floats
    # Of the variation in all the columns.
    shares: Floats

    @classmethod
    def of(
        cls, measures: Measures, x: Floats, prefix: str, weights: Floats, loadings: Floats, shares: Floats
    ) -> "Scores":
        """`weights` turn a row of the matrix into its scores."""
        lines = scores_of(x, weights)
        if len(excluded := measures.rows.excluded):
            lines = np.hstack([lines, weights.T @ measures.matrix(Task(), excluded).T])
        return cls(measures, tuple(f"{prefix}{i + 1}" for i in range(len(lines))), loadings, lines.T, shares)

    def label(self, component: int) -> str:
        return f"{self.keys[component]} ({words.percent(self.shares[component])} of the variation)"

    def meaning(self, component: int) -> str:
        return f"{self.label(component)} is high in rows with {pattern(self.measures, self.loadings[:, component])}."

    def loadings_table(self, count: int, about: str, key: str = "loadings", title: str = "Loadings") -> Table:
        # Not by `Table.of`, which looks at every cell in turn. These are all finite.
        return Table(
            key=key,
            title=title,
            row_heading="Column",
            row_keys=self.measures.names,
            row_labels=self.measures.names,
            headings=tuple(Heading(name, name, about, "ratio") for name in self.keys[:count]),
            columns=tuple(map(tuple, self.loadings.T[:count].tolist())),
        )

    def offers(self, count: int) -> tuple[ColumnOffer, ...]:
        named = enumerate(self.keys[: min(count, _MOST_OFFERED)])
        return tuple(self.measures.offer(key, f"Scores on {key}", self.values[:, i]) for i, key in named)

    def plot(self, across: int, up: int, colour: str | None) -> PlotSpec:
        axes = [(self.label(i), self.values[:, i]) for i in (across, up)]
        return points_plot(self.measures, axes[0], axes[1], colour)

    def biplot(self, across: int, up: int, colour: str | None) -> PlotSpec:
        scores, loadings = self.values[: self.measures.count, [across, up]], self.loadings[:, [across, up]]
        drawn = largest(np.hypot(*loadings.T), _MOST_ARROWS)
        reach = np.abs(loadings[drawn]).max(axis=0).clip(1e-12)
        x, y = (loadings[drawn] * np.min(0.85 * np.abs(scores).max(axis=0) / reach)).T
        spokes = Line(np.outer(x, [0, 1, np.nan]).ravel(), np.outer(y, [0, 1, np.nan]).ravel(), "trend")
        names = Labels(x, y, tuple(self.measures.names[i] for i in drawn), "outward")
        which = f"the {len(drawn)} leading columns" if len(drawn) < len(loadings) else "the columns"
        spec = self.plot(across, up, colour).adding(spokes, names)
        return replace(spec, caption=f"Points are rows. Lines point the way in which {which} rise.")

    def loadings_plot(self, component: int) -> PlotSpec:
        loadings = self.loadings[:, component]
        drawn = largest(np.abs(loadings), _MOST_BARS)
        caption = f"The {len(drawn)} largest of {words.whole(len(loadings))}." if len(drawn) < len(loadings) else ""
        axis = Axis(f"Loading on {self.keys[component]}")
        return ranking_plot(axis, self.measures.only(drawn).names, loadings[drawn], caption)

    def plots(self, options: ScoreOptions, biplot_first: bool) -> list[PlotOffer]:
        across, up = (min(wanted, len(self.keys)) - 1 for wanted in (options.across, options.up))
        maps = [
            PlotOffer("scores", "Scores", lambda _: self.plot(across, up, options.colour)),
            PlotOffer("biplot", "Biplot", lambda _: self.biplot(across, up, options.colour)),
        ]
        return [
            *maps[:: -1 if biplot_first else 1],
            PlotOffer("loadings_across", "Loadings, across", lambda _: self.loadings_plot(across), panel=1),
            PlotOffer("loadings_up", "Loadings, up", lambda _: self.loadings_plot(up), panel=1),
        ]

    def deciding_row(self, count: int) -> list[Notice]:
        """Whether one row makes up much of any of the first components."""
        measures, cases = self.measures, self.measures.cases
        check = partial(Notice, code="influential", title="No deciding row", plot="scores")
        if cases < _ROWS_TO_JUDGE:
            text = f"With only {cases} {measures.noun}s, another sample could give quite different components."
            few = Notice(code="few_rows", level="note", title="Few rows", text=text)
            return [few, check(level="not_checked", text="There are too few rows to tell.")]
        squares = self.values[: measures.count, :count] ** 2
        shares = squares.max(axis=0) / (cases * measures.mean(squares))
        component = int(shares.argmax())
        # What one bell-shaped sample in a hundred would reach.
        by_chance = special.chdtri(1, 0.01 / (cases * count)) / cases
        if (share := shares[component]) <= np.clip(by_chance, _NOTABLE_SHARE, _DECIDING_SHARE):
            return [check(level="passed", text="No single row makes up much of a leading component.")]
        row, decides = measures.rows.used[[squares[:, component].argmax()]], share > _DECIDING_SHARE
        found = check(
            level="warning" if decides else "borderline",
            title="One row makes a component" if decides else "One row stands out",
            text=f"{words.capitalised(measures.data.name_rows(row))} alone makes up {words.percent(share)} of "
            f"{self.keys[component]}, which may describe that row more than a pattern.",
            advice="Check its values.",
            packed_row_ids=pack_ids(measures.data.row_ids[row]),
            remedies=(ExcludeRows("Exclude"),),
        )
        return [found]


def check_axes(options: ScoreOptions, available: int) -> None:
    if (wanted := max(options.across, options.up)) > max(available, 2):
        raise UserError(
            f"There is no component {wanted} to plot: there {'are' if available > 1 else 'is'} only {available}. "
            "Lower “Component across” or “Component up”."
        )


def fewer_than_asked(asked: int | None, available: int) -> list[Notice]:
    text = f"You asked for {asked} components, but these rows and columns hold only {available}."
    short = asked is not None and asked > available
    return [Notice(code="fewer_components", level="note", title="Fewer components", text=text)] if short else []


def pattern(measures: Measures, sizes: Floats) -> str:
    """ "high a and b, and low c": the columns whose size is at least half the largest."""
    strong = np.abs(sizes) >= np.abs(sizes).max() / 2
    sides = []
    for word, sign in (("high", 1), ("low", -1)):
        if total := int(np.count_nonzero(strong & (sign * sizes > 0))):
            named = [measures.data[measures.names[i]].noun for i in largest(sign * sizes, min(total, _MOST_NAMED))]
            sides.append(f"{word} {words.listing(named, total=total)}")
    return ", and ".join(sides) or "average values"


def points_plot(measures: Measures, x: tuple[str, Floats], y: tuple[str, Floats], colour: str | None) -> PlotSpec:
    """The rows, placed by two labelled scores. A blank in `colour` is grey, and names label the outermost."""
    data, rows = measures.data, measures.rows
    across, up = (measures.column(words.unused_name(key, data.names), v) for key, (_, v) in (("x", x), ("y", y)))
    blank = data[colour].blank if colour else np.zeros(len(data), bool)
    names = data[colour] if colour and names_rows(data[colour]) else None
    if names or blank[rows.used].all():
        colour, blank = None, np.zeros(len(data), bool)
    table = data.with_column(across).with_column(up)
    shown = Shown(table, rows.used[~blank[rows.used]], rows.excluded[~blank[rows.excluded]])
    spec = replace(scatter_plot(shown, across.name, up.name, colour), x=Axis(x[0]), y=Axis(y[0]))
    if len(rest := rows.used[blank[rows.used]]):
        spec = spec.adding(Points(across.values[rest], up.values[rest], rest, group=-1, faint=True))
    if names:
        at = rows.used[largest(np.hypot(across.values, up.values)[rows.used], _MOST_LABELLED)]
        spec = spec.adding(Labels(across.values[at], up.values[at], tuple(map(names.cell, at.tolist()))))
    return spec
