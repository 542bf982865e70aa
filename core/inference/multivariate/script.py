"""The lines of R and Python that the scripts of these analyses start with."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.scripting.code import listed
from core.scripting.script import Script


def on_matrix(columns: Sequence[str], scale: bool, r: Sequence[str], python: Sequence[str]) -> Script:
    """The given lines, after those that make the matrix `x`."""
    return Script(
        r=(
            f"x <- na.omit(data[c({listed(columns)})])",
            "x <- scale(x[sapply(x, sd) > 0])" if scale else "x <- scale(x, scale = FALSE)",
            *r,
        ),
        python=(
            f"x = data[[{listed(columns)}]].dropna()",
            "x = ((x - x.mean()) / x.std()).dropna(axis=1)" if scale else "x = x - x.mean()",
            *python,
        ),
    )


def starting_from(name: str, values: Floats) -> Script:
    """A list of the values, line after line."""
    why = Script.saying(f"The search starts from `{name}`, where Plainfit's own, from random starts, ended.")
    return why + Script((), (), {name: np.array([float(f"{value:.8g}") for value in values.ravel()])})
