import math
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.options.fields import Renaming
from core.steps.formula.functions import USAGES
from core.steps.formula.syntax import columns_in, renamed_formula, written_name
from tests.core.preparation.helpers import cells, prepared, said

COLUMNS = {"x": [1, 4, None], "my y": [2, 0, 5], "g": ["ab", None, "Cd"], "d": ["2024-01-31", "2023-12-25", None]}
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def worked_out(formula, **more):
    dates = {"step": "set_column", "column": "d", "kind": "date"}
    return prepared(COLUMNS, dates, {"step": "formula", "formula": formula}, **more)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("= x + [my y] * 2", [5, 4, None]),
        ("-x^2 + 2^-1 + 2^3^2", [511.5, 496.5, None]),
        ("x^0", [1, 1, None]),
        ("1 / (x / [my y])", [2, None, None]),
        ("0.1 + 0.2 = 0.3", [1, 1, 1]),
        ("round(2.675; 2) + ROUND(-0.5)", [1.68] * 3),
        ("LOG(100) + LOG(8, 2) + MOD(-1, 3)", [7] * 3),
        ('IF(x > 2, "big", "small")', ["small", "big", None]),
        ('IF(x > 2, x, "")', [None, 4, None]),
        ("OR(x > 2, [my y] = 5)", [0, 1, 1]),
        ("AND(x > 2, [my y] < 9)", [0, 1, None]),
        ("IFBLANK(x, 0) + ISBLANK(g)", [1, 5, 0]),
        ('g = ""', [0, 1, 0]),
        ('g <> "ab"', [0, None, 1]),
        ('UPPER(LEFT(g, 1)) & "-" & x', ["A-1", "-4", "C-"]),
        ('MID("a""bc", 2, 2) & RIGHT(g, 1)', ['"bb', '"b', '"bd']),
        ("x - AVERAGE(x)", [-1.5, 1.5, None]),
        ("SUM(x, [my y])", [3, 4, 5]),
        ("COUNT(x, g)", [2, 1, 1]),
        ("d - DATE(2023, 12, 24)", [38, 1, None]),
        ("d + 1", ["2024-02-01", "2023-12-26", None]),
        ('d >= "2024-01-01"', [1, 0, None]),
        ("DATE(2023, 2, 29)", [None] * 3),
        ("YEAR(MAX(d))", [2024] * 3),
    ],
)
def test_values(formula, expected):
    assert cells(worked_out(formula)) == pytest.approx(expected)


def test_a_summary_down_a_column_uses_the_rows_in_use():
    assert cells(worked_out("MAX(x)", exclude=[2])) == [1, 1, 1]


def test_cells_with_no_answer_are_named():
    assert "1 cell is left blank" in said(data := worked_out("x / [my y]")) and said(data).endswith("row 2.")


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("X + 1", "Did you mean “x”"),
        ("my y", r"\[brackets\]"),
        ("SQROT(x)", "Did you mean SQRT"),
        ("SQRT(x, 2)", r"Write it as SQRT\(x\)"),
        ("(x + 1", "still open"),
        ("x +", "stops short"),
        ("1 < x < 5", r"AND\(1 < x"),
        ("x > 1 and x < 5", r"AND\(this"),
        ("g * 2", "“g” holds text"),
        ("g = 'ab'", "double quotes"),
        ("1,5", "with a point"),
        ("__import__('os')", "double quotes"),
        ('EVAL("1")', "no function called"),
        ("x.__class__", "no column called"),
        ("(" * 500 + "1" + ")" * 500, "nested"),
        ("1+" * 6000 + "1", "at most 10,000"),
    ],
    ids=lambda text: text[:20],
)
def test_mistakes_are_explained(formula, advice):
    with pytest.raises(UserError, match=advice):
        worked_out(formula)


def test_a_long_sum_needs_no_recursion():
    assert cells(worked_out("1+" * 3000 + "x"))[0] == 3001


def _joined(parts):
    signs = st.sampled_from(["+", "-", "*"])
    chained = st.builds("{} {} {}".format, parts, signs, parts)
    return chained | parts.map("({})".format) | parts.map("-{}".format) | parts.map("abs({})".format)


@seeded
@given(st.recursive(st.sampled_from(["x", "1", "2", "7", "x**2"]), _joined, max_leaves=10))
def test_arithmetic_agrees_with_python(formula):
    assert math.isclose(cells(worked_out(formula))[1], eval(formula, {"x": 4}), rel_tol=1e-12)


def _called(parts):
    names = st.sampled_from(list(USAGES))
    calls = st.builds(lambda name, given: f"{name}({', '.join(given)})", names, st.lists(parts, max_size=3))
    return calls | st.builds("({} {} {})".format, parts, st.sampled_from([*"+-*/^&=<", "<>"]), parts)


_VALUES = st.sampled_from(["x", "[my y]", "g", "d", "0", "-1", "2", "1e308", "1e999", '"a"', '""', "BLANK()"])


@settings(seeded, max_examples=600)
@given(st.recursive(_VALUES, _called, max_leaves=6) | st.text('x1g +-^&=<(),."[]e\n٣', max_size=12))
def test_any_formula_gives_a_column_or_advice(formula):
    with suppress(UserError):
        assert len(cells(worked_out(formula))) == 3


@seeded
@given(st.text(min_size=1))
def test_any_name_can_be_written_and_renamed_to(name):
    assert columns_in(f"1 + {written_name(name)}") == (name,)
    assert columns_in(renamed_formula('SQRT(x) & "x"', Renaming({"x": name}, {}))) == (name,)


def test_renaming_follows_levels_compared_with_their_column():
    renaming = Renaming({"g": "the g"}, {"g": {"a": "A"}})
    assert renamed_formula('IF(g = "a", "a", h = "a")', renaming) == 'IF([the g] = "A", "a", h = "a")'
