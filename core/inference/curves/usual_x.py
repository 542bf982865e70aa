"""Whether a column looks like a dose or a time."""

import numpy as np

from core.arrays import Floats
from core.data.column import Column
from core.data.headings import words_in

_USUAL_NAMES = {
    "dose": {"dose", "dosis", "conc", "concentration", "substrate", "ligand", "nm", "um", "µm", "mm", "molar"},
    "time": {
        "time",
        "zeit",
        "t",
        "age",
        "day",
        "days",
        "hour",
        "hours",
        "h",
        "min",
        "minutes",
        "week",
        "weeks",
        "year",
    },
}


def usual_x(column: Column, values: Floats) -> str:
    """ "dose" for a dilution series, and otherwise what the name says, if anything."""
    said, steps = set(words_in(column.name)), np.unique(values[values > 0])
    if said & _USUAL_NAMES["time"]:
        return "time"
    ratios = steps[1:] / steps[:-1]
    is_diluted = 4 < len(steps) <= min(30, len(values) / 2) and values.min() >= 0 and np.quantile(ratios, 0.25) > 1.6
    return "dose" if is_diluted or said & _USUAL_NAMES["dose"] else ""
