"""A setup.exe that installs for one user."""

import os
import re
import shutil
from pathlib import Path, PureWindowsPath

from PIL import Image

from binaries import binaries_in, follow
from bundle import assemble, build_launcher
from core import VERSION
from pictures import icon
from tools import DIST, WINDOWS, WORK, emptied, fill_in, run

MOST_MEGABYTES = 150
_HERE = Path(__file__).parent
_LAUNCHERS = {"Plainfit.exe": "windows", "bin/plainfit.exe": "console"}
# Anything else must be bundled. Wine has its own Visual C++ libraries, so it would not notice one missing.
_PART_OF_WINDOWS = re.compile(
    r"(api-ms-win-.*|advapi32|authz|bcrypt|bcryptprimitives|comdlg32|crypt32|d3d9|d3d11|d3d12|dbghelp|dwmapi|dwrite"
    r"|dxgi|gdi32|imm32|iphlpapi|kernel32|mpr|netapi32|ntdll|ole32|oleaut32|propsys|rpcrt4|secur32|setupapi|shell32"
    r"|shlwapi|uiautomationcore|user32|userenv|uxtheme|version|winmm|ws2_32|wtsapi32)\.dll|winspool\.drv",
    re.IGNORECASE,
)


def build(quick: bool) -> list[Path]:
    work = emptied(WORK / "windows")
    program = work / "Plainfit"
    python = program / "python"
    assemble(WINDOWS, python)
    shutil.copy(_HERE / "user_path.py", python)
    draw_pictures(work)
    shutil.copy(_HERE / "launcher.manifest", work)
    fill_in(_HERE / "launcher.rc", work / "launcher.rc", numbers=VERSION.replace(".", ","))
    for launcher, kind in _LAUNCHERS.items():
        build_launcher(
            WINDOWS, program / launcher, python, work / "launcher.rc", "-municode", f"-Wl,--subsystem,{kind}"
        )
    binaries = binaries_in(program)
    if missing := [name for name in follow(binaries, binaries)[1] if not _PART_OF_WINDOWS.fullmatch(name)]:
        raise SystemExit(f"These are neither bundled nor known to be part of Windows: {', '.join(sorted(missing))}")
    return [make_setup(work, VERSION, DIST, quick)]


def make_setup(work: Path, version: str, folder: Path, quick: bool) -> Path:
    """Wraps the folder Plainfit in `work`."""
    program, setup = work / "Plainfit", folder / f"Plainfit-{version}-setup.exe"
    (work / "removal.nsh").write_text(_removal(program), "utf-8")
    settings = [f"-DVERSION={version}", f"-DWORK={work}", f"-DSETUP={setup}", *(["-DQUICK"] if quick else [])]
    if os.environ.get("WINDOWS_CERTIFICATE"):
        settings.append(f"-DSIGN={_HERE / 'sign'}")
        for launcher in _LAUNCHERS:
            run(_HERE / "sign", program / launcher)
    run("makensis", "-V2", "-WX", "-INPUTCHARSET", "UTF8", *settings, _HERE / "setup.nsi")
    return setup


def draw_pictures(work: Path) -> None:
    icons = [icon(size) for size in (256, 64, 48, 40, 32, 24, 20, 16)]
    icons[0].save(work / "plainfit.ico", sizes=[each.size for each in icons], append_images=icons[1:])
    # Twice the size that the installer gives it, to stay sharp on dense screens.
    side, mark = Image.new("RGB", (328, 628), "#e8f0fd"), icon(192)
    side.paste(mark, (68, 96), mark)
    side.save(work / "side.bmp")


def _removal(program: Path) -> str:
    """Names each installed file, so that nothing else in the folder is ever deleted."""
    paths = sorted(program.rglob("*"), reverse=True)
    return "".join(
        f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{PureWindowsPath(path.relative_to(program))}"\n'
        for path in paths
    )
