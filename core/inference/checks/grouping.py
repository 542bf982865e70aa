"""Whether a model's residuals come in clusters, by a column that it leaves out."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.groupings import could_group_rows
from core.data.headings import FEWEST_GROUPS
from core.design.design import Design
from core.inference.checks.evidence import groups_plot_key
from core.results.notice import Notice, Remedy, warning
from core.stats.sampling import at_most

_MOST_ROWS, _MOST_FOR_EXACT = 50_000, 200
_LEAST_SHARE = 0.05


class Residuals(Protocol):
    @property
    def weighted(self) -> Floats:
        """Of about the same variance in every row."""

    def basis(self, rows: Ints) -> Floats:
        """Those rows of columns that span the model."""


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

    def notice(self, way_out: str, remedies: tuple[Remedy, ...]) -> Notice:
        text = (
            f"Rows with the same {words.quoted(self.column.name)} miss the fit alike: it accounts for "
            f"{words.percent(self.share)} of what is unexplained. This model takes all rows to be unrelated, so its "
            f"intervals and p-values may be well off. {way_out}"
        )
        return warning("grouped", "Rows come in groups", text, groups_plot_key(self.column.name), remedies)


def clusters_in(
    design: Design, influence: Residuals, used: Collection[str], false_alarm: float
) -> Clusters | Notice | None:
    """The strongest clear clustering; or a check passed; or nothing, if no column could group the rows."""
    columns = [column for column in could_group_rows(design.data) if column.name not in used]
    if not columns:
        return None
    some = at_most(_MOST_ROWS, len(design.rows), seed=1)
    tried = [found for column in columns if (found := _clusters(column, design.rows, influence, some))]
    if clear := [found for found in tried if found.p < false_alarm / len(tried) and found.share > _LEAST_SHARE]:
        return max(clear, key=lambda each: each.share)
    names = words.quoted_listing((found.column.name for found in tried), "or")
    text = f"Rows with the same {names} are not clearly more alike than others."
    return Notice(code="grouped", level="passed", title="No missed grouping", text=text) if tried else None


def _clusters(column: Column, rows: Ints, influence: Residuals, sample: Ints) -> Clusters | None:
    """A one-way analysis of variance of the residuals."""
    some = sample[~column.blank[rows[sample]]]
    if 2 * len(some) < len(sample):
        return None
    if column.kind is Kind.TEXT:
        codes = column.as_text().take(rows[some]).dictionary_encode().indices.to_numpy()
    else:
        codes = np.unique(column.values[rows[some]], return_inverse=True)[1]
    counts, residuals = np.bincount(codes), influence.weighted[some]
    df, df_within = len(counts) - 1, len(some) - len(counts)
    if min(len(counts), df_within) < FEWEST_GROUPS or not residuals.var():
        return None
    means = np.bincount(codes, residuals) / counts
    within = residuals - means[codes]
    f = counts @ (means - residuals.mean()) ** 2 / df / max(within @ within / df_within, 1e-12 * residuals.var())
    size = (len(some) - counts @ counts / len(some)) / df
    p = _exact_p(influence.basis(some), residuals, codes) if len(rows) <= _MOST_FOR_EXACT else None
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
