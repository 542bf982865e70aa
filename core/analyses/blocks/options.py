"""What the user can set for a regression in blocks."""

from itertools import accumulate
from typing import Annotated

from core.inference.regression.options import MORE, Confidence
from core.options.base import Options
from core.options.fields import NUMBERS, PREDICTORS, ColumnField, FlagField
from core.options.model_fields import TermsField
from core.options.terms import Terms, distinct


def _later(place: int) -> TermsField:
    """It shows once the block before it has something."""
    return TermsField(
        f"Block {place}",
        "Any columns to add after those.",
        PREDICTORS,
        fewest=0,
        applies=lambda options: any(options.blocks[place - 2 :]),
    )


class BlocksOptions(Options, frozen=True, kw_only=True):
    """It has no `terms`, so its blocks are not among the models tried."""

    outcome: Annotated[str | None, ColumnField("Outcome", "The number to be explained.", NUMBERS)] = None
    block_1: Annotated[Terms, TermsField("Block 1", "The columns to allow for first.", PREDICTORS)] = ()
    block_2: Annotated[Terms, TermsField("Block 2", "The columns that may add to those.", PREDICTORS)] = ()
    block_3: Annotated[Terms, _later(3)] = ()
    block_4: Annotated[Terms, _later(4)] = ()
    block_5: Annotated[Terms, _later(5)] = ()
    robust: Annotated[
        bool, FlagField("Robust errors (HC3)", "Tests that hold up when the spread is uneven.", section=MORE)
    ] = False
    confidence: Confidence = 0.95

    @property
    def blocks(self) -> tuple[Terms, ...]:
        return self.block_1, self.block_2, self.block_3, self.block_4, self.block_5

    @property
    def models(self) -> dict[int, Terms]:
        """By the number of each block that has terms: those, after all the earlier ones."""
        so_far = map(distinct, accumulate(self.blocks))
        return {place + 1: terms for place, terms in enumerate(so_far) if self.blocks[place]}
