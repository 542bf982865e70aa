"""What the user can set for an exploratory factor analysis."""

from typing import Annotated

from core.inference.multivariate.items import MOST_ROTATED, ROTATIONS, hiding_field
from core.inference.multivariate.options import columns_field, count_field
from core.options.base import Options
from core.options.fields import ChoiceField

METHODS = {"ml": "Maximum likelihood", "minres": "Minimum residual", "pa": "Principal axes"}


class FactorOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], columns_field("Items", "The questions or tests to sort into factors.", 3)] = ()
    factors: Annotated[
        int | None,
        count_field("Factors", "Left empty, parallel analysis decides.", MOST_ROTATED, placeholder="Automatic"),
    ] = None
    rotation: Annotated[
        str, ChoiceField("Rotation", "Turns the factors so that each item loads on few of them.", ROTATIONS)
    ] = "oblimin"
    method: Annotated[
        str, ChoiceField("Extraction", "Only maximum likelihood tests the fit. The others assume less.", METHODS)
    ] = "ml"
    correlation: Annotated[
        str,
        ChoiceField(
            "Correlations",
            "Polychoric ones suit ratings with few points, whose Pearson correlations are too low.",
            {"pearson": "Pearson", "polychoric": "Polychoric"},
        ),
    ] = "pearson"
    hide_below: Annotated[float, hiding_field()] = 0.3
