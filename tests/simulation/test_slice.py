"""A quick part of the simulation. With so few studies, each limit leaves room for chance."""

import pytest

from tests.simulation.studies import FAULTS
from tests.simulation.trials import share_warned, trials


@pytest.mark.parametrize("family", FAULTS)
def test_sound_models_seldom_get_a_warning(family):
    found = [codes for rows in (30, 100, 1000) for codes in trials(family, rows, "sound", 40)]
    assert share_warned(found, "sound") <= 0.1


@pytest.mark.parametrize("family", FAULTS)
def test_a_trivial_departure_in_many_rows_gets_none(family):
    assert trials(family, 100_000, "trivial", 2) == [set(), set()]


@pytest.mark.parametrize(("family", "fault"), [(family, fault) for family in FAULTS for fault in FAULTS[family]])
def test_a_plain_fault_gets_the_right_warning(family, fault):
    assert share_warned(trials(family, 1000, fault, 25), fault) >= 0.8
