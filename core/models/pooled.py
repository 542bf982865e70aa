"""One model fitted to several imputed tables, pooled by Rubin's (1987) rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.design.design import Design, Frame
from core.errors import UserError
from core.models.base import Model, OutcomeKind, Predictions
from core.models.equation import Equation
from core.models.scale import Scale
from core.stats.estimates import Coefficients, Estimates
from core.stats.imputation import barnard_rubin
from core.task import Task


@dataclass(frozen=True, eq=False)
class PooledCoefficients(Coefficients):
    # The columns of `root` that come from the spread between imputations.
    between: Floats
    complete_df: float

    @classmethod
    def of(cls, each: Sequence[Coefficients]) -> "PooledCoefficients":
        m, first, every = len(each), each[0], np.eye(len(each[0].values))
        values = np.array([own.shifted(every) @ own.values for own in each])
        within = np.linalg.qr(np.hstack([own.shifted(every) @ own.root for own in each]).T / np.sqrt(m))[1].T
        between = (values - values.mean(0)).T * np.sqrt((1 + 1 / m) / (m - 1))
        ties, root = first.shifted(every) @ first.dependencies, np.hstack([within, between])
        found = cls(values.mean(0), root, 0 * first.shift, first.kept, ties, first.df, between, first.df)
        return replace(found, df=float(np.nanmean(found.each_df)))

    @np.errstate(all="ignore")
    def missing_share(self, rows: Floats) -> Floats:
        return np.sum((rows @ self.between) ** 2, 1) / np.sum((rows @ self.root) ** 2, 1)

    def combine(self, rows: Floats, ignoring: Bools | None = None) -> Estimates:
        df = barnard_rubin(np.nan_to_num(self.missing_share(rows)), self.between.shape[1], self.complete_df)
        return replace(super().combine(rows, ignoring), df=df)

    @property
    def each_df(self) -> Floats:
        return np.asarray(self.combine(np.eye(len(self.values))).df)

    @cached_property
    def each(self) -> Estimates:
        return replace(super().each, df=self.each_df)


@dataclass(frozen=True, eq=False)
class _PooledEquation(Equation):
    like: Equation = field(kw_only=True)

    def response(self, linear: Floats) -> Floats:
        return self.like.response(linear)

    @property
    def of_chances(self) -> bool:
        return self.like.of_chances

    def joint_test(self, design_rows: Floats, residual_df: float | None = None) -> tuple[float, int, float]:
        return super().joint_test(design_rows, float(np.mean(self.estimate(design_rows).df)))


class Pooled(Model):
    def __init__(self, fits: Sequence[Model]) -> None:
        self.fits, self.first, self.design = fits, fits[0], fits[0].design

    @cached_property
    def equations(self) -> Sequence[Equation]:
        return [
            _PooledEquation(
                own.design,
                own.outcome,
                PooledCoefficients.of([fit.equations[place].coefficients for fit in self.fits]),
                own.scale,
                versus=own.versus,
                like=own,
            )
            for place, own in enumerate(self.first.equations)
        ]

    def term_test(self, columns: Ints) -> tuple[float, int, float]:
        """Wald's F, its df and its p, for these coefficients being zero in every equation."""
        rows = np.eye(self.design.width)[columns[self.equations[0].coefficients.kept[columns]]]
        size = len(rows) * len(self.equations)
        if not size:
            return np.nan, 0, np.nan

        def stacked(fit: Model) -> Coefficients:
            own = [(each.coefficients, each.coefficients.shifted(rows)) for each in fit.equations]
            values, root = (
                np.concatenate([at @ each.values for each, at in own]),
                np.vstack([at @ each.root for each, at in own]),
            )
            return Coefficients(values, root, np.zeros(size), np.ones(size, bool), np.zeros((size, 0)), own[0][0].df)

        found = PooledCoefficients.of([stacked(fit) for fit in self.fits])
        f = float(np.sum(np.linalg.lstsq(found.root, found.values)[0] ** 2)) / size
        return f, size, float(special.fdtrc(size, found.df, f))

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        return sum((fit.predict(frame, length, task) for fit in self.fits), np.zeros(1)) / len(self.fits)

    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        """Each end of an interval is pooled by itself, which keeps it lopsided."""
        each = [fit.predictions(frame, length, confidence) for fit in self.fits]
        values = np.array([own.value for own in each])
        if not each[0].average:
            return Predictions(values.mean(0))
        between = special.ndtri((1 + confidence) / 2) ** 2 * (1 + 1 / len(each)) * values.var(0, ddof=1)
        below, above = np.sqrt(np.mean((np.array([own.average for own in each]) - values[:, None]) ** 2, 0) + between)
        ends = np.clip(
            [values.mean(0) - below, values.mean(0) + above], *((0, 1) if self.predicts_chances else (None, np.inf))
        )
        return Predictions(values.mean(0), (ends[0], ends[1]))

    def refit(self, design: Design, task: Task) -> Self:
        raise UserError(
            "This refits its model, which cannot be done with imputed blanks. Turn off that model's imputation."
        )

    @property
    def outcome_kind(self) -> OutcomeKind:
        return self.first.outcome_kind

    @property
    def targets(self) -> Sequence[Column]:
        return self.first.targets

    @property
    def scales(self) -> Sequence[Scale]:
        return self.first.scales

    @property
    def levels(self) -> Sequence[str]:
        return self.first.levels

    @property
    def exposure(self) -> str | None:
        return self.first.exposure

    @property
    def event_name(self) -> str:
        return self.first.event_name

    @property
    def predicts_median(self) -> bool:
        return self.first.predicts_median
