from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from core.project.file import load_project
from core.task import Task
from tests.support import BIRTHWEIGHT


def test_closing_with_unsaved_work_asks_and_cancel_keeps_it(modelled):
    assert not modelled.window.close()
    assert "Save the changes to “birthweight”?" in modelled.dialog.text()
    modelled.press("Cancel", within=modelled.dialog)
    assert modelled.window.isVisible() and "about 121" in modelled.results_text
    modelled.window.close()
    modelled.press("Don't Save", within=modelled.dialog)
    assert not modelled.window.isVisible()


def test_closing_can_save_first(modelled, tmp_path):
    modelled.window.close()
    modelled.press("Save", within=modelled.dialog)
    modelled.choose_file(tmp_path / "kept.v2")
    assert not modelled.window.isVisible()
    assert load_project(tmp_path / "kept.v2.plainfit", Task()).project.entries[0].options.outcome == "weight"


def test_a_failed_save_says_so_and_does_not_close(modelled, tmp_path):
    modelled.session.path = tmp_path / "gone" / "lost.plainfit"
    modelled.window.close()
    modelled.press("Save", within=modelled.dialog)
    assert "“lost.plainfit” could not be saved" in modelled.dialog.text()
    assert modelled.window.isVisible() and modelled.window.isWindowModified()


def test_an_unreadable_file_leaves_the_project_as_it_was(modelled, tmp_path):
    (tmp_path / "broken.plainfit").write_text("not a zip")
    modelled.open(tmp_path / "broken.plainfit")
    modelled.press("Don't Save", within=modelled.dialog)
    assert "“broken.plainfit” is damaged" in modelled.dialog.text()
    modelled.press("OK", within=modelled.dialog)
    assert "about 121" in modelled.results_text and modelled.window.isWindowModified()


def test_the_layout_is_remembered_and_can_be_reset(start):
    user = start()
    user.open(BIRTHWEIGHT)
    user.space.plots.docks[1].dock.close()
    user.space.layout.table.setFloating(True)
    user.window.close()
    user = start()
    user.open(BIRTHWEIGHT)
    assert user.space.layout.table.isFloating() and user.space.plots.docks[1].dock.isHidden()
    user.menu("view", "Reset the Layout")
    assert not user.space.layout.table.isFloating() and user.space.plots.docks[1].dock.isVisible()


def test_markup_in_a_name_stays_text(user, tmp_path):
    (tmp_path / "odd.csv").write_text("<b>y</b>,<i>x</i>\n1,2\n3,1\n4,7\n9,8\n")
    user.open(tmp_path / "odd.csv")
    user.double_click_columns("<b>y</b>", "<i>x</i>")
    naming = [label for label in user.window.findChildren(QLabel) if "<b>y</b>" in label.text()]
    assert naming and all(label.textFormat() == Qt.TextFormat.PlainText for label in naming)
    assert user.canvas().figure.axes["left"].label.toPlainText().strip() == "<b>y</b>"
