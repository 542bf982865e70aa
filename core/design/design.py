"""Terms and rows to a design matrix, coded as R codes it. Every regression uses this."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.design.basis import Basis, Spline, basis_in
from core.design.parts import Frame as Frame
from core.design.parts import Part, combined, compact_of, model_matrix_of, standardising
from core.design.variable import Variable
from core.design.weights import WAY_OUT, sample_design
from core.errors import UserError
from core.options.terms import (
    Bases,
    Factor,
    Term,
    Terms,
    columns_in,
    factors_of,
    power_label,
    same_term,
    term_label,
    without_powers,
)
from core.stats.linear.blocks import BlockedMatrix, Selection
from core.stats.survey import SampleDesign
from core.task import Task

MOST_COEFFICIENTS = 2000
INTERCEPT = "(Intercept)"
# Sums of squares of larger values would overflow, and of smaller ones vanish.
_LARGEST_MAGNITUDE = 100
_MOST_SAMPLED_CELLS = 100_000_000
_NOT_OFFERED: Mapping[str, int] = MappingProxyType({})
_SPARE_ROWS_IN_TIME, _MOST_CELLS_IN_TIME = 4, 50_000_000


@dataclass(frozen=True)
class Serial:
    """Errors that allow for rows that follow each other in time."""

    # None is the table's own order.
    order_by: str | None
    # The longest that a fit found it needed.
    lag: int = 0


@dataclass(frozen=True, eq=False)
class Design:
    data: Dataset
    rows: Ints
    terms: Terms
    intercept: bool = True
    coding: str = "treatment"
    references: Mapping[str, str] = field(default_factory=dict)
    # Rows that share this column's value may be alike, and the errors allow for that.
    clusters: str | None = field(default=None, kw_only=True)
    serial: Serial | None = field(default=None, kw_only=True)
    # The user's own `settings` of numbers.
    at: Mapping[str, tuple[float, ...]] = field(default_factory=dict, kw_only=True)
    # A spline is asked for by its degrees of freedom. Its knots are fixed at once, so that every refit keeps them.
    bases: Mapping[str, Basis | int] = field(default_factory=lambda: _NOT_OFFERED, kw_only=True)
    takes_blanks: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if self.bases:
            used = (name for name in columns_in(self.terms) if name in self.bases)
            fixed = {name: basis_in(self.data, self.rows, name, self.bases[name]) for name in used}
            object.__setattr__(self, "bases", fixed)

    @property
    def takes_bases(self) -> bool:
        """Whether its analysis has that option."""
        return self.bases is not _NOT_OFFERED

    @property
    def asked_bases(self) -> Bases:
        """As options hold them."""
        return {name: each.df if isinstance(each, Spline) else each for name, each in self.bases.items()}

    def with_basis(self, name: str, basis: Basis | int) -> "Design":
        """In place of any powers."""
        return replace(self, terms=without_powers(self.terms, name), bases={**self.bases, name: basis})

    def basis(self, name: str, power: int = 1) -> Basis | None:
        """A log's power is that of the logarithm. Beside a spline, a power is that of the number itself."""
        basis = self.bases.get(name)
        assert not isinstance(basis, int)
        return basis if power == 1 or basis == "log" else None

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {name: self.variable(self.data[name], self.references.get(name)) for name in columns_in(self.terms)}

    def variable(self, column: Column, reference: str | None = None) -> Variable:
        """Any column in these rows, whose typical value and spread allow for the table's weights."""
        plain = Variable.of(column, self.rows, reference)
        return replace(plain, frequencies=self.multiplicities, basis=self.basis(column.name))

    def by_row(self, variable: Variable) -> Array:
        """A value for each of its rows. Where a design allows blanks, the typical one stands in for them."""
        return variable.values

    @cached_property
    def frequencies(self) -> Floats | None:
        """Under frequency weights, how many cases each row stands for."""
        return None if self.data.frequencies is None else self.data.frequencies[self.rows]

    @cached_property
    def cases(self) -> int:
        return self.data.cases_in(self.rows)

    @property
    def size_in_words(self) -> str:
        return words.count(self.cases, "row" if self.frequencies is None else "case")

    @cached_property
    def sample(self) -> SampleDesign | None:
        """Under sampling weights or with `clusters`, how the rows were drawn. All errors then come from this."""
        if not self.clusters:
            return sample_design(self.data, self.rows)
        if self.data.sampling_weights is not None:
            raise UserError(f"With sampling weights, the clusters are set {WAY_OUT}. Empty “Rows come in clusters by”.")
        clusters, firsts = groups_of([self.data[self.clusters].take(self.rows)], len(self.rows))
        return SampleDesign(np.ones(len(self.rows)), clusters, np.zeros(len(firsts), np.int64))

    def in_time(self, rank: int) -> Ints:
        """The places of the rows in their order in time, if a fit of this rank can allow for it."""
        assert self.serial
        if self.multiplicities is not None or self.clusters:
            raise UserError(
                "Weighted or clustered rows do not follow each other in time. Turn off “Allow for order in time”, or "
                "the weights or clusters."
            )
        if len(self.rows) < 2 * rank + _SPARE_ROWS_IN_TIME or len(self.rows) * rank > _MOST_CELLS_IN_TIME:
            raise UserError(f"This model has too many coefficients to allow for order in time. {self.way_to_shrink()}")
        name = self.serial.order_by
        return np.argsort(self.data[name].values[self.rows], kind="stable") if name else np.arange(len(self.rows))

    def sample_df(self, slopes: int) -> int:
        """What the sample's degrees of freedom come to, once these are estimated."""
        assert self.sample
        if self.sample.df <= slopes:
            raise UserError(
                f"The sample's clusters, less its strata, give only {words.count(self.sample.df, 'degree')} of "
                f"freedom, which is too few for {words.count(slopes + 1, 'coefficient')}. {self.way_to_shrink()}"
            )
        if self.width * len(self.rows) > _MOST_SAMPLED_CELLS:
            raise UserError(f"This model has too many coefficients for so large a sample. {self.way_to_shrink()}")
        return self.sample.df - slopes

    @cached_property
    def multiplicities(self) -> Floats | None:
        """How many times each row counts in a fit: its frequency, or its sampling weight over the average one."""
        if (weights := self.data.sampling_weights) is None:
            return self.frequencies
        return weights[self.rows] / weights[self.rows].mean()

    def on_rows(self, rows: Ints) -> "Design":
        return replace(self, rows=rows)

    def check(self) -> None:
        """Refuses, before any matrix is made, what could not be fitted."""
        if not self.terms and not self.intercept:
            raise UserError("With no terms and no intercept there is nothing to fit. Add a column, or the intercept.")
        for variable in self.variables.values():
            if self.intercept or variable.is_category:
                refuse_constant(variable, "so it cannot explain anything. Remove it from the model")
        for name, power in {factor for term in self.terms for factor in factors_of(term)}:
            refuse_extreme(self.variables[name], power)
        if self.width > MOST_COEFFICIENTS:
            raise UserError(
                f"This model would need {words.whole(self.width)} coefficients, and the limit is "
                f"{words.whole(MOST_COEFFICIENTS)}. " + self.way_to_shrink()
            )

    def way_to_shrink(self) -> str:
        term, width = max(zip(self.terms, self._widths, strict=True), key=lambda pair: pair[1], default=((), 0))
        if width < 3:
            return "Remove some terms, or use more rows."
        splined = any(isinstance(self.basis(name), Spline) for name in term)
        way = "give the spline fewer degrees of freedom" if splined else "merge some of its levels"
        return f"{words.quoted(term_label(term))} alone needs {words.whole(width)}: remove it, or {way}."

    @cached_property
    def _codings(self) -> list[dict[Factor, str | None]]:
        """R's rule: a category gets contrasts if the rest of its term came earlier, or else a column for each level."""
        place = {factor: i for i, factor in enumerate(dict.fromkeys(f for t in self.terms for f in factors_of(t)))}
        codings: list[dict[Factor, str | None]] = []
        stands_for_intercept = not self.intercept
        for term in self.terms:
            factors = sorted(factors_of(term), key=place.__getitem__)
            own: dict[Factor, str | None] = dict.fromkeys(factors)
            for factor in (factor for factor in factors if self.variables[factor[0]].is_category):
                rest = set(factors) - {factor}
                if not stands_for_intercept and (not rest or any(rest <= earlier.keys() for earlier in codings)):
                    own[factor] = self.coding
                stands_for_intercept = False
            codings.append(own)
        return codings

    @cached_property
    def _widths(self) -> list[int]:
        def width(name: str, power: int, coding: str | None) -> int:
            variable, basis = self.variables[name], self.basis(name, power)
            if isinstance(basis, Spline):
                return basis.df
            return len(variable.codes) - bool(coding) if variable.is_category else 1

        return [math.prod(width(*factor, coding) for factor, coding in own.items()) for own in self._codings]

    @property
    def width(self) -> int:
        return self.intercept + sum(self._widths)

    @cached_property
    def term_columns(self) -> dict[Term, Ints]:
        ends = self.intercept + np.cumsum(self._widths, dtype=int)
        return {t: np.arange(end - width, end) for t, width, end in zip(self.terms, self._widths, ends, strict=True)}

    @cached_property
    def _parts(self) -> list[list[Part]]:
        def part(name: str, power: int, coding: str | None) -> Part:
            variable = self.variables[name]
            if variable.is_category:
                return Part(name, power, *variable.coded(coding))
            return Part(name, power, basis=self.basis(name, power))

        return [[part(*factor, coding) for factor, coding in own.items()] for own in self._codings]

    @cached_property
    def names(self) -> list[tuple[str, str]]:
        """The key and the label of each column. Within a term the first factor varies fastest, as in R."""
        names = [(INTERCEPT, "Intercept")] if self.intercept else []
        for parts in self._parts:
            for choice in product(*(part.names() for part in reversed(parts))):
                keys, labels = zip(*reversed(choice), strict=True)
                names.append((":".join(keys), " × ".join(labels)))
        return names

    def frame(self, rows: Ints) -> dict[str, Array]:
        return {name: variable.column.values[rows] for name, variable in self.variables.items()}

    def typical_frame(self, length: int, given: Mapping[str, Array | float]) -> dict[str, Array]:
        """Made-up rows: the given values, and the typical one for every other column."""

        def filled(name: str, value: Array | float) -> Array:
            return np.broadcast_to(np.asarray(value, self.variables[name].values.dtype), length)

        # Kept, since a model of a thousand columns asks for a frame for each.
        if length not in self._typical_frames:
            self._typical_frames[length] = {name: filled(name, each.typical) for name, each in self.variables.items()}
        own = {name: filled(name, value) for name, value in given.items() if name in self.variables}
        return self._typical_frames[length] | own

    def held_frame(self, length: int, given: Mapping[str, Array | float]) -> dict[str, Array]:
        """A `typical_frame` that averages over any category that the given columns interact with."""
        partners = {other for name in given for other in self.partners(name)} - given.keys()
        averaged = {name for name in partners if self.variables[name].is_category}
        return {name: values for name, values in self.typical_frame(length, given).items() if name not in averaged}

    def settings(self, name: str) -> list[float]:
        """Where sentences, tables and plots look at a moderator: its levels, or its mean and an SD either side."""
        variable = self.variables[name]
        if variable.is_category:
            return variable.codes.tolist()
        usual = np.clip(variable.typical + variable.sd * np.arange(-1, 2), *variable.extent).tolist()
        return list(dict.fromkeys(self.at.get(name) or (variable.extent if variable.is_binary else usual)))

    @cached_property
    def _typical_frames(self) -> dict[int, dict[str, Array]]:
        return {}

    def model_matrix(self, frame: Frame, length: int) -> Floats:
        """Of the frame, as columns × rows. A category that the frame lacks is averaged over its levels."""
        return model_matrix_of(self._parts, self.intercept, frame, length)

    def averaged_rows(self, given: Mapping[str, Array], length: int) -> Floats:
        """Design rows for the given values, with other numbers at their means and other levels counting equally."""
        frame = self.typical_frame(length, given)
        return self.model_matrix(
            {n: v for n, v in frame.items() if n in given or not self.variables[n].is_category}, length
        ).T

    def combined(self, slopes: Floats, shift: Floats, frame: Frame, length: int, task: Task) -> Floats:
        """Each row of `slopes` times the frame's `model_matrix` less `shift`, for any number of rows."""
        return combined(self._parts, self.intercept, slopes, shift, frame, length, task)

    @cached_property
    def matrix(self) -> BlockedMatrix:
        frame, length = {name: variable.values for name, variable in self.variables.items()}, len(self.rows)
        parts, intercept, powers = self._parts, self.intercept, np.zeros(self.width, bool)
        for term, columns in self.term_columns.items():
            powers[columns] = len(set(term)) < len(term)

        def block(rows: Selection) -> Floats:
            count = len(range(length)[rows] if isinstance(rows, slice) else rows)
            return model_matrix_of(parts, intercept, {name: values[rows] for name, values in frame.items()}, count)

        compact = compact_of(parts, intercept, frame, length)
        return BlockedMatrix(block, length, intercept, powers, compact, self.multiplicities)

    def standardising(self, weights: Floats | None, scaled: bool = True) -> Floats:
        """Takes the coefficients to those of columns that were standardised before they were multiplied."""
        frame = {name: variable.values for name, variable in self.variables.items()}
        return standardising(self._parts, frame, weights, self.cases, scaled)

    def columns_of(self, terms: Iterable[Term]) -> Ints:
        return np.concatenate([np.empty(0, int), *(self.term_columns[term] for term in terms)])

    def lacking(self, smaller: Terms) -> list[Term]:
        """The terms that a smaller model leaves out."""
        return [term for term in self.terms if not any(same_term(term, kept) for kept in smaller)]

    def tested_without(self, term: Term, kind: int) -> list[Term]:
        """The terms that are set aside while this one is tested, in a test of Type 1, 2 or 3."""
        if kind == 1:
            return list(self.terms[self.terms.index(term) + 1 :])
        return self.containing(term) if kind == 2 else []

    def nested_pairs(self, kind: int) -> list[tuple[Term, Terms, Terms]]:
        """For each term's test of Type 1 or 2: the term, the model without it and the model with it."""
        larger = [tuple(t for t in self.terms if t not in self.tested_without(term, kind)) for term in self.terms]
        return [(term, tuple(t for t in own if t != term), own) for term, own in zip(self.terms, larger, strict=True)]

    def containing(self, term: Term) -> list[Term]:
        """The interactions that the term is part of."""
        return [other for other in self._interactions if set(factors_of(term)) < set(factors_of(other))]

    def partners(self, name: str) -> list[str]:
        """The columns that this one interacts with."""
        return self._partners.get(name, [])

    @cached_property
    def _partners(self) -> dict[str, list[str]]:
        return {
            name: [other for other in columns_in(tuple(t for t in self._interactions if name in t)) if other != name]
            for name in columns_in(tuple(self._interactions))
        }

    @cached_property
    def _interactions(self) -> list[Term]:
        return [term for term in self.terms if len(set(term)) > 1]

    def highest_power(self, name: str) -> int:
        return self._highest_powers.get(name, 0)

    def is_curved(self, name: str) -> bool:
        """Whether the number's effect has no one size, either for a step or for a doubling."""
        return self.highest_power(name) > 1 or isinstance(self.basis(name), Spline)

    def is_straight(self, name: str) -> bool:
        return self.highest_power(name) == 1 and not self.basis(name)

    @cached_property
    def _highest_powers(self) -> dict[str, int]:
        factors = (factor for term in self.terms for factor in factors_of(term))
        return dict(sorted(factors))


def refuse_constant(variable: Variable, consequence: str) -> None:
    """Also one that varies only by rounding error, as a computed column may."""
    low, high = variable.extent
    if high - low <= 8 * math.ulp(high):
        raise UserError(
            f"{words.quoted(variable.name)} is {variable.column.spoken(low)} in every row used, {consequence}."
        )


def refuse_constant_outcome(outcome: Variable) -> None:
    refuse_constant(outcome, "so there is nothing to explain. Choose another outcome")


def usable_outcome(design: Design, column: Column, weights_name: str | None = None) -> tuple[Variable, Variable | None]:
    """A number to explain and any weights, in the design's rows."""
    outcome, weights = design.variable(column), design.variable(design.data[weights_name]) if weights_name else None
    refuse_constant_outcome(outcome)
    for variable in filter(None, (outcome, weights)):
        refuse_extreme(variable)
    return outcome, weights


def refuse_extreme(variable: Variable, power: int = 1) -> None:
    size = max(map(abs, variable.extent))
    if size and abs(math.log10(size)) * power > _LARGEST_MAGNITUDE:
        name, fault = words.quoted(power_label(variable.name, power)), "large" if size > 1 else "small"
        raise UserError(f"The values of {name} are too {fault} to compute with. Express the column in other units.")
