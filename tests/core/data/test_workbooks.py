import datetime
import zipfile

import openpyxl
import pytest

from core.data.readers import ReadChoices, limits, preview_file
from core.errors import UserError
from core.task import Task
from tests.core.data.tables import cells_of, contents, notes_of, read


def workbook(path, corner=(1, 1), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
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
