"""Makes a project's report from its plan."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath

from core.data.row_names import with_row_names, without_row_names
from core.errors import UserError, message_for
from core.fingerprint import fingerprint
from core.project.engine import Engine, inputs_of
from core.project.project import Entry, Project
from core.project.report_plan import AnalysisItem, HeadingItem, Item, MethodsItem, NoteItem
from core.report import methods
from core.report.document import Block, Exhibit, Figure, Paragraph, Report, Span
from core.report.exhibits import Render, figure_of, grid_of, on_paper
from core.report.parts import Content, Part, chosen_parts, parts_of
from core.report.style import Style
from core.results.look import PlotLook
from core.results.notice import Notice
from core.results.result import Findings, PlotOffer
from core.results.table import Table
from core.task import Cancelled, Task

_VERDICTS = {"passed": "Passed", "note": "Note", "warning": "Warning"}


@dataclass(frozen=True)
class Composed:
    report: Report
    # By analysis id, what each has to offer.
    parts: dict[str, list[Part]]
    # For each item of the plan, the place of its first block.
    starts: tuple[int, ...]
    # What could not be worked out, for the user to be told.
    failures: tuple[str, ...]
    # By what they were made from, so that a later report need not make them again.
    figures: dict[str, Figure]


@dataclass
class Composer:
    """With no `render`, it makes a workbook's report: every table, and no plots."""

    engine: Engine
    project: Project
    system: Style
    render: Render | None
    earlier: dict[str, Figure] = field(default_factory=dict)

    def compose(self, task: Task) -> Composed:
        project, plan = self.project, self.project.report
        data = self.engine.prepare(project, task.part(0, 0))
        if data.failure:
            raise UserError(data.failure.text)
        self._data = data if plan.rows else without_row_names(data)
        self._style = self.system.following(plan)
        self._parts, self._figures = dict[str, list[Part]](), dict[str, Figure]()
        self._methods, self._failures, self._blanks = list[Paragraph](), list[str](), False
        items = plan.arranged([entry.id for entry in project.entries])
        self._has_methods = MethodsItem() in items
        wanted = [item for item in items if isinstance(item, AnalysisItem) and item.include]
        shares = (task.part(i / len(wanted), (i + 1) / len(wanted)) for i in range(len(wanted)))
        sections = {item.id: list(self._section(item, share)) for item, share in zip(wanted, shares, strict=True)}
        title = plan.title.strip() or default_title(project)
        blocks: list[Block] = [Paragraph.of("title", title)]
        blocks += [Paragraph.of("byline", plan.author)] if plan.author.strip() else []
        blocks += _paragraphs(plan.notes)
        starts = []
        for item in items:
            starts.append(len(blocks))
            blocks += sections.get(item.id, []) if isinstance(item, AnalysisItem) else self._words(item)
        report = Report(title, plan.author, self._style, numbered(blocks))
        return Composed(report, self._parts, tuple(starts), tuple(self._failures), self._figures)

    def _words(self, item: Item) -> Iterator[Paragraph]:
        if isinstance(item, HeadingItem) and item.text.strip():
            yield Paragraph.of("heading", item.text)
        elif isinstance(item, NoteItem):
            yield from _paragraphs(item.text)
        elif isinstance(item, MethodsItem) and item.include:
            yield Paragraph.of("heading", "Methods")
            style = self._style.for_data(self._data, self._data.names)
            yield from methods.about_data(self.project, self._data, style, self._blanks)
            yield from self._methods
            yield from methods.about_models_tried(self.project, self._data, style)
            yield methods.about_program(self.project)

    def _section(self, item: AnalysisItem, task: Task) -> Iterator[Block]:
        entry = self.project.entry(item.id)
        assert entry is not None
        task.progress(0)
        yield Paragraph.of("subheading", entry.title)
        try:
            result = self.engine.analyse(self.project, entry, self._data, task.part(0, 0.4))
        except Cancelled:
            raise
        except Exception as error:
            yield self._failure(entry.title, "This analysis has no result.", error)
            return
        style = self._style_of(entry)
        self._methods.append(methods.about_analysis(self.project, entry, result, style))
        self._blanks |= bool(methods.rows_dropped(result))
        yield from sentences(result.findings, style)
        contents = parts_of(result, self.project.report.rows)
        self._parts[entry.id] = parts = list(contents)
        chosen = chosen_parts(item, parts) if self.render else parts
        for done, part in enumerate(chosen):
            share = task.part(0.4 + 0.6 * done / len(chosen), 0.4 + 0.6 * (done + 1) / len(chosen))
            share.progress(0)
            try:
                yield from self._blocks(entry, contents[part], style, share)
            except UserError as error:
                yield self._failure(entry.title, f"{part.title} cannot be shown.", error)

    def _style_of(self, entry: Entry) -> Style:
        models = [each for each in self.project.entries if each is entry or not entry.options.columns_used()]
        used = [name for each in models for name in (*each.options.columns_used(), *each.scope.columns_used())]
        labels = with_row_names(self._data).label_column or ""
        typed = [*(each.name for each in self.project.entries), *(reason.text for reason in self.project.reasons)]
        return self._style.for_data(self._data, [*used, labels]).keeping(typed)

    def _blocks(self, entry: Entry, content: Content, style: Style, task: Task) -> Iterator[Block]:
        if isinstance(content, Table):
            yield grid_of(content, style)
        elif not isinstance(content, PlotOffer):
            told = {"rows_excluded"} if self._has_methods else set()
            yield from checks([notice for notice in content if notice.code not in told], style)
        elif self.render:
            look = entry.looks.get(content.key, PlotLook())
            key = fingerprint(inputs_of(self.project, entry, self._data), content.key, look, repr(style))
            self._figures[key] = self.earlier.get(key) or figure_of(
                content.title, content.build(task), look, self._data, style, self.render
            )
            yield self._figures[key]

    def _failure(self, title: str, what: str, error: Exception) -> Paragraph:
        """The cause may quote cells, so it is for the user and not for the reader."""
        self._failures.append(f"{title}: {message_for(error)}")
        return Paragraph.of("body", what)


def default_title(project: Project) -> str:
    return f"Analysis of {PureWindowsPath(project.source.path).stem}" if project.source.path else "Report"


def sentences(findings: Findings, style: Style) -> list[Paragraph]:
    texts = (on_paper(text, style) for text in (*findings.sentences, " ".join(findings.context)))
    return [Paragraph.of("body", text) for text in texts if text]


def checks(notices: Iterable[Notice], style: Style) -> list[Paragraph]:
    """Warnings first, and then in one line all that passed."""

    def line(level: str, text: str) -> Paragraph:
        return Paragraph("bullet", (Span(f"{_VERDICTS[level]}:", bold=True), Span(f" {on_paper(text, style)}")))

    ordered = sorted(notices, key=lambda notice: notice.level != "warning")
    lines = [line(each.level, f"{each.title}. {each.text}") for each in ordered if each.level != "passed"]
    passed = "; ".join(each.title for each in ordered if each.level == "passed")
    return lines + ([line("passed", f"{passed}.")] if passed else [])


def numbered(blocks: Iterable[Block]) -> tuple[Block, ...]:
    counts = Counter[str]()

    def number(block: Block) -> Block:
        if not isinstance(block, Exhibit):
            return block
        counts[block.noun] += 1
        return replace(block, number=counts[block.noun])

    return tuple(map(number, blocks))


def _paragraphs(text: str) -> list[Paragraph]:
    return [Paragraph.of("body", each) for each in re.split(r"\n\s*\n", text.strip("\n")) if each.strip()]
