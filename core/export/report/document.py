"""A report as plain values, which every format is written from."""

import re
from dataclasses import dataclass
from typing import Literal

from core.export.report.style import Style
from core.project.figure_plan import FigurePlan
from core.results.look import PlotLook
from core.results.plot import PlotSpec
from core.results.table import Table

Role = Literal["title", "byline", "heading", "subheading", "body", "bullet", "caption", "note"]
# In points, as are all lengths in a report.
MARGIN = 72
_UNPRINTABLE = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"} | {0x7F: 0x2421}


@dataclass(frozen=True)
class Type:
    """How the paragraphs of one role are set."""

    size: float
    before: float = 0
    after: float = 0
    bold: bool = False
    with_next: bool = False


TYPES: dict[Role, Type] = {
    "title": Type(20, after=8, bold=True, with_next=True),
    "byline": Type(12, after=12),
    "heading": Type(15, 18, 6, bold=True, with_next=True),
    "subheading": Type(12.5, 14, 5, bold=True, with_next=True),
    "body": Type(11, after=6),
    "bullet": Type(10, after=3),
    "caption": Type(10.5, 12, 4, with_next=True),
    "note": Type(9, 4, 8),
}


@dataclass(frozen=True)
class Span:
    text: str
    bold: bool = False
    italic: bool = False


Spans = tuple[Span, ...]


@dataclass(frozen=True)
class Paragraph:
    role: Role
    spans: Spans

    @classmethod
    def of(cls, role: Role, text: str) -> "Paragraph":
        return cls(role, (Span(text),))


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    """A table or a figure. Copied by itself, it has no number."""

    title: str
    note: str = ""
    number: int = 0

    @property
    def noun(self) -> str:
        return "Table" if isinstance(self, Grid) else "Figure"

    def caption(self, suffix: str = "") -> Paragraph:
        title = Span(self.title + suffix, italic=True)
        return Paragraph("caption", (Span(f"{self.noun} {self.number}\n", True), title) if self.number else (title,))

    def notes(self) -> list[Paragraph]:
        return [Paragraph("note", (Span("Note.", italic=True), Span(f" {self.note}")))] if self.note else []


@dataclass(frozen=True, kw_only=True)
class Grid(Exhibit):
    headings: tuple[Spans, ...]
    lines: tuple[tuple[str, ...], ...]
    # For each column, whether it holds words, which go to the left and may wrap.
    worded: tuple[bool, ...]
    # All of its numbers, unrounded.
    table: Table


@dataclass(frozen=True, eq=False)
class Drawing:
    """What it takes to paint a plot. `spec` has been through `core.plots.styled` with this look."""

    spec: PlotSpec
    look: PlotLook
    style: Style


@dataclass(frozen=True, eq=False)
class Montage:
    """A figure of several plots. A panel whose plot cannot be made has None."""

    plan: FigurePlan
    drawings: tuple[Drawing | None, ...]
    caption: str
    failures: tuple[str, ...]


@dataclass(frozen=True)
class Images:
    png: bytes
    # For a format that takes a drawing, beside the image that it falls back on.
    svg: bytes = b""


@dataclass(frozen=True, kw_only=True)
class Figure(Exhibit):
    width: float
    height: float
    # For a format that paints its own, the drawing.
    picture: Images | Drawing

    @property
    def png(self) -> bytes:
        assert isinstance(self.picture, Images)
        return self.picture.png


Block = Paragraph | Grid | Figure


@dataclass(frozen=True)
class Report:
    title: str
    author: str
    style: Style
    blocks: tuple[Block, ...]


def plain(spans: Spans) -> str:
    return "".join(span.text for span in spans)


def printable(text: str) -> str:
    """Documents cannot hold control characters, so these show as their symbols, such as ␛."""
    if text.isprintable():
        return text
    text = re.sub("\r\n?|[\x85\u2028\u2029]", "\n", text).translate(_UNPRINTABLE)
    return re.sub("[\x80-\x9f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
