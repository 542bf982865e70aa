"""A time that is given as two dates."""

from typing import Annotated

from core.data.column import Column, Kind
from core.options.fields import ChoiceField, ColumnField

DAYS_IN = {"days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}


def days_in_unit(time: Column) -> float | None:
    return DAYS_IN.get(time.noun_and_unit[1].lower().removesuffix("s") + "s")


TimeOrDate = Annotated[
    str | None,
    ColumnField(
        "Time",
        "How long each was followed, until the event or until last seen; or the date of that.",
        (Kind.NUMBER, Kind.DATE),
    ),
]
Since = Annotated[
    str | None,
    ColumnField("From the date", "If the time is a date, the date when follow-up began.", (Kind.DATE,), fewest=0),
]
TimeUnit = Annotated[
    str,
    ChoiceField(
        "Count in",
        "The unit of the time between the two dates. A year is 365.25 days, and a month a twelfth of that.",
        {key: key.title() for key in DAYS_IN},
        applies=lambda options: options.since is not None,
    ),
]
