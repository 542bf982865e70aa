"""Ordered scales, which level comes first, times, and weights, as files give them."""

import json
import struct
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from core.data.cell_edits import with_cells
from core.data.cells.rules import Rules
from core.data.column import Column, Kind
from core.data.dataset import FIRST_TABLE, Dataset
from core.data.export import export_table
from core.data.kinds import as_ordered, converted, with_level_order
from core.data.readers import ReadChoices, read_pasted
from core.data.study import Study, Weight
from core.errors import UserError
from core.project.edits import put_step
from core.project.engine import Engine
from core.project.file import SavedProject, load_project, save_project
from core.project.opening import new_project, open_source
from core.project.other_source import swapped_source
from core.project.table import Source
from core.steps.study import SetWeight
from core.task import Task
from tests.core.data.tables import cells_of, column_of, notes_of, read


def test_any_column_can_be_made_a_scale():
    words = as_ordered(column_of("often", "never", "don't know", "sometimes"))
    assert words.ordered and words.levels == ("never", "sometimes", "often", "don't know")
    assert list(converted(words, Kind.NUMBER).values) == [3, 1, 4, 2] and not converted(words, Kind.TEXT).ordered
    assert list(as_ordered(column_of("10", "0", "5")).scored.values) == [10, 0, 5]
    assert list(as_ordered(column_of("b", "a"), ["c", "b", "a"]).scored.values) == [2, 3]


def test_the_alphabet_is_no_given_order():
    arms = column_of("b", "Placebo", "a")
    assert not arms.has_given_order and not with_level_order(arms, ["Placebo"]).has_given_order
    assert with_level_order(arms, ["b"]).has_given_order and as_ordered(arms).has_given_order


AGREE = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")


def pasted(*columns, **choices):
    rows = zip(*([f"q{i}", *cells] for i, cells in enumerate(columns)), strict=True)
    return read_pasted("\n".join(map("\t".join, rows)), ReadChoices(separator="\t", **choices))


@pytest.mark.parametrize(
    "levels",
    [
        ("<=20", "20-50", ">50"),
        ("under 18", "18 to 24", "25–64 years", "65+", "Don't know"),
        ("< 65", "≥ 65"),
        ("0", "1-2", "3 or more"),
        ("Less than $9,500", "$9,500 - $19,999", "$20,000 and over"),
        ("<0,25 mm", "0,25-0,5 mm", "0,5-<1 mm", ">=1 mm"),
        ("up to 1 year", "2-5 years", "over 5 years"),
    ],
)
def test_ranges_are_read_in_order_of_size(levels):
    column = pasted(levels[::-1] * 4, ["a"] * 4 * len(levels))["q0"]
    assert column.levels == levels and not column.ordered


@pytest.mark.parametrize("levels", [("2-5 years", "<6 months"), ("1-30", "<20"), ("3-1", "<1"), ("5-9", "<5", "many")])
def test_other_labels_keep_the_alphabet(levels):
    assert pasted(levels * 4, ["a"] * 4 * len(levels))["q0"].levels == column_of(*levels).levels


def test_only_reading_orders_ranges():
    assert converted(Column.of_text("size", pa.array(["<=20", "20-50"])), Kind.CATEGORY).levels == ("20-50", "<=20")


def typed(column, row, cell):
    return with_cells(column, np.array([row]), pa.array([cell]), Rules())


@pytest.mark.parametrize(
    "points",
    [
        "Never, Rarely, Sometimes, Often, Always",
        "very dissatisfied, somewhat dissatisfied, neither, somewhat satisfied, very satisfied",
        "Not at all useful, Not very useful, Somewhat useful, Very useful, Extremely useful",
        "Very difficult, Difficult, Easy, Very easy",
        "Disagree strongly, Disagree a little, Agree a little, Agree strongly",
        "Poor, Fair, Good, Very good, Excellent",
        "None, Mild, Moderate, Severe",
        "Control, Low, High",
        "LOW, MEDIUM, HIGH",
    ],
)
def test_answer_words_are_put_in_order(points):
    data = pasted(sorted(points := points.split(", ")))
    assert data["q0"].ordered and list(data["q0"].levels) == points and f"1 “{points[0]}”" in notes_of(data)


@pytest.mark.parametrize(
    "levels", ["employed, unemployed", "a, b, c", "not treated, treated", "good, low, often", "good, poor"]
)
def test_other_words_are_left_alone(levels):
    data = pasted(levels := levels.split(", "))
    assert not data["q0"].ordered and list(data["q0"].levels) == levels and not data.notes


def test_points_that_nobody_chose_are_kept():
    data = pasted(["Agree", "Strongly agree", "NA"], ["Neutral", "Agree", "Disagree"], ["Agree"] * 3)
    assert data["q0"].levels == data["q1"].levels == data["q2"].levels == AGREE
    np.testing.assert_array_equal(data["q0"].scored.values, [4, 5, np.nan])
    assert typed(typed(data["q0"], 1, "Agre"), 1, "Agree").levels == AGREE
    forced = pasted([*AGREE[:2], *AGREE[3:]] * 20, AGREE * 16)
    assert len(forced["q0"].levels) == 4 and len(forced["q1"].levels) == 5


def test_an_answer_in_other_capitals_is_the_same_point():
    answers = pasted([*AGREE, "agree", "AGREE.", "Agree"])["q0"]
    assert answers.levels == AGREE and list(answers.scored.values) == [1, 2, 3, 4, 5, 4, 4, 4]


def test_no_answer_gets_no_score():
    data = pasted([*AGREE, "Don't know"])
    assert data["q0"].levels == (*AGREE, "Don't know") and not data["q0"].ordered and "not scored" in notes_of(data)


def test_a_control_comes_first_on_reading_only():
    data = pasted(["Drug", "Placebo", "Aspirin"], ["case", "control", "case"], ["high", "low", "low"])
    assert [each.levels for each in data.columns] == [
        ("Placebo", "Aspirin", "Drug"),
        ("control", "case"),
        ("low", "high"),
    ]
    assert "“Placebo” in “q0”" in notes_of(data) and column_of("Drug", "Placebo").levels == ("Drug", "Placebo")


def test_labelled_scales(tmp_path):
    points = dict(enumerate(AGREE))
    labels = {
        "item": points | {9: "Gone"},
        "unsure": points | {9: "Don't know"},
        "stage": {1: "egg", 3: "larva", 4: "adult"},
        "encoded": dict(enumerate(sorted(AGREE), 1)),
        "town": {1: "Rome", 3: "Oslo", 4: "Bern"},
    }
    frame = pd.DataFrame({name: [1, 3, 9 if 9 in each else 1] for name, each in labels.items()})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_value_labels=labels,
        missing_ranges={"item": [9]},
        variable_measure={"stage": "ordinal"},
    )
    data = read(tmp_path / "a.sav")
    assert [each.ordered for each in data.columns] == [True, False, True, True, False]
    assert data["item"].levels == AGREE and list(data["item"].scores) == [0, 1, 2, 3, 4]
    assert data["stage"].levels == ("egg", "larva", "adult") and list(data["stage"].scores) == [1, 3, 4]
    assert data["encoded"].levels == AGREE and list(data["encoded"].scored.values) == [4, 3, 4]


@pytest.mark.parametrize("suffix", [".sav", ".parquet"])
def test_export_keeps_scales(tmp_path, suffix):
    stage = as_ordered(column_of("b", "a", name="stage"), ["c", "b", "a", "z"])
    coded = stage.changed(name="coded", level_codes=(("c", 0), ("b", 2), ("a", 5), ("z", 6)))
    arm = column_of("Drug", "Placebo", name="arm")
    export_table(Dataset.of([stage, coded, arm]), path := tmp_path / f"a{suffix}", Task())
    for old, new in zip([stage, coded, arm], read(path).columns, strict=True):
        assert (new.ordered, new.levels, list(new.scores)) == (old.ordered, old.levels, list(old.scores))


@pytest.mark.parametrize(
    ("cells", "seconds", "clock"),
    [
        (["08:30", "17:05", "NA"], [30600, 61500, np.nan], "time_of_day"),
        (["12:15 AM", "1:00:30 pm", "9am"], [900, 46830, 32400], "time_of_day"),
        (["1:02:03", "30:00:00", "-0:00:01.5"], [3723, 108000, -1.5], "duration"),
        (["1:23.45", "2:05", "0:59,5"], [83.45, 125, 59.5], "duration"),
    ],
)
def test_times_are_seconds_and_survive_export(tmp_path, cells, seconds, clock):
    tables = [pasted(cells, ["a", "b", "c"])]
    for suffix in (".csv", ".xlsx", ".sav", ".parquet"):
        export_table(tables[0], tmp_path / f"a{suffix}", Task())
        tables.append(read(tmp_path / f"a{suffix}"))
    for data in tables:
        np.testing.assert_array_equal(data["q0"].values, seconds)
        assert data["q0"].clock == clock and cells_of(data["q0"]) == data["q0"].as_text().fill_null("").to_pylist()


def test_times_that_read_two_ways_are_asked_about():
    doubtful = pasted(["45:10", "19:30"])["q0"]
    assert "“45:10” could mean 45 h 10 min or 45 min 10 s" in doubtful.doubt.text
    with pytest.raises(UserError, match="could mean"):
        converted(doubtful, Kind.NUMBER)
    assert list(converted(doubtful, Kind.NUMBER, Rules(time_form="m:s")).values) == [2710, 1170]
    assert list(pasted(["08:30", "19:30"], time_form="m:s")["q0"].values) == [510, 1170]
    assert pasted(["19:30", "1:02:10"])["q0"].doubt and pasted(["1:20", "1:40", "1:160"])["q0"].kind is Kind.CATEGORY


def test_times_are_typed_and_converted():
    laps = pasted(["0:04:10", "0:05:00", "0:06:00"])["q0"]
    assert cells_of(typed(typed(laps, 0, "5:30"), 1, "90")) == ["0:05:30", "0:01:30", "0:06:00"]
    slipped = typed(laps, 0, "soon")
    assert slipped.doubt and cells_of(typed(slipped, 0, "1:00:00")) == ["1:00:00", "0:05:00", "0:06:00"]
    assert list(converted(converted(laps, Kind.CATEGORY), Kind.NUMBER).values) == [250, 300, 360]


def test_a_weighted_spss_file_opens_with_its_weights_on(tmp_path):
    remark = converted(column_of("x" * 700, "y", name="remark"), Kind.TEXT)
    columns = [column_of("1", "2", name="id"), remark, column_of("3", "4", name="n"), column_of("0.5", "2", name="w")]
    for weight in (None, Weight("n"), Weight("w")):
        export_table(replace(Dataset.of(columns), study=Study(weight=weight)), tmp_path / "a.sav", Task())
        # Fractions cannot be counts.
        assert read(tmp_path / "a.sav").study.weight == (Weight("w", "sampling") if weight == Weight("w") else weight)


def test_jamovi_s_weights_and_scales(tmp_path):
    fields = [
        {"name": "n", "type": "integer"},
        {"name": "y", "type": "integer", "dataType": "Text", "measureType": "Ordinal"},
    ]
    with zipfile.ZipFile(tmp_path / "j.omv", "w") as archive:
        archive.writestr("metadata.json", json.dumps({"dataSet": {"rowCount": 2, "fields": fields, "weights": "n"}}))
        archive.writestr("xdata.json", json.dumps({"y": {"labels": [[0, "egg"], [1, "larva"], [2, "adult"]]}}))
        archive.writestr("data.bin", struct.pack("<4i", 30, 70, 2, 0))
    data = read(tmp_path / "j.omv")
    assert list(data.frequencies) == [30, 70] and list(data["y"].scored.values) == [3, 1]


def test_a_project_from_before_scales_keeps_its_levels():
    project = load_project(Path(__file__).parents[2] / "projects" / "format-3-levels.plainfit", Task()).project
    data = Engine().prepare(project, Task())
    assert {name: data[name].levels for name in ("arm", "answer", "start", "slot")} == {
        "arm": ("Aspirin", "Control", "Drug", "Placebo"),
        "answer": ("Agree", "Disagree", "Neutral", "Strongly agree"),
        "start": ("08:30", "14:00"),
        "slot": ("09:00", "12:00"),
    }


def test_a_file_s_weights_are_saved_swapped_and_turned_off(tmp_path):
    data = pasted(["3", "4"], ["1:00:00", "2:00:00"])
    export_table(replace(data, study=Study(weight=Weight("q0"))), tmp_path / "a.sav", Task())
    source, engine = open_source(tmp_path / "a.sav", ReadChoices(), Task()), Engine()
    swapped = swapped_source(new_project(Source(data)), FIRST_TABLE, source, engine, Task())[0]
    save_project(SavedProject(swapped), tmp_path / "a.plainfit", Task())
    project = load_project(tmp_path / "a.plainfit", Task()).project
    reopened = engine.prepare(project, Task())
    assert list(reopened.frequencies) == [3, 4] and reopened["q1"].cell(0) == "1:00:00"
    assert engine.prepare(put_step(SetWeight())(project), Task()).frequencies is None
