"""Sets a report in pages, as plain values. The PDF and the preview both paint these."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from core.export.report.document import MARGIN, TYPES, Block, Figure, Grid, Paragraph, Report, Span, Spans
from core.export.report.fitting import PADDING, Measure, Piece, pieces

LEADING = 1.27
_INDENT, _CELL_GAP, _SHORT = 18, 2, 15


@dataclass(frozen=True)
class Words:
    spans: Spans
    size: float
    x: float
    width: float
    align: Literal["left", "right", "centre"] = "left"
    # Placed on a page, it stands for just one of its lines.
    y: float = 0
    line: int = 0


@dataclass(frozen=True)
class Stroke:
    x: float
    y: float
    across: float
    down: float = 0


@dataclass(frozen=True)
class Plate:
    figure: Figure
    x: float
    y: float


Mark = Words | Stroke | Plate


@dataclass
class _Band:
    """A strip across the page. A page can end only between bands."""

    height: float
    # From the band's own top.
    marks: list[Mark] = field(default_factory=list)
    with_next: bool = False
    # What opens a page that starts with this band.
    reprise: tuple["_Band", ...] = ()
    opens_block: bool = False


class Typesetter:
    def __init__(self, report: Report, count_lines: Callable[[Words], int], measure: Measure) -> None:
        self._report, self._count_lines, self._measure = report, count_lines, measure
        self._width, self._height = (side - 2 * MARGIN for side in report.style.paper)
        self.pages: list[list[Mark]] = []
        # For each block, its page and how far down that it starts.
        self.starts: list[tuple[int, float]] = []
        self._turn()

    def steps(self) -> Iterator[float]:
        """Does the work a little at a time, giving the share that is done."""
        held: list[_Band] = []
        for done, block in enumerate(self._report.blocks):
            if done and isinstance(block, Paragraph) and block.role == "title":
                self._place(held)
                held = []
                self._turn()
            for place, band in enumerate(self._bands(block)):
                held.append(replace(band, opens_block=not place))
                if not band.with_next:
                    self._place(held)
                    held = []
                yield done / len(self._report.blocks)
        self._place(held)

    def _turn(self) -> None:
        number = (Span(str(len(self.pages) + 1)),)
        self.pages.append([Words(number, 9, MARGIN, self._width, "centre", self._height + 1.4 * MARGIN)])
        self._y = 0.0

    def _place(self, bands: list[_Band]) -> None:
        """On one page, if any page could hold them."""
        together = sum(band.height for band in bands)
        for place, band in enumerate(bands):
            needed = together if not place and together <= self._height else band.height
            if self._y + needed > self._height and self._y and (band.marks or len(bands) > 1):
                self._turn()
                for each in band.reprise:
                    self._put(each)
            if band.opens_block:
                self.starts.append((len(self.pages) - 1, MARGIN + self._y))
            if band.marks or self._y:
                self._put(band)

    def _put(self, band: _Band) -> None:
        self.pages[-1] += [replace(mark, y=mark.y + MARGIN + self._y) for mark in band.marks]
        self._y += band.height

    def _bands(self, block: Block) -> Iterator[_Band]:
        if isinstance(block, Paragraph):
            yield from self._paragraph(block)
            return
        if isinstance(block, Figure):
            yield from self._paragraph(block.caption())
            yield _Band(block.height, [Plate(block, MARGIN, 0)], bool(block.note))
        else:
            for place, piece in enumerate(pieces(block, self._width, self._measure)):
                yield from self._paragraph(block.caption(" (continued)" * bool(place)))
                yield from self._table(block, piece)
        for note in block.notes():
            yield from self._paragraph(note)
        yield _Band(0 if block.note else TYPES["note"].after)

    def _paragraph(self, paragraph: Paragraph) -> Iterator[_Band]:
        kind, indent = TYPES[paragraph.role], _INDENT * (paragraph.role == "bullet")
        spans = tuple(replace(span, bold=span.bold or kind.bold) for span in paragraph.spans)
        words = Words(spans, kind.size, MARGIN + indent, self._width - indent)
        bullet: list[Mark] = [Words((Span("•"),), kind.size, MARGIN + 4, _INDENT)] if indent else []
        count = self._count_lines(words)
        yield _Band(kind.before, with_next=True)
        for line in range(count):
            # Neither its first line nor its last is left alone on a page.
            with_next = kind.with_next or (line in (0, count - 2) and count > 1)
            marks = [replace(words, line=line), *bullet * (not line)]
            yield _Band(kind.size * LEADING, marks, with_next)
        yield _Band(kind.after, with_next=kind.with_next)

    def _table(self, grid: Grid, piece: Piece) -> Iterator[_Band]:
        apa, count = self._report.style.apa, len(grid.lines)
        rule = _Band(0, [Stroke(MARGIN, 0, sum(piece.widths))], True)
        head = [rule, *self._line(grid, piece, grid.headings, True), rule]
        yield from head
        again = (*self._paragraph(grid.caption(" (continued)")), *head)
        reprise = again if sum(band.height for band in again) < self._height / 3 else ()
        for done, cells in enumerate(grid.lines, 1):
            bands = self._line(grid, piece, tuple((Span(cell),) for cell in cells), False)
            if done == count or not apa:
                bands[-1].marks.append(Stroke(MARGIN, bands[-1].height, sum(piece.widths)))
            bands[-1].with_next = bool(grid.note) if done == count else count <= _SHORT or done in (1, count - 1)
            yield from (replace(band, reprise=reprise) for band in bands)

    def _line(self, grid: Grid, piece: Piece, cells: tuple[Spans, ...], heading: bool) -> list[_Band]:
        """A band for each line of its tallest cell."""
        edges = [MARGIN + sum(piece.widths[:i]) for i in range(len(piece.widths) + 1)]
        boxes = [
            Words(cells[place], piece.size, x + PADDING, width - 2 * PADDING, "left" if grid.worded[place] else "right")
            for place, x, width in zip(piece.places, edges, piece.widths, strict=False)
        ]
        counts, bands = list(map(self._count_lines, boxes)), []
        for line in range(tallest := max(counts)):
            top, bottom = _CELL_GAP * (not line), _CELL_GAP * (line == tallest - 1)
            band = _Band(top + piece.size * LEADING + bottom, with_next=True)
            for box, count in zip(boxes, counts, strict=True):
                if 0 <= (own := line - (tallest - count) * heading) < count:
                    band.marks.append(replace(box, y=top, line=own))
            if not self._report.style.apa:
                band.marks += [Stroke(x, 0, 0, band.height) for x in edges]
            bands.append(band)
        return bands
