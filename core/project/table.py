"""One of a project's tables: where it starts from, and all that is done to it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PureWindowsPath

import numpy as np

from core.arrays import Ints
from core.data.dataset import FIRST_TABLE, Dataset
from core.data.readers import ReadChoices
from core.fingerprint import fingerprint
from core.steps.base import Step


@dataclass(frozen=True)
class Source:
    """The data as read, which nothing changes."""

    data: Dataset
    path: str = ""
    choices: ReadChoices = field(default_factory=ReadChoices)


NO_SOURCE = Source(Dataset.of([]))


@dataclass(frozen=True, eq=False)
class Reason:
    """Why some rows are excluded. It outlasts the exclusion, since returning to a model can bring that back."""

    text: str
    ids: Ints

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.text, self.ids)


@dataclass(frozen=True, eq=False)
class Table:
    source: Source = NO_SOURCE
    steps: tuple[Step, ...] = ()
    # Row ids, sorted.
    excluded: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    reasons: tuple[Reason, ...] = ()
    id: str = FIRST_TABLE
    name: str = ""
    # The id of the table whose prepared data it starts from, in place of a source.
    parent: str | None = None

    @property
    def title(self) -> str:
        return self.name or PureWindowsPath(self.source.path).stem or "Data"

    @property
    def is_typed(self) -> bool:
        """Whether it began as an empty sheet."""
        return self.parent is None and not self.source.data.columns

    @cached_property
    def exclusions_digest(self) -> str:
        return fingerprint(self.excluded)

    def step(self, step_id: str) -> Step | None:
        return next((step for step in self.steps if step.id == step_id), None)

    def place_of(self, step_id: str) -> int:
        """Where that step is, or else where a new one goes."""
        return next((place for place, step in enumerate(self.steps) if step.id == step_id), len(self.steps))

    def gives_the_data_of(self, other: "Table") -> bool:
        """Told at once, from what an edit has left untouched."""
        return self.source is other.source and self.steps is other.steps and self.excluded is other.excluded
