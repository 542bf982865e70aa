"""Clusters of rows as users meet them, however they were found: sizes, profiles, checks, plots and a column."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.row_names import names_rows
from core.design.groups import Groups
from core.errors import UserError
from core.inference.multivariate.matrix import Measures
from core.inference.multivariate.scores import Scores, pattern
from core.results.findings import ColumnOffer, PlotOffer
from core.results.notice import AddAnalysis, Notice, warning
from core.results.plot import Axis, Labels, Layer, Line, PlotSpec, Points, Rule, Stems
from core.results.table import Heading, Table
from core.stats.cluster.distances import Space
from core.stats.cluster.partitions import adjusted_rand, cluster_sums, crossed, distinct_rows
from core.stats.multivariate.pca import principal_components
from core.stats.sampling import largest
from core.task import Task

# Silhouettes take every pair, so they come from a sample of at most this many.
SILHOUETTE_SAMPLE = 1000
MOST_TRIED = 10
# Kaufman and Rousseeuw's reading of the average silhouette.
_NO_STRUCTURE, _REASONABLE = 0.25, 0.5
# The half-width of the kernel that counts members, as a share of the way between two centres.
_REACH = 0.2
_DEEP, _CLEARLY, _FEWEST_APART = 0.5, 1.5, 4
_ENOUGH_FOR_A_GAP, _GAP_SHARE, _LEAST_GAP, _NOT_BY_CHANCE = 30, 0.7, 0.1, 10
_MOST_DESCRIBED, _MOST_PROFILED, _MOST_PLOTTED, _MOST_KNOWN = 5, 200, 20, 200
_NEAR_AVERAGE_SDS, _MOST_NAMED = 0.25, 3
SILHOUETTE = Heading(
    "silhouette",
    "Silhouette",
    "From −1 to 1: how much nearer members are to their own cluster than to the next.",
    "ratio",
)


def most_clusters(x: Floats, asked: int | None, noun: str, task: Task) -> int:
    """The most worth trying, of the lines of `x`. Refuses if more were asked for than there can be."""
    distinct = distinct_rows(x, max(asked or 0, MOST_TRIED), task)
    if asked and asked > distinct:
        raise UserError(
            f"You asked for {asked} clusters, but there {'are' if distinct > 1 else 'is'} only "
            f"{words.count(distinct, f'distinct {noun}')}. Ask for {distinct} or fewer."
        )
    return min(distinct, MOST_TRIED, max(len(x) - 1, 2))


def best_count(widths: Floats) -> int:
    """From the average silhouettes of 1, 2, 3… clusters."""
    return 2 + int(widths[1:].argmax()) if len(widths) > 1 else 1


def why_this_many(count: int, most: int) -> list[str]:
    edge = " That is the most tried, so more might do better: type a number in Clusters." * (count == MOST_TRIED)
    return [f"Of 2 to {most} clusters, {count} separate best.{edge}"] * (most > 2)


def headline(sizes: Ints, noun: str, checks: list[Notice]) -> str:
    """`checks` are those of `separation`."""
    members, told = words.count(sizes.sum(), noun), list(map(words.whole, sizes))
    if len(sizes) == 1:
        return f"All {members} are in one cluster."
    spread = words.listing(told) if len(sizes) <= 6 else f"{told[-1]} to {told[0]}"
    verdicts = {"passed": "They are well separated.", "not_checked": ""}
    verdict = verdicts.get(checks[0].level, "They may not be real groups.")
    return f"The {members} are split into {len(sizes)} clusters, of {spread} {noun}s. {verdict}".strip()


def sizes_of(labels: Ints, count: int, counts: Floats | None) -> Ints:
    return np.bincount(labels, counts, count).astype(np.int64)


def sizes_table(sizes: Ints, sampled: Ints, widths: Floats) -> Table:
    """`sampled` are the clusters of the members that have `widths`."""
    count = len(sizes)
    seen = np.bincount(sampled, minlength=count)
    means = np.bincount(sampled, widths, count) / np.where((seen > 0) & (count > 1), seen, np.nan)
    columns = [
        (Heading("size", "Size", "How many members the cluster has.", "count"), sizes),
        (Heading("percent", "Share", "Its members as a percentage of all.", "percent"), 100 * sizes / sizes.sum()),
        (SILHOUETTE, means),
    ]
    note = f"Silhouettes are from a sample of {words.whole(len(sampled))}." * bool(len(sampled) < sizes.sum())
    return Table.of("clusters", "Clusters", "Cluster", numbered(count), columns, note=note)


def numbered(count: int) -> list[tuple[str, str]]:
    return [(name, name) for name in cluster_names(count)]


def cluster_names(count: int) -> tuple[str, ...]:
    return tuple(str(number + 1) for number in range(count))


def _have_valleys(points: Floats, labels: Ints) -> bool:
    """Whether members clearly thin out on the way from each cluster's centre to the nearest other."""
    members = [points[labels == label] for label in np.unique(labels)]
    centres = np.array([own.mean(axis=0) for own in members])
    gaps = Space.of(centres).square() + np.diag(np.full(len(centres), np.inf))
    for one, other in enumerate(gaps.argmin(axis=1) if len(centres) > 1 else ()):
        way = centres[other] - centres[one]
        along = (np.vstack([members[one], members[other]]) - centres[one]) @ way / (way @ way or 1)
        # Rounded values leave gaps that are no valleys.
        steps = np.diff(np.unique(along.round(9)))
        reach = max(_REACH, np.median(steps) * (len(steps) > 1 and 2 * len(steps) < len(along)))
        heights = (1 - np.abs(along - np.linspace(0, 1, 11)[:, None]) / reach).clip(0).sum(axis=1)
        peak, valley = min(heights[:3].max(), heights[-3:].max()), heights[3:-3].min()
        if valley > _DEEP * peak or peak - valley < _CLEARLY * np.sqrt(peak + valley):
            return False
    return True


def separation(widths: Floats, sizes: Ints, measures: Measures, points: Floats | None, labels: Ints) -> list[Notice]:
    """`points` and `labels` are of the members that have `widths`. No `points` if distances are not Euclidean."""
    if len(sizes) == 1:
        return []
    width = widths.mean()
    fact = f"The average silhouette is {words.fixed(width, 2)}"
    check = partial(Notice, code="weak_clusters", title="Well separated", plot="silhouette")
    doubt = partial(check, level="borderline", title="The clusters may not be real")
    if width > _REASONABLE:
        if sizes.sum() - sizes.max() < min(_FEWEST_APART, sizes.sum() / 4):
            return [doubt(text=f"{fact}, but only because a few stray members are set apart from the rest.")]
        # With few columns, even a cloud with no groups is cut cleanly.
        if points is not None and not _have_valleys(points, labels):
            return [doubt(text=f"{fact}, but members do not clearly thin out between some neighbouring clusters.")]
        return [check(level="passed", text=f"{fact}, where over 0.5 is good and under 0.25 is poor.")]
    # Many noisy columns lower every silhouette alike, even where no member is near a border.
    # Noise alone can set a few members apart in that way, but not many.
    least = _LEAST_GAP if sizes.min() < _NOT_BY_CHANCE else 0
    if len(widths) >= _ENOUGH_FOR_A_GAP and np.quantile(widths, 0.05) > max(_GAP_SHARE * width, least):
        return [check(level="passed", text=f"{fact}, which is low, but hardly any member is near another cluster.")]
    title, verdict = "The clusters are weak", "They may be arbitrary slices of one cloud, not real groups."
    if width > _NO_STRUCTURE:
        title = "The clusters overlap"
        verdict = "Their borders are blurred, and data with no real groups can do as well."
    text = f"{fact}, where over 0.5 is good and under 0.25 is poor. {verdict}"
    # Components describe one cloud by its directions, without cutting it up.
    settings = {"columns": list(measures.names), "scale": measures.scaled}
    remedies = (AddAnalysis("Map it without clusters", "pca", settings),) * (len(measures.names) > 1)
    return [warning("weak_clusters", title, text, "silhouette", remedies)]


def by_count_plot(label: str, values: Floats, first: int, chosen: int, caption: str) -> PlotSpec:
    """A value for each number of clusters from `first` on."""
    counts = np.arange(first, first + len(values), dtype=float)
    tops = Labels(counts, values, tuple(words.number(value, 2) for value in values), "above")
    layers: list[Layer] = [Stems(counts, 0 * values, values), Line(counts, values), tops]
    if first <= chosen < first + len(values):
        layers.append(Rule(chosen, upright=True))
    return PlotSpec(Axis("Number of clusters", whole=True), Axis(label), tuple(layers), caption=caption)


def silhouette_plot(widths: Floats, chosen: int) -> PlotSpec:
    caption = f"Higher is better separated. It is highest with {words.count(best_count(widths), 'cluster')}."
    return by_count_plot("Average silhouette", widths[1:], 2, chosen, caption)


@dataclass(frozen=True, eq=False)
class RowClusters:
    measures: Measures
    # Numbered by size, from 0.
    labels: Ints
    # A line for each cluster, in the units of the matrix.
    centres: Floats

    @classmethod
    def of(cls, measures: Measures, x: Floats, labels: Ints, count: int) -> "RowClusters":
        sizes = sizes_of(labels, count, measures.frequencies)
        return cls(measures, labels, cluster_sums(x, labels, count, measures.frequencies) / sizes.clip(1)[:, None])

    @cached_property
    def sizes(self) -> Ints:
        return sizes_of(self.labels, len(self.centres), self.measures.frequencies)

    @property
    def names(self) -> tuple[str, ...]:
        return cluster_names(len(self.centres))

    @cached_property
    def _offsets(self) -> Floats:
        """From the overall mean, in standard deviations."""
        return self.centres * self.measures.units / np.where(self.measures.sds > 0, self.measures.sds, 1)

    def _telling(self, most: int) -> Ints:
        """All columns in their order, or else those on which the clusters differ most."""
        if len(self.measures.names) <= most:
            return np.arange(len(self.measures.names))
        return largest(self.sizes @ self._offsets**2, most)

    def sentences(self) -> list[str]:
        count = len(self.centres)
        told = [self._sentence(cluster) for cluster in range(min(count, _MOST_DESCRIBED) if count > 1 else 0)]
        rest = f"Those are the largest. The table of profiles describes all {count} clusters."
        return told + [rest] * (count > _MOST_DESCRIBED)

    def _sentence(self, cluster: int) -> str:
        subject, offsets = f"Cluster {self.names[cluster]}", self._offsets[cluster]
        if self.measures.data.label_column and len(members := np.flatnonzero(self.labels == cluster)):
            named = [self.measures.row_label(item) for item in members[:_MOST_NAMED]]
            subject += f" ({words.listing(named, total=len(members))})"
        if np.abs(offsets).max() > _NEAR_AVERAGE_SDS:
            return f"{subject} has {pattern(self.measures, offsets)}."
        return f"{subject} is near the average on every column."

    def profiles_table(self) -> Table:
        shown, measures = self._telling(_MOST_PROFILED), self.measures
        means = (measures.means + self.centres * measures.units)[:, shown]
        about = "The cluster's centre, in the column's own units."
        columns = [(Heading(n, f"Cluster {n}", about, "loose"), m) for n, m in zip(self.names, means, strict=True)]
        columns.append((Heading("all", "All rows", "The mean of all rows used.", "loose"), measures.means[shown]))
        rows = [(name, measures.data[name].title) for name in measures.only(shown).names]
        note = f"The {len(shown)} columns on which the clusters differ most." * (len(shown) < len(measures.names))
        return Table.of("profiles", "Cluster profiles", "Column", rows, columns, note=note, unfolded=True)

    def agreement(self, known: str | None) -> tuple[list[str], list[Table]]:
        """With a known grouping, on the rows that have one."""
        if known is None:
            return [], []
        column, used = self.measures.data[known], self.measures.rows.used
        if not (has := ~column.blank[used]).any():
            raise UserError(f"{words.quoted(known)} is blank in every row used. Compare with another column.")
        if names_rows(column):
            return [f"{words.quoted(known)} differs in every row, so it has no groups to compare with."], []
        groups = Groups.of([column], used[has], _MOST_KNOWN, "Compare with another column.")
        cases = None if self.measures.frequencies is None else self.measures.frequencies[has]
        counts = crossed(self.labels[has], groups.codes, len(self.centres), len(groups.levels), cases)
        sentence = (
            f"Agreement with {column.noun} is {words.fixed(adjusted_rand(counts), 2)} (adjusted Rand index: 1 is the "
            f"same split, 0 is chance); {words.percent(counts.max(axis=1).sum() / counts.sum())} of rows are in their "
            "cluster's commonest group."
        )
        about = "How many of the cluster's rows are in this group."
        columns = [(Heading(n, n, about, "count"), own) for n, own in zip(groups.labels, counts.T, strict=True)]
        return [sentence], [Table.of("agreement", f"Clusters by {known}", "Cluster", numbered(len(counts)), columns)]

    def column(self) -> Column:
        codes = np.full(len(self.measures.data), -1, np.int32)
        codes[self.measures.rows.used] = self.labels
        return Column("Cluster", Kind.CATEGORY, codes, self.names)

    def offer(self) -> ColumnOffer:
        return ColumnOffer("cluster", "Cluster", self.column)

    def plots(self, panel: int) -> list[PlotOffer]:
        return [
            PlotOffer("clusters", "Clusters", self._map, panel),
            PlotOffer("profiles", "Cluster profiles", lambda _: self._profiles_plot(), panel=1),
        ]

    def _map(self, task: Task) -> PlotSpec:
        measures, x = self.measures, self.measures.matrix(task.part(0, 0.4))
        found = principal_components(x, 2, task.part(0.4, 1), measures.frequencies)
        scores = Scores.of(measures, x, "PC", found.loadings, found.loadings, found.shares)
        rows, up = measures.rows_with_excluded, len(scores.keys) - 1
        groups = np.append(self.labels, np.full(len(measures.rows.excluded), -1))
        crossed_out = groups < 0 if len(measures.rows.excluded) else None
        points = Points(scores.values[:, 0], scores.values[:, up], rows, groups, crossed_out)
        across, along = (self.centres @ found.loadings).T[[0, up]]
        layers = (points, Labels(across, along, ("✚",) * len(across), "centre"))
        axes = Axis(scores.label(0)), Axis(scores.label(up))
        caption = "The first principal components. ✚ is a centre."
        return PlotSpec(*axes, layers, measures.data.row_ids, "Cluster", self.names, caption)

    def _profiles_plot(self) -> PlotSpec:
        shown = self._telling(_MOST_PLOTTED)
        at, names = np.arange(len(shown), dtype=float), self.measures.only(shown).names
        lines = [Line(at, offsets[shown], group=group) for group, offsets in enumerate(self._offsets)]
        spec = PlotSpec(Axis("", names), Axis("SDs from the mean"), (Rule(0), *lines), None, "Cluster", self.names)
        return replace(spec, caption="Each line is the centre of a cluster.")
