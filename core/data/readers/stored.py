"""Columns from formats that store each column's type, so that there is nothing to work out from its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.data.cells.answers import is_no_answer, scale_of
from core.data.cells.categories import category_or_text, encoded, recoded, starts_varied, surely_text, with_level_order
from core.data.cells.plain import days_of, finite_values, iso_dates
from core.data.cells.text import as_list, flags, trimmed, whole
from core.data.column import Clock, Column, Kind, numbers_as_text
from core.data.dataset import Dataset
from core.data.decimals import from_single_precision
from core.data.kinds import converted, with_blanks_for
from core.data.readers.base import ReadChoices, distinct_names, table_of
from core.data.readers.scales import is_scale
from core.data.study import Study, Weight

_LARGEST_EXACT = 2**53
_VALUES_AT_ONCE = 50_000
_IN_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def array_of(values: Sequence[Any], kind: pa.DataType) -> pa.ChunkedArray:
    """A part at a time, since Arrow holds the GIL while it reads a list."""
    parts = (values[start : start + _VALUES_AT_ONCE] for start in range(0, len(values), _VALUES_AT_ONCE))
    return pa.chunked_array([pa.array(part, kind) for part in parts], kind)


def column_from_arrow(name: str, cells: pa.Array | pa.ChunkedArray) -> Column | None:
    """None if the cells are lists, pictures or the like."""
    kind, types = cells.type, pa.types
    if types.is_dictionary(kind):
        coded = whole(cells)
        codes = coded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return with_levels(name, codes, coded.dictionary, kind.ordered)
    if types.is_timestamp(kind) or types.is_date(kind):
        local = on_local_clock(cells) if getattr(kind, "tz", None) else cells
        return Column(name, Kind.DATE, days_of(whole(local)))
    if types.is_duration(kind) or types.is_time(kind):
        counts = whole(cells).cast(f"int{kind.bit_width}").to_numpy(zero_copy_only=False)
        clock: Clock = "time_of_day" if types.is_time(kind) else "duration"
        return Column(name, Kind.NUMBER, counts / _IN_A_SECOND[kind.unit], unit="s", clock=clock)
    if types.is_decimal(kind):
        cells = cells.cast(pa.string())  # Arrow's direct cast can miss the nearest float.
    if types.is_decimal(kind) or types.is_integer(kind) or types.is_floating(kind) or types.is_null(kind):
        values = finite_values(cells.cast(pa.float64(), safe=False))
        values = from_single_precision(values) if kind == pa.float32() else values
        is_whole = types.is_integer(kind) or (types.is_decimal(kind) and not kind.scale)
        if not (is_whole and np.any(np.abs(values) >= _LARGEST_EXACT)):
            return Column(name, Kind.NUMBER, values)
    try:
        text = pc.utf8_upper(cells.cast(pa.string())) if types.is_boolean(kind) else cells.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return None
    text = trimmed(text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text]))
    if (days := iso_dates(text)) is not None:
        return Column(name, Kind.DATE, days)
    if starts_varied(text) and surely_text(text):
        return Column.of_text(name, whole(text))
    return category_or_text(name, *encoded(text))


def on_local_clock(moments: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    try:
        return pc.local_timestamp(moments)
    except pa.ArrowInvalid:  # Arrow needs the system's list of time zones, which some Windows lack. pandas has its own.
        return pa.array(moments.to_pandas().dt.tz_localize(None))


def with_levels(name: str, codes: Any, levels: pa.Array | pa.ChunkedArray, ordered: bool = False) -> Column:
    """`codes` are positions in `levels`, or -1."""
    distinct, merged = encoded(trimmed(levels.cast(pa.string())))
    return Column(name, Kind.CATEGORY, recoded(codes, merged), tuple(as_list(distinct)), ordered=ordered)


def labelled(column: Column, value_labels: Mapping[Any, str], is_ordinal: bool = False) -> Column:
    """
    Numbers that all have labels become categories, or a scale with all its points. If only some do they stay numbers,
    and keep the labels. `value_labels` leaves out the codes that are declared missing.
    """
    if column.kind is Kind.CATEGORY:
        labels = _distinct_labels({str(code).strip(): label for code, label in value_labels.items()}, column.levels)
        column = column.changed(levels=tuple(labels.get(level, level) for level in column.levels))
        return with_level_order(column, list(filter(set(column.levels).__contains__, labels.values())))
    if column.kind is not Kind.NUMBER or not value_labels:
        return column
    present = pc.unique(pa.array(column.values + 0.0, mask=column.blank)).drop_null()
    codes = np.sort(np.array([code for code in value_labels if not isinstance(code, str)], float))
    chosen = flags(pc.is_in(pa.array(codes + 0.0), present))
    is_whole = np.count_nonzero(chosen) == len(present) > 0
    on_scale = chosen | np.array([not is_no_answer(value_labels[code]) for code in codes.tolist()], bool)
    ordered = is_whole and is_scale([value_labels[code] for code in codes[on_scale].tolist()], is_ordinal)
    answers = tuple(value_labels[code] for code in codes.tolist() if not is_no_answer(value_labels[code]))
    codes = codes[on_scale if ordered or (is_whole and len(answers) > 2 and scale_of(answers)) else chosen]
    spelt = numbers_as_text(codes).to_pylist()
    labels = _distinct_labels({text: value_labels[code] for text, code in zip(spelt, codes.tolist(), strict=True)}, ())
    column = column.changed(level_codes=tuple(zip(labels.values(), codes.tolist(), strict=True)))
    if not is_whole:
        return column
    return with_level_order(converted(column, Kind.CATEGORY), list(labels.values())).changed(ordered=ordered)


def _distinct_labels(labels: Mapping[str, str], codes_in_use: Sequence[str]) -> dict[str, str]:
    """Two codes with one label stay two levels."""
    taken, distinct = set(codes_in_use) - set(labels), {}
    for code, label in labels.items():
        label = label.strip() or code
        distinct[code] = words.unused_name(f"{label} ({code})", taken) if label in taken else label
        taken.add(distinct[code])
    return distinct


def table_from_stored(
    found: Sequence[Column | str],
    choices: ReadChoices,
    notes: Sequence[str] = (),
    weights: str = "",
    is_ours: bool = False,
) -> Dataset:
    """A name in place of a column is that of one that could not be used. `weights` names the file's own, if any."""
    columns = [column for column in found if isinstance(column, Column)]
    names, name_notes = distinct_names([column.name.strip() for column in columns])
    columns = [replace(column, name=name) for column, name in zip(columns, names, strict=True)]
    if choices.missing:
        columns = [with_blanks_for(column, choices.missing) for column in columns]
    notes = [*notes, *name_notes]
    weight = None
    weighing = next((c for c in columns if c.name == weights.strip() and c.kind is Kind.NUMBER), None)
    if weights and weighing:
        # Fractions of a case are a survey's weights, whatever SPSS would make of them.
        weight = Weight(weighing.name, "sampling" if np.any(weighing.values[~weighing.blank] % 1) else "frequency")
        notes.append(f"The file has {weight.in_words()}, and they are on. Change that under Data ▸ Weight the Rows.")
    if unusable := [name for name in found if isinstance(name, str)]:
        notes.append(f"Left out, since a cell holds more than one plain value: {words.quoted_listing(unusable)}.")
    if partly := [column for column in columns if column.kind is Kind.NUMBER and column.level_codes]:
        label, code = partly[0].level_codes[-1]
        notes.append(
            f"Only some values in {words.quoted_listing(column.name for column in partly)} have labels, such as "
            f"{code:g} for {words.quoted(label)}, so they count as numbers. Mark any that stand for a blank as missing."
        )
    return replace(table_of(columns, notes, is_ours), study=Study(weight=weight))
