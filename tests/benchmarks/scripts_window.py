"""Showing and exporting the code of a prepared project of a million rows."""

import numpy as np

from core.project.file import SavedProject
from core.steps.base import step_from_recipe
from tests.benchmarks.scenes import Scene
from tests.support import SAMPLE_MODELS, project_of, table

_STEPS = (
    {"step": "formula", "id": "a", "name": "band", "formula": 'IF(x > 10, "high", "low")'},
    {"step": "transform", "id": "b", "column": "x", "function": "z_score"},
    {"step": "filter", "id": "c", "conditions": [{"column": "y", "test": "above", "values": [25]}]},
)


def _play(stage, folder):
    random, rows, scripts = np.random.default_rng(1), 1_000_002, stage.window.scripts
    x = random.normal(10, 2, rows)
    data = table({"y": 20 + x + random.normal(size=rows), "x": x, "group": ["a", "b", "c"] * (rows // 3)})
    project = project_of(data, *SAMPLE_MODELS, steps=map(step_from_recipe, _STEPS))
    stage.do(lambda: stage.session.open(SavedProject(project), None))
    stage.time("1M: show the code of one model", lambda: scripts.show(False))
    stage.time("1M: show the code of the project", lambda: scripts.show(True))
    stage.time("1M: export the code with its data", lambda: scripts.export(folder / "study.R"))


SCENES = [Scene("scripts", _play)]
