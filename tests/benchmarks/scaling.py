"""How the time and memory of everything in `scaling_cases` grow with the table."""

import ctypes
import gc
import re
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from core.errors import UserError
from tests.benchmarks.messy import messy
from tests.benchmarks.scaling_cases import cases

SMALL, MEDIUM, LARGE, WIDE = SHAPES = (100, 0), (100_000, 0), (1_000_000, 0), (200, 2_000)
HEADINGS = ("Headless", "100 rows", "100k", "1M", "Growth", "Memory at 1M", "200 × 2,000", "Slowest variant")
# Seconds. What takes longer on 100,000 rows, with its setting up, is tried on a million only by the patient.
PATIENCE = 1.5


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def _resident(name):
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def cost_of(call, clock):
    """Memory is the rise in the process's peak, as Linux tells it."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, started = _resident("VmRSS"), clock()
    call()
    return Cost(clock() - started, _resident("VmHWM") - before)


def costs_of(case, tables, clock, patient):
    """By shape: a `Cost`, or why there is none. Only the small table is run twice, the first time to import."""
    costs, slow = {}, False
    for shape, data in tables.items():
        if shape == LARGE and slow:
            costs[shape] = "not run"
            continue
        with tempfile.TemporaryDirectory() as folder:
            started = clock()
            try:
                call = case.prepare(data, Path(folder))
                if shape == SMALL:
                    call()
                if shape == LARGE:
                    # A virtual machine may hand idle memory back, and take two seconds to regain a gigabyte.
                    np.ones(2**27)
                costs[shape] = cost_of(call, clock)
            except UserError:
                costs[shape] = "refused"
            slow = not patient and shape == MEDIUM and clock() - started > PATIENCE
    return costs


def _time(cost):
    return cost if isinstance(cost, str) else f"{1000 * cost.seconds:,.0f} ms"


def _line(title, costs):
    medium, large = costs[MEDIUM], costs[LARGE]
    grown = isinstance(medium, Cost) and isinstance(large, Cost)
    growth = f"{large.seconds / medium.seconds:.0f}×" if grown and large.seconds > 0.01 else ""
    memory = f"{large.megabytes:,.0f} MB" if grown else ""
    return title, *(_time(costs[shape]) for shape in (SMALL, MEDIUM, LARGE)), growth, memory, _time(costs[WIDE])


def _slowest(variants):
    labels = {SMALL: "100 rows", MEDIUM: "100k", LARGE: "1M", WIDE: "wide"}
    runs = [
        (cost.seconds, f"{name}, {labels[shape]}: {_time(cost)}")
        for name, costs in variants.items()
        for shape, cost in costs.items()
        if name and isinstance(cost, Cost)
    ]
    return max(runs, default=(0, ""))[1]


def lines(only="", clock=time.perf_counter, patient=False):
    """One for each subject that matches `only`. Every variant's own line goes to standard error as it is measured."""
    tables, measured = {shape: messy(*shape) for shape in SHAPES}, []
    gc.freeze()
    wanted = (case for case in cases() if re.search(only, case.subject))
    for subject, group in groupby(wanted, lambda case: case.subject):
        variants = {}
        for case in group:
            variants[case.variant] = costs_of(case, tables, clock, patient)
            print(*_line(f"{subject} {case.variant}", variants[case.variant]), sep=" | ", file=sys.stderr)
        measured.append((*_line(subject, variants[""]), _slowest(variants)))
    gc.unfreeze()
    return measured
