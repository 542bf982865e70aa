"""The files that `plainfit run --report` writes, read back by other libraries."""

import csv
import json
import os
import subprocess
import sys
import zipfile

import docx
import lxml.html
import openpyxl
import pypdf
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from app.cli import main
from tests.support import BIRTHWEIGHT

LEVELS = ["=1+1", "a|b `c` <b>d</b>", "\"q\" 'r' &amp; \\*s*_t_", "Größe Ελλάδα Жук", "[x](y) #1 $z$ ~~w~~", "v1.5"]
NOTE = "1. <script>one</script>\n# two\x1b\n\n- 体重 שלום"
SUFFIXES = (".docx", ".pdf", ".html", ".md", ".xlsx")


def run(*arguments, code=""):
    """In a process of its own, with no display."""
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    script = f"import sys; from app.cli import main; status = main(sys.argv[1:]); {code or 'pass'}; sys.exit(status)"
    done = subprocess.run([sys.executable, "-c", script, "run", *map(str, arguments)], env=bare, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confidential")
    with (folder / "odd.csv").open("w", encoding="utf-8", newline="") as file:
        lines = [(LEVELS[i % 6], i % 6 + (i % 5) / 4) for i in range(30)]
        csv.writer(file).writerows([("group", "y"), *lines])
    recipe = {
        "data": "odd.csv",
        "columns": {"group": {"kind": "category", "levels": LEVELS}},
        "analyses": [{"analysis": "one_way", "name": "<i>Odd</i> `names`", "outcome": "y", "group": "group"}],
        "report": {"title": "A & <b>B</b>", "notes": NOTE, "decimal_mark": ","},
    }
    (folder / "odd.json").write_text(json.dumps(recipe))
    run(folder / "odd.json", *(f"--report={folder / 'my report'}{suffix}" for suffix in SUFFIXES))
    return lambda suffix: folder / f"my report{suffix}"


def assert_as_typed(paragraphs, cells):
    assert {"A & <b>B</b>", "<i>Odd</i> `names`", "1. <script>one</script>\n# two␛", "- 体重 שלום"} <= set(paragraphs)
    assert set(LEVELS) <= set(cells) and "0,40" in cells


def assert_page_as_typed(page):
    for line_break in page.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    assert_as_typed(*([each.text_content() for each in page.iter(*tags)] for tags in (("h1", "h3", "p"), ("td",))))


def test_word(written):
    document = docx.Document(written(".docx"))
    assert_as_typed([each.text for each in document.paragraphs], [cell.text for cell in document.tables[0]._cells])
    assert document.tables[0]._tbl.xpath("w:tr[1]/w:trPr/w:tblHeader") and document.core_properties.author == ""
    with zipfile.ZipFile(written(".docx")) as package, package.open("word/media/image1.png") as file:
        assert Image.open(file).width / document.inline_shapes[0].width.inches == pytest.approx(300, abs=1)


def test_html_needs_no_other_file(written):
    page = lxml.html.fromstring(written(".html").read_text("utf-8"))
    assert_page_as_typed(page)
    links = [link for _, _, link, _ in page.iterlinks()]
    assert links and all(link.startswith("data:image/png") for link in links) and not page.xpath("//script")


def test_markdown(written):
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = lxml.html.fromstring(reader.render(written(".md").read_text("utf-8")))
    assert_page_as_typed(page)
    assert page.xpath("//img/@src")[0] == "my%20report-figures/figure-1.png"
    assert written("-figures/figure-1.png").is_file()


def test_pdf_has_text_and_plots_made_of_lines(written):
    pages = pypdf.PdfReader(written(".pdf")).pages
    text = "".join("".join(page.extract_text() for page in pages).split())
    assert all("".join(typed.split()) in text for typed in [*LEVELS, "<script>one</script>", "0,40"])
    assert "Figure1" in text and not any(page.images for page in pages)


def test_the_workbook_has_numbers_and_no_formula(written):
    book = openpyxl.load_workbook(written(".xlsx"))
    means = book.worksheets[1]
    assert [cell.value for cell in means["A"][4:10]] == LEVELS
    mean = next(cell.column_letter for cell in means[4] if cell.value == "Mean")
    assert [cell.value for cell in means[mean][4:10]] == pytest.approx([0.5, 1.5, 2.5, 3.5, 4.5, 5.5])
    assert len(book.sheetnames) > 4 and not any(c.data_type == "f" for s in book for line in s for c in line)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_file_tells_its_folder(written, suffix):
    contents = [written(suffix).read_bytes()]
    if zipfile.is_zipfile(written(suffix)):
        with zipfile.ZipFile(written(suffix)) as package:
            contents = list(map(package.read, package.namelist()))
    assert not any(b"confidential" in content for content in contents)


def test_qt_is_not_imported_without_a_plot(tmp_path):
    model = {"analysis": "linear", "id": "m", "outcome": "weight", "terms": ["age"]}
    plan = {"contents": [{"kind": "analysis", "id": "m", "hide": ["plot:effect:age", "plot:residuals"]}]}
    (tmp_path / "r.json").write_text(json.dumps({"data": str(BIRTHWEIGHT), "analyses": [model], "report": plan}))
    stale = tmp_path / "r-figures" / "figure-1.png"
    stale.parent.mkdir()
    stale.touch()
    reports = (f"--report={tmp_path / 'r'}{suffix}" for suffix in (".docx", ".md", ".xlsx"))
    run(tmp_path / "r.json", *reports, code="assert 'PySide6' not in sys.modules")
    assert "about 116" in (tmp_path / "r.md").read_text("utf-8") and not stale.exists()


def test_a_report_never_replaces_the_data_nor_takes_an_unknown_name(tmp_path, capfd):
    book = openpyxl.Workbook()
    for line in (["y"], [1], [2], [4]):
        book.active.append(line)
    book.save(data := tmp_path / "data.xlsx")
    before, recipe = data.read_bytes(), tmp_path / "r.json"
    recipe.write_text(json.dumps({"data": "data.xlsx", "analyses": [{"analysis": "describe", "columns": ["y"]}]}))
    assert main(["run", str(recipe), "--report", str(data), "--report", str(tmp_path / "r.odt")]) == 1
    said = capfd.readouterr().err
    assert data.read_bytes() == before and "never changed" in said and ".docx" in said


def test_word_has_each_plot_as_vectors_beside_its_pixels(written):
    with zipfile.ZipFile(written(".docx")) as archive:
        (vectors,) = (name for name in archive.namelist() if name.endswith(".svg"))
        assert b"<text" in archive.read(vectors) and b"svgBlip" in archive.read("word/document.xml")


def test_a_figure_is_written_at_its_size_without_the_window(tmp_path):
    panels = [{"analysis": "m"}, {"analysis": "m", "plot": "residuals"}]
    recipe = {
        "data": str(BIRTHWEIGHT),
        "analyses": [{"analysis": "linear", "id": "m", "outcome": "weight", "terms": ["age"]}],
        "figures": [{"width": 127, "height": 50.8, "panels": panels}],
    }
    (tmp_path / "r.json").write_text(json.dumps(recipe))
    run(tmp_path / "r.json", *(f"--figures={tmp_path / 'f'}{suffix}" for suffix in (".tif", ".svg")))
    with Image.open(tmp_path / "f.tif") as image:
        assert image.size == (3000, 1200)
    assert all(f">{text}<" in (tmp_path / "f.svg").read_text(encoding="utf-8") for text in ("A", "B", "Residual"))
