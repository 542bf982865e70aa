"""Walks every form, panel and dialog as a screen reader and the Tab key would."""

import re
from collections import Counter
from itertools import product

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAccessible, QColor, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QDockWidget,
    QHeaderView,
    QLineEdit,
    QMenu,
    QScrollArea,
    QSlider,
    QTabBar,
    QToolBar,
    QToolButton,
    QToolTip,
    QWidget,
)

from core import manual
from core.analysis import catalogue
from core.guide.questions import QUESTIONS
from core.project import edits
from core.steps.base import step_types
from tests.contract.test_every_analysis import sample_columns
from tests.gui.driver import plain
from tests.support import results_of, sample_project, table
from widgets import spoken
from widgets.basics import tooltip
from widgets.dialogs.fault import FaultDialog
from widgets.dialogs.recovery import RecoveryDialog
from widgets.keyboard import outwards
from widgets.results.further_down import FurtherDown
from widgets.section import Section
from widgets.theme import DARK, LIGHT

CONTROLS = QAbstractButton | QAbstractScrollArea | QAbstractSpinBox | QComboBox | QLineEdit | QSlider | QTabBar


def is_a_part_of_another(widget):
    """Such as a box's clear button, or the buttons of the toolbar and a panel's title, whose commands are in menus."""
    holder = widget.parentWidget()
    return isinstance(holder, QLineEdit | QComboBox | QTabBar | QAbstractSpinBox | QAbstractItemView) or (
        isinstance(widget, QAbstractButton) and isinstance(holder, QToolBar | QDockWidget)
    )


def controls_in(window):
    return [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, CONTROLS) and not isinstance(each, QHeaderView) and not is_a_part_of_another(each)
        if each.window() is window and each.isVisible() and each.isEnabled()
        if not (isinstance(each, QScrollArea | FurtherDown) and each.focusPolicy() == Qt.FocusPolicy.NoFocus)
        if not any(isinstance(holder, QDockWidget) and holder.visibleRegion().isEmpty() for holder in outwards(each))
    ]


def spoken_text(widget, which=QAccessible.Text.Name):
    # On Linux, Qt names a list of choices after the chosen one.
    if isinstance(widget, QComboBox) and which == QAccessible.Text.Name:
        return widget.accessibleName()
    return QAccessible.queryAccessibleInterface(widget).text(which)


def where(widget):
    return " < ".join(type(each).__name__ for each in list(outwards(widget))[:4]) + f" {spoken_text(widget)!r}"


def tabbed_through(user, window):
    window.activateWindow()
    user.qtbot.waitUntil(window.isActiveWindow)
    controls_in(window)[0].setFocus()
    visited = []
    while (focused := QApplication.focusWidget()) not in visited:
        visited.append(focused)
        QTest.keyClick(focused, Qt.Key.Key_Tab)
    assert focused is visited[0], f"Tab is trapped at {where(focused)}"
    return visited


def check(user, window):
    controls = controls_in(window)
    assert [where(each) for each in controls if not spoken_text(each).strip()] == [], "have no name"
    visited = tabbed_through(user, window)
    # Arrow keys go among the buttons of a group.
    groups = {each.group() for each in visited if isinstance(each, QAbstractButton)} - {None}
    missed = [c for c in controls if c not in visited and not (isinstance(c, QAbstractButton) and c.group() in groups)]
    assert [where(each) for each in missed] == [], "cannot be reached by Tab"


def hover_text(widget, at=None):
    QToolTip.hideText()
    for label in QApplication.topLevelWidgets():
        if label.inherits("QTipLabel"):
            label.setText("")
    surface = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    at = at or surface.rect().center()
    QApplication.sendEvent(surface, QHelpEvent(QEvent.Type.ToolTip, at, surface.mapToGlobal(at)))
    return QToolTip.text()


def show_sample(user, tmp_path, key):
    columns = sample_columns()
    lines = [",".join(columns), *(",".join(map(str, row)) for row in zip(*columns.values(), strict=True))]
    (tmp_path / "sample.csv").write_text("\n".join(lines))
    user.open(tmp_path / "sample.csv")
    for entry in sample_project(table(columns), {"analysis": key, **catalogue()[key].sample}).entries:
        user.session.apply("Add", edits.add_entry(entry))
    user.session.show_entry(entry.id)
    user.settle()
    for section in user.window.findChildren(Section):
        if section.isVisible() and not section.unfolded:
            section.heading.click()
    user.settle()


@pytest.mark.parametrize("key", catalogue())
def test_every_analysis_is_named_reached_and_explained(user, tmp_path, key):
    show_sample(user, tmp_path, key)
    assert user.session.state.current_result
    check(user, user.window)
    form = user.space.builder.form
    options = [each for each in controls_in(user.window) if form.isAncestorOf(each)]
    assert [where(each) for each in options if not (isinstance(each.parent(), Section) or hover_text(each))] == []
    for section in user.space.results.sections.values():
        header, shown = section.grid.horizontalHeader(), section.grid.model().shown
        for place in range(min(shown.width, 12)):
            if (column := shown.source(0, place)[1]) >= 0:
                at = QPoint(header.sectionViewportPosition(place) + 6, 5)
                assert hover_text(header, at) == tooltip(section.table.headings[column].help) != ""
    for view in user.space.plots.showing:
        canvas = view.panel.canvas
        assert canvas.spec.y.label in spoken_text(canvas, QAccessible.Text.Description) != ""


# Headings that are the user's own columns, or plain words. F1 on them shows the analysis's page.
OF_THE_ANALYSIS = {"x", "y", "verdict", "settings", "adds", "test", "order", "change", "value", "reach"}


@pytest.mark.parametrize("key", catalogue())
def test_f1_has_an_entry_for_every_statistic(key):
    project = sample_project(table(sample_columns()), {"analysis": key, **catalogue()[key].sample})
    for shown in results_of(project)[0].findings.tables:
        assert [each.key for each in shown.headings if not each.help.endswith((".", "?"))] == []
        unlisted = {each.key for each in shown.headings if not manual.statistic_topic(shown.key, each.key)}
        assert unlisted <= OF_THE_ANALYSIS


@pytest.mark.parametrize("key", ["anova", "linear", "mixed", "count_regression"])
def test_the_parts_of_a_form_that_are_added_on_request(user, tmp_path, key):
    show_sample(user, tmp_path, key)
    before = len(controls_in(user.window))
    for button in user.space.builder.findChildren(QToolButton):
        if button.isVisible() and button.text().startswith("Add a") and not button.menu():
            button.click()
    user.settle()
    assert len(controls_in(user.window)) > before
    check(user, user.window)


def test_the_dialogs_that_come_unasked(user, tmp_path):
    fault = FaultDialog(user.window, "Details", tmp_path / "log")
    for dialog in (fault, RecoveryDialog(user.window, [("Birth weight", "Today", tmp_path)])):
        dialog.open()
        check(user, dialog)
        dialog.reject()


def test_the_welcome_screen_and_the_tour(user):
    check(user, user.window)
    user.menu("help", "Take the Tour")
    check(user, user.window)


DIALOGS = [
    ("file", "Change How"),
    ("file", "Write a Report"),
    ("analysis", "Start from a Question"),
    ("analysis", "Rename"),
    ("analysis", "Show the Code"),
    ("data", "Current Column", "Rename, Order"),
    ("help", "Getting Started"),
    ("plot", "Edit the Plot"),
    ("plot", "Export the Plot"),
]


def open_dialog(user):
    (dialog,) = (each for each in user.window.findChildren(QDialog) if each.isVisible())
    return dialog


@pytest.mark.parametrize("path", DIALOGS, ids=lambda path: path[-1])
def test_every_dialog_is_named_and_reached_and_closed_by_escape(modelled, path):
    modelled.space.table.go_to(0, modelled.session.data.names.index("sex"))
    menu = modelled.window.plots.menu if path[0] == "plot" else getattr(modelled.space.menus, path[0])
    modelled.choose(menu, *path[1:])
    dialog = open_dialog(modelled)
    check(modelled, dialog)
    for tabs in dialog.findChildren(QTabBar):
        for _ in range(1, tabs.count()):
            modelled.keys(tabs, Qt.Key.Key_Right)
            check(modelled, dialog)
    modelled.keys(QApplication.focusWidget(), Qt.Key.Key_Escape)
    assert not [each for each in modelled.window.findChildren(QDialog) if each.isVisible()]


def test_every_step_s_dialog(modelled):
    for step in step_types().values():
        if step.form() and step.key not in ("append", "join"):
            modelled.window.preparation.open_dialog(step())
            modelled.settle()
            check(modelled, modelled.dialog)
            modelled.keys(QApplication.focusWidget(), Qt.Key.Key_Escape)


def test_every_question_of_the_guide(modelled):
    for key in QUESTIONS:
        modelled.window.guide.ask(key)
        modelled.settle()
        check(modelled, modelled.dialog)
        modelled.dialog.reject()
        modelled.settle()


def test_the_strips_that_come_and_go(modelled):
    modelled.click_point(4)
    modelled.menu("edit", "Find in the Table")
    check(modelled, modelled.window)
    modelled.menu("data", "Show the Steps")
    check(modelled, modelled.window)


def test_a_new_result_is_announced(modelled, monkeypatch):
    heard = []

    class Listening:
        isActive = staticmethod(lambda: True)
        updateAccessibility = staticmethod(lambda event: heard.append(event.message()))

    monkeypatch.setattr(spoken, "QAccessible", Listening)
    modelled.menu("edit", "Undo")
    (said,) = heard
    assert said.startswith(modelled.session.state.findings.sentences[0])
    assert spoken_text(modelled.space.results.page, QAccessible.Text.Description) == said


def menus_under(actions):
    yield actions
    for menu in filter(None, map(QMenu.menuInAction, actions)):
        yield from menus_under(menu.actions())


def test_no_two_commands_share_a_shortcut_or_a_menu_s_letter(modelled):
    menus = list(menus_under(modelled.window.menuBar().actions()))
    for actions in menus:
        letters = Counter(re.findall(r"&(\w)", " ".join(each.text() for each in actions).lower()))
        assert [letter for letter, count in letters.items() if count > 1] == [], [each.text() for each in actions]
    keys = Counter(keys.toString() for actions in menus for each in actions for keys in each.shortcuts())
    assert [each for each, count in keys.items() if count > 1] == []


def test_the_manual_lists_just_the_menus_shortcuts(user):
    page = next(page for page in manual.pages() if page.key == manual.KEYBOARD)
    listed = re.findall(r"^\|[^|]*\| (.+) \| (.+) \|$", page.markdown, re.MULTILINE)
    actions = [each for actions in menus_under(user.window.menuBar().actions()) for each in actions if each.shortcuts()]
    assert listed[1:] == [(plain(each.text()).rstrip("…"), each.shortcut().toString()) for each in actions]


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    dark, light = sorted(map(luminance, (one, other)))
    return light / dark


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_text_stands_out_from_every_background(theme):
    grounds = theme.window, theme.base, theme.hover, theme.accent_soft, theme.warning_soft
    pairs = [*product((theme.text, theme.muted, theme.accent_text), grounds), ("white", theme.accent)]
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []
