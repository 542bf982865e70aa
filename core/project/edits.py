"""Edits for `Document.apply`: each function, called without any project, returns one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from core import words
from core.analysis import analysis_named
from core.data.dataset import FIRST_TABLE, Dataset
from core.data.design_roles import sharing_code
from core.data.study import Role
from core.errors import UserError
from core.fingerprint import new_id
from core.options.fields import Renaming
from core.project.document import Edit, as_edit
from core.project.exclusion import exclude_rows, restore_rows
from core.project.figure_plan import FigurePlan
from core.project.project import Entry, Project
from core.project.renaming import followed, renaming_between
from core.project.table import Source, Table
from core.results.look import PlotLook
from core.results.notice import AddAnalysis, ExcludeRows, Notice, Remedy, RestoreRows, StateRole
from core.steps.base import Step, step_from_recipe
from core.steps.reshape import Reshape
from core.steps.scope import Scope
from core.steps.set_columns import SetColumns
from core.steps.study import SetRole

MOST_TABLES = 100


@as_edit
def together(project: Project, *edits: Edit) -> Project:
    for each in edits:
        project = each(project)
    return project


@as_edit
def _entries(project: Project, change: Callable[[list[Entry]], list[Entry]]) -> Project:
    entries = tuple(change(list(project.entries)))
    return project if entries == project.entries else replace(project, entries=entries)


def change_entry(entry_id: str, change: Callable[[Entry], Entry]) -> Edit:
    return _entries(lambda entries: [change(entry) if entry.id == entry_id else entry for entry in entries])


def add_entry(entry: Entry) -> Edit:
    return _entries(lambda entries: [*entries, entry])


def drop_blank_entries(table_id: str) -> Edit:
    return _entries(lambda entries: [entry for entry in entries if not (entry.is_blank and entry.table == table_id)])


@as_edit
def set_style(project: Project, style: PlotLook) -> Project:
    """For every plot, those with looks of their own too."""

    def restyled(entry: Entry) -> Entry:
        return replace(entry, looks={key: look.in_style_of(style) for key, look in entry.looks.items()})

    after = _entries(lambda entries: [*map(restyled, entries)])(project)
    return after if style == project.style else replace(after, style=style)


@as_edit
def put_figure(project: Project, figure: FigurePlan) -> Project:
    """Replaces the figure with the same id, or adds it at the end."""
    figures = tuple(({each.id: each for each in project.figures} | {figure.id: figure}).values())
    return project if figures == project.figures else replace(project, figures=figures)


@as_edit
def remove_figure(project: Project, figure_id: str) -> Project:
    return replace(project, figures=tuple(each for each in project.figures if each.id != figure_id))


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
    return change_entry(entry_id, lambda entry: entry.changed(options=entry.options.changed(**changes)))


def set_scope(entry_id: str, **changes: Any) -> Edit:
    return change_entry(entry_id, lambda entry: entry.changed(scope=entry.scope.changed(**changes)))


def _with_step_at(project: Project, table: Table, place: int, step: Step | None, *snapshots: Dataset) -> Project:
    """Adds, replaces or removes one step. Later steps, tables and analyses follow any names that this changes."""
    old = table.steps[place] if place < len(table.steps) else None
    if step == old:
        return project
    later, renaming = followed(table.steps[place + 1 :], renaming_between(old, step))
    project = project.with_table(table.id, steps=(*table.steps[:place], *([step] if step else []), *later))
    return _with_snapshots(_following(project, table.id, renaming), *snapshots)


def _following(project: Project, table_id: str, renaming: Renaming) -> Project:
    if not renaming.columns and not renaming.levels:
        return project

    def renamed(entry: Entry) -> Entry:
        return entry.renamed(renaming) if entry.table == table_id else entry

    tried = tuple(replace(each, entry=renamed(each.entry)) for each in project.tried)
    project = _entries(lambda entries: [*map(renamed, entries)])(replace(project, tried=tried))
    for child in (table for table in project.tables if table.parent == table_id):
        steps, left = followed(child.steps, renaming)
        project = _following(project.with_table(child.id, steps=tuple(steps)), child.id, left)
    return project


def _with_snapshots(project: Project, *snapshots: Dataset) -> Project:
    """With just those that its steps refer to."""
    known = {**project.snapshots, **{each.version: each for each in snapshots}}
    used = (version for table in project.tables for step in table.steps for version in step.tables_used())
    return replace(project, snapshots={version: known[version] for version in used if version in known})


def _identified(step: Step) -> Step:
    return step if step.id else msgspec.structs.replace(step, id=new_id())


def put_step(step: Step, *snapshots: Dataset, table: str = FIRST_TABLE) -> Edit:
    """Replaces the step with the same id, or adds it at the end. `snapshots` are those it refers to."""
    step = _identified(step)

    def edit(project: Project) -> Project:
        own = project.table(table)
        return _with_step_at(project, own, own.place_of(step.id), step, *snapshots)

    return edit


def remove_step(step_id: str, table: str = FIRST_TABLE) -> Edit:
    return lambda project: _with_step_at(project, own := project.table(table), own.place_of(step_id), None)


def state_role(table: str, role: Role) -> Edit:
    """An earlier answer to the same question is taken back."""
    return together(_forget_role(table, role), put_step(SetRole.stating(role), table=table))


@as_edit
def _forget_role(project: Project, table: str, role: Role) -> Project:
    steps = (step for step in project.table(table).steps if isinstance(step, SetRole))
    earlier = [remove_step(step.id, table) for step in steps if step.stated.question == role.question]
    return together(*earlier)(project)


def answer_role(data: Dataset, role: Role) -> Edit:
    """The user's yes or no to a role that was proposed for this data."""
    if role.role != "blank_code":
        return state_role(data.table, role)
    if not role.event:  # An earlier no is taken back, and the question is then asked afresh.
        return _forget_role(data.table, role) if role.applies else state_role(data.table, role)
    alike = sharing_code(data, role)
    if role.applies:
        return put_step(
            SetColumns(columns=tuple(each.column for each in alike), missing=(role.event,)), table=data.table
        )
    return together(*(state_role(data.table, Role("blank_code", each.column, applies=False)) for each in alike))


def _with_new_table(project: Project, name: str, **parts: Any) -> Project:
    if len(project.tables) >= MOST_TABLES:
        raise UserError(f"A project can hold at most {MOST_TABLES} tables. Delete one, or start another project.")
    table = Table(id=new_id(), name=words.unused_name(name, {table.title for table in project.tables}), **parts)
    return replace(project, tables=(*project.tables, table))


def add_table(source: Source, steps: Sequence[Step] = (), name: str = "") -> Edit:
    name = name or str(source.choices.sheet or Table(source).title)
    return lambda project: _with_new_table(project, name, source=source, steps=tuple(steps))


@as_edit
def derive_table(project: Project, parent: str, *steps: Step) -> Project:
    """Adds a table that follows `parent`. The last of the steps is a reshape."""
    last = steps[-1]
    assert isinstance(last, Reshape)
    name = f"{project.table(parent).title} {last.name_ending}"
    return _with_new_table(project, name, parent=parent, steps=tuple(map(_identified, steps)))


@as_edit
def rename_table(project: Project, table_id: str, name: str) -> Project:
    new = " ".join(name.split())
    if new in ("", project.table(table_id).title):
        return project
    if any(table.title == new for table in project.tables):
        raise UserError(f"There is already a table called {words.quoted(new)}. Choose another name.")
    return project.with_table(table_id, name=new)


@as_edit
def remove_table(project: Project, table_id: str) -> Project:
    """With the tables that follow from it, and the analyses of them all."""
    gone = {table.id for table in project.family(table_id)}
    tables = tuple(table for table in project.tables if table.id not in gone)
    entries = tuple(entry for entry in project.entries if entry.table not in gone)
    tried = tuple(each for each in project.tried if each.entry.table not in gone)
    return _with_snapshots(replace(project, tables=tables, entries=entries, tried=tried))


@as_edit
def prepare_for(project: Project, entry_id: str, steps: Sequence[Step]) -> Project:
    """
    Gives one analysis the data that it needs, and leaves every other's alone. Steps as far as the last reshape make a
    table for it, unless the project has just that table already, and the rest become its own.
    """
    count = max((place + 1 for place, step in enumerate(steps) if step.reshapes), default=0)
    if (entry := project.entry(entry_id)) is None:
        return project
    table, shared = entry.table, list(steps[:count])
    if shared:
        alike = (each for each in project.tables if each.parent == table and not len(each.excluded))
        twin = next((each for each in alike if [s.changed(id="") for s in each.steps] == shared), None)
        project = project if twin else derive_table(table, *shared)(project)
        table = (twin or project.tables[-1]).id
    own = (*entry.steps, *(step for step in steps[count:] if step not in entry.steps))
    return change_entry(entry_id, lambda entry: replace(entry, table=table, steps=own))(project)


def apply_remedy(entry_id: str, notice: Notice, remedy: Remedy, data: Dataset) -> Edit:
    """`data` is that of the analysis's table."""
    if isinstance(remedy, ExcludeRows):
        return exclude_rows(data, notice.row_ids)
    if isinstance(remedy, RestoreRows):
        return restore_rows(data, notice.row_ids)
    if isinstance(remedy, StateRole):
        return answer_role(data, remedy.role)
    steps = [step_from_recipe(raw) for raw in remedy.steps]
    if isinstance(remedy, AddAnalysis):
        analysis, added = analysis_named(remedy.analysis), entry_id if remedy.instead else new_id()
        options = analysis.options.from_recipe(remedy.options)

        def like(entry: Entry) -> Entry:
            own = {"section": entry.section, "notes": entry.notes * remedy.instead}
            return entry.bare.changed(analysis=analysis, options=options, id=added, **own)

        add = _entries(lambda old: [*old, *(like(entry) for entry in old if entry.id == entry_id)])
        return together(change_entry(entry_id, like) if remedy.instead else add, prepare_for(added, steps))

    def change(entry: Entry) -> Entry:
        own = {name: value for name, value in remedy.changes.items() if name not in Scope.__struct_fields__}
        scope = Scope.from_recipe(entry.scope.to_recipe() | {k: v for k, v in remedy.changes.items() if k not in own})
        options = entry.analysis.options.from_recipe(entry.options.to_recipe() | own)
        return entry.changed(options=options.changed(), scope=scope, reason="")

    return together(prepare_for(entry_id, steps), change_entry(entry_id, change))
