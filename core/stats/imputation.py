"""Multiple imputation by chained equations (van Buuren 2018), and Rubin's rules."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from core.arrays import Array, Floats, Ints
from core.task import Task

ROUNDS, DONORS = 8, 5
_RIDGE = 1e-5


def _coded(values: Array, levels: int) -> Floats:
    """Lines × rows. `levels` is 0 for a number."""
    return 1.0 * (values == np.arange(1, levels)[:, None]) if levels else values[None]


def _matched(x: Floats, y: Floats, known: Ints, unknown: Ints, random: np.random.Generator) -> Ints:
    """Predictive mean matching: one of the known rows whose prediction is nearest that from drawn coefficients."""
    others = x[:, unknown]
    products = x @ x.T - others @ others.T
    root = np.linalg.cholesky(np.linalg.inv(products + np.diag(_RIDGE * np.diag(products) + 1e-9)))
    slopes = root @ (root.T @ (x @ y - others @ y[unknown]))
    fitted = (slopes @ x)[known]
    sd = np.sqrt(np.sum((y[known] - fitted) ** 2) / random.chisquare(max(len(known) - len(x), 1)))
    wanted = (slopes + sd * root @ random.normal(size=len(x))) @ others
    order = np.argsort(fitted)
    fitted, count = fitted[order], min(DONORS, len(known))
    around = (np.searchsorted(fitted, wanted) - count).clip(0, max(len(known) - 2 * count, 0))
    near = around[:, None] + np.arange(min(2 * count, len(known)))
    ranked = np.take_along_axis(near, np.abs(fitted[near] - wanted[:, None]).argsort(1), 1)
    chosen = fitted[ranked[np.arange(len(unknown)), random.integers(count, size=len(unknown))]]
    # Every row with the chosen prediction is as good a donor.
    slack = 1e-10 * (np.abs(fitted).max() + 1)
    first, last = np.searchsorted(fitted, chosen - slack), np.searchsorted(fitted, chosen + slack, "right")
    return known[order[random.integers(first, last)]]


def _discriminated(x: Floats, y: Ints, known: Ints, unknown: Ints, random: np.random.Generator) -> Ints:
    """Levels drawn from a linear discriminant's chances, fitted with the weights of a Bayesian bootstrap."""
    weights, own = random.exponential(size=len(known)), x[1:, known]
    members = (y[known] == np.arange(y.max() + 1)[:, None]) * weights
    means = own @ members.T / members.sum(1)
    within = (own - means[:, y[known]]) * np.sqrt(weights / weights.sum())
    slopes = np.linalg.solve(within @ within.T + _RIDGE * np.eye(len(own)), means)
    scores = x[1:, unknown].T @ slopes - (slopes * means).sum(0) / 2 + np.log(members.sum(1))
    return (scores + random.gumbel(size=scores.shape)).argmax(1)


def imputed(
    columns: Mapping[str, Array],
    levels: Mapping[str, int],
    products: Callable[[str], Sequence[Sequence[str]]],
    random: np.random.Generator,
    task: Task,
) -> dict[str, Ints]:
    """
    For each column with gaps, a row to copy into each gap. Numbers are standardised, with NaN in the gaps, and
    categories are codes from 0, with −1. `products` names the interactions that help to predict a column.
    """
    gaps = {name: np.isnan(each) if not levels[name] else each < 0 for name, each in columns.items()}
    rows = {name: (np.flatnonzero(~gap), np.flatnonzero(gap)) for name, gap in gaps.items() if gap.any()}
    now, donors = {name: each.copy() for name, each in columns.items()}, dict[str, Ints]()
    for name, (known, unknown) in rows.items():
        now[name][unknown] = now[name][random.choice(known, len(unknown))]
    lines = {name: _coded(each, levels[name]) for name, each in now.items()}
    ones = np.ones((1, len(next(iter(now.values())))))
    for _ in range(ROUNDS if len(rows) > 1 else 1):
        for name, (known, unknown) in rows.items():
            task.check()
            parts = [ones, *(each for other, each in lines.items() if other != name)]
            for factors in products(name):
                product = ones
                for factor in factors:
                    product = (product[:, None] * lines[factor]).reshape(-1, ones.shape[1])
                parts.append(product)
            if levels[name] > 2:
                examples = known[np.unique(now[name][known], return_index=True)[1]]
                donors[name] = examples[_discriminated(np.vstack(parts), now[name], known, unknown, random)]
            else:
                donors[name] = _matched(np.vstack(parts), 1.0 * now[name], known, unknown, random)
            now[name][unknown] = now[name][donors[name]]
            lines[name] = _coded(now[name], levels[name])
    return donors


@np.errstate(all="ignore")
def barnard_rubin(between_share: Floats, imputations: int, complete_df: float) -> Floats:
    """Barnard and Rubin's (1999) degrees of freedom, from the share of the variance that is between imputations."""
    share, df = between_share.clip(1e-8, 1 - 1e-8), min(complete_df, 1e12)
    return 1 / (share**2 / (imputations - 1) + (df + 3) / ((df + 1) * df * (1 - share)))
