"""Users' text as literals in R and Python, so that it stays text."""

import re
from collections.abc import Iterable

_R_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL"}
_R_RESERVED |= {"Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
# R's text cannot hold a null, so scripts and their data have this in its place.
FOR_NULL = "\N{SYMBOL FOR NULL}"
_LINE_WIDTH = 90
# A string, a quoted name or a comment, as they are written here.
NOT_CODE = re.compile(r'"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|#.*')


def string(text: str) -> str:
    """A string literal that both languages read alike."""
    return _quoted(text, '"')


def r_name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z][A-Za-z0-9._]*", name) and name not in _R_RESERVED else _quoted(name, "`")


def _quoted(text: str, mark: str) -> str:
    def written(letter: str) -> str:
        if letter == mark or letter in _ESCAPES:
            return _ESCAPES.get(letter, f"\\{mark}")
        if letter.isprintable():
            return letter
        if mark == "`":  # R takes no \u between backticks.
            return "".join(f"\\x{byte:02x}" for byte in letter.encode())
        return f"\\u{ord(letter):04x}" if ord(letter) < 0x10000 else f"\\U{ord(letter):08x}"

    return mark + "".join(map(written, text.replace("\0", FOR_NULL))) + mark


def comment(text: str) -> str:
    """On one line, since whatever followed a line break would be code."""
    return "# " + " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def number(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def wrapped(items: Iterable[str], separator: str = ",") -> str:
    """For use within brackets. R's console reads lines only up to a certain length."""
    lines, width = [list[str]()], 0
    for item in items:
        if width and width + len(item) > _LINE_WIDTH:
            lines.append([])
            width = 0
        lines[-1].append(item)
        width += len(item) + 2
    return f"{separator}\n    ".join(f"{separator} ".join(line) for line in lines)


def listed(texts: Iterable[str]) -> str:
    """Each once, as string literals."""
    return wrapped(map(string, dict.fromkeys(texts)))


def indented(lines: Iterable[str], by: int) -> tuple[str, ...]:
    return tuple(" " * by + part if part else "" for line in lines for part in line.split("\n"))
