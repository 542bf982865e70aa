"""Turns a project into its data and its results. The window and `plainfit run` both go through it."""

from dataclasses import replace
from functools import partial

import msgspec

from core.analysis import Context, Model
from core.data.conditions import absent_levels
from core.data.dataset import Dataset, StepNote
from core.data.groupings import groupings_version
from core.data.live import LiveStep
from core.data.row_names import could_name_rows
from core.data.step import Step, StepContext
from core.errors import UserError
from core.fingerprint import fingerprint
from core.options.analyses_field import models_named
from core.options.base import Options
from core.options.models import fits_a_model
from core.options.tried_field import outcome_compared
from core.project.cache import Cache
from core.project.evidence import with_evidence
from core.project.for_each import for_each_group
from core.project.project import Entry, Project, Tried
from core.project.reasons import with_reasons
from core.project.stage import Stage, StepFailure
from core.project.tried import TriedModel, models_tried
from core.results.result import Result
from core.task import Task

# Cached values weigh their rows, and at least this much: so up to 60 small ones are kept, or three of a million rows.
_CACHED_ROWS, _LEAST_WEIGHT = 3_000_000, 50_000
# However long the table: a model, and one result that builds on it.
_FEWEST_RESULTS = 2


def inputs_of(project: Project, entry: Entry, data: Dataset) -> str:
    """A name for everything that the entry's result depends on."""
    return fingerprint(
        _result_inputs(project, entry, data), entry.reason, [reason.digest for reason in project.reasons]
    )


def _result_inputs(project: Project, entry: Entry, data: Dataset) -> str:
    """A model's checks also read the columns that could group its rows."""
    groupings = groupings_version(data) if fits_a_model(entry.options) else []
    return fingerprint(numbers_inputs(project, entry, data), groupings)


def numbers_inputs(project: Project, entry: Entry, data: Dataset) -> str:
    """A name for what its numbers depend on. Saved columns hold it, so the same inputs must keep the same name."""
    names = (*entry.options.columns_used(), *entry.scope.columns_used(), data.label_column)
    # Some analyses name their rows from one of the leading columns of words.
    names += tuple(column.name for column in could_name_rows(data))
    versions = list(map(data.versions.get, names))
    options = entry.analysis.key, entry.options, entry.scope
    models = [(model.title, numbers_inputs(project, model, data)) for model in _models_of(project, entry)]
    models += [(each.exclusions_digest, numbers_inputs(project, each.entry, data)) for each in _tried(project, entry)]
    return fingerprint(options, versions, data.rows_version, project.seed, data.failure, *models)


def _models_of(project: Project, entry: Entry) -> list[Entry]:
    return [model for model in map(project.entry, models_named(entry.options)) if model and fits_a_model(model.options)]


def _tried(project: Project, entry: Entry) -> list[Tried]:
    return models_tried(project, outcome) if (outcome := outcome_compared(entry.options)) else []


class Engine:
    def __init__(self) -> None:
        self._stages: Cache[Stage] = Cache(_CACHED_ROWS)
        self._results: Cache[Result] = Cache(_CACHED_ROWS, _FEWEST_RESULTS)

    def prepare(self, project: Project, task: Task, strict: bool = False) -> Dataset:
        """The source after every step, with the exclusions marked. A step that fails ends it, or if `strict` raises."""
        versions = self._stage_versions(project)
        done, stage = self._latest_stage(versions) or (0, Stage(project.source.data))
        failure = None
        for index in range(done, len(project.steps)):
            step, part = project.steps[index], task.share(index, len(versions))
            part.progress(0)
            try:
                stage = stage.after(step, StepContext(project.tables, part), project.excluded, versions[index])
            except UserError as error:
                if strict:
                    raise
                failure = _failure(step, error)
                break
            self._stages.put(versions[index], stage, max(len(stage.data), _LEAST_WEIGHT))
        try:
            data = stage.settled(StepContext(project.tables, task.part(1, 1)), project.excluded).data
        except StepFailure as error:
            if strict:
                raise UserError(_failure(error.step, error).text) from None
            data, failure = stage.data.excluding(project.excluded), failure or _failure(error.step, error)
        return replace(data, notes=(*data.notes, failure)) if failure else data

    def prepare_whole(self, project: Project, task: Task) -> Dataset:
        """For work that a failed step rules out. It raises what the table would say."""
        data = self.prepare(project, task)
        if data.failure:
            raise UserError(data.failure.text)
        return data

    @staticmethod
    def _stage_versions(project: Project) -> list[str]:
        versions, exclusions = [project.source.data.version], project.exclusions_digest
        for step in project.steps:
            reads = step.reads_exclusions or (isinstance(step, LiveStep) and step.reads_rows())
            versions.append(fingerprint(versions[-1], step.digest, exclusions if reads else None))
        return versions[1:]

    def _latest_stage(self, versions: list[str]) -> tuple[int, Stage] | None:
        for done in range(len(versions), 0, -1):
            if (stage := self._stages.get(versions[done - 1])) is not None:
                return done, stage
        return None

    def analyse(self, project: Project, entry: Entry, data: Dataset, task: Task) -> Result:
        """`data` is what `prepare` gave for this project."""
        if data.failure:
            raise UserError(data.failure.text)
        entry.options.check(data)
        entry.scope.check(data)
        inputs = _result_inputs(project, entry, data)
        if (result := self._results.get(inputs)) is None:
            task.progress(0)
            models = self.models(project, entry, data)
            result = _result(entry, Context(entry.scope.narrowed(data), task, project.seed, models))
            self._results.put(inputs, result, max(len(data), _LEAST_WEIGHT))
        return _with_reasons(result, project, entry, data) if project.reasons or entry.reason else result

    def models(self, project: Project, entry: Entry, data: Dataset) -> tuple[Model, ...]:
        """Those that the entry builds on."""
        named = tuple(self.model(project, model, data) for model in _models_of(project, entry))
        return named + tuple(self._tried_model(project, tried, data) for tried in _tried(project, entry))

    def model(self, project: Project, entry: Entry, data: Dataset) -> Model:
        return Model(entry.title, entry.options, partial(self.analyse, project, entry, data), id=entry.id)

    def _tried_model(self, project: Project, tried: Tried, data: Dataset) -> TriedModel:
        def run(options: Options, rows: Dataset, task: Task) -> Result:
            return self.analyse(project, Entry(tried.entry.analysis, options), rows, task)

        def as_tried(task: Task) -> Result:
            return self.analyse(project, tried.entry, data.excluding(tried.excluded), task)

        return TriedModel(tried.entry.title, tried.entry.options, as_tried, tried, run)


def _failure(step: Step, error: UserError) -> StepNote:
    step = error.step if isinstance(error, StepFailure) else step
    return StepNote(step.id, f"A step cannot be done: {step.describe()}. {error}", failed=True)


def _result(entry: Entry, context: Context) -> Result:
    run, scope = partial(with_evidence, entry.analysis.run, entry.options), entry.scope
    if not entry.analysis.needs_data:
        return run(context)
    result = for_each_group(run, scope, context) if scope.for_each else run(context)
    said = filter(None, [scope.disclosure(context.data), absent_levels(context.data, scope.filter)])
    return replace(result, findings=msgspec.structs.replace(result.findings, context=(*result.findings.context, *said)))


def _with_reasons(result: Result, project: Project, entry: Entry, data: Dataset) -> Result:
    """Added after the cache, so that giving a reason refits nothing."""
    findings = with_reasons(result.findings, project, entry.scope.narrowed(data))
    return replace(result, findings=msgspec.structs.replace(findings, why=entry.why))
