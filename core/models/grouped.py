"""What linear and generalized mixed models say alike of their groups."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.design.design import Frame
from core.design.groups import Groups
from core.errors import UserError
from core.models.base import Likelihood, RandomEffects, Regression
from core.models.groupings import RandomFactor
from core.stats.estimates import Estimates
from core.stats.mixed.dfbeta import GroupInfluence
from core.stats.mixed.products import MOST_CROSSED
from core.stats.resampling import EffectInfluence
from core.task import Task


@dataclass(frozen=True, eq=False)
class GroupedFit(Regression):
    """
    Predictions are for the average group, except those of `predict_rows`. Effects are on the scale of the linear
    predictor, and each list has an entry for each grouping's standardised columns.
    """

    random: tuple[RandomFactor, ...]

    @property
    @abstractmethod
    def relative_factors(self) -> Sequence[Floats]:
        """Λ, in units of `sigma`."""

    @property
    @abstractmethod
    def sigma(self) -> float:
        """The unit of Λ: the residual SD, if there is one."""

    @property
    @abstractmethod
    def effects(self) -> Sequence[Floats]:
        """The predicted [effect, group]."""

    @property
    @abstractmethod
    def conditional_covariances(self) -> Sequence[Floats]:
        """[effect, effect, group]."""

    @property
    @abstractmethod
    def likelihood(self) -> Likelihood: ...

    @property
    @abstractmethod
    def settled(self) -> bool:
        """Whether the search reached the best fit."""

    @abstractmethod
    def group_influence(self, contrast: Floats) -> GroupInfluence: ...

    def effect_influence(self, equation: int, contrast: Floats) -> EffectInfluence:
        return self.group_influence(contrast)

    @property
    def random_effects(self) -> RandomEffects:
        return self

    def covariance(self, place: int) -> Floats:
        """Of a grouping's effects."""
        root = self.sigma * self.random[place].standardising.T @ self.relative_factors[place]
        return root @ root.T

    def added_variance(self, place: int, zt: Floats) -> Floats:
        """What a grouping adds to the variance of each row with these standardised columns."""
        return self.sigma**2 * np.sum((self.relative_factors[place].T @ zt) ** 2, axis=0)

    @cached_property
    def group_variances(self) -> Floats:
        """What each grouping adds to the variance of a row, on average."""
        added = (self.added_variance(place, each.grouping.zt) for place, each in enumerate(self.random))
        return np.array([np.average(each, weights=self.design.frequencies) for each in added])

    def blups(self, place: int) -> Estimates:
        """[effect, group]: how far each group is from the average one."""
        back = self.random[place].standardising.T
        variances = np.einsum("ij,jkg,ik->ig", back, self.conditional_covariances[place], back)
        return Estimates(back @ self.effects[place], np.sqrt(np.maximum(variances, 0)), np.inf)

    def linear(self, frame: Frame, length: int, task: Task) -> Floats:
        """The linear predictor, in the average group and for an exposure of one."""
        own = self.coefficients
        return self.design.combined(own.values[None], own.shift, frame, length, task)[0]

    @cached_property
    def overall_linear(self) -> Floats:
        """That of the rows used."""
        return self.linear(self.design.frame(self.design.rows), len(self.design.rows), Task())

    @cached_property
    def fitted_values(self) -> Floats:
        return self.response(self.overall_linear + self.own_shifts())

    def for_other_rows(self, rows: Ints, task: Task) -> Floats:
        """Fitted values, with the effects of whichever of the rows' groups the fit knows."""
        zt = [each.zt(each.design.frame(rows), len(rows)) for each in self.random]
        shifts = self._shifts([each.codes_of(rows) for each in self.random], zt)
        return self.response(self.linear(self.design.frame(rows), len(rows), task) + shifts)

    def predict_rows(self, rows: Ints, task: Task) -> Floats:
        sizes = self.design.data[self.exposure].values[rows] if self.exposure else 1
        return self.for_other_rows(rows, task)[None] * sizes

    def _shifts(self, codes: Sequence[Ints], zt: Sequence[Floats]) -> Floats:
        """A code of −1 is a group that the fit lacks."""
        each = zip(self.effects, codes, zt, strict=True)
        return sum(np.where(own < 0, 0, np.einsum("in,in->n", b[:, own], z)) for b, own, z in each)  # type: ignore[return-value]

    def own_shifts(self) -> Floats:
        """What their groups add to the linear predictors of the rows used."""
        return self._shifts([each.groups.codes for each in self.random], [each.grouping.zt for each in self.random])

    def group_shifts(self, columns: Mapping[str, Column], frame: Frame, length: int) -> tuple[Floats, Bools]:
        codes = np.full((len(self.random), length), -1)
        for line, random in zip(codes, self.random, strict=True):
            own = [columns[name] for name in dict.fromkeys(random.term.group)]
            filled = np.flatnonzero(~np.any([column.blank for column in own], axis=0))
            groups = Groups.of(own, filled, length, "")
            known = {levels: code for code, levels in enumerate(random.groups.levels)}
            line[filled] = np.array([known.get(levels, -1) for levels in groups.levels], int)[groups.codes]
        return self._shifts(list(codes), [each.zt(frame, length) for each in self.random]), np.any(codes < 0, axis=0)


def refuse_crossing(crossed: Sequence[RandomFactor], most: int = MOST_CROSSED) -> None:
    if (size := sum(each.grouping.size for each in crossed)) > most:
        raise UserError(
            f"Crossing {words.quoted_listing(each.term.label for each in crossed)} with the largest grouping "
            f"needs {words.whole(size)} effects, and the limit is {words.whole(most)}. Remove a slope or a "
            "grouping, or use a sample."
        )
