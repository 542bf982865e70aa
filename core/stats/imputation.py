"""Multiple imputation by chained equations (van Buuren 2018), and Rubin's rules."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from core.arrays import Array, Floats, Ints
from core.task import Task

ROUNDS, DONORS = 8, 5
_RIDGE = 1e-5


def _coded(values: Array, levels: int) -> Floats:
    """Lines × rows. `levels` is 0 for a number."""
    return 1.0 * (values == np.arange(1, levels)[:, None]) if levels else values[None]


def _predicted(x: Floats, y: Floats, known: Ints, unknown: Ints, random: np.random.Generator) -> tuple[Floats, Floats]:
    """For the known rows by least squares, and for the others from drawn coefficients."""
    others = x[:, unknown]
    products = x @ x.T - others @ others.T
    root = np.linalg.cholesky(np.linalg.inv(products + np.diag(_RIDGE * np.diag(products) + 1e-9)))
    slopes = root @ (root.T @ (x @ y - others @ y[unknown]))
    fitted = (slopes @ x)[known]
    sd = np.sqrt(np.sum((y[known] - fitted) ** 2) / random.chisquare(max(len(known) - len(x), 1)))
    return fitted, (slopes + sd * root @ random.normal(size=len(x))) @ others


def _matched(fitted: Floats, wanted: Floats, random: np.random.Generator) -> Ints:
    """Predictive mean matching: the place of one of the nearest `fitted`."""
    order = np.argsort(fitted)
    fitted, count = fitted[order], min(DONORS, len(fitted))
    around = (np.searchsorted(fitted, wanted) - count).clip(0, max(len(fitted) - 2 * count, 0))
    near = around[:, None] + np.arange(min(2 * count, len(fitted)))
    ranked = np.take_along_axis(near, np.abs(fitted[near] - wanted[:, None]).argsort(1), 1)
    chosen = fitted[ranked[np.arange(len(wanted)), random.integers(count, size=len(wanted))]]
    # Every row with the chosen prediction is as good a donor.
    slack = 1e-10 * (np.abs(fitted).max() + 1)
    first, last = np.searchsorted(fitted, chosen - slack), np.searchsorted(fitted, chosen + slack, "right")
    return order[random.integers(first, last)]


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
    continuous: Collection[str],
    products: Callable[[str], Sequence[Sequence[str]]],
    random: np.random.Generator,
    task: Task,
) -> dict[str, tuple[Ints, Floats | None]]:
    """
    For each column with gaps, a row to copy into each gap, and what to add to it. Numbers are standardised, with NaN in
    the gaps, and categories are codes from 0, with −1. `products` names the interactions that help to predict a column.
    The `continuous` get their prediction plus any row's residual (Rubin 1987): where donors are scarce, matching
    uses the same few each time, and the intervals are too narrow.
    """
    gaps = {name: np.isnan(each) if not levels[name] else each < 0 for name, each in columns.items()}
    rows = {name: (np.flatnonzero(~gap), np.flatnonzero(gap)) for name, gap in gaps.items() if gap.any()}
    now, donors = {name: each.copy() for name, each in columns.items()}, dict[str, tuple[Ints, Floats | None]]()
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
            shift = None
            if levels[name] > 2:
                examples = known[np.unique(now[name][known], return_index=True)[1]]
                chosen = examples[_discriminated(np.vstack(parts), now[name], known, unknown, random)]
            else:
                fitted, wanted = _predicted(np.vstack(parts), 1.0 * now[name], known, unknown, random)
                if name in continuous:
                    places = random.integers(len(known), size=len(unknown))
                    chosen, shift = known[places], wanted - fitted[places]
                else:
                    chosen = known[_matched(fitted, wanted, random)]
            donors[name] = chosen, shift
            now[name][unknown] = now[name][chosen] + (0 if shift is None else shift)
            lines[name] = _coded(now[name], levels[name])
    return donors


@np.errstate(all="ignore")
def barnard_rubin(between_share: Floats, imputations: int, complete_df: float) -> Floats:
    """Barnard and Rubin's (1999) degrees of freedom, from the share of the variance that is between imputations."""
    share, df = between_share.clip(1e-8, 1 - 1e-8), min(complete_df, 1e12)
    return 1 / (share**2 / (imputations - 1) + (df + 3) / ((df + 1) * df * (1 - share)))
