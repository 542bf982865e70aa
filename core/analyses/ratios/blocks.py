"""A model's columns as a paper lists them: each level against its reference, or one step of a number."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from core import words
from core.arrays import Array, Bools, Floats
from core.data.column import with_unit
from core.design.design import Design
from core.design.variable import Variable
from core.errors import UserError
from core.inference.checks.cases import refitted
from core.inference.effects.comparisons import Comparison, contrast_rows, moves_of, natural_step, settings_of
from core.inference.effects.sentences import one_step, setting
from core.models.base import Model
from core.options.terms import Terms
from core.stats.estimates import Estimates
from core.task import Task

MOST_LINES = 400


@dataclass(frozen=True, eq=False)
class Found:
    """Differences in a linear predictor, and the Wald test that all are zero."""

    each: Estimates
    p: float = np.nan

    @classmethod
    def of(cls, fit: Model | None, variable: Variable, comparisons: list[Comparison]) -> "Found":
        if fit is None or not fit.has_wald_intervals:
            return cls(Estimates(unknown := np.full(len(comparisons), np.nan), unknown, np.inf))
        rows = contrast_rows(fit.design, variable, comparisons)
        return cls(fit.equations[0].estimate(rows), wald_p(fit, rows))

    def ends(self, confidence: float) -> Floats:
        """Lines × the estimate and its interval."""
        return np.column_stack([self.each.value, *self.each.interval(confidence)])


def wald_p(fit: Model, rows: Floats) -> float:
    """Where each row has degrees of freedom of its own, as in a mixed model, the test has the fewest."""
    if not len(rows):
        return np.nan
    equation = fit.equations[0]
    return equation.joint_test(rows, float(np.min(equation.estimate(rows).df)))[2]


@dataclass(frozen=True, eq=False)
class Block:
    """One column's lines, at one setting of the columns that it interacts with."""

    fit: Model
    variable: Variable
    at: Mapping[str, float]

    @property
    def has_levels(self) -> bool:
        return self.variable.is_category or self.variable.is_binary

    @cached_property
    def is_straight(self) -> bool:
        """Whether one line, for a step or for a doubling, tells all."""
        return not self.has_levels and not self.fit.design.is_curved(self.variable.name)

    @cached_property
    def values(self) -> list[float]:
        """The reference first. That of a curve is its middle value."""
        variable = self.variable
        if self.is_straight:
            return [*moves_of(self.fit.design, variable)[0]]
        values = variable.span(curved=True)
        return values if self.has_levels or len(values) < 3 else [values[1], values[0], values[2]]

    def given(self, own: Array, level: int) -> Array:
        """Rows' values were all to have a level. A step or a doubling is from each row's `own`."""
        if not self.is_straight:
            return np.full(len(own), self.values[level])
        return own * 2**level if self.variable.basis else own + natural_step(self.variable) * level

    @property
    def comparisons(self) -> list[Comparison]:
        return [Comparison(self.values[0], value, self.at) for value in self.values[1:]]

    @cached_property
    def levels(self) -> list[str]:
        return [self.variable.column.spoken(value) for value in self.values]

    @property
    def step(self) -> str:
        """ "per year", "per 100 lb"."""
        if self.variable.basis:
            return "per doubling"
        step, (noun, unit) = natural_step(self.variable), self.variable.column.noun_and_unit
        one = one_step(self.variable).removesuffix(f" of {noun}")
        return f"per {one if step == 1 or unit else with_unit(words.number(step), 'units')}"

    @property
    def where(self) -> str:
        return f", {setting(self.fit, self.at)}" * bool(self.at)

    @property
    def title(self) -> str:
        column = self.variable.column
        return (f"{column.noun}, {self.step}" if self.is_straight else column.title) + self.where

    def label(self, line: int) -> str:
        """Of one comparison, standing alone."""
        if self.is_straight:
            return self.title
        return f"{self.variable.column.noun}: {self.levels[line + 1]} vs {self.levels[0]}{self.where}"

    def key(self, level: int | None = None) -> str:
        variables = self.fit.design.variables
        own = self.variable.name + ("" if level is None or self.is_straight else f"[{self.levels[level]}]")
        return "|".join([own, *(f"{name}[{variables[name].column.spoken(at)}]" for name, at in self.at.items())])

    def members(self, level: int | None) -> Bools | None:
        """Which of the rows used a line is about. A point on a curve has none of its own."""
        if level is not None and not self.has_levels:
            return None
        variables, own = self.fit.design.variables, np.ones(len(self.variable.values), bool)
        for name, value in {**self.at, **({} if level is None else {self.variable.name: self.values[level]})}.items():
            if variables[name].is_category or variables[name].is_binary:
                own &= variables[name].values == value
        return own

    @property
    def crude_terms(self) -> Terms:
        return tuple(term for term in self.fit.design.terms if set(term) <= {self.variable.name, *self.at})

    def found_in(self, fit: Model | None) -> Found:
        return Found.of(fit, self.variable, self.comparisons)


def blocks_of(fit: Model) -> list[Block]:
    def each() -> Iterator[Block]:
        for variable in fit.predictors:
            partners = [other.name for other in fit.predictors if other.name in fit.design.partners(variable.name)]
            yield from (Block(fit, variable, at) for at in settings_of(fit.design, partners))

    blocks = list(islice(each(), MOST_LINES + 1))
    if sum(len(block.comparisons) for block in blocks) > MOST_LINES:
        raise UserError(f"This table would have over {words.whole(MOST_LINES)} estimates. {fit.design.way_to_shrink()}")
    return blocks


def crude_of(fit: Model, blocks: list[Block], task: Task) -> list[Found]:
    """Each from the same rows with no other columns. One refit is held at a time."""
    found: list[Found] = []
    alone: Model | None = fit
    terms = fit.design.terms
    for done, block in enumerate(blocks):
        if block.crude_terms != terms:
            terms = block.crude_terms
            design: Design = replace(fit.design, terms=terms)
            alone = refitted(fit, design, task.share(done, len(blocks)))
        found.append(block.found_in(alone))
    return found
