import csv

import numpy as np
import openpyxl
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.export import EXPORT_TYPES, export_table
from core.errors import UserError
from core.task import Cancelled, Task
from tests.core.data.tables import cells_of, column_of, contents, read, set_column

RISKY = ["=1+1", "+A1", "-x", "@SUM(A1)", "<r><t>x</t></r>"]


def table():
    return Dataset.of(
        [
            column_of("007", "012", None, "019", "023", name="id"),
            column_of("-1.125", "12345678901", None, "1e-20", "0.1", name="dose"),
            set_column(column_of("low", "high", None, "NA", 'é; "x",\ny', name="level"), levels=["low", "high"]),
            column_of("2024-01-31", "1815-06-18", None, "1900-01-15", "2024-02-29", name="day"),
            column_of("2024-01-31 13:05:09", None, "1969-12-31 23:59:59", None, None, name="moment"),
            column_of(*RISKY, name="risky"),
        ]
    )


@pytest.mark.parametrize("suffix", EXPORT_TYPES.values())
def test_an_export_reads_back_the_same(tmp_path, suffix):
    assert export_table(table(), tmp_path / f"out{suffix}", Task()) == []
    back = read(tmp_path / f"out{suffix}")
    assert contents(back) == contents(table())
    if suffix in (".sav", ".parquet"):
        assert back["level"].levels == table()["level"].levels


@pytest.mark.parametrize("suffix", EXPORT_TYPES.values())
def test_only_the_rows_in_use_even_if_there_are_none(tmp_path, suffix):
    for excluded, left in (([1, 3, 4], ["012", "023"]), ([1, 2, 3, 4, 5], [])):
        export_table(table().excluding(np.array(excluded)), tmp_path / f"out{suffix}", Task(), only_rows_in_use=True)
        assert cells_of(read(tmp_path / f"out{suffix}")["id"]) == left


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.floats(allow_infinity=False), st.text("ab'\"=+-@,;| \n", max_size=5).map(lambda text: text + "z")),
        min_size=1,
        max_size=5,
    ),
    st.booleans(),
)
def test_any_csv_export_reads_back_the_same(tmp_path_factory, rows, with_words):
    numbers, texts = zip(*rows, strict=True)
    columns = [Column("-x y", Kind.NUMBER, np.array(numbers)), column_of(*texts, name="=a;b")][: 1 + with_words]
    export_table(Dataset.of(columns), path := tmp_path_factory.getbasetemp() / "any.csv", Task())
    back = read(path)
    np.testing.assert_array_equal(back["-x y"].values, numbers)
    assert contents(back) == contents(Dataset.of(columns))


def test_text_never_becomes_a_formula(tmp_path):
    data = Dataset.of([column_of(*RISKY, name="=name"), column_of(*["-1"] * 5)])
    for name in ("out.csv", "out.xlsx"):
        export_table(data, tmp_path / name, Task())
    rows = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [row[0] for row in rows[:5]] == ["'=name", "'=1+1", "'+A1", "'-x", "'@SUM(A1)"] and rows[1][1] == "-1"
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.data_type, cell.value) for cell in cells] == [("s", text) for text in ["=name", *RISKY]]


def test_spss_gets_names_that_it_allows(tmp_path):
    names = ["weight (kg)", "Weight kg", "2024", "by", "é" * 70]
    notes = export_table(Dataset.of(column_of("1", name=name) for name in names), tmp_path / "out.sav", Task())
    facts = pyreadstat.read_sav(tmp_path / "out.sav")[1]
    assert facts.column_names == ["weight_kg", "Weight_kg_2", "v2024", "by_2", "é" * 29]
    assert facts.column_labels == names and "“weight (kg)” is “weight_kg”" in notes[0]


def test_spss_gets_thousands_of_levels_as_text_and_says_so(tmp_path):
    people = [f"person {i}" for i in range(6000)] * 2
    data = Dataset.of([column_of(*people, name="who"), column_of(*["a", "b"] * 6000, name="arm")])
    (note,) = export_table(data, tmp_path / "out.sav", Task())
    frame, facts = pyreadstat.read_sav(tmp_path / "out.sav")
    assert (frame["who"].tolist(), list(facts.variable_value_labels)) == (people, ["arm"])
    assert note.endswith("“who”.") and contents(read(tmp_path / "out.sav")) == contents(data)


def test_text_too_long_for_excel_is_refused_and_never_cut(tmp_path):
    with pytest.raises(UserError, match="too long for Excel"):
        export_table(Dataset.of([column_of("🙂" * 20_000)]), tmp_path / "out.xlsx", Task())


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("old")
    with pytest.raises(UserError, match="an Excel sheet holds 1,048,575"):
        export_table(Dataset.of([Column("x", Kind.NUMBER, np.zeros(2**20))]), path, Task())
    (task := Task()).cancel()
    with pytest.raises(Cancelled):
        export_table(table(), path, task)
    with pytest.raises(UserError, match="End it in"):
        export_table(table(), tmp_path / "out.doc", Task())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_workbook_holds_any_text_and_sixteen_digits(tmp_path):
    texts = ["<r>a & b</r>", "bell\a", "_x0041_", "two\r\nlines", "]]>", "\uffff"]
    numbers = np.array([0.1 + 0.2, -1e300, np.nan, 2**53, 5e-324, 1])
    data = Dataset.of([Column.of_text("a<b", pa.array(texts)), Column("x", Kind.NUMBER, numbers)])
    export_table(data, tmp_path / "out.xlsx", Task())
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [unescape(cell.value) for cell in sheet["A"]] == ["a<b", *texts] and sheet["A1"].font.b
    np.testing.assert_allclose(np.array([cell.value for cell in sheet["B"][1:]], float), numbers, rtol=1e-15)


def test_a_workbook_numbers_its_rows_across_parts_and_shows_dates(tmp_path, monkeypatch):
    monkeypatch.setattr("core.data.export.parts._CELLS_A_PART", 1)
    days = Column("day", Kind.DATE, np.arange(1200.0))
    export_table(Dataset.of([days]), tmp_path / "out.xlsx", Task())
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx", read_only=True).active
    assert (sheet.max_row, str(sheet["A1201"].value)) == (1201, "1973-04-14 00:00:00")
