"""The design of a model that may have thousands of columns, and more of them than rows."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.data.keys import groups_of
from core.design.design import INTERCEPT, Design, Frame, refuse_constant, refuse_extreme
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.design.variable import Variable
from core.errors import UserError
from core.options.terms import Terms, columns_in, distinct, factors_of
from core.results.notice import Notice
from core.stats.penalized.folds import Deal
from core.stats.penalized.training import SquaresFolds, Training
from core.task import Task

FEWEST_ROWS, MOST_CELLS, MOST_ON_SHORTER_SIDE = 3, 300_000_000, 5000
# With fewer rows, taking them column by column would be mostly overhead.
_SHORT = 1000
# One to hold out, and two for a model to choose its settings by.
_FEWEST_UNITS = 3
_CELLS_A_BLOCK = 2**19
Made = TypeVar("Made")
# For each kind of work, what it was last done for and what it gave.
Shared = dict[str, tuple[Hashable, Any]]


@dataclass(frozen=True, eq=False)
class WideDesign(Design):
    """Columns that enter just as they are need no coding, which for thousands would take longer than the fit."""

    # Given to models that learn from the same rows, so that they need prepare them only once.
    shared: Shared | None = None
    # The column whose rows are held out together.
    together: str | None = None
    # Once dealt into folds, how many of its row's cases each of `rows` holds.
    portions: Floats | None = None

    @cached_property
    def _as_they_are(self) -> bool:
        return all(len(term) == 1 and self.data[term[0]].kind is not Kind.CATEGORY for term in self.terms)

    @property
    def width(self) -> int:
        return 1 + len(self.terms) if self._as_they_are else super().width

    @cached_property
    def predictor_names(self) -> list[tuple[str, str]]:
        return [(name, name) for (name,) in self.terms] if self._as_they_are else self.names[1:]

    @property
    def coefficient_names(self) -> list[tuple[str, str]]:
        return [(INTERCEPT, "Intercept"), *self.predictor_names]

    def predictors(self, frame: Frame, length: int) -> Floats:
        """`model_matrix` without the intercept."""
        return (
            np.array([frame[name] for (name,) in self.terms])
            if self._as_they_are
            else self.model_matrix(frame, length)[1:]
        )

    def blocks(self, frame: Frame, length: int, task: Task) -> Iterator[tuple[slice, Floats]]:
        """The `predictors`, some rows at a time."""
        size = max(_CELLS_A_BLOCK // self.width, 200)
        for start in task.each(range(0, length, size)):
            some = {name: values[start : start + size] for name, values in frame.items()}
            yield slice(start, start + size), self.predictors(some, min(size, length - start))

    def _once(self, work: str, key: Hashable, make: Callable[[], Made]) -> Made:
        if self.shared is None:
            return make()
        if work not in self.shared or self.shared[work][0] != key:
            self.shared[work] = key, make()
        return self.shared[work][1]

    def dealt(self, count: int, seed: int, strata: Array | None = None) -> tuple["WideDesign", Ints]:
        """The design to cross-validate, in which a row's cases may be split up, and the fold of each of its rows."""
        key = count, seed, self.together, None if strata is None else strata.tobytes()
        deal = self._once("folds", key, lambda: deal_for(self.data, self.rows, count, seed, self.together, strata))
        if deal.counts is None:
            return self, deal.folds
        return replace(self, rows=self.rows[deal.places], portions=deal.counts, shared=None), deal.folds

    def squares(self, training: Training, folds: Ints, task: Task) -> SquaresFolds:
        return self._once("squares", (training, folds.tobytes()), lambda: SquaresFolds(training, folds, task))

    def training(self, outcomes: Sequence[Column], task: Task) -> Training:
        y = np.array([outcome.values[self.rows] for outcome in outcomes])
        return self._once("training", (self.terms, y.tobytes()), lambda: self._training(y, task))

    def _training(self, y: Floats, task: Task) -> Training:
        count, width = len(self.rows), self.width - 1
        if self.cases < FEWEST_ROWS:
            raise UserError(
                f"Only {words.count(count, 'row')} can be used, and this needs at least {FEWEST_ROWS}. "
                "Add rows, or fill in blanks."
            )
        if count * width > MOST_CELLS or min(count, width) > MOST_ON_SHORTER_SIDE:
            raise UserError(
                f"This model has {words.whole(count)} rows and {words.whole(width)} coefficients. One of the two "
                "must be at most "
                f"{words.whole(MOST_ON_SHORTER_SIDE)}, and their product at most {words.whole(MOST_CELLS)}. "
                f"{self.way_to_shrink()}"
            )
        with np.errstate(all="ignore"):
            counts = self.frequencies if self.portions is None else self.portions
            training = Training.of(self._own_predictors(task), y, task, counts)
        if not np.all((training.spread < 1e90) & (training.spread > 1e-90)):
            for name, power in (factor for term in self.terms for factor in factors_of(term)):
                refuse_extreme(self.variables[name], power)
        if not np.isfinite(training.spread).any():
            raise UserError(f"{_constant(columns_in(self.terms))}, so there is nothing to predict from. Add a column.")
        return training

    def _own_predictors(self, task: Task) -> Floats:
        if self._as_they_are and len(self.data) < _SHORT:
            return np.array([self.data[name].values for (name,) in self.terms]).take(self.rows, 1)
        xt = np.empty((self.width - 1, len(self.rows)))
        if self._as_they_are:
            for line, (name,) in zip(xt, self.terms, strict=True):
                task.check()
                self.data[name].values.take(self.rows, out=line, mode="clip")
        else:
            # Else the first block would wait, beyond the reach of Cancel, for the system to find all the memory.
            for line in xt:
                task.check()
                line.fill(0)
            frame = {name: variable.values for name, variable in self.variables.items()}
            for span, some in self.blocks(frame, len(self.rows), task.part(0, 0)):
                xt[:, span] = some
        return xt

    def constant_notices(self, spread: Floats) -> list[Notice]:
        if not (names := [self.predictor_names[place][1] for place in np.flatnonzero(np.isinf(spread))]):
            return []
        text = f"{_constant(names)}. Such a column predicts nothing, and its coefficient is zero."
        return [Notice(code="constant", level="note", title="Constant columns", text=text)]


def _constant(names: Sequence[str]) -> str:
    return f"{words.quoted_listing(names)} {'has' if len(names) == 1 else 'each have'} the same value in every row used"


class Validated(Protocol):
    """The options of a model that is cross-validated."""

    @property
    def terms(self) -> Terms: ...
    @property
    def keep_together(self) -> str | None: ...
    @property
    def by_unit(self) -> bool: ...


def unit_of(data: Dataset, rows: Ints, but_not: Collection[str] = ()) -> str | None:
    """The first of the table's units that some of these rows share, and that they have several of."""
    for role in roles_of(data):
        if role.role in ("unit", "matched_set") and role.column not in but_not:
            count = len(groups_of([data[role.column].take(rows)], len(rows))[1])
            # A script repeats weighted rows under their own ids, and a row's copies only look like a unit.
            members = data.cases_in(rows) if role in data.study.roles else len(np.unique(data.row_ids[rows]))
            if _FEWEST_UNITS <= count < members:
                return role.column
    return None


def together_in(options: Validated, data: Dataset, rows: Ints, used: Collection[str]) -> str | None:
    """A unit that a model has `used` cannot be held out, since a new one could not be predicted."""
    return options.keep_together or (unit_of(data, rows, used) if options.by_unit else None)


def design_for(data: Dataset, outcomes: Sequence[str], options: Validated) -> tuple[WideDesign, Rows]:
    terms = distinct(options.terms)
    # Names first any outcome that is among the terms, which `model_rows` refuses.
    first = next(iter(set(outcomes).intersection(columns_in(terms))), outcomes[0])
    rows = model_rows(data, first, terms, None, [*outcomes, *filter(None, [options.keep_together])])
    for outcome in (Variable.of(data[name], rows.used) for name in outcomes if data.cases_in(rows.used) >= FEWEST_ROWS):
        refuse_constant(outcome, "so there is nothing to predict. Choose another outcome")
        refuse_extreme(outcome)
    together = together_in(options, data, rows.used, (*outcomes, *columns_in(terms)))
    return WideDesign(data, rows.used, terms, together=together), rows


def deal_for(
    data: Dataset, rows: Ints, folds: int, seed: int, together: str | None, strata: Array | None = None
) -> Deal:
    groups = None if together is None else groups_of([data[together].take(rows)], len(rows))[0]
    if groups is not None and groups.min() == groups.max():
        raise UserError(
            f"{_constant([together or ''])}, so no group can be held out. Empty “Keep together”, or choose another."
        )
    counts = None if data.frequencies is None else data.frequencies[rows]
    return Deal.of(len(rows), counts, folds, seed, groups, strata)
