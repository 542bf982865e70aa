"""A report as a Word document, with real styles, tables and captions."""

import io
import re
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from core.export.report.document import (
    MARGIN,
    TYPES,
    Exhibit,
    Figure,
    Grid,
    Images,
    Paragraph,
    Report,
    Role,
    Span,
    Spans,
    printable,
)
from core.export.report.fitting import PADDING, Piece, pieces
from core.task import Task

_FONT = "Times New Roman"
_STYLES: dict[Role, str] = {
    "title": "Title",
    "byline": "Subtitle",
    "heading": "Heading 1",
    "subheading": "Heading 2",
    "body": "Body Text",
    "bullet": "List Bullet",
    "caption": "Caption",
    "note": "Note",
}
_W, _RULE = nsdecls("w"), 'w:val="single" w:sz="6" w:space="0" w:color="000000"'
_SVG = (
    '<a:extLst {}><a:ext uri="{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}"><asvg:svgBlip r:embed="{}" '
    'xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main"/></a:ext></a:extLst>'
)
_BREAKS = {"\n": "<w:br/>", "\t": "<w:tab/>"}
# A table of up to this many lines stays on one page.
_SHORT, _LONGEST_PROPERTY = 15, 255


def word_of(report: Report, task: Task) -> bytes:
    document = _blank(report)
    # Python-docx's own ways of adding look through the whole document each time.
    add = document.element.body[-1].addprevious
    for done, block in enumerate(report.blocks):
        task.progress(done / len(report.blocks))
        if isinstance(block, Paragraph):
            add(parse_xml(_paragraph(block)))
            continue
        add(parse_xml(_caption(block)))
        if isinstance(block, Figure):
            _add_picture(document, block)
        else:
            for place, piece in enumerate(pieces(block, report.style.paper[0] - 2 * MARGIN)):
                if place:
                    add(parse_xml(_paragraph(block.caption(" (continued)"))))
                add(parse_xml(_table(block, piece, report.style.apa)))
        for note in block.notes() or [Paragraph("note", ())] * isinstance(block, Grid):
            add(parse_xml(_paragraph(note)))
    document.save(file := io.BytesIO())
    return file.getvalue()


def _blank(report: Report) -> Document:
    document = docx.Document()
    about, section, styles = document.core_properties, document.sections[0], document.styles
    about.title, about.author = (printable(text)[:_LONGEST_PROPERTY] for text in (report.title, report.author))
    about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.now(UTC)
    package = document.part.package
    for key in [key for key, link in package.rels.items() if link.reltype.endswith("thumbnail")]:
        del package.rels[key]
    # Or Word opens it in compatibility mode.
    for setting in document.settings.element.xpath('//w:compatSetting[@w:name="compatibilityMode"]/@w:val'):
        setting.getparent().set(setting.attrname, "15")
    section.page_width, section.page_height = map(Pt, report.style.paper)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(MARGIN)
    for name in ("Note", "Table Text"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    for name in ("Normal", *_STYLES.values()):
        for inherited in styles[name].element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            inherited.getparent().remove(inherited)
    styles["Normal"].font.name = _FONT
    for role, name in _STYLES.items():
        font, spacing, wanted = styles[name].font, styles[name].paragraph_format, TYPES[role]
        font.size, font.bold, spacing.keep_with_next = Pt(wanted.size), wanted.bold, wanted.with_next
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(wanted.before), Pt(wanted.after), 1.1
    styles["Title"].paragraph_format.page_break_before = True
    cells = styles["Table Text"].paragraph_format
    cells.space_before, cells.space_after, cells.line_spacing = Pt(2), Pt(2), 1
    number = _field("PAGE", Span("1"))
    footer = f'<w:p {_W}><w:pPr><w:pStyle w:val="Note"/><w:jc w:val="center"/></w:pPr>{number}</w:p>'
    empty = section.footer.paragraphs[0]._p
    empty.getparent().replace(empty, parse_xml(footer))
    return document


def _runs(spans: Spans, size: float = 0) -> str:
    def run(span: Span) -> str:
        look = "<w:b/>" * span.bold + "<w:i/>" * span.italic + (f'<w:sz w:val="{round(2 * size)}"/>' if size else "")
        texts = (
            _BREAKS.get(text) or f'<w:t xml:space="preserve">{escape(text)}</w:t>'
            for text in re.split("([\n\t])", printable(span.text))
            if text
        )
        return f"<w:r><w:rPr>{look}</w:rPr>{''.join(texts)}</w:r>"

    return "".join(map(run, spans))


def _field(code: str, shown: Span) -> str:
    return f'<w:fldSimple w:instr="{code}">{_runs((shown,))}</w:fldSimple>'


def _styled(role: Role, runs: str) -> str:
    return f'<w:p {_W}><w:pPr><w:pStyle w:val="{_STYLES[role].replace(" ", "")}"/></w:pPr>{runs}</w:p>'


def _paragraph(paragraph: Paragraph) -> str:
    return _styled(paragraph.role, _runs(paragraph.spans))


def _caption(exhibit: Exhibit) -> str:
    """Numbered by a field, so that Word can refer to it and renumber it."""
    number = _field(f"SEQ {exhibit.noun} \\* ARABIC", Span(str(exhibit.number), bold=True))
    title = _runs((Span(f"\n{exhibit.title}", italic=True),))
    return _styled("caption", _runs((Span(f"{exhibit.noun} ", bold=True),)) + number + title)


def _add_picture(document: Document, figure: Figure) -> None:
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next, paragraph.paragraph_format.space_after = bool(figure.note), Pt(0)
    picture = paragraph.add_run().add_picture(io.BytesIO(figure.png), Pt(figure.width), Pt(figure.height))
    picture._inline.docPr.set("descr", printable(f"{figure.title}. {figure.note}"))
    if isinstance(figure.picture, Images) and figure.picture.svg:
        # Word 2016 and later draw this in place of the image ([MS-ODRAWXML] 2.26).
        part = Part(
            PackURI(f"/word/media/figure{figure.number}.svg"),
            "image/svg+xml",
            figure.picture.svg,
            document.part.package,
        )
        link = document.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
        (blip,) = picture._inline.xpath(".//a:blip")
        blip.append(parse_xml(_SVG.format(nsdecls("a", "r"), link)))


def _table(grid: Grid, piece: Piece, apa: bool) -> str:
    widths = [round(20 * width) for width in piece.widths]

    def line(cells: list[Spans], heading: bool, with_next: bool) -> str:
        under = f'<w:tcBorders><w:bottom {_RULE}/></w:tcBorders><w:vAlign w:val="bottom"/>' * heading
        written = (
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{under}</w:tcPr><w:p><w:pPr>'
            f'<w:pStyle w:val="TableText"/>{"<w:keepNext/>" * with_next}'
            f'<w:jc w:val="{"left" if grid.worded[place] else "right"}"/>'
            f'<w:rPr><w:sz w:val="{round(2 * piece.size)}"/></w:rPr></w:pPr>{_runs(cell, piece.size)}</w:p></w:tc>'
            for cell, place, width in zip(cells, piece.places, widths, strict=True)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * heading}</w:trPr>{''.join(written)}</w:tr>"

    count = len(grid.lines)
    lines = [line([grid.headings[place] for place in piece.places], True, True)]
    for done, cells in enumerate(grid.lines, 1):
        with_next = bool(grid.note) if done == count else count <= _SHORT or done == 1
        lines.append(line([(Span(cells[place]),) for place in piece.places], False, with_next))
    sides = ("top", "bottom") if apa else ("top", "left", "bottom", "right", "insideH", "insideV")
    margins = "".join(f'<w:{side} w:w="{20 * PADDING}" w:type="dxa"/>' for side in ("left", "right"))
    return (
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{''.join(f'<w:{side} {_RULE}/>' for side in sides)}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr><w:tblGrid>'
        + "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        + f"</w:tblGrid>{''.join(lines)}</w:tbl>"
    )
