"""Plots of how many rows fall where: histograms, bars and mosaics."""

import math
from dataclasses import replace

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.errors import UserError
from core.plots.shown import LEVEL_WIDTH, Cells, Shown, parts, tip
from core.plots.ticks import clock_step, round_step
from core.results.plot import Axis, Bars, Members, PlotSpec
from core.stats.weighted import Weighted

MOST_BINS = 2000
_MOSAIC_GAP = 0.015


def bin_edges(column: Column, sample: Weighted, width: float | None = None) -> Floats:
    """Multiples of the width. Unless given, it is a round number near Freedman and Diaconis's."""
    values = sample.values
    low, high = float(values.min()), float(values.max())
    whole = bool(np.all(values == np.rint(values)))
    if width is None:
        sturges = (high - low) / (math.log2(sample.n) + 1)
        wanted = max(min(2 * sample.interquartile_range / sample.n ** (1 / 3) or sturges, sturges), (high - low) / 80)
        width = (clock_step if column.clock else round_step)(max(0.7 * wanted, 1e-12 * abs(high), float(whole)) or 1)
    if (high - low) / width > MOST_BINS or width < 1e-13 * max(abs(low), abs(high)):
        raise UserError(
            f"A bin width of {words.number(width)} is too narrow for {words.quoted(column.name)}: there can be at "
            f"most {words.whole(MOST_BINS)} bins. Choose a wider one, or leave it empty."
        )
    # Each whole number then has a bar centred on it.
    shift = 0.5 if whole and width == 1 and column.kind is Kind.NUMBER else 0
    first, last = (math.floor((end + shift) / width + 1e-7) for end in (low, high))
    return np.arange(first, last + 2) * width - shift


def bins_of(values: Floats, edges: Floats) -> Ints:
    """A bin holds its left edge, even where rounding puts a value a hair short of it."""
    return np.clip((values - edges[0]) / (edges[1] - edges[0]) + 1e-7, 0, len(edges) - 2).astype(np.intp)


def _tallied(codes: Ints, weights: Floats | None) -> tuple[Ints, Floats, Ints]:
    """The codes that occur, how often each does, and each row's place among them."""
    occurs = np.bincount(codes) > 0
    return np.flatnonzero(occurs), np.bincount(codes, weights)[occurs].astype(float), (np.cumsum(occurs) - 1)[codes]


def _stacked(stacks: Ints, heights: Floats) -> Floats:
    """Where each piece starts, given the ordered stack that each is in."""
    below = np.cumsum(heights) - heights
    return below - below[np.searchsorted(stacks, stacks)]


def count_axis(shown: Shown) -> Axis:
    return Axis("Weighted count") if shown.is_sampled else Axis("Count", whole=True)


def _counted(shown: Shown, count: float) -> str:
    return f"{count_axis(shown).label}: {words.number(count, 6)}"


def histogram(shown: Shown, name: str, colour: str | None = None, width: float | None = None) -> PlotSpec:
    column, colours = shown.data[name], shown.levels(colour)
    edges = bin_edges(column, shown.whole.weighted(name), width)
    present, counts, marks = _tallied(bins_of(shown.values(name), edges) * len(colours) + colours.codes, shown.weights)
    bins, groups = np.divmod(present, len(colours))
    bottom, ends = _stacked(bins, counts), [column.spoken(edge) for edge in edges]
    tips = tuple(
        tip(f"{ends[i]} to under {ends[i + 1]}", colours.names[group], _counted(shown, count))
        for i, group, count in zip(bins, groups, counts, strict=True)
    )
    members, own = Members(shown.rows, marks), groups if colour else None
    bars = Bars(edges[bins], edges[bins + 1], bottom, bottom + counts, members=members, groups=own, tips=tips)
    return shown.spec(shown.axis(name), count_axis(shown), [bars], colour, "The colours are stacked." if colour else "")


def count_bars(shown: Shown, name: str, colour: str | None = None, lying: bool = False) -> PlotSpec:
    """A bar for each level."""
    cells = Cells.of(shown, name, colour)
    present, counts, marks = _tallied(cells.codes, shown.weights)
    middle = cells.position(present)
    across, along = (middle - cells.width / 2, middle + cells.width / 2), (0 * counts, counts)
    edges, members = (*along, *across) if lying else (*across, *along), Members(shown.rows, marks)
    tips = tuple(tip(cells.name(code), _counted(shown, count)) for code, count in zip(present, counts, strict=True))
    bars = Bars(*edges, lying=lying, members=members, groups=cells.group(present), tips=tips)
    levels, count = cells.along.axis(inverted=lying), count_axis(shown)
    return shown.spec(*((count, levels) if lying else (levels, count)), [bars], colour)


def mean_bars(shown: Shown, name: str, by: str | None, colour: str | None = None) -> Bars:
    """From zero to each group's mean."""
    cells, sample = Cells.of(shown, by, colour), shown.weighted(name)
    present, counts, marks = _tallied(cells.codes, sample.weights)
    means, middle = np.array([sample.take(own).mean for _, own in parts(marks)]), cells.position(present)
    half = cells.width * (LEVEL_WIDTH if cells.side_by_side == 1 else 1) / 2
    tips = tuple(
        tip(cells.name(code), f"Mean: {shown.data[name].spoken(mean)}", _counted(shown, count))
        for code, mean, count in zip(present, means, counts, strict=True)
    )
    members = Members(shown.rows, marks)
    return Bars(middle - half, middle + half, 0 * means, means, members=members, groups=cells.group(present), tips=tips)


def mosaic(shown: Shown, across: str, up: str, weights: str | None = None) -> PlotSpec:
    """A column for each level of `across`, as wide as its share, split by `up`."""
    cells = Cells.of(shown, across, up)
    each = shown.weights
    if weights:
        each = shown.values(weights) * (1 if each is None else each)
    present, counts, marks = _tallied(cells.codes, each)
    columns, groups = np.divmod(present, len(cells.colours))
    totals = np.bincount(columns, counts, len(cells.along))
    gap = min(_MOSAIC_GAP, 0.2 / len(totals))
    widths = totals / (totals.sum() or 1) * (1 - gap * (len(totals) + 1))
    left = np.cumsum(widths + gap) - widths
    shares = counts / np.where(totals > 0, totals, 1)[columns]
    bottom = 100 * _stacked(columns, shares)
    tips = tuple(
        tip(cells.name(code), _counted(shown, count), f"{words.percent(share)} of {cells.along.names[column]}")
        for code, column, count, share in zip(present, columns, counts, shares, strict=True)
    )
    bars = Bars(
        left[columns],
        (left + widths)[columns],
        bottom,
        bottom + 100 * shares,
        texts=tuple(words.number(count, 3 if shown.is_sampled else 6) for count in counts),
        members=Members(shown.rows, marks),
        groups=groups,
        tips=tips,
    )
    x = replace(cells.along.axis(), places=tuple((left + widths / 2).tolist()), limits=(0, 1))
    caption = f"Areas are in proportion to the {'weighted ' * shown.is_sampled}counts."
    return shown.spec(x, Axis(f"{cells.colours.title} (%)", limits=(0, 100)), [bars], up, caption)
