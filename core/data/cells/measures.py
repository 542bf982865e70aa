"""Reads a column's distinct cells as numbers or as dates, and finds what stands in the way."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Floats, Ints
from core.data.cells.categories import encoded, recoded, spelt_out
from core.data.cells.dates import ORDERS, assumption_in, dates_in
from core.data.cells.numbers import MARKS, numbers_in
from core.data.cells.rules import MISSING_SPELLINGS, Rules
from core.data.cells.shapes import Group, groups_in
from core.data.cells.text import flags, tidied
from core.data.cells.times import TIME_FORMS, clock_for, seconds_in, time_in
from core.data.column import EXACT_DIGITS, Clock, Column, Kind
from core.data.doubt import Settlement, Suspicion

SETTING = {Kind.NUMBER: "decimal_mark", Kind.DATE: "date_order"}
# A few doses such as "10 mg" are groups; more than this many are measurements.
_MOST_GROUPS = 12
# Where each convention reads cells that the other cannot, one wins only by this factor.
_CLEAR_LEAD = 4
# Longer numbers with a leading zero are postcodes or the like, however few.
_FEWEST_FOR_A_SLIP, _LONGEST_SLIP = 5, 4
# Such as 1:20 and 1:160.
_DILUTION = r"^1:(\d*[05]|16|32|64)$"
_MOST_TICKED, _FEWEST_RISING = 20_000, 10


@dataclass(frozen=True)
class Cells:
    """A column as its distinct cells, tidied, and each row's position among them or -1."""

    distinct: pa.Array
    codes: Ints

    @classmethod
    def of(cls, cells: pa.Array | pa.ChunkedArray) -> "Cells":
        distinct, codes = encoded(cells)
        tidy = tidied(distinct)
        if tidy.equals(distinct):
            return cls(distinct, codes)
        distinct, merged = encoded(tidy)
        return cls(distinct, recoded(codes, merged))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    @cached_property
    def missing(self) -> Bools:
        return flags(pc.is_in(pc.utf8_lower(self.distinct), _missing_spellings()))

    @cached_property
    def groups(self) -> list[Group]:
        return list(groups_in(self.distinct))

    @cached_property
    def _whole_numbers(self) -> list[Group]:
        """None if any cell has a decimal mark."""
        if any("." in group.shape or "," in group.shape for group in self.groups):
            return []
        return [group for group in self.groups if set(group.shape.lstrip("+-")) == {"9"}]

    @cached_property
    def padded(self) -> Ints:
        """The distinct cells that are whole numbers with a leading zero."""
        unsigned = (group for group in self._whole_numbers if group.shape.startswith("99"))
        return np.concatenate([np.empty(0, int), *(group.positions[group.digits()[:, 0] == 0] for group in unsigned)])

    @cached_property
    def has_digits_to_lose(self) -> bool:
        """Whole numbers of which some have leading zeros, or more digits than a float holds."""
        return bool(len(self.padded)) or any(group.shape.count("9") > EXACT_DIGITS for group in self._whole_numbers)

    @cached_property
    def are_identifiers(self) -> bool:
        """Codes are padded to one length throughout. Among measurements, a rare leading zero is only a slip."""
        widths = {group.shape.count("9") for group in self._whole_numbers}
        if not len(self.padded) or max(widths) > EXACT_DIGITS:
            return self.has_digits_to_lose
        rows, padded_width = self.counts.sum(), max(map(len, self.distinct.take(self.padded).to_pylist()[:100]))
        is_rare = rows >= _FEWEST_FOR_A_SLIP and self.counts[self.padded].sum() <= max(1, rows / 20)
        return not (is_rare and padded_width <= _LONGEST_SLIP and (len(widths) > 1 or padded_width <= 3))

    @cached_property
    def ticked_codes(self) -> Literal["no", "perhaps", "surely"]:
        """Whether they are lists of the options ticked, such as 1,3 and 2,10, and not numbers with a decimal comma."""
        if len(self.distinct) > _MOST_TICKED or not any("," in group.shape for group in self.groups):
            return "no"
        if not (self.match(r"^[1-9]\d?(, ?[1-9]\d?)*$") | self.missing).all():
            return "no"
        lists = [[*map(int, cell.split(","))] for cell in self.distinct.filter(~self.missing).to_pylist()]
        pairs = [codes for codes in lists if len(codes) == 2]
        if sum(len(codes) > 2 for codes in lists) > 1 and all(len(set(codes)) == len(codes) for codes in lists):
            return "surely"
        if any(codes != sorted(set(codes)) for codes in lists):
            return "no"
        # Whoever writes 2 and 1,3 would write 1,1 and not 1,10. And decimals would not always rise past the comma.
        is_unpadded = len(pairs) < len(lists) or any(codes[1] < 10 for codes in pairs)
        has_tenth = is_unpadded and any(codes[1] % 10 == 0 for codes in pairs)
        is_varied = len(pairs) >= _FEWEST_RISING and len(pairs) < len(lists) and len({c[0] for c in pairs}) > 2
        return "surely" if has_tenth or is_varied or max(map(len, lists)) > 2 else "perhaps"

    def text(self) -> pa.Array:
        return spelt_out(self.distinct, self.codes)

    def match(self, pattern: str) -> Bools:
        return flags(pc.match_substring_regex(self.distinct, pattern))


@cache
def _missing_spellings() -> pa.Array:
    return pa.array(MISSING_SPELLINGS)


@dataclass(frozen=True)
class Measures:
    cells: Cells
    kind: Kind
    # The value of each distinct cell under each convention still in question. With one, the matter is decided.
    readings: dict[str, Floats]
    unit: str = ""
    # Whether the cells themselves show the convention; and whether they would have allowed the other as well.
    proven: bool = False
    two_ways: bool = False
    assumption: str = ""
    clock: Clock | None = None

    @property
    def convention(self) -> str:
        return next(iter(self.readings))

    @cached_property
    def misfit(self) -> Bools:
        return np.isnan(list(self.readings.values())).any(axis=0) & ~self.cells.missing

    @property
    def fitting_rows(self) -> int:
        return int(self.cells.counts[~np.isnan(self.readings[self.convention])].sum())

    @property
    def is_likely(self) -> bool:
        """Most cells fit; or most of many different cells do, as when half the readings are "<5"."""
        filled, fitting = ~self.cells.missing, np.count_nonzero(~np.isnan(self.readings[self.convention]))
        is_varied = fitting > _MOST_GROUPS and 2 * fitting > np.count_nonzero(filled)
        return bool(is_varied or 2 * self.fitting_rows > self.cells.counts[filled].sum())

    @property
    def is_doubtful(self) -> bool:
        return len(self.readings) > 1 or bool(self.misfit.any())

    def column(self, name: str) -> Column:
        """Cells that do not fit are blank. The text is kept if the values alone would lose something."""
        values = self.readings[self.convention]
        values = np.append(np.where(np.isinf(values), np.nan, values), np.nan)[self.cells.codes]
        lossy = self.two_ways or self.assumption or self.misfit.any() or self.cells.has_digits_to_lose
        text = self.cells.text() if lossy else None
        return Column(name, self.kind, values, text=text, unit=self.unit, clock=self.clock)

    def doubtful_column(self, name: str) -> Column:
        values = list(self.readings.values())
        setting = "time_form" if self.clock else SETTING[self.kind]
        example = int(np.argmax(_differ(values[0], values[-1])))
        readings = tuple(
            Settlement(self._spoken(read[example]) if len(values) > 1 else "", {setting: convention})
            for convention, read in self.readings.items()
        )
        misfits = tuple(cell.as_py() for cell in self.cells.distinct.filter(self.misfit))
        suspicion = Suspicion(self.kind.value, readings, self.cells.distinct[example].as_py(), misfits)
        return Column.of_text(name, self.cells.text()).changed(suspicion=suspicion)

    def _spoken(self, value: float) -> str:
        if self.clock:
            parts = zip((abs(value) // 3600, abs(value) // 60 % 60, abs(value) % 60), ("h", "min", "s"), strict=True)
            return " ".join(f"{amount:g} {unit}" for amount, unit in parts if amount)
        if self.kind is Kind.NUMBER:
            return f"{value:.15g}"
        day = np.datetime64(int(np.floor(value)), "D").item()
        return f"{day.day} {day:%B %Y}" if not isinstance(day, int) else "an impossible date"


def measures_in(cells: Cells, kind: Kind, rules: Rules, requested: bool = False) -> Measures:
    """`requested` means that the user has said what kind it is, so that less usual spellings count too."""
    if kind is Kind.NUMBER and (rules.times or requested) and (times := _times_in(cells, rules, requested)):
        return times
    stated: str | None = rules.decimal_mark if kind is Kind.NUMBER else rules.date_order
    conventions = MARKS if kind is Kind.NUMBER else ORDERS
    tried = (stated,) if stated and (rules.binding or stated not in conventions) else conventions
    if kind is Kind.NUMBER:
        with_units = requested or len(cells.distinct) > _MOST_GROUPS
        found = {mark: numbers_in(cells.groups, cells.counts, mark, with_units) for mark in tried}
    else:
        found = {order: (dates_in(cells.groups, len(cells.distinct), order, requested), "") for order in tried}
    fits = {convention: ~np.isnan(values) for convention, (values, _) in found.items()}
    ranked = sorted(tried, key=lambda convention: -cells.counts[fits[convention]].sum())
    best, other = ranked[0], ranked[-1]
    only_best, only_other = (cells.counts[fits[a] & ~fits[b]].sum() for a, b in ((best, other), (other, best)))
    two_ways = _differ(found[best][0], found[other][0]).any() and _CLEAR_LEAD * only_other >= only_best
    if not two_ways:
        left = [best]
    elif not only_best and (decided := stated or _customary(cells, kind, rules)):
        left = [decided]
    else:
        left = ranked
    return Measures(
        cells,
        kind,
        {convention: found[convention][0] for convention in left},
        unit=found[left[0]][1],
        proven=bool(only_best and not only_other),
        two_ways=bool(two_ways) or len(tried) == 1,
        assumption=assumption_in(cells.groups, requested) if kind is Kind.DATE else "",
    )


def _times_in(cells: Cells, rules: Rules, requested: bool) -> Measures | None:
    """None unless times outnumber the other cells that have digits."""
    shapes = [found for group in cells.groups if (found := time_in(group.shape))]
    if not shapes:
        return None
    readings = {form: seconds_in(cells.groups, len(cells.distinct), form) for form in TIME_FORMS}
    in_hours, in_minutes = readings.values()
    fits, two_ways = ~np.isnan(in_hours), _differ(in_hours, in_minutes)
    if 2 * cells.counts[fits].sum() <= sum(cells.counts[group.positions].sum() for group in cells.groups):
        return None
    if not requested and not rules.time_form and (cells.match(_DILUTION) | ~fits).all():
        return None
    form: str | None = rules.time_form
    if not form and any(found["fraction"] and not found["third"] for found in shapes):
        form = "m:s"
    # Two parts are taken for hours and minutes only where all look like the times of one day.
    elif not form and (not two_ways.any() or (clock_for(in_hours) == "time_of_day" and not _are_races(cells))):
        form = "h:m"
    has_short_hours = any(found["third"] and len(found["first"]) == 1 and not found["half"] for found in shapes)
    clock = "duration" if has_short_hours or not form else clock_for(readings[form])
    assumed = "times with two parts are taken as hours and minutes" * (form == "h:m" and not rules.time_form)
    left = {form: readings[form]} if form else readings
    return Measures(cells, Kind.NUMBER, left, "s", False, bool(two_ways.any()), assumed * bool(two_ways.any()), clock)


def _are_races(cells: Cells) -> bool:
    """As 19:30 beside 1:02:10 is."""
    return bool(cells.match(r"^\d:\d\d:").any())


def _differ(one: Floats, other: Floats) -> Bools:
    return (one != other) & ~np.isnan(one) & ~np.isnan(other)


def _customary(cells: Cells, kind: Kind, rules: Rules) -> str | None:
    """The convention that custom alone is enough to settle."""
    if kind is Kind.DATE:
        # Wherever dates are written with points, the day comes first.
        return None if cells.match(r"^\D*\d\d?[-/]").any() else "dmy"
    # Whoever writes 85 and not 85.000 would have written 1.2 and not 1.200.
    like_thousands = cells.match(r"^\D*[1-9]\d*\D*$").any() and cells.match(r"\.\d\d0").any()
    return "." if rules.point_is_usual and not like_thousands and not cells.match(",").any() else None
