"""A report as Markdown, with its figures in a folder beside it."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from core.export.report.document import Block, Figure, Grid, Paragraph, Report, Span, Spans, printable
from core.files import replacing

_STARTS = {"title": "# ", "heading": "## ", "subheading": "### ", "bullet": "- "}
_MARKUP = re.compile(r"[\\`*_\[\]|~&$#^@]|<(?! )|^[-+>=:]")
_LOST_SPACE = re.compile(r"\t|(?<= ) ")


def markdown_of(report: Report, path: Path) -> bytes:
    return ("\n\n".join(_block(block, _folder(path)) for block in report.blocks) + "\n").encode()


def _folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}-figures")


def write_figures(report: Report, path: Path) -> None:
    folder = _folder(path)
    figures = {folder / _file_name(block): block for block in report.blocks if isinstance(block, Figure)}
    if figures:
        folder.mkdir(exist_ok=True)
    for file, figure in figures.items():
        with replacing(file) as draft:
            draft.write_bytes(figure.png)
    # Those of an earlier export may show what has since been taken out.
    for old in folder.glob("figure-*.png"):
        if old not in figures and re.fullmatch(r"figure-\d+", old.stem):
            old.unlink()


def _file_name(figure: Figure) -> str:
    return f"figure-{figure.number}.png"


def _block(block: Block, folder: Path) -> str:
    if isinstance(block, Paragraph):
        text = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", _spans(block.spans))
        return _STARTS.get(block.role, "") + re.sub("^ ", "&#32;", text)
    if isinstance(block, Grid):
        body = _table(block)
    else:
        body = f"![{_escaped(' '.join(block.title.split()))}]({quote(f'{folder.name}/{_file_name(block)}')})"
    return "\n\n".join([_block(block.caption(), folder), body, *(_block(note, folder) for note in block.notes())])


def _escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", printable(text))
    return _LOST_SPACE.sub(lambda space: f"&#{ord(space[0])};", text).replace("\n", "<br>")


def _spans(spans: Spans) -> str:
    def written(span: Span) -> str:
        # Emphasis cannot begin or end with a space.
        marks, inner = "**" * span.bold + "*" * span.italic, span.text.strip()
        before, _, after = span.text.partition(inner) if inner else (span.text, "", "")
        return _escaped(before) + (marks + _escaped(inner) + marks if inner else "") + _escaped(after)

    return "".join(map(written, spans))


def _table(grid: Grid) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rule = line(":--" if worded else "--:" for worded in grid.worded)
    body = (line(_spans((Span(cell),)) for cell in cells) for cells in grid.lines)
    return "\n".join([line(map(_spans, grid.headings)), rule, *body])
