"""A quick part of the simulation. With so few studies, each limit leaves room for chance."""

import pytest

from tests.simulation.studies import FAULTS
from tests.simulation.trials import share_ticked, share_warned, trials


@pytest.mark.parametrize("family", FAULTS)
def test_sound_models_seldom_get_a_warning(family):
    assert (
        share_warned([*trials(family, 100, "sound", range(30)), *trials(family, 1000, "sound", range(10))], "sound")
        <= 0.2
    )


@pytest.mark.parametrize("family", ["linear", "logistic", "poisson"])
def test_a_trivial_departure_in_many_rows_gets_none(family):
    assert share_warned(trials(family, 100_000, "trivial", range(2)), "trivial") == 0


@pytest.mark.parametrize(("family", "fault"), [(family, fault) for family in FAULTS for fault in FAULTS[family]])
def test_a_plain_fault_gets_the_right_warning_and_no_tick(family, fault):
    found = trials(family, 1000, fault, range(6))
    assert share_warned(found, fault) >= 0.6
    assert share_ticked(found, fault) == 0


@pytest.mark.parametrize(
    ("family", "fault", "side_effect"),
    [
        ("linear", "lever", "nonlinear"),
        ("linear", "lever", "unequal_slopes"),
        ("logistic", "lever", "nonlinear"),
        ("poisson", "lever", "nonlinear"),
        ("poisson", "outlier", "overdispersed"),
    ],
)
def test_a_stray_row_seldom_sets_off_other_warnings(family, fault, side_effect):
    assert sum(each.get(side_effect) == "warning" for each in trials(family, 300, fault, range(20))) <= 4
