"""Questions asked of a fitted model: would the conclusion change, and what if."""

from PySide6.QtCore import QPointF

from core.data.readers import ReadChoices
from core.project.engine import Engine
from core.project.opening import open_source
from core.project.project import Project
from core.project.recipe import entry_from_recipe
from core.project.table import Table
from core.task import Task
from tests.benchmarks import linear
from tests.benchmarks.harness import Workload
from tests.benchmarks.scenes import FRAMES, Scene

TERMS = ["x0", "x1", "x2", "x3", "site"]


def ours(path):
    entry = entry_from_recipe({"analysis": "sensitivity", "outcome": "y", "terms": TERMS})
    project = Project((Table(open_source(path, ReadChoices(), Task())),))
    return lambda: Engine().analyse(project, entry, project.first.source.data, Task())


def in_the_window(stage, folder):
    space, path = stage.space, folder / "probing.csv"
    linear.table().to_csv(path, index=False)
    stage.do(lambda: stage.window.files.open(path))
    stage.do(lambda: space.builder.form.place(["y"]), lambda: space.builder.form.place(linear.TERMS))
    model = stage.session.entry_id
    stage.time("1M, 30 coefficients: open What if", lambda: stage.window.probing.ask("what_if"))
    dials = space.plots.large.panel.canvas.dials
    area = dials.items[0].frame.area
    drag = dials.press(area.center())
    places = [QPointF(area.left() + area.width() * i / FRAMES, area.center().y()) for i in range(FRAMES)]
    stage.animate("1M: drag a value, eight panels following", lambda i: drag(places[i], False))
    stage.time("1M: let it go", lambda: drag(area.center(), True))
    stage.do(lambda: stage.session.show_entry(model))
    stage.time("1M: would my conclusion change", lambda: stage.window.probing.ask("sensitivity"))


WORKLOADS = [
    Workload(
        "sensitivity",
        "One effect under robust errors, 2,000 resamples and with rows or terms left out, 10k rows",
        at_least=2,
        table=lambda: linear.table(10_000)[["y", *TERMS]],
        ours=ours,
        r_peers={
            "R `sandwich` + `lm`": """
                m <- lm(y ~ ., d); sandwich::vcovHC(m); sandwich::vcovBS(m, R = 2000)
                update(m, data = d[-order(-abs(dfbeta(m)[, 2]))[1:20], ])
                for (term in names(d)[-(1:2)]) summary(update(m, paste(". ~ . -", term)))"""
        },
    )
]
SCENES = [Scene("probing", in_the_window)]
