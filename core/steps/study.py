"""Says what is known of the study: a column's role, or what the rows weigh."""

from typing import Annotated, ClassVar

import msgspec

from core.data.dataset import Dataset
from core.data.study import Study, Weight, WeightKind
from core.options.fields import NUMBERS, ChoiceField, ColumnField
from core.steps.base import Step, StepContext

_KINDS = {"frequency": "How many cases the row stands for", "sampling": "A survey's sampling weight"}


def _is_sample(step: "SetWeight") -> bool:
    return step.kind == "sampling"


class SetWeight(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "weight"
    dialog_title: ClassVar[str] = "Weight the Rows"
    dialog_help: ClassVar[str] = "Every analysis and plot of this table uses the weights, or says that it cannot."

    column: Annotated[str | None, ColumnField("Weights", "Empty it to turn the weights off.", NUMBERS, fewest=0)] = None
    kind: Annotated[WeightKind, ChoiceField("Each weight is", "This decides the standard errors.", _KINDS)] = (
        "frequency"
    )
    strata: Annotated[
        str | None,
        ColumnField("Strata (if any)", "The parts of the population sampled apart.", fewest=0, applies=_is_sample),
    ] = None
    clusters: Annotated[
        str | None,
        ColumnField("Clusters (if any)", "What was drawn first, such as schools.", fewest=0, applies=_is_sample),
    ] = None

    @property
    def weight(self) -> Weight | None:
        design = (self.strata, self.clusters) if _is_sample(self) else (None, None)
        return Weight(self.column, self.kind, *design) if self.column else None

    def describe(self) -> str:
        return f"Use {self.weight.in_words()}" if self.weight else "Turn the weights off"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return data

    def study_after(self, study: Study) -> Study:
        return msgspec.structs.replace(study, weight=self.weight)
