"""Any analysis's fitted model, reduced to what comparing it and applying it need."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analyses.glm.fit import GlmFit
from core.analyses.glm.likelihood_fit import LikelihoodFit
from core.analyses.glm.multinomial import MultinomialFit
from core.analyses.mixed.fit import MixedFit
from core.analyses.mixed.groupings import Random
from core.analysis import Model
from core.arrays import Bools, Floats, Ints
from core.data.column import Column, Kind
from core.design.design import Design, Frame
from core.design.groups import Groups
from core.design.terms import columns_in
from core.errors import Incomplete, UserError
from core.options.models import outcomes_of
from core.prediction.design import Shared
from core.prediction.model import Equations, PredictiveResult
from core.regression.fit import Fit
from core.task import Task


@dataclass(frozen=True, eq=False)
class Forecaster:
    title: str
    fit: Fit | Equations
    # What it predicts, in the original units, for every row of the table. A category is one 0 or 1 for each level.
    targets: tuple[Column, ...]
    of_chances: bool
    logged: bool = False
    # The column that a predicted rate is multiplied by.
    exposure: str | None = None
    # How to read its predictions.
    remarks: tuple[str, ...] = ()
    # The columns whose product is a row's weight in the fit.
    weights: tuple[str, ...] = ()

    @classmethod
    def of(cls, model: Model, task: Task) -> "Forecaster":
        title, options = model.title, model.options
        try:
            result = model.result(task)
        except Incomplete as prompt:
            raise UserError(f"{words.quoted(title)} is not finished. {prompt}") from None
        if isinstance(result, PredictiveResult):
            return cls(title, result.equations, result.equations.outcomes, result.equations.of_chances)
        if (fit := result.fit) is None:
            raise UserError(
                f"{words.quoted(title)} does not fit one model. Choose a regression that is not repeated for groups."
            )
        data, column = fit.design.data, fit.outcome.column
        trials = fit.options.trials if isinstance(fit, GlmFit) else None
        weights = tuple(filter(None, [getattr(options, "weights", None), trials]))
        if isinstance(fit, MultinomialFit):
            targets = tuple(_indicator(column, code) for code in np.sort(fit.outcome.codes))
            return cls(title, fit, targets, True, weights=weights)
        logged, exposure = (
            getattr(options, "log", "") == "take",
            fit.options.exposure if isinstance(fit, GlmFit) else None,
        )
        remarks = [
            f"{words.quoted(title)} is fitted to a logarithm, so it predicts typical values, not averages."
        ] * logged
        target = data[outcomes_of(options)[0]] if logged or exposure else column
        return cls(title, fit, (target,), fit.of_chances, logged, exposure, tuple(remarks), weights)

    @property
    def design(self) -> Design:
        return self.fit.design

    @cached_property
    def needs(self) -> list[str]:
        """The columns that its predictions depend on."""
        terms = self.design.terms
        if isinstance(self.fit, Equations):
            kept = np.abs(self.fit.slopes).sum(axis=0)
            terms = tuple(term for term, columns in self.design.term_columns.items() if kept[columns - 1].any())
        return list(dict.fromkeys([*columns_in(terms), *filter(None, [self.exposure])]))

    @property
    def groupings(self) -> list[str]:
        """The columns whose groups have effects of their own."""
        return list(dict.fromkeys(name for each in self._random for name in each.term.group))

    @property
    def slopes(self) -> set[str]:
        """The columns whose effects differ between those groups."""
        return {name for each in self._random for name in each.term.slopes}

    @property
    def _random(self) -> tuple[Random, ...]:
        return self.fit.random if isinstance(self.fit, MixedFit) else ()

    def unweighted(self) -> "Forecaster":
        """To be refitted to rows that each stand for one case."""
        if not isinstance(self.fit, LikelihoodFit):
            return self
        return replace(self, fit=replace(self.fit, options=self.fit.options.changed(weights=None)))

    def refitted(self, rows: Ints, shared: Shared, task: Task) -> "Forecaster":
        """`shared` starts empty, and goes to every model that is refitted to these rows."""
        fit = self.fit
        if isinstance(fit, Equations):
            return replace(self, fit=fit.refit(replace(fit.design, rows=rows, shared=shared), task))
        return replace(self, fit=fit.refit(fit.design.on_rows(rows), task))

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        """A line for each target. It is NaN where the frame has a blank, or a level that the fit has not seen."""
        with np.errstate(all="ignore"):
            if isinstance(self.fit, MultinomialFit):
                outcome = self.fit.outcome
                names = [_indicator_name(outcome.column, code) for code in outcome.model_codes]
                chances = dict(zip(names, self.fit.chances(frame, length, task), strict=True))
                lines = np.array([chances.get(target.name, np.zeros(length)) for target in self.targets])
            else:
                lines = np.atleast_2d(self.fit.fitted(frame, length, task))
            lines = np.exp(lines) if self.logged else lines * frame[self.exposure] if self.exposure else lines
        return np.where(np.isfinite(lines), lines, np.nan)

    def predict_rows(self, rows: Ints, task: Task) -> Floats:
        """A row of a group that the fit knows gets that group's own effects."""
        if isinstance(self.fit, MixedFit):
            return self.fit.for_other_rows(rows, task)[0][None]
        names = [*columns_in(self.design.terms), *filter(None, [self.exposure])]
        return self.predict({name: self.design.data[name].values[rows] for name in names}, len(rows), task)

    def group_shifts(self, columns: Mapping[str, Column], frame: Frame, length: int) -> tuple[Floats, Bools]:
        """What a mixed model adds for new rows' own groups, and which rows have a group that it does not know."""
        assert isinstance(self.fit, MixedFit)
        shifts, unknown = np.zeros(length), np.zeros(length, bool)
        for random, effects in zip(self.fit.random, self.fit.solution.effects, strict=True):
            own, codes = [columns[name] for name in dict.fromkeys(random.term.group)], np.full(length, -1)
            filled = np.flatnonzero(~np.any([column.blank for column in own], axis=0))
            groups = Groups.of(own, filled, length, "")
            known = {levels: code for code, levels in enumerate(random.groups.levels)}
            codes[filled] = np.array([known.get(levels, -1) for levels in groups.levels], int)[groups.codes]
            added = self.fit.unit * np.einsum("in,in->n", effects[:, codes], random.lines(frame, length))
            shifts += np.where(codes < 0, 0, added)
            unknown |= codes < 0
        return shifts, unknown


def _indicator_name(column: Column, code: int) -> str:
    return f"Chance that {column.noun} is {column.levels[code]}"


def _indicator(column: Column, code: int) -> Column:
    return Column(_indicator_name(column, code), Kind.NUMBER, np.where(column.blank, np.nan, column.values == code))
