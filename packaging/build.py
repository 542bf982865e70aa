"""Builds the installers into dist/. Run it on Debian or Ubuntu with `uv run packaging/build.py`."""

import argparse

import linux
import macos
import windows
from tools import DIST

SYSTEMS = {"linux": linux, "windows": windows, "macos": macos}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SYSTEMS, action="append", help="build for this system, not for all three")
    parser.add_argument("--quick", action="store_true", help="compress lightly, for testing")
    options = parser.parse_args()
    DIST.mkdir(exist_ok=True)
    for system in (SYSTEMS[name] for name in options.only or SYSTEMS):
        for file in system.build(options.quick):
            megabytes = file.stat().st_size / 1e6
            print(f"{file.name}: {megabytes:.0f} MB", flush=True)
            if megabytes > system.MOST_MEGABYTES and not options.quick:
                raise SystemExit(f"That is over the limit of {system.MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
