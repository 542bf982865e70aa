"""How often each category was predicted to be each other one."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.results.plot import Axis, ColourScale, HeatMap, Members, PlotSpec
from core.results.table import Heading, Table

TITLE = "Confusion matrix"
ACCURACY = Heading("accuracy", "Accuracy", "The share of rows that are put in their own category.", "ratio")
BRIER = Heading("brier", "Brier score", "The mean squared miss of the chances. Lower is better.", "ratio")


@np.errstate(invalid="ignore")
def _percentages(counts: Ints) -> Floats:
    return 100 * counts / counts.sum(axis=1, keepdims=True)


def confusion_table(counts: Ints, levels: Sequence[str], how: str) -> Table:
    about = "How many of the category's rows were predicted to be this."
    called = zip(levels, counts.T, strict=True)
    columns = [(Heading(f"as {level}", f"Predicted {level}", about, "count"), own) for level, own in called]
    right = Heading("percent", "Correct", "The share of the category's rows that were found (sensitivity).", "percent")
    shares = [(right, np.diag(_percentages(counts)))]
    rows = zip(levels, levels, strict=True)
    return Table.of("confusion", TITLE, "Observed", rows, columns + shares, note=how, unfolded=True)


def confusion_plot(counts: Ints, levels: Sequence[str], members: Members, row_ids: Ints, how: str) -> PlotSpec:
    cells = HeatMap(np.nan_to_num(_percentages(counts)), tuple(map(words.whole, counts.ravel())), members=members)
    axes = Axis("Predicted", tuple(levels)), Axis("Observed", tuple(levels), inverted=True)
    return PlotSpec(*axes, (cells,), row_ids, caption=how, scale=ColourScale("% of observed", 0, 100))


def calls_in_words(counts: Ints, noun: str) -> str:
    """Follows a subject that does the calling."""
    right, commonest = np.trace(counts) / counts.sum(), counts.sum(axis=1).max() / counts.sum()
    return (
        f"gets {noun} right for {words.percent(right)} of rows in cross-validation, against {words.percent(commonest)} "
        "for always guessing the commonest"
    )


def worst_confusion(counts: Ints, levels: Sequence[str]) -> str:
    found = np.diag(counts) / counts.sum(axis=1)
    worst = int(found.argmin())
    taken = levels[int(np.where(np.arange(len(levels)) == worst, -1, counts[worst]).argmax())]
    said = f"Hardest to find is {levels[worst]}: {words.percent(found[worst])} right, and most often taken for {taken}."
    return said * bool(found[worst] < 1)
