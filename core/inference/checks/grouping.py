"""Whether a model's residuals come in clusters, by a column that it leaves out."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.design_roles import roles_of
from core.data.groupings import could_group_rows
from core.data.headings import FEWEST_GROUPS
from core.design.design import Design
from core.inference.checks.evidence import group_codes, groups_plot_key
from core.inference.checks.verdict import fault, not_checked, passed, standing, worst
from core.options.terms import with_term
from core.results.notice import ChangeOptions, Notice, Remedy
from core.stats.sampling import at_most

_MOST_ROWS, _MOST_FOR_EXACT = 50_000, 200
_LEAST_SHARE = 0.05
# A grouping can be an ordinary term only with this many rows in each group, and no more groups than this.
_ROWS_A_GROUP, _MOST_GROUPS = 20, 100

# A sentence on how to allow for a grouping, and the remedies.
WayOut = tuple[str, tuple[Remedy, ...]]


@dataclass(frozen=True, eq=False)
class Clusters:
    column: Column
    # Positions among the model's rows, each one's group, and its residual less its group's mean.
    some: Ints
    codes: Ints
    within: Floats
    p: float
    # The intraclass correlation.
    share: float


def grouping_check(
    design: Design,
    residuals: Floats,
    used: Collection[str],
    false_alarm: float,
    way_out: Callable[[Clusters], WayOut],
    basis: Callable[[Ints], Floats] | None = None,
    whole: str = "what is unexplained",
) -> Notice | None:
    """
    `residuals` have about the same variance in every row, and `basis` gives some rows of columns that span the model.
    Nothing, if the model has the study's units and no other grouping shows.
    """
    if design.clusters:
        return None
    units = [role.column for role in roles_of(design.data) if role.role in ("unit", "matched_set")]
    # A score's own items account for it by arithmetic.
    outcomes = [design.data[name] for name in used if name in design.data and name not in design.variables]
    columns = [
        column
        for column in could_group_rows(design.data)
        if column.name not in used and not any(each.is_made_from(column) for each in outcomes)
    ]
    some = at_most(_MOST_ROWS, len(design.rows), seed=1) if columns else design.rows[:0]
    tried = [found for column in columns if (found := _clusters(column, design.rows, residuals, basis, some))]
    notices = []
    for found in sorted(tried, key=lambda each: -each.share):
        if (level := standing(found.p * len(tried), false_alarm, found.share / _LEAST_SHARE)) != "passed":
            (advice, remedies), name = way_out(found), found.column.name
            text = (
                f"Rows with the same {words.quoted(name)} miss the fit alike: it accounts for "
                f"{words.percent(found.share)} of {whole}. This model does not allow for that, so its "
                "intervals and p-values may be well off."
            )
            notices.append(
                fault(level, "grouped", "Rows come in groups", text, groups_plot_key(name), remedies, advice=advice)
            )
    if notices or (units and set(units) & set(used)):
        return worst(*notices)
    if units:
        return not_checked("grouped", f"Rows share {words.quoted_listing(units)}, and no test can show that harmless.")
    if not tried:
        return not_checked("grouped", "No column outside the model puts the rows in groups that could be tested.")
    names = words.quoted_listing((found.column.name for found in tried), "or")
    return passed("grouped", f"Rows with the same {names} are not clearly more alike than others.")


def as_term_or_clusters(design: Design, found: Clusters, clusters: bool = True) -> WayOut:
    """With few rows in each group, a coefficient for every group would bias all the others."""
    name, groups = found.column.name, found.codes.max() + 1
    steps = ({"step": "set_column", "column": name, "kind": "category"},) * (found.column.kind is not Kind.CATEGORY)
    as_term = ChangeOptions("Add the grouping", {"terms": with_term(design.terms, (name,))}, steps)
    if groups <= min(_MOST_GROUPS, len(design.rows) // _ROWS_A_GROUP):
        return f"As a term, it lets rows be compared within each {name}.", (as_term,)
    return "", (ChangeOptions(f"Allow for {name}", {"clusters": name}),) * clusters


def _clusters(
    column: Column, rows: Ints, every: Floats, basis: Callable[[Ints], Floats] | None, sample: Ints
) -> Clusters | None:
    """A one-way analysis of variance of the residuals."""
    some = sample[~column.blank[rows[sample]]]
    if 2 * len(some) < len(sample):
        return None
    codes = np.unique(group_codes(column, rows[some]), return_inverse=True)[1]
    counts, residuals = np.bincount(codes), every[some]
    df, df_within = len(counts) - 1, len(some) - len(counts)
    if min(len(counts), df_within) < FEWEST_GROUPS or not residuals.var():
        return None
    means = np.bincount(codes, residuals) / counts
    within = residuals - means[codes]
    f = counts @ (means - residuals.mean()) ** 2 / df / max(within @ within / df_within, 1e-12 * residuals.var())
    size = (len(some) - counts @ counts / len(some)) / df
    p = _exact_p(basis(some), residuals, codes) if basis and len(rows) <= _MOST_FOR_EXACT else None
    p = special.fdtrc(df, df_within, f) if p is None else p
    return Clusters(column, some, codes, within, p, (f - 1) / (f - 1 + size))


def _exact_p(basis: Floats, residuals: Floats, codes: Ints) -> float | None:
    """The F test of the groups as a term. In few rows, the model's own terms soak up much of what groups differ by."""
    fits = []
    for columns in (np.column_stack([basis, np.ones(len(codes))]), np.hstack([basis, np.eye(codes.max() + 1)[codes]])):
        slopes, _, rank, _ = np.linalg.lstsq(columns, residuals, rcond=1e-8)
        fits.append((np.sum((residuals - columns @ slopes) ** 2), len(codes) - rank))
    (before, df_before), (after, df) = fits
    if not 0 < df < df_before:
        return None
    return special.fdtrc(df_before - df, df, max(before - after, 0) / (df_before - df) / max(after / df, 1e-300))
