"""An analysis's fitted model under its title, to be compared or applied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.analysis import ModelSource
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.study import Study, Weight
from core.design.design import Design, Frame
from core.design.wide import Shared
from core.errors import Incomplete, UserError
from core.models.base import Model
from core.options.terms import columns_in
from core.task import Task


@dataclass(frozen=True, eq=False)
class NamedModel:
    title: str
    fit: Model

    @classmethod
    def of(cls, source: ModelSource, task: Task) -> "NamedModel":
        title = words.quoted(source.title)
        try:
            fit = source.result(task).fit
        except Incomplete as prompt:
            raise UserError(f"{title} is not finished. {prompt}") from None
        if fit is None:
            raise UserError(f"{title} does not fit one model. Choose a regression that is not repeated for groups.")
        return cls(source.title, fit)

    @property
    def design(self) -> Design:
        return self.fit.design

    @property
    def targets(self) -> Sequence[Column]:
        return self.fit.targets

    @property
    def remarks(self) -> list[str]:
        """How to read its predictions."""
        said = f"{words.quoted(self.title)} is fitted to a logarithm, so it predicts typical values, not averages."
        return [said] * self.fit.predicts_median

    @cached_property
    def needs(self) -> list[str]:
        """The columns that its predictions depend on."""
        terms, slopes = self.design.terms, self.fit.slopes
        if slopes is not None and not self.fit.equations:  # A penalty may have dropped some.
            terms = tuple(term for term, columns in self.design.term_columns.items() if slopes[:, columns].any())
        return list(dict.fromkeys([*columns_in(terms), *filter(None, [self.fit.exposure])]))

    @property
    def groupings(self) -> list[str]:
        """The columns whose groups have effects of their own."""
        effects = self.fit.random_effects
        return list(dict.fromkeys(name for each in effects.random for name in each.term.group)) if effects else []

    def unweighted(self) -> "NamedModel":
        return replace(self, fit=self.fit.unweighted())

    @np.errstate(all="ignore")
    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        return _finite(self.fit.predict(frame, length, task))

    @np.errstate(all="ignore")
    def held_out(self, rows: Ints, held: Ints, shared: Shared, task: Task, cases: Floats | None = None) -> Floats:
        """
        Targets × `held`, from a refit to `rows`, or to so many `cases` of each row of the table. A level of the outcome
        that those lack has no chance.
        """
        if cases is None:
            refit = self.fit.refit_rows(rows, shared, task.part(0, 0.9))
        else:
            data = self.design.data
            weights = Column(
                words.unused_name("cases", data.names), Kind.NUMBER, np.pad(cases, (0, len(data) - len(cases)))
            )
            data = replace(data.with_column(weights), study=Study(data.study.roles, Weight(weights.name)))
            refit = self.fit.refit(replace(self.design, data=data, rows=np.flatnonzero(cases)), task.part(0, 0.9))
        found = _finite(refit.predict_rows(held, task.part(0.9, 1)))
        if not self.fit.levels:
            return found
        by_level = dict(zip(refit.levels, found, strict=True))
        return np.array([by_level.get(level, np.zeros(len(held))) for level in self.fit.levels])


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)
