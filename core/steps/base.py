"""Preparation steps: the data is the source with these applied in order."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar

import msgspec

from core import words
from core.data.dataset import Dataset
from core.data.study import Study
from core.errors import UserError
from core.fingerprint import fingerprint
from core.options.base import Options
from core.options.fields import Renaming
from core.plugins import subclasses_in
from core.task import Task


@dataclass(frozen=True)
class StepContext:
    # The project's snapshots, by version.
    tables: Mapping[str, Dataset]
    task: Task


class Step(Options, frozen=True, kw_only=True):
    """
    A subclass in a module of `core.steps` is found by its `key`, which recipes give as `"step"`. One that is only ever
    a part of another has an empty key.
    """

    key: ClassVar[str]
    # True if the outcome depends on which rows are excluded, so that excluding one runs the step again.
    reads_exclusions: ClassVar[bool] = False
    # True if it makes another table, with rows of its own.
    reshapes: ClassVar[bool] = False
    # False if it only says something of the table, such as what its rows weigh. A script then has just a comment.
    changes_cells: ClassVar[bool] = True
    # The title of its dialog, which is made from its annotated fields. A step with none can only be removed.
    dialog_title: ClassVar[str] = "Edit Step"
    # One or two sentences at the top of that dialog.
    dialog_help: ClassVar[str] = ""

    id: str = ""

    @cached_property
    def digest(self) -> str:
        """Kept, since a step may hold a large paste and is asked for this after every edit."""
        return fingerprint(self.key, self)

    def describe(self) -> str:
        raise NotImplementedError

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        """Columns that it makes or changes are left without a version."""
        raise NotImplementedError

    def renaming(self) -> Renaming | None:
        """
        The columns or levels that it renames, which analyses and later steps then follow. A level that others are
        merged into is listed as renamed to itself.
        """
        return None

    def study_after(self, study: Study) -> Study:
        """What is known of the study once this is done. Roles of columns that are gone are dropped afterwards."""
        if not (renaming := self.renaming()):
            return study
        roles = (msgspec.structs.replace(role, event=renaming.level(role.column, role.event)) for role in study.roles)
        return Study(tuple(roles), study.weight).renamed(renaming.column)

    def passing_on(self, renaming: Renaming) -> Renaming:
        """What a renaming that comes before this step amounts to after it."""
        # What this step renames has the same name afterwards either way.
        own = self.renaming() or Renaming({}, {})
        made = self.column_made()
        return Renaming(
            {old: new for old, new in renaming.columns.items() if old not in own.columns and old != made},
            {
                own.column(name): {old: new for old, new in levels.items() if old not in own.levels.get(name, {})}
                for name, levels in renaming.levels.items()
                if name != made
            },
        )

    def column_made(self) -> str:
        """The name of its one new column, if it has one. Editing that name is followed as a renaming."""
        return ""

    def choices(self, data: Dataset, context: StepContext) -> tuple[str, ...]:
        """What its dialog has to list but could not find out at once, such as a column's different values."""
        return ()

    def mentions(self, name: str) -> bool:
        return self.renamed(Renaming({name: name + "\0"}, {})) != self

    def for_column(self, name: str) -> "Step":
        """What it does to that one of its columns."""
        return self

    def tables_used(self) -> tuple[str, ...]:
        return ()

    def to_recipe(self) -> dict[str, Any]:
        return {"step": self.key, **super().to_recipe()}


@cache
def step_types() -> dict[str, type[Step]]:
    return {each.key: each for each in subclasses_in("core.steps", Step, having="key") if each.key}


def step_from_recipe(raw: Mapping[str, Any]) -> Step:
    key = str(raw.get("step"))
    if key not in step_types():
        known = words.listing(sorted(step_types()), "or", most=50)
        raise UserError(f"There is no preparation step called {words.quoted(key)}. Choose {known}.")
    return step_types()[key].from_recipe({name: value for name, value in raw.items() if name != "step"})
