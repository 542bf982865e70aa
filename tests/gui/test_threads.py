"""Each race is run in a fresh process, since only PySide's first use of a thing is at risk."""

import subprocess
import sys
from pathlib import Path

import pytest

_RACE = """
import builtins, os, sys, threading, time
from PySide6 import QtCore, QtGui, QtWidgets
from app.settings import Settings
from app.start import prepare_application

prepare_application(QtWidgets.QApplication([]), Settings(QtCore.QSettings(sys.argv[2], QtCore.QSettings.IniFormat)))
imported = builtins.__import__
builtins.__import__ = lambda *given, **named: time.sleep(0.1) or imported(*given, **named)

def images():
    return QtGui.QImage(QtCore.QSize(3, 2), QtGui.QImage.Format.Format_ARGB32).width()

def classes():
    return [getattr(module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module)]

got = []
threads = [threading.Thread(target=lambda: got.append(globals()[sys.argv[1]]())) for _ in range(2)]
for each in threads:
    each.start()
for each in threads:
    each.join()
os._exit(got[0] != got[1])
"""


@pytest.mark.parametrize("first_use", ["images", "classes"])
def test_two_threads_may_be_the_first_to_use_a_part_of_qt(first_use, tmp_path):
    command = [sys.executable, "-c", _RACE, first_use, tmp_path / "settings.ini"]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True, timeout=60)
