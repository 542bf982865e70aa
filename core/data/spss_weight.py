"""Which variable weights an SPSS system file. pyreadstat neither tells nor sets it. The layout is in PSPP's manual."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_LAYOUT, _WEIGHT, _VARIABLES = 64, 76, 176
_VARIABLE, _NUMERIC = 2, 0


def weight_in(path: Path) -> int | None:
    """Its place among the numeric variables, from 0."""
    with path.open("rb") as file:
        start = file.read(_VARIABLES)
        order = "<" if start[_LAYOUT] else ">"
        (slot,) = struct.unpack_from(f"{order}i", start, _WEIGHT)
        return next((i for i, each in enumerate(_numeric_slots(file, order)) if each == slot), None) if slot else None


def set_weight(path: Path, place: int) -> None:
    with path.open("r+b") as file:
        file.seek(_VARIABLES)
        slot = list(_numeric_slots(file, "="))[place]
        file.seek(_WEIGHT)
        file.write(struct.pack("=i", slot))


def _numeric_slots(file: BinaryIO, order: str) -> Iterator[int]:
    """There is a record for every eight bytes of a row, counted from 1."""
    slot = 0
    while (record := struct.unpack(f"{order}4i16x", file.read(32).ljust(32)))[0] == _VARIABLE:
        _, width, has_label, missing_codes = record
        label_bytes = struct.unpack(f"{order}I", file.read(4))[0] if has_label else 0
        file.seek(-(-label_bytes // 4) * 4 + 8 * abs(missing_codes), 1)
        slot += 1
        if width == _NUMERIC:
            yield slot
