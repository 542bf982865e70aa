"""A model that predicts but has no standard errors, and the result that carries it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.data.column import Column
from core.design.design import Frame
from core.prediction.design import ManyDesign
from core.results.result import Result
from core.task import Task


@dataclass(frozen=True, eq=False)
class Equations:
    """One for each outcome, in the columns' own units."""

    design: ManyDesign
    # What is predicted, for every row of the table. A yes/no outcome is 1 or 0 here.
    outcomes: tuple[Column, ...]
    intercepts: Floats
    slopes: Floats
    # Learns again from another design's rows, choosing afresh whatever was chosen from the data.
    refit: Callable[[ManyDesign, Task], "Equations"]
    # Whether the user, and not the data, set how complex it is.
    set_by_hand: bool = False
    response: Callable[[Floats], Floats] = lambda linear: linear
    of_chances: bool = False

    def fitted(self, frame: Frame, length: int, task: Task) -> Floats:
        """A line for each outcome."""
        blocks = [self.slopes @ lines for _, lines in self.design.blocks(frame, length, task)]
        return self.response(self.intercepts[:, None] + np.hstack(blocks))

    def fitted_rows(self, task: Task) -> Floats:
        return self.fitted(self.design.frame(self.design.rows), len(self.design.rows), task)


@dataclass(frozen=True, eq=False, kw_only=True)
class PredictiveResult(Result):
    equations: Equations
    # Keeps alive the work that a dragged line need not repeat.
    study: Any = None
