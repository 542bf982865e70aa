"""Sizes of trials, against R's power.t.test and worked formulas."""

import pytest

from tests.support import analyse, table


@pytest.mark.parametrize(
    ("options", "n"),
    [
        # power.t.test(delta = 3, sd = 10 * sqrt(v), power = 0.8), with v = 5/12, 2/3 and 2/3.
        ({"difference": 3, "sd": 10}, 74),
        ({"difference": 3, "sd": 10, "comparison": "change"}, 118),
        ({"difference": 3, "sd": 10, "comparison": "mean"}, 118),
        # The same with v = 1.95 / 20.
        ({"design": "clusters", "difference": 3, "sd": 10, "cluster_size": 20, "icc": 0.05}, 19),
        # Schoenfeld: 4 (1.960 + 0.842)² / ln² 0.7 = 246.8 events, from 60% of both arms.
        ({"design": "survival", "hazard_ratio": 0.7, "event_share": 0.6}, 206),
        # Blackwelder: (1.960 + 0.842)² × 0.32 / 0.1² = 251.2.
        ({"design": "non_inferiority", "measure": "share", "share": 0.8, "other_share": 0.8, "margin": 10}, 252),
        # power.t.test(delta = 5, sd = 10, power = 0.8, sig.level = 0.025, alternative = "one.sided")
        ({"design": "non_inferiority", "difference": 0, "sd": 10, "margin": 5}, 64),
    ],
)
def test_the_size_of_each_arm(options, n):
    assert analyse(table({"x": [1]}), "trial_size", **options).findings.table("result").value("plan", "n") == n
