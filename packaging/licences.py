"""Gathers the licence of everything in a bundle for Help > Licences, and refuses anything that is only GPL."""

import re
from collections.abc import Iterable
from importlib.metadata import Distribution
from pathlib import Path

import components
import conda
import resources
from binaries import binaries_in
from tools import HERE, LINUX, ROOT, System

_STANDARD_TEXTS = Path("/usr/share/common-licenses")
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# Qt's wheels mix LGPL modules with GPL-only ones. Look a module up before adding it here.
_LGPL_QT = {"Core", "DBus", "Gui", "OpenGL", "OpenGLWidgets", "PrintSupport", "Svg", "Test", "Widgets", "XcbQpa"}
# The package's commands are GPL. Only its library is shipped.
_SHIPPED_PART = {"xz": "Public domain (liblzma)"}
# From Qt's qt_attribution.json files, since the bill of materials that we read is of its build for Linux.
_NOT_ON_LINUX = (
    components.Component(
        "D3D12 Memory Allocator", "MIT", "Copyright (c) Advanced Micro Devices, Inc. All rights reserved."
    ),
    components.Component("Wintab API", "LicenseRef-Lcs-Telegraphics", "Copyright 1991-1998 by LCS/Telegraphics."),
    components.Component("Cocoa platform plugin", "BSD-3-Clause", "Copyright (c) 2007-2008, Apple, Inc."),
)


def is_gpl_only(licence: str) -> bool:
    """For an SPDX expression, or the looser wording of older packages."""
    choices = re.split(r"\s+or\s+(?!later)", licence, flags=re.IGNORECASE)
    return all(re.search(r"(?<!L)GPL|(?<!Lesser )General Public", choice) for choice in choices)


def write_licences(system: System, python: Path) -> None:
    site = system.site(python)
    folder = site / resources.LICENCES.relative_to(resources.FOLDER.parent)
    folder.mkdir()

    def write(name: str, licence: str, files: Iterable[Path]) -> None:
        texts = [path.read_text("utf-8", "replace") for path in files if path.suffix not in (".DOCX", ".RTF")]
        if is_gpl_only(licence) or not texts:
            raise SystemExit(f"{name} cannot be shipped: its licence ({licence}) is GPL, or its text is missing.")
        (folder / f"{name}.txt").write_text(f"\n\n{'-' * 72}\n\n".join(texts), "utf-8")

    write("Plainfit", "MIT", [ROOT / "LICENSE"])
    write("Example data", "BSD-3-Clause", [resources.FOLDER / "examples" / "CREDITS.md", HERE / "notices" / "islp.txt"])
    write("Phosphor icons", "MIT", [HERE / "notices" / "phosphor.txt"])
    for package in conda.packages("python", system):
        write(f"{package.name} {package.version}", _SHIPPED_PART.get(package.name, package.licence), _texts(package))
    for package in conda.packages("inside-qt", LINUX):
        write(f"{package.name} (part of Qt)", package.licence, _texts(package))
    for info in site.glob("*.dist-info"):
        wheel = Distribution.at(info)
        if wheel.name.lower() in ("pyside6_essentials", "shiboken6"):
            continue
        facts = wheel.metadata.json
        stated = facts.get("license_expression") or str(facts.get("license", "")).partition("\n")[0]
        files = (each for each in _files(info) if _LICENCE_FILE.search(str(each.relative_to(info))))
        write(f"{wheel.name} {wheel.version}", str(stated), files)
        if crates := [crate for path in info.glob("sboms/*.json") for crate in components.rust_crates(path)]:
            (folder / f"{wheel.name}, libraries inside it.txt").write_text(components.notice_for(crates, {}), "utf-8")
    (folder / "Qt, other code inside it.txt").write_text(_inside_qt(), "utf-8")
    _check_qt(site / "PySide6")
    lgpl = [_STANDARD_TEXTS / name for name in ("LGPL-3", "GPL-3", "LGPL-2.1")]
    write("Qt, PySide6 and other LGPL libraries", "LGPL", [HERE / "notices" / "lgpl.txt", *lgpl])


def _inside_qt() -> str:
    (qt,) = conda.packages("qt", LINUX)
    bills = "".join(
        path.read_text("utf-8")
        for name in ("qtbase", "qtsvg")
        for path in qt.folder.glob(f"lib/qt6/sbom/{name}-*.spdx")
    )
    if not (found := list(components.in_qt(bills))):
        raise SystemExit("Qt's package lists no code of others. Its bill of materials may have moved.")
    return components.notice_for([*found, *_NOT_ON_LINUX], components.own_licences(bills))


def _check_qt(pyside: Path) -> None:
    names = (re.match(r"(?:lib)?Qt6?(\w+)", path.name) for path in binaries_in(pyside))
    if unknown := {name[1] for name in names if name} - _LGPL_QT:
        raise SystemExit(f"These parts of Qt may be GPL-only: {', '.join(sorted(unknown))}. See {__file__}.")


def _texts(package: conda.Package) -> list[Path]:
    if package.name == "libsqlite":  # Its package has no text.
        return [HERE / "notices" / "sqlite.txt"]
    return _files(package.folder / "info" / "licenses")


def _files(folder: Path) -> list[Path]:
    return sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda path: (len(path.parts), path))
