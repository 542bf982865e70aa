"""A .deb and a portable archive."""

import os
import shutil
from pathlib import Path

from binaries import binaries_in, follow
from bundle import assemble, build_launcher, set_modes
from core import VERSION
from pictures import ICON, icon
from pruning import entry_points
from tools import DIST, LINUX, OLDEST_GLIBC, PYTHON, ROOT, WORK, emptied, fill_in, run, with_folder

MOST_MEGABYTES = 180
_HERE = Path(__file__).parent
# Debian names most packages for their library: libxcb-shm.so.0 is in libxcb-shm0. These are the others.
_PACKAGES = {
    **dict.fromkeys(("ld-linux-x86-64", "libc", "libdl", "libm", "libpthread", "librt", "libutil"), "libc6"),
    **dict.fromkeys(("libglib-2.0", "libgthread-2.0"), "libglib2.0-0"),
    "libgcc_s": "libgcc-s1",
}
# Python has its own zlib and time zones, but Qt and Arrow take the system's.
_ALSO_NEEDED = ("zlib1g", "tzdata", "fonts-dejavu-core")
# Qt uses it where GTK is installed, and does without elsewhere.
_OPTIONAL_PLUGIN = "libqgtk3.so"


def build(quick: bool) -> list[Path]:
    root = emptied(WORK / "linux")
    program = root / "opt" / "plainfit"
    python = program / "python"
    assemble(LINUX, python)
    run("strip", python / "bin" / f"python{PYTHON}", python / LINUX.library, *python.glob("lib/*/lib-dynload/*.so"))
    build_launcher(LINUX, program / "plainfit", python)
    _add_to_desktop(root / "usr")
    kilobytes = run("du", "--summarize", "--block-size=1024", root).split()[0]
    fill_in(_HERE / "control", root / "DEBIAN" / "control", depends=", ".join(_depends(python)), kilobytes=kilobytes)
    set_modes(root)

    deb, archive = DIST / f"plainfit_{VERSION}_amd64.deb", DIST / f"plainfit-{VERSION}-linux-x86_64.tar.xz"
    run("dpkg-deb", "--root-owner-group", *(("-Zzstd", "-z1") if quick else ("-Zxz", "-z6")), "--build", root, deb)
    run(
        *("tar", "--create", "--xz", "--owner=0", "--group=0", "--file", archive, "-C", program.parent, program.name),
        env=os.environ | {"XZ_OPT": f"-{0 if quick else 6} --threads=0"},
    )
    return [deb, archive]


def package_of(library: str) -> str:
    name, _, version = library.lower().partition(".so.")
    return _PACKAGES.get(name, f"{name}-{version}" if name[-1].isdigit() else name + version)


def _depends(python: Path) -> list[str]:
    needed = (path for path in entry_points(python, LINUX) if path.name != _OPTIONAL_PLUGIN)
    _, outside = follow(needed, binaries_in(python))
    return [f"libc6 (>= {OLDEST_GLIBC})", *sorted(set(map(package_of, outside)) - {"libc6"}), *_ALSO_NEEDED]


def _add_to_desktop(usr: Path) -> None:
    with_folder(usr / "bin" / "plainfit").symlink_to("/opt/plainfit/plainfit")
    share = usr / "share"
    shutil.copy(_HERE / "plainfit.desktop", with_folder(share / "applications" / "plainfit.desktop"))
    shutil.copy(_HERE / "plainfit.xml", with_folder(share / "mime" / "packages" / "plainfit.xml"))
    shutil.copy(ICON, with_folder(share / "icons" / "hicolor" / "scalable" / "apps" / "plainfit.svg"))
    icon(48).save(with_folder(share / "icons" / "hicolor" / "48x48" / "apps" / "plainfit.png"))
    shutil.copy(ROOT / "LICENSE", with_folder(share / "doc" / "plainfit" / "copyright"))
