"""What the product says of made-up studies."""

import numpy as np

from tests.simulation.studies import RIGHT, study
from tests.support import analyse


def trials(family, rows, fault, seeds, designs="report"):
    """For each study, the level of each of its notices."""
    made = (study(family, rows, fault, seed, designs) for seed in seeds)
    return [{n.code: n.level for n in analyse(each.data, **each.recipe).findings.notices} for each in made]


def share_warned(found, fault):
    """Of sound and trivial studies, the share with any warning. Of faulty ones, the share with the right one."""
    if fault in RIGHT:  # A clear fault that has no remedy is a note.
        return float(np.mean([each.get(RIGHT[fault]) in ("warning", "note") for each in found]))
    return float(np.mean(["warning" in each.values() for each in found]))


def share_ticked(found, fault):
    return float(np.mean([each.get(RIGHT[fault]) == "passed" for each in found]))
