import math

import pytest

from core.stats.roots import root_of


@pytest.mark.parametrize(
    ("function", "low", "high", "root", "most_calls"),
    [
        (lambda x: x * x - 2, 0, 100, math.sqrt(2), 20),
        (lambda x: 0.5 - math.exp(x), -40, 40, -math.log(2), 20),
        (lambda x: x - 1e12 - 0.25, 0, 1e13, 1e12 + 0.25, 10),
        (lambda x: x - 3, 1, 3, 3, 2),
        (lambda x: math.copysign(1, x - 0.3), 0, 1, 0.3, 45),
        (lambda x: 1 if x < 0.3 else math.nan, 0, 1, 0.3, 45),
    ],
)
def test_it_finds_the_root_in_few_calls(function, low, high, root, most_calls):
    calls = []
    found = root_of(lambda x: calls.append(x) or function(x), low, high, 1e-12)
    assert found == pytest.approx(root, rel=1e-15, abs=1e-12) and len(calls) <= most_calls
