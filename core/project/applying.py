"""Applies an analysis's fitted model to the rows of another file or table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core import words
from core.analysis import analysis_named
from core.arrays import Array, Floats
from core.data.column import Column, Kind
from core.data.dataset import FIRST_TABLE, Dataset
from core.data.export import export_table
from core.data.kinds import converted
from core.errors import UserError
from core.files import refuse_original
from core.fingerprint import new_id
from core.inference.validation.named_model import NamedModel
from core.inference.validation.new_rows import NewRows, in_any, observed_in, refuse_unscorable, values_in
from core.inference.validation.scores import Scores
from core.project import edits
from core.project.document import Edit
from core.project.engine import Engine, stepped
from core.project.other_source import source_like
from core.project.project import Entry, Project
from core.project.settling import built_then_settled
from core.project.table import Source, Table
from core.steps.base import StepContext
from core.steps.combine import Append
from core.steps.duplicates import DropDuplicates
from core.steps.edit_columns import RenameColumn
from core.task import Task


@dataclass(frozen=True, eq=False)
class Applied:
    # The file's own columns, then the predictions.
    data: Dataset
    remarks: tuple[str, ...]
    # The files that it came from.
    originals: tuple[Path, ...]

    def write(self, path: Path, task: Task) -> list[str]:
        """Gives all that there is to say."""
        refuse_original(path, *self.originals)
        return [*self.remarks, *export_table(self.data, path, task)]


def apply_to_file(project: Project, entry: Entry, model: NamedModel, path: Path, task: Task) -> Applied:
    return built_then_settled(_applied, project, entry, model, path, task)


def validating_on(project: Project, entry: Entry, path: Path, task: Task) -> Edit:
    """Adds the file as a table, unless the project has it as it is now, and a validation of the entry's model there."""
    source = source_like(project.ancestry(entry.table)[-1].source, path, task)
    twins = _same_headings(project.ancestry(entry.table)[-1].source.data, source.data)
    renames = [RenameColumn(id=new_id(), column=theirs, name=ours) for theirs, ours in twins.items()]
    had = (table for table in project.tables if table.source.path == source.path)
    twin = next((table for table in had if _same_cells(table.source.data, source.data)), None)

    def edit(project: Project) -> Project:
        project = project if twin else edits.add_table(source, renames)(project)
        table, analysis = twin or project.tables[-1], analysis_named("validation")
        added = Entry(analysis, analysis.options().changed(model=entry.id), table=table.id)
        if added.title in (titles := {each.title for each in project.entries}):
            added = replace(added, name=words.unused_name(added.title, titles))
        return edits.add_entry(added)(project)

    return edit


def _same_headings(old: Dataset, new: Dataset) -> dict[str, str]:
    """The old name for each new one that differs from it only in capitals, or in having no unit."""
    known: dict[str, list[str]] = {}
    for column in (each for each in old.columns if each.name not in new):
        for spelling in {column.name.casefold(), column.noun.casefold()}:
            known.setdefault(spelling, []).append(column.name)
    found = {name: own[0] for name in new.names if name not in old and len(own := known.get(name.casefold(), [])) == 1}
    return found if len({*found.values()}) == len(found) else {}


def _same_cells(one: Dataset, other: Dataset) -> bool:
    return (one.names, len(one)) == (other.names, len(other)) and all(map(_same, one.columns, other.columns))


def _applied(project: Project, entry: Entry, model: NamedModel, path: Path, task: Task) -> Applied:
    """`model` is the entry's."""
    new = source_like(project.ancestry(entry.table)[-1].source, path, task.part(0, 0.4)).data
    if not len(new):
        raise UserError(f"{words.quoted(path.name)} has no rows. Choose a file that has data under its headings.")
    alone = _standing_alone(project, entry, task.part(0.4, 0.4))
    names = [*model.needs, *(name for name in model.groupings if name in new)]
    prepared = _through_steps(alone, names, new, task.part(0.4, 0.7))
    if missing := [name for name in model.needs if name not in prepared and name not in new]:
        is_made = any(name not in alone.first.source.data for name in missing)
        made = " or the columns that the project makes them from," * is_made
        raise UserError(
            f"The model needs {words.quoted_listing(missing)},{made} which {words.quoted(path.name)} lacks. "
            f"Its columns are {words.quoted_listing(new.names)}. Add or rename columns to match."
        )
    given = {name: prepared.get(name) or new[name] for name in names}
    found = NewRows.of(model, given, len(new), task.part(0.7, 1))
    frame, predicted = found.frame, found.predicted
    remarks = [
        f"The model has not seen {values_in(given[name], rows)} in {words.quoted(name)}, so nothing is predicted for "
        f"{new.name_rows(np.flatnonzero(rows))}."
        for name, rows in found.unseen.items()
    ]
    if found.blank:
        where = new.name_rows(np.flatnonzero(in_any(found.blank, len(new))))
        remarks.append(f"Nothing is predicted for {where}, for a blank in {words.quoted_listing(found.blank, 'or')}.")
    if found.beyond:
        remarks.append(
            f"Put less trust in {new.name_rows(np.flatnonzero(in_any(found.beyond, len(new))))}, where "
            f"{words.quoted_listing(found.beyond, 'or')} lies beyond the values that the model was fitted to."
        )
    if prepared:
        remarks.append(f"The project's steps were used to prepare {words.quoted_listing(prepared)}.")
    outcome, source = getattr(entry.options, "outcome", None) or "", alone.first.source.data
    if outcome in new and outcome in source and model.design.data[outcome].version == source[outcome].version:
        remarks[:0] = _accuracy(model, new[outcome], predicted)
    for target, values in zip(model.targets, predicted, strict=True):
        # That of an event is already named as a chance.
        of_event = model.fit.predicts_chances and not np.any(target.values[model.design.rows] % 1)
        name = target.name if of_event else f"Predicted {target.name}"
        new = new.with_column(Column(words.unused_name(name, new.names), Kind.NUMBER, values))
    if model.groupings:
        columns = {name: prepared.get(name) or new[name] for name in model.groupings if name in prepared or name in new}
        new, remark = _with_own_groups(model, new, columns, frame, predicted[0])
        remarks.append(remark)
    if (
        model.fit.predicts_chances
        and outcome in model.design.data
        and (called := _likeliest(model, outcome, predicted))
    ):
        new = new.with_column(called.changed(name=words.unused_name(called.name, new.names)))
    count = words.whole(np.isfinite(predicted[0]).sum())
    done = f"There are predictions for {count} of {words.count(len(new), 'row')}."
    return Applied(new, (done, *remarks, *model.remarks), (path, *project.files))


def _likeliest(model: NamedModel, outcome: str, chances: Floats) -> Column | None:
    """For an outcome of categories, where each chance is of one of them."""
    column, rows = model.design.data[outcome], model.design.rows
    if not column.levels or model.fit.outcome_kind == "time":
        return None
    marks = [target.values[rows] == 1 for target in model.targets]
    if len(marks) == 1:
        marks, chances = [~marks[0], marks[0]], np.vstack([1 - chances, chances])
    codes = [np.unique(column.values[rows][each]) for each in marks]
    if any(len(each) != 1 for each in codes):
        return None
    called = np.where(np.isnan(chances[0]), -1, np.concatenate(codes)[np.nan_to_num(chances).argmax(axis=0)])
    return Column(f"Likeliest {outcome}", Kind.CATEGORY, called.astype(column.values.dtype), levels=column.levels)


def _accuracy(model: NamedModel, outcome: Column, predicted: Floats) -> list[str]:
    """If the model can be scored against it."""
    try:
        refuse_unscorable(model)
        observed = observed_in(model, outcome)
    except UserError:
        return []
    scored = np.isfinite(observed + predicted).all(axis=0)
    if not scored.any() or not np.ptp(observed[:, scored], axis=1).any():
        return []
    said = Scores(model, observed[:, scored], predicted[:, scored], np.ones(scored.sum())).in_words()
    return [
        f"In the {words.count(scored.sum(), 'row')} that also have {words.quoted(outcome.name)}, it {' '.join(said)} "
        "To have this in your report, choose “Validate the Model on a New File”."
    ]


def _with_own_groups(
    model: NamedModel, new: Dataset, columns: dict[str, Column], frame: dict[str, Array], average: Floats
) -> tuple[Dataset, str]:
    """A mixed model's second prediction, if the file says which groups its rows are in; and how to read the two."""
    groups, remark = words.listing(model.groupings), f"{words.quoted(new.names[-1])} is for an average group."
    effects = model.fit.random_effects
    assert effects is not None
    slopes = {name for each in effects.random for name in each.term.slopes}
    if len(columns) < len(model.groupings) or not slopes <= frame.keys():
        return new, remark
    shifts, unknown = effects.group_shifts(columns, frame, len(new))
    name = words.unused_name(f"Predicted {model.targets[0].name} for its {groups}", new.names)
    remark += f" {words.quoted(name)} adds what the model learnt of the row's own"
    remark += f", if anything: that is new in {new.name_rows(np.flatnonzero(unknown))}." if unknown.any() else "."
    return new.with_column(Column(name, Kind.NUMBER, average + shifts)), remark


def prepared_like(project: Project, entry: Entry, names: Sequence[str], new: Dataset, task: Task) -> dict[str, Column]:
    """Those of the `names` that the steps behind the entry's model make or change, for the rows of another table."""
    if any(table.id == entry.table for table in project.ancestry(new.table)):
        own = stepped(new, entry.steps, task)  # It has been through the table's.
        return {name: own[name] for name in names if own.versions.get(name) != new.versions.get(name)}
    return _through_steps(_standing_alone(project, entry, task.part(0, 0.2)), names, new, task.part(0.2, 1))


def _standing_alone(project: Project, entry: Entry, task: Task) -> Project:
    """With one table, whose source is what a new file should be like, and whose steps end with the entry's own."""
    table = project.table(entry.table)
    source, steps, excluded = table.source, table.steps, table.excluded
    if table.parent is not None:
        count = max((place + 1 for place, step in enumerate(steps) if step.reshapes), default=0)
        start = Engine().prepare_whole(project.with_table(table.id, steps=steps[:count]), task, table.id)
        source, steps = Source(replace(start, lineage=None)), steps[count:]
        excluded = np.union1d(excluded, start.row_ids[start.excluded])
    return Project((Table(source, (*steps, *entry.steps), excluded),), snapshots=project.snapshots)


def _through_steps(project: Project, names: Sequence[str], new: Dataset, task: Task) -> dict[str, Column]:
    """
    The named columns that steps make or change. The new rows go through those steps as excluded rows under the old,
    so that a mean or a cut point is still that of the rows fitted.
    """
    source, fitted = project.first.source.data, Engine().prepare(project, task.part(0, 0), strict=True)
    wanted = [
        n for n in names if (n in new and fitted[n].version != source[n].version if n in source else n not in new)
    ]
    shared = []
    for column in (column for column in new.columns if wanted and column.name in source):
        try:
            kind = source[column.name].kind
            shared.append(column if column.kind is kind else converted(column, kind))
        except UserError as error:
            if column.name in wanted:
                raise UserError(f"{words.quoted(column.name)} is not as in the project's own file. {error}") from None
    if not shared:
        return {}
    table = Dataset.of(shared)
    context = StepContext({table.version: table}, task.part(0, 0.2))
    both = Append(id=new_id(), table=table.version).apply(source, context)
    ids = both.row_ids[len(source) :]
    # A new row that repeats another still needs its prediction. The old ones that were dropped count for nothing.
    steps = tuple(step for step in project.first.steps if not isinstance(step, DropDuplicates))
    reshaped = any(step.reshapes for step in steps)
    dropped = ids[:0] if reshaped else np.setdiff1d(source.row_ids, fitted.row_ids)
    excluded = np.unique(np.concatenate([project.first.excluded, dropped, ids]))
    longer = project.with_table(FIRST_TABLE, source=Source(both.stamped(new_id())), steps=steps, excluded=excluded)
    data = Engine().prepare(longer, task.part(0.2, 1), strict=True)
    rows, old_rows = data.rows_of(ids), data.rows_of(fitted.row_ids[fitted.in_use])
    if min(rows.min(), old_rows.min()) < 0:
        if reshaped:  # The file must already be in the final shape.
            return {}
        raise UserError(
            f"The steps that prepare {words.quoted_listing(wanted)} would delete some of the new rows, as a join that "
            "keeps only matches does. Have that step keep every row."
        )
    prepared = {}
    for name in wanted:
        if not _same(data[name].take(old_rows), fitted[name].take(np.flatnonzero(fitted.in_use))):
            raise UserError(
                f"{words.quoted(name)} is worked out from all rows together, so new rows cannot be given values on "
                "the same footing. Use the column that it is made from in the model."
            )
        if (column := data[name].take(rows)).blank_count < len(rows) or name in new:
            prepared[name] = column
    return prepared


def _same(one: Column, other: Column) -> bool:
    if one.is_measured and other.is_measured:
        size = np.nanmax(np.abs(other.values), initial=0)
        return np.allclose(one.values, other.values, rtol=1e-9, atol=1e-12 * size, equal_nan=True)
    return one.as_text().equals(other.as_text())
