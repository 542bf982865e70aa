"""Reads programs and libraries of all three systems."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import lief

lief.logging.disable()

_FOR_WINDOWS = (".dll", ".exe", ".pyd")
_ELF, THIN_MACH_O, FAT_MACH_O = b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"


def magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def binaries_in(folder: Path) -> list[Path]:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix not in (".py", ".pyc"))
    return [path for path in files if path.suffix in _FOR_WINDOWS or magic(path) in (_ELF, THIN_MACH_O, FAT_MACH_O)]


def mach_o(path: Path) -> Any:
    """Its parts, one for each kind of processor. Keep hold of the whole: they die with it."""
    return lief.MachO.parse(path, lief.MachO.ParserConfig.quick)


@cache
def needs(binary: Path) -> list[str]:
    """The libraries that it links to, as it names them."""
    program: Any
    if magic(binary) == _ELF:
        parts = lief.ELF.ParserConfig()
        parts.parse_relocations = parts.parse_dyn_symbols = parts.parse_symtab_symbols = False
        parts.parse_symbol_versions = False
        program = lief.ELF.parse(binary, parts)
        return list(program.libraries)
    if binary.suffix in _FOR_WINDOWS:
        program = lief.PE.parse(binary)
        return [each.name for each in program.imports]
    program = mach_o(binary)
    return [each.name for each in program.at(0).libraries if each.command != lief.MachO.LoadCommand.TYPE.ID_DYLIB]


def follow(roots: Iterable[Path], among: Iterable[Path]) -> tuple[set[Path], set[str]]:
    """The files that loading the roots loads, and the names that are left for the system to supply."""
    named = defaultdict(list)
    for path in among:
        named[path.name.lower()].append(path)
    waiting, loaded, outside = list(roots), set(), set()
    while waiting:
        if (path := waiting.pop()) in loaded:
            continue
        loaded.add(path)
        if path.is_symlink():
            waiting.append(path.parent / path.readlink())
            continue
        for name in needs(path):
            found = [] if name.startswith("/") else named[PurePosixPath(name).name.lower()]
            waiting += found
            if not found:
                outside.add(name)
    return loaded, outside


def keep_only_arm(path: Path) -> None:
    """Cuts the Apple silicon part out of a universal binary. Each part has its own signature, so that survives."""
    slices = mach_o(path)
    part = next(each for each in slices if each.header.cpu_type == lief.MachO.Header.CPU_TYPE.ARM64)
    path.write_bytes(path.read_bytes()[part.fat_offset :][: part.original_size])
