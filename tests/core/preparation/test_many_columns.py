"""Ordered scales in steps, steps on many columns, and the study as steps leave it."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.study import Role, Study, Weight
from core.errors import UserError
from core.project import edits
from core.project.engine import Engine
from core.steps.base import step_from_recipe
from core.task import Task
from tests.core.preparation.helpers import cells, data_of, prepared, said, with_steps
from tests.support import project_of, table

POINTS = ["cool", "warm", "hot"]
ITEMS = {"a": ["hot", "cool", "warm", None], "b": ["cool", "warm", "warm", "cool"]}
ORDERED = {"step": "set_columns", "columns": ["a", "b"], "kind": "ordered", "levels": POINTS}
WEIGHT = {"step": "weight", "column": "n"}


def step(key, **options):
    return {"step": key, **options}


def with_file(own, other, *steps):
    project = with_steps(project_of(table(own)), *steps[:-1])
    return data_of(edits.put_step(step_from_recipe({**steps[-1], "table": other.version}), other)(project))


def test_only_the_kind_makes_a_column_ordered_and_its_scores_follow_its_order():
    assert not prepared(ITEMS, step("set_column", column="a", levels=POINTS))["a"].ordered
    assert not prepared(ITEMS, ORDERED, step("set_column", column="a", kind="category"))["a"].ordered
    turned = step("edit_levels", column="a", order=POINTS[::-1])
    assert cells(prepared(ITEMS, ORDERED, turned, step("set_column", column="a", kind="number")), "a") == [
        1,
        3,
        2,
        None,
    ]
    assert prepared({"x": [10, 0, 5]}, step("set_column", column="x", kind="ordered"))["x"].scores.tolist() == [
        0,
        5,
        10,
    ]


@pytest.mark.parametrize(
    ("made", "expected"),
    [
        (step("formula", formula="a + b"), [4, 3, 4, None]),
        (step("formula", formula='IF(a = "hot", b, 0)'), [1, 0, 0, None]),
        (step("formula", formula='a >= "warm"'), [1, 0, 1, None]),
        (step("formula", formula='a & "!"'), ["hot!", "cool!", "warm!", "!"]),
        (step("across", columns=["a", "b"], statistic="sum"), [4, 3, 4, None]),
        (step("transform", column="a", function="centre"), [1, -1, 0, None]),
        (step("reverse", column="b"), [3, 2, 2, 3]),
        (step("scale", columns=["a", "b"], reverse=["b"], fewest=1), [3, 1.5, 2, 3]),
        (step("aggregate", by=["b"], columns=["a"]), [3, 1.5]),
    ],
)
def test_steps_use_the_scores(made, expected):
    assert cells(prepared(ITEMS, ORDERED, made)) == expected


def test_an_item_that_lacks_a_point_is_scored_on_the_whole_scale():
    items = {"a": ["cool", "warm", "hot"], "b": ["hot", "warm", "hot"]}
    own = [
        step("set_column", column=name, kind="ordered", levels=at) for name, at in (("a", POINTS), ("b", POINTS[1:]))
    ]
    assert cells(prepared(items, *own, step("scale", columns=["a", "b"], reverse=["b"], statistic="sum"))) == [2, 4, 4]
    assert prepared(items, *own, step("to_long", columns=["b", "a"]))["value"].scored.values.tolist() == [
        3,
        1,
        2,
        2,
        3,
        3,
    ]


def test_no_answer_is_given_no_score():
    answers, ordered = {"q": ["Agree", "Don't know", "Disagree"]}, step("set_column", column="q", kind="ordered")
    with pytest.raises(UserError, match="no place on a scale"):
        prepared(answers, ordered)
    assert prepared(answers, {**ordered, "missing": ["Don't know"]})["q"].levels == ("Disagree", "Agree")


def test_numbers_are_not_reversed_until_the_end_of_their_scale_is_known():
    ordered = step("set_column", column="x", kind="ordered")
    with pytest.raises(UserError, match="highest possible"):
        prepared({"x": [1, 2, 4], "y": [1, 2, 5]}, ordered, step("scale", columns=["x", "y"], reverse=["x"]))


def test_the_parts_of_a_step_are_live_and_follow_names():
    steps = (
        step("rename_column", id="named", column="x", name="q1"),
        step("reverse_columns", id="many", columns=["q1", "y"], highest=5),
        step("formula", formula="[q1 reversed] + [y reversed]"),
        step("edit_cells", columns={"y": {"rows": [1], "cells": ["9"]}}),
    )
    project = with_steps(project_of(table({"x": [1, 2], "y": [5, 3]})), *steps)
    data = data_of(with_steps(project, {**steps[0], "name": "first"}))
    assert cells(data, "first reversed") == [5, 4] and cells(data) == [None, 7]
    assert [note.step_id for note in data.notes] == ["many"]


def test_a_failed_step_gives_its_cause_apart():
    project = with_steps(project_of(table(ITEMS)), step("recode_columns", columns=["a", "c"], values={"hot": "1"}))
    assert Engine().prepare(project, Task()).failure.cause.startswith("There is no column called “c”")


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"q": ["b; a", "a", None]}, {"q: a": ["yes", "yes", None], "q: b": ["yes", "no", None]}),
        ({"q": ["a (x, y), ab", "ab"]}, {"q: a (x, y)": ["yes", "no"], "q: ab": ["yes", "yes"]}),
        ({"q": ["a, b", None], "r": ["c", "c"]}, {"q: a, b": ["yes", "no"], "q: c": ["yes", "yes"]}),
        ({"q": [1, 2], "r": [2, None]}, {"q: 1": ["yes", "no"], "q: 2": ["yes", "yes"]}),
        ({"q": ["x", None], "r": ["x", "x"]}, {"ticked: q": ["yes", "no"], "ticked: r": ["yes", "yes"]}),
    ],
)
def test_ticked_answers_are_split(answers, expected):
    data = prepared(answers, step("split", columns=list(answers)))
    assert {name: cells(data, name) for name in data.names[len(answers) :]} == expected


def test_filling_down_stays_within_each_group():
    data = {"who": list("abab"), "x": [1, None, None, None]}
    assert cells(prepared(data, step("fill_down", columns=["x"]))) == [1, 1, 1, 1]
    assert cells(prepared(data, step("fill_down", columns=["x"], within=["who"]))) == [1, None, 1, None]


def test_duplicates_are_marked_or_dropped():
    data = {"who": list("abab"), "x": [None, 1, None, 2]}
    assert cells(prepared(data, step("mark_duplicates"))) == ["first", "unique", "repeat", "unique"]
    assert prepared(data, step("drop_duplicates", columns=["who"])).row_ids.tolist() == [1, 2]


@pytest.mark.parametrize(
    "made",
    [
        *(step("transform", column="x", function=function) for function in ("z_score", "centre", "rank")),
        step("bins", column="x"),
        step("formula", formula="x - MEAN(x) + SUM(x) + COUNT(x) + MEDIAN(x) + STDEV(x) + MIN(x) + MAX(x)"),
        step("aggregate", by=["g"], columns=["x"], statistics=["mean", "sum", "median", "sd", "min", "max", "count"]),
    ],
)
def test_frequency_weights_equal_repeated_rows(made):
    random = np.random.default_rng(5)
    counts, x = random.integers(0, 5, 40), random.normal(size=40).round(1)
    columns = {"g": [*"abcd" * 9, *"abce"], "x": [None, *x[1:]], "n": counts}
    counts[-1], x[-1] = 0, 0
    rows = np.repeat(np.arange(40), counts)
    repeated = prepared({name: [own[row] for row in rows] for name, own in columns.items()}, made)
    reshapes = made["step"] == "aggregate"
    # A computed column follows weights that are turned on after it.
    weighted = prepared(columns, *([WEIGHT, made] if reshapes else [made, WEIGHT]))
    for ours, theirs in zip(weighted.columns, repeated.columns, strict=True):
        np.testing.assert_allclose(ours.values if reshapes else ours.values[rows], theirs.values, atol=1e-12)
    assert (weighted.study.weight is None) == reshapes


VISITS = {"who": list("aabb"), "week": [1, 2, 1, 2], "x": [1, 2, 3, 4], "n": [2, 2, 3, 3], "dead": list("nyny")}
ROLES = (
    step("role", column="who", role="unit"),
    step("role", column="dead", role="status", of="x", event="y"),
    WEIGHT,
)
UNIT, STATUS = Role("unit", "who"), Role("status", "dead", "x", "y")


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (step("rename_column", column="n", name="k"), Study((UNIT, STATUS), Weight("k"))),
        (
            step("edit_levels", column="dead", names={"y": "!"}),
            Study((UNIT, Role("status", "dead", "x", "!")), Weight("n")),
        ),
        (step("delete_columns", columns=["x", "n"]), Study((UNIT,), Weight("n"))),
        (step("to_long", columns=["x", "week"], values_to="x"), Study((UNIT,), Weight("n"))),
        (step("to_wide", keys=["who"], names_from="week", values_from=["x"]), Study((), Weight("n"))),
        (step("aggregate", by=["who", "week"]), Study((UNIT,))),
        (step("aggregate", by=["who"]), Study()),
        (step("transpose", columns=["x"]), Study()),
    ],
)
def test_the_study_follows(later, expected):
    assert prepared(VISITS, *ROLES, later).study == expected


def test_aggregating_refuses_weights_that_it_cannot_honour():
    with pytest.raises(UserError, match="sampling weights"):
        prepared(VISITS, {**WEIGHT, "kind": "sampling"}, step("aggregate", by=["who"], columns=["x"]))
    with pytest.raises(UserError, match="holds the weights"):
        prepared(VISITS, WEIGHT, step("aggregate", by=["who"], columns=["n"]))


def test_no_appended_row_loses_its_weight():
    more, append = table({"who": ["c"], "x": [5]}), step("append")
    data = with_file(VISITS, more, *ROLES, append)
    assert cells(data, "n") == [2, 2, 3, 3, 1] and data.study == Study((UNIT, STATUS), Weight("n"))
    with pytest.raises(UserError, match="the weights need"):
        with_file(VISITS, more, {**WEIGHT, "kind": "sampling"}, append)
    with pytest.raises(UserError, match="The file has frequency weights"):
        with_file(VISITS, replace(more, study=Study(weight=Weight("x"))), append)


def test_a_join_keeps_the_study():
    data = with_file(VISITS, table({"who": ["a"], "n": [9]}), *ROLES, step("join", on="who", unmatched="drop"))
    assert data.study == Study((UNIT, STATUS), Weight("n")) and data.frequencies.tolist() == [2, 2]


def test_an_appended_level_is_given_no_score():
    assert with_file(ITEMS, table({"a": ["warm", "cool"]}), ORDERED, step("append"))["a"].ordered
    data = with_file(ITEMS, table({"a": ["icy"]}), ORDERED, step("append"))
    assert not data["a"].ordered and "No longer ordered" in said(data)
