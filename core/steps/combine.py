"""Steps that bring in another file: its rows, or its columns."""

from dataclasses import replace
from typing import Annotated, ClassVar

import msgspec
import numpy as np

from core import words
from core.arrays import Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.keys import made_ids, unordered_groups
from core.data.kinds import converted
from core.data.readers import ReadChoices
from core.data.stacking import blanks_like, check_size, picked, stacked
from core.errors import Incomplete, UserError
from core.fingerprint import fingerprint
from core.options.fields import ChoiceField, TextField
from core.steps.base import Step, StepContext
from core.steps.edit_rows import taken
from core.steps.fields import KeysField
from core.steps.scales import on_shared_scales


class FileStep(Step, frozen=True, kw_only=True):
    """A recipe gives `file` as a path. A project holds a copy of the table, and `file` is then only its name."""

    file: str = ""
    read: ReadChoices = msgspec.field(default_factory=ReadChoices)
    table: str = ""

    def tables_used(self) -> tuple[str, ...]:
        return (self.table,) if self.table else ()

    def suited_to(self, data: Dataset, other: Dataset) -> "FileStep":
        """With a first guess at whatever depends on the file."""
        return self

    def other(self, context: StepContext) -> Dataset:
        if self.table not in context.tables:
            raise Incomplete("Choose the file.")
        return context.tables[self.table]


class Append(FileStep, frozen=True, kw_only=True):
    key: ClassVar[str] = "append"
    dialog_title: ClassVar[str] = "Append Rows from a File"
    dialog_help: ClassVar[str] = "Puts the file's rows under these, matching columns by name. The project keeps a copy."

    mark: Annotated[
        str, TextField("Column that says where each row is from", "Left empty, no such column is added.")
    ] = ""

    def describe(self) -> str:
        return f"Append the rows of {words.quoted(self.file)}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        other, weighed = self._weighed(data, self.other(context))
        names = tuple(dict.fromkeys(data.names + other.names))
        if data.columns and not any(name in data for name in self.other(context).names):
            raise UserError(
                f"The file shares no column with this table. Its columns are {words.quoted_listing(other.names)}. "
                "Rename columns to match, or join the file instead."
            )
        check_size(len(data) + len(other), len(names))
        columns = [self._both(name, data, other) for name in context.task.each(names)]
        ids = made_ids([other.row_ids], len(other), fingerprint(self.key, self.id, self.table))
        joined = replace(
            data,
            columns=tuple(columns),
            row_ids=np.concatenate([data.row_ids, ids]),
            excluded=np.concatenate([data.excluded, other.excluded]),
            filtered_out=np.concatenate([data.filtered_out, other.filtered_out]),
        )
        unordered = [own.name for own in data.columns if own.ordered and not joined[own.name].ordered]
        # Computed columns fill themselves in.
        lacking = [column.name for column in data.columns if column.name not in other and not column.origin]
        extra = [name for name in other.names if name not in data]
        return self._marked(joined, len(data)).noting(
            self.id,
            f"It adds {words.count(len(other), 'row')}.",
            weighed,
            f"Not in the file, so blank in those rows: {words.quoted_listing(lacking)}." if lacking else "",
            f"Only in the file, so blank in the other rows: {words.quoted_listing(extra)}." if extra else "",
            f"No longer ordered, as the file has other levels: {words.quoted_listing(unordered)}." if unordered else "",
        )

    def _weighed(self, data: Dataset, other: Dataset) -> tuple[Dataset, str]:
        """The file with a weight for each row, without which analyses would pass over them; and what to say of it."""
        own, theirs = data.study.weight, other.study.weight
        if theirs and (not own or own.column != theirs.column):
            raise UserError(
                f"The file has {theirs.in_words()}, and this table has not. "
                "Give it a column of that name, and choose that under Data ▸ Weight the Rows."
            )
        # A computed column fills itself in.
        lacking = [name for name in own.columns if name in data and name not in other] if own else []
        if not own or not lacking or all(data[name].origin for name in lacking):
            return other, ""
        if own.kind == "sampling":
            raise UserError(f"The file lacks {words.quoted_listing(lacking)}, which the weights need. Add that to it.")
        ones = Column(own.column, Kind.NUMBER, np.ones(len(other)))
        return other.with_column(ones), f"The file has no {words.quoted(own.column)}, so each of its rows is one case."

    def _both(self, name: str, data: Dataset, other: Dataset) -> Column:
        upper = data[name] if name in data else blanks_like(other[name], len(data))
        lower = other[name] if name in other else blanks_like(upper, len(other))
        upper, lower = on_shared_scales([upper, lower])
        try:
            return stacked([upper, lower]).changed(origin=upper.origin)
        except UserError as error:
            raise UserError(f"{words.quoted(self.file)} does not fit this table. {error}") from None

    def _marked(self, data: Dataset, own_rows: int) -> Dataset:
        if not self.mark:
            return data
        data.check_unused(self.mark)
        codes = (np.arange(len(data)) >= own_rows).astype(np.int32)
        levels = ("original", words.unused_name(self.file, ["original"]))
        return data.with_column(Column(self.mark, Kind.CATEGORY, codes, levels))


class Join(FileStep, frozen=True, kw_only=True):
    key: ClassVar[str] = "join"
    dialog_title: ClassVar[str] = "Join Columns from a File"
    dialog_help: ClassVar[str] = "Looks each row up in the file, and adds its columns. The project keeps a copy."

    on: Annotated[
        tuple[tuple[str, str], ...],
        KeysField("Match rows on", "Columns that identify a row in the file. A blank matches nothing."),
    ] = ()
    unmatched: Annotated[
        str,
        ChoiceField(
            "Rows with no match",
            "Either way, the step says which they are.",
            {"keep": "Keep them, with blanks", "drop": "Leave them out"},
        ),
    ] = "keep"

    def describe(self) -> str:
        return f"Join {words.quoted(self.file)} on {words.quoted_listing(self.columns_used())}"

    def suited_to(self, data: Dataset, other: Dataset) -> "Join":
        kept = tuple(pair for pair in self.on if pair[1] in other)
        shared = [(name, name) for name in other.names if name in data][:1]
        return self.changed(on=kept or tuple(shared))

    def choices(self, data: Dataset, context: StepContext) -> tuple[str, ...]:
        return self.other(context).names

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        other = self.other(context)
        if not self.on:
            raise Incomplete("Choose a column to match rows on.")
        matches = self.matches(data, other)
        if len(data) and (matches < 0).all():
            raise UserError(
                f"No row matches. The table has keys such as {self._keys_in(data, 0, np.arange(len(data)))}, and the "
                f"file such as {self._keys_in(other, 1, np.arange(len(other)))}. Match on other columns."
            )
        names, renamed = set(data.names), []
        added: list[Column] = []
        check_size(len(data), len(data.columns) + len(other.columns))
        for column in self.brought(other):
            context.task.progress(len(added) / len(other.columns))
            names.add(name := words.unused_name(column.name, names))
            added.append(picked(column, matches).changed(name=name).coded_for(matches, data.row_ids))
            renamed += [name] * (name != column.name)
        joined = replace(data, columns=(*data.columns, *added)).noting(
            self.id,
            *self.report(data, other, matches),
            f"Numbered, since the table has those names: {words.quoted_listing(renamed)}." if renamed else "",
            f"The file's own {other.study.weight.in_words()} are not used." if other.study.weight else "",
        )
        return taken(joined, np.flatnonzero(matches >= 0), context.task) if self.unmatched == "drop" else joined

    def brought(self, other: Dataset) -> list[Column]:
        keys = {theirs for _, theirs in self.on}
        return [column for column in other.columns if column.name not in keys]

    def matches(self, data: Dataset, other: Dataset) -> Ints:
        """For each row, the file's row with its key, or −1."""
        keys = [_both_keys(data[own], other[theirs]) for own, theirs in self.on]
        groups, count = unordered_groups(keys, len(data) + len(other))
        groups[np.any([key.blank for key in keys], axis=0)] = count
        return self._rows_by_group(other, groups[len(data) :], count)[groups[: len(data)]]

    def _rows_by_group(self, other: Dataset, groups: Ints, blank_group: int) -> Ints:
        rows = np.full(blank_group + 1, -1)
        rows[groups] = np.arange(len(other))
        rows[blank_group] = -1
        if len(hidden := np.flatnonzero((rows[groups] != np.arange(len(other))) & (groups != blank_group))):
            both = np.array([hidden[0], rows[groups[hidden[0]]]])
            raise UserError(
                f"In the file, {other.name_rows(both)} both have the key {self._keys_in(other, 1, both[:1])}, so a "
                "row could match either. Match on more columns, or open that file and join this one to it."
            )
        return rows

    def _keys_in(self, table: Dataset, side: int, rows: Ints) -> str:
        keys = (", ".join(table[pair[side]].cell(row) or "blank" for pair in self.on) for row in rows[:100])
        return ", ".join([*map(words.quoted, dict.fromkeys(keys))][:4]) or "none"

    def report(self, data: Dataset, other: Dataset, matches: Ints) -> list[str]:
        alone = np.flatnonzero(matches < 0)
        unused = np.flatnonzero(np.bincount(matches + 1, minlength=len(other) + 1)[1:] == 0)
        report = [f"A match was found for {words.whole(len(data) - len(alone))} of {words.count(len(data), 'row')}."]
        if len(alone):
            report.append(f"No match: {data.name_rows(alone)}, with keys such as {self._keys_in(data, 0, alone)}.")
        if len(unused):
            keys = self._keys_in(other, 1, unused)
            report.append(f"Not used from the file: {other.name_rows(unused)}, with keys such as {keys}.")
        return report


def _both_keys(own: Column, theirs: Column) -> Column:
    """Keys that cannot be given one kind are compared as they are written."""
    try:
        return stacked([own, theirs])
    except UserError:
        return stacked([converted(own, Kind.TEXT), converted(theirs, Kind.TEXT)])
