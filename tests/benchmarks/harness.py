"""What a workload is, and how each contender is timed: warm, the median of three, with file reading left out."""

import json
import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from core.data.readers import ReadChoices
from core.project.engine import Engine
from core.project.opening import open_source
from core.project.project import Project
from core.project.recipe import entry_from_recipe
from core.project.table import Table
from core.task import Task

RUNS = 3
# Seconds. A first run as long as this counts as one of the three.
NEEDS_NO_WARM_UP = 10


@dataclass(frozen=True)
class Workload:
    """A module in this folder lists some as `WORKLOADS`."""

    key: str
    title: str
    at_least: float
    # Gives the seeded table, a pandas DataFrame. Every contender gets it from the same CSV file.
    table: Callable
    # Given that file's path, each does what is not to be timed and returns the call that is.
    ours: Callable[[Path], Callable]
    python_peers: Mapping[str, Callable[[Path], Callable]] = field(default_factory=dict)
    # R code, with the table as the data frame `d` (text as factors) and the file's path as `path`.
    r_peers: Mapping[str, str] = field(default_factory=dict)


def analysis_run(*recipes):
    """For `ours`: the analyses as the window runs them, checks and sentences included, with nothing cached."""

    def prepare(path):
        project = Project((Table(open_source(path, ReadChoices(), Task())),))
        entries = [entry_from_recipe(recipe) for recipe in recipes]
        return lambda: [Engine().analyse(project, entry, project.first.source.data, Task()) for entry in entries]

    return prepare


def seconds(call):
    def once():
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    first = once()
    times = [first] if first > NEEDS_NO_WARM_UP else []
    return statistics.median(times + [once() for _ in range(RUNS - len(times))])


def rscript():
    return os.environ.get("RSCRIPT") or shutil.which("Rscript")


def r_seconds(code, path):
    program = f"""
        data.table::setDTthreads(0)
        path <- {json.dumps(str(path))}
        d <- as.data.frame(data.table::fread(path, stringsAsFactors = TRUE))
        once <- function() system.time({{ {code} }})[["elapsed"]]
        times <- Filter(function(first) first > {NEEDS_NO_WARM_UP}, once())
        cat("\\n", median(c(times, replicate({RUNS} - length(times), once()))))
    """
    script = path.with_suffix(".R")
    script.write_text(program)
    return float(subprocess.run([rscript(), script], capture_output=True, text=True, check=True).stdout.split()[-1])
