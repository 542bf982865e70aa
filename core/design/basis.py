"""What a number is turned into wherever it enters a model's terms: its logarithm, or a spline's columns."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.errors import UserError
from core.stats.splines import natural_basis, natural_knots


@dataclass(frozen=True)
class Spline:
    # The two ends among them.
    knots: tuple[float, ...]

    @property
    def df(self) -> int:
        return len(self.knots) - 1


Basis = Spline | Literal["log"]


def expanded(values: Floats, basis: Basis | None) -> Floats:
    """Columns × rows. What has no logarithm is blank."""
    if isinstance(basis, Spline):
        return natural_basis(values, basis.knots)
    return (np.log(np.where(values > 0, values, np.nan)) if basis else values)[None]


def basis_in(data: Dataset, rows: Ints, name: str, asked: Basis | int) -> Basis:
    """A whole number asks for a spline with those degrees of freedom, whose knots these rows decide."""
    if isinstance(asked, Spline):
        return asked
    values = data[name].values[rows]
    if asked == "log":
        if np.any(values <= 0):
            raise UserError(
                f"{words.quoted(name)} is zero or less in {data.name_rows(rows[values <= 0])}, which has no logarithm. "
                "Choose a spline under “Curve”, or make a column of the log with something added first."
            )
        return asked
    if len(np.unique(values[:1000])) <= asked and (count := len(np.unique(values))) <= asked:
        way = f"Give it at most {count - 1}" if count > 2 else "Turn the spline off"
        raise UserError(
            f"{words.quoted(name)} has only {words.count(count, 'different value')}, too few for a spline with {asked} "
            f"degrees of freedom. {way} under “Curve”."
        )
    return Spline(natural_knots(values, asked, None if data.frequencies is None else data.frequencies[rows]))
