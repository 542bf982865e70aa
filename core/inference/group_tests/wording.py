"""Sentences and headings about tests, worded after the American Statistical Association's statement on p-values."""

import math
from collections.abc import Sequence
from itertools import accumulate

from core import words
from core.data.dataset import Dataset
from core.inference.group_tests.amounts import limits
from core.inference.regression.options import MORE
from core.options.fields import ChoiceField
from core.results.findings import MOST_HEADLINE_WORDS
from core.results.table import Heading
from core.stats.significance.one_way import Test

ALTERNATIVE = ChoiceField(
    "Direction tested",
    "A one-sided test looks in one direction only. Choose it before you see the data, or not at all.",
    {"two_sided": "Either direction", "greater": "Higher only (one-sided)", "less": "Lower only (one-sided)"},
    section=MORE,
)

P = Heading("p", "p", "How often a result at least this extreme would turn up if the value tested were true.", "p")
# The code of the notice that a test under sampling weights has in place of its checks.
DESIGN_BASED = "design_based"
NO_CAUSE = "Whether one thing causes the other depends on how the data were collected."


def how_surprising(supposing: str, p: float, test: str, alternative: str = "two_sided") -> str:
    """`supposing` follows "If", and `test` names the test with its statistic."""
    extreme = {"greater": "high", "less": "low"}.get(alternative, "extreme")
    often = "fewer than 1 in 1,000" if p < 0.001 else "nearly all" if p > 0.99 else f"about {words.percent(p)} of"
    sides = "" if alternative == "two_sided" else "one-sided "
    return (
        f"If {supposing}, a result at least this {extreme} would turn up in {often} such samples "
        f"({test}, {sides}{words.p_statement(p)})."
    )


def with_interval(name: str, estimate: tuple[float, float, float], confidence: float) -> str:
    """ "Cohen's d = 0.52, 95% CI 0.10 to 0.94"."""
    size, interval = words.estimate_with_interval(*estimate, confidence)
    return f"{name} = {size}, {interval}"


def share_with_interval(
    share: float, low: float, high: float, confidence: float, side: str = "two_sided"
) -> tuple[str, str]:
    size, least, most = (f"{each}%" for each in words.rounded_alike(100 * share, 100 * low, 100 * high))
    return size, limits(least, most, confidence, side)


def answer(headline: str, more: str) -> tuple[str, ...]:
    """As one, unless long names would make that too long for a headline."""
    whole = f"{headline} {more.strip()}".strip()
    return (whole,) if len(whole.split()) <= MOST_HEADLINE_WORDS or not more else (headline, more.strip())


def f_statement(test: Test) -> str:
    if math.isnan(test.df_denominator):
        return chi_square(test.statistic, test.df)
    return words.statistic("F", test.statistic, test.df, test.df_denominator)


def chi_square(statistic: float, df: float) -> str:
    return words.statistic("χ²", statistic, df)


def based_on(data: Dataset, *counts: float) -> str:
    """ "48 rows", "40 to 48 cases", or "200 rows with sampling weights"."""
    fewest, most = min(counts), max(counts)
    counted = words.count(most, "row" if data.frequencies is None else "case")
    sampled = " with sampling weights" * (data.sampling_weights is not None)
    return f"{words.whole(fewest)} to " * bool(fewest < most) + counted + sampled


def within_limit(sentences: Sequence[str], most: int = 110) -> tuple[str, ...]:
    """The first, and as many more as fit in so many words."""
    ends = accumulate(len(each.split()) for each in sentences)
    return tuple(sentences[: max(sum(end <= most for end in ends), 1)])
