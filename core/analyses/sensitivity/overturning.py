"""The fewest rows that can be found whose removal changes the conclusion."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.analyses.sensitivity.effect import Effect, Reading
from core.arrays import Floats, Ints
from core.models.base import Model
from core.stats.resampling import Dfbeta
from core.stats.sampling import largest
from core.task import Task

# Rounds of the search: for a model that refits quickly, and for one that does not.
_MOST_ROUNDS, _MOST_SLOW_ROUNDS = 30, 4
# If all the rows allowed promise less than this share of the way, none is tried. With few rows, promises mean little.
_HOPELESS, _FEW_ROWS = 0.35, 100


def most_removed(rows: int) -> int:
    return max(rows // 10, min(rows // 3, 20))


@dataclass(frozen=True, eq=False)
class Search:
    """Takes away the rows that promise most, refits, and looks again. Only a refit counts as success."""

    effect: Effect
    # To move the interval's end across zero, either way; or the estimate itself.
    goal: Literal["significance", "sign"]

    @property
    def _side(self) -> float:
        return math.copysign(1, self.effect.fitted.value)

    @property
    def _towards_zero(self) -> int:
        return 1 if self.goal == "sign" or self.effect.fitted.direction else -1

    def _margin(self, reading: Reading) -> float:
        return (reading.high - reading.value) * (self.goal == "significance")

    def _gap(self, reading: Reading) -> float:
        """How far there is still to go; NaN if there is no estimate."""
        return self._towards_zero * (self._side * reading.value - self._margin(reading)) if reading.known else np.nan

    def _gains(self, reading: Reading, dfbeta: Dfbeta) -> Floats:
        return self._towards_zero * (self._side * dfbeta.change + self._margin(reading) * dfbeta.variance_change / 2)

    def fewest(self, dfbeta: Dfbeta, task: Task) -> tuple[Ints, Reading] | None:
        """The table's rows, and the estimate without them."""
        effect, fit, reading = self.effect, self.effect.fit, self.effect.fitted
        removed, spared = np.empty((2, 0), np.intp)
        most, quick = most_removed(len(fit.design.rows)), effect.refits_quickly
        rounds = _MOST_ROUNDS if quick else _MOST_SLOW_ROUNDS
        for turn in range(rounds):
            part, gains = task.part(1 - 0.7**turn, 1 - 0.7 ** (turn + 1)), self._gains(reading, dfbeta)
            gains[np.searchsorted(fit.design.rows, spared)] = 0
            best = largest(gains, most - len(removed))
            best = best[gains[best] > 0]
            promised, gap = np.cumsum(gains[best]), self._gap(reading)
            if not len(best) or (promised[-1] < _HOPELESS * gap and len(gains) > _FEW_ROWS):
                return None
            needed = int(np.searchsorted(promised, gap)) + 1
            share = 0.5 if quick else 0.85 if turn == 0 else 1.05**turn
            rows = fit.design.rows[best[: max(int(share * needed) + (not quick and turn > 0), 1)]]
            refit, found = self._without(removed, rows, part.part(0, 0.7))
            if self._gap(found) < 0:
                if quick:
                    return self._trimmed(removed, rows, found, part.part(0.7, 1))
                return np.append(removed, rows), found
            if refit is None or not found.known:
                spared = np.append(spared, rows[0])
            else:
                fit, reading, removed = refit, found, np.append(removed, rows)
                dfbeta = effect.dfbeta(fit, part.part(0.7, 1))
        return None

    def _without(self, removed: Ints, more: Ints, task: Task) -> tuple[Model | None, Reading]:
        refit = self.effect.without_rows(np.append(removed, more), task)
        return refit, self.effect.reading_in(refit)

    def _trimmed(self, removed: Ints, rows: Ints, found: Reading, task: Task) -> tuple[Ints, Reading]:
        """By bisection, since the last step may have taken more than it needed."""
        too_few, enough = 0, len(rows)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            reading = self._without(removed, rows[:middle], task.part(1, 1))[1]
            if self._gap(reading) < 0:
                enough, found = middle, reading
            else:
                too_few = middle
        return np.append(removed, rows[:enough]), found
