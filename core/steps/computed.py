"""The computed columns of the menu that take one column of numbers."""

from itertools import pairwise
from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.arrays import Bools, Floats
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.decimals import added, as_total, subtracted
from core.data.kinds import numbered_levels
from core.errors import Incomplete, UserError
from core.options.fields import NUMBERS, ChoiceField, ColumnField, NumberField, is_scale
from core.options.number_list import NumberListField
from core.stats.ranks import ranked
from core.stats.weighted import Weighted
from core.steps.conditions import compared
from core.steps.formula.functions import mean_of
from core.steps.live import Computed, cases_in_use, left_blank

MOST_BINS = 100
# Each function's menu text, what a sentence calls it, and what goes before the column's name.
FUNCTIONS = {
    "log": ("Natural log", "the natural log", "log"),
    "log10": ("Log to base 10", "the log to base 10", "log10"),
    "log2": ("Log to base 2", "the log to base 2", "log2"),
    "sqrt": ("Square root", "the square root", "sqrt"),
    "z_score": ("Z-score", "the z-score", "z"),
    "centre": ("Distance from the mean", "the distance from the mean", "centred"),
    "rank": ("Rank", "the rank", "rank"),
}
_OF_OTHER_ROWS = ("z_score", "centre", "rank")
_Numbers = Annotated[str | None, ColumnField("Column", "The numbers to start from.", NUMBERS)]
Lowest = Annotated[float, NumberField("Lowest possible score", "It becomes the highest.")]
Highest = Annotated[
    float | None,
    NumberField(
        "Highest possible score",
        "It becomes the lowest. Left empty, an ordered scale in words is turned round between its own ends.",
        placeholder="such as 5",
    ),
]


def values_in_use(data: Dataset, column: Column) -> Weighted:
    used = cases_in_use(data, column.values)[0]
    if not used.n:
        raise UserError(f"{words.quoted(column.name)} has no value in the rows in use. Loosen the filter.")
    return used


class Transform(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "transform"
    dialog_title: ClassVar[str] = "Log, Root, Z-score or Rank"
    dialog_help: ClassVar[str] = (
        "Puts a column's numbers on another scale. "
        "Z-scores and ranks use the rows that pass the filter and are not excluded."
    )

    column: _Numbers = None
    function: Annotated[
        str, ChoiceField("Work out", "Rank 1 is the smallest.", {key: texts[0] for key, texts in FUNCTIONS.items()})
    ] = "log"
    add: Annotated[
        float,
        NumberField(
            "First add",
            "Added to every value first. Adding 1 gives zeros a log.",
            applies=lambda step: not step.reads_rows(),
        ),
    ] = 0

    def reads_rows(self) -> bool:
        return self.function in _OF_OTHER_ROWS

    def _shift(self) -> str:
        sign = "+" if self.add > 0 else words.MINUS
        return f" {sign} {abs(self.add):g}" if self.add and not self.reads_rows() else ""

    def usual_name(self) -> str:
        # Without the unit in brackets, which the new column is no longer in.
        name = self.column or ""
        noun = name if self.function == "centre" else Column(name, Kind.NUMBER, np.empty(0)).noun
        return f"{FUNCTIONS.get(self.function, [self.function])[-1]} {noun}{self._shift()}"

    def what(self) -> str:
        said = FUNCTIONS[self.function][1] if self.function in FUNCTIONS else self.function
        return f"{said} of {words.quoted(self.column or '')}{self._shift()}"

    def compute(self, data: Dataset) -> tuple[Column, str]:
        column = data[self.column or ""].scored
        if self.function == "rank":
            return _ranks(data, column), ""
        if self.reads_rows():
            return self._standardised(data, column)
        values = getattr(np, self.function)(added(column.values, self.add) if self.add else column.values)
        why = "negative numbers have no square root" if self.function == "sqrt" else "only numbers above 0 have a log"
        return Column("", Kind.NUMBER, values), left_blank(data, ~np.isfinite(values) & ~column.blank, why)

    def _standardised(self, data: Dataset, column: Column) -> tuple[Column, str]:
        used = values_in_use(data, column)
        mean, rows = mean_of(used), words.count(used.n, "row" if used.weights is None else "case")
        if self.function == "centre":
            centred = Column("", Kind.NUMBER, subtracted(column.values, mean), unit=column.unit)
            return centred, f"The mean is {column.spoken(mean)}, from {rows}."
        if not np.ptp(used.values):
            raise UserError(f"{words.quoted(column.name)} does not vary in the rows in use, so it has no z-scores.")
        spread = used.sd
        remark = f"The mean is {column.spoken(mean)} and the SD {column.spoken(spread)}, from {rows}."
        return Column("", Kind.NUMBER, (column.values - mean) / spread), remark


def _ranks(data: Dataset, column: Column) -> Column:
    """Ties share their average rank. Rows that are not in use have none."""
    (used, rows), ranks = cases_in_use(data, column.values), np.full(len(data), np.nan)
    ranks[rows] = ranked(used.values, counts=used.weights).values
    return Column("", Kind.NUMBER, ranks)


class Bins(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "bins"
    dialog_title: ClassVar[str] = "Bins"
    dialog_help: ClassVar[str] = "Turns numbers into ranges. A value on a cut goes in the range below it."

    column: _Numbers = None
    method: Annotated[
        str,
        ChoiceField(
            "Cut into",
            "Counts and widths come from the rows in use.",
            {"count": "Bins with equal counts", "width": "Bins of equal width", "cuts": "Bins at my own cuts"},
        ),
    ] = "count"
    bins: Annotated[
        int,
        NumberField(
            "Number of bins", "Four gives quartiles.", 2, MOST_BINS, whole=True, applies=lambda step: step.reads_rows()
        ),
    ] = 4
    cuts: Annotated[
        tuple[float, ...],
        NumberListField(
            "Cuts",
            "The upper end of each bin but the last.",
            placeholder="such as 18, 40, 65",
            applies=lambda step: not step.reads_rows(),
        ),
    ] = ()

    def reads_rows(self) -> bool:
        return self.method != "cuts"

    def usual_name(self) -> str:
        return f"{self.column or ''} range"

    def what(self) -> str:
        how = f"in {self.bins} bins of equal {self.method}"
        if not self.reads_rows():
            how = f"cut at {words.listing([words.number(cut, 15) for cut in self.cuts])}"
        return f"{words.quoted(self.column or '')} {how}"

    def compute(self, data: Dataset) -> tuple[Column, str]:
        column = data[self.column or ""].scored
        cuts = self.cuts_in(data, column)
        # Enough digits that no two cuts read the same, and all of those that the user typed.
        texts = next(
            texts
            for digits in range(4 if self.reads_rows() else 15, 18)
            if len(set(texts := [words.number(cut, digits) for cut in cuts])) == len(cuts) or digits == 17
        )
        levels = (f"up to {texts[0]}", *(f"over {a} to {b}" for a, b in pairwise(texts)), f"over {texts[-1]}")
        codes = np.searchsorted(cuts, column.values)
        codes -= (codes > 0) & compared(np.equal, column.values, cuts[codes - 1])
        fewer = self.reads_rows() and len(levels) < self.bins
        return (
            Column("", Kind.CATEGORY, np.where(column.blank, -1, codes).astype(np.int32), levels),
            f"So many values are tied that there are only {len(levels)} bins." if fewer else "",
        )

    def cuts_in(self, data: Dataset, column: Column) -> Floats:
        if not self.reads_rows():
            if not self.cuts:
                raise Incomplete("Type the cuts, such as 18, 40, 65.")
            if len(self.cuts) >= MOST_BINS:
                raise UserError(f"There can be at most {MOST_BINS} bins. Give fewer cuts.")
            return np.unique(self.cuts)
        used, shares = values_in_use(data, column), np.arange(1, self.bins) / self.bins
        values = used.values
        cuts = used.quantiles(shares.tolist()) if self.method == "count" else values.min() + shares * np.ptp(values)
        return np.unique(as_total(cuts, np.abs(values).max()))


class Reverse(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "reverse"
    dialog_title: ClassVar[str] = "Reverse Scoring"
    dialog_help: ClassVar[str] = (
        "Turns a rating round, so that high becomes low. "
        "Give the ends of the scale as it was asked, even if nobody chose them."
    )

    column: _Numbers = None
    lowest: Lowest = 1
    highest: Highest = None

    def usual_name(self) -> str:
        return f"{self.column or ''} reversed"

    def ends(self) -> str:
        return "" if self.highest is None else f" on a scale of {self.lowest:g} to {self.highest:g}"

    def what(self) -> str:
        return f"{words.quoted(self.column or '')} reversed{self.ends()}"

    def ends_of(self, column: Column) -> tuple[float, float]:
        if self.highest is None:
            # Mere numbers do not say how far the scale went.
            if not is_scale(column) or not column.levels or numbered_levels(column):
                raise Incomplete("Type the highest possible score.")
            return column.scores.min(), column.scores.max()
        if self.highest <= self.lowest:
            raise UserError("The highest possible score must be above the lowest. Change one of them.")
        return self.lowest, self.highest

    def turned(self, column: Column) -> tuple[Floats, Bools]:
        """The scores, and where they are blank for being off the scale."""
        (lowest, highest), scores = self.ends_of(column), column.scored.values
        off_scale = (scores < lowest) | (scores > highest)
        return np.where(off_scale, np.nan, added(added(-scores, lowest), highest)), off_scale

    def compute(self, data: Dataset) -> tuple[Column, str]:
        values, off_scale = self.turned(data[self.column or ""])
        return Column("", Kind.NUMBER, values), left_blank(data, off_scale, "the score is off the scale")
