"""Generalized mixed models against glmmTMB. PLAINFIT_DESIGNS=200 tries every design."""

import json
import os

import pytest

from tests.reference.glmm_designs import KEPT, log_likelihood

R = json.loads(KEPT.read_text())


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLAINFIT_DESIGNS", "24"))))
def test_the_likelihood_is_no_worse_than_glmmtmbs(seed):
    # It may be better where glmmTMB stops short of a boundary, but not by much.
    assert -1e-3 < log_likelihood(seed) - R[seed] < 1
