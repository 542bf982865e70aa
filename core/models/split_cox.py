"""A Cox model in which some terms have a hazard ratio for each period of follow-up, as after R's `survSplit`."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.linalg
from scipy import special

from core.arrays import Floats, Ints
from core.models.cox import CoxFit
from core.models.equation import Equation
from core.models.single_index import Basis
from core.options.terms import Term, Terms
from core.stats.linear.triangle import inverse_form
from core.stats.newton_raphson import maximise
from core.stats.survival.cox import SplitLikelihood
from core.stats.survival.risk_sets import RiskSets
from core.task import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class SplitFit(CoxFit):
    """It has an equation for each period. It gives estimates and tests, and leaves predicting to the unsplit fit."""

    objective: SplitLikelihood
    split: Terms

    @classmethod
    def of(cls, whole: CoxFit, cuts: Sequence[float], split: Terms, task: Task) -> "SplitFit":
        design, times, periods = whole.design, whole.times, []
        for after, until in pairwise([-np.inf, *cuts, np.inf]):
            events = times.events & (after < times.stop) & (times.stop <= until)
            sets = RiskSets.of(times.start, times.stop, events, times.strata, design.multiplicities)
            periods.append(replace(whole.objective, sets=sets))
        spanned = _stacked(whole.basis, design.columns_of(design.terms), split, len(periods))
        maps = np.array(np.split(scipy.linalg.qr(spanned, mode="economic")[0], len(periods)))
        own, null = whole.objective, np.zeros(spanned.shape[1])
        objective = SplitLikelihood(own.x, own.sets, own.sampled, periods=periods, maps=maps)
        found: dict[str, Any] = {
            "objective": objective,
            "null": null,
            "maximum": maximise(objective.derivatives, null, whole.unit, task),
        }
        return cls(**{each.name: getattr(whole, each.name) for each in fields(whole)} | found, split=split)

    @property
    def slope_count(self) -> int:
        return len(self.null)

    @property
    def period_sets(self) -> Sequence[RiskSets]:
        return [period.sets for period in self.objective.periods]

    @cached_property
    def equations(self) -> Sequence[Equation]:
        each = (self._coefficients(self.basis.to_coefficients @ to) for to in self.objective.maps)
        return [Equation(self.design, self.outcome, own, self.effect_scale) for own in each]

    def spanning(self, columns: Ints) -> Floats:
        maps = self.objective.maps
        return np.vstack([*maps]).T @ _stacked(self.basis, columns, self.split, len(maps))

    def _removed(self, terms: Sequence[Term]) -> Floats:
        """The directions in which a model without these terms cannot move."""
        kept = self.design.columns_of(term for term in self.design.terms if term not in terms)
        spanned = self.spanning(kept)
        return scipy.linalg.qr(spanned)[0][:, spanned.shape[1] :] if spanned.size else np.eye(len(self.null))

    def likelihood_ratios(self, tests: list[tuple[list[Term], list[Term]]], task: Task) -> tuple[Floats, Floats]:
        def without(terms: list[Term], task: Task) -> tuple[float, int]:
            if not (removed := self._removed(terms)).size:
                return self.maximum.log_likelihood, 0
            found = self.maximum.without(self.objective.derivatives, removed, self.null, self.unit, task)
            return found, removed.shape[1]

        gains, df = np.array(
            [
                np.subtract(without(beyond, part.part(0, 0.3)), without(tested + beyond, part.part(0.3, 1)))
                for part, (tested, beyond) in task.shares(tests)
            ]
        ).T
        return 2 * gains, -df.astype(int)

    def wald(self, terms: Sequence[Term]) -> tuple[float, int]:
        """χ² and its df, for leaving out these terms."""
        return self._wald(self._removed(terms).T)

    def p_of_difference(self, row: Floats) -> float:
        """Wald's test that this combination of the coefficients is the same in every period."""
        chi_square, df = self._wald(np.diff(row @ self.basis.to_coefficients @ self.objective.maps, axis=0))
        return float(special.fdtrc(df, min(self.df, 1e12), chi_square / df))

    def _wald(self, rows: Floats) -> tuple[float, int]:
        root, separation = (rows @ each for each in self.maximum.root_and_separation)
        root = root @ self._sandwich if self.design.sample else root
        if not len(rows):
            return 0, 0
        if np.linalg.norm(separation) > 1e-5 * np.linalg.norm(root) or np.linalg.matrix_rank(root) < len(rows):
            return np.nan, len(rows)
        return float(inverse_form(root @ root.T, rows @ self.maximum.values)), len(rows)


def _stacked(basis: Basis, columns: Ints, split: Terms, periods: int) -> Floats:
    """Every period's slopes on the basis, one under another × the coefficients that these columns have."""
    own = np.isin(columns, basis.design.columns_of(split))
    shared, apart = basis.spanning(columns[~own]), basis.spanning(columns[own])
    return np.hstack([np.tile(shared, (periods, 1)), np.kron(np.eye(periods), apart)])
