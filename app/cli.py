"""The `plainfit` command. It imports late, so that neither the window nor `run` waits for the other's libraries."""

import argparse
import gc
import sys
from importlib import import_module
from pathlib import Path

from app.console.printing import complain
from core import VERSION

_COMMANDS = ("run", "ask", "predict", "script")
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and (name := arguments[0]) in _COMMANDS:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # Importing makes many objects and no rubbish.
        try:
            return import_module(f"app.console.{name}").main(arguments[1:])
        except Exception as error:
            complain(error)
            return 1
    parser = argparse.ArgumentParser(
        prog="plainfit",
        description="Opens the Plainfit window.",
        epilog="To work without the window, add --help to: plainfit run, ask, predict or script",
    )
    parser.add_argument("file", nargs="?", type=Path, help="a data file or a .plainfit project")
    parser.add_argument("--version", action="version", version=f"Plainfit {VERSION}")
    file = parser.parse_args(arguments).file

    from app.start import start_window

    return start_window(file)
