import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.kinds import column_from_text
from tests.core.data.tables import cells_of, column_of, days

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1.5", "-2", "+3e2", ".5"], [1.5, -2, 300, 0.5], ""),
        (["1,5", "-2", "1,25E-1"], [1.5, -2, 0.125], ""),
        (["1,200", "1,234,567"], [1200, 1234567], ""),
        (["1,200", "3.5"], [1200, 3.5], ""),
        (["1,200", "0,125"], [1.2, 0.125], ""),
        (["1.200", "1.234,5"], [1200, 1234.5], ""),
        (["1 234,5", "2\u00a0000", "3\u202f000"], [1234.5, 2000, 3000], ""),
        (["1'234.5", "12,34,567"], [1234.5, 1234567], ""),
        (["−3", "(4.5)", "6-", "１２"], [-3, -4.5, -6, 12], ""),
        (["$1,250.50", "-$3.25", "$-1", "($2)", "7"], [1250.5, -3.25, -1, -2, 7], "$"),
        (["12,5 €", "-3 €"], [12.5, -3], "€"),
        (["12%", "7.5 %"], [12, 7.5], "%"),
        ([f"{i}.5 kg" for i in range(20)], [i + 0.5 for i in range(20)], "kg"),
        ([" 1 ", "NA", "n/a", ".", "#DIV/0!", "None", None, " "], [1, *[np.nan] * 7], ""),
        (["1", "inf", "-Infinity", "1e999"], [1, np.nan, np.nan, np.nan], ""),
        (["1.725", "1.640"], [1.725, 1.64], ""),
        (["0", "0.5", "05"], [0, 0.5, 5], ""),
        ([None, None], [np.nan, np.nan], ""),
        (["NA", "NA"], [np.nan, np.nan], ""),
    ],
)
def test_numbers(cells, values, unit):
    column = column_of(*cells)
    assert (column.kind, column.unit) == ("number", unit)
    np.testing.assert_array_equal(column.values, values)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *[
            (cell, (2024, 1, 31))
            for cell in [
                "2024-01-31",
                "2024/1/31",
                "31/01/2024",
                "1/31/2024",
                "31.01.2024",
                "31-01-24",
                "31 Jan 2024",
                "31-JAN-24",
                "31jan2024",
                "January 31st, 2024",
                "Wed, 31 Jan 2024",
                "31. Januar 2024",
                "31 de enero de 2024",
                "2024年1月31日",
            ]
        ],
        ("03.04.2024", (2024, 4, 3)),
        ("31/12/50", (1950, 12, 31)),
        ("31/12/49", (2049, 12, 31)),
        ("2024-01-31 13:05", (2024, 1, 31, 13, 5)),
        ("1/31/2024 12:05:09 AM", (2024, 1, 31, 0, 5, 9)),
        ("1/31/2024 1:05 p.m.", (2024, 1, 31, 13, 5)),
        ("2024-01-31T13:05:09.250000Z", (2024, 1, 31, 13, 5, 9, 250_000)),
        ("2024-01-31T01:00:00+05:30", (2024, 1, 30, 19, 30)),
        ("2024-01-31T23:00:00-0200", (2024, 2, 1, 1)),
    ],
)
def test_dates(cell, moment):
    column = column_of(cell, "NA")
    assert column.kind == "date"
    np.testing.assert_array_equal(column.values, [days(*moment), np.nan])


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["90071992547409931", "90071992547409932"],
        ["Mild", "NA", "None"],
        ["None"],
        ["5 - 17", "18 - 25"],
        ["1.2.3", "1.2.10"],
        ["2010-11", "2011-12"],
        ["5 mg", "10 mg"],
        ["1", "a", "b"],
        ["w1", "W2", "w10"],
    ],
)
def test_labels_stay_as_written_in_natural_order(cells):
    column = column_of(*reversed(cells))
    assert (column.kind, column.levels, column.doubt) == ("category", tuple(cells), None)


def test_one_spelling_for_what_looks_the_same():
    assert column_of("Zürich HB", " Zu\u0308rich\u00a0HB\0").levels == ("Zürich HB",)


@pytest.mark.parametrize(("last", "kind"), [("1" * 17, "category"), ("12o", "text"), ("1,5", "number")])
def test_the_last_of_many_cells_counts(last, kind):
    cells = pa.chunked_array([["12"] * 3000, ["13"] * 3000 + [last]])
    assert column_from_text("x", cells).kind == kind


def test_words_are_text_only_if_they_hardly_repeat():
    names = [f"p{i}" for i in range(1500)]
    assert (column_of(*names).kind, column_of(*names * 2).kind) == ("text", "category")


@quick
@given(st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_in_any_convention(cents, marks):
    cells = [f"{'-' * (c < 0)}{abs(c) // 100:,}.{abs(c) % 100:02}".translate(str.maketrans(",.", marks)) for c in cents]
    assert column_of(*cells).values.tolist() == [c / 100 for c in cents]


@quick
@given(
    st.lists(st.dates(datetime.date(1000, 1, 1)), max_size=8),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_any_date_in_any_convention(dates, style):
    dates = [*dates, datetime.date(2024, 2, 29)]
    assert cells_of(column_of(*(date.strftime(style) for date in dates))) == [date.isoformat() for date in dates]


@quick
@given(st.lists(st.text("0123456789.,-/ e%$(:a", max_size=9), max_size=6))
def test_no_cell_with_a_digit_goes_blank(cells):
    column = column_of(*cells)
    for cell, blank in zip(cells, column.blank, strict=True):
        assert not blank or "e" in cell or not any(map(str.isdigit, cell))


def test_a_long_column_whose_cells_all_differ():
    rows = range(210_000)
    assert column_of(*(f" note {row}" for row in rows)).text.to_pylist() == [f"note {row}" for row in rows]
    assert column_of(*(f"${row}" for row in rows)).values.tolist() == list(rows)
    # Different only until they are trimmed.
    assert len(column_of(*(f"a{row % 70_000}" + " " * (row // 70_000) for row in rows)).levels) == 70_000
