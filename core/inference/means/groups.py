"""The estimated average of each of several groups."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from core import words
from core.arrays import Ints
from core.inference.regression.tables import DEGREES, STANDARD_ERROR, Columns, interval_columns
from core.models.scale import Scale
from core.results.table import Heading, Table
from core.stats.estimates import Estimates


@dataclass(frozen=True)
class Factor:
    name: str
    noun: str
    levels: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Groups:
    """One for each combination of the factors' levels, the first factor varying fastest."""

    factors: tuple[Factor, ...]
    means: Estimates
    scale: Scale
    confidence: float
    # If so, groups are compared only within each level of the last factor.
    split: bool = False

    @cached_property
    def cells(self) -> list[tuple[str, ...]]:
        return [cell[::-1] for cell in product(*(factor.levels for factor in reversed(self.factors)))]

    @cached_property
    def keys(self) -> list[str]:
        return ["|".join(cell) for cell in self.cells]

    @property
    def families(self) -> list[Ints]:
        return np.split(np.arange(len(self.cells)), len(self.factors[-1].levels) if self.split else 1)

    @property
    def has_lone_pairs(self) -> bool:
        """Whether each family holds one comparison at most, which leaves nothing to adjust for."""
        return all(len(family) <= 2 for family in self.families)

    @property
    def compared(self) -> tuple[Factor, ...]:
        return self.factors[: len(self.factors) - self.split]

    @property
    def plural(self) -> str:
        return f"rates {self.scale.per}" if self.scale.per else "means"

    def label(self, group: int) -> str:
        """Its name within its family."""
        return ", ".join(self.cells[group][: len(self.compared)])

    def spoken(self, group: int, factors: int | None = None) -> str:
        """Its levels in the first `factors`, for a sentence, where a bare 4 would be read as an amount."""
        return ", ".join(
            level if any(map(str.isalpha, level)) else f"{factor.noun} {level}"
            for factor, level in zip(self.factors[:factors], self.cells[group], strict=False)
        )

    def setting(self, group: int) -> str:
        """Which family it is in, as words to follow a clause."""
        return f" when {self.factors[-1].noun} is {self.cells[group][-1]}" if self.split else ""

    def table(self, title: str, note: str, sizes: Columns, after: Columns) -> Table:
        scale, (low, high) = self.scale, self.means.interval(self.confidence)
        about = (
            f"The group's mean on the {scale.line} scale."
            if scale.line
            else f"The group's average {scale.modelled.noun}."
        )
        columns: Columns = [
            (
                Heading("estimate", f"On the {scale.line} scale" if scale.line else "Mean", about, "estimate"),
                self.means.value,
            ),
            *interval_columns(low, high, self.confidence),
            (STANDARD_ERROR, self.means.se),
            (DEGREES, self.means.known_df),
        ]
        if scale.line:
            middle, low, high = scale.with_interval(self.means.value, low, high)
            name = words.capitalised(scale.average)
            units = scale.per or "in the outcome's own units"
            about = f"The group's {scale.average} {scale.noun}, {units}."
            original = Heading("original", f"{name} {scale.per}".strip(), about)
            columns = [
                (original, middle),
                *interval_columns(low, high, self.confidence, "original_ci", style="number"),
                *columns,
            ]
            note += f" {name} is {units}, and SE is on the {scale.line} scale."
        if np.isnan(self.means.value).any():
            note += " There is no mean where the rows cannot tell it, as when a combination has none."
        rows = zip(self.keys, (", ".join(cell) for cell in self.cells), strict=True)
        heading = ", ".join(factor.noun for factor in self.factors)
        # A paper gives the count before the mean, and the spread after it.
        columns = [*sizes[:1], *columns[:-2], *sizes[1:], *columns[-2:], *after]
        return Table.of("means", title, heading, rows, columns, note=note.strip(), unfolded=True)
