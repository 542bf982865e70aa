"""Steps that make another table from the rows in use: long, wide, and turned on its side."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Self

import msgspec
import numpy as np
import pyarrow as pa

from core import words
from core.arrays import Array, Bools, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset, Lineage
from core.data.keys import cell_hashes, groups_of, made_ids, text_hashes
from core.data.stacking import check_size, picked, stacked
from core.data.study import Role, Study
from core.errors import UserError
from core.fingerprint import fingerprint
from core.options.fields import ColumnField, ColumnsField, Renaming, TextField
from core.steps.base import Step, StepContext
from core.steps.scales import on_shared_scales

MOST_NEW_COLUMNS = 20_000


class Reshape(Step, frozen=True, kw_only=True):
    reads_exclusions: ClassVar[bool] = True
    reshapes: ClassVar[bool] = True

    # How a table that it makes is named, after the one that it is made from.
    name_ending: ClassVar[str]

    # For columns renamed since it was made, the names that its rows' ids were drawn from.
    first_names: dict[str, str] | msgspec.UnsetType = msgspec.UNSET

    def reshaped(self, data: Dataset, rows: Ints, context: StepContext) -> tuple[Dataset, Ints, Ints]:
        """The new table, made by `table` from these rows; and in pairs, old rows and the new that they went into."""
        raise NotImplementedError

    def shown_as_excluded(self, data: Dataset) -> Bools:
        """The excluded rows that make new rows among themselves."""
        return np.zeros(len(data), bool)

    def rows_taken(self, data: Dataset) -> Bools:
        """In a table that follows another, excluded rows are kept where they can be, so that they can be restored."""
        is_linked = data.lineage is not None and data.lineage.has_same_rows
        return data.in_use | self.shown_as_excluded(data) if is_linked and data.excluded.any() else data.in_use

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        rows = np.flatnonzero(self.rows_taken(data))
        if not len(rows):
            raise UserError("No row is in use. Restore some rows, or loosen the filter.")
        made, old, new = self.reshaped(data, rows, context)
        unused = words.count(len(data) - len(rows), "row that is", "rows that are")
        size = f"It makes {words.count(len(made), 'row')} and {words.count(len(made.columns), 'column')}"
        size += f", leaving out {unused} excluded or filtered out." if len(rows) < len(data) else "."
        label = data.label_column if data.label_column in made else made.label_column
        lineage = data.lineage
        if lineage:
            old, new = (old, new) if lineage.has_same_rows else (old[:0], new[:0])
            ids = made.row_ids[new]
            lineage = Lineage(lineage.parent, data.row_ids[old], ids, ids[data.excluded[old]])
        said = (size, *(note.text for note in made.notes))
        return replace(made, notes=data.notes, label_column=label, lineage=lineage).noting(self.id, *said)

    def renamed(self, renaming: Renaming) -> Self:
        renamed = super().renamed(renaming)
        if renamed == self:
            return self
        first = {renaming.column(name): self.first_name(name) for name in self.columns_used()}
        return msgspec.structs.replace(renamed, first_names={now: was for now, was in first.items() if now != was})

    def first_name(self, name: str) -> str:
        return (self.first_names or {}).get(name, name)

    def ids(self, identity: Iterable[Array], length: int, keys: Sequence[str] = ()) -> Ints:
        """`identity` says what each row stands for, in terms of the columns called `keys` if there are any."""
        return made_ids(identity, length, fingerprint(self.key, self.id, [*map(self.first_name, keys)]))

    def table(self, columns: Sequence[Column], ids: Ints) -> Dataset:
        for name, count in Counter(column.name for column in columns).items():
            if not name:
                raise UserError("A new column has no name. Give it one.")
            if count > 1:
                raise UserError(f"Two columns would be called {words.quoted(name)}. Rename one of them.")
        return replace(Dataset.of([], ids), columns=tuple(column.changed(origin="") for column in columns))


def roles_among(study: Study, keys: Sequence[str], dropped: Sequence[str] = ()) -> tuple[Role, ...]:
    """Those that still hold with one row for each of the `keys`, and without the `dropped` columns."""
    kept = (role for role in study.roles if role.column and set(role.columns).isdisjoint(dropped))
    return tuple(role for role in kept if not (role.applies and role.role == "unit" and set(keys) == {role.column}))


def in_groups_wholly_excluded(data: Dataset, keys: Sequence[str]) -> Bools:
    groups, first = groups_of([data[name] for name in keys], len(data))
    return ~data.filtered_out & (np.bincount(groups[data.in_use], minlength=len(first)) == 0)[groups]


def _check_alike(columns: Sequence[Column]) -> None:
    by_kind = {c.kind if c.is_measured else Kind.TEXT: c for c in columns if c.blank_count < len(c)}
    if len(by_kind) > 1:
        one, other = list(by_kind.values())[:2]
        raise UserError(
            f"{words.quoted(one.name)} holds {one.kind.noun} and {words.quoted(other.name)} holds {other.kind.noun}, "
            "so they cannot share a column. Leave one out, or give them the same kind."
        )


def _check_width(count: int, what: str) -> None:
    if count > MOST_NEW_COLUMNS:
        raise UserError(
            f"{what} would make {words.whole(count)} columns, and the limit is {words.whole(MOST_NEW_COLUMNS)}. "
            "Filter first."
        )


def in_rows(column: Column, rows: Ints) -> Column:
    """`rows` are in order, so if there are as many as the column has there is nothing to copy."""
    return column if len(rows) == len(column) else column.take(rows)


def _end_to_end(data: Dataset, names: Sequence[str], rows: Ints) -> Column:
    parts = on_shared_scales([in_rows(data[name], rows) for name in names])
    _check_alike(parts)
    units = {part.noun_and_unit[1] for part in parts if part.kind is Kind.NUMBER}
    return stacked(parts).changed(label="", unit=units.pop() if len(units) == 1 else "")


def _interleaved(column: Column, parts: int) -> Column:
    """The first cell of each of its equal parts, then the second of each, and so on."""

    def woven(array: Array) -> Array:
        return array.reshape(parts, -1).T.ravel()

    if column.text is None:
        return column.changed(values=woven(column.values))
    return column.take(woven(np.arange(len(column))))


class ToLong(Reshape, frozen=True, kw_only=True):
    key: ClassVar[str] = "to_long"
    name_ending: ClassVar[str] = "long"
    dialog_title: ClassVar[str] = "Wide to Long"
    dialog_help: ClassVar[str] = "Stacks several columns into one, such as week 1, week 2… into one row for each week."

    columns: Annotated[
        tuple[str, ...], ColumnsField("Columns to stack", "All other columns are repeated on each row.", fewest=2)
    ] = ()
    names_to: Annotated[str, TextField("Column for their names", "Says which column each row came from.")] = "measure"
    values_to: Annotated[str, TextField("Column for their values", "Holds the stacked values.")] = "value"

    def describe(self) -> str:
        return f"Stack {words.quoted_listing(self.columns)} into {words.quoted(self.values_to)}"

    def passing_on(self, renaming: Renaming) -> Renaming:
        stacked = {name: renaming.column(name) for name in self.columns if name in renaming.columns}
        columns = {old: new for old, new in renaming.columns.items() if old not in stacked}
        return Renaming(columns, {**renaming.levels, self.names_to: stacked} if stacked else renaming.levels)

    def study_after(self, study: Study) -> Study:
        return Study(roles_among(study, (), self.columns), study.weight)

    def shown_as_excluded(self, data: Dataset) -> Bools:
        return ~data.filtered_out

    def reshaped(self, data: Dataset, rows: Ints, context: StepContext) -> tuple[Dataset, Ints, Ints]:
        names = self.columns_used()
        stacking = set(names)
        kept = [column for column in data.columns if column.name not in stacking]
        check_size(len(rows) * len(names), len(kept) + 2)

        def spread(cells: Array) -> Array:
            """As `np.repeat` or `np.tile`, which hold the GIL."""
            return np.broadcast_to(cells, (len(rows), len(names))).flatten()

        old_rows, which = spread(rows[:, None]), spread(np.arange(len(names), dtype=np.int32))
        # These two come first, so that the memory that they borrow is not added to the whole table's.
        ids = self.ids([data.row_ids[old_rows], spread(text_hashes([*map(self.first_name, names)]))], len(which))
        stack = _interleaved(_end_to_end(data, names, rows), len(names)).changed(name=self.values_to)
        columns = [column.take(old_rows) for column in context.task.part(0, len(kept) / (len(kept) + 2)).each(kept)]
        made = self.table([*columns, Column(self.names_to, Kind.CATEGORY, which, names), stack], ids)
        return made, old_rows, np.arange(len(made), dtype=np.int32)


class ToWide(Reshape, frozen=True, kw_only=True):
    key: ClassVar[str] = "to_wide"
    name_ending: ClassVar[str] = "wide"
    dialog_title: ClassVar[str] = "Long to Wide"
    dialog_help: ClassVar[str] = "Spreads rows into columns, such as a row for each person and a column for each week."

    keys: Annotated[tuple[str, ...], ColumnsField("One row for each", "What identifies a row, such as a person.")] = ()
    names_from: Annotated[str | None, ColumnField("One column for each", "Its values name the new columns.")] = None
    values_from: Annotated[tuple[str, ...], ColumnsField("Filled with", "The values to spread out.")] = ()

    def describe(self) -> str:
        values, names = words.quoted_listing(self.values_from), words.quoted(self.names_from or "")
        return f"Spread {values} into a column for each {names}"

    def passing_on(self, renaming: Renaming) -> Renaming:
        levels = renaming.levels.get(self.names_from or "", {})
        spread = {
            self._heading(name, old): self._heading(renaming.column(name), new)
            for name in self.values_from
            for old, new in levels.items()
        }
        return Renaming({**renaming.columns, **spread}, renaming.levels)

    def study_after(self, study: Study) -> Study:
        return Study(roles_among(study, self.keys, [*self.values_from, self.names_from or ""]), study.weight)

    def _heading(self, name: str, label: str) -> str:
        return f"{name} {label}" if len(self.values_from) > 1 else label

    def shown_as_excluded(self, data: Dataset) -> Bools:
        """Less any that would add a column, or land in one cell with another."""
        namer = self.names_from or ""
        rows = np.flatnonzero(in_groups_wholly_excluded(data, self.keys) & ~in_groups_wholly_excluded(data, [namer]))
        shown = np.zeros(len(data), bool)
        shown[rows[groups_of([data[name].take(rows) for name in (*self.keys, namer)], len(rows))[1]]] = True
        return shown

    def reshaped(self, data: Dataset, rows: Ints, context: StepContext) -> tuple[Dataset, Ints, Ints]:
        if len(self.columns_used()) < len(self.keys) + 1 + len(self.values_from):
            raise UserError("A column is in more than one box. Keep it in just one.")
        keys, namer = [in_rows(data[name], rows) for name in self.keys], in_rows(data[self.names_from or ""], rows)
        (line, first), (place, named) = groups_of(keys, len(rows)), groups_of([namer], len(rows))
        _check_width(len(named) * len(self.values_from), words.quoted(namer.name))
        check_size(len(first), len(named) * len(self.values_from))
        grid = np.full((len(named), len(first)), -1)
        grid[place, line] = rows
        if len(hidden := np.flatnonzero(grid[place, line] != rows)):
            both = np.sort([rows[hidden[0]], grid[place[hidden[0]], line[hidden[0]]]])
            same = words.quoted_listing([*self.keys, namer.name])
            raise UserError(
                f"{words.capitalised(data.name_rows(both))} have the same {same}, so they would land in one cell. "
                "Add a column that tells them apart, or aggregate first."
            )
        keys = [key.take(first) for key in keys]
        (steady, dropped), leaders = self._other_columns(data, rows, rows[first[line]]), rows[first]
        columns = [*keys, *(column.take(leaders) for column in steady)]
        for name in self.values_from:
            for row, cells in zip(named, grid, strict=True):
                context.task.check()
                label = namer.cell(row) or "blank"
                label = f"{namer.name} {label}" if namer.kind is Kind.NUMBER else label
                columns.append(picked(data[name], cells).changed(name=self._heading(name, label)))
        remark = f"Left out, since a new row would need several values of each: {words.quoted_listing(dropped)}."
        ids = self.ids(map(cell_hashes, keys), len(first), self.keys)
        return self.table(columns, ids).noting(self.id, remark if dropped else ""), rows, line

    def _other_columns(self, data: Dataset, rows: Ints, leaders: Ints) -> tuple[list[Column], list[str]]:
        """Those with one value for each new row, and the names of the rest."""
        used = set(self.columns_used())
        rows, leaders = rows[follows := rows != leaders], leaders[follows]

        def is_steady(column: Column) -> bool:
            if column.kind is Kind.TEXT and column.text is not None:
                return column.text.take(rows).equals(column.text.take(leaders))
            return np.array_equal(column.values[rows], column.values[leaders], equal_nan=True)

        steady = {column.name: column for column in data.columns if column.name not in used and is_steady(column)}
        return list(steady.values()), [name for name in data.names if name not in used and name not in steady]


class Transpose(Reshape, frozen=True, kw_only=True):
    key: ClassVar[str] = "transpose"
    name_ending: ClassVar[str] = "transposed"
    dialog_title: ClassVar[str] = "Transpose"
    dialog_help: ClassVar[str] = "Turns the table on its side: each row becomes a column, and each column a row."

    names_from: Annotated[
        str | None, ColumnField("Name the new columns from", "Left empty, they are row 1, row 2…", fewest=0)
    ] = None
    columns: Annotated[
        tuple[str, ...], ColumnsField("Columns to turn", "Left empty, all the others are turned.", fewest=0)
    ] = ()
    names_to: Annotated[str, TextField("Column for their names", "Says which column each row was.")] = "column"

    def describe(self) -> str:
        return "Turn rows into columns" + (f", named from {words.quoted(self.names_from)}" if self.names_from else "")

    def study_after(self, study: Study) -> Study:
        return Study()

    def reshaped(self, data: Dataset, rows: Ints, context: StepContext) -> tuple[Dataset, Ints, Ints]:
        _check_width(len(rows), "The rows")
        names = [name for name in dict.fromkeys(self.columns or data.names) if name != self.names_from]
        if not names:
            raise UserError("There is no other column to turn. Name the new columns from nothing instead.")
        cells, starts = _end_to_end(data, names, rows), np.arange(len(names)) * len(rows)
        columns = [Column.of_text(self.names_to, pa.array(names, pa.string()))]
        for i, row in enumerate(rows):
            context.task.check()
            name = data[self.names_from].cell(row) if self.names_from else ""
            columns.append(cells.take(starts + i).changed(name=name or f"row {row + 1}"))
        made = self.table(columns, self.ids([text_hashes([*map(self.first_name, names)])], len(names)))
        made = made.noting(self.id, "The weights are off, as their rows are now columns." * bool(data.study.weight))
        return replace(made, label_column=self.names_to), rows[:0], rows[:0]
