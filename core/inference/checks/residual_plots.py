"""The plots that show whether a fit can be trusted."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.design.design import Design
from core.models.equation import Equation
from core.results.findings import PlotOffer
from core.results.plot import Axis, Labels, Layer, Line, PlotSpec, Points, Rule
from core.stats.linear.influence import Influence
from core.stats.sampling import largest
from core.stats.smooth import trend
from core.task import Task

_NAMED_POINTS = 3


@dataclass(frozen=True, eq=False)
class ResidualPlots:
    fit: Equation
    fitted: Floats
    influence: Influence
    # Excluded rows to show beside the others, with their fitted values and residuals.
    excluded: Ints
    excluded_fitted: Floats
    excluded_residuals: Floats
    # The name of another kind of residual to show, already standardised, and what works it out.
    other: tuple[str, Callable[[], Floats]] | None = None

    def offers(self) -> list[PlotOffer]:
        return [
            PlotOffer("residuals", "Residuals against fitted", self._against_fitted, panel=1),
            PlotOffer("qq", "Normal Q-Q", self._normal_quantiles, panel=2),
            PlotOffer("scale_location", "Scale-location", self._scale_location, panel=3),
            PlotOffer("leverage", "Leverage", self._leverage, panel=4),
            PlotOffer("order", "Residuals in row order", self._in_order, panel=5),
        ]

    def _standardized(self) -> tuple[str, Floats]:
        return (
            (self.other[0], self.other[1]()) if self.other else ("Standardised residual", self.influence.standardized)
        )

    def _spec(self, x_label: str, y_label: str, layers: list[Layer], caption: str) -> PlotSpec:
        return PlotSpec(Axis(x_label), Axis(y_label), tuple(layers), self.fit.design.data.row_ids, caption=caption)

    def _residuals_against(self, x: Floats, excluded_x: Floats, label: str, caption: str) -> PlotSpec:
        name = "Residual" if self.influence.root_weights is None else "Weighted residual"
        name, y = self._standardized() if self.other else (name, self.influence.weighted)
        layers = [Rule(0), *named_points(self.fit.design, x, y, np.abs(y)), Line(*trend(x, y), role="trend")]
        if len(self.excluded):
            crossed = np.ones(len(self.excluded), bool)
            layers.append(Points(excluded_x, self.excluded_residuals, self.excluded, excluded=crossed))
        return self._spec(label, name, layers, caption)

    def _against_fitted(self, task: Task) -> PlotSpec:
        caption = "Look for an even band around zero, with no curve or funnel."
        return self._residuals_against(
            self.fitted, self.excluded_fitted, f"Fitted {self.fit.outcome.column.title}", caption
        )

    def _in_order(self, task: Task) -> PlotSpec:
        caption = "Long runs on one side of zero mean that neighbouring rows are not independent."
        return self._residuals_against(self.fit.design.rows + 1.0, self.excluded + 1.0, "Row", caption)

    def _normal_quantiles(self, task: Task) -> PlotSpec:
        return quantile_plot(self.fit.design, *self._standardized())

    def _scale_location(self, task: Task) -> PlotSpec:
        name, residuals = self._standardized()
        y = np.sqrt(np.abs(residuals))
        layers = [*named_points(self.fit.design, self.fitted, y, y), Line(*trend(self.fitted, y), role="trend")]
        caption = "A level line means that the spread is even."
        return self._spec(f"Fitted {self.fit.outcome.column.title}", f"√|{name}|", layers, caption)

    def _leverage(self, task: Task) -> PlotSpec:
        influence = self.influence
        # A row that the fit must pass through has no standardised residual, but is the one most worth seeing.
        y = np.where(influence.unit_leverage, 0, influence.standardized)
        leverage = np.linspace(1e-3, 1, 100) * min(1.1 * influence.leverage.max(), 1)
        limit = np.sqrt(influence.solution.rank * (1 - leverage) / leverage)
        layers: list[Layer] = [Rule(0), Line(leverage, limit, role="guide"), Line(leverage, -limit, role="guide")]
        layers += named_points(
            self.fit.design, influence.leverage, y, np.where(influence.unit_leverage, np.inf, influence.cooks_distance)
        )
        caption = "Rows far to the right and far from zero pull the fit. Any dashed curve marks a Cook's distance of 1."
        return self._spec("Leverage", "Standardised residual", layers, caption)


def named_points(design: Design, x: Floats, y: Floats, importance: Floats) -> list[Layer]:
    named = [i for i in largest(importance, _NAMED_POINTS) if np.isfinite(y[i])]
    texts = tuple(design.data.row_name(design.rows[i]) for i in named)
    return [Points(x, y, design.rows), Labels(x[named], y[named], texts)]


def normal_scores(values: Floats) -> Floats:
    known = int(np.count_nonzero(~np.isnan(values)))
    offset = 0.375 if known <= 10 else 0.5  # As R's ppoints.
    scores = np.full(len(values), np.nan)
    scores[np.argsort(values)[:known]] = special.ndtri((np.arange(1, known + 1) - offset) / (known + 1 - 2 * offset))
    return scores


def normal_guide(centre: float = 0, spread: float = 1) -> Line:
    ends = np.array([-10.0, 10.0])
    return Line(ends, centre + spread * ends, role="guide")


def quantile_plot(design: Design, name: str, y: Floats, spread: float = 1) -> PlotSpec:
    layers = (normal_guide(0, spread), *named_points(design, normal_scores(y), y, np.abs(y)))
    caption = "Bell-shaped residuals follow the line."
    return PlotSpec(Axis("Expected if normal"), Axis(name), layers, design.data.row_ids, caption=caption)
