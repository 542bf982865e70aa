"""From an R file to rdata's parse tree, with the limits and the progress that rdata itself lacks."""

import bz2
import gzip
import lzma
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectInfo, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

from core.data.readers.limits import check_bytes, check_memory, check_shape
from core.parallel import mapped
from core.task import Task

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_BLOCK_BYTES, _MOST_UNMEASURED_BYTES = 2**22, 2**29
_ITEMS_BETWEEN_REPORTS = 2**14
_FLAGS_AND_LENGTH = struct.Struct(">ii")
# The bits of an object's flags that give its type, and whether it has a class, attributes or a tag.
_SORT_BITS, _MARKS_AT = 0xFFF, 12


def parsed(path: Path, task: Task) -> tuple[RData, bool]:
    """The tree, and whether it is a workspace rather than one object."""
    content, task = _unpacked(path, task.part(0, 0.4)), task.part(0.4, 1)
    is_workspace = content.startswith(b"RD")
    start = len(b"RDX3\n") * is_workspace
    if content.startswith(b"X\n", start):
        return _Parser(content, start + 2, task).parse_all(), is_workspace
    # The rare text and native forms cannot be interrupted.
    extension = ".rda" if is_workspace else ".rds"
    (tree,) = mapped(lambda raw: parse_data(raw, altrep_constructor_dict=_ALTREP, extension=extension), [content], task)
    return tree, is_workspace


def _unpacked(path: Path, task: Task) -> bytes:
    """A file does not state its full size, so a large one is measured before it is held."""
    held, size = [], 0
    for block in _blocks(path, task):
        check_bytes(size := size + len(block), "unpacks to")
        held.append(block)
        if size > _MOST_UNMEASURED_BYTES:
            held.clear()
    check_memory(2 * size)
    return b"".join(held if size <= _MOST_UNMEASURED_BYTES else _blocks(path, task))


def _blocks(path: Path, task: Task) -> Iterator[bytes]:
    with path.open("rb") as file:
        unpacker = _UNPACKERS.get(file.peek(2)[:2])
        source = unpacker(file) if unpacker else file
        while block := source.read(_BLOCK_BYTES):
            task.progress(file.tell() / path.stat().st_size)
            yield block


def _sequence(kind: RObjectType, dtype: type) -> Any:
    """R stores 1:n as three numbers, however large n is."""

    def expanded(state: RObject) -> tuple[RObjectInfo, Any]:
        length, first, step = state.value
        check_shape(int(length), 1)
        return RObjectInfo(kind, False, False, False, 0, 0), (first + step * np.arange(int(length))).astype(dtype)

    return expanded


_ALTREP = {
    **DEFAULT_ALTREP_MAP,
    b"compact_intseq": _sequence(RObjectType.INT, np.int32),
    b"compact_realseq": _sequence(RObjectType.REAL, float),
}


class _Parser(ParserXDR):
    """Also reads text several times faster, and holds each repeated string once."""

    def __init__(self, content: bytes, start: int, task: Task) -> None:
        # Given bytes and not a view of them, rdata does not copy the file.
        super().__init__(content, expand_altrep=True, altrep_constructor_dict=_ALTREP)
        self.file.seek(start)
        self._content, self._task = content, task

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> list[RObject]:
        content, items = self._content, []
        infos: dict[int, RObjectInfo] = {}
        strings: dict[bytes, RObject] = {}
        count, at = self.parse_int(), self.file.tell()
        for i in range(count):
            if not i % _ITEMS_BETWEEN_REPORTS:
                self._task.progress(at / len(content))
                strings.clear()
            flags, length = _FLAGS_AND_LENGTH.unpack_from(content, at) if at + 8 <= len(content) else (0, 0)
            if flags & _SORT_BITS == RObjectType.CHAR.value:
                stored = content[at : (at := at + 8 + max(length, 0))]
                if (item := strings.get(stored)) is None:
                    if flags not in infos:
                        infos[flags] = RObjectInfo(RObjectType.CHAR, False, False, False, flags >> _MARKS_AT, 0)
                    item = strings[stored] = RObject(infos[flags], stored[8:] if length >= 0 else None, None)
            else:
                self._task.progress(at / len(content))
                self.file.seek(at)
                item, at = self.parse_R_object(reference_list, bytecode_rep_list), self.file.tell()
            items.append(item)
        if at > len(content):
            raise EOFError
        self.file.seek(at)
        return items
