import gc

import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication

from app.runner import workers
from app.settings import Settings
from app.start import import_the_rest, prepare_application
from app.window import MainWindow
from tests.gui.driver import Driver
from tests.support import BIRTHWEIGHT


def settings_in(folder):
    return Settings(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat))


@pytest.fixture(scope="session")
def application(qapp, tmp_path_factory):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    prepare_application(qapp, settings_in(tmp_path_factory.mktemp("settings")))
    import_the_rest()
    yield qapp
    # The clipboard must not outlive Python holding data that Python made.
    qapp.clipboard().clear()
    gc.enable()


@pytest.fixture
def start(application, qtbot, tmp_path, caplog):
    """Starts the program. Afterwards, fails if it logged a fault or left a widget or a thread behind."""
    windows, before = [], set(QApplication.topLevelWidgets())

    def started():
        windows.append(MainWindow(settings_in(tmp_path)))
        windows[-1].resize(1366, 740)
        windows[-1].show()
        windows[-1].activateWindow()
        qtbot.waitExposed(windows[-1])
        return Driver(qtbot, windows[-1])

    yield started
    for window in windows:
        window.space.runner.cancel()
        window.hide()
    qtbot.waitUntil(lambda: not workers())
    while windows:
        windows.pop().deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [
        each for each in QApplication.topLevelWidgets() if each not in before and not each.inherits("QTipLabel")
    ]
    assert not [r.exc_info for r in caplog.get_records("call") if r.name == "plainfit" and r.levelname == "ERROR"]


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def modelled(user):
    """With birth weight explained by age and sex."""
    user.open(BIRTHWEIGHT)
    user.double_click_columns("weight", "age", "sex")
    return user
