"""The methods: where the data came from, what was done to it, and how it was analysed."""

from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import PureWindowsPath

import numpy as np

from core import VERSION, words
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.cells.rules import as_cell
from core.data.column import Kind
from core.data.dataset import Dataset
from core.design.rows import NO_REASON
from core.export.report.document import Paragraph, Span
from core.late import late
from core.options.fields import Renaming
from core.project.exclusion import rows_by_reason
from core.project.project import Entry, Project
from core.project.tried import disclosure
from core.steps.base import Step
from core.steps.conditions import in_words
from core.steps.set_column import ColumnFacts, SetColumn
from core.steps.study import SetRole

_EACH = "the column"
_NO_EXCESS = "A test for overdispersion found no clear sign of it."
_OWN_ROWS = "Rows that an analysis could not use are given with it below."


def file_name(path: str) -> str:
    """Whichever system the project was made on."""
    return PureWindowsPath(path).name


def about_data(project: Project, data: Dataset, blanks: bool) -> Iterator[Paragraph]:
    """`blanks` says whether any analysis left out rows of its own."""
    plan, table = project.report, project.table(data.table)
    source = table.source
    if not source.data.columns and not data.columns:
        return
    size = f"{words.count(len(source.data), 'row')} and {words.count(len(source.data.columns), 'column')}"
    name = words.quoted(source.path if plan.paths else file_name(source.path))
    origin = f"The data file, {name}, has {size}." if source.path else f"The data began with {size}."
    if codes := source.choices.missing:
        origin += f" In every column, {words.quoted_listing(map(as_cell, codes))} {_was(len(codes))} read as missing."
    origin = " ".join([origin, *(note.in_methods for note in source.data.notes if note.in_methods)])
    if table.parent is not None:
        origin = f"It was made from {words.quoted(project.table(table.parent).title)}."
    told = [step for step in table.steps if _bears_on_results(step)]
    prepared = "The data were prepared as follows:" if told else ""
    lead = f"The table {words.quoted(table.title)}." if len(project.tables) > 1 else "Data."
    yield _led(lead, plan.source.strip() * (table is project.first), origin, prepared)
    for _, alike in groupby(told, _but_for_its_column):
        steps = list(alike)
        for some in [steps] if len(steps) > 2 else [[step] for step in steps]:
            # A step's remarks may quote cells.
            said = [note.text for note in data.notes if plan.rows and any(note.step_id == step.id for step in some)]
            yield Paragraph.of("bullet", " ".join([_in_one_clause(some), *said]))
    yield _led("Rows left out.", *_rows_left_out(project, data), _OWN_ROWS * blanks)
    if weight := data.study.weight:
        errors = " Standard errors are by Taylor linearisation." * (weight.kind == "sampling")
        yield _led("Weights.", f"Every analysis used {weight.in_words()}.{errors}")


def _bears_on_results(step: Step) -> bool:
    """A label does not. Nor does a role, but through the analyses, which each say what they did about it."""
    return not (isinstance(step, SetRole) or (isinstance(step, ColumnFacts) and step.only_labels))


def _but_for_its_column(step: Step) -> object:
    """Equal for steps that do the same thing, each to a column of its own."""
    names = step.columns_used()
    if len(names) != 1 or step.column_made() not in (None, "", names[0]):
        return step
    return step.renamed(Renaming({names[0]: _EACH}, {})).changed(id="")


def _in_one_clause(steps: list[Step]) -> str:
    if len(steps) == 1:
        return f"{steps[0].describe()}."
    names, pattern = [step.columns_used()[0] for step in steps], _but_for_its_column(steps[0])
    assert isinstance(pattern, Step)
    return (
        f"For each of {len(names)} columns ({words.listing(names, most=len(names))}): "
        f"{words.uncapitalised(pattern.describe())}."
    )


def _rows_left_out(project: Project, data: Dataset) -> Iterator[str]:
    rows, kept = words.count(len(data), "row"), int(np.count_nonzero(data.in_use))
    if len(data) != len(project.table(data.table).source.data):
        yield f"After preparation there were {rows}."
    if kept == len(data):
        yield "No row was excluded by hand or by a filter."
        return
    yield f"Of {rows}, {words.whole(kept)} {_was(kept)} kept."
    if filtered := int(np.count_nonzero(data.filtered_out)):
        yield f"Filtering left out {words.whole(filtered)}."
    for reason, excluded in rows_by_reason(project, data).items():
        named = words.capitalised(data.name_rows(excluded))
        yield f"{named} {_was(len(excluded))} excluded ({reason or NO_REASON})."


def _was(count: int) -> str:
    return "was" if count == 1 else "were"


def about_analysis(project: Project, entry: Entry, result: Result, tables: Collection[str] | None = None) -> Paragraph:
    """`tables` are the keys of those that the report shows or sums up, if not all."""
    # With no blanks to fill, the result is that of the complete rows.
    imputed, scope = any(notice.code == "imputed" for notice in result.findings.notices), entry.scope
    given = Settings(entry.options, result, {each.id: each.title for each in project.entries}, imputed, tables)
    as_categories = [step for step in entry.steps if _only_makes_categories(step)]
    sentences = [
        f"It used the table {words.quoted(project.table(entry.table).title)}." * (len(project.tables) > 1),
        *(
            f"For this analysis alone: {words.uncapitalised(step.describe())}."
            for step in entry.steps
            if step not in as_categories
        ),
        *entry.analysis.methods(given),
        *(_NO_EXCESS for each in result.findings.notices if (each.code, each.level) == ("overdispersed", "passed")),
        _taken_as_categories([step.columns_used()[0] for step in as_categories]),
        *given.said(confidence="Intervals are at the {} level."),
        given.untold(),
        f"Only rows where {in_words(scope.filter, scope.filter_match)} were used." if scope.filter else "",
        f"The analysis was repeated for each {words.listing(scope.for_each)}." if scope.for_each else "",
        late("core.inference.imputing").in_methods(scope) if imputed else "",
        f"It is based on {result.fit.design.size_in_words}." if result.fit else "",
        *rows_dropped(result),
    ]
    return _led(f"{entry.title}.", *sentences)


def _only_makes_categories(step: Step) -> bool:
    return isinstance(step, SetColumn) and step == SetColumn(id=step.id, column=step.column, kind=Kind.CATEGORY)


def _taken_as_categories(names: list[str]) -> str:
    return f"{words.long_listing(names)} {_was(len(names))} taken as categorical." if names else ""


def rows_dropped(result: Result) -> list[str]:
    return [notice.text for notice in result.findings.notices if notice.code == "rows_dropped"]


def about_models_tried(project: Project, data: Dataset) -> Iterator[Paragraph]:
    for outcome, models in disclosure(project, data).items() if project.report.models_tried else ():
        yield _led("Models tried.", f"{len(models)} models of {words.quoted(outcome)} were fitted in all:")
        yield from (Paragraph.of("bullet", model) for model in models)


def about_program(project: Project) -> Paragraph:
    seed = f"Any random choices were made with the seed {project.seed}."
    return _led("Software.", f"The analyses were run in Plainfit {VERSION}. {seed}")


def _led(lead: str, *sentences: str) -> Paragraph:
    return Paragraph("body", (Span(lead, bold=True), Span(" " + " ".join(filter(None, sentences)))))
