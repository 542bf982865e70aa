"""From an R file to rdata's parse tree, with the limits and the progress that rdata itself lacks."""

import bz2
import gzip
import io
import lzma
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectInfo, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

from core.arrays import Ints
from core.data.readers.limits import check_bytes, check_memory, check_shape
from core.errors import Damaged
from core.parallel import mapped
from core.task import Task

_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_UNPACKERS[b"\x28\xb5"] = lambda file: pa.CompressedInputStream(file, "zstd")
_BLOCK_BYTES, _MOST_UNMEASURED_BYTES = 2**22, 2**29
_ITEMS_BETWEEN_REPORTS = 2**14
_FLAGS_AND_LENGTH = struct.Struct(">ii")
# The bits of an object's flags that give its type, and whether it has a class, attributes or a tag.
_SORT_BITS, _MARKS_AT = 0xFFF, 12
# R's numbers for sorts of object, from its serialize.c.
_PAIRS = {2, 3, 5, 6, 17}
_BYTECODE, _WEAK_REFERENCE, _RAW = 21, 23, 24
_BARE, _NAMED = {250, 252}, {247, 248}
_CALL, _PAIR, _CALL_WITH_ATTRIBUTES, _PAIR_WITH_ATTRIBUTES, _SHARED, _SHARED_AGAIN = 6, 2, 240, 239, 244, 243
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_CHAR, _HEAD = RObjectType.CHAR.value, _FLAGS_AND_LENGTH.size


@dataclass(frozen=True)
class LongText:
    """The value of a long character vector, in place of an object for each string."""

    undecoded: pa.ChunkedArray
    # Each string's `CharFlags`.
    marks: Ints


def parsed(path: Path, task: Task) -> tuple[RData, bool]:
    """The tree, and whether it is a workspace rather than one object."""
    content, task = _unpacked(path, task.part(0, 0.4)), task.part(0.4, 1)
    is_workspace = content.startswith(b"RD")
    start = len(b"RDX3\n") * is_workspace
    if content.startswith(b"X\n", start):
        return _Parser(content, start + 2, task).parse_all(), is_workspace
    if content[start : start + 1] not in (b"A", b"B"):
        raise Damaged
    # The rare text and native forms cannot be interrupted.
    extension = ".rda" if is_workspace else ".rds"
    (tree,) = mapped(lambda raw: parse_data(raw, altrep_constructor_dict=_ALTREP, extension=extension), [content], task)
    return tree, is_workspace


def _unpacked(path: Path, task: Task) -> bytes:
    """A file does not state its full size, so a large one is measured before it is held."""
    held, size = io.BytesIO(), 0
    for block in _blocks(path, task):
        check_bytes(size := size + len(block), "unpacks to")
        if size <= _MOST_UNMEASURED_BYTES:
            held.write(block)
    check_memory(2 * size)
    if size > _MOST_UNMEASURED_BYTES:
        held.seek(0)
        held.writelines(_blocks(path, task))
    return held.getvalue()


def _blocks(path: Path, task: Task) -> Iterator[bytes]:
    with path.open("rb") as file:
        unpacker = _UNPACKERS.get(file.peek(2)[:2])
        source = unpacker(file) if unpacker else file
        while block := source.read(_BLOCK_BYTES):
            task.progress(file.tell() / path.stat().st_size)
            yield block


def _info(kind: RObjectType) -> RObjectInfo:
    return RObjectInfo(kind, False, False, False, 0, 0)


def _sequence(kind: RObjectType, dtype: type) -> Any:
    """R stores 1:n as three numbers, however large n is."""

    def expanded(state: RObject) -> tuple[RObjectInfo, Any]:
        length, first, step = state.value
        check_shape(int(length), 1)
        return _info(kind), (first + step * np.arange(int(length))).astype(dtype)

    return expanded


_ALTREP = {
    **DEFAULT_ALTREP_MAP,
    b"compact_intseq": _sequence(RObjectType.INT, np.int32),
    b"compact_realseq": _sequence(RObjectType.REAL, float),
}


class _Parser(ParserXDR):
    """
    Also reads text several times faster, holds each repeated string once, and passes over what rdata cannot parse, such
    as the compiled functions in a model or a plot.
    """

    def __init__(self, content: bytes, start: int, task: Task) -> None:
        # Given bytes and not a view of them, rdata does not copy the file.
        super().__init__(content, expand_altrep=True, altrep_constructor_dict=_ALTREP)
        self.file.seek(start)
        self._content, self._task = content, task

    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        if not 0 <= length * np.dtype(dtype).itemsize <= len(self._content) - self.file.tell():
            raise Damaged
        return super()._parse_array_values(dtype, length)

    def parse_int(self) -> int:
        if len(four := self.file.read(4)) < 4:
            raise Damaged
        return int.from_bytes(four, "big", signed=True)

    def _next_flags(self) -> int:
        return int.from_bytes(self._content[self.file.tell() : self.file.tell() + 4], "big")

    def parse_R_object(self, reference_list: Any = None, bytecode_rep_list: Any = None) -> RObject:
        known, flags = [] if reference_list is None else reference_list, self._next_flags()
        if (sort := flags & 0xFF) in _PAIRS:
            return self._pairs(known)
        if sort not in (_BYTECODE, _WEAK_REFERENCE, _RAW, *_BARE, *_NAMED):
            return super().parse_R_object(known)
        self.parse_int()
        nothing = RObject(_info(RObjectType.NILVALUE), None, None)
        if sort == _BYTECODE:
            self.parse_int()
            self._pass_bytecode(known)
        elif sort == _RAW:
            self._parse_array(np.uint8)
        elif sort in _NAMED:
            self.parse_int()
            self._parse_vector_value(known)
        if sort in (_WEAK_REFERENCE, *_NAMED):
            known.append(nothing)
        if flags & _HAS_ATTRIBUTES:
            self.parse_R_object(known)
        return nothing

    def _pairs(self, known: list[RObject]) -> RObject:
        """In a loop, since a workspace of a thousand objects is a chain too long to recurse down."""
        links = []
        while self._next_flags() & 0xFF in _PAIRS:
            flags = self.parse_int()
            attributes = self.parse_R_object(known) if flags & _HAS_ATTRIBUTES else None
            tag = self.parse_R_object(known) if flags & _HAS_TAG else None
            links.append((_info(RObjectType(flags & 0xFF)), attributes, tag, self.parse_R_object(known)))
        rest = self.parse_R_object(known)
        for info, attributes, tag, value in reversed(links):
            rest = RObject(info, (value, rest), attributes, tag)
        return rest

    def _pass_bytecode(self, known: list[RObject]) -> None:
        self.parse_R_object(known)
        for _ in range(self.parse_int()):
            if (sort := self.parse_int()) == _BYTECODE:
                self._pass_bytecode(known)
            else:
                self._pass_constant(sort, known)

    def _pass_constant(self, sort: int, known: list[RObject]) -> None:
        while sort in (_CALL, _PAIR, _CALL_WITH_ATTRIBUTES, _PAIR_WITH_ATTRIBUTES, _SHARED):
            if sort == _SHARED:
                _, sort = self.parse_int(), self.parse_int()
            if sort in (_CALL_WITH_ATTRIBUTES, _PAIR_WITH_ATTRIBUTES):
                self.parse_R_object(known)
            self.parse_R_object(known)
            self._pass_constant(self.parse_int(), known)
            sort = self.parse_int()
        self.parse_int() if sort == _SHARED_AGAIN else self.parse_R_object(known)

    def expand_altrep_to_object(self, info: RObject, state: RObject) -> tuple[RObjectInfo, Any]:
        """A package's own kind of vector is left out, as a list would be."""
        try:
            return super().expand_altrep_to_object(info, state)
        except KeyError:
            return _info(RObjectType.NILVALUE), None

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> Any:
        content, items = self._content, []
        infos: dict[int, RObjectInfo] = {}
        strings: dict[bytes, RObject] = {}
        count, at = self.parse_int(), self.file.tell()
        if count > _ITEMS_BETWEEN_REPORTS and (text := self._long_text(count, at)):
            return text
        for i in range(count):
            if not i % _ITEMS_BETWEEN_REPORTS:
                self._task.progress(at / len(content))
                strings.clear()
            flags, length = _FLAGS_AND_LENGTH.unpack_from(content, at) if at + 8 <= len(content) else (0, 0)
            if flags & _SORT_BITS == _CHAR:
                stored = content[at : (at := at + 8 + max(length, 0))]
                if (item := strings.get(stored)) is None:
                    if flags not in infos:
                        infos[flags] = RObjectInfo(RObjectType.CHAR, False, False, False, flags >> _MARKS_AT, 0)
                    item = strings[stored] = RObject(infos[flags], stored[8:] if length >= 0 else None, None)
            else:
                self._task.progress(at / len(content))
                self.file.seek(at)
                item, at = self.parse_R_object(reference_list), self.file.tell()
            items.append(item)
        if at > len(content):
            raise EOFError
        self.file.seek(at)
        return items

    def _long_text(self, count: int, at: int) -> LongText | None:
        """
        Many strings at once. Each follows a head that starts with a zero, which no string holds, so the heads can be
        searched for. None unless each string so found ends where the next head starts.
        """
        parts, marks = [], []
        while count:
            self._task.progress(at / len(self._content))
            block = np.frombuffer(self._content, np.uint8)[at : at + _BLOCK_BYTES // 4]
            if len(block) < _HEAD or block[3] != _CHAR:
                return None
            heads = np.flatnonzero((block[:-7] == 0) & (block[3:-4] == _CHAR))
            # A length of 9 looks like a head too.
            heads = heads[np.diff(heads, prepend=-_HEAD) >= _HEAD][:count]
            integers = np.ndarray(len(block) - 3, ">i4", block, strides=(1,))
            flags, lengths = integers[heads], integers[heads + 4]
            ends = heads + _HEAD + lengths.clip(0)
            is_chain = np.array_equal(heads, np.append(0, ends)[:-1]) and (flags & _SORT_BITS == _CHAR).all()
            if not is_chain or not (whole := int(np.count_nonzero(ends <= len(block)))):
                return None
            cuts = np.append(0, np.column_stack([heads + _HEAD, ends])[:whole]).astype(np.int32)
            both = pa.Array.from_buffers(pa.binary(), 2 * whole, [None, pa.py_buffer(cuts), pa.py_buffer(block)])
            parts.append(both.take(pa.array(np.arange(1, 2 * whole, 2), mask=lengths[:whole] < 0)))
            marks.append((flags[:whole] >> _MARKS_AT).astype(np.uint8))
            count, at = count - whole, at + int(cuts[-1])
        self.file.seek(at)
        return LongText(pa.chunked_array(parts), np.concatenate(marks))
