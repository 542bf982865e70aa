"""Whether the residuals come in clusters, by a column that the model leaves out."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.analyses.linear.fit import LinearFit
from core.analyses.linear.logarithm import log_step
from core.analyses.linear.options import LinearOptions
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.groupings import FEWEST_GROUPS, could_group_rows
from core.regression.evidence import groups_plot_key
from core.results.notice import AddAnalysis, Notice, warning
from core.stats.sampling import at_most

_MOST_ROWS = 50_000
_FALSE_ALARM, _LEAST_SHARE, _SLOPES_DIFFER = 0.01, 0.05, 0.01
_SLOPES_TRIED = 10
_CARRIED_OVER = ("terms", "references", "weights", "confidence", "intercept", "means", "within", "ss")


@dataclass(frozen=True, eq=False)
class _Clusters:
    name: str
    # Positions among the model's rows, each one's group, and its residual less its group's mean.
    some: Ints
    codes: Ints
    within: Floats
    p: float
    # The intraclass correlation.
    share: float


def grouping_check(fit: LinearFit, options: LinearOptions, data: Dataset, seed: int) -> Notice | None:
    """`data` is as the analysis was given it."""
    columns = [column for column in could_group_rows(data) if column.name not in options.columns_used()]
    if not columns:
        return None
    some = at_most(_MOST_ROWS, len(fit.design.rows), seed)
    tried = [found for column in columns if (found := _clusters(fit, column, some))]
    clear = [found for found in tried if found.p < _FALSE_ALARM / len(tried) and found.share > _LEAST_SHARE]
    if not clear:
        names = words.quoted_listing((found.name for found in tried), "or")
        text = f"Rows with the same {names} are not clearly more alike than others."
        return Notice(code="grouped", level="passed", title="No missed grouping", text=text) if tried else None
    found = max(clear, key=lambda each: each.share)
    slopes = _differing_slopes(fit, found)
    text = (
        f"Rows with the same {words.quoted(found.name)} miss the fit alike: it accounts for "
        f"{words.percent(found.share)} of what is unexplained. This model takes all rows to be unrelated, so its "
        f"intervals and p-values may be well off. A mixed model gives each {found.name} its own level"
        f"{f', and its own slope for {slopes[0]}' if slopes else ''}."
    )
    outcome, steps = log_step(data, options.outcome or "") if options.log == "take" else (options.outcome, ())
    kept = {key: value for key, value in options.to_recipe().items() if key in _CARRIED_OVER}
    mixed = kept | {"outcome": outcome, "random": [{"group": [found.name], "slopes": slopes}]}
    return warning(
        "grouped",
        "Rows come in groups",
        text,
        groups_plot_key(found.name),
        (AddAnalysis("Add the grouping", "mixed", mixed, steps),),
    )


def _clusters(fit: LinearFit, column: Column, some: Ints) -> _Clusters | None:
    """A one-way analysis of variance of the residuals."""
    some = some[~column.blank[fit.design.rows[some]]]
    rows = fit.design.rows[some]
    if column.kind is Kind.TEXT:
        codes = column.as_text().take(rows).dictionary_encode().indices.to_numpy()
    else:
        codes = np.unique(column.values[rows], return_inverse=True)[1]
    counts = np.bincount(codes)
    df, df_within = len(counts) - 1, len(some) - len(counts)
    if (
        len(counts) < FEWEST_GROUPS
        or df_within < FEWEST_GROUPS
        or 2 * len(some) < min(len(fit.design.rows), _MOST_ROWS)
    ):
        return None
    residuals = fit.influence.weighted[some]
    means = np.bincount(codes, residuals) / counts
    within = residuals - means[codes]
    f = counts @ (means - residuals.mean()) ** 2 / df / max(within @ within / df_within, 1e-12 * fit.solution.sigma**2)
    size = (len(some) - counts @ counts / len(some)) / df
    return _Clusters(column.name, some, codes, within, special.fdtrc(df, df_within, f), (f - 1) / (f - 1 + size))


def _differing_slopes(fit: LinearFit, found: _Clusters) -> list[str]:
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
