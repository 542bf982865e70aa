"""The sweeps must keep up with the catalogues. Nothing is timed here."""

from core.steps.base import step_types
from tests.benchmarks.scaling_cases import STEPS


def test_every_step_has_a_case():
    assert STEPS.keys() == step_types().keys()
