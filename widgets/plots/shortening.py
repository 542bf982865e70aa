"""Names made to fit their room, without changing what they say or making two of them alike."""

import re
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from widgets.basics import one_line

# A word or a number is never entered half way, which could turn "inaccurate" into "accurate". A longer one is a code.
_LAST_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]{1,12}$|[1-9]\d{0,11}$")


def _alike(one: str, other: str) -> int:
    """How many letters they start with in common."""
    return next(
        (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other))
    )


def _cut(text: str, room: float, metrics: QFontMetricsF) -> str:
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)


def _wrapped(name: str, room: float, metrics: QFontMetricsF, most_lines: int) -> str:
    lines: list[str] = []
    for word in name.split():
        if lines and (len(lines) == most_lines or metrics.horizontalAdvance(f"{lines[-1]} {word}") <= room):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(_cut(line, room, metrics) for line in lines)


def in_full(name: str, room: float, metrics: QFontMetricsF) -> str:
    """On as many lines as it takes. A word is broken only if it is longer than a line."""
    lines: list[str] = []
    for word in name.split():
        if lines and metrics.horizontalAdvance(f"{lines[-1]} {word}") <= room:
            lines[-1] += f" {word}"
            continue
        lines.append("")
        for letter in word:
            if lines[-1] and metrics.horizontalAdvance(lines[-1] + letter) > room:
                lines.append("")
            lines[-1] += letter
    return "\n".join(lines)


def _from_difference(name: str, start: int, room: float, metrics: QFontMetricsF, most_lines: int) -> str:
    """What comes before `start` gives way to what comes after it, as in "Mod… inaccurate"."""
    shared, own = name[:start].rstrip(), name[start:]
    if most_lines > 1:
        return f"{_cut(shared, room, metrics)}\n{_wrapped(own, room, metrics, most_lines - 1)}"
    left = max(room - metrics.horizontalAdvance(f" {own}"), metrics.horizontalAdvance(f"{shared[:2]}…") + 1)
    return _cut(f"{_cut(shared, left, metrics)} {own}", room, metrics)


def shortened(names: Sequence[str], rooms: Sequence[float], metrics: QFontMetricsF, most_lines: int = 1) -> list[str]:
    """Each is wrapped, and then cut at its end, unless that would lose what tells it from another."""
    names = [one_line(name, 200) for name in names]
    ordered = sorted(set(names))
    places, texts = {name: place for place, name in enumerate(ordered)}, []
    for name, room in zip(names, rooms, strict=True):
        text = _wrapped(name, room, metrics, most_lines)
        nearest = ordered[max(places[name] - 1, 0) : places[name] + 2] if "…" in text else []
        alike = max((_alike(name, other) for other in nearest if other != name), default=0)
        start = word.start() if (word := _LAST_WORD.search(name[:alike])) else alike
        if start and alike < len(name) and _alike(name, text.replace("\n", " ")) <= alike:
            text = _from_difference(name, start, room, metrics, most_lines)
        texts.append(text)
    return texts
