"""The tour: offered once, on the first run, and after that only from the Help menu."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from app.workspace import Workspace
from core.project.file import SavedProject
from core.project.opening import EXAMPLES, examples, open_project
from widgets.basics import Text, framed, push_button, row
from widgets.guide.tour import Stop, Tour

_OFFERED = "tour_offered"
_TIME_TO_READ_MS = 3000


class TourCommands:
    def __init__(self, space: Workspace, ask_button: QWidget, search_box: QWidget) -> None:
        self._space, self._ask_button, self._search_box = space, ask_button, search_box
        self._tour: Tour | None = None
        menus = space.menus
        action = menus.add(menus.help, "Take the &Tour", self.start, picture="map-trifold", when=lambda: space.is_free)
        menus.help.insertAction(next(each for each in menus.help.actions() if each.isSeparator()), action)
        words = Text("New here? A one-minute tour shows you around, with an example.")
        buttons = push_button("Take the tour", self.start), push_button("No thanks", self._withdraw_offer)
        self._offer = framed("selection", row(words, *buttons, margins=(14, 8, 8, 8), grows=words))
        space.welcome.sections.addWidget(self._offer)
        self._offer.setVisible(not space.settings.text(_OFFERED))
        QTimer.singleShot(_TIME_TO_READ_MS, self._offer, self._note_offer)
        space.session.replaced.connect(self._offer.hide)
        space.session.replaced.connect(self._end)

    def _note_offer(self) -> None:
        """Someone whose first run went straight to a file has not seen it."""
        if self._offer.isVisible():
            self._space.settings.set_text(_OFFERED, "yes")

    def _withdraw_offer(self) -> None:
        self._note_offer()
        self._offer.hide()

    def _end(self) -> None:
        if self._tour and isValid(self._tour):
            self._tour.end()
        self._tour = None

    def start(self) -> None:
        """Around the open project, or else around the first example."""

        def opened(saved: SavedProject) -> None:
            self._space.session.open(saved, None)
            self.start()

        self._withdraw_offer()
        self._end()
        if self._space.session.is_open:
            self._tour = Tour(self._space.window, self._stops())
        elif self._space.is_free:
            work = partial(open_project, EXAMPLES / examples()[0].recipe)
            self._space.run_chore("Opening an example…", work, opened, "The tour could not start.")

    def _stops(self) -> list[Stop]:
        space = self._space
        return [
            Stop(
                self._ask_button,
                "Start from your question",
                "Say what you want to find out. Plainfit picks the method, fills it in and tells you why.",
            ),
            Stop(
                space.results,
                "Read from the top",
                "First what was found. “95% CI” gives the range of true values that the data could support. Then "
                "whether to trust it: a warning comes with a button that deals with it. The tables are below.",
            ),
            Stop(
                space.builder,
                "Change anything",
                "Double-click a column to add it, or drag it into a box. There is no Run button: the results follow, "
                "and Undo takes back any change.",
            ),
            Stop(
                space.plots.docks[0].panel,
                "Plots and data are linked",
                "Click a point, or drag over several, to see the same rows in every plot and in the table.",
            ),
            Stop(
                self._search_box,
                "Find anything",
                "Type a method, a command or a few plain words, such as “before and after”. F1 opens the manual.",
            ),
        ]
