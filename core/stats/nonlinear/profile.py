"""Profile-likelihood intervals (Bates and Watts 1988, chapter 6): how far a parameter goes before the fit worsens."""

import numpy as np

from core.arrays import Bools, Floats
from core.stats.nonlinear.marquardt import Problems, inverse_of, minimised
from core.task import Task

# An interval that reaches this far has no end: in log units, and in half-widths of the symmetric interval.
_FAR_LOG, _FAR = 12, 300
_CLOSE = 2e-4
# A refit that is worse by this many times the rise sought may be stuck.
_SUSPECT = 1.5


def ends(problems: Problems, theta: Floats, way: Floats, rise: Floats, task: Task) -> Floats:
    """
    For each problem, how far `theta` can go along `way` before the least sum of squares grows by `rise`. `way` is 1 or
    −1 at one parameter, in one curve or in all that share it. Newton steps straight to the end (Venzon and Moolgavkar
    1988) serve where they settle, and the rest are walked out.
    """
    least, gradient, products = problems.normal_equations(theta)
    unit = way / np.abs(way).sum((0, 1))
    distance, guess = np.full(len(rise), np.nan), np.zeros(len(rise))
    active, some, now, squares, along = np.arange(len(rise)), problems, theta, least, unit
    for turn in range(14):
        task.check()
        inverse = inverse_of(some, products, some.free)
        down, out = inverse.times(gradient), inverse.times(along)
        variance, room = _dot(out, along), (least + rise)[active] - squares + _dot(down, gradient)
        step = down + out * np.sqrt(room.clip(0) / variance)
        step /= np.abs(step[problems.logs]).max((0, 1), initial=1)
        now = now + step
        gone = _dot(now - np.take(theta, active, -1), along)
        if not turn:
            guess = np.sqrt(rise * variance)
        inside = (some.clipped(now) == now).all((0, 1))
        moved = np.einsum("igb,ijgb,jgb->b", step, products, step) / rise[active]
        done = inside & (moved < _CLOSE) & (np.abs(_dot(step, along)) < 10 * _CLOSE * gone) & (gone < 5 * guess[active])
        distance[active[done]] = gone[done]
        if not len(kept := np.flatnonzero(inside & ~done)):
            break
        if len(kept) < len(active):
            active, some, now, along = active[kept], some.take(kept), np.take(now, kept, -1), np.take(along, kept, -1)
        squares, gradient, products = some.normal_equations(now)
    if len(rest := np.flatnonzero(np.isnan(distance))):
        held = way[..., rest] != 0
        distance[rest] = walked(
            problems.take(rest), theta[..., rest], way[..., rest], held, rise[rest], guess[rest], task
        )
    return distance


def _dot(one: Floats, other: Floats) -> Floats:
    return np.einsum("igb,igb->b", one, other)


def walked(
    problems: Problems, theta: Floats, way: Floats, held: Bools, rise: Floats, guess: Floats, task: Task
) -> Floats:
    """As `ends`, by refitting at each step outward and then by false position. Infinite where there is no end."""
    least, count = problems.normal_equations(theta)[0], len(rise)
    is_log = (way[problems.logs] != 0).any((0, 1))
    bounds = np.where(way > 0, problems.high[:, None, None] - theta, theta - problems.low[:, None, None])
    bound = np.where(held, bounds, np.inf).min((0, 1))
    far = np.where(is_log, _FAR_LOG, _FAR * guess)
    # Distances on either side of the end, and the root of the share of the rise at each.
    near, near_root, past, past_root = np.zeros(count), np.zeros(count), np.full(count, np.inf), np.ones(count)
    tried, inner, active = np.where(is_log, np.fmin(guess / 2, 0.5), guess / 2), theta.copy(), np.arange(count)
    # How the other parameters have followed so far, which gives each refit a near start.
    drift = way.astype(float)
    for turn in range(40):
        tried[active] = at = np.minimum(tried, bound)[active]
        start = inner[..., active] + drift[..., active] * (at - near[active])
        fitted, squares = minimised(problems.take(active), start, task, 25, held[..., active], 3e-6)
        # A steep curve that starts on the wrong side of a dose cannot cross it. One as gentle as the fit's can.
        if len(again := np.flatnonzero(~(squares - least[active] < _SUSPECT * rise[active]))):
            own = active[again]
            start = theta[..., own] + way[..., own] * at[again]
            second, lower = minimised(problems.take(own), start, task, 60, held[..., own], 3e-6)
            fitted[..., again] = np.where(lower < squares[again], second, fitted[..., again])
            squares[again] = np.minimum(lower, squares[again])
        root = np.sqrt(((squares - least[active]) / rise[active]).clip(0, 100))
        short, over = active[root < 1], active[~(root < 1)]
        moved = (fitted - inner[..., active]) / (at - near[active])
        drift[..., active] = np.where(held[..., active] | (root > 3) | ~np.isfinite(moved), way[..., active], moved)
        near[short], near_root[short], inner[..., short] = tried[short], root[root < 1], fitted[..., root < 1]
        past[over], past_root[over] = tried[over], root[~(root < 1)]
        endless = np.isinf(past) & (near > far)
        tried[endless] = np.inf
        # Where the curve turns into a step the profile jumps, and only halving closes in on that.
        jumps = np.isfinite(past) & (past_root - near_root > 0.5) & (past - near < near / 4)
        is_narrow = past - near < np.where(jumps, 50, 1) * _CLOSE * near
        found = (np.abs(root - 1) < _CLOSE) | (is_narrow | (near >= bound) | endless)[active]
        if not len(active := active[~found]):
            break
        share = ((1 - near_root) / (past_root - near_root)).clip(*(0.2, 0.8) if turn % 3 == 2 else (0, 1))
        outward = near * (1.05 / near_root).clip(1.2, 2.5)
        tried[active] = np.where(np.isinf(past), outward, near + np.where(jumps, 0.5, share) * (past - near))[active]
    return tried
