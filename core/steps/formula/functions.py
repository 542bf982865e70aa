"""Every function and operator that a formula can use. Those with a fixed signature are rows of one table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats
from core.data.calendar import date_of, date_part
from core.data.column import Kind
from core.data.decimals import added, as_decimals, as_total, subtracted
from core.errors import UserError
from core.stats.weighted import Weighted

N, D, T = Kind.NUMBER, Kind.DATE, Kind.TEXT


@dataclass(frozen=True)
class Function:
    """Numbers and dates are NumPy arrays, and text is an Arrow array. One of length 1 stands for every row."""

    usage: str
    help: str
    takes: tuple[Kind, ...]
    gives: Kind
    work: Callable[..., Any]
    optional: int = 0


def across(statistic: str, columns: Sequence[Floats]) -> tuple[Floats, Floats]:
    """For each row, the statistic of the values that are there, and how many are."""
    present: Any = sum(np.isfinite(values) for values in columns)
    if statistic == "count":
        return present.astype(float), present
    if statistic in ("min", "max"):
        return reduce(np.fmin if statistic == "min" else np.fmax, columns), present
    total: Any = sum(np.where(np.isfinite(values), values, 0) for values in columns)
    total = as_total(total, sum(np.where(np.isfinite(values), np.abs(values), 0) for values in columns))
    return np.where(present > 0, as_decimals(total / present) if statistic == "mean" else total, np.nan), present


def total_of(cases: Weighted) -> float:
    values = cases.values if cases.weights is None else cases.values * cases.weights
    return float(as_total(values.sum(keepdims=True), np.abs(values).sum(keepdims=True))[0])


def mean_of(cases: Weighted) -> float:
    return float(as_decimals(np.array([total_of(cases) / cases.n]))[0])


def _remainder(values: Floats, divisors: Floats) -> Floats:
    """np.mod(0.3, 0.1) is a hair under 0.1."""
    left = as_decimals(np.mod(values, divisors), np.abs(values))
    return np.where(left == divisors, 0, left)


def _rounded(values: Floats, decimals: Any = 0) -> Floats:
    """Halves go away from zero, and 2.675 is taken as written, as in a spreadsheet."""
    scale = 10.0 ** np.trunc(decimals)
    scaled = np.abs(values) * scale
    whole = np.floor(scaled)
    up = scaled - whole >= 0.5 - np.minimum(4e-16 * scaled, 0.01)
    return np.copysign(whole + up, values) / scale + 0.0


def _log(values: Floats, base: Floats | None = None) -> Floats:
    logs = np.log10(values) if base is None else np.log2(values) / np.log2(np.where(base > 0, base, np.nan))
    return as_decimals(logs)


def _power(base: Floats, exponent: Floats) -> Floats:
    # NumPy gives 1 for a blank to the power 0.
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, as_decimals(base**exponent))


def _count(values: Floats) -> int:
    if len(values) != 1 or not 0 <= values[0] < 2**30:
        raise UserError("A number of characters must be one number, 0 or more, and not a column.")
    return int(values[0])


def _middle(text: pa.Array, start: Floats, length: Floats) -> pa.Array:
    first = max(_count(start) - 1, 0)
    return pc.utf8_slice_codeunits(text, first, first + _count(length))


def _right(text: pa.Array, length: Floats) -> pa.Array:
    return pc.utf8_slice_codeunits(text, -_count(length), None if _count(length) else 0)


def _contains(text: pa.Array, part: pa.Array) -> Floats:
    if len(part) != 1:
        raise UserError('CONTAINS looks for one piece of text in "quotes", not for a column.')
    return as_numbers(pc.match_substring(text, part[0].as_py() or "", ignore_case=True))


def as_numbers(array: pa.Array) -> Floats:
    return array.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _of_number(usage: str, help: str, work: Callable[..., Any]) -> Function:
    return Function(usage, help, (N,) * (usage.count(",") + 1), N, work)


def _of_date(name: str, help: str, part: str) -> Function:
    return Function(f"{name}(date)", help, (D,), N, partial(date_part, part=part))


FUNCTIONS = {
    function.usage.partition("(")[0]: function
    for function in (
        _of_number("ABS(x)", "Without its sign", np.abs),
        _of_number("SQRT(x)", "The square root", lambda values: as_decimals(np.sqrt(values))),
        _of_number("LN(x)", "The natural log", np.log),
        Function("LOG(x, base)", "The log, to base 10 unless one is given", (N, N), N, _log, optional=1),
        _of_number("LOG10(x)", "The log to base 10", np.log10),
        _of_number("EXP(x)", "e to the power x", np.exp),
        _of_number("POWER(x, y)", "The same as x ^ y", _power),
        Function("ROUND(x, decimals)", "Rounded, with halves away from 0", (N, N), N, _rounded, optional=1),
        _of_number("FLOOR(x)", "Rounded down", np.floor),
        _of_number("INT(x)", "The same as FLOOR", np.floor),
        _of_number("CEILING(x)", "Rounded up", np.ceil),
        _of_number("MOD(x, y)", "The remainder of x / y", _remainder),
        _of_number("SIN(x)", "The sine, of radians", np.sin),
        _of_number("COS(x)", "The cosine, of radians", np.cos),
        _of_number("TAN(x)", "The tangent, of radians", np.tan),
        _of_number("ASIN(x)", "The arcsine", np.arcsin),
        _of_number("ACOS(x)", "The arccosine", np.arccos),
        _of_number("ATAN(x)", "The arctangent", np.arctan),
        _of_number("TANH(x)", "The hyperbolic tangent", np.tanh),
        _of_number("NOT(test)", "1 if the test fails", lambda test: np.where(np.isnan(test), np.nan, test == 0)),
        Function("PI()", "3.14159…", (), N, lambda: np.array([np.pi])),
        Function("DATE(year, month, day)", "That date", (N, N, N), D, date_of),
        _of_date("YEAR", "Its year", "year"),
        _of_date("MONTH", "Its month, from 1 to 12", "month"),
        _of_date("DAY", "Its day of the month", "day"),
        _of_date("HOUR", "Its hour", "hour"),
        Function("UPPER(text)", "In capitals", (T,), T, pc.utf8_upper),
        Function("LOWER(text)", "In small letters", (T,), T, pc.utf8_lower),
        Function("TRIM(text)", "Without spaces at the ends", (T,), T, pc.utf8_trim_whitespace),
        Function("LEN(text)", "The number of characters", (T,), N, lambda text: as_numbers(pc.utf8_length(text))),
        Function("LEFT(text, n)", "The first n characters", (T, N), T, lambda text, n: _middle(text, np.ones(1), n)),
        Function("RIGHT(text, n)", "The last n characters", (T, N), T, _right),
        Function("MID(text, start, n)", "n characters, from that place", (T, N, N), T, _middle),
        Function("CONTAINS(text, part)", "1 if the part is in it, whatever the case", (T, T), N, _contains),
    )
}
ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": added,
    "-": subtracted,
    "*": lambda one, other: as_decimals(one * other),
    "/": lambda one, other: as_decimals(one / other),
    "^": _power,
}
# Given one column these go down it, over the rows in use. Given several, those with a name for it go across each row.
SUMMARIES: dict[str, tuple[Callable[[Weighted], Any], str]] = {
    "SUM": (total_of, "sum"),
    "AVERAGE": (mean_of, "mean"),
    "MEAN": (mean_of, "mean"),
    "MIN": (lambda cases: cases.values.min(), "min"),
    "MAX": (lambda cases: cases.values.max(), "max"),
    "COUNT": (lambda cases: cases.n, "count"),
    "MEDIAN": (lambda cases: as_decimals(cases.quantiles([0.5]))[0], ""),
    "STDEV": (lambda cases: cases.sd, ""),
}


def _guide_to(kind: Kind) -> dict[str, str]:
    return {
        function.usage: function.help
        for function in FUNCTIONS.values()
        if kind is next((each for each in (T, D) if each in (*function.takes, function.gives)), N)
    }


# By topic: how each function is written, and what it gives.
TOPICS = {
    "Tests and blanks": {
        "IF(test, then, otherwise)": "One value or the other",
        "AND(test, test, …)": "1 if all hold",
        "OR(test, test, …)": "1 if any holds",
        "ISBLANK(x)": "1 where it is blank",
        "IFBLANK(x, otherwise)": "x, with its blanks filled in",
        "BLANK()": "A blank",
    },
    "Summaries": {
        f"{name}(x, …)" if several else f"{name}(x)": "Down one column" + (", or across several" if several else "")
        for name, (_, several) in SUMMARIES.items()
    },
    "Numbers": _guide_to(N),
    "Dates": _guide_to(D),
    "Text": _guide_to(T),
}
USAGES = {usage.partition("(")[0]: usage for guide in TOPICS.values() for usage in guide}
