"""Edits for `Document.apply`: each function returns one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from core import words
from core.analysis import analysis_named
from core.arrays import Ints, among
from core.data.dataset import Dataset
from core.data.step import Step, step_from_recipe
from core.fingerprint import new_id
from core.project.document import Edit
from core.project.project import Entry, Project
from core.project.renaming import followed, renaming_between
from core.project.scope import Scope
from core.results.notice import AddAnalysis, ExcludeRows, Notice, Remedy, RestoreRows


def together(*edits: Edit) -> Edit:
    def edit(project: Project) -> Project:
        for each in edits:
            project = each(project)
        return project

    return edit


def _entries(change: Callable[[list[Entry]], list[Entry]]) -> Edit:
    def edit(project: Project) -> Project:
        entries = tuple(change(list(project.entries)))
        return project if entries == project.entries else replace(project, entries=entries)

    return edit


def change_entry(entry_id: str, change: Callable[[Entry], Entry]) -> Edit:
    return _entries(lambda entries: [change(entry) if entry.id == entry_id else entry for entry in entries])


def add_entry(entry: Entry) -> Edit:
    return _entries(lambda entries: [*entries, entry])


def remove_entry(entry_id: str) -> Edit:
    return _entries(lambda entries: [entry for entry in entries if entry.id != entry_id])


def rename_entry(entry_id: str, name: str) -> Edit:
    return change_entry(entry_id, lambda entry: replace(entry, name=name.strip()))


def duplicate_entry(original: Entry) -> Edit:
    def change(entries: list[Entry]) -> list[Entry]:
        name = words.unused_name(original.name, {entry.name for entry in entries}) if original.name else ""
        entries.insert(entries.index(original) + 1, replace(original, id=new_id(), name=name))
        return entries

    return _entries(change)


def move_entry(entry_id: str, place: int) -> Edit:
    def change(entries: list[Entry]) -> list[Entry]:
        entries.insert(max(place, 0), entries.pop([entry.id for entry in entries].index(entry_id)))
        return entries

    return _entries(change)


def set_options(entry_id: str, **changes: Any) -> Edit:
    return change_entry(entry_id, lambda entry: entry.with_options(entry.options.changed(**changes)))


def set_scope(entry_id: str, **changes: Any) -> Edit:
    return change_entry(entry_id, lambda entry: replace(entry, scope=entry.scope.changed(**changes)))


def _exclusions(change: Callable[[Ints], Ints]) -> Edit:
    def edit(project: Project) -> Project:
        excluded = change(project.excluded)
        return project if len(excluded) == len(project.excluded) else replace(project, excluded=excluded)

    return edit


def exclude_rows(ids: Ints) -> Edit:
    # A stable sort merges the two ordered runs in one pass, where `np.union1d` would hold up the window.
    return _exclusions(lambda old: np.sort(np.concatenate([old, ids[~among(ids, old)]]), kind="stable"))


def restore_rows(ids: Ints) -> Edit:
    return _exclusions(lambda old: old[~among(old, ids)])


def _with_step_at(project: Project, place: int, step: Step | None, tables: tuple[Dataset, ...] = ()) -> Project:
    """Adds, replaces or removes one step. Later steps and the analyses follow any names that this changes."""
    old = project.steps[place] if place < len(project.steps) else None
    if step == old:
        return project
    later, renaming = followed(project.steps[place + 1 :], renaming_between(old, step))
    steps = (*project.steps[:place], *([step] if step else []), *later)
    known = {**project.tables, **{table.version: table for table in tables}}
    used = {version: known[version] for each in steps for version in each.tables_used() if version in known}
    rename = _entries(lambda entries: [entry.renamed(renaming) for entry in entries])
    tried = project.tried
    if renaming.columns or renaming.levels:
        tried = tuple(replace(each, entry=each.entry.renamed(renaming)) for each in tried)
    return rename(replace(project, steps=steps, tables=used, tried=tried))


def put_step(step: Step, *tables: Dataset) -> Edit:
    """Replaces the step with the same id, or adds it at the end. `tables` are those it refers to."""
    step = step if step.id else msgspec.structs.replace(step, id=new_id())
    return lambda project: _with_step_at(project, project.place_of(step.id), step, tables)


def remove_step(step_id: str) -> Edit:
    return lambda project: _with_step_at(project, project.place_of(step_id), None)


def apply_remedy(entry_id: str, notice: Notice, remedy: Remedy) -> Edit:
    if isinstance(remedy, ExcludeRows):
        return exclude_rows(notice.row_ids)
    if isinstance(remedy, RestoreRows):
        return restore_rows(notice.row_ids)
    steps = [put_step(step_from_recipe(raw)) for raw in remedy.steps]
    if isinstance(remedy, AddAnalysis):
        analysis = analysis_named(remedy.analysis)
        added = Entry(analysis, analysis.options.from_recipe(remedy.options))
        return together(
            *steps, _entries(lambda old: [*old, *(replace(added, scope=e.scope) for e in old if e.id == entry_id)])
        )

    def change(entry: Entry) -> Entry:
        own = {name: value for name, value in remedy.changes.items() if name not in Scope.__struct_fields__}
        scope = Scope.from_recipe(entry.scope.to_recipe() | {k: v for k, v in remedy.changes.items() if k not in own})
        options = entry.analysis.options.from_recipe(entry.options.to_recipe() | own)
        return replace(entry, options=options.changed(), scope=scope, reason="")

    return together(*steps, change_entry(entry_id, change))
