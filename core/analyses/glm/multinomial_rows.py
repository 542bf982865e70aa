"""A multinomial model's residuals and influence: their table, plots and saved columns."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core.analyses.glm.options import RESIDUALS, MultinomialGlm
from core.arrays import Floats
from core.inference.checks.any_model import model_checks, on_cases, pulls_from
from core.inference.checks.residual_plots import named_points, quantile_plot
from core.inference.regression.saved import RowValues, influence_values
from core.inference.regression.tables import COOKS, LEVERAGE, influence_table
from core.results.findings import PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, PlotSpec
from core.results.table import Heading, Table
from core.stats.glm.multinomial_influence import MultinomialInfluence, influence_of, residuals
from core.task import Task


@dataclass(frozen=True, eq=False)
class MultinomialRows:
    fit: MultinomialGlm
    seed: int
    influence: MultinomialInfluence

    @classmethod
    def of(cls, fit: MultinomialGlm, seed: int, task: Task) -> "MultinomialRows":
        return cls(fit, seed, influence_of(fit.problem, fit.optimum, fit.model, task))

    def table(self, task: Task) -> Table:
        about = "The larger it is, the less likely the model found this row's category."
        pearson = Heading("pearson", "Pearson residual", about, "statistic")
        return influence_table(self.fit.design, self.influence, [(pearson, self._residuals("pearson", task))])

    def notices(self, task: Task) -> list[Notice]:
        def checks(cases: MultinomialGlm) -> list[Notice]:
            own = self if cases is self.fit else MultinomialRows.of(cases, self.seed, task)
            pulls = pulls_from(own.influence.cooks_distance, cases.parameters)
            return model_checks(cases, pulls, "leverage", self.fit.options.columns_used(), task)

        return on_cases(self.fit, checks, task) if self.fit.predictors else []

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
            *influence_values(self.influence),
        ]

    def _residuals(self, kind: str, task: Task) -> Floats:
        design = self.fit.design
        chances = self.fit.predict_rows(design.rows, task)
        return residuals(self.fit.model, chances, kind, self.seed)

    def _plot(self, x_label: str, x: Floats, y_label: str, y: Floats, caption: str) -> PlotSpec:
        design = self.fit.design
        layers = tuple(named_points(design, x, y, np.abs(y)))
        return PlotSpec(Axis(x_label), Axis(y_label), layers, design.data.row_ids, caption=caption)

    def _quantiles(self, task: Task) -> PlotSpec:
        return quantile_plot(self.fit.design, "Quantile residual", self._residuals("quantile", task))

    def _leverage(self, task: Task) -> PlotSpec:
        leverage, cook = self.influence.leverage, self.influence.cooks_distance
        return self._plot(LEVERAGE.label, leverage, COOKS.label, cook, "The higher a row, the more it pulls the fit.")

    def _in_order(self, task: Task) -> PlotSpec:
        kind = self.fit.options.residuals
        caption = "Far from zero are rows whose category the model found unlikely."
        label, y = f"{RESIDUALS[kind]} residual", self._residuals(kind, task)
        return self._plot("Row", self.fit.design.rows + 1.0, label, y, caption)
