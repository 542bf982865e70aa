"""Finding a question, an analysis, a command or a page of the manual by typing."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from app.commands.analyses import AnalysisCommands
from app.commands.help import HelpCommands
from app.workspace import Workspace
from core import manual
from core.analysis import catalogue
from core.errors import message_for
from core.guide import keywords, lacking
from core.guide.questions import QUESTIONS
from core.guide.search import vocabulary_of
from core.task import Task
from widgets.guide.search_box import Command, SearchBox
from widgets.icons import ACCENT, icon

_LANE = "search"
# Each item's text, from the menu bar down.
Trail = tuple[str, ...]


class SearchCommands:
    def __init__(
        self, space: Workspace, ask: Callable[[str], object], analyses: AnalysisCommands, manual_pages: HelpCommands
    ) -> None:
        self._analysis_commands, self._help = analyses, manual_pages
        self._space, self._ask, menus = space, ask, space.menus
        self._pages: list[Command] = []
        self.box, self.welcome_box = SearchBox(), SearchBox()
        menus.add_toolbar_gap()
        menus.toolbar.addWidget(self.box)
        space.welcome.heading.addWidget(self.welcome_box)
        for box in (self.box, self.welcome_box):
            box.commands_wanted.connect(partial(self._gather, box))
        self._action = menus.add(menus.help, "&Search…", self._go_to_box, "Ctrl+K", "magnifying-glass")
        menus.help.insertAction(menus.help.actions()[0], self._action)

    def _go_to_box(self) -> None:
        box = self.box if self._space.session.is_open else self.welcome_box
        box.activateWindow()
        box.setFocus()
        box.selectAll()

    def _gather(self, box: SearchBox) -> None:
        def take_pages(pages: Sequence[manual.Page]) -> None:
            show = self._help.show
            self._pages = [
                Command(
                    title=page.title,
                    place="Manual",
                    keywords=catalogue()[page.key].other_names if page.key in catalogue() else "",
                    body=page.markdown,
                    weight=0.55,
                    picture=icon("book-open"),
                    do=partial(show, page.key),
                )
                for page in pages
            ]
            self._gather(box)

        if self._pages:
            box.offer([*self._questions(), *self._analyses(), *self._commands(), *self._pages, *_lacking()])
        elif not self._space.runner.is_busy(_LANE):
            self._space.runner.submit(_LANE, _read_manual, take_pages, message_for)

    def _if_usable(self, needs_data: bool, do: Callable[[], object]) -> Callable[[], object] | None:
        return do if self._space.is_free and (self._space.session.data.columns or not needs_data) else None

    def _questions(self) -> Iterator[Command]:
        for each in QUESTIONS.values():
            yield Command(
                title=each.text,
                place=f"Question · {each.example}",
                keywords=each.keywords,
                body=each.example,
                picture=icon(each.picture, ACCENT),
                do=self._if_usable(each.needs_data, partial(self._ask, each.key)),
            )

    def _analyses(self) -> Iterator[Command]:
        add = self._analysis_commands.add
        for each in catalogue().values():
            yield Command(
                title=each.menu_text,
                place=f"New Analysis › {each.family}",
                keywords=each.other_names,
                picture=icon("plus"),
                do=self._if_usable(each.needs_data, partial(add, each)),
            )

    def _commands(self) -> Iterator[Command]:
        for trail, action, usable in self._walk(self._space.window.menuBar().actions(), (), True):
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            yield Command(
                title=trail[-1],
                place=" · ".join(filter(None, [" › ".join(trail[:-1]), keys])),
                keywords=", ".join([*trail[1:-1], keywords.for_command(" ".join(trail[1:]))]),
                weight=0.95 if usable else 0.8,
                picture=icon("caret-right") if action.icon().isNull() else action.icon(),
                do=partial(self._trigger, trail) if usable else None,
            )

    def _trigger(self, wanted: Trail) -> None:
        """Looks it up afresh, since many menus make their items anew each time they open."""
        for trail, action, usable in self._walk(self._space.window.menuBar().actions(), (), True):
            if trail == wanted and usable:
                action.trigger()
                return

    def _walk(self, actions: Sequence[QAction], trail: Trail, usable: bool) -> Iterator[tuple[Trail, QAction, bool]]:
        skipped = (self._action, self._analysis_commands.new_menu.menuAction())
        for action in actions:
            if action.isSeparator() or not action.isVisible() or action in skipped:
                continue
            own, enabled = (*trail, _plain(action.text())), usable and action.isEnabled()
            if (menu := QMenu.menuInAction(action)) is None:
                yield own, action, enabled
                continue
            if enabled:
                menu.aboutToShow.emit()
            if menu.isEmpty():
                yield own, action, False
            yield from self._walk(menu.actions(), own, enabled)


def _lacking() -> Iterator[Command]:
    place = "Plainfit does not do this"
    for title, others in lacking.METHODS.items():
        yield Command(title=title, place=place, keywords=others, weight=0.9, picture=icon("prohibit"), do=None)


def _read_manual(task: Task) -> list[manual.Page]:
    pages = manual.pages()
    for page in pages:
        vocabulary_of(page.markdown)
    return pages


def _plain(text: str) -> str:
    return "&".join(part.replace("&", "") for part in text.partition("\t")[0].split("&&"))
