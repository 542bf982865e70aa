"""Applies an analysis's fitted model to the rows of another file."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Array, Bools, Floats
from core.data.cells.categories import recoded
from core.data.column import Column, Kind
from core.data.dataset import FIRST_TABLE, Dataset
from core.data.export import export_table
from core.data.kinds import converted
from core.data.readers.capitals import as_spelt_in
from core.design.variable import Variable
from core.errors import UserError
from core.files import refuse_original
from core.fingerprint import new_id
from core.inference.validation.named_model import NamedModel
from core.inference.validation.report import amount
from core.project.engine import Engine
from core.project.other_source import source_like
from core.project.project import Entry, Project
from core.project.settling import built_then_settled
from core.project.table import Source, Table
from core.stats.glm.classification import RocCurve
from core.steps.base import StepContext
from core.steps.combine import Append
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


def _applied(project: Project, entry: Entry, model: NamedModel, path: Path, task: Task) -> Applied:
    """`model` is the entry's."""
    new = source_like(project.ancestry(entry.table)[-1].source, path, task.part(0, 0.4)).data
    if not len(new):
        raise UserError(f"{words.quoted(path.name)} has no rows. Choose a file that has data under its headings.")
    alone = _standing_alone(project, entry, task.part(0.4, 0.4))
    prepared = _through_steps(alone, model, new, task.part(0.4, 0.7))
    if missing := [name for name in model.needs if name not in prepared and name not in new]:
        is_made = any(name not in alone.first.source.data for name in missing)
        made = " or the columns that the project makes them from," * is_made
        raise UserError(
            f"The model needs {words.quoted_listing(missing)},{made} which {words.quoted(path.name)} lacks. "
            f"Its columns are {words.quoted_listing(new.names)}. Add or rename columns to match."
        )
    frame, remarks, unusable = dict[str, Array](), list[str](), np.zeros(len(new), bool)
    blank, outside, gaps, beyond = [], [], unusable.copy(), unusable.copy()
    for name in model.needs:
        task.check()
        known, column = Variable.of(model.design.data[name], model.design.rows), prepared.get(name) or new[name]
        try:
            column = column if column.kind is known.column.kind else converted(column, known.column.kind)
        except UserError as error:
            raise UserError(f"The model needs {known.column.kind.noun} in {words.quoted(name)}. {error}") from None
        frame[name], unseen = _as_known(column, known, model.design.takes_blanks)
        lacking = column.blank & (not model.design.takes_blanks)
        unusable |= lacking | unseen
        blank += [name] * bool(lacking.any())
        gaps |= lacking
        if unseen.any():
            levels = words.quoted_listing(column.levels[code] for code in np.unique(column.values[unseen]))
            where = new.name_rows(np.flatnonzero(unseen))
            remarks.append(
                f"The model has not seen {levels} in {words.quoted(name)}, so nothing is predicted for {where}."
            )
        elif not known.is_category and np.any(far := (frame[name] < known.extent[0]) | (frame[name] > known.extent[1])):
            outside.append(name)
            beyond |= far
    # Any value will do for a column that the model has dropped.
    filled = model.design.typical_frame(len(new), {}) | frame
    predicted = np.where(unusable, np.nan, model.predict(filled, len(new), task.part(0.7, 1)))
    if blank:
        where = new.name_rows(np.flatnonzero(gaps))
        remarks.append(f"Nothing is predicted for {where}, for a blank in {words.quoted_listing(blank, 'or')}.")
    if outside:
        remarks.append(
            f"Put less trust in {new.name_rows(np.flatnonzero(beyond))}, where "
            f"{words.quoted_listing(outside, 'or')} lies beyond the values that the model was fitted to."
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


def _accuracy(model: NamedModel, observed: Column, predicted: Floats) -> list[str]:
    """For a number or a yes/no that the new file has too."""
    fitted, rows, target = model.design.data[observed.name], model.design.rows, model.targets[0]
    if len(predicted) > 1 or observed.kind is not fitted.kind or model.fit.outcome_kind == "time" or model.fit.exposure:
        return []
    y, unseen = _as_known(observed, Variable.of(fitted, rows))
    if fitted.levels:
        by_level = np.full(len(fitted.levels), np.nan)
        by_level[fitted.values[rows]] = target.values[rows]
        y = by_level[y]
    elif not np.array_equal(fitted.values[rows], target.values[rows]):
        return []
    scored = np.isfinite(y + predicted[0]) & ~unseen & ~observed.blank
    y, found = y[scored], predicted[0, scored]
    if len(np.unique(y)) < 2:
        return []
    lead = f"In the {words.count(len(y), 'row')} that also have {words.quoted(observed.name)},"
    if not model.fit.predicts_chances or np.any(y % 1):
        return [f"{lead} it typically misses by {amount(np.sqrt(np.mean((y - found) ** 2)), target)} (RMSE)."]
    auc, right = RocCurve.of(found, found, y, 1 - y).auc, np.mean((found > 0.5) == y)
    guess = words.percent(np.mean(y == (np.mean(target.values[rows]) > 0.5)))
    events, others = (words.percent(np.mean((found[y == side] > 0.5) == side)) for side in (1, 0))
    return [
        f"{lead} the likelier outcome is right in {words.percent(right)}, and the AUC is {words.fixed(auc, 2)}. "
        f"Always guessing the commoner one is right in {guess}. Sensitivity is {events} and specificity {others}."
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


def _as_known(column: Column, known: Variable, takes_blanks: bool = False) -> tuple[Array, Bools]:
    """The values as the model codes them, and where there is a level that it has not seen."""
    if not known.is_category:
        return column.values, np.zeros(len(column), bool)
    seen = [known.column.levels[code] for code in known.codes]
    own = pa.array(as_spelt_in(seen, column.levels), pa.string())
    places = pc.index_in(own, pa.array(seen, pa.string())).fill_null(-1).to_numpy()
    places = recoded(column.values, places)
    return np.where(column.blank & takes_blanks, -1, known.codes[places]), (places < 0) & ~column.blank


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


def _through_steps(project: Project, model: NamedModel, new: Dataset, task: Task) -> dict[str, Column]:
    """
    The needed columns that steps make or change. The new rows go through those steps as excluded rows under the old,
    so that a mean or a cut point is still that of the rows fitted.
    """
    source, fitted = project.first.source.data, model.design.data
    used = dict.fromkeys([*model.needs, *(name for name in model.groupings if name in new)])
    wanted = [n for n in used if (fitted[n].version != source[n].version if n in source else n not in new)]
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
    longer = project.with_table(
        FIRST_TABLE, source=Source(both.stamped(new_id())), excluded=np.union1d(project.first.excluded, ids)
    )
    data = Engine().prepare(longer, task.part(0.2, 1), strict=True)
    rows, old_rows = data.rows_of(ids), data.rows_of(fitted.row_ids[model.design.rows])
    if min(rows.min(), old_rows.min()) < 0:
        # Steps have reshaped the table, so the file must already be in the final shape.
        return {}
    prepared = {}
    for name in wanted:
        if not _same(data[name].take(old_rows), fitted[name].take(model.design.rows)):
            raise UserError(
                f"{words.quoted(name)} is worked out from all rows together, so new rows cannot be given values on "
                "the same footing. Use the column that it is made from in the model."
            )
        if (column := data[name].take(rows)).blank_count < len(rows) or name in new:
            prepared[name] = column
    return prepared


def _same(one: Column, other: Column) -> bool:
    if one.is_measured and other.is_measured:
        return np.allclose(one.values, other.values, rtol=1e-9, atol=1e-12 * np.abs(other.values).max())
    return one.as_text().equals(other.as_text())
