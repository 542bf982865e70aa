"""Installs, upgrades, smoke-tests and removes Plainfit. Any Python on Windows runs it: `check.py OLDER_SETUP SETUP`.

It replaces the user's own Plainfit, so it is for a machine that can be thrown away.
"""

import ctypes
import os
import struct
import subprocess
import sys
import time
import winreg
from pathlib import Path

assert sys.platform == "win32"

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "Plainfit à Łódź")
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Plainfit.lnk")
LISTING = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Plainfit"
PYTHON = FOLDER / "python" / "python.exe"
_WINDOWED, _CONSOLE = 2, 3
# Wine lacks the service that Qt asks for the desktop's colours, and Qt gives up without it.
_FOR_WINE = "from PySide6.QtGui import QGuiApplication; QGuiApplication.setDesktopSettingsAware(False)"


def setting(key: str, name: str = "") -> str:
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return winreg.QueryValueEx(opened, name)[0]
    except FileNotFoundError:
        return ""


def subsystem(program: Path) -> int:
    code = program.read_bytes()
    return struct.unpack_from("<H", code, struct.unpack_from("<I", code, 60)[0] + 92)[0]


def files() -> set[Path]:
    return {path for path in FOLDER.rglob("*") if path.is_file()}


def expect(claim: str, holds: object) -> None:
    print(f"{'ok' if holds else 'FAILED'}: {claim}", flush=True)
    if not holds:
        sys.exit(1)


def main(older: Path, setup: Path) -> None:
    path_before = setting("Environment", "Path")
    # NSIS wants this option last and unquoted.
    subprocess.run(f'"{older}" /S /D={FOLDER}', check=True)
    retired = list(FOLDER.rglob("retired.py"))
    projects = {FOLDER / "mine.plainfit", FOLDER / "python" / "mine too.plainfit"}
    for project in projects:
        project.write_text("work")
    subprocess.run([setup, "/S"], check=True)
    expect("it installs over the older version", f"-{setting(LISTING, 'DisplayVersion')}-" in setup.name)
    expect("nothing of that is left", PYTHON.exists() and not any(path.exists() for path in retired))
    expect("it is in the Start menu", SHORTCUT.exists())
    expect("the window has no console", subsystem(FOLDER / "Plainfit.exe") == _WINDOWED)
    expect("the command has one", subsystem(FOLDER / "bin" / "plainfit.exe") == _CONSOLE)
    path = setting("Environment", "Path")
    expect("PATH gains the command, once", path == ";".join(filter(None, [path_before, str(FOLDER / "bin")])))
    command = subprocess.list2cmdline(["plainfit", "run", ROOT / "resources/examples/iris.json"])
    found = subprocess.run(command, shell=True, capture_output=True, env=os.environ | {"PATH": path})
    expect("a terminal finds and runs it", found.returncode == 0 and b"iris" in found.stdout)

    waiting = [PYTHON, "-I", "-B", "-c", "print(flush=True); input()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        assert running.stdout and running.stdout.readline()
        expect("setup refuses while it is running", subprocess.run([setup, "/S"]).returncode and SHORTCUT.exists())
        running.communicate(b"\n")

    installed, shim = files(), FOLDER / "python/Lib/site-packages/sitecustomize.py"
    if hasattr(ctypes.windll.ntdll, "wine_get_version"):
        shim.write_text(_FOR_WINE)
        # Windows consults the user's file types as well as the machine's. Wine does not.
        subprocess.run(r"reg copy HKCU\Software\Classes HKLM\Software\Classes /s /f", check=True)
    smoke = [PYTHON, "-I", "-B", ROOT / "packaging" / "smoke.py", FOLDER / "bin" / "plainfit.exe"]
    every_analysis = ROOT / "tests" / "projects" / "format-1-every-analysis.plainfit"
    expect("the smoke test passes", subprocess.run([*smoke, every_analysis]).returncode == 0)
    shim.unlink(missing_ok=True)
    expect("running it adds no file to its folder", files() == installed)

    # The uninstaller starts a copy of itself and returns at once. That copy's last act is to unlist Plainfit.
    subprocess.run(setting(LISTING, "QuietUninstallString"), check=True)
    deadline = time.monotonic() + 600
    while setting(LISTING, "DisplayName") and time.monotonic() < deadline:
        time.sleep(1)
    expect("uninstalling leaves the projects and nothing else", files() == projects)
    expect(
        "it takes back the shortcut and the file type",
        not (SHORTCUT.exists() or setting(r"Software\Classes\.plainfit")),
    )
    expect("PATH is as it was", setting("Environment", "Path") == path_before)


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
