"""The guide and the search box, on a million rows and on thousands of columns."""

import numpy as np
import pandas as pd

from tests.benchmarks.scenes import Scene


def _ask(stage, folder, title, frame, keys):
    guide = stage.window.guide
    frame.to_parquet(folder / "asked.parquet")
    stage.do(lambda: stage.window.files.open(folder / "asked.parquet"))
    stage.time(f"Guide, {title}: the first suggestion", lambda: guide.ask("compare"))
    for key in keys:
        stage.time(f"Guide, {title}: another question ({key})", lambda key=key: guide.dialog.go_to(key))
    stage.do(guide.dialog.reject)


def large(stage, folder):
    rows, random = 1_000_000, np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(rows, 6)), columns=["y", *"abcde"]).assign(
        subject=np.arange(rows) // 10,
        visit=np.arange(rows) % 10,
        arm=np.array(["control", "treated"])[np.arange(rows) // 10 % 2],
        falls=random.poisson(1, rows),
    )
    _ask(stage, folder, "1M", frame, ["explain", "change"])


def wide(stage, folder):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(102, 5565))).add_prefix("gene")
    _ask(stage, folder, "5,565 columns", frame, ["predict", "alike"])


def searching(stage, folder):
    box = stage.window.guide.search.welcome_box
    stage.do(box.setFocus)
    stage.time("Search: the first letter", lambda: box.insert("r"))
    stage.time("Search: a misspelt phrase", lambda: box.insert("epeeted mesures"))


SCENES = [Scene("guide_large", large), Scene("guide_wide", wide), Scene("guide_search", searching)]
