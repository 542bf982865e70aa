"""A seeded user who clicks and types at whatever the real window offers, often without waiting for it."""

import random
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QTabBar,
    QWidget,
)

from core.analysis import catalogue
from core.errors import UserError
from core.guide.profiles import Survey
from core.guide.questions import QUESTIONS
from core.project import edits
from core.project.figure_plan import FigurePlan, Panel
from core.project.recipe import entry_from_recipe
from core.task import Task
from tests.gui.driver import LEFT, NO_KEY, plain
from tests.gui.meddler import Meddler

KEY = Qt.Key
TYPED = ("0", "1", "2", "3", "0.5", "-1", "95", "1e9", "", "a", "x", "y", "<b>&=1+1", "[x] + 1")
KEYS = (KEY.Key_Down, KEY.Key_Up, KEY.Key_Left, KEY.Key_Right, KEY.Key_Space, KEY.Key_Delete, KEY.Key_Return)
CONTROLS = (QAbstractButton, QComboBox, QLineEdit, QAbstractItemView, QAbstractSlider, QTabBar, QGraphicsView)
QUESTIONS_ASKED = (
    ("change", {"layout": "columns", "times": ("x", "y", "z"), "group": "arm"}),
    ("change", {"outcome": "y", "when": "count", "subject": "group"}),
)
EDITS = [name for name in vars(Meddler) if name[0] != "_" and name != "reopen"]


def write_data(path, seed):
    rng = random.Random(seed)
    lines = []
    for row in range(48):
        x, z, arm = rng.gauss(10, 2), rng.uniform(1, 9), rng.choice(["control", "treated"])
        y = "" if row == 7 else f"{20 + x * x / 5 + row % 3 + rng.gauss(0, 1):.2f}"
        lines.append(f"r{row},{y},{x:.2f},{z:.1f},{rng.randrange(9)},{'abc'[row % 3]},{arm},{2001 + row}-03-01")
        lines.append(f",{max(0, rng.randrange(-4, 7))}\n")
    path.write_text("key,y,x,z,count,group,arm,day,visits\n" + "".join(lines))
    return path


class RandomUser:
    def __init__(self, user, folder, seed):
        self.user, self.space, self.session, self.folder = user, user.space, user.session, folder
        self.random, self.meddler = random.Random(seed), Meddler(user, folder, seed)
        self.data_file = write_data(folder / "first.csv", seed)

    def act(self):
        """Does one thing, and says what."""
        if popup := QApplication.activePopupWidget():
            return self.choose_in(popup) if isinstance(popup, QMenu) else self.poke(popup)
        if dialog := QApplication.activeModalWidget() or next(iter(self.open_dialogs()), None):
            return self.answer(dialog)
        if not self.session.is_open:
            return self.open_file(self.data_file)
        moves = {
            self.edit_data: 14,
            self.add_analysis: 5,
            self.take_a_suggestion: 3,
            self.place_column: 8,
            partial(self.poke, self.space.builder): 14,
            partial(self.poke, self.space.results): 10,
            partial(self.poke, self.user.window): 14,
            self.use_a_menu: 14,
            self.right_click_a_plot: 4,
            self.compose_a_figure: 1,
            partial(self.shortcut, "Undo"): 7,
            partial(self.shortcut, "Redo"): 3,
            self.cancel: 3,
            self.move_dock: 4,
            self.save: 2,
            self.reopen: 2,
            self.linger: 2,
        }
        return self.random.choices(list(moves), list(moves.values()))[0]()

    def open_dialogs(self):
        return [each for each in self.user.window.findChildren(QDialog) if each.isVisible()]

    def open_file(self, path):
        self.user.window.files.open(path)
        return f"open {path.name}"

    def edit_data(self):
        if not (self.space.is_free and len(self.session.data) and self.session.data.columns):
            return "wait"
        name, options = self.random.choice(EDITS), self.session.entry and self.session.entry.options
        if name != "model" or (hasattr(options, "terms") and hasattr(options, "outcome")):
            getattr(self.meddler, name)()
        return name

    def add_analysis(self):
        """Filled in, since double-clicking at random seldom completes a form."""
        analysis = self.random.choice(list(catalogue().values()))
        if len(entries := self.session.project.entries) > 5:
            self.user.window.analyses.delete(self.random.choice(entries).id)
        entry = entry_from_recipe({"analysis": analysis.key, **analysis.sample})
        self.session.apply("Add", edits.add_entry(replace(entry, table=self.session.table_id)))
        return f"add {analysis.key}"

    def take_a_suggestion(self):
        """Those that stack columns or read numbers as categories are seldom reached by clicking at random."""
        key, given = self.random.choice(QUESTIONS_ASKED)
        if len(self.session.project.entries) > 6 or len(self.session.project.tables) > 4:
            return "wait"
        question, survey = QUESTIONS[key], Survey(self.session.data, Task())
        with suppress(UserError):
            suggestion = self.random.choice(question.suggest(question.answers(**given), survey))
            self.session.apply("Add", suggestion.edit(self.session.table_id))
        return f"ask {key}"

    def place_column(self):
        view = self.space.builder.columns.view
        if view.isVisible() and view.model().rowCount():
            view.scrollTo(index := view.model().index(self.random.randrange(view.model().rowCount()), 0))
            for click in (QTest.mouseClick, QTest.mouseDClick):
                click(view.viewport(), LEFT, NO_KEY, view.visualRect(index).center())
        return "double-click a column"

    def shortcut(self, name):
        next(action for action in self.space.menus.edit.actions() if plain(action.text()).startswith(name)).trigger()
        return name

    def cancel(self):
        for strip in self.user.window.findChildren(type(self.space.results.progress)):
            if strip is self.space.results.progress or not self.space.is_free:
                strip.cancelled.emit()
        return "cancel"

    def move_dock(self):
        dock, move = self.random.choice(self.space.layout.docks), self.random.choice(["float", "close", "show", "show"])
        if move == "float":
            dock.setFloating(not dock.isFloating())
        else:
            dock.setVisible(move == "show")
        return f"{move} {dock.windowTitle()}"

    def save(self):
        self.user.window.files.save_action.trigger()
        return "save"

    def reopen(self):
        return self.open_file(self.random.choice([self.data_file, *sorted(self.folder.glob("work*.plainfit"))]))

    def right_click_a_plot(self):
        if showing := self.space.plots.showing:
            surface = self.random.choice(showing).panel.canvas.viewport()
            at = QPoint(*(self.random.randrange(n + 1) for n in surface.size().toTuple()))
            QApplication.sendEvent(
                surface, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, surface.mapToGlobal(at))
            )
        return "right-click a plot"

    def compose_a_figure(self):
        if not (entries := self.session.project.entries) or not self.space.is_free:
            return "wait"
        panels = tuple(Panel(each.id) for each in self.random.choices(entries, k=self.random.randrange(1, 4)))
        self.session.apply("Add", edits.put_figure(plan := FigurePlan(id="figure", panels=panels)))
        self.user.window.figures.open(plan.id)
        return "compose a figure"

    def linger(self):
        self.user.window.tried.timer.start(0)
        return "linger"

    def use_a_menu(self):
        menu = QMenu.menuInAction(self.random.choice(self.user.window.menuBar().actions()))
        menu.popup(self.user.window.pos())
        return self.choose_in(menu)

    def choose_in(self, menu):
        usable = [a for a in menu.actions() if a.isEnabled() and a.isVisible() and plain(a.text()) not in ("", "Quit")]
        if not (usable and menu.isEnabled()):
            menu.close()
            return "close a menu"
        action = self.random.choice(usable)
        said = f"choose {plain(action.text())}"
        QTest.mouseClick(menu, LEFT, NO_KEY, menu.actionGeometry(action).center())
        return said

    def answer(self, dialog):
        if isinstance(dialog, QFileDialog):
            return self.choose_file(dialog)
        move = self.random.choices(["poke", "accept", "reject"], [6, 2, 2])[0]
        if move == "poke":
            return self.poke(dialog)
        said = f"{move} {dialog.windowTitle()}"
        QTest.keyClick(dialog, KEY.Key_Return if move == "accept" else KEY.Key_Escape)
        return said

    def choose_file(self, dialog):
        """Only ever in its own folder."""
        writing = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        if self.random.random() < 0.2:
            dialog.reject()
            return "choose no file"
        path = self.folder / f"work{self.random.randrange(3)}.{dialog.defaultSuffix()}" if writing else self.data_file
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        return f"choose {path.name}"

    def poke(self, within):
        controls = [
            each
            for each in within.findChildren(QWidget)
            if isinstance(each, CONTROLS) and each.isVisible() and each.isEnabled() and each.width() and each.height()
        ]
        if not controls:
            within.close() if within.isWindow() and within is not self.user.window else None
            return "find nothing to press"
        control = self.random.choice(controls)
        said = f"work {type(control).__name__} {control.accessibleName() or getattr(control, 'text', str)()!r}"
        self.work(control)
        return said

    def work(self, control):
        if isinstance(control, QAbstractButton):
            # A button's menu waits in a loop of its own, which would hold up this one.
            if menu := getattr(control, "menu", lambda: None)() or self.action_menu(control):
                menu.popup(self.user.window.pos())
            else:
                control.setFocus()
                control.click()
        elif isinstance(control, QComboBox):
            QTest.keyClick(control, self.random.choice([KEY.Key_Down, KEY.Key_Down, KEY.Key_Up, KEY.Key_End]))
        elif isinstance(control, QLineEdit):
            target = control.parent() if isinstance(control.parent(), QAbstractSpinBox) else control
            control.selectAll()
            QTest.keyClick(target, KEY.Key_Delete)
            QTest.keyClicks(target, self.random.choice(TYPED))
            QTest.keyClick(target, KEY.Key_Return)
        else:
            self.point_at(control)

    @staticmethod
    def action_menu(button):
        action = getattr(button, "defaultAction", lambda: None)()
        return action and QMenu.menuInAction(action)

    def point_at(self, control):
        surface = control.viewport() if hasattr(control, "viewport") else control
        start, end = (QPoint(*(self.random.randrange(n + 1) for n in surface.size().toTuple())) for _ in range(2))
        if isinstance(control, QGraphicsView) and self.random.random() < 0.5:
            QTest.mousePress(surface, LEFT, NO_KEY, start)
            for at in ((start + end) / 2, end):
                QTest.qWait(11)
                QTest.mouseMove(surface, at)
            QTest.mouseRelease(surface, LEFT, NO_KEY, end)
            return
        QTest.mouseClick(surface, LEFT, NO_KEY, start)
        if not isinstance(control, QHeaderView) and not QApplication.activePopupWidget():
            QTest.keyClick(control, self.random.choice(KEYS))
