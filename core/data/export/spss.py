"""Writes an SPSS file. Categories become numbers with value labels, under any codes that they came with."""

import re
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from core import words
from core.data.cells.dates import SPSS_EPOCH
from core.data.codebook import Code, Codebook
from core.data.column import SECONDS_A_DAY, Column, Kind
from core.data.kinds import numbered_levels
from core.data.spss_weight import set_weight
from core.errors import UserError
from core.isolated import Crashed, isolated
from core.task import Task

_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
# In bytes. A name may have 64, which leaves room to number it.
_LONGEST_NAME, _LONGEST_VALUE_LABEL, _LONGEST_LABEL = 58, 120, 255
# More are identifiers or remarks.
_MOST_LABELLED_LEVELS = 5000
# How SPSS stores a blank. Given NaN instead, pyreadstat asks pandas about every cell of the column.
_BLANK = -sys.float_info.max


def write(columns: Sequence[Column], path: Path, task: Task, weights: str = "") -> list[str]:
    names = _permitted_names(columns)
    frame: dict[str, Any] = {}
    value_labels: dict[str, dict[Code, str]] = {}
    formats, labels, missing, measures = {}, {}, {}, {}
    for name, column in zip(names, task.part(0, 0.3).each(columns), strict=True):
        labels[name] = _cut(column.label or (column.name if name != column.name else ""), _LONGEST_LABEL) or None
        book = column.codebook or Codebook()
        if column.kind is Kind.DATE:
            frame[name] = np.where(column.blank, _BLANK, np.round((column.values - SPSS_EPOCH) * SECONDS_A_DAY, 3))
            formats[name] = "DATETIME20" if np.any(column.values[~column.blank] % 1) else "DATE11"
        elif column.kind is Kind.NUMBER:
            frame[name] = np.where(column.blank, _BLANK, column.values)
            if column.clock:
                formats[name] = "TIME15.3" if np.any(column.values[~column.blank] % 1) else "TIME11"
            value_labels[name] = {code: _cut(label, _LONGEST_VALUE_LABEL) for label, code in column.level_codes}
        elif letters := _letter_codes(column, book):
            frame[name] = column.changed(levels=letters).as_text().fill_null("")
        elif _suits_value_labels(column):
            codes = _codes_of(column, book)
            frame[name] = np.append(codes, _BLANK)[column.values]
            formats[name] = "F8.2" if np.any(np.array(codes) % 1) else "F8.0"
            value_labels[name] = {
                c: level for c, level in zip(codes, column.levels, strict=True) if level != f"{c:.15g}"
            }
        else:
            frame[name] = column.as_text().fill_null("")
        is_text = isinstance(frame[name], pa.Array)
        declared = {c: text for c, text in book.labels if isinstance(c, str) == is_text}
        value_labels[name] = declared | value_labels.get(name, {})
        if book.missing and is_text == any(isinstance(end, str) for end in book.missing[0]):
            frame[name], missing[name] = _with_missing_codes(frame[name], column, book), _declared(book)
        usual = "scale" if column.is_measured else "nominal"
        stated = "ordinal" if column.ordered else book.measure
        measures[name] = stated if stated in ("nominal", "ordinal", "scale") else usual
    task.progress(0.3)
    settings = {
        "column_labels": labels,
        "variable_value_labels": {name: found for name, found in value_labels.items() if found},
        "variable_measure": measures,
        "missing_ranges": missing,
        "variable_format": formats,
    }
    try:
        faults = list(isolated("spss:write", (frame, path.absolute(), settings), task))
    except Crashed:
        faults = ["it does not fit in memory"]
    if faults:
        raise UserError(f"The table could not be written for SPSS ({faults[0]}). Export as CSV or Parquet instead.")
    numeric = [c.name for n, c in zip(names, columns, strict=True) if not isinstance(frame[n], pa.Array)]
    if weights in numeric:
        set_weight(path, numeric.index(weights))
    renamed = [
        f"{words.quoted(c.name)} is {words.quoted(n)}" for n, c in zip(names, columns, strict=True) if n != c.name
    ]
    notes = [f"SPSS allows only simple names, so {words.listing(renamed)}."] if renamed else []
    if as_text := [column.name for column in columns if column.levels and not _suits_value_labels(column)]:
        notes.append(f"Written as text, with levels too many or too long to label: {words.quoted_listing(as_text)}.")
    return notes


def _suits_value_labels(column: Column) -> bool:
    if not column.levels or (len(column.levels) > _MOST_LABELLED_LEVELS and not column.level_codes):
        return False
    return all(len(level.encode()) <= _LONGEST_VALUE_LABEL for level in column.levels)


def _letter_codes(column: Column, book: Codebook) -> tuple[str, ...]:
    """For a column of text with labels or missing codes, what each level was in the file."""
    known = [*(code for code, _ in book.labels), *(low for low, _ in book.missing)]
    if not any(isinstance(code, str) for code in known):
        return ()
    codes = {label.strip(): str(code) for code, label in book.labels}
    return tuple(codes.get(level, level) for level in column.levels)


def _codes_of(column: Column, book: Codebook) -> list[float]:
    """A level keeps the code that it came with, whatever its place. A new one gets the next that is free."""
    known = dict(column.level_codes or numbered_levels(column))
    labelled = {label.strip(): code for code, label in book.labels if not isinstance(code, str)}
    known = {label: code for label, code in labelled.items() if code not in known.values()} | known
    taken = {*known.values(), *labelled.values(), *book.codes, *(end for ends in book.missing for end in ends)}
    first = int(max((known[level] for level in column.levels if level in known), default=0)) + 1
    free = (float(code) for code in count(first) if code not in taken)
    return [known[level] if level in known else next(free) for level in column.levels]


def _with_missing_codes(cells: Any, column: Column, book: Codebook) -> Any:
    """In the cells that had one and are still blank."""
    (places, which), values = book.cells, np.array(cells, object if isinstance(cells, pa.Array) else float)
    still = column.blank[places - 1]
    values[places[still] - 1] = np.array(book.codes, values.dtype)[which[still]]
    return pa.array(values, pa.string()) if isinstance(cells, pa.Array) else values


def _declared(book: Codebook) -> list[Any]:
    return [
        low if low == high else {"lo": -np.inf if low is None else low, "hi": np.inf if high is None else high}
        for low, high in book.missing
    ]


def _permitted_names(columns: Sequence[Column]) -> list[str]:
    names, taken = [], set(_RESERVED)
    for column in columns:
        stem = re.sub(r"[^\w.]+", "_", column.name).strip("_.")
        name = stem = _cut(stem if stem[:1].isalpha() else f"v{stem}", _LONGEST_NAME).rstrip("_.")
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}_{copy}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
