"""How much of the variation an F test's term accounts for."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.inference.regression.tables import Columns, interval_columns
from core.results.table import Heading, Table
from core.stats.significance.noncentral import f_limits


def share_columns(f: Sequence[float], df: Sequence[float], df_residual: float, rows: int, confidence: float) -> Columns:
    """From classical F ratios. The interval is Smithson's, from the noncentral F distribution."""
    size, degrees = np.array(f) * df, np.array(df)
    limits = np.array([f_limits(*each, df_residual, confidence) for each in zip(f, df, strict=True)])
    # As F nears zero the upper limit falls below the estimate, and would claim certainty: it is then that of F = 1.
    for i in np.flatnonzero(limits[:, 1] <= size * (degrees + df_residual + 1) / df_residual):
        limits[i, 1] = f_limits(1, degrees[i], df_residual, confidence)[1]
    low, high = (limits / (limits + degrees[:, None] + df_residual + 1)).T
    share = size / (size + df_residual)
    eta = "The share that it accounts for, of the variation that the other terms leave."
    omega = "Partial η², less what chance alone would give it. Below zero is shown as zero."
    return [
        (Heading("partial_eta2", "Partial η²", eta, "ratio"), share),
        *interval_columns(
            np.minimum(low, share), np.maximum(high, share), confidence, "partial_eta2_ci", style="ratio"
        ),
        (
            Heading("partial_omega2", "Partial ω²", omega, "ratio"),
            np.maximum((size - degrees) / (size - degrees + rows), 0),
        ),
    ]


def told_share(table: Table, row: str, confidence: float, test: str) -> str:
    """ "26% (95% CI 1% to 47%; p = 0.016)", from a table with the columns above."""
    share, low, high = (
        words.percent(round(float(table.value(row, key) or 0), 3))
        for key in ("partial_eta2", "partial_eta2_ci_low", "partial_eta2_ci_high")
    )
    if share == "0%":
        share = "under 0.1%"
    return f"{share} ({words.percent(confidence, 6)} CI {low} to {high}; {test})"
