"""The ratings of the rows that have them all."""

from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from core import words
from core.analyses.agreement.options import AgreementOptions
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.groups import Groups
from core.design.rows import Rows, complete_rows
from core.errors import UserError
from core.stats.linear.blocks import repeated

MOST_RATERS, MOST_CATEGORIES, _MOST_CELLS = 200, 50, 50_000_000


@dataclass(frozen=True, eq=False)
class Ratings:
    options: AgreementOptions
    data: Dataset
    columns: list[Column]
    rows: Rows
    counts: Floats

    @classmethod
    def of(cls, options: AgreementOptions, data: Dataset) -> "Ratings":
        columns = [data[name] for name in dict.fromkeys(options.columns)]
        if len(columns) > MOST_RATERS or len(columns) * len(data) > _MOST_CELLS:
            raise UserError(f"There can be up to {MOST_RATERS} raters, and 50 million ratings. Remove some columns.")
        if not options.codes and len({each.kind for each in columns}) > 1:
            one, other = (
                next(each.name for each in columns if each.kind is kind) for kind in (Kind.NUMBER, Kind.CATEGORY)
            )
            raise UserError(
                f"{words.quoted(one)} holds numbers and {words.quoted(other)} categories. Change one's kind from its "
                "heading in the table, or tick “The numbers are codes”."
            )
        rows = complete_rows(data, options.columns)
        if data.cases_in(rows.used) < 3:
            raise UserError(f"Fewer than three rows have all of {words.quoted_listing(options.columns)}. Add rows.")
        counts = repeated(np.ones(len(rows.used)), None if data.frequencies is None else data.frequencies[rows.used])
        return cls(options, data, columns, rows, counts)

    @property
    def are_numbers(self) -> bool:
        return self.columns[0].kind is Kind.NUMBER and not self.options.codes

    @property
    def who(self) -> str:
        return (
            words.listing([each.noun for each in self.columns])
            if len(self.columns) == 2
            else f"the {len(self.columns)} raters"
        )

    @cached_property
    def values(self) -> Floats:
        return np.column_stack([each.values[self.rows.used] for each in self.columns])

    @cached_property
    def _found(self) -> list[Groups]:
        way_out = "Merge some, or treat the ratings as numbers."
        return [Groups.of([each], self.rows.used, MOST_CATEGORIES, way_out) for each in self.columns]

    @cached_property
    def _order(self) -> dict[str, float] | None:
        """The place of each category on a scale, if the columns agree on one. An unused level keeps its place."""
        if all(each.kind is Kind.NUMBER for each in self.columns):
            return {label: float(label) for each in self._found for label in each.labels}
        scales, sorter = [each.levels for each in self.columns if each.has_given_order], TopologicalSorter[str]()
        for before, after in (pair for levels in scales for pair in pairwise(levels)):
            sorter.add(after, before)
        try:
            order = list(sorter.static_order())
        except CycleError:
            return None
        is_settled = {*pairwise(order)} <= {pair for levels in scales for pair in pairwise(levels)}
        is_whole = {label for each in self._found for label in each.labels} <= {*order}
        return {label: float(place) for place, label in enumerate(order)} if is_settled and is_whole else None

    @cached_property
    def labels(self) -> list[str]:
        """Categories are matched by their names."""
        found = [label for each in sorted(self._found, key=lambda each: -len(each.labels)) for label in each.labels]
        labels, names = list(dict.fromkeys(found)), words.quoted_listing(self.options.columns)
        if len(labels) == len(found) or len(labels) > MOST_CATEGORIES:
            fault = "share no category" if len(labels) == len(found) else f"have over {MOST_CATEGORIES} categories"
            raise UserError(f"{names} {fault}. Recode them so that the same rating has the same name in each.")
        return sorted(labels, key=self._order.__getitem__) if self._order else labels

    @cached_property
    def codes(self) -> Ints:
        return np.column_stack([np.array([*map(self.labels.index, own.labels)])[own.codes] for own in self._found])

    @cached_property
    def credits(self) -> dict[str, Floats]:
        """By weighting, what each pair of categories counts for."""
        found: dict[str, Floats] = {"none": np.eye(len(self.labels))}
        if self._order and len(self.labels) > 2:
            places = np.array([self._order[label] for label in self.labels])
            gaps = np.abs(places[:, None] - places) / np.ptp(places)
            found |= {"linear": 1 - gaps, "quadratic": 1 - gaps**2}
        return found

    @property
    def weighting(self) -> str:
        asked = self.options.weighting
        if asked == "auto" or len(self.labels) < 3:
            return "linear" if "linear" in self.credits and any(each.ordered for each in self.columns) else "none"
        if asked not in self.credits:
            raise UserError(
                f"Credit for a near miss needs {words.quoted_listing(self.options.columns)} to be on one ordered "
                "scale. Order their levels from their headings in the table, or choose “None”."
            )
        return asked
