"""Text files and sheets that say one thing to a person, and could be read as another."""

import re
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data import clipboard
from core.data.readers import ChoiceNeeded, read_pasted
from tests.core.data.binary_workbooks import xlsb
from tests.core.data.tables import cells_of, column_of, contents, notes_of, read
from tests.core.data.test_workbooks import workbook


@pytest.fixture
def from_text(tmp_path):
    def written(text, suffix=".csv", **choices):
        (path := tmp_path / f"data{suffix}").write_text(text)
        return read(path, **choices)

    return written


def sheet(tmp_path, rows, *merged, corner=(1, 1), hidden=()):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "b.xlsx", corner, Data=rows))
    for cells in merged:
        book.active.merge_cells(cells)
    for row in hidden:
        book.active.row_dimensions[row].hidden = True
    book.save(path)
    return path


def ods(path, rows):
    """With no member that names its type, as some programs write them."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        body = f'<office:spreadsheet><table:table table:name="S">{"".join(rows)}</table:table></office:spreadsheet>'
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        )
    return path


def ods_row(*cells, more=""):
    def written(cell):
        if isinstance(cell, int):
            return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
        text, _, rows = cell.partition("*")
        start = f'<table:table-cell office:value-type="string" table:number-rows-spanned="{rows or 1}">'
        return cell if cell.startswith("<") else f"{start}<text:p>{text}</text:p></table:table-cell>"

    return f"<table:table-row{more}>{''.join(map(written, cells))}</table:table-row>"


def test_a_cell_merged_down_counts_in_each_row_wherever_the_table_starts(tmp_path):
    rows = [["diet", "pen", "gain"], ["oats", 1, 4], [None, None, 5], [None, 2, 6], ["rye", None, 7], [None, 3, 8]]
    data = read(sheet(tmp_path, rows, "C4:C6", "C7:C8", "D4:D5", corner=(3, 3)))
    assert cells_of(data["diet"]) == ["oats"] * 3 + ["rye"] * 2 and cells_of(data["pen"]) == ["1", "1", "2", "", "3"]
    assert "merged down" in notes_of(data)


BODY = [[1, 10, 20, 30, 40, "a"], [2, 11, 21, 31, 41, "b"], [3, 12, 22, 32, 42, "a"]]


@pytest.mark.parametrize(
    ("top", "merged", "names"),
    [
        (
            [["Trial 7"], ["id", "Before", None, "After"], [None, "left", "right", "left", "right", "note"]],
            ["A1:F1", "A2:A3", "B2:C2", "D2:E2"],
            ["id", "Before left", "Before right", "After left", "After right", "note"],
        ),
        (
            [["id", "Week", None, None, None, "note"], [None, 1, 2, 3, 4]],
            ["A1:A2", "B1:E1", "F1:F2"],
            ["id", "Week 1", "Week 2", "Week 3", "Week 4", "note"],
        ),
        (
            [["id", "Size", None, "Blood", None, "note"], [None, "kg up", "cm", "iron", "salt"]],
            ["A1:A2", "B1:C1", "D1:E1"],
            ["id", "kg up", "cm", "iron", "salt", "note"],
        ),
        (
            [["id", "Eye"], [None, "left", None, "right"], [None, "am", "pm", "am", "pm", "note"]],
            ["A1:A3", "B1:E1", "B2:C2", "D2:E2"],
            ["id", "Eye left am", "Eye left pm", "Eye right am", "Eye right pm", "note"],
        ),
        ([["id", "OD", None, "t", "u", "note"]], ["B1:C1"], ["id", "OD", "OD 2", "t", "u", "note"]),
    ],
)
def test_merged_headings(tmp_path, top, merged, names):
    data = read(sheet(tmp_path, top + BODY, *merged))
    assert list(data.names) == names and cells_of(data["id"]) == ["1", "2", "3"]


def test_a_survey_keeps_the_question_and_the_item(from_text):
    text = "ID,Cycle?,How far?,,,Age\n,Response,1 to 5 km,6 km or more,Never,Open-Ended Response\n"
    data = from_text(text + "91,Yes,1 to 5 km,,,30\n92,No,,,Never,41\n93,Yes,,6 km or more,,35\n")
    assert data.names == ("ID", "Cycle?", "How far? 1 to 5 km", "How far? 6 km or more", "How far? Never", "Age")
    assert len(data) == 3 and cells_of(data["Age"]) == ["30", "41", "35"]


def test_a_second_row_of_names_may_start_with_a_digit(from_text):
    data = from_text("a,b\n1st try,2nd try\n3,4\n5,6\n")
    assert cells_of(data["a"]) == ["3", "5"] and data["b"].label == "2nd try"


def test_a_first_row_that_only_lacks_its_id_is_data(from_text):
    assert len(from_text("id,sex,age\n,f,30\n2,m,41\n3,f,35\n4,m,22\n")) == 4


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["150", "095", "210", "180", "7"], "number"),
        (["150", "095", "210", "180", "170"], "number"),
        (["02134", "10001", "94110", "60601", "73301"], "category"),
        (["008", "009", "010", "011", "100"], "category"),
    ],
)
def test_one_leading_zero_is_a_slip_but_not_in_a_postcode(cells, kind):
    assert column_of(*cells).kind == kind


@pytest.mark.parametrize(
    ("cells", "other", "kind"),
    [
        (["1", "1,3", "2,10"], "7", "category"),
        (["1,2,4", "1,3", "2"], "7", "category"),
        (["1", "1,3", "2,4"], "1.5", "category"),
        (["1", "1,3", "2,4"], "7", "number"),
        (["1,10", "2,20", "3,45"], "7", "number"),
        (["3,1", "1,3", "2"], "1.5", "number"),
    ],
)
def test_ticked_options_are_not_decimals(from_text, cells, other, kind):
    assert from_text("x;y\n" + "".join(f"{cell};{other}\n" for cell in cells))["x"].kind == kind


def test_text_among_real_numbers_is_read_at_their_size(tmp_path):
    rows = [
        ["kg", "pay", "whole"],
        [1.5, 980.5, 850],
        ["1,250", "1,250", "1.250"],
        [2.25, 1400, 990],
        ["2,5", "2.100", 700],
    ]
    data = read(sheet(tmp_path, rows))
    assert [cells_of(column)[1::2] for column in data.columns] == [["1.25", "2.5"], ["1250", "2100"], ["1250", "700"]]
    assert "“1,250” is read as 1.25" in notes_of(data)


def test_text_that_suits_both_sizes_is_asked_about(tmp_path):
    path = sheet(tmp_path, [["x", "y"], [1.5, 1], ["1,250", 2], [2000.5, 3]])
    with pytest.raises(ChoiceNeeded, match=re.escape("could mean 1.25 or 1250")):
        read(path)
    assert cells_of(read(path, decimal_mark=",")["x"]) == ["1.5", "1.25", "2000.5"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('a\tb\n1\t"\n2\t"\n', [["1", '"'], ["2", '"']]),
        ('a\tb\tc\n"\t"\t1\n', [['"', '"', "1"]]),
        ('a\tb\n"open\t1\nx\t2\n5"\t3\n', [['"open', "1"], ["x", "2"], ['5"', "3"]]),
        (
            'a\tb\n1\t"two\nlines"\n2\t"stray\n3\t"say ""hi"""\n',
            [["1", "two\nlines"], ["2", '"stray'], ["3", 'say "hi"']],
        ),
        ('a\tb\n"two\nlines"\t1\n"tab\tin"\t2\n', [["two\nlines", "1"], ["tab\tin", "2"]]),
        ('a\nNorth\n"\n"\n', [["North"], ['"'], ['"']]),
    ],
)
def test_a_quotation_mark_that_quotes_nothing_swallows_no_row(text, rows):
    assert clipboard.pasted(text)[1:] == rows
    assert len(read_pasted(text)) == len(rows)


@given(st.lists(st.lists(st.text('ab" \n', min_size=1, max_size=4), min_size=3, max_size=3), min_size=1, max_size=5))
def test_cells_quoted_as_a_spreadsheet_does_come_back(rows):
    def quoted(cell):
        return '"' + cell.replace('"', '""') + '"' if re.search('["\n]', cell) else cell

    rows = [["x", "y", "z"], *rows]
    assert clipboard.pasted("".join("\t".join(map(quoted, row)) + "\n" for row in rows)) == rows


def test_a_ditto_mark_stands_for_the_cell_above(from_text):
    data = from_text('site\tdose\tn\nNorth\t5\t1\n"\t"\t2\nSouth\t7\t3\n"\t8\t4\n', ".tsv")
    assert contents(data)["site"][1] == ["North", "North", "South", "South"]
    assert contents(data)["dose"] == ("number", ["5", "5", "7", "8"]) and "ditto" in notes_of(data)


@pytest.mark.parametrize(
    ("zone", "moment"), [("GMT+1", "08:15:02"), ("GMT-10", "19:15:02"), ("GMT+5:30", "03:45:02"), ("EST", "09:15:02")]
)
def test_a_form_s_timestamps(zone, moment):
    assert cells_of(column_of(f"2024/03/04 9:15:02 AM {zone}")) == [f"2024-03-04 {moment}"]


def test_hidden_rows_and_formulas_with_no_result_are_told(tmp_path):
    data = read(sheet(tmp_path, [["a", "b"], [1, 2], [3, "=A3*2"], [5, 6], [7, 8]], hidden=[4]))
    assert len(data) == 4 and "the sheet's row 4" in notes_of(data) and "leaves a blank in B3" in notes_of(data)


def test_an_open_document_s_merges_and_hidden_rows(tmp_path):
    rows = [
        ods_row("diet", "gain"),
        ods_row("oats*2", 4),
        ods_row("<table:covered-table-cell/>", 5, more=' table:visibility="collapse"'),
        ods_row("rye", '<table:table-cell table:formula="of:=1+1"/>'),
    ]
    data = read(ods(tmp_path / "b.ods", rows))
    assert cells_of(data["diet"]) == ["oats", "oats", "rye"]
    assert "the sheet's row 3" in notes_of(data) and "leaves a blank in B4" in notes_of(data)


def test_a_workbook_whose_zip_is_untidy_is_not_called_damaged(tmp_path):
    content = bytearray((path := sheet(tmp_path, [["a", "b"], [1, 2], [3, 4]])).read_bytes())
    for header in re.finditer(b"PK\3\4", content):
        content[header.start() + 10] ^= 1
    path.write_bytes(content)
    assert cells_of(read(path)["b"]) == ["2", "4"]


def test_hidden_rows_in_a_binary_workbook(tmp_path):
    data = read(xlsb(tmp_path / "hidden.xlsb", {(row, 0): row for row in range(5)}, hidden=[2]))
    assert "1 row is hidden in the sheet, but read with the rest: the sheet's row 3." in notes_of(data)
