"""What every fitted model does, and the abilities that one may declare. Callers ask for these, never for a class."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol, Self

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.design.design import Design, Frame
from core.design.variable import Variable
from core.design.wide import Shared
from core.models.equation import Equation
from core.models.groupings import RandomFactor
from core.models.scale import Scale
from core.options.terms import columns_in
from core.stats.estimates import Estimates
from core.stats.mixed.dfbeta import GroupInfluence
from core.stats.resampling import EffectInfluence
from core.task import Task

OutcomeKind = Literal["number", "yes_no", "count", "category", "ordered", "time"]
Interval = tuple[Floats, Floats]
# What a likelihood is `of`, for a continuous outcome whose weights do not count cases.
DENSITY = "density", None


@dataclass(frozen=True, eq=False)
class Predictions:
    """Each array is `Model.scales` × rows."""

    value: Floats
    # The confidence interval of the mean, and the prediction interval of one new row.
    average: Interval | None = None
    one_row: Interval | None = None

    def of_lines(self, lines: slice) -> "Predictions":
        average, one_row = (ends and (ends[0][lines], ends[1][lines]) for ends in (self.average, self.one_row))
        return Predictions(self.value[lines], average, one_row)

    @classmethod
    def of(cls, scales: Sequence[Scale], linear: Sequence[Estimates], confidence: float) -> "Predictions":
        """From Wald intervals on each scale's link."""
        each = zip(scales, linear, strict=True)
        ends = np.array([scale.with_interval(own.value, *own.interval(confidence)) for scale, own in each])
        return cls(ends[:, 0], (ends[:, 1], ends[:, 2]))


@dataclass(frozen=True)
class Likelihood:
    log: float
    parameters: int
    # Two models' likelihoods can be compared only where this is equal: a density is not a probability.
    of: Hashable
    # What takes `log` from a transformed outcome to the outcome itself.
    log_jacobian: float = 0

    @property
    def aic(self) -> float:
        """On the outcome's own scale."""
        return 2 * (self.parameters - self.log - self.log_jacobian)


class RandomEffects(Protocol):
    @property
    def random(self) -> Sequence[RandomFactor]: ...

    def group_shifts(self, columns: Mapping[str, Column], frame: Frame, length: int) -> tuple[Floats, Bools]:
        """What new rows' own groups add to their predictions, and which rows have a group that the fit lacks."""

    def group_influence(self, contrast: Floats) -> GroupInfluence:
        """On the estimate with these weights on the coefficients."""


class Model(ABC):
    """It must predict and refit. All else has a default that says that the model lacks it."""

    design: Design

    @property
    @abstractmethod
    def outcome_kind(self) -> OutcomeKind: ...

    @property
    @abstractmethod
    def targets(self) -> Sequence[Column]:
        """What `predict` is scored against, for every row of the table. Each level of a category is one 0 or 1."""

    @abstractmethod
    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        """Targets × rows, for any number of rows. NaN marks a blank, or a level that the fit has not seen."""

    @abstractmethod
    def refit(self, design: Design, task: Task) -> Self:
        """The same kind of model on other rows (`design.on_rows`) or other terms."""

    def refit_filled(self, design: Design, task: Task) -> Self:
        """To a table with other values in the same columns, the outcome's included."""
        return self.refit(design, task)

    def refit_rows(self, rows: Ints, shared: Shared, task: Task) -> Self:
        """`shared` starts empty, and goes to every model that is refitted to these rows."""
        return self.refit(self.design.on_rows(rows), task)

    def predict_rows(self, rows: Ints, task: Task) -> Floats:
        """For rows of the model's own table, with all that it knows of them."""
        names = [*columns_in(self.design.terms), *filter(None, [self.exposure])]
        return self.predict({name: self.design.data[name].values[rows] for name in names}, len(rows), task)

    @property
    def scales(self) -> Sequence[Scale]:
        """How to speak of each of the `predictions`."""
        return [Scale(target) for target in self.targets]

    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        """For a few made-up rows: with whatever intervals there are, out of any logarithm, for one unit of exposure."""
        return Predictions(self.predict(frame, length, Task()))

    @property
    def predicts_chances(self) -> bool:
        return self.outcome_kind not in ("number", "count")

    @property
    def levels(self) -> Sequence[str]:
        """Those of the outcome, if each has predictions of its own."""
        return ()

    @property
    def predictors(self) -> Sequence[Variable]:
        """The columns that have a part in the fit."""
        return self.equations[0].predictors if self.equations else list(self.design.variables.values())

    @property
    def exposure(self) -> str | None:
        """The column that a predicted rate is multiplied by."""
        return None

    @property
    def weight_columns(self) -> tuple[str, ...]:
        """Those whose product is a row's weight."""
        return ()

    @property
    def trials(self) -> Column | None:
        """What each row's successes are out of. Where failures were given, it is no column of the table."""
        return None

    @property
    def case_counts(self) -> Floats | None:
        """In a table of counts, how many cases each row used stands for."""
        return None

    @property
    def events(self) -> Floats | None:
        """How many each row used holds, for one case of it."""
        if self.outcome_kind not in ("yes_no", "count"):
            return None
        own = self.targets[0].values[self.design.rows]
        return own if self.trials is None else own * self.trials.values[self.design.rows]

    @property
    def event_name(self) -> str:
        """What an event is, as in "default = Yes". Empty if it has no name of its own."""
        return ""

    def unweighted(self) -> Self:
        """To be refitted to rows that each stand for one case."""
        return self

    def narrowed(self, varied: set[str]) -> "Model":
        """One that predicts the same, but sooner, when all other columns are at typical values."""
        return self

    @property
    def converged(self) -> bool:
        return True

    @property
    def predicts_median(self) -> bool:
        """Rather than the mean, as when it is fitted to a logarithm."""
        return False

    @property
    def tuned_by_hand(self) -> bool:
        """Whether the user set how complex it is, so that no refit chooses that afresh."""
        return False

    @property
    def refit_cost(self) -> float:
        """Roughly, in the rows × coefficients of a least-squares fit."""
        size = self.design.width * max(len(self.equations), 1)
        return 5 * len(self.design.rows) * (size + size**2 / 100)

    @property
    def equations(self) -> Sequence[Equation]:
        """Its linear predictors, if their coefficients have standard errors."""
        return ()

    @property
    def has_wald_intervals(self) -> bool:
        return bool(self.equations)

    @property
    def slopes(self) -> Floats | None:
        """Equations × the design's columns, with or without standard errors."""
        return np.array([each.coefficients.values for each in self.equations]) if self.equations else None

    @property
    def likelihood(self) -> Likelihood | None:
        return None

    @property
    def random_effects(self) -> RandomEffects | None:
        return None

    @property
    def typical_unit(self) -> str:
        """What its predictions are for a typical one of, if that is not the average over all of them."""
        return ""

    def residuals(self, task: Task) -> Floats | None:
        """One for each row used, positive where it came out higher or sooner than predicted."""
        return None

    def effect_influence(self, equation: int, contrast: Floats) -> EffectInfluence:
        """Of each row on the estimate with these weights on an equation's coefficients. Any with equations has it."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Regression(Equation, Model):
    """A model that is one equation for the outcome's mean."""

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "number"

    @property
    def equations(self) -> Sequence[Equation]:
        return (self,)

    @property
    def targets(self) -> Sequence[Column]:
        return (self.outcome.column,)

    @property
    def scales(self) -> Sequence[Scale]:
        return (self.scale,)

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        return self.fitted(frame, length, task)[None] * (frame[self.exposure] if self.exposure else 1)

    def residuals(self, task: Task) -> Floats:
        return self.outcome.values - self.fitted_rows(self.design.rows, task)

    def new_row_variance(self, frame: Frame, length: int) -> Floats | float | None:
        """Of one new row about its linear predictor, if its errors are normal with a known variance."""
        return None

    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        if not self.has_wald_intervals:
            return Predictions(self.fitted(frame, length, Task())[None])
        linear = self.linear_predictor(frame, length)
        found = Predictions.of(self.scales, [linear], confidence)
        if (variance := self.new_row_variance(frame, length)) is not None:
            wider = replace(linear, se=np.sqrt(linear.se**2 + variance))
            found = replace(found, one_row=Predictions.of(self.scales, [wider], confidence).average)
        if self.coefficients.separation is not None:  # Predictions tend to a limit there, but have no interval.
            rows, limit = self.design.model_matrix(frame, length).T, replace(self.coefficients, separation=None)
            found = replace(found, value=self.response(limit.combine(rows, self.left_out_columns).value[None]))
        return found
