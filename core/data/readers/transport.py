"""The tables in a SAS transport file. pyreadstat takes any after the first, and a cut-off end, for more rows."""

import mmap
import re
from dataclasses import dataclass
from pathlib import Path

from core.errors import Damaged
from core.task import Task

# The layout is that of SAS's paper TS-140: cards of 80 bytes, of which three open the library.
_CARD, _LIBRARY = 80, 240
_HEADER = re.compile(rb"HEADER RECORD\*{7}(MEMBER  |MEMBV8  |OBS     |OBSV8   )HEADER RECORD!{7}")
_BLOCK_BYTES = _CARD * 2**15


@dataclass(frozen=True)
class Member:
    start: int
    rows_start: int
    end: int

    def alone(self, path: Path) -> bytes:
        """As a file of its own."""
        with path.open("rb") as file:
            library = file.read(_LIBRARY)
            file.seek(self.start)
            return library + file.read(self.end - self.start)

    def check_whole(self, path: Path, row_bytes: int) -> None:
        """After the last row come only spaces, to the end of a card."""
        with path.open("rb") as file:
            file.seek(self.end - (spare := (self.end - self.rows_start) % max(row_bytes, 1)))
            if self.end % _CARD or file.read(spare).strip(b" \0"):
                raise Damaged


def members_of(path: Path, task: Task) -> dict[str, Member]:
    """By name."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        starts, rows_starts, names = [], [], []
        for block in task.each(range(0, len(content), _BLOCK_BYTES)):
            for found in _HEADER.finditer(content[block : block + _BLOCK_BYTES]):
                if (at := block + found.start()) % _CARD:
                    continue
                if found[1].startswith(b"OBS"):
                    rows_starts.append(at + _CARD)
                else:
                    name = content[at + 2 * _CARD + 8 : at + 2 * _CARD + (40 if b"V8" in found[1] else 16)]
                    starts.append(at)
                    names.append(name.decode("latin-1").strip())
        if not starts or len(starts) != len(rows_starts):
            raise Damaged
        return dict(zip(names, map(Member, starts, rows_starts, [*starts[1:], len(content)]), strict=True))
