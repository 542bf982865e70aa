"""`plainfit run`."""

import argparse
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
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="also write a report: .docx, .pdf, .html, .md, or .xlsx for all the tables; may be given more than once",
    )
    parser.add_argument(
        "--figures",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="also write the figures: .pdf, .svg, .tif or .png",
    )
    options = parser.parse_intermixed_args(arguments)
    return _run(options.files, options.data, options.json, options.report, options.figures)


def _run(files: list[Path], other_data: Path | None, as_json: bool, reports: list[Path], figures: list[Path]) -> int:
    log_to_file()
    reported, succeeded = [], True
    for file in files:
        engine = Engine()
        run = run_file(file, other_data, engine)
        say(json_line(run) if as_json else run_text(run))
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
