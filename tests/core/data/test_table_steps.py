import json

import numpy as np
import pytest

from core.data import clipboard
from core.data.cells.rules import Rules
from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.finding import find
from core.data.glance import glance_at
from core.errors import UserError
from core.project import edits, table_edits
from core.project.engine import Engine
from core.steps.base import step_from_recipe
from core.steps.edit_cells import EditCells, Typed
from core.task import Task
from tests.core.data.tables import column_of
from tests.support import project_of, table

SMALL = table({"x": [3, 1, None, 2], "g": ["b", "a", "b", "c"]})


def data_of(project):
    return Engine().prepare(project, Task())


def after(*steps, data=SMALL):
    return data_of(project_of(data, steps=[step_from_recipe({"id": f"s{i}", **s}) for i, s in enumerate(steps)]))


def cells(column):
    return [column.cell(row) for row in range(len(column))]


def typed_over(written, *typed, **rules):
    """The first cells of a column, typed over."""
    edit = Typed(tuple(range(1, len(typed) + 1)), typed)
    data = Dataset.of([column_of(*written)])
    step = EditCells(columns={data.names[0]: edit}, **rules)
    return data_of(project_of(data, steps=[step])).columns[0]


@pytest.mark.parametrize(
    ("written", "typed", "rules", "expected"),
    [
        ("1", ("1,5", " 1.250 ", "", "NA"), {}, ["1.5", "1.25", "", ""]),
        ("1", ("1,200", "1.200"), {"decimal_mark": "."}, ["1200", "1.2"]),
        ("1", ("1,200", "1.200"), {"decimal_mark": ","}, ["1.2", "1.2"]),
        ("1", ("1,200", "2,5"), {"decimal_mark": "."}, ["1.2", "2.5"]),
        ("$1", ("$5", "6"), {}, ["5", "6"]),
        ("2024-01-31", ("3/4/2024",), {"date_order": "mdy"}, ["2024-03-04"]),
        ("2024-01-31", ("3/4/2024", "13/4/2024"), {"date_order": "mdy"}, ["2024-04-03", "2024-04-13"]),
    ],
)
def test_typed_cells_are_read_as_the_user_writes_them(written, typed, rules, expected):
    column = typed_over([written] * len(typed), *typed, **rules)
    assert column.is_measured and cells(column) == expected


@pytest.mark.parametrize(
    ("written", "typed"), [("1", "12o"), ("1", "7%"), ("1", "1,200"), ("2024-01-31", "2023-02-29")]
)
def test_a_cell_that_does_not_fit_is_kept_and_doubted(written, typed):
    column = typed_over([written] * 4, typed)
    assert column.kind is Kind.TEXT and column.cell(0) == typed and typed in column.doubt.text


def test_correcting_the_last_misfit_ends_the_doubt():
    assert typed_over(["12o", "5", "6"], "120").values.tolist() == [120, 5, 6]


@pytest.mark.parametrize(
    ("typed", "kind"),
    [(("1", "2.5"), "number"), (("b", "a"), "category"), (("007", "8"), "category"), (("2024-05-06", ""), "date")],
)
def test_a_blank_column_takes_the_kind_of_what_is_typed(typed, kind):
    column = typed_over([None, None], *typed)
    assert column.kind == kind and cells(column) == list(typed)


def test_a_corrected_level_leaves_no_trace_and_a_new_one_takes_its_place_in_order():
    assert typed_over(["Lwo", "mid", "high"], "low").levels == ("high", "low", "mid")


def test_edits_follow_their_rows_through_sorting_inserting_and_deleting():
    data = after(
        {"step": "sort_rows", "by": ["x"], "descending": ["x"]},
        {"step": "insert_rows", "rows": [2**61], "below": 4},
        {"step": "delete_rows", "rows": [1]},
        {"step": "edit_cells", "columns": {"x": {"rows": [2, 2**61, 2], "cells": ["7", "8", "9"]}}},
    )
    assert data.row_ids.tolist() == [4, 2**61, 2, 3]
    assert cells(data["x"]) == ["2", "8", "9", ""] and cells(data["g"]) == ["c", "", "a", "b"]


def test_edits_to_rows_that_are_gone_are_reported_and_land_nowhere():
    data = after(
        {"step": "insert_rows", "rows": [77], "below": 50},
        {"step": "delete_rows", "rows": [51]},
        {"step": "edit_cells", "columns": {"x": {"rows": [52, 77], "cells": ["7", "8"]}}},
    )
    assert cells(data["x"]) == cells(SMALL["x"]) and not data.failure
    assert [note.text[:11] for note in data.notes] == ["Not applied"] * 3


def test_many_deleted_rows_survive_a_recipe():
    data = table({"x": np.arange(5000)})
    step = table_edits.delete_rows(data, data.row_ids[::2])(project_of(data)).first.steps[0]
    assert after(json.loads(json.dumps(step.to_recipe())), data=data)["x"].values.tolist() == list(range(1, 5000, 2))


def test_columns_are_inserted_moved_renamed_and_deleted():
    data = after(
        {"step": "label_rows", "column": "g"},
        {"step": "insert_columns", "names": ["new", "gone"], "before": "g"},
        {"step": "move_columns", "columns": ["x"]},
        {"step": "rename_column", "column": "g", "name": "group"},
        {"step": "delete_columns", "columns": ["gone"]},
        {"step": "edit_levels", "column": "group", "names": {"a": "ac", "c": "ac"}, "order": ["b"]},
    )
    assert data.names == ("new", "group", "x") and data.row_name(1) == "2 (ac)"
    assert data["group"].levels == ("b", "ac") and cells(data["group"]) == ["b", "ac", "b", "ac"]


def test_a_name_in_use_is_refused():
    assert "already a column called “x”" in after({"step": "rename_column", "column": "g", "name": "x"}).failure.text


def test_later_edits_follow_when_a_renaming_is_removed():
    project = project_of(SMALL)
    for raw in (
        {"id": "r", "step": "rename_column", "column": "x", "name": "y"},
        {"step": "edit_cells", "columns": {"y": {"rows": [1], "cells": ["7"]}}},
        {"step": "set_column", "column": "y", "unit": "kg"},
    ):
        project = edits.put_step(step_from_recipe(raw))(project)
    column = data_of(edits.remove_step("r")(project))["x"]
    assert (column.cell(0), column.unit) == ("7", "kg")


def test_inserted_rows_land_where_they_were_asked_for():
    project, expected, rng = project_of(SMALL), [1, 2, 3, 4], np.random.default_rng(3)
    for new in range(100, 140):
        at = int(rng.integers(len(expected) + 1))
        if new % 4:
            project = table_edits.insert_rows(SMALL, [new], expected[at - 1] if at else None)(project)
            expected.insert(at, new)
        else:
            project = table_edits.edit_cells(SMALL, {"x": {expected[at - 1]: "5"}}, Rules())(project)
            project = table_edits.delete_rows(SMALL, np.array([expected.pop(at - 1)]))(project)
        data = data_of(project)
        assert data.row_ids.tolist() == expected and not data.notes


def test_a_block_survives_the_clipboard_and_runs_no_formula():
    data = table({"n": [-1.5, None, 0.1 + 0.2], "t": ['say "hi"', "two\nlines", "=1+1"]})
    text = clipboard.copied(data.columns, np.arange(3), True, ".", Task())
    expected = [["n", "t"], ["-1.5", 'say "hi"'], ["", "two\nlines"], ["0.30000000000000004", "'=1+1"]]
    assert clipboard.pasted(text) == expected
    assert typed_over(["a"], "'=1+1").cell(0) == "=1+1"
    assert clipboard.pasted('"big" one\t2\r\n3') == [['"big" one', "2"], ["3", ""]]
    with pytest.raises(UserError, match="the most at once"):
        clipboard.pasted("1\n" * 200_001)


def test_finding_goes_in_reading_order_and_wraps():
    columns = list(enumerate(table({"bmi": [21.46, 3, 21.5], "t": ["x", "aBc", "21.5 b"]}).columns))

    def found(wanted, start, way=1, order=None):
        match = find(columns, order, wanted, start, way, Task())
        return match and (match.cell, match.count)

    assert found("b", (-2, 0)) == ((-1, 0), 3)
    assert found("b", (-1, 0)) == ((1, 1), 3)
    assert found("21.5", (2, 1)) == ((0, 0), 3)
    assert found("21.5", (0, 0), -1) == ((2, 1), 3)
    assert found("3", (-2, 0), order=np.array([1, 0, 2])) == ((0, 0), 1)
    assert found("21", (0, 0)) == ((2, 1), 1) and found("zz", (0, 0)) is None


def test_a_heading_shows_counts_and_blanks():
    assert glance_at(SMALL["g"]).bars == (0.5, 1, 0.5)
    assert glance_at(SMALL["x"]).blanks == "1 blank"
    assert glance_at(table({"x": np.tile([1, np.nan], 50_000)})["x"]).blanks == "~50% blank"


def test_typing_after_a_large_paste_leaves_the_paste_and_its_fingerprint_alone():
    data = table({"x": [0] * 6000})
    pasted = table_edits.edit_cells(data, {"x": dict.fromkeys(range(1, 6001), "1")}, Rules())(project_of(data))
    digest = pasted.first.steps[0].digest
    typed = table_edits.edit_cells(data, {"x": {2: "5"}}, Rules())(pasted)
    assert typed.first.steps[0].digest is digest and cells(data_of(typed)["x"])[:3] == ["1", "5", "1"]
