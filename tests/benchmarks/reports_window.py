"""Composing and exporting a report of 30 analyses, and one of a million rows."""

from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import numpy as np

from core.analysis import catalogue
from core.export.report.formats import FORMATS
from core.project.file import SavedProject
from tests.benchmarks.scenes import Scene
from tests.support import SAMPLE_MODELS, project_of, table


def _data(rows):
    random = np.random.default_rng(1)
    x, z = random.normal(10, 2, rows), random.normal(5, 1, rows)
    numbers = {"y": 20 + x + np.arange(rows) % 3 + random.normal(0, 1, rows), "x": x, "z": z}
    groups = {"group": ["a", "b", "c"] * (rows // 3), "arm": ["control", "treated"] * (rows // 2)}
    return table({**numbers, "count": random.poisson(4, rows), **groups})


def _play(name, rows, analyses, suffixes, stage, folder):
    reports, session = stage.window.reports, stage.session
    project = project_of(_data(rows), *SAMPLE_MODELS, *analyses())
    stage.do(lambda: session.open(SavedProject(project), None))
    for suffix in suffixes:
        stage.time(f"{name}: export as {suffix}", partial(reports.write, folder / f"report{suffix}"))
    stage.time(f"{name}: open the composer", reports.compose)
    titled = replace(project, report=project.report.changed(title="Another title"))
    stage.time(f"{name}: retitle the report", lambda: session.apply("", lambda _: titled))
    bar = reports.view.window.preview.verticalScrollBar()
    stage.animate(f"{name}: scroll the preview", lambda i: bar.setValue(60 * i))
    stage.do(reports.view.window.close)


def _every_kind():
    return [{"analysis": each.key, **each.sample} for each in islice(cycle(catalogue().values()), 28)]


SCENES = [
    Scene("report_30", partial(_play, "30 analyses", 300, _every_kind, FORMATS)),
    Scene("report_large", partial(_play, "1M, 2 models", 1_000_002, list, (".docx", ".pdf"))),
]
