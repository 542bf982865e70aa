"""Exports a recipe or a project as a script in R or Python, without the window."""

import argparse
from pathlib import Path

from app.console.printing import say
from app.log import log_to_file
from core import words
from core.errors import UserError
from core.export.scripts.export import export_script, language_of
from core.export.scripts.writing import analysis_script, project_script
from core.project.engine import Engine
from core.project.opening import open_project
from core.project.project import Entry
from core.task import Task


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="plainfit script", description="Writes a script, with its data beside it.")
    parser.add_argument("project", type=Path, help="a recipe (.json) or a .plainfit project")
    parser.add_argument("output", type=Path, help="the .R or .py file to write")
    parser.add_argument("--analysis", help="only the analysis of this name, id or number, on its prepared data")
    options, engine, task = parser.parse_args(arguments), Engine(), Task()
    log_to_file()
    language_of(options.output)
    project = open_project(options.project, task).project
    if options.analysis is None:
        written = project_script(engine, project, task)
    else:
        written = analysis_script(engine, project, _chosen(project.entries, options.analysis), task)
    files = export_script(written, options.output, task)
    say(f"Wrote {words.quoted_listing([options.output.name, *files])}.", *written.remarks)
    return 1 if written.remarks else 0


def _chosen(entries: tuple[Entry, ...], wanted: str) -> Entry:
    matching = [entry for number, entry in enumerate(entries, 1) if wanted in (entry.id, entry.title, str(number))]
    if len(matching) != 1:
        known = words.listing([f"{i} for {words.quoted(each.title)}" for i, each in enumerate(entries, 1)], "or", 30)
        raise UserError(f"Say which analysis: {known}." if entries else "There is no analysis. Leave out --analysis.")
    return matching[0]
