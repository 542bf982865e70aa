"""Autosave and recovery, after real kills of a real window in another process."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt

from app import autosave
from app.spares import left_behind
from core.project import edits
from core.project.file import SavedProject, load_project, save_project
from core.project.spare import Spare
from core.task import Task
from tests.support import BIRTHWEIGHT, project_of, table
from widgets.results.state import Status

_OTHER_WINDOW = """
import sys
from dataclasses import replace
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from app.settings import Settings
from app.window import MainWindow
from core.project.file import load_project
from core.task import Task

app, path = QApplication([]), Path(sys.argv[1])
window = MainWindow(Settings(QSettings(str(path.with_name("settings.ini")), QSettings.Format.IniFormat)))
window.files.recovery.autosave.timer.setInterval(20)
window.space.session.open(load_project(path, Task()), path)
window.space.session.apply("Seed", lambda project: replace(project, seed=42))
app.exec()
"""


@pytest.fixture
def path(tmp_path):
    data = table({"y": [1, 3, 2, 5, 4, 9], "x": [1, 2, 3, 4, 5, 6]})
    project = project_of(data, {"analysis": "linear", "outcome": "y", "terms": ["x"]})
    save_project(SavedProject(project), tmp_path / "study.plainfit", Task())
    return tmp_path / "study.plainfit"


def copies(folder):
    return list(folder.glob("recovery/*/work.zip"))


def autosaved(user):
    user.window.files.recovery.autosave.timer.timeout.emit()
    user.settle()


def crash(user):
    """What the system does for a process that dies: its lock comes free."""
    user.window.files.recovery.autosave.timer.stop()
    user.window.files.recovery.autosave._spare.release()
    user.window.hide()


def started_again(start):
    user = start()
    user.window.files.recovery.offer_any()
    user.settle()
    return user


def edited(user, path, row=1):
    user.open(path)
    user.session.apply("Exclude", edits.exclude_rows(user.session.data, np.array([row])))
    autosaved(user)
    return user


def test_a_killed_windows_work_is_offered_but_a_live_ones_is_not(start, qtbot, path):
    other = subprocess.Popen([sys.executable, "-c", _OTHER_WINDOW, path], cwd=Path(__file__).parents[2])
    try:
        qtbot.waitUntil(lambda: bool(copies(path.parent)), timeout=120_000)
        user = edited(started_again(start), path)
        assert user.dialog is None and len(copies(path.parent)) == 2
    finally:
        other.kill()
        other.wait()
    third = started_again(start)
    assert third.dialog.list.count() == 1 and "study" in third.dialog.list.item(0).text()
    third.press("Recover", within=third.dialog)
    assert third.session.project.seed == 42 and third.window.isWindowModified()
    assert not left_behind(path.parent / "recovery")
    third.menu("file", "Save")
    assert load_project(path, Task()).project.seed == 42 and len(copies(path.parent)) == 1


def test_the_timer_runs_from_the_first_change_and_well_within_30_seconds(user, path):
    user.open(path)
    autosaved(user)
    assert not copies(path.parent)
    timer = user.window.files.recovery.autosave.timer
    user.session.apply("Exclude", edits.exclude_rows(user.session.data, np.array([1])))
    assert timer.isActive() and timer.interval() == 1000 * autosave.SECONDS_BETWEEN <= 15_000


def test_unchanged_data_is_written_once_and_privately(user, path):
    edited(user, path)
    (data,) = path.parent.glob("recovery/*/*.parquet")
    written = data.stat().st_mtime_ns
    user.menu("file", "Save")
    assert not copies(path.parent)
    user.session.apply("Exclude", edits.exclude_rows(user.session.data, np.array([2])))
    autosaved(user)
    assert Spare(data.parent).read(Task())[0].project.first.excluded.tolist() == [1, 2]
    assert list(data.parent.glob("*.parquet")) == [data] and data.stat().st_mtime_ns == written
    assert os.name != "posix" or not (path.parent / "recovery").stat().st_mode & 0o077


def test_work_outlasts_a_dismissed_offer_and_a_second_crash(start, tmp_path):
    user = start()
    user.open(BIRTHWEIGHT)
    user.double_click_columns("weight", "age", "sex")
    autosaved(user)
    crash(user)
    user = started_again(start)
    user.keys(user.dialog, Qt.Key.Key_Escape)
    user.window.close()
    user = start()
    user.menu("file", "Recover Unsaved Work")
    user.press("Recover", within=user.dialog)
    assert "about 121" in user.results_text and user.session.table.source.path == str(BIRTHWEIGHT.resolve())
    crash(user)
    user = started_again(start)
    user.press("Recover", within=user.dialog)
    assert user.session.state.status is Status.STOPPED
    user.press("Update")
    assert "about 121" in user.results_text
    user.window.close()
    user.press("Don't Save", within=user.dialog)
    assert not list((tmp_path / "recovery").iterdir())


def test_deleting_asks_first(start, path):
    crash(edited(start(), path))
    user = started_again(start)
    offer = user.dialog
    user.press("Delete…", within=offer)
    user.press("Cancel", within=offer)
    assert copies(path.parent)
    user.press("Delete…", within=offer)
    user.press("Delete", within=offer)
    assert user.dialog is None and not list((path.parent / "recovery").iterdir())


def test_of_two_windows_offered_the_same_work_only_one_gets_it(start, path):
    crash(edited(start(), path))
    first, second, third = (started_again(start) for _ in range(3))
    first.press("Recover", within=first.dialog)
    second.press("Recover", within=second.dialog)
    assert "already recovered" in second.dialog.text() and not second.session.is_open
    third.press("Delete…", within=third.dialog)
    third.press("Delete", within=third.dialog)
    assert copies(path.parent)


def test_recovered_work_does_not_silently_replace_a_newer_file(start, path):
    crash(edited(start(), path))
    edited(start(), path, row=2).menu("file", "Save")
    user = started_again(start)
    assert "has been saved since" in user.dialog.list.item(0).text()
    user.press("Recover", within=user.dialog)
    user.menu("file", "Save")
    assert "has changed since" in user.dialog.text()
    assert load_project(path, Task()).project.first.excluded.tolist() == [2]


def test_a_damaged_copy_is_explained_and_kept(start, path):
    crash(edited(start(), path))
    copies(path.parent)[0].write_bytes(b"spoilt")
    user = started_again(start)
    user.press("Recover", within=user.dialog)
    assert "is damaged" in user.dialog.text() and copies(path.parent)


def test_a_failing_autosave_is_said_once_and_resumes(user, path):
    (path.parent / "recovery").write_text("in the way")
    autosaved(edited(user, path))
    assert "Autosave is not working" in user.dialog.text()
    user.press("OK", within=user.dialog)
    autosaved(user)
    assert user.dialog is None
    (path.parent / "recovery").unlink()
    autosaved(user)
    assert copies(path.parent)


@pytest.mark.skipif(os.name != "posix", reason="Windows does not let a held lock be deleted")
@pytest.mark.qt_log_ignore("Could not remove our own lock file", extend=True)
def test_autosave_goes_on_after_its_folder_is_cleared(user, path):
    edited(user, path)
    shutil.rmtree(path.parent / "recovery")
    user.session.apply("Exclude", edits.exclude_rows(user.session.data, np.array([2])))
    autosaved(user)
    assert Spare(copies(path.parent)[0].parent).read(Task())[0].project.first.excluded.tolist() == [1, 2]
    assert not left_behind(path.parent / "recovery")


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("Keep Both", {"study": [2], "study (2)": [1]}), ("Overwrite", {"study": [1]}), ("Cancel", {"study": [2]})],
)
def test_saving_over_a_file_that_changed_asks(start, path, answer, expected):
    user = edited(start(), path)
    edited(start(), path, row=2).menu("file", "Save")
    user.menu("file", "Save")
    user.press(answer, within=user.dialog)
    found = {
        each.stem: load_project(each, Task()).project.first.excluded.tolist() for each in path.parent.glob("*.plainfit")
    }
    assert found == expected and user.window.isWindowModified() == (answer == "Cancel")


def test_save_as_does_not_overwrite_a_damaged_project(modelled, path):
    path.write_bytes(damaged := path.read_bytes()[:-40])
    modelled.menu("file", "Save As")
    chooser = modelled.dialog
    chooser.setOption(chooser.Option.DontConfirmOverwrite)
    modelled.choose_file(path)
    assert "is damaged" in modelled.dialog.text()
    assert [button.text() for button in modelled.dialog.buttons()] == ["&Keep Both", "Cancel"]
    modelled.press("Keep Both", within=modelled.dialog)
    assert path.read_bytes() == damaged and modelled.session.path.name == "study (2).plainfit"


@pytest.mark.parametrize("lock", ["", "1\nplainfit\nanother-machine\n0123\n4567\n"])
def test_a_copy_is_offered_whatever_its_lock_file_says(tmp_path, lock):
    (folder := tmp_path / "recovery" / "abc").mkdir(parents=True)
    Spare(folder).write(SavedProject(project_of(table({"y": [1]}))), "work", None, Task())
    folder.with_suffix(".lock").write_text(lock)
    assert list(left_behind(tmp_path / "recovery")) == [folder]
