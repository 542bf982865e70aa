"""Column names that take several rows: groups over their columns, or a survey's questions over their items."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from core.data.cells.decide import looks_measured
from core.isolated.sheet_marks import Merge

Rows = Sequence[Sequence[str]]
# What SurveyMonkey puts under a question that has no items.
_NO_ITEM = ("Response", "Open-Ended Response")
_MOST_ROWS, _ROWS_JUDGED = 4, 50


@dataclass(frozen=True)
class StackedNames:
    # From 0.
    first: int
    last: int
    names: list[str]
    labels: list[str]


def stacked_names(rows: Rows, start: int, merges: Sequence[Merge]) -> StackedNames | None:
    """If the row `start`, which holds names, is only one of several that do."""
    first = last = start
    while last + 1 < len(rows) and last - first + 1 < _MOST_ROWS and _has_names_below(rows, last, merges):
        last += 1
    while first and last - first + 1 < _MOST_ROWS and _has_groups_above(rows, first, last, merges):
        first -= 1
    if first == last:
        return None
    parts = _parts(rows, first, last, merges)
    lowest, whole = [each[-1] if each else "" for each in parts], [" ".join(each) for each in parts]
    # Where the items alone tell the columns apart and no question would be lost, they are the names.
    is_grouped = any(top == first and left < right for (top, left), (_, right) in merges)
    if is_grouped and _are_distinct(lowest) and not any(map(looks_measured, lowest)):
        return StackedNames(first, last, lowest, [" ".join(each[:-1]) for each in parts])
    return StackedNames(first, last, whole, [])


def _are_distinct(names: Sequence[str]) -> bool:
    return len(set(filled := [name for name in names if name])) == len(filled)


def _parts(rows: Rows, first: int, last: int, merges: Sequence[Merge]) -> list[list[str]]:
    """For each column, its names from the top down."""
    width = max(map(len, rows[first : last + 1]))
    grid = [[*row, *[""] * (width - len(row))] for row in rows[first : last + 1]]
    for place, row in enumerate(grid):
        spans = [(left, right) for (top, left), (_, right) in merges if top == first + place and left < right]
        for left, right in spans:
            row[left : right + 1] = row[left : left + 1] * len(row[left : right + 1])
        for column in range(1, width if not spans and place < len(grid) - 1 else 0):
            starts_group = any(above[column] != above[column - 1] for above in grid[:place])
            if not row[column] and grid[-1][column] and grid[-1][column - 1] and not starts_group:
                row[column] = row[column - 1]
    return [
        [name for name in dict.fromkeys(names) if name and name not in _NO_ITEM] for names in zip(*grid, strict=True)
    ]


def _runs_on(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether some name above is followed by a gap, with names under both."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    return any(all(left) and not right[0] and right[1] for left, right in pairwise(pairs))


def _has_groups_above(rows: Rows, first: int, last: int, merges: Sequence[Merge]) -> bool:
    upper, lower = rows[first - 1], rows[first]
    if any(top == first - 1 and bottom >= first and any(upper[left : left + 1]) for (top, left), (bottom, _) in merges):
        return True
    filled = [cell for cell in upper if cell]
    is_title = not filled or (len(filled) == 1 and bool(upper[0])) or any(cell.endswith(":") for cell in filled[:1])
    names = [" ".join(each) for each in _parts(rows, first, last, merges)]
    is_needed = not _are_distinct(names) or any(up and not low for up, low in zip(upper, names, strict=False))
    return not is_title and is_needed and _runs_on(upper, lower)


def _has_names_below(rows: Rows, row: int, merges: Sequence[Merge]) -> bool:
    upper, lower, body = rows[row], rows[row + 1], [each for each in rows[row + 2 :][:_ROWS_JUDGED] if any(each)]
    if not any(lower) or not body:
        return False
    if any(top <= row < bottom and any(rows[top][left : left + 1]) for (top, left), (bottom, _) in merges):
        return True
    # A row of names has nothing over the column that numbers the rows, where a row of data would.
    if lower[0] or not upper[0] or not all(each[0] for each in body):
        return False
    if _runs_on(upper, lower) or any(cell in _NO_ITEM for cell in lower):
        return True
    columns = [(cell, [each[i] for each in body if i < len(each) and each[i]]) for i, cell in enumerate(lower) if cell]
    repeating = [cell not in under for cell, under in columns if 2 * len(set(under)) <= len(under)]
    return (
        len(repeating) > 1
        and all(repeating)
        and not any(looks_measured(cell) for cell, _ in columns)
        and not _are_distinct(upper)
    )
