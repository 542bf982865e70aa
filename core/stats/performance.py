"""How near given predictions come to outcomes. Each answer is an estimate and its ends; `counts` are frequencies."""

import numpy as np
from scipy import special

from core.arrays import Floats
from core.stats.estimates import Estimates
from core.stats.newton_raphson import maximise
from core.task import Task

# A chance of exactly 0 or 1, such as a tree gives, has no logit, and is moved in by this much.
NEAREST = 0.001


def _with_ends(value: float, se: float, df: float, confidence: float) -> Floats:
    return np.r_[value, *Estimates(np.array([value]), np.array([se]), df).interval(confidence)]


def _se_of_mean(values: Floats, counts: Floats) -> float:
    size = counts.sum()
    return float(np.sqrt(counts @ (values - counts @ values / size) ** 2 / (size - 1) / size))


@np.errstate(all="ignore")
def mean_loss(losses: Floats, counts: Floats, confidence: float, over: Floats | None = None) -> Floats:
    """Or its ratio to the mean of `over`. Losses are skewed, so the delta method works on the logarithm."""
    over = np.ones(len(losses)) if over is None else over
    top, bottom = (np.average(each, weights=counts) for each in (losses, over))
    se = _se_of_mean(losses / top - over / bottom, counts)
    return top / bottom * np.exp(_with_ends(0, se, counts.sum() - 1, confidence))


@np.errstate(all="ignore")
def linear_calibration(y: Floats, predicted: Floats, counts: Floats, confidence: float) -> tuple[Floats, Floats]:
    """The intercept with the slope held at 1, and the slope."""
    size, misses = counts.sum(), y - predicted
    x, centred = (each - counts @ each / size for each in (predicted, y))
    spread = counts @ x**2 if np.ptp(predicted) else np.nan
    slope = counts @ (x * centred) / spread
    se = np.sqrt(counts @ (centred - slope * x) ** 2 / (size - 2) / spread)
    intercept = _with_ends(counts @ misses / size, _se_of_mean(misses, counts), size - 1, confidence)
    return intercept, _with_ends(slope, se, size - 2, confidence)


def logistic_calibration(
    y: Floats, chances: Floats, counts: Floats, confidence: float, task: Task
) -> tuple[Floats, Floats]:
    """The same on the logit scale (Cox 1958), with Wald intervals. NaN where the estimate is not finite."""
    logits = special.logit(np.select([chances <= 0, chances >= 1], [NEAREST, 1 - NEAREST], chances))

    def last_coefficient(x: Floats, offset: Floats | float, part: Task) -> Floats:
        def derivatives(values: Floats) -> tuple[float, Floats, Floats]:
            fitted = special.expit(linear := offset + values @ x)
            log_likelihood = float(counts @ (y * linear - np.logaddexp(0, linear)))
            return log_likelihood, x @ (counts * (y - fitted)), x * (counts * fitted * (1 - fitted)) @ x.T

        found = maximise(derivatives, np.zeros(len(x)), 1, part)
        root, separation = found.root_and_separation
        if separation.size:
            return np.full(3, np.nan)
        return _with_ends(found.values[-1], float(np.linalg.norm(root[-1])), np.inf, confidence)

    ones = np.ones((1, len(y)))
    slope = last_coefficient(np.vstack([ones, logits]), 0, task.part(0, 0.5))
    return last_coefficient(ones, logits, task.part(0.5, 1)), slope
