"""Everything that Undo steps through and a project file holds, as immutable values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from core import words
from core.analysis import Analysis
from core.arrays import Ints
from core.data.dataset import FIRST_TABLE, Dataset
from core.fingerprint import fingerprint, new_id
from core.options.base import Options
from core.options.fields import Renaming
from core.options.models import settings_of, term_set
from core.project.figure_plan import FigurePlan
from core.project.renaming import followed
from core.project.report_plan import ReportPlan
from core.project.table import Table
from core.results.look import PlotLook
from core.results.table import Table as ResultTable
from core.results.table_look import TableLook
from core.steps.base import Step
from core.steps.scope import Scope


@dataclass(frozen=True)
class Entry:
    """One analysis in a project."""

    analysis: Analysis[Any]
    options: Options
    id: str = field(default_factory=new_id)
    name: str = ""
    # By plot key.
    looks: Mapping[str, PlotLook] = field(default_factory=dict)
    scope: Scope = field(default_factory=Scope)
    # Why the guide suggested it.
    reason: str = ""
    table: str = FIRST_TABLE
    # Done to its table for this analysis alone. Each adds a column, or reads one in another way.
    steps: tuple[Step, ...] = ()
    # The user's own words on the result, and the heading that it stands under.
    notes: str = ""
    section: str = ""
    table_looks: Mapping[str, TableLook] = field(default_factory=dict)

    @property
    def is_blank(self) -> bool:
        """Whether it was never filled in."""
        return self.analysis.needs_data and not (self.name or self.notes) and self.options == self.analysis.options()

    def shown(self, table: ResultTable) -> ResultTable:
        return self.table_looks.get(table.key, TableLook()).on(table)

    @property
    def title(self) -> str:
        groups = f", for each {words.listing(self.scope.for_each)}" if self.scope.for_each else ""
        return self.name or self.analysis.title(self.options) + groups + (" (filtered)" if self.scope.filter else "")

    @property
    def why(self) -> str:
        return self.reason and f"Why this method: {self.reason}"

    @cached_property
    def bare(self) -> "Entry":
        """As the record of models tried holds it."""
        return replace(self, name="", looks={}, reason="", notes="", section="", table_looks={})

    @cached_property
    def model_digest(self) -> str:
        """Of a model: the same for any two that differ only in what they tell of it."""
        settings, terms = settings_of(self.options), sorted(term_set(self.options))
        return fingerprint(self.analysis.key, settings, terms, self.scope, self.table, self.steps)

    def columns_used(self) -> tuple[str, ...]:
        stepped = (name for step in self.steps for name in step.columns_used())
        return (*self.options.columns_used(), *self.scope.columns_used(), *stepped)

    def renamed(self, renaming: Renaming) -> "Entry":
        steps, renaming = followed(self.steps, renaming)
        looks = {key: look.renamed(renaming) for key, look in self.looks.items()}
        options = self.options.renamed(renaming)
        reason = self.reason * (options.columns_used() == self.options.columns_used())
        scope = self.scope.renamed(renaming)
        return replace(self, options=options, looks=looks, scope=scope, reason=reason, steps=tuple(steps))

    def changed(self, **changes: Any) -> "Entry":
        """Its reason and its own steps speak of columns, and go when those do."""
        new = replace(self, **changes)
        same_columns = set(new.options.columns_used()) == set(self.options.columns_used())
        spare = self._steps_needed() - new._steps_needed()
        steps = tuple(step for step in new.steps if step.digest not in spare)
        return replace(new, reason=new.reason * same_columns, steps=steps)

    def _steps_needed(self) -> set[str]:
        names, needed = {*self.options.columns_used(), *self.scope.columns_used()} if self.steps else set(), set()
        for step in reversed(self.steps):
            if not names.isdisjoint([step.column_made()] if step.column_made() else step.columns_used()):
                needed.add(step.digest)
                names.update(step.columns_used())
        return needed


@dataclass(frozen=True, eq=False)
class Tried:
    """A model that the user settled on. Its entry's id is that of the analysis it was in."""

    entry: Entry
    # The ids of the rows that were excluded in its table at the time.
    excluded: Ints

    @cached_property
    def exclusions_digest(self) -> str:
        return fingerprint(self.excluded)

    @property
    def identity(self) -> tuple[str, str]:
        return self.entry.model_digest, self.exclusions_digest


@dataclass(frozen=True, eq=False)
class Project:
    # Each comes after the one that it is made from.
    tables: tuple[Table, ...] = (Table(),)
    entries: tuple[Entry, ...] = ()
    # The data that steps refer to, such as joined files and saved columns, by version.
    snapshots: Mapping[str, Dataset] = field(default_factory=dict)
    seed: int = 1
    tried: tuple[Tried, ...] = ()
    report: ReportPlan = field(default_factory=ReportPlan)
    figures: tuple[FigurePlan, ...] = ()
    # The look of every plot that has none of its own.
    style: PlotLook = field(default_factory=PlotLook)

    def look_of(self, entry: Entry, key: str) -> PlotLook:
        return entry.looks.get(key, self.style)

    def figure(self, figure_id: str | None) -> FigurePlan | None:
        return next((each for each in self.figures if each.id == figure_id), None)

    @property
    def first(self) -> Table:
        return self.tables[0]

    @property
    def files(self) -> list[Path]:
        """Those that its tables were read from."""
        return [Path(table.source.path) for table in self.tables if table.source.path]

    def entry(self, entry_id: str | None) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == entry_id), None)

    def entries_of(self, table_id: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.table == table_id]

    def has_table(self, table_id: object) -> bool:
        return any(table.id == table_id for table in self.tables)

    def table(self, table_id: str) -> Table:
        return {table.id: table for table in self.tables}[table_id]

    def with_table(self, table_id: str, **changes: Any) -> "Project":
        return replace(self, tables=tuple(replace(t, **changes) if t.id == table_id else t for t in self.tables))

    def ancestry(self, table_id: str) -> list[Table]:
        """The table, the one that it is made from, and so on."""
        table = self.table(table_id)
        return [table, *([] if table.parent is None else self.ancestry(table.parent))]

    def family(self, table_id: str) -> list[Table]:
        """The table, and all that follow from it."""
        return [table for table in self.tables if any(each.id == table_id for each in self.ancestry(table.id))]
