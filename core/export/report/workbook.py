"""A report's tables as a workbook: a sheet for each, with every digit of its numbers."""

import io
import re
from functools import cache
from typing import Any

import xlsxwriter

from core import words
from core.errors import UserError
from core.export.report.document import Grid, Paragraph, Report, plain
from core.results.table import ShownTable
from core.task import Task

_MOST_LINES, _MOST_COLUMNS, _LONGEST_NAME = 1_048_000, 16_384, 31
_FIRST_LINE, _WIDEST = 3, 50


def workbook_of(report: Report, task: Task) -> bytes:
    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    book.set_properties({"title": " ".join(report.title.split()), "author": " ".join(report.author.split())})
    look = cache(lambda **properties: book.add_format(properties))
    contents, section = book.add_worksheet("Contents"), ""
    contents.write_string(0, 0, report.title, look(bold=True))
    contents.write_row(2, 0, ("Sheet", "Analysis", "Table"), look(bold=True, bottom=1))
    contents.set_column(1, 2, _WIDEST)
    for done, block in enumerate(report.blocks):
        task.progress(done / len(report.blocks))
        if isinstance(block, Paragraph) and block.role == "subheading":
            section = plain(block.spans)
        elif isinstance(block, Grid):
            name = re.sub(r"[\W_]+", " ", f"{block.number} {block.table.title}")[:_LONGEST_NAME].strip()
            _fill(book.add_worksheet(name), block, section, look, task)
            contents.write_url(2 + block.number, 0, f"internal:'{name}'!A1", string=str(block.number))
            contents.write_string(2 + block.number, 1, section)
            contents.write_string(2 + block.number, 2, block.title)
    if len(book.worksheets()) == 1:
        raise UserError("There are no tables to write. Finish an analysis, and include it in the report.")
    book.close()
    return file.getvalue()


def _fill(sheet: Any, grid: Grid, section: str, look: Any, task: Task) -> None:
    shown = ShownTable(grid.table)
    if shown.height > _MOST_LINES or shown.width > _MOST_COLUMNS:
        raise UserError(
            f"{words.quoted(grid.title)} in {words.quoted(section)} is too large for a sheet. Leave it out."
        )
    sheet.write_string(0, 0, section, look(bold=True))
    sheet.write_string(1, 0, grid.title, look(italic=True))
    for place in range(shown.width):
        task.check()
        side, widest = "left" if shown.is_worded(place) else "right", 0
        for line in range(shown.height):
            text, number = shown.text(line, place), shown.number(line, place)
            ruled = {"top": int(not line), "bottom": int(line in (0, shown.height - 1)), "align": side}
            if number is None:
                cell = look(**ruled, bold=not line, num_format="@", text_wrap="\n" in text)
                sheet.write_string(_FIRST_LINE + line, place, text, cell)
            else:
                sheet.write_number(_FIRST_LINE + line, place, number, look(**ruled, num_format=_format_like(text)))
            widest = max(widest, len(text))
        sheet.set_column(place, place, min(widest + 3, _WIDEST))
    sheet.write_string(_FIRST_LINE + shown.height + 1, 0, grid.table.note)
    sheet.freeze_panes(_FIRST_LINE + 1, 1)


def _format_like(shown: str) -> str:
    """The spreadsheet supplies its own decimal mark."""
    if shown.startswith("<"):
        return "0.0E+00"
    if "e" in shown:
        return "0.00E+00"
    decimals = len(shown.removesuffix("%").partition(".")[2])
    return "#,##0" + ("." + "0" * decimals) * bool(decimals) + '"%"' * shown.endswith("%")
