"""What a case is, and the made-up data that cases use."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pyarrow as pa

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from tests.support import table

ROWS = 90


@dataclass(frozen=True)
class Case:
    """Our numbers in the named columns of the named tables must all be printed, each under its label."""

    recipe: dict
    # From a table's key to its headings' keys, such as {"coefficients": "estimate se"}. "tests/welch" is one row.
    both: dict[str, str]
    # Numbers that Python's libraries do not give. Its script must then say so.
    r_only: dict[str, str] = field(default_factory=dict)
    # The recipes of the models that it builds on.
    before: tuple[dict, ...] = ()
    tolerance: float = 2e-5
    # False where a sign is arbitrary.
    signs: bool = True
    # Numbers of scikit-learn's or statsmodels' own, which R can only come near.
    python_only: dict[str, str] = field(default_factory=dict)


@cache
def sample():
    random = np.random.default_rng(11)
    x, z = random.normal(5, 2, ROWS).round(3), random.gamma(4, 1, ROWS).round(3)
    group, arm = random.integers(3, size=ROWS), random.integers(2, size=ROWS)
    subject, item = np.repeat(np.arange(15), 6), np.tile(np.arange(6), 15)
    own = random.normal(0, 2, 15)[subject] + random.normal(0, 0.7, 15)[subject] * (x - 5) + random.normal(0, 2, 6)[item]
    y = (20 + 0.8 * x - 0.5 * z + 1.5 * group + arm + own + random.normal(size=ROWS)).round(3)
    chance, trials = 1 / (1 + np.exp(1.5 - 0.25 * x - 0.3 * group)), random.integers(5, 12, ROWS)
    data = table(
        {
            "y": y,
            "x": x,
            "z": z,
            "u": (random.uniform(size=ROWS) + 0.1 * z).round(3),
            "gappy": [
                None if row % 11 == 3 else value for row, value in enumerate((x + random.normal(size=ROWS)).round(2))
            ],
            "count": random.negative_binomial(3, 3 / (3 + np.exp(0.6 + 0.15 * x + 0.2 * group))),
            "trials": trials,
            "successes": random.binomial(trials, chance),
            "weight": random.integers(1, 4, ROWS),
            "score": random.integers(1, 6, ROWS),
            "rating": random.integers(1, 4, ROWS),
            "flag": np.arange(ROWS) % 7 // 4,
            "group": [("high", "low", "mid")[code] for code in group],
            "arm": [("drug", "placebo")[code] for code in arm],
            "cured": [("no", "yes")[int(flag)] for flag in random.uniform(size=ROWS) < chance],
            "site": [None if row % 13 == 5 else ("north", "south")[row // 2 % 2] for row in range(ROWS)],
            "subject": [f"s{code}" for code in subject],
            "item": [f"i{code}" for code in item],
            "half": [("first", "second")[code // 3] for code in item],
        }
    )
    days = 19_700.0 + 5 * np.arange(ROWS)
    notes = [None if row % 9 == 2 else f" {('Ab', 'cD', 'é', 'NA')[row % 4]} {row}" for row in range(ROWS)]
    more = (
        Column("day", Kind.DATE, days),
        Column(
            "moment", Kind.DATE, np.where(np.arange(ROWS) == 7, np.nan, days + random.integers(1440, size=ROWS) / 1440)
        ),
        Column.of_text("note", pa.array(notes)),
    )
    return Dataset.of((*data.columns, *more))
