"""How well predicted chances tell events from non-events."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats


@dataclass(frozen=True, eq=False)
class RocCurve:
    """The distinct predicted chances, rising, and running totals (from zero) of the events and non-events at them."""

    chances: Floats
    events: Floats
    others: Floats

    @classmethod
    def of(cls, scores: Floats, chances: Floats, events: Floats, others: Floats) -> "RocCurve":
        """`scores` order the rows as `chances` do, but stay apart where those round to 0 or 1."""
        order = np.argsort(scores)
        last = np.flatnonzero(np.append(np.diff(np.round(scores[order], 10)) > 0, True))
        return cls(chances[order[last]], *(np.append(0, np.cumsum(each[order])[last]) for each in (events, others)))

    @property
    def auc(self) -> float:
        """Ties count half."""
        beaten = (self.others[1:] + self.others[:-1]) / 2
        return float(np.diff(self.events) @ beaten / (self.events[-1] * self.others[-1]))

    def confusion(self, threshold: float) -> Floats:
        """Rows for events and non-events; columns for those at or above the threshold, and those under it."""
        cut = np.searchsorted(self.chances, threshold)
        return np.array([[each[-1] - each[cut], each[cut]] for each in (self.events, self.others)])

    def rates(self, most: int) -> tuple[Floats, Floats, Floats]:
        """
        At rising thresholds, enough for `most` even steps along the ROC curve:
        each, and the share of non-events and of events that reach it.
        """
        steps = np.linspace(0, 1, most // 2)
        # Both ends of each rise, so that with few rows the curve is exact.
        found = [np.searchsorted(each, steps * each[-1]) for each in (self.others, self.events)]
        last = len(self.chances)
        shown = np.unique(np.clip(np.concatenate([*found, *(each - 1 for each in found)]), 0, last))
        thresholds = np.where(shown < last, self.chances[np.minimum(shown, last - 1)], 1)
        return thresholds, 1 - self.others[shown] / self.others[-1], 1 - self.events[shown] / self.events[-1]

    def calibration(self, groups: int) -> tuple[Floats, Floats, Floats]:
        """For groups of about equal size: the mean predicted chance, the events, and the size."""
        totals = self.events + self.others
        edges = np.unique(np.searchsorted(totals, np.linspace(0, 1, groups + 1) * totals[-1]))
        sizes = np.diff(totals[edges])
        expected = np.diff(np.append(0, np.cumsum(np.diff(totals) * self.chances))[edges])
        return expected / sizes, np.diff(self.events[edges]), sizes
