"""Preparing a million rows, headless and in the window."""

import numpy as np
import pandas as pd

from core.data.readers import ReadChoices
from core.project import edits
from core.project.engine import Engine
from core.project.opening import open_source
from core.project.project import Project
from core.project.table import Table
from core.steps.aggregate import Aggregate
from core.steps.computed import Bins, Transform
from core.steps.conditions import Condition
from core.steps.filter import Filter
from core.steps.formula_column import Formula
from core.steps.recode import Recode
from core.steps.reshape import ToLong
from core.steps.set_column import SetColumn
from core.task import Task
from tests.benchmarks.harness import Workload
from tests.benchmarks.scenes import Scene
from widgets.steps.dialog import StepDialog

NUMBERS = ("a", "b", "c", "d")
AGGREGATE = Aggregate(by=("site", "arm"), columns=NUMBERS, statistics=("mean", "sd"))
LONG = ToLong(columns=NUMBERS)


def table(rows=1_000_000):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(50, 10, (rows, len(NUMBERS))).round(3), columns=NUMBERS)
    sites = np.array([f"site {i}" for i in range(500)])
    return frame.assign(site=random.choice(sites, rows), arm=random.choice(list("pqrstu"), rows))


def steps_run(*steps):
    def prepare(path):
        project = edits.together(*map(edits.put_step, steps))(
            Project((Table(open_source(path, ReadChoices(), Task())),))
        )
        return lambda: Engine().prepare(project, Task(), strict=True)

    return prepare


def with_pandas(work):
    def prepare(path):
        frame = pd.read_csv(path, engine="pyarrow").astype({"site": "category", "arm": "category"})
        return lambda: work(frame)

    return prepare


WORKLOADS = [
    Workload(
        "aggregate",
        "Aggregate, 1M rows, 3,000 groups, mean and SD of 4 columns",
        at_least=2,
        table=table,
        ours=steps_run(AGGREGATE),
        python_peers={
            "pandas": with_pandas(lambda d: d.groupby(["site", "arm"], observed=True)[[*NUMBERS]].agg(["mean", "std"]))
        },
        r_peers={
            "data.table": "data.table::setDT(d)[, .(mean(a), sd(a), mean(b), sd(b), mean(c), sd(c), mean(d), sd(d)), "
            "keyby = .(site, arm)]"
        },
    )
]


def large(stage, folder):
    session, preparation, path = stage.session, stage.window.preparation, folder / "prepare.csv"
    table().to_csv(path, index=False)
    stage.do(lambda: stage.window.files.open(path))
    stage.do(lambda: stage.space.builder.form.place(["a", "b"]))

    def dialog():
        return next(each for each in stage.window.findChildren(StepDialog) if each.isVisible())

    def through_dialog(title, step):
        stage.time(f"1M: preview {title}", lambda: preparation.open_dialog(step))
        stage.time(f"1M: add {title}", dialog().finish)

    through_dialog("a formula", Formula(formula='IF(a / b > 1, "high", "low")'))
    through_dialog("a z-score", Transform(column="a", function="z_score"))
    through_dialog("a filter", Filter(conditions=(Condition("c", "above", (45,)),)))
    through_dialog("a recoding of 500 levels", Recode(column="site", values={"site 1": "site 2"}))
    stage.time(
        "1M: repeat for 6 groups", lambda: session.apply("", edits.set_scope(session.entry_id, for_each=("arm",)))
    )
    stage.do(session.document.undo)
    stage.time("1M: reload", preparation.reload)
    through_dialog("100 bins", Bins(column="d", bins=100))
    stage.time(
        "1M: repeat for 100 groups", lambda: session.apply("", edits.set_scope(session.entry_id, for_each=("d range",)))
    )
    stage.do(session.document.undo)
    through_dialog("wide to long", LONG)
    stage.do(session.document.undo)
    through_dialog("an aggregate", AGGREGATE)
    stage.do(preparation.show_steps)
    many = edits.together(*(edits.put_step(SetColumn(column="rows", unit=f"u{i}")) for i in range(500)))
    project = many(session.project)
    stage.time("List 500 steps", lambda: session.apply("", lambda _: project))


SCENES = [Scene("prepare_large", large)]
