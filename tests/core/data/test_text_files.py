import subprocess
import sys
from itertools import product

import pytest

from core.data.readers import ReadChoices, limits, preview_file, read_file, read_pasted, records
from core.errors import UserError
from core.task import Cancelled, Task
from tests.core.data.tables import cells_of, contents, notes_of, read

HEAD = "id,town,dose,seen\n"
BODY = "007,Zürich,1.5,2024-01-15\n012,Genève,,2024-02-03\n019,Zürich,1200,2024-03-28\n"
CLEAN = HEAD + BODY
TABLE = {
    "id": ("category", ["007", "012", "019"]),
    "town": ("category", ["Zürich", "Genève", "Zürich"]),
    "dose": ("number", ["1.5", "", "1200"]),
    "seen": ("date", ["2024-01-15", "2024-02-03", "2024-03-28"]),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / name

    return save


RESAVED = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace("1.5", "1,5").replace("1200", "1.200"),
    "aligned with spaces": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "padded and quoted": CLEAN.replace(",", ", ").replace("Genève", '"Genève"'),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": HEAD + BODY.replace("\n", ",\n"),
    "blank rows and columns": "\n,,,,\n" + "".join(f",{line}\n  \n" for line in CLEAN.splitlines()) + ",,,,\n",
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
}
WITH_A_NOTE = {
    "title": ("Clinic survey, spring\n\n" + CLEAN, "Clinic survey"),
    "export details": ("Exported,2025-01-06\nBy,Lab 4\n" + CLEAN, "2 rows above"),
    "group names": ("Patient,,Visit,\n" + CLEAN, "1 row above"),
    "units": (HEAD + ",,(mg),\n" + BODY, "units"),
    "bare units": (HEAD + ",,mg,date\n" + BODY, "units"),
    "no units": (HEAD + ",,-,-\n" + BODY, "units"),
    "survey labels": (
        HEAD + "Who,Where,How much,When\n" + ",".join(['"{""ImportId"":""Q""}"'] * 4) + "\n" + BODY,
        "labels",
    ),
    "a name for each group": ("Patient,Patient,Visit,Visit\n" + CLEAN, "both taken as the header"),
    "descriptions": (HEAD + "Who,Where,How much,When\n" + BODY, "both taken as the header"),
    "totals": (CLEAN + "Total,,1201.5,\n", "adds up"),
    "footnotes": (CLEAN + "\nDoses were rounded\nSource: the clinic\n", "Doses were rounded"),
    "code fence": ("```csv\n" + CLEAN + "```\n", "under the table"),
}


@pytest.mark.parametrize("name", RESAVED)
def test_resaving_changes_nothing(saved, name):
    data = read(saved(RESAVED[name]))
    assert (contents(data), data.notes) == (TABLE, ())


@pytest.mark.parametrize("name", WITH_A_NOTE)
def test_what_is_left_out_is_said(saved, name):
    text, note = WITH_A_NOTE[name]
    data = read(saved(text))
    assert contents(data) == TABLE and note in notes_of(data)


def test_two_rows_of_names_are_joined_if_neither_tells_the_columns_apart(saved):
    data = read(saved("Pre,Pre,Post,Post\nmean,sd,mean,sd\n1,2,3,4\n5,6,7,9\n"))
    assert data.names == ("Pre mean", "Pre sd", "Post mean", "Post sd") and len(data) == 2


@pytest.mark.parametrize("row", ["Ann,absent,absent", "Ann,<5,<2", "Bo,ill,away"])
def test_a_first_row_that_may_be_data_is_kept_and_pointed_out(saved, row):
    data = read(saved(f"who,a,b\n{row}\nBo,1,2\nCy,3,4\nDi,5,7\n"))
    assert len(data) == 4 and "part of the header" in notes_of(data)


def test_the_second_row_is_data_if_the_user_says_so(saved):
    path = saved(HEAD + "Who,Where,How much,When\n" + BODY)
    assert len(read_file(path, ReadChoices(first_data_row=2), Task())) == 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(saved, encoding):
    assert contents(read(saved(CLEAN, encoding=encoding))) == TABLE


@pytest.mark.parametrize(
    ("word", "encoding"),
    [*product(["Genève", "Größe", "Málaga", "élève", "°C"], ["utf-8", "cp1252"]), ("Москва", "cp1251")],
)
def test_one_accented_word_is_enough(saved, word, encoding):
    assert read(saved(f"id,{word},y\n" + "1,2.5,3\n" * 20, encoding=encoding)).names[1] == word


def test_emoji_do_not_make_utf8_look_like_another_encoding(saved):
    label = "Dogi 👩\u200d💻 ✅"
    assert read(saved("y,who\n" + f"2968,{label}\n3317,other\n" * 12))["who"].cell(0) == label


def test_an_accent_far_down_a_file_and_a_stated_encoding(saved):
    assert read(saved("town\n" + "Bern\n" * 50_000 + "Zürich\n"))["town"].levels == ("Bern", "Zürich")
    assert read(saved("town\nŁódź\n", encoding="cp1250"), encoding="cp1250")["town"].levels == ("Łódź",)


@pytest.mark.parametrize(
    ("text", "table"),
    [
        ("height\n1,72\n1,8\n", {"height": ["1.72", "1.8"]}),
        ("body height\n1,72\n2\n", {"body height": ["1.72", "2"]}),
        ("Full name\nAnn Lee\nBo Chan\n", {"Full name": ["Ann Lee", "Bo Chan"]}),
        ("first seen\n15 Jan 2024\n3 Feb 2024\n", {"first seen": ["2024-01-15", "2024-02-03"]}),
        ("remark\nfine, thanks\ngood\nbad\n", {"remark": ["fine, thanks", "good", "bad"]}),
        ("# Source: lab\nscore\n1\n2\n", {"score": ["1", "2"]}),
        ("1,5\n2,5\n", {"Column 1": ["1", "2"], "Column 2": ["5", "5"]}),
        ("a,3\nb,4\na,5\n", {"Column 1": ["a", "b", "a"], "Column 2": ["3", "4", "5"]}),
        ("land,2019,2020\nPeru,1,2\n", {"land": ["Peru"], "2019": ["1"], "2020": ["2"]}),
        (",x\nr1,1\nr2,2\n", {"Column 1": ["r1", "r2"], "x": ["1", "2"]}),
        ('"x" "y"\n"r1" 1 2\n"r2" 3 4\n', {"Column 1": ["r1", "r2"], "x": ["1", "3"], "y": ["2", "4"]}),
        ("x,x,x 2,\n1,2,3,4\n", {"x": ["1"], "x 2 2": ["2"], "x 2": ["3"], "Column 4": ["4"]}),
        ('a,b\n"say ""hi"",\nthen go",5" nail\n', {"a": ['say "hi",\nthen go'], "b": ['5" nail']}),
        ("sex,score\nm,-\nf,2\n", {"sex": ["m", "f"], "score": ["", "2"]}),
        ("Site name\nSite 1\nSite 2\n", {"Site name": ["Site 1", "Site 2"]}),
        ("a,b\n", {"a": [], "b": []}),
        ("a,b\nx,\ny,\n", {"a": ["x", "y"], "b": ["", ""]}),
        ("a,b\nx,1\ny,2\nTotal,9\n", {"a": ["x", "y", "Total"], "b": ["1", "2", "9"]}),
        ("a,b\nx,<5\ny,2\nz,3\n", {"a": ["x", "y", "z"], "b": ["<5", "2", "3"]}),
    ],
)
def test_layouts(saved, text, table):
    assert {name: cells for name, (_, cells) in contents(read(saved(text))).items()} == table


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "too few cells in row 4"),
        ("town,n\nLyon,1\nLYON,2\n", "“LYON” and “Lyon”"),
        ("visit date,n\n45306,1\n45325,2\n", "a spreadsheet's dates"),
        ("seen\n31/01/24\n", "two-digit years"),
        ("a\tb\n1.200\tx\n", "the point is taken as the decimal mark"),
    ],
)
def test_what_may_be_wrong_is_said(saved, text, note):
    assert note in notes_of(read(saved(text)))


def test_choices_overrule_what_is_worked_out(saved):
    path = saved("a;b\nskip;me\n1.200;-9\n2.300;4\nTotal;-5\n")
    data = read(path, header_row=1, first_data_row=3, decimal_mark=",", missing=(-9, "Total"), keep_footer=True)
    assert contents(data) == {"a": ("number", ["1200", "2300", ""]), "b": ("number", ["", "4", "-5"])}
    assert cells_of(read(path, separator="", header_row=0).columns[0])[0] == "a;b"


@pytest.mark.parametrize(
    ("content", "choices", "cause"),
    [
        (b"", {}, "is empty"),
        (b"\n \n,,\n", {}, "is empty"),
        (b'a,b\n1,2\n3,"x\n4,y\n', {}, "line 3 that is never closed"),
        (b"a,b\n" + b"1,2\n" * 300 + b'3,"x\n4,y\n', {}, "line 302 that is never closed"),
        (b"a,b\nx,1\nLee, Ann,2\ny,3\n", {}, "3 cells in row 3"),
        (b"<html><table></table></html>", {}, "web page"),
        (b"\x1f\x8b\x08", {}, "compressed archive"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, "UTF-16"),
        (b"a\nZ\xfcrich\n", {"encoding": "utf-8"}, "another encoding"),
        (b"a\ncaf\xe9", {"encoding": "utf-8"}, "another encoding"),
        (b"a\n1\n", {"encoding": "zlib"}, "not an encoding"),
        (b"a\n1\n", {"header_row": 9}, "row 9 cannot be the header"),
    ],
)
def test_refusals_name_the_file_and_the_cause(saved, content, choices, cause):
    with pytest.raises(UserError, match=f"^“data.csv”.*{cause}"):
        read(saved(content), **choices)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(UserError, match="was not found"):
        read(tmp_path / "gone.csv")
    with pytest.raises(UserError, match="is a folder"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MOST_BYTES", "GB"), ("MOST_ROWS", "3 rows"), ("MOST_COLUMNS", "4 columns"), ("MOST_CELLS", "12")],
)
def test_limits(saved, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(UserError, match=f"{cause}.*limit"):
        read(saved(CLEAN))


@pytest.mark.parametrize("odd_cell", ["plain", '5" nail'])
def test_pieces_of_a_large_file_join_up(saved, monkeypatch, odd_cell):
    monkeypatch.setattr(records, "_PIECE_BYTES", 1)
    lines = [f'{i},"one\ntwo, {i}"' if i != 3 else f"3,{odd_cell}" for i in range(2000)]
    data = read(saved("n,note\n" + "\n".join(lines)))
    assert data["n"].values.tolist() == list(range(2000))
    assert cells_of(data["note"]) == [f"one\ntwo, {i}" if i != 3 else odd_cell for i in range(2000)]


@pytest.mark.parametrize(
    ("late", "kind", "cell"),
    [("2.25,x", "number", "2.25"), ("NA,x", "number", ""), ("inf,x", "number", ""), ("<5,x", "text", "<5")],
)
def test_a_late_cell_in_a_large_file_of_decimals(saved, monkeypatch, late, kind, cell):
    monkeypatch.setattr(records, "_PIECE_BYTES", 2**17)
    data = read(saved("a,b\n" + "1.50,x\n" * 100_000 + f"\n{late}\n" + "0.5,y\n" * 50_000))
    assert (len(data), data["a"].kind, data["a"].cell(100_000)) == (150_001, kind, cell)
    assert data["a"].cell(0) == ("1.50" if kind == "text" else "1.5")


def test_a_long_read_reports_progress_and_can_be_cancelled(saved):
    path, seen = saved(HEAD + BODY * 10_000), []
    assert len(read_file(path, ReadChoices(), Task(seen.append))) == 30_000
    assert seen == sorted(seen) and seen[-1] > 0.8
    task = Task(lambda fraction: fraction > 0.5 and task.cancel())
    with pytest.raises(Cancelled):
        read_file(path, ReadChoices(), task)


def test_a_preview_gives_choices_that_read_the_same(saved):
    path = saved("Survey\n\n" + (HEAD + BODY * 100).replace(",", ";"), encoding="utf-16")
    preview = preview_file(path, ReadChoices(), Task(), rows=3)
    assert preview.choices == ReadChoices(encoding="utf-16", separator=";", header_row=3, first_data_row=4)
    assert (contents(preview.data), preview.top_rows[0]) == (TABLE, ["Survey"])
    assert contents(read_file(path, preview.choices, Task())) == contents(read(path))


def test_pasting():
    assert contents(read_pasted(RESAVED["tabs"])) == TABLE
    assert contents(read_pasted("1,5\n2,25\n3\n")) == {"Column 1": ("number", ["1.5", "2.25", "3"])}
    assert cells_of(read_pasted("name\nLee, Ann\nChan, Bo")["name"]) == ["Lee, Ann", "Chan, Bo"]
    assert contents(read_pasted("5")) == {"Column 1": ("number", ["5"])}
    with pytest.raises(UserError, match="nothing to paste"):
        read_pasted("\n")


def test_start_up_imports_no_format_library():
    heavy = {"pandas", "pyreadstat", "rdata", "python_calamine", "xlsxwriter", "chardetng_py"}
    code = f"import sys, core.data.readers, core.data.export, core.data.kinds; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
