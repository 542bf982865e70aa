"""A penalised likelihood of very many rows is refitted from the fit in hand, which must save time and nothing else."""

import numpy as np
import pytest
from scipy import special

from core.analyses.penalized import study, validation
from core.task import Task
from tests.support import analyse, table

COUNT = 112_000
RANDOM = np.random.default_rng(4)
X = RANDOM.normal(size=(4, COUNT)) + RANDOM.normal(size=COUNT) / 2
LINEAR = np.array([0.8, -0.3, 0.02, 0]) @ X - 1
OUTCOMES = {"binomial": 1.0 * (RANDOM.random(COUNT) < special.expit(LINEAR)), "poisson": RANDOM.poisson(np.exp(LINEAR))}
KEPT = np.flatnonzero(np.arange(COUNT) % 10)


def fit_of(y, **options):
    data = table({"y": y, **dict(zip("abcd", X, strict=True))})
    return analyse(data, "penalized", outcome="y", terms=list("abcd"), **options).fit


@pytest.mark.parametrize(
    ("family", "method", "choose"),
    [("binomial", "lasso", "best"), ("binomial", "ridge", "one_se"), ("poisson", "elastic_net", "one_se")],
)
def test_it_matches_cross_validation_that_fits_every_fold(family, method, choose, monkeypatch):
    fit = fit_of(OUTCOMES[family], family=family, method=method, choose=choose)
    with monkeypatch.context() as patch:
        patch.delattr(study, "validated")
        quick = fit.refit_rows(KEPT, {}, Task())
    monkeypatch.setattr(validation, "_is_linearised", lambda *_: False)
    assert quick.betas == pytest.approx(fit.refit_rows(KEPT, {}, Task()).betas, abs=1e-8)


def test_held_out_outcomes_leave_no_trace():
    y = OUTCOMES["binomial"]
    flipped = np.where(np.arange(COUNT) % 10, y, 1 - y)
    first, second = (fit_of(each, family="binomial").refit_rows(KEPT, {}, Task()) for each in (y, flipped))
    assert second.betas == pytest.approx(first.betas, abs=1e-8)
    assert second.intercepts == pytest.approx(first.intercepts, abs=1e-8)
