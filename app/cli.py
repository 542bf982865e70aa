"""The `plainfit` command. It imports late, so that neither the window nor `run` waits for the other's libraries."""

import argparse
import sys
from pathlib import Path

from app.quick_start import start_quickly
from core import VERSION


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] in (["run"], ["predict"], ["ask"], ["script"]):
        start_quickly()
    if arguments[:1] == ["run"]:
        from app.run_command import run_command

        return run_command(arguments[1:])
    if arguments[:1] == ["predict"]:
        from app.predict_command import predict_command

        return predict_command(arguments[1:])
    if arguments[:1] == ["ask"]:
        from app.ask_command import ask_command

        return ask_command(arguments[1:])
    if arguments[:1] == ["script"]:
        from app.script_command import script_command

        return script_command(arguments[1:])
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
