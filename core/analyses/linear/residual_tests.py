"""The formal tests on a linear model's residuals, and what else one pass over the rows can tell about them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.inference.checks.curvature import Bend, Evidence, bends_to_try, evidence_for
from core.inference.checks.residuals import MOST_FOR_SHAPIRO, shapiro_wilk
from core.inference.regression.tables import P_VALUE
from core.models.linear import LinearFit
from core.results.table import Heading, Table
from core.stats.linear.blocks import Selection
from core.task import Task


@dataclass(frozen=True, eq=False)
class ResidualTests:
    curvature: dict[Bend, Evidence]
    breusch_pagan: tuple[float, float]
    shapiro_wilk: tuple[float, float]
    durbin_watson: float

    @classmethod
    def of(cls, fit: LinearFit, seed: int, task: Task) -> "ResidualTests":
        influence, solution, design = fit.influence, fit.solution, fit.design
        bends, powers = bends_to_try(fit)
        squares = (influence.weighted / solution.sigma) ** 2
        squares -= squares.mean()

        def block(span: Selection) -> Floats:
            return np.array([*powers(span), squares[span]])

        sums = influence.candidates(block, task)
        breusch_pagan = (np.nan, np.nan)
        if design.intercept and not fit.weights and solution.rank > 1 and sums.squares[-1] > 1e-12:
            statistic = len(squares) * sums.explained[-1] / sums.squares[-1]
            breusch_pagan = (statistic, special.chdtrc(solution.rank - 1, statistic))
        return cls(
            evidence_for(bends, sums),
            breusch_pagan,
            shapiro_wilk(influence.weighted, seed),
            float(np.sum(np.diff(influence.weighted) ** 2)) / solution.rss,
        )

    def table(self, rows_used: int, cases: int) -> Table:
        rows = [
            ("breusch_pagan", "Even spread (Breusch-Pagan)"),
            ("shapiro_wilk", "Bell shape (Shapiro-Wilk)"),
            ("durbin_watson", "Independence in row order (Durbin-Watson)"),
        ]
        statistics, p = zip(self.breusch_pagan, self.shapiro_wilk, (self.durbin_watson, np.nan), strict=True)
        about = "Breusch-Pagan: large is uneven. Shapiro-Wilk: 1 is a perfect bell. Durbin-Watson: 2 is independent."
        note = "With many rows these tests flag faults too small to matter, so the checks above also weigh their size."
        if rows_used < cases:
            note += f" They use an evenly spaced sample of {words.whole(rows_used)} cases."
        if rows_used > MOST_FOR_SHAPIRO:
            note += f" Shapiro-Wilk uses a sample of {words.whole(MOST_FOR_SHAPIRO)} rows."
        columns = [(Heading("statistic", "Statistic", about, "ratio"), statistics), (P_VALUE, p)]
        return Table.of("checks", "Tests of assumptions", "Test", rows, columns, note=note)
