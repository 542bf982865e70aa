"""Ridge, lasso, LARS and component regressions: linear predictors with no standard errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.data.column import Column
from core.design.design import Design, Frame
from core.design.wide import Shared, WideDesign
from core.models.base import Model, OutcomeKind
from core.models.scale import LinkScale, Scale
from core.options.terms import columns_in
from core.task import Task


@dataclass(frozen=True, eq=False)
class RegularizedFit(Model):
    design: WideDesign
    # For every row of the table. A yes/no outcome is 1 or 0 here.
    outcomes: tuple[Column, ...]
    # For each outcome, in the columns' own units.
    intercepts: Floats
    betas: Floats
    # Fits another design, choosing afresh whatever was chosen from the data.
    learn: Callable[[WideDesign, Task], "RegularizedFit"]
    tuned_by_hand: bool = False
    inverse_link: Callable[[Floats], Floats] = lambda linear: linear
    # For a yes/no outcome, what follows the word "chance".
    event: str = ""

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "yes_no" if self.event else "number"

    @property
    def targets(self) -> Sequence[Column]:
        return self.outcomes

    @property
    def scales(self) -> Sequence[Scale]:
        return [LinkScale(self.outcomes[0], event=self.event)] if self.event else super().scales

    @property
    def slopes(self) -> Floats:
        return np.pad(self.betas, ((0, 0), (1, 0)))

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        blocks = [self.betas @ block for _, block in self.design.blocks(frame, length, task)]
        return self.inverse_link(self.intercepts[:, None] + np.hstack(blocks))

    def refit(self, design: Design, task: Task) -> "RegularizedFit":
        return self.learn(WideDesign(design.data, design.rows, design.terms, together=self.design.together), task)

    def refit_rows(self, rows: Ints, shared: Shared, task: Task) -> "RegularizedFit":
        return self.learn(replace(self.design, rows=rows, shared=shared), task)

    def narrowed(self, varied: set[str]) -> "RegularizedFit":
        """Other plain numbers are folded into the intercept, so that thousands of columns do not slow a drag."""
        design, betas = self.design, self.betas
        varied = varied.union(columns_in(tuple(term for term in design.terms if len(term) > 1)))
        held = [term for term in design.terms if term[0] not in varied and not design.variables[term[0]].is_category]
        folded, typical = design.columns_of(held) - 1, np.array([design.variables[name].typical for (name,) in held])
        terms = set(design.terms).difference(held)
        return replace(
            self,
            design=replace(design, terms=tuple(term for term in design.terms if term in terms)) if held else design,
            intercepts=self.intercepts + betas[:, folded] @ typical,
            betas=np.delete(betas, folded, axis=1),
        )
