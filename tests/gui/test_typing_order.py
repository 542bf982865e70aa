"""Whatever is asked for after typing comes after it, however long the table takes to be worked out."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from core.project.engine import Engine
from core.project.file import load_project
from core.project.spare import Spare
from core.task import Task
from tests.gui.test_table import CONTROL, SHIFT, cells, type_fast


def x_in(project):
    return Engine().prepare(project, Task())["x"].as_text().to_pylist()


def press(user, key, held=CONTROL):
    QTest.keyClick(QApplication.focusWidget(), key, held)


@pytest.fixture
def behind(user, tmp_path, monkeypatch):
    """A row has been inserted under the first, and 77 typed, but the table is slow until `finish`."""
    (tmp_path / "slow.csv").write_text("x\n1\n2\n3\n")
    user.open(tmp_path / "slow.csv")
    user.session.path, gate, prepare = tmp_path / "slow.plainfit", threading.Event(), Engine.prepare
    monkeypatch.setattr(Engine, "prepare", lambda *given, **more: gate.wait(20) and prepare(*given, **more))
    user.click_item(user.space.table, 1, 0)
    press(user, Qt.Key.Key_I)
    type_fast(user, "77")
    assert user.space.table.is_behind

    def finish():
        QTest.qWait(30)
        gate.set()
        user.qtbot.waitUntil(lambda: not user.space.table.is_behind)
        user.settle()

    user.finish = finish
    yield user
    gate.set()


@pytest.mark.parametrize("ending", ["", "\n"])
def test_save(behind, ending):
    type_fast(behind, ending)
    press(behind, Qt.Key.Key_S)
    behind.finish()
    assert x_in(load_project(behind.session.path, Task()).project) == ["1", "77", "2", "3"]
    assert not behind.session.document.dirty


def test_undo_takes_back_the_typing_and_not_the_row(behind):
    type_fast(behind, "\n")
    press(behind, Qt.Key.Key_Z)
    behind.finish()
    assert cells(behind, "x") == ["1", "", "2", "3"]
    assert behind.space.table.source.text_at(1, 0) == ""


def test_undo_redo_and_more_typing_keep_their_order(behind):
    type_fast(behind, "\n")
    press(behind, Qt.Key.Key_Z)
    press(behind, Qt.Key.Key_Z, CONTROL | SHIFT)
    type_fast(behind, "8\n")
    press(behind, Qt.Key.Key_I)
    type_fast(behind, "9\n")
    behind.finish()
    assert cells(behind, "x") == ["1", "77", "8", "9", "3"]


def test_quit_waits_and_then_asks(behind):
    behind.session.document.mark_saved(behind.session.project)
    behind.window.close()
    behind.finish()
    assert behind.window.isVisible() and "Save the changes" in behind.dialog.text()
    assert cells(behind, "x") == ["1", "77", "2", "3"]


def test_a_second_quit_need_not_wait(behind):
    behind.window.close()
    behind.window.close()
    assert "without your latest typing" in behind.dialog.text()


def test_export(behind, tmp_path):
    next(a for a in behind.window.findChildren(type(behind.window.history.undo)) if a.text() == "&CSV…").trigger()
    behind.finish()
    behind.choose_file(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").split() == ['"x"', "1", "77", "2", "3"]


def test_autosave(behind):
    type_fast(behind, "\n")
    autosave = behind.window.files.recovery.autosave
    autosave.timer.start(1)
    behind.finish()
    QTest.qWait(20)
    autosave.timer.stop()
    behind.settle()
    (index,) = behind.space.settings.recovery_folder.rglob("work.zip")
    assert x_in(Spare(index.parent).read(Task())[0].project) == ["1", "77", "2", "3"]
