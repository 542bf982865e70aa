"""The second stage of a two-stage analysis: each run's estimate is one observation."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.inference.curves.estimates import Estimate, t_value
from core.inference.curves.fit import quietly
from core.stats.significance.t_tests import SampleMoments, TTest, one_sample, student, welch

TESTS = {"paired": "paired t test", "pooled": "t test with pooled variance", "welch": "Welch's t test"}


def _observed(estimate: Estimate) -> Floats:
    return np.log(estimate.value) if estimate.parameter.positive else estimate.value


@quietly
def averaged(estimate: Estimate, group: Ints, confidence: float, varies: bool = True) -> Estimate:
    """For each group, over its curves that have a value. The mean is geometric for a parameter that is positive."""
    values = _observed(estimate)
    known = np.isfinite(values)
    n = np.bincount(group, known)
    mean = np.bincount(group, np.where(known, values, 0)) / n
    se = np.sqrt(np.bincount(group, np.where(known, values - mean[group], 0) ** 2) / (n - 1) / n)
    se = np.where(varies & (n > 1), se, np.nan)
    reach, scale = t_value(n - 1.0, confidence) * se, np.exp if estimate.parameter.positive else np.asarray
    return Estimate(estimate.parameter, scale(mean), se, scale(mean - reach), scale(mean + reach))


@dataclass(frozen=True, eq=False)
class Comparison:
    """Of a later group with the first."""

    group: int
    # A key of `TESTS`.
    test: str
    # The curves of each that take part. If paired, they are in the same order of runs.
    own: Ints
    first: Ints

    @classmethod
    def of(cls, group: int, own: Ints, first: Ints, run: Ints, test: str) -> "Comparison | None":
        """Pairing gives way to a pooled test if it would leave out most of either group's runs."""
        if min(len(own), len(first)) < 2:
            return None
        both, in_own, in_first = np.intersect1d(run[own], run[first], return_indices=True)
        if test == "paired" and len(both) >= max(2, len(own) / 2, len(first) / 2):
            return cls(group, test, own[in_own], first[in_first])
        return cls(group, "pooled" if test == "paired" else test, own, first)

    @quietly
    def tested(self, estimate: Estimate) -> TTest | None:
        """In the log, for a parameter that is positive. Nothing, if the runs do not vary."""
        own, first = _observed(estimate)[self.own], _observed(estimate)[self.first]
        samples = [SampleMoments.of(each) for each in ([own - first] if self.test == "paired" else [own, first])]
        if not sum(each.sd for each in samples) > 1e-9 * np.abs(own).max():
            return None
        if self.test == "paired":
            return one_sample(samples[0])
        return (welch if self.test == "welch" else student)(samples[0], samples[1], 0, "two_sided")
