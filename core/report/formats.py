"""The kinds of file that a report is written as."""

from collections.abc import Callable
from pathlib import Path

from core import words
from core.errors import UserError
from core.files import replacing
from core.project.project import Project
from core.report.document import Report
from core.report.html import write_html
from core.report.markdown import write_markdown
from core.task import Task

Write = Callable[[Report, Path, Task], None]

FORMATS = {
    ".docx": "Word document",
    ".pdf": "PDF document",
    ".html": "Web page",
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


def write_report(report: Report, path: Path, write_pdf: Write, task: Task) -> None:
    """The libraries are imported late, so that the first window does not wait for them."""
    with replacing(path) as draft:
        match format_of(path):
            case ".docx":
                from core.report.word import write_word

                write_word(report, draft, task)
            case ".xlsx":
                from core.report.workbook import write_workbook

                write_workbook(report, draft, task)
            case ".pdf":
                write_pdf(report, draft, task)
            case ".html":
                write_html(report, draft, task)
            case ".md":
                write_markdown(report, draft, path, task)
        task.check()


def refuse_source(project: Project, path: Path) -> None:
    if project.source.path and path.resolve() == Path(project.source.path):
        raise UserError(
            f"{words.quoted(path.name)} is the data's own file, which is never changed. Choose another name."
        )
