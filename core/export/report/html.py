"""A report as one HTML file that needs no other, and results as HTML to paste. Every piece of text is escaped."""

import json
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from itertools import groupby

from core.export.report.compose import checks, sentences
from core.export.report.document import Block, Figure, Grid, Paragraph, Report, Span, Spans, plain, printable
from core.export.report.exhibits import grid_of
from core.export.report.style import PLAIN, Style
from core.export.report.text import bare_number
from core.results.findings import Findings
from core.results.table import ShownTable
from core.task import Task

_TAGS = {"title": "h1", "heading": "h2", "subheading": "h3", "bullet": "li"}
_RULE = "0.75pt solid black"
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 17px/1.45 "Times New Roman", "Liberation Serif", serif; color: #111; background: white;
  max-width: 46em; margin: 2.5em auto; padding: 0 1em; overflow-wrap: break-word }}
h1, h2, h3, p, li, th, td {{ white-space: pre-wrap }}
h1, h2, h3 {{ line-height: 1.2; margin: 1.4em 0 0.4em }}
h2, h3, .caption {{ break-after: avoid }}
.caption {{ margin: 1.5em 0 0.4em }}
.note {{ font-size: 0.85em; margin-top: 0.4em }}
ul {{ font-size: 0.93em; padding-left: 1.4em }}
.table {{ overflow-x: auto }}
table {{ border-collapse: collapse; border: solid; border-width: 1px 0; min-width: 60%; font-size: 0.9em }}
th {{ border-bottom: 1px solid; font-weight: normal; vertical-align: bottom }}
th, td {{ padding: 0.2em 0.5em; text-align: right }}
td {{ vertical-align: top; white-space: pre }}
.words {{ text-align: left; white-space: pre-wrap; min-width: 6em }}
.grid th, .grid td {{ border: 1px solid }}
tr, img {{ break-inside: avoid }}
img {{ width: 100%; height: auto }}
@media print {{ body {{ font-size: 11pt; margin: 0 }} .table {{ overflow: visible }} table {{ font-size: 9pt }} }}
</style>
"""


def html_of(report: Report, task: Task) -> bytes:
    parts = [_PAGE.format(title=escape(printable(report.title))).encode()]
    for piece in _pieces(report.blocks, report.style, False):
        task.check()
        parts.append(piece.encode())
    return b"\n".join([*parts, b"</html>\n"])


def pasted_html(blocks: Iterable[Block], style: Style) -> str:
    """For Word and for spreadsheets, which heed only styles that are written on each cell."""
    return '<html><head><meta charset="utf-8"></head><body>' + "".join(_pieces(blocks, style, True)) + "</body></html>"


def findings_html(findings: Findings, style: Style = PLAIN) -> str:
    grids = [grid_of(table, style, whole=True) for table in findings.tables]
    return pasted_html([*sentences(findings), *checks(findings.notices), *grids], style)


def _pieces(blocks: Iterable[Block], style: Style, pasted: bool) -> Iterable[str]:
    for listed, run in groupby(blocks, lambda block: isinstance(block, Paragraph) and block.role == "bullet"):
        written = (_block(block, style, pasted) for block in run)
        yield from ["<ul>", *written, "</ul>"] if listed else written


def _block(block: Block, style: Style, pasted: bool) -> str:
    if isinstance(block, Paragraph):
        tag = _TAGS.get(block.role, "p")
        return f'<{tag} class="{block.role}">{_spans(block.spans)}</{tag}>'
    if isinstance(block, Figure):
        about = escape(printable(block.title))
        body = f'<img alt="{about}" src="data:image/png;base64,{b64encode(block.png).decode()}">'
    else:
        body = _pasted_table(block, style) if pasted else _table(block, style)
    return "".join([_block(block.caption(), style, pasted), body, *(_block(n, style, pasted) for n in block.notes())])


def _spans(spans: Spans) -> str:
    def written(span: Span) -> str:
        text = escape(printable(span.text)).replace("\n", '<br style="mso-data-placement:same-cell">')
        text = f"<em>{text}</em>" if span.italic else text
        return f"<strong>{text}</strong>" if span.bold else text

    return "".join(map(written, spans))


def _table(grid: Grid, style: Style) -> str:
    def line(cells: Iterable[Spans], tag: str) -> str:
        kinds = (' class="words"' * worded for worded in grid.worded)
        return "<tr>" + "".join(f"<{tag}{k}>{_spans(c)}</{tag}>" for c, k in zip(cells, kinds, strict=True)) + "</tr>"

    body = "\n".join(line(((Span(cell),) for cell in cells), "td") for cells in grid.lines)
    table = f"<table><thead>{line(grid.headings, 'th')}</thead>\n<tbody>{body}</tbody></table>"
    return f'<div class="table{" grid" * (not style.apa)}">{table}</div>'


def _pasted_table(grid: Grid, style: Style) -> str:
    shown = ShownTable(grid.table)

    def cell(line: int, place: int, spans: Spans) -> str:
        ruled = ["border-top"] * (not line) + ["border-bottom"] * (line in (0, len(grid.lines)))
        look = "".join(f"{side}:{_RULE};" for side in (ruled if style.apa else ["border"])) + "padding:2pt 5pt"
        side = "left" if grid.worded[place] else "right"
        if shown.number(line, place) is not None:
            return f'<td align="{side}" style="{look}">{escape(bare_number(plain(spans)))}</td>'
        # Excel, LibreOffice and Google Sheets each have their own way to be told that this is no formula or date.
        sheets = escape(json.dumps({"1": 2, "2": printable(plain(spans))}))
        as_text = f"""style="{look};mso-number-format:'\\@'" sdnum="1033;0;@" data-sheets-value="{sheets}\""""
        return f'<td align="{side}" {as_text}>{_spans(spans)}</td>'

    lines = [grid.headings, *([(Span(text),) for text in cells] for cells in grid.lines)]
    head, *body = (f"<tr>{''.join(cell(i, j, c) for j, c in enumerate(cells))}</tr>" for i, cells in enumerate(lines))
    return f'<table style="border-collapse:collapse"><thead>{head}</thead>{"".join(body)}</table>'
