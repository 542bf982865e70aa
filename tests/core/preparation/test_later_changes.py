"""What a later change does to an earlier join, recoding or exclusion, and to the choices about reading."""

import pytest
import xlsxwriter

from core.data.dataset import FIRST_TABLE
from core.data.readers import ReadChoices, read_pasted
from core.project import edits
from core.project.engine import Engine
from core.project.file import SavedProject, save_project
from core.project.headless import run_file
from core.project.opening import open_source
from core.project.other_source import swapped_source
from core.project.project import Project
from core.project.table import Source, Table
from core.steps.combine import Join
from core.task import Task
from tests.core.preparation.helpers import cells, data_of, prepared, said, with_steps
from tests.support import project_of, table

TOWNS = {"town": ["Bern", "Brn", "Sion"], "x": [1, 2, 3]}


def typed(**columns):
    typing = {name: {"rows": list(rows), "cells": list(rows.values())} for name, rows in columns.items()}
    return {"step": "edit_cells", "columns": typing}


def levels(**names):
    return {"step": "edit_levels", "column": "town", "names": names}


def renamed(column, name):
    return {"step": "rename_column", "column": column, "name": name}


@pytest.mark.parametrize(
    ("later", "heights", "matched"),
    [
        ([typed(town={2: "Bern"})], [540, 540, 500], 3),
        ([typed(town={1: "Sion", 3: "Chur"})], [500, None, None], 1),
        ([typed(town={1: "Sion"}, height={1: "7"})], [7, None, 500], 2),
        ([typed(height={1: "7"}), levels(Brn="Bern", Bern="Bern")], [7, 540, 500], 3),
        ([levels(Sion="Sitten")], [540, None, 500], 2),
        ([renamed("town", "place"), renamed("height", "m"), typed(place={2: "Sion"})], [540, 500, 500], 3),
        ([{"step": "insert_rows", "rows": [9], "below": 3}, typed(town={9: "Sion"})], [540, None, 500, 500], 3),
        ([{"step": "delete_columns", "columns": ["town"]}, renamed("x", "town")], [540, None, 500], 2),
    ],
)
def test_a_join_follows_its_keys(later, heights, matched):
    other = table({"town": ["Sion", "Bern"], "height": [500, 540]})
    join = edits.put_step(Join(file="heights", table=other.version, on=(("town", "town"),)), other)
    data = data_of(with_steps(join(project_of(table(TOWNS))), *later))
    assert cells(data) == heights and f"A match was found for {matched} of" in said(data)


@pytest.mark.parametrize(("values", "expected"), [({"Bern": "1", "Brn": "2"}, [1, 2]), ({"Bern": "1"}, [1, 1])])
def test_a_recoding_follows_a_merge_unless_it_told_those_levels_apart(values, expected):
    recode = {"step": "recode", "column": "town", "values": values, "others": "blank"}
    data = prepared(TOWNS, recode, levels(Brn="Bern", Bern="Bern"))
    assert cells(data)[:2] == expected and ("follows no change" in said(data)) == (len(values) == 2)


def test_the_advice_to_merge_levels_goes_once_they_are_merged():
    project = project_of(read_pasted("town,x\nBE,1\nbe,2\nVS,3\n", None, Task()))
    assert "nearly the same" in said(data_of(with_steps(project, renamed("x", "y"))))
    assert not said(data_of(with_steps(project, levels(be="BE", BE="BE"))))


def test_an_exclusion_whose_row_the_steps_no_longer_make_is_reported():
    project = project_of(table(TOWNS), exclude=[1, 2])
    project = with_steps(project, {"step": "delete_rows", "rows": [1]}, {"step": "aggregate", "by": ["town"]})
    project = edits.exclude_rows(data_of(project), data_of(project).row_ids)(project)
    assert "Not applied" not in said(data_of(project))
    regrouped = data_of(with_steps(project, project.first.steps[-1].changed(by=("x",))))
    assert "Not applied: the exclusion of 1 row" in said(regrouped) and not regrouped.excluded.any()


def test_an_exclusion_lost_in_a_swap_is_noted_though_the_steps_are_cached():
    engine, project = Engine(), with_steps(project_of(table(TOWNS), exclude=[1]), renamed("x", "y"))
    swapped, report = swapped_source(project, FIRST_TABLE, Source(table({"town": ["Sion"], "x": [3]})), engine, Task())
    assert report[1:] == [said(engine.prepare(swapped, Task()))] and "what was row 1" in report[1]


@pytest.mark.parametrize("other", ["same sheets.xlsx", "other sheets.xlsx", "text.csv"])
def test_other_data_is_read_as_the_projects_own_was(tmp_path, other):
    books = {"own": ["old", "new"], "same sheets": ["old", "new"], "other sheets": ["only"]}
    for name, sheets in books.items():
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            for sheet in sheets:
                book.add_worksheet(sheet).write_column(0, 0, ["x", 1 if sheet == "old" else 2, -99, 4])
    (tmp_path / "text.csv").write_text("x\n2\n-99\n4\n")
    source = open_source(tmp_path / "own.xlsx", ReadChoices(sheet="new", missing=(-99,)), Task())
    save_project(SavedProject(Project((Table(source),))), tmp_path / "p.plainfit", Task())
    assert cells(run_file(tmp_path / "p.plainfit", tmp_path / other).data) == [2, None, 4]
