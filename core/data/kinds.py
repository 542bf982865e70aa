"""Gives a column of text its kind, and converts columns between kinds."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.data.cells.answers import in_order_of_meaning
from core.data.cells.categories import MOST_LEVELS as MOST_LEVELS
from core.data.cells.categories import category, encoded, recoded, with_levels_in_order
from core.data.cells.categories import with_level_order as with_level_order
from core.data.cells.dates import SPREADSHEET_EPOCH
from core.data.cells.decide import decided, looks_measured
from core.data.cells.measures import Cells, measures_in
from core.data.cells.rules import Rules, as_cell
from core.data.cells.text import blanked, flags
from core.data.column import Column, Kind, numbers_as_text
from core.errors import UserError

_NO_RULES = Rules()


def column_from_text(name: str, cells: pa.Array, rules: Rules = _NO_RULES) -> Column:
    """The column that these cells, null where blank, spell. If that would take a guess, it is text with a doubt."""
    return decided(name, cells, rules).column


def reconsidered(column: Column) -> Column:
    """A column with a doubt, decided afresh after its cells have changed. Any other is returned as it is."""
    if column.suspicion is None:
        return column
    return with_contents(column, column_from_text(column.name, column.text, _rules_for(column, _NO_RULES)))


def converted(column: Column, kind: Kind, rules: Rules = _NO_RULES, blank_misfits: bool = False) -> Column:
    """Refuses, naming the cells, if it would take a guess or lose a cell."""
    return conversion(column, kind, rules, blank_misfits)[0]


def as_ordered(column: Column, levels: Sequence[str] = ()) -> Column:
    """
    Any column as an ordered scale. `levels` come first, chosen by anyone or not. Without them, answer words are put in
    order unless the column has an order of its own. Numbers are their own scores, as long as they still rise.
    """
    made = converted(column, Kind.CATEGORY)
    if not levels and not made.has_given_order:
        levels = in_order_of_meaning(made.levels) or ()
    made = with_level_order(made, levels).changed(ordered=True)
    scored = made if made.level_codes else made.changed(level_codes=numbered_levels(made))
    return scored if scored.level_codes and np.all(np.diff(scored.scores) > 0) else made


def conversion(column: Column, kind: Kind, rules: Rules, blank_misfits: bool) -> tuple[Column, str]:
    """The converted column, and any sentence that the user should read about it."""
    restated = (rules.decimal_mark or rules.time_form) if kind is Kind.NUMBER else rules.date_order
    if kind is column.kind and not (column.is_measured and restated and column.text is not None):
        return (column.changed(suspicion=None) if column.suspicion else column), ""
    if kind is Kind.TEXT:
        return with_contents(column, Column.of_text(column.name, _as_written(column))), ""
    if kind is Kind.CATEGORY:
        return with_contents(column, _as_category(column)), ""
    if (column.kind, kind) == (Kind.DATE, Kind.NUMBER):
        days = column.changed(kind=kind, values=column.values - SPREADSHEET_EPOCH, text=column.as_text())
        return days, f"{words.quoted(column.name)} now counts days as a spreadsheet does, from 30 December 1899."
    return _as_measured(column, kind, _rules_for(column, rules), blank_misfits)


def with_blanks_for(column: Column, codes: Sequence[str | float]) -> Column:
    """Cells that hold one of the codes become blank. A number matches however it is written: -99 and -99.0."""
    texts = pa.array([as_cell(code).strip() for code in codes], pa.string())
    if column.kind is Kind.CATEGORY:
        kept = ~flags(pc.is_in(pa.array(column.levels, pa.string()), texts))
        levels = tuple(level for level, keep in zip(column.levels, kept, strict=True) if keep)
        return column.changed(values=recoded(column.values, np.where(kept, kept.cumsum() - 1, -1)), levels=levels)
    coded = np.zeros(len(column), bool) if column.text is None else flags(pc.is_in(column.text, texts))
    if column.is_measured:
        values = measures_in(Cells.of(texts), column.kind, _NO_RULES, requested=True).column(column.name).values
        coded = coded | np.isin(column.values, values)
    text = None if column.text is None else blanked(column.text, coded)
    return column.changed(values=np.where(coded, column.blank_value, column.values), text=text)


def numbered_levels(column: Column) -> tuple[tuple[str, float], ...]:
    """Each level with its number, if all are plain numbers."""
    if not all(re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d*[1-9])?", level) for level in column.levels):
        return ()
    return tuple((level, float(level)) for level in column.levels)


def with_contents(column: Column, made: Column) -> Column:
    contents = {field: getattr(made, field) for field in ("kind", "values", "levels", "text", "suspicion", "clock")}
    return column.changed(**contents, unit=column.unit or made.unit)


def _rules_for(column: Column, stated: Rules) -> Rules:
    """What the user states comes first, then whatever the file had settled when the doubt was raised."""
    if stated.decimal_mark or stated.date_order or stated.time_form:
        return replace(stated, binding=True)
    if column.suspicion is None:
        return stated
    choices = column.suspicion.readings[0].choices
    if column.suspicion.is_ambiguous:
        return Rules(point_is_usual=False, times="time_form" in choices)
    return Rules(**choices, times="time_form" in choices)


def _as_written(column: Column) -> pa.Array:
    """The cells as text, with the labels, leading zeros and misfits that the values leave out."""
    cells = column.as_text()
    if column.kind is Kind.NUMBER and column.text is not None:
        cells = pc.if_else(flags(pc.match_substring_regex(column.text, r"^[-+]?\d+$")), column.text, cells)
    if column.kind is Kind.NUMBER and column.level_codes:
        cells = _swapped(cells, *reversed(_labels_and_codes(column)))
    return pc.coalesce(cells, column.text) if column.is_measured and column.text is not None else cells


def _labels_and_codes(column: Column) -> tuple[pa.Array, pa.Array]:
    labels, codes = zip(*column.level_codes, strict=True)
    return pa.array(labels, pa.string()), numbers_as_text(np.array(codes, float))


def _swapped(cells: pa.Array, old: pa.Array, new: pa.Array) -> pa.Array:
    return pc.coalesce(new.take(pc.index_in(cells, old)), cells)


def _as_category(column: Column) -> Column:
    if not column.is_measured:
        return category(column.name, *encoded(_as_written(column)))
    if column.text is not None:
        return _in_order_of_size(column)
    # So that each different value is written out only once.
    distinct, codes = encoded(pa.array(column.values, mask=column.blank))
    made = _in_order_of_size(column.changed(values=distinct.to_numpy()))
    return made.changed(values=recoded(codes, made.values))


def _in_order_of_size(column: Column) -> Column:
    distinct, codes = encoded(_as_written(column))
    value_of_level = np.empty(len(distinct) + 1)
    value_of_level[codes] = column.values
    return with_levels_in_order(column.name, distinct, codes, np.argsort(value_of_level[:-1], kind="stable"))


def _as_measured(column: Column, kind: Kind, rules: Rules, blank_misfits: bool) -> tuple[Column, str]:
    cells = column.as_text() if column.text is None else column.text
    if kind is Kind.NUMBER and column.ordered and not (column.level_codes or any(map(looks_measured, column.levels))):
        column = column.changed(level_codes=tuple(zip(column.levels, column.scores.tolist(), strict=True)))
    if kind is Kind.NUMBER and column.level_codes and not column.is_measured:
        cells = _swapped(cells, *_labels_and_codes(column))
    found = measures_in(Cells.of(cells), kind, rules, requested=True)
    name, misfits = words.quoted(column.name), int(found.cells.counts[found.misfit].sum())
    if misfits and not found.fitting_rows:
        example = words.quoted(found.cells.distinct.filter(found.misfit)[0].as_py())
        raise UserError(f"{name} has no {kind.noun}, only cells such as {example}. Recode it, or keep its kind.")
    if len(found.readings) > 1 or (misfits and not blank_misfits):
        doubt = found.doubtful_column(column.name).doubt
        assert doubt is not None
        raise UserError(doubt.text)
    made = found.column(column.name)
    remarks = [found.assumption] if found.assumption else []
    if misfits:
        remarks.append(f"{words.count(misfits, 'cell')} that did not fit {'is' if misfits == 1 else 'are'} left blank")
    if kind is Kind.NUMBER and found.cells.has_digits_to_lose:
        remarks.append("leading zeros and digits past the fifteenth are not shown until it is made text again")
    return with_contents(column, made), f"In {name}, {words.listing(remarks)}." if remarks else ""
