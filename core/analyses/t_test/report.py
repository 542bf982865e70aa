"""The tests on the samples, as sentences and tables."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.analyses.t_test.options import TTestOptions
from core.analyses.t_test.samples import Sample, Samples
from core.data.column import with_unit
from core.errors import UserError
from core.inference.group_tests import wording
from core.inference.group_tests.amounts import Amounts
from core.inference.group_tests.effects import effect_table
from core.inference.group_tests.layout import Stacked
from core.inference.group_tests.outcomes import group_cells
from core.inference.regression.tables import DEGREES, STANDARD_ERROR, interval_columns
from core.results.findings import Findings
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


_N = Heading("n", "n", "How many are used.", "count")
_NO_RANKS = RankTest(math.nan, math.nan, False, math.nan)


@dataclass(frozen=True, eq=False)
class Report:
    samples: Samples
    options: TTestOptions
    # By key, with their names. The first leads.
    tests: dict[str, tuple[str, TTest]]
    rank: RankTest
    d: Estimate

    @classmethod
    def of(cls, samples: Samples, options: TTestOptions) -> "Report":
        null, side, (a, *others) = options.null_value, options.alternative, samples.tested
        if samples.design:
            return cls._of_survey(samples, options)
        if others:
            (b,), counts = others, samples.data.frequencies
            student, welch = (test(a.moments, b.moments, null, side) for test in (t_tests.student, t_tests.welch))
            tests = {"welch": ("Welch's t", welch), "student": ("Student's t", student)}
            counts = None if counts is None else counts[np.concatenate([a.rows, b.rows])]
            rank = rank_sum(a.ordered, b.ordered, null, side, counts)
        else:
            student = t_tests.one_sample(a.moments, null, side)
            tests = {"student": ("paired t" if samples.paired_with else "one-sample t", student)}
            made_from = np.abs((samples.measured or samples.tested)[0].values) + abs(null)
            rank = signed_rank(a.values - null, made_from, side, a.weighted.weights)
        sizes = [each.moments.n for each in samples.tested]
        return cls(samples, options, tests, rank, t_tests.cohens_d(student, sizes, options.confidence))

    @classmethod
    def _of_survey(cls, samples: Samples, options: TTestOptions) -> "Report":
        """As R's `svyttest`."""
        tested, design = samples.tested, samples.design_of(*samples.tested)
        assert design
        if options.by_rank:
            raise UserError("The rank tests cannot honour sampling weights. Turn off “Lead with the rank test”.")
        signs = np.array([1, -1])[: len(tested)]
        codes = np.repeat(np.arange(len(tested)), [len(each.rows) for each in tested])
        means, covariance = design.means(np.concatenate([each.values for each in tested]), codes, len(tested))
        variance = float(signs @ covariance @ signs)
        if design.df < 2 or np.isnan(means.se).any() or not variance > 0:
            raise UserError("These rows come from too few clusters to give a standard error. Use more of the sample.")
        test = TTest(float(signs @ means.value), variance**0.5, design.df - 1, options.null_value, options.alternative)
        sd = np.average([each.moments.variance for each in tested], weights=np.bincount(codes, design.weights)) ** 0.5
        ends = replace(test, alternative="two_sided").interval(options.confidence)
        d, low, high = (float((each - test.null) / sd) for each in (test.estimate, *ends))
        return cls(samples, options, {"design": ("design-based t", test)}, _NO_RANKS, (d, low, high))

    @property
    def leading(self) -> TTest:
        return next(iter(self.tests.values()))[1]

    @property
    def name(self) -> str:
        return next(iter(self.tests.values()))[0]

    @property
    def rank_name(self) -> str:
        return "Mann-Whitney" if self.samples.group else "Wilcoxon signed-rank"

    @property
    def by_rank(self) -> bool:
        return self.options.by_rank and not math.isnan(self.rank.p)

    def _test_value(self) -> str:
        """With groups it is a difference, even between times of day."""
        amounts, null = Amounts(self.samples.column), self.options.null_value
        return with_unit((amounts.spread if self.samples.group else amounts.bare)(null, 8), amounts.unit)

    def _gap(self, null: float) -> Gap:
        """Measured from `null`."""
        confidence, side = self.options.confidence, self.options.alternative
        low, high = (end - null for end in self.leading.interval(confidence))
        return Amounts(self.samples.column).gap(self.leading.estimate - null, low, high, confidence, side)

    def _where(self) -> tuple[str, str]:
        (a, b), group = (each.name for each in self.samples.tested), self.samples.group
        assert group
        return (
            (f"in {a}", f"in {b}")
            if isinstance(self.samples.data, Stacked)
            else (f"where {group.noun} is {a}", f"where it is {b}")
        )

    def sentences(self) -> tuple[str, ...]:
        return (*self._by_rank(), *self._by_means()) if self.by_rank else self._by_means()

    def _by_rank(self) -> tuple[str, ...]:
        samples = self.samples
        medians = [Amounts(samples.column).value(each.median) for each in samples.tested]
        test = f"{self.rank_name} test" + f" against {self._test_value()}" * bool(
            self.options.null_value or not samples.group
        )
        found = f"The median {samples.noun} is {medians[0]}"
        if samples.group:
            found += " {} and {median} {}".format(*self._where(), median=medians[1])
        clear = self.rank.p < 1 - self.options.confidence
        verdict = "By rank, the gap is more than chance would explain" if clear else "By rank, the direction is open"
        return wording.answer(f"{found}.", f"{verdict} ({test}, {words.p_statement(self.rank.p)}).")

    def _by_means(self) -> tuple[str, ...]:
        samples, null = self.samples, self.options.null_value
        noun, gap, tested = samples.outcome.noun, self._gap(0), self._gap(null)
        against = f"{tested.size} {tested.than} {self._test_value()} ({tested.interval}).{tested.caution()}"
        if samples.group and isinstance(samples.data, Stacked):
            lead = f"{samples.tested[0].name} is {gap.size} {gap.than} {samples.tested[1].name}"
        elif samples.group:
            here, there = self._where()
            lead = f"{noun} is {gap.size} {here} {gap.than} {there}"
        elif samples.paired_with:
            lead = f"{noun} is {gap.size} {gap.than} {samples.paired_with.noun} in the same row"
        else:
            mean = Amounts(samples.column).estimate(gap.value, gap.low, gap.high, gap.confidence, gap.alternative)
            return wording.answer(
                f"The average {noun} is {mean}.", f"That is {against}" * bool(null or tested.caution())
            )
        sentence = f"On average, {lead} ({gap.interval})."
        return (sentence, f"That difference is {against}") if null else wording.answer(sentence, gap.caution())

    def findings(self) -> Findings:
        samples, test, options = self.samples, self.leading, self.options
        apart = f"about {words.fixed(abs(self.d[0]), max(words.decimals_for(self.d[0], 1), 2))} standard deviations"
        d, n = wording.with_interval("Cohen's d", self.d, options.confidence), samples.tested[0].moments.n
        value = self._test_value()
        if pair := samples.tested if samples.group else samples.measured:
            larger = max(abs(each.moments.mean) for each in pair)
            decimals, amounts = (
                max(words.decimals_for(test.se, 2), words.decimals_for(larger)),
                Amounts(samples.outcome),
            )
            means = [
                amounts.bare(mean)
                if samples.outcome.clock
                else with_unit(words.fixed(mean, decimals), Amounts(samples.column).unit)
                for mean in (each.moments.mean for each in pair)
            ]
            counted = (
                f"{words.whole(n)} and {wording.based_on(samples.data, pair[1].moments.n)}"
                if samples.group
                else f"{words.whole(n)} pairs"
            )
            of = "" if samples.group else " of the differences"
            gap = f"The difference is {apart}{of} from {value}" if options.null_value else f"The gap is {apart}{of}"
            size = f"The averages are {means[0]} and {means[1]}, from {counted}. {gap} ({d})."
        else:
            counted = wording.based_on(samples.data, n)
            size = f"Across {counted}, the average is {apart} from the test value of {value} ({d})."
        statistic = words.statistic(self.name, test.statistic, test.df)
        supposing = f"the true {'difference' if pair else 'average'} were {value}"
        by_rank = (
            f"The {self.rank_name} test, which uses ranks, gives {words.p_statement(self.rank.p)}."
            if self.rank.p >= 0
            else ""
        )
        other = "To compare it with something else, type a test value, or add groups or a paired column."
        return Findings(
            sentences=self.sentences(),
            context=(size, wording.how_surprising(supposing, test.p, statistic, options.alternative)),
            detail=tuple(filter(None, [by_rank, wording.NO_CAUSE * bool(pair)])),
            advice=(other,) * (not (pair or options.null_value)),
            tables=(self._tests(), self._groups(), self._effects()),
        )

    def cells(self) -> dict[Heading, float]:
        """For its line among several outcomes."""
        test, confidence, samples = self.leading, self.options.confidence, self.samples
        cells: dict[Heading, float] = {}
        for each in samples.tested if samples.group else ():
            cells |= group_cells(each.name, each.moments.n, each.moments.mean, each.moments.sd)
        if not samples.group:
            cells[_N] = samples.tested[0].moments.n
        estimate = Heading(
            "estimate", "Difference" if samples.group or samples.measured else "Mean", "What is tested.", "loose"
        )
        ends = Heading.of_interval("ci", "{} CI", confidence, "The range of true values that fit the data.", "loose")
        cells |= dict(zip((estimate, *ends), (test.estimate, *test.interval(confidence)), strict=True))
        if self.by_rank:
            return cells | {
                Heading("statistic", "U" if samples.group else "V", "The rank test's.", "loose"): self.rank.statistic
            }
        return cells | {_OF_A_TEST[1]: test.statistic, DEGREES: test.df}

    def for_paper(self, p: float) -> Table:
        samples, cells = self.samples, dict[Heading, float]()
        for each in samples.measured or samples.tested:
            cells |= group_cells(each.name, each.moments.n, each.moments.mean, each.moments.sd)
        cells = {heading: value for heading, value in cells.items() if not heading.key.startswith("n|")}
        own = {
            heading: value for heading, value in self.cells().items() if "|" not in heading.key and heading is not _N
        }
        if not self.by_rank:
            own = {
                (Heading("statistic", "t", each.help, each.style) if each.key == "statistic" else each): value
                for each, value in own.items()
            }
        d = Heading("effect", "d", "Cohen's d: the difference in standard deviations.", "statistic")
        sizes = words.listing(
            [words.whole(each.moments.n) + f" ({each.name})" * bool(samples.group) for each in samples.tested]
        )
        test = words.capitalised(self.rank_name if self.by_rank else self.name)
        columns = (cells | own | {wording.P: p, d: self.d[0]}).items()
        rows = [("all", samples.outcome.title if samples.group else samples.noun)]
        return Table.of(
            "paper", "Means and their test", "Outcome", rows, columns, note=f"{test} test; n = {sizes}.", for_paper=True
        )

    def _tests(self) -> Table:
        samples, confidence = self.samples, self.options.confidence
        tests = [(key, words.capitalised(name), test) for key, (name, test) in self.tests.items()]
        estimate = f"The average of {samples.noun}."
        if samples.group:
            estimate = "The average for {} minus that for {}.".format(*(each.name for each in samples.tested))
        lines: list[tuple[float, ...]] = [
            (t.estimate, *t.interval(confidence), t.se, t.statistic, t.df, t.p) for *_, t in tests
        ]
        lines += [(*[math.nan] * 4, self.rank.statistic, math.nan, self.rank.p)] * (not samples.design)
        estimates, low, high, *rest = np.array(lines).T
        columns = [
            (
                Heading(
                    "estimate", "Difference" if samples.group or samples.measured else "Mean", estimate, "estimate"
                ),
                estimates,
            ),
            *interval_columns(low, high, confidence),
            *zip(_OF_A_TEST, rest, strict=True),
        ]
        rows = [*(test[:2] for test in tests), ("rank", f"{self.rank_name} {'U' if samples.group else 'V'}")][
            : len(lines)
        ]
        how = "exact" if self.rank.exact else "from the normal curve, corrected for ties and continuity"
        note = (
            estimate
            + " It is in seconds." * bool(samples.column.clock)
            + f" The rank test's p is {how}." * (not samples.design)
        )
        return Table.of("tests", "t and rank tests", "Test", rows, columns, note=note, unfolded=True)

    def _mean(self, sample: Sample) -> TTest:
        if not (design := self.samples.design_of(sample)):
            return t_tests.one_sample(sample.moments)
        mean = design.means(sample.values, np.zeros(len(sample.rows), int), 1)[0]
        return TTest(mean.value[0], mean.se[0], design.df)

    def _groups(self) -> Table:
        shown, confidence = (*self.samples.measured, *self.samples.tested), self.options.confidence
        n, mean, sd, median, low, high = np.array(
            [
                (m.n, m.mean, m.sd, each.median, *self._mean(each).interval(confidence))
                for each in shown
                for m in [each.moments]
            ]
        ).T
        columns = [
            (_N, n.astype(int)),
            (Heading("mean", "Mean", "The average.", "estimate"), mean),
            *interval_columns(low, high, confidence),
            (Heading("sd", "SD", "Standard deviation: how far values typically lie from the mean.", "estimate"), sd),
            (Heading("median", "Median", "The middle value.", "estimate"), median),
        ]
        heading = self.samples.group.name if self.samples.group else "Column"
        return Table.of("groups", "Means", heading, [(each.name, each.name) for each in shown], columns)

    def _effects(self) -> Table:
        (d, low, high), shrink = self.d, t_tests.hedges_correction([*self.tests.values()][-1][1].df)
        spread = "pooled SD" if self.samples.group else "SD of the differences" if self.samples.paired_with else "SD"
        effects = [
            ("cohens_d", "Cohen's d", self.d),
            ("hedges_g", "Hedges' g", (d * shrink, low * shrink, high * shrink)),
            ("rank_biserial", "Rank-biserial correlation", (self.rank.rank_biserial, math.nan, math.nan)),
        ]
        note = (
            f"d is the distance from the test value over the {spread}, and g is d without its small-sample bias. The "
            "intervals are two-sided. The rank-biserial correlation runs from −1 (always lower) to 1 (always higher)."
        )
        if self.samples.design:
            effects, note = effects[:1], f"d and its two-sided interval are the estimate's over the weighted {spread}."
        return effect_table(effects, self.options.confidence, note)
