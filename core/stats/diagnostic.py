"""A test's ROC curve, the area under it by DeLong, DeLong and Clarke-Pearson (1988), and its accuracy at a cut-off."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.stats.significance.proportions import clopper_pearson, relative_risk


@dataclass(frozen=True, eq=False)
class Roc:
    """A score at or above the cut-off is positive."""

    # The distinct scores, rising, and each row's place among them.
    cutoffs: Floats
    places: Ints
    events: Bools
    counts: Floats

    @classmethod
    def of(cls, scores: Floats, events: Bools, counts: Floats) -> "Roc":
        cutoffs, places = np.unique(scores, return_inverse=True)
        return cls(cutoffs, places, events, counts)

    @cached_property
    def positives(self) -> Floats:
        """Among non-events and among events, at each cut-off and then past the last."""
        size = len(self.cutoffs) + 1
        tally = np.bincount(self.events * size + self.places, self.counts, 2 * size).reshape(2, -1)
        return np.cumsum(tally[:, ::-1], axis=1, dtype=float)[:, ::-1]

    @cached_property
    def rates(self) -> Floats:
        return self.positives / self.positives[:, :1]

    @cached_property
    def placements(self) -> Floats:
        """For each row, the share of the other kind that it is rightly ordered with. Ties count half."""
        above = (self.rates[:, 1:] + self.rates[:, :-1]) / 2
        return np.where(self.events, 1 - above[0, self.places], above[1, self.places])

    @cached_property
    def auc(self) -> float:
        return float(self.placements @ (self.counts * self.events) / self.positives[1, 0])

    def se(self, less: "Roc | None" = None) -> float:
        """Of the area, or of its difference from another's on the same rows."""
        gaps = self.placements - self.auc - (less.placements - less.auc if less else 0)
        sizes = self.positives[:, 0]
        squares = np.bincount(self.events, self.counts * gaps**2)
        return float(np.sqrt(np.sum(squares / sizes / (sizes - 1)).round(28))) if sizes.min() > 1 else np.nan

    @cached_property
    def youden(self) -> tuple[float, float]:
        """The greatest sensitivity + specificity − 1, and the lowest cut-off that gives it."""
        index = self.rates[1, :-1] - self.rates[0, :-1]
        best = int(np.argmax(index > index.max() - 1e-13))
        return float(index[best]), float(self.cutoffs[best])

    def confusion(self, cutoff: float) -> Floats:
        """Lines for non-events and events; columns for negative and positive."""
        positive = self.positives[:, np.searchsorted(self.cutoffs, cutoff)]
        return np.column_stack([self.positives[:, 0] - positive, positive])


@np.errstate(all="ignore")
def accuracy(confusion: Floats, confidence: float, prevalence: float | None) -> Floats:
    """
    Sensitivity, specificity, the two predictive values and the two likelihood ratios, each with its ends. Shares have
    exact intervals, and ratios those of Simel and others (1991). At a given prevalence, predictive values follow from
    the ratios (Mercaldo, Lau and Zhou, 2007).
    """
    (tn, fp), (fn, tp) = confusion
    right, wrong = np.array([[tp, tn, tp, tn], [fn, fp, fp, fn]])
    shares = np.array(clopper_pearson(right, right + wrong, confidence)).T
    shares[right + wrong == 0] = np.nan
    ratios = np.array([relative_risk(each, confidence) for each in (confusion, confusion[:, ::-1])])
    if prevalence is not None:
        after = special.expit(special.logit(prevalence) + np.log(ratios))
        shares[2:] = after[0], 1 - after[1, [0, 2, 1]]
    return np.vstack([shares, ratios])
