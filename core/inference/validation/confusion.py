"""How often each category was called each other one."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.results.plot import Axis, ColourScale, HeatMap, Members, PlotSpec
from core.results.table import Heading, Table

ACCURACY = Heading("accuracy", "Accuracy", "The share of rows that are put in their own category.", "ratio")


def confusion_table(counts: Ints, levels: Sequence[str], how: str) -> Table:
    about = "How many of the category's rows were called this."
    called = zip(levels, counts.T, strict=True)
    columns = [(Heading(f"as {level}", f"Called {level}", about, "count"), own) for level, own in called]
    right = Heading("percent", "Right", "The share of the category's rows that were found (sensitivity).", "percent")
    shares = [(right, 100 * np.diag(counts) / counts.sum(axis=1))]
    rows = zip(levels, levels, strict=True)
    return Table.of("confusion", "Right and wrong calls", "Really", rows, columns + shares, note=how, unfolded=True)


def confusion_plot(counts: Ints, levels: Sequence[str], members: Members, row_ids: Ints, how: str) -> PlotSpec:
    shares: Floats = 100 * counts / counts.sum(axis=1, keepdims=True)
    cells = HeatMap(shares, tuple(map(words.whole, counts.ravel())), members=members)
    axes = Axis("Called", tuple(levels)), Axis("Really", tuple(levels), inverted=True)
    return PlotSpec(*axes, (cells,), row_ids, caption=how, scale=ColourScale("% of the line", 0, 100))


def calls_in_words(counts: Ints, noun: str) -> str:
    """Follows a subject that does the calling."""
    right, commonest = np.trace(counts) / counts.sum(), counts.sum(axis=1).max() / counts.sum()
    return (
        f"gets {noun} right for {words.percent(right)} of held-out rows, against {words.percent(commonest)} for always "
        "guessing the commonest"
    )


def worst_confusion(counts: Ints, levels: Sequence[str]) -> str:
    found = np.diag(counts) / counts.sum(axis=1)
    worst = int(found.argmin())
    taken = levels[int(np.where(np.arange(len(levels)) == worst, -1, counts[worst]).argmax())]
    said = f"Hardest to find is {levels[worst]}: {words.percent(found[worst])} right, and most often taken for {taken}."
    return said * bool(found[worst] < 1)
