import datetime
import zipfile

import openpyxl
import pytest
import xlsxwriter

from core.data.readers import ReadChoices, limits, preview_file
from core.errors import UserError
from core.isolated import sheet_xml, sheets
from core.task import Task
from tests.core.data.tables import cells_of, contents, notes_of, read


def workbook(path, corner=(1, 1), **named):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in named.items():
        sheet = book.create_sheet(name)
        for r, row in enumerate(rows, corner[0]):
            for c, cell in enumerate(row, corner[1]):
                sheet.cell(r, c, cell)
    book.save(path)
    return path


def test_cells_mean_what_they_do_in_text_files(tmp_path):
    rows = [
        ["id", "size", "mixed", "seen", "ok", 2024],
        ["007", 1.725, 1.125, datetime.date(2024, 3, 4), True, "#DIV/0!"],
        ["012", 85, "n/a", datetime.datetime(2024, 3, 5, 13, 5), False, 1e20],
        ["019", 1.125, "2", "31 Jan 2024", None, 1e-7],
    ]
    assert contents(read(workbook(tmp_path / "b.xlsx", Data=rows))) == {
        "id": ("category", ["007", "012", "019"]),
        "size": ("number", ["1.725", "85", "1.125"]),
        "mixed": ("number", ["1.125", "", "2"]),
        "seen": ("date", ["2024-03-04", "2024-03-05 13:05:00", "2024-01-31"]),
        "ok": ("category", ["TRUE", "FALSE", ""]),
        "2024": ("number", ["", "1e+20", "1e-07"]),
    }


def test_a_true_number_is_never_taken_for_thousands(tmp_path):
    data = read(workbook(tmp_path / "b.xlsx", Data=[["a", "b"], [1.125, "1.200"], ["2,5", "3.400"], ["3,5", None]]))
    assert cells_of(data["a"]) == ["1.125", "2.5", "3.5"] and "1.2 or 1200" in data["b"].doubt.text


def test_choosing_the_sheet_and_the_header(tmp_path):
    table = [["Survey"], [], ["a", "b"], [1, 2], [3, 4]]
    path = workbook(tmp_path / "b.xlsx", (3, 2), Notes=[["Read me"], ["By", "the lab"]], Data=table, More=[["c"], [5]])
    preview = preview_file(path, ReadChoices(), Task())
    assert preview.sheets == ("Notes", "Data", "More")
    assert preview.choices == ReadChoices(sheet="Data", header_row=5, first_data_row=6)
    assert cells_of(preview.data["b"]) == ["2", "4"] and "also has “Notes” and “More”" in notes_of(preview.data)
    assert cells_of(read(path, sheet="More")["c"]) == ["5"]
    with pytest.raises(UserError, match=r"no sheet called “data”. Choose “Notes”, “Data” or “More”"):
        read(path, sheet="data")


def test_opendocument(tmp_path):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    cells = ('"string" office:string-value="x"', '"float" office:value="2.5"')
    rows = "".join(f"<table:table-row><table:table-cell office:value-type={cell}/></table:table-row>" for cell in cells)
    with zipfile.ZipFile(tmp_path / "b.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="S">{rows}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert contents(read(tmp_path / "b.ods")) == {"x": ("number", ["2.5"])}


def test_files_saved_under_another_suffix(tmp_path):
    (tmp_path / "text.xls").write_text("a\tb\n1\t2\n")
    for path in (tmp_path / "text.xls", workbook(tmp_path / "book.csv", Data=[["a", "b"], [1, 2]])):
        assert cells_of(read(path)["b"]) == ["2"]


def test_a_password_is_named_as_the_cause(tmp_path):
    with zipfile.ZipFile(tmp_path / "locked.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        entry = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"
        archive.writestr("META-INF/manifest.xml", entry)
    with pytest.raises(UserError, match="protected by a password"):
        read(tmp_path / "locked.ods")


def test_refusals(tmp_path, monkeypatch):
    with pytest.raises(UserError, match=r"“empty.xlsx” is empty"):
        read(workbook(tmp_path / "empty.xlsx", Data=[]))
    far = openpyxl.Workbook()
    far.active["A1"], far.active["XFD1048576"] = "a", 1
    far.save(tmp_path / "far.xlsx")
    with pytest.raises(UserError, match="stray cells"):
        read(tmp_path / "far.xlsx")
    path = workbook(tmp_path / "packed.xlsx", Data=[["a" * 30_000]])
    monkeypatch.setattr(limits, "MOST_BYTES", 2 * path.stat().st_size)
    with pytest.raises(UserError, match="unpacks to more than"):
        read(path)


def test_a_long_sheet_is_read_in_pieces_as_it_is_whole(tmp_path, monkeypatch):
    path, count = tmp_path / "b.xlsx", 400
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["id", "arm", "seen"])
        for row in (row for row in range(3, count) if not 100 <= row < 150):
            sheet.write_row(row, 1, [row, "ab"[row % 2], datetime.date(2024, 1, 1 + row % 28)])
        sheet.write(300, 0, "left"), sheet.write(350, 5, 2.5)
        sheet.merge_range(120, 2, 125, 2, "merged")

    def rows():
        _, about, *batches = sheets.rows_of(path, None, False, 10**6, None)
        cells = ([""] * about.first_column + row for batch in batches for row in batch)
        return (
            about.rows,
            about.marks.merges,
            [{place: cell for place, cell in enumerate(row) if cell} for row in cells],
        )

    whole = rows()
    monkeypatch.setattr(sheet_xml, "PIECE_BYTES", 1000)
    assert len(list(sheet_xml.pieces_of(path, "Sheet1"))) > 3
    assert rows() == whole
    assert whole[:2] == (count, [((120, 2), (125, 2))])
    assert whole[2][300] == {0: "left", 1: "300", 2: "a", 3: "2024-01-21"} and whole[2][350][5] == "2.5"
