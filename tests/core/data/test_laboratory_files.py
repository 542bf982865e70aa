"""JASP, Prism, flat ODS, and one block of a sheet."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
import xlsxwriter

from core.data.readers import ChoiceNeeded, ReadChoices, preview_file, prism_formats, read_file
from core.errors import UserError
from core.task import Task
from tests.core.data.tables import cells_of, notes_of, read

BOMB = '<?xml version="1.0"?><!DOCTYPE office:document [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'


def table_in(path, **choices):
    return {column.name: cells_of(column) for column in read(path, **choices).columns}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return path


def jasp(folder, more=""):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("""
            CREATE TABLE DataSets (id, emptyValuesJson);
            INSERT INTO DataSets VALUES (1, '{"strings": [".", "-99"]}');
            CREATE TABLE Columns (id, dataSet, name, title, description, columnType, colIdx);
            INSERT INTO Columns VALUES (7, 1, 'y', '', 'Yield', 'scale', 2), (2, 1, 'arm', '', '', 'nominal', 0),
                (3, 1, 'stage', '', '', 'ordinal', 1);
            CREATE TABLE Labels (columnId, value, ordering, label, originalValueJson);
            INSERT INTO Labels VALUES (2, 0, 1, '', '"a"'), (2, 1, 0, 'Bee', '"b"'), (2, 2, 2, '.', '"."'),
                (3, 0, 0, 'egg', '1'), (3, 1, 1, 'larva', '2'), (3, 2, 2, 'adult', '5');
            CREATE TABLE DataSet_1 (rowNumber, Filter_1, Column_2_DBL, Column_2_INT, Column_3_DBL, Column_3_INT,
                Column_7_DBL, Column_7_INT);
            INSERT INTO DataSet_1 VALUES (1, 1, 'nan', 0, 5, 2, 1.5, -1), (2, 0, 'nan', 1, 1, 0, -99, -1),
                (3, 1, 'nan', 2, 'nan', -1, NULL, -1);
        """ + more)  # fmt: skip
        return zipped(folder / "a.jasp", {"internal.sqlite": database.serialize()})


def test_jasp(tmp_path):
    assert table_in(jasp(tmp_path)) == {"arm": ["a", "Bee", ""], "stage": ["adult", "egg", ""], "y": ["1.5", "", ""]}
    data = read(tmp_path / "a.jasp")
    assert data["arm"].levels == ("Bee", "a") and data["stage"].ordered and list(data["stage"].scores) == [1, 2, 5]
    assert data["y"].label == "Yield" and "JASP's filter" in notes_of(data)
    with pytest.raises(UserError, match="has instructions in it"):
        read(jasp(tmp_path, "DROP TABLE Labels; CREATE VIEW Labels AS SELECT 1"))


def pzfx(path, kind, start=""):
    def column(tag, title, *subcolumns):
        cells = ["".join(f'<d Excluded="{int("*" in c)}">{c.strip("*")}</d>' for c in each) for each in subcolumns]
        return f"<{tag}><Title><B>{title}</B></Title>{''.join(f'<Subcolumn>{c}</Subcolumn>' for c in cells)}</{tag}>"

    columns = column("XColumn", "Dose", ["1.", "1,250"]) + column("YColumn", "Wild", ["3", "4*"], ["5"])
    columns += column("YColumn", "Mutant", ["", "6"], ["7", "8"])
    table = f'<Table XFormat="numbers" YFormat="{kind}" TableType="XY"><Title>Assay</Title>{columns}</Table>'
    path.write_text(
        f'{start}<GraphPadPrismFile xmlns="http://graphpad.com/prism/Prism.htm">{table}</GraphPadPrismFile>'
    )
    return path


def test_both_of_prism_s_formats(tmp_path, monkeypatch):
    table = {"uid": "t", "format": "xy", "dataFormat": "y_replicates", "replicatesCount": 2, "xDataSet": "x"}
    excluded = {"cellAttributes": [{"rows": "1", "attributes": ["EXCLUDED"]}]}
    members = {
        "document.json": {"sheets": {"data": ["s"]}},
        "data/sheets/s/sheet.json": {"title": "Assay", "table": {**table, "dataSets": ["a", "b"]}},
        "data/tables/t/data.csv": "1,3,5,,7\n1.25,4,,6,8\n",
        "data/sets/x.json": {"title": "Dose"},
        "data/sets/a.json": {"title": {"string": "Wild"}, "replicate ranges": [{"range": "0", "replicate": excluded}]},
        "data/sets/b.json": {"title": "Mutant"},
    }
    for path in (pzfx(tmp_path / "a.pzfx", "replicates"), zipped(tmp_path / "a.prism", members)):
        assert table_in(path, sheet="Assay") == {
            "Dose": ["1", "1.25", "1", "1.25", "1", "1.25"],
            "Group": ["Wild"] * 3 + ["Mutant"] * 3,
            "Replicate": ["1", "1", "2", "1", "2", "2"],
            "Value": ["3", "", "5", "6", "7", "8"],
        }
        assert "1 value is excluded" in notes_of(read(path))
    assert read(pzfx(tmp_path / "a.pzfx", "SE")).names == ("Dose", "Wild mean", "Wild SEM", "Mutant mean", "Mutant SEM")
    with pytest.raises(UserError, match="declares XML entities"):
        read(pzfx(tmp_path / "a.pzfx", "SE", BOMB))
    monkeypatch.setattr(prism_formats, "MOST_BYTES", 2**20)
    with pytest.raises(UserError, match="more than 1 MB"):
        read(zipped(tmp_path / "a.prism", members | {"data/tables/t/data.csv": "0" * 2**21}))


def test_flat_open_document(tmp_path):
    content = """<office:document><office:spreadsheet>
      <table:table table:name="Data">
        <table:shapes><draw:object><table:table table:name="local-table"></table:table></draw:object></table:shapes>
        <table:table-row>
          <table:table-cell office:value-type="string">
            <text:p>a b</text:p>
          </table:table-cell>
        </table:table-row>
        <table:table-row table:number-rows-repeated="2">
          <table:table-cell office:value-type="float" office:value="1.5"/>
        </table:table-row>
      </table:table>
    </office:spreadsheet></office:document>"""
    (path := tmp_path / "a.fods").write_text(content)
    assert table_in(path) == {"a b": ["1.5", "1.5"]} and preview_file(path, ReadChoices(), Task()).sheets == ("Data",)
    for spoilt, fault in ((BOMB + content, "declares XML entities"), (content[:-99], "is damaged")):
        path.write_text(spoilt)
        with pytest.raises(UserError, match=fault):
            read(path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_one_block_of_several(tmp_path, suffix):
    def plate(start):
        return [
            ["", "well", "a", "b", "", "nm"],
            ["", "A", start, start + 1, "", 450],
            ["", "B", start + 2, start + 3],
            [],
        ]

    rows, path = [["", "Reader 3"], *plate(1), *[[]] * 300, *plate(11)], tmp_path / f"plates{suffix}"
    path.write_text("\n".join(",".join(map(str, row)) for row in rows))
    if suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for line, cells in enumerate(rows):
                sheet.write_row(line, 0, cells)
    assert table_in(path, range="B2:D4") == {"well": ["A", "B"], "a": ["1", "3"], "b": ["2", "4"]}
    assert table_in(path, range="$c$306:d") == {"a": ["11", "13"], "b": ["12", "14"]}
    assert preview_file(path, ReadChoices(range="B2:D4"), Task()).top_rows[305][:3] == ["", "well", "a"]
    (tmp_path / "near.csv").write_text(",1,2,3,4,5\nA,.1,.2,.3,.4,.5\nB,.1,.2,.3,.4,.5\n\n" * 2)
    assert "Row 5 repeats the column names" in notes_of(read(tmp_path / "near.csv"))
    with pytest.raises(ChoiceNeeded, match="several blocks"):
        read_file(tmp_path / "near.csv", ReadChoices(), Task(), can_ask=True)
    for cells, fault in (("H1:J9", "nothing in the cells H1:J9"), ("A900:B", "nothing in"), ("plate", "as in B12:M20")):
        with pytest.raises(ChoiceNeeded, match=fault):
            read(path, range=cells)
