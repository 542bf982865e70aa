"""A folder that holds Python for one system, the locked libraries and Plainfit, with launchers to start it."""

import os
import shutil
import tomllib
from functools import cache
from pathlib import Path

import conda
from binaries import FAT_MACH_O, binaries_in, keep_only_arm, magic
from licences import write_licences
from pruning import prune
from tools import HERE, LINUX, OLDEST_MACOS, PYTHON, ROOT, WINDOWS, WORK, System, emptied, remove, run, with_folder

_ZIG = ("uv", "tool", "run", "--quiet", "--from", "ziglang==0.15.2", "python-zig")


def assemble(system: System, python: Path) -> None:
    _copy_python(system, python)
    site = system.site(python)
    _install_libraries(system, site)
    prune(python, system, _copy_plainfit(site))
    for binary in binaries_in(python):
        if magic(binary) == FAT_MACH_O:
            keep_only_arm(binary)
    write_licences(system, python)
    # Unchecked, since installers change files' times, and stale bytecode would be compiled again at every start.
    run(
        *(_compiler(), "-I", "-W", "ignore", "-m", "compileall", "-q", "-f", "-j", "0"),
        *("--invalidation-mode", "unchecked-hash", "-s", python, python / system.standard_library),
    )


def build_launcher(system: System, launcher: Path, python: Path, *more: str | Path) -> None:
    home = os.path.relpath(python, launcher.parent).replace("/", r"\\" if system is WINDOWS else "/")
    compile_c(system, launcher, f'-DHOME="{home}"', f'-DLIBRARY="{system.library}"', HERE / "launcher.c", *more)


def compile_c(system: System, target: Path, *arguments: str | Path) -> None:
    run(*_ZIG, "cc", "-target", system.zig, "-Os", "-s", "-Wall", "-Werror", "-o", with_folder(target), *arguments)


def set_modes(folder: Path) -> None:
    """Readable by all and writable by the owner alone, whatever the wheels and the builder's umask said."""
    programs = set(binaries_in(folder))
    for path in (folder, *folder.rglob("*")):
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() or path in programs else 0o644)


def _copy_python(system: System, python: Path) -> None:
    for package in conda.packages("python", system):
        skipped = shutil.ignore_patterns("info", "__pycache__", "site-packages")
        shutil.copytree(package.folder, python, symlinks=True, ignore=skipped, dirs_exist_ok=True)
    if system is WINDOWS:
        # Conda relies on PATH to find these. Beside Python they are found without it.
        for library in python.glob("Library/bin/*.dll"):
            library.replace(python / library.name)
        remove(python / "Library")


def _install_libraries(system: System, site: Path) -> None:
    locked = run("uv", "export", "--quiet", "--no-dev", "--no-emit-project", cwd=ROOT)
    run(
        *("uv", "pip", "install", "--quiet", "--requirements", "-", "--no-deps", "--only-binary", ":all:"),
        *("--python-version", PYTHON, "--python-platform", system.wheels, "--link-mode", "copy", "--target", site),
        input=locked,
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
    )
    remove(*site.rglob("__pycache__"))


def _copy_plainfit(site: Path) -> str:
    """Returns all of its code."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    packages = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    for name in packages:
        shutil.copytree(ROOT / name, site / name, ignore=shutil.ignore_patterns("__pycache__"))
    return "\n".join(path.read_text("utf-8") for name in packages for path in (site / name).rglob("*.py"))


@cache
def _compiler() -> Path:
    """A Python that runs here. Bytecode is the same on every system."""
    python = emptied(WORK / "compiler")
    _copy_python(LINUX, python)
    return python / "bin" / f"python{PYTHON}"
