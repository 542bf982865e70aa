"""Everything that Undo steps through and a project file holds, as immutable values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from core import words
from core.analysis import Analysis
from core.arrays import Ints
from core.data.dataset import Dataset
from core.data.readers import ReadChoices
from core.data.step import Step
from core.fingerprint import fingerprint, new_id
from core.options.base import Options
from core.options.fields import Renaming
from core.options.models import settings_of, term_set
from core.project.report_plan import ReportPlan
from core.project.scope import Scope
from core.results.look import PlotLook


@dataclass(frozen=True)
class Source:
    """The data as read, which nothing changes."""

    data: Dataset
    path: str = ""
    choices: ReadChoices = field(default_factory=ReadChoices)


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
        return replace(self, name="", looks={}, reason="")

    @cached_property
    def model_digest(self) -> str:
        """Of a model: the same for any two that differ only in what they tell of it."""
        return fingerprint(self.analysis.key, settings_of(self.options), sorted(term_set(self.options)), self.scope)

    def renamed(self, renaming: Renaming) -> "Entry":
        looks = {key: look.renamed(renaming) for key, look in self.looks.items()}
        return replace(self, looks=looks, scope=self.scope.renamed(renaming)).with_options(
            self.options.renamed(renaming)
        )

    def with_options(self, options: Options) -> "Entry":
        """The reason speaks of the columns, so it goes when they change."""
        same_columns = set(options.columns_used()) == set(self.options.columns_used())
        return replace(self, options=options, reason=self.reason * same_columns)


@dataclass(frozen=True, eq=False)
class Tried:
    """A model that the user settled on. Its entry's id is that of the analysis it was in."""

    entry: Entry
    # The ids of the rows that were excluded at the time.
    excluded: Ints

    @cached_property
    def exclusions_digest(self) -> str:
        return fingerprint(self.excluded)

    @property
    def identity(self) -> tuple[str, str]:
        return self.entry.model_digest, self.exclusions_digest


@dataclass(frozen=True, eq=False)
class Reason:
    """Why some rows are excluded. It outlasts the exclusion, since returning to a model can bring that back."""

    text: str
    ids: Ints

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.text, self.ids)


@dataclass(frozen=True, eq=False)
class Project:
    source: Source = field(default_factory=lambda: Source(Dataset.of([])))
    steps: tuple[Step, ...] = ()
    # Row ids, sorted.
    excluded: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    entries: tuple[Entry, ...] = ()
    # Other tables that steps refer to, by version.
    tables: Mapping[str, Dataset] = field(default_factory=dict)
    seed: int = 1
    reasons: tuple[Reason, ...] = ()
    tried: tuple[Tried, ...] = ()
    report: ReportPlan = field(default_factory=ReportPlan)

    @cached_property
    def exclusions_digest(self) -> str:
        return fingerprint(self.excluded)

    def entry(self, entry_id: str | None) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == entry_id), None)

    def step(self, step_id: str) -> Step | None:
        return next((step for step in self.steps if step.id == step_id), None)

    def place_of(self, step_id: str) -> int:
        """Where that step is, or else where a new one goes."""
        return next((place for place, step in enumerate(self.steps) if step.id == step_id), len(self.steps))
