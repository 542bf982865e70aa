"""What other programs' files mean by their codes, and that SPSS gets its own back."""

import json
import os
import struct
import time
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from core.data import clipboard
from core.data.export import export_table
from core.data.readers import ChoiceNeeded, ReadChoices, read_file, statistical
from core.errors import UserError
from core.project.engine import Engine
from core.project.file import SavedProject, load_project, save_project
from core.steps.base import step_from_recipe
from core.task import Task
from tests.core.data.tables import cells_of, contents, notes_of, read
from tests.core.data.test_stored_formats import FROM_R
from tests.support import project_of, table


@pytest.mark.skipif(os.name != "posix", reason="sets the time zone")
def test_r_s_times_periods_and_missing_text_in_a_zstd_file(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "IST-5:30")
        time.tzset()
        data = read(FROM_R / "times.rds")
    time.tzset()
    assert contents(data) == {
        "at": ("date", ["2024-07-01 12:30:00", ""]),
        "lap": ("number", ["1:02:03", "0:45:10"]),
        "said": ("category", ["yes", ""]),
    }


def test_a_workspace_with_compiled_functions_and_many_objects():
    assert cells_of(read(FROM_R / "cluttered.RData")["y"]) == ["0", "1", "0", "1"]


def test_pandas_periods_are_the_dates_that_they_start_on(tmp_path):
    pd.DataFrame({"q": pd.PeriodIndex(["2024Q3", None], freq="Q")}).to_parquet(tmp_path / "p.parquet")
    assert contents(read(tmp_path / "p.parquet")) == {"q": ("date", ["2024-07-01", ""])}


def test_jamovi_s_missing_rules_and_order(tmp_path):
    def field(name, data_type, *rules):
        return {"name": name, "type": "integer", "dataType": data_type, "missingValues": rules}

    fields = [
        field("text", "Text", ">= 98"),
        field("relabelled", "Text", "== 'R'"),
        field("quoted", "Integer", "== '2'"),
    ]
    labels = {
        "text": [[0, "a", "a"], [1, "5", "5"], [2, "99", "99"]],
        "relabelled": [[0, "Yes", "Y"], [1, "No", "N"], [2, "Refused", "R"]],
        "order": [[2, "low", "2"], [0, "mid", "0"], [1, "high", "1"]],
    }
    with zipfile.ZipFile(tmp_path / "j.omv", "w") as archive:
        archive.writestr(
            "metadata.json", json.dumps({"dataSet": {"rowCount": 3, "fields": [*fields, field("order", "Integer")]}})
        )
        archive.writestr("xdata.json", json.dumps({name: {"labels": each} for name, each in labels.items()}))
        archive.writestr("data.bin", struct.pack("<3i", 0, 1, 2) * 4)
    data = read(tmp_path / "j.omv")
    assert [cells_of(column) for column in data.columns[:3]] == [["a", "5", ""], ["Yes", "No", ""], ["0", "1", ""]]
    assert data["order"].levels == ("low", "mid", "high") and cells_of(data["order"]) == ["mid", "high", "low"]


def transport(path, name, version=5, **columns):
    pyreadstat.write_xport(pd.DataFrame(columns), path, table_name=name, file_format_version=version)
    return path.read_bytes()


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_file_with_two_tables(tmp_path, version):
    path = tmp_path / "two.xpt"
    first, second = transport(path, "DM", version, AGE=[30, 40, 50]), transport(path, "VS", version, BP=[120, 130])
    path.write_bytes(first + second[240:])
    assert contents(read(path)) == {"AGE": ("number", ["30", "40", "50"])} and "also has “VS”" in notes_of(read(path))
    assert cells_of(read(path, sheet="VS")["BP"]) == ["120", "130"]
    with pytest.raises(ChoiceNeeded):
        read_file(path, ReadChoices(), Task(), can_ask=True)


@pytest.mark.parametrize("lost", [8, 80, 333])
def test_a_transport_file_that_is_cut_short(tmp_path, lost):
    path = tmp_path / "cut.xpt"
    path.write_bytes(transport(path, "DM", A=range(1, 101), B=range(1, 101), C=range(1, 101))[:-lost])
    with pytest.raises(UserError, match="is damaged, cut short"):
        read(path)


def test_a_transport_file_in_latin_1(tmp_path):
    path = tmp_path / "old.xpt"
    path.write_bytes(transport(path, "DM", TOWN=["Z#rich"]).replace(b"Z#rich", "Zürich".encode("latin-1")))
    assert cells_of(read(path)["TOWN"]) == ["Zürich"] and "Western European" in notes_of(read(path))


class Facts:
    variable_to_label = {"sex": "SEXF8.", "town": "$town12"}


def test_a_sas_format_may_have_a_width_and_its_catalogue_may_be_broken(tmp_path, monkeypatch):
    (tmp_path / "formats.sas7bcat").write_bytes(b"nothing of the kind")
    notes = []
    assert not statistical._catalogue_labels(tmp_path / "d.sas7bdat", Facts, notes) and "could not be read" in notes[0]
    catalogue = type("Catalogue", (), {"value_labels": {"SEXF": {1: "F"}, "$TOWN": {"a": "Ayr"}}})
    monkeypatch.setattr(pyreadstat, "read_sas7bcat", lambda *_, **__: (None, catalogue))
    assert statistical._catalogue_labels(tmp_path / "d.sas7bdat", Facts, []) == {"sex": {1: "F"}, "town": {"a": "Ayr"}}


LABELS = {
    "smoker": {0: "No", 1: "Yes"},
    "pain": {1: "None", 2: "Mild", 3: "Bad", 8: "Unsure", 9: "Refused"},
    "sex": {"f": "Female", "m": "Male", "x": "Not given"},
}
MISSING = {"pain": [8, 9], "age": [{"lo": 990, "hi": 999}], "sex": ["x"]}
SURVEY = {"smoker": [1, 0, 1, 0], "pain": [3, 9, 1, 8], "age": [997, 30, np.nan, 41], "sex": ["m", "f", "x", "f"]}


@pytest.fixture
def survey(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame(SURVEY), tmp_path / "in.sav", variable_value_labels=LABELS, missing_ranges=MISSING,
        variable_measure={"pain": "ordinal"},
    )  # fmt: skip
    return read(tmp_path / "in.sav")


def exported(data, tmp_path, *steps, exclude=()):
    made = [step_from_recipe({"id": f"s{place}", **raw}) for place, raw in enumerate(steps)]
    save_project(SavedProject(project_of(data, steps=made, exclude=exclude)), tmp_path / "p.plainfit", Task())
    prepared = Engine().prepare_whole(load_project(tmp_path / "p.plainfit", Task()).project, Task())
    export_table(prepared, tmp_path / "out.sav", Task(), only_rows_in_use=True)
    return pyreadstat.read_sav(tmp_path / "out.sav", user_missing=True)


def test_an_spss_file_goes_out_as_it_came_in(survey, tmp_path):
    assert cells_of(survey["pain"]) == ["Bad", "", "None", ""] and cells_of(survey["sex"])[2] == ""
    frame, facts = exported(survey, tmp_path, {"step": "set_column", "column": "smoker", "levels": ["Yes", "No"]})
    before, was = pyreadstat.read_sav(tmp_path / "in.sav", user_missing=True)
    pd.testing.assert_frame_equal(frame, before)
    assert (facts.variable_value_labels, facts.missing_ranges) == (was.variable_value_labels, was.missing_ranges)
    assert facts.variable_measure["pain"] == "ordinal"


def test_missing_codes_stay_with_their_rows_and_a_new_level_gets_a_free_code(survey, tmp_path):
    typed = {"step": "edit_cells", "columns": {"pain": {"rows": [1, 3], "cells": ["Awful", "Mild"]}}}
    frame, facts = exported(survey, tmp_path, typed, {"step": "sort_rows", "by": ["age"]}, exclude=[2])
    assert frame["pain"].tolist() == [8, 4, 2] and frame["age"].tolist()[:2] == [41, 997]
    assert facts.variable_value_labels["pain"] == LABELS["pain"] | {4: "Awful"}


def test_numbers_treated_as_categories_keep_their_numbers(tmp_path):
    steps = [{"step": "set_column", "column": name, "levels": [1, 0]} for name in "ab"]
    steps.append({"step": "edit_levels", "column": "b", "names": {"0": "no", "1": "yes"}})
    frame, facts = exported(table({"a": [0, 1], "b": [0, 1]}), tmp_path, *steps)
    assert frame.to_dict("list") == {"a": [0, 1], "b": [0, 1]} and facts.variable_value_labels == {
        "b": {0: "no", 1: "yes"}
    }


def test_copied_numbers_have_the_user_s_decimal_mark():
    data = table({"n": [1.234, -0.5], "t": ["a.b", "c"]})
    assert clipboard.copied(data.columns, np.arange(2), False, ",", Task()) == "1,234\ta.b\n-0,5\tc\n"
