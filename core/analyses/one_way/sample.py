"""The outcome, split into its groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core import words
from core.analyses.one_way.options import OneWayOptions
from core.arrays import Floats, Ints
from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.design.design import refuse_constant, refuse_extreme
from core.design.rows import Rows, complete_rows
from core.design.variable import Variable
from core.errors import UserError
from core.plots.shown import parts
from core.stats.significance.one_way import GroupMoments, GroupRanks, Test
from core.stats.weighted import Weighted


@dataclass(frozen=True, eq=False)
class Sample:
    data: Dataset
    rows: Ints
    outcome: Variable
    group: Variable

    @classmethod
    def of(cls, data: Dataset, rows: Ints, outcome: str, group: str) -> "Sample":
        sample = cls(data, rows, Variable.of(data[outcome], rows), Variable.of(data[group], rows))
        refuse_constant(sample.group, "so there are no groups to compare. Choose another column")
        refuse_constant(sample.outcome, "so there is nothing to compare. Choose another outcome")
        refuse_extreme(sample.outcome)
        if not sample.moments.squares.any():
            raise UserError(
                f"{words.quoted(outcome)} never varies within a level of {words.quoted(group)}, so there is no "
                "scatter to judge the differences by. Each group needs several different rows."
            )
        return sample

    @cached_property
    def weights(self) -> Floats | None:
        return None if self.data.frequencies is None else self.data.frequencies[self.rows]

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(self.group.column.levels[code] for code in self.group.codes)

    @cached_property
    def codes(self) -> Ints:
        return (np.cumsum(self.group.counts > 0) - 1)[self.group.values]

    @cached_property
    def moments(self) -> GroupMoments:
        return GroupMoments.of(self.outcome.values, self.codes, self.weights)

    @cached_property
    def ranks(self) -> GroupRanks:
        return GroupRanks.of(self.outcome.values, self.codes, self.weights)

    @cached_property
    def medians(self) -> Floats:
        whole = Weighted(self.outcome.values, self.weights)
        return np.array([whole.take(own).quantiles([0.5])[0] for _, own in parts(self.codes)])

    @cached_property
    def levene(self) -> Test:
        return GroupMoments.of(
            np.abs(self.outcome.values - self.medians[self.codes]), self.codes, self.weights
        ).fisher()

    @property
    def without_spread(self) -> list[str]:
        return [level for level, squares in zip(self.levels, self.moments.squares, strict=True) if not squares]


def sample_of(options: OneWayOptions, data: Dataset) -> tuple[Sample, Rows]:
    outcome, group = options.outcome, options.group
    assert outcome is not None and group is not None
    if outcome == group:
        raise UserError(f"{words.quoted(outcome)} cannot be both the outcome and the groups. Take it out of one.")
    data = data.with_column(converted(data[group], Kind.CATEGORY))
    rows = complete_rows(data, [outcome, group])
    return Sample.of(data, rows.used, outcome, group), rows
