"""A script as it is being written, in both languages at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from core import words
from core.arrays import Ints
from core.data.column import Column, Kind
from core.scripting import data_file
from core.scripting.code import comment, string, wrapped
from core.scripting.script import Script
from core.scripting.values import Code, cell, column_of, vector

# Stands for the start of the data files' names, which is settled last. No text of the user's can hold it.
STEM = "\0"
# Longer lists go in a file.
MOST_LISTED, _MOST_CHARACTERS = 200, 700


class Page:
    def __init__(self) -> None:
        self.r: list[str] = []
        self.python: list[str] = []
        # By what follows the stem in the file's name.
        self.files: dict[str, Sequence[Column]] = {}
        self._defined: set[str] = set()

    def add(self, r: str, python: str) -> None:
        self.r += filter(None, [r])
        self.python += filter(None, [python])

    def extend(self, script: Script) -> None:
        if script.table:
            self.read(script.table, "other rows", "data")
        for name, values in script.lists.items():
            start = len(self.python)
            listing = self.vector(Column(name, Kind.NUMBER, np.asarray(values, float)), name)
            whole = ", int" * (values.dtype.kind in "iu")
            self.add(f"{name} <- {listing.r}", f"{name} = np.array({listing.python}{whole})")
            if not any(name in line for line in script.python if not line.startswith("#")):
                del self.python[start:]  # Only R's lines use it.
        self.r += script.r
        self.python += script.python

    def define(self, r: str, python: str) -> None:
        """Adds a function, unless the script has it already."""
        if r + python not in self._defined:
            self._defined.add(r + python)
            self.add(r, python)

    def say(self, text: str) -> None:
        self.add(comment(text), comment(text))

    def begin(self, text: str) -> None:
        self.r.append("")
        self.python.append("")
        self.say(text)

    def heading(self, title: str) -> None:
        """R's editors fold a script at such comments."""
        self.begin(f"{title} ----")

    def announce(self, title: str) -> None:
        """So that the output says what it is about."""
        text = string(f"\n==== {title} ====")
        self.add(f"writeLines({text})", f"print({text})")

    def assign(self, name: str, value: Code, frame: str = "data") -> None:
        target = column_of(name, frame)
        self.add(f"{target.r} <- {value.r}", f"{target.python} = {value.python}")

    def keep_rows(self, test: Code) -> None:
        self.add(f"data <- data[{test.r}, , drop = FALSE]", f"data = data[{test.python}].reset_index(drop=True)")

    def read(self, columns: Sequence[Column], label: str, frame: str) -> None:
        """Puts the columns in a file, and reads it into `frame`."""
        label = words.unused_name(label, self.files)
        if times := [column.name for column in columns if column.clock and column.kind is Kind.NUMBER]:
            self.say(f"Times are in seconds: {words.quoted_listing(times)}.")
        self.files[label] = columns = [replace(column, clock=None) if column.clock else column for column in columns]
        self.extend(data_file.reading(columns, f'"{STEM}{file_ending(label)}"', frame))
        for column in columns:
            if column.kind is Kind.CATEGORY:
                self.assign(column.name, self.typed(column_of(column.name, frame), column), frame)

    def vector(self, column: Column, label: str) -> Code:
        """The column's cells, with levels as text."""
        if len(column) <= MOST_LISTED:
            listing = vector([cell(column, row) for row in range(len(column))])
            if len(listing.r) <= _MOST_CHARACTERS:
                return listing
        plain = column.changed(name="value") if column.is_measured else Column.of_text("value", column.as_text())
        frame = f"file{len(self.files) + 1}"
        self.read([plain], label, frame)
        return column_of("value", frame).within("{}", "{}.to_numpy()")

    def rows(self, rows: Ints) -> Code:
        """Their places, which R counts from 1 and Python from 0."""
        if len(rows) > MOST_LISTED:
            return self.vector(Column("", Kind.NUMBER, rows + 1.0), "rows").within("{}", "{}.astype(int) - 1")
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        r = [f"{run[0] + 1}:{run[-1] + 1}" if len(run) > 2 else wrapped(map(str, run + 1)) for run in runs]
        python = [f"*range({run[0]}, {run[-1] + 1})" if len(run) > 2 else wrapped(map(str, run)) for run in runs]
        return Code(r[0] if len(rows) == 1 else f"c({wrapped(r)})", f"[{wrapped(python)}]")

    def levels(self, column: Column) -> Code:
        return self.vector(Column.of_text("", pa.array(column.levels, pa.string())), "levels")

    def scores(self, column: Column, cells: Code | None = None) -> Code:
        """The column, or other `cells` with its levels, as numbers if it is an ordered scale."""
        x = cells or column_of(column.name)
        if column.scored is column:
            return x
        labels, scores = self.levels(column), self.vector(Column("", Kind.NUMBER, column.scores), "scores")
        return Code(
            f"{scores.r}[match({x.r}, {labels.r})]",
            f"{x.python}.astype(object).map(dict(zip({labels.python}, {scores.python}))).astype(float)",
        )

    def typed(self, value: Code, like: Column) -> Code:
        """Text as categories, if that is what `like` holds."""
        if like.kind is not Kind.CATEGORY:
            return value
        levels = self.levels(like)
        return Code(f"factor({value.r}, levels = {levels.r})", f"pd.Categorical({value.python}, {levels.python})")


def file_ending(label: str) -> str:
    return f"-{'-'.join(label.split())}.csv"
