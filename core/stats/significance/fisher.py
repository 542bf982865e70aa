"""Fisher's exact test: how likely a table at most as probable as this one is, given its row and column totals."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.late import late
from core.task import Task

# The most part-filled tables that an exact answer beyond 2 × 2 may list.
MOST_STEPS = 3_000_000
DRAWS, MOST_CELLS_DRAWN = 10_000, 400
# Tables whose probabilities differ by less are equally probable, as in R.
_ALIKE = 1e-7


def _shifts(table: Floats, reach: float) -> tuple[Floats, Floats]:
    """What can be added to the diagonal of a 2 × 2 table, and the log of each result's relative probability."""
    (a, b), (c, d) = table
    shifts = np.arange(-min(a, d, round(reach)), min(b, c, round(reach)) + 1)
    before = shifts[:-1]
    steps = np.log((b - before) * (c - before) / ((a + before + 1) * (d + before + 1)))
    return shifts, np.concatenate([[0], np.cumsum(steps)])


def two_by_two_p(table: Floats) -> float:
    """Two-sided, as R has it."""
    spread = math.sqrt(table.sum(axis=0).min() * table.sum(axis=1).min() / table.sum())
    away = abs(table[0, 0] - table[0].sum() * table[:, 0].sum() / table.sum())
    if away > 40 * spread + 800:  # Less probable than a float can hold.
        return 0.0
    shifts, logs = _shifts(table, 2 * away + 10 * spread + 100)
    chances = np.exp(logs - logs.max())
    return float(chances[logs <= logs[shifts == 0] + _ALIKE].sum() / chances.sum())


def conditional_odds_ratio(table: Floats, confidence: float) -> tuple[float, float, float]:
    """The estimate and the exact interval that R's `fisher.test` gives."""
    shifts, logs = _shifts(table, 20 * math.sqrt(table.min()) + 100)
    guess = float(np.sum(np.log(table + 0.5) * [[1, -1], [-1, 1]]))

    def solve(weights: Floats, target: float) -> float:
        def excess(log_ratio: float) -> float:
            return float(np.sum(special.softmax(logs + shifts * log_ratio) * weights)) - target

        return math.exp(late("scipy.optimize").brentq(excess, guess - 40, guess + 40, xtol=1e-10))

    least, most, tail = shifts[0] == 0, shifts[-1] == 0, (1 - confidence) / 2
    return (
        0 if least else math.inf if most else solve(shifts, 0),
        0 if least else solve(1.0 * (shifts >= 0), tail),
        math.inf if most else solve(1.0 * (shifts <= 0), tail),
    )


class _TooLong(Exception):
    pass


@dataclass
class _Allowance:
    task: Task
    left: float = MOST_STEPS

    def fan_out(self, counts: Ints) -> tuple[Ints, Ints]:
        """Each position as many times as its count says, and which of its copies each is."""
        self.left -= float(counts.sum(dtype=float))
        if self.left < 0:
            raise _TooLong
        self.task.progress(1 - self.left / MOST_STEPS)
        owners = np.repeat(np.arange(len(counts)), counts)
        return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def exact_p(table: Floats, task: Task) -> float | None:
    """
    Mehta and Patel's network, a column at a time: a state is what the rows still lack, in sorted order, and a
    score is −Σ log(cell!), which is a table's log probability but for a constant. The scores of the first columns and
    of the last two are listed apart and then matched. None if that is past MOST_STEPS.
    """
    if table.shape == (2, 2):
        return two_by_two_p(table)
    counts = (table if len(table) <= table.shape[1] else table.T).astype(np.int64)
    states, totals = np.sort(counts.sum(axis=1))[None], np.sort(counts.sum(axis=0))
    at: Ints = np.zeros(1, np.int64)
    scores: Floats = np.zeros(1)
    log_ways, allowance = scores, _Allowance(task)
    try:
        for total in totals[:-2]:
            source, score, lacking = _fill(states, total, allowance)
            starts = np.searchsorted(source, np.arange(len(states) + 1))
            path, which = allowance.fan_out(np.diff(starts)[at])
            states, target = _distinct(np.sort(lacking, axis=1))
            taken = starts[at][path] + which
            at, scores, log_ways = _merged(target[taken], scores[path] + score[taken], log_ways[path])
        source, score, lacking = _fill(states, totals[-2], allowance)
    except _TooLong:
        return None
    score -= special.gammaln(lacking + 1).sum(axis=1)
    limit = _ALIKE - special.gammaln(counts + 1).sum()
    ends, path_ends = (np.searchsorted(owners, np.arange(len(states) + 1)) for owners in (source, at))
    rare, every = np.empty(len(at)), np.empty(len(at))
    for state in range(len(states)):
        task.check()
        last, own = np.sort(score[ends[state] : ends[state + 1]]), slice(path_ends[state], path_ends[state + 1])
        sums = np.concatenate([[-np.inf], np.logaddexp.accumulate(last)])
        rare[own], every[own] = sums[np.searchsorted(last, limit - scores[own], "right")], sums[-1]
    return min(math.exp(special.logsumexp(rare + scores + log_ways) - special.logsumexp(every + scores + log_ways)), 1)


def _fill(states: Ints, total: int, allowance: _Allowance) -> tuple[Ints, Floats, Ints]:
    """Every way to fill a column from each state: that state, the score, and what the rows then lack."""
    source, left = np.arange(len(states)), np.full(len(states), total)
    later = states.sum(axis=1)[:, None] - states.cumsum(axis=1)
    cells: list[Ints] = []
    for row in range(states.shape[1] - 1):
        least = np.maximum(left - later[source, row], 0)
        owners, extra = allowance.fan_out(np.minimum(left, states[source, row]) - least + 1)
        cells = [*(cell[owners] for cell in cells), least[owners] + extra]
        source, left = source[owners], left[owners] - cells[-1]
    column = np.column_stack([*cells, left])
    return source, -special.gammaln(column + 1).sum(axis=1), states[source] - column


def _distinct(xt: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` by rows with its inverse, but several times as fast."""
    order = np.lexsort(xt.T)
    ordered, place = xt[order], np.empty(len(xt), np.int64)
    new = np.concatenate([[True], np.any(ordered[1:] != ordered[:-1], axis=1)])
    place[order] = np.cumsum(new) - 1
    return ordered[new], place


def _merged(at: Ints, scores: Floats, log_ways: Floats) -> tuple[Ints, Floats, Floats]:
    """Paths that reach one state with one score become one, and all are put in order of state."""
    order = np.lexsort((scores, at))
    at, scores = at[order], scores[order]
    firsts = np.flatnonzero(np.concatenate([[True], (np.diff(at) > 0) | (np.diff(scores) > _ALIKE / 1000)]))
    return at[firsts], scores[firsts], np.logaddexp.reduceat(log_ways[order], firsts)


def simulated_p(table: Floats, seed: int, task: Task) -> float | None:
    """From DRAWS random tables with the same totals. None for a table too large to draw."""
    if table.size > MOST_CELLS_DRAWN or table.sum() >= 1e9:
        return None
    counts, random = table.astype(np.int64), np.random.default_rng(abs(seed))
    lacking, scores = np.repeat(counts.sum(axis=1)[:, None], DRAWS, axis=1), np.zeros(DRAWS)
    for total in task.each(counts.sum(axis=0)):
        left, later = np.full(DRAWS, total), lacking.sum(axis=0)
        for row in lacking:
            later -= row
            cell = random.hypergeometric(row, later, left)
            row -= cell
            left -= cell
            scores -= special.gammaln(cell + 1)
    return (1 + int(np.count_nonzero(scores <= _ALIKE - special.gammaln(counts + 1).sum()))) / (DRAWS + 1)
