import datetime
import decimal
import json
import struct
import zipfile
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from core.data.readers import SUFFIXES, ReadChoices, preview_file, read_file, statistical
from core.errors import UserError
from core.task import Cancelled, Task
from tests.core.data.tables import cells_of, contents, notes_of, read, set_column

FROM_R = Path(__file__).with_name("from_r")


def test_spss_labels_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame({"pain": [5, 1, 9], "age": [30, 99, -1], "sex": ["m", "f", "x"], "twin": [1, 2, 1]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "d.sav",
        column_labels={"pain": "Pain today"},
        variable_value_labels={
            "pain": {1: "None", 5: "Bad", 9: "Refused"},
            "age": {99: "99 or more"},
            "sex": {"m": "Male", "f": "Female"},
            "twin": {1: "Same", 2: "Same"},
        },
        missing_ranges={"pain": [9], "age": [{"lo": -9, "hi": -1}], "sex": ["x"]},
    )
    data = read(tmp_path / "d.sav")
    assert contents(data) == {
        "pain": ("category", ["Bad", "None", ""]),
        "age": ("number", ["30", "99", ""]),
        "sex": ("category", ["Male", "Female", ""]),
        "twin": ("category", ["Same", "Same (2)", "Same"]),
    }
    assert (data["pain"].levels, data["pain"].label) == (("None", "Bad"), "Pain today")
    assert "99 for “99 or more”" in notes_of(data)
    codes = set_column(data["pain"], kind="number")
    assert (cells_of(codes), set_column(codes, kind="category").levels) == (["5", "1", ""], ("None", "Bad"))


@pytest.mark.parametrize(
    ("suffix", "write"), [("sav", pyreadstat.write_sav), ("dta", pyreadstat.write_dta), ("xpt", pyreadstat.write_xport)]
)
def test_dates_and_times(tmp_path, suffix, write):
    frame = {
        "d": [datetime.date(2024, 1, 31)],
        "m": [datetime.datetime(1955, 1, 31, 13, 5)],
        "t": [datetime.time(1, 2)],
    }
    write(pd.DataFrame(frame), tmp_path / f"d.{suffix}")
    assert list(contents(read(tmp_path / f"d.{suffix}")).values()) == [
        ("date", ["2024-01-31"]),
        ("date", ["1955-01-31 13:05:00"]),
        ("number", ["1:02:00"]),
    ]


def write_uncounted_sav(frame, path, **options):
    """As some programs do, with -1 for the number of rows."""
    pyreadstat.write_sav(frame, path, **options)
    content = path.read_bytes()
    path.write_bytes(content[:80] + struct.pack("<i", -1) + content[84:])


@pytest.mark.parametrize("rows", [11, 12, 13])
@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("sav", pyreadstat.write_sav),
        ("sav", write_uncounted_sav),
        ("sav", partial(write_uncounted_sav, row_compress=True)),
        ("zsav", partial(pyreadstat.write_sav, compress=True)),
        ("por", pyreadstat.write_por),
        ("dta", pyreadstat.write_dta),
        ("xpt", pyreadstat.write_xport),
        ("xpt", partial(pyreadstat.write_xport, file_format_version=5)),
        ("xpt", partial(pyreadstat.write_xport, column_labels={"N": "A label with a record of its own. " * 3})),
    ],
)
def test_a_file_read_in_parts_has_each_row_once(tmp_path, monkeypatch, suffix, write, rows):
    monkeypatch.setattr(statistical, "_FEWEST_CELLS_A_PART", 6)
    monkeypatch.setattr(statistical, "_MOST_PARTS", 100)
    numbers = [str(row) for row in range(rows)]
    words = [f"w{row}" for row in range(rows)]
    write(pd.DataFrame({"N": map(float, numbers), "W": words}), tmp_path / f"d.{suffix}")
    assert contents(read(tmp_path / f"d.{suffix}")) == {"N": ("number", numbers), "W": ("category", words)}


def test_a_long_spss_read_can_be_cancelled(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"x": range(200_000)}), tmp_path / "d.sav")
    task = Task(lambda fraction: 0 < fraction < 0.5 and task.cancel())
    with pytest.raises(Cancelled):
        read_file(tmp_path / "d.sav", ReadChoices(), task)


def test_r_data_frame():
    data = read(FROM_R / "kinds.rds")
    assert contents(data) == {
        "number": ("number", ["1.5", "", ""]),
        "integer": ("number", ["1", "", "3"]),
        "factor": ("category", ["low", "high", ""]),
        "string": ("category", ["é", "NA", ""]),
        "logical": ("category", ["TRUE", "", "FALSE"]),
        "day": ("date", ["2024-01-15", "", "1960-01-01"]),
        "moment": ("date", ["2024-07-01 12:30:00", "", "2024-01-01"]),
        "scaled": ("number", ["-1", "0", "1"]),
        "asked": ("category", ["No", "Yes", ""]),
    }
    assert (data["factor"].levels, data["asked"].label) == (("low", "high"), "Was asked")
    assert "“list”" in notes_of(data)


def test_long_vectors_of_text_from_r():
    assert contents(read(FROM_R / "long.rds")) == {
        "usual": ("category", ["nine long", "é", "", "", "x" * 265] * 4000),
        "latin": ("category", ["é", "a"] * 10_000),
        "tabs": ("category", ["", "a\tb"] * 10_000),
        "after": ("number", ["1", "2"] * 10_000),
    }


def test_r_workspace():
    preview = preview_file(FROM_R / "workspace.RData", ReadChoices(), Task(), rows=2)
    assert (preview.sheets, cells_of(preview.data["dist"])) == (("cars", "grid"), ["2", "10"])
    assert contents(read(FROM_R / "workspace.RData", sheet="grid")) == {
        "Row name": ("category", ["a", "b"]),
        "x": ("number", ["1", "2"]),
        "y": ("number", ["3", "4"]),
    }


def test_parquet(tmp_path):
    table = {
        "id": [2**53 + 1, None],
        "price": [decimal.Decimal("0.30"), None],
        "ratio": [float("inf"), 0.5],
        "size": pa.DictionaryArray.from_arrays([1, 0], ["small", "large"]),
        "at": pa.array([0, None], pa.timestamp("ns", "+02:00")),
        "tags": [["a"], []],
    }
    pq.write_table(pa.table(table), tmp_path / "d.parquet")
    data = read(tmp_path / "d.parquet")
    assert contents(data) == {
        "id": ("category", ["9007199254740993", ""]),
        "price": ("number", ["0.3", ""]),
        "ratio": ("number", ["", "0.5"]),
        "size": ("category", ["large", "small"]),
        "at": ("date", ["1970-01-01 02:00:00", ""]),
    }
    assert data["size"].levels == ("small", "large") and "“tags”" in notes_of(data)


def test_jamovi(tmp_path):
    blank = -(2**31)
    fields = [
        {"name": "Filter 1", "type": "integer", "columnType": "Filter"},
        {"name": "id", "type": "string", "dataType": "Text"},
        {"name": "dose", "type": "number", "missingValues": [">= 99"], "description": "Daily dose"},
        {"name": "arm", "type": "integer", "dataType": "Text", "missingValues": ["== 'unknown'"]},
        {"name": "score", "type": "integer", "dataType": "Integer"},
    ]
    labels = {"arm": [[1, "placebo"], [0, "drug"], [2, "unknown"]], "score": [[4, "4"], [7, "7"]]}
    stored = struct.pack("<6i3d6i", 1, 1, 0, 0, 4, blank, 0.5, 99, 2, 0, 1, 2, 4, blank, 7)
    with zipfile.ZipFile(tmp_path / "d.omv", "w") as archive:
        archive.writestr("metadata.json", json.dumps({"dataSet": {"rowCount": 3, "fields": fields}}))
        archive.writestr("xdata.json", json.dumps({name: {"labels": pairs} for name, pairs in labels.items()}))
        archive.writestr("data.bin", stored)
        archive.writestr("strings.bin", b"007\x00012\x00")
    data = read(tmp_path / "d.omv")
    assert contents(data) == {
        "id": ("category", ["007", "012", ""]),
        "dose": ("number", ["0.5", "", "2"]),
        "arm": ("category", ["drug", "placebo", ""]),
        "score": ("number", ["4", "", "7"]),
    }
    assert (data["arm"].levels, data["dose"].label) == (("placebo", "drug"), "Daily dose")
    assert "“Filter 1”" in notes_of(data)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_damaged_file_gets_a_sentence(tmp_path, suffix):
    (path := tmp_path / f"bad{suffix}").write_bytes(b"PK\3\4" + bytes(range(200)))
    with pytest.raises(UserError, match=f"“bad{suffix}” is damaged"):
        read(path)
