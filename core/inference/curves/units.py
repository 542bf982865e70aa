"""A unit in which tiny doses can be read: 5.95 nM for 0.00000000595 M."""

import math
import re
from typing import NamedTuple

from core import words

_POWERS = {"": 0, "m": -3, "µ": -6, "μ": -6, "u": -6, "n": -9, "p": -12, "f": -15}
_PREFIXES = {power: prefix for prefix, power in reversed(_POWERS.items())}
_METRIC = re.compile(rf"([{''.join(_POWERS)}]?)((?:M|mol|g)(?:[/ ·].+)?)")
# From here up, the user's own unit reads well enough.
_LEAST_WITH_PREFIX, _LEAST_WITHOUT = 0.01, 1e-4


class Unit(NamedTuple):
    name: str
    # What values in the column's own unit are multiplied by.
    factor: float = 1
    # It is a power of ten, for want of a prefix, and so suits a heading but not a sentence.
    is_power: bool = False


def fitting_unit(unit: str, typical: float) -> Unit:
    """One in which `typical` is from 1 to 1,000, unless it is readable as it is."""
    if not 1e-100 < typical < _LEAST_WITH_PREFIX:
        return Unit(unit)
    power = 3 * math.floor(math.log10(float(f"{typical:.3g}")) / 3)
    if (match := _METRIC.fullmatch(unit)) and (prefix := _PREFIXES.get(_POWERS[match[1]] + power)):
        return Unit(prefix + match[2], 10.0**-power)
    if typical >= _LEAST_WITHOUT:
        return Unit(unit)
    return Unit(f"× {words.power_of_ten(power)} {unit}".strip(), 10.0**-power, True)
