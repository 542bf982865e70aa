"""Short ways to make and look at tables."""

import datetime

import pyarrow as pa

from core.data.dataset import Dataset
from core.data.kinds import column_from_text
from core.data.readers import ReadChoices, read_file
from core.steps.base import StepContext
from core.steps.set_column import SetColumn
from core.task import Task


def column_of(*cells, name="x"):
    return column_from_text(name, pa.array(cells, pa.string()))


def cells_of(column):
    return [column.cell(row) for row in range(len(column))]


def contents(data):
    return {column.name: (column.kind, cells_of(column)) for column in data.columns}


def notes_of(data):
    return " ".join(note.text for note in data.notes)


def read(path, **choices):
    return read_file(path, ReadChoices(**choices), Task())


def set_column(column, **choices):
    step = SetColumn.from_recipe({"column": column.name, **choices})
    return step.apply(Dataset.of([column]), StepContext({}, Task()))[column.name]


def days(*moment):
    return (datetime.datetime(*moment) - datetime.datetime(1970, 1, 1)) / datetime.timedelta(days=1)
