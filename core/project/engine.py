"""Turns a project into its data and its results. The window and `plainfit run` both go through it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

import msgspec
import numpy as np

from core import words
from core.analysis import Context, ModelSource, TriedModel
from core.analysis.result import Result
from core.data.column import Column
from core.data.dataset import FIRST_TABLE, Dataset, StepNote
from core.data.groupings import groupings_version
from core.data.row_names import could_name_rows
from core.design.weights import WAY_OUT, with_weights_checked
from core.errors import UserError
from core.fingerprint import fingerprint
from core.inference.validation.tested import TestedModel
from core.late import late
from core.options.analyses_field import model_asked_about, model_tested, models_named
from core.options.base import Options
from core.options.models import fits_a_model
from core.options.tried_field import outcome_compared
from core.project.cache import Cache
from core.project.evidence import with_evidence
from core.project.exclusion import with_reasons
from core.project.for_each import for_each_group
from core.project.ignoring import with_roles_heeded
from core.project.option_print import printed_options
from core.project.project import Entry, Project, Tried
from core.project.settling import settled_result
from core.project.stage import Stage, StepFailure
from core.project.table import Table
from core.project.tried import models_tried, settings_in_words, terms_in_words
from core.steps.base import Step, StepContext
from core.steps.conditions import absent_levels
from core.steps.live import LiveStep
from core.steps.several import PART
from core.task import Task

# Cached values weigh their rows, and at least this much: so up to 60 small ones are kept, or three of a million rows.
_CACHED_ROWS, _LEAST_WEIGHT = 3_000_000, 50_000
# However long the table: a model, and one result that builds on it.
_FEWEST_RESULTS = 2
# And a table, and one that is made from it.
_FEWEST_STAGES = 2


def inputs_of(project: Project, entry: Entry, data: Dataset) -> str:
    """A name for everything that the entry's result depends on."""
    reasons = [reason.digest for table in project.ancestry(entry.table) for reason in table.reasons]
    return fingerprint(_result_inputs(project, entry, data), entry.reason, reasons, _provenance(project, data))


def _result_inputs(project: Project, entry: Entry, data: Dataset) -> str:
    """What is said of a result also depends on the study's roles, and on the columns that could group its rows."""
    groupings = groupings_version(data) if entry.options.columns_used() else []
    return fingerprint(numbers_inputs(project, entry, data), groupings)


def numbers_inputs(project: Project, entry: Entry, data: Dataset) -> str:
    """A name for what its numbers depend on. Saved columns hold it, so the same inputs must keep the same name."""
    names = (*entry.columns_used(), data.label_column)
    # Some analyses name their rows from one of the leading columns of words.
    names += tuple(column.name for column in could_name_rows(data))
    versions = list(map(data.versions.get, names))
    models = [(model.title, numbers_inputs(project, model, data)) for model in _models_of(project, entry)]
    models += [(each.exclusions_digest, numbers_inputs(project, each.entry, data)) for each in _tried(project, entry)]
    if tested := _tested(project, entry):
        # Its table may not have been worked out, so this goes by what that is made from.
        made_from = [
            (each.title, each.source.data.version, [step.digest for step in each.steps], each.exclusions_digest)
            for each in project.ancestry(tested.table)
        ]
        models.append((tested.title, fingerprint(_settings(tested), made_from, list(data.versions.items()))))
    weight = data.study.weight
    weights = [(weight, *map(data.versions.get, weight.columns))] if weight else []
    return fingerprint(_settings(entry), versions, data.rows_version, project.seed, data.failure, *models, *weights)


def _settings(entry: Entry) -> tuple[object, ...]:
    key = entry.analysis.key
    return key, printed_options(entry.options, key), printed_options(entry.scope, "scope"), *entry.steps


def _tested(project: Project, entry: Entry) -> Entry | None:
    model = project.entry(model_tested(entry.options))
    return model if model and fits_a_model(model.options) else None


def _models_of(project: Project, entry: Entry) -> list[Entry]:
    named = map(project.entry, models_named(entry.options))
    return [model for model in named if model and model.table == entry.table and fits_a_model(model.options)]


def _tried(project: Project, entry: Entry) -> list[Tried]:
    return models_tried(project, entry.table, outcome) if (outcome := outcome_compared(entry.options)) else []


def own_steps(project: Project, entry: Entry) -> tuple[Step, ...]:
    """With those of the model that it asks about. Several models may read a column in different ways."""
    models = [*_models_of(project, entry), *(tried.entry for tried in _tried(project, entry))]
    alone = model_asked_about(entry.options) is not None
    steps = [step for model in models for step in model.steps if alone or step.column_made()]
    return tuple({step.digest: step for step in (*steps, *entry.steps)}.values())


@words.writing(words.PLAIN)
def stepped(data: Dataset, steps: tuple[Step, ...], task: Task) -> Dataset:
    """After an analysis's own steps. A column that one makes hides any that the table has of that name."""
    if data.failure:
        raise UserError(data.failure.text)
    for step in steps:
        try:
            step.check(data)
            inputs = [data[name].version for name in step.columns_used()]
            made = step.apply(data.without({step.column_made()}), StepContext({}, task))
        except UserError as error:
            raise UserError(f"A step of this analysis cannot be done: {step.describe()}. {error}") from None
        rows = data.rows_version if isinstance(step, LiveStep) and step.reads_rows() else None
        version = fingerprint(step.digest, inputs, rows)
        columns = (column if column.version else replace(column, version=version) for column in made.columns)
        data = replace(data, columns=tuple(columns))
    return data


class Engine:
    def __init__(self) -> None:
        self._stages: Cache[Stage] = Cache(_CACHED_ROWS, _FEWEST_STAGES)
        # Each in every notation that it has been read in.
        self._results: Cache[dict[words.Notation, Result]] = Cache(_CACHED_ROWS, _FEWEST_RESULTS)

    # Steps name columns and levels, which no report may respell.
    @words.writing(words.PLAIN)
    def prepare(self, project: Project, task: Task, table_id: str = FIRST_TABLE, strict: bool = False) -> Dataset:
        """The table after every step, with the exclusions marked. A step that fails ends it, or if `strict` raises."""
        table = project.table(table_id)
        start = Stage(table.source.data)
        if table.parent is not None:
            parent, task = self.prepare(project, task.part(0, 0.3), table.parent, strict), task.part(0.3, 1)
            if parent.failure:
                title = words.quoted(project.table(table.parent).title)
                text = f"This table is made from {title}. {parent.failure.text}"
                return replace(start.data, table=table_id, notes=(StepNote("", text, failed=True),))
            start = Stage.following(parent, task.part(0, 0))
        return replace(self._after_steps(start, table, project, task, strict), table=table_id)

    def _after_steps(self, start: Stage, table: Table, project: Project, task: Task, strict: bool) -> Dataset:
        versions = self._stage_versions(start, table)
        done, stage = self._latest_stage(versions) or (0, start)
        failure = None
        for index in range(done, len(table.steps)):
            step, part = table.steps[index], task.share(index, len(versions))
            part.progress(0)
            try:
                stage = stage.after(step, StepContext(project.snapshots, part), table.excluded, versions[index])
            except UserError as error:
                if strict:
                    raise
                failure = _failure(step, error)
                break
            self._stages.put(versions[index], stage, max(len(stage.data), _LEAST_WEIGHT))
        try:
            data = stage.settled(StepContext(project.snapshots, task.part(1, 1)), table.excluded).data
        except StepFailure as error:
            if strict:
                raise UserError(_failure(error.step, error).text) from None
            data, failure = stage.data.excluding(table.excluded), failure or _failure(error.step, error)
        notes = (*data.notes, failure) if failure else data.notes
        # What the parts of a step say, the step says.
        return replace(data, notes=tuple(replace(note, step_id=note.step_id.partition(PART)[0]) for note in notes))

    def prepare_whole(self, project: Project, task: Task, table_id: str = FIRST_TABLE) -> Dataset:
        """For work that a failed step rules out. It raises what the table would say."""
        data = self.prepare(project, task, table_id)
        if data.failure:
            raise UserError(data.failure.text)
        return data

    @staticmethod
    def _stage_versions(start: Stage, table: Table) -> list[str]:
        versions, exclusions = [start.data.version], table.exclusions_digest
        for step in table.steps:
            reads = step.reads_exclusions or (isinstance(step, LiveStep) and step.reads_rows())
            versions.append(fingerprint(versions[-1], step.digest, exclusions if reads else None))
        return versions[1:]

    def _latest_stage(self, versions: list[str]) -> tuple[int, Stage] | None:
        for done in range(len(versions), 0, -1):
            if (stage := self._stages.get(versions[done - 1])) is not None:
                return done, stage
        return None

    def analyse(self, project: Project, entry: Entry, data: Dataset, task: Task) -> Result:
        """`data` is what `prepare` gave for its table."""
        own = stepped(data, own_steps(project, entry), task.part(0, 0))
        own = entry.options.reading(own)
        entry.options.check(own)
        entry.scope.check(own)
        inputs = _result_inputs(project, entry, data)
        if (versions := self._results.get(inputs)) is None:
            task.progress(0)
            context = Context(entry.scope.narrowed(own), task, project.seed, self.models(project, entry, data))
            with words.writing(words.UNSETTLED):
                versions = {words.UNSETTLED: _result(entry, context)}
            self._results.put(inputs, versions, max(len(data), _LEAST_WEIGHT))
        if words.notation() not in versions:
            versions[words.notation()] = settled_result(versions[words.UNSETTLED])
        return _explained(versions[words.notation()], project, entry, own)

    def models(self, project: Project, entry: Entry, data: Dataset) -> tuple[ModelSource, ...]:
        """Those that the entry builds on."""
        if tested := _tested(project, entry):
            return (self._tested_model(project, tested, entry.table),)
        named = tuple(self.model(project, model, data) for model in _models_of(project, entry))
        return named + tuple(self._tried_model(project, tried, data) for tried in _tried(project, entry))

    def model(self, project: Project, entry: Entry, data: Dataset) -> ModelSource:
        result = partial(self.analyse, project, entry, data)
        own = _own_columns(entry, data)
        return ModelSource(entry.title, entry.analysis, entry.options, result, id=entry.id, own_columns=own)

    def _tested_model(self, project: Project, entry: Entry, tested_on: str) -> TestedModel:
        def result(task: Task) -> Result:
            try:
                data = self.prepare_whole(project, task.part(0, 0.1), entry.table)
                return self.analyse(project, entry, data, task.part(0.1, 1))
            except UserError as error:
                raise UserError(f"{words.quoted(entry.title)} has no result. {error}") from None

        def prepared(names: Sequence[str], new: Dataset, task: Task) -> dict[str, Column]:
            return late("core.project.applying").prepared_like(project, entry, names, new, task)

        table = project.table(entry.table).title * (entry.table != tested_on)
        return TestedModel(entry.title, entry.analysis, entry.options, result, table, prepared, id=entry.id)

    def _tried_model(self, project: Project, tried: Tried, data: Dataset) -> TriedModel:
        entry = tried.entry

        def run(options: Options, rows: Dataset, task: Task) -> Result:
            return self.analyse(project, Entry(entry.analysis, options, table=entry.table), model.reading(rows), task)

        def as_tried(task: Task) -> Result:
            return self.analyse(project, entry, data.excluding(tried.excluded), task)

        model = TriedModel(
            entry.title,
            entry.analysis,
            entry.options,
            as_tried,
            entry.scope,
            tried.excluded,
            terms_in_words(tried),
            partial(settings_in_words, tried),
            run,
            own_columns=_own_columns(entry, data),
        )
        return model


def _own_columns(entry: Entry, data: Dataset) -> Callable[[], tuple[Column, ...]]:
    def columns() -> tuple[Column, ...]:
        own = stepped(data, entry.steps, Task())
        return tuple(column for column in own.columns if column.version != data.versions.get(column.name))

    return cache(columns) if entry.steps else tuple


def _failure(step: Step, error: UserError) -> StepNote:
    step = error.step if isinstance(error, StepFailure) else step
    return StepNote(step.id, f"A step cannot be done: {step.describe()}. {error}", True, str(error))


def _result(entry: Entry, context: Context) -> Result:
    run, scope = partial(with_evidence, entry.analysis.run, entry.options), entry.scope
    if not entry.analysis.needs_data:
        return run(context)
    if scope.impute:
        run = partial(_imputed, entry)
    if (weight := context.data.study.weight) and weight.kind not in entry.analysis.weights:
        raise UserError(
            f"This table has {weight.in_words()}, which this analysis cannot honour. "
            f"Choose another, or turn the weights off {WAY_OUT}."
        )
    disclosure, context = scope.disclosure(context.data), replace(context, data=with_weights_checked(context.data))
    result = for_each_group(run, scope, context) if scope.for_each else run(context)
    said = filter(None, [_about_weights(context.data), disclosure, absent_levels(context.data, scope.filter)])
    return with_roles_heeded(replace(result, findings=result.findings.ending_with(*said)), entry, context)


def _imputed(entry: Entry, context: Context) -> Result:
    complete = with_evidence(entry.analysis.run, entry.options, replace(context, task=context.task.part(0, 0.2)))
    rest = replace(context, task=context.task.part(0.2, 1))
    return late("core.inference.imputing").with_imputation(complete, entry.options, entry.scope, rest)


def _about_weights(data: Dataset) -> str:
    if not (weight := data.study.weight):
        return ""
    cases = f": {words.count(data.cases_in(data.in_use), 'case')} in all" * (weight.kind == "frequency")
    return f"With {weight.in_words()}{cases}."


def _explained(result: Result, project: Project, entry: Entry, data: Dataset) -> Result:
    """Added after the cache, so that giving a reason or renaming a table refits nothing."""
    findings, provenance = result.findings, _provenance(project, data) if entry.analysis.needs_data else ""
    if any(table.reasons for table in project.ancestry(entry.table)):
        findings = with_reasons(findings, project, entry.scope.narrowed(data))
    if entry.reason or provenance:
        findings = msgspec.structs.replace(findings, why=entry.why).ending_with(*filter(None, [provenance]))
    return result if findings is result.findings else replace(result, findings=findings)


def _provenance(project: Project, data: Dataset) -> str:
    """So that a result, wherever it is pasted, says which table it is of, and what was left out on the way."""
    if data.table == FIRST_TABLE:
        return ""
    said = f"From the table {words.quoted(project.table(data.table).title)}"
    while data.lineage:
        data = data.lineage.parent
        said += f", made from {words.quoted(project.table(data.table).title)}"
        if unused := len(data) - int(np.count_nonzero(data.in_use)):
            said += f" without {words.count(unused, 'row that is', 'rows that are')} excluded or filtered out"
    return f"{said}."
