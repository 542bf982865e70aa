"""One number for each row, from several columns."""

from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import NUMBERS, ChoiceField, ColumnsField, NumberField, is_scale, scoring
from core.steps.computed import Highest, Lowest, Reverse
from core.steps.fields import SubsetField
from core.steps.formula.functions import across
from core.steps.live import Computed, left_blank
from core.steps.scales import on_shared_scales

_STATISTICS = {"mean": "Mean", "sum": "Sum", "min": "Minimum", "max": "Maximum"}


class Across(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "across"
    dialog_title: ClassVar[str] = "Mean or Sum across Columns"
    dialog_help: ClassVar[str] = "Gives each row one score from several columns, such as the items of a scale."

    columns: Annotated[tuple[str, ...], ColumnsField("Columns", "The numbers to combine.", NUMBERS, fewest=2)] = ()
    statistic: Annotated[str, ChoiceField("Work out", "Done for each row by itself.", _STATISTICS)] = "mean"
    fewest: Annotated[
        int | None,
        NumberField(
            "Values needed", "A row with fewer values than this is left blank.", 1, whole=True, placeholder="all"
        ),
    ] = None

    def usual_name(self) -> str:
        names = " and ".join(self.columns) if len(self.columns) < 3 else f"{self.columns[0]} to {self.columns[-1]}"
        return f"{self.statistic} of {names}"

    def what(self) -> str:
        return f"the {_STATISTICS.get(self.statistic, '').lower()} of {words.quoted_listing(self.columns)}"

    def items(self, data: Dataset) -> list[Column]:
        return on_shared_scales([data[name] for name in self.columns_used()])

    def reversal(self, name: str) -> Reverse | None:
        return None

    def compute(self, data: Dataset) -> tuple[Column, str]:
        items, off_scale = self.items(data), np.zeros(len(data), bool)
        needed, scores = self.fewest or len(items), [item.scored.values for item in items]
        if needed > len(items):
            raise UserError(f"{needed} values are needed, but there are only {len(items)} columns. Ask for fewer.")
        for place, item in enumerate(items):
            if reversal := self.reversal(item.name):
                scores[place], off = reversal.turned(item)
                off_scale |= off
        values, present = across(self.statistic, scores)
        why = f"fewer than {words.count(needed, 'value is', 'values are')} there"
        said = _scoring(items), left_blank(data, present < needed, why)
        where = data.name_rows(np.flatnonzero(off_scale))
        lost = f"A reversed item is off the scale, and so counts as blank, in {where}."
        remark = " ".join(filter(None, [*said, lost * bool(off_scale.any())]))
        return Column("", Kind.NUMBER, np.where(present < needed, np.nan, values)), remark


def _scoring(items: list[Column]) -> str:
    scales = dict.fromkeys(scoring(item) for item in items if is_scale(item))
    said = [", ".join(f"{level} = {score:g}" for level, score in scale) for scale in scales]
    return f"Answers are scored {'; and '.join(said[:3])}{'; and so on' * (len(said) > 3)}." if said else ""


class Scale(Across, frozen=True, kw_only=True):
    key: ClassVar[str] = "scale"
    dialog_title: ClassVar[str] = "Score a Scale"
    dialog_help: ClassVar[str] = (
        "Gives each row one score from the items of a questionnaire, turning round those that are worded the other way."
    )

    reverse: Annotated[tuple[str, ...], SubsetField("Reverse", "Tick the items on which high means low.")] = ()
    lowest: Lowest = 1
    highest: Highest = None

    def reversal(self, name: str) -> Reverse | None:
        return Reverse(lowest=self.lowest, highest=self.highest) if name in self.reverse else None

    def what(self) -> str:
        reversal = self.reversal(self.reverse[0]) if self.reverse else None
        items = words.long_listing(map(words.quoted, self.reverse))
        return super().what() + (f", with {items} reversed{reversal.ends()}" if reversal else "")
