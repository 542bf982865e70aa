"""
The data part of the way through the steps.

Filters and computed columns are live: when a later step edits a cell, adds rows or filters, they are done again. So
the order in which the user did things does not leave a stale value. That ends at a reshape, which makes another table.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from core import words
from core.arrays import Ints, among
from core.data.column import Kind
from core.data.dataset import Dataset, Lineage
from core.data.readers.suspects import with_suspects_left
from core.errors import UserError
from core.fingerprint import fingerprint
from core.project.joined import Joined
from core.steps.base import Step, StepContext
from core.steps.combine import Join
from core.steps.edit_rows import taken
from core.steps.filter import Filter
from core.steps.live import LiveStep
from core.steps.several import Several
from core.task import Task

LOST_EXCLUSIONS = "lost exclusions"


@dataclass(frozen=True)
class _Live:
    # Under the names that its columns have now.
    step: LiveStep
    # A fingerprint of the step as it was given, and of the inputs that it was last done on.
    origin: str
    inputs: str = ""
    # Later steps that changed its column, such as by setting a unit. They are done again after it.
    touches: tuple[Step, ...] = ()
    # While a column that it uses is of a kind that it cannot take, it stays as it was. Once one is gone, for good.
    paused: bool = False
    ended: bool = False
    # For a paused filter, the ids of the rows that it left out.
    left_out: Ints | None = None

    def inputs_in(self, data: Dataset) -> str:
        versions = [data[name].version for name in self.step.columns_used()]
        rows = data.rows_version if self.step.reads_rows() else len(data)
        weight = data.study.weight if self.step.reads_rows() else None
        weights = [(weight, data.versions.get(weight.column))] if weight and weight.kind == "frequency" else []
        return fingerprint(self.origin, versions, rows, *weights)


@dataclass(frozen=True, eq=False)
class Stage:
    data: Dataset
    live: tuple[_Live, ...] = ()
    joins: tuple[Joined, ...] = ()
    # The ids of the rows that were deleted or reshaped on the way here.
    past_rows: tuple[Ints, ...] = ()

    @classmethod
    def following(cls, parent: Dataset, task: Task) -> "Stage":
        """Where a table starts that is made from another: with the rows that pass that one's filters."""
        version = fingerprint(parent.table, parent.version, [*parent.versions.items()], parent.rows_version)
        data = taken(parent, np.flatnonzero(~parent.filtered_out), task) if parent.filtered_out.any() else parent
        return cls(replace(data, notes=(), lineage=Lineage.of_same_rows(parent)).stamped(version))

    def after(self, step: Step, context: StepContext, excluded: Ints, version: str) -> "Stage":
        if isinstance(step, Several):
            stage = self.settled(context, excluded)
            for part in step.parts(stage.data):
                context.task.check()
                stage = stage._after(part, context, version)
            return stage
        if isinstance(step, LiveStep) and not step.reads_exclusions:
            return self.settled(context, excluded, self._needed_by(step))._after(step, context, version)
        if step.reads_exclusions or self.has_live_column_of(step):
            return self.settled(context, excluded)._after(step, context, version)
        after = self._after(step, context, version)
        if after.paused > self.paused:
            # Whatever can no longer follow must be left with its latest values.
            return self.settled(context, excluded)._after(step, context, version)
        return after

    def has_live_column_of(self, step: Step) -> bool:
        return any(step.mentions(name) for each in self.live if (name := each.step.column_made()))

    def _needed_by(self, step: Step) -> set[str]:
        """The columns that it or a filter rests on. To redo the others for every new step would take quadratic time."""
        weight = self.data.study.weight
        needed = {*step.columns_used(), *(weight.columns if weight else ())}
        for each in reversed(self.live):
            if not (name := each.step.column_made()) or name in needed:
                needed.update(each.step.columns_used())
        return needed

    @property
    def paused(self) -> int:
        return sum(each.paused for each in self.live)

    def _after(self, step: Step, context: StepContext, version: str) -> "Stage":
        step.check(self.data)
        data = step.apply(self.data, context)
        if (study := step.study_after(self.data.study).among(data)) != data.study:
            data = replace(data, study=study)
        if step.reshapes:
            return Stage(data.stamped(version), past_rows=(*self.past_rows, self.data.row_ids))
        if not isinstance(step, LiveStep):
            return self._following(step, data.stamped(version), context)
        live = _Live(step, step.digest)
        live = replace(live, inputs=live.inputs_in(self.data))
        return replace(self, data=replace(data.stamped(live.inputs), version=version), live=(*self.live, live))

    def _following(self, step: Step, data: Dataset, context: StepContext) -> "Stage":
        before, live, past_rows = self.data, [], self.past_rows
        data, joins = self._rejoined(step, data, context)
        if len(data) < len(before):
            past_rows = (*past_rows, before.row_ids[~among(before.row_ids, data.row_ids)])
        same_rows = data.row_ids is before.row_ids or np.array_equal(data.row_ids, before.row_ids)
        reordered = not same_rows and len(data) == len(before)
        for old in self.live:
            new, name = _renamed(old, step), old.step.column_made()
            if name and new.step.column_made() not in data:
                continue
            if name in data and same_rows and data[name].version != before[name].version and step.mentions(name):
                new = replace(new, touches=(*new.touches, step.for_column(name)))
            names = new.step.columns_used()
            if any(each not in data for each in names) or (reordered and new.step.reads_order()):
                new = replace(new, ended=True)
            if (renaming := step.renaming()) and not old.step.survives(renaming):
                new = replace(new, ended=True)
            if not new.ended and (old.paused or _kinds(old.step, before) != _kinds(new.step, data)):
                new = replace(new, paused=not _can_be_done(new.step, data, context), inputs="")
            if (new.paused or new.ended) and not old.paused:
                new = replace(new, paused=True, left_out=_left_out(old.step, before, context))
                said = [note.text for note in data.notes if note.step_id == old.step.id]
                data = data.noting(old.step.id, *said, f"It follows no change after {words.quoted(step.describe())}.")
            live.append(new)
        return Stage(data, tuple(live), joins, past_rows)

    def _rejoined(self, step: Step, data: Dataset, context: StepContext) -> tuple[Dataset, tuple[Joined, ...]]:
        joins = []
        for old in self.joins:
            new, data = old.following(step, self.data, data, context)
            joins += [new] if new else []
        if isinstance(step, Join):
            joins.append(Joined.of(step, self.data, data, context))
        return data, tuple(joins)

    def _excluding(self, excluded: Ints) -> Dataset:
        data = self.data.excluding(excluded)
        lost = len(excluded) - int(np.count_nonzero(among(data.row_ids[data.excluded], excluded)))
        for ids in self.past_rows if lost else ():
            lost -= int(np.count_nonzero(among(excluded, ids)))
        said = f"Not applied: the exclusion of {words.count(lost, 'row')} that the steps no longer make."
        return data.noting(LOST_EXCLUSIONS, said if lost > 0 else "")

    def settled(self, context: StepContext, excluded: Ints, only: set[str] | None = None) -> "Stage":
        """With the exclusions marked, and the filters and the live columns, or `only` those named, up to date."""
        data = with_suspects_left(self._excluding(excluded))
        if not self.live:
            return replace(self, data=data)
        data = data.unfiltered()
        live = {id(each): each for each in self.live}
        for each, step in self.in_order():
            if only is not None and (name := step.column_made()) and name not in only:
                continue
            if step is each.step:
                data, live[id(each)] = _again(each, data, context)
            else:
                data = _done(step, data, context)
        return replace(self, data=data, live=tuple(live.values()))

    def in_order(self) -> list[tuple[_Live, LiveStep]]:
        """
        What does not depend on the rows in use goes first, so that a z-score sees the filters that come after it. Each
        comes with the step to do: a filter that has to wait is also listed early, with the conditions that need not.
        """
        early: list[tuple[_Live, LiveStep]] = []
        waiting, late_columns = [], set[str]()
        for each in self.live:
            step = each.step
            if each.paused or not (step.reads_rows() or late_columns.intersection(step.columns_used())):
                early.append((each, step))
                continue
            waiting.append((each, step))
            late_columns.add(step.column_made())
            if isinstance(step, Filter) and step.match == "all":
                conditions = tuple(c for c in step.conditions if c.column not in late_columns)
                early += [(each, step.changed(conditions=conditions))] * bool(conditions)
        return early + waiting


class StepFailure(UserError):
    """A live step that could be done in its own place cannot be done on the data as later steps leave it."""

    def __init__(self, step: Step, error: UserError) -> None:
        super().__init__(str(error))
        self.step = step


def _renamed(live: _Live, by: Step) -> _Live:
    if not (renaming := by.renaming()):
        return live
    step = live.step.renamed(renaming)
    if name := live.step.column_made():
        step = msgspec.structs.replace(step, name=renaming.column(name))
    return replace(live, step=step, touches=tuple(touch.renamed(renaming) for touch in live.touches))


def _kinds(step: Step, data: Dataset) -> list[tuple[Kind, bool]]:
    return [(data[name].kind, data[name].ordered) for name in step.columns_used()]


def _done(step: Step, data: Dataset, context: StepContext) -> Dataset:
    """Done afresh, on data that may already have its column."""
    try:
        step.check(data)
        return step.apply(data.without({step.column_made()}), context)
    except UserError as error:
        raise StepFailure(step, error) from None


def _can_be_done(step: Step, data: Dataset, context: StepContext) -> bool:
    with suppress(StepFailure):
        _done(step, data, context)
        return True
    return False


def _left_out(step: Step, data: Dataset, context: StepContext) -> Ints | None:
    if not isinstance(step, Filter):
        return None
    return data.row_ids[_done(step, data.unfiltered(), context).filtered_out]


def _again(live: _Live, data: Dataset, context: StepContext) -> tuple[Dataset, _Live]:
    context.task.check()
    if live.paused:
        return data if live.left_out is None else data.keeping(~among(data.row_ids, live.left_out)), live
    if not (name := live.step.column_made()):
        return _done(live.step, data, context), live
    if (inputs := live.inputs_in(data)) == live.inputs:
        return data, live
    fresh = _done(live.step, data, context)
    column = fresh[name]
    for touch in live.touches:
        # It may name a level that is gone.
        with suppress(UserError):
            touched = touch.apply(data.with_column(column), context)
            column = touched[name] if np.array_equal(touched.row_ids, data.row_ids) else column
    touches = [touch.digest for touch in live.touches]
    column = replace(column, version=fingerprint(inputs, touches))
    return replace(data.with_column(column), notes=fresh.notes), replace(live, inputs=inputs)
