"""For analyses in which a blank costs only its own cell, not its whole row."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.arrays import Ints
from core.data.dataset import Dataset
from core.results.notice import Notice, pack_ids


def blank_notices(data: Dataset, rows: Ints, names: Sequence[str], handling: str) -> list[Notice]:
    """`handling` is a sentence on what is done about them."""
    any_blank, counts = np.zeros(len(rows), bool), {}
    for name in (name for name in names if data[name].blank_count):
        blank = data[name].blank[rows]
        any_blank |= blank
        counts[name] = int(np.count_nonzero(blank))
    if not any_blank.any():
        return []
    many = max(counts.values()) > len(rows) / 5
    where = words.listing([f"{name} ({words.whole(count)})" for name, count in counts.items() if count])
    caution = " If the rows with blanks differ from the rest, the result may not hold for them." if many else ""
    return [
        Notice(
            code="rows_dropped",
            level="warning" if many else "note",
            title="Blanks left out",
            text=f"Among {words.count(len(rows), 'row')} there are blanks in {where}. {handling}{caution}",
            packed_row_ids=pack_ids(data.row_ids[rows[any_blank]]),
        )
    ]
