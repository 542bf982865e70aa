"""A multinomial model's residuals and influence: their table, plots and saved columns."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.analyses.glm.multinomial import MultinomialFit
from core.analyses.glm.options import RESIDUALS
from core.arrays import Floats
from core.regression.residual_plots import named_points, quantile_plot
from core.regression.saved import RowValues, pull_values
from core.regression.tables import COOKS, LEVERAGE, influence_table
from core.results.plot import Axis, PlotSpec
from core.results.result import PlotOffer
from core.results.table import Heading, Table
from core.stats.multinomial_rows import Pulls, pulls_of, residuals
from core.task import Task


@dataclass(frozen=True, eq=False)
class MultinomialRows:
    fit: MultinomialFit
    seed: int
    pulls: Pulls

    @classmethod
    def of(cls, fit: MultinomialFit, seed: int, task: Task) -> "MultinomialRows":
        return cls(fit, seed, pulls_of(fit.problem, fit.optimum, fit.model, task))

    def table(self, task: Task) -> Table:
        about = "The larger it is, the less likely the model found this row's category."
        pearson = Heading("pearson", "Pearson residual", about, "statistic")
        return influence_table(self.fit.design, self.pulls, [(pearson, self._residuals("pearson", task))])

    def plots(self) -> list[PlotOffer]:
        return [
            PlotOffer("qq", "Normal Q-Q", self._quantiles, panel=2),
            PlotOffer("leverage", "Leverage and Cook's distance", self._leverage, panel=3),
            PlotOffer("order", "Residuals in row order", self._in_order, panel=4),
        ]

    def columns(self) -> list[RowValues]:
        return [
            *(
                (key, f"{name} residuals", f"{name} residual", partial(self._residuals, key, Task()))
                for key, name in RESIDUALS.items()
            ),
            *pull_values(self.pulls),
        ]

    def _residuals(self, kind: str, task: Task) -> Floats:
        design = self.fit.design
        chances = self.fit.chances(design.frame(design.rows), len(design.rows), task)
        return residuals(self.fit.model, chances, kind, self.seed)

    def _plot(self, x_label: str, x: Floats, y_label: str, y: Floats, caption: str) -> PlotSpec:
        design = self.fit.design
        layers = tuple(named_points(design, x, y, np.abs(y)))
        return PlotSpec(Axis(x_label), Axis(y_label), layers, design.data.row_ids, caption=caption)

    def _quantiles(self, task: Task) -> PlotSpec:
        return quantile_plot(self.fit.design, "Quantile residual", self._residuals("quantile", task))

    def _leverage(self, task: Task) -> PlotSpec:
        leverage, cook = self.pulls.leverage, self.pulls.cooks_distance
        return self._plot(LEVERAGE.label, leverage, COOKS.label, cook, "The higher a row, the more it pulls the fit.")

    def _in_order(self, task: Task) -> PlotSpec:
        kind = self.fit.options.residuals
        caption = "Far from zero are rows whose category the model found unlikely."
        label, y = f"{RESIDUALS[kind]} residual", self._residuals(kind, task)
        return self._plot("Row", self.fit.design.rows + 1.0, label, y, caption)
