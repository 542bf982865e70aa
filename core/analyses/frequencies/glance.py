"""Answers at a glance: several items on one rating scale, either side of its middle."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.groups import Groups
from core.plots.shown import LEVEL_WIDTH
from core.plots.weighing import weights_of
from core.results.diverging import DivergingBars
from core.results.plot import Axis, Members, PlotSpec, Rule
from core.results.table import Heading, Table
from core.scripting.code import listed, string
from core.scripting.script import Script
from core.task import Task

MOST_POINTS, MOST_GROUPS, MOST_ITEMS = 11, 12, 200


def scale_of(columns: Sequence[Column], rows: Ints) -> tuple[str, ...] | range:
    """The points that the columns share as ratings, lowest first, or none."""
    points: tuple[str, ...] | range = ()
    if all(column.ordered and column.levels for column in columns):
        longest = max((column.levels for column in columns), key=len)
        if all(column.levels == tuple(each for each in longest if each in column.levels) for column in columns):
            points = longest
    elif all(column.kind is Kind.NUMBER and not column.clock for column in columns):
        answers = [column.values[rows[~column.blank[rows]]] for column in columns]
        low, high = min(own.min() for own in answers), max(own.max() for own in answers)
        # Ratings start at 0 or 1, even if nobody chose it, or lie evenly about 0.
        if (0 <= low <= 2 or low == -high) and high < 100 and not any((own % 1).any() for own in answers):
            points = range(int(min(low, 1)), int(high) + 1)
            points = points if all(2 * np.ptp(own) >= high - low for own in answers) else ()
    return points if 2 < len(points) <= MOST_POINTS and 1 < len(columns) <= MOST_ITEMS else ()


@dataclass(frozen=True, eq=False)
class Glance:
    data: Dataset
    names: tuple[str, ...]
    points: tuple[str, ...]
    by: str
    groups: tuple[str, ...]
    # Each answer's row, and its cell of `counts`, which is groups × items × points.
    members: Members
    counts: Floats

    @classmethod
    def of(cls, data: Dataset, names: tuple[str, ...], by: str, rows: Ints) -> "Glance | None":
        if not (points := scale_of(columns := [data[name] for name in names], rows)):
            return None
        groups, found = Groups.of([data[by]] if by else [], rows, len(rows), ""), []
        if len(groups.levels) > MOST_GROUPS:
            return None
        for item, column in enumerate(columns):
            values = column.values[rows[answered := ~column.blank[rows]]].astype(np.intp)
            if isinstance(points, range):
                places = values - points.start
            else:
                places = np.array(list(map(points.index, column.levels)))[values]
            found.append([rows[answered], (groups.codes[answered] * len(names) + item) * len(points) + places])
        members, weights, shape = Members(*np.hstack(found)), weights_of(data), (len(groups.levels), len(names), -1)
        size = len(groups.levels) * len(names) * len(points)
        counts = np.bincount(members.marks, None if weights is None else weights[members.rows], size).reshape(shape)
        return cls(data, names, tuple(map(str, points)), by, groups.labels, members, counts.astype(float))

    def sides(self, counts: Floats) -> Floats:
        """The shares below the middle, at it and above it."""
        half, totals = len(self.points) // 2, counts.sum(axis=-1)
        parts = counts[..., :half], counts[..., half:-half], counts[..., -half:]
        return np.array([part.sum(axis=-1) for part in parts]) / np.where(totals > 0, totals, np.nan)

    def _span(self, points: tuple[str, ...]) -> str:
        ends = [each if each.lstrip("-").isdigit() else words.quoted(each) for each in (points[0], points[-1])]
        return ends[0] if len(points) == 1 else f"{ends[0]} {'or' if len(points) == 2 else 'to'} {ends[1]}"

    def sentence(self) -> str:
        high = f"the share answering {self._span(self.points[-(len(self.points) // 2) :])}"
        grouped, overall = self.sides(self.counts)[2], self.sides(self.counts.sum(axis=0))[2]
        gaps, nouns = np.nanmax(grouped, axis=0) - np.nanmin(grouped, axis=0), [self.data[n].noun for n in self.names]
        lead = f"Of {len(self.names)} items, {high}"
        if gaps.max() > 1e-12:
            own = grouped[:, item := int(gaps.round(12).argmax())]
            ends = (
                f"{words.percent(own[g])} where {self.by} is {self.groups[g]}"
                for g in (np.nanargmin(own), np.nanargmax(own))
            )
            return f"{lead} differs most between groups for {nouns[item]}: from {' to '.join(ends)}."
        if np.ptp(overall) < 1e-12:
            return f"{lead} is {words.percent(overall[0])} for each."
        most, least = (f"{nouns[i]} ({words.percent(overall[i])})" for i in (overall.argmax(), overall.argmin()))
        return f"{lead} is highest for {most} and lowest for {least}."

    def table(self) -> Table:
        half = len(self.points) // 2
        spans = {"below": self.points[:half], "middle": self.points[half:-half], "above": self.points[-half:]}
        rows = [
            (f"{name}|{group}", f"{name}: {group}") if self.by else (name, name)
            for name in self.names
            for group in self.groups
        ]
        columns = [
            (Heading(key, self._span(span), "The share of the item's answers.", "percent"), 100 * shares.T.ravel())
            for (key, span), shares in zip(spans.items(), self.sides(self.counts), strict=True)
            if span
        ]
        return Table.of(
            "glance", "Answers at a glance", f"Item: {self.by}".removesuffix(": "), rows, columns, unfolded=True
        )

    def plot(self, task: Task) -> PlotSpec:
        order = np.argsort(-self.sides(self.counts.sum(axis=0))[2], kind="stable")
        shares = 100 * self.counts / self.counts.sum(axis=2, keepdims=True).clip(1e-300)
        below, middle, _ = np.nan_to_num(self.sides(self.counts))
        right = shares.cumsum(axis=2) - 100 * (below + middle / 2)[..., None]
        at, cells = np.argsort(order).repeat(len(self.points)), shares[0].size
        reach = max(right.max(), -(right - shares).min()) + 2
        ticks = [tick for tick in range(-100, 101, 50 if self.by else 25) if abs(tick) <= reach]
        across = Axis(
            "Share of answers",
            tuple(words.percent(abs(t) / 100) for t in ticks),
            places=tuple(ticks),
            limits=(-reach, reach),
        )
        down, panels = Axis("", tuple(self.data[self.names[i]].noun for i in order), inverted=True), []
        for g, group in enumerate(self.groups):
            own, ends, mine = shares[g].ravel(), right[g].ravel(), self.members.marks // cells == g
            named = (f"{name}: {point}" for name in self.names for point in self.points)
            bars = DivergingBars(
                ends - own,
                ends,
                at - LEVEL_WIDTH / 2,
                at + LEVEL_WIDTH / 2,
                lying=True,
                texts=tuple(map(words.whole, own)),
                tips=tuple(f"{name}\n{words.percent(share / 100)}" for name, share in zip(named, own, strict=True)),
                groups=np.arange(cells) % len(self.points),
                members=Members(self.members.rows[mine], self.members.marks[mine] % cells),
            )
            title = f"{self.by} = {group}" if self.by and self.data[self.by].is_measured else group
            panels.append(
                PlotSpec(
                    across, down, (bars, Rule(0, upright=True)), self.data.row_ids, "Answer", self.points, title=title
                )
            )
        caption = "Lower answers go left of the dashes and higher ones right. Any middle answer lies across them."
        whole = replace(panels[0], title="", caption=caption)
        return replace(whole, layers=(), panels=tuple(panels)) if self.by else whole


def script(data: Dataset, names: tuple[str, ...], by: str | None) -> Script:
    points = scale_of([data[name] for name in names], np.flatnonzero(data.in_use))
    if not points:
        return Script((), ())
    high = points[-(len(points) // 2) :]
    values = ", ".join(map(str, high)) if isinstance(high, range) else listed(high)
    return Script(
        (
            f"above <- sapply(data[c({listed(names)})], function(x) ifelse(is.na(x), NA, x %in% c({values})))",
            f"list(above = 100 * t(apply(above, 2, tapply, data[[{string(by)}]], mean, na.rm = TRUE)))"
            if by
            else "cbind(above = 100 * colMeans(above, na.rm = TRUE))",
        ),
        (
            f"items = data[[{listed(names)}]]",
            f"above = 100 * items.isin([{values}]).astype(float).where(items.notna())",
            f"print('Above:', above.groupby(data[{string(by)}], observed=True).mean().T, sep='\\n')"
            if by
            else 'print(above.mean().to_frame("above"))',
        ),
    )
