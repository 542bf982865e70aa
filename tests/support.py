"""Small tables and one-line runs for tests."""

import numpy as np
import pyarrow as pa
import pytest

from core.analysis import catalogue
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.options.analyses_field import ModelsField
from core.options.tried_field import TriedField
from core.project.edits import apply_remedy
from core.project.engine import Engine
from core.project.opening import EXAMPLES
from core.project.project import Project
from core.project.recipe import entry_from_recipe
from core.project.table import Source, Table
from core.task import Task

BIRTHWEIGHT = EXAMPLES / "birthweight.csv"
SAMPLE_MODELS = (
    {"analysis": "linear", "id": "model", "outcome": "y", "terms": ["x", "group"]},
    {"analysis": "linear", "id": "smaller", "outcome": "y", "terms": ["x"]},
)


def table(columns):
    """From a dict of lists: of strings for a category, and of numbers otherwise. None is blank."""

    def column(name, cells):
        if any(isinstance(cell, str) for cell in cells[:100]):
            return converted(Column.of_text(name, pa.array(list(cells), pa.string())), Kind.CATEGORY)
        return Column(name, Kind.NUMBER, np.array(cells, float))

    return Dataset.of(column(name, cells) for name, cells in columns.items())


def project_of(data, *analyses, exclude=(), steps=()):
    entries = tuple(entry_from_recipe(analysis) for analysis in analyses)
    return Project((Table(Source(data), tuple(steps), np.array(sorted(exclude), np.int64)),), entries)


def sample_project(data, recipe, exclude=()):
    """An analysis that builds on the project's models has two after it."""
    form = catalogue()[recipe["analysis"]].options.form()
    builds_on_models = any(isinstance(option.field, ModelsField | TriedField) for option in form)
    return project_of(data, recipe, *SAMPLE_MODELS * builds_on_models, exclude=exclude)


def results_of(project, task=None):
    engine, task = Engine(), task or Task()
    data = {table.id: engine.prepare(project, task, table.id) for table in project.tables}
    return [engine.analyse(project, entry, data[entry.table], task) for entry in project.entries]


def remedied(project, notice, remedy, place=0):
    entry = project.entries[place]
    return apply_remedy(entry.id, notice, remedy, Engine().prepare(project, Task(), entry.table))(project)


def analyse(data, analysis, exclude=(), **options):
    return results_of(project_of(data, {"analysis": analysis, **options}, exclude=exclude))[0]


def raised(result):
    """The notices that are raised, by code."""
    return {notice.code: notice for notice in result.findings.notices if notice.is_raised}


def about(expected, rel=1e-7, abs=1e-12):
    """Like `pytest.approx` for a list of cells, some of which are blank or text."""
    return [pytest.approx(cell, rel=rel, abs=abs) if isinstance(cell, int | float) else cell for cell in expected]
