"""The CSV files beside a script, and the lines that read them back exactly."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from core.data.cells.text import guarded, offsets_and_bytes
from core.data.column import Column, Kind
from core.data.export.parts import parts_of
from core.scripting.code import FOR_NULL, listed, string, wrapped
from core.scripting.script import Script
from core.scripting.values import column_of, has_times
from core.task import Task

# R's reader would turn a carriage return into a line feed.
_FOR_RETURN = "\N{SYMBOL FOR CARRIAGE RETURN}"


def write(columns: Sequence[Column], path: Path, task: Task) -> None:
    with path.open("wb") as file:
        file.write(f"{','.join(_quoted(_names(columns)).to_pylist())}\n".encode())
        for part in parts_of(columns, task, _quoted):
            # Arrow leaves out a row that is blank throughout, unless the blanks are filled.
            lines = pc.binary_join_element_wise(*(column.as_text().fill_null("") for column in part), ",")
            file.write(offsets_and_bytes(pc.binary_join_element_wise(lines, "", "\n"))[1].data)


def _names(columns: Sequence[Column]) -> pa.Array:
    return pa.array([column.name for column in columns], pa.string())


def _stored(cells: pa.Array) -> pa.Array:
    return pc.replace_substring(pc.replace_substring(guarded(cells), "\r", _FOR_RETURN), "\0", FOR_NULL)


def _quoted(cells: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise('"', pc.replace_substring(_stored(cells), '"', '""'), '"', "")


def reading(columns: Sequence[Column], file: str, frame: str) -> Script:
    """Categories are left as text. `file` is a string literal."""
    names, alone = _names(columns), len(columns) == 1
    r_more, python_more = ", blank.lines.skip = FALSE" * alone, ", skip_blank_lines=False" * alone
    if not _stored(names).equals(names):
        r_more += f",\n  col.names = c({listed(names.to_pylist())})"
        python_more += f",\n    header=0, names=[{listed(names.to_pylist())}]"
    kinds = wrapped(f"{string(column.name)}: str" for column in columns if column.kind is not Kind.NUMBER)
    script = Script(
        (
            f'{frame} <- read.csv({file}, check.names = FALSE, na.strings = "", encoding = "UTF-8",',
            f"  colClasses = {_r_classes(columns)}{r_more})",
        ),
        (
            *["from collections import defaultdict"] * bool(kinds),
            f'{frame} = pd.read_csv({file}, keep_default_na=False, na_values=[""], float_precision="round_trip",',
            f"    dtype={f'defaultdict(lambda: float, {{{kinds}}})' if kinds else 'float'}{python_more})",
        ),
    )
    for column in columns:
        script += _restoring(column, frame)
    return script


def _r_classes(columns: Sequence[Column]) -> str:
    def of(column: Column) -> str:
        is_day = column.kind is Kind.DATE and not has_times(column)
        return '"numeric"' if column.kind is Kind.NUMBER else '"Date"' if is_day else '"character"'

    runs = [(name, len(list(run))) for name, run in groupby(map(of, columns))]
    parts = [part for name, count in runs for part in ([f"rep({name}, {count})"] if count > 2 else [name] * count)]
    return runs[0][0] if len(runs) == 1 else f"c({wrapped(parts)})"


def _restoring(column: Column, frame: str) -> Script:
    if column.kind is Kind.NUMBER:
        return Script((), ())
    r, python = column_of(column.name, frame)
    if column.kind is Kind.DATE:
        timed = f'{r} <- .Date(as.numeric(as.POSIXct({r}, tz = "UTC")) / 86400)  # The time is a fraction of a day.'
        return Script((timed,) * has_times(column), (f'{python} = pd.to_datetime({python}, format="ISO8601")',))
    cells = column.text if column.kind is Kind.TEXT else pa.array(column.levels, pa.string())
    script = Script((), ())
    if pc.any(pc.match_substring(cells, "\r")).as_py():
        swap = f'"{_FOR_RETURN}", "\\r"'
        script += Script((f"{r} <- gsub({swap}, {r})",), (f"{python} = {python}.str.replace({swap})",))
    if not guarded(cells).equals(cells):
        guard, why = string(r"^'(?='*[-=+@\t\r])"), "  # The file's apostrophe keeps a spreadsheet from running it."
        script += Script(
            (f'{r} <- sub({guard}, "", {r}, perl = TRUE){why}',),
            (f'{python} = {python}.str.replace({guard}, "", regex=True){why}',),
        )
    return script
