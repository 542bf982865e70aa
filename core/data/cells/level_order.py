"""The order that levels have when nobody has given one."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints
from core.data.cells.text import as_list, byte_order, offsets_and_bytes

_LABELS_AT_ONCE, _ZERO = 4000, ord("0")
CONTROL = re.compile(
    r"(?i)(?:healthy )?(?:placebo|controls?|ctrl|ctl|kontrolle|contr[oô]le)(?:[ _-]?(?:group|arm|gruppe))?"
)
# Among more levels than this, "control" is just a word.
_MOST_ARMS = 50
_NUMBER = re.compile(r"[$£€¥]?(\d{1,3}(?:,\d{3})+|\d{1,15})(?:[.,](\d+))?")
# The forms of a range, with # for each number and U for any unit.
_BELOW, _ABOVE, _BETWEEN = (
    re.compile(form.replace("U", r" ?(?:([^\W\d][\w/²]*?|%)s?)? ?"))
    for form in (
        r"(?:<=?|=<|≤|under|below|up to|(?:less|fewer|younger) than) ?#U"
        r"|#U(?:or|and) (?:less|fewer|under|below|younger)U",
        r"(?:>=?|=>|≥|over|above|at least|(?:more|greater|older) than) ?#U"
        r"|#U(?:\+|plus|(?:or|and|&) (?:more|over|above|older|up))U",
        r"(?:[>≥]=? ?)?#U(?:(?:[-–—]|to) ?(?:[<≤]=? ?|under )?#U)?",
    )
)


def natural_order(labels: pa.Array) -> Ints:
    """Ignoring case, and with runs of digits by size: `w2` before `w10`."""
    parts = [_sort_keys(labels[start : start + _LABELS_AT_ONCE]) for start in range(0, len(labels), _LABELS_AT_ONCE)]
    return byte_order(pa.concat_arrays(parts)) if parts else np.empty(0, int)


def _sort_keys(labels: pa.Array) -> pa.Array:
    """A run's leading zeros give way to a 1, which comes before any letter, and two bytes for the rest's length."""
    offsets, data = offsets_and_bytes(pa.array([label.casefold() + "\0" for label in as_list(labels)], pa.string()))
    is_digit = np.append(False, (data >= _ZERO) & (data <= _ZERO + 9))
    starts, ends = (is_digit[1:] != is_digit[:-1]).nonzero()[0].reshape(-1, 2).T
    firsts, copies = starts, np.ones(len(data), np.intp)
    if (data[starts] == _ZERO).any():
        others = (data != _ZERO).nonzero()[0]
        firsts = np.minimum(others[others.searchsorted(starts)], ends - 1)
        zeros = firsts - starts
        copies[np.repeat(firsts - zeros.cumsum(), zeros) + np.arange(zeros.sum())] = 0
    copies[firsts] = 4
    places, keys = np.append(0, copies.cumsum()), data.repeat(copies)
    for i, byte in enumerate((1, *np.divmod(ends - firsts, 256))):
        keys[places[firsts] + i] = byte
    buffers = [None, pa.py_buffer(places[offsets].astype(np.int32)), pa.py_buffer(keys)]
    return pc.binary_join_element_wise(
        pa.Array.from_buffers(pa.binary(), len(labels), buffers), labels.cast(pa.binary()), b""
    )


def in_natural_order(labels: Iterable[str]) -> list[str]:
    cells = pa.array(labels, pa.string())
    return as_list(cells.take(natural_order(cells)))


def in_order_of_size(labels: Sequence[str]) -> list[str] | None:
    """Of ranges such as "<=20", "20-50" and "over 50". None unless all are such, in one unit, and none overlap."""
    spans, units = {}, set()
    for label in labels:
        form = _NUMBER.sub("#", " ".join(label.casefold().split()))
        if "#" in label or not (match := _BELOW.fullmatch(form) or _ABOVE.fullmatch(form) or _BETWEEN.fullmatch(form)):
            return None
        ends = [float(f"{whole.replace(',', '')}.{part}") for whole, part in _NUMBER.findall(label)]
        spans[label] = -np.inf if match.re is _BELOW else ends[0], np.inf if match.re is _ABOVE else ends[-1]
        units |= {*filter(None, match.groups())}
    order = sorted(spans, key=spans.__getitem__)
    rise = all(a <= b for a, b in pairwise(end for label in order for end in spans[label]))
    return order if rise and len(units) < 2 and any(low < high for low, high in spans.values()) else None


def control_among(levels: Sequence[str]) -> str | None:
    return next(filter(CONTROL.fullmatch, levels), None) if len(levels) <= _MOST_ARMS else None


def is_default_order(levels: Sequence[str]) -> bool:
    """Natural, with or without a control moved to the front."""
    rest = levels[1:] if control_among(levels[:1]) else levels
    return list(rest) == in_natural_order(rest)
