"""The kinds of file that a report is written as."""

from collections.abc import Callable
from pathlib import Path

from core import words
from core.errors import UserError
from core.export.report.document import Report
from core.export.report.html import html_of
from core.export.report.markdown import markdown_of, write_figures
from core.files import replacing
from core.task import Task

Write = Callable[[Report, Task], bytes]

FORMATS = {
    ".docx": "Word document",
    ".pdf": "PDF document",
    ".html": "HTML page",
    ".md": "Markdown",
    ".xlsx": "Excel workbook of all tables",
}


def format_of(path: Path) -> str:
    suffix = {".htm": ".html", ".markdown": ".md"}.get(path.suffix.lower(), path.suffix.lower())
    if suffix not in FORMATS:
        raise UserError(
            f"{words.quoted(path.name)} was not written. End its name with {words.listing([*FORMATS], 'or')}."
        )
    return suffix


def write_report(report: Report, path: Path, pdf_of: Write, task: Task) -> None:
    """Nothing is touched until all is ready. Libraries are imported late, to spare the first window the wait."""
    suffix = format_of(path)
    if suffix == ".docx":
        from core.export.report.word import word_of

        content = word_of(report, task)
    elif suffix == ".xlsx":
        from core.export.report.workbook import workbook_of

        content = workbook_of(report, task)
    elif suffix == ".md":
        content = markdown_of(report, path)
    else:
        content = pdf_of(report, task) if suffix == ".pdf" else html_of(report, task)
    task.check()
    with replacing(path, task.check) as draft:
        draft.write_bytes(content)
        if suffix == ".md":
            write_figures(report, path)
