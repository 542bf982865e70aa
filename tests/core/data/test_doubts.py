import io
import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from core.data.dataset import Dataset
from core.data.kinds import reconsidered
from core.data.readers import read_pasted
from core.errors import UserError
from core.export.report.json_line import json_line
from core.options.fields import PREDICTORS, ColumnField
from core.project.headless import run_file
from core.project.stored_table import read_table, write_table
from core.task import Task
from tests.core.data.tables import cells_of, column_of, set_column


@pytest.mark.parametrize(
    ("cells", "rows", "said", "outcomes"),
    [
        (["1,200", None, "85"], [0, 2], "“1,200” could mean 1200 or 1.2", [["1200", "", "85"], ["1.2", "", "85"]]),
        (["1.200", "85"], [0, 1], "could mean 1.2 or 1200", [["1.2", "85"], ["1200", "85"]]),
        (["03/04/2024"], [0], "3 April 2024 or 4 March 2024", [["2024-04-03"], ["2024-03-04"]]),
        (["1", "<5", "3", "12o", "4"], [1, 3], "“<5” in row 2 and “12o” in row 4", [["1", "", "3", "", "4"]]),
        (["1,200", "?!", "3"], [1], "1.2, and 1 cell does not fit", [["1200", "", "3"], ["1.2", "", "3"]]),
        (["$1", "$2", "€3"], [2], "“€3” in row 3", [["1", "2", ""]]),
        (["10%", "20%", "0.3"], [2], "“0.3” in row 3", [["10", "20", ""]]),
        (["1.5", "2.5", "3,5"], [2], "“3,5” in row 3", [["1.5", "2.5", ""]]),
        (["2023-02-28", "2023-02-29", "2023-03-01"], [1], "looks like dates", [["2023-02-28", "", "2023-03-01"]]),
    ],
)
def test_a_doubt_keeps_the_text_and_each_settlement_works(cells, rows, said, outcomes):
    column = column_of(*cells, name="dose")
    written = [cell or "" for cell in cells]
    assert (column.kind, cells_of(column), list(column.doubt.rows)) == ("text", written, rows)
    assert column.doubt.text.startswith("“dose”") and said in column.doubt.text
    settled = [set_column(column, **settlement.choices) for settlement in column.doubt.settlements]
    assert [cells_of(each) for each in settled] == [*outcomes, written, written]
    assert not any(each.doubt for each in settled)


def test_both_date_orders_in_one_column_settle_nothing():
    column = column_of("13/04/2024", "04/13/2024", "03/04/2024")
    assert "could mean" in column.doubt.text and list(column.doubt.rows) == [0, 1]


def test_measurements_mostly_below_a_limit_are_still_measurements():
    assert len(column_of(*["<5"] * 30, *map(str, range(5, 25))).doubt.rows) == 30


def test_an_analysis_refuses_with_the_doubt():
    data = Dataset.of([column_of("1", "2", "<5")])
    with pytest.raises(UserError, match="“<5” in row 3"):
        ColumnField("Outcome", "", PREDICTORS).check("x", None, data)


@pytest.mark.parametrize("cells", [["1,200"], ["1.200", "85"], ["1", "2", "<5"]])
def test_naming_the_kind_alone_does_not_settle_it(cells):
    column = column_of(*cells)
    with pytest.raises(UserError) as refusal:
        set_column(column, kind="number")
    assert str(refusal.value) == column.doubt.text


def test_a_doubt_follows_renaming_sorting_and_correction():
    column = replace(column_of("<5", "1", "2"), name="lead").take(np.array([2, 1, 0]))
    assert column.doubt.text.startswith("“lead”") and list(column.doubt.rows) == [2]
    corrected = reconsidered(column.changed(text=pa.array(["2", "1", "2.5"])))
    assert corrected.values.tolist() == [2, 1, 2.5]


def test_other_columns_settle_what_one_cannot():
    data = read_pasted("a\tb\tc\td\n1.200\t0,5\t03/04/2024\t04/13/2024\n2.300\t1\t05/06/2024\t04/14/2024")
    assert (cells_of(data["a"]), cells_of(data["c"])) == (["1200", "2300"], ["2024-03-04", "2024-05-06"])


def test_a_point_is_not_trusted_among_semicolons():
    assert read_pasted("a;b\n1.200;x\n2.300;y")["a"].doubt


def test_doubts_notes_and_kept_text_survive_saving():
    data = read_pasted("Title\n\nid\tdose\n007\t1\n008\t2\n009\t<5")
    data = data.with_column(set_column(data["id"], kind="number"))
    write_table(data, sink := io.BytesIO(), Task())
    back = read_table(sink.getvalue(), 2**20, Task())
    assert "“<5” in row 3" in back["dose"].doubt.text and "Title" in back.notes[0].text
    assert cells_of(set_column(back["dose"], **back["dose"].doubt.settlements[0].choices)) == ["1", "2", ""]
    assert cells_of(set_column(back["id"], kind="text")) == ["007", "008", "009"]


def test_a_recipe_settles_doubts_and_json_shows_the_rest(tmp_path):
    (tmp_path / "d.csv").write_text('a,b,c,d\n"1,200",03/04/2024,1,1\n"3,400",05/06/2024,-99,2\n5,,x,12o\n')
    columns = {"a": {"decimal_mark": "."}, "b": {"date_order": "mdy"}, "c": {"missing": [-99], "misfits": "blank"}}
    (tmp_path / "r.json").write_text(json.dumps({"data": "d.csv", "columns": columns}))
    facts = json.loads(json_line(run_file(tmp_path / "r.json")))["data"]["columns"]
    assert (facts["a"]["max"], facts["b"]["min"], facts["c"]["missing"]) == (3400, "2024-03-04", 2)
    assert facts["d"]["doubt"]["rows"] == [3]
    assert facts["d"]["doubt"]["settlements"][0]["choices"]["misfits"] == "blank"
