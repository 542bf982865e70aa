"""Makes a project's report from its plan."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath

from core import words
from core.data.row_names import without_row_names
from core.errors import message_for
from core.export.report import methods
from core.export.report.document import MARGIN, Block, Exhibit, Figure, Paragraph, Report, Span
from core.export.report.exhibits import Render, figure_of, grid_of
from core.export.report.footing import footing
from core.export.report.montage import montage_of
from core.export.report.parts import CHECKS, DETAIL, SENTENCES, Content, Part, chosen_parts, parts_of
from core.export.report.style import Style
from core.fingerprint import fingerprint
from core.project.engine import Engine, inputs_of, own_steps, stepped
from core.project.figure_plan import FigurePlan
from core.project.project import Entry, Project
from core.project.report_plan import AnalysisItem, HeadingItem, Item, MethodsItem, NoteItem
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.table import Table
from core.task import Cancelled, Task

_POINTS_A_MM = 72 / 25.4
_ROWS_LEFT_OUT = {"rows_excluded", "rows_dropped"}
_PROSE = {SENTENCES, DETAIL}
_VERDICTS = {
    "warning": "Warning",
    "borderline": "Borderline",
    "note": "Note",
    "passed": "Passed",
    "not_checked": "Not checked",
}


@dataclass(frozen=True)
class Section:
    """One analysis in a report."""

    blocks: tuple[Block, ...]
    # What could not be worked out. The cause may quote cells, so it is for the user and not for the reader.
    failures: tuple[str, ...]
    # All that it has to offer; None if it has no result.
    parts: list[Part] | None = None
    method: Paragraph | None = None
    drops_rows: bool = False


@dataclass(frozen=True)
class Composed:
    report: Report
    # By analysis id, what each has to offer.
    parts: dict[str, list[Part]]
    # For each item of the plan, the place of its first block.
    starts: tuple[int, ...]
    failures: tuple[str, ...]
    # By what they were made from, so that a later report need not make them again.
    sections: dict[str, Section]


@dataclass
class Composer:
    """With no `render`, it makes a workbook's report: every table, and no plots."""

    engine: Engine
    project: Project
    system: Style
    render: Render | None
    earlier: dict[str, Section] = field(default_factory=dict)

    def compose(self, task: Task) -> Composed:
        self._style = self.system.following(self.project.report)
        with self._style.writing():
            return self._composed(task)

    def _composed(self, task: Task) -> Composed:
        project, plan = self.project, self.project.report
        prepared = [self.engine.prepare_whole(project, task.part(0, 0), table.id) for table in project.tables]
        items = plan.arranged([entry.id for entry in project.entries if not entry.is_blank])
        self._data = {data.table: data if plan.rows else without_row_names(data) for data in prepared}
        self._has_methods = MethodsItem() in items
        setting = fingerprint(repr(self._style), plan.rows, self._has_methods)
        entries, kept, sections = {entry.id: entry for entry in _told_apart(project.entries)}, {}, {}
        wanted = [item for item in items if isinstance(item, AnalysisItem) and item.include]
        for done, item in enumerate(wanted):
            entry, share = entries[item.id], task.share(done, len(wanted))
            share.progress(0)
            key = fingerprint(
                inputs_of(project, entry, self._data[entry.table]),
                entry.title,
                dict(entry.looks),
                item,
                setting,
                project.style,
                entry.notes,
                dict(entry.table_looks),
            )
            sections[item.id] = kept[key] = self.earlier.get(key) or self._section(entry, item, share)
        title = plan.title.strip() or default_title(project)
        blocks: list[Block] = [Paragraph.of("title", title)]
        blocks += [Paragraph.of("byline", plan.author)] if plan.author.strip() else []
        blocks += _paragraphs(plan.notes)
        starts, under = [], ""
        for each in items:
            starts.append(len(blocks))
            if isinstance(each, AnalysisItem) and each.include and (section := entries[each.id].section) != under:
                blocks.append(Paragraph.of("heading", section or "Further results"))
                under = section
            blocks += self._blocks_of(each, sections)
        figures = [self._figure(each, task.part(1, 1)) for each in project.figures if each.panels and self.render]
        blocks += [Paragraph.of("heading", "Figures")] * bool(figures) + [
            block for each in figures for block in each.blocks
        ]
        parts = {entry_id: section.parts for entry_id, section in sections.items() if section.parts is not None}
        failures = tuple(failure for section in (*sections.values(), *figures) for failure in section.failures)
        return Composed(Report(title, plan.author, self._style, numbered(blocks)), parts, tuple(starts), failures, kept)

    def _figure(self, plan: FigurePlan, task: Task) -> Section:
        """At its own size, unless the page is smaller."""
        assert self.render
        montage, (wide, high) = montage_of(self.engine, self.project, plan, self._style, task), self._style.paper
        scale = min(_POINTS_A_MM, (wide - 2 * MARGIN) / plan.width, (high - 3 * MARGIN) / plan.height)
        width, height = plan.width * scale, plan.height * scale
        picture = self.render(montage, width, height)
        return Section(
            (Figure(title=plan.name, note=montage.caption, width=width, height=height, picture=picture),),
            montage.failures,
        )

    def _blocks_of(self, item: Item, sections: dict[str, Section]) -> Iterator[Block]:
        if isinstance(item, AnalysisItem) and item.include:
            yield from sections[item.id].blocks
        elif isinstance(item, HeadingItem) and item.text.strip():
            yield Paragraph.of("heading", item.text)
        elif isinstance(item, NoteItem):
            yield from _paragraphs(item.text)
        elif isinstance(item, MethodsItem) and item.include:
            project = self.project
            yield Paragraph.of("heading", "Methods")
            for table_id, data in self._data.items():
                own = (sections[entry.id] for entry in project.entries_of(table_id) if entry.id in sections)
                yield from methods.about_data(project, data, any(each.drops_rows for each in own))
            yield from (section.method for section in sections.values() if section.method)
            for data in self._data.values():
                yield from methods.about_models_tried(project, data)
            yield methods.about_program(project)

    def _section(self, entry: Entry, item: AnalysisItem, task: Task) -> Section:
        blocks: list[Block] = [Paragraph.of("subheading", entry.title)]
        failures, result, style = [], None, self._style

        @contextmanager
        def or_else(apology: str) -> Iterator[None]:
            try:
                yield
            except Cancelled:
                raise
            except Exception as error:
                failures.append(f"{entry.title}: {message_for(error)}")
                blocks.append(Paragraph.of("body", apology))

        with or_else("This analysis has no result."):
            result = self.engine.analyse(self.project, entry, self._data[entry.table], task.part(0, 0.4))
        if result is None:
            return Section(tuple(blocks), tuple(failures))
        blocks.append(Paragraph.of("body", result.findings.headline))
        contents = parts_of(result, self.project.report.rows)
        chosen = chosen_parts(item, list(contents)) if self.render else list(contents)
        chosen.sort(key=lambda part: part.key not in _PROSE)
        # A reader must hear of warnings and of rows left out, whatever else is left out.
        told = set() if self._has_methods else _ROWS_LEFT_OUT
        needed = [each for each in result.findings.notices if each.level == "warning" or each.code in told]
        has_choice = CHECKS in (*item.hide, *(part.key for part in chosen))
        after = [*_paragraphs(entry.notes), *cautions(() if has_choice else needed)]
        tables = [each for part in chosen if isinstance(each := contents[part], Table)]
        under = footing(result.findings, tables, style)
        for done, part in enumerate(chosen):
            if part.key not in _PROSE:
                blocks += after
                after.clear()
            share = task.part(0.4, 1).share(done, len(chosen))
            share.progress(0)
            with or_else(f"{part.title} cannot be shown."):
                is_first_table = bool(tables) and contents[part] is tables[0]
                blocks += self._part(entry, contents[part], under.text * is_first_table, share)
        blocks += after
        method = methods.about_analysis(self.project, entry, result, under.tables)
        return Section(tuple(blocks), tuple(failures), list(contents), method, bool(methods.rows_dropped(result)))

    def _part(self, entry: Entry, content: Content, under: str, task: Task) -> Iterator[Block]:
        """`under` ends a table's note."""
        style = self._style
        if isinstance(content, Table):
            has_title = content.key in entry.table_looks and entry.table_looks[content.key].title
            grid = grid_of(entry.shown(content), style)
            grid = replace(grid, note=f"{grid.note} {under}".strip())
            yield grid if has_title or not self.render else replace(grid, title=_titled(grid.title, entry))
        elif isinstance(content, list):
            yield from (Paragraph.of("body", text) for text in content)
        elif not isinstance(content, PlotOffer):
            in_methods = _ROWS_LEFT_OUT if self._has_methods else set()
            yield from checks([n for n in content if n.level == "warning" or n.code not in in_methods])
        elif self.render:
            look = self.project.look_of(entry, content.key)
            data = stepped(self._data[entry.table], own_steps(self.project, entry), task.part(0, 0))
            figure = figure_of(content, look, data, style, self.render, task)
            yield figure if look.title else replace(figure, title=_titled(figure.title, entry))


def default_title(project: Project) -> str:
    path = project.first.source.path
    return f"Analysis of {PureWindowsPath(path).stem}" if path else "Report"


def _told_apart(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Where different methods give the same title, it names the method too."""
    methods_with = Counter(title for title, _ in {(entry.title, entry.analysis.key) for entry in entries})
    for entry in entries:
        is_shared = methods_with[entry.title] > 1
        yield replace(entry, name=f"{entry.title} ({entry.analysis.method})") if is_shared else entry


def _titled(title: str, entry: Entry) -> str:
    """It must make sense in a list of tables, away from its analysis."""
    if entry.title.startswith(title):
        return entry.title
    about, outcome = entry.title, getattr(entry.options, "outcome", None)
    is_usual = about == entry.analysis.title(entry.options)
    if is_usual and outcome and any(f" {name} " in f" {title} " for name in entry.options.columns_used()):
        if f" {outcome} " in f" {title} ":
            return title
        about = outcome
    return f"{about}: {title}"


def sentences(findings: Findings) -> list[Paragraph]:
    small_print = " ".join([*findings.detail, *findings.context, findings.why])
    texts = (text.strip() for text in (*findings.sentences, small_print))
    return [Paragraph.of("body", text) for text in texts if text]


def checks(notices: Iterable[Notice]) -> list[Paragraph]:
    """Warnings first, and then in one line all that passed."""

    def line(level: str, text: str) -> Paragraph:
        return Paragraph("bullet", (Span(f"{_VERDICTS[level]}:", bold=True), Span(f" {text}")))

    ordered = sorted(notices, key=lambda notice: list(_VERDICTS).index(notice.level))
    lines = [
        line(each.level, f"{each.title}{'.' * (not each.title.endswith('?'))} {each.text}")
        for each in ordered
        if each.is_raised and each.text
    ]
    for level in ("passed", "not_checked"):
        titles = "; ".join(each.title for each in ordered if each.level == level)
        lines += [line(level, f"{titles}.")] * bool(titles)
    return lines


def cautions(notices: Sequence[Notice]) -> list[Paragraph]:
    """As a paper tells them."""
    texts = " ".join(each.for_reader or f"{each.title}." for each in notices)
    return [Paragraph("body", (Span("Limitations.", italic=True), Span(f" {texts}")))] if notices else []


def numbered(blocks: Iterable[Block]) -> tuple[Block, ...]:
    counts = Counter[str]()

    def number(block: Block) -> Block:
        if not isinstance(block, Exhibit):
            return block
        counts[block.noun] += 1
        return replace(block, number=counts[block.noun])

    return tuple(_called_out([*map(number, blocks)]))


def _called_out(blocks: list[Block]) -> Iterator[Block]:
    """A journal wants each table and figure cited in the text, so the paragraph under each subheading does that."""
    roles = [block.role if isinstance(block, Paragraph) else "" for block in blocks]
    for place, block in enumerate(blocks):
        if isinstance(block, Paragraph) and place and roles[place - 1 : place + 1] == ["subheading", "body"]:
            end = next((at for at in range(place, len(blocks)) if roles[at] in ("heading", "subheading")), len(blocks))
            cited = [f"{each.noun} {each.number}" for each in blocks[place:end] if isinstance(each, Exhibit)]
            block = replace(block, spans=(*block.spans, Span(f" See {words.long_listing(cited)}."))) if cited else block
        yield block


def _paragraphs(text: str) -> list[Paragraph]:
    return [Paragraph.of("body", each) for each in re.split(r"\n\s*\n", text.strip("\n")) if each.strip()]
