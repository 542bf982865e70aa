"""A text file's bytes as UTF-8."""

import codecs
import locale

import charset_normalizer
import numpy as np

from core import words
from core.data.readers.base import Undecided, Unreadable
from core.task import Task

# For a preview to offer.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16 without a byte-order mark)",
    "cp1252": "Western European (Windows)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "cp1257": "Baltic (Windows)",
    "cp874": "Thai (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
_BLOCK_BYTES = 2**22
_SAMPLE_BYTES = 2**16
_MOST_MESS = 0.2


def encoding_of(content: memoryview) -> str | None:
    """None if it is all ASCII, which needs no choice."""
    if not (sample := _telling_part(content)):
        return None
    likely = [codecs.lookup(name).name for name in ("utf-8", "utf-16", locale.getencoding(), "cp1252", "cp1251")]
    matches = charset_normalizer.from_bytes(sample, cp_isolation=likely, preemptive_behaviour=False, threshold=99)
    mess = {codecs.lookup(match.encoding).name: match.chaos for match in matches}
    # Emoji and symbols look like mess, but valid UTF-8 is hardly ever anything else.
    mess = {name: chaos for name, chaos in mess.items() if name == "utf-8" or chaos < _MOST_MESS}
    if not mess:
        raise Unreadable("is not text in a usual encoding. Choose its encoding, or save it again as CSV UTF-8.")
    # The library's own ranking guesses at the language, which a table has too few words for: it reads Zürich as Zьrich.
    return min(mess, key=lambda name: (name != "utf-8", mess[name], likely.index(name)))


def _telling_part(content: memoryview) -> bytes:
    """Around the first byte that is not ASCII. The whole of a large file would keep the window waiting."""
    data = np.frombuffer(content, np.uint8)
    for block in range(0, len(data), _BLOCK_BYTES):
        if data[block : block + _BLOCK_BYTES].max() > 127:
            first = block + int(np.argmax(data[block : block + _BLOCK_BYTES] > 127))
            start = max(0, first - _SAMPLE_BYTES // 64)
            sample = content[start : start + _SAMPLE_BYTES]
            return bytes(to_a_character(sample) if len(sample) == _SAMPLE_BYTES else sample)
    return b""


def to_a_character(part: memoryview) -> memoryview:
    """A part of a file, shortened so that it does not end halfway through a character."""
    end = next((end for end in range(len(part), 1, -2) if max(part[end - 2 : end]) < 128), len(part))
    return part[:end]


def as_utf8(content: memoryview, encoding: str | None, task: Task) -> memoryview:
    if encoding is None:
        return content
    try:
        "".encode(encoding)  # Refuses codecs that are not for text, such as zlib.
        decoder = codecs.getincrementaldecoder(encoding)()
    except LookupError:
        raise Unreadable(f"cannot be read as {words.quoted(encoding)}, which is not an encoding. Try utf-8.") from None
    already, parts = codecs.lookup(encoding).name == "utf-8", []
    try:
        for start in range(0, len(content), _BLOCK_BYTES):
            task.progress(start / len(content))
            text = decoder.decode(bytes(content[start : start + _BLOCK_BYTES]), start + _BLOCK_BYTES >= len(content))
            if not already:
                parts.append(text.encode())
    except UnicodeError:
        raise Undecided(
            f"is not {ENCODINGS.get(encoding, encoding)} text throughout. "
            "Choose another encoding, or save it again as CSV UTF-8."
        ) from None
    return content if already else memoryview(b"".join(parts))
