"""Lines right-aligned numbers up on their decimal points."""

import re
from collections.abc import Iterable

_PLAIN_NUMBER = re.compile(r"(?:[<>] ?)?[-−]?[\d,]+(?:\.(\d+))?")
# As wide as a point, and as a digit.
_NO_POINT, _NO_DIGIT = "\u2008", "\u2007"


def most_decimals(cells: Iterable[str]) -> int:
    return max((len(found[1] or "") for found in map(_PLAIN_NUMBER.fullmatch, cells) if found), default=0)


def padded(cell: str, decimals: int) -> str:
    """With spaces for the point and the decimals that it lacks. Anything but a plain number stays as it is."""
    if not decimals or not (found := _PLAIN_NUMBER.fullmatch(cell)):
        return cell
    return cell + _NO_POINT * (not found[1]) + _NO_DIGIT * (decimals - len(found[1] or ""))
