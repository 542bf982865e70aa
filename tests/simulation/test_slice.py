"""A quick part of the simulation. With so few studies, each limit leaves room for chance."""

import pytest

from tests.simulation.studies import FAULTS
from tests.simulation.trials import share_warned, trials


@pytest.mark.parametrize("family", FAULTS)
def test_sound_models_seldom_get_a_warning(family):
    found = [codes for rows in (30, 100, 1000) for codes in trials(family, rows, "sound", range(100))]
    assert share_warned(found, "sound") <= 0.1


@pytest.mark.parametrize("family", FAULTS)
def test_a_trivial_departure_in_many_rows_gets_none(family):
    assert trials(family, 100_000, "trivial", range(2)) == [set(), set()]


@pytest.mark.parametrize(("family", "fault"), [(family, fault) for family in FAULTS for fault in FAULTS[family]])
def test_a_plain_fault_gets_the_right_warning(family, fault):
    assert share_warned(trials(family, 1000, fault, range(25)), fault) >= 0.8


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
    assert sum(side_effect in codes for codes in trials(family, 300, fault, range(20))) <= 4
