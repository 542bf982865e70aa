"""Whether the groups differ, in words."""

import numpy as np

from core import words
from core.analyses.one_way.sample import Sample
from core.inference.group_tests import wording
from core.inference.group_tests.amounts import Amounts, digits_for
from core.inference.group_tests.layout import Stacked
from core.inference.means.comparisons import Comparisons
from core.inference.means.sentences import differences_sentence
from core.stats.significance.one_way import Test


def verdict(sample: Sample, name: str, test: Test, by_rank: bool, confidence: float) -> tuple[str, ...]:
    column, levels, moments = sample.outcome.column, sample.levels, sample.moments
    centres, centre = (sample.medians, "median") if by_rank else (moments.means + moments.origin, "average")
    what, among = f"{'average ' * (not by_rank)}{column.noun}", f"by {sample.group.column.noun}"
    if isinstance(sample.data, Stacked):
        what, among = (
            f"the {'typical value' if by_rank else 'average'}",
            f"between the {words.whole(len(levels))} columns",
        )
    finding = f"{what} differs {among}"
    finding = words.capitalised(finding) if what != column.noun else finding
    if not test.p < 1 - confidence:
        finding = f"The data leave open whether {what} differs {among}"
    low, high = np.argsort(centres, kind="stable")[[0, -1]]
    digits = digits_for(centres[high], float(np.ptp(centres)))
    least, most = (Amounts(column).value(centres[i], digits) for i in (low, high))
    span = f"The {centre}s run from {least} for {levels[low]} to {most} for {levels[high]}."
    evidence = f"{name}, {wording.f_statement(test)}, {words.p_statement(test.p)}"
    return wording.answer(f"{finding} ({evidence}).", f"Every {centre} is {least}." if least == most else span)


def differences(sample: Sample, pairs: Comparisons) -> str:
    def told(i: int) -> str:
        ends = pairs.differences.value[i], pairs.low[i], pairs.high[i]
        gap, (first, second) = Amounts(sample.outcome.column).gap(*ends, pairs.groups.confidence), pairs.spoken(i)
        return f"{first} is {gap.size} {gap.than} {second} ({gap.interval})"

    return differences_sentence(pairs, told if sample.outcome.column.clock else None)
