"""The manual's limits are the program's, and what is past them is refused without being tried."""

import gzip
import re
import struct
import subprocess
import sys
import threading
import tracemalloc
import zipfile
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import resources
from app.autosave import SECONDS_BETWEEN
from core.analysis import catalogue
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.export import export_table
from core.data.readers import ChoiceNeeded, ReadChoices, limits, r_parsing, read_file
from core.errors import UserError
from core.options.fields import Renaming
from core.options.terms import with_term
from core.parallel import MOST_UNSTOPPABLE, unstoppable
from core.project.project import Entry, Project
from core.project.recipe import entry_from_recipe
from core.project.table import Source, Table
from core.task import Cancelled, Task
from tests.core.data.binary_workbooks import xls, xlsb
from tests.support import results_of, table

STATED = {
    "A data file, also once unpacked": "core.data.readers.limits:MOST_BYTES",
    "A project's data, once unpacked": "core.project.file:MOST_UNPACKED_BYTES",
    "A project's results": "core.project.file:MOST_DOCUMENT_BYTES",
    "Rows": "core.data.readers.limits:MOST_ROWS",
    "Columns": "core.data.readers.limits:MOST_COLUMNS",
    "Cells": "core.data.readers.limits:MOST_CELLS",
    "Cells that a workbook's sheet spans": "core.isolated.sheets:MOST_SHEET_CELLS",
    "Cells that a sheet spans, if over 99% are blank": "core.data.readers.workbook:MOST_SPARSE_CELLS",
    "Rows exported to Excel": "core.data.export.workbook:_MOST_ROWS",
    "Columns exported to Excel": "core.data.export.workbook:_MOST_COLUMNS",
    "Lines of a table shown in a report": "core.export.report.exhibits:MOST_LINES",
    "Columns of a table shown in a report": "core.export.report.exhibits:MOST_COLUMNS",
    "Models set side by side": "core.options.tried_field:MOST_COMPARED",
    "Columns with a what-if panel": "core.analyses.what_if.options:MOST_PANELS",
    "Pixels in an exported plot": "widgets.plots.export:MOST_PIXELS",
    "Tables in a project": "core.project.edits:MOST_TABLES",
    "Columns made by a reshape": "core.steps.reshape:MOST_NEW_COLUMNS",
    "Values to recode or reorder": "core.data.cells.categories:MOST_LEVELS",
    "Bins": "core.steps.computed:MOST_BINS",
    "Characters in a formula": "core.steps.formula.syntax:MOST_CHARACTERS",
    "Brackets inside brackets": "core.steps.formula.syntax:MOST_NESTING",
    "Cells copied": "core.data.clipboard:MOST_COPIED",
    "Cells pasted over or cleared at once": "core.data.clipboard:MOST_EDITED",
    "Columns recoded or reversed in one step": "core.steps.several:MOST_PARTS",
    "Options of a tick-all-that-apply question": "core.steps.split:MOST_OPTIONS",
    "Coefficients in a regression": "core.design.design:MOST_COEFFICIENTS",
    "Columns in an interaction added by clicking": "core.options.terms:MOST_INTERACTING",
    "Categories of an outcome": "core.models.multinomial:MOST_CATEGORIES",
    "Groups' averages": "core.inference.means.adjusted:MOST_MEANS",
    "Groups compared in pairs": "core.inference.means.comparisons:MOST_COMPARED",
    "Groupings in a mixed model": "core.analyses.mixed.structure:_MOST_GROUPINGS",
    "Groups in a grouping": "core.models.groupings:MOST_GROUPS",
    "Random effects for each group": "core.models.mixed:MOST_EFFECTS_A_GROUP",
    "Effects of crossed groupings, besides the largest": "core.stats.mixed.products:MOST_CROSSED",
    "Lasso, LARS, PLS: rows or coefficients, whichever are fewer": "core.design.wide:MOST_ON_SHORTER_SIDE",
    "Lasso, LARS, PLS: rows times coefficients": "core.design.wide:MOST_CELLS",
    "Time steps in a series": "core.design.timeline:MOST_STEPS",
    "Groups analysed one by one": "core.steps.scope:MOST_GROUPS",
    "Levels in a t test's groups, or on a side of a cross table": "core.inference.group_tests.tally:MOST_LEVELS",
    "Cells in a cross table": "core.analyses.crosstab.counts:MOST_CELLS",
    "A Prism file's tables, once unpacked": "core.data.readers.prism_formats:MOST_BYTES",
    "Lines of summaries": "core.analyses.describe:MOST_LINES",
    "Lines of frequencies": "core.analyses.frequencies:MOST_LINES",
    "Columns correlated": "core.analyses.correlation:MOST_COLUMNS",
    "Components and clusters: rows or columns, whichever are fewer": (
        "core.inference.multivariate.matrix:MOST_ON_SHORTER_SIDE"
    ),
    "Independent components": "core.analyses.ica:_MOST_SOURCES",
    "Clusters in k-means": "core.stats.cluster.lloyd:MOST_CLUSTERS",
    "Rows in a tree": "core.stats.cluster.linkage:MOST_WITH_MATRIX",
    "Weighted rows in a tree by Ward, Average or Centroid": "core.stats.cluster.linkage:MOST_WEIGHTED",
    "Rows in a tree by Ward's method, with up to 20 columns": "core.inference.multivariate.tree:_MOST_WITHOUT_MATRIX",
    "Cases in a planned study": "core.stats.significance.power:LARGEST_N",
    "Groups in a plot": "core.plots.shown:MOST_LEVELS",
    "Bars in a histogram": "core.plots.counts:MOST_BINS",
    "Columns in a scatter matrix": "core.analyses.plot.drawing:_MOST_MATRIX_COLUMNS",
}


def page(key):
    return (resources.FOLDER / "help" / f"{key}.md").read_text("utf-8")


def test_the_manual_states_the_limits_that_hold():
    lines = re.findall(r"^\| (.+?) \| ([\d,]+) ?(GB|MB|) \|", page("limits"), re.MULTILINE)
    stated = {what: int(most.replace(",", "")) << {"GB": 30, "MB": 20, "": 0}[unit] for what, most, unit in lines}
    assert stated == {what: resolve_name(name) for what, name in STATED.items()}
    assert f"every {SECONDS_BETWEEN} seconds" in page("saving")


@pytest.fixture(scope="module")
def with_identifier():
    random, rows = np.random.default_rng(3), np.arange(120_000)
    numbers = {name: random.normal(20, 1, len(rows)) for name in "yxz"} | {"count": random.poisson(4, len(rows))}
    sizes = {"group": 3, "arm": 2, "person": 100_000}
    categories = [Column(n, Kind.CATEGORY, np.int32(rows % k), tuple(map(str, range(k)))) for n, k in sizes.items()]
    return Dataset.of([*table(numbers).columns, *categories])


def _categories_used():
    for key, analysis in catalogue().items():
        entry = entry_from_recipe({"analysis": key, **analysis.sample})
        for name in sorted({"group", "arm"} & set(entry.options.columns_used())):
            yield pytest.param(entry, name, id=f"{key}-{name}")


@pytest.mark.parametrize(("entry", "name"), list(_categories_used()))
def test_an_identifier_in_place_of_a_category_is_refused_or_cheap(with_identifier, entry, name):
    options = entry.options.renamed(Renaming({name: "person"}, {}))
    tracemalloc.start()
    try:
        results_of(Project((Table(Source(with_identifier)),), entries=(Entry(entry.analysis, options),)))
    except UserError as refusal:
        assert ". " in str(refusal), "It gives a reason, and then a way forward"
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 300e6


def test_an_interaction_of_many_columns_is_refused_before_its_parts_are_listed():
    assert len(with_term((), tuple("abcdef"))) == 2**6 - 1
    with pytest.raises(UserError, match="at most 6 columns"):
        with_term((), tuple(map(str, range(40))))


def read(path, task=None, **choices):
    return read_file(path, ReadChoices(**choices), task or Task())


def workbook_with(path, change):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Clean")):
        for row in [["a", "b"], [1, 2], [3, 4]]:
            sheet.append(row)
    change(book.active)
    book.save(path)
    return path


def test_a_far_cell_is_refused_but_a_far_format_or_another_sheet_is_not(tmp_path):
    stray = workbook_with(tmp_path / "stray.xlsx", lambda sheet: sheet.cell(900_000, 90, "oops"))
    with pytest.raises(ChoiceNeeded, match="Delete any stray cells"):
        read(stray)
    assert len(read(stray, sheet="Clean")) == 2
    with pytest.raises(ChoiceNeeded, match="row 130,000 and column 90, but is nearly all blank"):
        read(workbook_with(tmp_path / "nearer.xlsx", lambda sheet: sheet.cell(130_000, 90, "oops")))
    styled = workbook_with(tmp_path / "styled.xlsx", lambda sheet: setattr(sheet.cell(900_000, 90), "style", "Good"))
    assert len(read(styled)) == 2


SMALL_TABLE = {(0, 0): 1, (0, 1): 2, (1, 0): 3, (1, 1): 4}


def test_a_far_cell_in_a_binary_workbook_is_refused_but_a_far_format_is_not(tmp_path):
    with pytest.raises(UserError, match="Delete any stray cells"):
        read(xlsb(tmp_path / "stray.xlsb", SMALL_TABLE | {(899_999, 89): 5}))
    assert read(xlsb(tmp_path / "styled.xlsb", SMALL_TABLE, (899_999, 89))).columns[1].values.tolist() == [2, 4]


def test_far_cells_in_an_xls_file_are_refused(tmp_path):
    assert read(xls(tmp_path / "near.xls", SMALL_TABLE, sheets=3)).columns[1].values.tolist() == [2, 4]
    with pytest.raises(UserError, match="Delete any stray cells"):
        read(xls(tmp_path / "far.xls", SMALL_TABLE | {(65_535, 255): 5}, sheets=3))


def open_document(path, *rows):
    """Each row is how often it repeats, then its runs of cells: how many, and whether they hold a number."""
    cell = '<table:table-cell table:number-columns-repeated="{}"{}/>'
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'
    number = ' office:value-type="float" office:value="1"'
    body = "".join(row.format(n, "".join(cell.format(k, number * full) for k, full in runs)) for n, *runs in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="S">{body}</table:table></office:body>')
    return path


def test_runs_in_an_open_document_count_only_as_far_as_they_are_filled(tmp_path):
    path, top = tmp_path / "sheet.ods", (20, (2, True), (1022, False))
    assert len(read(open_document(path, top, (1_000_000, (1024, False)))).columns) == 2
    with pytest.raises(UserError, match="Delete any stray cells"):
        read(open_document(path, top, (900_000, (1, False)), (1, (89, False), (1, True))))
    with pytest.raises(UserError, match="Delete any stray cells"):
        read(open_document(path, (1_000_000, (16_000, True))))


_CAPPED = """
import resource, sys
from pathlib import Path
from core.data.readers import ReadChoices, read_file
from core.errors import UserError
from core.task import Task

resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)
try:
    read_file(Path(sys.argv[1]), ReadChoices(), Task())
except UserError as refusal:
    print(refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_sheet_within_the_limit_but_beyond_memory_is_a_message_not_a_crash(tmp_path):
    path = open_document(tmp_path / "sheet.ods", (1_000_000, (90, True)))
    said = subprocess.check_output([sys.executable, "-c", _CAPPED, path], cwd=Path(__file__).parents[2], text=True)
    assert "does not fit in memory" in said


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods", "a.omv"])
def test_an_archive_that_unpacks_past_the_limit_is_not_unpacked(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MOST_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", bytes(2**21))
    with pytest.raises(UserError, match="unpacks to more than"):
        read(tmp_path / name)


def test_a_long_text_repeated_to_20_gb_is_refused(tmp_path):
    cells = pa.DictionaryArray.from_arrays(np.zeros(1_000_000, np.int32), ["x" * 20_000])
    pq.write_table(pa.table({"t": cells}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(UserError, match="unpacks to more than 4 GB"):
        read(tmp_path / "a.parquet")


def r_matrix(path, texts):
    """One column of text, in R's serialisation: the vector, then its `dim` attribute."""

    def string(text):
        return struct.pack(">ii", 0x40009, len(text)) + text.encode()

    vector = struct.pack(">5i", 2, 0x40000, 0x20300, 0x210, len(texts)) + b"".join(map(string, texts))
    dim = struct.pack(">ii", 0x402, 1) + string("dim") + struct.pack(">5i", 13, 2, len(texts), 1, 254)
    path.write_bytes(gzip.compress(b"X\n" + vector + dim, 1))
    return path


def test_an_r_file_is_measured_before_it_is_held(tmp_path, monkeypatch):
    path = r_matrix(tmp_path / "a.rds", ["yes", "no"] * 50_000)
    monkeypatch.setattr(r_parsing, "_MOST_UNMEASURED_BYTES", 1000)
    assert read(path).columns[0].as_text().to_pylist() == ["yes", "no"] * 50_000
    monkeypatch.setattr(limits, "MOST_BYTES", 2**19)
    with pytest.raises(UserError, match="unpacks to more than"):
        read(path)


def cancelled_between(low, high):
    task = Task(lambda fraction: low < fraction < high and task.cancel())
    return task


def test_reading_an_r_files_text_can_be_cancelled_half_way(tmp_path):
    with pytest.raises(Cancelled):
        read(r_matrix(tmp_path / "a.rds", ["yes", "no"] * 250_000), cancelled_between(0.3, 0.5))


def cancelled_after(fraction):
    """Just after that much is reported, so that only what follows can notice."""
    task = Task(lambda done: done >= fraction and task.cancel())
    return task


def test_an_spss_export_can_be_cancelled_as_it_is_written(tmp_path):
    with pytest.raises(Cancelled):
        export_table(table({"y": np.arange(200_000)}), tmp_path / "a.sav", cancelled_after(0.3))
    assert not list(tmp_path.iterdir())


def test_long_calls_that_cannot_stop_take_turns_but_hold_up_no_small_one():
    gate, inside = threading.Event(), threading.Barrier(MOST_UNSTOPPABLE + 1)

    def hold():
        with unstoppable(Task(), is_long=True):
            inside.wait(20)
            gate.wait(20)

    for _ in range(MOST_UNSTOPPABLE):
        threading.Thread(target=hold).start()
    inside.wait(20)
    with unstoppable(Task(), is_long=False):
        threading.Timer(0.1, (waiting := Task()).cancel).start()
    with pytest.raises(Cancelled), unstoppable(waiting, is_long=True):
        pass
    gate.set()
