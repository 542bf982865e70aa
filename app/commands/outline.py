"""Keeps the outline in step with the project, and does what it asks for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from app.commands.figures import FigureCommands
from app.workspace import Workspace
from core import words
from core.errors import UserError
from core.project import edits
from core.project.document import Edit
from core.project.engine import Engine, inputs_of
from core.project.project import Project
from core.task import Task
from widgets.basics import tool_button
from widgets.dialogs.messages import ask_for_text
from widgets.outline import OutlineLine
from widgets.results.state import Status

_LANE = "outline"
# By an analysis's id: what it was worked out from, its headline and its warnings.
Told = dict[str, tuple[str, str, tuple[str, ...]]]


class OutlineCommands:
    def __init__(self, space: Workspace, figures: FigureCommands) -> None:
        self._space, self._session, self._figures, self._outline = space, space.session, figures, space.outline
        self._told: Told = {}
        # The project that every headline is of.
        self._told_of: Project | None = None
        show = space.menus.add(
            space.menus.view, "Go to the &Outline", self.show, "Ctrl+6", "list-bullets", lambda: space.session.is_open
        )
        space.results.bar.insertWidget(
            0, tool_button("", "list-bullets", show.trigger, "Outline of the project (Ctrl+6)")
        )
        self._session.replaced.connect(self._told.clear)
        self._session.changed.connect(self._follow)
        self._session.result_changed.connect(self._follow)
        space.layout.outline.visibilityChanged.connect(self._follow)
        self._outline.chosen.connect(lambda line: space.table.after_typing(partial(self._open, line)))
        self._outline.rename_wanted.connect(self._rename)
        self._outline.group_wanted.connect(self._group)
        self._outline.moved.connect(self._move)

    def show(self) -> None:
        self._space.layout.show_outline()
        self._outline.list.setFocus()

    def _follow(self) -> None:
        session, runner = self._session, self._space.runner
        if not self._outline.isVisible():
            runner.cancel(_LANE)
            return
        self._outline.show_lines(list(self._lines()), session.entry_id)
        # The result in view comes first.
        if session.state.status is Status.WORKING:
            runner.cancel(_LANE)
        elif session.project is not self._told_of:
            work = partial(_next_told, session.engine, session.project, dict(self._told))
            runner.submit(_LANE, work, partial(self._take, session.project), lambda _: None)

    def _take(self, project: Project, told: Told) -> None:
        self._told |= told
        self._told_of = None if told else project
        self._follow()

    def _lines(self) -> Iterator[OutlineLine]:
        project, under = self._session.project, None
        yield OutlineLine("heading", "", "Tables")
        yield from (OutlineLine("table", each.id, each.title) for each in project.tables)
        for entry in (each for each in project.entries if not each.is_blank):
            if entry.section != under:
                under = entry.section
                yield OutlineLine("heading", "", under or "Analyses", section=under)
            _, headline, warnings = self._told.get(entry.id, ("", "…", ()))
            yield OutlineLine("analysis", entry.id, entry.title, headline, warnings, entry.section)
        yield from [OutlineLine("heading", "", "Figures")] * bool(project.figures)
        yield from (
            OutlineLine("figure", each.id, each.name, words.count(len(each.panels), "panel"))
            for each in project.figures
        )

    def _open(self, line: OutlineLine | None) -> None:
        if line and line.kind != "heading":
            opens = {
                "table": self._session.show_table,
                "analysis": self._session.show_entry,
                "figure": self._figures.open,
            }
            opens[line.kind](line.id)

    def _ask(self, title: str, question: str, text: str, edit: Callable[[str], Edit]) -> None:
        ask_for_text(
            self._space.window, title, question, text, lambda typed: self._session.apply(title, edit(typed.strip()))
        )

    def _rename(self, line: OutlineLine) -> None:
        figure = self._session.project.figure(line.id)

        def edit(name: str) -> Edit:
            if name == line.title:
                return edits.together()
            if figure:
                return edits.put_figure(figure.changed(name=name or figure.name))
            return (edits.rename_table if line.kind == "table" else edits.rename_entry)(line.id, name)

        self._ask(f"Rename {line.kind.title()}", f"Name this {line.kind}.", line.title, edit)

    def _group(self, line: OutlineLine) -> None:
        entries = self._session.project.entries

        def edit(section: str) -> Edit:
            others = [each for each in entries if each.id != line.id]
            after = [place + 1 for place, each in enumerate(others) if each.section == section]
            return (
                _placed(line.id, section, max(after))
                if after
                else edits.change_entry(line.id, partial(replace, section=section))
            )

        self._ask("Group Analysis", "Name the heading that it goes under, here and in the report.", line.section, edit)

    def _move(self, line: OutlineLine, onto: OutlineLine) -> None:
        """An analysis joins the group that it is moved into."""
        project, lines = self._session.project, self._outline.lines
        if line.kind == onto.kind == "figure":
            figures = list(project.figures)
            ids = [each.id for each in figures]
            figures.insert(ids.index(onto.id), figures.pop(ids.index(line.id)))
            self._session.apply(
                "Move Figure", lambda now: replace(now, figures=tuple(figures)) if line != onto else now
            )
        elif line.kind == "analysis" and onto.kind == "analysis":
            self._session.apply(
                "Move Analysis", _placed(line.id, onto.section, [each.id for each in project.entries].index(onto.id))
            )
        elif line.kind == "analysis" and onto.kind == "heading":
            # A step past a heading changes its group and keeps its place.
            place = next(i for i, each in enumerate(lines) if each is onto)
            beside = lines[place - 1] if place < lines.index(line) else lines[min(place + 1, len(lines) - 1)]
            if beside.kind == "analysis":
                ids = [each.id for each in project.entries if each.id != line.id]
                at = ids.index(beside.id) + (place < lines.index(line)) if beside.id in ids else 0
                self._session.apply("Move Analysis", _placed(line.id, beside.section, at))


def _placed(entry_id: str, section: str, place: int) -> Edit:
    return edits.together(
        edits.change_entry(entry_id, partial(replace, section=section)), edits.move_entry(entry_id, place)
    )


def _next_told(engine: Engine, project: Project, known: Told, task: Task) -> Told:
    """Of the first analysis whose headline is out of date, so that the outline fills line by line."""
    for entry in (each for each in project.entries if not each.is_blank):
        data = engine.prepare(project, task, entry.table)
        if (inputs := inputs_of(project, entry, data)) == known.get(entry.id, ("",))[0]:
            continue
        try:
            findings = engine.analyse(project, entry, data, task).findings
        except UserError as error:
            return {entry.id: (inputs, str(error), ("No result",))}
        return {
            entry.id: (
                inputs,
                findings.headline,
                tuple(each.title for each in findings.notices if each.level == "warning"),
            )
        }
    return {}
