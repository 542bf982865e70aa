"""Any table, however a spreadsheet saves it, is read back as it was."""

import csv
import datetime

import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from core.data.readers import ReadChoices, read_file
from core.task import Task

NAMES = ["amount", "Straße", "day", "count"]
WORDS = ["north", "Genève", "a;b", "c, d", 'say "hi"', "two\nlines", "tab\there", "=1+1"]
ROWS = st.lists(
    st.tuples(
        st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
        st.sampled_from(WORDS),
        st.dates(datetime.date(1950, 1, 1), datetime.date(2100, 1, 1)),
        st.none() | st.integers(0, 500),
    ),
    min_size=3,
    max_size=30,
)


def assert_read(path, rows):
    data = read_file(path, ReadChoices(), Task())
    assert data.names == tuple(NAMES)
    assert data["amount"].values.tolist() == [row[0] for row in rows]
    assert [data["Straße"].cell(i) for i in range(len(data))] == [row[1] for row in rows]
    assert data["day"].values.tolist() == [(row[2] - datetime.date(1970, 1, 1)).days for row in rows]
    assert data["count"].blank.tolist() == [row[3] is None for row in rows]


@given(
    ROWS,
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y"]),
    st.booleans(),
)
def test_text(tmp_path_factory, rows, marks, encoding, ending, dates, titled):
    path, (separator, point) = tmp_path_factory.mktemp("any") / "table.csv", marks
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=ending)
        writer.writerows([["Results so far", "", "", ""], [""] * 4] * titled + [NAMES])
        writer.writerows([f"{a:.2f}".replace(".", point), word, day.strftime(dates), n] for a, word, day, n in rows)
    assert_read(path, rows)


@given(ROWS, st.integers(0, 3), st.integers(0, 2))
def test_workbook(tmp_path_factory, rows, top, left):
    path = tmp_path_factory.mktemp("any") / "table.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy", "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for line, cells in enumerate([NAMES, *rows]):
            sheet.write_row(top + line, left, cells)
    assert_read(path, rows)
