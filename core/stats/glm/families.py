"""How an outcome scatters around its mean. Log-likelihoods are R's."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Floats
from core.late import late
from core.stats.linear.blocks import repeated

TINY = 1e-300
# A negative binomial of this shape is a Poisson for every practical purpose.
LARGEST_SHAPE = 1e7
LEAST_MEAN = 1e-9


@dataclass(frozen=True, eq=False)
class Observed:
    """For a binomial, `y` is the share of successes, and `weights` include the trials."""

    y: Floats
    weights: Floats
    trials: Floats | None = None
    offset: Floats | None = None
    # How many times each row counts. All else is of one case.
    frequencies: Floats | None = None

    @cached_property
    def totals(self) -> Floats:
        """The weight of all of a row's cases together."""
        return repeated(self.weights, self.frequencies)


class Distribution(ABC):
    # Whether a row can lie at a limit, such as a count of zero, that the mean can only approach.
    discrete = False

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def deviances(self, y: Floats, mean: Floats) -> Floats:
        """For each row, before weighting. NaN where the mean is impossible."""

    @abstractmethod
    def log_likelihood(self, seen: Observed, mean: Floats, deviance: float) -> float: ...

    @abstractmethod
    def cdf(self, seen: Observed, mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
        """The chance of a value under each row's own, and of one not above it."""

    def start(self, seen: Observed) -> Floats:
        """Means near the data that every link can take."""
        centre = np.average(np.abs(seen.y), weights=seen.totals)
        return 0.9 * np.maximum(seen.y, 0) + 0.1 * (min(centre, 1) if self.discrete else centre)


def _y_log_ratio(y: Floats, mean: Floats) -> Floats:
    return y * np.log(np.maximum(y, TINY) / mean + TINY * (mean > 0))


class Canonical(Distribution):
    """A family under its canonical link, on which the lasso works. Outcomes are counts, or 0 and 1."""

    @abstractmethod
    def link(self, mean: float) -> float: ...

    @abstractmethod
    def mean(self, linear: Floats) -> Floats: ...

    @abstractmethod
    def cumulant(self, linear: Floats) -> tuple[Floats, Floats]:
        """The cumulant function, and its slope, which is the mean."""

    def deviance(self, y: Floats, linear: Floats) -> Floats:
        """As `deviances`, but from the linear predictor, and so finite however far a row is missed."""
        return 2 * (self.cumulant(linear)[0] - y * linear)


def _exp(linear: Floats) -> Floats:
    return np.exp(np.minimum(linear, 200))


class Binomial(Canonical):
    discrete = True

    def link(self, mean: float) -> float:
        return special.logit(np.clip(mean, LEAST_MEAN, 1 - LEAST_MEAN))

    def mean(self, linear: Floats) -> Floats:
        """Several times quicker than `expit`, as `log` is than `log1p`."""
        odds = _exp(linear)
        return odds / (odds + 1)

    def cumulant(self, linear: Floats) -> tuple[Floats, Floats]:
        odds = _exp(linear)
        total = odds + 1
        odds /= total
        return np.maximum(np.log(total, out=total), linear, out=total), odds

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, y: Floats, mean: Floats, complement: Floats | None = None) -> Floats:
        complement = 1 - mean if complement is None else complement
        return 2 * (_y_log_ratio(y, mean) + _y_log_ratio(1 - y, complement))

    def log_likelihood(self, seen: Observed, mean: Floats, deviance: float) -> float:
        if np.all(seen.weights == 1) and seen.trials is None:
            return -deviance / 2
        size = seen.trials if seen.trials is not None and seen.trials.max() > 1 else seen.weights
        n, k = np.rint(size), np.rint(size * seen.y)
        ways = -np.log1p(n) - special.betaln(k + 1, n - k + 1)
        return float(seen.totals / size @ (ways + special.xlogy(k, mean) + special.xlog1py(n - k, -mean)))

    def cdf(self, seen: Observed, mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
        if seen.trials is None:
            return seen.y * (1 - mean), np.where(seen.y > 0, 1, 1 - mean)
        n, k = seen.trials, np.rint(seen.y * seen.trials)
        under = np.where(k > 0, special.betainc(n - k + 1, np.maximum(k, 1), 1 - mean), 0)
        return under, np.where(k < n, special.betainc(np.maximum(n - k, 1), k + 1, 1 - mean), 1)

    def start(self, seen: Observed) -> Floats:
        size = 1 if seen.trials is None else seen.trials
        return (size * seen.y + 0.5) / (size + 1)


class Poisson(Canonical):
    discrete = True

    def link(self, mean: float) -> float:
        return np.log(max(mean, LEAST_MEAN))

    def mean(self, linear: Floats) -> Floats:
        return _exp(linear)

    def cumulant(self, linear: Floats) -> tuple[Floats, Floats]:
        return (mean := _exp(linear)), mean.copy()

    def deviance(self, y: Floats, linear: Floats) -> Floats:
        return super().deviance(y, linear) + 2 * (special.xlogy(y, y) - y)

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        return 2 * (_y_log_ratio(y, mean) - y + mean)

    def log_likelihood(self, seen: Observed, mean: Floats, deviance: float) -> float:
        return float(seen.totals @ (special.xlogy(seen.y, mean) - mean - special.gammaln(seen.y + 1)))

    def cdf(self, seen: Observed, mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
        return np.where(seen.y > 0, special.pdtr(seen.y - 1, mean), 0), special.pdtr(seen.y, mean)


@dataclass(frozen=True)
class NegativeBinomial(Distribution):
    shape: float
    discrete = True

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 + mean / self.shape)

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        # Arranged so that no two large terms cancel, whether the counts are large or the shape is.
        residual, shape = np.where(mean > 0, y - mean, np.nan), self.shape
        own = y * np.log1p(np.maximum(shape * residual / (mean * (y + shape)), 1e-16 - 1))
        return 2 * (own - shape * np.log1p(residual / (mean + shape)))

    def log_likelihood(self, seen: Observed, mean: Floats, deviance: float) -> float:
        y, shape = seen.y, self.shape
        counts, places = np.unique(y, return_inverse=True)
        ways = (-special.betaln(shape, counts + 1) - np.log(shape + counts))[places]
        return float(seen.totals @ (ways - shape * np.log1p(mean / shape) + special.xlogy(y, mean / (mean + shape))))

    def cdf(self, seen: Observed, mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
        chance = self.shape / (self.shape + mean)
        under = np.where(seen.y > 0, special.betainc(self.shape, np.maximum(seen.y, 1), chance), 0)
        return under, special.betainc(self.shape, seen.y + 1, chance)

    @classmethod
    def maximum_likelihood(cls, seen: Observed, mean: Floats) -> "NegativeBinomial":
        """With the shape that best suits these means."""
        y, weights = seen.y, seen.totals
        counts, places = np.unique(y, return_inverse=True)
        totals = np.bincount(places, weights)

        def slope(log_shape: float) -> float:
            shape = np.exp(log_shape)
            of_rows = weights @ ((mean - y) / (shape + mean) - np.log1p(mean / shape))
            return float(shape * (totals @ (special.digamma(counts + shape) - special.digamma(shape)) + of_rows))

        # Downhill from the Poisson end, there can still be a higher peak inside, so the search starts low.
        low, high = np.log(1e-9), 0.0
        while slope(high) > 0:
            low, high = high, high + 2
            if high > np.log(1e5 * max(mean.mean(), 1)) or high > np.log(LARGEST_SHAPE):
                return cls(LARGEST_SHAPE)
        return cls(float(np.exp(late("scipy.optimize").brentq(slope, low, high, xtol=1e-10))))


@dataclass(frozen=True)
class Gamma(Distribution):
    # With a shape of one, not estimated, it is the exponential.
    exponential: bool = False

    def variance(self, mean: Floats) -> Floats:
        return mean * mean

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        ratio = y / mean
        return 2 * (ratio - 1 - np.log(ratio))

    def log_likelihood(self, seen: Observed, mean: Floats, deviance: float) -> float:
        shape = 1 if self.exponential else seen.totals.sum() / deviance
        scaled = shape * seen.y / mean
        return float(seen.totals @ (shape * np.log(scaled) - scaled - np.log(seen.y) - special.gammaln(shape)))

    def cdf(self, seen: Observed, mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
        shape = 1 if self.exponential else seen.weights / dispersion
        chance = special.gammainc(shape, shape * seen.y / mean)
        return chance, chance


class InverseGaussian(Distribution):
    def variance(self, mean: Floats) -> Floats:
        return mean * mean * mean

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        return np.where(mean > 0, (y / mean - 1) ** 2 / y, np.nan)

    def log_likelihood(self, seen: Observed, mean: Floats, deviance: float) -> float:
        total = seen.totals.sum()
        return float(-(total * (1 + np.log(2 * np.pi * deviance / total)) + 3 * seen.totals @ np.log(seen.y)) / 2)

    def cdf(self, seen: Observed, mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
        shape = seen.weights / dispersion
        root, ratio = np.sqrt(shape / seen.y), seen.y / mean
        chance = special.ndtr(root * (ratio - 1)) + np.exp(2 * shape / mean + special.log_ndtr(-root * (ratio + 1)))
        return chance, chance


class Gaussian(Distribution):
    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        return (y - mean) ** 2

    def log_likelihood(self, seen: Observed, mean: Floats, deviance: float) -> float:
        n = len(seen.y) if seen.frequencies is None else seen.frequencies.sum()
        log_weights = repeated(np.log(seen.weights), seen.frequencies).sum()
        return float(log_weights - n * (np.log(2 * np.pi * deviance / n) + 1)) / 2

    def cdf(self, seen: Observed, mean: Floats, dispersion: float) -> tuple[Floats, Floats]:
        chance = special.ndtr((seen.y - mean) * np.sqrt(seen.weights / dispersion))
        return chance, chance


BINOMIAL, POISSON = Binomial(), Poisson()
