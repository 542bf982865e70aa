"""Packages from conda-forge, unpacked but not installed: installing rewrites files, which breaks a Mac's signatures."""

import json
import os
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tools import CACHE, HERE, System, run


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    folder: Path


@cache
def packages(group: str, system: System) -> list[Package]:
    pins = tomllib.loads((HERE / "conda.toml").read_text("utf-8"))[group][system.conda]
    store = CACHE / "conda"
    run(
        *("micromamba", "create", "--yes", "--quiet", "--download-only", "--no-deps", "--prefix", CACHE / "unused"),
        *("--platform", system.conda, "--override-channels", "--channel", "conda-forge", *pins),
        env=os.environ | {"CONDA_PKGS_DIRS": str(store)},
    )
    return [_unpacked(next(store.glob(f"**/{pin.replace('=', '-')}/info/index.json"))) for pin in pins]


def _unpacked(index: Path) -> Package:
    facts = json.loads(index.read_bytes())
    return Package(facts["name"], facts["version"], facts["license"], index.parents[1])
