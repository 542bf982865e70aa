"""Tests the Windows installer that was last built, in a new wine prefix: `xvfb-run uv run packaging/wine.py`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import conda
import windows
from bundle import compile_c
from core import VERSION
from tools import DIST, HERE, WINDOWS, WORK, emptied, run, with_folder

PREFIX = WORK / "wine"
_SETTINGS = {
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # Wine's stand-ins for the C++ libraries are off, so that only the bundled ones can serve.
    "WINEDLLOVERRIDES": "winedbg.exe,winemenubuilder.exe,wbemprox,mscoree,mshtml=;ucrtbase=n,b;msvcp140,msvcp140_1=n",
    "LANG": "C.UTF-8",
}
# Longer than NSIS's strings, and with a variable in it: it must come through unharmed.
_USER_PATH = ";".join(rf"%USERPROFILE%\Outils é\{number}" for number in range(60))


def main() -> int:
    os.environ.update(_SETTINGS)
    emptied(PREFIX)
    run("wine", "winecfg", "-v", "win10")
    run("wine", "reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", _USER_PATH, "/f")
    run("wineserver", "--wait")
    _fill_gaps(PREFIX / "drive_c" / "windows" / "system32")
    python, setup = WORK / "windows/Plainfit/python/python.exe", DIST / f"Plainfit-{VERSION}-setup.exe"
    command: list[str | Path] = ["wine", python, "-I", "-B", HERE / "windows" / "check.py", _older_setup(), setup]
    # Through pipes, since Python under wine cannot use a terminal or a file as its own.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as check:
        for line in check.stdout or ():
            print(line.decode(errors="replace").rstrip(), flush=True)
    run("wineserver", "--wait")
    return check.returncode


def _fill_gaps(system: Path) -> None:
    """Parts of Windows 10 that wine 8 lacks."""
    shutil.copy(conda.packages("wine", WINDOWS)[0].folder / "ucrtbase.dll", system)
    compile_c(WINDOWS, system / "bcryptprimitives.dll", "-shared", HERE / "windows" / "wine_random.c")


def _older_setup() -> Path:
    """The real installer around a stand-in for a version that had an analysis which this one lacks."""
    work = emptied(WORK / "older")
    windows.draw_pictures(work)
    with_folder(WINDOWS.site(work / "Plainfit" / "python") / "core" / "analyses" / "retired.py").write_text("1 / 0")
    return windows.make_setup(work, "0.0.1", work, quick=True)


if __name__ == "__main__":
    sys.exit(main())
