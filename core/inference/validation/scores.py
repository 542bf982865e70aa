"""How well a model that is already fitted predicts other rows whose outcomes are known."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats, Ints
from core.data.column import with_unit
from core.inference.validation.named_model import NamedModel
from core.stats.diagnostic import Roc, accuracy
from core.stats.performance import mean_loss
from core.stats.significance.proportions import clopper_pearson


@dataclass(frozen=True, eq=False)
class Scores:
    """Each measure is an estimate and its ends."""

    model: NamedModel
    # Targets × rows, with no blanks.
    observed: Floats
    predicted: Floats
    counts: Floats
    confidence: float = 0.95
    # A chance above this predicts the event.
    threshold: float = 0.5

    @property
    def is_yes_no(self) -> bool:
        return self.model.fit.predicts_chances and len(self.observed) == 1

    @cached_property
    def squares(self) -> Floats:
        return np.sum((self.observed - self.predicted) ** 2, axis=0)

    @cached_property
    def squared_error(self) -> Floats:
        """Of chances, it is the Brier score."""
        return mean_loss(self.squares, self.counts, self.confidence)

    @cached_property
    def absolute_error(self) -> Floats:
        return mean_loss(np.abs(self.observed - self.predicted)[0], self.counts, self.confidence)

    @cached_property
    def explained(self) -> Floats:
        """R², or the scaled Brier score: against these rows' own mean."""
        centred = self.observed - np.average(self.observed, 1, self.counts, keepdims=True)
        return 1 - mean_loss(self.squares, self.counts, self.confidence, np.sum(centred**2, axis=0))[[0, 2, 1]]

    def auc(self, place: int = 0) -> Floats:
        reach = np.array([-1, 1]) * special.ndtri((1 + self.confidence) / 2)
        # Rounded, so that rows alike in every column tie.
        roc = Roc.of(self.predicted[place].round(14), self.observed[place] == 1, self.counts)
        if not roc.positives[:, 0].all():
            return np.full(3, np.nan)
        return np.r_[roc.auc, np.clip(roc.auc + reach * (roc.se() or np.nan), 0, 1)]

    @cached_property
    def classes(self) -> tuple[Ints, Ints]:
        """Each row's observed category, and its predicted one."""
        if self.is_yes_no:
            return self.observed[0].astype(int), (self.predicted[0] > self.threshold).astype(int)
        return self.observed.argmax(axis=0), self.predicted.argmax(axis=0)

    @cached_property
    def confusion(self) -> Floats:
        (truth, calls), size = self.classes, max(len(self.observed), 2)
        return np.bincount(truth * size + calls, self.counts, size**2).reshape(size, size).astype(float)

    @cached_property
    def accuracy(self) -> Floats:
        right, size = np.array([np.trace(self.confusion)]), np.array([self.counts.sum()])
        return np.concatenate(clopper_pearson(right, size, self.confidence))

    @cached_property
    def rates(self) -> Floats:
        """Sensitivity, specificity and the two predictive values."""
        return accuracy(self.confusion, self.confidence, None)[:4]

    def told(self, measure: Floats, is_share: bool = False) -> str:
        """With its interval, if it has one."""
        value, low, high = (
            words.percent(each) if is_share else words.fixed(each, 2) for each in np.nan_to_num(measure)
        )
        return value + f" ({words.percent(self.confidence, 6)} CI {low} to {high})" * bool(np.isfinite(measure[1]))

    def in_words(self) -> tuple[str, ...]:
        """The first follows a subject, which is the model."""
        if not self.model.fit.predicts_chances:
            target, rmse = self.model.targets[0], np.sqrt(self.squared_error)
            miss, low, high = words.rounded_alike(*np.nan_to_num(rmse))
            ends = f"; {words.percent(self.confidence, 6)} CI {low} to {high}" * bool(np.isfinite(rmse[1]))
            return (
                f"typically misses {target.noun} by {with_unit(miss, target.noun_and_unit[1])} (RMSE{ends}).",
                f"R² is {self.told(self.explained)}.",
            )
        right = f"is right in {self.told(self.accuracy, is_share=True)}, against "
        right += (
            f"{words.percent(self.confusion.sum(axis=1).max() / self.counts.sum())} for always guessing the commonest."
        )
        if not self.is_yes_no:
            return (right,)
        return (
            f"has an AUC of {self.told(self.auc())}, where 0.5 is chance.",
            f"At a threshold of {words.percent(self.threshold, 6)}, sensitivity is {words.percent(self.rates[0, 0])} "
            f"and specificity {words.percent(self.rates[1, 0])}.",
            f"It {right}",
        )
