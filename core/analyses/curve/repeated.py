"""Curves that were repeated in runs, summed up and compared with the run as the unit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.analyses.curve.study import Curves
from core.arrays import Bools, Ints
from core.inference.curves.across import Comparison, averaged
from core.inference.curves.estimates import Estimate
from core.inference.curves.fit import FEW_CURVES
from core.stats.adjust import adjusted
from core.stats.significance.t_tests import TTest


@dataclass(frozen=True, eq=False)
class Gap:
    comparison: Comparison
    test: TTest
    # One ratio or difference.
    estimate: Estimate
    # Adjusted for the number of groups.
    p: float


@dataclass(frozen=True, eq=False)
class Repeated:
    curves: Curves

    @property
    def labels(self) -> tuple[str, ...]:
        return self.curves.points.group_labels

    def fitted_in(self, group: int) -> Ints:
        return np.flatnonzero(self.curves.fit.settled & (self.curves.points.group == group))

    @cached_property
    def sizes(self) -> Ints:
        """Each group's runs that have a fit."""
        return np.bincount(self.curves.points.group, self.curves.fit.settled).astype(int)

    @cached_property
    def means(self) -> dict[str, Estimate]:
        curves = self.curves
        return {
            key: averaged(each, curves.points.group, curves.options.confidence, curves.varies(each))
            for key, each in curves.estimates.items()
        }

    @cached_property
    def comparisons(self) -> list[Comparison]:
        later, run = range(1, len(self.labels) if len(self.labels) <= FEW_CURVES else 0), self.curves.points.run
        test = self.curves.options.run_test
        return [each for g in later if (each := Comparison.of(g, self.fitted_in(g), self.fitted_in(0), run, test))]

    @cached_property
    def gaps(self) -> dict[str, list[Gap]]:
        """By parameter, the leading ones first."""
        curves, found = self.curves, dict[str, list[Gap]]()
        for each in filter(curves.varies, dict.fromkeys([*curves.leads, *curves.estimates.values()])):
            if each.parameter is curves.anchor:
                continue
            tests = {one: test for one in self.comparisons if (test := one.tested(each))}
            ps = adjusted(np.array([test.p for test in tests.values()]), "holm")
            for (comparison, test), p in zip(tests.items(), ps, strict=True):
                ends = np.array([test.estimate, *test.interval(curves.options.confidence)])[:, None]
                value, low, high = np.exp(ends.clip(-700, 700)) if each.parameter.positive else ends
                gap = Estimate(each.parameter, value, np.array([test.se]), low, high)
                found.setdefault(each.parameter.key, []).append(Gap(comparison, test, gap, float(p)))
        return found

    @cached_property
    def loose(self) -> Bools:
        """The curves that count, though their leading parameter is not pinned down."""
        return self.curves.leads[0].is_vague & self.curves.fit.settled
