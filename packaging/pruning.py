"""Removes what the program never loads. The smoke test imports all that the source does, to prove the rest is there."""

import re
from pathlib import Path

from binaries import binaries_in, follow
from tools import PYTHON, System, remove

_FROM_PYTHON = "include share ssl man etc compiler_compat libs Scripts Tools lib/pkgconfig lib/cmake lib/python3.1"
_FROM_STANDARD_LIBRARY = "config-* curses dbm ensurepip idlelib lib2to3 pydoc_data test tkinter turtle* venv"
# These are Python's only links to readline (which is GPL), Tk, curses and the like.
_EXTENSIONS = "_crypt _ctypes_test _curses _dbm _gdbm _msi _test _tkinter _uuid _xx nis readline xx"
_FROM_SITE = """bin *.whl .lock **/tests **/include pyqtgraph/examples pyqtgraph/opengl numpy/_core/lib numpy/random/lib
    numpy/random/_examples pyarrow/src pyarrow/includes pyarrow/_azurefs.* pyarrow/_flight.* pyarrow/_gcsfs.*
    pyarrow/_s3fs.* pyarrow/_hdfs.* pyarrow/_pyarrow_cpp_tests.* pyarrow/_substrait.* lxml/includes lxml/isoschematron
    lxml/objectify.* qtawesome/fonts/[!p]* *.dist-info/RECORD"""
_FOR_COMPILERS = ".a .c .cpp .h .lib .pdb .pxd .pxi .pyi .pyx .tp"

# pyqtgraph imports these whether or not it uses them.
_QT_FOR_PYQTGRAPH = ("QtOpenGL", "QtOpenGLWidgets", "QtSvg", "QtTest")
_FROM_QT = "*.app doc glue metatypes qml resources scripts support translations typesystems libexec"
_QT_PLUGINS = """platforms/offscreen platforms/xcb platforms/windows platforms/cocoa iconengines/svgicon
    imageformats/svg imageformats/jpeg imageformats/tiff platformthemes/gtk3 platformthemes/xdgdesktopportal
    platforminputcontexts/composeplatforminputcontextplugin platforminputcontexts/ibusplatforminputcontextplugin"""
_EXTENSION = re.compile(r".*\.(pyd|abi3\.so|cpython-[\w-]+\.so)")
_INTERPRETERS = (f"bin/python{PYTHON}", "python.exe")


def prune(python: Path, system: System, source: str) -> None:
    """`source` is all of Plainfit's code, which says what it needs of Qt."""
    standard, site = python / system.standard_library, system.site(python)
    _remove_matches(python, _FROM_PYTHON)
    remove(*(path for path in python.glob("bin/*") if path.name != f"python{PYTHON}"))
    _remove_matches(standard, _FROM_STANDARD_LIBRARY)
    for name in _EXTENSIONS.split():
        remove(*standard.glob(f"lib-dynload/{name}*"), *python.glob(f"DLLs/{name}*"))
    _remove_matches(site, _FROM_SITE)
    remove(*(path for path in list(python.rglob("*")) if path.suffix in _FOR_COMPILERS.split()))
    _prune_qt(site / "PySide6", {*re.findall(r"\bQt[A-Z]\w+", source), *_QT_FOR_PYQTGRAPH})

    binaries = binaries_in(python)
    loaded, _ = follow(entry_points(python, system), binaries)
    remove(*set(binaries) - loaded)
    remove(*(path for path in list(python.rglob("*")) if path.is_symlink() and not path.exists()))
    remove(*(each for each in list(site.glob("**/*.framework")) if not binaries_in(each)))
    for folder in sorted(python.rglob("*/"), reverse=True):
        if not any(folder.iterdir()):
            folder.rmdir()


def entry_points(python: Path, system: System) -> list[Path]:
    """The binaries that are loaded by name, and not because another links to them."""
    named = {python / each for each in (*_INTERPRETERS, system.library)}
    return [
        path
        for path in binaries_in(python)
        if path in named or _EXTENSION.fullmatch(path.name) or path.parents[1].name == "plugins"
    ]


def _prune_qt(pyside: Path, modules: set[str]) -> None:
    qt = pyside / "Qt" if (pyside / "Qt").is_dir() else pyside
    _remove_matches(pyside, _FROM_QT)
    _remove_matches(qt, _FROM_QT)
    for path in pyside.glob("Qt*"):
        if _EXTENSION.fullmatch(path.name) and path.name.partition(".")[0] not in modules:
            path.unlink()
    for plugin in qt.glob("plugins/*/*"):
        if f"{plugin.parent.name}/{re.sub('^(lib)?q?', '', plugin.stem)}" not in _QT_PLUGINS.split():
            plugin.unlink()


def _remove_matches(folder: Path, patterns: str) -> None:
    for pattern in patterns.split():
        remove(*folder.glob(pattern))
