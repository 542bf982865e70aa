"""What an SPSS file says of a column beyond its cells, kept so that the file can be written out as it came."""

import msgspec
import numpy as np

from core.arrays import Ints, among

Code = float | str


class Codebook(msgspec.Struct, frozen=True, omit_defaults=True):
    # Every value label, also those that nobody chose and those of missing codes.
    labels: tuple[tuple[Code, str], ...] = ()
    # The lowest and the highest of each run of codes that are declared missing. None is an open end.
    missing: tuple[tuple[Code | None, Code | None], ...] = ()
    measure: str = ""
    # The missing codes that occur; and as little-endian 64-bit pairs, the id of each row that has one, and which.
    codes: tuple[Code, ...] = ()
    packed_cells: bytes = b""

    @property
    def cells(self) -> tuple[Ints, Ints]:
        pairs = np.frombuffer(self.packed_cells, "<i8", len(self.packed_cells) // 16 * 2).reshape(-1, 2)
        return pairs[:, 0], pairs[:, 1]

    def is_missing(self, code: Code) -> bool:
        if isinstance(code, str):
            return (code, code) in self.missing
        runs = [(-np.inf if low is None else low, np.inf if high is None else high) for low, high in self.missing]
        return any(not isinstance(low, str) and low <= code <= float(high) for low, high in runs)

    def with_cells(self, ids: Ints, which: Ints) -> "Codebook":
        return msgspec.structs.replace(self, packed_cells=np.column_stack([ids, which]).astype("<i8").tobytes())

    def for_rows(self, rows: Ints, ids: Ints) -> "Codebook":
        """For a table whose rows, with these ids, come from those rows of the file, counted from 0."""
        old, which = self.cells
        wanted = among(rows + 1, old)
        return self.with_cells(ids[wanted], which[np.searchsorted(old, rows[wanted] + 1)])
