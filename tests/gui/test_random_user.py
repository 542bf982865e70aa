"""PLAINFIT_ACTIONS=10000 makes the long run, in sittings of 500 that start from the seed PLAINFIT_SEED."""

import gc
import os
import random
import threading
import time

import pytest
from PySide6.QtCore import QObject
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QDockWidget

from app.crash_guard import guarded
from app.runner import workers
from core.project.engine import Engine
from tests.gui.bystanders import Bystanders
from tests.gui.fresh_run import check_against_a_fresh_run
from tests.gui.random_user import RandomUser
from widgets.builder.form import OptionsForm

ACTIONS, FIRST_SEED = int(os.environ.get("PLAINFIT_ACTIONS", "300")), int(os.environ.get("PLAINFIT_SEED", "0"))
SITTING = min(ACTIONS, 500)


@pytest.fixture
def slow_fits(monkeypatch):
    """So that edits land while fits are running, and answers come back out of turn."""
    analyse, delays = Engine.analyse, random.Random(0)

    def slowly(*arguments):
        if threading.current_thread() is not threading.main_thread():
            time.sleep(delays.choice([0, 0, 0.01, 0.04]))
        return analyse(*arguments)

    monkeypatch.setattr(Engine, "analyse", slowly)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: True)


def loose_objects(user):
    """With the project closed, all but the forms, panels and dialogs, of which one of each kind is kept."""
    for _ in range(20):
        if opened := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            opened.reject() if isinstance(opened, QDialog) else opened.close()
        user.settle()
    user.session.open(None, None)
    user.settle()
    gc.collect()
    kept = [each for kind in (OptionsForm, QDockWidget, QDialog) for each in user.window.findChildren(kind)]
    dialogs = [type(each) for each in kept if isinstance(each, QDialog)]
    assert len(dialogs) == len(set(dialogs))
    inside = {child for each in kept for child in (each, *each.findChildren(QObject))}
    return [each for each in user.window.findChildren(QObject) if each not in inside]


# Qt says this when asked to edit a name that is already being edited.
@pytest.mark.qt_log_ignore("edit: editing failed", extend=True)
@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + ACTIONS // SITTING))
@guarded
def test_at_every_rest_the_window_shows_what_a_fresh_run_gives(user, tmp_path, slow_fits, caplog, seed):
    person, compared, at_first = RandomUser(user, tmp_path, seed), 0, len(loose_objects(user))
    bystanders = Bystanders(user.session)
    for done in range(SITTING):
        print(done, person.act())
        QTest.qWait(person.random.choice([0, 1, 10]))
        if person.random.random() < 0.3:
            user.settle()
            user.qtbot.waitUntil(lambda: not workers())
            bystanders.check()
            if user.session.is_open and not (QApplication.activeModalWidget() or QApplication.activePopupWidget()):
                compared += check_against_a_fresh_run(user, tmp_path / "check.plainfit")
        assert not [record.exc_info for record in caplog.records if record.name == "plainfit"]
    print("Results compared:", compared, "and left alone:", bystanders.checked)
    # In a long run, a step that fails may leave a whole sitting without a result.
    assert (compared and bystanders.checked) or ACTIONS > SITTING
    # Menus that are filled when shown keep their last items.
    assert len(loose_objects(user)) < at_first + 400
