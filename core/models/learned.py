"""A tree, a forest, boosted trees or nearest neighbours. It is learnt afresh from the data, and never stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.data.column import Column
from core.data.keys import groups_of
from core.design.design import Design, Frame
from core.design.variable import Variable
from core.errors import UserError
from core.models.base import Model, OutcomeKind
from core.models.outcome import indicator
from core.models.scale import Scale, chance_scale
from core.stats.learners import Examples, Trained, trained
from core.task import Task

MOST_CASES, MOST_FOR_NEIGHBOURS, MOST_FEATURES, MOST_CELLS, MOST_LEVELS = 2_000_000, 100_000, 2000, 50_000_000, 50
_FINE_GRAINED = 20


@dataclass(frozen=True, eq=False)
class GappyDesign(Design):
    """Its rows may have blanks, and its variables hold only the values that there are."""

    together: str | None = None
    takes_blanks: ClassVar[bool] = True

    def variable(self, column: Column, reference: str | None = None) -> Variable:
        known = ~column.blank[self.rows]
        weights = None if self.frequencies is None else self.frequencies[known]
        return Variable(column, column.values[self.rows[known]], reference, weights)

    def by_row(self, variable: Variable) -> Array:
        return np.where(variable.column.blank[self.rows], variable.typical, variable.column.values[self.rows])

    @cached_property
    def repeated(self) -> Ints:
        """A row for each case. A random method could not otherwise give what the repeated rows would."""
        return self.rows if self.frequencies is None else np.repeat(self.rows, self.frequencies.astype(int))


@dataclass(frozen=True, eq=False)
class Encoding:
    """Numbers are standardised, since the trees work in single precision. A category has a 0 or 1 for each level."""

    variables: Sequence[Variable]

    @cached_property
    def features(self) -> list[tuple[Variable, int | None]]:
        return [
            (each, code)
            for each in self.variables
            for code in (each.codes[len(each.codes) == 2 :].tolist() if each.is_category else [None])
        ]

    @property
    def sources(self) -> Ints:
        return np.array([self.variables.index(each) for each, _ in self.features])

    def of(self, frame: Frame, length: int) -> Floats:
        """A level that it has not seen is taken as a blank."""
        x = np.empty((length, len(self.features)))
        for place, (each, code) in enumerate(self.features):
            values = frame[each.name]
            if code is None:
                x[:, place] = (values - each.typical) / (each.spread or 1)
            else:
                x[:, place] = np.where(np.isin(values, each.codes), values == code, np.nan)
        return x


@dataclass(frozen=True, eq=False)
class Lesson:
    """What there is to learn from."""

    design: GappyDesign
    outcome: Variable
    encoding: Encoding

    @classmethod
    def of(cls, design: GappyDesign, outcome: Column, method: str) -> "Lesson":
        varying = [each for each in design.variables.values() if len(each.values) and np.ptp(each.values)]
        if not varying:
            raise UserError(f"There is nothing to predict from: {words.quoted_listing(design.variables)} never varies.")
        own = cls(design, design.variable(outcome), Encoding(varying))
        width, most = len(own.encoding.features), MOST_FOR_NEIGHBOURS if method == "neighbours" else MOST_CASES
        if design.cases > most or width > MOST_FEATURES or design.cases * width > MOST_CELLS:
            raise UserError(
                f"This method takes at most {words.whole(most)} rows, {words.whole(MOST_FEATURES)} columns "
                "(one for each "
                f"level of a category) and {words.whole(MOST_CELLS)} cells. Here there are {design.size_in_words} and "
                f"{words.whole(width)} columns. Filter the rows, or remove some columns."
            )
        if own.outcome.is_category and len(own.outcome.codes) > MOST_LEVELS:
            raise UserError(f"{words.quoted(outcome.name)} has over {MOST_LEVELS} levels to predict. Merge some.")
        return own

    @cached_property
    def examples(self) -> Examples:
        design, rows, outcome = self.design, self.design.repeated, self.outcome
        x, y = self.encoding.of(design.frame(rows), len(rows)), outcome.column.values[rows, None]
        y = 1.0 * (y == outcome.codes) if outcome.is_category else (y - outcome.typical) / (outcome.spread or 1)
        # Equally good splits are told apart by rounding error, which must not depend on the outcome's units.
        y = y.round(8)
        if design.together:
            return Examples(x, y, groups_of([design.data[design.together].take(rows)], len(rows))[0])
        # Rows alike in every finely measured column are copies, and one would give the other away.
        if any(
            not each.is_category and len(np.unique(each.values)) > _FINE_GRAINED for each in self.encoding.variables
        ):
            twins = groups_of([each.column.take(rows) for each in self.encoding.variables], len(rows))[0]
            return Examples(x, y, twins if twins.max() + 1 < 0.9 * len(rows) else None)
        return Examples(x, y, None)

    def in_units(self, predicted: Floats) -> Floats:
        """Targets × rows. Of two levels, only the second is a target."""
        if not self.outcome.is_category:
            return self.outcome.typical + self.outcome.spread * predicted.T
        return predicted.T[len(self.outcome.codes) == 2 :]


@dataclass(frozen=True, eq=False)
class Learned(Model):
    design: GappyDesign
    lesson: Lesson
    method: str
    # The user's own number of leaves, trees, rounds or neighbours.
    asked: int | None
    seed: int
    model: Trained

    @classmethod
    def of(cls, lesson: Lesson, method: str, asked: int | None, seed: int, task: Task) -> "Learned":
        return cls(lesson.design, lesson, method, asked, seed, trained(method, lesson.examples, asked, seed, task))

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "category" if self.levels else "yes_no" if self.lesson.outcome.is_category else "number"

    @property
    def levels(self) -> Sequence[str]:
        own = self.lesson.outcome
        return [own.column.spoken(code) for code in own.codes] if own.is_category and len(own.codes) > 2 else ()

    @cached_property
    def targets(self) -> Sequence[Column]:
        own = self.lesson.outcome
        return (
            [indicator(own.column, code) for code in own.codes[not self.levels :]] if own.is_category else [own.column]
        )

    @property
    def scales(self) -> Sequence[Scale]:
        own = self.lesson.outcome
        if not own.is_category:
            return super().scales
        return [chance_scale(own.column, own.column.spoken(code)) for code in own.codes[not self.levels :]]

    @property
    def predictors(self) -> Sequence[Variable]:
        return self.lesson.encoding.variables

    @property
    def tuned_by_hand(self) -> bool:
        return self.asked is not None and self.method != "forest"

    @property
    def refit_cost(self) -> float:
        return 1e6 + 2000.0 * self.design.cases * len(self.lesson.encoding.features)

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        return self.lesson.in_units(self.model.predict(self.lesson.encoding.of(frame, length), task))

    def refit(self, design: Design, task: Task) -> "Learned":
        assert isinstance(design, GappyDesign)
        # The outcome keeps its levels and its scale, so that a fold's predictions line up with the whole's.
        lesson = replace(Lesson.of(design, self.lesson.outcome.column, self.method), outcome=self.lesson.outcome)
        return Learned.of(lesson, self.method, self.asked, self.seed, task)
