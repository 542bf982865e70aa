"""The rows of one table that go with some rows of another."""

from core.arrays import Ints
from core.data.dataset import Dataset


def related_rows(ids: Ints, start: Dataset, end: Dataset) -> Ints:
    """By way of the nearest table that both come from. If there is none, no row is related."""
    above = {start.table: ids}
    while lineage := start.lineage:
        start, ids = lineage.parent, lineage.sources_of(ids)
        above[start.table] = ids

    def found_in(data: Dataset) -> Ints:
        if data.table in above:
            return above[data.table]
        return data.lineage.made_from(found_in(data.lineage.parent)) if data.lineage else ids[:0]

    return found_in(end)
