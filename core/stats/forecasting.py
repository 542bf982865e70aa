"""Exponential smoothing and ARIMA from statsmodels, chosen by AICc (Hyndman and Khandakar 2008)."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.late import late
from core.stats.time_series import autocorrelations
from core.task import Task

# Beyond this, a season's starting values are not estimated, and ARIMA's state would be too slow.
LONGEST_ESTIMATED_SEASON = 24
_STRONG_SEASON, _KPSS_5_PERCENT, _USUAL_SEASONS, _PLAIN_ECHO = 0.64, 0.463, (4, 7, 12, 24), 0.4
# Of starting values that are replaced, and of a p-value that is not used.
warnings.filterwarnings("ignore", "Non-stationary starting|Non-invertible starting|The test statistic is outside")


def without_gaps(y: Floats) -> Floats:
    known = np.flatnonzero(~np.isnan(y))
    return np.interp(np.arange(len(y)), known, y[known])


def decomposed(y: Floats, season: int) -> tuple[Floats, Floats]:
    """The trend and the season, by STL."""
    if season < 2:
        return late("statsmodels.nonparametric.api").lowess(
            y, np.arange(len(y)), 0.3, 0, len(y) / 100, missing="drop", return_sorted=False
        ), 0 * y
    found = (
        late("statsmodels.tsa.seasonal")
        .STL(without_gaps(y), season, 13, seasonal_deg=0, trend_jump=season // 5 + 1, low_pass_jump=season // 5 + 1)
        .fit()
    )
    return found.trend, found.seasonal


def seasonal_strength(y: Floats, season: int) -> float:
    trend, seasonal = decomposed(y, season)
    return float(max(0, 1 - np.nanvar(y - trend - seasonal) / (np.nanvar(y - trend) or 1)))


def has_trend(y: Floats) -> bool:
    """Whether a straight line accounts for half of it."""
    return bool(np.nanstd(y) > 0 and np.corrcoef(without_gaps(y), np.arange(len(y)))[0, 1] ** 2 > 0.5)


def echoed_season(y: Floats) -> int:
    """The shortest of the usual lengths at which the changes plainly repeat, or 1."""
    if not (lengths := [each for each in _USUAL_SEASONS if 4 * each <= len(y)]) or not np.nanstd(np.diff(y)) > 0:
        return 1
    acf = np.nan_to_num(autocorrelations(np.diff(y), lengths[-1], Task()))
    least = max(_PLAIN_ECHO, 3 / np.sqrt(len(y)), 0.8 * max(acf[each - 1] for each in lengths))
    return next((each for each in lengths if acf[each - 1] >= least), 1)


@dataclass(frozen=True, eq=False)
class Forecaster:
    """Fitted to the series, or its logarithm, less `centre` and over `unit`."""

    fit: Any
    # The arguments of statsmodels' ETSModel or SARIMAX.
    given: dict[str, Any]
    logged: bool
    centre: float
    unit: float
    # On the series' own scale.
    aicc: float

    @property
    def is_arima(self) -> bool:
        return "order" in self.given

    @property
    def season(self) -> int:
        return (self.given["seasonal_order"][3] or 1) if self.is_arima else self.given.get("seasonal_periods", 1)

    def back(self, values: Any) -> Floats:
        values = self.centre + self.unit * np.asarray(values)
        return np.exp(values.clip(max=700)) if self.logged else values

    @property
    def residuals(self) -> Floats:
        """NaN while a differenced model has nothing to go on."""
        return np.where(
            np.arange(len(self.fit.resid)) < getattr(self.fit, "loglikelihood_burn", 0), np.nan, self.fit.resid
        )

    def ahead(self, steps: int, confidence: float) -> tuple[Floats, Floats, Floats]:
        start = len(self.fit.resid)
        found = self.fit.get_prediction(start, start + steps - 1)
        ends = np.asarray((found.conf_int if self.is_arima else found.pred_int)(alpha=1 - confidence))
        return self.back(found.predicted_mean), self.back(ends[:, 0]), self.back(ends[:, 1])


def forecaster(y: Floats, season: int, arima: bool, log: bool | None, task: Task) -> Forecaster | None:
    """`log` None lets AICc choose. It gives None if no model can be fitted."""
    season = season if len(y) >= 2 * season + 4 else 1
    scales = [False] if np.nanmin(y) <= 0 else [False, True] if log is None else [log]
    with warnings.catch_warnings(action="ignore"):
        models = list(_arimas(np.log(y) if scales[-1] else y, season) if arima else _smoothers(len(y), season))
        # The scale is settled on the first model, which has all the main parts.
        found = [each for logged in scales if (each := _fitted(y, models[0], logged))]
        logged = min(found, key=lambda each: each.aicc).logged if found else scales[0]
        for done, given in enumerate(models[1:]):
            task.progress(done / len(models))
            found += filter(None, [_fitted(y, given, logged)])
    return min(found, key=lambda each: round(each.aicc, 6), default=None)


def _smoothers(length: int, season: int) -> Iterator[dict[str, Any]]:
    for own in dict.fromkeys([season, 1]):
        seasonal: dict[str, Any] = {"seasonal": "add", "seasonal_periods": own} if own > 1 else {}
        seasonal |= {"initialization_method": "heuristic"} if own > LONGEST_ESTIMATED_SEASON else {}
        for trend in ({"trend": "add"}, {"trend": "add", "damped_trend": True}, {}):
            yield trend | seasonal


def _arimas(y: Floats, season: int) -> Iterator[dict[str, Any]]:
    seasonal_d, d = int(season > 1 and seasonal_strength(y, season) > _STRONG_SEASON), 0
    left = without_gaps(y)
    left = left[season:] - left[:-season] if seasonal_d else left
    kpss = late("statsmodels.tsa.stattools").kpss
    while (
        d + seasonal_d < 2
        and left.std() > 1e-9 * np.nanstd(y)
        and kpss(left, nlags=int(3 * np.sqrt(len(left)) / 13))[0] > _KPSS_5_PERCENT
    ):
        left, d = np.diff(left), d + 1
    yearly = [(0, 1, 1, season)] if seasonal_d else [(1, 0, 0, season)] * (season > 1) + [(0, 0, 0, 0)]
    for p, q in ((0, 1), (1, 0), (1, 1), (0, 0), (2, 0), (0, 2), (2, 1)):
        for seasonal in yearly:
            for trend in (["c"], ["n", "c"], ["n"])[d + seasonal_d]:
                yield {"order": (p, d, q), "seasonal_order": seasonal, "trend": trend}


def _fitted(y: Floats, given: dict[str, Any], logged: bool) -> Forecaster | None:
    own = np.log(y) if logged else y
    centre, unit = float(np.nanmean(own)), float(np.nanstd(own))
    if not unit:
        return None
    series = late("pandas").Series(((own - centre) / unit).round(10))
    with suppress(np.linalg.LinAlgError, ValueError, IndexError):
        if "order" in given:
            fit = late("statsmodels.tsa.statespace.sarimax").SARIMAX(series, **given).fit(disp=False, cov_type="none")
        else:
            fit = late("statsmodels.tsa.exponential_smoothing.ets").ETSModel(series, **given).fit(disp=False)
        counted = own[getattr(fit, "loglikelihood_burn", 0) :]
        aicc = fit.aicc + 2 * np.nansum(np.log(unit) + logged * counted)
        if np.isfinite(aicc) and np.count_nonzero(~np.isnan(counted)) > len(fit.params) + 2:
            return Forecaster(fit, given, logged, centre, unit, aicc)
    return None
