"""What running an analysis gives."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from core.options.base import Options
from core.results.findings import ColumnOffer, Findings, PlotOffer

if TYPE_CHECKING:  # Models need SciPy, which the window starts without.
    from core.models.base import Model


@dataclass(frozen=True, eq=False)
class Result:
    findings: Findings
    plots: tuple[PlotOffer, ...] = ()
    columns: tuple[ColumnOffer, ...] = ()
    fit: "Model | None" = None
    # The options with whatever was left to the data filled in, if anything was.
    in_force: Options | None = None
    # Work that a later run can use again for as long as this result lasts.
    keeps_alive: object = None
