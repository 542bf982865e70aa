"""Autosave, and opening an SPSS file, on a million rows."""

from functools import partial

import numpy as np

from core.data.export import export_table
from core.project import edits
from core.task import Task
from tests.benchmarks import open_csv
from tests.benchmarks.scenes import Scene


def autosave(stage, folder):
    session, catch_up = stage.session, stage.window.files.recovery.autosave.catch_up
    open_csv.table().to_parquet(folder / "safety.parquet")
    stage.do(partial(stage.window.files.open, folder / "safety.parquet"))
    for row, title in enumerate(["1M × 14: the first autosave", "1M × 14: each later autosave"], 1):
        stage.do(partial(session.apply, "Exclude", edits.exclude_rows(session.data, np.array([row]))))
        stage.time(title, catch_up)
    session.document.mark_saved(session.project)
    export_table(session.data, folder / "safety.sav", Task())
    stage.time("1M × 14: open an SPSS file", partial(stage.window.files.open, folder / "safety.sav"))


SCENES = [Scene("autosave", autosave)]
