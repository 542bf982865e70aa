"""What can be checked of a Mac program without a Mac."""

import hashlib
import os
import plistlib
import struct
from collections.abc import Iterator
from pathlib import Path

import lief

from binaries import THIN_MACH_O, binaries_in, mach_o, magic, needs

_PART_OF_MACOS = ("/usr/lib/", "/System/Library/")
_CODE_DIRECTORY, _HASHES = 0xFADE0C02, {1: "sha1", 2: "sha256"}


def faults_of(app: Path) -> list[str]:
    app = app.resolve()
    properties = plistlib.loads((app / "Contents" / "Info.plist").read_bytes())
    launcher = app / "Contents" / "MacOS" / properties["CFBundleExecutable"]
    oldest = tuple(map(int, properties["LSMinimumSystemVersion"].split(".")))
    binaries = [path for path in binaries_in(app) if not path.is_symlink()]
    faults = [f"{path.relative_to(app)} {fault}." for path in binaries for fault in _binary_faults(path, app, oldest)]
    if launcher not in binaries or not os.access(launcher, os.X_OK):
        faults.append("The launcher is not a program that can be run.")
    if magic(app / "Contents" / "Resources" / properties["CFBundleIconFile"]) != b"icns":
        faults.append("The icon is not an .icns file.")
    seen = set()
    for path in app.rglob("*"):
        if not (path.exists() and path.resolve().is_relative_to(app)):
            faults.append(f"{path.relative_to(app)} is a link to nothing in the bundle.")
        elif path.stat().st_mode & 0o7026 != 0o4:
            faults.append(f"{path.relative_to(app)} has the mode {path.stat().st_mode:o}.")
        if str(path).lower() in seen:
            faults.append(f"{path.relative_to(app)} differs from another name only in case.")
        seen.add(str(path).lower())
    return faults


def _binary_faults(path: Path, app: Path, oldest: tuple[int, ...]) -> Iterator[str]:
    slices = mach_o(path) if magic(path) == THIN_MACH_O else None
    if not slices or (binary := slices.at(0)).header.cpu_type != lief.MachO.Header.CPU_TYPE.ARM64:
        yield "is not for Apple silicon alone"
        return
    if binary.has_build_version and tuple(binary.build_version.minos[:2]) > oldest:
        yield f"needs macOS {binary.build_version.minos}"
    if not (binary.has_code_signature and is_signature_intact(path.read_bytes(), binary.code_signature.data_offset)):
        yield "has no intact signature"
    searched = [each.path for each in binary.rpaths]
    for name in (name for name in needs(path) if not name.startswith(_PART_OF_MACOS)):
        places = (
            name.replace("@rpath", folder).replace("@loader_path", str(path.parent)) for folder in searched or [""]
        )
        if not any(Path(place).is_file() and Path(place).resolve().is_relative_to(app) for place in places):
            yield f"cannot find {name}"


def is_signature_intact(code: bytes, start: int) -> bool:
    """Whether each page still has the hash that the signature at `start` lists. Apple silicon runs nothing else."""
    (count,) = struct.unpack_from(">I", code, start + 8)
    blobs = [start + offset for _, offset in struct.iter_unpack(">II", code[start + 12 :][: 8 * count])]
    directories = [at for at in blobs if struct.unpack_from(">I", code, at)[0] == _CODE_DIRECTORY]
    for at in directories:
        hashes_at, _, _, pages, end, size, kind, _, page_bits = struct.unpack_from(">5I4B", code, at + 16)
        page, signed = 1 << page_bits, memoryview(code)[:end]
        found = b"".join(hashlib.new(_HASHES[kind], signed[i : i + page]).digest() for i in range(0, end, page))
        if found != code[at + hashes_at :][: pages * size]:
            return False
    return bool(directories)
