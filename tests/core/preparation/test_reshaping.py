import json

import numpy as np
import pytest

from core.data.keys import FIRST_MADE_ID, made_ids
from core.errors import UserError
from core.project import edits
from core.project.file import SavedProject, load_project, save_project
from core.project.headless import run_file
from core.project.opening import open_project
from core.steps.combine import Append, Join
from core.task import Task
from tests.core.preparation.helpers import cells, data_of, keep, prepared, said, with_steps
from tests.support import project_of, table

WIDE = {"who": ["ann", "bo"], "age": [30, 40], "w1": [1, 2], "w2": [3, None]}
LONG = {"step": "to_long", "id": "long", "columns": ["w1", "w2"]}
BACK = {"step": "to_wide", "keys": ["who"], "names_from": "measure", "values_from": ["value"]}
SITES = {"site": ["b", "a", "b", "b", None, "c"], "x": [1, 5, 2, 9, 7, None]}
BY_SITE = {"step": "aggregate", "id": "sites", "by": ["site"], "columns": ["x"]}


def contents(data):
    return {name: cells(data, name) for name in data.names}


def combined(columns, step, other, *earlier):
    other, project = table(other), with_steps(project_of(table(columns)), *earlier)
    return data_of(edits.put_step(step.changed(file="other.csv", table=other.version), other)(project))


def test_wide_to_long_and_back():
    long = prepared(WIDE, LONG)
    assert contents(long) == {
        "who": ["ann", "ann", "bo", "bo"],
        "age": [30, 30, 40, 40],
        "measure": ["w1", "w2", "w1", "w2"],
        "value": [1, 3, 2, None],
    }
    assert contents(prepared(WIDE, LONG, BACK)) == WIDE


def test_rows_that_would_share_a_cell_are_refused():
    with pytest.raises(UserError, match="Rows 1 and 2 have the same"):
        prepared({"who": ["a", "a"], "measure": ["m", "m"], "value": [1, 2]}, BACK)


def test_numbers_and_words_are_not_stacked():
    with pytest.raises(UserError, match="cannot share a column"):
        prepared(WIDE, {**LONG, "columns": ["who", "w1"]})


def test_aggregate():
    data = prepared(SITES, {**BY_SITE, "statistics": ["mean", "sum", "median", "sd", "min", "max", "count"]})
    assert contents(data) == {
        "site": ["a", "b", "c", None],
        "rows": [1, 3, 1, 1],
        "mean x": [5, 4, None, 7],
        "sum x": [5, 12, None, 7],
        "median x": [5, 2, None, 7],
        "sd x": [None, pytest.approx(19**0.5), None, None],
        "min x": [5, 1, None, 7],
        "max x": [5, 9, None, 7],
        "count x": [1, 3, 0, 1],
    }


def test_a_reshape_leaves_out_rows_not_in_use_and_says_so():
    data = prepared(SITES, keep("x", "below", 8), BY_SITE, exclude=[1])
    assert cells(data) == [5, 2, 7] and "leaving out 3 rows" in said(data)


def test_made_rows_keep_their_ids_as_others_come_and_go():
    ids = prepared(SITES, BY_SITE).row_ids
    assert ids.min() >= FIRST_MADE_ID
    assert prepared(SITES, keep("site", "is", "b"), BY_SITE).row_ids.tolist() == [ids[1]]
    assert prepared(WIDE, LONG, exclude=[1]).row_ids.tolist() == prepared(WIDE, LONG).row_ids[2:].tolist()
    by_another = prepared({"arm": SITES["site"], "x": SITES["x"]}, {**BY_SITE, "by": ["arm"]})
    assert not set(by_another.row_ids) & set(ids)


def test_rows_that_draw_the_same_id_both_get_another():
    drawn = made_ids([np.array([7, 8])], 2, "")
    ids = made_ids([np.array([7, 7, 8])], 3, "")
    assert len({*ids, drawn[0]}) == 4 and ids[2] == drawn[1]


def test_transpose():
    data = prepared(WIDE, {"step": "transpose", "names_from": "who"})
    assert contents(data) == {"column": ["age", "w1", "w2"], "ann": [30, 1, 3], "bo": [40, 2, None]}


def test_too_many_new_columns_are_refused():
    with pytest.raises(UserError, match="limit is 20,000"):
        prepared({"x": range(20_001)}, {"step": "transpose"})


def test_appended_rows_are_matched_by_name_and_get_the_earlier_steps():
    root = {"step": "transform", "column": "x", "function": "sqrt"}
    more = {"extra": [7, 8], "x": [9, 16], "g": ["c", "a"]}
    data = combined({"g": ["a"], "x": [4]}, Append(), more, root, keep("x", "below", 10))
    assert contents(data) == {"g": ["a", "c", "a"], "x": [4, 9, 16], "sqrt x": [2, 3, 4], "extra": [None, 7, 8]}
    assert data.in_use.tolist() == [True, True, False] and len(set(data.row_ids)) == 3


def test_words_are_not_appended_to_numbers():
    with pytest.raises(UserError, match="does not fit this table"):
        combined({"x": [1]}, Append(), {"x": ["one"]})


def test_a_join_reports_what_did_not_match():
    own, theirs = {"id": ["a", "b", None, "a"], "x": [1, 2, 3, 4]}, {"key": ["z", "a", None], "x": [7, 8, 9]}
    data = combined(own, Join(on=(("id", "key"),)), theirs)
    assert cells(data, "x 2") == [8, None, None, 8]
    assert "No match: rows 2 and 3" in said(data) and "Not used from the file: rows 1 and 3" in said(data)
    assert combined(own, Join(on=(("id", "key"),), unmatched="drop"), theirs).row_ids.tolist() == [1, 4]


def test_a_join_matches_numbers_with_the_same_digits_as_words():
    assert cells(combined({"id": [1, 2]}, Join(on=(("id", "id"),)), {"id": ["2", "x1"], "y": [5, 6]})) == [None, 5]


def test_a_key_that_repeats_in_the_file_is_refused():
    with pytest.raises(UserError, match="rows 1 and 2 both have the key “a”"):
        combined({"id": ["a"]}, Join(on=(("id", "id"),)), {"id": ["a", "a"], "y": [1, 2]})


def test_a_recipe_names_files_by_path_and_a_project_keeps_copies(tmp_path):
    (tmp_path / "in").mkdir()
    files = {"a.csv": "id,x\np,1\n", "in/b.csv": "id,x\nq,2\n", "in/c.csv": "id,y\nq,20\np,10\n"}
    steps = [{"step": "append", "file": "in/b.csv"}, {"step": "join", "file": "in/c.csv", "on": "id"}]
    for name, text in {**files, "recipe.json": json.dumps({"data": "a.csv", "steps": steps})}.items():
        (tmp_path / name).write_text(text)
    expected = {"id": ["p", "q"], "x": [1, 2], "y": [10, 20]}
    assert contents(run_file(tmp_path / "recipe.json").data) == expected
    project = open_project(tmp_path / "recipe.json", Task()).project
    save_project(SavedProject(project), tmp_path / "p.plainfit", Task())
    for name in files:
        (tmp_path / name).unlink()
    reopened = data_of(load_project(tmp_path / "p.plainfit", Task()).project)
    assert contents(reopened) == expected and reopened.row_ids.tolist() == data_of(project).row_ids.tolist()
    assert "“a.csv” was not found" in run_file(tmp_path / "recipe.json").error
