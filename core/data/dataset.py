"""An immutable table whose rows have stable ids."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Bools, Floats, Ints, among
from core.data.column import Column
from core.data.study import Study
from core.errors import UserError
from core.fingerprint import fingerprint, new_id

FIRST_TABLE = ""


@dataclass(frozen=True)
class StepNote:
    """What a preparation step has to say. If it `failed`, the data is as it was before that step."""

    step_id: str
    text: str
    failed: bool = False
    # Why it failed, without the naming of the step that `text` starts with.
    cause: str = ""
    # What a report's methods say of it.
    in_methods: str = ""


@dataclass(frozen=True, eq=False)
class Lineage:
    """Which rows of another table each row was made from, as pairs of ids."""

    parent: "Dataset"
    sources: Ints
    made: Ints
    # The rows that were made from excluded ones alone, and so are excluded too.
    excluded: Ints

    @classmethod
    def of_same_rows(cls, parent: "Dataset") -> "Lineage":
        return cls(parent, parent.row_ids, parent.row_ids, parent.row_ids[parent.excluded])

    @property
    def has_same_rows(self) -> bool:
        return self.made is self.sources

    def made_from(self, ids: Ints) -> Ints:
        return self.made[among(self.sources, ids)]

    def sources_of(self, ids: Ints) -> Ints:
        return self.sources[among(self.made, ids)]

    def made_only_from(self, ids: Ints) -> Ints:
        return _paired_only(self.made, among(self.sources, ids))

    def sources_only_of(self, ids: Ints) -> Ints:
        return _paired_only(self.sources, among(self.made, ids))


def _paired_only(ids: Ints, wanted: Bools) -> Ints:
    """The ids whose every pair is wanted."""
    found = np.unique(ids[wanted])
    return found[~among(found, ids[~wanted & among(ids, found)])] if len(found) else found


@dataclass(frozen=True, eq=False)
class Dataset:
    """
    A *row* is a position in this table, shown to users counted from 1. A row *id* names the same record in every
    version of the table, so exclusions, edits and saved columns hold ids.
    """

    columns: tuple[Column, ...]
    row_ids: Ints
    version: str
    excluded: Bools
    filtered_out: Bools
    label_column: str | None = None
    notes: tuple[StepNote, ...] = field(default=())
    # The id of the project's table that this is the prepared data of, and how that follows from another.
    table: str = FIRST_TABLE
    lineage: Lineage | None = None
    study: Study = field(default_factory=Study)

    @classmethod
    def of(cls, columns: Iterable[Column], row_ids: Ints | None = None, version: str = "") -> "Dataset":
        """A new table. Unless given, its rows' ids count from 1."""
        columns = tuple(columns)
        if row_ids is None:
            row_ids = np.arange(1, 1 + (len(columns[0]) if columns else 0))
        nothing = np.zeros(len(row_ids), bool)
        return cls(columns, row_ids, "", nothing, nothing).stamped(version or new_id())

    def stamped(self, version: str) -> "Dataset":
        """This table under a new version, from which columns that have none get theirs."""
        columns = (c if c.version else replace(c, version=f"{version}.{i}") for i, c in enumerate(self.columns))
        return replace(self, columns=tuple(columns), version=version)

    def __len__(self) -> int:
        return len(self.row_ids)

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Column:
        if name not in self._by_name:
            raise UserError(f"There is no column called {words.quoted(name)}. {self._suggestion(name)}")
        return self._by_name[name]

    def _suggestion(self, name: str) -> str:
        alike = [known for known in self.names if known.casefold() == name.strip().casefold()]
        if alike:
            return f"Did you mean {words.quoted(alike[0])}?"
        return f"The columns are {words.quoted_listing(self.names)}." if self.columns else "Open some data first."

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self._by_name)

    @cached_property
    def versions(self) -> dict[str | None, str]:
        return {column.name: column.version for column in self.columns}

    @cached_property
    def in_use(self) -> Bools:
        return ~(self.excluded | self.filtered_out)

    @cached_property
    def rows_version(self) -> str:
        return fingerprint(self.row_ids, self.excluded, self.filtered_out)

    @property
    def frequencies(self) -> Floats | None:
        """How many cases each row stands for. An analysis may count on whole numbers from 1 up in the rows in use."""
        weight = self.study.weight
        return self[weight.column].values if weight and weight.kind == "frequency" else None

    @property
    def sampling_weights(self) -> Floats | None:
        """An analysis may count on positive numbers, and on a stratum and a cluster, in the rows in use."""
        weight = self.study.weight
        return self[weight.column].values if weight and weight.kind == "sampling" else None

    def cases_in(self, rows: Ints | Bools) -> int:
        """How many cases those rows stand for."""
        if self.frequencies is not None:
            return int(np.nansum(self.frequencies[rows]))
        return int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)

    @cached_property
    def study_version(self) -> str:
        return fingerprint(self.study, [self.versions.get(name) for name in self.study.columns])

    @property
    def failure(self) -> StepNote | None:
        return next((note for note in self.notes if note.failed), None)

    def with_column(self, column: Column) -> "Dataset":
        """Replaces the column of that name, or adds it at the end."""
        if column.name not in self:
            return replace(self, columns=(*self.columns, column))
        return replace(self, columns=tuple(column if old.name == column.name else old for old in self.columns))

    def without(self, names: Container[str]) -> "Dataset":
        return replace(self, columns=tuple(column for column in self.columns if column.name not in names))

    def noting(self, step_id: str, *texts: str) -> "Dataset":
        """With these as all that the step has to say. Empty ones are dropped."""
        others = [note for note in self.notes if note.step_id != step_id]
        return replace(self, notes=(*others, *(StepNote(step_id, text) for text in texts if text)))

    def check_unused(self, name: str) -> None:
        if not name.strip():
            raise UserError("The new column has no name. Give it one.")
        if name in self:
            raise UserError(f"There is already a column called {words.quoted(name)}. Choose another name.")

    def excluding(self, ids: Ints) -> "Dataset":
        """And those that the table it is made from excludes."""
        ids = np.concatenate([ids, self.lineage.excluded]) if self.lineage else ids
        return replace(self, excluded=among(self.row_ids, ids))

    def keeping(self, passing: Bools) -> "Dataset":
        """With one more filter."""
        return replace(self, filtered_out=self.filtered_out | ~passing)

    def unfiltered(self) -> "Dataset":
        return replace(self, filtered_out=np.zeros(len(self), bool))

    def using_only(self, wanted: Bools) -> "Dataset":
        """With just these rows in use, whether or not they were."""
        return replace(self, excluded=np.zeros(len(self), bool), filtered_out=~wanted)

    def rows_of(self, ids: Ints | Sequence[int]) -> Ints:
        """The row of each id, or -1 for an id that is not in this table."""
        wanted = np.asarray(ids, np.int64)
        if not len(self):
            return np.full(len(wanted), -1)
        rows = self._id_order[np.searchsorted(self.row_ids, wanted, sorter=self._id_order).clip(max=len(self) - 1)]
        return np.where(self.row_ids[rows] == wanted, rows, -1)

    @cached_property
    def _id_order(self) -> Ints:
        return np.argsort(self.row_ids, kind="stable")

    def size_in_words(self) -> str:
        left_out = {"excluded": np.count_nonzero(self.excluded), "filtered out": np.count_nonzero(self.filtered_out)}
        size = [words.count(len(self), "row"), words.count(len(self.columns), "column")]
        size += [f"{words.whole(count)} {how}" for how, count in left_out.items() if count]
        return " · ".join([*size, f"Weights on: {self.study.weight.in_words()}"] if self.study.weight else size)

    def row_name(self, row: int) -> str:
        """ "4", or "4 (Ohio)" when a column labels the rows."""
        label = self[self.label_column].cell(row) if self.label_column in self and self.label_column else ""
        return f"{row + 1} ({label})" if label else str(row + 1)

    def name_rows(self, rows: Ints) -> str:
        """ "row 4", or "rows 4, 9 and 12"."""
        names = words.listing([self.row_name(row) for row in rows[:6]], total=len(rows))
        return f"row {names}" if len(rows) == 1 else f"rows {names}"
