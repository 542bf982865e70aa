"""How many cases, and how many events, stand behind a line of a table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.inference.regression.tables import Columns
from core.models.base import Model
from core.models.outcome import counted_cases
from core.results.table import Heading

_CASES = Heading("n", "N", "How many of those in the model the line is about.", "count")
_EVENTS = Heading("events", "Events", "How many events there were among them.", "count")
_EXPOSURE = Heading("exposure", "Exposure", "Their total time or size at risk.", "count")


@dataclass(frozen=True, eq=False)
class Counts:
    """For each row used. Sampling weights do not count."""

    cases: Floats
    events: Floats | None
    exposure: Floats | None

    @classmethod
    def of(cls, fit: Model) -> "Counts":
        design, trials = fit.design, fit.trials
        times = np.ones(len(design.rows)) if design.frequencies is None else design.frequencies
        weights = next((name for name in fit.weight_columns if trials is None or name != trials.name), None)
        if fit.outcome_kind in ("yes_no", "ordered"):
            counted = counted_cases(design.data, design.rows, weights)
            times = times if counted is None else times * counted
        return cls(
            times if trials is None else times * trials.values[design.rows],
            None if (events := fit.events) is None else times * events,
            times * design.data[fit.exposure].values[design.rows] if fit.exposure else None,
        )

    def columns(self, members: Sequence[Bools | None]) -> Columns:
        return [
            (heading, [None if own is None else round(float(values @ own), 6) for own in members])
            for heading, values in ((_CASES, self.cases), (_EVENTS, self.events), (_EXPOSURE, self.exposure))
            if values is not None
        ]
