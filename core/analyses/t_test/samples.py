"""The one or two samples that a t test compares."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.t_test.options import TTestOptions
from core.arrays import Floats, Ints
from core.data.column import Clock, Column, Kind
from core.data.dataset import Dataset
from core.design.design import refuse_extreme
from core.design.rows import Rows, complete_rows
from core.design.variable import Variable
from core.design.weights import sample_design
from core.errors import UserError
from core.inference.group_tests.layout import Stacked
from core.inference.group_tests.tally import levels_of
from core.plots.shown import Shown
from core.plots.weighing import weights_of
from core.stats.ranks import ROUNDING
from core.stats.significance.t_tests import SampleMoments
from core.stats.survey import SampleDesign
from core.stats.weighted import Weighted


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    rows: Ints
    weighted: Weighted

    @classmethod
    def of(cls, name: str, data: Dataset, rows: Ints, values: Floats) -> "Sample":
        weights = weights_of(data)
        return cls(
            name, rows, Weighted(values, None if weights is None else weights[rows], data.sampling_weights is not None)
        )

    @property
    def values(self) -> Floats:
        return self.weighted.values

    @cached_property
    def moments(self) -> SampleMoments:
        return SampleMoments.of(self.values, self.weighted.counts)

    @cached_property
    def ordered(self) -> Floats:
        """Unless there are weights to keep in step with."""
        return np.sort(self.values) if self.weighted.weights is None else self.values

    @cached_property
    def median(self) -> float:
        return float(replace(self.weighted, values=self.ordered).quantiles([0.5])[0])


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

    @cached_property
    def column(self) -> Column:
        """Of the tested values. Differences have a unit only if both measurements have it."""
        first, second = self.outcome, self.paired_with
        if second is None:
            return first
        unit = first.noun_and_unit[1] if first.noun_and_unit[1] == second.noun_and_unit[1] else ""
        clock: Clock | None = "duration" if first.clock and second.clock else None
        return Column(self.noun, Kind.NUMBER, first.values - second.values, unit=unit, clock=clock)

    @cached_property
    def design(self) -> SampleDesign | None:
        """Of every row used, since the groups compared are a subpopulation."""
        return sample_design(self.data, self.rows.used)

    def design_of(self, *samples: Sample) -> SampleDesign | None:
        rows = np.concatenate([each.rows for each in samples])
        return self.design and self.design.take(np.searchsorted(self.rows.used, rows))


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
        samples = Samples(data, rows, outcome, (Sample.of(outcome.noun, data, rows.used, outcome.values[rows.used]),))
        if data.cases_in(rows.used) < 2:
            raise UserError(f"A t test needs at least two rows with a value of {words.quoted(outcome.name)}.")
    if options.paired_with:
        other, (first,) = data[options.paired_with], samples.tested
        second = Sample.of(other.noun, data, rows.used, other.values[rows.used])
        differences = Sample.of("Difference", data, rows.used, first.values - second.values)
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
    if len(levels) > 2 and isinstance(data, Stacked):
        raise UserError("A t test compares two columns. Remove some, or use a one-way ANOVA from New Analysis.")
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
        if data.cases_in(own) < 2:
            raise UserError(f"Only one row has {name} equal to {words.quoted(level)}. Each group needs at least two.")
        tested.append(Sample.of(level, data, own, outcome.values[own]))
    return Samples(data, rows, outcome, tuple(tested), group)
