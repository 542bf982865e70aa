"""The one or two samples that a t test compares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.t_test.options import TTestOptions
from core.arrays import Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.design import refuse_extreme
from core.design.rows import Rows, complete_rows
from core.design.variable import Variable
from core.errors import UserError
from core.inference.group_tests.tally import levels_of
from core.plots.shown import Shown
from core.stats.ranks import ROUNDING
from core.stats.significance.t_tests import SampleMoments


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    rows: Ints
    values: Floats

    @cached_property
    def moments(self) -> SampleMoments:
        return SampleMoments.of(self.values)

    @cached_property
    def ordered(self) -> Floats:
        return np.sort(self.values)

    @property
    def median(self) -> float:
        count = len(self.values)
        return float(self.ordered[(count - 1) // 2 : count // 2 + 1].mean())


@dataclass(frozen=True, eq=False)
class Samples:
    data: Dataset
    rows: Rows
    outcome: Column
    # Two groups, or one sample, which for pairs holds their differences.
    tested: tuple[Sample, ...]
    group: Column | None = None
    paired_with: Column | None = None
    # For pairs, the two measurements.
    measured: tuple[Sample, ...] = ()

    @property
    def noun(self) -> str:
        """What the tested values are."""
        return f"{self.outcome.noun} − {self.paired_with.noun}" if self.paired_with else self.outcome.noun

    @property
    def unit(self) -> str:
        """For pairs, only if both measurements have it."""
        unit = self.outcome.noun_and_unit[1]
        return unit if self.paired_with is None or self.paired_with.noun_and_unit[1] == unit else ""


def samples_of(options: TTestOptions, data: Dataset) -> Samples:
    assert options.outcome is not None
    if options.group and options.paired_with:
        raise UserError("A t test compares either two groups or two paired columns. Remove one of the two.")
    if options.outcome in (options.group, options.paired_with):
        raise UserError(f"{words.quoted(options.outcome)} cannot be compared with itself. Choose another column.")
    rows, outcome = complete_rows(data, options.columns_used()), data[options.outcome]
    for name in filter(None, (options.outcome, options.paired_with)):
        refuse_extreme(Variable.of(data[name], rows.used))
    if options.group:
        samples = _groups(options, data, rows, outcome, data[options.group])
    else:
        samples = Samples(data, rows, outcome, (Sample(outcome.noun, rows.used, outcome.values[rows.used]),))
        if len(rows.used) < 2:
            raise UserError(f"A t test needs at least two rows with a value of {words.quoted(outcome.name)}.")
    if options.paired_with:
        other, (first,) = data[options.paired_with], samples.tested
        second = Sample(other.noun, rows.used, other.values[rows.used])
        differences = Sample("Difference", rows.used, first.values - second.values)
        samples = replace(samples, tested=(differences,), paired_with=other, measured=(first, second))
    size = max(abs(each.moments.mean) + each.moments.sd for each in samples.measured or samples.tested)
    if max(each.moments.sd for each in samples.tested) <= ROUNDING / 10 * size:
        what = " minus ".join(words.quoted(column.name) for column in (outcome, samples.paired_with) if column)
        raise UserError(
            f"{what} is the same in every row{' of each group' if options.group else ''}, so there is no spread to "
            "judge a difference by. Choose another column."
        )
    return samples


def _groups(options: TTestOptions, data: Dataset, rows: Rows, outcome: Column, group: Column) -> Samples:
    levels, name = levels_of(Shown(data, rows.used), group.name), words.quoted(group.name)
    chosen = [level for level in (options.first, options.second) if level is not None]
    if len(levels) < 2:
        raise UserError(f"{name} is {words.quoted(levels.names[0])} in every row in use, but two groups are needed.")
    if len(levels) > 2 and len(chosen) < 2:
        raise UserError(
            f"{name} has {len(levels)} groups ({words.listing(levels.names)}), and a t test compares two. Choose two "
            "under “Compare” and “Against”, or compare them all with a one-way ANOVA from New Analysis."
        )
    if absent := [level for level in chosen if level not in levels.names]:
        raise UserError(f"No row in use has {name} equal to {words.quoted(absent[0])}. Choose another group.")
    if len(set(chosen)) < len(chosen):
        raise UserError("“Compare” and “Against” are the same group. Change one of them.")
    others = (level for level in levels.names if level not in chosen)
    tested = []
    for level in (next(others) if each is None else each for each in (options.first, options.second)):
        own = rows.used[np.flatnonzero(levels.codes == levels.names.index(level))]
        if len(own) < 2:
            raise UserError(f"Only one row has {name} equal to {words.quoted(level)}. Each group needs at least two.")
        tested.append(Sample(level, own, outcome.values[own]))
    return Samples(data, rows, outcome, tuple(tested), group)
