"""Bars of the counts and of their shares."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.analyses.frequencies.tally import Tally
from core.data.dataset import Dataset
from core.design.groups import with_category
from core.inference.group_tests.share_bars import share_bars
from core.plots.counts import count_bars, mosaic
from core.plots.groups import lying
from core.plots.shown import Shown
from core.results.findings import PlotOffer
from core.results.plot import Axis, Members, PlotSpec
from core.task import Task

_MOST_BARS, _MOST_LETTERS_ACROSS, _MOST_COLOURS = 30, 45, 12


def _is_long(labels: Sequence[str]) -> bool:
    return sum(map(len, labels[:_MOST_BARS])) > _MOST_LETTERS_ACROSS


def _shown(data: Dataset, tally: Tally) -> Shown:
    """In the table's order, with the rarest values as one when there are too many to read."""
    kept = np.sort(tally.commonest[:_MOST_BARS])
    places = np.full(len(tally.labels), len(kept), np.int32)
    places[kept] = np.arange(len(kept))
    labels = (*(tally.labels[i] for i in kept), words.count(len(places) - len(kept), "other value"))
    rows = tally.members.rows
    return Shown(with_category(data, tally.name, rows, places[tally.members.marks], labels), rows)


def _shares(data: Dataset, tally: Tally, by: str | None, confidence: float, task: Task) -> PlotSpec:
    """Of the commonest values. With groups, each has a colour."""
    some = tally.in_order(np.sort(tally.commonest[:_MOST_BARS]))
    members, numbers = some.members, [some.counts, some.totals, some.low, some.high]
    if by:
        groups = some.groups.codes[np.searchsorted(some.groups.rows, members.rows)]
        members = Members(members.rows, members.marks * len(some.groups.levels) + groups)
    counts, totals, low, high = numbers if by else (each.T for each in numbers)
    x, legend = Axis(some.name, some.labels), (by, some.groups.labels) if by else None
    y = f"Share of each {by} (%)" if by else "Share (%)"
    spec = share_bars(data, counts, members, x, y, legend, confidence, (low, high), totals)
    if rest := len(tally.labels) - len(some.labels):
        spec = replace(spec, caption=f"Without {words.count(rest, 'rarer value')}. {spec.caption}")
    return lying(spec) if _is_long(some.labels) else spec


def _side_by_side(data: Dataset, tallies: Sequence[Tally], confidence: float, task: Task) -> PlotSpec:
    """Columns that share their values, such as a questionnaire's items."""
    labels = tallies[0].labels
    counts, low, high = np.array([[t.counts[:, 0], t.low[:, 0], t.high[:, 0]] for t in tallies]).transpose(1, 0, 2)
    members = Members(*np.hstack([[t.members.rows, t.members.marks + i * len(labels)] for i, t in enumerate(tallies)]))
    x = Axis("", tuple(each.name for each in tallies))
    spec = share_bars(data, counts, members, x, "Share (%)", ("Value", labels), confidence, (low, high))
    return lying(spec) if _is_long(x.categories) else spec


def offers(
    data: Dataset, tallies: Sequence[Tally], by: str | None, confidence: float, of_options: bool
) -> tuple[PlotOffer, ...]:
    """`tallies` are by group, if there are groups."""
    first, several = tallies[0], len(tallies) > 1
    colour = by if by and max(len(each.groups.levels) for each in tallies) <= _MOST_BARS else None
    found = []
    if several and not by and len(first.labels) <= _MOST_COLOURS and all(t.labels == first.labels for t in tallies):
        found.append(PlotOffer("all", "Shares in each column", partial(_side_by_side, data, tallies, confidence)))
    for each in tallies:
        suffix = f":{each.name}" * several
        if colour or not by:
            build = partial(_shares, data, each, by, confidence)
            found.append(PlotOffer(f"shares{suffix}", f"Shares of {each.name}", build))
        if of_options:
            continue

        def bars(task: Task, each: Tally = each) -> PlotSpec:
            return count_bars(_shown(data, each), each.name, by, lying=_is_long(each.labels))

        def tiles(task: Task, each: Tally = each) -> PlotSpec:
            return mosaic(_shown(data, each), by or "", each.name)

        found += [PlotOffer(f"mosaic{suffix}", f"Mosaic of {each.name}", tiles, int(bool(colour)))] * bool(by)
        found.append(PlotOffer(f"bars{suffix}", f"Counts of {each.name}", bars, 1))
    return tuple(found)
