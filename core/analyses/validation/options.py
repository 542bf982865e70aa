"""What the user can set for the validation of a model."""

from typing import Annotated

from core.data.dataset import Dataset
from core.errors import Incomplete
from core.inference.regression.options import Confidence
from core.options.analyses_field import TestedModelField
from core.options.base import Options
from core.options.fields import NumberField


class ValidationOptions(Options, frozen=True, kw_only=True):
    model: Annotated[
        str | None, TestedModelField("Model", "The model to test on this table's rows. This follows its edits.")
    ] = None
    threshold: Annotated[
        float,
        NumberField(
            "Threshold (for a yes or no)",
            "A row whose chance is above this is predicted to have the event. Choose it before you see these results.",
            0,
            1,
            percentage=True,
        ),
    ] = 0.5
    confidence: Confidence = 0.95

    def check(self, data: Dataset) -> None:
        super().check(data)
        if self.model is None:
            raise Incomplete("Under “Model”, choose one that you have fitted to other rows, such as another table's.")
