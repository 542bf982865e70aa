"""Fuzzy k-means (Bezdek's fuzzy c-means), with starts side by side as in `kmeans`."""

import numpy as np

from core.arrays import Floats
from core.late import late
from core.stats.cluster.partitions import spans
from core.stats.cluster.starts import Split, WeightedPoints, means_from, nearest
from core.task import Task

_ROUNDS_A_START, _MOST_ROUNDS = 300, 5000
# How little the centres move, against the spread of the data, once a search has settled.
_ROUGH, _FINE, _FINE_ON_MANY_ROWS = 1e-4, 1e-10, 1e-7
# Clusters that blur into each other need thousands of rounds. This many rows in all are visited in that plain way.
_ROWS_BEFORE_SHORT_CUT = 10**7


def fuzzy_kmeans(
    x: Floats, clusters: int, fuzziness: float, starts: int, seed: int, task: Task, counts: Floats | None = None
) -> Split:
    """The best of `starts` fuzzy splits of the rows of `x`, with each row's memberships."""
    random = np.random.default_rng(abs(seed))
    counts = np.ones(len(x)) if counts is None else counts
    cloud = WeightedPoints.standing_for(x, counts, clusters, random)
    spread = np.sqrt(np.average(np.sum(cloud.xt**2, axis=0), weights=cloud.weights))

    def settled(parts: list[WeightedPoints], centres: Floats, tolerance: float, rounds: int) -> tuple[Floats, bool]:
        moving = np.arange(len(centres))
        for _ in range(rounds):
            task.check()
            old = centres[moving]
            totals = np.sum([p.totals(_memberships(p.gaps(old), fuzziness) ** fuzziness) for p in parts], axis=0)
            centres[moving] = means_from(totals, old)
            moving = moving[np.abs(centres[moving] - old).max(axis=(1, 2)) > tolerance * spread]
            if not len(moving):
                break
        return centres, not len(moving)

    def objective(part: WeightedPoints, centres: Floats) -> float:
        gaps = part.gaps(centres).clip(0)
        return float(np.sum(_memberships(gaps, fuzziness) ** fuzziness * gaps, axis=0) @ part.weights)

    def search(given: Floats) -> Floats:
        # A centre that starts on a row owns it outright, which with many columns is a trap.
        return settled([cloud], 0.9 * cloud.seeded(given, clusters, random), _ROUGH, _ROUNDS_A_START)[0]

    found = cloud.batched(search, np.empty((starts, 0, x.shape[1])), clusters, task.part(0, 0.6))
    objectives = np.array([objective(cloud, centres) for centres in found])
    parts = [WeightedPoints(x[span].T, counts[span]) for span in spans(len(x), clusters)]
    tolerance = _FINE if (exact := len(cloud) == counts.sum()) else _FINE_ON_MANY_ROWS
    rounds = _MOST_ROUNDS if exact else min(_MOST_ROUNDS, _ROWS_BEFORE_SHORT_CUT // len(x))
    best, converged = settled(parts, found[[objectives.argmin()]], tolerance, rounds)
    if not converged and rounds < _MOST_ROUNDS:
        best = _descended(parts, best[0], fuzziness, spread, task)[None]
        best, converged = settled(parts, best, tolerance, _MOST_ROUNDS)
    centres = best[0]
    memberships = np.hstack([_memberships(part.gaps(centres), fuzziness) for part in parts])
    total = sum(objective(part, centres) for part in parts)
    labels = nearest(-memberships).astype(np.intp)
    return Split(labels, centres, total, converged, cloud.rival_agreement(found, objectives), memberships)


def _descended(parts: list[WeightedPoints], start: Floats, fuzziness: float, spread: float, task: Task) -> Floats:
    """To the same minimum by quasi-Newton steps, each of which costs one round."""
    rows = sum(part.weights.sum() for part in parts)

    def objective(flat: Floats) -> tuple[float, Floats]:
        task.check()
        centres, value, totals = spread * flat.reshape(start.shape), 0.0, np.zeros((len(start), start.shape[1] + 1))
        for part in parts:
            scores = _memberships(gaps := part.gaps(centres), fuzziness) ** fuzziness
            value += np.vdot(scores * part.weights, gaps)
            totals += part.totals(scores)
        # So that a slope is about the move that a round would make.
        weight = spread * rows * len(start) ** -fuzziness
        return value / (2 * spread * weight), (totals[:, -1:] * centres - totals[:, :-1]).ravel() / weight

    limits = {"maxcor": 40, "maxfun": _MOST_ROUNDS, "ftol": 0, "gtol": _FINE_ON_MANY_ROWS / 2}
    found = late("scipy.optimize").minimize(
        objective, start.ravel() / spread, jac=True, method="L-BFGS-B", options=limits
    )
    return spread * found.x.reshape(start.shape)


def _memberships(gaps: Floats, fuzziness: float) -> Floats:
    closeness = gaps.clip(1e-300)
    np.divide(closeness.min(axis=-2, keepdims=True), closeness, out=closeness)
    closeness **= 1 / (fuzziness - 1)
    closeness /= closeness.sum(axis=-2, keepdims=True)
    return closeness
