"""A text file's bytes as UTF-8."""

import codecs
import locale
import re

import chardetng_py
import numpy as np

from core import words
from core.errors import Undecided, Unreadable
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
# On the web, whose names the library uses, these stand for Windows's wider encodings.
_WIDER = {"shift_jis": "cp932", "gbk": "gb18030", "big5": "cp950", "euc-kr": "cp949", "windows-874": "cp874"}
_BLOCK_BYTES = 2**22
_SAMPLE_BYTES = 2**16


def encoding_of(content: memoryview) -> str | None:
    """None if it is all ASCII, which needs no choice."""
    if bytes(content[:2]) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):  # The library leaves this mark to a decoder.
        return "utf-16"
    if not (sample := _telling_part(content)):
        return None
    # A table has few words to judge by, so the computer's country is a hint, as a web page's domain would be.
    country = re.search("_([A-Z]{2})\\b", locale.getlocale()[0] or "")
    found = chardetng_py.detect(sample, allow_utf8=True, tld=country and country[1].lower().encode())
    return _WIDER.get(found.lower()) or codecs.lookup(found).name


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
        for start in task.each(range(0, len(content), _BLOCK_BYTES)):
            text = decoder.decode(bytes(content[start : start + _BLOCK_BYTES]), start + _BLOCK_BYTES >= len(content))
            if not already:
                parts.append(text.encode())
    except UnicodeError:
        raise Undecided(
            f"is not {ENCODINGS.get(encoding, encoding)} text throughout. "
            "Choose another encoding, or save it again as CSV UTF-8."
        ) from None
    return content if already else memoryview(b"".join(parts))
