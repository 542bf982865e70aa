"""`plainfit run`."""

import argparse
import sys
from pathlib import Path

from app.log import log_to_file
from core import words
from core.errors import UserError
from core.files import replacing
from core.project.headless import Run, run_file
from core.report.html import report_html
from core.report.json_line import json_line
from core.report.text import run_text


def run_command(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="plainfit run", description="Runs recipes or projects without the window.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a recipe (.json) or a .plainfit project")
    parser.add_argument("--data", type=Path, metavar="FILE", help="use this data file instead of the recipe's own")
    parser.add_argument("--json", action="store_true", help="print one line of JSON for each file")
    parser.add_argument("--report", type=Path, metavar="FILE", help="also write the results to this .html file")
    options = parser.parse_intermixed_args(arguments)
    return _run(options.files, options.data, options.json, options.report)


def _run(files: list[Path], other_data: Path | None, as_json: bool, report: Path | None) -> int:
    log_to_file()
    reported, succeeded = [], True
    for file in files:
        run = run_file(file, other_data)
        # Bytes, so that the output is UTF-8 whatever the console's code page.
        sys.stdout.buffer.write(((json_line(run) if as_json else run_text(run)) + "\n").encode(errors="replace"))
        sys.stdout.flush()
        succeeded &= run.succeeded
        if report:
            reported.append(run)
    try:
        if report:
            _write_report(reported, report)
    except UserError as error:
        print(error, file=sys.stderr)
        return 1
    return 0 if succeeded else 1


def _write_report(runs: list[Run], path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"{words.quoted(path.name)} was not written. Reports are HTML: end the name with .html.")
    with replacing(path) as draft:
        draft.write_text(report_html(runs), "utf-8")
