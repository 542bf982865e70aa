"""One immutable column of data."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Array, Bools, Floats, Ints
from core.data.blank_codes import blank_code_in
from core.data.cells.level_order import is_default_order
from core.data.codebook import Codebook
from core.data.doubt import Doubt, Suspicion, worded

SECONDS_A_DAY = 86_400
MILLISECONDS_A_DAY = 1000 * SECONDS_A_DAY
# A float holds every whole number of up to this many digits.
EXACT_DIGITS = 15
# In seconds: a million hours.
_LONGEST_TIME = 3.6e9
_UNIT_IN_NAME = re.compile(r"(?P<noun>.*\S)\s*[(\[](?P<unit>[^()\[\]]{1,16})[)\]]")
LOG_IN_NAME = re.compile(r"(?:log(?:10|2|e)?|ln)(?:[ _.]+(?:of )?(.+)|\((.+)\))", re.IGNORECASE)
# What a heading may have in brackets that is no unit.
_COUNT = re.compile(r"(?:n|no\.|count|number)(?: per .+|/.+| seen| counted| caught| found)?")
_RANGE = re.compile(r"(?:.+[, ])?\d+ ?(?:[-–]|to) ?\d+")
Clock = Literal["duration", "time_of_day"]


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"

    @property
    def noun(self) -> str:
        return {"number": "numbers", "category": "categories", "date": "dates", "text": "text"}[self.value]


@dataclass(frozen=True, eq=False)
class Column:
    """
    `values` holds floats for numbers and for dates (days since 1970), NaN where blank; and for categories, int32
    positions in `levels`, -1 where blank. A text column has 0 or -1 there, and its cells in `text`.
    """

    name: str
    kind: Kind
    values: Array
    levels: tuple[str, ...] = ()
    # The cells as written: all that a text column has, and kept by others where `values` would lose something.
    text: pa.Array | None = None
    label: str = ""
    unit: str = ""
    # Changes whenever anything above but the name does. Left empty, the dataset fills it in.
    version: str = ""
    # The id of the step that made the column.
    origin: str = ""
    # The names and the versions of all that it was computed from, at any remove. A version outlasts a new name.
    made_from: frozenset[str] = frozenset()
    # A labelled file's number for each level. It stays through a change of kind, so that the change can be reversed.
    level_codes: tuple[tuple[str, float], ...] = ()
    # Set on a text column that looks like numbers or dates, but cannot be read as such without a guess.
    suspicion: Suspicion | None = None
    # What an SPSS file said of it beyond its cells, for writing it out again.
    codebook: Codebook | None = None
    # An ordered scale: categories that run from the lowest to the highest, each with a score.
    ordered: bool = False
    # Set on numbers of seconds that show as times.
    clock: Clock | None = None

    @classmethod
    def of_text(cls, name: str, cells: pa.Array) -> "Column":
        blank = cells.is_null().to_numpy(zero_copy_only=False)
        return cls(name, Kind.TEXT, np.negative(blank, dtype=np.int32), text=cells)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_measured(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.DATE)

    @cached_property
    def blank(self) -> Bools:
        return ~np.isfinite(self.values) if self.is_measured else self.values < 0

    @property
    def blank_value(self) -> Array:
        return np.array(np.nan if self.is_measured else -1, self.values.dtype)

    @cached_property
    def blank_count(self) -> int:
        return int(np.count_nonzero(self.blank))

    @property
    def scores(self) -> Floats:
        """Of an ordered scale's levels: its file's codes if every level has one, or else 1, 2, 3…"""
        codes = dict(self.level_codes)
        has_codes = all(level in codes for level in self.levels)
        return np.array([codes[level] for level in self.levels] if has_codes else range(1, len(self.levels) + 1), float)

    @cached_property
    def scored(self) -> "Column":
        """An ordered scale as the numbers underneath. Any other column is returned as it is."""
        if not self.ordered or self.kind is not Kind.CATEGORY:
            return self
        values, version = np.append(self.scores, np.nan)[self.values], self.version and f"{self.version} scored"
        return replace(self, kind=Kind.NUMBER, values=values, levels=(), text=None, ordered=False, version=version)

    @cached_property
    def has_given_order(self) -> bool:
        """Whether the levels' order came from the file, the user or their meaning, and not from the alphabet."""
        if self.kind is not Kind.CATEGORY:
            return False
        by_codes = bool(self.level_codes) and bool(np.all(np.diff(self.scores) > 0))
        return self.ordered or by_codes or not is_default_order(self.levels)

    def level_counts(self) -> Ints:
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)[1:]

    @cached_property
    def doubt(self) -> Doubt | None:
        """The suspicion in words, with the column's name and rows as they are now."""
        if self.suspicion is None or self.text is None:
            return None
        misfit = pc.is_in(self.text, pa.array(self.suspicion.misfits, pa.string())).to_numpy(zero_copy_only=False)
        rows = np.flatnonzero(misfit if misfit.any() else ~self.blank)
        cells = [self.cell(int(row)) for row in rows[:10] if misfit[row]]
        # A view, since a list of five million rows would take long to make.
        return worded(self.suspicion, self.name, rows.data, cells)

    @cached_property
    def likely_blank_code(self) -> float | None:
        return blank_code_in(self.values) if self.kind is Kind.NUMBER and not self.clock else None

    @cached_property
    def noun_and_unit(self) -> tuple[str, str]:
        """How sentences refer to it: `weight (kg)` is "weight", measured in "kg". `log weight (kg)` is not in "kg"."""
        if self.kind is Kind.NUMBER and (match := _UNIT_IN_NAME.fullmatch(self.name)):
            if LOG_IN_NAME.fullmatch(self.name) and "log" not in match["unit"].casefold():
                return match["noun"] if LOG_IN_NAME.fullmatch(match["noun"]) else self.name, self.unit
            return match["noun"], self.unit or match["unit"] * (
                not self.says_count and not _RANGE.fullmatch(match["unit"])
            )
        return self.name, "days" if self.kind is Kind.DATE else self.unit

    @property
    def says_count(self) -> bool:
        """As `fruits (n)` does. That is no unit."""
        return bool((match := _UNIT_IN_NAME.fullmatch(self.name)) and _COUNT.fullmatch(match["unit"]))

    @property
    def noun(self) -> str:
        return self.noun_and_unit[0]

    @property
    def title(self) -> str:
        """The name with its unit, as on an axis."""
        noun, unit = self.noun_and_unit
        return f"{noun} ({unit})" if unit and self.kind is Kind.NUMBER and not self.clock else self.name

    def changed(self, **changes: object) -> "Column":
        """A copy with other contents, and so without this one's version, nor anything that was true only of the old."""
        if "values" in changes and changes.get("kind", self.kind) is not Kind.TEXT:
            changes = {"text": None, "suspicion": None, **changes}
        if changes.get("kind", self.kind) is not self.kind:
            changes = {"ordered": False, "clock": None, **changes}
        return replace(self, version="", **changes)  # type: ignore[arg-type]

    def coded_for(self, rows: Ints, ids: Ints) -> "Column":
        """A column of a file, once its `rows` have been given those ids."""
        return replace(self, codebook=self.codebook.for_rows(rows, ids)) if self.codebook else self

    def is_made_from(self, other: "Column") -> bool:
        return other.name in self.made_from or other.version in self.made_from

    def take(self, rows: Ints) -> "Column":
        return self.changed(values=self.values[rows], text=None if self.text is None else self.text.take(rows))

    def cell(self, row: int) -> str:
        """One cell as text, empty when blank."""
        if self.kind is Kind.TEXT:
            assert self.text is not None
            return self.text[row].as_py() or ""
        value = self.values[row]
        if self.kind is Kind.CATEGORY:
            return self.levels[value] if value >= 0 else ""
        if not np.isfinite(value):
            return ""
        return date_text(value) if self.kind is Kind.DATE else self.time_text(value) if self.clock else f"{value:.15g}"

    def time_text(self, seconds: float) -> str:
        """As `times_as_text`, which is too slow for one cell at a time."""
        minutes, rest = divmod(round(abs(seconds), 6), 60)
        hours = f"{minutes // 60:0{1 + (self.clock == 'time_of_day')}.0f}"
        return f"{'-' * bool(seconds < 0)}{hours}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").rstrip(".")

    def spoken(self, value: float) -> str:
        """A value as a sentence says it: a level, a date, or a rounded number with its unit."""
        if self.kind is Kind.CATEGORY:
            return self.levels[int(value)]
        if self.kind is Kind.DATE:
            return date_text(value)
        if self.clock and np.isfinite(value):
            return self.time_text(round(value, 0 if abs(value) >= 600 else 2))
        noun, unit = self.noun_and_unit
        text = words.number(value, 4)
        return text.replace(words.notation().thousands, "") if noun.casefold() == "year" else with_unit(text, unit)

    def to_arrow(self) -> pa.Array:
        if self.kind is Kind.TEXT:
            return self.text
        if self.kind is Kind.CATEGORY:
            codes = pa.array(self.values, pa.int32(), mask=self.blank)
            return pa.DictionaryArray.from_arrays(codes, pa.array(self.levels, pa.string()), ordered=self.ordered)
        if self.kind is Kind.DATE:
            moments = np.rint(np.where(self.blank, 0, self.values) * MILLISECONDS_A_DAY).astype(np.int64)
            return pa.array(moments, pa.timestamp("ms"), mask=self.blank)
        return pa.array(self.values, mask=self.blank)

    def as_text(self) -> pa.Array:
        """Every cell as text, null when blank."""
        if self.kind is Kind.NUMBER:
            return times_as_text(self.values, self.clock) if self.clock else numbers_as_text(self.values)
        return pc.cast(self.to_plain_arrow(), pa.string())

    def to_plain_arrow(self) -> pa.Array:
        """As `to_arrow`, but dates are no finer than they need be: days, seconds or milliseconds."""
        array = self.to_arrow()
        if self.kind is Kind.DATE:
            moments = array.cast(pa.int64()).drop_null().to_numpy()
            for step, coarser in ((MILLISECONDS_A_DAY, pa.date32()), (1000, pa.timestamp("s"))):
                if not np.any(moments % step):
                    return array.cast(coarser)
        return array


def numbers_as_text(values: Floats) -> pa.Array:
    """With every digit needed to read them back exactly, and whole numbers in full."""
    whole = (np.abs(values) < 10.0**EXACT_DIGITS) & (values == np.rint(values))
    wholes = pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole).cast(pa.string())
    return pc.coalesce(wholes, pa.array(values, mask=whole | ~np.isfinite(values)).cast(pa.string()))


def times_as_text(seconds: Floats, clock: Clock | None) -> pa.Array:
    """Always with hours, so that they read back only one way: 08:30:00 is a time of day, and 0:00:12.25 a length."""
    known = np.abs(seconds) < _LONGEST_TIME
    whole, millionths = np.divmod(np.rint(np.where(known, np.abs(seconds), 0) * 1e6).astype(np.int64), 10**6)
    parts = ((whole // 3600, 1 + (clock == "time_of_day")), (whole // 60 % 60, 2), (whole % 60, 2), (millionths, 6))
    hours, minutes, rest, fraction = (pc.utf8_lpad(pa.array(n).cast(pa.string()), width, "0") for n, width in parts)
    fraction = pc.utf8_rtrim(pc.utf8_rtrim(pc.binary_join_element_wise(".", fraction, ""), "0"), ".")
    text = pc.binary_join_element_wise(pc.if_else(seconds < 0, "-", ""), hours, ":", minutes, ":", rest, fraction, "")
    return pc.if_else(known, text, numbers_as_text(np.where(known, np.nan, seconds)))


def to_the_millisecond(days: Floats) -> Floats:
    """For arithmetic on dates, so that an hour is the same 1/24 whichever two times it lies between."""
    return np.rint(days * MILLISECONDS_A_DAY) / MILLISECONDS_A_DAY


def date_text(days: float) -> str:
    """ISO form, with the time only if there is one."""
    moment = str(np.datetime64(round(days * MILLISECONDS_A_DAY), "ms"))
    return moment.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")


def with_unit(amount: str, unit: str) -> str:
    if unit in ("$", "£", "€", "¥"):
        digits = amount.removeprefix(words.MINUS)
        return amount.removesuffix(digits) + unit + digits
    return f"{amount} {unit}" if unit not in ("", "%") else amount + unit
