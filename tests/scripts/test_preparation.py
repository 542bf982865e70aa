"""A whole project's script ends with the table that Plainfit analyses."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from core.data.column import Column
from core.data.dataset import Dataset
from core.export.scripts.writing import project_script
from core.project.engine import Engine
from core.steps.base import step_from_recipe, step_types
from core.steps.computed import FUNCTIONS
from core.steps.date_part import PARTS
from core.steps.formula.functions import USAGES
from core.task import Task
from tests.scripts.awkward import LEVELS, NAMES, made_awkward
from tests.scripts.case import sample
from tests.support import project_of, table

PEOPLE = table({"who": [f"s{i}" for i in range(12, 0, -1)], "x": list(range(12)), "team": list("ab" * 6)})
PAIRS = table({"score": ["1", "2", "2"], "site": ["north", "north", "south"], "bonus": [5, None, 7]})
MORE = table({"y": [1, 2], "group": ["new", "low"], "note": ["a", "b"], "extra": ["p", None], "score": ["3", "4"]})
SAVED = Dataset.of(table({"saved": np.arange(40) / 7}).columns, np.arange(40) * 2 + 1)
PICKED = table({"picked": ["no", "yes", "no"] * 30})
TABLES = {each.version: each for each in (PEOPLE, PAIRS, MORE, SAVED, PICKED)}


def step(key, **options):
    return {"step": key, **options}


def keep(*conditions, match="all"):
    written = [{"column": column, "test": test, "values": values} for column, test, *values in conditions]
    return step("filter", conditions=written, match=match)


def typed(**columns):
    return step(
        "edit_cells", columns={name: {"rows": [*cells], "cells": [*cells.values()]} for name, cells in columns.items()}
    )


def formulas(*texts):
    return [step("formula", formula=text, name=f"f{place}") for place, text in enumerate(texts)]


STATISTICS = ["mean", "sum", "median", "sd", "min", "max", "count"]
JOIN = step("join", file="people.csv", table=PEOPLE.version, on=[["subject", "who"]])
Z_SCORE = step("transform", column="gappy", function="z_score", name="zed")
ORDERED = [
    step("set_columns", columns=["score", "rating"], kind="ordered"),
    step("set_column", column="group", kind="ordered", levels=["low", "mid", "high"]),
]
CASES = {
    "weighted_columns": [
        typed(weight={2: "", 5: "0"}),
        *(step("transform", column="gappy", function=function) for function in ("z_score", "centre", "rank")),
        step("bins", column="x"),
        *formulas("x - MEAN(gappy) + SUM(z) + COUNT(site) + MEDIAN(y) + STDEV(y) + MIN(x)"),
        step("weight", column="weight"),
    ],
    "weighted_aggregate": [
        *ORDERED,
        step("weight", column="weight"),
        step("aggregate", by=["site"], columns=["gappy", "group"], statistics=STATISTICS),
    ],
    "ordered": [
        *ORDERED,
        step("scale", columns=["score", "rating", "group", "x"], reverse=["group"], fewest=2, name="a"),
        step("scale", columns=["score", "rating"], reverse=["score"], highest=4, statistic="sum", name="b"),
        step("reverse_columns", columns=["score", "rating"], highest=5),
        step("reverse", column="group"),
        step("transform", column="group", function="z_score"),
        step("bins", column="group", method="cuts", cuts=[1.5]),
        *formulas("group * 2 + MEAN(score, group)", 'group = "low"', 'group >= "mid"', 'UPPER(group) & score', "group"),
    ],
    "many_columns": [
        step("recode_columns", columns=["score", "rating"], values={"1": "low", "2": "low"}),
        step("set_columns", columns=["count", "trials"], missing=[5, 6]),
        step("set_columns", columns=["group", "arm"], names={"low": "none", "placebo": "none"}, levels=["none"]),
        step("set_columns", columns=["cured", "site"], kind="ordered"),
        step("set_columns", columns=["cured", "site"], kind="number"),
    ],
    "split": [
        *formulas('group & "; " & site', 'IF(x > 5, "x")', 'IF(z > 5, "x")', 'arm & "," & "a (b, c)"'),
        step("split", columns=["f0"]),
        step("split", columns=["f1", "f2"]),
        step("split", columns=["f3"]),
        step("split", columns=["site", "score"], unanswered="no"),
    ],
    "fill_down": [step("fill_down", columns=["site"]), step("fill_down", columns=["gappy", "note"], within=["arm"])],
    "duplicates": [
        step("mark_duplicates", columns=["site", "score", "arm"]),
        step("mark_duplicates"),
        step("drop_duplicates", columns=["site", "score", "group"]),
        step("drop_duplicates"),
    ],
    "nothing": [],
    "study": [step("weight", column="weight"), step("role", column="subject", role="unit")],
    "filter_numbers": [keep(("gappy", "above", 2), ("score", "is_not", 2, 3)), keep(("x", "between", 8, 2))],
    "filter_words": [keep(("site", "is_not", "north"), ("note", "contains", "AB"), ("gappy", "blank"), match="any")],
    "filter_more_words": [keep(("group", "is", "low"), ("note", "does_not_contain", "É"), ("site", "not_blank"))],
    "filter_dates": [keep(("moment", "at_most", "2024-10-04"), ("day", "at_least", "2024-01-01"))],
    "filter_on_a_tie": [*formulas("score * 0.1 + 0.2"), keep(("f0", "is", 0.3, 0.5))],
    "transforms": [
        keep(("x", "above", 3)),
        *(step("transform", column="gappy", function=function, add=-4) for function in FUNCTIONS),
    ],
    "bins": [
        step("bins", column="gappy", bins=3, name="a"),
        step("bins", column="score", method="width", name="b"),
        step("bins", column="count", method="cuts", cuts=[2, 5.5], name="c"),
        Z_SCORE,
        step("bins", column="zed", name="d"),
    ],
    "scales": [
        step("reverse", column="score", lowest=2, highest=5),
        step("row_number"),
        *(step("across", columns=["x", "gappy"], statistic=each, fewest=1) for each in ("mean", "sum", "min", "max")),
        step("across", columns=["x", "gappy", "z"]),
    ],
    "dates": [step("date_part", column="moment", part=part) for part in PARTS],
    "lags": [
        keep(("x", "above", 3)),
        step("lag", column="y"),
        step("lag", column="group", rows=-2, order_by="gappy", within=["site", "arm"]),
        step("lag", column="day", difference=True, within=["subject"]),
        step("lag", column="x", difference=True, order_by="group"),
    ],
    "recodes": [
        step("recode", column="group", values={"low": "other", "mid": "other"}, name="a"),
        step("recode", column="site", values={"north": "1"}, others="blank", name="b"),
        step("recode", column="score", values={"1": "low", "2": "low"}, name="c"),
    ],
    "arithmetic": formulas(
        "-x ^ 2 + (y - z) / (gappy * 2) - (x - 1)", "2 ^ -score ^ 2 * (-x) ^ 2", "1 / (1 / (score - 3))", "5",
        "ABS(x - 5) + SQRT(x - 3) + LN(count) + LOG(z) + LOG(z, 2) + LOG10(z) + EXP(u) + POWER(z, 3)",
        "ROUND(gappy, 1) + ROUND(score / 2) + FLOOR(x) + INT(-x) + CEILING(z) + MOD(-count, 3)",
        "SIN(x) + COS(x) + TAN(u) + ASIN(u) + ACOS(u) + ATAN(x) + TANH(u) + PI()",
    ),
    "logic": formulas(
        'IF(gappy > 5, "big", "small")', 'IF(site = "north", x)', "AND(gappy > 5, x < 6)", "OR(gappy > 5, score)",
        "NOT(gappy > 5)", "ISBLANK(site) + ISBLANK(gappy)", "IFBLANK(gappy, 0)", 'IFBLANK(site, "none")',
        'IF(x > 5, "", y)', 'site <> ""', "IF(x > 5, BLANK(), z)", "score * 0.1 + 0.2 = 0.3", "IF(1, x, y)",
        "(x > 5) + (y >= 25) * 2", "site <> arm", 'IF(x > 5, score, "none")',
    ),
    "summaries": [
        keep(("z", "below", 6)),
        *formulas(
            "x - MEAN(gappy) + AVERAGE(x) + SUM(z) + MIN(x) + MAX(x) + COUNT(site) + MEDIAN(y) + STDEV(y)",
            "MEAN(x, gappy) + SUM(x, gappy, 1) + MIN(x, gappy) + MAX(x, 5) + COUNT(gappy, site)", "SUM(gappy, gappy)",
            "day - MIN(day)", "YEAR(MAX(day))",
        ),
    ],
    "formulas_of_dates": formulas(
        "day + score", "moment - day", "YEAR(day) + MONTH(day) + DAY(moment) + HOUR(moment)", "DATE(2024, score, 31)",
        'day > "2024-06-01"', "IF(x > 5, day, day - 1)", 'day & "!"', "MAX(day, moment)",
    ),
    "text": formulas(
        'UPPER(note) & LOWER(site) & "-" & score', "TRIM(note)", "LEN(note)", "LEFT(group, 2)", "RIGHT(note, 2)",
        "MID(note, 2, 3)", 'CONTAINS(note, "ab")', '"a ""b"" \\"', "MID(group, 4, 1)",
    ),
    "kinds": [
        step("set_column", column="score", kind="category"),
        step("set_column", column="weight", levels=[3, 1, 2]),
        step("set_column", column="group", levels=["mid", "low"], unit="cm"),
        step("set_column", column="count", missing=[0, 1]),
        step("set_column", column="site", missing=["north"]),
        step("set_column", column="note", kind="category"),
        step("set_column", column="arm", kind="text"),
        step("set_column", column="day", kind="number"),
        step("set_column", column="gappy", kind="text"),
        step("set_column", column="gappy", kind="number"),
    ],
    "typed_cells": [
        typed(x={1: "9.5", 3: ""}, group={2: "new", 5: ""}, note={1: 'say "hi"\n\\'}),
        typed(day={6: "2020-02-29"}, z={1: "oops"}),
        typed(z={1: "3"}),
    ],
    "columns": [
        step("insert_columns", names=["new"]),
        typed(new={2: "a", 3: "b"}),
        step("rename_column", column="x", name="ex"),
        step("move_columns", columns=["z"], before="y"),
        step("delete_columns", columns=["u", "ex"]),
        step("edit_levels", column="group", names={"low": "both", "mid": "both"}, order=["both"]),
        step("edit_levels", column="arm", order=["placebo"]),
        step("label_rows", column="note"),
    ],
    "rows": [
        step("insert_rows", rows=[500, 501], below=3),
        typed(y={500: "1"}, group={501: "low"}),
        step("delete_rows", rows=[1, 2, 7, 8, 9, 30]),
        step("sort_rows", by=["site", "score", "note"], descending=["score"]),
        step("sort_rows", by=["gappy"], descending=["gappy"]),
        typed(y={10: "2"}),
    ],
    "saved": [
        step("saved_column", name="saved", table=SAVED.version, analysis="", output="", inputs=""),
        step("selection_column", name="picked", table=PICKED.version),
    ],
    "append": [Z_SCORE, step("append", file="more.csv", table=MORE.version, mark="from")],
    "join": [JOIN, typed(subject={1: "s3", 8: "nobody"})],
    "join_dropping": [step("join", file="pairs.csv", table=PAIRS.version, on=["score", "site"], unmatched="drop")],
    "to_long": [keep(("x", "above", 3)), step("to_long", columns=["z", "gappy", "u"]), keep(("value", "above", 1))],
    "to_long_words": [step("to_long", columns=["group", "site"])],
    "to_wide": [step("to_wide", keys=["subject"], names_from="item", values_from=["y", "site"])],
    "to_wide_with_blanks": [
        step("aggregate", by=["site", "score"], columns=["y"]),
        step("to_wide", keys=["site"], names_from="score", values_from=["mean y"]),
    ],
    "transpose": [keep(("x", "above", 7)), step("transpose", columns=["y", "gappy"])],
    "aggregate": [
        step("aggregate", by=["site", "subject"], columns=["gappy", "y"], statistics=STATISTICS),
    ],
    "later_changes_reach_earlier_steps": [
        Z_SCORE,
        keep(("zed", "above", -1), ("z", "below", 7)),
        step("bins", column="x", name="range"),
        step("rename_column", column="zed", name="standard"),
        step("set_column", column="range", kind="category", label="Range"),
        typed(gappy={1: "30"}, standard={2: "0.5"}),
        step("sort_rows", by=["standard"]),
        keep(("y", "above", 20)),
    ],
    "steps_that_stop_following": [
        Z_SCORE,
        keep(("x", "above", 3)),
        step("delete_columns", columns=["x", "gappy"]),
        step("lag", column="y"),
        step("sort_rows", by=["z"]),
    ],
}  # fmt: skip
# Their steps name the columns that others make from the sample's names, or a file's.
PLAIN_ONLY = {"to_wide_with_blanks", "many_columns", "append", "join_dropping"}


def project_with(steps, data=None, exclude=(4, 20)):
    made = [step_from_recipe({"id": f"step{place}", **raw}) for place, raw in enumerate(steps)]
    return replace(project_of(sample() if data is None else data, exclude=exclude, steps=made), snapshots=TABLES)


def check(project, run):
    data = Engine().prepare(project, Task(), strict=True)
    outcome, rows = run(project_script(Engine(), project, Task())), np.flatnonzero(data.in_use)
    assert sorted(outcome.data) == sorted(data.names)
    for column in data.columns:
        theirs, own = outcome.data[column.name], column.take(rows)
        assert (theirs["kind"], theirs["levels"]) == (column.kind, list(column.levels)), column.name
        if column.is_measured:
            np.testing.assert_allclose(np.array(theirs["cells"], float), own.values, 1e-11, 1e-10, err_msg=column.name)
        else:
            assert theirs["cells"] == own.as_text().to_pylist(), column.name
    return outcome


@pytest.mark.parametrize("name", CASES)
def test_the_script_makes_our_table(name, run):
    text = check(project_with(CASES[name]), run).text
    assert "Plainfit's values" not in text and "Plainfit made" not in text


@pytest.mark.parametrize("name", [name for name in CASES if name not in PLAIN_ONLY])
def test_awkward_names_and_levels_stay_text(name, run):
    check(made_awkward(project_with(CASES[name])), run)


@pytest.mark.parametrize("seed", range(8))
def test_steps_in_any_order(seed, run):
    mixed = (
        "later_changes_reach_earlier_steps",
        "steps_that_stop_following",
        "rows",
        "columns",
        "join",
        "append",
        "lags",
    )
    pool, steps = [raw for name in mixed for raw in CASES[name]], []
    for place in np.random.default_rng(seed).permutation(len(pool))[:14]:
        if not Engine().prepare(project_with([*steps, pool[place]]), Task()).failure:
            steps.append(pool[place])
    check(project_with(steps), run)


def test_every_kind_of_step_and_every_function_has_a_case():
    steps = [raw for case in CASES.values() for raw in case]
    assert {raw["step"] for raw in steps} == set(step_types())
    written = " ".join(raw.get("formula", "") for raw in steps)
    assert [name for name in USAGES if f"{name}(" not in written] == []


def test_a_lone_column_of_awkward_text_is_read_as_it_is(run):
    cells = [
        *NAMES.values(),
        None,
        *(level for levels in LEVELS.values() for level in levels.values()),
        "\\",
        '\\"',
        None,
    ]
    check(project_with([], Dataset.of([Column.of_text("NA", pa.array(cells))]), ()), run)


def test_what_cannot_be_translated_is_given_as_values_and_says_so(run):
    steps = [*formulas('x / 3 & ""', "1 ^ gappy"), step("transpose", columns=["group", "site"])]
    text = check(project_with(steps), run).text
    assert text.count("Plainfit's values") == 2 and "Plainfit made" in text


def test_names_that_dplyr_refuses(run):
    data = table({"...": [1, 2], "...1": [3, 4], "y": [5, 6]})
    steps = [step("append", file="more.csv", table=MORE.version), step("to_long", columns=["...", "y"])]
    check(project_with(steps, data, ()), run)


def test_long_lists_go_in_files(run):
    data = table({"x": np.arange(900.0), "id": [f"p{row % 300}" for row in range(900)]})
    steps = [typed(x={row: str(-row) for row in range(1, 600, 2)}), step("delete_rows", rows=list(range(2, 700, 3)))]
    assert len(check(project_with(steps, data, range(3, 900, 3)), run).text) < 2500


def test_a_table_typed_from_nothing(run):
    steps = [step("insert_columns", names=["a"]), step("insert_rows", rows=[7, 8]), typed(a={7: "1.5"})]
    check(project_with(steps, Dataset.of([]), ()), run)
