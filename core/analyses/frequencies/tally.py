"""The counts of a column's values, or of the options ticked in several columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.groups import Groups
from core.inference.group_tests.tally import survey_table
from core.plots.weighing import weights_of
from core.results.plot import Members
from core.stats.significance.proportions import wilson

_TICKS = {"yes", "y", "true", "1", "checked", "selected", "ticked"}
_UNTICKED = {"no", "n", "false", "0", "unchecked", "not selected", "not ticked"}


@dataclass(frozen=True, eq=False)
class Tally:
    name: str
    labels: tuple[str, ...]
    groups: Groups
    # The rows that have each label.
    members: Members
    # A line for each label, and a column for each group: the count, what it is out of, and its share's limits.
    counts: Floats
    totals: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, data: Dataset, name: str, values: Groups, groups: Groups, confidence: float) -> "Tally":
        shape, weights = (len(groups.levels), len(values.levels)), weights_of(data)
        cells = groups.codes * shape[1] + values.codes if shape[0] > 1 else values.codes
        flat = np.bincount(cells, None if weights is None else weights[values.rows], shape[0] * shape[1])
        counts = flat.astype(float).reshape(shape)
        totals = np.broadcast_to(counts.sum(axis=1, keepdims=True), shape)
        survey = survey_table(data, values.rows, cells, *shape)
        low, high = survey.share_limits(confidence) if survey else wilson(counts, totals, confidence)
        return cls(name, values.labels, groups, Members(values.rows, values.codes), counts.T, totals.T, low.T, high.T)

    @classmethod
    def of_options(cls, data: Dataset, ticks: dict[str, str], groups: Groups, confidence: float) -> "Tally":
        """Each column's share of ticks among the groups' rows."""
        rows, tallies = groups.rows, []
        for name, tick in ticks.items():
            column = data[name]
            ticked = column.values[rows] == (column.levels.index(tick) if column.levels else 1)
            tallies.append(cls.of(data, "", Groups(rows, 1 - ticked, ((), ())), groups, confidence))
        own = [rows[each.members.marks == 0] for each in tallies]
        members = Members(np.concatenate(own), np.repeat(np.arange(len(own)), [len(each) for each in own]))
        numbers = np.array([[each.counts[0], each.totals[0], each.low[0], each.high[0]] for each in tallies])
        return cls("Option", option_names(list(ticks)), groups, members, *numbers.transpose(1, 0, 2))

    @property
    def shares(self) -> Floats:
        return self.counts / self.totals

    @property
    def commonest(self) -> Ints:
        return np.argsort(-self.counts.sum(axis=1), kind="stable")

    def in_order(self, order: Ints) -> "Tally":
        """With only these labels."""
        places = np.full(len(self.labels), -1)
        places[order] = np.arange(len(order))
        marks = places[self.members.marks]
        numbers = {key: getattr(self, key)[order] for key in ("counts", "totals", "low", "high")}
        members = Members(self.members.rows[marks >= 0], marks[marks >= 0])
        return replace(self, labels=tuple(self.labels[i] for i in order), members=members, **numbers)


def ticks_in(columns: Sequence[Column]) -> dict[str, str]:
    """The value that marks a tick in each, if there are several and all are options of a question."""
    found = {}
    for column in columns:
        if column.kind is Kind.NUMBER and np.isin(column.values[~column.blank], (0, 1)).all():
            found[column.name] = "1"
        elif len(ticks := [level for level in column.levels if level.casefold() not in _UNTICKED]) == 1 and (
            ticks[0].casefold() in _TICKS or len(column.levels) == 1
        ):
            found[column.name] = ticks[0]
    return found if len(found) == len(columns) > 1 else {}


def option_names(names: list[str]) -> tuple[str, ...]:
    """Without the question, where each is "question: option"."""
    parts = [name.partition(": ") for name in names]
    shared = len({question for question, *_ in parts}) == 1 and all(option for *_, option in parts)
    return tuple(option for *_, option in parts) if shared else tuple(names)
