"""Dates and times as people write them."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial

import numpy as np

from core.arrays import Floats, Ints
from core.data.calendar import date_of
from core.data.cells.shapes import Group, part_in
from core.data.column import MILLISECONDS_A_DAY

ORDERS = ("dmy", "mdy")
# The day that other programs count from, in days since 1970: 30 December 1899, 14 October 1582 and 1 January 1960.
SPREADSHEET_EPOCH, SPSS_EPOCH, STATA_AND_SAS_EPOCH = -25_569, -141_428, -3_653
FIRST_TWO_DIGIT_YEAR = 1950

# English, German, French, Spanish, Italian, Dutch and Portuguese. The first three or more letters also do.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:[t:]|,?\s+(?:at )?)(?P<hour>99?):(?P<minute>99)(?::(?P<second>99)(?:[.,](?P<fraction>9{1,9}))?)?"
    r"\s?(?P<half>[ap])?(?(half)\.?m\.?)\s?(?:z|utc|gmt)?(?:(?P<sign>[+-])(?P<zone_hour>99?)(?::?(?P<zone_minute>99))?)?"
    r"(?P<zone_name> ?\(?[a-z]{1,3}t\)?)?)?"
)
_NAME, _YEAR = r"(?P<name>[^\W\d_]{3,})\.?", r"(?P<year>9999|99)"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th|er|\.)?"
_FORMS = [
    re.compile(_WEEKDAY + form + _TIME)
    for form in (
        r"(?P<year>9999)(?P<gap>[-/.]) ?(?P<month>99?)(?P=gap) ?(?P<day>99?)\.?",
        r"(?P<year>9999)[年년] ?(?P<month>99?)[月월] ?(?P<day>99?)[日일]",
        r"(?P<one>99?)(?P<gap>[-/.]) ?(?P<two>99?)(?P=gap) ?(?P<three>9999)",
        # 1.2.10 and 1-2-10 are more often section numbers than dates.
        r"(?P<one>99?)/(?P<two>99?)/(?P<three>99)",
        r"(?P<one>99)(?P<gap>[-.])(?P<two>99)(?P=gap)(?P<three>99)",
        rf"{_DAY}[-/ ]?(?:de |of )?{_NAME},?[-/ ]?(?:de )?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
        rf"(?P<year>9999)[-/ ]{_NAME}[-/ ](?P<day>99?)",
    )
]
# These are as likely to be numbers or labels, so they are dates only when the user says so.
_FORMS_ON_REQUEST = [
    re.compile(form)
    for form in (
        rf"{_NAME}[-/ ](?P<year>9999)",
        r"(?P<year>9999)(?:[-/](?P<month>99))?",
        r"(?P<month>99?)/(?P<year>9999)",
        r"(?P<year>9999)(?P<month>99)(?P<day>99)",
        r"(?P<serial>9{5})(?:\.(?P<serial_fraction>9{1,15}))?",
    )
]


@lru_cache(4096)
def date_form(shape: str, requested: bool = False) -> re.Match[str] | None:
    for form in _FORMS + _FORMS_ON_REQUEST if requested else _FORMS:
        if (match := form.fullmatch(shape.lower())) and ("name" not in form.groupindex or _month(match["name"])):
            return match
    return None


def _month(name: str) -> int | None:
    months = [i for i, names in enumerate(_MONTH_NAMES, 1) if any(full.startswith(name) for full in names.split())]
    return months[0] if len(months) == 1 else None


def dates_in(groups: Sequence[Group], size: int, order: str, requested: bool) -> Floats:
    """Days since 1970 for each distinct cell, NaN if it is no date."""
    days = np.full(size, np.nan)
    for group in groups:
        if form := date_form(group.shape, requested):
            days[group.positions] = _days(form, group.digits(), order)
    return days


def assumption_in(groups: Sequence[Group], requested: bool) -> str:
    """What had to be taken for granted to read these dates, as the end of a sentence."""
    for form in filter(None, (date_form(group.shape, requested) for group in groups)):
        parts = form.groupdict()
        if "99" in (parts.get("year"), parts.get("three")):
            return f"two-digit years are taken to lie between {FIRST_TWO_DIGIT_YEAR} and {FIRST_TWO_DIGIT_YEAR + 99}"
        if parts.get("sign"):
            return "times with a time zone are given in UTC"
        if parts.get("zone_name"):
            return "times are taken as they are written, whatever their time zone"
        if parts.get("serial"):
            return "numbers are taken as a spreadsheet's count of days"
    return ""


def _days(form: re.Match[str], digits: Ints, order: str) -> Floats:
    parts = {name: text for name, text in form.groupdict().items() if text}
    field = partial(part_in, form, digits)

    def fraction(name: str) -> Floats:
        return field(name) / 10 ** len(parts.get(name, ""))

    if "serial" in parts:
        return field("serial") + fraction("serial_fraction") + SPREADSHEET_EPOCH
    place = dict(zip(order, ("one", "two", "three"), strict=True)) if "one" in parts else {}
    year, day = field(place.get("y", "year")), field(place.get("d", "day"), 1)
    month = field(place.get("m", "month"), _month(parts.get("name", "")) or 1)
    if len(parts[place.get("y", "year")]) <= 2:
        year = FIRST_TWO_DIGIT_YEAR + (year - FIRST_TWO_DIGIT_YEAR) % 100
    hour, minute, second = field("hour"), field("minute"), field("second")
    real = (hour <= (12 if "half" in parts else 24)) & (minute < 60) & (second < 61)
    if "half" in parts:
        hour = hour % 12 + 12 * (parts["half"] == "p")
    ahead = (field("zone_hour") * 60 + field("zone_minute")) * (-1 if parts.get("sign") == "-" else 1)
    seconds = ((date_of(year, month, day) * 24 + hour) * 60 + minute - ahead) * 60 + second
    return np.where(real, (seconds * 1000 + np.rint(1000 * fraction("fraction"))) / MILLISECONDS_A_DAY, np.nan)
