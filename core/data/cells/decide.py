"""Decides what a column of text cells holds, from all of its cells."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Ints
from core.data.cells.categories import category_or_text, encoded, starts_varied, surely_text
from core.data.cells.dates import date_form
from core.data.cells.measures import Cells, measures_in
from core.data.cells.numbers import MARKS, number_form
from core.data.cells.plain import finite_values, iso_dates, plain_numbers
from core.data.cells.rules import Rules, is_filled
from core.data.cells.shapes import LONGEST_SHAPE, shape_of
from core.data.cells.text import flags, tidied, whole
from core.data.cells.times import time_in
from core.data.column import Column, Kind

_SAMPLED_ROWS = 400
_TICKED = "cells such as 1,3 are taken as lists of ticked options, not as decimals"
_NO_LIST = r"\d{3}|\b0|-"
_PADDED = "a rare leading zero is taken as a slip, and not as the sign of a code"


@dataclass(frozen=True)
class Decision:
    column: Column
    # The decimal mark or date order that the cells show beyond doubt.
    proves: str = ""
    # Whether the cells allow two conventions, so that what the rest of the table proves matters.
    two_ways: bool = False
    assumption: str = ""
    # Numbers with a decimal comma, unless the rest of the table has decimal points.
    could_be_ticks: bool = False


def decided(name: str, cells: pa.Array | pa.ChunkedArray, rules: Rules) -> Decision:
    """`cells` are text, or floats if a reader has found them all to be plain numbers with decimal points."""
    chunks = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    if chunks.type == pa.float64():
        return Decision(Column(name, Kind.NUMBER, finite_values(chunks)), ".")
    if chunks.type != pa.string():
        chunks = chunks.cast(pa.string())
    plain = plain_numbers(chunks)
    if plain and plain.mark == "," and not pc.any(pc.match_substring_regex(chunks[:_SAMPLED_ROWS], _NO_LIST)).as_py():
        return _looked_at_closely(name, Cells.of(chunks), rules)
    if plain and (chunks.null_count == len(chunks) or not np.isnan(plain.values).all()):
        if plain.certain:
            return Decision(Column(name, Kind.NUMBER, plain.values), plain.mark)
        if plain.mark == (rules.decimal_mark or ("." if rules.point_is_usual else "")):
            return Decision(Column(name, Kind.NUMBER, plain.values, text=whole(chunks)), two_ways=True)
    elif (days := iso_dates(chunks)) is not None:
        return Decision(Column(name, Kind.DATE, days))
    if not starts_varied(chunks):
        return _looked_at_closely(name, Cells.of(chunks), rules)
    tidy = pa.chunked_array(map(tidied, chunks.chunks), pa.string())
    if surely_text(tidy) and _are_words([tidy[int(row)].as_py() for row in _sampled(flags(tidy.is_valid()))]):
        return Decision(Column.of_text(name, whole(tidy)))
    return _looked_at_closely(name, Cells(*encoded(tidy)), rules)


def looks_measured(cell: str, with_units: bool = False) -> bool:
    """Whether one cell, already trimmed, has the shape of a number, a date or a time."""
    if len(cell) > LONGEST_SHAPE or "9" not in (shape := shape_of(cell)):
        return False
    return bool(any(number_form(shape, mark, with_units) for mark in MARKS) or date_form(shape) or time_in(shape))


def _looked_at_closely(name: str, cells: Cells, rules: Rules) -> Decision:
    could_be_ticks = rules.decimal_mark != "," and cells.ticked_codes != "no"
    if could_be_ticks and (cells.ticked_codes == "surely" or rules.decimal_mark == "."):
        return Decision(category_or_text(name, cells.distinct, cells.codes), assumption=_TICKED)
    if not _surely_words(cells):
        # A column that says only "None" is an answer, not an absence of answers.
        if cells.missing.all() and not cells.match("(?i)^none$").any():
            return Decision(Column(name, Kind.NUMBER, np.full(len(cells.codes), np.nan)))
        for kind in (Kind.DATE,) if cells.are_identifiers else (Kind.NUMBER, Kind.DATE):
            found = measures_in(cells, kind, rules)
            if found.is_likely:
                column = found.doubtful_column(name) if found.is_doubtful else found.column(name)
                proves = found.convention if found.proven and not could_be_ticks else ""
                slip = _PADDED if kind is Kind.NUMBER and len(cells.padded) else ""
                two_ways = found.two_ways and not found.clock
                return Decision(column, proves, two_ways, found.assumption or slip, could_be_ticks)
    return Decision(category_or_text(name, cells.distinct, cells.codes))


def _surely_words(cells: Cells) -> bool:
    """Spares trying every cell as a number when hardly any of a fair sample is one."""
    if len(cells.distinct) <= _SAMPLED_ROWS:
        texts = cells.distinct.to_pylist()
        return not any(looks_measured(text, True) for text in texts) and any(map(is_filled, texts))
    return _are_words(cells.distinct.take(cells.codes[_sampled(cells.codes >= 0)]).to_pylist())


def _sampled(filled: Bools) -> Ints:
    return np.random.default_rng(0).choice(np.flatnonzero(filled), _SAMPLED_ROWS)


def _are_words(sample: list[str]) -> bool:
    texts = list(filter(is_filled, sample))
    return len(texts) > _SAMPLED_ROWS / 2 and sum(looks_measured(text, True) for text in texts) < len(texts) / 10
