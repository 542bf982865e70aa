"""`plainfit run`."""

import argparse
from functools import partial
from pathlib import Path

from app.console.printing import complain, say
from app.log import log_to_file
from core.export.report.json_line import json_line
from core.export.report.text import run_text
from core.project.engine import Engine
from core.project.headless import run_file


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="plainfit run", description="Runs recipes or projects without the window.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a recipe (.json) or a .plainfit project")
    parser.add_argument("--data", type=Path, metavar="FILE", help="use this data file instead of the recipe's own")
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each file")
    output = partial(parser.add_argument, type=Path, metavar="FILE", action="append", default=[])
    output(
        "--report",
        help="also write a report: .docx, .pdf, .html, .md, or .xlsx for all the tables; may be given more than once",
    )
    output("--figures", help="also write the figures: .pdf, .svg, .tif or .png")
    options = parser.parse_intermixed_args(arguments)
    log_to_file()
    reports, figures, reported, succeeded = options.report, options.figures, [], True
    for file in options.files:
        engine = Engine()
        run = run_file(file, options.data, engine)
        say(json_line(run) if options.json else run_text(run))
        succeeded &= run.succeeded
        if reports or figures:
            reported.append((run, engine))
    for place, path in enumerate(reports + figures):
        from app.console.report import write_figures, write_runs

        try:
            (write_runs if place < len(reports) else write_figures)(reported, path)
        except Exception as error:
            complain(error)
            succeeded = False
    return 0 if succeeded else 1
