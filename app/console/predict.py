"""Applies a model of a recipe or a project to a new file, without the window."""

import argparse
from pathlib import Path

from app.console.printing import say
from app.log import log_to_file
from core import words
from core.errors import UserError
from core.inference.validation.named_model import NamedModel
from core.options.models import fits_a_model
from core.project.applying import apply_to_file
from core.project.engine import Engine
from core.project.opening import open_project
from core.project.project import Entry
from core.task import Task


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="plainfit predict", description="Adds a model's predictions to a new file.")
    parser.add_argument("project", type=Path, help="a recipe (.json) or a .plainfit project")
    parser.add_argument("new", type=Path, help="the data file to predict for")
    parser.add_argument("output", type=Path, help="the .csv, .xlsx, .sav or .parquet file to write")
    parser.add_argument("--model", help="the name or id of the analysis, if there are several")
    options, engine, task = parser.parse_args(arguments), Engine(), Task()
    log_to_file()
    project = open_project(options.project, task).project
    entry = _chosen(project.entries, options.model)
    model = NamedModel.of(engine.model(project, entry, engine.prepare(project, task, entry.table)), task)
    say(*apply_to_file(project, entry, model, options.new, task).write(options.output, task))
    return 0


def _chosen(entries: tuple[Entry, ...], wanted: str | None) -> Entry:
    models = [entry for entry in entries if fits_a_model(entry.options)]
    if not models:
        raise UserError("There is no model to apply. Add a regression first.")
    matching = [entry for entry in models if wanted in (None, entry.id, entry.title)]
    if len(matching) != 1:
        titles = words.quoted_listing([entry.title for entry in models], "or")
        raise UserError(f"Say which model with --model: {titles}. If two share a name, rename one.")
    return matching[0]
