import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

import resources
from app.help_topics import PARTS
from core import manual

F1 = Qt.Key.Key_F1


def pointed_out(user):
    window = user.window.help.window
    return window.topics.currentItem().text(), window.browser.textCursor().block().text()


def press_f1_in(user, widget):
    widget.window().activateWindow()
    widget.setFocus()
    user.qtbot.waitUntil(lambda: QApplication.focusWidget() is not None and widget.window().isActiveWindow())
    user.keys(QApplication.focusWidget(), F1)


def test_f1_goes_to_the_option_that_has_the_focus(modelled):
    press_f1_in(modelled, modelled.editor("robust").findChild(type(modelled.button("Robust errors (HC3)"))))
    assert pointed_out(modelled)[1].startswith("Robust errors (HC3) (robust).")


def test_f1_goes_to_the_statistic_under_the_pointer_or_the_keyboard(modelled):
    grid = modelled.space.results.sections["coefficients"].grid
    grid.setCurrentIndex(grid.model().index(1, 4))
    press_f1_in(modelled, grid)
    assert pointed_out(modelled) == ("Statistics in plain words", "Standard error (SE)")
    modelled.window.help.window.close()
    modelled.space.results.page.ensureWidgetVisible(grid)
    modelled.window.activateWindow()
    modelled.qtbot.waitUntil(grid.hasFocus)
    QCursor.setPos(grid.viewport().mapToGlobal(grid.visualRect(grid.model().index(1, 2)).center()))
    modelled.keys(grid, F1)
    assert pointed_out(modelled)[1] == "Confidence interval (CI)"


def test_f1_works_inside_a_dialog(modelled):
    modelled.menu("data", "Filter")
    press_f1_in(modelled, modelled.dialog.columns.view)
    assert pointed_out(modelled) == ("Preparing data", modelled.dialog.windowTitle())
    assert modelled.window.help.window.parent() is modelled.dialog


def test_the_manual_can_be_searched(user):
    user.menu("help", "Getting Started")
    user.type_into(user.window.help.window.search, "Benjamini and Hochberg's")
    title, paragraph = pointed_out(user)
    assert title == "Statistics in plain words" and "Benjamini" in paragraph


@pytest.mark.parametrize("topic", PARTS.values(), ids=PARTS)
def test_each_part_of_the_window_has_its_topic(topic):
    page = next(page for page in manual.pages() if page.key == topic.page)
    assert all(f"# {mark}" in page.markdown for mark in topic.marks)


def test_no_page_has_a_heading_twice():
    for page in manual.pages():
        headings = re.findall(r"^## .+", page.markdown, re.MULTILINE)
        assert len(headings) == len(set(headings)), page.key


def test_every_link_in_the_manual_leads_somewhere():
    links = {link for page in manual.pages() for link in re.findall(r"\]\(([^)#]+)", page.markdown)}
    assert links and [link for link in links if not (resources.FOLDER / "help" / link).exists()] == []
