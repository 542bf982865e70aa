"""A confirmatory factor model, fitted and measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.analyses.cfa.options import ConfirmatoryOptions
from core.analysis import Context
from core.arrays import Floats
from core.errors import UserError
from core.inference.multivariate.items import Items
from core.stats.estimates import Estimates
from core.stats.factors.confirmatory import Pattern, Solution, fit_factors, independence, pairs_of, rmsea
from core.task import Task

MOST_ITEMS, MOST_FACTORS, _MOST_LISTED, _SIGNIFICANT = 150, 30, 15, 3.84


@dataclass(frozen=True)
class Modification:
    # An item and a factor, or two items.
    item: str
    other: str
    is_loading: bool
    index: float
    # As a standardised loading, or a correlation of residuals.
    change: float

    @property
    def label(self) -> str:
        return f"{self.item} {'on' if self.is_loading else 'with'} {self.other}"


@dataclass(frozen=True, eq=False)
class Study:
    items: Items
    factors: tuple[str, ...]
    solution: Solution
    # Of the parameters; and what divides χ², for the model and the baseline.
    covariance: Floats
    scaling: float
    baseline_scaling: float

    @cached_property
    def estimates(self) -> Estimates:
        """In the items' own units."""
        pattern, sds = self.solution.pattern, self.items.measures.sds * np.sqrt(1 - 1 / self.items.n)
        units = [sds[pattern.loadings[:, 0]], np.ones(len(pattern.correlations)), sds[pattern.residuals].prod(axis=1)]
        scale = np.concatenate(units)
        return _estimates(self.solution.values * scale, np.diag(self.covariance) * scale**2)

    @cached_property
    def standardized(self) -> Estimates:
        values, jacobian = self.solution.standardized()
        return _estimates(values, np.sum(jacobian @ self.covariance * jacobian, axis=1))

    @cached_property
    def residuals(self) -> Floats:
        return self.items.r - self.solution.implied

    @cached_property
    def fit(self) -> dict[str, float]:
        """As lavaan has them. With scaling, CFI, TLI and RMSEA are Brosseau-Liard and Savalei's robust ones."""
        n, df, baseline = self.items.n, self.solution.df, independence(self.items.r)
        statistic = n * self.solution.misfit / self.scaling
        excess, worst = (statistic - df) * self.scaling, n * baseline.misfit - self.baseline_scaling * baseline.df
        return {
            "statistic": statistic,
            "df": df,
            "p": special.chdtrc(df, statistic) if df else np.nan,
            "cfi": 1 - max(excess, 0) / max(excess, worst, 1e-12) if df else np.nan,
            "tli": 1 - excess / df / (worst / baseline.df) if df and worst > 0 else np.nan,
            **dict(zip(("rmsea", "rmsea_low", "rmsea_high"), rmsea(statistic, df, n, self.scaling), strict=True)),
            "srmr": np.sqrt(np.mean(self.residuals[np.triu_indices(len(self.residuals))] ** 2)),
        }

    @cached_property
    def modifications(self) -> list[Modification]:
        """The largest of those that pass the 5% point."""
        solution, names, p = self.solution, self.items.names, len(self.items.r)
        loads, linked = np.zeros((p, len(self.factors)), bool), np.tri(p, dtype=bool)
        loads[*solution.pattern.loadings.T] = linked[*solution.pattern.residuals.T] = True
        fixed = Pattern(np.argwhere(~loads), pairs_of([]), np.argwhere(~linked))
        indices, changes = solution.modifications(fixed)
        indices, errors = indices * self.items.n / self.scaling, np.diag(solution.matrices[2])
        variances = np.append(np.diag(solution.implied)[fixed.loadings[:, 0]], errors[fixed.residuals].prod(axis=1))
        changes /= np.sqrt(np.where(variances > 0, variances, np.nan))
        places, found = np.vstack([fixed.loadings, fixed.residuals]), []
        for at in np.argsort(-indices.round(5), kind="stable")[:_MOST_LISTED]:
            if indices[at] > _SIGNIFICANT:
                (item, other), is_loading = places[at], bool(at < len(fixed.loadings))
                partner = (self.factors if is_loading else names)[other]
                found.append(Modification(names[item], partner, is_loading, indices[at], changes[at]))
        return found


def _estimates(values: Floats, variances: Floats) -> Estimates:
    return Estimates(values, np.sqrt(np.where(variances > 0, variances, np.nan)), np.inf)


def solved(options: ConfirmatoryOptions, items: Items, task: Task) -> Solution:
    place, factors = items.names.index, tuple(options.factors)
    loadings = [(place(name), f) for f, own in enumerate(options.factors.values()) for name in dict.fromkeys(own)]
    pairs = dict.fromkeys(tuple(sorted(map(place, pair))) for pair in options.correlated)
    pattern = Pattern.of(len(items.r), pairs_of(loadings), pairs_of(list(pairs)))
    way_out = "Give each factor three items of its own that go together, or remove correlated residuals."
    if len(loadings) + len(pattern.correlations) + len(pairs) > independence(items.r).df:
        raise UserError(f"The model has more unknowns than the items have correlations. {way_out}")
    solution = fit_factors(items.r, pattern, task)
    unsure = pattern.split(solution.unidentified())[0] > 0.01
    if unsure.any():
        named = words.quoted_listing(factors[f] for f in np.unique(pattern.loadings[unsure, 1]))
        raise UserError(f"The data cannot settle the loadings on {named}: the model is not identified. {way_out}")
    if not solution.converged:
        raise UserError(f"No solution was found, which usually means that the model is far from the data. {way_out}")
    return solution


def fitted(options: ConfirmatoryOptions, context: Context) -> Study:
    if len(options.factors) > MOST_FACTORS:
        raise UserError(f"A model can have at most {MOST_FACTORS} factors. Remove some.")
    items = Items.of(context.data, options.columns_used(), context.task.part(0, 0.5), MOST_ITEMS)
    items.check_full_rank()
    solution = solved(options, items, context.task)
    scaling, baseline, covariance = 1.0, 1.0, solution.inverse_information
    if options.robust:
        z, counts = items.z / np.sqrt(1 - 1 / items.n), items.measures.frequencies
        scaling, covariance = solution.satorra_bentler(z, counts)
        baseline = independence(items.r).satorra_bentler(z, counts)[0]
    return Study(items, tuple(options.factors), solution, covariance / items.n, scaling, baseline)
