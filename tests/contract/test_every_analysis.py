"""The battery that every analysis inherits, run on its `sample` options."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from core import manual
from core.analysis import catalogue
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError
from core.export.report.html import findings_html
from core.export.report.json_line import json_line
from core.export.report.methods import about_analysis
from core.export.scripts.writing import analysis_script
from core.options.fields import Renaming
from core.project.engine import Engine
from core.project.file import SavedProject, load_project, save_project
from core.project.headless import run_file
from core.project.project import Entry, Project
from core.project.recipe import entry_from_recipe
from core.project.table import Source, Table
from core.results.plot import Points
from core.task import Cancelled, Task
from tests.contract.answers import assert_answers_first
from tests.support import results_of, sample_project, table

ROWS = 48
ODD_NAMES = {
    "y": 'weight "kg" <b>',
    "x": "__import__('os')",
    "z": "2nd dose %, a:b^2",
    "count": "=1+1",
    "group": "Größe\n`体重`",
    "arm": "a & b\\",
    "visits": "# of visits",
}


def renamed(project, names):
    return replace(project, entries=tuple(entry.renamed(Renaming(names, {})) for entry in project.entries))


def sample_columns():
    random = np.random.default_rng(7)
    x, z = random.normal(10, 2, ROWS), random.normal(5, 1, ROWS)
    return {
        "y": 20 + x + np.arange(ROWS) % 3 + random.normal(0, 1, ROWS),
        "x": x,
        "z": z,
        "count": random.poisson(4, ROWS),
        "group": ["a", "b", "c"] * (ROWS // 3),
        "arm": ["control", "treated"] * (ROWS // 2),
        "visits": random.poisson(5, ROWS) * (np.arange(ROWS) % 5 > 1),
    }


@pytest.fixture(params=list(catalogue()))
def analysis(request):
    return catalogue()[request.param]


@pytest.fixture
def recipe(analysis):
    return {"analysis": analysis.key, **analysis.sample}


def run_whole(project):
    """Runs it, and builds everything that it offers."""
    result = results_of(project)[0]
    rows = len(project.first.source.data)
    assert_answers_first(result.findings)
    for offer in result.plots:
        spec = offer.build(Task())
        assert np.isfinite(spec.ranges).all()
        for points in (layer for layer in spec.layers if isinstance(layer, Points)):
            assert len(points.x) == len(points.y) == len(points.rows)
            assert len(spec.row_ids) == rows
    assert all(len(offer.build()) == rows for offer in result.columns)
    for shown in result.findings.tables:
        assert len({len(line) for line in shown.as_text()}) == 1
    assert not {"nan", "inf", "undefined"} & set(result.findings.summary.replace(".", " ").split())
    return result


def result_or_refusal(project):
    try:
        return run_whole(project).findings.summary
    except UserError as refusal:
        assert str(refusal).endswith((".", "?"))
        return str(refusal)


def numbers_in(result):
    return [
        cell for shown in result.findings.tables for cells in shown.columns for cell in cells if type(cell) is float
    ]


@pytest.mark.parametrize("names", [{}, ODD_NAMES], ids=["short", "long"])
def test_the_sample_gives_finished_text(recipe, names):
    data = table({names.get(name, name): cells for name, cells in sample_columns().items()})
    result = run_whole(renamed(sample_project(data, recipe), names))
    # No number is left waiting for its notation.
    assert "\\ufdd" not in repr([result.findings, *(offer.build(Task()) for offer in result.plots)])


def test_its_methods_are_written_up(recipe):
    project = sample_project(table(sample_columns()), recipe)
    text = about_analysis(project, project.entries[0], results_of(project)[0]).spans[1].text
    assert text.endswith(".") and not re.search(r"None|The method was|  | [.,]|\{", text)


def test_an_empty_form_says_what_to_do_or_gives_a_result(analysis):
    project = Project((Table(Source(table(sample_columns()))),), entries=(Entry(analysis, analysis.options()),))
    try:
        assert run_whole(project).findings.sentences
    except UserError as refusal:
        assert isinstance(refusal, Incomplete)


@pytest.mark.parametrize("rows", [0, 1, 2, 3, 5])
def test_few_rows(recipe, rows):
    whole = table(sample_columns())
    assert result_or_refusal(sample_project(Dataset.of(c.take(np.arange(rows)) for c in whole.columns), recipe))


def test_every_row_excluded(analysis, recipe):
    project = sample_project(table(sample_columns()), recipe, exclude=range(1, ROWS + 1))
    if analysis.needs_data:
        with pytest.raises(UserError, match="excluded"):
            results_of(project)


@pytest.mark.parametrize("fault", ["blank", "constant"])
def test_a_useless_column_is_handled_or_named(recipe, fault):
    whole = table(sample_columns())
    for name in entry_from_recipe(recipe).options.columns_used():
        column = whole[name]
        filling = column.values[0] if fault == "constant" else np.nan if column.is_measured else -1
        spoilt = column.changed(name=f"spoilt {name}", values=np.full_like(column.values, filling))
        try:
            run_whole(renamed(sample_project(Dataset.of([*whole.columns, spoilt]), recipe), {name: spoilt.name}))
        except UserError as refusal:
            assert spoilt.name in str(refusal)


def test_odd_names_change_no_number_and_stay_text(analysis, recipe):
    plain = sample_project(table(sample_columns()), recipe)
    data = table({ODD_NAMES[name]: cells for name, cells in sample_columns().items()})
    project = renamed(sample_project(data, recipe), ODD_NAMES)
    odd = run_whole(project)
    assert numbers_in(odd) == numbers_in(run_whole(plain))
    assert "<b>" not in findings_html(odd.findings)
    compile(analysis_script(Engine(), project, project.entries[0], Task()).text("python", "odd"), "script", "exec")


def test_excluding_a_row_is_the_same_as_not_having_it(recipe):
    columns = sample_columns()
    excluded = run_whole(sample_project(table(columns), recipe, exclude=[ROWS]))
    absent = run_whole(sample_project(table({name: cells[:-1] for name, cells in columns.items()}), recipe))
    assert numbers_in(excluded) == pytest.approx(numbers_in(absent), rel=1e-9)


def test_save_reopen_and_run_headless(recipe, tmp_path):
    project = sample_project(table(sample_columns()), recipe, exclude=[2])
    findings, path = results_of(project)[0].findings, tmp_path / "saved.plainfit"
    save_project(SavedProject(project, {project.entries[0].id: findings}), path, Task())
    reopened = load_project(path, Task())
    assert reopened.project.entries == project.entries
    assert list(reopened.findings.values()) == [findings] == [results_of(reopened.project)[0].findings]
    assert json.loads(json_line(run_file(path)))["results"][0]["summary"] == findings.summary


def test_cancel_stops_it_at_its_next_report(recipe):
    reports = []
    task = Task(reports.append)
    results_of(sample_project(table(sample_columns()), recipe), task)
    assert all(0 <= fraction <= 1 for fraction in reports)
    for stop_after in {0, len(reports) // 2} - {len(reports) - 1} | {-1}:
        seen = []
        task = Task(lambda fraction: seen.append(fraction) or (len(seen) > stop_after and task.cancel()))  # noqa: B023
        if stop_after < 0:
            task.cancel()
        with pytest.raises(Cancelled):
            results_of(sample_project(table(sample_columns()), recipe), task)
        assert len(seen) == stop_after + 1


def test_it_has_help(analysis):
    page = next(page for page in manual.pages() if page.key == analysis.key)
    assert all(option.field.help and option.field.label in page.markdown for option in analysis.options.form())
