"""What the product says of a study, and what an ideal test would."""

import numpy as np
from scipy import stats

from core.data.column import Column, Kind
from tests.simulation.studies import RIGHT, study
from tests.support import analyse

# An ideal test spends the whole allowance of false alarms on the one fault that it knows to look for.
_ALLOWANCE = 0.1


def warnings_of(made):
    notices = analyse(made.data, **made.recipe).findings.notices
    return {notice.code for notice in notices if notice.level == "warning"}


def trials(family, rows, fault, seeds, designs="report"):
    return [warnings_of(study(family, rows, fault, seed, designs)) for seed in seeds]


def share_warned(found, fault):
    """Of sound and trivial studies, the share with any warning. Of faulty ones, the share with the right one."""
    return float(np.mean([RIGHT[fault] in codes if fault in RIGHT else bool(codes) for codes in found]))


def ideal_power(family, rows, fault, seeds, designs="report"):
    return float(np.mean([_ideal_p(study(family, rows, fault, s, designs), fault) < _ALLOWANCE for s in seeds]))


def _ideal_p(made, fault):
    misses = made.data["y"].values - made.mean
    if fault == "overdispersion":
        return stats.chi2.sf(np.sum(misses**2 / made.mean), len(misses))
    if fault == "spread":
        squares = np.vstack([misses, np.random.default_rng(1).normal(size=(400, len(misses)))]) ** 2
        ratios = squares @ made.pattern**-2 / squares.sum(axis=1)
        return np.mean(ratios[1:] <= ratios[0])
    data = made.data.with_column(Column("pattern", Kind.NUMBER, made.pattern, version="pattern"))
    result = analyse(data, **made.recipe | {"terms": [*made.recipe["terms"], "pattern"]})
    p = result.findings.table("anova").value("pattern", "p")
    return 1 if p is None else p
