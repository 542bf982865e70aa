"""Tables of weighted counts from a complex sample. Their tests are Rao and Scott's (1984) second-order corrections."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.significance.chi_square import expected_counts, pearson
from core.stats.significance.one_way import Test
from core.stats.survey import SampleDesign


@dataclass(frozen=True, eq=False)
class SurveyTable:
    totals: Floats
    # Of the totals, taken line by line.
    covariance: Floats
    rows: int
    df: int
    line_df: Floats

    @classmethod
    def of(cls, design: SampleDesign, cells: Ints, lines: int, width: int) -> "SurveyTable":
        totals = np.bincount(cells, design.weights, lines * width).astype(float).reshape(lines, width)
        covariance = design.grouped_covariance(design.weights, cells, totals.size)
        return cls(totals, covariance, len(cells), design.df, design.grouped_df(cells // width, lines))

    def se(self, gradient: Floats) -> float:
        """Of a function of the totals, by the delta method."""
        return float(np.sqrt(np.abs(gradient.ravel() @ self.covariance @ gradient.ravel())))

    @property
    def logits(self) -> tuple[Floats, Floats]:
        """Of each cell's share of its line, with their errors, which are NaN for a share of none or all."""
        (lines, width), sums = self.totals.shape, self.totals.sum(axis=1, keepdims=True)
        shares = self.totals / sums
        own = np.einsum("ijik->ijk", self.covariance.reshape(lines, width, lines, width))
        variance = np.einsum("ijj->ij", own) - 2 * shares * own.sum(2) + shares**2 * own.sum((1, 2))[:, None]
        spread = shares * (1 - shares)
        return special.logit(shares), np.sqrt(variance.clip(0)) / sums / np.where(spread > 0, spread, np.nan)

    def share_limits(self, confidence: float) -> tuple[Floats, Floats]:
        """As R's `svyciprop`."""
        logit, se = self.logits
        reach = se * special.stdtrit(self.line_df[:, None], (1 + confidence) / 2)
        return special.expit(logit - reach), special.expit(logit + reach)

    def comparisons(self, confidence: float) -> list[tuple[float, float, float]]:
        """Of a 2 × 2 table's second shares, by line: their difference, ratio and odds ratio, as `svyglm` has them."""
        sums, signs = self.totals.sum(axis=1, keepdims=True), np.array([[-1], [1]])
        shares = self.totals[:, 1:] / sums
        gradient = signs * np.hstack([-shares, 1 - shares]) / sums
        reach = special.stdtrit(self.df - 1, (1 + confidence) / 2) * np.array([0, -1, 1])
        with np.errstate(divide="ignore", invalid="ignore"):
            scales = (shares, 1), (np.log(shares), shares), (special.logit(shares), shares * (1 - shares))
            found = np.array([np.sum(signs * own) + reach * self.se(gradient / slope) for own, slope in scales])
        found[1:] = np.exp(found[1:])
        return [(value, low, high) for value, low, high in found.tolist()]

    def independence(self) -> Test:
        """As R's `svychisq`."""
        (lines, width), total = self.totals.shape, self.totals.sum()
        shares = self.totals.ravel() / total
        gradient = (np.eye(len(shares)) - shares[:, None]) / total
        contrasts = np.kron(np.diff(np.eye(lines)), np.diff(np.eye(width)))
        scaled = contrasts / np.where(shares > 0, shares, np.inf)[:, None]
        design = scaled.T @ gradient @ self.covariance @ gradient.T @ scaled
        effects = np.linalg.pinv(contrasts.T @ scaled / self.rows) @ design
        observed = self.totals * self.rows / total
        trace = float(np.trace(effects))
        df = trace**2 / float(np.sum(effects * effects.T))
        return Test.of_f(pearson(observed, expected_counts(observed), 0).statistic / trace, df, df * self.df)

    def fit(self, shares: Floats) -> Test:
        """Of one line to these shares, as R's `svygofchisq`."""
        expected = shares * self.totals.sum()
        gradient = (np.eye(len(shares)) - shares[:, None]) / np.sqrt(expected)[:, None]
        effects = gradient @ self.covariance @ gradient.T
        df = float(np.trace(effects) ** 2 / np.sum(effects**2))
        statistic = pearson(self.totals[0], expected, 0).statistic * df / float(np.trace(effects))
        return Test(statistic, df, np.nan, float(special.chdtrc(df, statistic)))
