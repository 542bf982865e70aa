"""A grouping that a linear model leaves out, and the mixed model that has it."""

import numpy as np
from scipy import special

from core.analyses.linear.options import LinearOptions
from core.analysis import analysis_named
from core.data.dataset import Dataset
from core.data.headings import FEWEST_GROUPS
from core.inference.checks.grouping import Clusters, WayOut
from core.inference.checks.logarithm import log_step
from core.models.linear import LinearFit
from core.results.notice import AddAnalysis, ChangeOptions

_SLOPES_DIFFER, _SLOPES_TRIED = 0.01, 10
# Clustered errors need this many groups.
_CLUSTERS = 30


def handed_on(label: str, analysis: str, options: LinearOptions, data: Dataset, **more: object) -> AddAnalysis:
    """The same model as another analysis. `data` is as this one was given it."""
    outcome, steps = log_step(data, options.outcome or "") if options.log == "take" else (options.outcome, ())
    known = {option.recipe_name for option in analysis_named(analysis).options.form()}
    kept = {key: value for key, value in options.to_recipe().items() if key in known}
    return AddAnalysis(label, analysis, kept | {"outcome": outcome, **more}, steps)


def add_the_grouping(fit: LinearFit, options: LinearOptions, data: Dataset, found: Clusters) -> WayOut:
    name, slopes = found.column.name, _differing_slopes(fit, found)
    mixed = handed_on("Add the grouping", "mixed", options, data, random=[{"group": [name], "slopes": slopes}])
    errors = [ChangeOptions(f"Cluster the errors by {name}", {"clusters": name})] * bool(found.codes.max() >= _CLUSTERS)
    own_slope = f", and its own slope for {slopes[0]}" if slopes else ""
    return f"A mixed model gives each {name} its own level{own_slope}.", (mixed, *errors)


def _differing_slopes(fit: LinearFit, found: Clusters) -> list[str]:
    """The number whose slope most clearly differs from group to group, if any does."""
    codes, counts, total, tests = found.codes, np.bincount(found.codes), found.within @ found.within, []
    numbers = [v for v in fit.predictors if not v.is_category and v.spread and (v.name,) in fit.design.terms]
    for variable in numbers[:_SLOPES_TRIED]:
        x = (variable.values[found.some] - variable.typical) / variable.spread
        x -= (np.bincount(codes, x) / counts)[codes]
        squares, products = np.bincount(codes, x * x), np.bincount(codes, x * found.within)
        varies = squares > 1e-9
        df, df_left = int(varies.sum()) - 1, len(codes) - len(counts) - int(varies.sum())
        if df + 1 >= FEWEST_GROUPS and df_left >= len(counts):
            own = np.sum(products[varies] ** 2 / squares[varies])
            f = (own - products.sum() ** 2 / squares.sum()) / df / max((total - own) / df_left, 1e-300)
            tests.append((special.fdtrc(df, df_left, f), variable.name))
    return [name for p, name in sorted(tests)[:1] if p < _SLOPES_DIFFER / len(tests)]
