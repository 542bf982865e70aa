"""Coefficients with their uncertainty, and inference on any combination of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats
from core.late import late

_LEAST_SPARSE = 2**17


@dataclass(frozen=True, eq=False)
class Estimates:
    """NaN marks what the data cannot tell. Infinite `df` gives z in place of t."""

    value: Floats
    se: Floats
    df: float | Floats

    @property
    def statistic(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.se > 0, self.value / self.se, np.nan)

    @property
    def known_df(self) -> Floats:
        return np.where(np.isnan(self.value), np.nan, self.df)

    @property
    def p(self) -> Floats:
        return 2 * late("scipy.special").stdtr(self.df, -np.abs(self.statistic))

    def interval(self, confidence: float) -> tuple[Floats, Floats]:
        reach = late("scipy.special").stdtrit(self.df, (1 + confidence) / 2) * self.se
        return self.value - reach, self.value + reach


@dataclass(frozen=True, eq=False)
class Coefficients:
    """
    Held for columns less `shift`, where they are well conditioned; `combine` takes ordinary design rows.
    A redundant column's value is zero here.
    """

    values: Floats
    # Times its transpose, the covariance.
    root: Floats
    shift: Floats
    kept: Bools
    # For each redundant column, the combination of columns that is zero in every row of the data.
    dependencies: Floats
    df: float
    # Directions, on the scale of `root`, in which the estimates would grow without end.
    separation: Floats | None = field(default=None, kw_only=True)

    def shifted(self, rows: Floats) -> Floats:
        return rows - rows[:, :1] * self.shift

    def _multiplier(self, rows: Floats) -> Floats:
        """The rows `shifted`, only to multiply by. Comparisons among very many levels are nearly all zeros."""
        shifted = self.shifted(rows)
        is_sparse = shifted.size > _LEAST_SPARSE and np.count_nonzero(shifted) < shifted.size / 50
        return late("scipy.sparse").csr_array(shifted) if is_sparse else shifted

    def combine(self, rows: Floats, ignoring: Bools | None = None) -> Estimates:
        """
        The estimate of each row of weights on the coefficients, or NaN where the data cannot tell it.
        Redundant columns marked in `ignoring` are taken to be no part of the model.
        """
        shifted = self._multiplier(rows)
        ties = self.dependencies if ignoring is None else self.dependencies[:, ~ignoring[~self.kept]]
        sizes = np.abs(rows) @ np.abs(ties) + np.abs(rows[:, :1]) * (np.abs(self.shift) @ np.abs(ties))
        unknown = np.where(np.any(np.abs(shifted @ ties) > 1e-6 * sizes, axis=1), np.nan, 0)
        return self._estimates(lambda own: shifted @ own, unknown)

    @cached_property
    def each(self) -> Estimates:
        """One for each column, NaN for the redundant ones."""
        return self._estimates(
            lambda own: np.concatenate([own[:1] - self.shift @ own, own[1:]]), np.where(self.kept, 0, np.nan)
        )

    def _estimates(self, combined: Callable[[Floats], Floats], unknown: Floats) -> Estimates:
        se = np.linalg.norm(combined(self.root), axis=1)
        if self.separation is not None:
            unknown[np.linalg.norm(combined(self.separation), axis=1) > 1e-5 * se] = np.nan
        return Estimates(combined(self.values) + unknown, se + unknown, self.df)

    def correlations(self, rows: Floats) -> Floats:
        root = self._multiplier(rows) @ self.root
        with np.errstate(divide="ignore", invalid="ignore"):
            root = root / np.linalg.norm(root, axis=1, keepdims=True)
            return root @ root.T
