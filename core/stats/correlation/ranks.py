"""Spearman's and Kendall's coefficients, pairwise. Each column is sorted once, and pairs are worked on in batches."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from core.arrays import Array, Bools, Floats, Ints
from core.stats.correlation.pearson import pairwise_moments
from core.task import Task

_CELLS_A_BATCH = 2**16
# Runs this short are quicker to compare all with all than to merge.
_RUN = 32


def _codes(columns: Sequence[Floats], task: Task) -> Ints:
    """Each value's place among its column's different values. A blank gets the number of rows, above any place."""
    codes = np.full((len(columns), len(columns[0])), len(columns[0]), np.int32)
    for i, column in enumerate(task.each(columns)):
        known = np.isfinite(column)
        codes[i, known] = np.unique(column[known], return_inverse=True)[1]
    return codes


def _batches(codes: Ints, wanted: Bools, task: Task) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """Some pairs' two positions, and their codes with a blank in either made a blank in both."""
    firsts, seconds = np.nonzero(np.triu(wanted, 1))
    blank, size = codes.shape[1], max(1, _CELLS_A_BATCH // codes.shape[1])
    for start in task.each(range(0, len(firsts), size)):
        i, j = firsts[start : start + size], seconds[start : start + size]
        x, y = codes[i], codes[j]
        gone = np.maximum(x, y) == blank
        x[gone] = y[gone] = blank
        yield i, j, x, y


def _centred_ranks(codes: Ints, blank: float, weights: Floats | None = None) -> Floats:
    """For each column, average ranks less their mean."""
    xt, length = codes.shape
    places = codes + (length + 1) * np.arange(xt)[:, None]
    counts = np.bincount(places.ravel(), None if weights is None else np.tile(weights, xt), xt * (length + 1))
    counts, total = counts.reshape(xt, -1), length if weights is None else weights.sum()
    ranks = np.cumsum(counts, axis=1) - (counts + (total - counts[:, -1:])) / 2
    ranks[:, -1] = blank
    return ranks.take(places)


def ranks_of(columns: Sequence[Floats], task: Task) -> Floats:
    """Centred on zero, and NaN where blank."""
    return _centred_ranks(_codes(columns, task), np.nan)


def spearman(columns: Sequence[Floats], n: Floats, task: Task, counts: Floats | None = None) -> Floats:
    """Columns × columns. `n` has the rows that each pair shares."""
    codes = _codes(columns, task.part(0, 0.5))
    r = pairwise_moments(
        [_centred_ranks(line[None], np.nan, counts)[0] for line in codes], task.part(0.5, 0.6), counts
    ).r
    # A pair whose blanks differ is ranked afresh on the rows that it shares.
    fewer = n < np.diag(n)
    for i, j, x, y in _batches(codes, fewer | fewer.T, task.part(0.6, 1)):
        a, b = (_centred_ranks(each, 0, counts) * (1 if counts is None else np.sqrt(counts)) for each in (x, y))
        with np.errstate(invalid="ignore"):
            r[i, j] = r[j, i] = np.clip(np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b)), -1, 1)
    return r


def kendall(columns: Sequence[Floats], n: Floats, task: Task, counts: Floats | None = None) -> tuple[Floats, Floats]:
    """Tau-b by Knight's method, and its p-value from the normal curve allowing for ties, as in R."""
    codes = _codes(columns, task.part(0, 0.2))
    tau, p = np.diag(np.ones(len(codes))), np.full(n.shape, np.nan)
    for i, j, x, y in _batches(codes, np.ones(n.shape, bool), task.part(0.2, 1)):
        m = n[i, j]
        keys = x.astype(np.int64) << 32 | y
        if counts is None:
            keys.sort(axis=1)
            discordant, y = _inversions(keys.astype(np.int32), task)
            (x2, x3), (y2, y3), (both, _) = (_tied(each, m) for each in (keys >> 32, y, keys))
        else:
            discordant, x2, x3, y2, y3, both, _ = np.array([_counted(each, counts, task) for each in keys]).T
        pairs = m * (m - 1) / 2
        score = pairs - x2 - y2 + both - 2 * discordant
        with np.errstate(divide="ignore", invalid="ignore"):
            triples = pairs * (m - 2) / 3
            variance = 2 / 3 * (triples - x3) * (triples - y3) / triples + (pairs - x2) * (pairs - y2) / pairs
            tau[i, j] = tau[j, i] = np.clip(score / np.sqrt((pairs - x2) * (pairs - y2)), -1, 1)
            p[i, j] = p[j, i] = 2 * special.ndtr(-np.abs(score) / np.sqrt(variance))
    return tau, p


def _counted(keys: Ints, counts: Floats, task: Task) -> list[float]:
    """For rows that stand for several: the discordant pairs, and then as `_tied` for x, for y and for both."""
    known = keys >> 32 < len(keys)
    keys, places = np.unique(keys[known], return_inverse=True)
    counts, y, found = np.bincount(places, counts[known]).astype(float), keys & 0xFFFFFFFF, [0.0]
    # Two values are out of order at the highest bit in which they differ.
    for bit in range(int(y.max(initial=0)).bit_length()):
        task.check()
        order = np.argsort(y >> bit + 1, kind="stable")
        prefix, high = y[order] >> bit + 1, counts[order] * (y[order] >> bit & 1)
        before = np.cumsum(high) - high
        found[0] += float((counts[order] - high) @ (before - before[np.searchsorted(prefix, prefix)]))
    for sizes in (np.bincount(keys >> 32, counts), np.bincount(y, counts), counts):
        found += [float(sizes @ (sizes - 1)) / 2, float(sizes @ ((sizes - 1) * (sizes - 2))) / 6]
    return found


def _tied(ordered: Ints, known: Floats) -> tuple[Array, Array]:
    """How many pairs, and how many triples, are tied among the first `known` values of each sorted column."""
    xt, places = np.nonzero(ordered[:, 1:] == ordered[:, :-1])
    real = places + 1 < known[xt]
    xt, flat = xt[real], (xt * ordered.shape[1] + places)[real]
    starts = np.flatnonzero(np.diff(flat, prepend=-2) > 1)
    sizes = np.diff(starts, append=len(flat)) + 1.0
    pairs = sizes * (sizes - 1) / 2
    return np.bincount(xt[starts], pairs, len(known)), np.bincount(xt[starts], pairs * (sizes - 2) / 3, len(known))


def _inversions(values: Ints, task: Task) -> tuple[Ints, Ints]:
    """For each column, how many pairs are out of order, counted during a merge sort; and the sorted columns."""
    xt, length = values.shape
    merges = (max(length - 1, 0) // _RUN).bit_length()
    width = -(-length // 2**merges)
    work = np.full((xt, width * 2**merges), length, np.int32)
    work[:, :length] = values
    runs = np.ascontiguousarray(work.reshape(-1, width).T)
    within = np.zeros(runs.shape, np.uint8)
    for gap in range(1, width):
        within[gap:] += runs[:-gap] > runs[gap:]
    count = within.sum(axis=0, dtype=np.int64).reshape(xt, -1).sum(axis=1)
    # The lowest bit marks the right half of each merge. Each place that one of those moves forward is an inversion.
    work <<= 1
    for _ in range(merges):
        task.check()
        merging = work.reshape(-1, 2 * width)
        merging[:, width:] |= 1
        merging.sort(axis=1)
        right = (work & 1).reshape(xt, -1, 2 * width)
        places = right.sum(axis=1, dtype=np.int32) @ np.arange(2 * width)
        count += right.shape[1] * (width * (3 * width - 1) // 2) - places
        work &= ~1
        width *= 2
    return count, np.sort(values, axis=1) if not merges else work[:, :length] >> 1
