"""Checks that the comparisons of averages share."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from core import words
from core.arrays import Floats, Ints
from core.data.dataset import Dataset
from core.inference.checks.residuals import outlier_check
from core.inference.group_tests.amounts import Amounts
from core.inference.group_tests.layout import Stacked
from core.inference.group_tests.ranks import USE_RANKS
from core.results.notice import ChangeOptions, Level, Notice
from core.stats.summary import some_cases

_MOST_CASES = 200_000
_FALSE_ALARM, _DOUBT, _UNEVEN, _IN_SIGHT = 0.02, 0.05, 1.5, 2


def cases_checked(length: int, counts: Floats | None, seed: int) -> Ints:
    """A position for each case, or for a large sample of them where weights make too many."""
    return some_cases(max(length, _MOST_CASES), length, seed, counts)


def stray_check(data: Dataset, rows: Ints, plot: str, by_rank: bool) -> Notice:
    """`rows` has one entry for each outlying case."""
    notice = outlier_check(data, rows[np.sort(np.unique(rows, return_index=True)[1])], plot)
    if not len(rows):
        return notice
    if by_rank:
        return replace(notice, level="note", text=f"{notice.text} The rank test is hardly swayed by that.", remedies=())
    # A row of such a table also holds other groups' values.
    return replace(notice, remedies=(USE_RANKS, *(() if isinstance(data, Stacked) else notice.remedies)))


def spread_check(amounts: Amounts, names: Sequence[str], sds: Floats, p: float, pooled: bool, plot: str) -> Notice:
    """`p` is Levene's."""
    wide, narrow = int(np.nanargmax(sds)), int(np.nanargmin(sds))
    both = words.listing([f"{amounts.spread(sds[i])} for {names[i]}" for i in (wide, narrow)])
    level: Level = "warning" if pooled else "note"
    title = "Uneven spread"
    text = "The classical F test and Tukey's assume otherwise." if pooled else "Welch's test allows for that."
    if np.isnan(p) or (wide == narrow and np.isnan(sds).any()):
        level, title, text = "not_checked", "Similar spread", "There are too few different values to test that."
    elif p >= _DOUBT and sds[wide] <= _IN_SIGHT * sds[narrow]:
        level, title, text = "passed", "Similar spread", "They are not clearly apart."
    elif p >= _FALSE_ALARM or sds[wide] <= _UNEVEN * sds[narrow]:
        level, title = "borderline", "Perhaps uneven spread"
    remedies = (ChangeOptions("Use Welch's test", {"equal_spread": False}),) * (
        pooled and level in ("warning", "borderline")
    )
    text = f"The standard deviation is {both}. {text}"
    return Notice(code="unequal_variance", level=level, title=title, text=text, plot=plot, remedies=remedies)
