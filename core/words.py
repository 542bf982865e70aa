"""Numbers and lists as they are written in sentences and tables."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, SupportsFloat

MINUS = "−"
SMALLEST_PLAIN, LARGEST_PLAIN = 1e-5, 1e15


class Notation(NamedTuple):
    """How digits are punctuated. Every number for a reader goes through this module, so that this can be chosen."""

    point: str = "."
    thousands: str = ","
    # What a p-value or a correlation has before its point.
    p_zero: str = "0"


PLAIN = Notation()
# For text that is kept, and read later in any notation. Unicode sets these three aside for a program's own use.
UNSETTLED = Notation("\ufdd0", "\ufdd1", "\ufdd2")
_notation = ContextVar("notation", default=PLAIN)


@contextmanager
def writing(notation: Notation) -> Iterator[None]:
    token = _notation.set(notation)
    try:
        yield
    finally:
        _notation.reset(token)


def notation() -> Notation:
    return _notation.get()


def settled(text: str) -> str:
    """Text that was written in `UNSETTLED`, in the notation now in force."""
    for mark, sign in zip(UNSETTLED, notation(), strict=True):
        text = text.replace(mark, sign)
    return text


def punctuated(digits: str) -> str:
    """One number as Python formats it, in the notation now in force."""
    point, thousands, _ = notation()
    return digits.translate({ord("."): point, ord(","): thousands, ord("-"): MINUS})


def whole(value: SupportsFloat) -> str:
    return punctuated(f"{float(value):z,.0f}")


def exact(value: float) -> str:
    """A number that the user typed or that the data holds, with all its digits and no thousands mark."""
    return punctuated(f"{value:z.12g}")


def decimals_for(value: float, digits: int = 3) -> int:
    """The decimal places that show `digits` significant digits."""
    if not value or not math.isfinite(value):
        return 0
    return max(0, digits - 1 - math.floor(math.log10(abs(float(f"{value:.{digits}g}")))))


def fixed(value: float, decimals: int) -> str:
    if math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    if abs(value) >= LARGEST_PLAIN or (decimals > 8 and 0 < abs(value) < SMALLEST_PLAIN):
        return scientific(value)
    return punctuated(f"{value:z,.{decimals}f}")


def scientific(value: float) -> str:
    return punctuated(f"{value:.2e}")


def power_of_ten(power: int) -> str:
    return "10" + str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def number(value: float, digits: int = 3) -> str:
    """Rounded to `digits` significant digits but never past the units, without trailing zeros."""
    text, point = fixed(value, decimals_for(value, digits)), notation().point
    return text.rstrip("0").rstrip(point) if point in text and "e" not in text else text


def decimals_alike(estimate: float, low: float, high: float) -> int:
    """Enough to tell the ends apart."""
    size = max((abs(value) for value in (estimate, low, high) if math.isfinite(value)), default=0)
    decimals = decimals_for(size)
    if high - low > 1e-9 * size:
        decimals = max(decimals, decimals_for(high - low, 2))
    # An end that rounds to zero would hide which side of zero it is on.
    while decimals < decimals_for(size) + 3 and any(value and not round(value, decimals) for value in (low, high)):
        decimals += 1
    return decimals


def rounded_alike(estimate: float, low: float, high: float) -> tuple[str, str, str]:
    decimals = decimals_alike(estimate, low, high)
    return fixed(estimate, decimals), fixed(low, decimals), fixed(high, decimals)


def estimate_with_interval(estimate: float, low: float, high: float, confidence: float) -> tuple[str, str]:
    """("121", "95% CI 78 to 163")."""
    middle, least, most = rounded_alike(estimate, low, high)
    return middle, f"{percent(confidence, 6)} CI {least} to {most}"


def ratio_with_interval(ratio: float, low: float, high: float, confidence: float) -> tuple[str, str]:
    """("1.77", "95% CI 1.70 to 1.86"), rounded alike and finely enough to show which side of 1 each end is on."""
    if 0 < high < 1000 * low:
        decimals = max(decimals_for(high - low, 2), decimals_for(low, 2), min(decimals_for(high), 2))
        sides = (n for n in range(decimals, decimals + 3) if 1 not in (round(low, n), round(high, n)))
        decimals = min(next(sides, decimals), max(8, decimals_for(low, 2)))
        middle, least, most = (fixed(each, decimals) for each in (ratio, low, high))
    else:
        middle, least, most = (number(each, 2) for each in (ratio, low, high))
    return middle, f"{percent(confidence, 6)} CI {least} to {most}"


def percent(share: float, digits: int = 2) -> str:
    """A share short of the whole is never rounded up to 100%."""
    while digits < 6 and share < 1 and number(100 * share, digits) == "100":
        digits += 1
    return f"{number(100 * share, digits)}%"


def bounded(value: float, decimals: int) -> str:
    """For what cannot pass 1, which APA style writes without its first zero."""
    digits = fixed(abs(value), decimals)
    sign = MINUS * fixed(value, decimals).startswith(MINUS)
    return sign + (notation().p_zero + digits[1:] if decimals and digits.startswith("0") else digits)


def p_value(p: float) -> str:
    return "< " * bool(p < 0.001) + bounded(max(p, 0.001), 3)


def p_statement(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def statistic(symbol: str, value: float, *dfs: float) -> str:
    """Such as F(2, 45) = 6.61. A thousands mark in the brackets would read as two numbers."""
    written = ("; " if notation().point == "," else ", ").join(exact(round(df, decimals_for(df))) for df in dfs)
    return f"{symbol}{f'({written})' * bool(written)} = {fixed(value, 2)}"


def count(how_many: float, noun: str, plural: str = "") -> str:
    return f"{whole(how_many)} {noun if how_many == 1 else plural or noun + 's'}"


def listing(items: Sequence[str], joiner: str = "and", most: int = 6, total: int | None = None) -> str:
    """ "a, b and c", cut short with "and 12 more". `total` is for when `items` is only the start of the list."""
    total = len(items) if total is None else total
    # To name the last one takes no more room than "1 more".
    shown = list(items[: most + (total == most + 1)])
    if rest := total - len(shown):
        return f"{', '.join(shown)} {joiner} {whole(rest)} more"
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def named_or_counted(items: Sequence[str], plural: str = "variables") -> str:
    """For a title, which is never cut short."""
    return listing(items) if len(items) <= 3 else f"{whole(len(items))} {plural}"


def long_listing(items: Iterable[str]) -> str:
    """For a record of what was done, which names more than a finding would. Empty items are passed over."""
    return listing([item for item in items if item], most=30)


def quoted(name: str) -> str:
    return f"“{name}”"


def quoted_listing(names: Iterable[str], joiner: str = "and") -> str:
    return listing([quoted(name) for name in names], joiner)


def capitalised(sentence: str) -> str:
    return sentence[:1].upper() + sentence[1:]


def uncapitalised(phrase: str) -> str:
    return phrase[:1].lower() + phrase[1:]


def unused_name(wanted: str, taken: Collection[str]) -> str:
    name, copy = wanted, 1
    while name in taken:
        copy += 1
        name = f"{wanted} {copy}"
    return name
