"""What the user can set for a comparison of the models tried."""

from typing import Annotated

from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ColumnField
from core.options.tried_field import MOST_COMPARED, TriedField


class TriedOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None, ColumnField("Outcome", "The column that the models explain.", NUMBERS + CATEGORIES)
    ] = None
    models: Annotated[
        tuple[int, ...],
        TriedField("Models", f"Those to set side by side, up to {MOST_COMPARED}. Unless you choose, it is the latest."),
    ] = ()
