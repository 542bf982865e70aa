"""A grouping as the model sees it: its groups in the rows used, and the columns that each has slopes for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Array, Floats, Ints
from core.design.design import Design, Frame
from core.design.groups import Groups
from core.options.grouping_fields import RandomTerm
from core.stats.mixed.products import Grouping

MOST_GROUPS = 2_000_000


@dataclass(frozen=True, eq=False)
class RandomFactor:
    term: RandomTerm
    groups: Groups
    # Of the fixed part, for its rows and reference levels.
    fixed: Design

    @classmethod
    def of(cls, term: RandomTerm, fixed: Design) -> "RandomFactor":
        columns = [fixed.data[name] for name in dict.fromkeys(term.group)]
        return cls(term, Groups.of(columns, fixed.rows, MOST_GROUPS, "Use a sample of the groups."), fixed)

    def with_slopes(self, slopes: tuple[str, ...]) -> "RandomFactor":
        return RandomFactor(self.term.changed(slopes=slopes), self.groups, self.fixed)

    @property
    def count(self) -> int:
        return len(self.groups.levels)

    @cached_property
    def design(self) -> Design:
        """A column for each effect that a group has."""
        slopes = tuple((name,) for name in dict.fromkeys(self.term.slopes))
        return Design(self.fixed.data, self.fixed.rows, slopes, self.term.has_level, references=self.fixed.references)

    @cached_property
    def _standardised(self) -> tuple[Floats, Grouping]:
        zt = self.design.matrix.block(slice(None))
        # Uncorrelated effects stay so only while their zero stays where it is.
        centres = zt[1:].mean(axis=1) * (self.term.correlated and self.term.has_level)
        zt[1:] -= centres[:, None]
        spreads = np.sqrt(np.mean(zt**2, axis=1))
        zt /= spreads[:, None]
        standardising = np.diag(1 / spreads)
        standardising[1:, 0] = -centres / spreads[1:]
        return standardising, Grouping(self.groups.codes, self.count, zt, self.term.correlated)

    @property
    def standardising(self) -> Floats:
        """Takes the design's columns to the centred and scaled ones of `grouping`. Its transpose takes effects back."""
        return self._standardised[0]

    @property
    def grouping(self) -> Grouping:
        return self._standardised[1]

    def zt(self, frame: Frame, length: int) -> Floats:
        """Standardised columns for made-up rows. A column that the frame lacks is at its typical value."""
        return self.standardising @ self.design.model_matrix(self.design.typical_frame(length, frame), length)

    def codes_of(self, rows: Ints) -> Ints:
        """The groups of rows that were not fitted, or −1 where the fit has no such group."""
        both = RandomFactor.of(self.term, self.fixed.on_rows(np.concatenate([self.fixed.rows, rows]))).groups
        known = np.full(len(both.levels), -1)
        known[both.codes[: len(self.fixed.rows)]] = self.groups.codes
        return known[both.codes[len(self.fixed.rows) :]]

    def varies(self, values: Array) -> bool:
        """Whether they differ between the rows of any group."""
        one_each = np.empty(self.count)
        one_each[self.groups.codes] = values
        return not np.array_equal(one_each[self.groups.codes], values)

    def is_within(self, outer: "RandomFactor") -> bool:
        return self.count >= outer.count and self.grouping.within(outer.grouping) is not None
