"""
Numbers as the decimals that people see.

A float cannot hold 72.4 or 72.3, so their difference comes out as 0.10000000000000853. Such errors are taken off where
they arise, so that filters, bins, counts, modes and ranks need no tolerance of their own.
"""

import numpy as np
import pyarrow as pa

from core.arrays import Floats

# Two units in the last place: what one operation on two rounded decimals can be out by.
ONE_OPERATION = 4.5e-16
_DIGITS, _MOST_PLACES = 14, 22
# Up to 10²², these are exact.
_POWERS = 10.0 ** np.arange(_MOST_PLACES + 1)
_AT_ONCE, _SAMPLE = 2**14, 64
# For numbers that another program worked out: the digits that they are taken to have, and how far out they may be.
_DIGITS_SEEN, _LEFT_BY_OTHERS = 9, 1e-12


def _nearest(values: Floats, size: Floats | float, digits: int) -> Floats:
    """The decimal that ends at that digit of `size`."""
    with np.errstate(all="ignore"):
        scale = _POWERS.take((digits - np.ceil(np.log10(size))).astype(np.intp), mode="clip")
        return np.rint(values * scale) / scale + 0.0


def as_decimals(
    values: Floats, size: Floats | float = 0, error: float = ONE_OPERATION, digits: int = _DIGITS
) -> Floats:
    """
    Each value that lies within `error` of a decimal, as that decimal. Both `error` and `digits` go by the value or by
    `size`, whichever is larger: a sum is only as exact as what was added.
    """
    found, sizes = np.array(values, float), np.broadcast_to(size, np.shape(values))
    for start in range(0, len(found), _AT_ONCE):
        part = found[start : start + _AT_ONCE]
        largest = np.fmax(np.abs(part), sizes[start : start + _AT_ONCE])
        decimal = _nearest(part, largest, digits)
        with np.errstate(invalid="ignore"):
            np.copyto(part, decimal, where=np.abs(decimal - part) <= error * largest)
    return found


def added(one: Floats, other: Floats | float) -> Floats:
    return as_decimals(one + other, np.fmax(np.abs(one), np.abs(other)))


def subtracted(one: Floats, other: Floats | float) -> Floats:
    return added(one, -other)


def as_total(sums: Floats, size: Floats | float) -> Floats:
    """For sums of many decimals, whose sizes add up to `size`."""
    return as_decimals(sums, size, 100 * ONE_OPERATION, _DIGITS - 2)


def from_single_precision(values: Floats) -> Floats:
    """The shortest decimal that gives each: 0.3, and not 0.30000001192092896. Whole numbers are exact as they are."""
    shortest = pa.array(values.astype(np.float32)).cast(pa.string()).cast(pa.float64()).to_numpy()
    return np.where(values == np.rint(values), values, shortest)


def without_noise(values: Floats) -> Floats:
    """A file's column, if it is all short decimals but for the rounding errors of the program that worked them out."""
    for part in (values[:_SAMPLE], values):
        size = max(np.fmax.reduce(part, initial=0), -np.fmin.reduce(part, initial=0))
        if np.isinf(size):
            return values
        off = np.concatenate([[], *(_off(part[at : at + _AT_ONCE], size) for at in range(0, len(part), _AT_ONCE))])
        if np.any(np.abs(_nearest(off, size, _DIGITS_SEEN) - off) > _LEFT_BY_OTHERS * size):
            return values
    # Digits that were written on purpose, as in 1000000000000.4, seldom run to the end of a float.
    if 2 * np.count_nonzero(_nearest(off, np.abs(off), _DIGITS) == off) >= len(off):
        return values
    decimals = _nearest(values, size, _DIGITS_SEEN)
    return np.where(np.abs(decimals - values) <= 1000 * _LEFT_BY_OTHERS * np.abs(values), decimals, values)


def _off(values: Floats, size: float) -> Floats:
    off = values[_nearest(values, size, _DIGITS_SEEN) != values]
    return off[np.isfinite(off)]


def places_of(values: Floats) -> int | None:
    """The fewest decimal places that hold all of the values, if they are short decimals."""
    values = values[np.isfinite(values)]
    most = min(_MOST_PLACES, 11 - int(np.log10(np.abs(values).max(initial=1e-9))))
    return next((places for places in range(most + 1) if np.array_equal(np.round(values, places), values)), None)
