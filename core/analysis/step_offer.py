"""A column that joins the table as a step, and so follows later changes to the data."""

from dataclasses import dataclass

from core.results.findings import ColumnOffer
from core.steps.live import Computed


@dataclass(frozen=True, eq=False)
class StepOffer(ColumnOffer):
    step: Computed
