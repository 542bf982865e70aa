"""The block of a sheet or a text file that holds the table."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice

from core import words
from core.errors import Undecided
from core.isolated.sheet_marks import Merge, letters

_WRITTEN = re.compile(r"([A-Z]{1,4})([1-9]\d{0,7}):([A-Z]{1,4})([1-9]\d{0,7})?")


@dataclass(frozen=True)
class CellRange:
    """Counted from 0, as slices are. With no bottom, it goes on to the last row."""

    top: int
    left: int
    bottom: int | None
    right: int

    @classmethod
    def parse(cls, text: str) -> "CellRange":
        if not (found := _WRITTEN.fullmatch(re.sub(r"[\s$]", "", text).upper())):
            raise Undecided(f"has no cells called {words.quoted(text)}. Give the first and the last, as in B12:M20.")
        left, right = sorted(reduce(lambda n, c: 26 * n + ord(c) - ord("@"), found[i], 0) for i in (1, 3))
        top, *bottom = sorted(int(found[i]) for i in (2, 4) if found[i])
        return cls(top - 1, left - 1, bottom[0] if bottom else None, right)

    def __str__(self) -> str:
        return f"{letters(self.left)}{self.top + 1}:{letters(self.right - 1)}{self.bottom or ''}"

    def of(self, rows: Iterable[list[str]]) -> Iterator[list[str]]:
        """The rows above it are left empty, so that each row keeps its number."""
        is_empty = True
        for i, row in enumerate(islice(rows, self.bottom)):
            yield (cells := row[self.left : self.right] if i >= self.top else [])
            is_empty = is_empty and not any(map(str.strip, cells))
        if is_empty:
            raise Undecided(f"has nothing in the cells {self}. Choose others.")

    def merges_in(self, merges: Iterable[Merge]) -> list[Merge]:
        return [
            ((top, left - self.left), (bottom, min(right + 1, self.right) - 1 - self.left))
            for (top, left), (bottom, right) in merges
            if top >= self.top and self.left <= left < self.right
        ]
