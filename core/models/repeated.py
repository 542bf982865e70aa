"""Subjects who were each measured on every occasion: the multivariate linear model, read as one equation."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy.linalg

from core import words
from core.arrays import Floats
from core.design.design import Design
from core.errors import UserError
from core.models.base import Regression
from core.models.scale import Scale
from core.options.terms import Terms
from core.stats.estimates import Coefficients
from core.stats.significance.repeated import Within
from core.task import Task


@dataclass(frozen=True, eq=False)
class RepeatedFit(Regression):
    """Its design's rows are subjects × occasions. Its terms are each of `between` crossed with all those within."""

    between: Terms
    # Occasions × orthonormal directions among the subjects, and what takes those to the coefficients.
    effects: Floats
    to_coefficients: Floats
    # Subjects × occasions, and their sums of squares and products.
    left: Floats
    error: Floats

    @classmethod
    def of(cls, design: Design, outcome_name: str, between: Terms, occasions: int) -> Self:
        outcome, subjects = design.variable(design.data[outcome_name]), len(design.rows) // occasions
        own = replace(design, rows=design.rows[::occasions], terms=between)
        x, y = own.model_matrix(own.frame(own.rows), subjects).T, outcome.values.reshape(subjects, occasions)
        x[:, 1:] -= x[:, 1:].mean(axis=0)
        roots = np.sqrt(np.ones(subjects) if own.frequencies is None else own.frequencies)[:, None]
        basis, triangle = scipy.linalg.qr(x * roots, mode="economic")
        rank, df = x.shape[1], own.cases - x.shape[1]
        if subjects < rank or np.any(np.abs(np.diag(triangle)) <= 1e-8 * np.linalg.norm(triangle, axis=0)):
            raise UserError(
                f"The effects of {words.quoted_listing(own.variables)} cannot be told apart: a combination of groups "
                "has no subject, or a covariate follows from the rest. Remove one, or merge some levels."
            )
        if df < 2:
            raise UserError(
                f"There are too few subjects: this needs {words.whole(rank + 2)}. Add some, or check the columns in "
                f"use: {words.quoted_listing(design.variables)}."
            )
        centred = (y - outcome.typical) * roots
        effects = centred.T @ basis
        left = centred - basis @ effects.T
        # As many subjects as there are directions, and well spread, fix all the coefficients.
        chosen = scipy.linalg.qr(basis.T, mode="r", pivoting=True)[1][:rank]
        rows = design.rows.reshape(subjects, occasions)[chosen].T.ravel()
        matrix = design.model_matrix(design.frame(rows), len(rows)).T
        to_coefficients = np.linalg.solve(matrix, np.kron(np.eye(occasions), (basis / roots)[chosen]))
        values, error = to_coefficients @ effects.ravel(), left.T @ left
        values[0] += outcome.typical
        sizes, directions = np.linalg.eigh(error / df)
        root = to_coefficients @ np.kron(directions * np.sqrt(sizes.clip(0)), np.eye(rank))
        none = np.zeros(len(values))
        coefficients = Coefficients(values, root, none, none == 0, np.zeros((len(values), 0)), df)
        scale = Scale(outcome.column)
        return cls(design, outcome, coefficients, scale, between, effects, to_coefficients, left / roots, error)

    def refit(self, design: Design, task: Task) -> Self:
        return self.of(design, self.outcome.name, self.between, len(self.effects))

    def within(self, design_rows: Floats) -> Within:
        """For a hypothesis that crosses some contrasts among the occasions with some among the subjects."""
        weights = (design_rows @ self.to_coefficients).reshape(-1, *self.effects.shape)
        occasions, subjects = (
            scipy.linalg.orth(np.moveaxis(weights, axis, 0).reshape(weights.shape[axis], -1), 1e-7) for axis in (1, 2)
        )
        error = occasions.T @ self.error @ occasions
        if np.trace(error) <= 1e-20 * (np.trace(self.error) + np.sum(self.effects**2)):
            error = error * np.nan
        squares = float(np.sum((occasions.T @ self.effects @ subjects) ** 2))
        return Within(squares, occasions.shape[1] * subjects.shape[1], error, int(self.coefficients.df))
