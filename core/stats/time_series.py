"""Autocorrelation and autoregression of an evenly spaced series, in which NaN marks a gap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.estimates import Coefficients
from core.stats.linear.blocks import BlockedMatrix, Selection
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

# Values further back than this have no bearing on a forecast.
_MEMORY = 2000


def usual_lags(length: int) -> int:
    """R's default for `acf` and `ar`."""
    return min(int(10 * np.log10(length)), length - 1)


def autocorrelations(series: Floats, lags: int, task: Task) -> Floats:
    """From lag 1, as R's `acf` with `na.pass`."""
    known = ~np.isnan(series)
    centred, sums, whole = np.where(known, series - series[known].mean(), 0), [], known.all()
    for lag in task.each(range(lags + 1)):
        end = len(series) - lag
        pairs = end if whole else np.count_nonzero(known[lag:] & known[:end])
        sums.append(centred[lag:] @ centred[:end] / (pairs + lag) if pairs else np.nan)
    return np.clip(np.array(sums[1:]) / (sums[0] or np.nan), -1, 1)


def partial_autocorrelations(acf: Floats) -> Floats:
    """By Durbin and Levinson's recursion. Gaps can make it break down, and from there on it is NaN."""
    partials, weights = np.full(len(acf), np.nan), np.empty(0)
    for k in range(len(acf)):
        new, left = acf[k] - weights @ acf[:k][::-1], 1 - weights @ acf[:k]
        if not abs(new) < left:
            break
        partials[k] = new / left
        weights = np.append(weights - partials[k] * weights[::-1], partials[k])
    return partials


def ljung_box(acf: Floats, length: int, order: int) -> tuple[float, int, float]:
    """The statistic, df and p for the residuals of a model of this order."""
    lags = np.flatnonzero(~np.isnan(acf)) + 1
    lags = lags[lags < length]
    statistic, df = float(length * (length + 2.0) * np.sum(acf[lags - 1] ** 2 / (length - lags))), len(lags) - order
    return statistic, df, float(special.chdtrc(df, statistic)) if df > 0 else np.nan


def run_lengths(series: Floats) -> Ints:
    """For each value, how many come straight before it without a gap; −1 in a gap."""
    places = np.arange(len(series))
    return places - np.maximum.accumulate(np.where(np.isnan(series), places, -1)) - 1


@dataclass(frozen=True, eq=False)
class Autoregression:
    """Least squares with an intercept, on the `places` whose `order` previous values are all known."""

    series: Floats
    order: int
    places: Ints
    solution: LeastSquares

    @classmethod
    def fit(cls, series: Floats, order: int, task: Task) -> "Autoregression":
        places = np.flatnonzero(run_lengths(series) >= order)
        windows = np.lib.stride_tricks.sliding_window_view(series, order + 1)[:, ::-1]

        def block(span: Selection) -> Floats:
            xt = windows[places[span] - order].T
            xt[0] = 1
            return xt

        matrix = BlockedMatrix(block, len(places), True, np.zeros(order + 1, bool))
        return cls(series, order, places, LeastSquares.solve(matrix, series[places], None, task))

    @cached_property
    def coefficients(self) -> Coefficients:
        return self.solution.coefficients(self.solution.sigma * np.eye(self.solution.rank))

    @cached_property
    def weights(self) -> Floats:
        """The intercept, and then each lag's coefficient."""
        return np.nan_to_num(self.coefficients.each.value)

    @cached_property
    def fitted(self) -> Floats:
        """As long as the series, and NaN away from `places`."""
        fitted, filter_ = np.full(len(self.series), np.nan), np.append(0, self.weights[1:])
        fitted[self.places] = self.weights[0] + np.convolve(self.series, filter_)[self.places]
        return fitted

    def aic_by_order(self) -> Floats:
        """For each order up to this one, all on these same places. It is −∞ for an exact fit."""
        solution, n = self.solution, len(self.places)
        gains = np.zeros(self.order + 2)
        gains[solution.kept] = solution.effects**2
        rss = solution.rss + np.cumsum(gains[::-1])[::-1][1:]
        with np.errstate(divide="ignore"):
            fit = n * (np.log(2 * np.pi * np.where(rss > 1e-24 * rss[0], rss, 0) / n) + 1)
        return fit + 2 * (np.arange(self.order + 1) + 2)

    def forecast(self, steps: int) -> tuple[Floats, Floats]:
        """
        Means and standard errors. A Kalman filter carries them over any gaps near the end, and the delta method adds
        the coefficients' own error (Fuller and Hasza, 1981).
        """
        slopes = self.weights[1:] if self.order else np.zeros(1)
        size, noise = len(slopes), self.solution.sigma**2
        start = max(int(self.places[-1]), len(self.series) - _MEMORY)
        state = self.series[start - size + 1 : start + 1][::-1]
        spread = np.diag(np.where(np.isnan(state), np.nanvar(self.series), 0) if np.isnan(state).any() else 0 * state)
        state, found = np.where(np.isnan(state), self.series[-1], state), []
        for value in np.append(self.series[start + 1 :], np.full(steps, np.nan)):
            state = np.append(self.weights[0] + slopes @ state, state[:-1])
            spread = np.vstack([slopes @ spread, spread[:-1]])
            spread = np.column_stack([spread @ slopes, spread[:, :-1]])
            spread[0, 0] += noise
            if not np.isnan(value):
                gain = spread[0] / spread[0, 0] if spread[0, 0] > 0 else np.eye(size)[0]
                state, spread = state + gain * (value - state[0]), spread - np.outer(gain, spread[0])
            found.append((state[0], spread[0, 0]))
        means, variances = np.array(found[len(found) - steps :]).reshape(-1, 2).T
        return means, np.sqrt(variances + self._errors_from_coefficients(means) ** 2)

    def _errors_from_coefficients(self, means: Floats) -> Floats:
        latest, order = self.series[len(self.series) - self.order :], self.order
        path = np.append(np.where(np.isnan(latest), np.nanmean(self.series), latest), means)
        gradients = np.zeros((len(path), order + 1))
        for step in range(len(means)):
            earlier = slice(step, step + order)
            gradients[step + order] = np.append(1, path[earlier][::-1]) + self.weights[1:] @ gradients[earlier][::-1]
        return self.coefficients.combine(gradients[order:]).se
