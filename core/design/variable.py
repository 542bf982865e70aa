"""A column as a model sees it: only the rows used, and only the levels found in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.data.column import Column, Kind
from core.design.basis import Basis

CODINGS = {
    "treatment": "Against a reference level",
    "sum": "Against the average of the levels",
    "weighted": "Against the average of the rows",
}


@dataclass(frozen=True, eq=False)
class Variable:
    column: Column
    # In the rows used. Categories keep the column's own codes.
    values: Array
    reference: str | None = None
    # How many times each row counts.
    frequencies: Floats | None = None
    basis: Basis | None = None

    @classmethod
    def of(cls, column: Column, rows: Ints, reference: str | None = None) -> "Variable":
        return cls(column, column.values if _is_every_row(rows, len(column)) else column.values[rows], reference)

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_category(self) -> bool:
        return self.column.kind is Kind.CATEGORY

    @cached_property
    def counts(self) -> Ints:
        """By the column's codes."""
        return np.bincount(self.values, self.frequencies, len(self.column.levels))

    @cached_property
    def codes(self) -> Ints:
        """The levels present, in the column's order."""
        return np.flatnonzero(self.counts)

    @cached_property
    def model_codes(self) -> Ints:
        """The levels present, the reference first."""
        return np.array(sorted(self.codes, key=lambda code: self.column.levels[code] != self.reference))

    @cached_property
    def extent(self) -> tuple[float, float]:
        return float(self.values.min()), float(self.values.max())

    @cached_property
    def is_binary(self) -> bool:
        """Whether it is a number with just two values, and so nothing between them."""
        low, high = self.extent
        return not self.is_category and all(
            np.all((some == low) | (some == high)) for some in (self.values[:100], self.values)
        )

    @cached_property
    def typical(self) -> float:
        """The mean, or the code of the commonest level."""
        return (
            int(self.counts.argmax()) if self.is_category else float(np.average(self.values, weights=self.frequencies))
        )

    @cached_property
    def spread(self) -> float:
        return float(np.sqrt(np.average((self.values - self.typical) ** 2, weights=self.frequencies)))

    @property
    def spoken_typical(self) -> str:
        """With the digits that place it among the rows: the mean of 1961 and 1962 is not 1962."""
        value, text = self.typical, self.column.spoken(self.typical)
        if self.column.kind is not Kind.NUMBER or self.column.clock or not (value and self.spread):
            return text
        digits = int(np.floor(np.log10(abs(value))) - np.floor(np.log10(self.spread / 4))) + 1
        short, full = (words.number(value, each) for each in (4, min(max(digits, 4), 15)))
        if short not in text:  # A year has no mark for thousands.
            short, full = (each.replace(words.notation().thousands, "") for each in (short, full))
        return text.replace(short, full, 1)

    @property
    def sd(self) -> float:
        """The spread, as a sample's is reckoned."""
        cases = len(self.values) if self.frequencies is None else self.frequencies.sum()
        return self.spread * float(np.sqrt(cases / max(cases - 1, 1)))

    def _quantiles(self, shares: Sequence[float], every: int = 1) -> Floats:
        weights = None if self.frequencies is None else self.frequencies[::every]
        return np.quantile(self.values[::every], shares, method="inverted_cdf", weights=weights)

    @cached_property
    def usual_spread(self) -> float:
        """The spread, unless a few far values make it wider than the middle four fifths of the rows."""
        low, high = self._quantiles([0.1, 0.9], len(self.values) // 10_000 + 1)
        return min(self.spread, float(high - low)) or self.spread

    def landmarks(self, *shares: float) -> list[float]:
        """Distinct round values near these quantiles, for sentences and legends."""
        values = self._quantiles(shares)
        if len(set(values)) == 1 < len(shares):
            values = np.array(self.extent)
        decimals = 1 - int(np.floor(np.log10(self.usual_spread or 1)))
        if self.column.kind is Kind.DATE:
            decimals = max(decimals, 0)
        return list(dict.fromkeys(np.round(values, decimals).tolist()))

    def span(self, curved: bool = False) -> list[float]:
        """The values to tell an effect between: levels from the reference on, or a low and a high number."""
        if self.is_category:
            return self.model_codes.tolist()
        return list(self.extent) if self.is_binary else self.landmarks(0.1, *[0.5] * curved, 0.9)

    def coded(self, coding: str | None) -> tuple[Floats, list[str]]:
        """
        One line for each model column, to be indexed by the column's codes (NaN at levels that the model has not
        seen), and the level that each line is named after. No coding gives a line for every level.
        """
        lines, named = np.eye(len(self.codes)), self.model_codes
        if coding == "treatment":
            lines, named = lines[1:], named[1:]
        elif coding is not None:
            sizes = self.counts[named] if coding == "weighted" else np.ones(len(named))
            lines, named = lines[:-1] - np.outer(sizes[:-1] / sizes[-1], lines[-1]), named[:-1]
        table = np.full((len(lines), len(self.column.levels)), np.nan)
        table[:, self.model_codes] = lines
        return table, [self.column.levels[code] for code in named]


def _is_every_row(rows: Ints, count: int) -> bool:
    """Rows that are repeated, for the cases in a table of counts, may be as many by chance."""
    return len(rows) == count and bool(np.all(rows[1:] > rows[:-1]))
