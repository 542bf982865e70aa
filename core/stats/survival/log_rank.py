"""Whether groups share one curve: the log-rank test (Mantel, 1966), and Gray's (1988) where other events compete."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.linear.blocks import repeated
from core.stats.survival.curves import CENSORED, COMPETING, EVENT
from core.stats.survival.risk_sets import RiskSets
from core.task import Task


@dataclass(frozen=True, eq=False)
class GroupCounts:
    """Each array is risk sets × groups."""

    sets: RiskSets
    at_risk: Floats
    events: Floats
    competing: Floats

    @classmethod
    def of(cls, times: Floats, endings: Ints, groups: Ints, strata: Ints, counts: Floats | None) -> "GroupCounts":
        sets, width = RiskSets.of(None, times, endings != CENSORED, strata, counts), int(groups.max()) + 1
        weights, cells = repeated(np.ones(len(times)), counts), sets.event_sets * width + groups[sets.events]
        ended = (
            np.bincount(cells, (weights * (endings == kind))[sets.events], len(sets.times) * width).reshape(-1, width)
            for kind in (EVENT, COMPETING)
        )
        return cls(sets, sets.over_rows(np.eye(width)[groups], weights), *(each.astype(float) for each in ended))

    def expected(self) -> Floats:
        return self.events.sum(axis=1) / self.at_risk.sum(axis=1) @ self.at_risk

    def test(self, groups: list[int], task: Task) -> tuple[float, int, float]:
        """Among those groups: χ², its df and p."""
        n, d, others = (each[:, groups] for each in (self.at_risk, self.events, self.competing))
        if self.competing.any():
            score, covariance = np.zeros(len(groups)), np.zeros((len(groups),) * 2)
            for start, end in pairwise(np.unique(self.sets.bounds)):
                task.check()
                own = _gray(n[start:end], d[start:end], others[start:end])
                score, covariance = score + own[0], covariance + own[1]
        else:
            total, ended = np.maximum(n.sum(axis=1), 1), d.sum(axis=1)
            spread = ended * (total - ended) / np.maximum(total - 1, 1) / total
            score, covariance = d.sum(axis=0) - ended / total @ n, np.diag(spread @ n) - (n.T * (spread / total)) @ n
        sizes, directions = np.linalg.eigh(covariance)
        if not (known := sizes > 1e-10 * max(sizes.max(), 1)).any():
            return np.nan, 0, np.nan
        statistic = float(np.sum((score @ directions[:, known]) ** 2 / sizes[known]))
        return statistic, int(known.sum()), float(special.chdtrc(known.sum(), statistic))


def _over(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.inf)


def _gray(n: Floats, d: Floats, others: Floats) -> tuple[Floats, Floats]:
    """The scores and their covariance in one stratum, with equal weight on all times."""
    survival = np.cumprod(1 - _over(d + others, n), axis=0)
    before, ended = np.vstack([np.ones(n.shape[1]), survival[:-1]]), d.sum(axis=1)
    steps, h = before * _over(d, n), _over(n, before)
    eligible, total = h * (1 - np.cumsum(steps, axis=0) + steps), h.sum(axis=1)
    score = d.sum(axis=0) - _over(ended, eligible.sum(axis=1)) @ eligible
    rise = _over(ended, total)
    left, covariance = 1 - np.cumsum(rise), np.zeros((n.shape[1],) * 2)
    for k, own in enumerate(np.eye(n.shape[1])):
        direct = h[:, [k]] * (own - _over(h, total[:, None]))
        so_far = np.cumsum(direct * _over(rise, left + rise)[:, None], axis=0)
        later, ratio = so_far[-1] - so_far, _over(left, survival[:, k])[:, None]
        of_event = (1 - _over(ended - 1, total * before[:, k] - 1)) * _over(rise, h[:, k])
        of_others = (1 - _over(others[:, k] - 1, n[:, k] - 1)) * _over(others[:, k], h[:, k] ** 2)
        for moves, weights in ((direct + (1 - ratio) * later, of_event), (ratio * later, of_others)):
            covariance += (moves.T * weights) @ moves
    return score, covariance
