"""What every part of the build shares: its folders, the three systems, and running a program."""

import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from platformdirs import user_cache_path

from core import VERSION

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST, WORK = ROOT / "dist", ROOT / "build"
CACHE = user_cache_path("plainfit-packaging")
PYTHON = "3.12"
OLDEST_GLIBC, OLDEST_MACOS = "2.28", "13.0"


@dataclass(frozen=True)
class System:
    """What each tool calls it, and where its Python keeps things."""

    conda: str
    wheels: str
    zig: str
    library: str
    standard_library: str

    def site(self, python: Path) -> Path:
        return python / self.standard_library / "site-packages"


LINUX = System(
    "linux-64",
    f"x86_64-manylinux_{OLDEST_GLIBC.replace('.', '_')}",
    f"x86_64-linux-gnu.{OLDEST_GLIBC}",
    f"lib/libpython{PYTHON}.so.1.0",
    f"lib/python{PYTHON}",
)
WINDOWS = System(
    "win-64", "x86_64-pc-windows-msvc", "x86_64-windows-gnu", f"python{PYTHON.replace('.', '')}.dll", "Lib"
)
MACOS = System(
    "osx-arm64",
    "aarch64-apple-darwin",
    f"aarch64-macos.{OLDEST_MACOS}",
    f"lib/libpython{PYTHON}.dylib",
    f"lib/python{PYTHON}",
)


def run(*command: str | Path, **options: Any) -> str:
    """Returns what the program printed."""
    if not shutil.which(command[0]):
        raise SystemExit(f"{command[0]} is not installed. docs/developing/installers.md lists what the build needs.")
    done = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", **options)
    if done.returncode:
        raise SystemExit(f"{done.stdout}This failed: {' '.join(map(str, command))}")
    return done.stdout


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def emptied(folder: Path) -> Path:
    remove(folder)
    folder.mkdir(parents=True)
    return folder


def with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def fill_in(template: Path, target: Path, **values: object) -> None:
    """Copies a file, replacing $version and the other $names."""
    text = Template(template.read_text("utf-8")).substitute(values, version=VERSION)
    with_folder(target).write_text(text, "utf-8")
