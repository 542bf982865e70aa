"""Tick-all-that-apply answers, as a yes/no column for each option."""

import re
from collections.abc import Iterator
from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.arrays import Ints
from core.data.cells.categories import encoded, in_natural_order
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import ChoiceField, ColumnField, ColumnsField, Renaming, TextField
from core.steps.live import Computed
from core.steps.several import Several

MOST_OPTIONS = 200
# What the form calls each, and a pattern that R and Python read alike. A comma in brackets is part of an option.
SEPARATORS = {
    "semicolon": ("Semicolons", ";"),
    "bar": ("Bars ( | )", r"\|"),
    "line": ("New lines", r"\n"),
    "comma": ("Commas", r",(?![^()]*\))"),
    "space": ("Spaces", " "),
    "none": ("Nothing: a cell has one option", "(?!)"),
}
_YES_OR_NO = {"0", "1", "yes", "no", "true", "false", "checked", "unchecked", "selected", "not selected"}
_Columns = Annotated[
    tuple[str, ...],
    ColumnsField("Answers", "The column or columns of one question.", (Kind.CATEGORY, Kind.TEXT, Kind.NUMBER)),
]


def _distinct(column: Column) -> tuple[list[str], Ints]:
    if column.kind is Kind.CATEGORY:
        return list(column.levels), column.values
    cells, codes = encoded(column.as_text())
    return cells.to_pylist(), codes


def _options_in(cell: str, separator: str) -> set[str]:
    return {part.strip(" \t\r\n") for part in re.split(SEPARATORS[separator][1], cell)} - {""}


class Ticked(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = ""

    columns: _Columns = ()
    separator: str = "none"
    unanswered: str = "blank"
    option: str = ""
    # The column that stands for the option, if any mark in it is a tick.
    own_column: Annotated[str | None, ColumnField("", "", fewest=0)] = None

    def what(self) -> str:
        return f"whether {words.quoted(self.option)} is ticked"

    def survives(self, renaming: Renaming) -> bool:
        """It would otherwise look for its option under a name that is gone."""
        changes = (pair for name in self.columns for pair in renaming.levels.get(name, {}).items())
        return not any(
            self.option in _options_in(old, self.separator) - _options_in(new, self.separator) for old, new in changes
        )

    def compute(self, data: Dataset) -> tuple[Column, str]:
        ticked = ~data[self.own_column].blank if self.own_column else np.zeros(len(data), bool)
        for name in () if self.own_column else self.columns:
            cells, codes = _distinct(data[name])
            has = [self.option in cell and self.option in _options_in(cell, self.separator) for cell in cells]
            ticked |= np.array([*has, False])[codes]
        answers = ticked.astype(np.int32)
        if self.unanswered == "blank":
            answers[np.all([data[name].blank for name in self.columns], axis=0)] = -1
        return Column("", Kind.CATEGORY, answers, ("no", "yes"), label=self.option), ""


class Split(Several, frozen=True, kw_only=True):
    key: ClassVar[str] = "split"
    dialog_title: ClassVar[str] = "Split Tick-All-That-Apply Answers"
    dialog_help: ClassVar[str] = (
        "Adds a yes/no column for each option. The answers may be listed in one cell, or spread over several columns."
    )

    columns: _Columns = ()
    separator: Annotated[
        str,
        ChoiceField(
            "Options are separated by",
            "Left to itself, it takes the first of semicolons, bars, new lines and commas that it finds.",
            {"auto": "Whatever the cells show", **{key: text for key, (text, _) in SEPARATORS.items()}},
        ),
    ] = "auto"
    unanswered: Annotated[
        str,
        ChoiceField(
            "A row with nothing ticked",
            "Whether it counts among those who answered.",
            {"blank": "Did not answer: leave it blank", "no": "Ticked none: say no to each"},
        ),
    ] = "blank"
    prefix: Annotated[str, TextField("New names start with", "Left empty, with the first column's name.")] = ""

    def describe(self) -> str:
        return f"Split {words.quoted_listing(self.columns)} into a yes/no column for each option"

    def renamed(self, renaming: Renaming) -> "Split":
        renamed = super().renamed(renaming)
        return self if renamed == self else renamed.changed(prefix=self.prefix or self.columns[0])

    def planned(self, data: Dataset) -> Iterator[Computed]:
        names = self.columns_used()
        each = [_distinct(data[name])[0] for name in names]
        cells, separator = {cell for own in each for cell in own}, self.separator
        one_apiece = len(names) > 1 and all(len(own) <= 1 for own in each)
        if separator == "auto":
            found = (key for key in list(SEPARATORS)[:4] if any(re.search(SEPARATORS[key][1], c) for c in cells))
            separator = "none" if one_apiece else next(found, "none")
        options = in_natural_order([*{option for cell in cells for option in _options_in(cell, separator)}])
        ticked = Ticked(columns=names, separator=separator, unanswered=self.unanswered)
        if one_apiece and len(options) == 1:
            for name in names:
                yield ticked.changed(option=name, own_column=name, name=f"{self.prefix or 'ticked'}: {name}")
            return
        self._check_options(options)
        for option in options:
            yield ticked.changed(option=option, name=f"{self.prefix or names[0]}: {option}")

    def _check_options(self, options: list[str]) -> None:
        names = words.quoted_listing(self.columns)
        if not options:
            raise UserError(f"Nothing is ticked in {names}. Choose other columns.")
        if {option.casefold() for option in options} <= _YES_OR_NO:
            raise UserError(f"There is nothing to split in {names}: count yes/no columns as they are, in Frequencies.")
        if len(options) > MOST_OPTIONS:
            raise UserError(
                f"There are {words.whole(len(options))} different options in {names}, and the limit is {MOST_OPTIONS}. "
                "Check what separates them, or recode the answers that were written in."
            )
