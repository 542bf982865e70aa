"""Cases and controls in matched sets: each term multiplies the odds by the same factor in every set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from core import words
from core.arrays import Bools, Floats
from core.data.column import Column, Kind
from core.data.keys import groups_of
from core.design.design import Design, Frame
from core.design.events import Events
from core.errors import UserError
from core.models.base import Likelihood, OutcomeKind, Predictions
from core.models.equation import Equation
from core.models.scale import RatioScale, Scale, event_name, event_words
from core.models.single_index import Basis, SingleIndexFit
from core.stats.glm.conditional import ConditionalLikelihood
from core.stats.linear.blocks import Selection, repeated
from core.stats.linear.least_squares import LeastSquares
from core.stats.newton_raphson import maximise
from core.task import Task

_MOST_CELLS = 25_000_000


@dataclass(frozen=True)
class Matching:
    outcome: str
    # The value of `outcome` that marks a case. Left out, it is the second level or the larger number.
    event: str | None
    strata: tuple[str, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchedFit(SingleIndexFit):
    """It predicts the odds against those of a typical row of the same set, since matching leaves no chances."""

    objective: ConditionalLikelihood
    matching: Matching

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "yes_no"

    @property
    def predicts_chances(self) -> bool:
        return False

    @cached_property
    def event_words(self) -> str:
        """To follow "the odds"."""
        if self.outcome.name.casefold() in ("case", "cases") and self.matching.event == "1":
            return "of being a case"
        return event_words(self.outcome.column, self.matching.event or "")

    @property
    def events(self) -> Floats:
        return Events.of(self.outcome.column, self.design.rows, self.matching.event).happened.astype(float)

    @property
    def event_name(self) -> str:
        return event_name(self.outcome.column, self.matching.event or "")

    @cached_property
    def targets(self) -> Sequence[Column]:
        return [Column("Odds ratio against a typical row", Kind.NUMBER, np.full(len(self.design.data), np.nan))]

    @property
    def scales(self) -> Sequence[Scale]:
        return [_RelativeOdds(self.targets[0], 1)]

    @property
    def effect_scale(self) -> RatioScale:
        odds, chance = f"the odds {self.event_words} are", f"the chance {self.event_words}"
        return RatioScale(self.outcome.column, 1, "Odds ratio", "log-odds", odds, about=chance)

    @property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.log_likelihood, len(self.null), self.matching)

    def refit(self, design: Design, task: Task) -> "MatchedFit":
        return fit_matched(design, self.matching, task)

    def refit_rows(self, *_: object) -> NoReturn:
        raise UserError("A model of matched sets gives odds ratios but no chances, so it cannot be scored on new rows.")

    def effect_influence(self, *_: object) -> NoReturn:
        raise UserError("This resamples single rows, which would break up matched sets. See the model's own checks.")

    @cached_property
    def matched_on(self) -> set[str]:
        """The model's columns that vary within no set."""
        sets, tells = self.objective.sets, self.objective.counts > 0
        firsts = np.unique(sets, return_index=True)[1][sets]
        return {name for name, v in self.design.variables.items() if np.all((v.values == v.values[firsts])[tells])}

    @cached_property
    def equations(self) -> Sequence[Equation]:
        return (_WithinSets(self.design, self.outcome, self.with_intercept(np.empty(0)), self.effect_scale),)

    def _typical(self, frame: Frame, length: int) -> Frame:
        """Rows of the same sets."""
        typical = self.design.typical_frame(length, {name: frame[name] for name in self.matched_on & {*frame}})
        return {name: typical[name] for name in frame}

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        return np.exp(self.index(frame, length, task) - self.index(self._typical(frame, length), length, task))[None]

    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        own, typical = (self.design.model_matrix(each, length).T for each in (frame, self._typical(frame, length)))
        return Predictions.of(self.scales, [self.equations[0].estimate(own - typical)], confidence)


class _WithinSets(Equation):
    @cached_property
    def left_out_columns(self) -> Bools:
        """What was matched on has an effect that is unknown, and not zero."""
        return np.zeros(self.design.width, bool)


class _RelativeOdds(Scale):
    name = subject = "odds ratio against a typical row"
    average, noun = "odds ratio", "against a typical row"


def fit_matched(design: Design, matching: Matching, task: Task) -> MatchedFit:
    design.check()
    if design.width * len(design.rows) > _MOST_CELLS:
        raise UserError(f"This model has too many coefficients for so many rows. {design.way_to_shrink()}")
    data, rows, outcome = design.data, design.rows, design.variable(design.data[matching.outcome])
    events = Events.of(outcome.column, rows, matching.event).of_both_kinds()
    cases = events.happened
    sets, firsts = groups_of([data[name].take(rows) for name in matching.strata], len(rows))
    tells = ((np.bincount(sets, cases) > 0) & (np.bincount(sets, ~cases) > 0))[sets]
    if not tells.any():
        raise UserError(
            f"No value of {words.quoted_listing(matching.strata)} has both a case and a control. Under “Matched sets”, "
            "choose the column that a case shares with its controls."
        )
    # Only differences within a set tell anything, so what was matched on becomes a copy of the intercept.
    counts, xt = repeated(np.ones(len(rows)), design.frequencies), design.matrix.block(slice(None))
    means, sizes = xt @ counts / counts.sum(), np.bincount(sets, counts)
    for column in xt:
        column -= column[firsts][sets]
        column -= (np.bincount(sets, column * counts) / sizes)[sets]
        column *= tells

    def block(some: Selection) -> Floats:
        return xt[:, some] + means[:, None]

    matrix = replace(design.matrix, block=block, compact=None)
    basis = Basis(design, LeastSquares.solve(matrix, np.zeros(len(rows)), None, task.part(0, 0.1)))
    objective = ConditionalLikelihood(xt.T @ basis.to_coefficients, cases, sets, counts * tells)
    null, unit = np.zeros(objective.x.shape[1]), design.cases / len(rows)
    return MatchedFit(
        design=design,
        outcome=outcome,
        basis=basis,
        objective=objective,
        null=null,
        maximum=maximise(objective.derivatives, null, unit, task.part(0.2, 1)),
        unit=unit,
        matching=replace(matching, event=events.level),
    )
