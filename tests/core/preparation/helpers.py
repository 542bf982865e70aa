"""Runs steps, written as a recipe writes them, on small tables."""

from core.data.column import Kind
from core.project import edits
from core.project.engine import Engine
from core.steps.base import step_from_recipe
from core.task import Task
from tests.support import project_of, table


def with_steps(project, *steps):
    for step in steps:
        project = edits.put_step(step_from_recipe(step) if isinstance(step, dict) else step)(project)
    return project


def data_of(project):
    return Engine().prepare(project, Task(), strict=True)


def prepared(columns, *steps, exclude=()):
    return data_of(with_steps(project_of(table(columns), exclude=exclude), *steps))


def cells(data, name=None):
    """Of the last column unless one is named. Numbers as floats, all else as text, and None for a blank."""
    column = data[name] if name else data.columns[-1]
    read = (lambda row: float(column.values[row])) if column.kind is Kind.NUMBER else column.cell
    return [None if column.blank[row] else read(row) for row in range(len(data))]


def said(data):
    return " ".join(note.text for note in data.notes)


def keep(column, test, *values):
    return {"step": "filter", "conditions": [{"column": column, "test": test, "values": values}]}
