"""A zipped Plainfit.app for Apple silicon."""

import plistlib
from pathlib import Path
from typing import Any

from bundle import assemble, build_launcher, set_modes
from core import VERSION
from core.data.readers import SUFFIXES
from core.project.file import SUFFIX
from macos.inspection import faults_of
from pictures import icon
from tools import DIST, MACOS, OLDEST_MACOS, WORK, emptied, remove, run

MOST_MEGABYTES = 180
_PROJECT_TYPE = "org.plainfit.project"


def build(quick: bool) -> list[Path]:
    app = emptied(WORK / "macos") / "Plainfit.app"
    contents = app / "Contents"
    python = contents / "Resources" / "python"
    assemble(MACOS, python)
    build_launcher(MACOS, contents / "MacOS" / "Plainfit", python, "-Wl,-headerpad_max_install_names")
    icon(1024, margin=0.07).save(contents / "Resources" / "plainfit.icns")
    (contents / "Info.plist").write_bytes(plistlib.dumps(_properties()))
    set_modes(app)

    archive = DIST / f"Plainfit-{VERSION}-macos-arm64.zip"
    remove(archive)
    run("zip", "--quiet", "--recurse-paths", "--symlinks", "-1" if quick else "-9", archive, app.name, cwd=app.parent)
    unpacked = emptied(WORK / "macos" / "unpacked")
    run("unzip", "-q", archive, "-d", unpacked)
    if faults := faults_of(unpacked / app.name):
        raise SystemExit("\n".join(faults))
    return [archive]


def _properties() -> dict[str, Any]:
    project = {
        "CFBundleTypeName": "Plainfit project",
        "CFBundleTypeRole": "Editor",
        "CFBundleTypeIconFile": "plainfit.icns",
        "LSHandlerRank": "Owner",
        "LSItemContentTypes": [_PROJECT_TYPE],
    }
    # Listed under Open With and accepted by the Dock's icon, but never taken over.
    data = {
        "CFBundleTypeName": "Data file",
        "CFBundleTypeRole": "Viewer",
        "LSHandlerRank": "Alternate",
        "CFBundleTypeExtensions": [suffix.lstrip(".") for suffix in SUFFIXES],
    }
    declaration = {
        "UTTypeIdentifier": _PROJECT_TYPE,
        "UTTypeDescription": "Plainfit project",
        "UTTypeConformsTo": ["public.data", "public.content"],
        "UTTypeTagSpecification": {"public.filename-extension": [SUFFIX.lstrip(".")]},
    }
    return {
        "CFBundleName": "Plainfit",
        "CFBundleIdentifier": "org.plainfit.Plainfit",
        "CFBundleExecutable": "Plainfit",
        "CFBundleIconFile": "plainfit.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleInfoDictionaryVersion": "6.0",
        "CFBundleVersion": VERSION,
        "CFBundleShortVersionString": VERSION,
        "CFBundleDocumentTypes": [project, data],
        "UTExportedTypeDeclarations": [declaration],
        "LSApplicationCategoryType": "public.app-category.education",
        "LSMinimumSystemVersion": OLDEST_MACOS,
        "NSHighResolutionCapable": True,
        "NSPrincipalClass": "NSApplication",
    }
