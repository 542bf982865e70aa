"""Steps and analyses keep up with one another, and with new data."""

from itertools import permutations

import pytest

from core.data.dataset import FIRST_TABLE
from core.project import edits
from core.project.engine import Engine
from core.project.other_source import swapped_source
from core.project.saved_columns import outdated_columns, save_column
from core.project.table import Source
from core.steps.saved_column import SavedColumn
from core.task import Task
from tests.core.preparation.helpers import cells, data_of, keep, prepared, said, with_steps
from tests.support import project_of, results_of, table

X = {"x": [2, 4, 6, 100, 50], "g": [*"aaaba"]}
Z = {"step": "transform", "column": "x", "function": "z_score", "name": "z"}
ROOT = {"step": "transform", "id": "root", "column": "x", "function": "sqrt", "name": "root"}
RENAME = {"step": "rename_column", "id": "rename", "column": "x", "name": "dose"}
PEOPLE = {"who": ["ann", "bo", "cy", "di"], "x": [1, 2, 3, 4], "y": [2, 1, 5, 4]}
MODEL = {"analysis": "linear", "outcome": "y", "terms": ["x"]}


def typed(column, row, cell):
    return {"step": "edit_cells", "columns": {column: {"rows": [row], "cells": [cell]}}}


@pytest.mark.parametrize("steps", list(permutations([Z, keep("g", "is", "a"), typed("x", 3, "3")])))
def test_a_z_score_uses_the_rows_in_use_whatever_the_order(steps):
    assert cells(prepared(X, *steps, exclude=[5]), "z") == [-1, 1, 0, 97, 47]


def test_excluding_a_row_later_changes_the_z_score():
    engine, project = Engine(), with_steps(project_of(table(X)), Z, keep("g", "is", "a"))
    engine.prepare(project, Task())
    project = edits.exclude_rows(project.first.source.data, project.first.source.data.row_ids[4:])(project)
    assert cells(engine.prepare(project, Task()))[:3] == [-1, 0, 1]


def test_a_filter_on_a_z_score_does_not_feed_back_into_it():
    both = {"step": "filter", "conditions": keep("g", "is", "a")["conditions"] + keep("z", "below", 1)["conditions"]}
    data = prepared(X, Z, both, exclude=[5])
    assert cells(data)[:3] == [-1, 0, 1] and data.row_ids[data.in_use].tolist() == [1, 2]


def test_an_edit_reaches_through_a_renaming_and_keeps_what_was_set_on_the_column():
    unit = {"step": "set_column", "column": "root", "unit": "cm"}
    data = prepared(X, ROOT, unit, typed("root", 2, "7"), keep("root", "above", 2), RENAME, typed("dose", 1, "81"))
    assert cells(data, "root")[:2] == [9, 7] and data["root"].unit == "cm" and data.in_use.all()


def test_without_its_column_a_step_keeps_its_last_values():
    data = prepared(X, ROOT, keep("x", "above", 5), typed("x", 1, "9"), {"step": "delete_columns", "columns": ["x"]})
    assert cells(data, "root")[:2] == [3, 2] and data.filtered_out.tolist() == [False, True, False, False, False]
    assert "follows no change after" in said(data)


def test_a_step_follows_again_once_a_slip_is_put_right():
    data = prepared(X, ROOT, keep("x", "above", 5), typed("x", 1, "8l"), typed("x", 1, "81"))
    assert cells(data, "root")[0] == 9 and data.in_use[0] and "follows no change" not in said(data)


def test_sorting_does_not_change_a_lag():
    data = prepared({"x": [3, 1, 2]}, {"step": "lag", "column": "x"}, {"step": "sort_rows", "by": ["x"]})
    assert cells(data) == [3, 1, None]


def test_saving_a_column_does_not_outdate_it_when_the_model_uses_a_computed_one():
    project = with_steps(project_of(table(PEOPLE), {**MODEL, "terms": ["z"]}), Z, keep("y", "above", 0))
    offer = results_of(project)[0].columns[0]
    project = save_column(project, project.entries[0], data_of(project), offer, None)(project)
    assert not outdated_columns(project, data_of(project))


def test_analyses_and_later_steps_follow_a_renaming_as_it_is_added_changed_and_removed():
    scoped = {**MODEL, "for_each": ["x"], "filter": [{"column": "x", "test": "not_blank"}]}
    project = with_steps(project_of(table(PEOPLE), scoped), RENAME, {"step": "formula", "formula": "dose * 2"})

    def names(project):
        entry = project.entries[0]
        return {entry.options.terms[0][0], *entry.scope.columns_used(), *project.first.steps[-1].columns_used()}

    assert names(project) == {"dose"}
    assert names(with_steps(project, {**RENAME, "name": "the dose"})) == {"the dose"}
    assert names(edits.remove_step("rename")(project)) == {"x"}


def test_an_analysis_follows_a_computed_column_that_is_given_another_name():
    project = with_steps(project_of(table(PEOPLE), {**MODEL, "terms": ["root"]}), ROOT, {**ROOT, "name": "r"})
    assert project.entries[0].options.terms == (("r",),)


def swapped(project, columns):
    project, report = swapped_source(project, FIRST_TABLE, Source(table(columns)), Engine(), Task())
    return project, data_of(project), " ".join(report)


def test_with_new_data_exclusions_edits_and_saved_columns_follow_identical_rows():
    project = with_steps(project_of(table(PEOPLE), exclude=[1, 2]), typed("y", 3, "50"), typed("y", 2, "60"))
    saved = table({"s": [10, 20, 30, 40]})
    project = edits.put_step(SavedColumn(name="s", table=saved.version, analysis="", output="", inputs=""), saved)(
        project
    )
    project, data, report = swapped(project, {"who": ["cy", "bo", "ann"], "x": [3, 22, 1], "y": [5, 1, 2]})
    assert data.excluded.tolist() == [False, False, True] and project.first.excluded.tolist() == [1]
    assert cells(data, "y") == [50, 1, 2] and cells(data, "s") == [30, None, 10]
    assert "exclusion of what was row 2" in report and "Not applied: 1 edit" in report


def test_a_changed_row_is_followed_by_its_label():
    labelled = [{**RENAME, "column": "who", "name": "name"}, {"step": "label_rows", "column": "name"}]
    project = with_steps(project_of(table(PEOPLE), exclude=[2, 3]), *labelled)
    _, data, _ = swapped(project, {"who": ["cy", "cy", "bo"], "x": [9, 8, 7], "y": [0, 0, 0]})
    assert data.excluded.tolist() == [False, False, True]


def test_alike_rows_are_followed_only_if_there_are_as_many():
    project = project_of(table({"x": [1, 1, 2]}), exclude=[2])
    assert swapped(project, {"x": [2, 1, 1]})[1].excluded.tolist() == [False, False, True]
    assert not swapped(project, {"x": [2, 1]})[1].excluded.any()


def test_the_id_of_a_row_that_has_gone_is_never_given_to_another():
    project, first, _ = swapped(project_of(table({"x": [1]})), {"x": [1, 2]})
    project, _, _ = swapped(project, {"x": [1]})
    assert swapped(project, {"x": [1, 3]})[1].row_ids[1] != first.row_ids[1]
