"""One effect within subgroups, from the model with its interaction added."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.ratios.blocks import Block, Found, wald_p
from core.arrays import Bools, Floats
from core.data.column import Column, Kind
from core.design.design import Design
from core.errors import UserError
from core.inference.checks.cases import refitted
from core.inference.effects.comparisons import Comparison, contrast_rows
from core.models.base import Model
from core.options.terms import Terms, distinct
from core.task import Task

_MOST_LEVELS, _MOST_CODES = 30, 6


@dataclass(frozen=True, eq=False)
class Subgroups:
    block: Block
    column: Column
    # For a number, the largest value of each group.
    cuts: Floats | None
    # The groups as a category, and the design that has it.
    name: str
    design: Design
    comparisons: list[Comparison]
    fit: Model | None

    @classmethod
    def of(cls, block: Block, line: int, column: Column, task: Task) -> "Subgroups":
        whole, effect, quoted = block.fit.design, block.variable.name, words.quoted(column.name)
        if column.name == effect:
            raise UserError(f"{quoted} is the effect in question, so it cannot make the subgroups too. Remove it.")
        if others := [name for name in block.at if name != column.name]:
            raise UserError(
                f"{words.quoted(effect)} already interacts with {words.quoted_listing(others)}, so it has no one "
                f"effect in each group of {quoted}. Remove that interaction from the model."
            )
        design = whole.on_rows(whole.rows[~column.blank[whole.rows]])
        values = np.unique(column.values[design.rows])
        if len(values) < 2 or (column.kind is Kind.CATEGORY and len(values) > _MOST_LEVELS):
            raise UserError(
                f"{quoted} has {words.count(len(values), 'value')} in the model's rows, and subgroups need 2 to "
                f"{_MOST_LEVELS}. Choose another column."
            )
        groups, cuts, terms = column, None, whole.terms
        if column.kind is not Kind.CATEGORY:
            cuts, levels = values, [column.spoken(value) for value in values[:_MOST_CODES]]
            if len(values) > _MOST_CODES:
                middle = np.quantile(column.values[design.rows], 0.5, method="inverted_cdf", weights=design.frequencies)
                middle = min(middle, values[-2])
                cuts = np.array([middle, values[-1]])
                levels = [f"{sign} {column.spoken(middle)}" for sign in "≤>"]
            codes = np.where(column.blank, -1, np.searchsorted(cuts[:-1], column.values)).astype(np.int32)
            name = words.unused_name(f"{column.name} group", whole.data.names)
            groups = Column(name, Kind.CATEGORY, codes, levels=tuple(levels))
            # Groups of single values say all that the number did. One that was split is still allowed for in full.
            gone = {column.name} if len(values) <= _MOST_CODES else {column.name, effect}
            terms = tuple(term for term in terms if not gone <= set(term))
        own = [(*term, groups.name) for term in terms if set(term) == {effect}]
        added: Terms = tuple(sorted(distinct((*terms, (groups.name,), *own)), key=lambda term: len(set(term))))
        design = replace(design, data=whole.data.with_column(groups), terms=added)
        move = block.comparisons[line]
        comparisons = [replace(move, at={groups.name: code}) for code in design.variables[groups.name].codes.tolist()]
        return cls(block, column, cuts, groups.name, design, comparisons, refitted(block.fit, design, task))

    @property
    def levels(self) -> list[str]:
        return [self.design.data[self.name].levels[int(each.at[self.name])] for each in self.comparisons]

    @property
    def members(self) -> list[Bools]:
        """Among the rows of the whole model."""
        codes = self.design.data[self.name].values[self.block.fit.design.rows]
        return [codes == each.at[self.name] for each in self.comparisons]

    @cached_property
    def found(self) -> Found:
        """Its test is that the effect is the same in every group that has an estimate."""
        found = Found.of(self.fit, self.block.variable, self.comparisons)
        if self.fit is None:
            return found
        rows = contrast_rows(self.design, self.block.variable, self.comparisons)[np.isfinite(found.each.value)]
        return replace(found, p=wald_p(self.fit, rows[1:] - rows[:1]))
