"""Numbers such as 99 and −999, which are often typed where there is no value."""

import numpy as np

from core.arrays import Floats

_NINES = (99, 999, 9999, 99999, 99.9, 999.9, 99.99)
# Surveys give 97 and 98 to further kinds of no answer.
_HIGH = {*_NINES, 97, 98, 997, 998, 9997, 9998}
_LOW = {-9, *(-each for each in _NINES)}
_FEWEST_OTHERS, _OFTEN = 10, 3


def blank_code_in(values: Floats) -> float | None:
    """The highest or lowest value, if it is such a number and lies apart from all the others."""
    if len(values) <= _FEWEST_OTHERS:
        return None
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if low in _LOW and len(rest := values[values > low]) >= _FEWEST_OTHERS:
        is_lone_sign = rest.min() >= 0 and (low < -9 or np.count_nonzero(values == low) > 1)
        if is_lone_sign or rest.min() - low > 2 * np.ptp(rest) > 0:
            return low
    if high in _HIGH and len(rest := values[values < high - 2]) >= _FEWEST_OTHERS:
        is_often = np.count_nonzero(values == high) >= _OFTEN
        is_apart = high - rest.max() > max(np.ptp(rest) / (1 + is_often), high / 10)
        if is_apart and np.all(np.isin(values[values >= high - 2], [*_HIGH])):
            return high
    if high == 9 and low == 1 and np.count_nonzero(values == 9) >= _OFTEN:
        return high if np.array_equal(np.unique(values[values < 9]), np.arange(1, 6)) else None
    return None
