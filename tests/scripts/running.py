"""Runs an exported script. R is used only if PLAINFIT_R names the folder that it is installed in."""

import contextlib
import io
import json
import os
import runpy
import subprocess
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from core.export.scripts.export import export_script
from core.export.scripts.writing import SUFFIXES
from core.task import Task
from tests.scripts.printed import numbers_in

R_PREFIX = os.environ.get("PLAINFIT_R")
LANGUAGES = ["python", "r"] if R_PREFIX else ["python"]


@dataclass
class Outcome:
    text: str
    printed: str
    # By column: the kind, levels and cells of `data` as the script left it.
    data: dict

    @cached_property
    def numbers(self):
        return list(numbers_in(self.printed))

    def shows(self, value, tolerance, signs=True, is_p=False):
        """Each place where the value is printed."""
        return [each for each in self.numbers if each.is_about(value, tolerance, signs, is_p)]


class Runner:
    """All of R's scripts share one process, since loading its packages takes longer than running them."""

    def __init__(self):
        self._r = None

    def close(self):
        if self._r:
            self._r.communicate()

    def run(self, written, language, folder):
        path = folder / f"my study{SUFFIXES[language]}"
        export_script(written, path, Task())
        text = path.read_text("utf-8")
        try:
            return Outcome(text, *(self._in_r if language == "r" else _in_python)(path))
        except BaseException as error:
            error.add_note(f"The script is {path}")
            raise

    def _in_r(self, path):
        if not self._r or self._r.poll() is not None:
            command = [Path(R_PREFIX) / "bin" / "Rscript", "--vanilla", Path(__file__).with_name("server.R")]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
            self._r = subprocess.Popen(command, env=os.environ | {"LC_ALL": "C.UTF-8"}, **pipes)
        print(path, file=self._r.stdin, flush=True)
        answer = next((line for line in self._r.stdout if line.startswith("done:")), "R quit")
        assert answer.strip() == "done:", answer
        left = path.with_name("data.json")
        return path.with_name("printed.txt").read_text("utf-8"), json.loads(left.read_bytes()) if left.exists() else {}


def _in_python(path):
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    # But for the digits, as narrow as a terminal leaves them. The script has to widen them itself.
    shown = ("display.precision", 12, "display.max_rows", 60, "display.max_columns", 4, "display.width", 80)
    with (
        contextlib.chdir(path.parent),
        contextlib.redirect_stdout(io.StringIO()) as printed,
        warnings.catch_warnings(action="ignore"),
        pd.option_context(*shown),
        np.printoptions(precision=12, threshold=10**6, floatmode="fixed", suppress=False),
    ):
        left = runpy.run_path(str(path)).get("data", pd.DataFrame())
    plt.close("all")
    return printed.getvalue(), {name: _plain(left[name]) for name in left}


def _plain(column):
    levels = list(column.cat.categories) if column.dtype == "category" else []
    kind = "category" if column.dtype == "category" else {"M": "date", "f": "number"}.get(column.dtype.kind, "text")
    if kind == "date":
        column = (column - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return {"kind": kind, "levels": levels, "cells": [None if pd.isna(cell) else cell for cell in column]}
