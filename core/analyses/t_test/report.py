"""The tests on the samples, as sentences and tables."""

import math
from dataclasses import dataclass

import numpy as np

from core import words
from core.analyses.t_test.options import TTestOptions
from core.analyses.t_test.samples import Samples
from core.data.column import with_unit
from core.inference.group_tests import wording
from core.inference.group_tests.effects import effect_table
from core.inference.regression.tables import DEGREES, STANDARD_ERROR, interval_columns
from core.results.gap import Gap
from core.results.table import Heading, Table
from core.stats.significance import t_tests
from core.stats.significance.proportions import Estimate
from core.stats.significance.rank_tests import RankTest, rank_sum, signed_rank
from core.stats.significance.t_tests import TTest

_OF_A_TEST = [
    STANDARD_ERROR,
    Heading(
        "statistic", "Statistic", "t is how many standard errors lie between estimate and test value.", "statistic"
    ),
    DEGREES,
    wording.P,
]


@dataclass(frozen=True, eq=False)
class Report:
    samples: Samples
    options: TTestOptions
    student: TTest
    welch: TTest | None
    rank: RankTest
    d: Estimate

    @classmethod
    def of(cls, samples: Samples, options: TTestOptions) -> "Report":
        null, side = options.null_value, options.alternative
        if samples.group:
            a, b = samples.tested
            student, welch = (test(a.moments, b.moments, null, side) for test in (t_tests.student, t_tests.welch))
            rank = rank_sum(a.ordered, b.ordered, null, side)
        else:
            (only,) = samples.tested
            student, welch = t_tests.one_sample(only.moments, null, side), None
            made_from = np.abs((samples.measured or samples.tested)[0].values) + abs(null)
            rank = signed_rank(only.values - null, made_from, side)
        sizes = [each.moments.n for each in samples.tested]
        return cls(samples, options, student, welch, rank, t_tests.cohens_d(student, sizes, options.confidence))

    @property
    def leading(self) -> TTest:
        return self.welch or self.student

    @property
    def rank_name(self) -> str:
        return "Mann-Whitney" if self.welch else "Wilcoxon signed-rank"

    def _amount(self, value: float, digits: int = 8) -> str:
        return with_unit(words.number(value, digits), self.samples.unit)

    def _gap(self, null: float) -> Gap:
        """Measured from `null`."""
        confidence, side = self.options.confidence, self.options.alternative
        low, high = (end - null for end in self.leading.interval(confidence))
        return Gap(self.leading.estimate - null, low, high, confidence, self.samples.unit, side)

    def sentences(self) -> tuple[str, ...]:
        by_rank = self.options.by_rank and not math.isnan(self.rank.p)
        return (self._by_rank(), *self._by_means()) if by_rank else self._by_means()

    def _by_rank(self) -> str:
        samples, null = self.samples, self.options.null_value
        medians = [self._amount(each.median, 3) for each in samples.tested]
        test = f"{self.rank_name} test{f' against {self._amount(null)}' if null or not samples.group else ''}"
        found = f"The median {'difference' if samples.paired_with else samples.outcome.noun} is {medians[0]}"
        if samples.group:
            a, b = (each.name for each in samples.tested)
            found += f" where {samples.group.noun} is {a} and {medians[1]} where it is {b}"
        clear = self.rank.p < 1 - self.options.confidence
        verdict = "By rank, the gap is more than chance would explain" if clear else "By rank, the direction is open"
        return f"{found}. {verdict} ({test}, {words.p_statement(self.rank.p)})."

    def _by_means(self) -> tuple[str, ...]:
        samples, null = self.samples, self.options.null_value
        noun, gap, tested = samples.outcome.noun, self._gap(0), self._gap(null)
        against = f"{tested.size} {tested.than} {self._amount(null)} ({tested.interval}).{tested.caution()}"
        if samples.group:
            a, b = (each.name for each in samples.tested)
            lead = f"{noun} is {gap.size} where {samples.group.noun} is {a} {gap.than} where it is {b}"
        elif samples.paired_with:
            lead = f"{noun} is {gap.size} {gap.than} {samples.paired_with.noun} in the same row"
        else:
            mean, around = wording.sided_interval(gap.value, gap.low, gap.high, gap.confidence, gap.alternative)
            first = f"The average {noun} is {with_unit(mean, samples.unit)} ({around})."
            return (f"{first} That is {against}" if null or tested.caution() else first,)
        sentence = f"On average, {lead} ({gap.interval})."
        if not null:
            return (sentence + gap.caution(),)
        return sentence, f"The difference, {self._amount(gap.value, 3)}, is {against}"

    def context(self) -> tuple[str, ...]:
        samples, test, options = self.samples, self.leading, self.options
        apart = f"about {words.fixed(abs(self.d[0]), max(words.decimals_for(self.d[0], 1), 2))} standard deviations"
        d, n = wording.with_interval("Cohen's d", self.d, options.confidence), samples.tested[0].moments.n
        value = self._amount(options.null_value)
        if pair := samples.tested if samples.group else samples.measured:
            larger = max(abs(each.moments.mean) for each in pair)
            decimals = max(words.decimals_for(test.se, 2), words.decimals_for(larger))
            means = [with_unit(words.fixed(each.moments.mean, decimals), samples.unit) for each in pair]
            counted = (
                f"{words.whole(n)} and {words.whole(pair[1].moments.n)} rows"
                if samples.group
                else f"{words.whole(n)} pairs"
            )
            of = "" if samples.group else " of the differences"
            gap = f"The difference is {apart}{of} from {value}" if options.null_value else f"The gap is {apart}{of}"
            size = f"The averages are {means[0]} and {means[1]}, from {counted}. {gap} ({d})."
        else:
            size = f"Across {words.whole(n)} rows, the average is {apart} from the test value of {value} ({d})."
        name = "Welch's t" if self.welch else "paired t" if samples.paired_with else "t"
        statistic = f"{name}({words.number(test.df)}) = {words.fixed(test.statistic, 2)}"
        supposing = f"the true {'difference' if pair else 'average'} were {value}"
        lines = [size, wording.how_surprising(supposing, test.p, statistic, options.alternative)]
        if not math.isnan(self.rank.p):
            lines.append(f"The {self.rank_name} test, which uses ranks, gives {words.p_statement(self.rank.p)}.")
        if not (pair or options.null_value):
            lines.append("To compare it with something else, type a test value, or add groups or a paired column.")
        return (*lines, wording.NO_CAUSE) if pair else tuple(lines)

    def tables(self) -> tuple[Table, ...]:
        return self._tests(), self._groups(), self._effects()

    def _tests(self) -> Table:
        samples, confidence = self.samples, self.options.confidence
        tests = [("student", "Paired t" if samples.paired_with else "One-sample t", self.student)]
        estimate = f"The average of {samples.noun}."
        if self.welch:
            tests = [("welch", "Welch's t", self.welch), ("student", "Student's t", self.student)]
            estimate = "The average for {} minus that for {}.".format(*(each.name for each in samples.tested))
        lines: list[tuple[float, ...]] = [
            (t.estimate, *t.interval(confidence), t.se, t.statistic, t.df, t.p) for *_, t in tests
        ]
        lines.append((*[math.nan] * 4, self.rank.statistic, math.nan, self.rank.p))
        estimates, low, high, *rest = np.array(lines).T
        columns = [
            (
                Heading("estimate", "Difference" if self.welch or samples.measured else "Mean", estimate, "estimate"),
                estimates,
            ),
            *interval_columns(low, high, confidence),
            *zip(_OF_A_TEST, rest, strict=True),
        ]
        rows = [*(test[:2] for test in tests), ("rank", f"{self.rank_name} {'U' if self.welch else 'V'}")]
        how = "exact" if self.rank.exact else "from the normal curve, corrected for ties and continuity"
        note = f"{estimate} The rank test's p is {how}."
        return Table.of("tests", "Tests", "Test", rows, columns, note=note, unfolded=True)

    def _groups(self) -> Table:
        shown, confidence = (*self.samples.measured, *self.samples.tested), self.options.confidence
        n, mean, sd, median, low, high = np.array(
            [
                (m.n, m.mean, m.sd, each.median, *t_tests.one_sample(m).interval(confidence))
                for each in shown
                for m in [each.moments]
            ]
        ).T
        columns = [
            (Heading("n", "Rows", "How many rows are used.", "count"), n.astype(int)),
            (Heading("mean", "Mean", "The average.", "estimate"), mean),
            *interval_columns(low, high, confidence),
            (Heading("sd", "SD", "Standard deviation: how far values typically lie from the mean.", "estimate"), sd),
            (Heading("median", "Median", "The middle value.", "estimate"), median),
        ]
        heading = self.samples.group.name if self.samples.group else "Column"
        return Table.of("groups", "Means", heading, [(each.name, each.name) for each in shown], columns)

    def _effects(self) -> Table:
        (d, low, high), shrink = self.d, t_tests.hedges_correction(self.student.df)
        spread = "pooled SD" if self.welch else "SD of the differences" if self.samples.paired_with else "SD"
        effects = [
            ("cohens_d", "Cohen's d", self.d),
            ("hedges_g", "Hedges' g", (d * shrink, low * shrink, high * shrink)),
            ("rank_biserial", "Rank-biserial correlation", (self.rank.rank_biserial, math.nan, math.nan)),
        ]
        note = (
            f"d is the distance from the test value over the {spread}, and g is d without its small-sample bias. The "
            "intervals are two-sided. The rank-biserial correlation runs from −1 (always lower) to 1 (always higher)."
        )
        return effect_table(effects, self.options.confidence, note)
