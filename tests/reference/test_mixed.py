"""Mixed models against lme4 and lmerTest, and against the textbook formulas with V written out in full."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

from core.project.opening import EXAMPLES
from tests.reference import mixed_designs
from tests.support import analyse, table

SLEEP = table(pd.read_csv(EXAMPLES / "sleepstudy.csv").to_dict("list"))


def sleep(**options):
    options = {"outcome": "Reaction", "terms": ["Days"], "random": [{"group": "Subject", "slopes": ["Days"]}]} | options
    return analyse(SLEEP, "mixed", **options).findings


def cells(findings, key, *headings):
    return [line[heading] for line in findings.table(key).as_json().values() for heading in headings]


def close(expected):
    return pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize(("seed", "theirs"), list(enumerate(json.loads(mixed_designs.ANSWERS.read_text()))))
def test_the_criterion_is_no_worse_than_lme4s(seed, theirs):
    criterion, notices = mixed_designs.ours(seed)
    assert criterion < theirs + mixed_designs.TOLERANCE
    assert "not_converged" not in notices


def test_the_sleep_study_as_lmertest_gives_it():
    found = sleep(compare_with=[], likelihood_tests=True)
    assert cells(found, "coefficients", "estimate", "se", "df") == close(
        [251.405105, 6.82455578, 17.0000052, 10.467286, 1.54578893, 16.999999]
    )
    assert cells(found, "variances", "sd") == close([24.7404476, 5.92213326, 25.5918159])
    assert cells(found, "random_correlations", "r") == pytest.approx([0.0655513429], abs=1e-4)
    assert cells(found, "fit", "log_likelihood", "aic", "bic") == pytest.approx(
        [-871.814136, 1755.62827, 1774.78601], abs=1e-4
    )
    assert cells(found, "random_effects", "estimate", "se")[:4] == close([2.2585655, 12.0708365, 9.1989719, 2.30483698])
    assert cells(found, "model_comparison", "statistic", "df") == close([23.5365375, 1])
    assert cells(found, "likelihood_tests", "statistic", "df") == close([23.5365375, 1])
    statistic, df, p = cells(found, "random_tests", "statistic", "df", "p")
    assert [statistic, df] == close([42.8368134, 2])
    assert p == pytest.approx(stats.chi2.sf(statistic, [1, 2]).mean(), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("ss", "expected"),
    [
        (1, [3.66739307, 315.002913, 3.47528393, 315.002326, 1.26872279, 315.004896]),
        (2, [3.21486983, 315.003023, 3.47528393, 315.002326, 1.26872279, 315.004896]),
        (3, [3.63821669, 315.003297, 0.135792238, 315.002426, 1.26872279, 315.004896]),
    ],
)
def test_f_tests_in_an_unbalanced_weighted_design(ss, expected):
    columns, options = mixed_designs.design(1)
    rows = np.arange(len(columns["y"]))
    data = table(columns | {"w": 1 + rows % 4})
    options |= {"terms": ["arm", "b", ["arm", "b"]], "random": [{"group": "a"}], "weights": "w", "ss": ss}
    found = analyse(data, "mixed", **options).findings
    assert cells(found, "anova", "statistic", "df_denominator") == close(expected)


def test_crossing_too_large_to_hold_as_pairs_gives_the_same_fit(monkeypatch):
    columns, options = mixed_designs.design(86)
    held = analyse(table(columns), "mixed", **options).findings
    monkeypatch.setattr("core.stats.mixed.crossing._MOST_PAIRS", 0)
    streamed = analyse(table(columns), "mixed", **options).findings
    for key, heading in (("coefficients", "df"), ("random_effects", "se")):
        assert cells(streamed, key, heading) == pytest.approx(cells(held, key, heading), rel=1e-3)


def written_out(fit):
    """X, Z and the covariance G of all effects, in the columns' own units."""
    x = fit.design.matrix.block(slice(None)).T
    z = np.hstack(
        [
            line[:, None] * np.eye(each.count)[each.groups.codes]
            for each in fit.random
            for line in each.design.matrix.block(slice(None))
        ]
    )
    return x, z, linalg.block_diag(*(np.kron(fit.covariance(i), np.eye(e.count)) for i, e in enumerate(fit.random)))


# Between them: a chain of three, a chain with a crossed grouping, and a sparse tail with slopes.
@pytest.mark.parametrize("seed", [6, 7, 8, 86, 197])
def test_every_layout_agrees_with_the_textbook_formulas(seed):
    columns, options = mixed_designs.design(seed)
    columns |= {name: stats.zscore(columns[name]) + 1 for name in "xyz"}
    first = {name: values[0] for name, values in columns.items()}
    known = {name: first[name] if isinstance(first[name], str) else float(first[name]) for name in first.keys() - {"y"}}
    new = {name: known[name] for name in ("x", "z", "arm")}
    result = analyse(table(columns), "mixed", **options, predict=[known, new])
    fit, y = result.fit, columns["y"]
    x, z, g = written_out(fit)
    precision = np.linalg.inv(z @ g @ z.T + fit.sigma**2 * np.eye(len(y)))
    covariance = np.linalg.inv(x.T @ precision @ x)
    beta = covariance @ x.T @ precision @ y
    left, pull = y - x @ beta, g @ z.T @ precision
    determinants = np.linalg.slogdet(precision)[1] + np.linalg.slogdet(covariance)[1]
    assert fit.criterion == pytest.approx(
        (len(y) - len(beta)) * np.log(2 * np.pi) + left @ precision @ left - determinants
    )
    assert fit.coefficients.each.value == pytest.approx(beta)
    assert fit.coefficients.each.se == pytest.approx(np.sqrt(np.diag(covariance)))

    effects, conditional = [fit.blups(place) for place in range(len(fit.random))], g - pull @ z @ g
    assert np.concatenate([each.value.ravel() for each in effects]) == pytest.approx(pull @ left, abs=1e-7)
    assert np.concatenate([each.se.ravel() for each in effects]) ** 2 == pytest.approx(np.diag(conditional), abs=1e-7)
    assert fit.fitted_values == pytest.approx(x @ beta + z @ pull @ left, abs=1e-7)

    through_beta = x[0] - z[0] @ pull @ x
    of_mean = np.array([z[0] @ conditional @ z[0] + through_beta @ covariance @ through_beta, x[0] @ covariance @ x[0]])
    of_row = of_mean + fit.sigma**2 + [0, z[0] @ g @ z[0]]
    middle, ci, pi = (np.array(cells(result.findings, "predictions", k)) for k in ("estimate", "ci_high", "pi_high"))
    assert middle == pytest.approx([fit.fitted_values[0], x[0] @ beta])
    assert (pi - middle) / (ci - middle) == pytest.approx(np.sqrt(of_row / of_mean))

    parts = np.array([np.var(x @ beta, ddof=1), np.mean(np.diag(z @ g @ z.T)), fit.sigma**2])
    shares = [parts[1] / parts[1:].sum(), *(np.cumsum(parts)[:2] / parts.sum())]
    assert cells(result.findings, "fit", "icc", "r2_marginal", "r2_conditional") == pytest.approx(shares)
