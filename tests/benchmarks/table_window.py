"""The table at five million rows, and at 20,000 columns."""

import numpy as np
from PySide6.QtGui import QGuiApplication

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.project.file import SavedProject
from core.project.opening import new_project
from core.project.table import Source
from core.steps.edit_columns import RenameColumn
from tests.benchmarks.scenes import Scene


def _play(stage, size, rows, width):
    rng, table, commands = np.random.default_rng(1), stage.space.table, stage.window.table
    groups = Column("group", Kind.CATEGORY, rng.integers(4, size=rows, dtype=np.int32), tuple("abcd"))
    data = Dataset.of(
        [groups, *(Column(f"x{i}", Kind.NUMBER, rng.normal(size=rows).round(3)) for i in range(1, width))]
    )
    down, across = table.verticalScrollBar(), table.horizontalScrollBar()

    def find():
        commands.looking.find_bar.line.setText("1.234")
        commands.looking.find_bar.wanted.emit(1)

    stage.time(f"{size}: show the table", lambda: stage.session.open(SavedProject(new_project(Source(data))), None))
    stage.animate(f"{size}: scroll down", lambda i: down.setValue(down.maximum() * i // 40))
    stage.animate(f"{size}: scroll across", lambda i: across.setValue(across.maximum() * i // 40))
    stage.animate(f"{size}: move the cursor", lambda i: table.go_to(i, 1))
    stage.time(f"{size}: type a cell", lambda: table.typed.emit(3, 1, "7"))
    stage.do(lambda: QGuiApplication.clipboard().setText("1\t2\t3\n" * 50))
    stage.time(f"{size}: paste 150 cells", commands.editing.paste)
    stage.do(lambda: QGuiApplication.clipboard().setText("1.5\t2\t3\t4\n" * min(rows, 50_000)))
    stage.time(f"{size}: paste {4 * min(rows, 50_000):,} cells", commands.editing.paste)
    stage.time(f"{size}: insert a row", lambda: commands.editing.insert_rows(True))
    stage.do(lambda: table.go_to(5, 1))
    stage.time(f"{size}: delete a row", commands.editing.delete_rows)
    stage.do(lambda: stage.space.selection.select_ids(data.row_ids[::10]))
    stage.time(f"{size}: delete every tenth row", commands.editing.delete_rows)
    stage.time(f"{size}: rename a column", lambda: stage.space.add_step(RenameColumn(column="x1", name="first")))
    stage.time(f"{size}: sort", lambda: commands.looking.sort_by("x2", False))
    stage.time(f"{size}: find a value", find)
    stage.time(f"{size}: select everything", table.selectAll)
    stage.time(f"{size}: select a column", lambda: table.selectColumn(2))


SCENES = [
    Scene("table_long", lambda stage, folder: _play(stage, "5M × 8", 5_000_000, 8)),
    Scene("table_wide", lambda stage, folder: _play(stage, "100 × 20,000", 100, 20_000)),
]
