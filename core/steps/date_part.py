"""The year, month, weekday or the like of a date."""

from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.data.calendar import MONTHS, WEEKDAYS, date_of, date_part
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.options.fields import ChoiceField, ColumnField
from core.steps.live import Computed

PARTS = {
    "year": "Year",
    "quarter": "Quarter",
    "month": "Month",
    "month_number": "Month number",
    "week": "Week of the year",
    "day": "Day of the month",
    "day_of_year": "Day of the year",
    "weekday": "Day of the week",
    "hour": "Hour",
    "minute": "Minute",
    "date": "Date without the time",
    "month_start": "First day of the month",
}
_ARROW_NAMES = {"month_number": "month", "week": "iso_week", "weekday": "day_of_week"}
_LEVELS = {"quarter": "Q1 Q2 Q3 Q4", "month": MONTHS, "weekday": WEEKDAYS}


class DatePart(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "date_part"
    dialog_title: ClassVar[str] = "Part of a Date"
    dialog_help: ClassVar[str] = (
        "Takes the year, month, weekday or the like from a date. "
        "Weeks start on Monday, and week 1 is the one with the year's first Thursday."
    )

    column: Annotated[str | None, ColumnField("Column", "The dates to start from.", (Kind.DATE,))] = None
    part: Annotated[str, ChoiceField("Part", "Quarters, months and weekdays become categories.", PARTS)] = "year"

    def usual_name(self) -> str:
        return f"{self.column or ''} {self.part.replace('_', ' ')}"

    def what(self) -> str:
        return f"the {PARTS.get(self.part, self.part).lower()} from {words.quoted(self.column or '')}"

    def compute(self, data: Dataset) -> tuple[Column, str]:
        days = data[self.column or ""].values
        if self.part == "date":
            return Column("", Kind.DATE, np.floor(days)), ""
        if self.part == "month_start":
            return Column("", Kind.DATE, date_of(date_part(days, "year"), date_part(days, "month"), np.ones(1))), ""
        numbers = date_part(days, _ARROW_NAMES.get(self.part, self.part))
        if self.part not in _LEVELS:
            return Column("", Kind.NUMBER, numbers), ""
        codes = np.nan_to_num(numbers).astype(np.int32) - 1
        return Column("", Kind.CATEGORY, codes, tuple(_LEVELS[self.part].split())), ""
