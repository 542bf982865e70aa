"""What the user can set for a comparison of models."""

from typing import Annotated

from core.inference.validation.options import ByUnit, Folds, Together, terms_field
from core.options.analyses_field import ModelsField
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ColumnField, FlagField
from core.options.terms import Terms


def _none_ticked(options: "CompareOptions") -> bool:
    return not options.models


class CompareOptions(Options, frozen=True, kw_only=True):
    models: Annotated[
        tuple[str, ...], ModelsField("Models", "The project's regressions to compare, all of one outcome.")
    ] = ()
    outcome: Annotated[
        str | None,
        ColumnField("Outcome", "What the usual models are to predict.", NUMBERS + CATEGORIES, applies=_none_ticked),
    ] = None
    terms: Annotated[Terms, terms_field(applies=_none_ticked)] = ()
    learners: Annotated[
        bool,
        FlagField(
            "Also a forest and boosting", "They find curves and interactions, and take longer.", applies=_none_ticked
        ),
    ] = False
    folds: Folds = 10
    keep_together: Together = None
    by_unit: ByUnit = True
